//! A deploy gate: what the approver reads, what it is bound to, and what an auditor can check.

use serde_json::json;

use crate::notify::with_webhook;
use crate::remote::Team;
use crate::world::*;

const DEPLOY: &[&str] = &["--", "sh", "deploy.sh"];
const GATE: &[&str] = &[
    "--title",
    "Production",
    "--env",
    "TARGET",
    "--attach",
    "plan.txt",
    "-m",
    "=Release",
];
const COMMIT: &str = "git -c user.name=a -c user.email=a@b commit -q";

fn job_with_plan(team: &Team) -> World {
    let job = team
        .job()
        .with("TARGET", "prod")
        .with("CI_JOB_URL", "https://ci.example/7");
    job.write("plan.txt", "- db\n\u{1b}[2J\nPlan: 1 to destroy.\n");
    job
}

#[test]
fn the_approver_reads_what_they_sign_and_it_runs_only_as_it_was_shown() {
    let team = Team::new();
    let job = job_with_plan(&team);
    let id = job.ask(GATE, DEPLOY);
    let screen = team.desk.run(&["approvals", "show", &id]).stdout;
    for part in [
        "Production\n",
        "| TARGET=prod\n",
        &team.url,
        "By the asker's word only",
        "https://ci.example/7",
        "| - db\n",
        "ada, ben, cy",
    ] {
        assert!(screen.contains(part), "{part}: {screen}");
    }
    assert!(!screen.contains('\u{1b}'));
    team.approve("ada", &id);

    let other_reason = [&GATE[..7], &["Staging"]].concat();
    assert!(
        job.with("TARGET", "staging").ask(GATE, DEPLOY) != id
            && job.ask(&other_reason, DEPLOY) != id
    );
    for change in [
        "echo 'echo more' >> deploy.sh",
        "echo more >> plan.txt",
        "git remote set-url origin /srv/other.git",
    ] {
        let other = job_with_plan(&team).with("RSTACKCTL_REMOTE", &team.url);
        other.sh(change);
        assert_ne!(other.ask(GATE, DEPLOY), id, "{change}");
    }
    assert_eq!((job.try_exec(&GATE[..6], DEPLOY).0, job.marks()), (0, 1));

    job.sh(&format!(
        "{COMMIT} --allow-empty -m 'Drop the cache'; echo '- cache' >> plan.txt"
    ));
    let screen = team
        .desk
        .run(&["approvals", "show", &job.ask(GATE, DEPLOY)])
        .stdout;
    assert!(
        screen.contains("1 commit since it last ran") && screen.contains("| +- cache\n"),
        "{screen}"
    );
    let csv = team.desk.run(&["audit", "log", "--csv"]).stdout;
    assert!(
        csv.contains(&format!(r#""Production","'=Release","{}","#, team.url))
            && csv.contains(r#""1","ada""#),
        "{csv}"
    );
}

#[test]
fn a_tracked_file_that_changes_during_the_wait_stops_the_command() {
    let team = Team::new();
    let job = job_with_plan(&team);
    let (child, id) = job.waiter(GATE, DEPLOY);
    job.sh("echo 'echo more' >> deploy.sh");
    team.approve("ada", &id);
    assert_eq!((finish(child).code, job.marks()), (125, 0));
}

#[test]
fn what_an_approver_could_not_read_is_refused_before_anyone_is_asked() {
    let team = Team::new();
    let job = team.job();
    for content in [
        b"a\0b".to_vec(),
        b"\x80\x81".to_vec(),
        vec![b'a'; (1 << 20) + 1],
    ] {
        job.write("plan.txt", content);
        assert_eq!(job.try_exec(GATE, DEPLOY).0, 125);
    }
    assert_eq!(team.desk.inbox().len(), 0);
}

#[test]
fn a_pinned_file_stays_off_the_remote_and_is_read_from_the_approvers_own_clone() {
    let team = Team::new();
    let id = team.job().ask(&["--file", "deploy.sh"], DEPLOY);
    let text = |world: &World| world.show(&id)["call"]["shown_files"][0]["text"].clone();
    assert!(text(&team.desk).is_null() && text(&team.job()).as_str().unwrap().contains("echo ran"));
}

#[test]
fn each_team_gives_its_own_approval_and_the_audit_checks_that() {
    let team = Team::new();
    team.desk.sh("cd ../outside; grep -v ^cy allowed_signers > platform; grep -v ^ben allowed_signers > security");
    let [platform, security] =
        ["platform", "security"].map(|name| team.desk.outside().join(name).display().to_string());
    let teams = ["--signers", &platform, "--signers", &security];
    let job = team.job();
    let id = job.ask(&teams, DEPLOY);
    assert_eq!(
        team.approve("ben", &id)["quorum"],
        json!({ "approved_by": ["ben"], "still_needed": 1, "may_still": ["ada", "cy"] })
    );
    assert_eq!(job.ask(&teams, DEPLOY), id);
    team.approve("ada", &id);
    assert_eq!(job.try_exec(&teams, DEPLOY).0, 0);

    let verify = [&["audit", "verify", "--remote", &team.url], &teams[..]].concat();
    assert_eq!(team.desk.ok(&verify)["unproven"][0]["code"], "deleted_refs");
    team.desk
        .ok(&["audit", "verify", "--signers", &team.signers]);
    team.desk.fails(
        &["audit", "verify", "--signers", &security],
        3,
        "audit_failed",
    );
    team.approve("ada", &job.ask(&[], DEPLOY));
    assert_eq!(job.try_exec(&[], DEPLOY).0, 0);
    assert_eq!(
        column(
            &team.desk.fails(&verify, 3, "audit_failed")["findings"],
            "code"
        ),
        json!(["call_unapproved"])
    );
}

#[test]
fn a_job_announces_itself_once_and_sends_no_attachment() {
    let team = Team::new();
    let options = [GATE, &["--notify", "--details"]].concat();
    assert_eq!(job_with_plan(&team).try_exec(&options, DEPLOY).0, 125);
    let (job, texts) = with_webhook(&job_with_plan(&team), &[]);
    let id = job.ask(&options, DEPLOY);
    job.ask(&options, DEPLOY);
    let sent = Vec::from_iter(texts.try_iter());
    assert!(
        sent.len() == 1
            && ["Production", &id, "sh deploy.sh"]
                .iter()
                .all(|part| sent[0].contains(part))
            && !sent[0].contains("destroy"),
        "{sent:?}"
    );
}

#[test]
fn a_remote_that_refuses_pushes_is_named_after_one() {
    let team = Team::new();
    team.desk.sh(&format!(r"cd {}; mkdir -p hooks; printf '#!/bin/sh\necho >> pushes; echo protected >&2; exit 1' > hooks/pre-receive; chmod +x hooks/*", team.url));
    let output = team.job().run(&[&["exec"], DEPLOY].concat());
    assert!(
        output.code == 125
            && output
                .stderr
                .contains("refused our push: remote: protected"),
        "{output}"
    );
    assert_eq!(team.desk.read("../outside/shop.git/pushes"), "\n");
    World::new().fails(
        &[
            "approvals",
            "request",
            "a",
            "--run",
            RUN,
            "--remote",
            &team.url,
        ],
        2,
        "usage",
    );
}

#[test]
fn gits_settings_mean_what_they_mean_to_git() {
    let team = Team::new();
    let job = team.job().without("RSTACKCTL_SIGNERS");
    let key = team.desk.outside().join("ada");
    job.sh(r#"git config --add remote.origin.url /srv/mirror.git; git config --global init.defaultObjectFormat sha256; mkdir -p ../.config/git
        printf '[gpg]\nformat = ssh\n[includeIf "gitdir:project/"]\npath = work\n' > ../.config/git/config
        printf '#!/bin/sh\ntouch ~/signed; exec ssh-keygen "$@"' > ../sign; chmod +x ../sign"#);
    let id = job.ask(&["--signers", &team.signers], DEPLOY);
    job.fails(
        &["approvals", "approve", &id, "--yes"],
        4,
        "unauthenticated",
    );
    job.write(
        "../.config/git/work",
        format!(
            "[user]\nsigningkey = {}\n[gpg \"ssh\"]\nprogram = ~/sign\n",
            key.display()
        ),
    );
    assert_eq!(job.answer("approve", &id, &[])["resolved_by"], "ada");
    assert!(job.path("../signed").exists());
}
