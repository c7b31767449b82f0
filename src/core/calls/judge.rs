//! Gathering a call's answers for the gate model, and saying which of them count.

use schemars::JsonSchema;
use serde::Serialize;

use super::{Thread, store};
use crate::core::error::Result;
use crate::core::gate::{self, Answer, Counting, Fact, Proof, Rule, State, Verdict, same_name};
use crate::core::journal::{self, Action, Checked, Closing, Outcome};
use crate::core::run::Snapshot;
use crate::core::time::Time;

#[derive(Clone, Debug)]
pub struct Judged {
    pub thread: Thread,
    pub state: State,
    /// Oldest first.
    pub answers: Vec<CallAnswer>,
    /// It is closed or has expired, and takes no more answers.
    pub is_over: bool,
    pub is_waited_for: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct CallAnswer {
    pub by: String,
    pub verdict: Verdict,
    pub at: Time,
    pub comment: Option<String>,
    pub proof: Proof,
    /// Why it does not count; null if it does.
    pub fault: Option<String>,
}

impl Judged {
    /// A caller first makes sure that the request's rule is its own.
    pub fn of(snapshot: &Snapshot, thread: Thread) -> Result<Self> {
        let (project, now) = (snapshot.project, snapshot.project.now());
        let entries = journal::calls::entries(project, &thread.id)?;
        // An asker can take a note back, but not its seal.
        let mut sealed = None;
        for checked in entries.iter().flatten() {
            if snapshot.journal()?.believes(checked) {
                sealed = sealed.or(checked.entry.act.call.as_ref().and_then(|seal| seal.closed));
            }
        }
        let closing = sealed.or(thread.closing().map(|(how, _)| how));
        let is_over = closing.is_some() || thread.request.expires_at <= now;

        let mut answers = in_journal(snapshot, &thread, &entries, is_over)?;
        let rule = &thread.request.call.rule;
        for answer in answers.iter_mut().filter(|answer| answer.fault.is_none()) {
            if rule.not_by.iter().any(|name| same_name(name, &answer.by)) {
                answer.fault = Some(format!("the caller's rule excludes {}", answer.by));
            } else if answer.proof == Proof::Terminal
                && answer.verdict == Verdict::Approve
                && rule.approvals.get() > 1
            {
                answer.fault = Some(
                    "with no operators enrolled, there is no telling one person from another"
                        .to_owned(),
                );
            }
        }

        let mut facts: Vec<_> = answers.iter().map(CallAnswer::fact).collect();
        let gate = Rule {
            counting: Counting::People {
                needed: rule.approvals,
            },
            expires: Some(thread.request.expires_at),
        };
        match closing {
            Some(Closing::Used) => facts.push(Fact::Used),
            Some(Closing::Withdrawn) => facts.push(Fact::Withdrawn),
            Some(Closing::Replaced)
                if !matches!(gate::evaluate(&gate, &facts, now), State::Rejected(_)) =>
            {
                facts.push(Fact::Withdrawn)
            }
            _ => {}
        }
        let is_waited_for = !is_over
            && thread
                .waiters(now)
                .iter()
                .any(|caller| store(project).may_be_alive(caller));
        Ok(Self {
            state: gate::evaluate(&gate, &facts, now),
            thread,
            answers,
            is_over,
            is_waited_for,
        })
    }

    /// This person's one answer that counts.
    pub fn answer_of(&self, name: &str) -> Option<&CallAnswer> {
        self.answers
            .iter()
            .rfind(|answer| answer.fault.is_none() && same_name(&answer.by, name))
    }

    /// The approvals that count, one for each person.
    pub fn approvals(&self) -> Vec<&CallAnswer> {
        let stands = |answer: &&CallAnswer| {
            self.answer_of(&answer.by)
                .is_some_and(|own| std::ptr::eq(own, *answer))
        };
        self.answers
            .iter()
            .filter(|answer| answer.verdict == Verdict::Approve)
            .filter(stands)
            .collect()
    }

    pub fn still_needed(&self) -> usize {
        usize::from(self.thread.request.call.rule.approvals.get())
            .saturating_sub(self.approvals().len())
    }

    /// The answer that gave it its state.
    pub fn deciding_answer(&self) -> Option<&CallAnswer> {
        match &self.state {
            State::Rejected(rejection) => self.answer_of(&rejection.by),
            State::Approved(_) | State::Used => self.approvals().pop(),
            _ => None,
        }
    }
}

impl CallAnswer {
    fn fact(&self) -> Fact {
        Fact::Answered(Answer {
            fault: self.fault.clone(),
            ..Answer::new(self.verdict, &self.by, self.comment.as_deref())
        })
    }
}

fn in_journal(
    snapshot: &Snapshot,
    thread: &Thread,
    entries: &[Option<Checked>],
    is_over: bool,
) -> Result<Vec<CallAnswer>> {
    let mut answers = Vec::new();
    let last_lost = entries.iter().rposition(Option::is_none);
    for (index, checked) in entries.iter().enumerate() {
        let Some(checked) = checked else { continue };
        let act = &checked.entry.act;
        let verdict = match (act.action, act.outcome, &act.answer) {
            (Action::Approve, Outcome::Done, Some(answer))
                if answer.sha256 == Some(thread.sha256) =>
            {
                Verdict::Approve
            }
            (Action::Reject, Outcome::Done, Some(answer))
                if answer.sha256 == Some(thread.sha256) =>
            {
                Verdict::Reject
            }
            _ => continue,
        };
        let (journal, by) = (snapshot.journal()?, act.actor.clone().unwrap_or_default());
        let proof = journal.proof_of(checked);
        let fault = match verdict {
            // A doubtful no is still a no.
            Verdict::Reject => None,
            _ if proof == Proof::None => {
                Some("its journal entry is not signed with this signing key".to_owned())
            }
            _ if is_over => None,
            _ if last_lost > Some(index) => {
                Some("the journal has lost a later entry about this call".to_owned())
            }
            _ if proof != Proof::Terminal && snapshot.operators()?.position(&by).is_none() => {
                Some(format!("{by} is no longer an operator"))
            }
            _ => journal
                .doubt
                .map(|doubt| format!("{doubt}; see `rstackctl audit verify`")),
        };
        answers.push(CallAnswer {
            by,
            verdict,
            at: checked.entry.ts,
            comment: act.detail.clone(),
            proof,
            fault,
        });
    }
    Ok(answers)
}
