//! A call, as an approver reads it.

use super::call_text::CallText;
use super::summary::status_tone;
use crate::commands::approvals::{deploy, stakes};
use crate::commands::attribution;
use crate::core::base::js;
use crate::core::base::store::json;
use crate::core::base::time::MINUTE;
use crate::core::base::words;
use crate::core::calls::{Call, EvaluatedCall, Work};
use crate::core::desk::requests::{CallDetails, CallFile, Request};
use crate::core::gate::Scene;
use crate::core::gate::Status;
use crate::ui::{Page, Tone, text};

const ANSWERS_SHOWN: usize = 10;
const FILES_SHOWN: usize = 5;

pub fn draw(page: &mut Page, details: &CallDetails) {
    let call = &details.call;
    let request = &details.request();
    let asked = &call.log.request;
    page.gap();
    deploy::draw_lead(page, call);
    page.say(Tone::Strong, &request.title());
    if let Some(at_stake) = asked.stakes() {
        stakes::draw(page, at_stake);
    }
    CallText::new(&asked.call.work, &details.files).draw_first(page, &asked.matched);
    stakes::draw_first_edits(page, &details.lost_edits);
    stakes::draw_scene(page, asked);
    draw_pins(page, &asked.call, FILES_SHOWN);
    deploy::draw_bound(page, &asked.call.work);
    if call.signers.is_some() || details.is_from_elsewhere {
        page.path("Place", &text::escape_unsafe(&asked.call.place));
    }
    cautions(page, details, call);
    if let Some(reason) = &asked.reason {
        page.field("Why", &page.brief(reason, 2));
    }
    deploy::draw_said(page, &asked.said);
    let session = asked
        .scene
        .as_ref()
        .and_then(Scene::session_id)
        .map(|id| format!(", in session {}", text::escape_unsafe(js::cut(id, 8))));
    let by = match &asked.call.work {
        Work::Tool { agent, .. } if details.is_in_home => agent,
        _ => &asked.by,
    };
    page.field(
        "Asked by",
        &format!(
            "{}, {}{}",
            page.brief(by, 1),
            asked.asked_at.local_minute(),
            session.unwrap_or_default()
        ),
    );
    status(page, request);
    let able = call.may_still();
    if call.state.needs_answer() && call.note().is_none() && !able.is_empty() {
        page.field("Who may", &page.brief(&able.join(", "), 2));
    }
    if !asked.call.rule.not_by.is_empty() {
        page.field("Not by", &page.brief(&asked.call.rule.not_by.join(", "), 2));
    }
    answers(page, call);
    super::summary::issuers(page, &details.issuers);

    if let Some(obstacle) = &request.obstacle() {
        page.toned_field("Problem", Tone::Bad, &page.brief(obstacle, 3));
    }
}

fn status(page: &mut Page, request: &Request) {
    page.toned_field(
        "Status",
        status_tone(request.status()),
        &format!(
            "{} (ref {})",
            request.state().describe(),
            request.reference()
        ),
    );
    if let Some(note) = &request.note() {
        page.field("", &page.brief(note, 2));
    }
}

fn cautions(page: &mut Page, details: &CallDetails, call: &EvaluatedCall) {
    if details.is_from_elsewhere {
        let caution = "that is where it would count, and is not the address that you gave";
        page.toned_field("", Tone::Warning, caution);
    }
    // A tool's stakes say what matters of that.
    let changed = Vec::from_iter(
        call.log
            .request
            .call
            .work
            .changes()
            .iter()
            .map(|file| &file.path),
    );
    if !changed.is_empty() {
        page.toned_field(
            "Warning",
            Tone::Warning,
            &page.brief(
                &format!(
                    "it runs with changes that are in no commit: {}",
                    words::first_few(&changed, FILES_SHOWN, ", ")
                ),
                3,
            ),
        );
    } else if call.log.request.is_dirty && call.log.request.stakes().is_none() {
        let caution = "the work tree had changes that are in no commit";
        page.toned_field("Warning", Tone::Warning, caution);
    }
    for warning in &details.warnings {
        page.toned_field("Warning", Tone::Warning, &page.brief(warning, 3));
    }
    notes(page, &details.files, FILES_SHOWN);
}

fn notes(page: &mut Page, files: &[CallFile], most: usize) {
    let noted = files
        .iter()
        .filter_map(|file| Some((&file.path, file.note.as_ref()?)));
    for (path, note) in noted.take(most) {
        let name = path.rsplit('/').next().unwrap_or(path);
        page.toned_field(
            "Note",
            Tone::Warning,
            &page.brief(&format!("{name}: {note}"), 2),
        );
    }
}

fn answers(page: &mut Page, call: &EvaluatedCall) {
    let mut label = "Answers";
    for answer in &call.answers[call.answers.len().saturating_sub(ANSWERS_SHOWN)..] {
        let said = answer
            .answer
            .fault
            .as_ref()
            .map(|fault| format!(", which does not count: {fault}"))
            .or(answer
                .answer
                .comment
                .as_ref()
                .map(|comment| format!(": {comment}")));
        let line = format!(
            "{} by {}{}",
            json::word(&Status::from(answer.answer.verdict)),
            attribution::name(&answer.answer.by, Some(answer.proof)),
            said.unwrap_or_default()
        );
        page.field(std::mem::take(&mut label), &page.brief(&line, 3));
    }
}

/// Whatever did not fit the first screen.
pub fn draw_rest(page: &mut Page, details: &CallDetails) {
    let call = &details.call;
    let asked = &call.log.request.call;
    let whole = CallText::new(&asked.work, &details.files);
    if !whole.fits(page) {
        page.heading("The whole call");
        whole.draw_whole(page);
    }
    if let Some(at_stake) = call.log.request.stakes() {
        stakes::draw_rest(page, at_stake);
    }
    stakes::draw_all_edits(page, &details.lost_edits);
    if details.files.len() > FILES_SHOWN {
        page.heading("All that it is bound to");
        draw_pins(page, asked, usize::MAX);
        notes(page, &details.files, usize::MAX);
    }
    if asked.work.changes().len() > FILES_SHOWN {
        page.heading("The files that differ from the commit");
        for file in asked.work.changes() {
            page.indented(2, Tone::Plain, &file.path);
        }
    }
    deploy::draw_rest(page, details);
    for CallFile { path, text, .. } in &details.files {
        if let Some(text) = text {
            page.heading(path);
            page.quoted(text, |_| Tone::Plain);
        }
    }
    if let Some(reason) = call
        .log
        .request
        .reason
        .as_ref()
        .filter(|reason| page.cuts(reason, 2))
    {
        page.heading("Why it was asked for");
        page.quoted(reason, |_| Tone::Plain);
    }
}

/// What few approvers need: the rule, the expiry, the digests, and the whole of the prompt.
pub fn draw_particulars(page: &mut Page, details: &CallDetails) {
    let log = &details.call.log;
    let asked = &log.request;
    page.field("Rule", &page.brief(&asked.call.rule.name, 1));
    if let Some(prompt) = asked
        .scene
        .as_ref()
        .and_then(|scene| scene.session.as_ref()?.prompt.as_ref())
    {
        page.field("Prompt", prompt);
    }
    if !details.call.is_over {
        page.field(
            "Effect",
            &format!(
                "{} It expires at {}.",
                CallDetails::EFFECT,
                asked.expires_at.local_minute()
            ),
        );
    }
    draw_digests(page, &asked.call);
    page.field("SHA-256", &log.sha256.to_string());
}

pub fn draw_digests(page: &mut Page, call: &Call) {
    if let Work::Exec { commit, files, .. } = &call.work {
        if let Some(commit) = commit {
            page.field("Commit", &page.brief(commit, 1));
        }
        for file in files {
            page.path("File", &text::escape_unsafe(&file.path));
            page.field("", &file.sha256.to_string());
        }
    }
}

pub fn draw_reminder(page: &mut Page, details: &CallDetails) {
    let asked = &details.call.log.request;
    deploy::draw_lead(page, &details.call);
    page.say(Tone::Strong, &page.brief(&asked.summary(), 2));
    if let Some(whereabouts) = asked.whereabouts() {
        page.say(Tone::Faint, &page.brief(&whereabouts, 3));
    }
    if let Some(at_stake) = asked.stakes() {
        stakes::draw(page, at_stake);
    }
    let whole = CallText::new(&asked.call.work, &details.files);
    if asked.matched.is_empty() {
        whole.draw_first(page, &[]);
    } else {
        whole.draw_matched(page, &asked.matched);
    }
}

pub fn how_long_rejected(call: &EvaluatedCall) -> String {
    format!(
        "A rejection also answers this same call until {}.",
        text::minute(Some(call.log.request.expires_at)),
    )
}

/// Draw the commit and the files that a command is pinned to.
fn draw_pins(page: &mut Page, call: &Call, most_files: usize) {
    if let Work::Exec { commit, files, .. } = &call.work {
        if let Some(commit) = commit {
            page.field("Commit", &text::escape_unsafe(js::cut(commit, 12)));
        }
        for file in files.iter().take(most_files) {
            page.path("File", &text::escape_unsafe(&file.path));
        }
        if files.len() > most_files {
            page.field(
                "",
                &format!("and {}", text::count(files.len() - most_files, "more file")),
            );
        }
    }
}

/// All that an approval for this many milliseconds would let run.
pub fn what_would_stand(call: &EvaluatedCall, length: i64) -> Option<String> {
    let length = if length % (60 * MINUTE) == 0 {
        text::count((length / (60 * MINUTE)) as usize, "hour")
    } else {
        text::count((length as usize).div_ceil(MINUTE as usize), "minute")
    };
    Some(format!(
        "For {length}, this session may also run, unasked on this branch: {}.",
        call.similar_calls()?
    ))
}
