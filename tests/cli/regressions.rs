//! Ways in which a gate once opened wrongly, a record was lost, or the audit misled.

use std::fs;

use serde_json::{Value, json};

use crate::audit::JOURNAL;
use crate::restore::RESTORE_IT;
use crate::world::*;

const QUEUE: &str = ".rstack/approvals.jsonl";
const CHECK: &[&str] = &["approvals", "check", "plan.md"];
const APPROVE: &[&str] = &["approvals", "approve", "plan.md", "--yes"];
const WITHDRAW: &[&str] = &["approvals", "reject", "plan.md", "--amend", "--yes"];
const APPROVE_RESTORE: &[&str] = &["approvals", "approve", RESTORE, "--yes"];
const CLEAN: [&str; 0] = [];

fn answer_in_the_hubs_queue(world: &World, status: &str) {
    let mut entry = world.lines(QUEUE).remove(0);
    entry["status"] = json!(status);
    entry["resolvedBy"] = json!("cy");
    entry["resolvedAt"] = json!(in_seconds(0));
    entry["actor"] = json!({ "name": "cy", "via": "dashboard", "tokenVerified": true });
    world.write(QUEUE, format!("{entry}\n"));
}

#[test]
fn a_rejection_that_the_hub_has_only_queued_so_far_is_not_overridden() {
    let world = World::new();
    world.append(QUEUE, &entry(STAGE, "plan.md"));
    answer_in_the_hubs_queue(&world, "rejected");
    assert!(
        world
            .refuses(APPROVE, 6, "already_resolved")
            .contains("rejected by cy")
    );
}

#[test]
fn the_callers_environment_cannot_make_them_the_only_manager() {
    World::spoilt()
        .acting_as("ben")
        .with("RSTACK_MANAGER_USERS", "ben")
        .refuses(APPROVE_RESTORE, 4, "self_approval");
}

#[test]
fn a_token_that_the_asker_issued_after_asking_is_no_second_person() {
    let world = World::spoilt().acting_as("ben");
    let issue = |by: &World, step, name| {
        by.with(
            TOKEN,
            by.ok(&["operators", step, name, "--yes"])["token"]
                .as_str()
                .unwrap(),
        )
    };
    let cy = issue(&world, "add", "cy");
    for puppet in [issue(&cy, "rotate", "ada"), cy] {
        puppet.refuses(APPROVE_RESTORE, 4, "self_approval");
    }
    assert_eq!(
        column(&world.ok(&["operators"])["operators"], "issued_by"),
        json!(["cy", "ada", "ben"])
    );
}

#[test]
fn what_cannot_be_a_signature_is_none() {
    let world = World::unenrolled().with(KEY, "key").enrolled();
    world.approve("plan.md");
    for (index, sig) in [
        json!(""),
        json!("abc"),
        json!("A".repeat(64)),
        json!(0),
        json!("a".repeat(64)),
    ]
    .into_iter()
    .enumerate()
    {
        let mut forged = record(
            &format!("app-{index}"),
            "plan.md",
            "APPROVED",
            &in_seconds(0),
        );
        forged["sig"] = sig;
        world.add_record(forged);
        assert_eq!(
            world
                .without(KEY)
                .json(&[CHECK, &["--no-strict"]].concat())
                .0,
            if index == 4 { 0 } else { 4 }
        );
    }
    world.without(KEY).fails(CHECK, 3, "not_approved");
}

#[test]
fn a_rejection_that_is_deleted_moved_or_flipped_revives_nothing() {
    let base = World::ready();
    base.approve("release-readiness.json");
    base.ok(WITHDRAW);
    let damages: [fn(&mut Vec<Value>); 3] = [
        |records| drop(records.pop()),
        |records| records.swap(0, 2),
        |records| records[2]["status"] = json!("APPROVED"),
    ];
    for damage in damages {
        let world = base.copy();
        world.edit("@/approvals.json", |records| {
            damage(records.as_array_mut().unwrap())
        });
        world.fails(CHECK, 3, "not_approved");
        world.ok(&["approvals", "check", "release-readiness.json"]);
        world.fails(&["cockpit", "resume", RUN, "--yes"], 3, "not_eligible");
        world.ok(&["audit", "accept", "--reason", "Seen", "--yes"]);
        world.fails(CHECK, 3, "not_approved");
        world.approve("plan.md");
        world.ok(CHECK);
    }
}

#[test]
fn a_restriction_of_the_wrong_shape_never_reads_as_none() {
    for policy in [
        json!({ "required_approvals": { STAGE: "security-review.md" } }),
        json!({ "required_approvals": { STAGE: { "a": 1 } } }),
        json!({ "required_approvals": ["security-review.md"] }),
        json!({ "required_stage_approvals": { STAGE: "security-review.md" } }),
        json!({ "required_approvals": { STAGE: true } }),
        json!({ "approvals": "every_stage" }),
    ] {
        let world = World::ready().with("RSTACK_COCKPIT_CONTROLS", "1");
        world.put(".rstack/policy.json", &policy);
        assert_ne!(
            world.json(&["cockpit", "resume", RUN, "--yes"]).0,
            0,
            "{policy}"
        );
        assert_eq!(world.events("task_started").len(), 0);
    }
}

#[test]
fn another_programs_variable_changes_no_verdict() {
    World::new()
        .with("COMPLETE", "bash")
        .fails(CHECK, 3, "not_approved");
}

#[test]
fn a_check_names_its_run_and_warns_of_half_a_word() {
    let world = World::new();
    world.add_run("release-12", &[STAGE]);
    let output = world.run(&["approvals", "check", "plan.md", "--run", "release-1"]);
    assert!(
        output.stdout.contains("in release-12") && output.stderr.contains("only part of a word"),
        "{output}"
    );
    assert!(
        !world
            .run(&["approvals", "check", "plan.md", "--run", "release"])
            .stderr
            .contains("warning")
    );
}

#[test]
fn every_reason_is_kept() {
    let world = World::new();
    for reason in ["First", "Second", "Second"] {
        world.ok(&[
            "approvals",
            "request",
            "go-live",
            "--run",
            RUN,
            "-m",
            reason,
        ]);
    }
    let shown = world.ok(&["approvals", "show", "go-live"]);
    assert_eq!(
        json!([
            shown["reason"],
            column(&shown["further_requests"], "reason")
        ]),
        json!(["First", ["Second"]])
    );
    world.ok(&["approvals", "reject", "go-live", "--yes"]);
    assert_eq!(
        world.ok(&["approvals", "reject", "go-live", "-m", "Too soon", "--yes"])["approvals"][0]["comment"],
        "Too soon"
    );
}

#[test]
fn refs_differ_within_a_run_and_the_short_form_still_works() {
    let world = World::demo();
    let ask = |name| {
        world.ok(&["approvals", "request", name, "--run", "gift-cards"])["approval"]["ref"].clone()
    };
    assert_ne!(ask("go-live-115"), ask("go-live-124"));
    assert_eq!(
        world.ok(&["approvals", "show", "442086bb"])["approval"]["artifact"],
        "plan.md"
    );
}

#[test]
fn our_comment_does_not_pass_for_the_next_persons() {
    let world = World::new();
    world.append(
        QUEUE,
        &json!({ "id": "env-write:KEY",
        "artifact": "destructive-action:env-write:KEY", "ts": EARLY }),
    );
    world.ok(&[
        "approvals",
        "reject",
        "env-write:KEY",
        "-m",
        "Never",
        "--yes",
    ]);
    answer_in_the_hubs_queue(&world, "approved");
    assert_eq!(
        world.ok(&["approvals", "show", "env-write:KEY"])["approval"]["comment"],
        Value::Null
    );
}

#[test]
#[cfg(target_os = "linux")]
fn a_token_that_cannot_be_delivered_replaces_nothing() {
    let world = World::new();
    for redirect in ["> /dev/full", ">&3"] {
        let script = format!(
            "mkfifo pipe; exec 4<>pipe 3>pipe 4<&-; rm pipe; \"$0\" operators rotate ada --yes \
             {redirect}"
        );
        assert_eq!(
            world
                .program("sh")
                .args(["-c", &script, PROGRAM])
                .output()
                .unwrap()
                .status
                .code(),
            Some(1)
        );
        world.ok(&["audit", "seal", "--yes"]);
        assert_eq!(world.findings(), CLEAN);
    }
}

#[test]
fn a_fresh_start_is_no_alarm_and_a_deleted_run_is_named() {
    let world = World::ready();
    fs::create_dir_all(world.path(".rstack/archive/2026-03-01T09-00-00")).unwrap();
    fs::rename(
        world.path(".rstack/runs"),
        world.path(".rstack/archive/2026-03-01T09-00-00/runs"),
    )
    .unwrap();
    assert_eq!(world.findings(), CLEAN);
    world.remove(".rstack/archive");
    assert_eq!(world.findings(), ["run_deleted run-1:null"]);
}

#[test]
fn two_short_writes_in_a_row_are_no_alarm() {
    let world = World::new();
    world.write(
        JOURNAL,
        world.read(JOURNAL) + "{\"version\":2,\"entry\":{\"se\n{\"vers\n",
    );
    assert_eq!(world.findings(), CLEAN);
    world.approve("plan.md");
    assert_eq!(world.findings(), CLEAN);
}

#[test]
fn a_later_journal_is_refused_by_name_and_never_appended_to() {
    let world = World::ready();
    world.append(JOURNAL, &json!({ "version": 5, "anything": [] }));
    let before = world.read(JOURNAL);
    for command in [
        WITHDRAW,
        CHECK,
        &["approvals", "request", "go-live", "--run", RUN],
    ] {
        assert!(
            world
                .refuses(command, 1, "damaged")
                .contains("format version 5")
        );
    }
    assert_eq!(
        (world.read(JOURNAL), world.findings()),
        (before, vec!["unreadable journal.jsonl:7".to_owned()])
    );
}

#[test]
fn clocks_that_are_minutes_apart_lock_nobody_out() {
    let world = World::exhausted();
    world.add_record(record("ahead", "plan.md", "APPROVED", &in_seconds(90)));
    world.ok(WITHDRAW);
    world.ok(&[APPROVE, &["--amend"]].concat());
    world.add_record(record("app-1", OVERRIDE, "APPROVED", &in_seconds(300)));
    world.approve(OVERRIDE);
    let by_the_harness = world.copy();
    world.resume();
    by_the_harness.add_record(record("app-2", OVERRIDE, "CONSUMED", &in_seconds(0)));
    assert_eq!([world.findings(), by_the_harness.findings()], [CLEAN; 2]);
}

#[test]
fn the_attempts_are_sealed_and_each_act_names_its_policy() {
    let world = World::ready();
    world.put(".rstack/policy.json", &json!({ "managers": ["ada"] }));
    assert!(
        column(&world.ok(&["audit", "verify"])["unproven"], "code")
            .to_string()
            .contains("policy_changed")
    );
    world.ok(WITHDRAW);
    assert!(
        world
            .run(&["audit", "log"])
            .stdout
            .contains("policy.json had changed")
    );
    world.write(".rstack/approvals-audit.jsonl", "");
    assert_eq!(
        world.findings(),
        ["sealed_truncated approvals-audit.jsonl:1"]
    );
}

#[test]
fn one_exported_key_neither_condemns_nor_signs_an_unsigned_project() {
    let world = World::ready().with(KEY, "another project's");
    world.ok(&["approvals", "request", "go-live", "--run", RUN]);
    let items = world.ok(&["inbox", "--all-projects"])["items"].clone();
    assert_eq!(column(&items, "artifact"), json!(["go-live"]));
    world.ok(&["audit", "verify", "--all-projects"]);
    world.refuses(
        &["approvals", "approve", "go-live", "--yes"],
        4,
        "signing_key",
    );
    let next: Vec<_> = items[0]["next"]
        .as_str()
        .unwrap()
        .split(' ')
        .skip(1)
        .chain(["--yes"])
        .collect();
    assert_eq!(world.run(&next).code, 0);
    assert!(!world.read("@/approvals.json").contains("\"sig\""));
}

#[test]
fn the_journal_grows_in_step_with_the_acts() {
    let world = World::new();
    world.put(
        "@/approvals.json",
        &(0..300)
            .map(|n| record(&n.to_string(), &n.to_string(), "REJECTED", EARLY))
            .collect(),
    );
    world.approve("plan.md");
    world.ok(WITHDRAW);
    assert!(world.read(JOURNAL).lines().last().unwrap().len() < 1500);
    assert_eq!(world.findings(), CLEAN);
}

#[test]
fn a_file_of_millions_of_tiny_values_is_refused_and_hides_nothing() {
    let world = World::new();
    for name in [
        "budget.json",
        "runs/other/approvals.json",
        "runs/other/tasks.json",
        "runs/other/decisions.json",
    ] {
        world.write(
            &format!(".rstack/{name}"),
            format!("[{}0]", "0,".repeat(2_600_000)),
        );
    }
    let titles = column(&world.inbox().into(), "title").to_string();
    assert_eq!(
        (
            titles.matches("over the limit").count(),
            titles.contains("Approve plan.md")
        ),
        (4, true),
        "{titles}"
    );
}

#[test]
fn a_restore_shows_and_restores_modes() {
    let world = World::spoilt();
    world.approve(RESTORE);
    world.ok(RESTORE_IT);
    assert!(
        world
            .program("chmod")
            .arg("755")
            .arg(world.path("@/artifacts/stages/02-requirements/notes.md"))
            .status()
            .unwrap()
            .success()
    );
    let changes = &world.json(&[RESTORE_IT, &["--dry-run"]].concat()).1["changes"];
    assert!(
        changes[0]["mode"].as_str().unwrap().starts_with("755 to 6"),
        "{changes}"
    );
}
