//! `hook install` and `hook uninstall`

use schemars::JsonSchema;
use serde::Serialize;

use super::entry::command_line;
use super::options::HookOptions;
use crate::commands::consent::Consent;
use crate::commands::context::Context;
use crate::commands::examples;
use crate::commands::perform::{Proposal, perform};
use crate::core::base::error::Code;
use crate::core::base::remedy::Remedy;
use crate::core::base::store::{Place, Project};
use crate::core::desk::inbox::NextStep;
use crate::core::guard::agents::Agent;
use crate::core::guard::site::Site;

use crate::core::guard::install::{AgentPlan, HookChange, HookEntry, HookPlan, Settings};
use crate::core::trust::change::Plan;
use crate::ui::{CommandError, Page, Reply, Result, Stream, Tone, View};

/// Put the hook into agents' settings: your own with --user, or else the project's
///
/// With --user it guards every repository, needs no project, and goes to each agent that you have.
/// Everything else in the files is kept, and so is any option of an earlier install. Where RStack's
/// guard is installed, it would block a destructive call whatever you approve, so a project's hook
/// offers to let such calls past it and hold them here; --yes accepts that.
#[derive(clap::Args)]
#[command(after_help = examples(&["hook install --user", "hook install codex --timeout 30m --yes"]))]
pub struct InstallArgs {
    #[arg(value_name = "AGENT")]
    agents: Vec<Agent>,
    #[command(flatten)]
    options: HookOptions,
    /// Leave RStack's guard as it is
    #[arg(long)]
    keep_guard: bool,
    #[command(flatten)]
    consent: Consent,
}

/// Take the hook out of agents' settings: your own with --user, or else the project's
///
/// Each file is restored, and RStack's guard is put back as it was. The home, the log and the copies
/// stay.
#[derive(clap::Args)]
#[command(after_help = examples(&["hook uninstall --user", "hook uninstall claude"]))]
pub struct UninstallArgs {
    #[arg(value_name = "AGENT")]
    agents: Vec<Agent>,
    #[command(flatten)]
    consent: Consent,
}

#[derive(Serialize, JsonSchema)]
pub struct Installed {
    /// The first agent's settings file.
    path: String,
    agents: Vec<HookFile>,
    installed: bool,
    /// The hook was already in this state, and nothing was written.
    already: bool,
    /// RStack's guard blocks destructive calls, whatever is approved.
    guard_blocks: bool,
    #[serde(skip)]
    warnings: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
struct HookFile {
    agent: Agent,
    /// The agent's settings file: relative to the project, or absolute for the user's hook.
    path: String,
    #[serde(skip)]
    already: bool,
}

pub fn install(context: &Context, args: InstallArgs) -> Result<Reply> {
    let InstallArgs {
        agents,
        options,
        keep_guard,
        consent,
    } = args;
    let owner = context.scope.project_or_new_home(consent.dry_run)?;
    let (agents, damage) = usable(&owner, agents)?;
    let mut change = HookChange {
        agents: Vec::new(),
        takes_over: !keep_guard,
    };
    for agent in &agents {
        change
            .agents
            .push((*agent, Some(command_line(&owner, *agent, &options)?)));
    }

    let can_ask = context.ui.is_interactive && !consent.yes && !consent.dry_run;
    if change.takes_over
        && can_ask
        && !owner.is_home()
        && agents.contains(&Agent::Claude)
        && Settings::all(&owner, Agent::Claude)?
            .iter()
            .any(Settings::guard_blocks)
    {
        context.show(Stream::Err, |page| {
            page.line(
                "RStack's guard blocks every destructive call, and no approval can help. It \
                 can let them pass, and keep its other checks. Our rules then also hold what \
                 only it held.",
            )
        })?;
        change.takes_over = context
            .ui
            .confirm("Take over destructive calls from RStack's guard?")?;
    }
    Ok(make(context, &owner, &change, consent)?.failing(damage))
}

pub fn uninstall(
    context: &Context,
    UninstallArgs { agents, consent }: UninstallArgs,
) -> Result<Reply> {
    let owner = context
        .scope
        .project_or_new_home(consent.dry_run)
        .map_err(|error| error.hint("for your own hook, run `rstackctl hook uninstall --user`"))?;
    let (agents, damage) = usable(&owner, agents)?;
    let change = HookChange {
        agents: agents.into_iter().map(|agent| (agent, None)).collect(),
        takes_over: false,
    };
    Ok(make(context, &owner, &change, consent)?.failing(damage))
}

/// The agents that are meant and whose settings can be read, and what is wrong with the others'.
fn usable(owner: &Project, named: Vec<Agent>) -> Result<(Vec<Agent>, Option<CommandError>)> {
    let site = Site::at(owner.root.as_path(), &owner.env);
    let is_meant = |agent: &Agent| {
        named.contains(agent)
            || (named.is_empty()
                && owner.is_home()
                && agent
                    .user_folder(&site)
                    .is_some_and(|folder| folder.is_dir()))
    };
    let mut usable = Vec::new();
    let mut damage: Option<CommandError> = None;
    for agent in Agent::ALL.into_iter().filter(is_meant) {
        match AgentPlan::prepare(owner, agent, Some(""), false) {
            Ok(_) => usable.push(agent),
            Err(error) => {
                let mut error = CommandError::from(error);
                let earlier = damage
                    .map(|earlier| earlier.message + "\n")
                    .unwrap_or_default();
                error.message = format!(
                    "{earlier}the settings of {} were left alone: {}",
                    agent.name(),
                    error.message
                );
                damage = Some(error);
            }
        }
    }
    if !usable.is_empty() {
        return Ok((usable, damage));
    }
    let (code, why) = if owner.is_home() {
        (Code::NotFound, "no coding agent's folder was found")
    } else {
        (Code::Usage, "no agent is named")
    };
    Err(damage.unwrap_or_else(|| {
        CommandError::new(code, why).hint(
            "name claude, codex, gemini, copilot or opencode; with --user, those that you have \
             are found",
        )
    }))
}

fn make(
    context: &Context,
    owner: &Project,
    change: &HookChange,
    consent: Consent,
) -> Result<Reply> {
    let other = if owner.is_home() {
        crate::commands::scope::nearest_project(&context.scope.options.start()?)
            .map(|root| context.open(&root))
    } else {
        owner.home()
    };
    let performed = perform(context, owner, change, consent)?;
    Ok(performed.reply(|plan| Installed::new(&plan, change.installs(), other.as_ref())))
}

impl Installed {
    /// `other` is the project or home that may have a second hook for the same agent.
    fn new(plan: &HookPlan, installed: bool, other: Option<&Project>) -> Self {
        let mut warnings = Vec::new();
        let installed_agents = if installed {
            plan.agents.as_slice()
        } else {
            &[]
        };
        for own in installed_agents {
            let name = own.agent.name();
            if other.is_some_and(|other| HookEntry::find(other, own.agent).is_some()) {
                warnings.push(format!(
                    "{name} has both your hook and this project's, and each will ask. Unless the \
                     project needs its own operators or signers, run `rstackctl hook uninstall \
                     {name}` in it"
                ));
            }
            for file in &own.tracked {
                warnings.push(format!(
                    "git tracks {file}: a stash or a checkout would undo this change, and a \
                     commit would bring it to clones that lack this hook"
                ));
            }
        }
        let guard_blocks = plan.agents.iter().any(|own| own.guard_blocks);
        if guard_blocks && installed {
            let warning = "RStack's guard still blocks destructive calls, whatever you approve";
            warnings.push(warning.to_owned());
        }
        let file = |own: &AgentPlan| HookFile {
            agent: own.agent,
            path: own.path.clone(),
            already: !plan.to_do().any(|other| other.agent == own.agent),
        };
        Self {
            path: plan.agents[0].path.clone(),
            agents: plan.agents.iter().map(file).collect(),
            installed,
            already: plan.is_already_so(),
            guard_blocks,
            warnings,
        }
    }
}

impl Proposal<HookPlan> for HookChange {
    fn describe(&self, plan: &HookPlan, page: &mut Page) {
        page.line(if self.installs() {
            "The hook will be added to:"
        } else {
            "No tool call will wait for a person, once the hook is taken out of:"
        });
        for own in plan.to_do() {
            page.path(&own.agent.name(), &own.path);
        }
        if let Some(command) = plan.to_do().find_map(|own| own.command.as_ref()) {
            page.line("Before each tool call, the agent will run:");
            page.quoted(command, |_| Tone::Plain);
        }
        match plan.agents.iter().find_map(|own| own.takes_over) {
            Some(true) => page.line(
                "RStack's guard will get RSTACK_ALLOW_DESTRUCTIVE=1, and the rule \
                 rstack-guard will hold what only it held.",
            ),
            Some(false) => page.line("RStack's guard will block destructive calls again."),
            None => {}
        }
    }

    fn question(&self, plan: &HookPlan) -> Option<String> {
        let names = Vec::from_iter(plan.to_do().map(|own| own.agent.name())).join(", ");
        Some(format!(
            "{} the hook for {names}",
            if self.installs() { "Install" } else { "Remove" }
        ))
    }

    fn next_steps(&self, place: &Place, plan: &HookPlan) -> Vec<NextStep> {
        if !self.installs() {
            return vec![
                NextStep::operator("restart any agent that is running", None),
                NextStep::nobody(
                    "the saved copies of your files stay, until `rstackctl undo --forget-all`",
                ),
            ];
        }
        let is_user_level = place.project().is_some_and(Project::is_home);
        let mut steps = Vec::new();
        for protocol in plan.agents.iter().map(|own| own.agent.protocol()) {
            let reach = if is_user_level {
                String::new()
            } else {
                format!(". {}", protocol.reach)
            };
            steps.extend(
                protocol.last_steps[usize::from(is_user_level)]
                    .map(|step| NextStep::operator(format!("{step}{reach}"), None)),
            );
        }
        steps.push(NextStep::operator(
            "to answer calls as they are held, keep this open in another terminal",
            Some(Remedy::Watch),
        ));
        steps
    }
}

impl View for Installed {
    fn render(&self, page: &mut Page) {
        for HookFile { path, already, .. } in &self.agents {
            match (self.installed, already) {
                (true, false) => page.say(Tone::Good, &format!("Installed the hook in {path}")),
                (true, true) => page.line(&format!("The hook is in {path} already.")),
                (false, false) => page.line(&format!("Removed the hook from {path}")),
                (false, true) => page.line(&format!("There is no hook of ours in {path}")),
            }
        }
    }

    fn advise(&self, page: &mut Page) {
        for warning in &self.warnings {
            page.labelled(Tone::Warning, "warning", warning);
        }
    }
}
