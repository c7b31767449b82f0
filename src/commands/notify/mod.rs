//! `notify`

mod destination;
mod message;
mod notifier;
mod webhook;

pub use webhook::{Webhook, WebhookOptions};

use std::time::Duration;

use schemars::JsonSchema;
use serde::Serialize;

use self::destination::Destination;
use self::notifier::{DeliveryResults, Notifier};
use super::changes::Changes;
use super::context::Context;
use super::listing::{Coverage, Located, WithNext};
use super::options::RemoteOption;
use super::{duration, examples};
use crate::core::base::error::Code;
use crate::core::base::store::Place;
use crate::core::base::time::Time;
use crate::core::calls::Calls;
use crate::core::desk::inbox::{Filter, Item};
use crate::core::desk::watchers::{Presence, Watcher};
use crate::ui::{CommandError, Page, Reply, Result, View};

/// Deliver each new inbox item to a command or a webhook
///
/// This keeps running, and delivers every open item at least once. A failed delivery is tried
/// again, and a restart repeats nothing that was delivered. The webhook may be Slack's, Discord's or one for
/// plain text, and its URL comes from RSTACKCTL_WEBHOOK_URL_FILE or RSTACKCTL_WEBHOOK_URL. Nothing in the project is
/// written.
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
    /// Cover your home and every project that RStack or `init` made
    #[arg(long)]
    all_projects: bool,
    #[command(flatten)]
    webhook: WebhookOptions,
    #[command(flatten)]
    pub remote: RemoteOption,
}

/// What a command gets: the item as `inbox --json` has it.
#[derive(Serialize)]
struct Notice {
    #[serde(flatten)]
    item: Located<WithNext<Item>>,
    reminder: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    details: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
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
struct OpenItems {
    place: Place,
    project: String,
    items: Vec<Located<WithNext<Item>>>,
    /// Every file was read, so an item that is not here has really closed.
    is_complete: bool,
    holds_until: Time,
}

pub fn run(context: &Context, args: Args) -> Result<Reply> {
    if args.timeout.is_zero()
        || (!args.once
            && args
                .remind
                .is_some_and(|period| period < Duration::from_secs(1)))
    {
        return Err(
            CommandError::new(Code::Usage, "that length of time is too short")
                .hint("give --remind and --timeout at least 1s"),
        );
    }
    let mut notifiers = notifiers(&args)?;
    let coverage = Coverage {
        run: None,
        all_projects: args.all_projects,
    };
    let mut changes = (!args.once).then(Changes::new);
    let mut presence = Presence::new(Watcher::Notify);
    loop {
        if let Some(changes) = &mut changes {
            let places = coverage.places(context)?;
            changes.cover(&places);
            presence.cover(&places);
        }
        let projects = read(context, &coverage, changes.as_mut())?;
        let mut round = DeliveryResults::default();
        for notifier in &mut notifiers {
            for waiting in &projects {
                notifier.deliver(&args, waiting, &mut round)?;
            }
        }
        let DeliveryResults {
            delivered,
            failure,
            unsaved,
            due,
        } = round;
        if let Some(error) = unsaved {
            context.ui.warn(format!(
                "{error}; so a restart would deliver some items again"
            ));
        }
        let has_news = failure.is_some() || !delivered.is_empty();
        let failure = failure.map(|why| {
            CommandError::new(Code::Io, format!("not everything was delivered: {why}"))
                .hint("what is left is kept for the next try")
        });
        let reply = Reply::new(Deliveries { delivered }).failing(failure);
        notifiers.retain(|notifier| !notifier.is_gone);
        let Some(changes) = changes.as_ref().filter(|_| !notifiers.is_empty()) else {
            return Ok(reply);
        };
        let is_read = !has_news || context.reply(&reply, true)?;
        if !is_read
            || !changes.wait(
                projects
                    .iter()
                    .map(|waiting| waiting.holds_until)
                    .chain(due)
                    .min(),
            )
        {
            return Ok(Reply::default());
        }
    }
}

fn notifiers(args: &Args) -> Result<Vec<Notifier>> {
    let command = args
        .exec
        .clone()
        .filter(|command| !command.trim().is_empty())
        .map(Destination::Command);
    let webhook = args.webhook.webhook()?.map(Destination::Webhook);
    let all: Vec<_> = command
        .into_iter()
        .chain(webhook)
        .map(Notifier::new)
        .collect();
    if all.is_empty() {
        return Err(
            CommandError::new(Code::Usage, "there is nowhere to deliver to")
                .hint("pass --exec CMD, or set RSTACKCTL_WEBHOOK_URL_FILE"),
        );
    }
    Ok(all)
}

fn read(
    context: &Context,
    coverage: &Coverage,
    watch: Option<&mut Changes>,
) -> Result<Vec<OpenItems>> {
    let mut all = Vec::new();
    for (origin, inbox) in
        coverage.inboxes(context, &coverage.places(context)?, watch, Filter::All)?
    {
        let real = origin
            .place
            .project()
            .and_then(|project| project.root.as_path().canonicalize().ok());
        let offer = |item: Item| origin.offer(item.remedy.clone(), item);
        all.push(OpenItems {
            place: origin.place.clone(),
            project: real.map_or(origin.place.to_string(), |real| real.display().to_string()),
            items: inbox.items.into_iter().map(offer).collect(),
            is_complete: inbox.is_complete,
            holds_until: inbox.holds_until,
        });
    }
    Ok(all)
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

impl OpenItems {
    fn details_of(&self, item: &Item, with_command: bool) -> Vec<String> {
        let name = if item.run_id.is_none() {
            item.artifact.as_ref()
        } else {
            None
        };
        let call = name.and_then(|name| Calls::at(&self.place).named(name).ok()?);
        call.map(|call| message::details(&call, with_command))
            .unwrap_or_default()
    }
}

/// Why a delivery failed. It never holds the URL.
pub struct Undelivered {
    pub why: String,
    /// How many milliseconds the destination asked us to wait.
    pub retry_after: Option<i64>,
    pub fault: Fault,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Fault {
    /// Only this item was refused, as far as we know.
    Item,
    Throttled,
    Unreachable,
    /// The webhook does not exist or will not have us, and trying again cannot mend that.
    Gone,
}
