//! Who owns what we create, and who else may use it.
//!
//! The caller's user and umask must not decide that: one command run as root, or by a member of the
//! project's group, would lock the owner and the harness out.

use std::fs::{File, Metadata, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt, fchown};

const STICKY: u32 = 0o1000;
const GROUP: u32 = 0o070;
const OTHERS: u32 = 0o007;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sharing {
    pub user: u32,
    pub group: u32,
    pub mode: u32,
}

impl Sharing {
    pub fn from_metadata(found: &Metadata) -> Self {
        Self {
            user: found.uid(),
            group: found.gid(),
            mode: found.mode() & 0o7777,
        }
    }

    /// The sharing of a new folder inside this folder. A public folder, such as `/tmp`, passes
    /// nothing on.
    pub fn for_folder(self) -> Self {
        if !(self.is_sticky() && self.lets_anyone_write()) {
            return self;
        }
        Self {
            user: user_id(),
            group: rustix::process::getegid().as_raw(),
            mode: 0o755,
        }
    }

    /// The sharing of a new file inside this folder.
    pub fn for_file(self) -> Self {
        self.for_folder().within(0o666)
    }

    pub fn is_sticky(self) -> bool {
        self.mode & STICKY != 0
    }

    fn lets_anyone_write(self) -> bool {
        self.mode & 0o002 != 0
    }

    /// Whether the owner of `other` may write this, as a member of that file's group.
    pub fn lets_write(self, other: Self) -> bool {
        self.lets(other, 0o2)
    }

    pub fn lets(self, other: Self, permission: u32) -> bool {
        let shift = if self.user == other.user {
            6
        } else if self.group == other.group {
            3
        } else {
            0
        };
        self.mode & (permission << shift) != 0
    }

    pub fn within(self, mask: u32) -> Self {
        Self {
            mode: self.mode & mask,
            ..self
        }
    }

    /// Give this sharing to something that we made in `folder`, as far as the system lets us.
    pub fn apply(self, file: &File, folder: Self) {
        let mut group = self.group;
        let mut mode = self.mode;
        if fchown(file, Some(self.user), None).is_err() {
            // Only root may give a file away, so its rightful owner has to reach it through the
            // group.
            group = folder.group;
            mode |= (mode >> 3) & folder.mode & GROUP;
        }
        if fchown(file, None, Some(group)).is_err() {
            // The file stays in a group that nobody chose, so that group gets no more access than
            // everyone.
            mode = (mode & !GROUP) | (mode & (mode & OTHERS) << 3);
        }
        // Some network file systems have no modes.
        let _ = file.set_permissions(Permissions::from_mode(mode));
    }
}

pub fn user_id() -> u32 {
    rustix::process::geteuid().as_raw()
}

pub fn set_mode(path: &std::path::Path, mode: u32) -> std::io::Result<()> {
    std::fs::set_permissions(path, Permissions::from_mode(mode))
}
