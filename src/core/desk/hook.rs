//! What the hook makes of a tool call: the guard's verdict, the call that it then asks for, and
//! what the agent is told.

use std::path::PathBuf;
use std::time::Duration;

use indexmap::IndexSet;

use super::requests;
use crate::core::base::error::{Code, Error, Result};
use crate::core::base::git::Checkout;
use crate::core::base::store::{Place, Project, spell_from};
use crate::core::base::time::MINUTE;
use crate::core::calls::{Call, CallOptions, CallRule, Calls, Judged, ToolInput, Work};
use crate::core::guard::agents::{self, Agent, ToolCall};
use crate::core::guard::effects::Site;
use crate::core::guard::install::Settings;
use crate::core::guard::rules::{self, Match, RuleVerdict, Rules};
use crate::core::rstack::tell;

/// How long a held call and its answer last, unless the hook waits longer.
const LIFETIME: i64 = 60 * MINUTE;
const PARTS_KEPT: usize = 20;
/// Of a longer part, the start and the end are kept.
const PART_BYTES: usize = 400;

pub enum Ruling {
    Pass,
    Refuse(String),
    Hold(Box<Held>),
}

/// A tool call that needs a person.
pub struct Held {
    agent: Agent,
    call: ToolCall,
    strictest: Match,
    /// The parts that matched, the strictest first.
    parts: Vec<String>,
}

/// Who asks for a held call, and how.
pub struct Asker {
    pub user: String,
    pub timeout: Duration,
    pub signers: Option<PathBuf>,
}

pub fn rule_on(agent: Agent, call: ToolCall, rules: &Rules, site: &Site) -> Ruling {
    let matches = rules.matches(&call, site);
    let Some(strictest) = Match::strictest(&matches) else {
        return Ruling::Pass;
    };
    if strictest.verdict != RuleVerdict::Deny {
        let parts: IndexSet<_> = [&strictest]
            .into_iter()
            .chain(&matches)
            .map(|found| &*found.part)
            .filter(|part| !part.is_empty())
            .collect();
        let parts = parts.into_iter().take(PARTS_KEPT).map(abridge).collect();
        return Ruling::Hold(Box::new(Held {
            agent,
            call,
            strictest,
            parts,
        }));
    }
    let way_out = if strictest.rule == rules::UNREADABLE {
        "Split it into smaller calls, and give files by their whole paths."
    } else {
        "Do not look for another way; ask the user to do it."
    };
    Ruling::Refuse(format!(
        "This call is refused by {}. No approval can allow it. {way_out}",
        rule_in_words(&strictest)
    ))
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
    (!sentences.is_empty()).then(|| format!("{}\nThis call was stopped once, so that you would hear that. Act on it, and then go on.", sentences.join("\n")))
}

pub fn is_installed(project: &Project) -> bool {
    Agent::ALL
        .into_iter()
        .any(|agent| Settings::read(project, agent).is_ok_and(|settings| settings.is_intact()))
}

/// Copilot runs Claude's hooks too, and one approval must not be asked for twice.
pub fn is_left_to_copilots_hook(call: &ToolCall, project: &Project) -> bool {
    call.may_be_copilots
        && Settings::read(project, Agent::Copilot).is_ok_and(|settings| settings.is_intact())
}

impl Held {
    pub const APPROVED: &str = "A person approved exactly this call.";

    pub fn asking(&self, place: &Place, asker: Asker) -> Result<CallOptions> {
        let Self {
            agent,
            call,
            strictest,
            parts,
        } = self;
        let exact = call
            .unrounded_input
            .as_deref()
            .and_then(ToolInput::from_text);
        // On a remote, any clone must make the same call.
        let checkout = match place {
            Place::Project(_) => None,
            Place::Remote(_) => Checkout::around(&call.cwd)?,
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
                folder: spell_from(&call.cwd, checkout.as_ref().map(|checkout| &*checkout.top)),
                rule: CallRule::new(&strictest.rule, strictest.approvals, &strictest.not_by),
                work: Work::Tool {
                    agent: agent.name(),
                    tool: call.tool.clone(),
                    input: exact.unwrap_or_else(|| (&call.input).into()),
                },
            },
            by: format!("{} for {}", agent.name(), asker.user),
            reason: (!reasons.is_empty()).then(|| reasons.join(". ")),
            program: strictest.program.clone(),
            is_dirty: false,
            matched: parts.clone(),
            lifetime: LIFETIME.max(timeout + MINUTE),
            renews: true,
            until: Some(place.now().plus(timeout)),
            again: false,
            signers: asker.signers,
        })
    }

    pub fn with_nowhere_to_ask(&self) -> String {
        format!(
            "This call needs a person's approval under {}, and there is no project here to ask in. \
             Tell the user to run `rstackctl init`, and then `rstackctl hook install {}`.",
            rule_in_words(&self.strictest),
            self.agent.name()
        )
    }

    /// What the agent is told of a wait that ended in this error, unless that is a fault of ours.
    pub fn refusal(&self, place: &Place, error: Error, latest: Option<&Judged>) -> Result<String> {
        let Some(call) = latest else {
            return Err(error);
        };
        let reference = &call.thread.id;
        match error.code() {
            Code::Rejected => Ok(format!(
                "A person rejected this call, and it did not run: {error}\nDo not try it again, \
                 or look for another way to do the same. It is refused without asking until {}, \
                 unless they run `rstackctl approvals approve {reference} --amend`.",
                call.thread.request.expires_at
            )),
            Code::Timeout => {
                let mut text = format!(
                    "This call needs a person's approval under {}. Nobody has answered yet, so it \
                     did not run. Tell the user that request {reference} waits in `rstackctl \
                     review`. The same call may be tried again, and runs once it is approved.",
                    rule_in_words(&self.strictest)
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

fn rule_in_words(Match { rule, why, .. }: &Match) -> String {
    if why.is_empty() {
        format!("the rule `{rule}`")
    } else {
        format!("the rule `{rule}` ({why})")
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
