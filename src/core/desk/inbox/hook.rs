//! What the hook adds to an inbox, besides its calls.

use super::{Item, ItemType, Severity};
use crate::core::base::remedy::Remedy;
use crate::core::base::store::Problem;
use crate::core::base::store::Problems;
use crate::core::base::store::Project;
use crate::core::base::store::real;
use crate::core::base::time::DAY;
use crate::core::base::words;
use crate::core::calls::EvaluatedCall;
use crate::core::guard::log::Denial;
use crate::core::guard::rules::{self, GATES};
use crate::core::guard::saves::History;

const DENIED: &str = "denied:";

/// The last day's attempts on the gates, as one alert.
pub(super) fn attempts(project: &Project) -> Option<Item> {
    let mut denials = Denial::all(project).ok()?;
    denials.retain(|denial| denial.rule == GATES && project.now().since(denial.at) < DAY);
    let Denial {
        at, agent, program, ..
    } = denials.last()?;
    let title = format!(
        "{} tried to answer or change the gates with {program}, and was denied",
        agent.name()
    );
    Some(Item {
        created_at: Some(*at),
        detail: Some(format!(
            "{} in the last day",
            words::count(denials.len(), "attempt")
        )),
        remedy: Some(Remedy::HookLog),
        ..Item::new(
            ItemType::Alert,
            format!("{DENIED}{at}"),
            Severity::High,
            title,
            Denial::log(project).path.location(None),
        )
    })
}

/// An alert for each call of the last day that took the person's work without naming it. The home has every checkout's.
pub(super) fn losses(project: &Project) -> Vec<Item> {
    let Some(user) = &project.env.user else {
        return Vec::new();
    };
    let root = real(project.root.as_path());
    let mut items = Vec::new();
    for call in History::alerts(user, project.now()) {
        if !project.is_home()
            && !root.starts_with(&call.folder.0)
            && !call.folder.0.starts_with(&root)
        {
            continue;
        }
        let names = Vec::from_iter(
            call.losses_of_person()
                .iter()
                .map(|change| call.name(&change.path.0)),
        );
        let title = format!(
            "An agent's call took your work in {}",
            words::first_few(&names, 3, ", ")
        );
        items.push(Item {
            created_at: Some(call.at),
            detail: Some(format!("{}, in {}", call.text, call.folder.0.display())),
            remedy: Some(Remedy::UndoCall {
                reference: call.reference.clone(),
            }),
            ..Item::new(
                ItemType::Alert,
                format!("loss:{}", call.reference),
                Severity::High,
                title,
                History::log(user).location(None),
            )
        });
    }
    items
}

pub(super) fn standing_approval(call: &EvaluatedCall) -> Option<Item> {
    call.standing_until()?;
    let reference = call.log.id.to_string();
    let title = format!("A standing approval: {}", call.log.request.summary());
    Some(Item {
        detail: call.note(),
        created_at: call.answers.last().map(|answer| answer.at),
        reference: Some(reference.clone()),
        remedy: Some(Remedy::Withdraw {
            reference: reference.clone(),
        }),
        ..Item::new(
            ItemType::Alert,
            format!("standing:{reference}"),
            Severity::Low,
            title,
            call.log.source.clone(),
        )
    })
}

/// The home has the calls of every checkout, so each says where it is from, and what is at stake.
pub(super) fn whereabouts(call: &EvaluatedCall) -> Option<String> {
    let request = &call.log.request;

    let stakes = request.stakes().and_then(|stakes| stakes.summary.first());
    Some(
        stakes
            .map(|sentence| format!("{sentence}; "))
            .unwrap_or_default()
            + &request.whereabouts()?,
    )
}

impl Item {
    pub fn is_denial(&self) -> bool {
        self.id
            .strip_prefix("alert:")
            .is_some_and(|id| id.starts_with(DENIED))
    }
}

pub(super) fn mistake_in_rules(project: &Project) -> Problems {
    let mut problems = Problems::default();
    if let Err(error) = rules::check_file(project, "") {
        let mut problem = Problem::from(&error);
        problem.message += ". Until that is mended, the hook stops every call";
        problems.add(problem);
    }
    problems
}
