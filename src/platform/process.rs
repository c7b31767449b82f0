//! Running another program so that it never outlives us or its time.

use std::fs::File;
use std::io::{self, Write};
use std::os::unix::process::CommandExt;
use std::process::{Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

/// Leads the program's process group. Its input closes when we die, however we die. It then asks
/// the group to stop, and after three seconds makes it.
const WATCHDOG: &str = r#"trap '' TERM HUP INT
read program; read nothing
kill -TERM 0
tenths=0
while [ $tenths -lt 30 ] && kill -0 "$program"; do sleep 0.1; tenths=$((tenths + 1)); done
kill -KILL 0"#;

/// Run a program to its end. Past the limit it is stopped with all it started, which gives `None`.
///
/// `held` stays open, with any `flock` on it, for as long as the program may be running.
pub fn run_within(
    command: &mut Command,
    limit: Duration,
    held: Option<File>,
) -> io::Result<Option<ExitStatus>> {
    let mut watchdog = Command::new("/bin/sh")
        .args(["-c", WATCHDOG])
        .env_clear()
        .env("PATH", "/usr/bin:/bin")
        .stdin(Stdio::piped())
        .stdout(held.map_or_else(Stdio::null, Stdio::from))
        .stderr(Stdio::null())
        .process_group(0)
        .spawn()?;
    let mut lifeline = watchdog.stdin.take().expect("its input is piped");
    command.process_group(watchdog.id().cast_signed());
    let watch = || {
        let mut child = command.spawn()?;
        writeln!(lifeline, "{}", child.id())?;
        let started = Instant::now();
        while started.elapsed() < limit {
            if let Some(status) = child.try_wait()? {
                watchdog.kill()?;
                return Ok(Some(status));
            }
            std::thread::sleep(Duration::from_millis(2));
        }
        drop(lifeline);
        child.wait().map(|_| None)
    };
    let status = watch();
    watchdog.wait()?;
    status
}

/// Wait for a program that shares our terminal, and so may ask for a passphrase. Past the limit it
/// is killed.
pub fn wait_within(
    mut child: std::process::Child,
    limit: Duration,
) -> io::Result<Option<ExitStatus>> {
    let started = Instant::now();
    while started.elapsed() < limit {
        if let Some(status) = child.try_wait()? {
            return Ok(Some(status));
        }
        std::thread::sleep(
            (started.elapsed() / 8).clamp(Duration::from_micros(500), Duration::from_millis(50)),
        );
    }
    child.kill()?;
    child.wait().map(|_| None)
}

/// As for a script with no `#!` line.
pub fn is_unknown_format(error: &io::Error) -> bool {
    rustix::io::Errno::from_io_error(error) == Some(rustix::io::Errno::NOEXEC)
}
