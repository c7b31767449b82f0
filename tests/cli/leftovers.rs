//! What asking costs, and what a killed process or a full disk leaves behind.

use std::io::{BufRead, BufReader};

use crate::calls::MARK;
use crate::faults::failing;
use crate::hook::{at_once, tool_payload};
use crate::remote::Team;
use crate::world::*;

#[test]
fn a_long_call_is_joined_and_a_damaged_one_stops_no_other() {
    let world = World::plain();
    let payload = tool_payload(
        &world,
        "sdlc_approve",
        &format!("[{}0]", "0,".repeat(100_000)),
    );
    let told = at_once(&world, "claude", &payload);
    assert_eq!(at_once(&world, "claude", &payload), told);

    world.write(".rstack/calls/live/0123456789ab.jsonl", "x".repeat(1 << 20));
    let asked = world.run(&[&["exec", "--timeout", "0"], MARK].concat());
    assert!(
        asked.code == 124 && asked.stderr.contains("0123456789ab"),
        "{asked}"
    );
    assert!(world.run(&["inbox"]).stderr.contains("0123456789ab"));
}

#[test]
fn only_so_much_of_a_calls_files_is_held_to_be_shown() {
    let world = World::plain();
    let names: Vec<_> = (0..8).map(|number| format!("--file={number}")).collect();
    for number in 0..8 {
        world.write(&number.to_string(), "line\n".repeat(200_000));
    }
    let id = world.ask(&Vec::from_iter(names.iter().map(String::as_str)), MARK);
    let texts = column(&world.show(&id)["call"]["shown_files"], "text");
    let bytes: usize = texts
        .as_array()
        .unwrap()
        .iter()
        .filter_map(|text| text.as_str())
        .map(str::len)
        .sum();
    assert_eq!(bytes, 4 << 20);
}

#[test]
fn the_next_asker_clears_what_a_kill_at_any_write_left() {
    let world = World::plain();
    for write in 0.. {
        let text = format!("secret-{write}");
        let killed = failing(&world, write, "crash", "").run(&[
            "exec",
            "--timeout",
            "0.01",
            "--",
            "echo",
            &text,
        ]);
        world.ask(&[], MARK);
        let mut left = world.names(".rstack/calls");
        left.retain(|name| !name.ends_with(".jsonl"));
        assert_eq!(left, [".gitignore"], "write {write}");
        if killed.code != 137 {
            break;
        }
    }
}

#[test]
fn the_next_command_on_a_remote_clears_a_killed_ones_scratch_folder_and_no_other() {
    let team = Team::new();
    let job = team.job();
    let job = job.with("TMPDIR", job.outside());
    let folders = || job.outside().read_dir().unwrap().count();
    let [(mut killed, _), (mut living, _)] =
        ["true", "false"].map(|program| job.waiter(&[], &["--", program]));
    killed.kill().unwrap();
    finish(killed);
    assert_eq!(folders(), 2);
    eventually(|| {
        job.ok(&["inbox"]);
        (folders() == 1).then_some(())
    });
    living.kill().unwrap();
    finish(living);
}

#[test]
fn a_waiter_makes_no_project_where_its_own_was() {
    let world = World::plain();
    let (child, _) = world.waiter(&[], MARK);
    world.sh("mv .rstack ../moved");
    let output = finish(child);
    assert!(
        output.code == 125 && !world.path(".rstack").exists(),
        "{output}"
    );
}

#[test]
fn notify_goes_on_while_its_disk_is_full() {
    let world = World::plain();
    world.ask(&[], &["--", "true"]);
    let full = world.with("FAILPOINTS", "write=return(full)");
    let mut notify = full.spawn(&["notify", "--exec", "echo delivered >> marks"]);
    let mut lines = BufReader::new(notify.stdout.take().unwrap()).lines();
    assert!(lines.next().unwrap().unwrap().contains("Run true"));
    world.ask(&[], &["--", "false"]);
    assert!(lines.next().unwrap().unwrap().contains("Run false"));
    notify.kill().unwrap();
    assert!(finish(notify).stderr.contains("a restart would deliver"));
    assert_eq!(world.marks(), 2);
}
