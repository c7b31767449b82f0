//! The queue, sorted by run and then by artifact.

use std::fs::File;

use super::{Request, derive};
use crate::core::records::queue::{self, Entry};
use crate::core::run::{Run, Snapshot};
use crate::core::store::{Hidden, Problems, ProjectPath, Reading, RunId};

/// A parsed entry takes several times the room of its line. Those past this line are read again
/// when they are wanted.
const LINES_HELD: usize = 5000;

pub struct Queue {
    slots: Vec<Slot>,
    path: ProjectPath,
    file: Option<File>,
}

struct Slot {
    run: Option<RunId>,
    artifact: Box<str>,
    line: usize,
    offset: u64,
    entry: Option<Box<Entry>>,
}

impl Queue {
    /// A queue that cannot be read counts as empty: the gates still show.
    pub fn read(snapshot: &Snapshot, only: Option<&RunId>) -> Reading<Self> {
        let mut problems = Problems::default();
        let read = problems.tolerate(Self::of_runs(snapshot, only.map(RunId::as_str).as_slice()));
        let value = read.map_or(
            Self {
                slots: Vec::new(),
                path: queue::path(snapshot.project),
                file: None,
            },
            |read| problems.take(read),
        );
        Reading { value, problems }
    }

    /// The entries whose lines mention one of these runs; all of them if there are none.
    pub(super) fn of_runs(
        snapshot: &Snapshot,
        runs: &[&str],
    ) -> crate::core::error::Result<Reading<Self>> {
        let path = queue::path(snapshot.project);
        let mut slots = Vec::new();
        let file = path.open()?.map(|(file, _)| file);
        let has_true_offsets = path.hidden_lines()? != Hidden::Everything;
        let problems = queue::each(snapshot.project, runs, |entry, offset| {
            let is_held = slots.len() < LINES_HELD || !has_true_offsets;
            slots.push(Slot {
                run: entry.run(),
                artifact: entry.artifact().into(),
                line: entry.line,
                offset,
                entry: is_held.then(|| Box::new(entry)),
            });
        })?;
        // It is replaced by a rename, and the offsets must be those of the file that is kept open.
        if slots.len() > LINES_HELD
            && !file
                .as_ref()
                .is_some_and(|file| crate::platform::is_same_file(path.as_path(), file))
        {
            return Self::of_runs(snapshot, runs);
        }
        slots.sort_unstable_by(|a, b| {
            (&a.run, &a.artifact, a.line).cmp(&(&b.run, &b.artifact, b.line))
        });
        Ok(Reading {
            value: Self { slots, path, file },
            problems,
        })
    }

    /// Each is worked out as it is taken, so that a caller need keep only those that it wants.
    pub fn requests_of<'a>(&'a self, run: &'a Run) -> impl Iterator<Item = Request> + 'a {
        let start = self
            .slots
            .partition_point(|slot| slot.run.as_ref() < Some(&run.id));
        let own = &self.slots[start
            ..start
                + self.slots[start..].partition_point(|slot| slot.run.as_ref() == Some(&run.id))];
        let is_queued = move |artifact: &str| {
            own.binary_search_by(|slot| (*slot.artifact).cmp(artifact))
                .is_ok()
        };
        derive::of_run(
            run,
            gates(own)
                .into_iter()
                .map(|gate| (&*gate[0].artifact, self.entries(gate))),
            is_queued,
        )
    }

    /// The requests that belong to none of `runs`, which are sorted.
    pub fn requests_outside<'a>(
        &'a self,
        snapshot: &'a Snapshot,
        runs: &'a [RunId],
    ) -> impl Iterator<Item = Request> + 'a {
        let outside = gates(&self.slots).into_iter().filter(|gate| {
            gate[0]
                .run
                .as_ref()
                .is_none_or(|run| runs.binary_search(run).is_err())
        });
        outside.filter_map(|gate| {
            derive::without_run(snapshot, gate[0].run.as_ref(), &self.entries(gate))
        })
    }

    fn entries(&self, gate: &[Slot]) -> Vec<Entry> {
        let read = |slot: &Slot| {
            let mut entry: Entry = self
                .path
                .line_at(self.file.as_ref()?, slot.offset, |line| line.parse())
                .ok()??;
            entry.line = slot.line;
            (entry.artifact() == &*slot.artifact && entry.run() == slot.run).then_some(entry)
        };
        gate.iter()
            .filter_map(|slot| slot.entry.as_deref().cloned().or_else(|| read(slot)))
            .collect()
    }
}

/// The slots of each gate, in the order that the gates were first asked for.
fn gates(slots: &[Slot]) -> Vec<&[Slot]> {
    let mut gates: Vec<_> = slots
        .chunk_by(|a, b| a.artifact == b.artifact && a.run == b.run)
        .collect();
    gates.sort_unstable_by_key(|gate| gate[0].line);
    gates
}
