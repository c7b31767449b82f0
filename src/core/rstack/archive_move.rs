//! Moving a run's folder and its lines of the queue. Each step can be done twice, and no line is ever in neither place.

use serde::{Deserialize, Serialize};

use super::records::queue::{self, QueueEntry};
use super::run::Snapshot;
use crate::core::base::error::Result;
use crate::core::base::store::{Line, Project, ProjectPath, RunId};

/// The run's lines of the queue, kept in its folder while it is away.
const KEPT_REQUESTS: &str = "archived-requests.jsonl";

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Direction {
    Away,
    Back,
}

pub fn apply(project: &Project, id: &RunId, direction: Direction) -> Result<()> {
    let (live, away) = (project.run_dir(id), Snapshot::new(project).archived_dir(id));
    if direction == Direction::Back {
        move_folder(&away, &live, project)?;
        let kept = live.join(KEPT_REQUESTS);
        queue::path(project).add(&lines_where(&kept, |_| true)?, true)?;
        return kept.remove();
    }
    move_folder(&live, &away, project)?;
    let is_of_run = |line: Line| {
        line.parse::<QueueEntry>()
            .is_some_and(|entry| entry.run().as_ref() == Some(id))
    };
    let queue = queue::path(project).lock()?;
    let lines = lines_where(queue.target(), is_of_run)?;
    if lines.is_empty() {
        return Ok(());
    }
    away.join(KEPT_REQUESTS).add(&lines, true)?;
    queue.remove_lines(is_of_run)
}

/// Whether a folder holds a run, and not only what a harness wrote after the run had moved.
pub fn is_run(folder: &ProjectPath) -> bool {
    folder.join("manifest.json").exists()
}

fn move_folder(from: &ProjectPath, to: &ProjectPath, project: &Project) -> Result<()> {
    if from.exists() {
        let mut to = to.clone();
        let stray = format!("written-while-archived-{}", project.now().stamp());
        if is_run(&to) {
            to = to.join(stray);
        } else if to.exists() {
            to.move_to(&from.join(stray))?;
        }
        // A claim or a validation holds this lock, so it comes wholly before the move or finds no run.
        let _lock = from.join("tasks.json").lock()?;
        from.move_to(&to)?;
        to.join("tasks.json.lock").remove()?;
        from.parent().sync_dir()?;
    }
    to.clear_dead_locks();
    to.parent().sync_dir()
}

fn lines_where(file: &ProjectPath, is_wanted: impl Fn(Line) -> bool) -> Result<Vec<String>> {
    let mut lines = Vec::new();
    file.scan(|line| {
        if is_wanted(line) {
            lines.push(String::from_utf8_lossy(line.bytes()).into_owned());
        }
        true
    })?;
    Ok(lines)
}
