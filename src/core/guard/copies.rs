//! The copies that are made just before a call runs, and putting them back.
//!
//! Each is a folder with `copy.json`, and `data`, which holds the files' bytes one after another.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};

use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, percent_encode};
use serde::{Deserialize, Serialize};
use walkdir::WalkDir;

use super::stakes::tracking::{Survivor, Trackers};
use super::stakes::{Loss, in_the_way};
use crate::core::base::error::{CallError, Result};
use crate::core::base::store::{
    FormatVersion, ProjectPath, TEMPORARY, UserState, json, relative_path,
};
use crate::core::base::time::{DAY, Time};
use crate::core::base::{digest, git, words};
use crate::platform::{self, Sharing};

const FOLDER: &str = "copies";
/// Each new copy reads the list of all, so that is bounded too.
const MAX_COPIES: usize = 1000;
const ESCAPED: &AsciiSet = &CONTROLS.add(b'%');

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct CopyLimits {
    pub call_mib: u64,
    pub total_mib: u64,
    pub days: u32,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Copy {
    version: FormatVersion,
    pub reference: String,
    pub at: Time,
    /// The call's checkout or, outside any, its folder.
    pub folder: String,
    pub text: String,
    pub bytes: u64,
    /// A person approved the call, so this outlasts the copies of those that merely passed.
    pub is_approved: bool,
    /// The git commands that bring back what is no file.
    pub commands: Vec<String>,
    files: Vec<KeptFile>,
    /// The mode of each folder that may have to be made again, by its path.
    folders: BTreeMap<String, u32>,
    empty_folders: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct KeptFile {
    /// Percent-encoded, as all paths here are, since a name need not be UTF-8.
    path: String,
    mode: u32,
    /// Its bytes are then where it leads.
    is_link: bool,
    offset: u64,
    bytes: u64,
}

/// What putting a copy back would write, and what must go for that.
pub struct Restoring {
    pub copy: Copy,
    data: ProjectPath,
    to: Option<PathBuf>,
    obstacles: Vec<PathBuf>,
}

impl Default for CopyLimits {
    fn default() -> Self {
        Self {
            call_mib: 256,
            total_mib: 2048,
            days: 14,
        }
    }
}

impl CopyLimits {
    pub fn fits(self, loss: &Loss) -> bool {
        loss.bytes() <= self.call_mib.min(self.total_mib).saturating_mul(1 << 20)
    }
}

impl Copy {
    /// With nothing in it yet. An approved call's copy goes by the request's ref.
    pub fn new(request: Option<String>, at: Time, folder: String, text: String) -> Self {
        let is_approved = request.is_some();
        let reference = request.unwrap_or_else(digest::random::<6>);
        Self {
            version: FormatVersion,
            reference,
            at,
            folder,
            text,
            bytes: 0,
            is_approved,
            commands: Vec::new(),
            files: Vec::new(),
            folders: BTreeMap::new(),
            empty_folders: Vec::new(),
        }
    }

    /// Copy what is at stake. It is whole and on the disk by the time that it has its name.
    pub fn keep(mut self, user: &UserState, loss: &Loss, limits: CopyLimits) -> Result<String> {
        let all = user.make(FOLDER)?;
        prune(user, limits, loss.bytes(), self.at);
        let folder = user.make(&format!("{FOLDER}/{}{TEMPORARY}", self.reference))?;
        self.commands = loss.ways_back.clone();
        self.empty_folders = loss
            .empty_folders
            .iter()
            .map(|folder| encode(folder))
            .collect();
        let mut write = || {
            folder
                .join("data")
                .replace_with(|data| self.pack(loss, data))?;
            folder.join("copy.json").replace(&json::compact(&self))?;
            folder.move_to(&all.join(&self.reference))?;
            all.sync_dir()
        };
        write().inspect_err(|_| drop(fs::remove_dir_all(folder.as_path())))?;
        Ok(self.reference)
    }

    /// Oldest first.
    pub fn all(user: &UserState) -> Result<Vec<Self>> {
        let folder = user.path(FOLDER);
        let read = |name: &String| {
            folder
                .join(name)
                .join("copy.json")
                .read_versioned::<Self>()
                .ok()?
                .filter(|copy| copy.reference == *name)
        };
        let mut copies: Vec<_> = folder.list(|_| true)?.iter().filter_map(read).collect();
        copies.sort_by_key(|copy| copy.at);
        Ok(copies)
    }

    pub fn forget(&self, user: &UserState) -> Result<()> {
        user.path(FOLDER).join(&self.reference).remove()
    }

    /// It is an error if that would overwrite anything which git cannot bring back.
    pub fn plan(self, user: &UserState, to: Option<&Path>) -> Result<Restoring> {
        let data = user.path(FOLDER).join(&self.reference).join("data");
        let mut plan = Restoring {
            copy: self,
            data,
            to: to.map(PathBuf::from),
            obstacles: Vec::new(),
        };
        let mut by_checkout = BTreeMap::<Option<PathBuf>, Vec<PathBuf>>::new();
        for file in &plan.copy.files {
            let path = plan.place(&file.path);
            let Some(obstacle) =
                in_the_way(Path::new("/"), &path).filter(|_| !plan.is_back(file, &path))
            else {
                continue;
            };
            for entry in WalkDir::new(&obstacle).follow_root_links(false) {
                let entry = entry.map_err(|error| {
                    ProjectPath::anywhere(&obstacle).io_error("read", error.into())
                })?;
                if !entry.file_type().is_dir() {
                    let top = obstacle
                        .parent()
                        .and_then(git::find_worktree_root)
                        .filter(|_| to.is_none());
                    by_checkout
                        .entry(top.map(PathBuf::from))
                        .or_default()
                        .push(entry.into_path());
                }
            }
            plan.obstacles.extend(
                (obstacle != path || (path.is_dir() && !path.is_symlink())).then_some(obstacle),
            );
        }

        let mut lost = Vec::new();
        for (top, files) in by_checkout {
            match top {
                Some(top) => lost.extend(
                    Trackers::default()
                        .lost(&top, &files, Survivor::HeadOrIndex)?
                        .into_keys(),
                ),
                None => lost.extend(files),
            }
        }
        if !lost.is_empty() {
            let names: Vec<_> = lost.iter().map(|path| plan.name(path)).collect();
            return Err(CallError::WouldOverwrite(words::first_few(&names, 5, ", ")).into());
        }
        Ok(plan)
    }

    fn pack(&mut self, loss: &Loss, data: &mut File) -> Result<()> {
        for path in loss.files.keys() {
            // Only its staged version may be left.
            let Some(found) = path.symlink_metadata().ok().filter(|found| !found.is_dir()) else {
                continue;
            };
            let mut copy = || match path.read_link() {
                Ok(target) => io::copy(&mut target.as_os_str().as_encoded_bytes(), data),
                Err(_) => io::copy(&mut platform::open_to_read(path)?.take(found.len()), data),
            };
            let bytes = copy()
                .map_err(|error| ProjectPath::anywhere(path).io_error("keep a copy of", error))?;
            self.files.push(KeptFile {
                path: encode(path),
                mode: Sharing::from_metadata(&found).mode,
                is_link: found.is_symlink(),
                offset: self.bytes,
                bytes,
            });
            self.bytes += bytes;
            for folder in path.ancestors().skip(1) {
                match folder.metadata() {
                    Ok(found) if !self.folders.contains_key(&encode(folder)) => self
                        .folders
                        .insert(encode(folder), Sharing::from_metadata(&found).mode),
                    _ => break,
                };
            }
        }
        Ok(())
    }
}

impl Restoring {
    /// Where each file goes.
    pub fn names(&self) -> Vec<String> {
        self.copy
            .files
            .iter()
            .map(|file| self.name(&self.place(&file.path)))
            .collect()
    }

    /// Whether every file is as it was copied.
    pub fn is_done(&self) -> bool {
        self.copy
            .files
            .iter()
            .all(|file| self.is_back(file, &self.place(&file.path)))
    }

    /// Each file appears whole or not at all, so this can be done again after any failure.
    pub fn apply(&self) -> Result<()> {
        for obstacle in &self.obstacles {
            ProjectPath::anywhere(obstacle.parent().unwrap_or(obstacle)).modify("clear", |_| {
                match obstacle.symlink_metadata() {
                    Ok(found) if found.is_dir() => fs::remove_dir_all(obstacle),
                    Ok(_) => fs::remove_file(obstacle),
                    Err(_) => Ok(()),
                }
            })?;
        }
        for folder in &self.copy.empty_folders {
            self.make_folder(&decode(folder))?;
        }
        for file in &self.copy.files {
            let path = self.place(&file.path);
            if !self.is_back(file, &path) {
                self.make_folder(decode(&file.path).parent().unwrap_or(&path))?;
                self.put_back(file, &path)?;
            }
        }
        Ok(())
    }

    fn put_back(&self, file: &KeptFile, path: &Path) -> Result<()> {
        let temporary = path.with_file_name(".rstackctl-undo");
        let folder = ProjectPath::anywhere(path.parent().unwrap_or(path));
        let written = folder.modify("write in", |_| {
            let _ = fs::remove_file(&temporary);
            let mut content = self.content(file)?;
            if file.is_link {
                let mut target = Vec::new();
                content.read_to_end(&mut target)?;
                return platform::symlink(platform::path_of(target), &temporary);
            }
            let mut new = platform::create_private(&temporary)?;
            if io::copy(&mut content, &mut new)? != file.bytes {
                return Err(io::Error::other("the copy has been cut short"));
            }
            platform::set_mode(&temporary, file.mode)?;
            new.flush().and_then(|()| new.sync_all())
        });
        let renamed =
            written.and_then(|()| folder.modify("write in", |_| fs::rename(&temporary, path)));
        renamed.inspect_err(|_| drop(fs::remove_file(&temporary)))
    }

    /// `folder` is as it was copied.
    fn make_folder(&self, folder: &Path) -> Result<()> {
        let place = self.place(&encode(folder));
        if place.is_dir() {
            return Ok(());
        }
        if let Some(parent) = folder.parent().filter(|_| Some(&place) != self.to.as_ref()) {
            self.make_folder(parent)?;
        }
        let mode = self
            .copy
            .folders
            .get(&encode(folder))
            .map_or(0o755, |mode| mode | 0o700);
        let made = platform::create_private_folders(&place)
            .and_then(|()| platform::set_mode(&place, mode));
        made.map_err(|error| ProjectPath::anywhere(&place).io_error("create", error))
    }

    fn is_back(&self, file: &KeptFile, path: &Path) -> bool {
        let is_same = || -> io::Result<bool> {
            let found = path.symlink_metadata()?;
            if found.is_dir()
                || found.len() != file.bytes
                || found.is_symlink() != file.is_link
                || Sharing::from_metadata(&found).mode != file.mode
            {
                return Ok(false);
            }
            let now = match path.read_link() {
                Ok(target) => digest::copy(target.as_os_str().as_encoded_bytes(), io::sink()),
                Err(_) => digest::copy(platform::open_to_read(path)?, io::sink()),
            };
            Ok(now? == digest::copy(self.content(file)?, io::sink())?)
        };
        is_same().unwrap_or(false)
    }

    fn content(&self, file: &KeptFile) -> io::Result<io::Take<File>> {
        let mut data = File::open(self.data.as_path())?;
        data.seek(io::SeekFrom::Start(file.offset))?;
        Ok(data.take(file.bytes))
    }

    fn place(&self, stored: &str) -> PathBuf {
        let path = decode(stored);
        match &self.to {
            Some(to) => to.join(
                path.strip_prefix(&self.copy.folder)
                    .or(path.strip_prefix("/"))
                    .unwrap_or(&path),
            ),
            None => path,
        }
    }

    fn name(&self, path: &Path) -> String {
        relative_path(
            path,
            Some(self.to.as_deref().unwrap_or(self.copy.folder.as_ref())),
        )
    }
}

/// Make room for this many bytes. Whatever cannot be removed now is tried again by the next copy.
fn prune(user: &UserState, limits: CopyLimits, wanted: u64, now: Time) {
    let folder = user.path(FOLDER);
    let is_stale = |entry: &fs::DirEntry| {
        entry
            .metadata()
            .and_then(|found| found.modified())
            .is_ok_and(|at| now.since(at.into()) > DAY / 24)
    };
    for name in folder
        .list(is_stale)
        .unwrap_or_default()
        .iter()
        .filter(|name| name.ends_with(TEMPORARY))
    {
        let _ = folder.join(name).remove();
    }
    let mut copies = Copy::all(user).unwrap_or_default();
    copies.sort_by_key(|copy| copy.is_approved);
    let mut total = wanted + copies.iter().map(|copy| copy.bytes).sum::<u64>();
    let mut count = copies.len();
    for copy in copies {
        if now.since(copy.at) > i64::from(limits.days) * DAY
            || total > limits.total_mib.saturating_mul(1 << 20)
            || count >= MAX_COPIES
        {
            let _ = copy.forget(user);
            total -= copy.bytes;
            count -= 1;
        }
    }
}

fn encode(path: &Path) -> String {
    percent_encode(path.as_os_str().as_encoded_bytes(), ESCAPED).to_string()
}

fn decode(stored: &str) -> PathBuf {
    platform::path_of(percent_decode_str(stored).collect())
}
