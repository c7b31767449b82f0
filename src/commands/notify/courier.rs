//! Delivering what is due to one destination, and knowing when to try again.

use std::collections::HashMap;

use super::destination::Destination;
use super::{Args, Delivery, Notice, Waiting};
use crate::commands::environment;
use crate::core::error::Code;
use crate::core::outbox::Outbox;
use crate::core::time::{MINUTE, Time};
use crate::ui::{CommandError, Result};

const FIRST_BACKOFF: i64 = 1000;
const LONGEST_BACKOFF: i64 = 5 * MINUTE;

pub struct Courier {
    destination: Destination,
    /// While the destination itself fails.
    down: Option<Backoff>,
    /// By project and occurrence, each item that it would not take.
    refused: HashMap<(String, String), Backoff>,
}

/// What came of one look at the inbox.
#[derive(Default)]
pub struct Round {
    pub delivered: Vec<Delivery>,
    /// Why something is left.
    pub failure: Option<String>,
    /// When each retry and reminder is due.
    pub due: Vec<Time>,
}

#[derive(Clone, Copy)]
struct Backoff {
    milliseconds: i64,
    until: Time,
}

impl Courier {
    pub fn new(destination: Destination) -> Self {
        Self {
            destination,
            down: None,
            refused: HashMap::new(),
        }
    }

    pub fn deliver(&mut self, args: &Args, waiting: &Waiting, round: &mut Round) -> Result<()> {
        let folder = environment::state_folder()?.join("notify");
        let mut outbox = match Outbox::open(
            &folder,
            &waiting.project,
            self.destination.identity(),
            environment::settings().lock_timing,
        ) {
            Ok(outbox) => outbox,
            Err(error) if error.code() == Code::Locked => {
                round.failure = Some("another notify is delivering to the same place".to_owned());
                return Ok(());
            }
            Err(error) => {
                return Err(CommandError::from(error).hint(format!(
                    "it is in {}; deleting it only delivers the open items again",
                    folder.display()
                )));
            }
        };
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
            if undelivered.is_down {
                round
                    .due
                    .push(self.down.insert(Backoff::after(self.down)).until);
                break;
            }
            let backoff = Backoff::after(self.refused.get(&name).copied());
            round.due.push(backoff.until);
            self.refused.insert(name, backoff);
        }
        Ok(())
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
