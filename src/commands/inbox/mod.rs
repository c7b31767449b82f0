//! `inbox`

mod watch;

use schemars::JsonSchema;
use serde::Serialize;

use super::changes::Changes;
use super::context::Context;
use super::listing::{self, Coverage, Located, Origin, WithNext};
use super::options::RemoteOption;
use super::{examples, scope};
use crate::core::base::error::Code;
use crate::core::base::store::{Project, json};
use crate::core::base::time::Time;
use crate::core::calls::Calls;
use crate::core::desk::inbox::{self, Counts, Inbox, Item, Severity};
use crate::ui::Column::{Optional, Prose, Run, Whole};
use crate::ui::{Cell, CommandError, Page, Reply, Result, Row, Stream, Tone, View, text};

/// Show what waits on a person, most urgent first
///
/// One queue over all runs: requests, decisions, failed tasks, records that fail the audit,
/// damaged files and alerts. Each item comes with the command that deals with it. Nothing is
/// written.
#[derive(clap::Args, Default)]
#[command(after_help = examples(&[
    "inbox",
    "inbox --filter blocking --all-projects",
    "inbox --watch",
]))]
pub struct Args {
    /// Which items to show
    #[arg(long, value_enum, default_value_t)]
    filter: FilterOption,

    /// Show at most this many items
    #[arg(long, value_name = "N")]
    limit: Option<usize>,

    /// Keep running, and show it again on each change; with --json, one object a line
    #[arg(long)]
    watch: bool,
    /// Exit 3 if the listing has an open item
    #[arg(long, conflicts_with = "watch")]
    exit_code: bool,

    #[command(flatten)]
    coverage: Coverage,
    #[command(flatten)]
    pub remote: RemoteOption,
}

#[derive(clap::ValueEnum, Clone, Copy, Default)]
enum FilterOption {
    /// Everything that is open
    #[default]
    All,
    /// What a run or a waiting caller cannot move without
    Blocking,
    /// Requests for approval, open and then closed
    Approvals,
    /// Decisions, open and then closed
    Decisions,
    /// Failed tasks, audit problems, damaged files and alerts
    Failures,
    /// Everything that is closed
    Resolved,
}

#[derive(Clone, Serialize, JsonSchema)]
pub struct InboxView {
    items: Vec<Located<WithNext<Item>>>,
    counts: Counts,
    /// How many items `--limit` left out.
    omitted: usize,
    /// How many items are open, those included.
    #[serde(skip)]
    open: usize,
    #[serde(skip)]
    holds_until: Option<Time>,
    #[serde(skip)]
    waiting_at_home: usize,
}

pub fn run(context: &Context, args: Args) -> Result<Reply> {
    if args.watch {
        return watch::run(context, &args);
    }
    let view = read(context, &args, None)?;
    let error = CommandError::new(
        Code::NotReady,
        format!("the inbox has {}", text::count(view.open, "open item")),
    )
    .hint("each is listed with the command that deals with it");
    let error = (args.exit_code && view.open > 0).then_some(error);
    Ok(Reply::new(view).failing(error))
}

fn read(context: &Context, args: &Args, watch: Option<&mut Changes>) -> Result<InboxView> {
    let filter = match args.filter {
        FilterOption::All => inbox::Filter::All,
        FilterOption::Blocking => inbox::Filter::Blocking,
        FilterOption::Approvals => inbox::Filter::Approvals,
        FilterOption::Decisions => inbox::Filter::Decisions,
        FilterOption::Failures => inbox::Filter::Failures,
        FilterOption::Resolved => inbox::Filter::Resolved,
    };
    let inboxes = args
        .coverage
        .inboxes(context, &args.coverage.places(context)?, watch, filter)?;
    let is_home_left_out = Stream::Out.is_terminal()
        && !context.ui.json
        && !inboxes
            .iter()
            .any(|(origin, _)| origin.place.project().is_some_and(Project::is_home));
    let home = if is_home_left_out {
        scope::home()
    } else {
        None
    };
    let calls = home
        .and_then(|home| Calls::in_project(&home).list(false).ok())
        .unwrap_or_default()
        .value;
    Ok(InboxView {
        waiting_at_home: calls
            .iter()
            .filter(|call| call.state.needs_answer())
            .count(),
        ..InboxView::new(inboxes, args.limit)
    })
}

impl InboxView {
    /// The inboxes of several projects as one.
    pub fn new(inboxes: Vec<(Origin, Inbox)>, limit: Option<usize>) -> Self {
        let holds_until = inboxes.iter().map(|(_, inbox)| inbox.holds_until).min();
        let open = inboxes.iter().map(|(_, inbox)| inbox.open).sum();
        let mut counts = Counts::default();
        let mut items = Vec::new();
        let is_one = inboxes.len() == 1;
        for (origin, inbox) in inboxes {
            counts += inbox.counts;
            for item in inbox.items {
                items.push(origin.offer(item.remedy.clone(), item));
            }
        }
        if !is_one {
            items.sort_by_cached_key(|located| located.row.row.rank());
        }
        let count = items.len();
        items.truncate(limit.unwrap_or(count));
        Self {
            omitted: count - items.len(),
            items,
            counts,
            open,
            holds_until,
            waiting_at_home: 0,
        }
    }
}

impl View for InboxView {
    fn render(&self, page: &mut Page) {
        let columns = [
            Whole("STATUS"),
            Whole("SEVERITY"),
            Optional("TYPE"),
            Whole("AGE"),
            Run,
            Prose("WHAT"),
            Optional("SOURCE"),
        ];
        let empty = if self.counts.all == 0 {
            "Nothing waits on a person."
        } else {
            "No item is shown."
        };
        listing::draw(page, &self.items, &columns, empty, row);
        let Counts {
            all,
            blocking,
            approvals,
            decisions,
            failures,
            resolved,
        } = self.counts;
        page.gap();
        if self.omitted > 0 {
            page.say(
                Tone::Warning,
                &format!(
                    "--limit leaves out {}.",
                    text::count(self.omitted, "more item")
                ),
            );
        }
        page.line(&format!("{all} open, {blocking} blocking."));
        let others = format!(
            "approvals {approvals}, decisions {decisions}, failures {failures}, resolved \
             {resolved}"
        );
        page.say(Tone::Faint, &format!("With closed items: {others}"));
        if self.waiting_at_home > 0 {
            page.say(
                Tone::Warning,
                &format!(
                    "Your own hook holds {} too: see `rstackctl review`.",
                    text::count(self.waiting_at_home, "call")
                ),
            );
        }
    }
}

fn row(WithNext { row: item, next }: &WithNext<Item>) -> Row {
    let status = if !item.is_open() {
        Cell::word(&item.status).toned(Tone::Faint)
    } else if item.blocking {
        Cell::plain("blocking").toned(Tone::Bad)
    } else {
        Cell::word(&item.status)
    };
    let tone = match item.severity {
        Severity::Critical if item.is_open() => Tone::Bad,
        Severity::High if item.is_open() => Tone::Warning,
        _ => Tone::Faint,
    };
    let mut row = Row::new([
        status,
        Cell::word(&item.severity).toned(tone),
        Cell::word(&item.kind),
        Cell::plain(text::age(item.created_at)),
        Cell::maybe(item.run_id.as_ref()),
        Cell::plain(&item.title),
        Cell::plain(&item.source),
    ])
    .note(item.gist.as_ref())
    .note(item.detail.as_ref());
    if !item.is_open() {
        row = row.note(
            item.proof
                .map(|proof| format!("proof: {}", json::word(&proof))),
        );
    } else if next.is_none() {
        row = row.note(Some("nothing can be done from here"));
    }
    row.diff(item.diff.as_deref()).command(next.as_ref())
}
