//! `doctor`

use std::time::Duration;

use schemars::JsonSchema;
use serde::Serialize;

use super::context::Context;
use super::{environment, examples};
use crate::core::base::error::Code;
use crate::core::base::store::json;
use crate::core::desk::doctor::{self, DoctorEnvironment, Health, Next};
use crate::core::rstack::run::Snapshot;
use crate::ui::{CommandError, CommandLine, Page, Reply, Result, Tone, View, text};

/// Say whether the gates really hold here
///
/// Each check is ok, warn or fail, and comes with its next step. This exits 3 if any fails. Nothing
/// is written. Each installed hook is run on a sample call, but no program of the project's is.
#[derive(clap::Args)]
#[command(after_help = examples(&["doctor"]))]
pub struct Args;

#[derive(Serialize, JsonSchema)]
pub struct Diagnosis {
    checks: Vec<PrintedCheck>,
    #[serde(skip)]
    is_home: bool,
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Checked")]
struct PrintedCheck {
    name: &'static str,
    status: Health,
    detail: String,
    /// A command to run, or a step in words.
    next: Option<Fix>,
}

#[derive(Serialize, JsonSchema)]
#[serde(untagged)]
#[schemars(rename = "Step")]
enum Fix {
    Command(CommandLine),
    Words(String),
}

pub fn run(context: &Context) -> Result<Reply> {
    let project = context.project()?;
    let around = DoctorEnvironment {
        folder: context.scope.options.start()?,
        program: environment::own_paths(),
        bridge: environment::bridge_search().find(&project, Duration::ZERO),
        signers: environment::path("RSTACKCTL_SIGNERS"),
        signer: environment::signer(),
        agent_socket: environment::path("SSH_AUTH_SOCK"),
    };
    let mut checks = Vec::new();
    for (name, check) in context.ui.working("Checking the project", || {
        doctor::checks(&Snapshot::new(&project), around)
    }) {
        let next = check.next.map(|next| match next {
            Next::Run(remedy) => Fix::Command(context.command(&remedy)),
            Next::Do(words) => Fix::Words(words),
        });
        checks.push(PrintedCheck {
            name,
            status: check.health,
            detail: check.detail,
            next,
        });
    }
    let failed = checks
        .iter()
        .filter(|check| check.status == Health::Fail)
        .count();
    let error = CommandError::new(
        Code::NotReady,
        format!("{} failed", text::count(failed, "check")),
    )
    .hint("take each next step, from the top");
    Ok(Reply::new(Diagnosis {
        checks,
        is_home: project.is_home(),
    })
    .failing((failed > 0).then_some(error)))
}

impl View for Diagnosis {
    fn render(&self, page: &mut Page) {
        for PrintedCheck {
            name,
            status,
            detail,
            next,
        } in &self.checks
        {
            // Someone who has only a home need not hear of other people's credentials.
            if self.is_home
                && *status == Health::Ok
                && ["operators", "signers", "ssh_key"].contains(name)
            {
                continue;
            }
            let tone = match status {
                Health::Ok => Tone::Good,
                Health::Warn => Tone::Warning,
                Health::Fail => Tone::Bad,
            };
            page.labelled(
                tone,
                &json::word(status),
                &format!("{}: {detail}", name.replace('_', " ")),
            );
            match next {
                Some(Fix::Command(command)) => page.command(6, command),
                Some(Fix::Words(words)) => {
                    page.indented(6, Tone::Command, &format!("Next, {words}."))
                }
                None => {}
            }
        }
    }
}
