//! An item as a line of chat.

use clap::ValueEnum;
use std::path::PathBuf;

use super::Notice;
use crate::core::base::js;
use crate::core::base::remedy::Remedy;
use crate::core::calls::{EvaluatedCall, Work};
use crate::core::guard::agents::ToolCall;
use crate::core::mask::Masker;
use crate::ui::CommandLine;
use crate::ui::text::{escape_unsafe, quote};

const STORED_CHARS: usize = 300;

/// The item's own detail is left out: it can quote a command, and a command can hold a secret.
pub fn text(notice: &Notice, format: Format) -> String {
    let inert = |stored: &str| inert(stored, format);
    let located = &notice.item;
    let item = &notice.item.row.row;
    let lead = match (notice.reminder, item.blocking) {
        (true, _) => "Still waiting",
        (false, true) => "Blocking",
        (false, false) => "Waiting",
    };
    let mut text = format!(
        "{lead} in {}: {}",
        inert(located.project.rsplit('/').next().unwrap_or_default()),
        inert(&item.title)
    );
    if let Some(run) = &item.run_id {
        text += &format!(" ({})", inert(run.as_str()));
    }
    for detail in &notice.details {
        text += &format!("\n{}", inert(detail));
    }
    // Countersigning a decision repeats its answer.
    if let Some(next) = &located.row.next
        && !matches!(item.remedy, Some(Remedy::Countersign { .. }))
    {
        text += &command(next, format);
    }
    text
}

/// How a call of `exec --notify` ended, with the command that shows it.
pub fn outcome(call: &EvaluatedCall, how: &str, show: &CommandLine, format: Format) -> String {
    let request = &call.log.request;
    let commit = request
        .call
        .work
        .commit()
        .map(|commit| format!(" at {}", inert(js::cut(commit, 7), format)))
        .unwrap_or_default();
    format!(
        "{}{commit}: {}{}",
        inert(&request.summary(), format),
        inert(how, format),
        command(show, format)
    )
}

/// A line with a command that can be pasted. A backtick would end its code span, so such a command is left out.
fn command(command: &CommandLine, format: Format) -> String {
    let text = command.with_show_for_approve().to_text(None);
    if text.contains('`') || text.len() > 1000 {
        String::new()
    } else {
        format!("\n{}", code_span(&text, format))
    }
}

/// Stored text as a code span, in which Slack and Discord find no mention, link label or emphasis.
fn inert(stored: &str, format: Format) -> String {
    let text = escape_unsafe(
        stored
            .get(..stored.floor_char_boundary(8 * STORED_CHARS))
            .unwrap_or_default(),
    );
    let text = js::cut(&text, STORED_CHARS);
    if format == Format::Text {
        text.to_owned()
    } else {
        code_span(&text.replace('`', "'").replace('@', "＠"), format)
    }
}

fn code_span(text: &str, format: Format) -> String {
    let span = format!("`{text}`");
    match format {
        Format::Slack => span
            .replace('&', "&amp;")
            .replace('<', "&lt;")
            .replace('>', "&gt;"),
        Format::Discord => span,
        Format::Text => text.to_owned(),
    }
}

/// A call's cautions and, under `--details`, its command and what is at stake. It has nothing that would be written to a file.
pub fn details(call: &EvaluatedCall, with_command: bool) -> Vec<String> {
    if !with_command {
        return call.cautions();
    }
    let request = &call.log.request;
    let command = match &request.call.work {
        Work::Exec { args, .. } => Vec::from_iter(args.iter().map(|word| quote(word))).join(" "),
        Work::Tool { tool, input, .. } => {
            ToolCall::new(tool.clone(), input.text(), PathBuf::from("/"))
                .ok()
                .filter(|call| !call.actions.is_empty())
                .map_or(tool.clone(), |call| call.text(&mut Masker::default()))
        }
    };
    let stakes = request
        .stakes()
        .map(|stakes| stakes.summary.join(". "))
        .filter(|summary| !summary.is_empty());
    call.cautions()
        .into_iter()
        .chain([command])
        .chain(stakes)
        .collect()
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Format {
    Slack,
    Discord,
    /// Plain text, as for ntfy
    Text,
}
