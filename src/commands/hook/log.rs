//! `hook log`

use schemars::JsonSchema;
use serde::Serialize;

use crate::commands::{environment, examples, parse_time};
use crate::core::base::js;
use crate::core::base::store::json;
use crate::core::base::time::Time;
use crate::core::guard::log::{CallOutcome, LoggedCall};
use crate::core::mask::{Masker, Syntax};
use crate::ui::{Page, Reply, Result, Tone, View, text};

/// Show what your agents did, oldest first
///
/// Each call that a rule matched is here, with its text and how it ended: denied, rejected,
/// unanswered, approved, standing (an earlier approval covered it), harmless, kept (it passed once
/// its losses were saved, or is marked "no copy" if they could not be listed) or excepted. Only you can read the log, and
/// it keeps the latest 4 to 8 MiB.
#[derive(clap::Args)]
#[command(after_help = examples(&["hook log --since 2h"]))]
pub struct LogArgs {
    /// Only from this time on: a length of time such as 2h, or a date
    #[arg(long, value_name = "D", value_parser = parse_time)]
    since: Option<Time>,
    /// Only this session: its id, or the start of that
    #[arg(long, value_name = "ID")]
    session: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct HookLog {
    calls: Vec<LoggedCall>,
}

pub fn run(LogArgs { since, session }: LogArgs) -> Result<Reply> {
    let mut calls = LoggedCall::all(&environment::user_state()?)?;
    calls.retain(|call| {
        Some(call.at) >= since
            && session.as_ref().is_none_or(|start| {
                call.session
                    .as_ref()
                    .is_some_and(|id| id.starts_with(start))
            })
    });
    // A line from before format 4 was logged with its secrets.
    for call in &mut calls {
        call.text = Masker::default().mask(&call.text, Syntax::Shell);
    }
    Ok(Reply::new(HookLog { calls }))
}

impl View for HookLog {
    fn render(&self, page: &mut Page) {
        page.allow_pager();
        if self.calls.is_empty() {
            return page.line("No call has matched a rule.");
        }
        let mut heading = String::new();
        for call in &self.calls {
            let session = call
                .session
                .as_ref()
                .map(|id| format!(", session {}", js::cut(id, 8)))
                .unwrap_or_default();
            let own = format!("{} in {}{session}", call.agent.name(), call.folder);
            if own != heading {
                page.heading(&own);
                heading = own;
            }
            let tone = match call.outcome {
                CallOutcome::Denied | CallOutcome::Rejected => Tone::Bad,
                CallOutcome::Unanswered => Tone::Warning,
                _ => Tone::Plain,
            };
            let reference = match &call.reference {
                Some(reference) => reference,
                None if call.outcome == CallOutcome::Kept => "no copy",
                None => "",
            };
            page.unwrapped(
                0,
                tone,
                &format!(
                    "{}  {:10}  {reference:12}  {}",
                    text::minute(Some(call.at)),
                    json::word(&call.outcome),
                    js::cut(&call.text, 200)
                ),
            );
        }
    }
}
