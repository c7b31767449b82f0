//! Operators with SSH keys, and `--signers`.

use std::process::Stdio;

use serde_json::{Value, json};

use crate::audit::JOURNAL;
use crate::calls::MARK;
use crate::hook::{check, decision, hook, shell_payload};
use crate::users::as_user;
use crate::world::*;

/// Enrol kim with a key, and act as her.
fn with_kim(world: World) -> (World, String) {
    world.ok(&[
        "operators",
        "add",
        "kim",
        "--ssh-key",
        &world.public_key("kim"),
        "--yes",
    ]);
    (world.signing_as("kim"), world.signers(&[("kim", "kim")]))
}

fn passes(world: &World, signers: &str, id: &str, run: &str) -> bool {
    world
        .json(&["approvals", "check", id, "--run", run, "--signers", signers])
        .0
        == 0
}

fn thread(world: &World, id: &str) -> String {
    world
        .path(&format!(".rstack/calls/live/{id}.jsonl"))
        .display()
        .to_string()
}

/// Sign with stock `ssh-keygen`.
fn sign(world: &World, name: &str, namespace: &str, statement: &str) -> Value {
    world.write("../outside/statement", statement);
    let signature = world.sh(&format!(
        "ssh-keygen -q -Y sign -n {namespace} -f ../outside/{name} < ../outside/statement"
    ));
    json!({ "statement": statement, "signature": signature + "\n" })
}

#[test]
fn every_change_of_a_key_holder_is_signed_and_stock_ssh_keygen_verifies_it() {
    let (kim, signers) = with_kim(World::spoilt());
    kim.ok(&["init", "--yes"]);
    kim.ok(&["decisions", "add", "Which?", "--run", RUN]);
    for change in [
        &["approvals", "approve", RESTORE, "plan.md", "-m", "Fine"][..],
        crate::restore::RESTORE_IT,
        &["decisions", "resolve", "DEC-001", "--resolution", "This"],
        &["operators", "remove", "ben"],
        &["hook", "install", "codex"],
        &["audit", "seal"],
    ] {
        kim.ok(&[
            change,
            if change.contains(&"--yes") {
                &[]
            } else {
                &["--yes"]
            },
        ]
        .concat());
    }
    let log = kim.ok(&["audit", "log", "--actor", "kim"]);
    let done: Vec<_> = log["entries"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|entry| entry["outcome"] == "done" && entry["action"] != "add_decision")
        .collect();
    assert_eq!(done.len(), 8);
    for entry in done {
        assert_eq!(entry["proof"], "signature", "{entry}");
        kim.write("statement", entry["signed"]["statement"].as_str().unwrap());
        kim.write(
            "statement.sig",
            entry["signed"]["signature"].as_str().unwrap(),
        );
        kim.sh(
            "\"$0\" operators export > exported; ssh-keygen -Y verify -f exported -I kim -n \
             rstackctl -s statement.sig < statement",
        );
    }
    let record = kim
        .records()
        .into_iter()
        .rfind(|record| record["artifact"] == "plan.md")
        .unwrap();
    assert_eq!(
        json!([record["approver"], record["actor"]["tokenVerified"]]),
        json!(["kim", true])
    );
    assert!(passes(&kim, &signers, "plan.md", RUN));
    let verified = kim.ok(&["audit", "verify", "--signers", &signers]);
    assert!(
        !column(&verified["unproven"], "code")
            .as_array()
            .unwrap()
            .contains(&json!("no_signature")),
        "{verified:#}"
    );
}

#[test]
fn each_kind_of_key_works_from_a_file_with_a_passphrase_or_in_an_agent() {
    let world = World::plain();
    let works = |name: &str, signer: World| {
        world.ok(&[
            "operators",
            "add",
            name,
            "--ssh-key",
            &format!("../outside/{name}.pub"),
            "--yes",
        ]);
        let id = world.ask(&[], &["--", "true", name]);
        assert_eq!(
            signer.without(TOKEN).answer("approve", &id, &[])["proof"],
            "signature"
        );
        assert_eq!(world.try_exec(&[], &["--", "true", name]).0, 0);
    };
    let key = |name: &str, options: &str| {
        world.sh(&format!(
            "cd {}; ssh-keygen -q {options} -f {name}",
            world.outside().display()
        ));
        world.with("RSTACKCTL_SSH_KEY", world.outside().join(name))
    };
    works("p256", key("p256", "-t ecdsa -N ''"));
    works("p521", key("p521", "-t ecdsa -b 521 -N '' -m PEM"));
    works("rsa", key("rsa", "-t rsa -b 2048 -N ''"));
    world.sh(
        "printf '#!/bin/sh\necho open sesame' > ../outside/askpass; chmod +x ../outside/askpass",
    );
    works(
        "locked",
        key("locked", "-t ed25519 -a 1 -N 'open sesame'")
            .with("SSH_ASKPASS", world.outside().join("askpass"))
            .with("SSH_ASKPASS_REQUIRE", "force"),
    );

    let socket = world.outside().join("socket");
    let mut agent = world
        .program("ssh-agent")
        .arg("-Da")
        .arg(&socket)
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    std::io::Read::read_exact(agent.stdout.as_mut().unwrap(), &mut [0]).unwrap();
    let held = key("held", "-t ed25519 -N ''")
        .without("RSTACKCTL_SSH_KEY")
        .with("SSH_AUTH_SOCK", &socket);
    held.sh(
        "ssh-add -q ../outside/held; rm ../outside/held; git config --global gpg.format ssh; git \
         config --global user.signingkey \"key::$(cat ../outside/held.pub)\"",
    );
    works("held", held);
    agent.kill().unwrap();
    agent.wait().unwrap();
}

#[test]
fn knowing_an_operators_public_key_is_not_enough() {
    let (kim, _) = with_kim(World::new());
    let approve = ["approvals", "approve", "plan.md", "--yes"];
    kim.signing_as("eve")
        .refuses(&approve, 4, "unauthenticated");
    kim.sh(
        "cp ../outside/kim.pub copy.pub; printf '#!/bin/sh\nexec ssh-keygen -Y sign -n rstackctl \
         -f ../outside/eve \"$7\"' > swap; chmod +x swap",
    );
    kim.with("RSTACKCTL_SSH_KEY", "copy.pub")
        .refuses(&approve, 4, "unauthenticated");
    assert!(
        kim.with("RSTACKCTL_SSH_PROGRAM", "./swap")
            .refuses(&approve, 4, "unauthenticated")
            .contains("another key")
    );
    kim.refuses(
        &["operators", "add", "kim2", "--ssh-key", "copy.pub", "--yes"],
        6,
        "already_resolved",
    );
}

/// Rewrite the last record, and then the journal to match, as whoever can write the project could.
fn forge(world: &World, change: impl Fn(&mut Value, &mut Value)) {
    let mut records = world.records();
    let mut lines = world.lines(JOURNAL);
    let record = records.last_mut().unwrap();
    let line = lines.last_mut().unwrap();
    change(record, &mut line["entry"]);
    let mut sorted = record.clone();
    sorted.sort_all_objects();
    line["entry"]["answer"]["record"] = json!(sha256(sorted.to_string())[..32]);
    line["entry"].as_object_mut().unwrap().remove("seal");
    line["hash"] = json!(sha256(line["entry"].to_string()));
    world.put(
        ".rstack/ctl/head.json",
        &json!({ "version": 2, "seq": line["entry"]["seq"], "hash": line["hash"] }),
    );
    world.put("@/approvals.json", &json!(records));
    world.write(
        JOURNAL,
        lines
            .iter()
            .map(|line| format!("{line}\n"))
            .collect::<String>(),
    );
}

#[test]
fn a_gates_signature_counts_for_that_record_in_that_place_alone() {
    let (kim, signers) = with_kim(World::new());
    kim.add_run("run-2", &[STAGE]);
    kim.acting_as("ada").without("RSTACKCTL_SSH_KEY").ok(&[
        "approvals",
        "approve",
        "plan.md",
        "--run",
        "run-2",
        "--yes",
    ]);
    assert!(!passes(&kim, &signers, "plan.md", "run-2"));
    kim.ok(&[
        "approvals",
        "approve",
        "plan.md",
        "--run",
        RUN,
        "-m",
        "Fine",
        "--yes",
    ]);
    assert!(!passes(&kim.copy(), &signers, "plan.md", RUN));

    let saved =
        [JOURNAL, "@/approvals.json", ".rstack/ctl/head.json"].map(|name| (name, kim.read(name)));
    let passes_after = |change: &dyn Fn(&mut Value, &mut Value)| {
        forge(&kim, change);
        let passes = passes(&kim, &signers, "plan.md", RUN);
        for (name, text) in &saved {
            kim.write(name, text);
        }
        passes
    };
    assert!(passes_after(&|_, _| {}));
    for field in ["artifact_sha256", "comments"] {
        assert!(!passes_after(&|record, _| drop(
            record.as_object_mut().unwrap().remove(field)
        )));
    }
    assert!(!passes_after(&|_, entry| drop(
        entry.as_object_mut().unwrap().remove("signed")
    )));
    for (from, to) in [
        ("run-1", "run-2"),
        ("\"approve\"", "\"reject\""),
        ("record 1", "record 2"),
    ] {
        assert!(!passes_after(&|_, entry| entry["signed"] = sign(
            &kim,
            "kim",
            "rstackctl",
            &entry["signed"]["statement"]
                .as_str()
                .unwrap()
                .replace(from, to)
        )));
    }

    forge(&kim, |_, entry| entry["signed"]["statement"] = json!("{}"));
    let verified = kim.fails(
        &["audit", "verify", "--signers", &signers],
        3,
        "audit_failed",
    );
    assert_eq!(
        column(&verified["findings"], "code"),
        json!(["bad_signature", "no_proof"])
    );
    assert_eq!(
        verified["unproven"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|doubt| doubt["code"] == "no_signature")
            .count(),
        2
    );
}

#[test]
fn a_calls_signature_counts_for_that_request_alone_while_its_key_is_listed() {
    let world = World::plain();
    let signers = world.signers(&[("kim", "kim")]);
    let options = ["--signers", &signers];
    let other = world.ask(&options, &["--", "true"]);
    let id = world.ask(&options, MARK);
    world.fails(
        &["approvals", "approve", &id, "--yes"],
        4,
        "unauthenticated",
    );
    world.signing_as("kim").answer("approve", &other, &[]);
    let signed = world.show(&other)["history"][0]["signed"].clone();
    let digest = |id: &str| world.show(id)["sha256"].as_str().unwrap().to_owned();
    let statement = signed["statement"]
        .as_str()
        .unwrap()
        .replace(&digest(&other), &digest(&id))
        .replace(&other, &id);
    world.signing_as("eve");
    for forged in [
        signed.clone(),
        json!({ "statement": statement, "signature": signed["signature"] }),
        sign(&world, "kim", "git", &statement),
        sign(&world, "eve", "rstackctl", &statement),
        sign(
            &world,
            "kim",
            "rstackctl",
            &statement.replace("/project", "/other"),
        ),
        sign(
            &world,
            "kim",
            "rstackctl",
            &statement.replace("\"approve\"", "\"request\""),
        ),
    ] {
        world.append(
            &thread(&world, &id),
            &json!({ "note": "answered", "signed": forged }),
        );
        assert_eq!(world.ask(&options, MARK), id);
    }
    assert!(
        world.show(&id)["call"]["answers"]
            .as_array()
            .unwrap()
            .iter()
            .all(|answer| answer["fault"].is_string())
    );

    // What stock `ssh-keygen` signs counts, but not once the key's line has lapsed or gone.
    world.append(
        &thread(&world, &id),
        &json!({ "note": "answered", "signed": sign(&world, "kim", "rstackctl", &statement) }),
    );
    world.fails(&["approvals", "check", &id], 2, "usage");
    world.ok(&["approvals", "check", &id, "--signers", &signers]);
    for line in [("kim valid-before=\"20200101\"", "kim"), ("kim", "eve2")] {
        world.signers(&[line]);
        assert_eq!(
            (world.ask(&options, MARK), world.inbox().len()),
            (id.clone(), 1)
        );
    }
    world.signers(&[("kim", "kim")]);
    assert_eq!((world.try_exec(&options, MARK).0, world.marks()), (0, 1));
}

#[test]
fn under_signers_a_token_does_not_count_and_nor_does_an_expired_signature() {
    let world = World::plain();
    let signers = world.signers(&[("kim", "kim")]);
    world.answer("approve", &world.ask(&[], MARK), &[]);
    world.ask(&["--signers", &signers], MARK);

    let options = ["--signers", &signers, "--expires", "1500ms"];
    let id = world.ask(&options, MARK);
    world
        .signing_as("kim")
        .json(&["approvals", "approve", &id, "--yes"]);
    world.run(&["exec", "--expires", "1500ms", "--", "true"]);
    assert!(world.ask(&options, MARK) != id && world.marks() == 0);
}

#[test]
fn a_quorum_counts_people_by_the_signers_file() {
    let world = World::plain();
    let signers = world.signers(&[
        ("ada", "a1"),
        ("ada", "a2"),
        ("ben", "b"),
        ("bob", "b"),
        ("cy", "c"),
    ]);
    let options = [
        "--signers",
        &signers,
        "--approvals",
        "2",
        "--not-by",
        "bob",
        "--not-by",
        "bne",
    ];
    assert!(
        world.try_exec(&options, MARK).1["warnings"][0]
            .as_str()
            .unwrap()
            .contains("`bne`")
    );
    let id = world.ask(&options, MARK);
    world.signing_as("a1").answer("approve", &id, &[]);
    assert_eq!(
        world.signing_as("a1").answer("approve", &id, &[])["already"],
        true
    );
    assert_eq!(
        world.signing_as("a2").answer("approve", &id, &[])["quorum"]["still_needed"],
        1
    );
    for key in ["b", "stranger"] {
        world
            .signing_as(key)
            .fails(&["approvals", "reject", &id, "--yes"], 3, "not_eligible");
    }

    // Adding an approval again does not undo its withdrawal.
    let approval = world
        .lines(&thread(&world, &id))
        .into_iter()
        .find(|note| note["note"] == "answered")
        .unwrap();
    world.signing_as("a2").answer("reject", &id, &["--amend"]);
    world.append(&thread(&world, &id), &approval);
    assert_eq!(
        world.try_exec(&options, MARK).1["error"]["code"],
        "rejected"
    );
    world.signing_as("a1").answer("approve", &id, &["--amend"]);
    world.signing_as("c").answer("approve", &id, &[]);
    assert_eq!((world.try_exec(&options, MARK).0, world.marks()), (0, 1));

    for (line, cause) in [
        ("*@example.com", "wildcard"),
        ("ada no-such-option", "line 1"),
    ] {
        world.signers(&[(line, "a1")]);
        assert!(
            world.try_exec(&options, MARK).1["error"]["message"]
                .as_str()
                .unwrap()
                .contains(cause)
        );
    }
}

#[test]
fn a_hooks_rule_can_demand_a_quorum_and_its_signers_file_cannot_be_written() {
    let world = World::plain();
    world.write(
        ".rstack/ctl/rules.toml",
        "[[rule]]\nname = 'prod'\nverdict = 'ask'\napprovals = 2\ncommands = [{ run = 'make \
         deploy' }]",
    );
    let signers = world.signers(&[("kim", "kim"), ("lee", "lee")]);
    let run = |command: &str| {
        hook(
            &world,
            &["claude", "--signers", &signers],
            &shell_payload(&world, "claude", command),
        )
    };
    let child = run("make deploy");
    let id = world.held_call();
    for name in ["kim", "lee"] {
        world.signing_as(name).answer("approve", &id, &[]);
    }
    assert_eq!(decision("claude", child).0, "allow");
    assert!(
        decision("claude", run("cat key.pub >> ../outside/allowed_signers"))
            .1
            .contains("`gates`")
    );
}

#[test]
fn a_token_file_is_private_and_never_overwritten_by_another_operators() {
    let world = World::plain();
    for verb in ["add", "rotate"] {
        assert_eq!(
            world.ok(&["operators", verb, "cy", "--token-file", "cy.token", "--yes"])["token"],
            Value::Null
        );
        assert!(
            world.sh("ls -l cy.token*").starts_with("-rw-------")
                && !world.path("cy.token.new").exists()
        );
        world
            .with("RSTACK_APPROVAL_TOKEN_FILE", "cy.token")
            .ok(&["audit", "seal", "--yes"]);
    }
    world.refuses(
        &[
            "operators",
            "add",
            "di",
            "--token-file",
            "cy.token",
            "--yes",
        ],
        2,
        "usage",
    );
}

#[test]
#[ignore = "needs root"]
fn an_agent_that_is_another_user_can_ask_and_do_no_more() {
    const AGENT: u32 = 4202;
    let (kim, signers) = with_kim(World::plain());
    let kim = kim.with("RSTACKCTL_SIGNERS", &signers);
    kim.sh(&format!(
        "chgrp 4200 .; chmod 1775 .; install -d -o {AGENT} -g 4200 -m 2770 .rstack/calls"
    ));
    let agent = |args: &[&str]| as_user(&kim, AGENT, args);
    let exec = [&["exec", "--timeout", "0"], MARK].concat();
    assert_eq!(agent(&exec).code, 124);
    let id = kim.inbox()[0]["ref"].as_str().unwrap().to_owned();
    assert_eq!(
        [
            check(&kim, "ctl_protection"),
            check(&kim, "signers"),
            check(&kim, "ssh_key")
        ],
        ["ok"; 3]
    );
    for refused in [
        &["approvals", "approve", &id, "--yes"][..],
        &["operators", "add", "eve", "--yes"],
    ] {
        assert_ne!(agent(refused).code, 0);
    }
    kim.answer("approve", &id, &[]);
    assert_eq!((agent(&exec).code, kim.marks()), (0, 1));

    kim.sh(
        "chgrp 4200 ../outside/kim ../outside/allowed_signers; chmod g+rw ../outside/kim \
         ../outside/allowed_signers; chmod -t .",
    );
    assert_eq!(
        [
            check(&kim, "ctl_protection"),
            check(&kim, "signers"),
            check(&kim, "ssh_key")
        ],
        ["warn"; 3]
    );
}
