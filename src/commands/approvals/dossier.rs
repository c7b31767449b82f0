//! Drawing a request, for `show`, for the confirmation, and for `review`.

use crate::commands::proof;
use crate::core::checkpoints::{ChangeKind, FileChange, RestorePreview};
use crate::core::js;
use crate::core::records::queue::FurtherRequest;
use crate::core::requests::{Dossier, Status};
use crate::core::store::json;
use crate::ui::{Page, Tone, text};

/// How much of what an agent wrote about its own request is shown, so that it cannot push the facts
/// off the screen.
const REASON_CHARS: usize = 600;

pub fn status_tone(status: Status) -> Tone {
    match status {
        Status::Pending => Tone::Warning,
        Status::Approved => Tone::Good,
        Status::Changed | Status::Untrusted => Tone::Bad,
        Status::Rejected | Status::Consumed => Tone::Faint,
    }
}

/// The file, and how it differs from what was approved before.
pub fn content(page: &mut Page, dossier: &Dossier) {
    let Some((path, content)) = dossier.path.as_ref().zip(dossier.content.as_ref()) else {
        return;
    };
    let name = path.trim_start_matches(".rstack/runs/");
    // The change comes first, since it is what there is to judge.
    if let Some(diff) = &dossier.diff {
        page.heading(&format!(
            "What changed since {} was approved",
            dossier.approval.artifact()
        ));
        page.quoted(diff, |line| match line.as_bytes().first() {
            Some(b'+') => Tone::Good,
            Some(b'-') => Tone::Bad,
            Some(b'@') => Tone::Command,
            _ => Tone::Plain,
        });
    }
    page.heading(name);
    content
        .text
        .iter()
        .for_each(|text| page.quoted(text, |_| Tone::Plain));
    content
        .note
        .iter()
        .for_each(|note| page.say(Tone::Warning, &format!("({note})")));
    if content.bytes == 0 {
        page.say(Tone::Warning, "(the file is empty)");
    }
}

pub fn summary(page: &mut Page, dossier: &Dossier) {
    let request = &dossier.approval;
    let (status, note) = (&request.status(), request.note());
    page.heading(&request.kind.title());
    page.field("Ref", &request.reference());
    let blocking = if request.is_blocking() {
        ", and blocking its run"
    } else {
        ""
    };
    page.toned_field(
        "Status",
        status_tone(*status),
        &format!("{}{blocking}", json::word(status)),
    );
    note.iter().for_each(|note| page.field("", &abridged(note)));
    if let Some(unproven) = request.unproven() {
        page.toned_field(
            "Proof",
            Tone::Bad,
            &format!("none: {}", abridged(&unproven)),
        );
    }
    if let Some(answer) = request.standing_answer()
        && let Some(earlier) = answer.backing.countersigns()
    {
        page.field(
            "Proof",
            &abridged(&format!(
                "{} countersigned what was recorded as from {earlier}",
                proof::name(answer.by.as_deref().unwrap_or_default(), request.proof())
            )),
        );
    }
    request
        .run_id
        .iter()
        .for_each(|run| page.field("Run", run.as_str()));
    dossier
        .goal
        .iter()
        .for_each(|goal| page.field("Goal", &abridged(goal)));
    request.asked.by.iter().for_each(|name| {
        page.field(
            "Asked by",
            &format!("{}, {} UTC", abridged(name), text::minute(request.asked.at)),
        )
    });
    dossier
        .reason
        .iter()
        .for_each(|reason| page.field("Why", &abridged(reason)));
    for FurtherRequest { by, at, reason } in &dossier.further_requests {
        page.field(
            "Also by",
            &format!(
                "{}, {} UTC: {}",
                abridged(by),
                text::minute(Some(*at)),
                abridged(reason)
            ),
        );
    }
    for (index, failure) in dossier.failures.iter().enumerate() {
        page.field(if index == 0 { "Failed" } else { "" }, &abridged(failure));
    }
    for (index, past) in dossier.history.iter().enumerate() {
        let [status, approver] =
            [&past.status, &past.approver].map(|part| part.as_deref().unwrap_or("?"));
        let comment = past
            .comment
            .as_ref()
            .map(|comment| format!(": {comment}"))
            .unwrap_or_default();
        let approver = proof::name(approver, past.proof);
        let doubt = if past.issues.is_empty() {
            ""
        } else {
            " (fails the audit)"
        };
        page.field(
            if index == 0 { "History" } else { "" },
            &abridged(&format!(
                "{status}{doubt} by {approver}, {} UTC{comment}",
                text::minute(past.timestamp)
            )),
        );
    }
    dossier
        .fault
        .iter()
        .for_each(|fault| page.toned_field("Problem", Tone::Bad, &fault.to_string()));
    match (&dossier.path, &dossier.restore) {
        _ if dossier.fault.is_some() => {}
        (Some(path), _) => page.path("File", path),
        (None, None) if request.kind.is_restore() => page.toned_field(
            "Problem",
            Tone::Bad,
            "the stage has no checkpoint that can be restored",
        ),
        (None, None) if !request.kind.is_one_shot() => {
            page.field("File", "none, so the approval is bound to no content")
        }
        _ => {}
    }
    dossier
        .digest()
        .into_iter()
        .for_each(|digest| page.field("SHA-256", &digest.to_string()));
    if *status == Status::Changed && dossier.diff.is_none() && dossier.content.is_some() {
        page.field(
            "Changes",
            "not shown: that takes an approval given here, and text on both sides",
        );
    }
    page.toned_field("Effect", Tone::Strong, &dossier.effect);
    dossier
        .restore
        .iter()
        .for_each(|preview| restore(page, preview));
    request
        .obstacle
        .iter()
        .for_each(|obstacle| page.toned_field("Problem", Tone::Bad, obstacle));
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

fn abridged(stored: &str) -> String {
    let shown = text::defuse(js::cut(stored, REASON_CHARS));
    if js::length(stored) > REASON_CHARS {
        format!("{shown}… (--json has it all)")
    } else {
        shown.into_owned()
    }
}
