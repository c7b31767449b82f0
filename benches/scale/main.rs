//! `cargo bench`: times the release binary on generated projects, and prints each figure beside its
//! target.

mod calls;
mod growth;
mod line;
mod measure;
mod project;
mod release;
mod saves;
mod stakes;

use std::cell::Cell;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use measure::{peak_memory, race};
use project::{READY, Size};

const PROGRAM: &str = env!("CARGO_BIN_EXE_rstackctl");
const BASELINE_FILES: [&str; 6] = [
    "manifest.json",
    "tasks.json",
    "events.jsonl",
    "approvals.json",
    "decisions.json",
    "metrics.json",
];
const VERIFIED_FILES: [&str; 9] = [
    "manifest.json",
    "tasks.json",
    "events.jsonl",
    "approvals.json",
    "decisions.json",
    "plan.md",
    "specs/requirements.json",
    "specs/architecture.md",
    "specs/release-readiness.json",
];

type Prepare = fn(&Project) -> io::Result<Vec<Command>>;

struct Project {
    dir: tempfile::TempDir,
    runs: usize,
    token: String,
    /// The ready run's tasks, from before any resume.
    tasks: Vec<u8>,
    requests: Cell<usize>,
}

fn main() -> io::Result<()> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    if let Some((_, command)) = arguments
        .split_first()
        .filter(|(first, _)| *first == measure::PEAK_MEMORY)
    {
        return writeln!(io::stdout(), "{}", measure::peak_memory_of_child(command)?);
    }
    writeln!(
        io::stdout(),
        "| Work | Measured | Target | Holds |\n|---|---|---|---|"
    )?;
    if arguments.iter().any(|word| word == "saves") {
        return saves::all();
    }
    if arguments.iter().any(|word| word == "release") {
        return release::all();
    }
    if arguments.iter().any(|word| word == "line") {
        return line::all();
    }
    if arguments.iter().any(|word| word == "calls") {
        return calls::all().and_then(|()| stakes::all());
    }
    let small = Project::new(10, 200, 100)?;
    let large = Project::new(1000, 200, 100)?;
    listings(&small, &large)?;
    one_run_among_many(&small, &large)?;
    long_ledger()?;
    long_event_log()?;
    release::all()?;
    calls::all()?;
    line::all()?;
    stakes::all()?;
    saves::all()?;
    growth::of_the_queue()?;
    growth::of_one_run()?;
    growth::of_the_journal()
}

fn listings(small: &Project, large: &Project) -> io::Result<()> {
    let inbox = ["inbox", "--json"];
    let [cat, ours] = race([&|| Ok(large.over_files("cat", &BASELINE_FILES)), &|| {
        large.once(&inbox)
    }])?;
    let memory = peak_memory(&large.command(&inbox))?;
    let measured = format!(
        "{ours:.0} ms, {:.2} × `cat` ({cat:.0} ms); {memory:.0} MiB",
        ours / cat
    );
    report(
        "`inbox --json`, 1,000 runs",
        &measured,
        "1.0 ×; 64 MiB",
        ours <= cat && memory < 64.0,
    )?;

    let huge = Project::new(10_000, 200, 100)?;
    let [at_1000, ours] = race([&|| large.once(&inbox), &|| huge.once(&inbox)])?;
    let memory = peak_memory(&huge.command(&inbox))?;
    let measured = format!(
        "{ours:.0} ms, {:.1} × that at 1,000; {memory:.0} MiB",
        ours / at_1000
    );
    report(
        "`inbox --json`, 10,000 runs",
        &measured,
        "12 ×; 200 MiB",
        ours <= 12.0 * at_1000 && memory < 200.0,
    )?;
    drop(huge);

    let [ours, version] = race([&|| small.once(&["inbox"]), &|| small.once(&["--version"])])?;
    report(
        "`inbox`, 10 runs",
        &format!("{ours:.1} ms"),
        "15 ms",
        ours < 15.0,
    )?;
    report(
        "`--version`",
        &format!("{version:.1} ms"),
        "5 ms",
        version < 5.0,
    )?;

    measure::time(large.once(&["audit", "seal", "--yes", "--json"])?)?;
    let [sum, ours] = race([
        &|| Ok(large.over_files("sha256sum", &VERIFIED_FILES)),
        &|| large.once(&["audit", "verify", "--json"]),
    ])?;
    report(
        "`audit verify`, 1,000 sealed runs",
        &format!(
            "{ours:.0} ms, {:.2} × `sha256sum` ({sum:.0} ms)",
            ours / sum
        ),
        "2 ×",
        ours <= 2.0 * sum,
    )
}

fn one_run_among_many(small: &Project, large: &Project) -> io::Result<()> {
    let show: Prepare = |project| project.once(&["runs", "show", "load-00003", "--json"]);
    for (name, prepare) in [
        ("approvals approve", Project::approve as Prepare),
        ("cockpit resume", Project::resume),
        ("runs show", show),
    ] {
        let [at_10, ours] = race([&|| prepare(small), &|| prepare(large)])?;
        let measured = format!(
            "{ours:.1} ms, {:.1} × that at 10 runs ({at_10:.1} ms)",
            ours / at_10
        );
        report(
            &format!("`{name}`, 1,000 runs"),
            &measured,
            "3 ×",
            ours <= 3.0 * at_10,
        )?;
    }
    Ok(())
}

fn long_ledger() -> io::Result<()> {
    let short = Project::new(10, 200, 100)?;
    let long = Project::new(10, 200, 100_000)?;
    let least = peak_memory(&short.resume()?[0])?;
    let [ours] = race([&|| long.resume()])?;
    let memory = peak_memory(&long.resume()?[0])?;
    report(
        "`cockpit resume --key`, 100,000 sealed ledger lines",
        &format!("{ours:.0} ms; {memory:.0} MiB, and {least:.0} MiB with 100 lines"),
        "100 ms; constant memory",
        ours < 100.0 && memory < least + 2.0,
    )
}

fn long_event_log() -> io::Result<()> {
    // Its one run waits for approval, so the inbox needs its events.
    let project = Project::new(1, 1_000_000, 0)?;
    let [cat, ours] = race([
        &|| Ok(project.over_files("cat", &["events.jsonl"])),
        &|| project.once(&["inbox", "--json"]),
    ])?;
    let memory = peak_memory(&project.command(&["inbox", "--json"]))?;
    let measured = format!(
        "{ours:.0} ms, {:.1} × `cat` ({cat:.0} ms); {memory:.0} MiB",
        ours / cat
    );
    report(
        "`inbox --json`, one run of 1,000,000 events",
        &measured,
        "4 ×; 64 MiB",
        ours <= 4.0 * cat && memory < 64.0,
    )
}

fn report(work: &str, measured: &str, target: &str, holds: bool) -> io::Result<()> {
    writeln!(
        io::stdout(),
        "| {work} | {measured} | {target} | {} |",
        if holds { "yes" } else { "NO" }
    )
}

impl Project {
    fn new(runs: usize, events: usize, ledger: usize) -> io::Result<Self> {
        // Not under `target`, where a call would be bound to this checkout's commit.
        let dir = tempfile::tempdir()?;
        project::write(
            dir.path(),
            &Size {
                runs,
                events,
                ledger,
            },
        )?;
        let tasks = fs::read(project::run_dir(dir.path(), READY.min(runs - 1)).join("tasks.json"))?;
        fs::write(dir.path().join(".rstack/allow-first-operator"), "")?;
        let mut project = Self {
            dir,
            runs,
            token: String::new(),
            tasks,
            requests: Cell::new(0),
        };
        project.token = String::from_utf8_lossy(
            &project
                .command(&["operators", "add", "bench", "--yes"])
                .output()?
                .stdout,
        )
        .into_owned();
        // Writing back gigabytes would otherwise slow whatever is timed next.
        Command::new("sync").status()?;
        Ok(project)
    }

    fn root(&self) -> &Path {
        self.dir.path()
    }

    fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(PROGRAM);
        command
            .env_clear()
            .env("PATH", std::env::var_os("PATH").unwrap_or_default())
            .env("RSTACK_USER", "bench")
            .env("RSTACK_APPROVAL_TOKEN", &self.token)
            .stdin(Stdio::null())
            .arg("-C")
            .arg(self.root())
            .args(arguments);
        command
    }

    fn once(&self, arguments: &[&str]) -> io::Result<Vec<Command>> {
        Ok(vec![self.command(arguments)])
    }

    /// A program given these files of every run, in batches that any system's command line can
    /// take.
    fn over_files(&self, program: &str, names: &[&str]) -> Vec<Command> {
        let files: Vec<PathBuf> = (0..self.runs)
            .flat_map(|run| {
                names
                    .iter()
                    .map(move |name| Path::new(&project::run_id(run)).join(name))
            })
            .collect();
        let batch = |files: &[PathBuf]| {
            let mut command = Command::new(program);
            command
                .current_dir(self.root().join(".rstack/runs"))
                .args(files);
            command
        };
        files.chunks(6000).map(batch).collect()
    }

    /// Approve, by its ref, a request made for the purpose.
    fn approve(&self) -> io::Result<Vec<Command>> {
        let name = format!("request-{}", self.requests.replace(self.requests.get() + 1));
        let asked = self
            .command(&[
                "approvals",
                "request",
                &name,
                "--run",
                "load-00000",
                "--json",
            ])
            .output()?;
        let asked: serde_json::Value = serde_json::from_slice(&asked.stdout)?;
        self.once(&[
            "approvals",
            "approve",
            asked["approval"]["ref"].as_str().unwrap_or_default(),
            "--yes",
            "--json",
        ])
    }

    /// Claim a task, after putting the run back to where it can.
    fn resume(&self) -> io::Result<Vec<Command>> {
        let dir = project::run_dir(self.root(), READY);
        let key = format!(
            "bench-key-{}",
            self.requests.replace(self.requests.get() + 1)
        );
        fs::write(dir.join("tasks.json"), &self.tasks)?;
        fs::write(
            self.root().join(".rstack/rstack.config.json"),
            r#"{"guardrails": {"maxTaskAttempts": 1000}}"#,
        )?;
        self.once(&[
            "cockpit",
            "resume",
            "load-00003",
            "--key",
            &key,
            "--yes",
            "--json",
        ])
    }
}
