//! `wait` and `--watch` end when they should.

use std::io::{BufRead, BufReader};

use serde_json::json;

use crate::world::*;

/// A wait says so once it has taken its first look.
fn exit_of_wait(base: &World, id: &str, expected: i32, meanwhile: impl Fn(&World)) {
    let world = base.copy();
    let mut waiting = world.spawn(&["approvals", "wait", id]);
    BufReader::new(waiting.stderr.as_mut().unwrap())
        .read_line(&mut String::new())
        .unwrap();
    meanwhile(&world);
    assert_eq!(waiting.wait().unwrap().code(), Some(expected));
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
