//! How the cost grows with the history of a single run.

use std::{fs, io};

use serde_json::{Value, json};

use crate::measure::{self, race};
use crate::project::{TIME, run_dir, run_id, write_lines};
use crate::{Project, report};

type Fill = fn(&Project, usize) -> io::Result<()>;

pub fn of_one_run() -> io::Result<()> {
    for (name, fill) in [
        ("approval records", records as Fill),
        ("queue lines", queue_lines),
        ("decisions", decisions),
    ] {
        let short = Project::new(1, 200, 0)?;
        let long = Project::new(1, 200, 0)?;
        for (project, count) in [(&short, 2000), (&long, 20_000)] {
            fill(project, count)?;
            measure::time(project.once(&["audit", "seal", "--yes", "--json"])?)?;
        }
        let mut figures = Vec::new();
        let mut holds = true;
        for command in ["inbox", "audit verify", "approvals approve"] {
            let prepare = |project: &Project| match command {
                "approvals approve" => project.approve(),
                _ => project.once(&command.split(' ').chain(["--json"]).collect::<Vec<_>>()),
            };
            let [few, many] = race([&|| prepare(&short), &|| prepare(&long)])?;
            figures.push(format!("`{command}` {many:.0} ms, {:.1} ×", many / few));
            holds &= many <= 12.0 * few;
        }
        report(
            &format!("20,000 {name} in one run, against 2,000"),
            &figures.join("; "),
            "12 ×",
            holds,
        )?;
    }
    Ok(())
}

pub fn of_the_journal() -> io::Result<()> {
    let project = Project::new(1, 200, 0)?;
    let length_after = |approvals: usize| -> io::Result<f64> {
        for _ in 0..approvals {
            measure::time(project.approve()?)?;
        }
        Ok(fs::metadata(project.root().join(".rstack/ctl/journal.jsonl"))?.len() as f64)
    };
    let start = length_after(0)?;
    let few = length_after(50)?;
    let many = length_after(450)?;
    let growth = (many - start) / (few - start);
    report(
        "The journal after 500 requests and approvals in one run, against 50",
        &format!("{:.0} KB, {growth:.1} ×", many / 1000.0),
        "12 ×",
        growth <= 12.0,
    )
}

fn records(project: &Project, count: usize) -> io::Result<()> {
    let record = |number| {
        json!({ "id": format!("app-{number}"),
        "artifact": format!("gate-{number}"), "status": "APPROVED", "approver": "lead",
        "timestamp": TIME, "run_id": run_id(0) })
    };
    fs::write(
        run_dir(project.root(), 0).join("approvals.json"),
        format!("{:#}", (0..count).map(record).collect::<Value>()),
    )
}

fn queue_lines(project: &Project, count: usize) -> io::Result<()> {
    let line = |number| {
        json!({ "status": "pending",
        "id": format!("gate:{}::gate-{number}", run_id(0)), "runId": run_id(0),
        "artifact": format!("gate-{number}"), "requestedBy": "dev", "ts": TIME })
    };
    write_lines(
        &project.root().join(".rstack/approvals.jsonl"),
        (0..count).map(line),
    )
}

fn decisions(project: &Project, count: usize) -> io::Result<()> {
    let decision = |number| {
        json!({ "decision_id": format!("DEC-{number:03}"),
        "question": "Which?", "status": "resolved", "resolution": "one", "resolved_by": "lead",
        "resolved_at": TIME, "created_at": TIME })
    };
    // The one that is there has been sealed, and must stay.
    let path = run_dir(project.root(), 0).join("decisions.json");
    let stored: Value = serde_json::from_slice(&fs::read(&path)?)?;
    let all: Value = [stored["decisions"][0].clone()]
        .into_iter()
        .chain((2..=count).map(decision))
        .collect();
    fs::write(path, format!("{:#}", json!({ "decisions": all })))
}

pub fn of_the_queue() -> io::Result<()> {
    for (kind, open_every) in [("1% of them open", 100), ("all of them open", 1)] {
        let line = |number: usize| {
            let mut entry = json!({ "status": "pending", "id": format!("gate:{}::gate-{number}",
                run_id(0)), "runId": run_id(0), "artifact": format!("gate-{number}"),
                "requestedBy": "dev", "ts": TIME });
            if !number.is_multiple_of(open_every) {
                entry["status"] = json!("rejected");
                entry["resolvedBy"] = json!("lead");
                entry["resolvedAt"] = json!(TIME);
            }
            entry
        };
        let [tenth, project] = [Project::new(1, 200, 0)?, Project::new(1, 200, 0)?];
        for (project, count) in [(&tenth, 10_000), (&project, 100_000)] {
            write_lines(
                &project.root().join(".rstack/approvals.jsonl"),
                (0..count).map(line),
            )?;
        }
        let [less, ours] = race([&|| tenth.once(&["inbox", "--json"]), &|| {
            project.once(&["inbox", "--json"])
        }])?;
        let inbox = measure::peak_memory(&project.command(&["inbox", "--json"]))?;
        let list = measure::peak_memory(&project.command(&["approvals", "list", "--json"]))?;
        report(
            &format!("A queue of 100,000 requests, {kind}"),
            &format!(
                "`inbox` {ours:.0} ms, {:.1} × that at 10,000; {inbox:.0} MiB; `approvals list` \
                 {list:.0} MiB",
                ours / less
            ),
            "12 ×; 512 MiB",
            ours <= 12.0 * less && inbox.max(list) < 512.0,
        )?;
    }
    Ok(())
}
