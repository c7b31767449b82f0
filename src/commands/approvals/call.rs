//! A call, as an approver reads it.

use serde_json::Value;

use super::summary::status_tone;
use crate::commands::attribution;
use crate::core::base::store::json;
use crate::core::calls::{Call, Judged, Work};
use crate::core::desk::requests::{CallDossier, CallFile, Request};
use crate::core::gate::Status;
use crate::core::guard::agents;
use crate::ui::{Page, Tone, text};

/// What is longer than this has only its start on the first screen.
const FIRST_LINES: usize = 10;
const FIRST_BYTES: usize = 600;

pub fn draw(page: &mut Page, dossier: &CallDossier) {
    let call = &dossier.call;
    let request = &dossier.request();
    let asked = &call.thread.request;
    page.heading(&request.title());
    let whole = in_words(&asked.call.work, &dossier.files);
    let start = start_of(&whole);
    quote(page, start, dossier);
    if start.len() < whole.len() {
        page.say(
            Tone::Warning,
            &format!(
                "That is only its start: all {} follow.",
                text::count(whole.lines().count(), "line")
            ),
        );
    }
    place(page, &asked.call);
    if call.signers.is_some() || dossier.is_from_elsewhere {
        page.path("Place", &text::defuse(&asked.call.place));
    }
    cautions(page, dossier, call);
    if let Some(reason) = &asked.reason {
        page.field("Why", &page.brief(reason, 2));
    }
    page.field(
        "Asked by",
        &format!(
            "{}, {} UTC",
            page.brief(&asked.by, 1),
            text::minute(Some(asked.asked_at))
        ),
    );
    status(page, request);
    if !asked.call.rule.not_by.is_empty() {
        page.field("Not by", &page.brief(&asked.call.rule.not_by.join(", "), 2));
    }
    answers(page, call);
    if !call.is_over {
        page.toned_field(
            "Effect",
            Tone::Strong,
            &format!(
                "{} It expires at {} UTC.",
                CallDossier::EFFECT,
                text::minute(Some(asked.expires_at))
            ),
        );
    }
    page.field("SHA-256", &call.thread.sha256.to_string());
    if let Some(obstacle) = &request.obstacle {
        page.toned_field("Problem", Tone::Bad, &page.brief(obstacle, 3));
    }
}

fn status(page: &mut Page, request: &Request) {
    let waiting = if request.is_blocking() {
        ", and its caller waits"
    } else {
        ""
    };
    page.toned_field(
        "Status",
        status_tone(request.status()),
        &format!(
            "{}{waiting} (ref {})",
            json::word(&request.status()),
            request.reference
        ),
    );
    if let Some(note) = &request.note {
        page.field("", &page.brief(note, 2));
    }
}

fn cautions(page: &mut Page, dossier: &CallDossier, call: &Judged) {
    if dossier.is_from_elsewhere {
        let caution = "that is where it would count, and is not the address that you gave";
        page.toned_field("", Tone::Warning, caution);
    }
    if call.thread.request.is_dirty {
        let caution = "the work tree had changes that are in no commit";
        page.toned_field("Warning", Tone::Warning, caution);
    }
    for CallFile { path, note, .. } in &dossier.files {
        if let Some(note) = note {
            let name = path.rsplit('/').next().unwrap_or(path);
            let caution = page.brief(&format!("{name}: {note}"), 2);
            page.toned_field("Note", Tone::Warning, &caution);
        }
    }
}

fn answers(page: &mut Page, call: &Judged) {
    let mut label = "Answers";
    for answer in &call.answers[call.answers.len().saturating_sub(FIRST_LINES)..] {
        let said = answer
            .fault
            .as_ref()
            .map(|fault| format!(", which does not count: {fault}"))
            .or(answer
                .comment
                .as_ref()
                .map(|comment| format!(": {comment}")));
        let line = format!(
            "{} by {}{}",
            json::word(&Status::from(answer.verdict)),
            attribution::name(&answer.by, Some(answer.proof)),
            said.unwrap_or_default()
        );
        page.field(std::mem::take(&mut label), &page.brief(&line, 3));
    }
}

/// Whatever did not fit the first screen.
pub fn draw_rest(page: &mut Page, dossier: &CallDossier) {
    let call = &dossier.call;
    let whole = in_words(&call.thread.request.call.work, &dossier.files);
    if start_of(&whole).len() < whole.len() {
        page.heading("The whole call");
        quote(page, &whole, dossier);
    }
    for CallFile { path, text, .. } in &dossier.files {
        if let Some(text) = text {
            page.heading(path);
            page.quoted(text, |_| Tone::Plain);
        }
    }
    if let Some(reason) = call
        .thread
        .request
        .reason
        .as_ref()
        .filter(|reason| page.cuts(reason, 2))
    {
        page.heading("Why it was asked for");
        page.quoted(reason, |_| Tone::Plain);
    }
}

/// Where it would run, and on what.
pub fn place(page: &mut Page, call: &Call) {
    page.path("Folder", &text::defuse(&call.folder));
    if let Work::Exec { commit, files, .. } = &call.work {
        if let Some(commit) = commit {
            page.field("Commit", &page.brief(commit, 1));
        }
        for file in files {
            page.path("File", &text::defuse(&file.path));
            page.field("", &file.sha256.to_string());
        }
    }
}

/// All that the work is bound to: a command line, or a tool's command or diff and then the rest of
/// its input.
pub fn in_words(work: &Work, files: &[CallFile]) -> String {
    let (tool, input) = match work {
        Work::Exec { args, .. } => {
            return args
                .iter()
                .map(|word| text::quote(word))
                .collect::<Vec<_>>()
                .join(" ");
        }
        Work::Tool { tool, input, .. } => (tool, input),
    };
    let mut lines = Vec::new();
    let shown = agents::main_keys(tool, input);
    match agents::script(tool, input) {
        Some(script) => lines.push(script.trim_end_matches('\n').replace('\r', "\\r")),
        None => lines.push(format!("tool {}", text::defuse(tool))),
    }
    for CallFile { path, diff, .. } in files {
        lines.push(format!("file {}", text::defuse(path)));
        lines.extend(
            diff.iter()
                .flat_map(|diff| diff.split_terminator('\n').skip(2))
                .map(String::from),
        );
    }
    match input {
        Value::Object(fields) => lines.extend(
            fields
                .iter()
                .filter(|(key, _)| !shown.contains(&key.as_str()))
                .map(|(key, value)| format!("{}: {}", json::compact(key), json::pretty(value))),
        ),
        Value::String(_) if agents::script(tool, input).is_some() => {}
        other => lines.push(json::pretty(other)),
    }
    lines.join("\n")
}

fn start_of(whole: &str) -> &str {
    let end = whole
        .match_indices('\n')
        .nth(FIRST_LINES - 1)
        .map_or(whole.len(), |(at, _)| at);
    &whole[..whole.floor_char_boundary(end.min(FIRST_BYTES))]
}

fn quote(page: &mut Page, words: &str, dossier: &CallDossier) {
    if words.starts_with("*** Begin Patch") || dossier.files.iter().any(|file| file.diff.is_some())
    {
        page.diff(words)
    } else {
        page.quoted(words, |_| Tone::Strong)
    }
}
