//! Seeded property tests. The one for lossless rewriting is beside the code that edits JSON.

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed, TestRunner};
use serde_json::{Value, json};

use crate::audit::{JOURNAL, LEDGER, history};
use crate::world::*;

/// The cases are the same on every run, unless `TEST_SEED` asks for others.
fn for_all<S: Strategy>(cases: u32, strategy: S, test: impl Fn(S::Value)) {
    let seed = std::env::var("TEST_SEED").map_or(7, |seed| seed.parse().unwrap());
    let config = Config {
        cases,
        rng_seed: RngSeed::Fixed(seed),
        failure_persistence: None,
        max_shrink_iters: 20,
        ..Config::default()
    };
    let outcome = TestRunner::new(config).run(&strategy, |value| {
        test(value);
        Ok(())
    });
    outcome.unwrap();
}

#[derive(Clone, Copy, Debug)]
enum Mutation {
    Edit,
    Delete,
    Repeat,
    Swap,
    Truncate,
}

/// `edit` changes one record.
fn mutate<T: Clone>(
    records: &mut Vec<T>,
    mutation: Mutation,
    at: Index,
    edit: impl FnOnce(&mut T),
) {
    // Repeating the last record would only add to the end, which is what honest writers do.
    let any = at.index(records.len());
    let not_last = at.index(records.len() - 1);
    match mutation {
        Mutation::Edit => edit(&mut records[any]),
        Mutation::Delete => drop(records.remove(any)),
        Mutation::Repeat => records.insert(not_last, records[not_last].clone()),
        Mutation::Swap => records.swap(not_last, not_last + 1),
        Mutation::Truncate => records.truncate(any),
    }
}

#[test]
fn any_single_mutation_of_a_sealed_history_is_detected() {
    let base = history(World::unenrolled());
    let mutations = select(vec![
        Mutation::Edit,
        Mutation::Delete,
        Mutation::Repeat,
        Mutation::Swap,
        Mutation::Truncate,
    ]);
    let files = select(vec![
        JOURNAL,
        LEDGER,
        "@/approvals.json",
        "@/decisions.json",
    ]);
    for_all(
        150,
        (files, mutations, any::<Index>(), any::<Index>()),
        |(file, mutation, at, within)| {
            let original = base.read(file);
            if file.ends_with(".jsonl") {
                base.edit_lines(file, |lines| {
                    mutate(lines, mutation, at, |line| {
                        let byte = within.index(line.len());
                        line.replace_range(
                            byte..=byte,
                            if line.as_bytes()[byte] == b'7' {
                                "8"
                            } else {
                                "7"
                            },
                        );
                    });
                });
            } else {
                base.edit(file, |value| {
                    let is_approvals = value.is_array();
                    let list = if is_approvals {
                        value
                    } else {
                        &mut value["decisions"]
                    };
                    mutate(list.as_array_mut().unwrap(), mutation, at, |record| {
                        // RStack drops any other field of a decision, and gives each the id of its
                        // run.
                        let is_kept = |key: &&String| {
                            is_approvals
                                || !["act_id", "journal_head", "run_id"].contains(&key.as_str())
                        };
                        let keys: Vec<_> = record
                            .as_object()
                            .unwrap()
                            .keys()
                            .filter(is_kept)
                            .cloned()
                            .collect();
                        let key = within.get(&keys);
                        record[key] = match &record[key] {
                            Value::Array(_) => json!(["altered"]),
                            Value::Object(_) => json!({ "altered": true }),
                            _ if key == "impact" => json!("budget"),
                            _ => json!("1999"),
                        };
                    });
                });
            }
            let findings = base.findings();
            base.write(file, original);
            let name = file.rsplit('/').next().unwrap();
            assert!(
                findings.iter().any(|finding| finding.contains(name)),
                "{findings:?}"
            );
        },
    );
}

#[derive(Clone, Copy, Debug)]
enum Move {
    Approve,
    Reject,
    Attempt,
    CopyRecord(Index),
    CopyUnderNewId(Index),
    DeleteRecord(Index),
    SwapRecords(Index),
}

#[test]
fn no_sequence_of_records_makes_an_override_good_twice() {
    let base = World::exhausted();
    let moves = prop_oneof![
        2 => Just(Move::Approve),
        1 => Just(Move::Reject),
        4 => Just(Move::Attempt),
        1 => any::<Index>().prop_map(Move::CopyRecord),
        1 => any::<Index>().prop_map(Move::CopyUnderNewId),
        3 => any::<Index>().prop_map(Move::DeleteRecord),
        1 => any::<Index>().prop_map(Move::SwapRecords),
    ];
    for_all(12, prop::collection::vec(moves, 3..9), |moves| {
        let world = base.copy();
        let mut granted = 0;
        for step in [Move::Approve, Move::Attempt]
            .into_iter()
            .chain(moves)
            .chain([Move::Attempt])
        {
            // The first record is the plan's approval, which is left alone.
            let tamper = |at: Index, change: &dyn Fn(&mut Vec<Value>, usize)| {
                world.edit("@/approvals.json", |records| {
                    let records = records.as_array_mut().unwrap();
                    (records.len() > 1).then(|| change(records, 1 + at.index(records.len() - 1)));
                });
            };
            match step {
                Move::Approve => {
                    granted += usize::from(
                        world
                            .json(&["approvals", "approve", OVERRIDE, "--amend", "--yes"])
                            .1["approvals"][0]["already"]
                            == false,
                    )
                }
                Move::Reject => {
                    drop(world.json(&["approvals", "reject", OVERRIDE, "--amend", "--yes"]))
                }
                Move::Attempt => {
                    if world.json(&["cockpit", "resume", RUN, "--yes"]).0 == 0 {
                        world.build(STAGE, "FAIL");
                        world.json(&["cockpit", "resume", RUN, "--max-steps", "1", "--yes"]);
                    }
                }
                Move::CopyRecord(at) => {
                    tamper(at, &|records, index| records.push(records[index].clone()))
                }
                Move::CopyUnderNewId(at) => tamper(at, &|records, index| {
                    let mut copy = records[index].clone();
                    copy["id"] = json!(format!("copy-{}", records.len()));
                    records.push(copy);
                }),
                Move::DeleteRecord(at) => tamper(at, &|records, index| drop(records.remove(index))),
                Move::SwapRecords(at) => tamper(at, &|records, index| {
                    let last = records.len() - 1;
                    records.swap(index, last);
                }),
            }
            assert!(world.events("task_started").len() <= 2 + granted);
        }
        assert!(world.events("task_started").len() >= 3);
    });
}

#[test]
fn arbitrary_bytes_in_any_file_never_panic() {
    let base = World::spoilt();
    base.ok(&["decisions", "add", "Which drill?", "--run", RUN]);
    base.edit("@/tasks.json", |file| {
        file["tasks"][0]["status"] = json!("FAIL")
    });
    base.write(
        ".rstack/rstack.config.json",
        r#"{"guardrails": {"maxTaskAttempts": 3}, "context_pressure": {"stage_summary_chars": 5}}"#,
    );
    let files: Vec<_> = base.names(".");
    let odd_values = select(vec![
        "null",
        "-1e308",
        "18446744073709551615",
        "[]",
        "{}",
        "\"\"",
        "\"é\\u0000\"",
        "\"+275760-09-13T00:00:00Z\"",
        "[[null]]",
    ]);
    let commands = [
        &["inbox"][..],
        &["guardrails"],
        &["cockpit", "status"],
        &["cockpit", "log"],
        &["audit", "verify"],
        &["audit", "log"],
        &["runs", "show", RUN],
        &["approvals", "approve", RESTORE, "--yes"],
        crate::restore::RESTORE_IT,
        &["decisions", "waive", "DEC-001", "-m", "x", "--yes"],
        &["cockpit", "resume", RUN, "--yes"],
    ];
    let value = regex_lite::Regex::new(r#": ?("[^"]*"|[\w.]+)"#).unwrap();
    let damage = (
        prop::collection::vec(any::<u8>(), 0..40),
        any::<Index>(),
        odd_values,
        0..4,
    );
    for_all(2, prop::collection::vec(damage, files.len()), |damages| {
        for (file, (noise, at, odd, how)) in files.iter().zip(damages) {
            let world = base.copy().with("COLUMNS", "60");
            let text = base.read(file);
            let (cut, values): (_, Vec<_>) = (
                at.index(text.len() + 1),
                value
                    .captures_iter(&text)
                    .filter_map(|found| found.get(1))
                    .collect(),
            );
            let content = match how {
                0 => noise,
                1 => [&text.as_bytes()[..cut], &noise, &text.as_bytes()[cut..]].concat(),
                _ if values.is_empty() => odd.into(),
                _ => [
                    &text[..at.get(&values).start()],
                    odd,
                    &text[at.get(&values).end()..],
                ]
                .concat()
                .into(),
            };
            world.write(file, content);
            for args in commands {
                let output = world.run(args);
                assert!((0..=6).contains(&output.code), "{file}, {args:?}: {output}");
            }
        }
    });
}
