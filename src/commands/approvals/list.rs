//! `approvals list`

use std::cmp::Reverse;
use std::sync::Mutex;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::printed::{Approval, Printed};
use super::summary::status_tone;
use crate::commands::context::Context;
use crate::commands::listing::{self, Listed, Located, Origin, Rows, Scope, WithNext};
use crate::commands::{examples, proof};
use crate::core::remedy::Remedy;
use crate::core::requests::{self, Request, Urgency};
use crate::core::sorted::{Ranked, Sorted};
use crate::core::store::Reading;
use crate::core::time::Time;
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
    scope: Scope,
}

#[derive(Serialize, JsonSchema)]
pub struct ApprovalList {
    #[schemars(with = "Vec<Located<WithNext<Printed>>>")]
    approvals: Rows<Line>,
    /// How many older closed requests are left out.
    omitted: usize,
}

/// A request's JSON, and what else it takes to sort and draw it.
#[derive(Clone, Serialize, Deserialize)]
struct Line {
    request: Approval,
    name: String,
    urgency: Urgency,
    /// When it was asked for or, once it is closed, when it closed.
    since: Option<Time>,
    remedy: Option<Remedy>,
}

pub fn run(context: &Context, args: ListArgs) -> Result<Reply> {
    let parts = args.scope.survey(context, |place| {
        let lines = Mutex::new(Sorted::default());
        let problems = requests::each(place.snapshot, place.only, args.all, |request| {
            let line = Line::from(request);
            lines.lock().expect("no reader panics").push(line);
        })?;
        let value = (
            place.origin.clone(),
            lines.into_inner().expect("no reader panics"),
        );
        Ok(Reading { value, problems })
    })?;
    let mut limit = usize::MAX;
    if !args.all {
        let open = |lines: &Sorted<Line>| lines.iter().take_while(|line| line.request.open).count();
        limit = parts.iter().map(|(_, lines)| open(lines)).sum::<usize>() + CLOSED_SHOWN;
    }
    let approvals = Rows::new(parts, limit);
    Ok(Reply::of(ApprovalList {
        omitted: approvals.omitted(),
        approvals,
    }))
}

impl From<Request> for Line {
    fn from(request: Request) -> Self {
        Self {
            name: request.kind.short_name(),
            urgency: request.urgency,
            since: if request.is_open() {
                request.asked.at
            } else {
                request.closed_at()
            },
            remedy: request.remedy(),
            request: Printed(request).into(),
        }
    }
}

impl Ranked for Line {
    type Packed = Self;

    /// The open ones come oldest first, and the closed ones newest first.
    fn rank(&self) -> impl Ord + use<> {
        let (waits_since, closed_at) = if self.request.open {
            (self.since, None)
        } else {
            (None, self.since)
        };
        let run = self.request.run_id.clone();
        (
            self.urgency,
            waits_since,
            Reverse(closed_at),
            run.is_none(),
            run,
        )
    }
}

impl Listed for Line {
    type Printed = Approval;

    fn printed(self, origin: &Origin) -> WithNext<Approval> {
        origin.with_next(self.remedy, self.request)
    }
}

impl Line {
    fn row(&self) -> Row {
        let request = &self.request;
        let status = match &request.ended {
            Some(ended) => Cell::word(ended),
            None => Cell::word(&request.status),
        };
        Row::new([
            Cell::of(&request.reference),
            status.toned(status_tone(request.status)),
            Cell::of(text::age(self.since)),
            Cell::maybe(request.run_id.as_ref()),
            Cell::of(&self.name),
            proof::cell(request.proof),
            Cell::maybe(request.resolved_by.as_ref()),
            Cell::maybe(request.requested_by.as_ref()),
        ])
    }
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
        let lines = || {
            self.approvals
                .iter()
                .map(|(origin, line)| origin.locate(line))
        };
        listing::draw_from(page, lines, &columns, "There are no requests.", Line::row);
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
