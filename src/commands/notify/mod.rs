//! `notify`

mod destination;
mod message;

use std::time::{Duration, Instant};

use schemars::JsonSchema;
use serde::Serialize;

use self::destination::Destination;
use super::changes::Changes;
use super::context::Context;
use super::listing::{Located, Scope, WithNext};
use super::{duration, environment, examples};
use crate::core::error::Code;
use crate::core::inbox::{Filter, Inbox, Item};
use crate::core::outbox::{Due, Outbox};
use crate::core::store::ProblemKind;
use crate::core::time::Time;
use crate::ui::{CommandError, Page, Reply, Result, View};

const FIRST_BACKOFF: Duration = Duration::from_secs(1);
const LONGEST_BACKOFF: Duration = Duration::from_secs(300);

/// Deliver each new inbox item to a command or a webhook
///
/// This keeps running, and delivers every open item at least once. A failed delivery is tried
/// again, and a restart repeats nothing that was delivered. The webhook takes Slack's form, and its
/// URL comes from RSTACKCTL_WEBHOOK_URL_FILE or RSTACKCTL_WEBHOOK_URL. Nothing in the project is written.
#[derive(clap::Args)]
#[command(after_help = examples(&[
    "notify --exec 'jq -r .title >> waiting.log'",
    "notify --once --all-projects --remind 4h",
]))]
pub struct Args {
    /// Run this under `sh -c` for each item, with the item as JSON on stdin
    #[arg(long, value_name = "CMD")]
    exec: Option<String>,
    /// Deliver what is due, and exit; 1 if something could not be delivered
    #[arg(long)]
    once: bool,
    /// Deliver an item again each time that it has stayed open this long
    #[arg(long, value_name = "D", value_parser = duration)]
    remind: Option<Duration>,
    /// Give up on one delivery after this long
    #[arg(long, value_name = "D", value_parser = duration, default_value = "10s")]
    timeout: Duration,
    /// Cover every project that RStack knows
    #[arg(long)]
    all_projects: bool,
}

/// What a command gets: the item as `inbox --json` has it.
#[derive(Serialize)]
struct Notice {
    #[serde(flatten)]
    item: Located<WithNext<Item>>,
    reminder: bool,
}

#[derive(Default, Serialize, JsonSchema)]
pub struct Deliveries {
    delivered: Vec<Delivery>,
}

#[derive(Serialize, JsonSchema)]
struct Delivery {
    id: String,
    title: String,
    project: String,
    /// `command` or `webhook`.
    to: &'static str,
    reminder: bool,
}

/// One project's open items.
struct Waiting {
    project: String,
    items: Vec<Located<WithNext<Item>>>,
    /// Every file was read, so an item that is not here has really closed.
    is_complete: bool,
    holds_until: Time,
}

struct Courier {
    destination: Destination,
    backoff: Duration,
    next_try: Instant,
}

pub fn run(context: &Context, args: Args) -> Result<Reply> {
    let mut couriers = Courier::all(&args)?;
    let scope = Scope {
        run: None,
        all_projects: args.all_projects,
    };
    let mut changes = (!args.once).then(Changes::new);
    loop {
        if let Some(changes) = &mut changes {
            changes.cover(&scope.projects(context)?);
        }
        let (projects, mut round, mut failure) =
            (read(context, &scope)?, Deliveries::default(), None);
        for courier in couriers
            .iter_mut()
            .filter(|courier| courier.next_try <= Instant::now())
        {
            let mut failures = Vec::new();
            for waiting in &projects {
                failures.extend(courier.deliver(&args, waiting, &mut round)?);
            }
            courier.schedule(failures.is_empty());
            if let Some(why) = failures.first() {
                failure = Some(
                    CommandError::new(Code::Io, format!("not everything was delivered: {why}"))
                        .hint("what is left is kept for the next try"),
                );
            }
        }
        let Some(changes) = &changes else {
            return Ok(Reply::of(round).failing(failure));
        };
        if (failure.is_some() || !round.delivered.is_empty())
            && !context.reply(&Reply::of(round).failing(failure), true)?
        {
            return Ok(Reply::default());
        }
        let retries = couriers
            .iter()
            .filter(|courier| !courier.backoff.is_zero())
            .map(|courier| courier.next_try.saturating_duration_since(Instant::now()));
        let soonest = retries
            .chain(args.remind)
            .min()
            .map(|pause| Time::now().plus(pause.min(LONGEST_BACKOFF).as_millis() as i64));
        if !changes.wait(
            projects
                .iter()
                .map(|waiting| waiting.holds_until)
                .chain(soonest)
                .min(),
        ) {
            return Ok(Reply::default());
        }
    }
}

fn read(context: &Context, scope: &Scope) -> Result<Vec<Waiting>> {
    scope.survey(context, |place| {
        let reading = Inbox::read(place.snapshot, None, Filter::All)?;
        let is_complete = !reading
            .problems
            .iter()
            .any(|problem| problem.kind == ProblemKind::Unreadable);
        let root = place.snapshot.project.root.as_path();
        Ok(reading.map(|mut inbox| {
            inbox.items.sort_by_cached_key(Item::rank);
            let items = place.locate(
                inbox
                    .items
                    .into_iter()
                    .map(|item| place.with_next(item, |item| item.remedy.clone())),
            );
            Waiting {
                project: root
                    .canonicalize()
                    .as_deref()
                    .unwrap_or(root)
                    .display()
                    .to_string(),
                items,
                is_complete,
                holds_until: inbox.holds_until,
            }
        }))
    })
}

impl Courier {
    fn all(args: &Args) -> Result<Vec<Self>> {
        let command = args
            .exec
            .clone()
            .filter(|command| !command.trim().is_empty())
            .map(Destination::Command);
        let webhook = environment::webhook_url()?
            .map(Destination::webhook)
            .transpose()?;
        let all: Vec<_> = command
            .into_iter()
            .chain(webhook)
            .map(|destination| Self {
                destination,
                backoff: Duration::ZERO,
                next_try: Instant::now(),
            })
            .collect();
        if all.is_empty() {
            return Err(
                CommandError::new(Code::Usage, "there is nowhere to deliver to")
                    .hint("pass --exec CMD, or set RSTACKCTL_WEBHOOK_URL_FILE"),
            );
        }
        Ok(all)
    }

    /// Deliver what is due, and say why if something is left.
    fn deliver(
        &self,
        args: &Args,
        waiting: &Waiting,
        round: &mut Deliveries,
    ) -> Result<Option<String>> {
        let folder = environment::state_folder()?.join("notify");
        let mut outbox = Outbox::open(
            &folder,
            &waiting.project,
            self.destination.identity(),
            environment::settings().lock_timing,
        )?;
        if waiting.is_complete {
            outbox.keep_only(waiting.items.iter().map(|located| &located.row.row))?;
        }
        let mut failure = None;
        for located in &waiting.items {
            let (item, now) = (&located.row.row, Time::now());
            let Some(due) = outbox.due(item, args.remind, now) else {
                continue;
            };
            if let Some(until) = outbox.paused_until(now) {
                return Ok(Some(format!("the webhook asked us to wait until {until}")));
            }
            let notice = Notice {
                item: located.clone(),
                reminder: due == Due::Reminder,
            };
            let Err(undelivered) = self.destination.deliver(&notice, args.timeout) else {
                outbox.mark_delivered(item, now)?;
                round.delivered.push(Delivery {
                    id: item.id.clone(),
                    title: item.title.clone(),
                    project: located.project.clone(),
                    to: self.destination.kind(),
                    reminder: notice.reminder,
                });
                continue;
            };
            if let Some(delay) = undelivered.retry_after {
                outbox.pause_until(Time::now().plus(delay))?;
            }
            failure = Some(undelivered.why);
            if undelivered.is_down {
                break;
            }
        }
        Ok(failure)
    }

    fn schedule(&mut self, has_delivered_all: bool) {
        self.backoff = if has_delivered_all {
            Duration::ZERO
        } else {
            (self.backoff * 2).clamp(FIRST_BACKOFF, LONGEST_BACKOFF)
        };
        self.next_try = Instant::now() + self.backoff;
    }
}

impl View for Deliveries {
    fn render(&self, page: &mut Page) {
        for Delivery { title, to, .. } in &self.delivered {
            page.line(&format!("Delivered to the {to}: {title}"));
        }
        if self.delivered.is_empty() {
            page.line("Nothing was delivered.");
        }
    }
}
