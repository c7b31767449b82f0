//! An item as a line of chat.

use super::Notice;
use crate::core::base::js;
use crate::core::base::remedy::Remedy;
use crate::ui::text::defuse;

const STORED_CHARS: usize = 300;

/// The detail is left out: it can quote a command, and a command can hold a secret.
pub fn text(notice: &Notice) -> String {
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
    // Countersigning a decision repeats its answer.
    if let Some(next) = &located.row.next
        && !matches!(item.remedy, Some(Remedy::Countersign { .. }))
    {
        text += &format!("\n{}", inert(&next.to_read_first().spell(None)));
    }
    text
}

/// Stored text as a code span, in which Slack and Discord find no mention, link label or emphasis.
fn inert(stored: &str) -> String {
    let text = defuse(js::cut(stored, STORED_CHARS))
        .replace('`', "'")
        .replace('@', "＠");
    format!(
        "`{}`",
        text.replace('&', "&amp;")
            .replace('<', "&lt;")
            .replace('>', "&gt;")
    )
}
