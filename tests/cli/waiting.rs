//! `wait` and `--watch` end when they should.

use std::io::{BufRead, BufReader};
use std::process::Child;
use std::time::Duration;

use serde_json::json;

use crate::world::*;

/// Nothing shows from outside that a wait has taken its first look, so a slow start is tried again with longer.
fn exit_of_wait(base: &World, id: &str, expected: i32, meanwhile: impl Fn(&World)) {
    let ends_so = |pause: u64| {
        let world = base.copy();
        let mut waiting: Child = world.spawn(&["approvals", "wait", id, "--timeout", "8s"]);
        std::thread::sleep(Duration::from_millis(pause));
        meanwhile(&world);
        waiting.wait().unwrap().code() == Some(expected)
    };
    assert!([400, 4000].into_iter().any(ends_so));
}

#[test]
fn a_wait_ends_when_its_run_or_its_request_is_gone() {
    let world = World::new();
    world.ok(&["approvals", "request", "go-live", "--run", RUN]);
    exit_of_wait(&world, "go-live", 5, |world| {
        std::fs::rename(world.path("@/"), world.outside().join("moved")).unwrap()
    });
    exit_of_wait(&world, "go-live", 5, |world| {
        world.remove(".rstack/approvals.jsonl")
    });
}

#[test]
fn a_wait_ends_when_the_approval_came_and_went_between_two_looks() {
    let name = format!("guardrail-override:{STAGE}");
    exit_of_wait(&World::exhausted(), &name, 3, |world| {
        world.edit("@/approvals.json", |records| {
            records.as_array_mut().unwrap().extend([
                record("app-8", &name, "APPROVED", &in_seconds(1)),
                record("app-9", &name, "CONSUMED", &in_seconds(2)),
            ])
        })
    });
}

#[test]
fn a_watch_ends_with_its_reader_although_nothing_changes() {
    let world = World::new();
    let mut watching = world.spawn(&["inbox", "--watch", "--json"]);
    let first = BufReader::new(watching.stdout.take().unwrap())
        .lines()
        .next()
        .unwrap()
        .unwrap();
    assert_eq!(
        serde_json::from_str::<serde_json::Value>(&first).unwrap()["ok"],
        json!(true)
    );
    assert!(watching.wait().unwrap().success());
}
