//! What the hook makes of a tool call: the guard's verdict, the call that it then asks for, the save points
//! around it, and what the agent is told.

mod guard;
mod held;
mod saving;

use std::cell::OnceCell;
use std::cell::RefCell;

use indexmap::IndexSet;

use crate::core::base::digest;
use crate::core::base::error::Result;
use crate::core::base::js;
use crate::core::base::store::{Place, Project, relative_path};
use crate::core::calls::{Calls, Work};
use crate::core::gate::State;
use crate::core::guard::agents::{self, Agent, ToolCall};
use crate::core::guard::install::HookEntry;
use crate::core::guard::judge::Evaluation;
use crate::core::guard::log::{CallOutcome, Denial, LoggedCall};
use crate::core::guard::rules::{self, Match};
use crate::core::mask::{Masker, Syntax};
use crate::core::rstack::tell;

pub use guard::Guard;
pub use held::{Asker, HeldCall};

/// The session of the call that `doctor` tries each hook on. Its denial is no attempt on the gates.
pub const DOCTORS_SESSION: &str = "rstackctl doctor";
/// The command that `doctor` tries each hook on, since every hook denies it.
pub const DOCTORS_COMMAND: &str = "rstackctl hook uninstall";
const LOGGED_CHARS: usize = 2000;

/// One tool call, with the hook that it came to.
pub struct Hook<'a> {
    pub guard: &'a Guard,
    pub agent: Agent,
    pub call: &'a ToolCall,
    is_alone: OnceCell<bool>,
    /// Why no save point could be taken before the call.
    save_error: RefCell<Option<String>>,
}

impl<'a> Hook<'a> {
    pub fn new(guard: &'a Guard, agent: Agent, call: &'a ToolCall) -> Self {
        Self {
            guard,
            agent,
            call,
            is_alone: OnceCell::new(),
            save_error: RefCell::default(),
        }
    }

    /// Evaluate the call by the rules and the disk as they are now.
    pub fn judge(&self) -> Result<Evaluation> {
        let is_alone = || {
            *self
                .is_alone
                .get_or_init(|| self.agent.is_alone(self.call, &self.guard.site(self.call)))
        };
        self.guard
            .judge(self.call, &is_alone, self.save_error.borrow().is_some())
    }

    /// Put a denial on record, as far as that can be done, and give the agent's reason.
    pub fn deny(&self, evaluation: &Evaluation, strictest: &Match) -> String {
        if self.call.session.as_deref() != Some(DOCTORS_SESSION)
            || evaluation.text != DOCTORS_COMMAND
        {
            self.log(evaluation, CallOutcome::Denied, None);
            let of_gates = evaluation
                .holding
                .iter()
                .find(|found| found.rule == rules::GATES);
            let Match { rule, program, .. } = of_gates.unwrap_or(strictest);
            let denial = Denial {
                at: (self.guard.env.clock)(),
                agent: self.agent,
                rule: rule.clone(),
                program: js::cut(program, 40).to_owned(),
            };
            if let Ok(Some(project)) = self.guard.place_to_ask() {
                let _ = denial.add(&project);
            }
        }
        let way_out = if strictest.rule == rules::UNREADABLE {
            "Split it into smaller calls, and give files by their whole paths."
        } else {
            "Do not look for another way; ask the user to do it."
        };
        format!(
            "This call is refused by {}. No approval can allow it. {way_out}",
            held::rule_in_words(strictest)
        )
    }

    /// Refuse a call that only a guess at its context would free, and tell the agent how to spell that out.
    pub fn deny_guess<'w>(
        &self,
        evaluation: &Evaluation,
        words: impl IntoIterator<Item = &'w String>,
    ) -> String {
        self.log(evaluation, CallOutcome::Denied, None);
        let words = Vec::from_iter(words.into_iter().map(String::as_str)).join(" ");
        format!(
            "This call does not say where it acts, so it did not run. If you mean it to act there, add `{words}` to the command and try again. It then needs no approval."
        )
    }

    /// The last step before a call runs: its save point, and its line in the log. Gives false if the call counted on a
    /// point that failed, and so must be judged again.
    pub fn let_through(
        &self,
        evaluation: &Evaluation,
        outcome: CallOutcome,
        request: Option<String>,
    ) -> bool {
        let approved = request.clone().filter(|_| outcome == CallOutcome::Approved);
        let reference = approved.unwrap_or_else(digest::random::<6>);
        if let Err(why) = self.save_before(
            evaluation,
            &reference,
            request.is_some() || outcome == CallOutcome::Prompted,
        ) {
            self.save_error.replace(Some(why));
            if evaluation.needs_save() {
                return false;
            }
        }
        if !evaluation.matches.is_empty() {
            self.log(
                evaluation,
                outcome,
                if evaluation.keeps_copy {
                    Some(reference)
                } else {
                    request
                },
            );
        }
        true
    }

    /// What to tell the user of a call that runs with no save point.
    pub fn warning(&self) -> Option<String> {
        self.save_error.borrow().as_ref().map(|why| format!("rstackctl could not save your files before this call, so it cannot be undone: {why}"))
    }

    /// A log that cannot be written changes no verdict.
    pub fn log(&self, evaluation: &Evaluation, outcome: CallOutcome, reference: Option<String>) {
        let rules: IndexSet<_> = evaluation
            .holding
            .iter()
            .chain(&evaluation.matches)
            .map(|found| found.rule.clone())
            .collect();
        let line = LoggedCall {
            at: (self.guard.env.clock)(),
            agent: self.agent,
            session: self.call.session.clone(),
            folder: relative_path(&self.call.cwd, None),
            text: shorten(&evaluation.text, LOGGED_CHARS),
            rules: rules.into_iter().collect(),
            outcome,
            reference,
            call_id: self
                .call
                .id
                .as_deref()
                .map(|id| js::cut(id, 200).to_owned()),
        };
        if let Some(user) = &self.guard.env.user {
            let _ = line.add(user);
        }
    }

    /// Codex shows a patch that goes through the shell twice: as the command, and then by itself.
    pub fn is_part_of_approved_call(&self, place: &Place) -> bool {
        let is_part = || {
            let (parent, patch) = (
                self.call.parent_id.as_ref()?,
                agents::script(&self.call.tool, &self.call.input)?,
            );
            let logged = LoggedCall::all(self.guard.env.user.as_ref()?).ok()?;
            let parents = logged.iter().filter(|line| {
                line.call_id.as_ref() == Some(parent)
                    && line.session == self.call.session
                    && line.outcome == CallOutcome::Approved
            });
            let approved = parents
                .rev()
                .find_map(|line| Calls::at(place).named(line.reference.as_ref()?).ok()?)?;
            let Work::Tool { tool, input, .. } = &approved.log.request.call.work else {
                return None;
            };
            let masked =
                Masker::around(&self.guard.env, &self.call.cwd).mask(patch.trim(), Syntax::Text);
            let has_patch = agents::script(tool, &input.value()?)?.contains(&masked);
            Some(
                has_patch
                    && self.call.tool == "apply_patch"
                    && approved.state == State::Used
                    && approved.still_needed() == 0,
            )
        };
        is_part() == Some(true)
    }
}

fn shorten(text: &str, chars: usize) -> String {
    let start = js::cut(text, chars);
    if start.len() < text.len() {
        format!("{start}…")
    } else {
        text.to_owned()
    }
}

/// Whether a call goes to RStack: to one of its tools, or to its bridge through the shell.
pub fn is_for_rstack(call: &ToolCall) -> bool {
    call.tool.contains("sdlc_")
        || agents::script(&call.tool, &call.input)
            .is_some_and(|script| script.contains("sdlc_") && script.contains("bridge"))
}

/// What operators have left for the agent, if anything. It is said once.
pub fn waiting_words(project: &Project) -> Option<String> {
    let sentences = tell::take_waiting(project);
    (!sentences.is_empty()).then(|| {
        format!(
            "{}\nThis call was stopped once, so that you would hear that. Act on it, and then \
             go on.",
            sentences.join("\n")
        )
    })
}

/// Whether an installed hook would see this project's calls.
pub fn is_installed(project: &Project) -> bool {
    project
        .home()
        .iter()
        .chain([project])
        .flat_map(HookEntry::all)
        .any(|entry| entry.is_intact)
}

/// Copilot runs Claude's hooks too, and one approval must not be asked for twice.
pub fn is_left_to_copilots_hook(call: &ToolCall, project: &Project) -> bool {
    call.may_be_copilots
        && HookEntry::find(project, Agent::Copilot).is_some_and(|entry| entry.is_intact)
}
