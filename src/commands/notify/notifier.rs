//! Delivering what is due to one destination, and knowing when to try again.

use std::collections::HashMap;

use super::Fault;
use super::destination::Destination;
use super::{Args, Delivery, Notice, OpenItems};
use crate::commands::environment;
use crate::core::base::error::{Code, Error};
use crate::core::base::time::{MINUTE, Time};
use crate::core::desk::outbox::{Outbox, OutboxFile};
use crate::ui::{CommandError, Result};

const FIRST_BACKOFF: i64 = 1000;
const LONGEST_BACKOFF: i64 = 5 * MINUTE;

pub struct Notifier {
    destination: Destination,
    /// The destination has refused us for good. Its items wait for the next start.
    pub is_gone: bool,
    /// While the destination itself fails.
    down: Option<Backoff>,
    /// By project, what could not be saved. It is kept so that nothing is delivered twice.
    unsaved: HashMap<String, OutboxFile>,
    /// The items that the destination refused, by project and occurrence, each with the time of its
    /// next try.
    refused: HashMap<(String, String), Backoff>,
}

/// What was delivered, and what failed, in one pass over the inbox.
#[derive(Default)]
pub struct DeliveryResults {
    pub delivered: Vec<Delivery>,
    /// Why something is left.
    pub failure: Option<String>,
    /// Why what was delivered could not be put on record.
    pub unsaved: Option<Error>,
    /// When each retry and reminder is due.
    pub due: Vec<Time>,
}

#[derive(Clone, Copy)]
struct Backoff {
    milliseconds: i64,
    until: Time,
}

impl Notifier {
    pub fn new(destination: Destination) -> Self {
        Self {
            destination,
            down: None,
            is_gone: false,
            unsaved: HashMap::new(),
            refused: HashMap::new(),
        }
    }

    pub fn deliver(
        &mut self,
        args: &Args,
        waiting: &OpenItems,
        round: &mut DeliveryResults,
    ) -> Result<()> {
        let unsaved = self.unsaved.remove(&waiting.project);
        let Some(mut outbox) = self.open_outbox(&waiting.project, unsaved.clone())? else {
            self.unsaved
                .extend(unsaved.map(|file| (waiting.project.clone(), file)));
            round.failure = Some("another notify is delivering to the same place".to_owned());
            return Ok(());
        };
        self.empty(&mut outbox, args, waiting, round)?;
        if let Some((file, error)) = outbox.unsaved() {
            self.unsaved.insert(waiting.project.clone(), file);
            round.unsaved = Some(error);
        }
        Ok(())
    }

    fn empty(
        &mut self,
        outbox: &mut Outbox,
        args: &Args,
        waiting: &OpenItems,
        round: &mut DeliveryResults,
    ) -> Result<()> {
        if waiting.is_complete {
            outbox.keep_only(waiting.items.iter().map(|located| &located.row.row))?;
        }
        let period = args
            .remind
            .map(|period| period.as_millis().min(1 << 40) as i64);
        for located in &waiting.items {
            let item = &located.row.row;
            let now = Time::now();
            let name = (waiting.project.clone(), item.occurrence());
            let last = outbox.delivered_at(item);
            let due = match (last, period) {
                (None, _) => now,
                (Some(last), Some(period)) => last.plus(period),
                (Some(_), None) => continue,
            };
            let backoffs = self.down.iter().chain(self.refused.get(&name));
            let due = backoffs.fold(due, |due, backoff| due.max(backoff.until));
            if due > now {
                round.due.push(due);
                continue;
            }
            if let Some(until) = outbox.paused_until(now) {
                round
                    .failure
                    .get_or_insert(format!("the webhook asked us to wait until {until}"));
                round.due.push(until);
                break;
            }
            let notice = Notice {
                item: located.clone(),
                reminder: last.is_some(),
                details: waiting.details_of(item, args.webhook.details),
            };
            let Err(undelivered) = self.destination.deliver(&notice, args.timeout) else {
                outbox.mark_delivered(item, now)?;
                self.down = None;
                self.refused.remove(&name);
                round.due.extend(period.map(|period| now.plus(period)));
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
            round.failure = Some(undelivered.why);
            self.is_gone = undelivered.fault == Fault::Gone;
            let is_down = undelivered.fault != Fault::Item;
            round.due.push(self.back_off(name, is_down));
            if is_down {
                break;
            }
        }
        Ok(())
    }

    /// `None` while another process holds it.
    fn open_outbox(&self, project: &str, unsaved: Option<OutboxFile>) -> Result<Option<Outbox>> {
        let folder = environment::user_state()?.folder.join("notify");
        let timing = environment::settings().lock_timing;
        match Outbox::open(
            &folder,
            project,
            self.destination.identity(),
            timing,
            unsaved,
        ) {
            Ok(outbox) => Ok(Some(outbox)),
            Err(error) if error.code() == Code::Locked => Ok(None),
            Err(error) => Err(CommandError::from(error).hint(format!(
                "it is in {}; deleting it only delivers the open items again",
                folder.display()
            ))),
        }
    }

    /// Leave the destination, or just this item, alone for a while. This gives the end of that.
    fn back_off(&mut self, name: (String, String), is_down: bool) -> Time {
        if is_down {
            return self.down.insert(Backoff::after(self.down)).until;
        }
        let backoff = Backoff::after(self.refused.get(&name).copied());
        self.refused.insert(name, backoff);
        backoff.until
    }
}

impl Backoff {
    fn after(earlier: Option<Self>) -> Self {
        let milliseconds = earlier.map_or(FIRST_BACKOFF, |earlier| {
            (earlier.milliseconds * 2).min(LONGEST_BACKOFF)
        });
        Self {
            milliseconds,
            until: Time::now().plus(milliseconds),
        }
    }
}
