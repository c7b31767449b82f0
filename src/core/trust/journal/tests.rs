//! The chain, and what a lookup makes of it.

use std::fs;

use tempfile::TempDir;

use super::*;
use crate::core::base::store::Environment;
use crate::core::base::time::Time;

const NOON: Time = Time(1_780_315_200_000);

fn project(key: &str) -> (TempDir, Project) {
    let folder = tempfile::tempdir().unwrap();
    let env = Environment {
        clock: || NOON,
        signing_key: SigningKey::new(key),
        ..Environment::default()
    };
    let project = Project::at(folder.path(), env);
    (folder, project)
}

fn by(actor: &str, action: Action, target: &str) -> Act {
    Act {
        actor: Some(actor.to_owned()),
        target: Some(target.to_owned()),
        token_verified: true,
        ..Act::new(action, Outcome::Done)
    }
}

fn append(project: &Project, acts: Vec<Act>) {
    Journal::open(project).unwrap().append(acts).unwrap();
}

fn read(project: &Project) -> Vec<Checked> {
    let mut all = Vec::new();
    path(project)
        .scan(|line| {
            all.extend(Checked::read(line, project.key()));
            true
        })
        .unwrap();
    all
}

fn edit(project: &Project, change: impl FnOnce(String) -> String) {
    let path = path(project);
    fs::write(path.as_path(), change(path.text().unwrap().unwrap())).unwrap();
}

#[test]
fn each_entry_names_the_one_before_and_takes_the_projects_time() {
    let (_folder, project) = project("");
    append(&project, vec![by("ada", Action::Init, "a")]);
    append(&project, vec![by("ada", Action::Init, "b")]);
    let all = read(&project);
    assert_eq!(
        Vec::from_iter(all.iter().map(|own| (own.entry.seq, own.entry.ts))),
        [(1, NOON), (2, NOON), (3, NOON)]
    );
    assert!(
        all.windows(2)
            .all(|pair| pair[1].entry.prev == pair[0].hash)
    );
    assert_eq!(Head::read(&project).unwrap().unwrap().hash, all[2].hash);
}

#[test]
fn a_line_that_a_crash_left_unfinished_is_noted_and_is_no_damage() {
    let (_folder, project) = project("");
    append(&project, vec![by("ada", Action::Init, "a")]);
    edit(&project, |text| text + r#"{"version":2,"ent"#);
    append(&project, vec![by("ada", Action::Init, "b")]);
    assert!(read(&project)[2].entry.torn.is_some());
    assert_eq!(Lookup::open(&project).unwrap().doubt, None);
}

#[test]
fn a_lost_end_stays_in_doubt_however_much_is_added() {
    let (_folder, project) = project("");
    append(
        &project,
        vec![
            by("ada", Action::Approve, "a"),
            by("ada", Action::Reject, "a"),
        ],
    );
    edit(&project, |text| {
        text.split_inclusive('\n').take(2).collect()
    });
    for _ in 0..2 {
        assert_eq!(
            Lookup::open(&project).unwrap().doubt,
            Some(JournalFault::Damaged)
        );
        append(&project, vec![by("ada", Action::Init, "b")]);
    }
}

#[test]
fn an_entry_that_is_edited_or_lacks_the_signing_key_is_not_believed() {
    let (_folder, project) = project("a-key");
    append(
        &project,
        vec![
            by("ada", Action::Approve, "signed"),
            by("ada", Action::Approve, "edited"),
        ],
    );
    append(
        &project.without_key(),
        vec![by("ada", Action::Approve, "unsigned")],
    );
    edit(&project, |text| text.replace("edited", "EDITED"));
    let lookup = Lookup::open(&project).unwrap();
    assert_eq!(
        Vec::from_iter(read(&project)[1..].iter().map(|own| lookup.trusts(own))),
        [true, false, false]
    );
}

#[test]
fn a_credential_is_traced_to_its_issuer_by_the_order_of_entries() {
    let (_folder, project) = project("");
    append(
        &project,
        vec![
            by("ada", Action::AddOperator, "ben"),
            by("ben", Action::AddOperator, "cy"),
            by("cy", Action::RotateOperator, "cy"),
            by("ada", Action::RemoveOperator, "CY"),
        ],
    );
    let lookup = Lookup::open(&project).unwrap();
    assert_eq!(
        [0..9, 3..9, 4..9, 0..3].map(|entries| lookup.holder_of("cy", entries)),
        ["ada", "ben", "cy", "cy"]
    );
    assert!(lookup.was_removed("cy", 4) && !lookup.was_removed("cy", 5));
}
