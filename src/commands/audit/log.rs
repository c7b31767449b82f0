//! `audit log`

use std::collections::HashMap;

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

use super::latest::Latest;
use crate::commands::context::Context;
use crate::commands::listing::{self, Coverage, Located};
use crate::commands::options::RemoteOption;
use crate::commands::{attribution, examples, parse_time};
use crate::core::base::error::Code;
use crate::core::base::js;
use crate::core::base::store::json;
use crate::core::base::time::Time;
use crate::core::desk::audit::{self, TimelineEntry};
use crate::core::gate::same_name;
use crate::core::rstack::kind::Kind;
use crate::core::trust::journal::Outcome;
use crate::ui::Column::{Optional, Prose, Run, Whole};
use crate::ui::{Cell, CommandError, Page, Reply, Result, Row, Tone, View, text};

/// Show who approved, rejected, decided, resumed, restored and was refused, oldest first
///
/// It is one timeline from our journal and RStack's own files, with each act once. It reports what
/// the files say; `audit verify` says whether they can be believed. A narrow screen cuts long entries
/// short, and a pipe never does.
#[derive(clap::Args)]
#[command(after_help = examples(&[
    "audit log --since 7d --actor ada",
    "audit log --csv > audit.csv", "audit log --latest --remote origin",
]))]
pub struct LogArgs {
    /// Only from this time on: a date or a time, local unless it names a zone, or a length of time
    /// such as 7d
    #[arg(long, value_name = "T", value_parser = parse_time)]
    since: Option<Time>,

    /// Only before this time, given in the same ways
    #[arg(long, value_name = "T", value_parser = parse_time)]
    until: Option<Time>,

    /// Only this person's acts
    #[arg(long, value_name = "NAME")]
    actor: Option<String>,

    /// Only what last ran under each title of `exec`: its commit, its approvers and how it ended
    #[arg(long, conflicts_with_all = ["since", "until", "actor", "csv", "run"])]
    latest: bool,

    /// Print CSV that is safe to open in a spreadsheet
    #[arg(long)]
    csv: bool,

    #[command(flatten)]
    coverage: Coverage,
    #[command(flatten)]
    pub remote: RemoteOption,
}

/// On a narrower screen, each entry takes one or two lines.
const TABLE_WIDTH: usize = 118;

#[derive(Serialize, JsonSchema)]
pub struct Timeline {
    entries: Vec<Located<TimelineEntry>>,
    #[serde(skip)]
    as_csv: bool,
    #[serde(skip)]
    has_remote: bool,
}

/// What `log` prints, without `--latest` and with it.
#[derive(Serialize, JsonSchema)]
#[serde(untagged)]
pub enum Log {
    Timeline(Timeline),
    Latest(Latest),
}

pub fn run(context: &Context, args: LogArgs) -> Result<Reply> {
    if args.latest {
        return Ok(Reply::new(Log::Latest(Latest::read(
            context,
            &args.coverage,
        )?)));
    }
    if args.csv && context.ui.json {
        return Err(
            CommandError::new(Code::Usage, "--csv and --json are two different formats")
                .hint("pass one of them"),
        );
    }
    let timelines = args.coverage.survey_places(
        context,
        &args.coverage.places(context)?,
        None,
        |visit| audit::timeline(visit.snapshot, visit.run_filter),
        audit::timeline_of_remote,
    )?;
    let mut entries = Vec::new();
    for (origin, timeline) in timelines {
        entries.extend(timeline.into_iter().map(|entry| origin.locate(entry)));
    }
    let is_by = |entry: &TimelineEntry, name: &String| {
        entry
            .actor
            .as_ref()
            .is_some_and(|actor| same_name(actor, name))
    };
    entries.retain(|entry| {
        entry.row.ts >= args.since
            && args
                .until
                .is_none_or(|until| entry.row.ts.is_some_and(|ts| ts < until))
            && args
                .actor
                .as_ref()
                .is_none_or(|name| is_by(&entry.row, name))
    });
    entries.sort_by_key(|entry| entry.row.ts);
    Ok(Reply::new(Log::Timeline(Timeline {
        entries,
        as_csv: args.csv,
        has_remote: context.scope.remote.is_some(),
    })))
}

impl Timeline {
    fn to_csv(&self) -> csv::Result<Vec<u8>> {
        let mut csv = csv::WriterBuilder::new()
            .quote_style(csv::QuoteStyle::Always)
            .from_writer(Vec::new());
        let names = [
            "ts",
            "actor",
            "action",
            "outcome",
            "run_id",
            "target",
            "detail",
            "path",
            "project",
            "sha256",
            "proof",
            "seq",
            "policy_sha256",
            "told",
        ];
        let of_calls: &[_] = if self.has_remote {
            &[
                "title",
                "reason",
                "repository",
                "commit",
                "quorum",
                "approvers",
            ]
        } else {
            &[]
        };
        // A column never moves, since a spreadsheet or a script may go by its place.
        let later: &[_] = if self.has_remote {
            &["evidence_sha256", "job", "env", "by_asker"]
        } else {
            &["commit", "evidence_sha256", "job", "env", "by_asker"]
        };
        let names = [&names, of_calls, later].concat();
        csv.write_record(&names)?;
        for entry in &self.entries {
            let fields = serde_json::to_value(entry).expect("our types serialise");
            csv.write_record(
                names
                    .iter()
                    .map(|name| text::spreadsheet_cell(&cell(&fields[name]))),
            )?;
        }
        csv.into_inner().map_err(|error| error.into_error().into())
    }
}

/// A value of the JSON output, as one cell.
fn cell(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        Value::Array(items) => Vec::from_iter(items.iter().map(cell)).join(", "),
        Value::Object(fields) => Vec::from_iter(fields.values().map(cell)).join(": "),
        other => other.to_string(),
    }
}

impl View for Log {
    fn render(&self, page: &mut Page) {
        match self {
            Self::Timeline(timeline) => timeline.draw(page),
            Self::Latest(latest) => latest.draw(page),
        }
    }
}

impl Timeline {
    fn draw(&self, page: &mut Page) {
        if self.as_csv {
            return page.verbatim(&String::from_utf8_lossy(
                &self.to_csv().expect("writing to memory cannot fail"),
            ));
        }
        page.allow_pager();
        if page.quoted_width() < TABLE_WIDTH && !self.entries.is_empty() {
            for entry in &self.entries {
                draw_briefly(page, &entry.row);
            }
            return;
        }
        let columns = [
            Whole("WHEN"),
            Prose("WHO"),
            Whole("PROOF"),
            Prose("ACTION"),
            Whole("OUTCOME"),
            Run,
            Optional("SEQ"),
            Optional("SHA-256"),
        ];
        let mut policies = HashMap::new();
        let mut is_under_new_policy = |entry: &Located<TimelineEntry>| {
            let Some(policy) = entry.row.policy_sha256.clone() else {
                return false;
            };
            policies
                .insert(entry.project.clone(), policy.clone())
                .is_some_and(|earlier| earlier != policy)
        };
        let rows: Vec<_> = self
            .entries
            .iter()
            .map(|entry| entry.with((&entry.row, is_under_new_policy(entry))))
            .collect();
        listing::draw(
            page,
            &rows,
            &columns,
            "Nothing is on record.",
            |(entry, is_under_new_policy)| row(entry, *is_under_new_policy),
        );
    }
}

fn row(entry: &TimelineEntry, is_under_new_policy: bool) -> Row {
    let target = entry
        .target
        .as_deref()
        .map(|target| Kind::parse(target).short_name());
    let about: Vec<_> = target.into_iter().chain(about(entry)).collect();
    let told = entry
        .told
        .as_ref()
        .map(|told| format!("told {}: {}", told.task_id, told.text));
    Row::new([
        Cell::plain(text::minute(entry.ts)),
        Cell::maybe(entry.actor.as_ref()),
        attribution::cell(entry.proof),
        Cell::word(&entry.action),
        Cell::word(&entry.outcome).toned(tone(entry.outcome)),
        Cell::maybe(entry.run_id.as_ref()),
        Cell::maybe(entry.seq),
        Cell::maybe(entry.sha256.as_ref().map(|digest| js::cut(digest, 12))),
    ])
    .note(Some(about.join(": ")))
    .note(told)
    .note(is_under_new_policy.then_some("policy.json had changed since the act before"))
}

fn draw_briefly(page: &mut Page, entry: &TimelineEntry) {
    let mut parts = vec![text::minute(entry.ts)];
    parts.extend(
        entry
            .actor
            .as_ref()
            .map(|name| attribution::name(name, entry.proof)),
    );
    parts.push(json::word(&entry.action));
    parts.extend(
        matches!(entry.outcome, Outcome::Refused | Outcome::Interrupted)
            .then(|| format!("({})", json::word(&entry.outcome))),
    );
    parts.extend(
        entry
            .target
            .as_deref()
            .map(|target| Kind::parse(target).short_name()),
    );
    page.clipped(0, tone(entry.outcome), &parts.join("  "));
    let run = entry
        .run_id
        .as_ref()
        .map(|run| format!("in {}", page.run_name(run)));
    let about: Vec<_> = run.into_iter().chain(about(entry)).collect();
    if !about.is_empty() {
        page.clipped(2, Tone::Faint, &about.join(": "));
    }
}

/// What is said of an entry beneath its row. A call's job and variables are said once, with its request.
fn about(entry: &TimelineEntry) -> Option<String> {
    let mut parts = Vec::from_iter(entry.detail.clone());
    parts.extend(entry.by_asker.then(|| "approved by the asker".to_owned()));
    parts.extend(
        entry
            .commit
            .as_ref()
            .map(|commit| format!("commit {}", js::cut(commit, 7))),
    );
    if let Some(call) = entry
        .call
        .as_ref()
        .filter(|_| entry.outcome == Outcome::Requested)
    {
        parts.extend(call.env.iter().chain(&call.job).cloned());
    }
    (!parts.is_empty()).then(|| parts.join("; "))
}

fn tone(outcome: Outcome) -> Tone {
    match outcome {
        Outcome::Done => Tone::Good,
        Outcome::Refused | Outcome::Interrupted => Tone::Bad,
        Outcome::Requested | Outcome::Noted => Tone::Plain,
    }
}
