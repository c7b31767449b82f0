//! `review`

mod bell;
mod reading;
mod turn;

use std::collections::{HashMap, HashSet};

use secrecy::SecretString;

use self::turn::{Review, Turn};
use super::changes::Changes;
use super::consent::Consent;
use super::context::Context;
use super::examples;
use super::listing::Coverage;
use super::options::RemoteOption;
use crate::commands::identify::Credentials;
use crate::commands::listing::Origin;
use crate::core::base::error::Code;
use crate::core::base::store::{CallId, Place};
use crate::core::base::time::Time;
use crate::core::calls::{Calls, Note};
use crate::core::desk::inbox::{Filter, Item};
use crate::core::desk::watchers::{Presence, Watcher};
use crate::core::gate::same_name;
use crate::ui::{CommandError, Reply, Result, Stream, Tone, text};
use bell::Bell;

/// Walk through what waits on a person, most urgent first
///
/// Read each item's first screen, then approve it, reject it, answer it, view all of it, skip it or quit, each with one letter.
/// The calls of your own hook come up wherever you are.
/// Answers that have no proof come up too, to be countersigned or withdrawn. The token is asked for
/// once. It needs a terminal.
#[derive(clap::Args)]
#[command(after_help = examples(&[
    "review",
    "review --run gift-cards",
    "review --watch --all-projects",
]))]
pub struct Args {
    #[command(flatten)]
    coverage: Coverage,
    #[command(flatten)]
    pub remote: RemoteOption,
    /// Stay open, and present each item as it arrives
    #[arg(long)]
    watch: bool,

    /// Go on although the signing key is not the one on the project's records
    #[arg(long)]
    signing_changed: bool,
}

/// What has happened since `review` started.
struct ReviewSession<'a> {
    context: &'a Context,
    args: &'a Args,
    /// The items that the person skipped, each by its place and its occurrence, with how often it had been tried by then.
    skipped: HashMap<(String, String), usize>,
    /// The calls that this person has answered, and that may still wait for others.
    done: HashSet<(String, String)>,
    answered: usize,
    bell: Bell,
    /// A token that was typed for one project is never tried on another.
    tokens: HashMap<String, SecretString>,
}

/// What the inboxes of all the projects in scope hold at one moment.
#[derive(Default)]
struct InboxSummary {
    first: Option<NextItem>,
    to_review: usize,
    open: usize,
    /// How many skipped items hold up a run or a caller.
    skipped_blocking: usize,
    /// A caller has started to wait since the last look.
    has_news: bool,
    holds_until: Option<Time>,
}

struct NextItem {
    item: Item,
    origin: Origin,
}

pub fn run(context: &Context, args: Args) -> Result<Reply> {
    if !context.ui.is_interactive || context.ui.json {
        return Err(
            CommandError::new(Code::Usage, "review needs a terminal, and has no JSON")
                .hint("in a script, use `inbox --json` and the commands that it names"),
        );
    }
    let mut session = ReviewSession {
        context,
        args: &args,
        skipped: HashMap::new(),
        done: HashSet::new(),
        answered: 0,
        bell: Bell::default(),
        tokens: HashMap::new(),
    };
    let left = match session.go_through_items()? {
        0 => "Nothing waits on a person.".to_owned(),
        open => format!("The inbox has {}.", text::count(open, "open item")),
    };
    let answered = text::count(session.answered, "item");
    context.show(Stream::Err, |page| {
        page.line(&format!("You answered {answered}. {left}"))
    })?;
    Ok(Reply::default())
}

impl ReviewSession<'_> {
    /// Gives the number of items that are still open at the end.
    fn go_through_items(&mut self) -> Result<usize> {
        let mut changes = self.args.watch.then(Changes::new);
        let mut is_idle = false;
        let mut is_first_look = true;
        let mut said_skipped = 0;
        let mut presence = Presence::new(Watcher::Review);
        loop {
            // Read again each time: an answer can open or close other items, and so can the
            // harness.
            let places = self.args.coverage.places_and_home(self.context)?;
            if self.args.coverage.run.is_none() {
                presence.cover(&places);
            }
            if let Some(changes) = &mut changes {
                changes.cover(&places);
            }
            let look = self.look(&places, changes.as_mut())?;
            if let Some(waiting) = &look.first {
                if is_idle || (look.has_news && !is_first_look) {
                    Bell::ring();
                }
                (is_idle, is_first_look) = (false, false);
                if !self.offer(waiting, look.to_review, &places)? {
                    return Ok(look.open);
                }
                continue;
            }
            let Some(changes) = &changes else {
                return Ok(look.open);
            };
            if !is_idle || look.skipped_blocking != said_skipped {
                self.context.show(Stream::Err, |page| {
                    if look.skipped_blocking > 0 {
                        let items = text::count(look.skipped_blocking, "item");
                        let advice = "Start `rstackctl review` again to answer.";
                        page.say(
                            Tone::Warning,
                            &format!("Still blocked: {items} that you skipped. {advice}"),
                        );
                    }
                    page.say(Tone::Faint, "Waiting for the next item. Ctrl-C stops.")
                })?;
                is_idle = true;
                said_skipped = look.skipped_blocking;
            }
            if !changes.wait(look.holds_until) {
                return Ok(look.open);
            }
        }
    }

    fn look(&self, places: &[Place], watch: Option<&mut Changes>) -> Result<InboxSummary> {
        let inboxes = self
            .args
            .coverage
            .inboxes(self.context, places, watch, Filter::All)?;
        let mut look = InboxSummary {
            holds_until: inboxes.iter().map(|(_, inbox)| inbox.holds_until).min(),
            ..InboxSummary::default()
        };
        for (origin, inbox) in inboxes {
            look.open += inbox.open;
            for item in inbox.items {
                if item.is_denial() {
                    self.context.ui.warn(item.title.clone());
                }
                if let Some(mistake) = item.setting_mistake() {
                    self.context.ui.warn(mistake);
                }
                let name = name(&origin.place, &item);
                let is_skipped = self
                    .skipped
                    .get(&name)
                    .is_some_and(|then| *then >= tries(&origin.place, &item));
                look.has_news |=
                    item.blocking && self.bell.learn(&item.artifact.clone().unwrap_or_default());
                look.skipped_blocking += usize::from(item.blocking && is_skipped);
                if !item.can_be_answered()
                    || self.has_approved(&origin.place, &item)
                    || is_skipped
                    || self.done.contains(&name)
                {
                    continue;
                }
                look.to_review += 1;
                if look
                    .first
                    .as_ref()
                    .is_none_or(|first| item.rank() < first.item.rank())
                {
                    look.first = Some(NextItem {
                        item,
                        origin: origin.clone(),
                    });
                }
            }
        }
        Ok(look)
    }

    /// Whether this person has done their part towards a quorum.
    fn has_approved(&self, place: &Place, item: &Item) -> bool {
        if item.approved_by.is_empty() {
            return false;
        }
        self.context
            .typed_token
            .replace(self.tokens.get(&place.to_string()).cloned());
        let name = Credentials::find(self.context, place, Consent::default()).proven_name();
        self.context.typed_token.take();
        name.is_some_and(|name| item.approved_by.iter().any(|other| same_name(other, &name)))
    }

    /// Show one item and take the answer. Returns false if the person quits.
    fn offer(&mut self, waiting: &NextItem, to_review: usize, places: &[Place]) -> Result<bool> {
        let context = self.context;
        self.bell.arrivals.set(0);
        let count_others = || {
            self.bell.tick(places);
            to_review - 1 + self.bell.arrivals.get()
        };
        let review = Review {
            context,
            place: &waiting.origin.place,
            consent: Consent {
                signing_changed: self.args.signing_changed,
                retries_token: true,
                ..Consent::default()
            },
            is_one_of_many: self.args.coverage.all_projects,
            others: to_review - 1,
            count_others: &count_others,
        };
        let root = waiting.origin.place.to_string();
        context.typed_token.replace(self.tokens.remove(&root));
        let turn = context.focused(&waiting.origin.globals, || review.take_turn(&waiting.item))?;
        if let Some(token) = context.typed_token.take() {
            self.tokens.insert(root, token);
        }
        match turn {
            Turn::Answered(reply) => {
                // A refusal ends only this turn: the item comes up again, to be retried or skipped.
                let reply = reply.unwrap_or_else(|error| Reply::default().failing(Some(error)));
                self.answered += usize::from(reply.error.is_none());
                let is_call = waiting.item.run_id.is_none()
                    && waiting
                        .item
                        .artifact
                        .as_deref()
                        .and_then(CallId::parse)
                        .is_some();
                if is_call && reply.error.is_none() {
                    self.done.insert(name(&waiting.origin.place, &waiting.item));
                }
                context.focused(&waiting.origin.globals, || context.reply(&reply, false))?;
            }
            Turn::Skipped => {
                self.skipped.insert(
                    name(&waiting.origin.place, &waiting.item),
                    tries(&waiting.origin.place, &waiting.item),
                );
            }
            Turn::Quit => return Ok(false),
        }
        Ok(true)
    }
}

fn name(place: &Place, item: &Item) -> (String, String) {
    (place.to_string(), item.occurrence())
}

/// How often a caller has started to wait for this item. A skipped call comes up again when it is tried again.
fn tries(place: &Place, item: &Item) -> usize {
    let call = item
        .artifact
        .as_ref()
        .filter(|_| item.run_id.is_none())
        .and_then(|name| Calls::at(place).named(name).ok()?);
    call.map_or(0, |call| {
        call.log
            .notes
            .iter()
            .filter(|note| matches!(note, Note::Waits { .. }))
            .count()
    })
}
