//! `runs show`

use schemars::JsonSchema;
use serde::Serialize;

use crate::commands::attribution;
use crate::commands::consent::Consent;
use crate::commands::context::Context;
use crate::commands::pick::Picker;
use crate::commands::{complete, examples};
use crate::core::base::js::Number;
use crate::core::base::remedy::Remedy;
use crate::core::base::store::json;
use crate::core::base::words;
use crate::core::desk::inbox;
use crate::core::desk::run_timeline::{self, RunEvent};
use crate::core::rstack::pipeline::NextKind;
use crate::core::rstack::pipeline::{RunStatus, StageStatus};
use crate::core::rstack::records::task_status::TaskStatus;
use crate::core::rstack::run::Snapshot;
use crate::ui::Column::{self, Whole};
use crate::ui::text;
use crate::ui::{Cell, CommandLine, Page, Reply, Result, Row, Tone, View};

/// Show what a run needs next, its cost, its stages, and what happened last
///
/// Nothing is written.
#[derive(clap::Args)]
#[command(after_help = examples(&["runs show gift-cards"]))]
pub struct ShowArgs {
    /// The run: its id, or any part of it that matches one run
    #[arg(add = complete::runs())]
    run: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct ShownRun {
    run: RunWithStages,
    /// The same as the run's.
    stages: Vec<StageStatus>,
    /// What the run has cost so far.
    cost_usd: Option<Number>,
    /// The latest claims, verdicts, answers and decisions, oldest first.
    timeline: Vec<RunEvent>,
    /// The commands that would move it on.
    next: Vec<CommandLine>,
}

#[derive(Serialize, JsonSchema)]
struct RunWithStages {
    #[serde(flatten)]
    status: RunStatus,
    stages: Vec<StageStatus>,
    cost_usd: Option<Number>,
}

pub fn run(context: &Context, args: ShowArgs) -> Result<Reply> {
    let project = context.project()?;
    let id =
        project.find_run(&Picker::new(context, &project, Consent::default()).run(args.run)?)?;
    context.check_key(&project, Some(&id));
    let snapshot = Snapshot::new(&project);
    let run = snapshot.run(&id);
    let (status, stages) = context.ui.working("Reading the run", || {
        (RunStatus::read(&run), StageStatus::all(&run))
    });
    let remedies = if status.next_action.kind.can_resume() {
        // A resume that claims would strand the task, unless an agent works from its packet.
        (status.next_action.moves && status.next_action.kind == NextKind::Active)
            .then(|| Remedy::Resume {
                run: id.to_string(),
            })
            .into_iter()
            .collect()
    } else {
        inbox::ways_to_unblock(&run)
    };
    context.warn(&project, &run.problems());
    context.warn(&project, &snapshot.problems());
    let next = remedies
        .iter()
        .map(|remedy| context.command(remedy))
        .collect();
    Ok(Reply::new(ShownRun {
        run: RunWithStages {
            status,
            stages: stages.clone(),
            cost_usd: run.cost().ok().map(Number),
        },
        cost_usd: run.cost().ok().map(Number),
        stages,
        next,
        timeline: run_timeline::latest(&run),
    }))
}

impl View for ShownRun {
    fn render(&self, page: &mut Page) {
        let run = &self.run.status;
        page.heading(run.goal.as_deref().unwrap_or("A run with no goal"));
        page.field("Run", run.run_id.as_str());
        page.field(
            "Status",
            &format!(
                "{}, with {} of {} tasks passed",
                run.status, run.tasks_passed, run.tasks_total
            ),
        );
        if let Some(Number(cost)) = self.cost_usd {
            page.field("Cost", &format!("${cost:.2} so far"));
        }
        page.toned_field(
            "Next",
            super::tone(run.next_action.kind),
            &format!(
                "{}: {}",
                json::word(&run.next_action.kind),
                run.next_action.text
            ),
        );
        if self.stages.is_empty() {
            return;
        }
        // A task's id is usually its stage's, and then needs no column.
        let has_own_names = self
            .stages
            .iter()
            .any(|stage| stage.task_id.as_str() != stage.stage_id);
        let mut columns = vec![
            Whole("STAGE"),
            Whole("STATUS"),
            Whole("ATTEMPTS"),
            Column::Prose("OUTPUTS"),
        ];
        if has_own_names {
            columns.insert(0, Whole("TASK"));
        }
        page.gap();
        page.table(
            &columns,
            self.stages
                .iter()
                .map(|stage| stage_row(stage, has_own_names)),
        );
        if !self.timeline.is_empty() {
            page.heading("Latest");
        }
        for RunEvent {
            at,
            by,
            proof,
            what,
        } in &self.timeline
        {
            let who = by
                .as_ref()
                .map(|name| attribution::name(name, *proof) + " ")
                .unwrap_or_default();
            page.clipped(
                0,
                Tone::Plain,
                &format!("{}  {who}{what}", text::minute(*at)),
            );
        }
    }

    fn advise(&self, page: &mut Page) {
        for next in &self.next {
            page.next(next);
        }
    }
}

fn stage_row(stage: &StageStatus, names_task: bool) -> Row {
    let status = match stage.meaning {
        TaskStatus::Pass if !stage.concerns.is_empty() => {
            Cell::plain("PASS, with concerns").toned(Tone::Warning)
        }
        TaskStatus::Pass => Cell::plain(&stage.status).toned(Tone::Good),
        TaskStatus::InProgress => Cell::plain(&stage.status).toned(Tone::Warning),
        TaskStatus::Pending | TaskStatus::Ready => Cell::plain(&stage.status).toned(Tone::Faint),
        _ => Cell::plain(&stage.status).toned(Tone::Bad),
    };
    let attempts = stage
        .attempts
        .zip(stage.max_attempts)
        .map(|(attempts, limit)| format!("{attempts}/{limit}"));
    let folder = format!("/{}/", stage.stage_id);
    let outputs: Vec<_> = stage
        .outputs
        .iter()
        .filter_map(|path| Some(path.split_once(&folder)?.1))
        .collect();
    let mut row = Row::new([
        Cell::plain(&stage.stage_id),
        status,
        Cell::maybe(attempts),
        Cell::plain(words::first_few(&outputs, 3, ", ")),
    ])
    .after(names_task.then(|| Cell::plain(&stage.task_id)));
    for (kind, all) in [("concern", &stage.concerns), ("risk", &stage.risks)] {
        for text in all {
            row = row.note(Some(format!("{kind}: {text}")));
        }
    }
    row
}
