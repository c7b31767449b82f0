//! The journal, and what `audit` proves with it.

use serde_json::{Value, json};

use crate::world::*;

pub const JOURNAL: &str = ".rstack/ctl/journal.jsonl";
pub const LEDGER: &str = ".rstack/cockpit-actions.jsonl";
const SEAL: &[&str] = &["audit", "seal", "--yes"];
const ACCEPT: &[&str] = &["audit", "accept", "--reason", "Looked at it", "--yes"];
const REKEY: &[&str] = &["audit", "rekey", "--yes"];
const CLEAN: [&str; 0] = [];

/// Three approvals, three closed decisions and four ledger lines, all sealed.
pub fn history(world: World) -> World {
    let world = world.enrolled();
    world.approve("plan.md");
    for n in 1..=3 {
        world.ok(&["decisions", "add", &format!("Question {n}?"), "--run", RUN]);
        world.ok(&[
            "decisions",
            "resolve",
            &format!("DEC-00{n}"),
            "--resolution",
            "Yes",
            "--yes",
        ]);
    }
    world.resume();
    world.build(STAGE, "PASS");
    world.resume();
    world.approve("requirements.json");
    world.approve("architecture.md");
    world
}

fn signed() -> World {
    history(World::unenrolled().with(KEY, "first key"))
}

fn edit_list(world: &World, file: &str, change: impl FnOnce(&mut Vec<Value>)) {
    world.edit(file, |value| {
        change(
            if value.is_array() {
                value
            } else {
                &mut value["decisions"]
            }
            .as_array_mut()
            .unwrap(),
        )
    });
}

#[test]
fn each_kind_of_damage_is_reported_with_file_and_line_and_never_laundered() {
    type Damage = fn(&World);
    let damages: [(Damage, &str); 18] = [
        (
            |w| {
                edit_list(w, "@/approvals.json", |list| {
                    list[1]["comments"] = json!("added")
                })
            },
            "sealed_edited approvals.json:21",
        ),
        (
            |w| edit_list(w, "@/approvals.json", |list| drop(list.remove(1))),
            "sealed_deleted approvals.json:21",
        ),
        (
            |w| {
                edit_list(w, "@/approvals.json", |list| {
                    list.insert(1, record("x", "x", "REJECTED", EARLY))
                })
            },
            "sealed_inserted approvals.json:21",
        ),
        (
            |w| edit_list(w, "@/approvals.json", |list| list.swap(0, 1)),
            "sealed_reordered approvals.json:2",
        ),
        (
            |w| edit_list(w, "@/approvals.json", |list| list.truncate(2)),
            "sealed_truncated approvals.json:22",
        ),
        (
            |w| {
                edit_list(w, "@/decisions.json", |list| {
                    list[0]["resolution"] = json!("No")
                })
            },
            "sealed_edited decisions.json:5",
        ),
        (
            |w| {
                edit_list(w, "@/decisions.json", |list| {
                    list[0]["status"] = json!("pending")
                })
            },
            "sealed_edited decisions.json:5",
        ),
        (
            |w| edit_list(w, "@/decisions.json", |list| drop(list.remove(1))),
            "sealed_deleted decisions.json:5",
        ),
        (
            |w| edit_list(w, "@/decisions.json", |list| list.swap(0, 1)),
            "sealed_reordered decisions.json:5",
        ),
        (
            |w| {
                edit_list(w, "@/decisions.json", |list| {
                    list.insert(0, json!({ "id": "X", "status": "waived" }))
                })
            },
            "sealed_inserted decisions.json:5",
        ),
        (
            |w| w.edit_lines(LEDGER, |lines| lines[2] = lines[2].replace("ada", "ben")),
            "sealed_edited cockpit-actions.jsonl:3",
        ),
        (
            |w| w.edit_lines(LEDGER, |lines| lines.insert(1, "{}".into())),
            "sealed_inserted cockpit-actions.jsonl:2",
        ),
        (
            |w| w.edit_lines(LEDGER, |lines| lines.truncate(3)),
            "sealed_truncated cockpit-actions.jsonl:4",
        ),
        (
            |w| w.edit_lines(JOURNAL, |lines| lines[5] = lines[5].replace("ada", "ben")),
            "journal_edited journal.jsonl:6",
        ),
        (
            |w| w.edit_lines(JOURNAL, |lines| drop(lines.remove(5))),
            "journal_broken journal.jsonl:6",
        ),
        (
            |w| w.edit_lines(JOURNAL, |lines| drop(lines.pop())),
            "journal_truncated journal.jsonl:16",
        ),
        (|w| w.remove(JOURNAL), "journal_missing journal.jsonl:1"),
        (|w| w.remove("@"), "run_deleted run-1:null"),
    ];
    let base = signed();
    assert_eq!(base.ok(&["audit", "verify"])["unproven"], json!([]));
    for (damage, finding) in damages {
        let world = base.copy();
        damage(&world);
        assert!(
            world.findings().iter().any(|found| found == finding),
            "{finding}: {:?}",
            world.findings()
        );
        world.json(&[
            "approvals",
            "approve",
            "release-readiness.json",
            "--run",
            RUN,
            "--yes",
        ]);
        world.ok(SEAL);
        assert_ne!(world.findings(), CLEAN, "{finding} was laundered");
        world.ok(ACCEPT);
        // An edited approval is no longer the one that was given, and accepting proves no approval.
        let mut left = world.findings();
        left.retain(|found| !found.starts_with("no_proof"));
        assert_eq!(left, CLEAN, "{finding} stayed after it was accepted");
    }
}

#[test]
fn accepting_is_on_the_record_and_excuses_nothing_later() {
    let world = signed();
    let damage = || {
        edit_list(&world, "@/decisions.json", |list| {
            list[0]["resolution"] = json!(format!("{}!", list[0]["resolution"]))
        })
    };
    damage();
    world
        .acting_as("ben")
        .with("RSTACK_MANAGERS", "ada")
        .refuses(ACCEPT, 4, "not_manager");
    world.ok(ACCEPT);
    let entry = world.ok(&["audit", "log"])["entries"]
        .as_array()
        .unwrap()
        .last()
        .unwrap()
        .clone();
    assert_eq!(
        json!([entry["action"], entry["actor"]]),
        json!(["accept", "ada"])
    );
    assert!(
        entry["detail"]
            .as_str()
            .unwrap()
            .starts_with("Looked at it")
    );
    damage();
    assert_eq!(world.findings(), ["sealed_edited decisions.json:5"]);
    world.ok(&[
        "decisions",
        "waive",
        "DEC-001",
        "--reason",
        "Tidy",
        "--amend",
        "--yes",
    ]);
    assert_eq!(world.findings(), ["sealed_edited decisions.json:5"]);
}

#[test]
fn a_file_that_cannot_be_read_is_a_finding_that_cannot_be_accepted() {
    let base = signed();
    for file in [
        "@/approvals.json",
        "@/decisions.json",
        "@/tasks.json",
        "@/manifest.json",
        "@/events.jsonl",
        ".rstack/policy.json",
    ] {
        let world = base.copy();
        world.write(file, "{oops");
        assert!(
            world
                .findings()
                .iter()
                .any(|finding| finding.starts_with("unreadable")),
            "{file}"
        );
        world.refuses(ACCEPT, 1, "damaged");
    }
}

#[test]
fn a_kept_head_catches_a_rollback_and_records_catch_a_fresh_start() {
    let world = signed();
    let earlier = world.copy();
    let head = world.ok(SEAL)["head"].as_str().unwrap().to_owned();
    world.approve("release-readiness.json");
    world.ok(&["audit", "verify", "--head", &head]);
    earlier.ok(&["audit", "verify"]);
    earlier.fails(&["audit", "verify", "--head", ""], 2, "usage");
    assert_eq!(
        earlier.fails(&["audit", "verify", "--head", &head], 3, "audit_failed")["findings"][0]["code"],
        "head_mismatch"
    );

    world.remove(".rstack/ctl");
    let world = world.without(TOKEN).enrolled();
    assert!(
        world
            .findings()
            .iter()
            .all(|finding| finding.starts_with("journal_missing"))
            && !world.findings().is_empty()
    );
}

#[test]
fn deleting_the_operators_is_reported_even_after_enrolling_again() {
    let world = signed();
    world.remove(".rstack/ctl/operators.json");
    assert_eq!(world.findings(), ["operators_changed operators.json:null"]);
    let world = world.enrolled();
    assert_eq!(world.findings(), ["operators_changed operators.json:null"]);
}

#[test]
fn stripping_signatures_fails_but_an_unsigned_request_is_only_unproven() {
    let world = signed();
    let agent = world.without(KEY).without(TOKEN);
    agent.ok(&["approvals", "request", "go-live", "--run", RUN]);
    agent.with(KEY, "a guess").fails(
        &["approvals", "approve", "go-live", "--yes"],
        4,
        "unauthenticated",
    );
    assert_eq!(
        column(&world.ok(&["audit", "verify"])["unproven"], "code"),
        json!(["unsigned_entries"])
    );
    assert!(
        world
            .lines(JOURNAL)
            .iter()
            .rev()
            .take(2)
            .all(|line| line["entry"].get("seal").is_none())
    );

    world.edit_lines(JOURNAL, |lines| {
        for line in lines.iter_mut() {
            *line = regex_lite::Regex::new(r#","mac":"\w+""#)
                .unwrap()
                .replace(line, "")
                .into();
        }
    });
    assert!(
        world
            .findings()
            .contains(&"journal_unsigned journal.jsonl:6".to_owned())
    );
}

#[test]
fn rstack_rewriting_or_extending_its_files_is_no_damage() {
    let world = history(World::unenrolled());
    let sort_keys = |record: &mut Value| record.as_object_mut().unwrap().sort_keys();
    world.edit("@/approvals.json", |records| {
        records
            .as_array_mut()
            .unwrap()
            .iter_mut()
            .for_each(sort_keys)
    });
    world.add_record(record("app-1", "handoff.md", "APPROVED", &in_seconds(0)));
    world.write(
        "@/approvals.json",
        world.get("@/approvals.json").to_string(),
    );
    edit_list(&world, "@/decisions.json", |list| {
        for decision in list.iter_mut() {
            decision
                .as_object_mut()
                .unwrap()
                .retain(|key, _| !key.contains("act_") && key != "journal_head");
        }
        list.push(json!({ "decision_id": "DEC-004", "status": "waived" }));
    });
    world.write(
        LEDGER,
        world.read(LEDGER).replace('\n', "\r\n\n") + "{\"phase\":\"denied\"}\n{\"ts\":\"20",
    );
    world.write(JOURNAL, world.read(JOURNAL) + "{\"version\":1,\"ent");

    assert_eq!(world.findings(), ["no_proof approvals.json:1"]);
    let unproven = || column(&world.json(&["audit", "verify"]).1["unproven"], "code");
    assert_eq!(
        unproven(),
        json!(["no_key", "skipped", "not_sealed", "no_proof", "no_proof"])
    );
    world.ok(SEAL);
    assert_eq!(
        unproven(),
        json!(["no_key", "skipped", "no_proof", "no_proof"])
    );
}

#[test]
fn rekey_vouches_for_no_journal_that_was_stripped_of_its_signatures() {
    let world = signed();
    world.edit_lines(JOURNAL, |lines| {
        for line in lines {
            if let Some((start, _)) = line.split_once(",\"mac\":") {
                *line = format!("{start}}}");
            }
        }
    });
    world.fails(REKEY, 4, "signing_key");
    assert_ne!(world.findings(), CLEAN);
}

#[test]
fn turning_the_key_on_and_rotating_it_stay_on_the_record() {
    let world = history(World::unenrolled()).with(KEY, "first key");
    assert_ne!(world.findings(), CLEAN);
    world.ok(REKEY);
    assert_eq!(world.findings(), CLEAN);
    assert_eq!(world.status_of("plan.md"), "untrusted");
    world.approve("plan.md");

    let rotated = world.with(KEY, "second key");
    rotated.refuses(REKEY, 4, "signing_key");
    let damaged = rotated.copy();
    damaged.without(KEY).ok(SEAL);
    for (world, left) in [(&rotated, 0), (&damaged, 1)] {
        world
            .with("RSTACKCTL_PREVIOUS_SIGNING_KEY", "first key")
            .ok(REKEY);
        assert_eq!(world.findings().len(), left);
    }
    assert_eq!(damaged.ok(REKEY)["already"], true);
    rotated.approve("plan.md");

    let lost = world.with(KEY, "third key");
    lost.ok(ACCEPT);
    assert_eq!(lost.findings(), CLEAN);
}

#[test]
fn rejections_merge_what_is_wrong_now_with_what_rstack_logged() {
    let world = World::new();
    world.add_record(record("lower", "plan.md", "approved", EARLY));
    world.fails(&["cockpit", "resume", RUN, "--yes"], 3, "not_eligible");
    world.append(
        "@/events.jsonl",
        &json!({ "ts": EARLY, "type": "approval_audit_failed",
        "record_id": "gone", "artifact": "a.md", "status": "APPROVED", "issues": ["x: y"] }),
    );
    let rejections = &world.ok(&["audit", "rejections"])["rejections"];
    assert_eq!(column(rejections, "record_id"), json!(["lower", "gone"]));
    assert_eq!(
        column(rejections, "status"),
        json!(["approved", "APPROVED"])
    );
    assert!(
        rejections[0]["logged_at"].is_string()
            && rejections[0]["issues"][0]
                .as_str()
                .unwrap()
                .starts_with("approval_status_allowed")
    );
}

#[test]
fn the_log_has_each_act_once_whoever_wrote_it() {
    let world = World::ready();
    world.ok(&["decisions", "add", "Which drill?", "--run", RUN]);
    world.ok(&[
        "decisions",
        "resolve",
        "DEC-001",
        "--resolution",
        "Mine",
        "--yes",
    ]);
    world.resume();
    world
        .without(TOKEN)
        .fails(&["cockpit", "resume", RUN, "--yes"], 4, "unauthenticated");
    world.add_record(record("dash-1", "handoff.md", "REJECTED", EARLY));
    let hub = |fields: Value| {
        let mut line = json!({ "ts": EARLY, "resolvedBy": "ben", "outcome": "success" });
        line.as_object_mut()
            .unwrap()
            .extend(fields.as_object().unwrap().clone());
        world.append(".rstack/approvals-audit.jsonl", &line);
    };
    hub(json!({ "id": "gate:run-1::handoff.md", "decision": "rejected" }));
    hub(json!({ "kind": "decision", "id": "DEC-002", "runId": RUN, "decision": "waived" }));
    edit_list(&world, "@/decisions.json", |list| {
        list.push(
            json!({ "decision_id": "DEC-002", "status": "waived", "resolved_by": "ben",
            "resolved_at": EARLY }),
        )
    });

    let acts = |args: &[&str]| {
        let describe = |entry: &Value| {
            ["actor", "action", "outcome"]
                .map(|key| entry[key].as_str().unwrap())
                .join(" ")
        };
        world.ok(&[&["audit", "log", "--run", RUN], args].concat())["entries"]
            .as_array()
            .unwrap()
            .iter()
            .map(describe)
            .collect::<Vec<_>>()
    };
    let ours = [
        "ada approve done",
        "ada add_decision requested",
        "ada resolve done",
        "ada resume done",
        "someone resume refused",
    ];
    assert_eq!(
        acts(&["--actor", "BEN"]),
        ["ben waive done", "ben reject done"]
    );
    assert_eq!(acts(&["--since", "1h"]), ours);
    assert_eq!(acts(&["--since", "2026-01-12"]).len(), 7);
}

#[test]
fn csv_cells_stay_text_in_a_spreadsheet() {
    let world = World::new();
    for (name, reason) in [
        ("=1+1", "+SUM(A1)"),
        ("@cmd", " -2"),
        ("plain", "a,\"b\"\n=c"),
    ] {
        world.without(TOKEN).with("RSTACK_USER", name).ok(&[
            "approvals",
            "request",
            name,
            "--run",
            RUN,
            "--reason",
            reason,
        ]);
    }
    let text = world.run(&["audit", "log", "--run", RUN, "--csv"]).stdout;
    let rows: Vec<_> = csv::Reader::from_reader(text.as_bytes())
        .into_records()
        .map(|row| [1, 5, 6].map(|cell| row.as_ref().unwrap()[cell].to_owned()))
        .collect();
    assert_eq!(
        rows,
        [
            ["'=1+1", "'=1+1", "'+SUM(A1)"],
            ["'@cmd", "'@cmd", "' -2"],
            ["plain", "plain", "a,\"b\"\\n=c"]
        ]
    );
}

#[test]
fn an_archived_run_stays_sealed_through_an_acceptance() {
    let world = signed();
    std::fs::create_dir(world.path(".rstack/archive")).unwrap();
    std::fs::rename(world.path("@"), world.path(".rstack/archive/run-1")).unwrap();
    assert_eq!(world.findings(), CLEAN);
    world.edit_lines(LEDGER, Vec::clear);
    world.ok(ACCEPT);
    edit_list(&world, ".rstack/archive/run-1/approvals.json", |list| {
        list[0]["approver"] = json!("ben")
    });
    assert_eq!(world.findings(), ["sealed_edited approvals.json:2"]);
}

#[test]
fn a_run_too_large_to_seal_leaves_the_journal_readable() {
    let world = World::new();
    world.put(
        "@/decisions.json",
        &json!([{ "decision_id": "x".repeat(16 << 20) }]),
    );
    assert!(
        world.approve("plan.md")["warnings"][0]
            .as_str()
            .unwrap()
            .contains("16 MiB")
    );
    world.remove("@/decisions.json");
    assert_eq!(world.findings(), CLEAN);
}

#[test]
fn a_file_without_its_list_is_a_finding() {
    let world = World::ready();
    world.put(
        "@/decisions.json",
        &json!({ "decisions": { "DEC-001": {} } }),
    );
    assert_eq!(world.findings(), ["unreadable decisions.json:1"]);
    assert_eq!(world.inbox()[0]["blocking"], false);
}

#[test]
fn a_ledger_of_megabytes_is_sealed_in_order() {
    let world = World::new();
    let line = |number| format!("{}\n", json!({ "n": number, "note": "x".repeat(400) }));
    world.write(LEDGER, (1..=4000).map(line).collect::<String>());
    world.ok(SEAL);
    assert_eq!(world.findings(), CLEAN);
    world.edit_lines(LEDGER, |lines| lines[2999] = lines[2999].replace('x', "y"));
    assert_eq!(
        world.findings(),
        ["sealed_edited cockpit-actions.jsonl:3000"]
    );
}
