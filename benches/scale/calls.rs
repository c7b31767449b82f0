//! The hook, a waiting caller, and calls after many others.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, BufWriter, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::measure::{self, race};
use crate::project::TIME;
use crate::{Project, report};

pub fn all() -> io::Result<()> {
    passing_hook()?;
    answer_to_waiter()?;
    beside_long_calls()?;
    after_closed_calls()?;
    after_closed_calls_on_a_remote()
}

fn passing_hook() -> io::Result<()> {
    let project = Project::new(1, 200, 0)?;
    let home = tempfile::tempdir()?;
    let payload = project.root().join("payload.json");
    fs::write(
        &payload,
        json!({ "cwd": project.root(), "tool_name": "Bash",
        "tool_input": { "command": "git status && git log --oneline 2>&1 | tail -20" } })
        .to_string(),
    )?;
    let mut times = [Vec::new(), Vec::new()];
    for _ in 0..500 {
        for (mut command, times) in [Command::new("/bin/cat"), {
            let mut hook = Command::new(crate::PROGRAM);
            hook.args(["hook", "run", "claude", "--user"]);
            hook
        }]
        .into_iter()
        .zip(&mut times)
        {
            command
                .env_clear()
                .env("HOME", home.path())
                .stdin(File::open(&payload)?)
                .stdout(Stdio::null());
            let started = Instant::now();
            assert!(command.status()?.success());
            times.push(started.elapsed().as_secs_f64() * 1000.0);
        }
    }
    let [cat, ours] = times.map(measure::median);
    report(
        "A call that only reads, at the user's hook",
        &format!("{ours:.2} ms, {:.2} × `cat` ({cat:.2} ms)", ours / cat),
        "none",
        true,
    )
}

fn answer_to_waiter() -> io::Result<()> {
    let project = Project::new(1, 200, 0)?;
    let mut times = Vec::new();
    for _ in 0..15 {
        let mut waiter = project
            .command(&["exec", "--", "echo"])
            .current_dir(project.root())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()?;
        let mut said = BufReader::new(waiter.stderr.take().expect("it is piped")).lines();
        let advice = said
            .by_ref()
            .map_while(Result::ok)
            .find(|line| line.contains("approvals approve"))
            .unwrap_or_default();
        measure::time(project.once(&[
            "approvals",
            "approve",
            advice.rsplit(' ').next().unwrap_or_default(),
            "--yes",
            "--json",
        ])?)?;
        let answered = Instant::now();
        BufReader::new(waiter.stdout.take().expect("it is piped")).read_line(&mut String::new())?;
        times.push(answered.elapsed().as_secs_f64() * 1000.0);
        assert!(waiter.wait()?.success());
    }
    let slowest = times.iter().copied().fold(0.0, f64::max);
    let usual = measure::median(times);
    report(
        "From the end of `approve` to its waiter's command starting",
        &format!("{usual:.1} ms, and {slowest:.1} ms at worst"),
        "50 ms",
        usual < 50.0,
    )
}

fn beside_long_calls() -> io::Result<()> {
    let crowded = Project::new(1, 200, 0)?;
    let payload = crowded.root().join("payload.json");
    for number in 0..20 {
        let input = vec![number % 10; 2_000_000 - number];
        let call =
            json!({ "cwd": crowded.root(), "tool_name": "sdlc_approve", "tool_input": input });
        fs::write(&payload, call.to_string())?;
        let mut hook = crowded.command(&["hook", "run", "claude", "--timeout", "0"]);
        assert!(hook.stdin(File::open(&payload)?).output()?.status.success());
    }
    let [ours] = race([&|| Ok(vec![ask(&crowded, &[])])])?;
    let memory = measure::peak_memory(&ask(&crowded, &[]))?;
    report(
        "Asking beside twenty open calls of 4 MB",
        &format!("{ours:.0} ms; {memory:.0} MiB"),
        "64 MiB",
        memory < 64.0,
    )
}

fn after_closed_calls() -> io::Result<()> {
    let few = Project::new(1, 200, 0)?;
    let many = Project::new(1, 200, 0)?;
    write_closed_calls(&few, 10)?;
    write_closed_calls(&many, 100_000)?;
    let memory = measure::peak_memory(&many.command(&["audit", "verify", "--json"]))?;
    report(
        "`audit verify`, 100,000 journal entries and their calls",
        &format!("{memory:.0} MiB"),
        "64 MiB",
        memory < 64.0,
    )?;
    let answer = |project: &Project| {
        let asked: Value = serde_json::from_slice(&ask(project, &[]).output()?.stderr)?;
        project.once(&[
            "approvals",
            "approve",
            asked["approval"]["ref"].as_str().unwrap_or_default(),
            "--yes",
            "--json",
        ])
    };
    compare(
        "After 100,000 closed calls, against ten",
        [&few, &many],
        &[
            ("asking", &|project| Ok(vec![ask(project, &[])])),
            ("answering", &answer),
            ("`inbox`", &|project| project.once(&["inbox", "--json"])),
        ],
    )
}

fn after_closed_calls_on_a_remote() -> io::Result<()> {
    let few = Project::new(1, 200, 0)?;
    let many = Project::new(1, 200, 0)?;
    let remote = |project: &Project| project.root().join("gates.git").display().to_string();
    let asking = |project: &Project| {
        ask(
            project,
            &["--remote", &remote(project), "--signers", "signers"],
        )
    };
    let look = |project: &Project| {
        project.requests.set(0);
        Ok(vec![asking(project)])
    };
    for (project, count) in [(&few, 10), (&many, 10_000)] {
        fs::write(project.root().join("signers"), "")?;
        write_closed_refs(Path::new(&remote(project)), count)?;
        measure::time(look(project)?)?;
    }
    compare(
        "On a remote, after 10,000 closed calls, against ten",
        [&few, &many],
        &[
            ("`inbox`", &|project| {
                project.once(&["inbox", "--json", "--remote", &remote(project)])
            }),
            ("a waiter's look", &look),
        ],
    )?;
    let [at_ten, ours] = race([&|| Ok(vec![asking(&few)]), &|| Ok(vec![asking(&many)])])?;
    writeln!(
        io::stdout(),
        "| Asking on that remote | {ours:.0} ms, {:.1} × ({at_ten:.0} ms) | none | |",
        ours / at_ten
    )
}

type Prepare<'a> = &'a dyn Fn(&Project) -> io::Result<Vec<Command>>;

fn compare(name: &str, [few, many]: [&Project; 2], works: &[(&str, Prepare)]) -> io::Result<()> {
    let mut figures = Vec::new();
    let mut holds = true;
    for (work, prepare) in works {
        let [at_ten, ours] = race([&|| prepare(few), &|| prepare(many)])?;
        figures.push(format!("{work} {ours:.1} ms, {:.1} ×", ours / at_ten));
        holds &= ours <= 2.0 * at_ten;
    }
    report(name, &figures.join("; "), "2 ×", holds)
}

/// A new call, unless the project's count of requests is put back.
fn ask(project: &Project, options: &[&str]) -> Command {
    let number = project
        .requests
        .replace(project.requests.get() + 1)
        .to_string();
    let mut command = project.command(
        &[
            &["exec", "--json", "--timeout", "0"],
            options,
            &["--", "true", &number],
        ]
        .concat(),
    );
    command.current_dir(project.root());
    command
}

/// The id and the file of a call that was withdrawn.
fn closed_call(number: usize) -> (String, String) {
    let call = json!({ "place": "a place", "folder": "/", "rule": { "name": "exec", "approvals": 1,
        "not_by": [] }, "kind": "exec", "args": ["true"], "commit": null, "files": [] });
    let request = json!({ "version": 2, "call": call, "nonce": number.to_string(), "by": "dev",
        "reason": null, "program": "true", "title": "Production", "is_dirty": false, "asked_at": TIME,
        "expires_at": TIME });
    (
        sha256(&request.to_string())[..12].to_owned(),
        format!(
            "{request}\n{}\n",
            json!({ "note": "withdrawn", "by": "dev", "at": TIME })
        ),
    )
}

/// Where callers would have left them. Sealing then gives each its journal entry.
pub fn write_closed_calls(project: &Project, count: usize) -> io::Result<()> {
    for (number, (id, text)) in (0..count).map(closed_call).enumerate() {
        let folder = project.root().join(if number < 20 {
            ".rstack/calls/live"
        } else {
            ".rstack/calls/unsealed"
        });
        fs::create_dir_all(&folder)?;
        fs::write(folder.join(format!("{id}.jsonl")), text)?;
    }
    measure::time(project.once(&["audit", "seal", "--yes", "--json"])?)?;
    Command::new("sync").status().map(drop)
}

pub fn write_closed_refs(remote: &Path, count: usize) -> io::Result<()> {
    Command::new("git")
        .args(["init", "--quiet", "--bare"])
        .arg(remote)
        .status()?;
    let mut import = Command::new("git")
        .args(["fast-import", "--quiet"])
        .current_dir(remote)
        .stdin(Stdio::piped())
        .spawn()?;
    let mut input = BufWriter::new(import.stdin.take().expect("it is piped"));
    for (number, (id, text)) in (0..count).map(closed_call).enumerate() {
        let name = if number < 20 {
            format!("live/{id}-0")
        } else {
            format!("past/{id}")
        };
        write!(
            input,
            "commit refs/rstackctl/{name}\ncommitter a <a@b> 0 +0000\ndata 0\nM 644 inline \
             call.jsonl\ndata {}\n{text}\n",
            text.len()
        )?;
    }
    drop(input);
    assert!(import.wait()?.success());
    Ok(())
}

fn sha256(text: &str) -> String {
    hex::encode(Sha256::digest(text))
}
