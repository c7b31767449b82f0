//! Opening, naming and swapping files.

use std::fs::{self, File, Metadata, OpenOptions};
use std::io;
pub use std::os::unix::fs::symlink;
use std::os::unix::fs::{FileExt, MetadataExt, OpenOptionsExt};
use std::path::Path;

use rustix::fs::{Access, CWD, OFlags, RenameFlags};

/// Open for reading. A FIFO opens at once, so that the caller can refuse it.
pub fn open_to_read(path: &Path) -> io::Result<File> {
    with_flags(OFlags::NONBLOCK).read(true).open(path)
}

/// Open or create for appending, never through a symlink. A new file starts out private.
pub fn open_to_append(path: &Path) -> io::Result<File> {
    let mut options = with_flags(OFlags::NONBLOCK | OFlags::NOFOLLOW);
    options
        .read(true)
        .append(true)
        .create(true)
        .mode(0o600)
        .open(path)
}

pub fn open_folder(path: &Path) -> io::Result<File> {
    with_flags(OFlags::DIRECTORY | OFlags::NOFOLLOW)
        .read(true)
        .open(path)
}

/// Create a new file that only its owner can read.
pub fn create_private(path: &Path) -> io::Result<File> {
    OpenOptions::new()
        .read(true)
        .write(true)
        .create_new(true)
        .mode(0o600)
        .open(path)
}

/// Read without moving the file's position, so that threads can share it.
pub fn read_at(file: &File, buffer: &mut [u8], offset: u64) -> io::Result<usize> {
    file.read_at(buffer, offset)
}

/// Up to `length` bytes, usually in one call. `read_to_end` would take several.
pub fn read_start(file: &File, length: usize) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(length);
    while bytes.len() < length
        && rustix::io::read(file, rustix::buffer::spare_capacity(&mut bytes))? > 0
    {}
    bytes.truncate(length);
    Ok(bytes)
}

pub fn check_writable(path: &Path) -> io::Result<()> {
    Ok(rustix::fs::access(path, Access::WRITE_OK)?)
}

pub fn is_executable(path: &Path) -> bool {
    path.is_file() && rustix::fs::access(path, Access::EXEC_OK).is_ok()
}

/// Whether `path` still names the open file.
pub fn is_same_file(path: &Path, file: &File) -> bool {
    let named = fs::metadata(path).map(identity).ok();
    named.is_some() && named == file.metadata().map(identity).ok()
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

fn with_flags(flags: OFlags) -> OpenOptions {
    let mut options = OpenOptions::new();
    options.custom_flags(flags.bits().cast_signed());
    options
}

/// A pipe or a terminal cannot be synced, and need not be.
pub fn sync_stdout() {
    let _ = rustix::fs::fsync(io::stdout());
}

pub fn path_of(bytes: Vec<u8>) -> std::path::PathBuf {
    <std::ffi::OsString as std::os::unix::ffi::OsStringExt>::from_vec(bytes).into()
}

/// Whether two paths lead to one file or folder.
pub fn lead_to_same(a: &Path, b: &Path) -> bool {
    let [a, b] = [a, b].map(|path| fs::metadata(path).map(identity).ok());
    a.is_some() && a == b
}

fn identity(found: Metadata) -> (u64, u64) {
    (found.dev(), found.ino())
}

/// Create this folder and any above it, each for its owner alone.
pub fn create_private_folders(path: &Path) -> io::Result<()> {
    std::os::unix::fs::DirBuilderExt::mode(fs::DirBuilder::new().recursive(true), 0o700)
        .create(path)
}

/// What differs after any change to a file, and says nothing of its content.
pub fn change_mark(path: &Path) -> Option<String> {
    let found = fs::metadata(path).ok()?;
    Some(format!(
        "{} {}.{}",
        found.ino(),
        found.ctime(),
        found.ctime_nsec()
    ))
}

/// What tells a folder from a later one at the same path. It outlasts a rename.
pub fn birth_mark(path: &Path) -> Option<String> {
    let found = fs::metadata(path).ok()?;
    Some(format!(
        "{} {:?}",
        found.ino(),
        found
            .created()
            .ok()
            .and_then(|at| at.duration_since(std::time::UNIX_EPOCH).ok())
    ))
}

/// What tells that a file has changed, without reading it.
#[derive(Clone, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Stat {
    /// The permission bits.
    pub mode: u32,
    pub bytes: u64,
    /// The `ctime`, in nanoseconds. Unlike the `mtime`, no program can set it back.
    pub changed_at: i64,
    modified_at: i64,
    inode: u64,
}

impl From<&fs::Metadata> for Stat {
    fn from(found: &fs::Metadata) -> Self {
        let nanoseconds =
            |seconds: i64, rest: i64| seconds.saturating_mul(1_000_000_000).saturating_add(rest);
        Self {
            mode: found.mode() & 0o7777,
            bytes: found.len(),
            changed_at: nanoseconds(found.ctime(), found.ctime_nsec()),
            modified_at: nanoseconds(found.mtime(), found.mtime_nsec()),
            inode: found.ino(),
        }
    }
}

impl Stat {
    /// Whether the file could change after `now` and keep these times. A file system with round times may tick only every two seconds.
    pub fn is_racy(&self, now: i64) -> bool {
        let tick = if self.changed_at % 10_000_000 == 0 {
            2_000_000_000
        } else {
            0
        };
        self.changed_at.saturating_add(tick) >= now
    }
}

/// Write out all that the system has buffered.
pub fn sync_file_systems() {
    rustix::fs::sync();
}
