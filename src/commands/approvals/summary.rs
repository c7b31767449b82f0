//! A request's first screen, for `show`, for the confirmation, and for `review`.

use indexmap::{IndexMap, IndexSet};

use super::full_text::within_run;
use crate::commands::proof;
use crate::core::checkpoints::{ChangeKind, FileChange, RestorePreview};
use crate::core::evidence::{Evidence, TaskReport};
use crate::core::gate::Kind;
use crate::core::journal::Told;
use crate::core::js;
use crate::core::records::queue::FurtherRequest;
use crate::core::requests::{Dossier, PastAnswer, Status};
use crate::core::store::json;
use crate::ui::{Page, Tone, text};

/// How much of one thing that an agent wrote is shown here, so that it cannot push the facts off the screen.
const BRIEF_CHARS: usize = 136;
pub const HISTORY_SHOWN: usize = 2;
const ATTEMPTS_SHOWN: usize = 3;

pub fn status_tone(status: Status) -> Tone {
    match status {
        Status::Pending => Tone::Warning,
        Status::Approved => Tone::Good,
        Status::Changed | Status::Untrusted => Tone::Bad,
        Status::Rejected | Status::Consumed => Tone::Faint,
    }
}

pub fn draw(page: &mut Page, dossier: &Dossier) {
    request(page, dossier);
    page.toned_field("Effect", Tone::Strong, &dossier.effect);
    if let Some(preview) = &dossier.restore {
        restore(page, preview);
    }
    if dossier.approval.run_id.is_some() && !dossier.approval.kind.is_restore() {
        work(page, dossier);
    }
    binding(page, dossier);
    answers(page, dossier);
    for problem in dossier
        .fault
        .iter()
        .map(ToString::to_string)
        .chain(dossier.approval.obstacle.clone())
    {
        page.toned_field("Problem", Tone::Bad, &problem);
    }
}

pub fn told(page: &mut Page, told: &Told) {
    page.toned_field(
        "Tell",
        Tone::Strong,
        &format!(
            "{} gets these words in its packet: {}",
            told.task_id,
            text::defuse(&told.text)
        ),
    );
}

pub fn past_answer(past: &PastAnswer) -> String {
    let [status, approver] =
        [&past.status, &past.approver].map(|part| part.as_deref().unwrap_or("?"));
    let doubt = if past.issues.is_empty() {
        ""
    } else {
        " (fails the audit)"
    };
    let comment = past
        .comment
        .as_ref()
        .map(|comment| format!(": {comment}"))
        .unwrap_or_default();
    format!(
        "{}{doubt} by {}, {} UTC{comment}",
        js::cut(status, 20),
        proof::name(js::cut(approver, 60), past.proof),
        text::minute(past.timestamp)
    )
}

pub fn is_cut(stored: &str) -> bool {
    js::length(stored) > BRIEF_CHARS / 2
}

fn request(page: &mut Page, dossier: &Dossier) {
    let request = &dossier.approval;
    page.heading(&request.kind.title());
    let blocking = if request.is_blocking() {
        ", and blocking its run"
    } else {
        ""
    };
    page.toned_field(
        "Status",
        status_tone(request.status()),
        &format!(
            "{}{blocking} (ref {})",
            json::word(&request.status()),
            request.reference()
        ),
    );
    if let Some(note) = request.note() {
        page.field("", &brief(&note));
    }
    if let Some(run) = &request.run_id {
        page.field("Run", run.as_str());
    }
    if let Some(goal) = &dossier.goal {
        page.field("Goal", &brief(goal));
    }
    if let Some(name) = &request.asked.by {
        page.field(
            "Asked by",
            &format!("{}, {} UTC", brief(name), text::minute(request.asked.at)),
        );
    }
    if let Some(reason) = &dossier.reason {
        page.field("Why", &brief(reason));
    }
    if let Some(FurtherRequest { by, reason, .. }) = dossier.further_requests.last() {
        page.field("Also", &brief(&format!("{by}: {reason}")));
    }
}

fn work(page: &mut Page, dossier: &Dossier) {
    let Evidence {
        pinned,
        unfinished,
        still_to_run,
        tasks,
        attempts,
        cost,
    } = &dossier.evidence;
    for attempt in &attempts[attempts.len().saturating_sub(ATTEMPTS_SHOWN)..] {
        let builder = attempt
            .summary
            .as_deref()
            .map_or("(RStack does not keep its words)".to_owned(), |summary| {
                format!("\"{}\"", brief(summary))
            });
        page.field(
            &format!("Attempt {}", attempt.attempt),
            &format!("builder: {builder}"),
        );
        page.toned_field(
            "",
            Tone::Bad,
            &brief(&format!("validator: {}", failed_checks(&attempt.issues))),
        );
    }
    let is_behind_gate = |task: &&TaskReport| {
        tasks.len() <= 3
            || pinned
                .stages
                .iter()
                .any(|stage| task.task_id.as_str().ends_with(stage.id()))
    };
    let behind: Vec<_> = tasks.iter().filter(is_behind_gate).collect();
    if behind.len() < tasks.len() {
        verdicts(page, tasks);
    }
    if attempts.is_empty() {
        let mut label = "Work";
        for task in &behind {
            let words = task
                .summary
                .as_ref()
                .or(task.problems.first())
                .map_or("no report yet", String::as_str);
            page.field(
                std::mem::take(&mut label),
                &briefly(
                    &format!("{} {}: {words}", task.task_id, verdict(task)),
                    behind.len(),
                ),
            );
        }
    }
    let reports = if behind.len() < tasks.len() {
        tasks.iter().collect()
    } else {
        behind
    };
    let gather = |part: fn(&TaskReport) -> &Vec<String>| {
        reports
            .iter()
            .flat_map(|task| part(task))
            .cloned()
            .collect::<IndexSet<_>>()
    };
    let outputs = pinned.files.iter().chain(&unfinished.files).map(|file| {
        within_run(&file.path)
            .trim_start_matches("artifacts/stages/")
            .to_owned()
    });
    if !reports.is_empty() {
        for (label, items) in [
            ("Outputs", outputs.collect()),
            ("Changed", gather(|task| &task.files_modified)),
            ("Tests", gather(|task| &task.tests_run)),
            ("Risks", gather(|task| &task.risks)),
        ] {
            page.field(label, &counted(&items));
        }
    }
    if !still_to_run.is_empty() {
        let ids: Vec<_> = still_to_run.iter().map(|stage| stage.id()).collect();
        page.field(
            "Not yet",
            &format!("{}: no part of this answer", ids.join(", ")),
        );
    }
    if let Some(cost) = cost {
        page.field("Cost", &format!("${cost:.2} so far"));
    }
}

/// Every task's verdict, with the tasks that share one together.
fn verdicts(page: &mut Page, tasks: &[TaskReport]) {
    let mut by_verdict: IndexMap<String, Vec<&str>> = IndexMap::new();
    for task in tasks {
        by_verdict
            .entry(verdict(task))
            .or_default()
            .push(task.task_id.as_str());
    }
    let mut label = "Verdicts";
    for (verdict, ids) in by_verdict {
        let which = if ids.len() == tasks.len() {
            format!("all {} tasks", ids.len())
        } else {
            text::defuse(&ids.join(", ")).into_owned()
        };
        page.toned_field(
            std::mem::take(&mut label),
            if verdict == "PASS" {
                Tone::Good
            } else {
                Tone::Bad
            },
            &format!("{verdict}: {which}"),
        );
    }
}

fn verdict(task: &TaskReport) -> String {
    text::defuse(js::cut(task.verdict.as_deref().unwrap_or("no verdict"), 20)).into_owned()
}

/// The builder's own giving up is shown in its words, and a long path says little.
fn failed_checks(issues: &[String]) -> String {
    let shorten = |issue: &String| {
        issue
            .split(' ')
            .map(|word| {
                if word.starts_with('/') {
                    word.rsplit('/').next().unwrap_or(word)
                } else {
                    word
                }
            })
            .collect::<Vec<_>>()
            .join(" ")
    };
    let telling: Vec<_> = issues
        .iter()
        .filter(|issue| !issue.starts_with("builder_reported_not_pass"))
        .map(shorten)
        .collect();
    match (telling.is_empty(), issues.is_empty()) {
        (true, true) => "no reason is on record".to_owned(),
        (true, false) => "the builder itself reported failure".to_owned(),
        (false, _) => telling.join("; ").replace("required_check_", ""),
    }
}

/// What an approval would be bound to.
fn binding(page: &mut Page, dossier: &Dossier) {
    let kind = &dossier.approval.kind;
    match &dossier.file {
        _ if dossier.fault.is_some() => {}
        Some(file) if file.is_template => page.toned_field(
            "File",
            Tone::Warning,
            &format!(
                "{} is RStack's template, not the work",
                within_run(&file.path.to_string())
            ),
        ),
        Some(file) => page.field(
            "File",
            &format!(
                "{}, {} bytes",
                text::defuse(within_run(&file.path.to_string())),
                file.content.bytes
            ),
        ),
        None if kind.is_restore() && dossier.restore.is_none() => page.toned_field(
            "Problem",
            Tone::Bad,
            "the stage has no checkpoint that can be restored",
        ),
        None if matches!(kind, Kind::Document(_)) => page.toned_field(
            "File",
            Tone::Warning,
            "absent, so RStack binds the approval to no content",
        ),
        None => {}
    }
    if let Some(digest) = dossier.digest() {
        page.field("SHA-256", &digest.to_string());
    }
    if !dossier.evidence.pinned.stages.is_empty() {
        page.field("Evidence", &dossier.evidence.pinned.sha256().to_string());
    }
    if dossier.partly_shown() > 0 {
        page.toned_field(
            "Unseen",
            Tone::Warning,
            &format!(
                "{} cannot be shown in full",
                text::count(dossier.partly_shown(), "file")
            ),
        );
    }
}

fn answers(page: &mut Page, dossier: &Dossier) {
    let request = &dossier.approval;
    let mut label = "History";
    for past in &dossier.history[dossier.history.len().saturating_sub(HISTORY_SHOWN)..] {
        page.field(std::mem::take(&mut label), &brief(&past_answer(past)));
    }
    if let Some(unproven) = request.unproven() {
        page.toned_field("Proof", Tone::Bad, &format!("none: {}", brief(&unproven)));
    }
    if let Some(answer) = request.standing_answer()
        && let Some(earlier) = answer.backing.countersigns()
    {
        let by = proof::name(answer.by.as_deref().unwrap_or_default(), request.proof());
        page.field(
            "Proof",
            &brief(&format!(
                "{by} countersigned what was recorded as from {earlier}"
            )),
        );
    }
    if !dossier.changes.is_empty() {
        let changed = dossier
            .changes
            .iter()
            .map(|change| {
                format!(
                    "{} {}",
                    within_run(&change.path),
                    json::word(&change.change)
                )
            })
            .collect();
        page.toned_field("Since", Tone::Bad, &counted(&changed));
    }
}

/// A list on one line, with its length if it does not all fit.
fn counted(items: &IndexSet<String>) -> String {
    let all = items
        .iter()
        .map(String::as_str)
        .collect::<Vec<_>>()
        .join("; ");
    match items.len() {
        0 => "none".to_owned(),
        _ if !is_cut(&all) => brief(&all),
        count => briefly(&format!("({count}) {all}"), 2),
    }
}

pub fn restore(page: &mut Page, preview: &RestorePreview) {
    page.field(
        "Saved",
        &format!("{} UTC", text::minute(preview.checkpoint_created_at)),
    );
    changes(page, &preview.changes);
    if preview.empties_stage {
        warn_of_emptying(page, preview.stage_id.id());
    }
    preview.running_task.iter().for_each(|task| {
        page.toned_field(
            "WARNING",
            Tone::Bad,
            &format!("{task} is in progress, and may be writing to this stage"),
        )
    });
}

pub fn warn_of_emptying(page: &mut Page, stage: &str) {
    page.toned_field(
        "WARNING",
        Tone::Bad,
        &format!("THE CHECKPOINT IS EMPTY: restoring it deletes every file of {stage}"),
    );
}

pub fn changes(page: &mut Page, changes: &[FileChange]) {
    if changes.is_empty() {
        page.field("Files", "none differs");
    }
    for (
        index,
        FileChange {
            path,
            change,
            link_target,
            mode,
        },
    ) in changes.iter().enumerate()
    {
        let tone = match change {
            ChangeKind::Added => Tone::Good,
            ChangeKind::Changed => Tone::Warning,
            ChangeKind::Deleted => Tone::Bad,
        };
        let link = link_target
            .as_ref()
            .map(|target| format!(" (a symlink to {target})"))
            .unwrap_or_default();
        let mode = mode
            .as_ref()
            .map(|mode| format!(" (mode {mode})"))
            .unwrap_or_default();
        page.toned_field(
            if index == 0 { "Files" } else { "" },
            tone,
            &format!(
                "{:<7} {}",
                json::word(change),
                text::defuse(&format!("{path}{link}{mode}"))
            ),
        );
    }
}

fn brief(stored: &str) -> String {
    briefly(stored, 1)
}

/// On two lines of a narrow screen or, if it is one of several, on one.
fn briefly(stored: &str, among: usize) -> String {
    let (shown, limit) = (
        text::defuse(stored),
        if among > 1 {
            BRIEF_CHARS / 2
        } else {
            BRIEF_CHARS
        },
    );
    if js::length(&shown) > limit {
        format!("{}…", js::cut(&shown, limit - 1))
    } else {
        shown.into_owned()
    }
}
