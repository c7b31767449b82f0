//! What a call would lose, and the circumstances that it is made in.

use std::path::Path;

use crate::core::base::store::json;
use crate::core::base::{js, words};
use crate::core::calls::CallRequest;
use crate::core::desk::requests::CallFile;
use crate::core::gate::Stakes;
use crate::ui::{Page, Tone, text};

/// The first screen names this many of the files, and as many commits.
const NAMED: usize = 3;
const EDIT_ROWS: usize = 6;

pub fn draw(page: &mut Page, stakes: &Stakes) {
    for sentence in stakes.summary.iter().take(NAMED) {
        page.say(Tone::Bad, &page.brief(sentence, 4));
    }
    if !stakes.context.is_empty() && stakes.summary.is_empty() {
        let parts = Vec::from_iter(
            stakes
                .context
                .iter()
                .map(|(key, value)| format!("{} {value}", key.replace('_', " "))),
        );
        let acts = if stakes.likely.is_empty() {
            "Acts"
        } else {
            "Likely acts"
        };
        page.say(
            Tone::Bad,
            &page.brief(&format!("{acts} in {}", parts.join(", ")), 4),
        );
    }
    let unnamed: Vec<_> = stakes.unnamed_files().collect();
    if !unnamed.is_empty() {
        let more = if unnamed.len() > NAMED { ", …" } else { "" };
        let names = Vec::from_iter(unnamed.iter().take(NAMED).map(|path| path.as_str())).join(", ");
        page.indented(2, Tone::Plain, &page.brief(&format!("{names}{more}"), 2));
    }
    for commit in stakes.commits.iter().take(NAMED) {
        page.indented(
            2,
            Tone::Plain,
            &page.brief(
                &format!(
                    "{} {} ({})",
                    js::cut(&commit.id, 7),
                    commit.subject,
                    commit.author
                ),
                1,
            ),
        );
    }
    if let Some(why) = stakes.doubts.first() {
        page.say(
            Tone::Warning,
            &page.brief(&format!("Cannot tell all that is at stake: {why}."), 4),
        );
    }
    match (stakes.keeps_copy, stakes.file_count + stakes.commits.len()) {
        (true, _) if stakes.known && !stakes.context.contains_key("remote") => {
            page.say(Tone::Good, "`rstackctl undo` can bring it back.")
        }
        (true, _) => page.say(
            Tone::Warning,
            "`rstackctl undo` can bring back only what is listed.",
        ),
        (false, 0) => {}
        (false, _) if stakes.files.iter().any(|file| file.is_saved) => {
            let unsaved = Vec::from_iter(
                stakes
                    .files
                    .iter()
                    .filter(|file| !file.is_saved)
                    .map(|file| file.path.as_str()),
            );
            page.say(
                Tone::Bad,
                &page.brief(
                    &format!(
                        "No copy will be kept of {}.",
                        words::first_few(&unsaved, NAMED, ", ")
                    ),
                    2,
                ),
            );
        }
        (false, _) => page.say(Tone::Bad, "No copy will be kept."),
    }
}

/// Whatever the first screen had no room for.
pub fn draw_rest(page: &mut Page, stakes: &Stakes) {
    if stakes.file_count <= NAMED && stakes.commits.len() <= NAMED && stakes.summary.len() <= NAMED
    {
        return;
    }
    page.heading("All that is at stake");
    for sentence in stakes.summary.iter().skip(NAMED) {
        page.line(sentence);
    }
    for file in &stakes.files {
        let mark = if file.is_saved { "" } else { " (not saved)" };
        page.field(
            &json::word(&file.state),
            &format!("{}{mark}", text::escape_unsafe(&file.path)),
        );
    }
    if stakes.file_count > stakes.files.len() {
        page.field(
            "",
            &format!(
                "and {}",
                words::count(stakes.file_count - stakes.files.len(), "more file")
            ),
        );
    }
    for commit in &stakes.commits {
        page.field(
            js::cut(&commit.id, 7),
            &text::escape_unsafe(&format!("{} ({})", commit.subject, commit.author)),
        );
    }
}

/// The changed lines of these diffs, under each file's name.
fn changed_lines(edits: &[CallFile]) -> Vec<String> {
    let mut lines = Vec::new();
    for edit @ CallFile { diff, .. } in edits {
        lines.push(format!("@ {}", name_of(edit)));
        let hunks = diff.iter().flat_map(|diff| diff.lines().skip(2));
        lines.extend(
            hunks
                .filter(|line| line.starts_with(['-', '+']))
                .map(String::from),
        );
    }
    lines
}

fn name_of(CallFile { path, note, .. }: &CallFile) -> String {
    note.as_ref()
        .map_or(path.clone(), |note| format!("{path}, {note}"))
}

pub fn draw_first_edits(page: &mut Page, edits: &[CallFile]) {
    let lines = changed_lines(edits);
    for line in lines.iter().take(EDIT_ROWS) {
        page.clipped(2, Tone::for_diff_line(line), &line.replace('\t', "    "));
    }
    if lines.len() > EDIT_ROWS {
        page.indented(
            2,
            Tone::Faint,
            &format!("and {}", words::count(lines.len() - EDIT_ROWS, "more line")),
        );
    }
}

/// The whole diffs, if the first screen had no room for them.
pub fn draw_all_edits(page: &mut Page, edits: &[CallFile]) {
    let lines = changed_lines(edits);
    if lines.len() <= EDIT_ROWS && !lines.iter().any(|line| page.cuts(line, 1)) {
        return;
    }
    for edit @ CallFile { diff, .. } in edits {
        page.heading(&format!("Your edits to {}", name_of(edit)));
        page.diff(diff.as_deref().unwrap_or_default());
    }
}

/// Draw where a call would run, and the prompt that led to it.
pub fn draw_scene(page: &mut Page, asked: &CallRequest) {
    let scene = asked.scene.clone().unwrap_or_default();
    let folder = &asked.call.folder;
    let branch = scene
        .branch
        .map(|branch| format!(", on {}", page.brief(&branch, 1)));
    page.path(
        "In",
        &format!(
            "{}{}",
            text::escape_unsafe(folder),
            branch.unwrap_or_default()
        ),
    );
    match (&scene.checkout, &scene.repository) {
        (Some(checkout), _) if !Path::new(folder).starts_with(checkout) => {
            page.path("Acts in", &text::escape_unsafe(checkout))
        }
        (None, Some(repository)) => page.path("From", &text::escape_unsafe(repository)),
        _ => {}
    }
    if let Some(prompt) = scene.session.and_then(|session| session.prompt) {
        page.field("Prompt", &page.brief(&prompt.replace('\n', " "), 1));
    }
}
