//! The Decision Queue.

use serde_json::json;

use crate::world::*;

const RESOLVE: &[&str] = &[
    "decisions",
    "resolve",
    "DEC-001",
    "--resolution",
    "Cordless",
    "--yes",
];

pub fn undecided() -> World {
    let world = World::ready();
    world.edit("@/manifest.json", |manifest| {
        manifest["profile"] = json!("enterprise-webapp")
    });
    world.without(TOKEN).ok(&[
        "decisions",
        "add",
        "Which drill?",
        "--run",
        RUN,
        "--before",
        STAGE,
        "--option",
        "Corded",
        "--option",
        "Cordless",
    ]);
    world
}

#[test]
fn a_decision_blocks_only_the_stage_that_needs_it() {
    let world = undecided();
    world.ok(&[
        "decisions",
        "add",
        "Which shop?",
        "--run",
        RUN,
        "--before",
        "09-deployment",
    ]);
    assert_eq!(
        column(&world.inbox().into(), "blocking"),
        json!([true, false])
    );
    assert_eq!(
        world.fails(&["decisions", "readiness"], 3, "not_ready")["readiness"][0]["pending_required"],
        json!(["DEC-001"])
    );

    world.ok(RESOLVE);
    assert_eq!(
        world.ok(&["decisions", "readiness"])["readiness"][0]["score"],
        50
    );
    assert_eq!(world.resume()["steps"][0]["action"], "claim");
    assert_eq!(world.events("decision_resolved")[0]["resolved_by"], "ada");
    assert_eq!(
        world.lines(".rstack/approvals-audit.jsonl").pop().unwrap()["kind"],
        "decision"
    );
}

#[test]
fn a_closed_decision_is_not_decided_again_silently() {
    let world = undecided();
    world.ok(RESOLVE);
    assert_eq!(world.ok(RESOLVE)["already"], true);
    let waive = [
        "decisions",
        "waive",
        "DEC-001",
        "--reason",
        "Any will do",
        "--yes",
    ];
    world.refuses(&waive, 6, "already_resolved");
    world
        .acting_as("ben")
        .ok(&[&waive[..], &["--amend"]].concat());
    let closed = &world.ok(&["decisions", "log"])["decisions"][0];
    assert_eq!(
        json!([
            closed["status"],
            closed["resolved_by"],
            closed["resolution"]
        ]),
        json!(["waived", "ben", "Any will do"])
    );
    assert_eq!(world.findings(), [""; 0]);
}

#[test]
fn bad_questions_and_answers_are_refused() {
    let world = undecided();
    world.refuses(
        &[
            "decisions",
            "add",
            "When?",
            "--run",
            RUN,
            "--before",
            "someday",
        ],
        2,
        "invalid_stage",
    );
    world.refuses(&["decisions", "add", " ", "--run", RUN], 2, "usage");
    world.refuses(&["decisions", "resolve", "DEC-001", "--yes"], 2, "usage");
    world.refuses(
        &[
            "decisions",
            "resolve",
            "DEC-009",
            "--resolution",
            "x",
            "--yes",
        ],
        5,
        "not_found",
    );
    world.add_run("run-2", &[STAGE]);
    world.ok(&["decisions", "add", "Which saw?", "--run", "run-2"]);
    world.refuses(RESOLVE, 2, "ambiguous");
}

#[test]
fn a_bare_array_keeps_its_shape_and_its_unknown_fields() {
    let world = World::new();
    world.write(
        "@/decisions.json",
        r#"[{"decision_id":"DEC-007","colour":1.50}]"#,
    );
    assert_eq!(
        world.ok(&["decisions", "add", "Which saw?", "--run", RUN])["decision"]["decision_id"],
        "DEC-008"
    );
    world.ok(&["decisions", "waive", "DEC-007", "--reason", "Old", "--yes"]);
    assert!(
        world
            .read("@/decisions.json")
            .starts_with(r#"[{"decision_id":"DEC-007","colour":1.50,"#)
    );
    assert_eq!(
        column(&world.get("@/decisions.json"), "status"),
        json!(["waived", "pending"])
    );
}

#[test]
fn a_run_that_rstack_cannot_judge_is_not_ready() {
    for text in [
        r#"[{"required_before_stage": "someday"}]"#,
        "[",
        "\u{feff}[]",
    ] {
        let world = World::ready();
        world.write("@/decisions.json", text);
        assert!(
            world.fails(&["decisions", "readiness"], 3, "not_ready")["readiness"][0]["problem"]
                .is_string()
        );
        assert_eq!(world.inbox()[0]["blocking"], true, "{text}");
        assert_ne!(world.json(&["cockpit", "resume", RUN, "--yes"]).0, 0);
        assert_eq!(world.events("task_started").len(), 0);
    }
}
