//! Sixteen callers of several commits race for one line on a bare remote, with kills and rejections.
//!
//! A round is one caller's attempt. `LINE_ROUNDS` and `LINE_SEED` choose a longer or another race.

use std::collections::{HashMap, HashSet};
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use crate::remote::Team;
use crate::world::*;

const CALLERS: usize = 16;
const COMMITS: usize = 4;

fn setting(name: &str, default: usize) -> usize {
    std::env::var(name).map_or(default, |text| text.parse().unwrap())
}

/// One attempt, and how it ended. The command notes its start and its end under the round's number.
fn attempt(
    team: &Team,
    job: &World,
    round: usize,
    requests: &Mutex<HashMap<String, String>>,
) -> String {
    let dice = hex::decode(sha256(format!("{} {round}", setting("LINE_SEED", 1)))).unwrap();
    job.sh(&format!(
        "git checkout -q main~{}",
        usize::from(dice[0]) % COMMITS
    ));
    let script = format!(
        "echo start {round} >> {0}; sleep 0.2; echo end {round} >> {0}",
        team.desk.outside().join("runs").display()
    );
    let command = ["--", "sh", "-c", &script];
    let again: &[&str] = if dice[1] % 4 > 0 { &["--again"] } else { &[] };
    let (code, asked) = job.try_exec(&[&["--title", "Production"], again].concat(), &command);
    if code != 124 {
        return format!("refused on asking: {}", asked["error"]["code"]);
    }
    let id = asked["approval"]["ref"].as_str().unwrap();
    requests
        .lock()
        .unwrap()
        .insert(round.to_string(), id.to_owned());
    let verb = if dice[2] % 16 == 0 {
        "reject"
    } else {
        "approve"
    };
    team.desk
        .signing_as("ada")
        .run(&["approvals", verb, id, "--yes"]);

    // Two processes run the same call, so that each could spend the one approval.
    let exec = [
        &["exec", "--title", "Production", "--timeout", "2s"],
        &command[..],
    ]
    .concat();
    let mut children =
        Vec::from_iter((0..1 + usize::from(dice[3] % 4 == 0)).map(|_| job.spawn(&exec)));
    let is_killed = dice[4] % 4 == 0;
    if is_killed {
        let has_started = || {
            team.desk
                .read("../outside/runs")
                .contains(&format!("start {round}\n"))
        };
        // Half of the kills come at any moment, and half while the command runs.
        std::thread::sleep(Duration::from_millis(
            u64::from(dice[5]) * 8 * u64::from(dice[6] % 2),
        ));
        eventually(|| {
            (dice[6] % 2 == 1 || has_started() || children[0].try_wait().unwrap().is_some())
                .then_some(())
        });
        children[0].kill().unwrap();
    }
    // The pipes close only once a command that outlived its caller has ended.
    let codes = sorted_codes(children);
    if is_killed {
        team.silence(id);
    }
    format!("{verb}: {codes:?}")
}

#[test]
fn no_two_overlap_none_runs_twice_and_none_runs_after_a_later_one() {
    let team = Team::new();
    team.desk.sh(&format!("cd ../outside/first; for n in $(seq {COMMITS}); do git -c user.name=a -c user.email=a@b commit -q --allow-empty -m $n; done; git push -q ../shop.git main"));
    let (next_round, rounds) = (AtomicUsize::new(0), setting("LINE_ROUNDS", 32));
    let (requests, endings) = (
        Mutex::default(),
        Mutex::new(HashMap::<String, usize>::new()),
    );
    std::thread::scope(|scope| {
        for _ in 0..CALLERS {
            scope.spawn(|| {
                let job = team.job();
                while let round = next_round.fetch_add(1, Ordering::Relaxed)
                    && round < rounds
                {
                    let ending = attempt(&team, &job, round, &requests);
                    *endings.lock().unwrap().entry(ending).or_default() += 1;
                }
            });
        }
    });
    // However the race went, the line is not stuck.
    let (job, last) = (team.job(), ["--title", "Production", "--again"]);
    team.silence("");
    team.approve("ada", &job.ask(&last, &["--", "true"]));
    assert_eq!(job.try_exec(&last, &["--", "true"]).0, 0);

    let (runs, requests) = (
        team.desk.read("../outside/runs"),
        requests.into_inner().unwrap(),
    );
    let calls = team.in_remote("git for-each-ref --format='%(objectname):call.jsonl' refs/rstackctl | git cat-file --batch");
    let number_of = |id: &str| {
        let request = calls
            .lines()
            .find(|line| {
                line.starts_with("{\"version\":4,\"call\"") && sha256(line).starts_with(id)
            })
            .unwrap();
        serde_json::from_str::<serde_json::Value>(request).unwrap()["ticket"]["number"]
            .as_u64()
            .unwrap()
    };
    let (mut seen, mut before) = (HashSet::new(), (0, 0));
    for pair in Vec::from_iter(runs.lines()).chunks(2) {
        let round = pair[0].strip_prefix("start ").unwrap();
        assert_eq!(pair[1], format!("end {round}"), "two overlapped");
        assert!(seen.insert(round), "round {round} ran twice");
        let (id, shown) = (&requests[round], team.desk.show(&requests[round]));
        let age = job
            .sh(&format!(
                "git rev-list --count {}",
                shown["call"]["commit"].as_str().unwrap()
            ))
            .parse::<u64>()
            .unwrap();
        assert!(
            number_of(id) > before.0,
            "round {round} ran after a later request"
        );
        assert!(
            age >= before.1 || shown["goes_back"] == true,
            "round {round} went back unannounced"
        );
        assert!(
            shown["approval"]["status"] == "consumed"
                && shown["history"]
                    .as_array()
                    .unwrap()
                    .iter()
                    .all(|answer| answer["status"] == "APPROVED")
        );
        before = (number_of(id), age);
    }
    assert_eq!(
        team.desk
            .ok(&["audit", "verify", "--signers", &team.signers])["findings"],
        serde_json::json!([])
    );
    let summary = format!(
        "{rounds} rounds, of which {} ran: {:#?}\n",
        seen.len(),
        endings.into_inner().unwrap()
    );
    std::fs::write(
        std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join("line-race.txt"),
        summary,
    )
    .unwrap();
}
