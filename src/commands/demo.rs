//! `demo`

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::Serialize;

use super::context::Context;
use super::inbox::InboxView;
use super::listing::ProjectInScope;
use super::{environment, examples};
use crate::core::base::error::Code;
use crate::core::base::remedy::Remedy;
use crate::core::base::store::Stage;
use crate::core::desk::demo;
use crate::core::desk::inbox::{Filter, Inbox};
use crate::core::rstack::gates;
use crate::core::rstack::kind::Kind;
use crate::core::rstack::records::artifacts::PLAN;
use crate::core::rstack::run::Snapshot;
use crate::platform;
use crate::ui::{CommandError, CommandLine, Globals, Page, Reply, Result, Tone, View, text};

/// Write a small sample project to try things on
///
/// It has one gate of each kind, a run to resume, a checkpoint to restore, and two operators whose
/// token files are in its tokens folder. Nothing that exists is ever overwritten.
#[derive(clap::Args)]
#[command(after_help = examples(&["demo", "demo ~/rstack-sample"]))]
pub struct Args {
    /// Where to write it; the default is a new temporary folder
    #[arg(value_name = "DIR", value_hint = clap::ValueHint::DirPath)]
    folder: Option<PathBuf>,
}

#[derive(Serialize, JsonSchema)]
pub struct DemoView {
    /// The sample project's folder.
    project: String,
    token_files: Vec<String>,
    /// Shell commands that point a shell at the project.
    setup: Vec<String>,
    /// Commands to try after those.
    next: Vec<CommandLine>,
    #[serde(flatten)]
    inbox: InboxView,
}

pub fn run(context: &Context, args: Args) -> Result<Reply> {
    let temporary = || {
        let made = tempfile::Builder::new().prefix("rstackctl-demo-").tempdir();
        made.map(tempfile::TempDir::keep).map_err(|error| {
            CommandError::new(Code::Io, format!("cannot make a temporary folder: {error}"))
                .hint("name a folder")
        })
    };
    let project = context.open(&environment::absolute(
        &args.folder.map_or_else(temporary, Ok)?,
    )?);
    let sample = context
        .ui
        .working("Writing the sample project", || demo::write(&project))?;
    let snapshot = Snapshot::new(&project);
    let inbox = Inbox::read(&snapshot, None, Filter::All)?.value;
    let inbox = InboxView::new(vec![(ProjectInScope::alone(&snapshot).origin, inbox)], None);

    let root = project.root.as_path().display().to_string();
    let token_files: Vec<_> = sample
        .token_files
        .iter()
        .map(|file| file.display().to_string())
        .collect();
    // The user must unset these variables, or the commands below would work on a real project.
    let overrides = ["RSTACK_PROJECT_ROOT", "RSTACK_STATE_DIR"]
        .into_iter()
        .filter(|name| environment::path(name).is_some());
    let mut setup: Vec<_> = overrides
        .map(|name| format!("unset {name}"))
        .chain(path_to_this_program())
        .collect();
    setup.push(format!("cd {}", text::quote(&root)));
    setup.push(format!(
        "export RSTACK_APPROVAL_TOKEN_FILE={}",
        text::quote(&token_files[0])
    ));
    let next = [
        Remedy::ShowApproval {
            reference: gates::reference(Some(&sample.waits_for_plan), PLAN),
        },
        Remedy::Approve {
            reference: gates::reference(
                Some(&sample.has_checkpoint),
                &Kind::restore(&sample.has_checkpoint, Stage::ENVIRONMENT).artifact(),
            ),
        },
        Remedy::Restore {
            run: sample.has_checkpoint.to_string(),
            stage: Stage::ENVIRONMENT.to_string(),
        },
        Remedy::Review,
        Remedy::AuditLog,
    ];
    Ok(Reply::new(DemoView {
        project: root,
        token_files,
        setup,
        next: next
            .iter()
            .map(|remedy| CommandLine::new(remedy, &Globals::default()))
            .collect(),
        inbox,
    }))
}

/// The command that makes `rstackctl` mean this program, if it does not already.
fn path_to_this_program() -> Option<String> {
    let program = std::env::current_exe().ok()?.canonicalize().ok()?;
    let on_path = environment::search_path()
        .into_iter()
        .map(|dir| dir.join("rstackctl"))
        .find(|found| platform::is_executable(found));
    let folder = text::quote(&program.parent()?.display().to_string()).into_owned();
    (on_path.and_then(|found| found.canonicalize().ok()) != Some(program))
        .then(|| format!("export PATH={folder}:\"$PATH\""))
}

impl View for DemoView {
    fn render(&self, page: &mut Page) {
        page.line(&format!(
            "Wrote a sample project in {}. Its inbox:",
            self.project
        ));
        page.gap();
        self.inbox.render(page);
        page.heading("To work in it as the operator ada, paste this:");
        for line in &self.setup {
            page.unwrapped(2, Tone::Command, line);
        }
        page.heading("Then try these, one at a time:");
        for command in &self.next {
            page.command(2, command);
        }
    }
}
