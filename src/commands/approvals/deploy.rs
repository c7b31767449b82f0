//! What an approver reads of a command, besides the command itself.

use crate::core::base::{js, words};
use crate::core::calls::EvaluatedCall;
use crate::core::calls::{AskersWord, Attachment, Work};
use crate::core::desk::requests::CallDetails;
use crate::ui::{Page, Tone, text};

const COMMITS_SHOWN: usize = 3;

/// What must be read before all else: that a deploy goes back, was rejected, or follows one that may still run.
pub fn draw_lead(page: &mut Page, call: &EvaluatedCall) {
    for caution in call.cautions() {
        page.say(Tone::Bad, &page.brief(&caution, 3));
    }
    if let Some(rejection) = call
        .log
        .request
        .ticket
        .as_ref()
        .and_then(|ticket| ticket.rejection.as_ref())
    {
        page.say(
            Tone::Bad,
            &page.brief(
                &format!("This commit was asked for before, and {rejection}"),
                3,
            ),
        );
    }
}

/// Draw the variables and attachments that an `exec` call is bound to.
pub fn draw_bound(page: &mut Page, work: &Work) {
    let Work::Exec {
        attachments, env, ..
    } = work
    else {
        return;
    };
    for (name, value) in env {
        let line = value.as_ref().map_or_else(
            || format!("unset {}", text::quote(name)),
            |value| format!("{}={}", text::quote(name), text::quote(value)),
        );
        page.exact(&line, usize::MAX, |_| Tone::Strong);
    }
    for Attachment { path, text, .. } in attachments {
        page.field(
            "Attached",
            &page.brief(
                &format!("{path}: {}", words::count(text.lines().count(), "line")),
                2,
            ),
        );
        // Terraform sums a plan up at its end.
        if let Some(sum) = text.lines().rfind(|line| line.starts_with("Plan: ")) {
            page.exact(sum, 2, |_| Tone::Warning);
        }
    }
}

pub fn draw_said(page: &mut Page, said: &AskersWord) {
    if said.is_empty() {
        return;
    }
    page.say(Tone::Faint, "By the asker's word only:");
    for (label, value) in [("  Branch", &said.branch), ("  Subject", &said.subject)] {
        if let Some(value) = value {
            page.field(label, &page.brief(value, 1));
        }
    }
    if let Some(job) = &said.job {
        page.path("  Job", &text::escape_unsafe(js::cut(job, 500)));
    }
    if let Some(last) = &said.last_ran {
        page.field(
            "  Since",
            &text::escape_unsafe(&format!(
                "{} since it last ran, at {}",
                words::count(said.commit_count, "commit"),
                js::cut(last, 7)
            )),
        );
    }
    for commit in said.commits.iter().take(COMMITS_SHOWN) {
        page.field("", &page.brief(&commit_in_words(commit), 1));
    }
}

pub fn draw_rest(page: &mut Page, details: &CallDetails) {
    let request = &details.call.log.request;
    for Attachment { path, text, .. } in request.call.work.attachments() {
        page.heading(path);
        page.quoted(text, |_| Tone::Plain);
        match details.attachment_diffs.get(path) {
            Some(diff) if diff.is_empty() => {
                page.line("It is the same as when this title last ran, by the asker's word.")
            }
            Some(diff) => {
                page.heading(&format!(
                    "How {path} differs from when this title last ran, by the asker's word"
                ));
                page.diff(diff);
            }
            None => {}
        }
    }
    if request.said.commits.len() > COMMITS_SHOWN {
        page.heading("The commits since it last ran, by the asker's word");
        for commit in &request.said.commits {
            page.indented(2, Tone::Plain, &commit_in_words(commit));
        }
    }
}

fn commit_in_words(line: &str) -> String {
    line.strip_prefix("< ")
        .map_or(line.to_owned(), |commit| format!("takes back {commit}"))
}
