//! A signed release, carried to a clone that has no project.

use serde_json::json;

use crate::quorum::require;
use crate::rework::{GATE, OUTPUT, SEND_BACK, at_the_requirements, pass};
use crate::world::*;

const RELEASE: &str = "release-readiness.json";
const COMMIT: &str =
    "git add -A . && git -c user.name=a -c user.email=a@example.org commit -qm Work";
const RECORD: &str = "../outside/release.json";
const EXPORT: &[&str] = &["approvals", "export", RELEASE, "--out", RECORD];

/// A run with a rework behind it, whose release kim and lee have signed. `work` runs as its last task.
fn released(work: &str) -> World {
    let world = at_the_requirements();
    for name in ["kim", "lee"] {
        world.ok(&[
            "operators",
            "add",
            name,
            "--ssh-key",
            &world.public_key(name),
            "--yes",
        ]);
    }
    require(&world, RELEASE, 2, "");
    world.signers(&[("kim", "kim"), ("lee", "lee")]);
    world.sh(&format!(
        "git init -q; echo .rstack > .gitignore; echo one > lend.js; {COMMIT}"
    ));
    world.ok(SEND_BACK);
    pass(&world, STAGE, || {
        world.put(
            OUTPUT,
            &json!({ "functional": ["Lend the cordless drill"] }),
        )
    });
    world.approve(GATE);
    pass(&world, "09-deployment", || drop(world.sh(work)));
    world.edit("@/tasks/09-deployment/builder.json", |report| {
        report["concerns"] = json!(["No [rollback](x)\n# yet"])
    });
    world.signing_as("kim").approve(RELEASE);
    world.fails(EXPORT, 3, "not_approved");
    world.signing_as("lee").approve(RELEASE);
    world.without(TOKEN).ok(EXPORT);
    world
}

/// Run a script in a fresh clone, and then deploy behind the record.
fn deploy(world: &World, clone_options: &str, script: &str, approvals: &str) -> String {
    world.without(TOKEN).sh(&format!(
        "rm -rf ../clone; git -c protocol.file.allow=always clone -q {clone_options} . ../clone; cd ../clone; {script}
        \"$0\" approvals check --record {RECORD} --signers ../outside/allowed_signers --approvals {approvals} 2>&1 && echo deployed || echo exit $?"
    ))
}

#[test]
fn from_a_plan_to_a_deploy_in_a_clone_that_one_changed_byte_stops() {
    let world = released("echo two > lend.js; echo 'echo up' > up.sh; chmod +x up.sh");
    world.sh(COMMIT);
    let deployed = deploy(&world, "", "test ! -e .rstack", "2");
    assert!(
        deployed.contains("kim and lee approved this code")
            && deployed.contains("withdrawn")
            && deployed.ends_with("deployed"),
        "{deployed}"
    );
    for (change, cause) in [
        ("echo twO > lend.js", "lend.js changed"),
        ("printf 'two\\r\\n' > lend.js", "lend.js changed"),
        (
            "git update-index --skip-worktree lend.js; echo twO > lend.js",
            "lend.js changed",
        ),
        ("chmod -x up.sh", "up.sh changed"),
        ("touch more.js", "more.js added"),
        (
            "mkdir -p src/.rstack; touch src/.rstack/x.js; git add -f src",
            "src/.rstack/x.js added",
        ),
        (
            "git update-index --assume-unchanged up.sh; rm up.sh",
            "up.sh deleted",
        ),
        ("git checkout -q HEAD~", "up.sh deleted"),
    ] {
        let refused = deploy(&world, "", change, "2");
        assert!(
            refused.contains(cause) && refused.ends_with("exit 3"),
            "{change}: {refused}"
        );
    }
    assert!(
        deploy(&world, "", "", "3")
            .contains("only kim and lee approved, and it takes 1 more signer")
    );

    world.write("lend.js", "later work\n");
    world.ok(&[
        "approvals",
        "export",
        RELEASE,
        "--markdown",
        "--out",
        "../outside/page.md",
    ]);
    let page = world.read("../outside/page.md");
    let commit = world.sh("git rev-parse HEAD~");
    for said in [
        &format!("`{commit}`, with 2 uncommitted files"),
        "`kim`, at 20",
        "signed with the key",
        "`09-deployment: No [rollback](x)\\n# yet`",
        "02-requirements/requirements.json",
    ] {
        assert!(page.contains(said), "{said}: {page}");
    }
    let log = world.ok(&["audit", "log", "--actor", "lee"])["entries"][0].clone();
    assert!(
        log["commit"] == commit && page.contains(log["evidence_sha256"].as_str().unwrap()),
        "{log}"
    );
    assert!(
        world
            .run(&["audit", "log", "--csv"])
            .stdout
            .contains(&format!("\"{commit}\",{}", log["evidence_sha256"]))
    );
    world.refuses(
        &["approvals", "export", RELEASE, "--out", "lend.js"],
        2,
        "usage",
    );
    world.refuses(
        &["approvals", "export", "plan.md", "--out", "plan.json"],
        2,
        "usage",
    );
}

#[test]
fn line_endings_modes_links_and_submodules_are_the_same_in_an_honest_clone() {
    let world = released(&format!(
        "git init -q ../lib; (cd ../lib; echo a > a.js; {COMMIT}); git -c protocol.file.allow=always submodule -q add ../lib lib
        echo '*.txt text' > .gitattributes; printf 'a\\r\\nb\\n' > mixed.txt; printf 'a\\r\\n' > run.bat; ln -s lend.js link; echo x > up.sh; chmod +x up.sh; {COMMIT} 2>/dev/null"
    ));
    for (options, script) in [
        ("", ""),
        ("--recurse-submodules", ""),
        (
            "",
            "git sparse-checkout set --no-cone '/*' '!/up.sh'; test ! -e up.sh",
        ),
        (
            "-c core.autocrlf=true -c core.symlinks=false",
            "grep -q \"$(printf '\\r')\" lend.js",
        ),
        (
            "",
            "git config core.fileMode false; chmod +x lend.js; chmod -x up.sh",
        ),
    ] {
        let deployed = deploy(&world, options, script, "2");
        assert!(
            deployed.ends_with("deployed"),
            "{options} {script}: {deployed}"
        );
    }
    for options in ["", "--recurse-submodules"] {
        assert!(deploy(&world, options, "echo b > lib/a.js", "2").contains("lib changed"));
    }
    let in_the_repository = world.sh(&format!("cp {RECORD} release.json; \"$0\" approvals check --record release.json --signers ../outside/allowed_signers"));
    assert!(in_the_repository.starts_with("kim and lee"));
}

#[test]
fn any_change_to_the_record_is_refused_with_its_cause() {
    let world = released("echo two > lend.js");
    let check = [
        "approvals",
        "check",
        "--record",
        RECORD,
        "--signers",
        "../outside/allowed_signers",
        "--approvals",
        "2",
    ];
    world.ok(&check);
    world
        .signing_as("kim")
        .ok(&["approvals", "approve", "plan.md", "--yes"]);
    let log = world.ok(&["audit", "log", "--actor", "kim"]);
    let of_the_plan = log["entries"].as_array().unwrap().last().unwrap()["signed"].clone();
    let honest = world.get(RECORD);
    let statement = honest["approvals"][0]["signed"]["statement"]
        .as_str()
        .unwrap();
    for (pointer, value, cause) in [
        ("/code/files/lend.js", json!("100644 0"), "other code"),
        ("/evidence/0/path", json!("x"), "other evidence"),
        ("/run_id", json!("run-2"), "another run"),
        ("/commit", json!("0"), "another commit"),
        ("/concerns", json!([]), "other concerns"),
        ("/goal", json!("x"), "edited"),
        ("/approvals/0/by", json!("ada"), "another name"),
        (
            "/approvals/0/signed/statement",
            json!(statement.replace("kim", "ada")),
            "altered",
        ),
        (
            "/approvals/0/signed",
            of_the_plan,
            "something else: approve plan.md",
        ),
        ("/approvals/0/signed", json!(null), "without a signature"),
        (
            "/approvals/0",
            honest["approvals"][1].clone(),
            "lee counts only once",
        ),
        ("", json!([]), "cannot be read"),
    ] {
        let mut record = honest.clone();
        *record.pointer_mut(pointer).unwrap() = value;
        world.put(RECORD, &record);
        let message = world.refuses(&check, 3, "not_approved");
        assert!(message.contains(cause), "{pointer}: {message}");
    }
    world.write(RECORD, format!("\u{feff}{honest:#}").replace('\n', "\r\n"));
    world.ok(&check);
    world.signers(&[("kim", "kim"), ("lee", "eve")]);
    assert!(
        world
            .refuses(&check, 3, "not_approved")
            .contains("not among the signers")
    );
}
