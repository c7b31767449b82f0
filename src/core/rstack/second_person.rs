//! Whether the approver of a request is really someone other than its asker.

use crate::core::base::error::Result;
use crate::core::base::time::Time;
use crate::core::gate::same_name;
use crate::core::rstack::run::Snapshot;
use crate::core::trust::access::Managers;
use crate::core::trust::journal::Action;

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
    // Whoever issues a token has seen it, and so has whoever holds a token that they issued.
    let mut aliases = vec![asker.to_owned()];
    let mut removed = Vec::new();

    for entry in snapshot
        .own
        .journal()?
        .enrolments
        .iter()
        .filter(|entry| Some(entry.ts) >= asked_at)
    {
        let (Some(actor), Some(target)) = (&entry.act.actor, &entry.act.target) else {
            continue;
        };
        let is_by_asker = aliases.iter().any(|alias| same_name(alias, actor));
        match entry.act.action {
            // Removing the others does not make the asker the only one who could answer.
            Action::RemoveOperator if is_by_asker => removed.push(target.as_str()),
            Action::RemoveOperator => {}
            _ if is_by_asker => aliases.push(target.clone()),
            _ => aliases.retain(|alias| same_name(alias, asker) || !same_name(alias, target)),
        }
    }
    if !same_name(asker, approver) {
        let journal = snapshot.own.journal()?;
        let is_alias = aliases.iter().any(|alias| same_name(alias, approver))
            || same_name(
                &journal.present_holder_of(approver),
                &journal.present_holder_of(asker),
            );
        return Ok(if is_alias {
            SecondPerson::AskersToken
        } else {
            SecondPerson::Yes
        });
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
