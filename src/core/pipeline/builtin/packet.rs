//! The packet, `prompt.md`: everything that an agent needs to do a task and pass its validation.

use serde_json::{Value, json};

use super::profiles::Profile;
use super::rules;
use crate::core::error::Result;
use crate::core::js::{self, Number};
use crate::core::pipeline::Gates;
use crate::core::records::tasks::Task;
use crate::core::run::Run;
use crate::core::settings::Limit;
use crate::core::store::{Stage, json};

pub(super) fn write(run: &Run, gates: &Gates) -> Result<String> {
    let task = gates.task;
    let stored = run.dir.join("tasks.json").read_list(Some("tasks"))?;
    let fields = stored
        .elements
        .iter()
        .map(|element| &element.value)
        .find(|fields| fields["id"] == task.id.as_str())
        .unwrap_or(&Value::Null);
    let list = |key: &str| {
        js::items(&fields[key])
            .iter()
            .map(js::string)
            .collect::<Vec<_>>()
    };
    let limit = |default| {
        run.snapshot
            .config()
            .map(|config| Number(config.limit(default).value))
    };
    let contract = run.output_dir(task)?.join("builder.json");
    let closed = run
        .decisions()?
        .all
        .iter()
        .filter(|decision| !decision.is_pending());

    let mut packet = format!(
        "# {}\n\n",
        js::text(&fields["title"]).unwrap_or_else(|| task.id.to_string())
    );
    packet += &format!(
        "Task `{}` of run `{}`, attempt {}.\n",
        task.id,
        run.id,
        gates.attempts + 1
    );
    let mut section = |title: &str, body: String| {
        if !body.trim().is_empty() {
            packet += &format!("\n## {title}\n\n{}\n", body.trim_end());
        }
    };
    section("Goal of the run", run.goal().unwrap_or_default());
    section(
        "Why the last attempt failed",
        bullets(run.failed_checks(task)),
    );
    section("Scope", js::string(&fields["description"]));
    section("Acceptance criteria", bullets(list("acceptance_criteria")));
    section("Checklist", bullets(list("validation_checks")));
    section(
        "Decisions already made",
        bullets(closed.map(|decision| format!("{} {}", decision.question, decision.resolution))),
    );
    section(
        "Earlier stages to read",
        bullets(earlier_artifacts(run, task)?),
    );
    section(
        "Where the output goes",
        bullets(
            task.target_stages()
                .map(|stage| format!("{stage}: `{}`", artifact_path(run, task, stage))),
        ),
    );
    let profiles = Profile::readings(run, task)?;
    section(
        "Required checks",
        bullets(
            profiles
                .iter()
                .flat_map(|profile| &profile.required_checks)
                .map(|id| format!("`{id}`: {}", rules::describe(id))),
        ),
    );
    section(
        "Rules",
        bullets([
            "Do this task only. If it is unclear, or the code is already broken, stop and report \
             `BLOCKED`."
                .to_owned(),
            format!(
                "Use at most {} tool calls and {} messages.",
                limit(Limit::TOOL_CALLS)?,
                limit(Limit::MESSAGES)?
            ),
            "Run the checks that apply, and list them in `tests_run`. If none applies, say why \
             there."
                .to_owned(),
            "Every path in `files_modified` must exist inside the project.".to_owned(),
            "Approvals and decisions belong to people. Ask for them; never give them yourself."
                .to_owned(),
        ]),
    );
    let instructions = "Every field below is required, except `agent`, `harness` and `model`. \
                        `status` is `PASS`, `DONE_WITH_CONCERNS`, `FAIL` or `BLOCKED`. To pass, \
                        `summary` and each `work_done` need at least 10 characters, and \
                        `tests_run` and each `evidence` at least one entry.";
    section(
        "When you are done",
        format!(
            "Write `{contract}`. {instructions}\n\n```json\n{}\n```",
            json::pretty(&skeleton(task))
        ),
    );
    Ok(packet)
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
