//! `notify`, with a command and with a webhook on loopback; and `inbox --exit-code`.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use serde_json::{Value, json};

use crate::hook::hold;
use crate::world::*;

const LOG: &str = "cat >> \"$HOME/delivered\"";
const ONCE: &[&str] = &["notify", "--once"];
const SECRET: &str = "T000/B000/s3cret";

fn logged(world: &World, more: &[&str]) -> Value {
    column(
        &world.ok(&[ONCE, &["--exec", LOG], more].concat())["delivered"],
        "title",
    )
}

/// A server that gives these answers in turn, and then 200. An empty one is never given.
pub fn with_webhook(world: &World, answers: &'static [&'static str]) -> (World, Receiver<String>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let (sender, texts) = mpsc::channel();
    let url = format!("http://{}/{SECRET}", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        let mut unanswered = Vec::new();
        for (stream, answer) in listener
            .incoming()
            .zip(answers.iter().chain(std::iter::repeat(&"200 OK")))
        {
            let mut reader = BufReader::new(stream.unwrap());
            let mut length = 0;
            let mut line = String::new();
            while reader.read_line(&mut line).unwrap() > 2 {
                if let Some(value) = line.to_lowercase().strip_prefix("content-length:") {
                    length = value.trim().parse().unwrap();
                }
                line.clear();
            }
            let mut body = vec![0; length];
            reader.read_exact(&mut body).unwrap();
            let slacks = serde_json::from_slice::<Value>(&body)
                .ok()
                .and_then(|body| Some(body["text"].as_str()?.to_owned()));
            let _ = sender.send(slacks.unwrap_or(String::from_utf8(body).unwrap()));
            if answer.is_empty() {
                unanswered.push(reader);
            } else {
                write!(
                    reader.get_mut(),
                    "HTTP/1.1 {answer}\r\nconnection: close\r\n\r\nno_service at /{SECRET}"
                )
                .unwrap();
            }
        }
    });
    (world.with("RSTACKCTL_WEBHOOK_URL", url), texts)
}

#[test]
fn each_item_is_delivered_once_and_again_only_if_it_is_asked_again_or_a_reminder_is_due() {
    let world = World::new();
    let before = world.files(".");
    assert_eq!(logged(&world, &[]), json!(["Approve plan.md"]));
    assert_eq!(world.files("."), before);
    assert_eq!(logged(&world, &["--remind", "1h"]), json!([]));
    assert_eq!(
        logged(&world, &["--remind", "0"]),
        json!(["Approve plan.md"])
    );
    let got: Vec<Value> = std::fs::read_to_string(world.outside().join("../delivered"))
        .unwrap()
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect();
    assert_eq!(
        json!([got[0]["ref"], got[0]["reminder"], got[1]["reminder"]]),
        json!([world.inbox()[0]["ref"], false, true])
    );
    world.ok(&["approvals", "reject", "plan.md", "--yes"]);
    world.ok(&["approvals", "request", "plan.md", "--run", RUN]);
    assert_eq!(logged(&world, &[]), json!(["Approve plan.md"]));
}

#[test]
fn a_command_that_fails_or_hangs_keeps_its_item_and_holds_up_no_other() {
    let world = World::new();
    world.ok(&["approvals", "request", "go-live", "--run", RUN]);
    let picky = "test -z \"$RSTACK_APPROVAL_TOKEN\" || exit 0; grep -q go-live || test -e mended \
                 || sleep 60";
    let args = [ONCE, &["--exec", picky, "--timeout", "2s"]].concat();
    assert_eq!(
        column(&world.fails(&args, 1, "io")["delivered"], "title"),
        json!(["Approve go-live"])
    );
    world.write("mended", "");
    assert_eq!(
        column(&world.ok(&args)["delivered"], "title"),
        json!(["Approve plan.md"])
    );
}

#[test]
fn a_webhook_is_tried_until_it_takes_the_item_and_its_url_is_never_shown_or_stored() {
    let (world, texts) = with_webhook(
        &World::new(),
        &["500 Oops", "302 Found\r\nlocation: /elsewhere", ""],
    );
    for _ in 0..3 {
        assert!(
            !world
                .fails(&[ONCE, &["--timeout", "2s"]].concat(), 1, "io")
                .to_string()
                .contains("s3cret")
        );
    }
    for _ in 0..2 {
        world.ok(ONCE);
    }
    assert_eq!(
        texts
            .try_iter()
            .filter(|text| text.contains("Approve plan.md"))
            .count(),
        4
    );
    for file in std::fs::read_dir(world.outside().join("../.local/state/rstackctl/notify")).unwrap()
    {
        assert!(
            !std::fs::read_to_string(file.unwrap().path())
                .unwrap()
                .contains("s3cret")
        );
    }
    assert!(
        !world
            .with("RSTACKCTL_WEBHOOK_URL", SECRET)
            .fails(ONCE, 2, "usage")
            .to_string()
            .contains("s3cret")
    );
    World::new().fails(ONCE, 2, "usage");
}

#[test]
fn retry_after_outlasts_a_restart() {
    for answers in [
        &["429 Slow\r\nretry-after: 600"],
        &["503 Later\r\nretry-after: Fri, 31 Dec 2100 23:59:59 GMT"],
    ] {
        let (world, texts) = with_webhook(&World::new(), answers);
        world.fails(ONCE, 1, "io");
        assert!(
            world
                .fails(ONCE, 1, "io")
                .to_string()
                .contains("asked us to wait")
        );
        assert_eq!(texts.try_iter().count(), 1);
    }
}

#[test]
fn stored_text_is_no_mention_and_a_reason_is_not_sent() {
    let (world, texts) = with_webhook(&World::ready(), &[]);
    world.ok(&[
        "decisions",
        "add",
        "<!channel> @everyone `*now*` <http://x|y> &\nnext",
        "--run",
        RUN,
    ]);
    world.ok(&[
        "approvals",
        "request",
        "go-live",
        "--run",
        RUN,
        "--reason",
        "password=hunter2",
    ]);
    world.ok(ONCE);
    let sent: String = texts.try_iter().collect();
    assert!(
        sent.contains("&lt;!channel&gt; ＠everyone '*now*' &lt;http://x|y&gt; &amp;"),
        "{sent}"
    );
    assert!(sent.contains("go-live") && !sent.contains("hunter2"));
}

#[test]
fn left_running_it_retries_and_hears_of_what_arrives() {
    let (world, texts) = with_webhook(&World::new(), &["500 Oops"]);
    let mut running = world.spawn(&["notify"]);
    let next = || texts.recv_timeout(Duration::from_secs(60)).unwrap();
    assert_eq!(next(), next());
    world.ok(&["approvals", "request", "go-live", "--run", RUN]);
    assert!(next().contains("go-live"));
    running.kill().unwrap();
    running.wait().unwrap();
}

#[test]
fn a_flood_of_reminders_is_refused_and_covering_no_project_is_warned_of() {
    World::new().fails(&["notify", "--exec", LOG, "--remind", "0"], 2, "usage");
    assert!(
        World::empty().ok(&["notify", "--once", "--exec", LOG, "--all-projects"])["warnings"][0]
            .as_str()
            .unwrap()
            .contains("no project")
    );
}

#[test]
fn the_inbox_can_say_by_its_exit_code_that_something_is_open() {
    let world = World::new();
    assert_eq!(
        world.fails(&["inbox", "--exit-code"], 3, "not_ready")["items"][0]["artifact"],
        "plan.md"
    );
    world.fails(&["inbox", "--exit-code", "--limit", "0"], 3, "not_ready");
    world.ok(&["inbox", "--exit-code", "--filter", "decisions"]);
    world.approve("plan.md");
    world.ok(&["inbox", "--exit-code", "--filter", "approvals"]);
}

#[test]
fn a_webhook_is_never_sent_the_answer_to_a_decision() {
    let (world, texts) = with_webhook(&crate::decisions::undecided(), &[]);
    world.edit("@/decisions.json", |file| {
        let decision = &mut file["decisions"][0];
        decision["status"] = json!("resolved");
        decision["resolution"] = json!("Use the password hunter2");
        decision["resolved_by"] = json!("ben");
    });
    world.ok(ONCE);
    let sent: String = texts.try_iter().collect();
    assert!(sent.contains("Countersign or change the answer"), "{sent}");
    assert!(!sent.contains("hunter2"), "{sent}");
}

#[test]
fn each_service_gets_its_own_form_and_a_refusal_gives_the_servers_reason() {
    let world = World::plain();
    hold(&world, "rm -r <b> @all");
    let sent = |options: &[&str]| {
        let (world, texts) = with_webhook(&world, &[]);
        world.ok(&[ONCE, options].concat());
        texts.recv().unwrap()
    };
    let discords: Value = serde_json::from_str(&sent(&["--format", "discord"])).unwrap();
    assert!(
        discords["content"]
            .as_str()
            .unwrap()
            .contains("Let claude delete files")
            && discords["allowed_mentions"]["parse"] == json!([])
    );
    let [plain, detailed] = [
        &["--format", "text"][..],
        &["--format", "text", "--details"],
    ]
    .map(sent);
    assert!(
        plain.starts_with("Waiting in project: Let claude")
            && !plain.contains("rm -r")
            && detailed.contains("\nrm -r <b> @all\n"),
        "{detailed}"
    );
    let refusal = with_webhook(&world, &["404 Not Found"])
        .0
        .fails(ONCE, 1, "io")
        .to_string();
    assert!(
        refusal.contains("no_service") && !refusal.contains("s3cret"),
        "{refusal}"
    );
}

#[test]
fn a_proxy_is_chosen_by_the_urls_scheme_and_is_never_bypassed() {
    const CLOSED: &str = "127.0.0.1:1";
    for (variables, arrives) in [
        (&["HTTPS_PROXY"][..], true),
        (&["HTTP_PROXY"], false),
        (&["ALL_PROXY"], false),
        (&["HTTP_PROXY", "NO_PROXY"], true),
    ] {
        let (mut world, texts) = with_webhook(&World::new(), &[]);
        for name in variables {
            world = world.with(
                name,
                match *name {
                    "NO_PROXY" => "127.0.0.1".to_owned(),
                    "ALL_PROXY" => format!("socks5://{CLOSED}"),
                    _ => format!("http://{CLOSED}"),
                },
            );
        }
        assert_eq!(
            (world.json(ONCE).0 == 0, texts.try_recv().is_ok()),
            (arrives, arrives),
            "{variables:?}"
        );
    }
}
