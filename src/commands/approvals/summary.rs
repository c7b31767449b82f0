//! The first screen of one of RStack's gates.

use indexmap::{IndexMap, IndexSet};

use super::full_text::within_run;
use crate::commands::attribution;
use crate::core::base::js;
use crate::core::base::store::json;
use crate::core::gate::Status;
use crate::core::rstack::checkpoints::{ChangeKind, FileChange, RestorePreview};
use crate::core::rstack::evidence::{Evidence, FailedAttempt, TaskReport};
use crate::core::rstack::gates::{PastAnswer, RunDossier};
use crate::core::rstack::kind::Kind;
use crate::core::rstack::records::queue::FurtherRequest;
use crate::core::trust::journal::Told;
use crate::ui::{Page, Tone, text};

const RISKS_SHOWN: usize = 3;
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

pub fn draw(page: &mut Page, dossier: &RunDossier) {
    request(page, dossier);
    page.toned_field("Effect", Tone::Strong, &dossier.effect);
    if let Some(preview) = &dossier.restore {
        restore(page, preview);
    }
    if dossier.request.run_id.is_some() && !dossier.request.kind.is_restore() {
        work(page, dossier);
    }
    binding(page, dossier);
    answers(page, dossier);
    for problem in dossier
        .fault
        .iter()
        .map(ToString::to_string)
        .chain(dossier.request.obstacle.clone())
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
        attribution::name(js::cut(approver, 60), past.proof),
        text::minute(past.timestamp)
    )
}

fn request(page: &mut Page, dossier: &RunDossier) {
    let request = &dossier.request;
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
            request.state.in_words(),
            request.reference()
        ),
    );
    if let Some(note) = request.note() {
        page.field("", &brief(page, &note));
    }
    if let Some(run) = &request.run_id {
        page.field("Run", run.as_str());
    }
    if let Some(goal) = &dossier.goal {
        page.field("Goal", &brief(page, goal));
    }
    if let Some(name) = &request.asked.by {
        page.field(
            "Asked by",
            &format!(
                "{}, {} UTC",
                brief(page, name),
                text::minute(request.asked.at)
            ),
        );
    }
    if let Some(reason) = &dossier.reason {
        page.field("Why", &brief(page, reason));
    }
    if let Some(FurtherRequest { by, reason, .. }) = dossier.further_requests.last() {
        page.field("Also", &brief(page, &format!("{by}: {reason}")));
    }
}

fn work(page: &mut Page, dossier: &RunDossier) {
    let Evidence {
        pinned,
        still_to_run,
        tasks,
        attempts,
        cost,
        ..
    } = &dossier.evidence;
    for attempt in &attempts[attempts.len().saturating_sub(ATTEMPTS_SHOWN)..] {
        failed_attempt(page, attempt);
    }
    let is_behind_gate = |task: &&TaskReport| {
        let id = task.task_id.as_str();
        tasks.len() <= 3
            || still_to_run.iter().any(|stage| id == stage.id())
            || pinned.stages.iter().any(|stage| id.ends_with(stage.id()))
    };
    let behind: Vec<_> = tasks.iter().filter(is_behind_gate).collect();
    if behind.len() < tasks.len() {
        verdicts(page, tasks);
    }
    if attempts.is_empty() {
        summaries(page, &behind);
    }
    if !tasks.is_empty() {
        results(page, &dossier.evidence);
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

fn failed_attempt(page: &mut Page, attempt: &FailedAttempt) {
    let builder = match &attempt.summary {
        Some(summary) => format!("builder: \"{summary}\""),
        None => "builder: no summary was kept for this attempt".to_owned(),
    };
    let validator = format!("validator: {}", failed_checks(&attempt.issues));
    page.field(
        &format!("Attempt {}", attempt.attempt),
        &brief(page, &builder),
    );
    page.toned_field("", Tone::Bad, &brief(page, &validator));
}

fn summaries(page: &mut Page, tasks: &[&TaskReport]) {
    let lines = if tasks.len() > 1 { 1 } else { 2 };
    for (index, task) in tasks.iter().enumerate() {
        let words = task
            .summary
            .as_ref()
            .or(task.problems.first())
            .map_or("no report yet", String::as_str);
        let summary = format!("{} {}: {words}", task.task_id, verdict(task));
        let label = if index == 0 { "Work" } else { "" };
        page.field(label, &page.brief(&summary, lines));
    }
}

/// What all the tasks made, changed, tested and warned of.
fn results(page: &mut Page, evidence: &Evidence) {
    let gather = |part: fn(&TaskReport) -> &Vec<String>| -> IndexSet<_> {
        evidence.tasks.iter().flat_map(part).cloned().collect()
    };
    let files = evidence
        .pinned
        .files
        .iter()
        .chain(&evidence.unfinished.files);
    let outputs = files.map(|file| file_name(&file.path)).collect();
    page.field("Outputs", &counted(page, &outputs));
    // The project's own files say more than the run's.
    let mut changed = gather(|task| &task.files_modified);
    changed.sort_by_key(|path| path.starts_with(".rstack/"));
    let changed = changed.iter().map(|path| file_name(path)).collect();
    page.field("Changed", &counted(page, &changed));
    page.field("Tests", &counted(page, &gather(|task| &task.tests_run)));
    risks(page, &gather(|task| &task.risks));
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
    // A pass that has since been taken back must not read as one.
    let verdict = match task.verdict.as_deref() {
        Some("PASS") => &task.status,
        verdict => verdict.unwrap_or("no verdict"),
    };
    text::defuse(js::cut(verdict, 20)).into_owned()
}

/// The builder's own giving up is shown in its words, and a long path says little.
fn failed_checks(issues: &[String]) -> String {
    let shorten = |issue: &String| {
        issue
            .split(' ')
            .map(|word| {
                if word.starts_with('/') && word.ends_with('…') {
                    "…"
                } else if word.starts_with('/') {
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
fn binding(page: &mut Page, dossier: &RunDossier) {
    let kind = &dossier.request.kind;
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

fn answers(page: &mut Page, dossier: &RunDossier) {
    let request = &dossier.request;
    let mut label = "History";
    for past in &dossier.history[dossier.history.len().saturating_sub(HISTORY_SHOWN)..] {
        page.field(std::mem::take(&mut label), &brief(page, &past_answer(past)));
    }
    if let Some(unproven) = request.unproven() {
        page.toned_field(
            "Proof",
            Tone::Bad,
            &format!("none: {}", brief(page, &unproven)),
        );
    }
    if let Some(answer) = request.standing_answer()
        && let Some(earlier) = answer.backing.countersigns()
    {
        let by = attribution::name(answer.by.as_deref().unwrap_or_default(), request.proof());
        page.field(
            "Proof",
            &brief(
                page,
                &format!("{by} countersigned what was recorded as from {earlier}"),
            ),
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
        page.toned_field("Since", Tone::Bad, &counted(page, &changed));
    }
}

/// A list on one line, with its length if it does not all fit.
fn counted(page: &Page, items: &IndexSet<String>) -> String {
    let all = items
        .iter()
        .map(String::as_str)
        .collect::<Vec<_>>()
        .join("; ");
    match page.brief(&all, 1) {
        _ if items.is_empty() => "none".to_owned(),
        cut if cut.ends_with('…') && items.len() > 1 => {
            page.brief(&format!("({}) {all}", items.len()), 1)
        }
        whole => whole,
    }
}

fn risks(page: &mut Page, risks: &IndexSet<String>) {
    let mut label = "Risks";
    for risk in risks.iter().take(RISKS_SHOWN) {
        page.toned_field(
            std::mem::take(&mut label),
            Tone::Warning,
            &page.brief(risk, 1),
        );
    }
    match risks.len() {
        0 => page.field(label, "none"),
        count if count > RISKS_SHOWN => page.toned_field(
            "",
            Tone::Warning,
            &format!("and {} more, below", count - RISKS_SHOWN),
        ),
        _ => {}
    }
}

fn file_name(path: &str) -> String {
    within_run(path)
        .trim_start_matches("artifacts/stages/")
        .to_owned()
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
    if let Some(task) = &preview.running_task {
        page.toned_field(
            "WARNING",
            Tone::Bad,
            &format!("{task} is in progress, and may be writing to this stage"),
        );
    }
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

/// On two lines at most.
fn brief(page: &Page, stored: &str) -> String {
    page.brief(stored, 2)
}
