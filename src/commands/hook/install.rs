//! `hook install` and `hook uninstall`

use std::path::Path;

use schemars::JsonSchema;
use serde::Serialize;

use super::run::HookOptions;
use crate::commands::context::Context;
use crate::commands::perform::{Consent, Proposal, perform};
use crate::commands::{environment, examples};
use crate::core::base::error::{self, Code, SignatureError};
use crate::core::base::remedy::Remedy;
use crate::core::base::store::remote::Address;
use crate::core::base::store::{Place, Project};
use crate::core::desk::inbox::NextStep;
use crate::core::guard::agents::Agent;
use crate::core::guard::install::{HookChange, HookPlan, OR_STOP, Settings};
use crate::core::trust::change::Plan;
use crate::ui::{CommandError, Page, Reply, Result, Stream, Tone, View, text};

/// Put the hook into an agent's project settings
///
/// Everything else in the file is kept, and repeating this changes nothing. The hook is pinned to
/// this project and to this program. Where RStack's guard is installed, it would block a
/// destructive call whatever you approve, so this offers to let such calls past it and hold them
/// here; --yes accepts that.
#[derive(clap::Args)]
#[command(after_help = examples(&[
    "hook install claude",
    "hook install codex --timeout 30m --yes",
]))]
pub struct InstallArgs {
    agent: Agent,
    #[command(flatten)]
    options: HookOptions,
    /// Leave RStack's guard as it is
    #[arg(long)]
    keep_guard: bool,
    #[command(flatten)]
    consent: Consent,
}

/// Take the hook out of an agent's project settings
///
/// Everything else in the file is kept, and RStack's guard is put back as it was.
#[derive(clap::Args)]
#[command(after_help = examples(&["hook uninstall claude"]))]
pub struct UninstallArgs {
    agent: Agent,
    #[command(flatten)]
    consent: Consent,
}

#[derive(Serialize, JsonSchema)]
pub struct Installed {
    /// The agent's settings file, relative to the project.
    path: String,
    installed: bool,
    /// It was so before, and nothing was written.
    already: bool,
    /// RStack's guard blocks destructive calls, whatever is approved.
    guard_blocks: bool,
}

pub fn install(context: &Context, args: InstallArgs) -> Result<Reply> {
    let InstallArgs {
        agent,
        options,
        keep_guard,
        consent,
    } = args;
    let project = context.project()?;
    let command = command_line(&project, agent, &options)?;
    let mut takes_over = !keep_guard;
    if takes_over
        && context.ui.is_interactive
        && !consent.yes
        && !consent.dry_run
        && Settings::read(&project, agent)?.guard_blocks()
    {
        context.show(Stream::Err, |page| {
            page.line(
                "RStack's guard blocks every destructive call, and no approval can help. It can \
                 let them pass, and keep its other checks. Our rules then also hold what only it \
                 held.",
            )
        })?;
        takes_over = context
            .ui
            .confirm("Take over destructive calls from RStack's guard?")?;
    }
    change(
        context,
        &project,
        HookChange {
            agent,
            command: Some(command),
            takes_over,
        },
        consent,
    )
}

pub fn uninstall(
    context: &Context,
    UninstallArgs { agent, consent }: UninstallArgs,
) -> Result<Reply> {
    change(
        context,
        &context.project()?,
        HookChange {
            agent,
            command: None,
            takes_over: false,
        },
        consent,
    )
}

fn change(
    context: &Context,
    project: &Project,
    change: HookChange,
    consent: Consent,
) -> Result<Reply> {
    Ok(
        perform(context, project, &change, consent)?.reply(|plan| Installed {
            installed: change.command.is_some(),
            already: plan.is_already_so(),
            guard_blocks: plan.guard_blocks,
            path: plan.path,
        }),
    )
}

/// Paths are absolute, so that neither a `cd` nor the agent's `PATH` changes what runs.
fn command_line(project: &Project, agent: Agent, options: &HookOptions) -> Result<String> {
    options.read_rules(Some(project))?;
    let spell = |path: &Path| -> Result<String> {
        let plain = environment::absolute(path)?
            .to_str()
            .filter(|path| !path.contains(text::is_unsafe))
            .map(String::from);
        plain.ok_or_else(|| {
            CommandError::new(
                Code::Usage,
                format!(
                    "{} has characters that not every shell can be given",
                    path.display()
                ),
            )
            .hint("rename it")
        })
    };
    let program = std::env::current_exe().map_err(|error| {
        CommandError::new(Code::Io, format!("cannot locate this program: {error}"))
    })?;
    let mut words = vec![
        spell(&program)?,
        "hook".to_owned(),
        "run".to_owned(),
        agent.name(),
        "-C".to_owned(),
        spell(project.root.as_path())?,
    ];
    if let Some(timeout) = options.timeout {
        words.extend(["--timeout".to_owned(), timeout.as_secs_f64().to_string()]);
    }
    match &options.rules {
        Some(rules) => words.extend(["--rules".to_owned(), spell(rules)?]),
        None => words.push("--require-rules".to_owned()),
    }
    if let Some(signers) = options.signers.file() {
        options.signers.read()?;
        words.extend(["--signers".to_owned(), spell(&signers)?]);
    }
    if let Some(typed) = options.remote.typed() {
        if options.signers.file().is_none() {
            return Err(error::Error::from(SignatureError::NoSigners).into());
        }
        // An agent can change what a remote's name stands for, and must not be handed a URL's
        // credentials.
        words.extend([
            "--remote".to_owned(),
            Address::find(&typed, project.root.as_path())?.public(),
        ]);
    }
    Ok(format!(
        "{} {OR_STOP}",
        words
            .iter()
            .map(|word| text::quote(word))
            .collect::<Vec<_>>()
            .join(" ")
    ))
}

impl Proposal<HookPlan> for HookChange {
    fn describe(&self, plan: &HookPlan, page: &mut Page) {
        match &self.command {
            Some(command) => {
                page.line(&format!(
                    "{} will run this before each tool call:",
                    plan.path
                ));
                page.quoted(command, |_| Tone::Plain);
            }
            None => page.line(&format!(
                "The hook will be taken out of {}, and no tool call will wait for a person.",
                plan.path
            )),
        }
        match plan.takes_over {
            Some(true) => page.line(
                "RStack's guard will get RSTACK_ALLOW_DESTRUCTIVE=1, and the rule rstack-guard \
                 will hold what only it held.",
            ),
            Some(false) => page.line("RStack's guard will block destructive calls again."),
            None => {}
        }
    }

    fn question(&self, _: &HookPlan) -> Option<String> {
        Some(format!(
            "{} the hook for {}",
            if self.command.is_some() {
                "Install"
            } else {
                "Remove"
            },
            self.agent.name()
        ))
    }

    fn next_steps(&self, _: &Place, _: &HookPlan) -> Vec<NextStep> {
        if self.command.is_none() {
            return Vec::new();
        }
        vec![
            NextStep::operator(self.agent.dialect().last_step, None),
            NextStep::operator(
                "keep this open in another terminal, to answer what is held",
                Some(Remedy::Watch),
            ),
        ]
    }
}

impl View for Installed {
    fn render(&self, page: &mut Page) {
        match (self.installed, self.already) {
            (true, false) => page.say(Tone::Good, &format!("Installed the hook in {}", self.path)),
            (true, true) => page.line(&format!("The hook is in {} already.", self.path)),
            (false, false) => page.line(&format!("Removed the hook from {}", self.path)),
            (false, true) => page.line(&format!("There is no hook of ours in {}", self.path)),
        }
    }

    fn advise(&self, page: &mut Page) {
        if self.installed && self.guard_blocks {
            page.labelled(
                Tone::Warning,
                "warning",
                "RStack's guard still blocks destructive calls, whatever you approve",
            );
        }
    }
}
