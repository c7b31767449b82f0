//! `status`

use indexmap::IndexSet;
use schemars::JsonSchema;
use serde::Serialize;

use super::examples;
use super::listing::{self, Coverage, Located, WithNext};
use super::runs::list::{self as runs, ListedRun};
use super::undo::{self, ListedCall};
use crate::commands::Context;
use crate::commands::options::RemoteOption;
use crate::core::base::store::Place;
use crate::core::base::store::json;
use crate::core::desk::inbox::ItemType;
use crate::core::desk::inbox::{Filter, Item};
use crate::core::desk::watchers::Watcher;
use crate::core::guard::agents::Agent;
use crate::core::guard::install::HookEntry;
use crate::ui::Cell;
use crate::ui::Column::{Clipped, Run, Whole};
use crate::ui::Page;
use crate::ui::Reply;
use crate::ui::Result;
use crate::ui::Row;
use crate::ui::Tone;
use crate::ui::View;
use crate::ui::text;

// Runs and saves seldom come together, so these fit a screen of 24 rows.
const ITEMS_SHOWN: usize = 6;
const RUNS_SHOWN: usize = 8;
const SAVES_SHOWN: usize = 3;

/// Show on one screen what waits, the unfinished runs, and what guards your agents
///
/// It covers the project that you are in, and the calls of your own hook. Only the parts that apply are shown.
#[derive(clap::Args)]
#[command(after_help = examples(&["status"]))]
pub struct Args {
    #[command(flatten)]
    pub remote: RemoteOption,
}

#[derive(Default, Serialize, JsonSchema)]
pub struct StatusView {
    /// The open items, most urgent first.
    items: Vec<Located<WithNext<Item>>>,
    /// The unfinished runs, oldest first.
    runs: Vec<Located<ListedRun>>,
    /// The agents that have your own hook, or the project's.
    guarded: Vec<Agent>,
    /// What of yours would tell you of a new request.
    watching: Vec<Watcher>,
    /// The latest calls that `undo` could reverse.
    saves: Vec<ListedCall>,
    #[serde(skip)]
    is_set_up: bool,
}

pub fn run(context: &Context) -> Result<Reply> {
    let coverage = Coverage::default();
    let has_project = context.scope.project_if_any()?.is_some();
    if !has_project && context.scope.remote.is_none() && super::scope::home().is_none() {
        return Ok(Reply::new(StatusView::default()));
    }
    let places = coverage.places_and_home(context)?;
    let mut status = StatusView {
        is_set_up: true,
        ..StatusView::default()
    };
    for (origin, inbox) in coverage.inboxes(context, &places, None, Filter::All)? {
        status.items.extend(
            inbox
                .items
                .into_iter()
                .map(|item| origin.offer(item.remedy.clone(), item)),
        );
    }
    status
        .items
        .sort_by_cached_key(|located| located.row.row.rank());
    for mistake in status
        .items
        .iter()
        .filter_map(|located| located.row.row.setting_mistake())
    {
        context.ui.warn(mistake);
    }
    if has_project {
        status.runs = coverage.rows(context, |place| {
            let runs = place.map_runs(|run| (!run.is_finished()).then(|| ListedRun::read(run)))?;
            Ok(runs.map(|runs| runs.into_iter().flatten().collect()))
        })?;
    }
    let projects = Vec::from_iter(places.iter().filter_map(Place::project));
    let is_guarded = |agent: &Agent| {
        projects
            .iter()
            .any(|project| HookEntry::find(project, *agent).is_some_and(|entry| entry.is_intact))
    };
    status.guarded = Agent::ALL.into_iter().filter(is_guarded).collect();
    status.watching = projects
        .iter()
        .flat_map(|project| Watcher::all_of(project))
        .collect::<IndexSet<_>>()
        .into_iter()
        .collect();
    status.saves = undo::latest(context, SAVES_SHOWN)
        .inspect_err(|error| context.ui.warn(error.message.clone()))
        .unwrap_or_default();
    Ok(Reply::new(status))
}

impl View for StatusView {
    fn render(&self, page: &mut Page) {
        if !self.is_set_up {
            page.line("There is no project here, and you have no hook.");
            return page.hint("try `rstackctl demo`, guard your agents with `rstackctl hook install --user`, or make a project with `rstackctl init`");
        }
        self.draw_items(page);
        if !self.runs.is_empty() {
            let earlier = self.runs.len().saturating_sub(RUNS_SHOWN);
            page.gap();
            runs::draw(page, &self.runs[earlier..]);
            if earlier > 0 {
                page.say(
                    Tone::Faint,
                    &format!(
                        "and {}: `rstackctl runs`",
                        text::count(earlier, "earlier run")
                    ),
                );
            }
        }
        if !self.saves.is_empty() {
            page.gap();
            page.table(
                &[
                    Whole("SAVED"),
                    Whole("AGE"),
                    Clipped("FILES"),
                    Clipped("CALL"),
                ],
                self.saves.iter().map(|call| call.row(false)),
            );
            page.say(Tone::Faint, "`rstackctl undo REF` reverses one.");
        }
        page.gap();
        if !self.guarded.is_empty() {
            page.field(
                "Guarded",
                &Vec::from_iter(self.guarded.iter().map(|agent| agent.name())).join(", "),
            );
        }
        if !self.watching.is_empty() {
            page.field(
                "Watching",
                &Vec::from_iter(self.watching.iter().map(json::word)).join(", "),
            );
        } else if !self.guarded.is_empty() {
            page.field("Watching", "nobody; `rstackctl review --watch` would");
        }
    }
}

impl StatusView {
    fn draw_items(&self, page: &mut Page) {
        // A mistake in the settings has had its warning.
        let items = Vec::from_iter(
            self.items
                .iter()
                .filter(|located| located.row.row.kind != ItemType::Configuration)
                .cloned(),
        );
        if items.is_empty() {
            return page.line(if self.items.is_empty() {
                "Nothing waits for you."
            } else {
                "A settings file needs mending."
            });
        }
        let row = |WithNext { row: item, .. }: &WithNext<Item>| {
            Row::new([
                Cell::maybe(item.reference.as_ref()).toned(if item.blocking {
                    Tone::Bad
                } else {
                    Tone::Plain
                }),
                Cell::plain(text::age(item.created_at)),
                Cell::maybe(item.run_id.as_ref()),
                Cell::plain(
                    item.gist
                        .as_ref()
                        .map_or(item.title.clone(), |gist| format!("{}: {gist}", item.title)),
                ),
            ])
        };
        let shown = items.len().min(ITEMS_SHOWN);
        let advice = if items
            .iter()
            .any(|located| located.row.row.can_be_answered())
        {
            "`rstackctl review` to answer, or `rstackctl inbox` for details."
        } else {
            "`rstackctl inbox` says what to do."
        };
        listing::draw(
            page,
            &items[..shown],
            &[Whole("WAITING"), Whole("AGE"), Run, Clipped("WHAT")],
            "",
            row,
        );
        let more = if items.len() > shown {
            format!("and {} more. ", items.len() - shown)
        } else {
            String::new()
        };
        page.say(Tone::Faint, &format!("{more}{advice}"));
    }
}
