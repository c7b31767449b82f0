//! Every call that is particular to Linux and macOS.

use std::fs::{self, File, Metadata, OpenOptions};
use std::io;
pub use std::os::unix::fs::symlink;
use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Command, ExitStatus};
use std::sync::Once;
use std::sync::atomic::{AtomicI32, Ordering};
use std::time::{Duration, Instant};

use rustix::fs::{Access, CWD, OFlags, RenameFlags};
use rustix::process::{Pid, Signal};
use rustix::termios::{self, OptionalActions, QueueSelector};
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM, SIGWINCH};

/// The process group of the child that [`run_within`] is waiting for, or 0.
static CHILD_GROUP: AtomicI32 = AtomicI32::new(0);

/// Open for reading. A FIFO opens at once, so that the caller can refuse it.
pub fn open_to_read(path: &Path) -> io::Result<File> {
    with_flags(OFlags::NONBLOCK).read(true).open(path)
}

/// Open or create for appending, never through a symlink.
pub fn open_to_append(path: &Path) -> io::Result<File> {
    let mut options = with_flags(OFlags::NONBLOCK | OFlags::NOFOLLOW);
    options.read(true).append(true).create(true).open(path)
}

/// Create a new file that only its owner can read.
pub fn create_private(path: &Path) -> io::Result<File> {
    let mut options = OpenOptions::new();
    options.write(true).create_new(true).mode(0o600).open(path)
}

fn with_flags(flags: OFlags) -> OpenOptions {
    let mut options = OpenOptions::new();
    options.custom_flags(flags.bits().cast_signed());
    options
}

/// Give a replacement the mode and, where allowed, the owner of the file it replaces.
pub fn inherit(file: &File, from: &Metadata) -> io::Result<()> {
    // Only root may give a file away; anyone else may still keep its group.
    let _ = std::os::unix::fs::fchown(file, Some(from.uid()), Some(from.gid()))
        .or_else(|_| std::os::unix::fs::fchown(file, None, Some(from.gid())));
    file.set_permissions(from.permissions())
}

pub fn check_writable(path: &Path) -> io::Result<()> {
    Ok(rustix::fs::access(path, Access::WRITE_OK)?)
}

pub fn is_executable(path: &Path) -> bool {
    path.is_file() && rustix::fs::access(path, Access::EXEC_OK).is_ok()
}

/// Whether `path` still names the open file.
pub fn names(path: &Path, file: &Metadata) -> bool {
    fs::metadata(path).is_ok_and(|now| (now.dev(), now.ino()) == (file.dev(), file.ino()))
}

/// Swap two existing paths in one step.
pub fn exchange(a: &Path, b: &Path) -> io::Result<()> {
    Ok(rustix::fs::renameat_with(
        CWD,
        a,
        CWD,
        b,
        RenameFlags::EXCHANGE,
    )?)
}

pub fn host_name() -> String {
    rustix::system::uname()
        .nodename()
        .to_string_lossy()
        .into_owned()
}

pub fn local_zone() -> jiff::tz::TimeZone {
    jiff::tz::TimeZone::system()
}

/// Run a program to its end. Past the limit it is killed with all it started, which gives `None`.
pub fn run_within(command: &mut Command, limit: Duration) -> io::Result<Option<ExitStatus>> {
    clean_up_on_signal();
    let mut child = command.process_group(0).spawn()?;
    CHILD_GROUP.store(child.id().cast_signed(), Ordering::SeqCst);
    let started = Instant::now();
    let status = loop {
        match child.try_wait() {
            Ok(None) if started.elapsed() < limit => std::thread::sleep(Duration::from_millis(2)),
            Ok(None) => {
                kill_child_group();
                break child.wait().map(|_| None);
            }
            ended => break ended,
        }
    };
    CHILD_GROUP.store(0, Ordering::SeqCst);
    status
}

fn kill_child_group() {
    if let Some(group) = Pid::from_raw(CHILD_GROUP.load(Ordering::SeqCst)) {
        let _ = rustix::process::kill_process_group(group, Signal::KILL);
    }
}

/// From now on, a fatal signal first ends our child and gives the terminal its echo and cursor
/// back.
pub fn clean_up_on_signal() {
    static INSTALLED: Once = Once::new();
    INSTALLED.call_once(|| {
        let Ok(mut signals) = signal_hook::iterator::Signals::new([SIGINT, SIGTERM, SIGHUP]) else {
            return;
        };
        let modes = termios::tcgetattr(io::stdin()).ok();
        std::thread::spawn(move || {
            let Some(signal) = signals.forever().next() else {
                return;
            };
            kill_child_group();
            if let Some(modes) = modes.filter(|_| termios::isatty(io::stderr())) {
                let _ = termios::tcsetattr(io::stdin(), OptionalActions::Now, &modes);
                let _ = rustix::io::write(io::stderr(), b"\x1b[?25h\n");
            }
            let _ = signal_hook::low_level::emulate_default_handler(signal);
        });
    });
}

/// Drop what was typed or pasted ahead, so that it cannot answer the next question.
pub fn discard_typed_input() {
    let _ = termios::tcflush(io::stdin(), QueueSelector::IFlush);
}

/// Call `react`, on another thread, each time that the terminal changes size.
pub fn on_resize(react: impl Fn() + Send + 'static) {
    if let Ok(mut signals) = signal_hook::iterator::Signals::new([SIGWINCH]) {
        std::thread::spawn(move || signals.forever().for_each(|_| react()));
    }
}
