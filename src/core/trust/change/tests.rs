//! The path of a change, with a wing that only writes a file.

use std::cell::Cell;

use tempfile::TempDir;

use super::*;
use crate::core::base::digest::Digest;
use crate::core::base::store::Environment;
use crate::core::trust::access::Managers;
use crate::core::trust::journal::seal::Seal;
use crate::core::trust::journal::{Act, Checked, Entry};

const NOON: Time = Time(1_780_315_200_000);

#[derive(Default)]
struct TestWings {
    managers: Vec<String>,
    is_failing: Cell<bool>,
}

/// Replaces `first`, which decides it, and then has the wing replace `second`.
struct Rewrite {
    fails_to_decide: bool,
}

/// What `first` held.
#[derive(PartialEq)]
struct Seen(Option<String>);

impl Wings for TestWings {
    fn managers(&self, _: &Project) -> Result<Managers> {
        Ok(Managers {
            names: self.managers.clone(),
            need_tokens: false,
        })
    }
    fn run_named(&self, _: &Project, _: &str) -> Option<RunId> {
        None
    }
    fn room_needed(&self, _: &Project) -> u64 {
        0
    }
    fn write(&self, commit: &mut Commit, write: &WingPayload, _: bool) -> Result<()> {
        if self.is_failing.get() {
            return Err(Error::changed("the wing"));
        }
        commit
            .project
            .state("second")
            .replace(&write.unpack::<String>().unwrap())
    }
    fn has_happened(&self, _: &Project, _: &WingPayload) -> Result<bool> {
        unreachable!("the change uses a file's digest")
    }
    fn seal(&self, _: &mut Commit, _: &Act) -> Result<Seal> {
        Ok(Seal::default())
    }
    fn seal_runs(&self, _: &mut Commit, _: &Act) -> Result<()> {
        Ok(())
    }
    fn has_format_1_work(&self, _: &Project) -> bool {
        false
    }
    fn migrate_format_1_work(&self, _: &Project) -> Result<()> {
        Ok(())
    }
    fn clear_way(&self, _: &Project, _: &Subject) {}
}

impl Plan for Seen {
    fn matches(&self, confirmed: &Self) -> bool {
        self == confirmed
    }
}

impl Change for Rewrite {
    type Plan = Seen;
    type Done = ();

    fn prepare(&self, project: &Project, _: &[Finished]) -> Result<Seen> {
        project.state("first").text().map(Seen)
    }
    fn subject(&self, _: Option<&Seen>) -> Subject {
        Subject::whole_project(Action::Init)
    }
    fn need(&self, _: &Seen) -> Need {
        Need::Manager
    }
    fn files(&self, _: &Project, _: &Seen) -> Vec<ProjectPath> {
        Vec::new()
    }
    fn preview(&self, _: Seen) {}
    fn apply(&self, project: &Project, _: Seen, commit: &mut Commit) -> Result<()> {
        commit.begin(self.subject(None))?;
        let commit_point = CommitPoint::File {
            path: ".rstack/first".to_owned(),
            sha256: Some(Digest::of("new")),
        };
        let then = vec![
            Write::Wing(WingPayload::new(&"new")),
            Write::entry(commit.act(Outcome::Done, None)),
        ];
        commit.decide(Step::last(commit_point, "it was rewritten", then), || {
            if self.fails_to_decide {
                return Err(Error::changed("the disk"));
            }
            project.state("first").replace("new")
        })?;
        commit.follow_up()
    }
}

const REWRITE: Rewrite = Rewrite {
    fails_to_decide: false,
};

fn project() -> (TempDir, Project) {
    let folder = tempfile::tempdir().unwrap();
    let project = Project::at(
        folder.path(),
        Environment {
            clock: || NOON,
            ..Environment::default()
        },
    );
    (folder, project)
}

fn ada() -> Caller {
    Caller {
        name: "ada".to_owned(),
        token: None,
        key: None,
        signed: Vec::new(),
        attended: true,
        signing_changed: false,
    }
}

/// Commit it, as confirmed when `first` did not exist.
fn make(project: &Project, wings: &TestWings, change: &Rewrite) -> Result<()> {
    commit(project, wings, change, &Seen(None), &ada(), &[]).map(drop)
}

fn done(project: &Project) -> Vec<Entry> {
    let mut entries = Vec::new();
    journal::path(project)
        .scan(|line| {
            entries.extend(Checked::read(line, None).map(|checked| checked.entry));
            true
        })
        .unwrap();
    entries.retain(|entry| entry.act.outcome == Outcome::Done);
    entries
}

fn has(project: &Project, name: &str) -> bool {
    project.state(name).exists()
}

#[test]
fn a_change_is_journalled_once_in_its_actors_name_and_leaves_no_intent() {
    let (_folder, project) = project();
    make(&project, &TestWings::default(), &REWRITE).unwrap();
    let [entry] = &done(&project)[..] else {
        panic!("one entry")
    };
    assert_eq!((entry.act.actor.as_deref(), entry.ts), (Some("ada"), NOON));
    assert!(has(&project, "second") && Intent::all(&project).value.is_empty());
}

#[test]
fn what_changed_since_it_was_confirmed_or_who_is_no_manager_is_refused() {
    let (_folder, project) = project();
    let others = TestWings {
        managers: vec!["ben".to_owned()],
        ..TestWings::default()
    };
    assert_eq!(
        make(&project, &others, &REWRITE).unwrap_err().code(),
        Code::NotManager
    );
    project.state("first").replace("someone else's").unwrap();
    assert_eq!(
        make(&project, &TestWings::default(), &REWRITE)
            .unwrap_err()
            .code(),
        Code::Changed
    );
    assert!(!has(&project, "second") && done(&project).is_empty());
}

#[test]
fn an_act_that_was_decided_says_so_and_is_finished_once() {
    let (_folder, project) = project();
    let wings = TestWings {
        is_failing: true.into(),
        ..TestWings::default()
    };
    let error = make(&project, &wings, &REWRITE).unwrap_err();
    assert!(error.to_string().starts_with("it was rewritten, but then"));
    assert!(!has(&project, "second"));

    wings.is_failing.set(false);
    // Another test's child process may hold the intent's lock between its fork and its exec.
    while recover(&project, &wings, &REWRITE, &ada())
        .unwrap()
        .value
        .is_empty()
    {
        assert!(!Intent::all(&project).value.is_empty());
    }
    assert!(
        recover(&project, &wings, &REWRITE, &ada())
            .unwrap()
            .value
            .is_empty()
    );
    let [entry] = &done(&project)[..] else {
        panic!("one entry")
    };
    assert!(entry.act.recovered && has(&project, "second"));
}

#[test]
fn an_act_that_was_not_decided_leaves_nothing() {
    let (_folder, project) = project();
    let error = make(
        &project,
        &TestWings::default(),
        &Rewrite {
            fails_to_decide: true,
        },
    )
    .unwrap_err();
    assert!(!error.is_partial() && !has(&project, "second"));
    assert!(Intent::all(&project).value.is_empty() && done(&project).is_empty());
}
