//! Every command's table, at 80 columns, and its JSON, on the demo project.

use serde_json::{Value, json};

use crate::world::*;

const SEARCH: &str = ".rstack/runs/2026-01-05T09-30-00-000Z-search";

/// What differs from one run of the tests to the next.
pub const FILTERS: [(&str, &str); 9] = [
    (r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z", "[time]"),
    (r"\d{4}-\d\d-\d\d \d\d:\d\d", "[date and  time]"),
    (r"cli-\d{4}[\w-]+", "[record id]"),
    (r"ctl-[0-9a-f]{16}", "[key]"),
    (r#""id": "[0-9a-f]{16}""#, r#""id": "[finding]""#),
    (r"rsk_[0-9a-f]{64}", "[token]"),
    (r#"(Head +|"head": "|(?m)^)[0-9a-f]{64}"#, "$1[head]"),
    (r"export PATH=[^:]+:", "export PATH=[folder]:"),
    (r"  \d+m   ", "  now  "),
];

/// The commands are run once for each kind of output. A call is bound to its folder, so the project
/// is put back in between.
fn snapshot(base: &World, commands: &[&str]) {
    let for_people = base.with("COLUMNS", "80");
    let saved = base.copy();
    let tables: Vec<_> = commands
        .iter()
        .map(|command| for_people.run(&command.split(' ').collect::<Vec<_>>()))
        .collect();
    let calls = || {
        base.sh("ls .rstack/calls/live || true")
            .replace(".jsonl", "")
    };
    let first_call = calls();
    std::fs::remove_dir_all(&base.root).unwrap();
    std::fs::rename(&saved.root, &base.root).unwrap();
    for (command, table) in commands.iter().zip(tables) {
        let words: Vec<_> = command.split(' ').collect();
        let (code, answer) = base.json(&words);
        assert_eq!(table.code, code);
        let fits = |line: &str| {
            line.chars().count() <= 80
                || line.contains(for_people.root.to_str().unwrap())
                || line.contains("export PATH")
        };
        assert!(
            table.stdout.lines().all(fits),
            "{command} is wider than 80 columns:\n{table}"
        );

        let text = format!(
            "$ rstackctl {command}\n{table}\n\n$ rstackctl {command} --json\n{:#}",
            abridged(answer)
        );
        let mut text = text.replace(base.root.to_str().unwrap(), "[project]");
        for call in [first_call.clone(), calls()]
            .iter()
            .filter(|call| !call.is_empty())
        {
            text = text.replace(call, "[call's ref]");
        }
        let name: Vec<_> = words
            .iter()
            .take(2)
            .filter(|word| word.chars().all(char::is_alphabetic))
            .copied()
            .collect();
        insta::with_settings!({ filters => FILTERS.to_vec(), omit_expression => true }, { insta::assert_snapshot!(name.join("-"), text) });
    }
}

/// The table shows every row, so two of each list are enough to pin the JSON's shape.
fn abridged(value: Value) -> Value {
    match value {
        Value::Array(items) if items.len() > 3 => {
            let more = json!(format!("and {} more", items.len() - 2));
            items
                .into_iter()
                .take(2)
                .map(abridged)
                .chain([more])
                .collect()
        }
        Value::Array(items) => items.into_iter().map(abridged).collect(),
        Value::Object(fields) => fields
            .into_iter()
            .map(|(key, value)| (key, abridged(value)))
            .collect(),
        _ => value,
    }
}

#[test]
fn demo() {
    snapshot(&World::empty(), &["demo .", "init --yes"]);
}

#[test]
fn listings() {
    let world = World::demo();
    let warning = json!({ "ts": in_seconds(0), "type": "context_pressure_warning",
        "task_id": "00-environment", "source": "context_tokens", "metric": "ratio", "size": 0.9,
        "threshold": 0.85 });
    world.append(&format!("{SEARCH}/events.jsonl"), &warning);
    world.edit(&format!("{SEARCH}/metrics.json"), |metrics| {
        metrics["cumulative_cost_usd"] = json!(8)
    });
    snapshot(
        &world,
        &[
            "inbox",
            "guardrails",
            "runs list",
            "runs show csv-import",
            "cockpit status",
            "cockpit checkpoints search",
            "cockpit log --run search",
            "operators list",
            "review",
        ],
    );
}

#[test]
fn approvals() {
    snapshot(
        &World::demo(),
        &[
            "approvals list",
            "approvals show guardrail-override:00-environment",
            "approvals approve plan.md --run gift-cards --yes",
            "approvals reject env-write:PAYMENTS_API_KEY --comment Later --yes",
            "approvals request go-live --run search --reason Ready",
            "approvals check go-live",
            "approvals wait plan.md --run gift-cards",
        ],
    );
}

#[test]
fn decisions() {
    snapshot(
        &World::demo(),
        &[
            "decisions add When? --run staff-login --impact delivery --option Now",
            "decisions readiness",
            "decisions show DEC-001",
            "decisions resolve DEC-001 --resolution SAML --yes",
            "decisions list",
            "decisions waive DEC-002 --reason Whenever --yes",
            "decisions log",
        ],
    );
}

#[test]
fn cockpit() {
    let world = World::demo();
    world.ok(&[
        "approvals",
        "approve",
        "checkpoint-restore:2026-01-05T09-30-00-000Z-search:00-environment",
        "--yes",
    ]);
    snapshot(
        &world,
        &[
            "cockpit restore search 00-environment --yes",
            "cockpit undo search 00-environment --yes",
            "cockpit resume search --yes",
        ],
    );
}

#[test]
fn audit() {
    let world = World::demo();
    world.write(&format!("{SEARCH}/plan.md"), "Edited");
    snapshot(
        &world,
        &[
            "audit verify",
            "audit rejections",
            "audit log --run search",
            "audit seal --yes",
            "audit accept --reason Known --yes",
        ],
    );
    snapshot(&World::ready().with(KEY, "new"), &["audit rekey --dry-run"]);
}

#[test]
fn operators() {
    snapshot(
        &World::demo(),
        &[
            "operators add cy --yes",
            "operators rotate cy --yes",
            "operators remove cy --yes",
        ],
    );
}

#[test]
fn a_long_run_id_is_shortened_to_a_part_that_still_names_it() {
    let world = World::empty().with("COLUMNS", "80");
    let goal = "let-the-neighbours-borrow-any-of-our-tools-for-up-to-a-week-and";
    for id in [
        format!("2026-01-12T09-00-00-000Z-{goal}-pay"),
        format!("2026-01-12T10-00-00-000Z-{goal}-sign"),
        "2026-01-12T11-00-00-000Z-mend-the-shed-roof-before-the-first-snow-of-the-winter".into(),
    ] {
        world.add_run(&id, &[STAGE]);
    }
    let listed = world.run(&["runs"]).stdout;
    insta::assert_snapshot!(listed);
    for row in listed.lines().skip(1).filter(|line| !line.starts_with(' ')) {
        world.ok(&["runs", "show", row.split(' ').next().unwrap()]);
    }
}
