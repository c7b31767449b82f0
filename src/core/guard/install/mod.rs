//! Putting our hook into an agent's settings, and taking it out.

mod settings;

pub use settings::Settings;

use serde::{Deserialize, Serialize};

use crate::core::base::digest::Digest;
use crate::core::base::error::Result;
use crate::core::base::store::{Project, ProjectPath};
use crate::core::guard::agents::Agent;
use crate::core::guard::rules;
use crate::core::trust::access::Need;
use crate::core::trust::change::{
    Change, Commit, Decider, Finished, Packed, Plan, Step, Subject, Write,
};
use crate::core::trust::journal::{Action, Outcome};
use crate::core::trust::operators::Operators;
use crate::core::trust::signatures::Claim;

/// It ends the installed command, since most agents run the tool when its hook is killed or
/// missing.
pub const OR_STOP: &str =
    "|| { echo 'rstackctl could not check this call, so it was stopped' >&2; exit 2; }";

pub struct HookChange {
    pub agent: Agent,
    /// The shell command to install; absent to uninstall.
    pub command: Option<String>,
    /// Let destructive calls past RStack's guard, and hold them here instead.
    pub takes_over: bool,
}

#[derive(Clone, PartialEq)]
pub struct HookPlan {
    pub path: String,
    /// What the file will hold, if that differs. An empty text removes it.
    text: Option<String>,
    /// RStack's guard will block destructive calls, whatever anyone approves.
    pub guard_blocks: bool,
    /// Whether our rules will stand in for that guard, if that changes.
    pub takes_over: Option<bool>,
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
        let settings = Settings::read(project, Agent::Claude)?;
        if settings.has_guard() && !settings.guard_blocks() {
            return Ok(());
        }
        rules::guard_marker(project).remove()
    }
}

impl Change for HookChange {
    type Plan = HookPlan;
    type Done = HookPlan;

    fn prepare(&self, project: &Project, _: &[Finished]) -> Result<HookPlan> {
        let mut settings = Settings::read(project, self.agent)?;
        let before = settings.text();
        settings.set_hook(self.command.as_deref())?;
        let has_taken_over = self.agent == Agent::Claude && rules::guard_marker(project).exists();
        let will_take_over =
            self.command.is_some() && (has_taken_over || (self.takes_over && settings.has_guard()));
        if will_take_over || has_taken_over {
            settings.let_guard_pass(will_take_over)?;
        }
        Ok(HookPlan {
            path: self.agent.dialect().settings_file.to_owned(),
            text: Some(settings.text()).filter(|text| *text != before),
            guard_blocks: settings.guard_blocks(),
            takes_over: (will_take_over != has_taken_over).then_some(will_take_over),
            lacks_files: self.command.is_some()
                && !(rules::path(project).exists()
                    && project.ctl("").is_ignored_in_git()
                    && project.state("calls").is_ignored_in_git()),
            has_operators: !Operators::read(project)?.is_empty(),
        })
    }

    fn subject(&self, _: Option<&HookPlan>) -> Subject {
        let action = if self.command.is_some() {
            Action::InstallHook
        } else {
            Action::UninstallHook
        };
        Subject {
            target: Some(self.agent.name()),
            ..Subject::of_project(action)
        }
    }

    fn claims(&self, _: &HookPlan) -> Vec<Claim> {
        vec![Claim {
            comment: self.command.clone(),
            ..self.subject(None).claim()
        }]
    }

    fn need(&self, plan: &HookPlan) -> Need {
        if plan.has_operators && !plan.is_already_so() {
            Need::Operator
        } else {
            Need::Nothing
        }
    }

    fn files(&self, project: &Project, plan: &HookPlan) -> Vec<ProjectPath> {
        vec![project.root.join(&plan.path), rules::path(project)]
    }

    fn preview(&self, plan: HookPlan) -> HookPlan {
        plan
    }

    fn apply(&self, project: &Project, plan: HookPlan, commit: &mut Commit) -> Result<HookPlan> {
        let path = project.root.join(&plan.path);
        commit.begin(self.subject(None))?;
        if plan.lacks_files {
            project.ctl("").ignore_in_git()?;
            project.calls_folder()?.ignore_in_git()?;
            if !rules::path(project).exists() {
                rules::path(project).replace(rules::STARTER)?;
            }
        }
        let marker_follows = Write::Wing(Packed::new(&GuardWrite::MarkerFollowsSettings));
        // At no moment may a call pass both RStack's guard and our rules.
        if plan.takes_over == Some(true) {
            commit.clean_up_with(marker_follows.clone())?;
            rules::guard_marker(project).replace("")?;
        }
        let sha256 = match &plan.text {
            Some(text) => (!text.is_empty()).then(|| Digest::of(text)),
            None => path.sha256()?,
        };
        let mut then = Vec::from_iter(plan.takes_over.map(|_| marker_follows));
        then.push(Write::entry(
            commit.act(Outcome::Done, self.command.clone()),
        ));
        commit.decide(
            Step::last(
                Decider::File {
                    path: plan.path.clone(),
                    sha256,
                },
                format!("{path} was changed"),
                then,
            ),
            || match plan.text.as_deref() {
                Some("") => path.remove(),
                Some(text) => path.replace(text),
                None => Ok(()),
            },
        )?;

        commit.follow_up()?;
        Ok(plan)
    }
}

impl Plan for HookPlan {
    fn matches(&self, confirmed: &Self) -> bool {
        self == confirmed
    }

    fn is_already_so(&self) -> bool {
        self.text.is_none() && self.takes_over.is_none() && !self.lacks_files
    }
}

/// Fail if the project has had rules of its own, and they have gone: `git clean -x` and
/// `git stash --all` take them. The defaults alone would pass what those held or refused.
pub fn require_rules(project: &Project, agent: Agent, is_installed: bool) -> Result<()> {
    let has_gone = if is_installed {
        !rules::path(project).exists()
    } else {
        // An entry of release 0.2.0 does not say that it was installed.
        !project.ctl("").exists()
            && (project
                .state(".gitignore")
                .text()?
                .is_some_and(|text| text.contains("/ctl/"))
                || Settings::read(project, agent)
                    .is_ok_and(|settings| settings.installed().is_some()))
    };
    if !has_gone {
        return Ok(());
    }
    let why = format!(
        "has gone, so no call can be checked. Put .rstack/ctl/ back, as with `git stash pop`, or \
         start afresh with `rstackctl hook install {}`",
        agent.name()
    );
    Err(rules::path(project).damaged(None, why))
}
