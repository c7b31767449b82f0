//! What a release's approval covers, and what its first screen says.

use serde_json::json;

use crate::quorum::require;
use crate::rework::{GATE, OUTPUT, SEND_BACK, at_the_requirements, pass};
use crate::world::*;

const RELEASE: &str = "release-readiness.json";
const CHECK: &[&str] = &["approvals", "check", RELEASE];
const NO_STRICT: &[&str] = &["approvals", "check", RELEASE, "--no-strict"];
const COMMIT: &str =
    "git add -A . && git -c user.name=a -c user.email=a@example.org commit -qm Work";

/// Every task has passed, in a checkout with one commit and one file that is in none.
fn finish_the_work(world: &World) {
    world.sh(&format!(
        "git init -q && printf '.rstack\\n*.log\\n' > .gitignore && echo one > lend.js && {COMMIT}"
    ));
    world.approve(GATE);
    pass(world, "09-deployment", || world.write("return.js", "two\n"));
}

fn at_the_release() -> World {
    let world = at_the_requirements();
    finish_the_work(&world);
    world
}

fn mark_done(world: &World) {
    world.edit("@/manifest.json", |manifest| {
        manifest["status"] = json!("DONE")
    });
}

#[test]
fn from_rejected_requirements_to_a_release_that_two_people_approve() {
    let world = at_the_requirements();
    require(&world, RELEASE, 2, "");
    world.ok(SEND_BACK);
    pass(&world, STAGE, || {
        world.put(
            OUTPUT,
            &json!({ "functional": ["Lend the cordless drill"] }),
        )
    });
    finish_the_work(&world);
    assert_eq!(world.answer("approve", RELEASE, &[])["status"], "pending");
    world.fails(CHECK, 3, "not_approved");
    assert_eq!(
        world.acting_as("ben").answer("approve", RELEASE, &[])["status"],
        "approved"
    );
    world.ok(CHECK);
    assert_eq!((world.inbox().len(), world.findings().len()), (0, 0));

    world.write("lend.js", "changed\n");
    assert!(
        world
            .refuses(CHECK, 3, "not_approved")
            .ends_with("lend.js changed")
    );
    world.ok(NO_STRICT);
}

#[test]
fn it_covers_the_content_of_the_code_and_of_every_stage() {
    let world = at_the_release();
    world.approve(RELEASE);
    for harmless in [
        COMMIT,
        "echo noise > debug.log; touch lend.js",
        "git checkout -qb other",
    ] {
        world.sh(harmless);
        world.ok(CHECK);
    }
    for (change, named) in [
        (
            "git update-index --assume-unchanged lend.js; echo x >> lend.js",
            "lend.js changed",
        ),
        ("rm return.js", "return.js deleted"),
        (
            "mkdir lib; cd lib; git init -q; echo x > a.js",
            "lib/a.js added",
        ),
        ("chmod +x lend.js", "lend.js changed"),
        (
            "echo x > .rstack/runs/run-1/artifacts/stages/02-requirements/b",
            "02-requirements/b added",
        ),
    ] {
        let world = world.copy();
        world.sh(change);
        assert!(
            world.refuses(CHECK, 3, "not_approved").ends_with(named),
            "{change}"
        );
    }
}

#[test]
fn once_the_run_is_done_only_changed_evidence_is_an_alarm() {
    let world = at_the_release();
    world.approve(RELEASE);
    mark_done(&world);
    world.write("lend.js", "later work\n");
    assert_eq!((world.inbox().len(), world.findings().len()), (0, 0));
    world.fails(CHECK, 3, "not_approved");

    world.write(OUTPUT, "{}");
    assert_eq!(
        column(&world.inbox().into(), "artifact"),
        json!([GATE, RELEASE])
    );
    assert!(
        world.fails(&["audit", "verify"], 3, "audit_failed")["unproven"]
            .to_string()
            .contains("evidence_changed")
    );
}

#[test]
fn the_approver_runs_no_program_that_the_checkout_names() {
    let world = at_the_release();
    let mark = world.outside().join("ran");
    world.sh(&format!(
        "printf '#!/bin/sh\\ntouch {}; cat' > .git/evil; chmod +x .git/evil; echo '* filter=a=b' > .gitattributes
         for key in core.fsmonitor filter.a=b.clean gpg.program core.pager; do git config $key $PWD/.git/evil; done
         cp .git/evil .git/hooks/post-index-change; echo owe > lend.js",
        mark.display()
    ));
    assert_eq!(world.show(RELEASE)["code"]["uncommitted"], 3);
    world.approve(RELEASE);
    world.ok(CHECK);
    assert!(!mark.exists());
}

#[test]
fn the_worst_comes_first_and_a_document_leads_with_what_it_says() {
    let world = at_the_release().with("COLUMNS", "80");
    world.edit("@/tasks/09-deployment/builder.json", |report| {
        report["status"] = json!("DONE_WITH_CONCERNS");
        report["tests_run"] = json!(["npm test: 8 passed, 2 failed"]);
        report["risks"] =
            json!(["Slow on old phones", { "severity": "critical", "what": "No backup" }]);
    });
    let screen = |gate| world.run(&["approvals", "show", gate]).stdout;
    assert_eq!(
        Vec::from_iter(screen(RELEASE).lines().skip(1).take(3)),
        [
            "Concerns  09-deployment: npm test: 8 passed, 2 failed",
            "          09-deployment: severity: critical, what: No backup",
            "          09-deployment: DONE_WITH_CONCERNS: The drill is on loan",
        ]
    );
    assert_eq!(
        screen(GATE).lines().nth(1),
        Some("It says   functional: Lend the drill")
    );

    let run = world.ok(&["runs", "show", RUN]);
    assert_eq!(
        run["stages"][0]["outputs"],
        json!([".rstack/runs/run-1/artifacts/stages/02-requirements/requirements.json"])
    );
    assert_eq!(run["stages"][1]["risks"][1], "Slow on old phones");
    assert_eq!(run["stages"][1]["concerns"].as_array().unwrap().len(), 2);
}

#[test]
fn a_release_shows_its_diff_but_no_secret_and_names_what_it_leaves_out() {
    let world = at_the_requirements();
    world.edit("@/manifest.json", |manifest| {
        manifest["created_at"] = json!(EARLY)
    });
    world.sh(&format!("git init -q; printf '.rstack\n' > .gitignore; echo one > lend.js; export GIT_COMMITTER_DATE=2020-01-01T00:00:00Z; {COMMIT}"));
    world.approve(GATE);
    pass(&world, "09-deployment", || {
        world.sh(&format!("echo '*.js -diff' > .gitattributes; echo two > lend.js; echo A=hunter2 > .env; {COMMIT}; echo new > return.js; printf '\\0' > logo.png; echo a > yarn.lock"));
    });
    let code = world.ok(&["approvals", "show", RELEASE])["code"].clone();
    assert_eq!(
        json!([code["base"], code["base_is_inferred"]]),
        json!([world.sh("git rev-parse HEAD~"), true])
    );
    assert_eq!(
        column(&code["not_shown"], "path"),
        json!([".env", "logo.png", "yarn.lock"])
    );
    let screen = world.run(&["approvals", "show", RELEASE]).stdout;
    assert!(
        ["-one", "+two", "+new", "(not shown: it is binary)"]
            .iter()
            .all(|text| screen.contains(text))
            && !screen.contains("hunter2"),
        "{screen}"
    );
}

#[test]
fn the_base_is_where_the_run_began_and_what_no_task_reported_is_named() {
    let world = World::new();
    world.add_run(RUN, &[STAGE]);
    world.sh(&format!("git init -q; echo .rstack > .gitignore; echo one | tee lend.js hidden.js > gone.js; {COMMIT}; echo mine > draft.txt"));
    let base = world.sh("git rev-parse HEAD");
    world.approve("plan.md");
    pass(&world, STAGE, || {
        drop(world.sh(&format!("echo two > lend.js; echo theirs > merged.js; rm gone.js; {COMMIT}; git update-index --skip-worktree hidden.js; echo evil > hidden.js")))
    });
    world.edit("@/tasks/02-requirements/builder.json", |report| {
        report["files_modified"] = json!([world.path("lend.js")])
    });
    let code = world.show(RELEASE)["code"].clone();
    assert_eq!(
        json!([
            code["base"],
            code["base_is_inferred"],
            code["unreported"],
            code["uncommitted_before"]
        ]),
        json!([
            base,
            false,
            ["draft.txt", "gone.js", "hidden.js", "merged.js"],
            ["draft.txt"]
        ])
    );
    assert!(code["diff"].as_str().unwrap().contains("+evil"));
    assert!(
        world
            .run(&["approvals", "show", RELEASE])
            .stdout
            .contains("Changed   5 files (+4 -3) since")
    );
}

#[test]
fn an_override_and_a_rework_show_the_code_since_the_last_answer() {
    let world = World::new();
    world.sh(&format!("git init -q; echo .rstack > .gitignore; echo one > lend.js; {COMMIT}; echo mine | tee draft.txt > notes.txt"));
    world.approve("plan.md");
    world.resume();
    world.sh("echo two > lend.js; echo more >> draft.txt");
    for _ in 0..2 {
        world.build(STAGE, "FAIL");
        world.resume();
    }
    let code = world.show(OVERRIDE)["code"].clone();
    assert_eq!(
        json!([code["since"], code["changed"]]),
        json!(["last_answer", ["draft.txt", "lend.js"]])
    );
    assert!(code["diff"].as_str().unwrap().contains(" mine\n+more"));

    let world = at_the_release();
    world.ok(&[
        "approvals",
        "reject",
        RELEASE,
        "--rework",
        "09",
        "--tell",
        "Again",
        "--yes",
    ]);
    pass(&world, "09-deployment", || {
        world.write("return.js", "three\n")
    });
    assert!(
        world.show(RELEASE)["changes"][0]["diff"]
            .as_str()
            .unwrap()
            .contains("-two\n+three")
    );
}

#[test]
fn an_approval_that_has_lapsed_says_so_and_why() {
    let world = at_the_release();
    require(&world, RELEASE, 2, "");
    world.approve(RELEASE);
    assert_eq!(world.show(RELEASE)["lapsed"], json!([]));
    world.write("notes.txt", "stray\n");
    assert_eq!(
        world.show(RELEASE)["lapsed"],
        json!([{ "by": "ada", "changed": ["notes.txt"] }])
    );
    let screen = world.run(&["approvals", "show", RELEASE]).stdout;
    assert!(
        screen.contains("the approval of ada no longer counts: notes.txt added")
            && screen.contains("(lapsed) APPROVED"),
        "{screen}"
    );
    assert!(
        world.inbox()[0]["detail"]
            .as_str()
            .unwrap()
            .contains("changed since ada approved")
    );
}

#[test]
fn a_summary_agrees_with_the_evidence_under_it() {
    let world = at_the_release();
    world.ok(&[
        "approvals",
        "reject",
        RELEASE,
        "--rework",
        "02",
        "--tell",
        "Again",
        "--yes",
    ]);
    pass(&world, STAGE, || {
        world.put(
            OUTPUT,
            &json!({ "threats": [{ "severity": "critical", "what": "No backup" }] }),
        )
    });
    let screen = world.run(&["approvals", "show", RELEASE]).stdout;
    assert!(
        screen.contains("09-deployment: its tests ran before 02-requirements was done again")
            && screen.contains("Risks     1 in all"),
        "{screen}"
    );

    let world = World::new();
    world.answer("reject", "plan.md", &[]);
    world.ok(&["approvals", "request", "plan.md", "--run", RUN]);
    let says_unchanged = || {
        world
            .run(&["approvals", "show", "plan.md"])
            .stdout
            .contains("nothing has changed since it was rejected")
    };
    assert!(says_unchanged());
    world.write("@/plan.md", "Another plan\n");
    assert!(!says_unchanged());
}

#[test]
fn no_change_hides_behind_an_index_flag_a_mask_or_a_line_ending() {
    let world = at_the_requirements();
    world.edit("@/manifest.json", |manifest| {
        manifest["created_at"] = json!(EARLY)
    });
    world.sh(&format!("git init -q; echo /.rstack > .gitignore; echo one | tee auth.js up.sh > crlf.sh; ssh-keygen -q -t rsa -b 2048 -N '' -f k.txt
        export GIT_COMMITTER_DATE=2020-01-01T00:00:00Z; {COMMIT}
        git update-index --assume-unchanged auth.js up.sh; rm auth.js; chmod +x up.sh; printf 'one\\r\\ntwo\\r\\n' > crlf.sh; sed -i.old 12d k.txt; rm k.txt.old; mkdir -p src/.rstack; echo x > src/.rstack/x.js"));
    world.approve(GATE);
    pass(&world, "09-deployment", || {});
    let code = world.show(RELEASE)["code"].clone();
    assert_eq!(
        json!([code["changed"], column(&code["not_shown"], "path")]),
        json!([
            ["auth.js", "crlf.sh", "k.txt", "src/.rstack/x.js", "up.sh"],
            ["k.txt"]
        ])
    );
    let screen = world.run(&["approvals", "show", RELEASE]).stdout;
    assert!(
        screen.contains("new mode 100755")
            && screen.contains("end in CRLF")
            && world
                .read("k.txt")
                .lines()
                .all(|line| line.starts_with('-') || !screen.contains(line)),
        "{screen}"
    );
}
