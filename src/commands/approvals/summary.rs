//! The first screen of one of RStack's gates.

use indexmap::{IndexMap, IndexSet};

use crate::commands::attribution;
use crate::core::base::js;
use crate::core::base::store::{TaskId, json};
use crate::core::base::time::MINUTE;
use crate::core::gate::Status;
use crate::core::rstack::checkpoints::{ChangeKind, FileChange, RestorePreview};

use crate::core::rstack::code_history::CodeHistory;
use crate::core::rstack::content::Difference;
use crate::core::rstack::evidence;
use crate::core::rstack::evidence::{Evidence, FailedAttempt, RiskLevel, Section, TaskReport};
use crate::core::rstack::gates::Lapsed;
use crate::core::rstack::gates::{GateDetails, PastAnswer, RunCase};
use crate::core::rstack::kind::Kind;
use crate::core::rstack::records::queue::FurtherRequest;
use crate::core::rstack::rework::Rework;
use crate::core::trust::journal::Told;
use crate::ui::{Page, Tone, text};

pub const CONCERNS_SHOWN: usize = 5;
const GIST_ROWS: usize = 6;
const RISKS_SHOWN: usize = 2;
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

/// What is asked, the worst of it, and what its document says.
pub fn draw_lead(page: &mut Page, details: &GateDetails) {
    page.heading(&details.request.kind.title());
    for problem in details
        .fault
        .iter()
        .map(ToString::to_string)
        .chain(details.request.obstacle.clone())
    {
        page.toned_field("Problem", Tone::Bad, &problem);
    }
    let attempts = &details.evidence.attempts;
    for attempt in attempts.iter().rev().take(ATTEMPTS_SHOWN) {
        failed_attempt(page, attempt);
    }
    concerns(page, &details.concerns);
    if !details.changes.is_empty() {
        page.toned_field(
            "Since",
            Tone::Bad,
            &brief(page, &Difference::list(&details.changes)),
        );
    }
    if details.is_unchanged {
        page.toned_field(
            "Since",
            Tone::Bad,
            "nothing has changed since it was rejected",
        );
    }
    for Lapsed { by, how, .. } in &details.lapsed {
        page.toned_field(
            "Lapsed",
            Tone::Warning,
            &brief(
                page,
                &format!("the approval of {by} no longer counts: {how}"),
            ),
        );
    }
    gist(page, &details.gist());
}

fn concerns(page: &mut Page, concerns: &[String]) {
    let mut label = "Concerns";
    for (index, concern) in concerns.iter().take(CONCERNS_SHOWN).enumerate() {
        let rows = if index < 3 { 2 } else { 1 };
        page.toned_field(
            std::mem::take(&mut label),
            Tone::Bad,
            &page.brief(concern, rows),
        );
    }
    if concerns.len() > CONCERNS_SHOWN {
        page.toned_field(
            "",
            Tone::Bad,
            &format!("and {} more, below", concerns.len() - CONCERNS_SHOWN),
        );
    }
}

fn gist(page: &mut Page, sections: &[Section]) {
    let mut label = "It says";
    for Section { name, points } in sections.iter().take(GIST_ROWS) {
        let lead = match points.len() {
            _ if name.is_empty() => String::new(),
            1 => format!("{name}: "),
            several => format!("{name} ({several}): "),
        };
        let rows = (GIST_ROWS / sections.len()).max(1);
        let separator = if points.iter().all(|point| point.ends_with('.')) {
            " "
        } else {
            "; "
        };
        page.field(
            std::mem::take(&mut label),
            &page.brief(&(lead + &points.join(separator)), rows),
        );
    }
}

pub fn draw(page: &mut Page, details: &GateDetails) {
    draw_lead(page, details);
    request(page, details);
    page.toned_field("Effect", Tone::Strong, &details.effect);
    if let Some(preview) = &details.restore {
        restore(page, preview);
    }
    if details.request.run_id.is_some() && !details.request.kind.is_restore() {
        work(page, details);
    }
    binding(page, details);
    answers(page, details);
}

pub fn told(page: &mut Page, told: &Told) {
    page.toned_field(
        "Tell",
        Tone::Strong,
        &format!(
            "{} gets these words in its packet: {}",
            told.task_id,
            text::escape_unsafe(&told.text.replace('\n', " "))
        ),
    );
}

/// Where an answer's words would go, and what it would send back.
pub fn consequences(page: &mut Page, case: &RunCase) {
    for Rework {
        task,
        needs_override,
        ..
    } in &case.reworks
    {
        let attempts = if *needs_override {
            "; it has no attempt left, so it will ask for an override"
        } else {
            ""
        };
        page.toned_field("Send back", Tone::Strong, &format!("{task}{attempts}"));
    }
    match (&case.telling, &case.words) {
        (Some(words), _) => told(page, words),
        (None, Some(words)) => page.toned_field("Tell", Tone::Strong, &text::escape_unsafe(words)),
        (None, None) => {}
    }
}

pub fn past_answer(past: &PastAnswer) -> String {
    let [status, approver] =
        [&past.status, &past.approver].map(|part| part.as_deref().unwrap_or("?"));
    let doubt = if past.issues.is_empty() {
        ""
    } else {
        " (fails the audit)"
    };
    let mut said = past.comment.clone().unwrap_or_default();
    if let Some(words) = past.told.as_ref().filter(|words| **words != said) {
        said = format!("{said} (to the agent: {words})").trim().to_owned();
    }
    let mut comment = if said.is_empty() {
        said
    } else {
        format!(": {said}")
    };
    if !past.reopened.is_empty() {
        comment = format!(", sending back {}{comment}", TaskId::join(&past.reopened));
    }
    format!(
        "{}{doubt} by {}, {}{comment}",
        js::cut(status, 20),
        attribution::name(js::cut(approver, 60), past.proof),
        text::minute(past.timestamp)
    )
}

fn request(page: &mut Page, details: &GateDetails) {
    let request = &details.request;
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
            request.state.describe(),
            request.reference()
        ),
    );
    if let Some(note) = request.note() {
        page.field("", &page.brief(&note, 3));
    }
    issuers(page, &details.issuers);
    if let Some(run) = &request.run_id {
        page.field("Run", run.as_str());
    }
    if let Some(goal) = &details.goal {
        page.field("Goal", &brief(page, goal));
    }
    if let Some(name) = &request.asked.by {
        page.field(
            "Asked by",
            &format!("{}, {}", brief(page, name), text::minute(request.asked.at)),
        );
    }
    if let Some(reason) = &details.reason {
        page.field("Why", &brief(page, reason));
    }
    if let Some(FurtherRequest { by, reason, .. }) = details.further_requests.last() {
        page.field("Also", &brief(page, &format!("{by}: {reason}")));
    }
}

/// Whoever issued a token has seen it, so a count of tokens is shown with their issuers.
pub fn issuers(page: &mut Page, sentences: &[String]) {
    if !sentences.is_empty() {
        page.field("Issuers", &brief(page, &sentences.join("; ")));
    }
}

fn work(page: &mut Page, details: &GateDetails) {
    let Evidence {
        pinned,
        still_to_run,
        tasks,
        attempts,
        cost,
        ..
    } = &details.evidence;

    if tasks.len() > 3 {
        verdicts(page, tasks, !details.concerns.is_empty());
    } else if attempts.is_empty() {
        summaries(page, tasks);
    }
    if pinned.code.is_some() {
        super::code::draw_state(page, details.code.as_ref());
    }
    if !tasks.is_empty() {
        results(page, &details.evidence, details.code.as_ref());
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

fn summaries(page: &mut Page, tasks: &[TaskReport]) {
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
fn results(page: &mut Page, evidence: &Evidence, code: Option<&CodeHistory>) {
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
    if let Some(code) = code {
        super::code::draw_counts(page, code);
    } else {
        // The project's own files say more than the run's.
        let mut reported = gather(|task| &task.files_modified);
        reported.sort_by_key(|path| path.starts_with(".rstack/"));
        page.field(
            "Reported",
            &counted(page, &reported.iter().map(|path| file_name(path)).collect()),
        );
    }
    let mut tests = IndexSet::new();
    for task in &evidence.tasks {
        let age = task
            .predates
            .as_ref()
            .map(|redone| format!(" (before {redone} was redone)"))
            .unwrap_or_default();
        tests.extend(task.tests_run.iter().map(|test| format!("{test}{age}")));
    }
    page.field("Tests", &counted(page, &tests));
    let mut all_risks = gather(|task| &task.risks);
    all_risks.extend(evidence.pinned.files.iter().flat_map(evidence::risks_in));
    risks(page, &all_risks);
}

/// Every task's verdict, with the tasks that share one together.
fn verdicts(page: &mut Page, tasks: &[TaskReport], has_concerns: bool) {
    let mut by_verdict: IndexMap<String, Vec<&str>> = IndexMap::new();
    for task in tasks {
        by_verdict
            .entry(verdict(task))
            .or_default()
            .push(task.task_id.as_str());
    }
    by_verdict.sort_by_key(|verdict, _| verdict == "PASS");
    let mut label = "Verdicts";
    for (verdict, ids) in by_verdict {
        let (tone, which) = match (verdict == "PASS", has_concerns) {
            (true, false) if ids.len() == tasks.len() => {
                (Tone::Good, format!("all {} tasks", ids.len()))
            }
            (true, false) => (Tone::Good, text::count(ids.len(), "task")),
            (true, true) => (
                Tone::Plain,
                format!(
                    "{}, in spite of the concerns above",
                    text::count(ids.len(), "task")
                ),
            ),
            (false, _) => (Tone::Bad, ids.join(", ")),
        };
        page.toned_field(
            std::mem::take(&mut label),
            tone,
            &page.brief(&format!("{verdict}: {which}"), 1),
        );
    }
}

fn verdict(task: &TaskReport) -> String {
    // A pass that has since been taken back must not read as one.
    let verdict = match task.verdict.as_deref() {
        Some("PASS") if task.status == "PASS" => task.builder_status.as_deref().unwrap_or("PASS"),
        Some("PASS") => &task.status,
        verdict => verdict.unwrap_or("no verdict"),
    };
    text::escape_unsafe(js::cut(verdict, 20)).into_owned()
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
fn binding(page: &mut Page, details: &GateDetails) {
    let kind = &details.request.kind;
    match &details.file {
        _ if details.fault.is_some() => {}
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
                text::escape_unsafe(within_run(&file.path.to_string())),
                file.content.bytes
            ),
        ),
        None if kind.is_restore() && details.restore.is_none() => page.toned_field(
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

    if details.partly_shown() > 0 {
        page.toned_field(
            "Unseen",
            Tone::Warning,
            &format!(
                "{} cannot be shown in full",
                text::count(details.partly_shown(), "file")
            ),
        );
    }
}

fn answers(page: &mut Page, details: &GateDetails) {
    let request = &details.request;
    let mut label = "History";
    let all = details.answers();
    for past in &all[all.len().saturating_sub(HISTORY_SHOWN)..] {
        let has_lapsed = |lapsed: &Lapsed| {
            past.status.as_deref() == Some("APPROVED")
                && past.approver.as_ref() == Some(&lapsed.by)
                && past.timestamp <= Some(lapsed.at.plus(MINUTE))
        };
        let lead = if details.lapsed.iter().any(has_lapsed) {
            "(lapsed) "
        } else {
            ""
        };
        page.field(
            std::mem::take(&mut label),
            &brief(page, &format!("{lead}{}", past_answer(past))),
        );
    }

    if let Some(answer) = request.current_answer()
        && let Some(earlier) = answer.provenance.countersigns()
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
}

/// Join a list on one line, and add its length if not every item fits.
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

/// Draw the risks, except the critical and high ones, which lead the screen as concerns.
fn risks(page: &mut Page, risks: &IndexSet<String>) {
    let (milder, grave): (Vec<_>, Vec<_>) = risks
        .iter()
        .map(String::as_str)
        .partition(|risk| RiskLevel::parse(risk) == RiskLevel::Other);
    if risks.is_empty() {
        return page.field("Risks", "none");
    }
    let mut label = "Risks";
    if !grave.is_empty() || milder.len() > RISKS_SHOWN {
        let above = if grave.is_empty() {
            String::new()
        } else {
            format!(", {} of them among the concerns above", grave.len())
        };
        page.toned_field(
            std::mem::take(&mut label),
            Tone::Warning,
            &format!("{} in all{above}", risks.len()),
        );
    }
    for risk in milder.iter().take(RISKS_SHOWN) {
        page.toned_field(
            std::mem::take(&mut label),
            Tone::Warning,
            &page.brief(risk, 1),
        );
    }
}

fn file_name(path: &str) -> String {
    within_run(path)
        .trim_start_matches("artifacts/stages/")
        .to_owned()
}

pub fn restore(page: &mut Page, preview: &RestorePreview) {
    page.field("Saved", &text::minute(preview.checkpoint_created_at));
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
                text::escape_unsafe(&format!("{path}{link}{mode}"))
            ),
        );
    }
}

/// On two lines at most.
fn brief(page: &Page, stored: &str) -> String {
    page.brief(stored, 2)
}

/// A path of the run's, without the run's own folder.
pub fn within_run(path: &str) -> &str {
    path.strip_prefix(".rstack/runs/")
        .and_then(|rest| Some(rest.split_once('/')?.1))
        .unwrap_or(path)
}
