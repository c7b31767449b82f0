//! Gathering a call's answers for the gate model, and saying which of them count.

use super::answers::{self, CallAnswer, Found};
use super::{CallRule, Thread};
use crate::core::base::error::Result;
use crate::core::calls::Calls;
use crate::core::gate::{self, Counting, Fact, GateRule, Proof, State, Verdict, same_name};
use crate::core::trust::journal::{self, Closing};
use crate::core::trust::signatures::{Key, Signers};

/// A call and how it stands, to be displayed. Nothing runs on this: see [`super::Enforced`].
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
    /// Why approving it here could not let it run.
    pub obstacle: Option<String>,
}

impl Judged {
    /// By whoever the thread says that its caller trusts.
    pub fn as_shown(calls: &Calls, thread: Thread) -> Result<Self> {
        let signers = match calls {
            Calls::InProject(_) => thread.signers().cloned(),
            Calls::OnRemote(_) => Some(thread.signers().cloned().unwrap_or_default()),
        };
        Self::by(calls, thread, signers)
    }

    /// By these signers or, with none, by the operators.
    pub fn by(calls: &Calls, thread: Thread, signers: Option<Signers>) -> Result<Self> {
        let now = calls.now();
        let mut entries = Vec::new();
        // An asker can take a note back, but not its seal.
        let mut sealed = None;
        if let Calls::InProject(own) = calls {
            entries = journal::calls::entries(own.project, &thread.id)?;
            for checked in entries.iter().flatten() {
                if own.journal()?.believes(checked) {
                    sealed =
                        sealed.or(checked.entry.act.call.as_ref().and_then(|seal| seal.closed));
                }
            }
        }
        let closing = sealed.or(thread.closing().map(|(how, _)| how));
        let is_over = closing.is_some() || thread.request.expires_at <= now;

        let rule = &thread.request.call.rule;
        let answers: Vec<_> = answers::all(calls, &thread, &entries, is_over)?
            .into_iter()
            .map(|found| weigh(found, rule, signers.as_ref()))
            .collect();
        let mut facts: Vec<_> = answers.iter().map(CallAnswer::fact).collect();
        let gate = GateRule {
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
                .any(|caller| calls.store().may_be_alive(caller));
        Ok(Self {
            state: gate::evaluate(&gate, &facts, now),
            thread,
            answers,
            signers,
            is_over,
            is_waited_for,
            obstacle: None,
        })
    }

    pub(super) fn made_elsewhere(mut self) -> Self {
        let why = format!(
            "it was made in another place: {}",
            self.thread.request.call.place
        );
        if self.state.is_approved() {
            self.state = State::Untrusted(why.clone());
        }
        self.obstacle = Some(why);
        self
    }

    /// How it stands, where its status does not say it all.
    pub fn note(&self) -> Option<String> {
        let needed = self.thread.request.call.rule.approvals;
        match &self.state {
            State::Untrusted(why) => Some(why.clone()),
            State::Pending(_) if needed.get() > 1 => {
                let names = self.approvers();
                let so_far = if names.is_empty() {
                    "nobody has approved".to_owned()
                } else {
                    format!("approved by {}", names.join(", "))
                };
                Some(format!(
                    "{so_far}; {} of {needed} still needed",
                    self.still_needed()
                ))
            }
            State::Used => self
                .thread
                .ending()
                .map(|ending| format!("it ended: {ending}")),
            State::Expired => Some("it expired".to_owned()),
            State::Withdrawn => Some("its caller withdrew it".to_owned()),
            _ => None,
        }
    }

    pub fn approvers(&self) -> Vec<String> {
        self.approvals()
            .iter()
            .map(|answer| answer.by.clone())
            .collect()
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
    fn approvals(&self) -> Vec<&CallAnswer> {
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
