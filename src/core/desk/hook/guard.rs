//! One hook's settings: its owner, its rules, and the files that it protects.

use std::path::PathBuf;

use crate::core::base::error::Result;
use crate::core::base::git;
use crate::core::base::store::{Environment, Project};
use crate::core::guard::agents::ToolCall;
use crate::core::guard::site::Site;

use crate::core::guard::install::HookEntry;
use crate::core::guard::judge::Saving;
use crate::core::guard::judge::{Evaluation, EvaluationOptions};
use crate::core::guard::rules::Rules;
use crate::core::mask::Masker;

#[derive(Clone)]
pub struct Guard {
    pub env: Environment,
    /// The project that the call is made in.
    pub project: Option<Project>,
    /// Whether this is the user's hook, whose calls wait in the home.
    pub is_user_level: bool,
    /// A rules file to use in place of the usual one.
    pub rules: Option<PathBuf>,
    pub signers: Vec<PathBuf>,
    pub is_remote: bool,
    /// The paths that this program goes by.
    pub program: Vec<PathBuf>,
}

impl Guard {
    /// The hooks that are installed for this project and for the user, each with its own options.
    pub fn installed(&self) -> Vec<Self> {
        let home = self
            .env
            .user
            .as_ref()
            .map(|user| user.home(self.env.clone()));
        let owners = if self.is_user_level {
            None
        } else {
            self.project.as_ref()
        }
        .into_iter()
        .chain(&home);
        let of_entry = |entry: HookEntry| Self {
            is_user_level: entry.has("--user"),
            rules: entry.paths("--rules").pop(),
            signers: entry.paths("--signers"),
            is_remote: entry.has("--remote"),
            ..self.clone()
        };
        owners.flat_map(HookEntry::all).map(of_entry).collect()
    }

    pub fn read_rules(&self) -> Result<Rules> {
        match &self.env.user {
            Some(user) if self.is_user_level => {
                Rules::read_for_user(user, self.rules.as_deref(), self.project.as_ref())
            }
            _ => Rules::read(self.project.as_ref(), self.rules.as_deref()),
        }
    }

    pub fn judge(
        &self,
        call: &ToolCall,
        is_alone: &dyn Fn() -> bool,
        has_save_failed: bool,
    ) -> Result<Evaluation> {
        let site = self.site(call);
        let user = self.env.user.as_ref();
        let mut rules = self.read_rules()?;
        rules.protect_user(user, &site);
        for file in self.signers.iter().chain(&self.program) {
            rules.protect(file);
        }
        let saving = match user {
            Some(user) if user.can_be_written() => {
                if has_save_failed {
                    Saving::Failed
                } else {
                    Saving::On
                }
            }
            _ => Saving::Unavailable,
        };
        let circumstances = EvaluationOptions {
            may_free: self.signers.is_empty() && !self.is_remote,
            is_alone,
            saving,
            user,
        };
        let mut evaluation = Evaluation::evaluate(&rules, call, &site, circumstances);
        if !evaluation.matches.is_empty() || !evaluation.reach.is_empty() {
            evaluation.mask(call, Masker::around(&self.env, &call.cwd));
        }
        Ok(evaluation)
    }

    pub fn site(&self, call: &ToolCall) -> Site {
        let root = self
            .project
            .as_ref()
            .map(|project| project.root.as_path())
            .or_else(|| git::find_worktree_root(&call.cwd));
        Site::at(root.unwrap_or(&call.cwd), &self.env)
    }

    /// The project that has its calls and its denials. The home is made if need be.
    pub fn place_to_ask(&self) -> Result<Option<Project>> {
        if !self.is_user_level {
            return Ok(self.project.clone());
        }
        let Some(user) = &self.env.user else {
            return Ok(None);
        };
        user.make_home()?;
        Ok(Some(user.home(self.env.clone())))
    }
}
