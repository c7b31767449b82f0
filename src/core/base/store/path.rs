//! A path inside one project.

use std::ffi::OsString;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;
use std::{fmt, fs, io};

use crate::core::base::error::{Error, Fault, FileError, Location, Result};

#[derive(Clone, Debug)]
pub struct ProjectPath {
    root: Arc<Root>,
    absolute: PathBuf,
}

#[derive(Debug)]
struct Root {
    dir: PathBuf,
    timing: LockTiming,
}

impl ProjectPath {
    pub fn root(dir: PathBuf, timing: LockTiming) -> Self {
        let root = Root {
            dir: dir.clone(),
            timing,
        };
        Self {
            root: Arc::new(root),
            absolute: dir,
        }
    }

    /// A file that may lie outside any project.
    pub fn anywhere(path: &Path) -> Self {
        Self::root(PathBuf::new(), LockTiming::default()).join(path)
    }

    /// Join a constant or a checked id. Text from a file goes through [`Self::join_stored`].
    pub fn join(&self, name: impl AsRef<Path>) -> Self {
        let name = name.as_ref();
        let mut absolute =
            PathBuf::with_capacity(self.absolute.as_os_str().len() + name.as_os_str().len() + 1);
        absolute.extend([&self.absolute, name]);
        self.at(absolute)
    }

    /// Join a relative path read from a file, unless it could climb out.
    pub fn join_stored(&self, stored: &str) -> Option<Self> {
        let downward = Path::new(stored)
            .components()
            .all(|part| matches!(part, Component::Normal(_) | Component::CurDir));
        (downward && !stored.is_empty()).then(|| self.join(stored))
    }

    /// Resolve as Node does, by spelling alone. `None` if the result is outside the project.
    pub fn resolve(&self, stored: &str) -> Option<Self> {
        let resolved = normalise(&self.absolute.join(stored));
        resolved
            .starts_with(&self.root.dir)
            .then(|| self.at(resolved))
    }

    /// The same name with an ending added, such as `.lock`.
    pub fn with_suffix(&self, suffix: &str) -> Self {
        let mut name = OsString::from(&self.absolute);
        name.push(suffix);
        self.at(name.into())
    }

    pub fn parent(&self) -> Self {
        self.at(self.absolute.parent().unwrap_or(&self.absolute).to_owned())
    }

    pub fn as_path(&self) -> &Path {
        &self.absolute
    }

    pub fn exists(&self) -> bool {
        self.absolute.exists()
    }

    /// Whether following symlinks from here ends outside the project.
    pub fn leads_outside(&self) -> bool {
        let Ok(real) = self.absolute.canonicalize() else {
            return false;
        };
        let inside = |dir: &Path| dir.canonicalize().is_ok_and(|dir| real.starts_with(dir));
        !inside(&self.root.dir) && !inside(&self.root.dir.join(".rstack"))
    }

    /// The names in this folder, sorted. A missing folder has none.
    pub fn list(&self, keep: impl Fn(&fs::DirEntry) -> bool) -> Result<Vec<String>> {
        let entries = match fs::read_dir(&self.absolute) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
            entries => entries.map_err(|error| self.io_error("read", error))?,
        };
        let mut names = Vec::new();
        for entry in entries {
            let entry = entry.map_err(|error| self.io_error("read", error))?;
            if keep(&entry) {
                names.push(entry.file_name().to_string_lossy().into_owned());
            }
        }
        names.sort_unstable();
        Ok(names)
    }

    /// Refuse a path with a symlink on the way, since it could lead a write anywhere.
    /// `.rstack` itself may be one: where the state lives is the owner's choice.
    pub fn refuse_symlinks(&self) -> Result<()> {
        let below_root = self
            .absolute
            .ancestors()
            .take_while(|path| *path != self.root.dir);
        let state = self.root.dir.join(".rstack");
        match below_root
            .filter(|path| *path != state)
            .find(|path| path.is_symlink())
        {
            Some(link) => Err(self.at(link.to_owned()).error(None, Fault::Symlink)),
            None => Ok(()),
        }
    }

    pub fn location(&self, line: Option<usize>) -> Location {
        Location {
            path: self.to_string(),
            line,
        }
    }

    pub fn error(&self, line: Option<usize>, fault: Fault) -> Error {
        Arc::new(FileError {
            location: self.location(line),
            fault,
        })
        .into()
    }

    pub fn damaged(&self, line: Option<usize>, message: impl Into<String>) -> Error {
        self.error(line, Fault::Content(message.into()))
    }

    pub fn missing(&self) -> Error {
        self.error(None, Fault::Missing)
    }

    pub fn io_error(&self, verb: &'static str, source: io::Error) -> Error {
        self.error(None, Fault::Io { verb, source })
    }

    /// Whether this is one of rstackctl's own files, which RStack never reads.
    pub(super) fn is_ours(&self) -> bool {
        self.relative().starts_with(".rstack/ctl")
    }

    pub(super) fn is_state(&self) -> bool {
        self.relative().starts_with(".rstack")
    }

    pub(super) fn timing(&self) -> LockTiming {
        self.root.timing
    }

    fn at(&self, absolute: PathBuf) -> Self {
        Self {
            root: Arc::clone(&self.root),
            absolute,
        }
    }

    fn relative(&self) -> &Path {
        self.absolute
            .strip_prefix(&self.root.dir)
            .unwrap_or(&self.absolute)
    }
}

/// A path as text, from `base` if it lies in that. No two paths get the same text: one that is not
/// UTF-8 is quoted, with its bytes spelt out.
pub fn relative_path(path: &Path, base: Option<&Path>) -> String {
    let path = base
        .and_then(|base| path.strip_prefix(base).ok())
        .unwrap_or(path);
    match path.to_str() {
        Some("") => ".".to_owned(),
        Some(text) if !text.starts_with('"') => text.to_owned(),
        _ => format!("{path:?}"),
    }
}

/// Remove `.` and `..` by spelling alone.
pub fn normalise(path: &Path) -> PathBuf {
    let mut normal = PathBuf::new();
    for part in path.components() {
        match part {
            Component::ParentDir => drop(normal.pop()),
            Component::CurDir => {}
            _ => normal.push(part),
        }
    }
    normal
}

impl fmt::Display for ProjectPath {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.relative().display().fmt(f)
    }
}

/// The path with its symlinks followed, as far as it exists.
pub fn real(path: &Path) -> PathBuf {
    // A write through a link to a missing file makes that file.
    let mut path = path.to_owned();
    for _ in 0..MAX_LINKS {
        let Ok(target) = path.read_link() else { break };
        path.pop();
        path.push(target);
    }
    for existing in path
        .ancestors()
        .filter(|part| part.as_os_str().len() < 4096)
    {
        if let (Ok(real), Ok(rest)) = (existing.canonicalize(), path.strip_prefix(existing)) {
            return normalise(&real.join(rest));
        }
    }
    normalise(&path)
}

/// As many as Linux follows.
const MAX_LINKS: usize = 40;

#[derive(Clone, Copy, Debug)]
pub struct LockTiming {
    /// A lock with no heartbeat for this long may be taken over.
    pub stale: Duration,
    /// How long to wait for a live holder.
    pub wait: Duration,
}

impl Default for LockTiming {
    fn default() -> Self {
        Self {
            stale: Duration::from_secs(10),
            wait: Duration::from_secs(15),
        }
    }
}
