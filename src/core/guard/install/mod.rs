//! Putting our hook into agents' settings, and taking it out. The home stands for the user's own settings.

mod entry;
mod plan;
mod settings;

pub use entry::HookEntry;
pub use plan::AgentPlan;
pub use settings::Settings;

use serde::{Deserialize, Serialize};

use crate::core::base::digest::Digest;
use crate::core::base::error::Result;
use crate::core::base::store::{Project, ProjectPath};
use crate::core::guard::agents::Agent;
use crate::core::guard::rules;
use crate::core::trust::access::Need;
use crate::core::trust::change::{
    Change, Commit, CommitPoint, Finished, Plan, Step, Subject, WingPayload, Write,
};
use crate::core::trust::journal::{Action, Outcome};
use crate::core::trust::operators::Operators;
use crate::core::trust::signatures::Claim;

/// The end of the installed command. Most agents run the tool when a hook is killed or missing, and
/// exit 2 stops that.
pub const OR_STOP: &str =
    "|| { echo 'rstackctl could not check this call, so it was stopped' >&2; exit 2; }";

pub struct HookChange {
    /// Each with the shell command to install, or with none to uninstall.
    pub agents: Vec<(Agent, Option<String>)>,
    /// Let destructive calls past RStack's guard, and hold them here instead.
    pub takes_over: bool,
}

#[derive(Clone, PartialEq)]
pub struct HookPlan {
    pub agents: Vec<AgentPlan>,
    /// A file that the hook needs in `.rstack/` is missing.
    lacks_files: bool,
    has_operators: bool,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum GuardWrite {
    /// Stop standing in for RStack's guard, unless that is letting calls pass.
    MarkerFollowsSettings,
}

impl GuardWrite {
    pub fn apply(self, project: &Project) -> Result<()> {
        if Settings::all(project, Agent::Claude)?
            .iter()
            .any(|file| file.has_guard() && !file.guard_blocks())
        {
            return Ok(());
        }
        rules::guard_marker(project).remove()
    }
}

impl Change for HookChange {
    type Plan = HookPlan;
    type Done = HookPlan;

    fn prepare(&self, project: &Project, _: &[Finished]) -> Result<HookPlan> {
        let mut agents = Vec::new();
        for (agent, command) in &self.agents {
            agents.push(AgentPlan::prepare(
                project,
                *agent,
                command.as_deref(),
                self.takes_over,
            )?);
        }
        let has_files = project.is_home()
            || (rules::path(project).exists()
                && project.ctl("").is_ignored_in_git()
                && project.state("calls").is_ignored_in_git());
        Ok(HookPlan {
            agents,
            lacks_files: self.installs() && !has_files,
            has_operators: !Operators::read(project)?.is_empty(),
        })
    }

    fn subject(&self, _: Option<&HookPlan>) -> Subject {
        self.about(Vec::from_iter(self.agents.iter().map(|(agent, _)| agent.name())).join(" "))
    }

    fn claims(&self, plan: &HookPlan) -> Vec<Claim> {
        plan.to_do()
            .map(|own| Claim {
                comment: own.command.clone(),
                ..self.about(own.agent.name()).claim()
            })
            .collect()
    }

    fn need(&self, plan: &HookPlan) -> Need {
        if plan.has_operators && !plan.is_already_so() {
            Need::Operator
        } else {
            Need::Nothing
        }
    }

    fn files(&self, project: &Project, plan: &HookPlan) -> Vec<ProjectPath> {
        let edits = plan.agents.iter().flat_map(|own| &own.edits);
        edits
            .map(|edit| project.root.join(&edit.path))
            .chain([rules::path(project)])
            .collect()
    }

    fn preview(&self, plan: HookPlan) -> HookPlan {
        plan
    }

    fn apply(&self, project: &Project, plan: HookPlan, commit: &mut Commit) -> Result<HookPlan> {
        for own in plan.to_do() {
            commit.begin(self.about(own.agent.name()))?;
            if plan.lacks_files {
                make_files(project)?;
            }
            write(project, own, commit)?;
        }
        Ok(plan)
    }
}

impl Plan for HookPlan {
    fn matches(&self, confirmed: &Self) -> bool {
        self == confirmed
    }

    fn is_already_so(&self) -> bool {
        self.to_do().next().is_none()
    }
}

/// Fail if the project has had rules of its own, and they have gone: `git clean -x` and
/// `git stash --all` take them. The defaults alone would pass what those held or refused.
pub fn require_rules(project: &Project, agent: Agent) -> Result<()> {
    if rules::path(project).exists() {
        return Ok(());
    }
    let why = format!(
        "has gone, so no call can be checked. Put .rstack/ctl/ back, as with `git stash pop`, or \
         start afresh with `rstackctl hook install {}`",
        agent.name()
    );
    Err(rules::path(project).damaged(None, why))
}

impl HookChange {
    pub fn installs(&self) -> bool {
        self.agents.iter().any(|(_, command)| command.is_some())
    }

    fn about(&self, agent: String) -> Subject {
        let action = if self.installs() {
            Action::InstallHook
        } else {
            Action::UninstallHook
        };
        Subject {
            target: Some(agent),
            ..Subject::whole_project(action)
        }
    }
}

impl HookPlan {
    pub fn to_do(&self) -> impl Iterator<Item = &AgentPlan> {
        self.agents
            .iter()
            .filter(|own| self.lacks_files || !own.is_already_so())
    }
}

fn make_files(project: &Project) -> Result<()> {
    project.ctl("").ignore_in_git()?;
    project.calls_folder()?.ignore_in_git()?;
    if rules::path(project).exists() {
        return Ok(());
    }
    rules::path(project).replace(rules::STARTER)
}

/// Install or remove one agent's hook, as an act of its own. Writing the settings file is the
/// commit point.
fn write(project: &Project, plan: &AgentPlan, commit: &mut Commit) -> Result<()> {
    let marker_follows = Write::Wing(WingPayload::new(&GuardWrite::MarkerFollowsSettings));
    // At no moment may a call pass both RStack's guard and our rules.
    if plan.takes_over.is_some() {
        commit.clean_up_with(marker_follows.clone())?;
    }
    if plan.takes_over == Some(true) {
        rules::guard_marker(project).replace("")?;
    }
    let sha256 = match plan.edits.iter().find(|edit| edit.path == plan.path) {
        Some(edit) => edit.text.as_ref().map(Digest::of),
        None => project.root.join(&plan.path).sha256()?,
    };
    let mut then = Vec::from_iter(plan.takes_over.map(|_| marker_follows));
    then.push(Write::entry(
        commit.act(Outcome::Done, plan.command.clone()),
    ));
    let step = Step::last(
        CommitPoint::File {
            path: plan.path.clone(),
            sha256,
        },
        format!("{} was changed", plan.path),
        then,
    );
    commit.decide(step, || {
        for edit in &plan.edits {
            let path = project.root.join(&edit.path);
            edit.text
                .as_ref()
                .map_or_else(|| path.remove(), |text| path.replace(text))?;
        }
        Ok(())
    })?;
    commit.follow_up()
}
