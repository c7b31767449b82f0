//! Gathering a call's answers for the gate model, and saying which of them count.

use super::answers::{self, CallAnswer, Found};
use super::{CallRule, Thread, store};
use crate::core::base::error::Result;
use crate::core::gate::{self, Counting, Fact, Proof, Rule, State, Verdict, same_name};
use crate::core::trust::OwnFiles;
use crate::core::trust::journal::{self, Closing};
use crate::core::trust::signatures::{Key, Signers};

#[derive(Clone, Debug)]
pub struct Judged {
    pub thread: Thread,
    pub state: State,
    /// Oldest first.
    pub answers: Vec<CallAnswer>,
    /// The signers that it was judged by.
    pub signers: Option<Signers>,
    /// It is closed or has expired, and takes no more answers.
    pub is_over: bool,
    pub is_waited_for: bool,
}

/// Whose answers count.
#[derive(Clone, Copy)]
pub enum Trust<'a> {
    Operators,
    Signers(&'a Signers),
    /// Whoever the thread says that its caller trusts. Nothing may be run on this.
    AsShown,
}

impl Judged {
    /// A caller first makes sure that the request's rule is its own.
    pub fn of(own: &OwnFiles, thread: Thread, trust: Trust) -> Result<Self> {
        let project = own.project;
        let now = own.project.now();
        let entries = journal::calls::entries(project, &thread.id)?;
        // An asker can take a note back, but not its seal.
        let mut sealed = None;
        for checked in entries.iter().flatten() {
            if own.journal()?.believes(checked) {
                sealed = sealed.or(checked.entry.act.call.as_ref().and_then(|seal| seal.closed));
            }
        }
        let closing = sealed.or(thread.closing().map(|(how, _)| how));
        let is_over = closing.is_some() || thread.request.expires_at <= now;
        let signers = match trust {
            Trust::Operators => None,
            Trust::Signers(signers) => Some(signers.clone()),
            Trust::AsShown => thread
                .signers()
                .cloned()
                .or(project.remote.as_ref().map(|_| Signers::default())),
        };

        let rule = &thread.request.call.rule;
        let answers: Vec<_> = answers::all(own, &thread, &entries, is_over)?
            .into_iter()
            .map(|found| weigh(found, rule, signers.as_ref()))
            .collect();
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
            signers,
            is_over,
            is_waited_for,
        })
    }

    /// The name that someone's answer would go by. Under signers, their key decides.
    pub fn name_for(&self, name: &str, key: Option<&Key>) -> String {
        self.signers
            .as_ref()
            .zip(key)
            .map_or(name.to_owned(), |(signers, key)| signers.name_of(key))
    }

    /// This person's one answer that counts.
    pub fn answer_of(&self, name: &str) -> Option<&CallAnswer> {
        self.standing()
            .into_iter()
            .find(|answer| same_name(&answer.by, name))
    }

    /// The approvals that count, one for each person.
    pub fn approvals(&self) -> Vec<&CallAnswer> {
        self.standing()
            .into_iter()
            .filter(|answer| answer.verdict == Verdict::Approve)
            .collect()
    }

    fn standing(&self) -> Vec<&CallAnswer> {
        gate::one_each(
            self.answers.iter().filter(|answer| answer.fault.is_none()),
            |answer| &answer.by,
        )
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

impl<'a> Trust<'a> {
    pub fn in_signers(signers: Option<&'a Signers>) -> Self {
        signers.map_or(Self::Operators, Self::Signers)
    }

    /// Fail if this rule cannot be counted among these people.
    pub fn check(self, rule: &CallRule) -> Result<()> {
        match self {
            Self::Signers(signers) if rule.approvals.get() > 1 || !rule.not_by.is_empty() => {
                signers.require_names()
            }
            _ => Ok(()),
        }
    }
}

fn weigh(found: Found, rule: &CallRule, signers: Option<&Signers>) -> CallAnswer {
    let Found {
        mut answer,
        signer,
        operator_fault,
    } = found;
    let mut person = None;
    let fault = match (signers, &signer) {
        (None, _) => operator_fault,
        (Some(_), None) => Some("only a signature counts for this call".to_owned()),
        (Some(signers), Some(key)) => {
            let (holder, fault) = signers.holder(key);
            answer.by = signers.name_of(key);
            answer.proof = Proof::Signature;
            person = holder;
            fault
        }
    };
    let is_excluded = rule
        .not_by
        .iter()
        .any(|name| person.map_or(same_name(name, &answer.by), |person| person.goes_by(name)));
    answer.fault = answer
        .fault
        .or(fault)
        .or(is_excluded.then(|| format!("the caller's rule excludes {}", answer.by)));
    if answer.fault.is_none()
        && answer.proof == Proof::Terminal
        && answer.verdict == Verdict::Approve
        && rule.approvals.get() > 1
    {
        answer.fault = Some(
            "with no operators enrolled, there is no telling one person from another".to_owned(),
        );
    }
    answer
}
