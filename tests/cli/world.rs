//! A sealed world: a temporary project, an emptied environment, and the binary pointed at them.

use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::{Arc, LazyLock, Mutex};

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

pub const PROGRAM: &str = env!("CARGO_BIN_EXE_rstackctl");
pub const RUN: &str = "run-1";
pub const EARLY: &str = "2026-01-12T09:00:00.000Z";
pub const KEY: &str = "RSTACK_APPROVAL_SIGNING_KEY";
pub const TOKEN: &str = "RSTACK_APPROVAL_TOKEN";
pub const OVERRIDE: &str = "guardrail-override:02-requirements";
pub const RESTORE: &str = "destructive-action:checkpoint-restore:run-1:02-requirements";
/// The stage of the one task in [`World::new`].
pub const STAGE: &str = "02-requirements";

#[derive(Clone)]
pub struct World {
    home: Arc<tempfile::TempDir>,
    pub root: PathBuf,
    env: BTreeMap<String, String>,
    tokens: BTreeMap<String, String>,
}

pub struct Output {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

/// Memory, where that has room and may hold programs: on a disk, a third of the tests' time goes on
/// files.
static SCRATCH: LazyLock<PathBuf> = LazyLock::new(|| {
    const MEMORY: &str = "/dev/shm";
    let has_room =
        rustix::fs::statvfs(MEMORY).is_ok_and(|found| found.f_bavail * found.f_frsize > 1 << 30);
    let mounts = fs::read_to_string("/proc/mounts").unwrap_or_default();
    let bars_programs = mounts
        .lines()
        .any(|mount| mount.contains(MEMORY) && mount.contains("noexec"));
    if has_room && !bars_programs && std::env::var_os("TMPDIR").is_none() {
        MEMORY.into()
    } else {
        std::env::temp_dir()
    }
});

impl World {
    pub fn empty() -> Self {
        let home = tempfile::tempdir_in(&*SCRATCH).unwrap();
        let root = home.path().canonicalize().unwrap().join("project");
        fs::create_dir(&root).unwrap();
        let env = [
            ("HOME", home.path().to_str().unwrap()),
            ("PATH", "/usr/bin:/bin"),
            ("RSTACK_USER", "someone"),
            ("TZ", "UTC"),
        ];
        Self {
            env: env.map(|(name, value)| (name.into(), value.into())).into(),
            home: Arc::new(home),
            root,
            tokens: BTreeMap::new(),
        }
    }

    /// A project with no RStack in it, with the operators ada and ben, acting as ada.
    pub fn plain() -> Self {
        let world = Self::empty();
        world.ok(&["init", "--yes"]);
        world.enrolled()
    }

    /// Run a shell command that must succeed, and give what it prints.
    #[track_caller]
    pub fn sh(&self, script: &str) -> String {
        let output = Output::from(
            self.program("sh")
                .args(["-ec", script, PROGRAM])
                .output()
                .unwrap(),
        );
        assert_eq!(output.code, 0, "{script}: {output}");
        output.stdout.trim().to_owned()
    }

    /// Signing with this person's key, and with no token. The key is made on first use.
    pub fn signing_as(&self, name: &str) -> Self {
        let key = self.outside().join(name);
        if !key.exists() {
            self.sh(&format!(
                "ssh-keygen -q -t ed25519 -N '' -f {}",
                key.display()
            ));
        }
        self.without(TOKEN).with("RSTACKCTL_SSH_KEY", key)
    }

    pub fn public_key(&self, name: &str) -> String {
        self.signing_as(name);
        self.outside()
            .join(format!("{name}.pub"))
            .display()
            .to_string()
    }

    /// Write the signers file. Each line has its names and options, and then whose key it lists.
    pub fn signers(&self, lines: &[(&str, &str)]) -> String {
        let text: String = lines
            .iter()
            .map(|(start, owner)| format!("{start} {}", self.read(&self.public_key(owner))))
            .collect();
        let path = self.outside().join("allowed_signers").display().to_string();
        self.write(&path, text);
        path
    }

    /// The ref of the one call that a caller waits for, once there is one.
    pub fn held_call(&self) -> String {
        let blocking = || {
            self.ok(&["inbox", "--filter", "blocking"])["items"][0]["ref"]
                .as_str()
                .map(String::from)
        };
        eventually(blocking)
    }

    #[track_caller]
    pub fn answer(&self, verb: &str, id: &str, more: &[&str]) -> Value {
        self.ok(&[&["approvals", verb, id, "--yes"], more].concat())["approvals"][0].clone()
    }

    /// Approve a call whose waiting caller will then withdraw it. If the caller is quick, the
    /// approver is told so.
    #[track_caller]
    pub fn approve_in_vain(&self, id: &str) {
        let (code, answer) = self.json(&["approvals", "approve", id, "--yes"]);
        assert!(
            code == 0 || answer["error"]["code"] == "changed",
            "{answer}"
        );
    }

    #[track_caller]
    pub fn show(&self, id: &str) -> Value {
        self.ok(&["approvals", "show", id])
    }

    /// One run whose one task waits for `plan.md`, with the cockpit on and nobody enrolled.
    pub fn unenrolled() -> Self {
        let world = Self::empty();
        world.add_run(RUN, &[STAGE]);
        world.put(
            ".rstack/policy.json",
            &json!({ "cockpit_controls": { "enabled": true } }),
        );
        world
    }

    /// The same with the operators ada and ben, acting as ada.
    pub fn new() -> Self {
        Self::unenrolled().enrolled()
    }

    pub fn enrolled(mut self) -> Self {
        self.write(".rstack/allow-first-operator", "");
        for name in ["ada", "ben"] {
            let token = self.ok(&["operators", "add", name, "--yes"])["token"]
                .as_str()
                .unwrap()
                .to_owned();
            self.tokens.insert(name.to_owned(), token);
            self = self.acting_as("ada");
        }
        self
    }

    /// The demo project, acting as ada.
    pub fn demo() -> Self {
        let mut world = Self::empty();
        world.ok(&["demo", "."]);
        world.tokens = ["ada", "ben"]
            .map(|name| {
                (
                    name.to_owned(),
                    world
                        .read(&format!("tokens/{name}.token"))
                        .trim()
                        .to_owned(),
                )
            })
            .into();
        world.acting_as("ada")
    }

    /// The plan is approved, so the task can be claimed.
    pub fn ready() -> Self {
        let world = Self::new();
        world.approve("plan.md");
        world
    }

    /// The task has failed both its attempts.
    pub fn exhausted() -> Self {
        let world = Self::ready();
        world.resume();
        for _ in 0..2 {
            world.build(STAGE, "FAIL");
            world.resume();
        }
        world
    }

    /// The task has passed, and its output was spoilt afterwards. Ben has asked to restore it.
    pub fn spoilt() -> Self {
        let world = Self::ready();
        world.resume();
        world.write("@/artifacts/stages/02-requirements/notes.md", "good\n");
        world.write("@/artifacts/stages/02-requirements/deep/more.md", "more\n");
        world.build(STAGE, "PASS");
        world.resume();
        world.write("@/artifacts/stages/02-requirements/notes.md", "spoilt\n");
        world.write("@/artifacts/stages/02-requirements/stray.md", "stray\n");
        fs::remove_dir_all(world.path("@/artifacts/stages/02-requirements/deep")).unwrap();
        world.acting_as("ben").fails(
            &["cockpit", "restore", RUN, STAGE, "--yes"],
            3,
            "approval_required",
        );
        world
    }

    /// The same project, in a folder of its own.
    pub fn copy(&self) -> Self {
        let fresh = Self::empty();
        for entry in walkdir::WalkDir::new(&self.root).min_depth(1) {
            let entry = entry.unwrap();
            let to = fresh
                .root
                .join(entry.path().strip_prefix(&self.root).unwrap());
            if entry.file_type().is_dir() {
                fs::create_dir(&to).unwrap();
                fs::set_permissions(to, entry.metadata().unwrap().permissions()).unwrap();
            } else {
                fs::copy(entry.path(), to).unwrap();
            }
        }
        Self {
            env: self.env.clone(),
            tokens: self.tokens.clone(),
            ..fresh
        }
    }

    pub fn add_run(&self, id: &str, stages: &[&str]) {
        let dir = format!(".rstack/runs/{id}");
        let task = |stage: &&str| {
            fs::create_dir_all(self.path(&format!("{dir}/artifacts/stages/{stage}"))).unwrap();
            json!({ "id": stage, "title": stage, "status": "PENDING",
                "output_dir": format!("{dir}/tasks/{stage}"),
                "stage_artifacts": [{ "stage_id": stage }] })
        };
        self.put(
            &format!("{dir}/tasks.json"),
            &json!({ "run_id": id, "tasks": stages.iter().map(task).collect::<Vec<_>>() }),
        );
        let manifest = json!({ "run_id": id, "goal": "Lend tools to neighbours",
            "mode": "interactive", "status": "PLANNED", "project_root": self.root,
            "started_by": { "name": "dev" } });
        self.put(&format!("{dir}/manifest.json"), &manifest);
        self.write(&format!("{dir}/plan.md"), "# Plan\n\nLend the drill.\n");
    }

    pub fn with(&self, name: &str, value: impl AsRef<Path>) -> Self {
        let mut world = self.clone();
        world
            .env
            .insert(name.to_owned(), value.as_ref().to_str().unwrap().to_owned());
        world
    }

    pub fn without(&self, name: &str) -> Self {
        let mut world = self.clone();
        world.env.remove(name);
        world
    }

    pub fn acting_as(&self, name: &str) -> Self {
        self.with(TOKEN, self.token(name))
    }

    pub fn token(&self, name: &str) -> &str {
        &self.tokens[name]
    }

    /// A folder outside the project.
    pub fn outside(&self) -> PathBuf {
        let outside = self.home.path().join("outside");
        fs::create_dir_all(&outside).unwrap();
        outside
    }

    pub fn program(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = Command::new(program);
        command.env_clear().envs(&self.env).current_dir(&self.root);
        command
    }

    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = self.program(PROGRAM);
        command.args(args);
        command
    }

    pub fn run(&self, args: &[&str]) -> Output {
        let output = assert_cmd::Command::from_std(self.command(args))
            .timeout(std::time::Duration::from_secs(120))
            .output()
            .unwrap();
        Output::from(output)
    }

    pub fn spawn(&self, args: &[&str]) -> std::process::Child {
        self.command(args)
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap()
    }

    /// Run with `--json`. Every answer that any test gets is checked against the published schema.
    pub fn json(&self, args: &[&str]) -> (i32, Value) {
        let output = self.run(&[args, &["--json"]].concat());
        let answer: Value =
            serde_json::from_str(&output.stdout).unwrap_or_else(|_| panic!("{args:?}:\n{output}"));
        assert_eq!(answer["ok"], output.code == 0, "{args:?}:\n{output}");
        check_schema(args, &answer);
        (output.code, answer)
    }

    #[track_caller]
    pub fn ok(&self, args: &[&str]) -> Value {
        let (code, answer) = self.json(args);
        assert_eq!(code, 0, "{args:?}: {answer:#}");
        answer
    }

    #[track_caller]
    pub fn fails(&self, args: &[&str], exit: i32, code: &str) -> Value {
        let (actual, answer) = self.json(args);
        assert_eq!(
            (actual, answer["error"]["code"].as_str()),
            (exit, Some(code)),
            "{args:?}: {answer:#}"
        );
        answer
    }

    /// A refusal that must leave everything but the logs as it was. Gives the error's message.
    #[track_caller]
    pub fn refuses(&self, args: &[&str], exit: i32, code: &str) -> String {
        let before = self.state();
        let answer = self.fails(args, exit, code);
        assert_eq!(self.state(), before, "{args:?} changed the project");
        assert!(
            answer["error"]["hint"].is_string(),
            "{args:?} names no way out"
        );
        answer["error"]["message"].as_str().unwrap().to_owned()
    }

    #[track_caller]
    pub fn approve(&self, id: &str) -> Value {
        self.ok(&["approvals", "approve", id, "--run", RUN, "--yes"])
    }

    #[track_caller]
    pub fn resume(&self) -> Value {
        self.ok(&["cockpit", "resume", RUN, "--yes"])
    }

    #[track_caller]
    pub fn status_of(&self, id: &str) -> String {
        self.ok(&["approvals", "show", id, "--run", RUN])["approval"]["status"]
            .as_str()
            .unwrap()
            .to_owned()
    }

    /// The open items, alerts aside.
    pub fn inbox(&self) -> Vec<Value> {
        self.ok(&["inbox"])["items"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|item| item["type"] != "alert")
            .cloned()
            .collect()
    }

    /// The code, file name and line of each audit finding.
    pub fn findings(&self) -> Vec<String> {
        let describe = |finding: &Value| {
            let file = finding["path"]
                .as_str()
                .unwrap()
                .rsplit('/')
                .next()
                .unwrap();
            format!(
                "{} {file}:{}",
                finding["code"].as_str().unwrap(),
                finding["line"]
            )
        };
        self.json(&["audit", "verify"]).1["findings"]
            .as_array()
            .unwrap()
            .iter()
            .map(describe)
            .collect()
    }

    /// What an agent writes when it has finished.
    pub fn build(&self, stage: &str, status: &str) {
        self.put(
            &format!("@/tasks/{stage}/builder.json"),
            &contract(stage, status),
        );
    }

    /// `@` stands for the folder of the run `run-1`.
    pub fn path(&self, name: &str) -> PathBuf {
        self.root.join(
            name.strip_prefix('@')
                .map_or(name.to_owned(), |rest| format!(".rstack/runs/{RUN}{rest}")),
        )
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
    }

    pub fn put(&self, name: &str, value: &Value) {
        self.write(name, format!("{value:#}"));
    }

    pub fn append(&self, name: &str, line: &Value) {
        self.write(name, format!("{}{line}\n", self.read(name)));
    }

    pub fn edit(&self, name: &str, change: impl FnOnce(&mut Value)) {
        let mut value = self.get(name);
        change(&mut value);
        self.put(name, &value);
    }

    pub fn edit_lines(&self, name: &str, change: impl FnOnce(&mut Vec<String>)) {
        let mut lines: Vec<_> = self.read(name).lines().map(String::from).collect();
        change(&mut lines);
        self.write(
            name,
            lines
                .iter()
                .map(|line| format!("{line}\n"))
                .collect::<String>(),
        );
    }

    /// Add a run record as another program would.
    pub fn add_record(&self, record: Value) {
        self.put(
            "@/approvals.json",
            &self.records().into_iter().chain([record]).collect(),
        );
    }

    pub fn remove(&self, name: &str) {
        fs::remove_file(self.path(name))
            .or_else(|_| fs::remove_dir_all(self.path(name)))
            .unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap_or_default()
    }

    pub fn get(&self, name: &str) -> Value {
        serde_json::from_str(&self.read(name)).unwrap_or_default()
    }

    pub fn lines(&self, name: &str) -> Vec<Value> {
        self.read(name)
            .lines()
            .filter(|line| !line.trim().is_empty())
            .map(|line| serde_json::from_str(line).unwrap())
            .collect()
    }

    pub fn records(&self) -> Vec<Value> {
        self.get("@/approvals.json")
            .as_array()
            .cloned()
            .unwrap_or_default()
    }

    pub fn events(&self, kind: &str) -> Vec<Value> {
        self.lines("@/events.jsonl")
            .into_iter()
            .filter(|event| event["type"] == kind)
            .collect()
    }

    /// The name of every regular file under a folder.
    pub fn names(&self, under: &str) -> Vec<String> {
        let top = self.path(under);
        walkdir::WalkDir::new(&top)
            .into_iter()
            .map(Result::unwrap)
            .filter(|entry| entry.file_type().is_file())
            .map(|entry| {
                entry
                    .path()
                    .strip_prefix(&top)
                    .unwrap()
                    .display()
                    .to_string()
            })
            .collect()
    }

    /// The same, each with its digest.
    pub fn files(&self, under: &str) -> BTreeMap<String, String> {
        let top = self.path(under);
        let digest = |name: String| (name.clone(), sha256(fs::read(top.join(name)).unwrap()));
        self.names(under).into_iter().map(digest).collect()
    }

    /// Every file but the logs that a refusal may add to.
    pub fn state(&self) -> BTreeMap<String, String> {
        let logs = [
            "journal.jsonl",
            "head.json",
            "approvals-audit.jsonl",
            "cockpit-actions.jsonl",
        ];
        self.files(".")
            .into_iter()
            .filter(|(name, _)| !logs.iter().any(|log| name.ends_with(log)))
            .collect()
    }
}

pub fn contract(stage: &str, status: &str) -> Value {
    let account = json!({ "stage_id": stage, "work_done": "Did what the stage asks",
        "evidence": ["notes.md"] });
    json!({
        "task_id": stage, "status": status, "summary": "The drill is on loan", "files_modified": [],
        "tests_run": ["make check"],
        "risks": [], "next_steps": [], "memory_summary": account, "stage_summaries": [account],
    })
}

/// A valid record, as RStack writes one.
pub fn record(id: &str, artifact: &str, status: &str, timestamp: &str) -> Value {
    json!({ "id": id, "artifact": artifact, "status": status, "approver": "ben",
        "timestamp": timestamp, "run_id": RUN })
}

/// A pending queue entry, as RStack writes one.
pub fn entry(task: &str, artifact: &str) -> Value {
    let id = format!("gate:{RUN}:{task}:{}", artifact.replace(':', "%3A"));
    json!({ "status": "pending", "id": id, "runId": RUN, "taskId": task, "artifact": artifact,
        "requestedBy": "dev", "ts": EARLY })
}

/// Look until another process has got there.
#[track_caller]
pub fn eventually<T>(mut look: impl FnMut() -> Option<T>) -> T {
    let started = std::time::Instant::now();
    loop {
        if let Some(found) = look() {
            return found;
        }
        assert!(started.elapsed().as_secs() < 60, "it never happened");
        // Most looks start a process, which would take a core from what is awaited.
        std::thread::sleep(std::time::Duration::from_millis(20));
    }
}

pub fn finish(child: std::process::Child) -> Output {
    child.wait_with_output().unwrap().into()
}

pub fn signal(child: &std::process::Child, name: &str) {
    assert!(
        Command::new("sh")
            .args(["-c", &format!("kill -{name} {}", child.id())])
            .status()
            .unwrap()
            .success()
    );
}

pub fn in_seconds(seconds: i64) -> String {
    format!(
        "{:.3}",
        jiff::Timestamp::now() + jiff::SignedDuration::from_secs(seconds)
    )
}

pub fn sha256(bytes: impl AsRef<[u8]>) -> String {
    hex::encode(Sha256::digest(bytes))
}

/// One field of each element of an array.
pub fn column(rows: &Value, key: &str) -> Value {
    rows.as_array()
        .unwrap()
        .iter()
        .map(|row| row[key].clone())
        .collect()
}

pub fn source(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

pub fn check_schema(args: &[&str], answer: &Value) {
    static VALIDATORS: LazyLock<Mutex<HashMap<PathBuf, Arc<jsonschema::Validator>>>> =
        LazyLock::new(Mutex::default);
    let mut args = args;
    while let [option, rest @ ..] = args
        && option.starts_with('-')
    {
        args = if *option == "-C" { &rest[1..] } else { rest };
    }
    let args = if args.is_empty() { &["inbox"] } else { args };
    let names = [args.len().min(2), args.len().min(1)]
        .map(|words| source(&format!("schemas/{}.json", args[..words].join("-"))));
    let Some(path) = names.into_iter().find(|path| path.exists()) else {
        // A bare group runs its listing, whose schema has a longer name. The schemas are gone for a moment while they are regenerated.
        return assert!(
            answer["ok"] == false
                || std::env::var_os("UPDATE_GENERATED").is_some()
                || args.get(1).is_none_or(|word| word.starts_with('-')),
            "{args:?} has no schema"
        );
    };
    let compile = |path: &PathBuf| {
        Arc::new(
            jsonschema::validator_for(&serde_json::from_slice(&fs::read(path).unwrap()).unwrap())
                .unwrap(),
        )
    };
    let validator = VALIDATORS
        .lock()
        .unwrap()
        .entry(path)
        .or_insert_with_key(compile)
        .clone();
    assert!(
        validator.is_valid(answer),
        "{args:?} does not fit its schema: {answer:#}"
    );
}

impl From<std::process::Output> for Output {
    fn from(output: std::process::Output) -> Self {
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self {
            code: output.status.code().unwrap_or(-1),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }
}

impl std::fmt::Display for Output {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(&self.stdout)?;
        self.stderr
            .lines()
            .try_for_each(|line| writeln!(f, "[stderr] {line}"))?;
        write!(f, "[exit {}]", self.code)
    }
}

/// The exit codes of racing children, whichever of them won.
pub fn sorted_codes(children: Vec<std::process::Child>) -> Vec<i32> {
    let mut codes: Vec<_> = children
        .into_iter()
        .map(|child| finish(child).code)
        .collect();
    codes.sort();
    codes
}
