//! Several Unix users in one project, and file systems that only root can mount.

use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::os::unix::process::CommandExt;

use crate::restore::{LIVE, RESTORE_IT, SLOT, UNDO};
use crate::world::*;

const TEAM: u32 = 4200;
const OWNER: u32 = 4201;
const MEMBER: u32 = 4202;

pub fn shell(world: &World, script: &str) -> Output {
    world
        .program("sh")
        .args(["-ec", script, PROGRAM])
        .output()
        .unwrap()
        .into()
}

/// Run the program as another user of the team, from a copy that they can reach.
pub fn as_user(world: &World, user: u32, args: &[&str]) -> Output {
    let program = world.outside().join("rstackctl");
    if !program.exists() {
        assert_eq!(
            shell(world, "cp \"$0\" ../outside/; chmod 755 .. ../outside").code,
            0
        );
    }
    world
        .program("sh")
        .args(["-c", "umask 022; exec \"$0\" \"$@\""])
        .arg(program)
        .args(args)
        .uid(user)
        .gid(TEAM)
        .output()
        .unwrap()
        .into()
}

#[test]
#[ignore = "needs root"]
fn root_the_owner_and_a_member_take_turns() {
    let world = World::new();
    shell(
        &world,
        &format!("chown -R {OWNER}:{TEAM} .; chmod -R g+w ."),
    );
    world.approve("plan.md");
    let succeeds = |user, args: &[&str]| {
        let output = as_user(&world, user, args);
        assert_eq!(output.code, 0, "{args:?}: {output}");
    };
    succeeds(MEMBER, &["cockpit", "resume", RUN, "--yes"]);
    // The harness rewrites a file under its own umask.
    shell(
        &world,
        &format!(
            "cd .rstack/runs/{RUN}; chown {OWNER} events.jsonl approvals.json; chmod 644 \
             events.jsonl approvals.json"
        ),
    );
    succeeds(
        MEMBER,
        &["approvals", "reject", "plan.md", "--amend", "--yes"],
    );
    succeeds(
        OWNER,
        &["approvals", "approve", "plan.md", "--amend", "--yes"],
    );
    world.ok(&["decisions", "add", "Which?", "--run", RUN]);
    succeeds(MEMBER, &["audit", "verify"]);
    for entry in walkdir::WalkDir::new(world.path(".rstack")) {
        let (entry, found) = entry
            .map(|entry| (entry.path().to_owned(), entry.metadata().unwrap()))
            .unwrap();
        assert!(
            found.uid() != 0 && found.gid() == TEAM && found.mode() & 0o022 == 0o020,
            "{entry:?} {:o}",
            found.mode()
        );
    }
}

#[test]
#[ignore = "needs root"]
fn asking_needs_no_access_to_the_operators_folder_which_stays_closed() {
    let world = World::new();
    shell(
        &world,
        &format!("chown -R {OWNER}:{TEAM} .; chmod -R g+w .; chmod -R go= .rstack/ctl"),
    );
    let asked = as_user(
        &world.without(TOKEN),
        MEMBER,
        &["approvals", "request", "go-live", "--run", RUN],
    );
    assert_eq!(asked.code, 0, "{asked}");
    world.approve("go-live");
    world.approve("plan.md");
    // Without the journal, nothing shows who approved.
    let checked = as_user(&world, MEMBER, &["approvals", "check", "go-live"]);
    assert!(
        checked.code == 3 && checked.stderr.contains("journal"),
        "{checked}"
    );
    assert_eq!(
        as_user(
            &world,
            MEMBER,
            &["approvals", "check", "go-live", "--no-strict"]
        )
        .code,
        0
    );
    assert_eq!(shell(&world, "find .rstack/ctl -perm /077").stdout, "");
}

#[test]
#[ignore = "needs root"]
fn a_read_only_checkpoint_or_stage_is_restored_and_undone() {
    for folder in [SLOT, LIVE] {
        let world = World::spoilt();
        let spoilt = world.files(LIVE);
        world.approve(RESTORE);
        shell(
            &world,
            &format!(
                "chown -R {OWNER}:{TEAM} .; chmod -R a-w {}",
                world.path(folder).display()
            ),
        );
        for (command, expected) in [(RESTORE_IT, world.files(SLOT)), (UNDO, spoilt)] {
            let output = as_user(&world, OWNER, command);
            assert_eq!((output.code, world.files(LIVE)), (0, expected), "{output}");
        }
    }
}

#[test]
#[ignore = "needs root, and leave to mount overlayfs"]
fn a_stage_in_a_lower_layer_of_overlayfs_is_restored_and_undone() {
    let world = World::spoilt();
    world.approve(RESTORE);
    let mount = "mount -t tmpfs none ../outside; cd ../outside; mkdir up work top; mount -t \
                 overlay none -o lowerdir=../project,upperdir=up,workdir=work top; cd top";
    let run = |then: &str| {
        Output::from(
            world
                .program("unshare")
                .args(["-m", "sh", "-ec", &format!("{mount}; {then}"), PROGRAM])
                .output()
                .unwrap(),
        )
    };
    world.outside();

    let live = LIVE.replace('@', ".rstack/runs/run-1");
    let slot = SLOT.replace('@', ".rstack/runs/run-1");
    let output = run(&format!(
        "\"$0\" {}; diff -r {live} {slot}; \"$0\" {}; diff -r {live} ../../project/{live}",
        RESTORE_IT.join(" "),
        UNDO.join(" ")
    ));
    assert_eq!(output.code, 0, "{output}");
}

#[test]
fn a_kept_copy_is_no_easier_to_read_than_its_file() {
    let world = World::new();
    world.write(".env", "SECRET=1");
    shell(
        &world,
        "chmod 600 .env; ln -sf ../../../.env .rstack/runs/run-1/plan.md",
    );
    world.approve("plan.md");
    let kept = world.path(&format!(".rstack/ctl/approved/v1/{}", sha256("SECRET=1")));
    assert_eq!(kept.metadata().unwrap().permissions().mode() & 0o777, 0o600);
}
