//! No answer to a call is lost or miscounted, whatever dies, races or is damaged.

use rayon::prelude::*;
use serde_json::{Value, json};

use crate::calls::{MARK, thread};
use crate::faults::failing;
use crate::hook::{at_once, ref_in, tool_payload};
use crate::world::*;

/// A project with one approved call, and that call's ref.
fn approved() -> (World, String) {
    let world = World::plain();
    let id = world.ask(&[], MARK);
    world.answer("approve", &id, &[]);
    (world, id)
}

/// The call has either run or been rejected, and the log and the audit say the same. This gives
/// whether it ran.
#[track_caller]
fn assert_one_won(world: &World, context: &str) -> bool {
    let count = |action: &str| {
        let log = world.ok(&["audit", "log"]);
        let entries = log["entries"].as_array().unwrap().iter();
        entries
            .filter(|entry| entry["action"] == action && entry["outcome"] == "done")
            .count()
    };
    let before = [count("run"), count("reject")];
    world.ok(&["audit", "seal", "--yes"]);
    assert_eq!([count("run"), count("reject")], before, "{context}");
    assert_eq!(before[0] + before[1], 1, "{context}");
    assert!(world.marks() <= before[0], "{context}");
    assert_eq!(world.findings(), [""; 0], "{context}");
    before[0] == 1
}

#[test]
fn a_rejection_that_is_killed_at_any_write_either_stands_or_never_was() {
    let mut outcomes = Vec::new();
    for write in 0.. {
        let (world, id) = approved();
        let rejected = failing(&world, write, "crash", "").run(&[
            "approvals",
            "reject",
            &id,
            "--amend",
            "--yes",
        ]);
        let (code, _) = world.try_exec(&[], MARK);
        let has_run = assert_one_won(&world, &format!("write {write}"));
        assert_eq!(code, if has_run { 0 } else { 125 }, "write {write}");
        outcomes.push(has_run);
        if rejected.code == 0 {
            break;
        }
    }
    // Up to its deciding write it never was, and from then on it stands.
    outcomes.dedup();
    assert_eq!(outcomes, [true, false]);
}

#[test]
fn a_spend_that_is_killed_at_any_write_either_stands_or_never_was() {
    for write in 0.. {
        let (world, id) = approved();
        let spent = failing(&world, write, "crash", "").run(&[&["exec"], MARK].concat());
        let rejected = world.run(&["approvals", "reject", &id, "--amend", "--yes"]);
        assert_eq!(
            assert_one_won(&world, &format!("write {write}")),
            rejected.code != 0,
            "{rejected}"
        );
        if spent.code == 0 {
            break;
        }
    }
}

#[test]
fn of_a_rejection_and_a_spend_that_race_one_wins() {
    (0..24_u64).into_par_iter().for_each(|round| {
        let (world, id) = approved();
        // Each is slowed at every write, so that their writes interleave in many ways.
        let slowed =
            |milliseconds: u64| world.with("FAILPOINTS", format!("write=sleep({milliseconds})"));
        let reject = slowed(round % 6 * 2).spawn(&["approvals", "reject", &id, "--amend", "--yes"]);
        let exec = slowed(round / 6 * 4).spawn(&[&["exec", "--timeout", "0"], MARK].concat());
        let codes = [finish(exec).code, finish(reject).code];
        let has_run = assert_one_won(&world, &format!("{codes:?}"));
        assert_eq!(codes, if has_run { [0, 6] } else { [125, 0] });
    });
}

#[test]
fn a_run_that_is_noted_despite_a_rejection_is_a_finding() {
    let (world, id) = approved();
    world.acting_as("ben").answer("reject", &id, &[]);
    world.append(
        &thread(&id),
        &json!({ "note": "used", "nonce": "n", "by": "ci", "at": in_seconds(0) }),
    );
    assert_eq!(world.findings(), ["rejected_call_ran calls:null"]);
}

#[test]
fn a_credential_that_is_issued_after_the_request_counts_as_its_issuer() {
    let issue = |world: &World, verb: &str, name: &str| {
        let issued = world.ok(&["operators", verb, name, "--yes"]);
        world.with(TOKEN, issued["token"].as_str().unwrap())
    };
    let approve = |world: &World, id: &str| {
        world
            .run(&["approvals", "approve", id, "--amend", "--yes"])
            .code
    };

    let world = World::plain();
    let cy = issue(&world, "add", "cy");
    let excluding = world.ask(&["--not-by", "ada"], MARK);
    let of_two = world.ask(&["--approvals", "2"], MARK);
    let rejected = world.ask(&[], MARK);
    world.acting_as("ben").answer("reject", &rejected, &[]);
    let ben = issue(&world, "rotate", "ben");
    let dee = issue(&issue(&world, "add", "puppet"), "add", "dee");
    assert_eq!(
        [
            approve(&ben, &excluding),
            approve(&dee, &excluding),
            approve(&ben, &rejected)
        ],
        [3, 3, 3]
    );
    assert_eq!(
        [
            approve(&ben, &of_two),
            approve(&dee, &of_two),
            approve(&world, &of_two)
        ],
        [0, 3, 3]
    );
    assert_eq!(world.try_exec(&["--approvals", "2"], MARK).0, 124);

    // Whoever rotates their own token is still themselves.
    assert_eq!(approve(&issue(&cy, "rotate", "cy"), &of_two), 0);
    assert_eq!(
        (world.try_exec(&["--approvals", "2"], MARK).0, world.marks()),
        (0, 1)
    );
}

#[test]
fn an_approval_does_not_come_back_with_its_operators_name() {
    let world = World::plain();
    let id = world.ask(&[], MARK);
    world.acting_as("ben").answer("approve", &id, &[]);
    for verb in ["remove", "add"] {
        world.ok(&["operators", verb, "ben", "--yes"]);
    }
    assert_eq!(world.ask(&[], MARK), id);
}

#[test]
fn damage_never_revives_an_approval() {
    for keeps_ending in [true, false] {
        let (world, id) = approved();
        assert_eq!(world.try_exec(&[], MARK).0, 0);
        world.edit_lines(&thread(&id), |lines| {
            let used = lines
                .iter()
                .position(|line| line.contains(r#""used""#))
                .unwrap();
            lines[used].truncate(9);
            if !keeps_ending {
                lines.pop();
            }
        });
        let again = world.ask(&[], MARK);
        assert_eq!(world.marks(), 1);
        world.answer("approve", &again, &[]);
        assert_eq!((world.try_exec(&[], MARK).0, world.marks()), (0, 2));
    }
}

#[test]
fn whatever_does_not_stop_a_call_does_not_stop_its_rejection() {
    for file in [
        "policy.json",
        "approvals.jsonl",
        "rstack.config.json",
        "ctl/head.json",
        "ctl/operators.json",
    ] {
        let (world, id) = approved();
        world.write(&format!(".rstack/{file}"), "{ not JSON");
        world.run(&["approvals", "reject", &id, "--amend", "--yes"]);
        assert_eq!(
            (world.try_exec(&[], MARK).0, world.marks()),
            (125, 0),
            "{file}"
        );
    }
}

#[test]
fn a_call_stays_in_the_inbox_until_it_is_answered_with_its_callers_signing_key() {
    let world = World::plain();
    let keyed = world.with(KEY, "a-key");
    let id = keyed.ask(&[], MARK);
    let refusal = world.fails(&["approvals", "approve", &id, "--yes"], 3, "not_eligible");
    assert!(refusal["error"]["message"].as_str().unwrap().contains(KEY));
    assert_eq!(world.inbox()[0]["ref"], id);
    keyed.answer("approve", &id, &[]);
    assert_eq!(keyed.try_exec(&[], MARK).0, 0);
}

#[test]
fn a_quorum_that_cannot_be_met_draws_a_warning() {
    let world = World::plain();
    let signers = world.signers(&[("ada", "ada"), ("ben", "ben"), ("cy", "cy")]);
    for (options, warning) in [
        (
            &["--signers", &signers, "--approvals", "3", "--not-by", "ben"][..],
            "only 2 can",
        ),
        (&["--approvals", "2", "--not-by", "ben"], "only 1 can"),
        (
            &["--not-by", "ada", "--not-by", "ben"],
            "nobody can approve",
        ),
    ] {
        let output = world.run(&[&["exec", "--timeout", "0"], options, MARK].concat());
        assert!(output.stderr.contains(warning), "{output}");
    }
}

#[test]
fn calls_that_differ_only_past_a_float_or_past_utf8_are_two() {
    let world = World::plain();
    let held = |number: &str| {
        ref_in(
            &at_once(
                &world,
                "claude",
                &tool_payload(&world, "sdlc_approve", &format!("{{\"id\":\n{number}}}")),
            )
            .1,
        )
    };
    let id = held("123456789012345678901234");
    assert_eq!(held("123456789012345678901234"), id);
    assert_ne!(held("123456789012345678901235"), id);
    assert!(
        world
            .run(&["approvals", "show", &id])
            .stdout
            .contains("123456789012345678901234")
    );

    // macOS allows no such name.
    if cfg!(target_os = "linux") {
        world.sh(r#"for n in 376 377; do d=$(printf "a\\$n"); mkdir $d; (cd $d; "$0" exec --timeout 0 -- true || true); done"#);
        assert_eq!(world.inbox().len(), 4);
    }
}

#[test]
fn exec_runs_only_in_the_folder_and_on_the_commit_that_it_checked() {
    let world = World::plain();
    world.sh("mkdir job");
    let mut in_job = world.clone();
    in_job.root = world.path("job");
    let (child, id) = in_job.waiter(&[], MARK);
    world.sh("mv job old; mkdir job");
    // The caller may withdraw before the approver has looked at the result.
    world.json(&["approvals", "approve", &id, "--yes"]);
    let output = finish(child);
    assert!(
        output.code == 125 && output.stderr.contains("the folder changed"),
        "{output}"
    );

    world.sh("git init -q; git -c user.name=a -c user.email=a@b commit -qm a --allow-empty");
    let (child, id) = world.waiter(&[], MARK);
    world.write(".git/config", "[broken");
    world.json(&["approvals", "approve", &id, "--yes"]);
    for output in [
        finish(child),
        world.run(&[&["exec", "--timeout", "0"], MARK].concat()),
    ] {
        assert!(
            output.code == 125 && output.stderr.contains("git cannot read the checkout"),
            "{output}"
        );
    }
    assert_eq!(world.marks() + world.read("old/marks").len(), 0);
}

#[test]
fn a_signer_who_has_just_been_listed_is_not_told_that_they_had_approved() {
    let world = World::plain();
    let signers = world.signers(&[("ada", "ada")]);
    let (child, id) = world.waiter(&["--signers", &signers], MARK);
    let kim = world.signing_as("kim");
    world.signers(&[("ada", "ada"), ("kim", "kim")]);
    eventually(|| world.read(&thread(&id)).contains("kim").then_some(()));
    assert_eq!(
        kim.answer("approve", &id, &[])["already"],
        Value::Bool(false)
    );
    assert_eq!(finish(child).code, 0);
}

#[test]
fn an_expired_call_is_called_expired() {
    let world = World::plain();
    let id = world.ask(&["--expires", "0.001"], MARK);
    assert!(
        world
            .run(&["approvals", "show", &id])
            .stdout
            .contains("Status    expired")
    );
    assert_eq!(world.show(&id)["approval"]["status"], "rejected");
}
