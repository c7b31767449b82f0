//! A tool call that needs a person: what is asked, and what the agent is told of the answer.

use std::time::Duration;

use indexmap::IndexMap;
use indexmap::IndexSet;
use serde_json::Value;

use crate::core::base::digest::Fingerprint;
use crate::core::base::error::{CallError, Code, Error, Result};
use crate::core::base::git::{self, Checkout};
use crate::core::base::store::{Place, relative_path};
use crate::core::base::time::MINUTE;
use crate::core::base::{js, words};
use crate::core::calls::{
    AskersWord, Call, CallOptions, CallRequest, CallRule, Calls, EvaluatedCall, ToolInput, Work,
};
use crate::core::desk::hook::Hook;
use crate::core::desk::requests;
use crate::core::desk::watchers::Watcher;
use crate::core::gate::Scene;
use crate::core::guard::judge::Evaluation;
use crate::core::guard::log::CallOutcome;
use crate::core::guard::rules::{Match, RuleVerdict};
use crate::core::mask::Masker;
use crate::core::trust::operators::Operators;

/// How long a held call and its answer last, unless the hook waits longer.
const LIFETIME: i64 = 60 * MINUTE;
const PARTS_KEPT: usize = 20;
/// The most that is stored of a matched part. A longer part keeps its start and its end.
const PART_BYTES: usize = 400;

pub struct HeldCall<'a> {
    pub hook: &'a Hook<'a>,
    pub evaluation: &'a Evaluation,
    pub strictest: &'a Match,
}

/// Who asks for a held call, and how.
pub struct Asker {
    pub user: String,
    pub timeout: Duration,
}

impl HeldCall<'_> {
    pub const APPROVED: &'static str = "A person approved exactly this call.";
    pub const COVERED: &'static str = "A person's standing approval covers this call.";

    pub fn asking(&self, place: &Place, asker: Asker) -> Result<CallOptions> {
        let Self {
            hook: Hook {
                agent, call, guard, ..
            },
            evaluation,
            strictest,
        } = self;
        let mut parts = IndexMap::new();
        for found in [*strictest].into_iter().chain(&evaluation.holding) {
            if !found.part.is_empty() && parts.len() < PARTS_KEPT {
                parts
                    .entry(&found.part)
                    .or_insert_with(|| abridge(&evaluation.part(found)));
            }
        }
        let deeds: IndexSet<_> = [*strictest]
            .into_iter()
            .chain(&evaluation.holding)
            .map(|found| found.does.clone())
            .filter(|does| !does.is_empty())
            .collect();
        let mut scene = scene_at(place, evaluation);
        // An exception goes into the usual rules file.
        scene.exception.take_if(|_| guard.rules.is_some());
        if place.project().is_some()
            && let Some(session) = scene.session.as_mut()
        {
            session.prompt = agent.last_prompt(call, &guard.site(call));
        }
        let exact = call
            .unrounded_input
            .as_deref()
            .and_then(ToolInput::from_text);
        // On a remote, any clone must make the same call.
        let checkout = match place {
            Place::Project(_) => None,
            Place::Remote(_) => git::readable_worktree_root(&call.cwd)?,
        };
        let mut reasons = Vec::from_iter(Some(strictest.why.clone()).filter(|why| !why.is_empty()));
        reasons.extend(
            call.description
                .as_ref()
                .map(|text| format!("The agent says: {text}")),
        );
        let timeout = asker.timeout.as_millis() as i64;
        Ok(CallOptions {
            call: Call {
                place: Calls::at(place).address_to_ask_at()?,
                folder: relative_path(&call.cwd, checkout.as_deref()),
                rule: self.call_rule(strictest),
                work: Work::Tool {
                    agent: agent.name(),
                    tool: call.tool.clone(),
                    input: exact.unwrap_or_else(|| (&call.input).into()),
                },
            },
            by: format!("{} for {}", agent.name(), asker.user),
            reason: (!reasons.is_empty()).then(|| reasons.join(". ")),
            program: strictest.program.clone(),
            does: words::and_list(&Vec::from_iter(deeds)),
            is_dirty: git::find_worktree_root(&call.cwd)
                .and_then(|top| Checkout::open(top).ok())
                .is_some_and(|git| git.is_dirty()),
            title: None,
            said: AskersWord::default(),
            scene,
            matched: parts.into_values().collect(),
            lifetime: LIFETIME.max(timeout + MINUTE),
            renews: true,
            until: Some(place.now().plus(timeout)),
            again: false,
            signers: guard.signers.clone(),
            masker: Masker::around(&guard.env, &call.cwd),
            user: guard.env.user.clone(),
        })
    }

    /// Evaluate the call again, and fail if an approval of this request no longer covers it.
    pub fn judge_again(&self, place: &Place, asked: &CallRequest) -> Result<Evaluation> {
        let now = self.hook.judge()?;
        let is_same_rule = Match::strictest(&now.holding).is_some_and(|found| {
            found.verdict == RuleVerdict::Ask && self.call_rule(&found) == asked.call.rule
        });
        if is_same_rule
            && asked
                .scene
                .as_ref()
                .is_none_or(|scene| scene.covers(&scene_at(place, &now)))
        {
            return Ok(now);
        }
        Err(CallError::Changed("what is at stake".to_owned()).into())
    }

    fn call_rule(&self, found: &Match) -> CallRule {
        CallRule::new(&found.rule, found.approvals, &found.not_by).among(&self.hook.guard.signers)
    }

    /// The agent's decision that asks the person in its own prompt, if that may stand in for `review`: in the user's own hook,
    /// for a loss that can be undone, where an answer takes no token and nothing watches.
    pub fn question(&self, place: &Place) -> Option<Value> {
        let home = place
            .project()
            .filter(|home| home.is_home() && self.evaluation.can_be_undone)?;
        if !Operators::read(home).ok()?.is_empty() || !Watcher::all_of(home).is_empty() {
            return None;
        }
        let stakes = self
            .evaluation
            .scene
            .stakes
            .as_ref()
            .filter(|stakes| stakes.known)?;
        let files = stakes.unnamed_files();
        let names =
            Vec::from_iter(files.chain(stakes.commits.iter().map(|commit| &commit.subject)));
        let named = if names.is_empty() {
            String::new()
        } else {
            format!(" ({})", words::first_few(&names, 3, ", "))
        };
        let reason = format!(
            "{}{named}. `rstackctl undo` can bring it back, but not an edit that you make before you answer.",
            stakes.summary.join(". ")
        );
        self.hook
            .agent
            .question(self.hook.call, &reason.replace(char::is_control, " "))
    }

    pub fn with_nowhere_to_ask(&self) -> String {
        format!(
            "This call needs a person's approval under {}, and there is no project here to ask in. \
             Tell the user to run `rstackctl hook install --user {}`.",
            rule_in_words(self.strictest),
            self.hook.agent.name()
        )
    }

    /// The reason that the agent is given for a rejection or a timeout. Any other error is passed
    /// on.
    pub fn refusal(
        &self,
        place: &Place,
        error: Error,
        latest: Option<&EvaluatedCall>,
    ) -> Result<String> {
        let Some(call) = latest else {
            return Err(error);
        };
        let reference = &call.log.id;
        let outcome = if error.code() == Code::Rejected {
            CallOutcome::Rejected
        } else {
            CallOutcome::Unanswered
        };
        self.hook
            .log(self.evaluation, outcome, Some(reference.to_string()));
        let whereabouts = match place {
            Place::Remote(remote) => format!(" --remote {}", words::quoted(&remote.url)),
            Place::Project(_) if self.hook.guard.is_user_level => " --user".to_owned(),
            Place::Project(_) => String::new(),
        };
        match error.code() {
            Code::Rejected => {
                let has_reason = matches!(
                    &error,
                    Error::Call(CallError::Rejected {
                        reason: Some(_),
                        ..
                    })
                );
                let advice = if has_reason {
                    "Do as they say, and do not try this call again."
                } else {
                    "Do not try it again, or reach the same end another way. Ask the user what they want."
                };
                Ok(format!(
                    "A person rejected this call, and it did not run: {error}\n{advice} It is refused without asking until {}, unless they run `rstackctl approve {reference} --amend{whereabouts}`.",
                    call.log.request.expires_at.local_minute()
                ))
            }
            Code::Timeout => {
                let mut text = format!(
                    "This call needs a person's approval under {}. Nobody has answered yet, so it \
                     did not run. Tell the user that request {reference} waits in `rstackctl \
                     review`. The same call may be tried again, and runs once it is approved.",
                    rule_in_words(self.strictest)
                );
                for warning in requests::warnings(place, call) {
                    text += &format!(" Tell them too that {warning}.");
                }
                Ok(text)
            }
            _ => Err(error),
        }
    }
}

pub(super) fn rule_in_words(Match { rule, why, .. }: &Match) -> String {
    if why.is_empty() {
        format!("the rule `{rule}`")
    } else {
        format!("the rule `{rule}` ({})", js::cut(why, 1000))
    }
}

fn abridge(part: &str) -> String {
    if part.len() <= PART_BYTES {
        return part.to_owned();
    }
    let start = &part[..part.floor_char_boundary(PART_BYTES / 2)];
    format!(
        "{start} … {}",
        &part[part.ceil_char_boundary(part.len() - PART_BYTES / 2)..]
    )
}

/// A remote learns neither where the checkout is nor what the session is called.
fn scene_at(place: &Place, evaluation: &Evaluation) -> Scene {
    let mut scene = evaluation.scene.clone();
    if place.project().is_none() {
        scene.checkout = None;
        if let Some(session) = &mut scene.session {
            session.id = Fingerprint::of(&session.id).to_string();
        }
    }
    scene
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_part_keeps_its_start_and_its_end_in_whole_characters() {
        assert_eq!(abridge("rm -rf src"), "rm -rf src");
        let short = abridge(&format!("rm {} /etc", "é".repeat(1000)));
        assert!(
            short.starts_with("rm é") && short.ends_with("é /etc") && short.len() < PART_BYTES + 10
        );
    }
}
