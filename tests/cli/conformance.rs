//! Small projects, each with the verdict that RStack 2.2.0 gives on it. The two `legacy-*`
//! checkpoint cases expect our stricter answer.

use rayon::prelude::*;
use serde_json::{Value, json};

use crate::world::{RUN, TOKEN, World, source};

fn suite(name: &str, verdict: fn(&World, &Value) -> Value) {
    let text = std::fs::read_to_string(source(&format!("tests/cli/cases/{name}.jsonl"))).unwrap();
    let cases: Vec<Value> = text
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect();
    assert!(cases.len() > 20);
    cases.par_iter().for_each(|case| {
        let got = verdict(&lay_out(case), case);
        for (key, wanted) in case["expect"].as_object().unwrap() {
            assert_eq!(&got[key], wanted, "{name}/{}: {key}", case["name"]);
        }
    });
}

fn lay_out(case: &Value) -> World {
    let mut world = World::empty().with("RSTACK_COCKPIT_CONTROLS", "1");
    for (name, value) in case["env"].as_object().into_iter().flatten() {
        world = world.with(name, value.as_str().unwrap());
    }
    for dir in case["dirs"].as_array().into_iter().flatten() {
        std::fs::create_dir_all(world.path(dir.as_str().unwrap())).unwrap();
    }
    for (name, content) in case["files"].as_object().unwrap() {
        let text = content
            .as_str()
            .map_or_else(|| format!("{content:#}"), String::from);
        world.write(name, text.replace("$ROOT", world.root.to_str().unwrap()));
    }
    world
}

fn call(world: &World, args: &[&str]) -> Value {
    let (code, answer) = world.json(args);
    assert!(code == 0 || code == 3, "{args:?}: {answer}");
    answer
}

fn read(world: &World, args: &[&str]) -> Value {
    let before = world.files(".");
    let answer = call(world, args);
    assert_eq!(world.files("."), before, "{args:?} wrote something");
    answer
}

fn sorted<'a>(values: impl IntoIterator<Item = &'a Value>) -> Vec<String> {
    let mut texts: Vec<_> = values
        .into_iter()
        .map(|value| value.as_str().unwrap().to_owned())
        .collect();
    texts.sort();
    texts
}

fn tasks(world: &World) -> Vec<Value> {
    world.get("@/tasks.json")["tasks"]
        .as_array()
        .unwrap()
        .clone()
}

/// Take one real step, and give the tasks, the new events and the pending requests.
fn step(world: &World) -> Value {
    world.write(".rstack/allow-first-operator", "");
    let operator = world.with(
        TOKEN,
        world.ok(&["operators", "add", "tester", "--yes"])["token"]
            .as_str()
            .unwrap(),
    );
    let seen = world.lines("@/events.jsonl").len();
    call(
        &operator,
        &[
            "cockpit",
            "resume",
            RUN,
            "--max-steps",
            "1",
            "--engine",
            "builtin",
            "--yes",
        ],
    );
    let events = world.lines("@/events.jsonl").split_off(seen);
    let queue = world.lines(".rstack/approvals.jsonl");
    json!({
        "tasks": tasks(world).iter().map(|task| (task["id"].as_str().unwrap(), task["status"].clone())).collect::<Value>(),
        "events": events.iter().map(|event| &event["type"]).filter(|kind| *kind != "cockpit_resume_run").collect::<Vec<_>>(),
        "queue": sorted(queue.iter().filter(|entry| entry["status"] == "pending" || entry["status"].is_null()).map(|entry| &entry["id"])),
    })
}

#[test]
fn trust() {
    suite("trust", |world, _| {
        let run = &read(world, &["audit", "verify", "--run", RUN])["runs"][0];
        let rejected = |record: &Value| {
            json!({ "index": record["index"],
            "checks": sorted(record["checks"].as_array().unwrap()) })
        };
        json!({ "trusted": sorted(run["trusted"].as_array().unwrap()),
            "rejected": run["rejected"].as_array().unwrap().iter().map(rejected).collect::<Vec<_>>() })
    });
}

#[test]
fn readiness() {
    suite("readiness", |world, case| {
        read(
            world,
            &[
                "decisions",
                "readiness",
                "--run",
                RUN,
                "--stage",
                case["stage"].as_str().unwrap(),
            ],
        )["readiness"][0]
            .clone()
    });
}

#[test]
fn checkpoint() {
    suite("checkpoint", |world, case| {
        let listed = read(world, &["cockpit", "checkpoints", RUN]);
        let found = listed["checkpoints"]
            .as_array()
            .unwrap()
            .iter()
            .find(|checkpoint| checkpoint["stage_id"] == case["stage"]);
        found.cloned().unwrap_or_else(|| {
            // A stage with no checkpoint is not listed, so the verdict on it is a restore's.
            world.put(
                ".rstack/policy.json",
                &json!({ "cockpit_controls": { "enabled": true } }),
            );
            let stage = case["stage"].as_str().unwrap();
            let (code, answer) = world.json(&["cockpit", "restore", RUN, stage, "--dry-run"]);
            let said = answer["error"]["message"].as_str().unwrap_or_default();
            let reason = said.rsplit('(').next().unwrap().trim_end_matches(')');
            json!({ "restorable": code == 0, "reason": reason })
        })
    });
}

#[test]
fn plan() {
    suite("plan", |world, _| {
        read(world, &["cockpit", "resume", RUN, "--dry-run"])["steps"][0].clone()
    });
}

#[test]
fn claim() {
    suite("claim", |world, _| {
        let mut after = step(world);
        for task in tasks(world)
            .iter()
            .filter(|task| task["status"] == "IN_PROGRESS")
        {
            let output = world.path(task["output_dir"].as_str().unwrap());
            assert!(output.join("prompt.md").exists() && !output.join("builder.json").exists());
        }
        let slots = world
            .path("@/checkpoints")
            .read_dir()
            .into_iter()
            .flatten()
            .map(Result::unwrap)
            .filter(|slot| slot.path().is_dir());
        after["checkpoints"] = sorted(
            &slots
                .map(|slot| slot.file_name().to_str().into())
                .collect::<Vec<_>>(),
        )
        .into();
        after["consumed"] = world
            .records()
            .iter()
            .filter(|record| record["status"] == "CONSUMED")
            .count()
            .into();
        after
    });
}

#[test]
fn validate() {
    suite("validate", |world, _| {
        let task = tasks(world)
            .into_iter()
            .find(|task| task["status"] == "IN_PROGRESS")
            .unwrap();
        let mut after = step(world);
        let verdict = world.get(&format!(
            "{}/validation.json",
            task["output_dir"].as_str().unwrap()
        ));
        let mut failed = sorted(
            verdict["checks"]
                .as_array()
                .unwrap()
                .iter()
                .filter(|check| check["status"] == "FAIL")
                .map(|check| &check["name"]),
        );
        failed.dedup();
        after["status"] = verdict["status"].clone();
        after["failed"] = failed.into();
        after
    });
}
