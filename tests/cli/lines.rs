//! Calls of one title: one at a time, in order, and a no that sticks. Each test runs in a project and on a remote.

use std::io::Write;
use std::process::Child;

use serde_json::{Value, json};

use crate::notify::with_webhook;
use crate::remote::Team;
use crate::world::*;

const PROD: &[&str] = &["--title", "Production"];
const COMMIT: &str = "git -c user.name=a -c user.email=a@b commit -q --allow-empty";
const DEPLOY: &[&str] = &["--", "./deploy.sh"];
/// Runs until its input closes.
const SLOW: &[&str] = &["--", "sh", "-c", "echo ran >> marks; cat"];

/// A job in a checkout, and someone who can answer it.
struct Office {
    job: World,
    approver: World,
    team: Option<Team>,
}

impl Office {
    fn each() -> [Self; 2] {
        let team = Team::new();
        let project = World::plain();
        project.sh(&format!(
            "git clone -q {} ../c; mv ../c/.git ../c/deploy.sh .",
            team.url
        ));
        [
            Self {
                job: project.clone(),
                approver: project,
                team: None,
            },
            Self {
                job: team.job(),
                approver: team.desk.signing_as("ada"),
                team: Some(team),
            },
        ]
    }

    fn approved(&self, command: &[&str]) -> String {
        let id = self.job.ask(PROD, command);
        self.approver.answer("approve", &id, &[]);
        id
    }

    fn start_slow(&self) -> Child {
        let marks = self.job.marks();
        let (child, id) = self.job.waiter(PROD, SLOW);
        self.approver.answer("approve", &id, &[]);
        eventually(|| (self.job.marks() > marks).then_some(()));
        child
    }

    fn first_line(&self, id: &str) -> String {
        self.approver
            .run(&["approvals", "show", id])
            .stdout
            .lines()
            .next()
            .unwrap()
            .to_owned()
    }

    fn latest(&self) -> Value {
        self.approver.ok(&["audit", "log", "--latest"])["latest"][0].clone()
    }
}

impl Team {
    /// Make the line look as if its runner had been silent for long, if this commit is still its latest.
    pub fn silence(&self, only_if: &str) {
        self.in_remote(&format!(
            r#"git for-each-ref --format='%(refname) %(objectname)' 'refs/rstackctl/live/line-*' | while read ref old; do
            text=$(git show $old:call.jsonl); case $text in *'{only_if}'*'"ending":null'*) ;; *) continue ;; esac
            blob=$(echo "$text" | sed 's/"seen_at":"[^"]*"/"seen_at":"{EARLY}"/' | git hash-object -w --stdin)
            git update-ref $ref $(git -c user.name=a -c user.email=a@b commit-tree -m a $(printf '100644 blob %s\tcall.jsonl\n' $blob | git mktree)) $old || true; done"#
        ));
    }
}

#[test]
fn an_older_deploy_never_runs_after_a_later_one_and_asking_again_says_that_it_goes_back() {
    for office in Office::each() {
        let job = &office.job;
        let old = office.approved(DEPLOY);
        job.sh(&format!("{COMMIT} -m v2; {COMMIT} -m v3"));
        let new = office.approved(DEPLOY);
        assert_eq!(
            (
                office.approver.show(&new)["goes_back"].clone(),
                job.try_exec(PROD, DEPLOY).0
            ),
            (json!(false), 0)
        );
        let latest = office.latest();
        assert_eq!(
            json!([
                latest["title"],
                latest["commit"],
                latest["approvers"],
                latest["exit_code"],
                latest["ref"]
            ]),
            json!(["Production", job.sh("git rev-parse HEAD"), ["ada"], 0, new])
        );

        assert_eq!(office.approver.show(&old)["approval"]["ended"], "overtaken");
        job.sh("git checkout -q HEAD~2");
        let (code, refusal) = job.try_exec(PROD, DEPLOY);
        assert!(
            code == 125 && refusal["error"]["message"].as_str().unwrap().contains(&new),
            "{refusal}"
        );
        let back = office.approved(DEPLOY);
        assert_eq!(
            (
                office.first_line(&back),
                office.approver.show(&back)["goes_back"].clone()
            ),
            ("This goes back by 2 commits.".to_owned(), json!(true))
        );
        assert_eq!(
            (
                job.try_exec(PROD, DEPLOY).0,
                job.marks(),
                office.latest()["ref"].clone()
            ),
            (0, 2, json!(back))
        );
    }
}

#[test]
fn a_slow_pipeline_that_asks_last_for_an_older_commit_is_overtaken_too() {
    let team = Team::new();
    let (slow, quick) = (team.job(), team.job());
    quick.sh(&format!("{COMMIT} -m v3"));
    for job in [&quick, &slow] {
        team.approve("ada", &job.ask(PROD, DEPLOY));
    }
    assert_eq!(
        [
            quick.try_exec(PROD, DEPLOY).0,
            slow.try_exec(PROD, DEPLOY).0
        ],
        [0, 125]
    );
    assert!(
        team.desk
            .run(&["approvals", "show", &slow.ask(PROD, DEPLOY)])
            .stdout
            .starts_with("This goes back by 1 commit.")
    );
}

#[test]
fn the_next_waits_for_the_one_that_runs_and_says_so() {
    for office in Office::each() {
        let job = &office.job;
        let mut running = office.start_slow();
        let first = office.latest();
        assert_eq!(first["state"], "running");
        office.approved(DEPLOY);
        let (code, busy) = job.try_exec(PROD, DEPLOY);
        assert!(
            code == 124
                && busy["error"]["message"]
                    .as_str()
                    .unwrap()
                    .contains(first["ref"].as_str().unwrap()),
            "{busy}"
        );
        let waiting = busy["approval"]["ref"].as_str().unwrap();
        let signers = office
            .team
            .iter()
            .flat_map(|team| ["--signers", &team.signers]);
        office.approver.fails(
            &Vec::from_iter(["approvals", "check", waiting].into_iter().chain(signers)),
            3,
            "not_approved",
        );
        for other in [&["--title", "Staging"][..], &[]] {
            office
                .approver
                .answer("approve", &job.ask(other, &["--", "true"]), &[]);
            assert_eq!(job.try_exec(other, &["--", "true"]).0, 0);
        }
        let next = job.spawn(&[&["exec"], PROD, DEPLOY].concat());
        running.stdin.take().unwrap().write_all(b"done\n").unwrap();
        assert_eq!(
            (finish(running).code, finish(next).code, job.marks()),
            (0, 0, 2)
        );
    }
}

#[test]
fn after_a_runner_has_died_only_an_approval_that_was_shown_so_goes_ahead() {
    for office in Office::each() {
        let job = &office.job;
        let running = office.start_slow();
        let next = office.approved(DEPLOY);
        signal(&running, "KILL");
        finish(running);
        if let Some(team) = &office.team {
            assert_eq!(office.latest()["state"], "running");
            team.silence("");
        }
        assert_eq!(
            (
                office.latest()["state"].clone(),
                job.ask(PROD, DEPLOY),
                office.approver.inbox().len()
            ),
            (json!("no_end"), next.clone(), 1)
        );
        assert!(
            office
                .first_line(&next)
                .contains("has no end on record, and may still be running")
        );
        let approved = office
            .approver
            .run(&["approvals", "approve", &next, "--yes"]);
        assert!(approved.stderr.contains("may still be running"));
        assert_eq!((job.try_exec(PROD, DEPLOY).0, job.marks()), (0, 2));
        let screen = office.approver.run(&["approvals", "show", &next]).stdout;
        assert!(screen.contains("does not count"), "{screen}");
    }
}

#[test]
fn a_rejection_holds_for_the_title_and_commit_whatever_is_attached() {
    for office in Office::each() {
        let job = &office.job;
        let with_plan = |plan: &str, more: &[&str]| {
            job.write("plan.txt", plan);
            job.try_exec(&[PROD, &["--attach", "plan.txt"], more].concat(), DEPLOY)
        };
        let id_of =
            |(_, answer): (i32, Value)| answer["approval"]["ref"].as_str().unwrap().to_owned();
        let [rejected, approved] = ["a", "b"].map(|plan| id_of(with_plan(plan, &[])));
        office.approver.answer("approve", &approved, &[]);
        office
            .approver
            .answer("reject", &rejected, &["-m", "Not on a Friday"]);
        for plan in ["a", "b", "c"] {
            assert_eq!(
                with_plan(plan, &[]).1["error"]["code"],
                "rejected",
                "{plan}"
            );
        }
        assert_eq!(
            office.approver.show(&approved)["approval"]["status"],
            "rejected"
        );
        office.approver.answer("approve", &rejected, &["--amend"]);
        assert_eq!(
            office.approver.show(&approved)["approval"]["status"],
            "approved"
        );
        office
            .approver
            .answer("reject", &rejected, &["--amend", "-m", "Not on a Friday"]);

        let again = id_of(with_plan("b", &["--again"]));
        assert!(
            again != approved
                && office
                    .first_line(&again)
                    .ends_with("ada rejected it: Not on a Friday")
        );
        office.approver.answer("reject", &again, &[]);
        job.sh(&format!("{COMMIT} -m Mended"));
        assert_eq!((with_plan("b", &[]).0, job.marks()), (124, 0));
    }
}

#[test]
fn a_dirty_tree_is_bound_by_its_changes_and_an_untracked_file_is_no_warning() {
    for office in Office::each() {
        let (job, command) = (&office.job, &["--", "sh", "deploy.sh"]);
        let screen = |id: &str| office.approver.run(&["approvals", "show", id]).stdout;
        job.write("untracked.txt", "");
        assert!(!screen(&job.ask(&[], command)).contains("Warning"));
        job.sh("echo true >> deploy.sh");
        let id = office.approved(command);
        assert!(screen(&id).contains("changes that are in no commit: deploy.sh"));
        let asked = job.read("deploy.sh");
        job.sh("echo false >> deploy.sh");
        assert_ne!(job.ask(PROD, command), id);
        job.write("deploy.sh", asked);
        assert_eq!(job.try_exec(PROD, command).0, 0);
    }
}

#[test]
fn a_restarted_job_keeps_its_approvals() {
    let team = Team::new();
    let (job, options) = (team.job(), ["--title", "Production", "--approvals", "2"]);
    let (child, id) = job.waiter(&options, DEPLOY);
    team.approve("ada", &id);
    signal(&child, "TERM");
    finish(child);
    assert_eq!(job.ask(&options, DEPLOY), id);
    team.approve("ben", &id);
    assert_eq!(job.try_exec(&options, DEPLOY).0, 0);
}

#[test]
fn a_remote_that_goes_away_during_a_deploy_costs_neither_the_command_nor_its_end() {
    let team = Team::new();
    let job = team.job();
    let script = format!(
        "mv {0} {0}.away; (sleep 1; mv {0}.away {0}) > /dev/null 2>&1 & exit 7",
        team.url
    );
    let command = ["--", "sh", "-c", &script];
    team.approve("ada", &job.ask(PROD, &command));
    assert_eq!(job.try_exec(PROD, &command).0, 7);
    assert_eq!(
        team.desk.ok(&["audit", "log", "--latest"])["latest"][0]["exit_code"],
        7
    );
}

#[test]
fn the_log_has_the_job_its_variables_and_an_approval_by_the_asker_and_the_audit_sees_a_mirror() {
    let team = Team::new();
    let job = team
        .job()
        .with("RSTACK_USER", "ada")
        .with("TARGET", "prod")
        .with("CI_JOB_URL", "https://ci.example/7");
    team.approve("ada", &job.ask(&["--env", "TARGET"], DEPLOY));
    let log = team.desk.ok(&["audit", "log"])["entries"].clone();
    assert_eq!(
        json!([log[0]["job"], log[0]["env"], column(&log, "by_asker")]),
        json!(["https://ci.example/7", ["TARGET=prod"], [false, true]])
    );

    let mirror = team.url.replace("shop", "mirror");
    team.in_remote(&format!("git clone -q --mirror . {mirror}"));
    let audit = team.desk.fails(
        &[
            "audit",
            "verify",
            "--remote",
            &mirror,
            "--signers",
            &team.signers,
        ],
        3,
        "audit_failed",
    );
    assert_eq!(
        column(&audit["findings"], "code"),
        json!(["call_from_elsewhere"])
    );
}

#[test]
fn the_channel_hears_how_it_ended_in_spite_of_a_throttle_and_its_command_can_be_pasted() {
    let team = Team::new();
    let url = team.url.replace("shop", "a@b");
    team.in_remote(&format!("cp -R . {url}"));
    let (job, texts) = with_webhook(&team.job(), &["429 Too Many Requests\r\nretry-after: 0"]);
    let (options, command) = (
        ["--title", "Production", "--notify", "--remote", &url],
        ["--", "false"],
    );
    let id = job.ask(&options, &command);
    team.desk
        .signing_as("ada")
        .answer("approve", &id, &["--remote", &url]);
    job.try_exec(&options, &command);
    let sent = Vec::from_iter(texts.try_iter());
    assert!(
        sent.len() == 3 && sent[2].contains("it ran and failed with exit 1, approved by ada"),
        "{sent:?}"
    );
    let pasted = sent[1]
        .lines()
        .last()
        .unwrap()
        .trim_matches('`')
        .replace("rstackctl", "\"$0\"");
    assert!(team.desk.sh(&pasted).starts_with("Production"));
}

#[test]
fn notify_stops_at_a_webhook_that_is_gone() {
    let (world, texts) = with_webhook(&World::demo(), &["404 Not Found"]);
    assert_eq!(
        (world.run(&["notify"]).code, texts.try_iter().count()),
        (1, 1)
    );
}

/// An approved call, and one beside it for the same commit that is then rejected.
fn approved_beside_rejected(office: &Office, more: &[&str]) -> [String; 2] {
    let approved = office.approved(DEPLOY);
    let rejected = office.job.ask(&[PROD, more].concat(), &["--", "true"]);
    office.approver.answer("reject", &rejected, &[]);
    [approved, rejected]
}

#[test]
fn a_call_that_stands_rejected_by_another_takes_a_rejection_of_its_own() {
    for office in Office::each() {
        let [approved, rejected] = approved_beside_rejected(&office, &[]);
        office.approver.answer("reject", &approved, &["--amend"]);
        let amended = office
            .approver
            .run(&["approvals", "approve", &rejected, "--amend", "--yes"]);
        assert!(amended.stderr.contains(&format!("call:{approved}")));
        assert_eq!(
            (office.job.try_exec(PROD, DEPLOY).0, office.job.marks()),
            (125, 0)
        );
    }
}

#[test]
fn an_approval_from_before_a_rejection_revives_neither_under_another_title_nor_at_its_expiry() {
    for office in Office::each() {
        let [_, rejected] = approved_beside_rejected(&office, &["--expires", "5s"]);
        office
            .job
            .ask(&["--title", "Staging", "--again"], &["--", "true"]);
        assert_eq!(office.job.try_exec(PROD, DEPLOY).0, 125);
        eventually(|| {
            (!office
                .approver
                .run(&["approvals", "show", &rejected])
                .stdout
                .contains("expires"))
            .then_some(())
        });
        assert_eq!(
            (office.job.try_exec(PROD, DEPLOY).0, office.job.marks()),
            (125, 0)
        );
    }
}

#[test]
fn a_request_that_would_take_back_what_ran_after_it_was_asked_for_is_overtaken() {
    for office in Office::each() {
        let job = &office.job;
        job.sh(&format!("git tag v1; {COMMIT} -m v2; git tag v2"));
        office.approved(DEPLOY);
        job.sh(&format!(
            "git checkout -q v1; {COMMIT} -m hotfix; git tag hotfix"
        ));
        office.approved(DEPLOY);
        let codes = ["v2", "hotfix"].map(|tag| {
            job.sh(&format!("git checkout -q {tag}"));
            job.try_exec(PROD, DEPLOY).0
        });
        assert_eq!(codes, [0, 125]);
    }
}

#[test]
fn shallow_clones_run_in_order_and_say_what_they_cannot_tell() {
    let team = Team::new();
    let job = team.job();
    let first = job.ask(PROD, DEPLOY);
    job.sh(&format!(
        "git tag v1; {COMMIT} -m v2; {COMMIT} -m v3; git tag v3; git rev-parse v1 v3 > .git/shallow"
    ));
    let second = job.ask(PROD, DEPLOY);
    for (id, tag, may_go_back) in [(first, "v1", false), (second, "v3", true)] {
        let shown = team.desk.show(&id);
        assert_eq!(
            json!([shown["goes_back"], shown["may_go_back"]]),
            json!([false, may_go_back])
        );
        team.approve("ada", &id);
        job.sh(&format!("git checkout -q {tag}"));
        assert_eq!(job.try_exec(PROD, DEPLOY).0, 0);
    }
    job.sh(&format!(
        "{COMMIT} -m v4; git rev-parse HEAD >> .git/shallow"
    ));
    assert_eq!(team.desk.show(&job.ask(PROD, DEPLOY))["goes_back"], false);
}

#[test]
fn the_order_holds_over_another_protocol_and_after_the_line_is_deleted() {
    let team = Team::new();
    let (old, new) = (team.job(), team.job());
    let options = [PROD, &["--remote", &team.url]].concat();
    old.sh("git remote set-url origin ssh://git@git.example:2222/shop.git");
    new.sh(&format!(
        "git remote set-url origin https://git.example/shop; {COMMIT} -m v2"
    ));
    for job in [&old, &new] {
        team.approve("ada", &job.ask(&options, DEPLOY));
    }
    assert_eq!(new.try_exec(&options, DEPLOY).0, 0);
    team.in_remote("git for-each-ref --format='delete %(refname)' 'refs/rstackctl/live/line-*' | git update-ref --stdin");
    assert_eq!(old.try_exec(&options, DEPLOY).0, 125);
}
