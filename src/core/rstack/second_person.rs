//! Whether the approver of a request is really someone other than its asker.

use crate::core::base::error::Result;
use crate::core::base::time::Time;
use crate::core::gate::same_name;
use crate::core::rstack::run::Snapshot;
use crate::core::trust::access::Managers;
use crate::core::trust::journal::{Action, Entry};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum SecondPerson {
    Yes,
    /// The asker approves, and there is nobody else who could.
    Alone,
    /// The asker approves, although someone else could.
    SamePerson,
    /// The approver's token came from the asker, after the asking or under a quorum.
    AskersToken,
}

pub fn second_person(
    snapshot: &Snapshot,
    asker: &str,
    asked_at: Option<Time>,
    approver: &str,
) -> Result<SecondPerson> {
    let journal = snapshot.own.journal()?;
    let since_asking = Vec::from_iter(
        journal
            .enrolments
            .iter()
            .filter(|entry| Some(entry.ts) >= asked_at),
    );
    let start = since_asking.first().map_or(u64::MAX, |entry| entry.seq);
    let is_asker = |name: &str, end: u64| {
        let holder = journal.holder_of(name, start..end);
        same_name(&holder, asker)
            || (!same_name(&holder, name)
                && same_name(&holder, &journal.holder_of(asker, start..end)))
    };
    if !same_name(asker, approver) {
        let is_same_person =
            is_asker(approver, u64::MAX) || same_name(approver, &journal.present_holder_of(asker));
        return Ok(if is_same_person {
            SecondPerson::AskersToken
        } else {
            SecondPerson::Yes
        });
    }

    // Removing the others does not make the asker the only one who could answer.
    let mut removed = Vec::new();
    for Entry { seq, act, .. } in since_asking {
        if act.action == Action::RemoveOperator
            && act
                .actor
                .as_ref()
                .is_some_and(|actor| is_asker(actor, *seq))
        {
            removed.extend(act.target.as_deref());
        }
    }
    // The caller controls the environment, so its list of managers may name more people, but never
    // fewer.
    let listed = Managers {
        names: snapshot.policy()?.managers()?,
        need_tokens: false,
    };
    let operators = snapshot.own.operators()?;
    let from_environment = snapshot.managers()?;
    let people: Vec<_> = if operators.is_empty() {
        from_environment.names.iter().map(String::as_str).collect()
    } else {
        operators.names().collect()
    };
    let has_other = people
        .iter()
        .chain(&removed)
        .any(|name| listed.allow(name) && !same_name(name, asker));
    Ok(if has_other {
        SecondPerson::SamePerson
    } else {
        SecondPerson::Alone
    })
}
