//! Showing a release's diff, and how soon a waiting run hears of an answer.

use std::io::{self, BufRead, BufReader};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use std::{fs, thread};

use crate::measure::{self, median, race};
use crate::{Project, project, report};

pub fn all() -> io::Result<()> {
    showing()?;
    waiting()
}

fn showing() -> io::Result<()> {
    let project = Project::new(5, 200, 0)?;
    let git = |arguments: &[&str]| {
        let mut git = Command::new("git");
        git.current_dir(project.root())
            .env("GIT_COMMITTER_DATE", "2025-01-01T00:00:00Z")
            .args(["-c", "user.name=a", "-c", "user.email=a@example.org"])
            .args(arguments);
        git
    };
    let write = |file: usize, edit: &str| {
        let folder = project.root().join(format!("src/{}", file / 100));
        let lines = (0..30).map(|line| {
            format!(
                "let value_{line} = compute({file}, {line});{}",
                if line == 15 { edit } else { "" }
            )
        });
        fs::create_dir_all(&folder)
            .and_then(|()| project::write_lines(&folder.join(format!("{file}.js")), lines))
    };
    (0..10_000).try_for_each(|file| write(file, ""))?;
    fs::write(project.root().join(".gitignore"), ".rstack\n")?;
    // Git reads a file again if it is as new as the index.
    thread::sleep(Duration::from_secs(2));
    measure::time(vec![
        git(&["init"]),
        git(&["add", "."]),
        git(&["commit", "-m", "Start"]),
    ])?;
    (0..10_000)
        .step_by(20)
        .try_for_each(|file| write(file, " // changed"))?;
    let [diff, ours] = race([&|| Ok(vec![git(&["diff", "HEAD"])]), &|| {
        project.once(&[
            "approvals",
            "show",
            "release-readiness.json",
            "--run",
            "load-00004",
        ])
    }])?;
    report(
        "Showing a release of 10,000 files, 500 of them changed",
        &format!(
            "{ours:.0} ms, {:.1} × `git diff` ({diff:.0} ms)",
            ours / diff
        ),
        "3 ×",
        ours <= 3.0 * diff,
    )
}

fn waiting() -> io::Result<()> {
    let project = Project::new(300, 200, 0)?;
    let mut times = Vec::new();
    for run in (0..300).step_by(20).map(project::run_id) {
        let mut waiter = project
            .command(&["runs", "wait", &run])
            .stdout(Stdio::piped())
            .spawn()?;
        thread::sleep(Duration::from_millis(300));
        measure::time(project.once(&[
            "approvals",
            "approve",
            "plan.md",
            "--run",
            &run,
            "--yes",
        ])?)?;
        let answered = Instant::now();
        BufReader::new(waiter.stdout.take().ok_or(io::ErrorKind::BrokenPipe)?).skip_until(b'\n')?;
        times.push(answered.elapsed().as_secs_f64() * 1000.0);
        waiter.wait()?;
    }
    let worst = times.iter().copied().fold(0.0, f64::max);
    report(
        "From the end of `approve` to the words of `runs wait`",
        &format!("{:.0} ms, and {worst:.0} ms at worst", median(times)),
        "100 ms",
        worst <= 100.0,
    )
}
