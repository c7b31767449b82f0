//! Files as people save them, and as a hostile agent might leave them.

use std::fs;
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
use std::os::unix::process::CommandExt;

use serde_json::{Value, json};

use crate::restore::{LIVE, RESTORE_IT, SLOT};
use crate::world::*;

const QUEUE: &str = ".rstack/approvals.jsonl";
const POLICY: &str = ".rstack/policy.json";
const APPROVE: &[&str] = &["approvals", "approve", "plan.md", "--yes"];
const RESUME: &[&str] = &["cockpit", "resume", RUN, "--yes"];

type Saver = fn(&str) -> Vec<u8>;

const WITH_BOM: [Saver; 3] = [
    |text| format!("\u{feff}{text}").into(),
    |text| {
        format!("\u{feff}{text}")
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect()
    },
    |text| {
        format!("\u{feff}{text}")
            .encode_utf16()
            .flat_map(u16::to_be_bytes)
            .collect()
    },
];

fn resave(world: &World, file: &str, save: Saver) {
    world.write(file, save(&world.read(file)));
}

#[test]
fn line_endings_and_blank_lines_change_nothing() {
    let base = World::exhausted();
    let view = |world: &World| {
        [
            &["approvals"][..],
            &["guardrails"],
            &["cockpit", "log"],
            &["audit", "verify"],
            &["runs"],
        ]
        .map(|args| world.run(args).to_string())
    };
    let savers: [Saver; 3] = [
        |text| text.replace('\n', "\r\n").into(),
        |text| text.replace('\n', "\n \n").into(),
        |text| text.trim_end().into(),
    ];
    for save in savers {
        let world = base.copy();
        let stored = world
            .files(".")
            .into_keys()
            .filter(|name| name.contains(".json") && !name.contains("checkpoints"));
        stored.for_each(|name| resave(&world, &name, save));
        assert_eq!(view(&world), view(&base));
        world.approve(OVERRIDE);
        world.resume();
        assert_eq!(
            (world.events("task_started").len(), world.findings().len()),
            (3, 0)
        );
    }
}

#[test]
fn a_file_with_a_bom_is_named_and_shuts_its_gates_until_it_is_saved_without() {
    let base = World::ready();
    base.write(".rstack/rstack.config.json", "{}");
    for file in [
        POLICY,
        ".rstack/rstack.config.json",
        "@/manifest.json",
        "@/tasks.json",
        "@/approvals.json",
        "@/events.jsonl",
    ] {
        for save in WITH_BOM {
            let world = base.copy();
            resave(&world, file, save);
            let item = &world.inbox()[0];
            assert!(
                item["blocking"] == true
                    && item["title"].as_str().unwrap().contains("byte-order mark"),
                "{file}: {item}"
            );
            assert!(
                world
                    .refuses(RESUME, 1, "damaged")
                    .contains("RStack cannot read it"),
                "{file}"
            );
            world.write(file, base.read(file));
            world.resume();
        }
    }
}

#[test]
fn an_approval_that_rstack_cannot_read_opens_nothing() {
    let world = World::ready();
    resave(&world, "@/approvals.json", WITH_BOM[0]);
    assert_ne!(
        world
            .json(&["approvals", "check", "plan.md", "--no-strict"])
            .0,
        0
    );
    world.refuses(&[APPROVE, &["--run", RUN]].concat(), 1, "damaged");
}

#[test]
fn utf16_with_rstacks_own_lines_after_it_is_left_alone() {
    let world = World::new();
    let mixed = [
        WITH_BOM[1](&format!("{}\n", entry(STAGE, "plan.md"))),
        format!("{}\n", entry(STAGE, "theirs")).into(),
    ]
    .concat();
    world.write(QUEUE, &mixed);
    world.refuses(
        &["approvals", "request", "go-live", "--run", RUN],
        1,
        "damaged",
    );
}

#[test]
fn a_rewrite_keeps_odd_records_torn_lines_and_the_mode() {
    let world = World::new();
    let theirs = r#"{"id":"app-1", "artifact":"a.md","status":"REJECTED","approver":"b","timestamp":"2026-01-12","comments":"cut \ud83d","n":1.50}"#;
    let pending = entry(STAGE, "plan.md")
        .to_string()
        .replace("\"ts\"", r#""detail":"cut \ud83d","extra":[1E3],"ts""#);
    world.write("@/approvals.json", format!("[{theirs}]"));
    world.write(
        QUEUE,
        [b"not \xff json\n", pending.as_bytes(), b"\n{\"torn"].concat(),
    );
    world.write(
        "@/events.jsonl",
        "{\"ts\":\"2026-01-12T09:00:00.000Z\",\"type\":\"tool_c",
    );
    fs::set_permissions(world.path(QUEUE), fs::Permissions::from_mode(0o640)).unwrap();

    assert_eq!(
        world.ok(&["approvals", "show", "plan.md"])["reason"],
        "cut \u{fffd}"
    );
    world.ok(APPROVE);
    assert!(
        world
            .read("@/approvals.json")
            .starts_with(&format!("[{theirs},"))
    );
    let queue = fs::read(world.path(QUEUE)).unwrap();
    assert!(queue.starts_with(b"not \xff json\n") && queue.ends_with(b"\n{\"torn\n"));
    assert!(
        String::from_utf8_lossy(&queue).contains(r#""detail":"cut \ud83d","extra":[1E3],"ts""#)
    );
    assert!(world.read("@/events.jsonl").contains("tool_c\n{"));
    assert_eq!(world.path(QUEUE).metadata().unwrap().mode() & 0o777, 0o640);
}

#[test]
fn a_damaged_json_file_is_named_with_line_and_column_and_never_replaced() {
    for (file, text, place) in [
        (
            POLICY,
            &b"{\n  \"managers\": [\"ada\"],\n}"[..],
            "policy.json, line 3: bad JSON at column 1: trailing comma",
        ),
        (
            POLICY,
            b"{\n  // ours\n}",
            "policy.json, line 2: bad JSON at column 3",
        ),
        (
            POLICY,
            b"{\n  \"managers\": [\"Zo\xeb\"]\n}",
            "policy.json, line 2: is not valid UTF-8",
        ),
        ("@/approvals.json", b"[\n{", "approvals.json, line 2"),
        (
            "@/approvals.json",
            b"{}",
            "approvals.json, line 1: the top level is not an array",
        ),
    ] {
        let world = World::new();
        world.write(file, text);
        let message = world.refuses(APPROVE, 1, "damaged");
        assert!(message.contains(place), "{message}");
    }
}

#[test]
fn spaces_and_accents_in_paths_and_token_files_as_they_are_saved() {
    let world = World::empty();
    let folder = "l'été dernier";
    let demo = world.ok(&["demo", folder]);
    let token = world.read(&format!("{folder}/tokens/ada.token"));
    for save in WITH_BOM {
        world.write("mon jeton", save(&token.replace('\n', "\r\n")));
        world
            .with("RSTACK_APPROVAL_TOKEN_FILE", "mon jeton")
            .ok(&["-C", folder, "audit", "seal", "--yes"]);
    }
    let setup: Vec<_> = demo["setup"]
        .as_array()
        .unwrap()
        .iter()
        .map(|line| line.as_str().unwrap())
        .collect();
    let next = world.ok(&["-C", folder, "inbox"])["items"][0]["next"].clone();
    let script = format!(
        "{}; cd /; {} --yes",
        setup.join("; "),
        next.as_str().unwrap()
    );
    assert!(
        world
            .program("sh")
            .args(["-c", &script])
            .output()
            .unwrap()
            .status
            .success()
    );
}

#[test]
fn stored_text_stays_text() {
    let world = World::new();
    let hostile = "a\u{1b}[2J\u{9b}b\u{202e}c\rd\n$(touch pwned)'";
    world.write("@/plan.md", hostile);
    world.edit("@/manifest.json", |manifest| {
        manifest["goal"] = json!(hostile)
    });
    world.put(
        "@/decisions.json",
        &json!([{ "decision_id": format!("-{hostile}"),
        "question": hostile, "options": [hostile] }]),
    );
    world.without(TOKEN).with("RSTACK_USER", hostile).ok(&[
        "approvals",
        "request",
        hostile,
        "--run",
        RUN,
        "--reason",
        hostile,
    ]);
    for args in [
        &["inbox"][..],
        &["approvals"],
        &["approvals", "show", "plan.md"],
        &["approvals", "show", hostile],
        &["runs"],
        &["decisions"],
        &["audit", "log"],
        &["runs", "show", hostile],
        &["inbox", "--json"],
        &["inbox", "--limit", hostile],
    ] {
        for world in [world.clone(), world.with("COLUMNS", "80")] {
            assert!(
                !world
                    .run(args)
                    .to_string()
                    .contains(['\u{1b}', '\u{9b}', '\u{202e}', '\r']),
                "{args:?}"
            );
        }
    }
    assert_eq!(
        world.ok(&["approvals", "show", "plan.md"])["content"]["text"],
        hostile
    );

    let next = world
        .inbox()
        .into_iter()
        .find(|item| item["type"] == "decision")
        .unwrap()["next"]
        .as_str()
        .unwrap()
        .replace("resolve", "resolve -m Yes -y");
    assert!(
        world
            .program("bash")
            .args(["-c", &next.replacen("rstackctl", PROGRAM, 1)])
            .output()
            .unwrap()
            .status
            .success()
    );
    assert_eq!(
        (
            &world.get("@/decisions.json")[0]["status"],
            world.path("pwned").exists()
        ),
        (&json!("resolved"), false)
    );
}

#[test]
fn a_closed_pipe_is_quiet_and_keeps_the_exit_code() {
    let world = World::ready();
    world.write("@/plan.md", "Edited");
    for (args, code) in [
        (&["inbox"][..], 0),
        (&["--help"], 0),
        (&["audit", "verify", "--json"], 3),
    ] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = Output::from(world.command(args).stdout(writer).output().unwrap());
        assert_eq!((output.code, output.stderr.as_str()), (code, ""));
    }
}

#[test]
fn nothing_stored_leads_a_write_outside_the_project() {
    let base = World::ready();
    let link = |world: &World, name: &str, target: &str| {
        let _ = fs::remove_file(world.path(name)).or_else(|_| fs::remove_dir_all(world.path(name)));
        fs::create_dir_all(world.path(name).parent().unwrap()).unwrap();
        symlink(world.outside().join(target), world.path(name)).unwrap();
    };
    let output_dir = |world: &World, dir: Value| {
        world.edit("@/tasks.json", |file| file["tasks"][0]["output_dir"] = dir)
    };
    let traps: [&dyn Fn(&World); 10] = [
        &|world| output_dir(world, json!("../outside")),
        &|world| output_dir(world, json!(world.outside())),
        &|world| link(world, "@/tasks/02-requirements", ""),
        &|world| link(world, "@/tasks/02-requirements/prompt.md", "builder.json"),
        &|world| link(world, "@/events.jsonl", "builder.json"),
        &|world| link(world, "@/checkpoints", ""),
        &|world| link(world, SLOT, ""),
        &|world| link(world, LIVE, ""),
        &|world| link(world, ".rstack/ctl/live", ""),
        &|world| {
            world.edit("@/manifest.json", |manifest| {
                (manifest["project_root"], manifest["run_id"]) =
                    (json!(world.outside()), json!("../../../outside"))
            })
        },
    ];
    for (index, trap) in traps.into_iter().enumerate() {
        let world = base.copy();
        fs::write(world.outside().join("builder.json"), "{}\n").unwrap();
        trap(&world);
        let before = world.files("../outside");
        assert!(matches!(world.json(RESUME).0, 0 | 1 | 3), "trap {index}");
        assert_eq!(
            (
                world.files("../outside"),
                world.outside().read_dir().unwrap().count()
            ),
            (before, 1),
            "trap {index}"
        );
    }
}

#[test]
fn a_restore_never_follows_a_link_or_a_path_in_the_manifest() {
    let world = World::spoilt();
    fs::write(world.outside().join("notes.md"), "theirs").unwrap();
    symlink(world.outside(), world.path(&format!("{LIVE}/deep"))).unwrap();
    symlink(world.outside(), world.path(&format!("{SLOT}/stray.md"))).unwrap();
    let changes = world.ok(&["approvals", "show", RESTORE])["restore"]["changes"].clone();
    assert_eq!(changes[3]["link_target"], json!(world.outside()));
    world.approve(RESTORE);

    let before = world.files("../outside");
    world.ok(RESTORE_IT);
    assert_eq!(world.files("../outside"), before);
    world.edit(&format!("{SLOT}.manifest.json"), |manifest| {
        manifest["files"][1]["path"] = json!("../../../../../../outside/notes.md")
    });
    world.refuses(RESTORE_IT, 3, "not_eligible");
}

#[test]
fn a_link_to_a_secret_is_neither_shown_nor_copied() {
    let world = World::new();
    fs::write(world.outside().join("secret"), "hunter2").unwrap();
    world.remove("@/plan.md");
    symlink(world.outside().join("secret"), world.path("@/plan.md")).unwrap();
    assert!(
        !world
            .ok(&["approvals", "show", "plan.md"])
            .to_string()
            .contains("hunter2")
    );
    world.ok(APPROVE);
    assert!(
        !world
            .files(".")
            .values()
            .any(|digest| *digest == sha256("hunter2"))
    );
}

#[test]
fn a_fifo_in_place_of_a_file_hangs_nothing() {
    let base = World::spoilt().with("RSTACKCTL_LOCK_WAIT_MS", "50");
    let files = [
        "@/plan.md",
        "@/approvals.json",
        "@/events.jsonl",
        "@/tasks.json",
        QUEUE,
        POLICY,
        ".rstack/ctl/journal.jsonl",
        ".rstack/approvals.jsonl.lock",
        "@/checkpoints/02-requirements/notes.md",
        "@/artifacts/stages/02-requirements/notes.md",
    ];
    for file in files {
        let world = base.copy();
        let _ = fs::remove_file(world.path(file));
        assert!(
            world
                .program("mkfifo")
                .arg(world.path(file))
                .status()
                .unwrap()
                .success()
        );
        let codes = [
            &["inbox"][..],
            &["audit", "verify"],
            &["approvals", "approve", RESTORE, "--yes"],
            RESTORE_IT,
        ]
        .map(|args| world.json(args).0);
        assert!(codes[0] == 0 && codes[1..] != [0; 3], "{file}: {codes:?}");
    }
}

#[test]
fn input_past_a_limit_is_refused_and_long_logs_and_artifacts_are_streamed() {
    let too_long = format!("{{\"id\":\"{}\"}}", "x".repeat(16 << 20));
    for (file, content, limit) in [
        ("@/approvals.json", None, "64 MiB"),
        (QUEUE, Some(too_long), "16 MiB"),
        (POLICY, Some("[".repeat(200)), "127 levels"),
    ] {
        let world = World::new();
        world.write(file, content.as_deref().unwrap_or_default());
        if content.is_none() {
            fs::File::options()
                .write(true)
                .open(world.path(file))
                .unwrap()
                .set_len(1 << 33)
                .unwrap();
        }
        assert!(
            world.fails(APPROVE, 1, "too_large")["error"]["message"]
                .as_str()
                .unwrap()
                .contains(limit)
        );
    }
    let world = World::new();
    world.write("@/plan.md", "word ".repeat(500_000));
    let line = json!({ "ts": EARLY, "type": "tool_result", "text": "x".repeat(300_000) });
    world.write(
        "@/events.jsonl",
        format!(
            "{line}\n{}\n",
            json!({ "type": "task_started", "task_id": STAGE })
        )
        .repeat(3),
    );
    assert_eq!(world.ok(&["runs", "show", RUN])["stages"][0]["attempts"], 3);
    assert!(
        world.ok(&["approvals", "show", "plan.md"])["content"]["note"]
            .as_str()
            .unwrap()
            .contains("only the first")
    );
    assert_eq!(
        world.ok(APPROVE)["approvals"][0]["sha256"],
        sha256(world.read("@/plan.md"))
    );
    world.write("@/plan.md", [0, 159, 146]);
    assert_eq!(
        world.ok(&["approvals", "show", "plan.md"])["content"]["note"],
        "binary content, or text that is not UTF-8: 3 bytes, not shown"
    );
}

#[test]
fn a_disk_that_takes_no_byte_changes_nothing() {
    let world = World::new();
    let before = world.files(".");
    let output = Output::from(
        world
            .program("sh")
            .args([
                "-c",
                r#"trap '' XFSZ; ulimit -f 0; exec "$0" "$@""#,
                PROGRAM,
            ])
            .args(APPROVE)
            .output()
            .unwrap(),
    );
    assert!(
        output.code == 1 && output.stderr.contains("free some disk space"),
        "{output}"
    );
    assert_eq!(world.files("."), before);
}

#[test]
fn a_read_only_folder_or_log_changes_nothing() {
    let base = World::new();
    base.append(QUEUE, &entry(STAGE, "plan.md"));
    base.write("@/events.jsonl", "");
    for locked in ["@", ".rstack", ".rstack/ctl", "@/events.jsonl"] {
        let world = base.copy();
        let mut command = world.command(APPROVE);
        // Permissions do not bind root, so root has nobody run a copy of the program.
        if world.root.metadata().unwrap().uid() == 0 {
            assert!(
                world
                    .program("cp")
                    .arg(PROGRAM)
                    .arg(world.outside())
                    .status()
                    .unwrap()
                    .success()
            );
            assert!(
                world
                    .program("chmod")
                    .args(["-R", "a+rwX", ".."])
                    .status()
                    .unwrap()
                    .success()
            );
            command = world.program(world.outside().join("rstackctl"));
            command.args(APPROVE).uid(65534).gid(65534);
        }
        let before = world.files(".");
        let set_mode = |mode| {
            fs::set_permissions(world.path(locked), fs::Permissions::from_mode(mode)).unwrap()
        };
        set_mode(0o555);
        let output = Output::from(command.output().unwrap());
        set_mode(0o755);
        assert!(
            output.code == 1 && output.stderr.contains("Permission denied"),
            "{locked}: {output}"
        );
        assert_eq!(world.files("."), before, "{locked}");
    }
}

#[test]
fn dropping_the_queues_bom_never_arms_another_approval() {
    let world = World::new();
    let approved = json!({ "status": "approved", "id": "env-write:K",
        "artifact": "destructive-action:env-write:K", "ts": EARLY, "resolvedBy": "ada",
        "resolvedAt": EARLY });
    world.write(
        QUEUE,
        format!("\u{feff}{approved}\n{}\n", entry(STAGE, "plan.md")),
    );
    assert_ne!(world.json(&["approvals", "check", "env-write:K"]).0, 0);
    assert!(
        world
            .refuses(APPROVE, 1, "damaged")
            .contains("byte-order mark")
    );
}

#[test]
fn a_log_of_too_many_lines_is_refused_and_the_rest_of_the_inbox_is_shown() {
    let world = World::new();
    world.write(".rstack/approvals.jsonl", "{}\n".repeat(250_001));
    let items = serde_json::Value::from(world.inbox()).to_string();
    assert!(
        items.contains("limit of 250000 lines") && items.contains("Approve plan.md"),
        "{items}"
    );
    world.remove(".rstack/approvals.jsonl");
    world.write(crate::audit::JOURNAL, "x\n".repeat(100_001));
    world.fails(
        &["approvals", "check", "plan.md", "--run", RUN],
        1,
        "too_large",
    );
}
