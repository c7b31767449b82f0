//! `approvals list`

use std::cmp::Reverse;

use schemars::JsonSchema;
use serde::Serialize;

use super::printed::Printed;
use super::summary::status_tone;
use crate::commands::context::Context;
use crate::commands::listing::{self, Located, Scope, WithNext};
use crate::commands::{examples, proof};
use crate::core::gate::State;
use crate::core::requests;
use crate::ui::Column::{Optional, Prose, Run, Whole};
use crate::ui::{Cell, Page, Reply, Result, Row, View, text};

const CLOSED_SHOWN: usize = 20;

/// List the open approvals, then the last 20 closed
///
/// The status is what the gate would say now, not what the queue says: a file edited since it was
/// approved reads `changed`, and a used override reads `consumed`.
#[derive(clap::Args, Default, PartialEq)]
#[command(after_help = examples(&["approvals list", "approvals list --all --run gift-cards"]))]
pub struct ListArgs {
    /// List every closed approval
    #[arg(long)]
    all: bool,

    #[command(flatten)]
    scope: Scope,
}

#[derive(Serialize, JsonSchema)]
pub struct ApprovalList {
    approvals: Vec<Located<WithNext<Printed>>>,
    /// How many older closed approvals are left out.
    omitted: usize,
}

pub fn run(context: &Context, args: ListArgs) -> Result<Reply> {
    let left_out = std::cell::Cell::new(0);
    let mut approvals = args.scope.rows(context, |place| {
        let with_next = |request| place.with_next(Printed(request), |request| request.remedy());
        let latest = requests::latest(
            place.snapshot,
            place.only,
            if args.all { usize::MAX } else { CLOSED_SHOWN },
        )?;
        left_out.set(left_out.get() + latest.value.omitted);
        let mut requests = latest.map(|latest| latest.requests);
        if args.all && place.only.is_none() {
            requests.value.retain(|request| request.call.is_none());
            requests.value.extend(
                requests
                    .problems
                    .take(requests::list_calls(place.snapshot, true)?),
            );
        }
        Ok(requests.map(|requests| requests.into_iter().map(with_next).collect()))
    })?;
    approvals.sort_by_key(|located| {
        let request = &located.row.row;
        let waits_since = if request.is_open() {
            request.asked.at
        } else {
            None
        };
        (request.urgency, waits_since, Reverse(request.closed_at()))
    });
    let closed = approvals
        .iter()
        .filter(|located| !located.row.row.is_open())
        .count();
    let omitted = if args.all {
        0
    } else {
        closed.saturating_sub(CLOSED_SHOWN)
    };
    approvals.truncate(approvals.len() - omitted);
    Ok(Reply::of(ApprovalList {
        approvals,
        omitted: omitted + left_out.get(),
    }))
}

impl View for ApprovalList {
    fn render(&self, page: &mut Page) {
        let columns = [
            Whole("REF"),
            Whole("STATUS"),
            Optional("AGE"),
            Run,
            Prose("ARTIFACT"),
            Whole("PROOF"),
            Optional("ANSWERED BY"),
            Optional("ASKED BY"),
        ];
        listing::draw(
            page,
            &self.approvals,
            &columns,
            "There are no approvals.",
            |WithNext { row: request, .. }| {
                let status = match request.state {
                    State::Expired => Cell::of("expired"),
                    State::Withdrawn => Cell::of("withdrawn"),
                    _ => Cell::word(&request.status()),
                };
                let age = text::age(if request.is_open() {
                    request.asked.at
                } else {
                    request.closed_at()
                });
                Row::new([
                    Cell::of(request.reference()),
                    status.toned(status_tone(request.status())),
                    Cell::of(age),
                    Cell::maybe(request.run_id.as_ref()),
                    Cell::of(request.kind.short_name()),
                    proof::cell(request.proof()),
                    Cell::maybe(request.answered_by()),
                    Cell::maybe(request.asked.by.as_ref()),
                ])
            },
        );
    }

    fn advise(&self, page: &mut Page) {
        if self.omitted > 0 {
            page.hint(&format!(
                "--all adds {}",
                text::count(self.omitted, "older closed approval")
            ));
        }
    }
}
