//! `exec`, and calls as the other commands see them.

use std::io::{BufRead, BufReader, Read, Write};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Stdio};

use serde_json::{Value, json};

use crate::audit::JOURNAL;
use crate::world::*;

pub const MARK: &[&str] = &["--", "sh", "-c", "echo ran >> marks"];

impl World {
    /// Run `exec` without waiting, and give its exit code and its JSON.
    pub fn try_exec(&self, options: &[&str], command: &[&str]) -> (i32, Value) {
        let output = self.run(&[&["exec", "--json", "--timeout", "0"], options, command].concat());
        let answer = serde_json::from_str(&output.stderr).unwrap_or_else(|_| panic!("{output}"));
        check_schema(&["exec"], &answer);
        (output.code, answer)
    }

    /// Make or join a request, and give its ref.
    #[track_caller]
    pub fn ask(&self, options: &[&str], command: &[&str]) -> String {
        let (code, answer) = self.try_exec(options, command);
        assert_eq!(code, 124, "{answer:#}");
        answer["approval"]["ref"].as_str().unwrap().to_owned()
    }

    /// Start `exec`, and return once it says that it waits.
    pub fn waiter(&self, options: &[&str], command: &[&str]) -> (Child, String) {
        let mut child = self
            .command(&[&["exec"], options, command].concat())
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        let lines = BufReader::with_capacity(1, child.stderr.as_mut().unwrap()).lines();
        let advice = lines
            .map(Result::unwrap)
            .find(|line| line.contains("approvals approve"))
            .unwrap();
        (
            child,
            advice
                .split(' ')
                .skip_while(|word| *word != "approve")
                .nth(1)
                .unwrap()
                .to_owned(),
        )
    }

    pub fn marks(&self) -> usize {
        self.read("marks").lines().count()
    }
}

pub fn thread(id: &str) -> String {
    format!(".rstack/calls/live/{id}.jsonl")
}

#[test]
fn an_approved_command_runs_once_with_its_own_streams_and_status() {
    let world = World::plain();
    world.write("plan.out", "add 3 servers\n");
    world.sh(
        "git init -q; git add plan.out; git -c user.name=a -c user.email=a@b commit -qm a; touch \
         new",
    );
    let command = [
        "--",
        "sh",
        "-c",
        "cat; echo \"err$RSTACK_APPROVAL_TOKEN\" >&2; exit 7",
        "hunter2",
    ];
    let (mut child, id) = world.waiter(&["--file", "plan.out", "--reason", "More room"], &command);

    let item = &world.inbox()[0];
    assert_eq!(
        json!([
            item["type"],
            item["blocking"],
            item["run_id"],
            item["artifact"],
            item["title"]
        ]),
        json!(["approval", true, null, format!("call:{id}"), "Run sh"])
    );
    let shown = world.show(&format!("call:{id}"));
    let call = &shown["call"];
    assert_eq!(
        json!([
            call["args"],
            call["folder"],
            call["commit"],
            call["dirty"],
            call["files"][0]["sha256"],
            call["shown_files"][0]["text"],
            shown["reason"],
            shown["approval"]["requested_by"],
            shown["approval"]["one_shot"]
        ]),
        json!([
            command[1..],
            world.root,
            world.sh("git rev-parse HEAD"),
            false,
            sha256("add 3 servers\n"),
            "add 3 servers\n",
            "More room",
            "someone",
            true
        ])
    );
    assert_eq!(
        shown["sha256"],
        sha256(world.read(&thread(&id)).lines().next().unwrap())
    );
    assert_eq!(
        world
            .path(&thread(&id))
            .metadata()
            .unwrap()
            .permissions()
            .mode()
            & 0o007,
        0
    );

    world.fails(
        &[
            "approvals",
            "approve",
            &id,
            "--yes",
            "--sha256",
            &sha256(""),
        ],
        6,
        "changed",
    );
    assert_eq!(
        world.answer(
            "approve",
            &id,
            &["--sha256", shown["sha256"].as_str().unwrap()]
        )["proof"],
        "token"
    );
    child.stdin.take().unwrap().write_all(b"in").unwrap();
    let output = finish(child);
    assert_eq!(
        (output.code, output.stdout.as_str(), output.stderr.as_str()),
        (7, "in", "Approved by ada.\nerr\n")
    );

    assert_eq!(world.show(&id)["approval"]["status"], "consumed");
    world.fails(
        &["approvals", "approve", &id, "--yes"],
        6,
        "already_resolved",
    );
    assert_ne!(world.ask(&["--file", "plan.out"], &command), id);
    let log = world.ok(&["audit", "log"]);
    let own: Vec<_> = log["entries"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|entry| entry["target"] == format!("call:{id}") && entry["outcome"] != "refused")
        .map(|entry| json!([entry["action"], entry["actor"], entry["detail"]]))
        .collect();
    assert_eq!(
        json!(own),
        json!([
            ["request", "someone", "Run sh"],
            ["approve", "ada", null],
            ["run", "someone", "exit 7"]
        ])
    );
    assert!(!format!("{log}{item}{}", world.read(JOURNAL)).contains("hunter2"));
    assert_eq!(world.findings(), [""; 0]);
}

#[test]
fn an_approval_fits_only_the_very_same_call() {
    let world = World::plain();
    world.sh(
        "echo a > plan; mkdir sub; printf '#!/bin/sh\necho ran >> marks' > go; chmod +x go; git \
         init -q",
    );
    let commit = "git -c user.name=a -c user.email=a@b commit -q --allow-empty -m a";
    world.sh(commit);
    let options = ["--file", "plan"];
    let command = ["--", "./go", "a b"];
    let id = world.ask(&options, &command);
    assert_eq!(world.ask(&["--file", "./plan"], &command), id);
    world.answer("approve", &id, &[]);

    assert_ne!(world.ask(&options, &["--", "./go", "a", "b"]), id);
    for other in [
        &[][..],
        &["--file", "plan", "--approvals", "2"],
        &["--file", "plan", "--not-by", "ben"],
        &["--file", "plan", "--expires", "1h"],
    ] {
        assert_ne!(world.ask(other, &command), id);
    }
    let copy = world.copy();
    assert_ne!(copy.ask(&options, &command), id);
    assert!(
        copy.show(&id)["approval"]["obstacle"]
            .as_str()
            .unwrap()
            .contains("another place")
    );
    for (change, undo) in [
        ("echo b > plan", "echo a > plan"),
        ("cp go old; echo >> go", "mv old go"),
        (commit, "git reset -q HEAD~"),
    ] {
        world.sh(change);
        assert_ne!(world.ask(&options, &command), id);
        world.sh(undo);
    }
    assert_eq!(world.marks(), 0);
    assert_eq!(
        (world.try_exec(&options, &command).0, world.marks()),
        (0, 1)
    );
}

#[test]
fn a_file_that_changes_during_the_wait_does_not_run() {
    let world = World::plain();
    world.write("plan", "a");
    let (child, id) = world.waiter(&["--file", "plan"], MARK);
    world.write("plan", "b");
    assert!(
        world
            .run(&["approvals", "show", &id])
            .stdout
            .contains("it has changed since the request")
    );
    world.json(&["approvals", "approve", &id, "--yes"]);
    let output = finish(child);
    assert!(
        output.code == 125
            && output
                .stderr
                .contains("plan changed after the request was made"),
        "{output}"
    );
    assert_eq!(
        (world.marks(), &world.show(&id)["approval"]["ended"]),
        (0, &json!("withdrawn"))
    );
}

#[test]
fn a_rejection_answers_the_same_call_until_it_is_amended_or_asked_anew() {
    let world = World::plain();
    let (child, id) = world.waiter(&[], MARK);
    let before = world.read(&thread(&id));
    world.answer("reject", &id, &["-m", "Not on a Friday"]);
    let output = finish(child);
    assert!(
        output.code == 125 && output.stderr.contains("ada rejected it: Not on a Friday"),
        "{output}"
    );
    // Nothing that an asker can write hides it, and nor does a shorter expiry.
    world.write(&thread(&id), before);
    assert_eq!(
        world.try_exec(&["--expires", "1m"], MARK).1["error"]["code"],
        "rejected"
    );
    world.fails(
        &["approvals", "approve", &id, "--yes"],
        6,
        "already_resolved",
    );
    world.acting_as("ben").fails(
        &["approvals", "approve", &id, "--yes", "--amend"],
        6,
        "already_resolved",
    );
    world.answer("approve", &id, &["--amend"]);
    world.acting_as("ben").answer("reject", &id, &[]);
    assert_eq!(world.try_exec(&[], MARK).0, 125);

    let anew = world.ask(&["--again"], MARK);
    assert!(anew != id && world.ask(&[], MARK) == anew);
    assert_eq!(
        (world.marks(), &world.show(&id)["approval"]["status"]),
        (0, &json!("rejected"))
    );
}

#[test]
fn an_interrupt_withdraws_the_request_unless_another_caller_waits() {
    let world = World::plain();
    let [(mut first, id), (mut second, same), (mut killed, _)] =
        [(); 3].map(|()| world.waiter(&[], MARK));
    assert_eq!(id, same);
    killed.kill().unwrap();
    killed.wait().unwrap();
    signal(&first, "INT");
    assert_eq!(first.wait().unwrap().signal(), Some(2));
    assert_eq!(world.show(&id)["approval"]["blocking"], true);
    signal(&second, "TERM");
    second.wait().unwrap();
    let approval = &world.ok(&["approvals", "list"])["approvals"][0];
    assert_eq!(
        json!([approval["status"], approval["ended"]]),
        json!(["rejected", "withdrawn"])
    );
}

#[test]
fn a_timeout_leaves_the_request_open_and_an_expiry_ends_it_with_its_answers() {
    let world = World::plain();
    assert_eq!(
        world
            .run(&[&["exec", "--timeout", "0.05"], MARK].concat())
            .code,
        124
    );
    assert_eq!(
        json!([world.inbox().len(), world.inbox()[0]["blocking"]]),
        json!([1, false])
    );

    let options = ["--expires", "1s"];
    let id = world.ask(&options, MARK);
    world.json(&["approvals", "approve", &id, "--yes"]);
    assert_eq!(
        world.run(&["exec", "--expires", "1s", "--", "true"]).code,
        124
    );
    assert_eq!(world.show(&id)["approval"]["ended"], "expired");
    assert!(world.ask(&options, MARK) != id && world.marks() == 0);
}

#[test]
fn a_running_command_gets_our_signals_and_we_end_as_it_does() {
    let world = World::plain();
    let (mut child, id) = world.waiter(&[], &["--", "sh", "-c", "echo up; exec cat"]);
    world.answer("approve", &id, &[]);
    child
        .stdout
        .as_mut()
        .unwrap()
        .read_exact(&mut [0; 3])
        .unwrap();
    let _open = child.stdin.take();
    signal(&child, "TERM");
    assert_eq!(child.wait().unwrap().signal(), Some(15));
    assert_eq!(
        world.show(&id)["approval"]["note"],
        "it ended: killed by signal 15"
    );
}

#[test]
fn every_failure_of_ours_is_125_or_above_and_on_stderr() {
    let world = World::plain();
    world.write("text", "");
    for (args, code) in [
        (&["exec"][..], 125),
        (&["exec", "--nope", "--", "true"], 125),
        (&["--json", "exec", "--approvals", "0", "--", "true"], 125),
        (&["exec", "--not-by", " ", "--", "true"], 125),
        (&["exec", "--file", "absent", "--", "true"], 125),
        (&["-C", "/", "exec", "--", "true"], 125),
        (&["exec", "--", "./text"], 126),
        (&["exec", "--", "no-such-program"], 127),
        (&["exec", "--dry-run", "--", "true"], 0),
    ] {
        let output = world.run(args);
        assert!(
            output.code == code && output.stdout.is_empty() && !output.stderr.is_empty(),
            "{args:?}: {output}"
        );
    }
    assert_eq!(world.names(".rstack/calls"), [".gitignore"]);
}

#[test]
fn of_sixteen_racing_callers_one_runs_and_the_rest_ask_anew_together() {
    let world = World::plain();
    let race = || {
        let children: Vec<_> = (0..16)
            .map(|_| world.spawn(&[&["exec", "--timeout", "0"], MARK].concat()))
            .collect();
        sorted_codes(children)
    };
    assert_eq!((race(), world.inbox().len()), (vec![124; 16], 1));
    world.answer("approve", world.inbox()[0]["ref"].as_str().unwrap(), &[]);
    assert_eq!(race()[..2], [0, 124]);
    assert_eq!((world.marks(), world.inbox().len()), (1, 1));
}

#[test]
fn a_kill_or_a_full_disk_at_any_write_never_runs_it_twice() {
    let world = World::plain();
    for fault in ["crash", "full"] {
        for write in 0.. {
            let failing = world.with("FAILPOINTS", format!("write={write}*off->return({fault})"));
            let own = format!("{fault} {write}");
            let command = [MARK, &[&own]].concat();
            let args = [&["exec", "--timeout", "0"], &command[..]].concat();
            let asked = failing.run(&args);
            let id = world.ask(&[], &command);
            let before = world.marks();
            world.answer("approve", &id, &[]);
            let first = failing.run(&args);
            world.run(&args);
            assert!(
                world.marks() <= before + 1 && world.show(&id)["approval"]["status"] == "consumed",
                "{fault} at {write}"
            );
            if asked.code == 124 && first.code == 0 && !first.stderr.contains("warning") {
                assert!(write > 1);
                break;
            }
        }
    }
    assert_eq!(world.findings(), [""; 0]);
}

#[test]
fn an_answer_that_is_cut_short_at_any_write_is_given_once() {
    let world = World::plain();
    for write in 0.. {
        let command = ["--", "true", &write.to_string()];
        let id = world.ask(&[], &command);
        let first = world
            .with("FAILPOINTS", format!("write={write}*off->return(crash)"))
            .run(&["approvals", "approve", &id, "--yes"]);
        world.answer("approve", &id, &[]);
        assert_eq!(
            (
                world.show(&id)["history"].as_array().unwrap().len(),
                world.try_exec(&[], &command).0
            ),
            (1, 0),
            "at {write}"
        );
        if first.code == 0 {
            break;
        }
    }
    assert_eq!(world.findings(), [""; 0]);
}

#[test]
fn nothing_that_an_asker_writes_is_an_answer_and_the_audit_sees_edits() {
    let world = World::plain();
    let harmless = world.ask(&[], &["--", "true"]);
    let id = world.ask(&[], MARK);
    world.answer("approve", &harmless, &[]);
    let notes: String = world
        .read(&thread(&harmless))
        .lines()
        .skip(1)
        .map(|line| format!("{line}\n"))
        .collect();
    world.write(&thread(&id), world.read(&thread(&id)) + &notes + "junk\n");
    world.write(&thread("0123456789ab"), "junk");
    assert_eq!(world.ask(&[], MARK), id);
    assert_eq!(
        (
            world.inbox().len(),
            world.ok(&["inbox"])["warnings"].as_array().unwrap().len()
        ),
        (1, 2)
    );

    // Once a use is sealed, putting the file back does not bring the approval back.
    world.answer("approve", &id, &[]);
    let approved = world.read(&thread(&id));
    assert_eq!(world.try_exec(&[], MARK).0, 0);
    world.ok(&["audit", "seal", "--yes"]);
    world.write(&thread(&id), approved);
    assert!(world.ask(&[], MARK) != id && world.marks() == 1);

    world.write(
        &thread(&harmless),
        world
            .read(&thread(&harmless))
            .replace("\"true\"", "\"false\""),
    );
    assert_ne!(world.ask(&[], &["--", "false"]), harmless);
    assert_eq!(world.findings(), ["call_changed calls:null"; 2]);
    world.ok(&["audit", "accept", "--reason", "Looked", "--yes"]);
    assert_eq!(world.findings(), [""; 0]);
}

#[test]
fn old_calls_leave_the_live_list_and_stay_on_record() {
    let world = World::plain();
    let mut ids = Vec::new();
    for number in 0..24 {
        world.run(&[
            "exec",
            "--expires",
            "0.001",
            "--",
            "true",
            &number.to_string(),
        ]);
        if number == 0 {
            ids = world.files(".rstack/calls/live").into_keys().collect();
        }
    }
    world.ok(&["audit", "seal", "--yes"]);
    assert_eq!(
        [
            world.files(".rstack/calls/live").len(),
            world.files(".rstack/calls/past").len()
        ],
        [21, 3]
    );
    assert_eq!(
        world.ok(&["approvals", "list", "--all"])["approvals"]
            .as_array()
            .unwrap()
            .len(),
        24
    );
    assert_eq!(
        world.show(ids[0].trim_end_matches(".jsonl"))["approval"]["ended"],
        "expired"
    );
    assert_eq!(world.findings(), [""; 0]);
}

#[test]
fn a_quorum_counts_people_and_an_answer_that_does_not_count_blocks_nobody() {
    let world = World::plain();
    let cy = world.with(
        TOKEN,
        world.ok(&["operators", "add", "cy", "--yes"])["token"]
            .as_str()
            .unwrap(),
    );
    let options = ["--approvals", "2", "--not-by", "Ben"];
    let id = world.ask(&options, MARK);
    let refused =
        world
            .acting_as("ben")
            .fails(&["approvals", "reject", &id, "--yes"], 3, "not_eligible");
    assert!(
        refused["error"]["message"]
            .as_str()
            .unwrap()
            .ends_with("the caller's rule excludes ben")
    );
    world.answer("approve", &id, &[]);
    assert_eq!(world.answer("approve", &id, &[])["already"], true);
    assert_eq!(
        world.inbox()[0]["detail"],
        "approved by ada; 1 of 2 still needed"
    );
    assert_eq!(world.ask(&options, MARK), id);
    assert_eq!(
        cy.answer("approve", &id, &[])["quorum"],
        json!({ "approved_by": ["ada", "cy"], "still_needed": 0, "may_still": [] })
    );

    world.ok(&["operators", "remove", "cy", "--yes"]);
    assert_eq!(world.ask(&options, MARK), id);
}

#[test]
fn a_note_that_the_caller_has_spent_its_approval_starts_nothing() {
    let world = World::plain();
    let (child, id) = world.waiter(&[], MARK);
    let caller = world.lines(&thread(&id))[1]["caller"].clone();
    let forged =
        json!({ "note": "used", "caller": caller, "nonce": caller, "by": "someone", "at": EARLY });
    writeln!(
        std::fs::File::options()
            .append(true)
            .open(world.path(&thread(&id)))
            .unwrap(),
        "{forged}"
    )
    .unwrap();
    let anew = eventually(|| Some(world.held_call()).filter(|anew| *anew != id));
    world.answer("reject", &anew, &[]);
    assert_eq!((finish(child).code, world.marks()), (125, 0));
    assert!(
        world
            .run(&["audit", "log"])
            .stdout
            .contains("without the approvals that it needed")
    );
    assert_eq!(crate::hook::check(&world, "audit"), "fail");
}

#[test]
fn a_call_whose_start_is_lost_is_still_in_the_log_as_run() {
    let world = World::plain();
    let id = world.ask(&[], MARK);
    world.answer("approve", &id, &[]);
    world.try_exec(&[], MARK);
    let file = world
        .names(".rstack/calls")
        .into_iter()
        .find(|name| name.ends_with(&format!("{id}.jsonl")))
        .unwrap();
    world.edit_lines(&format!(".rstack/calls/{file}"), |lines| {
        lines.retain(|line| !line.contains(r#""note":"used""#))
    });
    let entries = world.ok(&["audit", "log"])["entries"].clone();
    let last = entries.as_array().unwrap().last().unwrap();
    assert_eq!(
        json!([last["action"], last["actor"], last["detail"]]),
        json!(["run", null, "exit 0"])
    );
}

#[test]
fn a_script_with_no_first_line_runs_as_a_shell_would_run_it() {
    let world = World::plain();
    world.sh("echo 'echo $1 >> marks' > go; chmod +x go");
    world.answer("approve", &world.ask(&[], &["--", "./go", "a"]), &[]);
    assert_eq!(
        (
            world.try_exec(&[], &["--", "./go", "a"]).0,
            world.read("marks")
        ),
        (0, "a\n".to_owned())
    );
}
