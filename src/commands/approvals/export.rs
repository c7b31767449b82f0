//! `approvals export`

use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::Serialize;

use super::RequestArg;
use crate::commands::context::Context;
use crate::commands::{environment, examples};
use crate::core::base::digest::Digest;
use crate::core::base::error::{Code, Error, GateError};
use crate::core::base::git::{self, Checkout};
use crate::core::base::store::{ProjectPath, json, real};
use crate::core::base::words;
use crate::core::desk::requests::{self, Request};
use crate::core::rstack::release_record::{RecordedApproval, ReleaseRecord};
use crate::core::rstack::run::Snapshot;
use crate::ui::{CommandError, Page, Reply, Result, Tone, View, text};

/// Write an approved release's record, which proves it in any clone
///
/// The record has the signed statements, the list of evidence and the commit, and no secret. `approvals check --record`
/// reads it. An approval by token is exported for people, and proves nothing.
#[derive(clap::Args)]
#[command(after_help = examples(&[
    "approvals export release-readiness.json --out ../release.json",
    "approvals export release-readiness.json --markdown --out ../release.md",
]))]
pub struct ExportArgs {
    #[command(flatten)]
    target: RequestArg,

    /// Where to write it; only an earlier export is replaced
    #[arg(long, value_name = "FILE", value_hint = clap::ValueHint::FilePath)]
    out: PathBuf,

    /// Write one page for people instead: who approved which commit, when, on what evidence, and with which concerns
    #[arg(long)]
    markdown: bool,
}

#[derive(Serialize, JsonSchema)]
pub struct Exported {
    /// The file that was written.
    path: String,
    run_id: String,
    /// `HEAD` at the last approval.
    commit: Option<String>,
    evidence_sha256: Digest,
    approvals: Vec<RecordedApproval>,
}

const PAGE_TITLE: &str = "# Release approval\n";

pub fn run(context: &Context, args: ExportArgs) -> Result<Reply> {
    let project = context.project()?;
    let request = args
        .target
        .find(context, &project.clone().into(), requests::find)?;
    let Request::Run(gate) = &request else {
        return Err(Error::from(GateError::NoRelease(request.artifact())).into());
    };
    let snapshot = Snapshot::new(&project);
    let record = gate.export(&snapshot)?;
    if let Some(why) = gate.objection(&snapshot) {
        context
            .ui
            .warn(format!("{why}; the record has it as it was approved"));
    }
    for RecordedApproval { by, .. } in record
        .approvals
        .iter()
        .filter(|approval| approval.signed.is_none() && !args.markdown)
    {
        context.ui.warn(format!(
            "{by} approved without an SSH key, so `check --record` will not count that"
        ));
    }
    let path = real(&environment::absolute(&args.out)?);
    let file = ProjectPath::anywhere(&path);
    if file.text()?.is_some_and(|old| {
        !old.is_empty()
            && !old.starts_with(PAGE_TITLE)
            && json::parse::<ReleaseRecord>(&old).is_err()
    }) {
        return Err(CommandError::new(
            Code::Usage,
            format!("{file} exists, and is no earlier export"),
        )
        .hint("name another file"));
    }
    file.replace(&if args.markdown {
        markdown(&record)
    } else {
        json::pretty(&record) + "\n"
    })?;
    if is_code(project.root.as_path(), &path) {
        context.ui.warn(format!("{file} is now a file of the checkout, so `approvals check` finds the code changed unless it has --record; you can write it elsewhere"));
    }
    Ok(Reply::new(Exported {
        path: file.to_string(),
        evidence_sha256: record.evidence_sha256(),
        run_id: record.run_id,
        commit: record.commit,
        approvals: record.approvals,
    }))
}

fn is_code(root: &Path, file: &Path) -> bool {
    let Some(git) = git::find_worktree_root(root).and_then(|top| Checkout::open(&real(top)).ok())
    else {
        return false;
    };
    file.starts_with(&git.top)
        && !file.starts_with(real(root).join(".rstack"))
        && git
            .text(&["check-ignore", &file.to_string_lossy()])
            .is_ok_and(|ignored| ignored.is_none())
}

fn markdown(record: &ReleaseRecord) -> String {
    let mut page = format!("{PAGE_TITLE}\n- Run: {}\n", code_span(&record.run_id));
    if let Some(goal) = &record.goal {
        page += &format!("- Goal: {}\n", code_span(goal));
    }
    page += &match (&record.commit, record.uncommitted) {
        (None, _) => "- Commit: none is on record\n".to_owned(),
        (Some(commit), 0) => format!("- Commit: {}\n", code_span(commit)),
        (Some(commit), files) => format!(
            "- Commit: {}, with {} on top of it\n",
            code_span(commit),
            words::count(files, "uncommitted file")
        ),
    };
    page += "\n## Approved by\n\n";
    for RecordedApproval {
        by,
        at,
        proof,
        comment,
        signed,
    } in &record.approvals
    {
        let key = signed.as_ref().and_then(|signed| signed.verify().ok());
        let how = key.map_or(
            format!("unsigned (proof: {})", json::word(proof)),
            |verified| format!("signed with the key `{}`", verified.key().fingerprint()),
        );
        let comment = comment
            .as_ref()
            .map(|comment| format!(": {}", code_span(comment)))
            .unwrap_or_default();
        page += &format!("- {}, at {at}, {how}{comment}\n", code_span(by));
    }
    page += "\n## Concerns that were shown\n\n";
    for concern in &record.concerns {
        page += &format!("- {}\n", code_span(concern));
    }
    if record.concerns.is_empty() {
        page += "None.\n";
    }
    page += &format!(
        "\n## Evidence\n\nThe SHA-256 of this list is `{}`.\n\n",
        record.evidence_sha256()
    );
    for file in &record.evidence {
        let pinned = file
            .sha256
            .map(String::from)
            .or(file.instead.clone())
            .unwrap_or_default();
        page += &format!(
            "- {}: {}\n",
            code_span(super::summary::within_run(&file.path)),
            code_span(&pinned)
        );
    }
    page + "\nThis page is for people, and proves nothing by itself. It does not show a withdrawal that came after it was written.\n"
}

/// Stored text as a code span, in which Markdown finds no link, HTML or heading.
fn code_span(stored: &str) -> String {
    format!("`{}`", text::escape_unsafe(stored).replace('`', "'"))
}

impl View for Exported {
    fn render(&self, page: &mut Page) {
        let names = Vec::from_iter(self.approvals.iter().map(|approval| &approval.by));
        page.say(
            Tone::Good,
            &format!(
                "Wrote the release of {}, approved by {}, to {}",
                self.run_id,
                words::and_list(&names),
                self.path
            ),
        );
    }
}
