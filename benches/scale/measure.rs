//! Timing whole commands, and reading their peak memory.

use std::io;
use std::process::{Command, Stdio};
use std::time::Instant;

use nix::sys::resource::{UsageWho, getrusage};

/// With this first argument the benchmark runs one command and prints its peak memory. Only a
/// parent can read that.
pub const PEAK_MEMORY: &str = "--peak-memory";
const ROUNDS: usize = 15;

/// Makes the commands for one round, doing any untimed set-up first.
pub type Work<'a> = &'a dyn Fn() -> io::Result<Vec<Command>>;

/// The median milliseconds of each piece of work. They take turns, so that all meet the same
/// machine.
pub fn race<const N: usize>(works: [Work; N]) -> io::Result<[f64; N]> {
    let mut times = [const { Vec::new() }; N];
    for _ in 0..=ROUNDS {
        for (work, times) in works.iter().zip(&mut times) {
            times.push(time(work()?)?);
        }
    }
    Ok(times.map(|mut times| {
        // The first round only warms the page cache.
        times.remove(0);
        median(times)
    }))
}

pub fn median(mut times: Vec<f64>) -> f64 {
    times.sort_by(f64::total_cmp);
    times[times.len() / 2]
}

pub fn time(commands: Vec<Command>) -> io::Result<f64> {
    let started = Instant::now();
    commands.into_iter().try_for_each(succeed)?;
    Ok(started.elapsed().as_secs_f64() * 1000.0)
}

/// In MiB, with at most 256 open files.
pub fn peak_memory(command: &Command) -> io::Result<f64> {
    let mut parent = Command::new("sh");
    parent
        .args(["-c", r#"ulimit -n 256 && exec "$@""#, "sh"])
        .arg(std::env::current_exe()?)
        .arg(PEAK_MEMORY);
    parent.arg(command.get_program()).args(command.get_args());
    parent.envs(
        command
            .get_envs()
            .filter_map(|(name, value)| Some((name, value?))),
    );
    String::from_utf8_lossy(&parent.stderr(Stdio::inherit()).output()?.stdout)
        .trim()
        .parse()
        .map_err(io::Error::other)
}

pub fn peak_memory_of_child(words: &[String]) -> io::Result<f64> {
    let mut command = Command::new(&words[0]);
    command.args(&words[1..]);
    succeed(command)?;
    let units_per_mib = if cfg!(target_os = "macos") {
        1 << 20
    } else {
        1 << 10
    };
    Ok(getrusage(UsageWho::RUSAGE_CHILDREN)?.max_rss() as f64 / f64::from(units_per_mib))
}

fn succeed(mut command: Command) -> io::Result<()> {
    match command
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .status()?
    {
        // 124 is how `exec` says that it has asked.
        status if status.success() || status.code() == Some(124) => Ok(()),
        status => Err(io::Error::other(format!(
            "{:?} ended with {status}",
            command.get_args().take(6).collect::<Vec<_>>()
        ))),
    }
}
