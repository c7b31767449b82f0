//! Calls on a git remote. The folders here share nothing but a bare repository.

use serde_json::{Value, json};

use crate::calls::MARK;
use crate::hook::{decision, hook, shell_payload};
use crate::world::*;

const DEPLOY: &[&str] = &["--", "./deploy.sh"];

/// A bare repository with one commit, and an approver's empty folder.
pub struct Team {
    pub desk: World,
    pub url: String,
    pub signers: String,
}

impl Team {
    pub fn new() -> Self {
        let desk = World::empty();
        let signers = desk.signers(&[("ada", "ada"), ("ben", "ben"), ("cy", "cy")]);
        let url = desk.outside().join("shop.git").display().to_string();
        desk.sh(
            "cd ../outside; git init -q --bare -b main shop.git; git init -q -b main first; cd \
             first
            printf '#!/bin/sh\necho ran >> marks' > deploy.sh; chmod +x deploy.sh; git add .
            git -c user.name=a -c user.email=a@b commit -qm a; git push -q ../shop.git main",
        );
        Self {
            desk: desk.with("RSTACKCTL_REMOTE", &url),
            url,
            signers,
        }
    }

    pub fn job(&self) -> World {
        let job = World::empty()
            .with("RSTACK_USER", "ci")
            .with("RSTACKCTL_REMOTE", "origin")
            .with("RSTACKCTL_SIGNERS", &self.signers);
        job.sh(&format!("git clone -q {} .", self.url));
        job
    }

    pub fn approve(&self, name: &str, id: &str) -> Value {
        self.desk.signing_as(name).answer("approve", id, &[])
    }

    pub fn in_remote(&self, script: &str) -> String {
        self.desk.sh(&format!("cd {}; {script}", self.url))
    }
}

#[test]
fn two_named_people_elsewhere_sign_exactly_that_call_and_it_runs_once() {
    let team = Team::new();
    let job = team
        .job()
        .without("RSTACKCTL_REMOTE")
        .without("RSTACKCTL_SIGNERS");
    let second_job = team.job();
    let checkout = job.files(".git");
    let options = [
        "--remote",
        &team.url,
        "--signers",
        &team.signers,
        "--approvals",
        "2",
        "--not-by",
        "ben",
    ];
    let (child, id) = job.waiter(&options, DEPLOY);
    let item = &team.desk.inbox()[0];
    assert_eq!(
        json!([item["blocking"], item["project"], item["next"]]),
        json!([
            true,
            team.url,
            format!("rstackctl approvals approve {id} --remote {}", team.url)
        ])
    );
    let call = &team.desk.show(&id)["call"];
    assert_eq!(
        json!([call["folder"], call["files"][0]["path"], call["commit"]]),
        json!([".", "deploy.sh", job.sh("git rev-parse HEAD")])
    );

    for name in ["ben", "stranger"] {
        team.desk.signing_as(name).fails(
            &["approvals", "approve", &id, "--yes"],
            3,
            "not_eligible",
        );
    }
    assert_eq!(
        (second_job.ask(&options, DEPLOY), job.marks()),
        (id.clone(), 0)
    );
    let at_once = ["ada", "cy"].map(|name| {
        team.desk
            .signing_as(name)
            .without("RSTACKCTL_REMOTE")
            .spawn(&["approvals", "approve", &id, "--remote", &team.url, "--yes"])
    });
    assert_eq!(at_once.map(|approver| finish(approver).code), [0, 0]);
    assert_eq!((finish(child).code, job.marks()), (0, 1));
    assert!(second_job.ask(&options, DEPLOY) != id && second_job.marks() == 0);

    let log = team.desk.ok(&["audit", "log", "--remote", &team.url]);
    let mut own: Vec<_> = log["entries"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|entry| entry["target"] == format!("call:{id}") && entry["outcome"] != "refused")
        .map(|entry| {
            json!([
                entry["action"],
                entry["actor"],
                entry["proof"],
                entry["detail"]
            ])
        })
        .collect();
    own[1..3].sort_by_key(Value::to_string);
    assert_eq!(
        json!(own),
        json!([
            ["request", "ci", null, "Run deploy.sh"],
            ["approve", "ada", "signature", null],
            ["approve", "cy", "signature", null],
            ["run", "ci", null, "exit 0"]
        ])
    );
    assert_eq!(
        (job.files(".git"), team.desk.files(".").len()),
        (checkout, 0)
    );
    assert_eq!(
        team.in_remote("git for-each-ref --format='%(refname)' | grep -v ^refs/rstackctl/"),
        "refs/heads/main"
    );
}

#[test]
fn of_sixteen_racing_clones_one_runs() {
    let team = Team::new();
    let jobs: Vec<_> = (0..16).map(|_| team.job()).collect();
    team.approve("ada", &jobs[0].ask(&[], DEPLOY));
    let children: Vec<_> = jobs
        .iter()
        .map(|job| job.spawn(&[&["exec", "--timeout", "0"], DEPLOY].concat()))
        .collect();
    let codes = sorted_codes(children);
    assert_eq!((codes[0], &codes[1..]), (0, &[124; 15][..]));
    assert_eq!(
        (
            jobs.iter().map(World::marks).sum::<usize>(),
            team.desk.inbox().len()
        ),
        (1, 1)
    );
}

#[test]
fn a_push_whose_outcome_is_unknown_is_looked_into_before_anything_runs() {
    let team = Team::new();
    let job = team.job();
    team.approve("ada", &job.ask(&[], MARK));
    let with_git = |on_push: &str| {
        job.write(
            "../outside/git",
            format!(
                "#!/bin/sh\nPATH=/usr/bin:/bin\ncase \" $* \" in *' push '*) {on_push}; echo hung \
                 up >&2; exit 128;; esac\nexec git \"$@\""
            ),
        );
        job.sh("chmod +x ../outside/git");
        job.with("PATH", format!("{}:/usr/bin:/bin", job.outside().display()))
            .try_exec(&[], MARK)
    };
    assert_eq!(
        (&with_git("true").1["error"]["code"], job.marks()),
        (&json!("remote"), 0)
    );
    assert_eq!((with_git("git \"$@\"").0, job.marks()), (0, 1));
    job.ask(&[], MARK);
}

#[test]
fn an_unreachable_remote_is_no_yes_and_no_empty_inbox_and_a_waiter_rides_it_out() {
    let team = Team::new();
    let job = team.job();
    let (child, id) = job.waiter(&[], MARK);
    let trace = job.outside().join("trace");
    let (traced, _) = job
        .with("GIT_TRACE", &trace)
        .waiter(&["--timeout", "50"], MARK);
    team.desk.sh("mv ../outside/shop.git ../outside/away");
    let fetches = || {
        job.read(trace.to_str().unwrap())
            .matches("built-in: git fetch")
            .count()
    };
    let before = fetches();
    for command in [
        &["inbox"][..],
        &["approvals", "list"],
        &["audit", "log"],
        &["notify", "--once", "--exec", "true"],
        &["approvals", "check", &id, "--signers", &team.signers],
    ] {
        team.desk.fails(command, 1, "remote");
    }
    assert_eq!(job.try_exec(&[], MARK).0, 125);
    eventually(|| (fetches() > before + 1).then_some(()));
    team.desk.sh("mv ../outside/away ../outside/shop.git");
    signal(&traced, "TERM");
    assert_eq!(finish(traced).code, -1);
    team.approve("ada", &id);
    assert_eq!((finish(child).code, job.marks()), (0, 1));

    let failed = team.desk.fails(
        &["inbox", "--remote", "http://job:hunter2@127.0.0.1:1/a.git"],
        1,
        "remote",
    );
    assert!(!failed.to_string().contains("hunter2"));
}

#[test]
fn what_cannot_be_read_is_named_and_hides_nothing_and_a_copy_counts_nowhere_else() {
    let team = Team::new();
    let job = team.job();
    let id = job.ask(&[], MARK);
    team.in_remote(r#"put() { git update-ref refs/rstackctl/live/$1 $(git -c user.name=a -c user.email=a@b commit-tree -m a $(printf '100644 blob %s\tcall.jsonl\n' $(git hash-object -w --stdin) | git mktree)); }
        echo junk | put junk; head -c 9000000 /dev/zero | put huge; git update-ref refs/rstackctl/live/code main
        git update-ref refs/rstackctl/live/0 $(git for-each-ref --format='%(tree)' 'refs/rstackctl/live/*-0')"#);
    let inbox = team.desk.ok(&["inbox"]);
    assert_eq!(
        (
            column(&inbox["items"], "ref"),
            inbox["warnings"].as_array().unwrap().len()
        ),
        (json!([id]), 4)
    );

    team.approve("ada", &id);
    let copy = team.url.replace("shop", "copy");
    team.in_remote(&format!("cp -R . {copy}"));
    assert_ne!(job.ask(&["--remote", &copy], MARK), id);
    team.desk.fails(
        &[
            "approvals",
            "check",
            &id,
            "--remote",
            &copy,
            "--signers",
            &team.signers,
        ],
        3,
        "not_approved",
    );
    team.desk.fails(&["approvals", "check", &id], 2, "usage");
    team.desk
        .ok(&["approvals", "wait", &id, "--signers", &team.signers]);
    assert_eq!(job.without("RSTACKCTL_SIGNERS").try_exec(&[], MARK).0, 125);
    assert_eq!(job.marks(), 0);
}

#[test]
fn an_approver_runs_nothing_that_a_checkout_names() {
    let team = Team::new();
    let job = team.job();
    let id = job.ask(&[], MARK);
    job.sh(r#"printf '#!/bin/sh\ntouch %s/owned' "$PWD" > trap; chmod +x trap
        for hook in pre-push reference-transaction pre-receive; do cp trap .git/hooks/$hook; done
        for key in core.fsmonitor core.sshCommand gpg.ssh.program remote.origin.uploadpack remote.origin.receivepack credential.helper; do git config $key "$PWD/trap"; done
        git remote add helper "ext::$PWD/trap"; git remote add own ."#);
    let approver = job
        .without("RSTACKCTL_SIGNERS")
        .with("RSTACKCTL_SSH_KEY", team.desk.outside().join("ada"));
    approver.answer("approve", &id, &[]);
    for name in ["helper", "own"] {
        approver.fails(&["inbox", "--remote", name], 1, "remote");
    }
    assert!(!job.path("owned").exists());
}

#[test]
fn a_projects_own_gates_stay_in_the_inbox_beside_a_remotes_calls() {
    let team = Team::new();
    let job = team.job();
    let child = hook(
        &job,
        &["claude"],
        &shell_payload(&job, "claude", "git push -f"),
    );
    let id = team.desk.held_call();
    let project = World::new().with("RSTACKCTL_REMOTE", &team.url);
    assert_eq!(
        project.ok(&["notify", "--once", "--exec", "true"])["delivered"]
            .as_array()
            .unwrap()
            .len(),
        2
    );
    project.answer("approve", "plan.md", &[]);
    project
        .with("RSTACKCTL_SSH_KEY", team.desk.outside().join("cy"))
        .answer("reject", &id, &["-m", "No"]);
    assert!(decision("claude", child).1.contains("cy rejected it: No"));
    assert_eq!(project.inbox().len(), 0);
}

#[test]
fn old_calls_leave_the_live_refs_and_stay_on_record() {
    let team = Team::new();
    let job = World::empty()
        .with("RSTACKCTL_REMOTE", &team.url)
        .with("RSTACKCTL_SIGNERS", &team.signers);
    let ids: Vec<_> = (0..22)
        .map(|_| job.ask(&["--expires", "0.001"], MARK))
        .collect();
    assert_eq!(
        team.in_remote("git for-each-ref --format='%(refname)' refs/rstackctl/past"),
        format!("refs/rstackctl/past/{}", ids[0])
    );
    assert_eq!(team.desk.show(&ids[0])["approval"]["ended"], "expired");
    assert_eq!(
        team.desk.ok(&["approvals", "list", "--all"])["approvals"]
            .as_array()
            .unwrap()
            .len(),
        22
    );
}
