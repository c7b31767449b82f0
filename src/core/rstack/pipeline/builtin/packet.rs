//! The packet, `prompt.md`: everything that an agent needs to do a task and pass its validation.

use serde_json::{Value, json};

use super::profiles::ValidatorProfile;
use super::rules;
use crate::core::base::error::Result;
use crate::core::base::js::{self, Number};
use crate::core::base::store::{Stage, json};
use crate::core::rstack::pipeline::Gates;
use crate::core::rstack::records::tasks::Task;
use crate::core::rstack::run::Run;
use crate::core::rstack::settings::Limit;

pub(super) fn render(run: &Run, gates: &Gates) -> Result<String> {
    let task = gates.task;
    let stored = run.dir.join("tasks.json").read_list(Some("tasks"))?;
    let fields = stored
        .elements
        .iter()
        .map(|element| &element.value)
        .find(|fields| fields["id"] == task.id.as_str())
        .unwrap_or(&Value::Null);
    let list = |key: &str| bullets(js::items(&fields[key]).iter().map(js::string));
    let sections = [
        ("Goal of the run", run.goal().unwrap_or_default()),
        (
            "Why the last attempt failed",
            bullets(run.failed_checks(task)),
        ),
        ("Scope", js::string(&fields["description"])),
        ("Acceptance criteria", list("acceptance_criteria")),
        ("Checklist", list("validation_checks")),
        ("Decisions already made", decisions_made(run)?),
        (
            "Earlier stages to read",
            bullets(earlier_artifacts(run, task)?),
        ),
        ("Where the output goes", outputs(run, task)),
        ("Required checks", required_checks(run, task)?),
        ("Rules", house_rules(run)?),
        ("When you are done", how_to_finish(run, task)?),
    ];

    let title = js::text(&fields["title"]).unwrap_or_else(|| task.id.to_string());
    let mut packet = format!(
        "# {title}\n\nTask `{}` of run `{}`, attempt {}.\n",
        task.id,
        run.id,
        gates.attempts + 1
    );
    for (title, body) in sections {
        if !body.trim().is_empty() {
            packet += &format!("\n## {title}\n\n{}\n", body.trim_end());
        }
    }
    Ok(packet)
}

fn decisions_made(run: &Run) -> Result<String> {
    let closed = run
        .decisions()?
        .all
        .iter()
        .filter(|decision| !decision.is_pending());
    Ok(bullets(closed.map(|decision| {
        format!("{} {}", decision.question, decision.resolution)
    })))
}

fn outputs(run: &Run, task: &Task) -> String {
    bullets(
        task.target_stages()
            .map(|stage| format!("{stage}: `{}`", artifact_path(run, task, stage))),
    )
}

fn required_checks(run: &Run, task: &Task) -> Result<String> {
    let ids = ValidatorProfile::for_task(run, task)?
        .required_checks
        .into_iter();
    Ok(bullets(
        ids.map(|id| format!("`{id}`: {}", rules::describe(&id))),
    ))
}

fn house_rules(run: &Run) -> Result<String> {
    let config = run.snapshot.config()?;
    let calls = Number(config.limit(Limit::TOOL_CALLS).value);
    let messages = Number(config.limit(Limit::MESSAGES).value);
    Ok(bullets([
        "Do this task only. If it is unclear, or the code is already broken, stop and report \
         `BLOCKED`.",
        &format!("Use at most {calls} tool calls and {messages} messages."),
        "Run the checks that apply, and list them in `tests_run`. If none applies, say why there.",
        "Every path in `files_modified` must exist inside the project.",
        "Approvals and decisions belong to people. Ask for them; never give them yourself.",
    ].map(String::from)))
}

fn how_to_finish(run: &Run, task: &Task) -> Result<String> {
    let contract = run.output_dir(task)?.join("builder.json");
    let skeleton = json::pretty(&skeleton(task));
    Ok(format!(
        "Write `{contract}`. Every field below is required, except `agent`, `harness` and \
         `model`. `status` is `PASS`, `DONE_WITH_CONCERNS`, `FAIL` or `BLOCKED`. To pass, \
         `summary` and each `work_done` need at least 10 characters, and `tests_run` and each \
         `evidence` at least one entry.\n\n```json\n{skeleton}\n```"
    ))
}

fn skeleton(task: &Task) -> Value {
    let summaries: Vec<_> = task
        .target_stages()
        .map(|stage| json!({ "stage_id": stage, "work_done": "", "evidence": [] }))
        .collect();
    json!({
        "task_id": task.id, "agent": task.agent(), "harness": "", "model": "", "status": "PASS",
        "summary": "",
        "files_modified": [], "tests_run": [], "risks": [], "next_steps": [],
        "memory_summary": { "work_done": "", "evidence": [] },
        "stage_summaries": summaries,
    })
}

fn artifact_path(run: &Run, task: &Task, stage: &str) -> String {
    let usual =
        || Stage::parse(stage).map(|stage| run.stage_dir(stage).join(stage.artifact()).to_string());
    task.artifact_path(stage)
        .map(String::from)
        .or_else(usual)
        .unwrap_or_default()
}

fn earlier_artifacts(run: &Run, task: &Task) -> Result<Vec<String>> {
    let passed = run
        .tasks()?
        .list
        .iter()
        .filter(|other| other.has_passed() && other.id != task.id);
    let paths = passed.flat_map(|other| {
        other
            .target_stages()
            .map(|stage| artifact_path(run, other, stage))
    });
    Ok(paths
        .filter(|path| {
            run.project
                .root
                .join_stored(path)
                .is_some_and(|path| path.exists())
        })
        .map(|path| format!("`{path}`"))
        .collect())
}

fn bullets(items: impl IntoIterator<Item = String>) -> String {
    items
        .into_iter()
        .map(|item| format!("- {item}\n"))
        .collect()
}
