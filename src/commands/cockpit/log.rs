//! `cockpit log`

use schemars::JsonSchema;
use serde::Serialize;

use crate::commands::context::Context;
use crate::commands::examples;
use crate::commands::listing::{self, Coverage, Located};
use crate::core::rstack::cockpit::{self, LogEntry};
use crate::core::rstack::records::ledger::LedgerPhase;
use crate::ui::Column::{Optional, Prose, Run, Whole};
use crate::ui::{Cell, Page, Reply, Result, Row, Tone, View, text};

/// Show the ledger of cockpit actions, ours and the Hub's, oldest first
///
/// The table has one row for each action, and the JSON has every line. An action whose process died
/// reads `interrupted`.
#[derive(clap::Args)]
#[command(after_help = examples(&["cockpit log", "cockpit log --run search"]))]
pub struct LogArgs {
    #[command(flatten)]
    coverage: Coverage,
}

#[derive(Serialize, JsonSchema)]
pub struct Ledger {
    entries: Vec<Located<LogEntry>>,
}

pub fn run(context: &Context, args: LogArgs) -> Result<Reply> {
    Ok(Reply::new(Ledger {
        entries: args.coverage.rows(context, |place| {
            cockpit::log(place.snapshot.project, place.run_filter)
        })?,
    }))
}

impl View for Ledger {
    fn render(&self, page: &mut Page) {
        let is_shown = |entry: &&Located<LogEntry>| {
            entry.row.phase != Some(LedgerPhase::Started) || entry.row.outcome.is_some()
        };
        let rows: Vec<_> = self
            .entries
            .iter()
            .filter(is_shown)
            .map(|entry| entry.with(&entry.row))
            .collect();
        page.allow_pager();
        let columns = [
            Whole("WHEN"),
            Prose("WHO"),
            Whole("ACTION"),
            Run,
            Whole("OUTCOME"),
            Optional("SOURCE"),
        ];
        listing::draw(page, &rows, &columns, "The ledger is empty.", |entry| {
            let tone = if entry.phase == Some(LedgerPhase::Completed) {
                Tone::Good
            } else {
                Tone::Warning
            };
            let action = entry
                .action
                .as_deref()
                .and_then(|action| action.split('-').next());
            let cells = [
                Cell::plain(text::minute(entry.ts)),
                Cell::maybe(entry.actor.as_ref()),
                Cell::maybe(action),
                Cell::maybe(entry.run_id.as_ref()),
            ];
            let key = entry
                .key
                .as_ref()
                .map_or_else(|| "denied".to_owned(), |key| format!("key {key}"));
            let row = Row::new(cells.into_iter().chain([
                Cell::maybe(entry.outcome.as_ref()).toned(tone),
                Cell::plain(&entry.source),
            ]));
            row.note(Some(format!(
                "{key}: {}",
                entry.detail.as_deref().unwrap_or("no detail")
            )))
        });
    }
}
