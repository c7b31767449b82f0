//! `approvals list`

use std::cmp::Reverse;

use schemars::JsonSchema;
use serde::Serialize;

use super::printed::PrintedRequest;
use super::summary::status_tone;
use crate::commands::context::Context;
use crate::commands::listing::{self, Coverage, Located, WithNext};
use crate::commands::{attribution, examples};
use crate::core::base::time::Time;
use crate::core::desk::requests::{self, Request};
use crate::ui::Column::{Optional, Prose, Run, Whole};
use crate::ui::{Cell, Page, Reply, Result, Row, View, text};

const CLOSED_SHOWN: usize = 20;

/// List the open requests, then the last 20 closed
///
/// The status is what the gate would say now, not what the queue says: a file edited since it was
/// approved reads `changed`, and a used override reads `consumed`.
#[derive(clap::Args, Default, PartialEq)]
#[command(after_help = examples(&["approvals list", "approvals list --all --run gift-cards"]))]
pub struct ListArgs {
    /// List every closed request
    #[arg(long)]
    all: bool,

    #[command(flatten)]
    coverage: Coverage,
}

#[derive(Serialize, JsonSchema)]
pub struct ApprovalList {
    approvals: Vec<Located<WithNext<PrintedRequest>>>,
    /// How many older closed requests are left out.
    omitted: usize,
}

pub fn run(context: &Context, args: ListArgs) -> Result<Reply> {
    let mut approvals = Vec::new();
    let listed = args.coverage.survey_places(
        context,
        &args.coverage.places(context)?,
        None,
        |visit| requests::list(visit.snapshot, visit.run_filter, args.all),
        |remote| requests::list_on(remote, args.all),
    )?;
    for (origin, requests) in listed {
        for request in requests {
            approvals.push(origin.offer(request.remedy(), PrintedRequest(request)));
        }
    }
    approvals.sort_by_cached_key(|located| rank(&located.row.row));
    let count = approvals.len();
    if !args.all {
        let open = approvals.partition_point(|located| located.row.row.is_open());
        approvals.truncate(open + CLOSED_SHOWN);
    }
    Ok(Reply::new(ApprovalList {
        omitted: count - approvals.len(),
        approvals,
    }))
}

/// The open ones come oldest first, and the closed ones newest first.
fn rank(request: &Request) -> impl Ord + use<> {
    let (waits_since, closed_at) = if request.is_open() {
        (since(request), None)
    } else {
        (None, since(request))
    };
    let run = request.run_id().cloned();
    (
        request.urgency(),
        waits_since,
        Reverse(closed_at),
        run.is_none(),
        run,
    )
}

/// The time that a listing shows: when the request was made or, if it is closed, when it closed.
fn since(request: &Request) -> Option<Time> {
    if request.is_open() {
        request.asked().at
    } else {
        request.closed_at()
    }
}

fn row(WithNext { row: request, .. }: &WithNext<PrintedRequest>) -> Row {
    Row::new([
        Cell::plain(request.reference()),
        Cell::plain(request.state().describe()).toned(status_tone(request.status())),
        Cell::plain(text::age(since(request))),
        Cell::maybe(request.run_id()),
        Cell::plain(if matches!(request.0, Request::Call(_)) {
            request.title()
        } else {
            request.name()
        }),
        attribution::cell(request.proof()),
        Cell::maybe(request.answered_by().as_ref()),
        Cell::maybe(request.asked().by.as_ref()),
    ])
    .note(request.gist())
}

impl View for ApprovalList {
    fn render(&self, page: &mut Page) {
        let columns = [
            Whole("REF"),
            Whole("STATUS"),
            Optional("AGE"),
            Run,
            Prose("WHAT"),
            Whole("PROOF"),
            Optional("ANSWERED BY"),
            Optional("ASKED BY"),
        ];
        listing::draw(
            page,
            &self.approvals,
            &columns,
            "There are no requests.",
            row,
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
