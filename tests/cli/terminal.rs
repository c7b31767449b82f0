//! The prompts, in a real pseudo-terminal.

use std::fs::File;
use std::io::{Read, Write};

use rexpect::process::{PtyProcess, WaitStatus};
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::termios::{LocalModes, tcgetattr};
use serde_json::json;

use crate::calls::MARK;
use crate::hook::hold;
use crate::world::*;

const APPROVE: &[&str] = &["approvals", "approve", "plan.md"];
const DOWN: &str = "j";

/// It reads for itself, since rexpect's reader polls, and spins once the program has ended.
struct Terminal {
    process: PtyProcess,
    device: File,
    /// Up to the end of what was last looked for.
    screen: String,
    unseen: Vec<u8>,
}

impl Terminal {
    /// The shell turns echo on, as it is in any real terminal, and reports afterwards whether it
    /// still is.
    fn open(world: &World, args: &[&str]) -> Self {
        Self::of_size(world, "rows 24 cols 80", args)
    }

    fn of_size(world: &World, size: &str, args: &[&str]) -> Self {
        let mut shell = world.program("sh");
        let script = format!(
            r#"stty echo {size}; trap : INT; "$0" "$@"; code=$?; stty cols 80; stty -a; exit $code"#
        );
        shell.args(["-c", &script, PROGRAM]).args(args);
        let mut process = PtyProcess::new(shell).unwrap();
        process.set_kill_timeout(Some(5000));
        Self {
            device: process.get_file_handle().unwrap(),
            process,
            screen: String::new(),
            unseen: Vec::new(),
        }
    }

    /// False once the program has ended.
    #[track_caller]
    fn read_more(&mut self) -> bool {
        let minute = Timespec {
            tv_sec: 60,
            tv_nsec: 0,
        };
        let ready = poll(
            &mut [PollFd::new(&self.device, PollFlags::IN)],
            Some(&minute),
        );
        assert_ne!(ready, Ok(0), "nothing came after {}", self.take_all());
        let mut bytes = [0; 4096];
        let count = self.device.read(&mut bytes).unwrap_or(0);
        self.unseen.extend(&bytes[..count]);
        count > 0
    }

    fn take(&mut self, count: usize) {
        self.screen += &String::from_utf8_lossy(&self.unseen[..count]);
        self.unseen.drain(..count);
    }

    fn take_all(&mut self) -> String {
        self.take(self.unseen.len());
        self.screen.clone()
    }

    #[track_caller]
    fn sees(&mut self, text: &str) -> &mut Self {
        loop {
            if let Some(start) = memchr::memmem::find(&self.unseen, text.as_bytes()) {
                self.take(start + text.len());
                return self;
            }
            assert!(self.read_more(), "no {text:?} in {}", self.take_all());
        }
    }

    fn types(&mut self, keys: &str) -> &mut Self {
        // A hidden prompt is printed a moment before it turns the echo off, which drops what was
        // typed ahead.
        if ["Operator token", "Try again"]
            .iter()
            .any(|prompt| self.screen.ends_with(prompt))
        {
            let modes = || tcgetattr(&self.device).unwrap().local_modes;
            eventually(|| (!modes().contains(LocalModes::ECHO)).then_some(()));
        }
        self.device.write_all(keys.as_bytes()).unwrap();
        self
    }

    #[track_caller]
    fn ends(&mut self, code: i32) -> String {
        while self.read_more() {}
        let screen = self.take_all();
        let status = self.process.wait().unwrap();
        assert!(
            matches!(status, WaitStatus::Exited(_, actual) if actual == code),
            "{screen}"
        );
        assert!(screen.contains(" echo "), "echo was left off: {screen}");
        screen
    }
}

#[test]
fn yes_approves_under_the_persons_own_name() {
    let world = World::unenrolled();
    Terminal::open(&world, APPROVE)
        .sees("Lend the drill.")
        .sees("Approve plan.md as someone? [y/N]")
        .types("y\n")
        .ends(0);
    assert_eq!(
        json!([
            world.records()[0]["approver"],
            world.records()[0]["actor"]["tokenVerified"]
        ]),
        json!(["someone", false])
    );
}

#[test]
fn anything_but_yes_changes_nothing() {
    let world = World::new();
    let before = world.files(".");
    for (keys, code) in [("n\n", 1), ("\n", 1), ("no way\n", 1), ("\x03", 130)] {
        Terminal::open(&world, APPROVE)
            .sees("[y/N]")
            .types(keys)
            .ends(code);
    }
    Terminal::open(&world.without(TOKEN), APPROVE)
        .sees("Operator token")
        .types("\x03")
        .ends(130);
    Terminal::open(&world, &APPROVE[..2])
        .sees("Which request")
        .types("\x03")
        .ends(130);
    assert_eq!(world.files("."), before);
}

#[test]
fn the_token_is_asked_for_hidden_and_decides_the_name() {
    let world = World::new().with(TOKEN, "the Hub's token");
    Terminal::open(&world, APPROVE)
        .sees("Operator token")
        .types("wrong\n")
        .ends(4);
    let mut terminal = Terminal::open(&world, APPROVE);
    terminal
        .sees("warning:")
        .sees("Operator token")
        .types(&format!("{}\n", world.token("ben")));
    assert!(
        !terminal
            .sees("as ben? [y/N]")
            .types("yes\n")
            .ends(0)
            .contains("rsk_")
    );
    assert_eq!(
        json!([
            world.records()[0]["approver"],
            world.records()[0]["actor"]["tokenVerified"]
        ]),
        json!(["ben", true])
    );
}

#[test]
fn what_changes_while_the_prompt_is_open_is_not_approved() {
    type Meanwhile = fn(&World);
    let changes: [(Meanwhile, i32); 3] = [
        (|world| world.write("@/plan.md", "Sell everything"), 6),
        (
            |world| world.add_record(record("app-1", "plan.md", "REJECTED", EARLY)),
            6,
        ),
        (
            |world| {
                drop(
                    world
                        .acting_as("ben")
                        .ok(&["operators", "remove", "ada", "--yes"]),
                )
            },
            4,
        ),
    ];
    for (change, code) in changes {
        let world = World::new();
        let mut terminal = Terminal::open(&world, APPROVE);
        terminal.sees("[y/N]");
        assert!(!world.files(".").keys().any(|name| name.ends_with(".lock")));
        change(&world);
        terminal.types("y\n").ends(code);
        assert!(!world.read("@/approvals.json").contains("APPROVED"));
    }
}

#[test]
fn a_policy_can_require_a_token_for_approving_but_not_for_rejecting() {
    let world = World::unenrolled();
    world.put(
        ".rstack/policy.json",
        &json!({ "approvals": { "require_authenticated_principal": true } }),
    );
    Terminal::open(&world, APPROVE)
        .sees("authenticated principal")
        .ends(4);
    Terminal::open(&world, &["approvals", "reject", "plan.md"])
        .sees("[y/N]")
        .types("y\n")
        .ends(0);
    Terminal::open(&world, &["operators", "add", "ada"])
        .sees("[y/N]")
        .types("y\n")
        .sees("rsk_")
        .ends(0);
}

#[test]
fn a_target_that_is_left_out_is_picked() {
    let world = crate::decisions::undecided();
    let mut terminal = Terminal::open(&world, &["decisions", "resolve"]);
    terminal
        .sees("Which decision")
        .types("\n")
        .sees("Type an answer")
        .types(DOWN)
        .types("\n")
        .sees("[y/N]")
        .types("y\n")
        .ends(0);
    assert_eq!(
        world.get("@/decisions.json")["decisions"][0]["resolution"],
        "Cordless"
    );
}

#[test]
fn long_content_goes_through_the_pager() {
    let world = World::new()
        .with("TERM", "xterm")
        .with("PAGER", "sed s/^/paged:/");
    assert!(
        !Terminal::open(&world, &["approvals", "show", "plan.md"])
            .ends(0)
            .contains("paged:")
    );
    world.write("@/plan.md", "line\n".repeat(50));
    Terminal::open(&world, APPROVE)
        .sees("paged:")
        .sees("Status")
        .sees("[y/N]")
        .types("y\n")
        .ends(0);
}

#[test]
fn colour_is_for_terminals_that_want_it() {
    let world = World::ready().with("TERM", "xterm").with("PAGER", "");
    world.write("@/plan.md", "# Plan\n\nSell the drill.\n");
    assert!(
        Terminal::open(&world, &["approvals", "show", "plan.md"])
            .ends(0)
            .contains("\x1b[32m+Sell the drill.")
    );
    assert!(
        !Terminal::open(&world.with("NO_COLOR", "1"), &["inbox"])
            .ends(0)
            .contains('\x1b')
    );
    assert!(world.run(&["inbox"]).stdout.is_ascii());
}

#[test]
fn review_walks_the_inbox_and_asks_for_the_token_once() {
    let world = World::demo().without(TOKEN);
    let mut terminal = Terminal::open(&world, &["review"]);
    terminal
        .sees("Allow one more attempt")
        .sees("Quit")
        .types("a");
    terminal
        .sees("Operator token")
        .types("wrong\n")
        .sees("Try again")
        .types(&format!("{}\n", world.token("ada")))
        .sees("[y/N]")
        .types("y\n")
        .sees("next: the agent");
    terminal
        .sees("Approve plan.md")
        .sees("Quit")
        .types("r")
        .sees("Why is it rejected")
        .types("Too dear\n")
        .sees("[y/N]")
        .types("y\n")
        .sees("Reject plan.md in gift-cards as ada? [y/N]")
        .types("y\n");
    terminal
        .sees("How do staff sign in?")
        .sees("Quit")
        .types("2")
        .sees("Resolve DEC-001")
        .types("y\n");
    terminal
        .sees("Approve release-readiness.json")
        .sees("Quit")
        .types("\ns");
    let screen = terminal
        .sees("Quit")
        .types("q")
        .sees("You answered 3 items")
        .ends(0);
    assert!(!screen.contains("error:"));
    assert_eq!(world.inbox().len(), 6);
    assert!(
        world
            .read(".rstack/runs/2026-01-05T09-20-00-000Z-staff-login/tasks.json")
            .contains("SAML")
    );
    assert_eq!(
        world.ok(&["decisions", "log"])["decisions"][0]["resolution"],
        "SAML"
    );
    assert_eq!(
        world.ok(&["approvals", "show", "plan.md", "--run", "gift"])["approval"]["comment"],
        "Too dear"
    );
    world.fails(&["review"], 2, "usage");
}

#[test]
fn review_offers_to_send_the_work_behind_a_rejected_gate_back() {
    let world = crate::rework::at_the_requirements();
    Terminal::open(&world, &["review"])
        .sees("Quit")
        .types("r")
        .sees("Why is it rejected")
        .types("No refunds\n")
        .sees("[2] 02-requirements")
        .types("2")
        .sees("[y/N]")
        .types("y\n")
        .sees("02-requirements will be done again")
        .sees("Nothing waits")
        .ends(0);
    assert!(
        crate::tell::task(&world)["description"]
            .as_str()
            .unwrap()
            .ends_with("No refunds")
    );
}

#[test]
fn review_shows_a_file_again_if_it_changed_while_it_was_being_read() {
    let world = World::new();
    let mut terminal = Terminal::open(&world, &["review"]);
    terminal.sees("Quit");
    world.write("@/plan.md", "Sell everything");
    terminal
        .types("j\n")
        .sees("Sell everything")
        .sees("changed while you were reading")
        .sees("[y/N]")
        .types("n\n")
        .sees("Quit")
        .types("q")
        .ends(0);
    assert_eq!(world.records().len(), 0);
}

#[test]
fn a_pager_keeps_its_stderr_and_an_interrupt_is_its_own() {
    let world = World::new().with("TERM", "xterm");
    world.write("@/plan.md", "line\n".repeat(50));
    let show = ["approvals", "show", "plan.md"];
    Terminal::open(&world.with("PAGER", "cat >&2"), &show)
        .sees("line")
        .ends(0);
    let pager =
        "trap 'echo interrupted; exit' INT; cat >/dev/null; echo paging; read key </dev/tty";
    Terminal::open(&world.with("PAGER", pager), APPROVE)
        .sees("paging")
        .types("\x03")
        .sees("interrupted")
        .sees("[y/N]")
        .types("n\n")
        .ends(1);
}

#[test]
fn no_size_of_terminal_is_too_small() {
    let world = World::demo().with("TERM", "xterm").with("PAGER", "");
    for size in ["rows 0 cols 0", "rows 1 cols 1", "rows 2 cols 7"] {
        for args in [
            &["inbox"][..],
            &["doctor"],
            &["approvals", "show", "plan.md", "--run", "gift"],
        ] {
            Terminal::of_size(&world, size, args).ends(if args == ["doctor"] { 3 } else { 0 });
        }
        Terminal::of_size(&world, size, &["review"])
            .sees("Quit")
            .types("q")
            .ends(0);
    }
}

#[test]
fn init_offers_the_first_operator_and_then_shuts_out_the_agents_tool() {
    for (world, answer, is_shut_out) in [
        (World::empty(), None, true),
        (World::unenrolled(), Some("y\n"), true),
        (World::unenrolled(), Some("n\n"), false),
    ] {
        let mut terminal = Terminal::open(&world, &["init"]);
        terminal
            .sees("Set this up")
            .sees("[y/N]")
            .types("y\n")
            .sees("first operator now? [y/N]")
            .types("y\n");
        terminal
            .sees("Their name")
            .types("ada\n")
            .sees("Enrol ada? [y/N]")
            .types("y\n")
            .sees("rsk_");
        if let Some(answer) = answer {
            terminal
                .sees("Shut out sdlc_approve as ada? [y/N]")
                .types(answer);
        }
        terminal.sees("Set up").ends(0);
        assert_eq!(
            world.get(".rstack/policy.json")["approvals"]["require_authenticated_principal"]
                == true,
            is_shut_out
        );
        assert_eq!(world.ok(&["operators"])["operators"][0]["name"], "ada");
    }
}

#[test]
fn a_watching_review_presents_what_arrives_in_any_project_and_ignores_keys_typed_meanwhile() {
    let world = World::ready();
    let other = World::ready();
    let registry = world.outside().join("registry");
    std::fs::create_dir(&registry).unwrap();
    std::fs::write(
        registry.join("known-projects.json"),
        json!([other.root]).to_string(),
    )
    .unwrap();
    let mut terminal = Terminal::open(
        &world.with("RSTACK_REGISTRY_DIR", registry).without(TOKEN),
        &["review", "--watch", "--all-projects"],
    );
    terminal.sees("Waiting for the next item").types("r");
    for project in [&other, &world] {
        project.ok(&["approvals", "request", "go-live", "--run", RUN]);
        terminal
            .sees(project.root.to_str().unwrap())
            .sees("Quit")
            .types("a")
            .sees("Operator token")
            .types(&format!("{}\n", project.token("ada")));
        terminal
            .sees("[y/N]")
            .types("y\n")
            .sees("Waiting for the next item");
        assert_eq!(project.status_of("go-live"), "approved");
    }
    terminal.types("\x03").ends(130);
}

#[test]
fn one_key_answers_a_call_that_arrives_while_review_watches() {
    let world = World::plain();
    let mut terminal = Terminal::open(&world, &["review", "--watch"]);
    terminal.sees("Waiting for the next item");
    let (child, _) = world.waiter(&[], MARK);
    terminal
        .sees("sh -c 'echo ran >> marks'")
        .sees("What now")
        .types("a")
        .sees("approved");
    assert_eq!((finish(child).code, world.marks()), (0, 1));
    let (child, id) = world.waiter(&[], MARK);
    terminal.sees("What now");
    world.answer("reject", &id, &[]);
    assert_eq!(finish(child).code, 125);
    terminal.sees("It no longer waits").types("\x03");
    terminal.ends(130);
}

#[test]
fn enter_skips_nothing_a_new_call_rings_and_a_skipped_one_is_said_to_block() {
    let world = World::plain();
    let (first, _) = world.waiter(&["--approvals", "2"], MARK);
    let mut terminal = Terminal::open(&world, &["review", "--watch"]);
    terminal.sees("What now").types("\n");
    let (second, _) = world.waiter(&[], &["--", "true"]);
    terminal.sees("\x07").types("a").sees("1 of 2 still needed");
    // The first is not offered again to the person who has just approved it.
    terminal.sees("Run true").sees("What now").types("s");
    terminal
        .sees("Still blocked: 1 item that you skipped")
        .types("\x03")
        .ends(130);
    for mut child in [first, second] {
        child.kill().unwrap();
        finish(child);
    }
}

#[test]
fn the_part_that_matched_is_on_the_first_screen_and_beside_the_question() {
    let world = World::plain();
    let script = format!(
        "{}rm -rf data\n{}",
        "echo a harmless line that is long enough to wrap\n".repeat(32),
        "ls\n".repeat(40)
    );
    let id = hold(&world, &script);
    for size in ["rows 24 cols 80", "rows 24 cols 40"] {
        let shown = Terminal::of_size(
            &world.with("PAGER", "cat"),
            size,
            &["approvals", "show", &id],
        )
        .ends(0);
        let first = Vec::from_iter(shown.lines().take(8)).join("\n");
        assert!(
            first.contains("Held for line 33:") && first.contains("rm -rf data"),
            "{shown}"
        );

        let mut terminal = Terminal::of_size(&world.with("PAGER", "cat"), size, &["review"]);
        terminal.sees("What now");
        assert!(
            terminal
                .screen
                .lines()
                .rev()
                .take(24)
                .any(|line| line.contains("rm -rf data")),
            "{}",
            terminal.screen
        );
        terminal
            .types("r")
            .sees("Why is it rejected")
            .types("\x03")
            .ends(130);
    }
}

#[test]
fn a_wrap_is_not_drawn_as_a_line_break() {
    let world = World::plain().with("NO_COLOR", "1");
    let comment = format!("rm -r a # {}", "x".repeat(27));
    for (script, row) in [
        (format!("{comment} reboot"), "x␣\r\n↪ reboot"),
        (format!("{comment}\nreboot"), "x\r\n│ reboot"),
    ] {
        let id = hold(&world, &script);
        let shown =
            Terminal::of_size(&world, "rows 99 cols 40", &["approvals", "show", &id]).ends(0);
        assert!(shown.contains(row), "{shown}");
    }
}

#[test]
fn every_command_that_the_demo_suggests_works_as_pasted() {
    let world = World::empty().with("RSTACKCTL_PAGER", "");
    let demo = world.ok(&["demo", "."]);
    let world = world.with(
        "RSTACK_APPROVAL_TOKEN_FILE",
        demo["token_files"][0].as_str().unwrap(),
    );
    for command in demo["next"].as_array().unwrap() {
        let words = Vec::from_iter(command.as_str().unwrap().split(' ').skip(1));
        let mut terminal = Terminal::open(&world, &words);
        if words == ["review"] {
            terminal.sees("[q]").types("q");
        } else if words.contains(&"approve") || words.contains(&"restore") {
            terminal.sees("[y/N]").types("y\n");
        }
        terminal.ends(0);
    }
}

#[test]
fn init_offers_the_cockpit_to_a_project_with_runs() {
    let world = World::new();
    world.put(".rstack/policy.json", &json!({ "managers": ["ada"] }));
    world.ok(&["init", "--yes"]);
    for (answer, is_enabled) in [("n\n", false), ("y\n", true)] {
        Terminal::open(&world, &["init"])
            .sees("Switch the cockpit on as ada? [y/N]")
            .types(answer)
            .ends(0);
        assert_eq!(world.ok(&["cockpit", "status"])["enabled"], is_enabled);
    }
    assert_eq!(world.get(".rstack/policy.json")["managers"], json!(["ada"]));
}

#[test]
fn a_rejection_that_loses_a_race_says_that_the_gate_has_opened() {
    for more in [&[][..], &["--amend"]] {
        let world = World::new();
        let mut terminal = Terminal::open(
            &world,
            &[&["approvals", "reject", "plan.md"], more].concat(),
        );
        terminal.sees("[y/N]");
        world.acting_as("ben").approve("plan.md");
        let screen = terminal.types("y\n").ends(6);
        assert!(
            screen.contains("approved by ben")
                || screen.contains("is now approved: ben answered first"),
            "{screen}"
        );
    }
}

#[test]
fn review_pages_only_on_request_names_the_run_and_lets_escape_cancel() {
    let world = World::new()
        .with("TERM", "xterm")
        .with("PAGER", "sed s/^/paged:/");
    world.write("@/plan.md", "line\n".repeat(50));
    let mut terminal = Terminal::open(&world, &["review"]);
    assert!(!terminal.sees("What now (").screen.contains("paged:"));
    terminal
        .types("v")
        .sees("paged:")
        .sees("SHA-256")
        .sees("What now")
        .types("r");
    terminal
        .sees("Esc cancels")
        .types("No\x7f")
        .types("\x1b")
        .sees("nothing was changed");
    terminal.sees("What now").types("q").ends(0);
    assert_eq!(world.status_of("plan.md"), "pending");
}

#[test]
fn review_counts_what_arrives_sees_a_caller_go_and_offers_a_skipped_call_that_is_tried_again() {
    let world = World::plain();
    let (mut first, _) = world.waiter(&[], MARK);
    let mut terminal = Terminal::open(&world, &["review", "--watch"]);
    terminal.sees("its caller waits): ");
    let (mut second, id) = world.waiter(&[], &["--", "true"]);
    terminal.sees("its caller waits; 1 more to review");
    first.kill().unwrap();
    finish(first);
    terminal.sees("(project; 1 more to review)").types("s");
    terminal
        .sees(&id)
        .sees("What now")
        .types("s")
        .sees("Still blocked");
    second.kill().unwrap();
    finish(second);
    let again = world.spawn(&["exec", "--", "true"]);
    terminal
        .sees(&id)
        .sees("What now")
        .types("a")
        .sees("Waiting for the next")
        .types("\x03")
        .ends(130);
    assert_eq!(finish(again).code, 0);
}

#[test]
fn one_key_shows_and_then_writes_an_exception_that_frees_only_that_command() {
    let world = World::guarded();
    world.write(
        "../.config/rstackctl/rules.toml",
        "# Mine.\ntrust_undo = false",
    );
    let command = "git push --force origin wip";
    assert_eq!(world.agent_tries(command).0, "deny");
    let mut terminal = Terminal::open(&world, &["review"]);
    terminal
        .sees("What now")
        .types("e")
        .sees(&format!("exactly = \"{command}\""))
        .sees("[y/N]")
        .types("n\n");
    assert!(
        !world
            .read("../.config/rstackctl/rules.toml")
            .contains("exception")
    );
    terminal
        .sees("What now")
        .types("e")
        .sees("[y/N]")
        .types("y\n")
        .sees("The exception is added")
        .ends(0);
    assert!(
        world
            .read("../.config/rstackctl/rules.toml")
            .starts_with("# Mine.\ntrust_undo = false\n\n[[exception]]")
    );
    let verdict = |command: &str| world.ok(&["--user", "hook", "test", command])["here"].clone();
    let others = [
        command,
        "git push --force origin wip main",
        "git push --force origin main",
        "git -C / push --force origin wip",
    ];
    assert_eq!(others.map(verdict), ["pass", "ask", "ask", "ask"]);
}

#[test]
fn a_call_whose_end_was_not_seen_is_not_approved_by_one_key() {
    let world = World::plain();
    let id = hold(&world, &format!("{}rm -r logs", "echo one\n".repeat(30)));
    let mut terminal = Terminal::open(&world, &["review"]);
    terminal
        .sees("What now")
        .types("a")
        .sees("You have seen only the start")
        .types("n\n");
    terminal
        .sees("What now")
        .types("v")
        .sees("The whole call")
        .sees("What now")
        .types("a")
        .ends(0);
    assert_eq!(world.show(&id)["approval"]["status"], "approved");
}
