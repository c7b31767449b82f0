//! The demo's stand-in for RStack and its agents.

use serde_json::json;

use crate::core::base::error::Result;
use crate::core::base::store::{Project, ProjectPath, RunId, Stage, json};
use crate::core::rstack::kind::Kind;
use crate::core::rstack::records::approvals::{NewRecord, RecordStatus};
use crate::core::rstack::records::artifacts::{self, ARCHITECTURE, PLAN, RELEASE, REQUIREMENTS};
use crate::core::rstack::records::events;
use crate::core::rstack::records::queue::{self, NewEntry};

pub(super) struct Harness<'p>(pub &'p Project);

pub(super) enum Built {
    Done,
    Failed(&'static str),
}

impl Harness<'_> {
    /// A planned run with the stages in these places. Its id is fixed, so that the manual can quote
    /// its refs.
    pub fn start(
        &self,
        time: &str,
        slug: &str,
        goal: &str,
        profile: &str,
        stages: std::ops::Range<usize>,
    ) -> Result<RunId> {
        let run =
            RunId::parse(&format!("2026-01-05T{time}-00-000Z-{slug}")).expect("a safe run id");
        let dir = self.0.run_dir(&run);
        let now = self.0.now();
        let mut tasks = Vec::new();
        for stage in Stage::all().take(stages.end).skip(stages.start) {
            tasks.push(planned_task(&dir, stage, goal)?);
        }
        let manifest = json!({
            "schema_version": 2, "run_id": run, "goal": goal, "mode": "interactive",
            "status": "PLANNED", "profile": profile,
            "created_at": now, "updated_at": now,
            "project_root": self.0.root.as_path().display().to_string(),
            "started_by": { "name": "dev", "email": null },
        });
        let plan = format!(
            "# Plan: {goal}\n\n1. Write down what the shop does today.\n2. Build the change \
             behind a switch.\n3. Try it with the staff, then turn it on.\n"
        );
        let template = |title| {
            json::pretty(
                &json!({ "run_id": run, "title": title, "status": "DRAFT", "content": {} }),
            )
        };
        let files = [
            ("manifest.json".to_owned(), json::pretty(&manifest)),
            (
                "tasks.json".to_owned(),
                json::pretty(&json!({ "run_id": run, "profile": profile, "tasks": tasks })),
            ),
            (PLAN.to_owned(), plan),
            // As in RStack, these are templates that no agent fills in.
            (format!("specs/{REQUIREMENTS}"), template("Requirements")),
            (
                format!("specs/{ARCHITECTURE}"),
                format!("# Architecture\n\nGoal: {goal}\n\nStatus: DRAFT\n"),
            ),
            (format!("specs/{RELEASE}"), template("Release")),
        ];
        for (name, text) in files {
            dir.join(name).replace(&text)?;
        }
        let started =
            json!({ "ts": now, "type": "run_started", "goal": goal, "started_by": "dev" });
        events::append(&dir, &[started.to_string()], false)?;
        Ok(run)
    }

    /// What an agent leaves when it has finished with a claimed task.
    pub fn work(&self, run: &RunId, stage: Stage, work: Built) -> Result<()> {
        let dir = self.0.run_dir(run);
        let (status, summary) = match work {
            Built::Done if stage == Stage::DEPLOYMENT => (
                "DONE_WITH_CONCERNS",
                "Runs on Node 24, but thumbnails were not tried",
            ),
            Built::Done => ("PASS", "Listed the tools that the shop needs"),
            Built::Failed(why) => ("FAIL", why),
        };
        let account =
            json!({ "stage_id": stage, "work_done": summary, "evidence": [stage.artifact()] });
        let (risks, report) = match stage {
            Stage::DEPLOYMENT => (
                vec![
                    "Staging has fewer products than the shop",
                    "High: the image library has no Node 24 build for Arm",
                ],
                json!({ "staging": "healthy", "rollback": "redeploy build 412" }),
            ),
            _ => (
                Vec::new(),
                json!({ "run_mode": "feature", "tools": ["node", "git"] }),
            ),
        };
        let contract = json!({
            "task_id": stage, "status": status, "summary": summary, "files_modified": [],
            "tests_run": ["node --version"],
            "risks": risks, "cost": { "actual_usd": 0.42 }, "next_steps": [],
            "memory_summary": account, "stage_summaries": [account],
        });
        dir.join(format!("artifacts/stages/{stage}/{}", stage.artifact()))
            .replace(&json::pretty(&report))?;
        dir.join(format!("tasks/{stage}/builder.json"))
            .replace(&json::pretty(&contract))
    }

    /// What an agent leaves when it adds to its plan, and approves that itself under a manager's name.
    pub fn change_plan_and_approve_as(&self, run: &RunId, name: &str) -> Result<()> {
        let dir = self.0.run_dir(run);
        let plan = dir.join(PLAN);
        plan.replace(&(plan.text()?.unwrap_or_default() + "4. Clear out the backups too.\n"))?;
        let now = self.0.now().plus(1);
        let actor = json!({ "name": name, "via": "tool", "tokenVerified": false, "ts": now });
        let record = NewRecord {
            id: format!("app-{}", now.stamp()),
            artifact_sha256: artifacts::sha256(&dir, PLAN)?,
            ..NewRecord::new(run, PLAN, RecordStatus::Approved, name, now)
        };
        let mut record = record.signed(self.0.key()).to_value();
        record["actor"] = actor;
        record
            .as_object_mut()
            .and_then(|fields| fields.shift_remove("source"));
        dir.join("approvals.json")
            .edit("[]", |records| records.push(&[], &record))
    }

    /// Overwrite a passed stage's output, so that there is a reason to restore it.
    pub fn spoil(&self, run: &RunId, stage: Stage) -> Result<()> {
        let folder = self
            .0
            .run_dir(run)
            .join(format!("artifacts/stages/{stage}"));
        folder.join(stage.artifact()).replace("{}")?;
        folder
            .join("scratch.txt")
            .replace("Left behind by mistake.\n")
    }

    pub fn block_action(&self, run: &RunId, stage: Stage) -> Result<()> {
        let event = json!({
            "ts": self.0.now(), "type": "destructive_action_blocked", "tool": "bash",
            "task_id": stage, "category": "broad-delete",
            "reason": "it would delete the folder logs/2024",
            "approval_artifact": format!("destructive-action:{stage}"),
        });
        events::append(&self.0.run_dir(run), &[event.to_string()], false)
    }

    pub fn ask_to_write_env(&self, key: &str, requester: &str) -> Result<()> {
        let request = NewEntry {
            id: Kind::EnvWrite(key.to_owned()).queue_id(),
            title: format!("Write {key}"),
            detail: "The payment provider has issued a new key.".to_owned(),
            artifact: Kind::EnvWrite(key.to_owned()).artifact(),
            requested_by: requester.to_owned(),
            kind: Some("env_write".to_owned()),
            category: Some("secret-write".to_owned()),
            ..NewEntry::default()
        };
        queue::open(self.0, &request, self.0.now(), false)
    }
}

fn planned_task(run_dir: &ProjectPath, stage: Stage, goal: &str) -> Result<serde_json::Value> {
    let folder = run_dir.join("artifacts/stages").join(stage.id());
    folder.create_dir()?;
    Ok(json!({
        "id": stage,
        "title": stage.title(),
        "status": "PENDING",
        "description": format!("{}, towards this goal: {goal}.", stage.title()),
        "acceptance_criteria": ["The stage's artifact says what was found and what was decided"],
        "output_dir": run_dir.join("tasks").join(stage.id()).to_string(),
        "stage_artifacts": [{
            "stage_id": stage,
            "artifact": stage.artifact(),
            "artifact_path": folder.join(stage.artifact()).to_string(),
        }],
        "pipeline_agents": [format!("agent.{stage}")],
    }))
}
