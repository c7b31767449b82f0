//! What follows a request's first screen: each change, each report and each file, whole.

use super::summary::within_run;
use crate::core::base::store::json;

use crate::core::rstack::content::Difference;
use crate::core::rstack::evidence::{Output, TaskReport};
use crate::core::rstack::gates::GateDetails;
use crate::ui::{Page, Tone, text};

pub fn draw(page: &mut Page, details: &GateDetails) {
    // The changes come first, since they are what there is to judge.
    differences(page, &details.changes, |path, change| {
        format!("Since the last answer, {path} was {change}")
    });
    restore(page, &details.restore_diffs);
    if details.concerns.len() > super::summary::CONCERNS_SHOWN
        || details.concerns.iter().any(|concern| page.cuts(concern, 1))
    {
        page.heading("Every concern");
        quote_each(page, "Concerns", &details.concerns);
    }
    if let Some(code) = &details.code {
        super::code::draw_diff(page, code);
    }
    let evidence = &details.evidence;
    let hashed_file = |page: &mut Page, is_template| {
        if let Some(file) = details
            .file
            .as_ref()
            .filter(|file| file.is_template == is_template)
        {
            file_text(
                page,
                &file.path.to_string(),
                file.content.text.as_deref(),
                file.content.note.as_deref(),
            );
        }
    };
    hashed_file(page, false);
    for Output {
        path, text, note, ..
    } in evidence
        .pinned
        .files
        .iter()
        .chain(&evidence.unfinished.files)
    {
        file_text(page, path, text.as_deref(), note.as_deref());
    }
    for task in &evidence.tasks {
        report(page, task);
    }
    for attempt in evidence.attempts.iter().rev().skip(1) {
        page.heading(&format!("Why attempt {} failed", attempt.attempt));
        quote_each(page, "Builder", &attempt.summary);
        quote_each(page, "Validator", &attempt.issues);
    }
    hashed_file(page, true);
    what_the_summary_cut(page, details);
}

fn what_the_summary_cut(page: &mut Page, details: &GateDetails) {
    let request = &details.request;
    let reasons: Vec<_> = details
        .reason
        .iter()
        .chain(
            details
                .further_requests
                .iter()
                .map(|further| &further.reason),
        )
        .collect();
    if reasons.len() > 2 || reasons.iter().any(|reason| page.cuts(reason, 1)) {
        page.heading("Why it was asked for");
        quote_each(page, "Reason", reasons);
    }
    let answers = details.answers();
    if answers.len() > super::summary::HISTORY_SHOWN
        || request
            .comment()
            .into_iter()
            .chain(request.words())
            .any(|said| page.cuts(said, 1))
    {
        page.heading("Every earlier answer");
        for past in &answers {
            page.line(&super::summary::past_answer(past));
        }
    }
}

pub fn restore(page: &mut Page, diffs: &[Difference]) {
    differences(page, diffs, |path, change| {
        format!("{path} would be {change}")
    });
}

fn differences(page: &mut Page, all: &[Difference], heading: fn(&str, &str) -> String) {
    for Difference {
        path,
        change,
        diff,
        note,
    } in all
    {
        page.heading(&heading(within_run(path), &json::word(change)));
        if let Some(diff) = diff {
            page.diff(diff);
        }
        if let Some(note) = note {
            page.say(Tone::Warning, &format!("({note})"));
        }
    }
}

fn file_text(page: &mut Page, path: &str, text: Option<&str>, note: Option<&str>) {
    page.heading(within_run(path));
    if let Some(text) = text {
        page.quoted(text, |_| Tone::Plain);
    }
    if let Some(note) = note.or((text == Some("")).then_some("the file is empty")) {
        page.say(Tone::Warning, &format!("({note})"));
    }
}

fn report(page: &mut Page, task: &TaskReport) {
    page.heading(&format!("What was said of {}", task.task_id));
    quote_each(page, "Builder", &task.summary);
    quote_each(page, "Changed", &task.files_modified);
    quote_each(page, "Tests", &task.tests_run);
    quote_each(page, "Concerns", &task.concerns);
    quote_each(page, "Risks", &task.risks);
    quote_each(page, "Validator", task.verdict.iter().chain(&task.issues));
    quote_each(page, "Problem", &task.problems);
}

pub fn quote_each<'a>(
    page: &mut Page,
    mut label: &str,
    texts: impl IntoIterator<Item = &'a String>,
) {
    for text in texts {
        page.field(std::mem::take(&mut label), &text::escape_unsafe(text));
    }
}
