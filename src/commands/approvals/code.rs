//! A run's code on a request's screens: its counts first, and then its diff.

use crate::core::base::js;
use crate::core::base::store::json;
use crate::core::rstack::code_history::{CodeHistory, Since};
use crate::ui::{Page, Tone, text};

/// Which code a release covers.
pub fn draw_state(page: &mut Page, code: Option<&CodeHistory>) {
    let state = match code.map(|code| (&code.commit, code.uncommitted)) {
        None => "every file outside .rstack, as it is now".to_owned(),
        Some((None, _)) => "the work tree, which has no commit yet".to_owned(),
        Some((Some(commit), 0)) => format!("commit {commit}"),
        Some((Some(commit), files)) => format!(
            "{} on top of commit {commit}",
            text::count(files, "uncommitted file")
        ),
    };
    page.field("Code", &page.brief(&state, 1));
}

pub fn draw_counts(page: &mut Page, code: &CodeHistory) {
    if code.changed.is_empty() {
        return page.field("Changed", &format!("no code {}", since(code)));
    }
    let [added, removed] = code.count_lines();
    let hidden = match code.not_shown.len() {
        0 => String::new(),
        files => format!(", {files} not shown in full"),
    };
    page.field(
        "Changed",
        &format!(
            "{} (+{added} -{removed}{hidden}) {}",
            text::count(code.changed.len(), "file"),
            since(code)
        ),
    );
    for (lead, tone, files) in [
        ("reported", Tone::Plain, &(&code.changed - &code.unreported)),
        ("reported by no task", Tone::Warning, &code.unreported),
        (
            "uncommitted before the run",
            Tone::Warning,
            &code.uncommitted_before,
        ),
    ] {
        if !files.is_empty() {
            let names = Vec::from_iter(files.iter().map(String::as_str)).join(", ");
            page.toned_field(
                "",
                tone,
                &page.brief(&format!("{} {lead}: {names}", files.len()), 1),
            );
        }
    }
}

pub fn draw_diff(page: &mut Page, code: &CodeHistory) {
    if code.files.is_empty() {
        return;
    }
    page.heading(&format!("The code {}", since(code)));
    for file in &code.files {
        let unreported = if code.unreported.contains(&file.path) {
            ", which no task reported"
        } else {
            ""
        };
        page.gap();
        page.say(
            Tone::Strong,
            &format!("{} was {}{unreported}", file.path, json::word(&file.change)),
        );
        match (&file.diff, &file.note) {
            (None, Some(why)) => page.say(Tone::Warning, &format!("(not shown: {why})")),
            (_, Some(note)) => page.say(Tone::Warning, &format!("({note})")),
            _ => {}
        }
        page.diff(file.diff.as_deref().unwrap_or_default());
    }
}

fn since(code: &CodeHistory) -> String {
    match (&code.base, code.since) {
        (_, Since::LastAnswer) => "since the last answer".to_owned(),
        (None, _) => "in all, as no commit is older than the run".to_owned(),
        (Some(base), _) if code.base_is_inferred => {
            format!("since {}, inferred from its date", js::cut(base, 7))
        }
        (Some(base), _) => format!("since {}, where the run began", js::cut(base, 7)),
    }
}
