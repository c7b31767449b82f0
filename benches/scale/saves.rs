//! Save points: their time against `git status`, and the size of the store.

use std::cell::Cell;
use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::PathBuf;
use std::process::Command;

use serde_json::{Value, json};

use crate::measure::{self, race};
use crate::stakes::write_files;
use crate::{PROGRAM, report};

/// A checkout with 50 edited files, a `node_modules` and a database, in a home folder of its own.
struct Checkout {
    home: tempfile::TempDir,
    calls: Cell<usize>,
}

pub fn all() -> io::Result<()> {
    let checkout = Checkout::new(10_000)?;
    let status = || Ok(vec![checkout.run("git", &["status"])]);
    let write = json!({ "file_path": "src/0/0", "content": "" });
    let [git, before, after, named] = race([
        &status,
        &|| checkout.before("Bash", &shell()),
        &|| checkout.after_an_edit(),
        &|| checkout.before("Write", &write),
    ])?;
    report(
        "A point before a shell call, among 10,000 files",
        &format!(
            "{before:.0} ms, {:.1} × `git status` ({git:.0} ms)",
            before / git
        ),
        "1.3 ×",
        before <= 1.3 * git,
    )?;
    report(
        "The point after it, with one file changed",
        &format!("{after:.0} ms, {:.1} ×", after / git),
        "1.3 ×",
        after <= 1.3 * git,
    )?;
    report(
        "A point for a tool that names its file",
        &format!("{named:.0} ms, {:.1} ×", named / git),
        "0.5 ×",
        named <= 0.5 * git,
    )?;

    size_of_store()?;
    beside_many_calls(&checkout)?;

    let large = Checkout::new(100_000)?;
    let [small, ours] = race([&|| checkout.before("Bash", &shell()), &|| {
        large.before("Bash", &shell())
    }])?;
    large.before("Bash", &shell())?;
    let mut piped = large.run(
        "sh",
        &[
            "-c",
            r#"exec "$0" hook run claude --user < "$HOME/payload.json""#,
            PROGRAM,
        ],
    );
    let memory = measure::peak_memory(piped.current_dir("/"))?;
    report(
        "A point among 100,000 files",
        &format!(
            "{ours:.0} ms, {:.1} × that at 10,000; {memory:.0} MiB",
            ours / small
        ),
        "12 ×; 128 MiB",
        ours <= 12.0 * small && memory < 128.0,
    )
}

fn size_of_store() -> io::Result<()> {
    let checkout = Checkout::new(100)?;
    for _ in 0..1000 {
        measure::time(checkout.after_an_edit()?)?;
    }
    let (mut content, mut rest) = (0, 0);
    for entry in walkdir::WalkDir::new(checkout.saves()) {
        let entry = entry?;
        *if entry.path().starts_with(checkout.saves().join("content")) {
            &mut content
        } else {
            &mut rest
        } += if entry.file_type().is_file() {
            entry.metadata()?.len()
        } else {
            0
        };
    }
    let distinct = 5_000_000 + 50 * 1005 + 1000 * 1000;
    let (ratio, per_call) = (content as f64 / f64::from(distinct), rest as f64 / 1e6);
    report(
        "The store after 1,000 calls",
        &format!("{ratio:.2} × the distinct content, and {per_call:.1} KB a call"),
        "1.2 ×; 2 KB",
        ratio <= 1.2 && per_call <= 2.0,
    )
}

fn beside_many_calls(few: &Checkout) -> io::Result<()> {
    let many = Checkout::new(10_000)?;
    measure::time(many.after_an_edit()?)?;
    let log = many.saves().join("calls.jsonl");
    let mut call: Value = serde_json::from_str(&fs::read_to_string(&log)?)?;
    let mut lines = BufWriter::new(File::create(log)?);
    for number in 0..100_000 {
        call["reference"] = format!("{number:012x}").into();
        writeln!(lines, "{call}")?;
    }
    lines.flush()?;
    let [least, ours, list] = race([&|| few.after_an_edit(), &|| many.after_an_edit(), &|| {
        Ok(vec![many.run(PROGRAM, &["undo", "--list"])])
    }])?;
    report(
        "A point beside 100,000 earlier calls, against a few",
        &format!("{:.1} ×; `undo --list` {list:.0} ms", ours / least),
        "1.5 ×; 100 ms",
        ours <= 1.5 * least && list < 100.0,
    )
}

fn shell() -> Value {
    json!({ "command": "make" })
}

impl Checkout {
    fn new(files: usize) -> io::Result<Self> {
        let checkout = Self {
            home: tempfile::tempdir()?,
            calls: Cell::new(0),
        };
        write_files(&checkout.top().join("src"), files, 1000)?;
        write_files(
            &checkout.top().join("node_modules"),
            files.min(10_000) * 3,
            100,
        )?;
        let script = "git init -q; printf 'node_modules\n*.db\n' > .gitignore; head -c 5000000 /dev/urandom > dev.db; sleep 1; git add .
git -c user.name=a -c user.email=a@b -c gc.auto=0 commit -qm a; for n in $(seq 50); do echo edit >> src/0/$n; done; sync";
        measure::time(vec![checkout.run("sh", &["-ec", script])])?;
        Ok(checkout)
    }

    fn top(&self) -> PathBuf {
        self.home.path().join("shop")
    }

    fn saves(&self) -> PathBuf {
        self.home.path().join(".local/state/rstackctl/saves")
    }

    fn run(&self, program: &str, arguments: &[&str]) -> Command {
        let mut command = Command::new(program);
        command
            .args(arguments)
            .current_dir(self.top())
            .env_clear()
            .env("PATH", "/usr/bin:/bin")
            .env("HOME", self.home.path());
        command
    }

    /// The event before a new call, in a new turn.
    fn before(&self, tool: &str, input: &Value) -> io::Result<Vec<Command>> {
        self.calls.set(self.calls.get() + 1);
        self.event("PreToolUse", tool, input)
    }

    /// The event after a shell call that has rewritten one file.
    fn after_an_edit(&self) -> io::Result<Vec<Command>> {
        measure::time(self.before("Bash", &shell())?)?;
        fs::write(
            self.top().join("src/0/0"),
            format!("call {:4}\n", self.calls.get()).repeat(100),
        )?;
        self.event("PostToolUse", "Bash", &shell())
    }

    fn event(&self, event: &str, tool: &str, input: &Value) -> io::Result<Vec<Command>> {
        let (payload, id) = (
            self.home.path().join("payload.json"),
            self.calls.get().to_string(),
        );
        fs::write(&payload, json!({ "hook_event_name": event, "session_id": "s", "prompt_id": id, "tool_use_id": id, "cwd": self.top(), "tool_name": tool, "tool_input": input }).to_string())?;
        let mut command = self.run(PROGRAM, &["hook", "run", "claude", "--user"]);
        command.stdin(File::open(payload)?);
        Ok(vec![command])
    }
}
