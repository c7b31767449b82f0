//! `.rstack/ctl/journal-index.v2`: where in the journal the entries about each run are.
//!
//! It holds positions and nothing else, so that a command about one run need not read the whole
//! journal. One that does not fit the journal is ignored, and worked out again.

use std::collections::HashMap;
use std::fs::File;
use std::io::{Read, Write};

use serde::{Deserialize, Serialize};

use super::entry::Checked;
use super::{Act, Action, Head};
use crate::core::base::digest::{Digest, Fingerprint};
use crate::core::base::error::{Fault, Result};
use crate::core::base::store::{FormatVersion, Project, ProjectPath};
use crate::platform;

/// A topic's tag, a space, an offset in hex, and a line feed.
const LINE: usize = 30;

/// What a group of entries is about.
#[derive(Clone, Copy)]
pub enum Topic<'a> {
    Run(&'a str),
    /// The answers to the Hub's own writes, which belong to no run.
    Queue,
    /// Operators, keys and accepted damage.
    Project,
    /// Each place where the chain breaks.
    Damage,
}

/// What `head.json` says of the index.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Mark {
    /// The length of the journal, up to the head, that it covers.
    journal_bytes: u64,
    index_bytes: usize,
    sha256: Digest,
}

#[derive(Default)]
pub(super) struct Index {
    text: Vec<u8>,
    /// How much of the text is in the file already.
    stored: usize,
    /// The journal does not have the entry that `head.json` names as its latest.
    pub lacks_head: bool,
}

impl Index {
    /// The stored index if it fits, with whatever the journal has gained since.
    pub fn load(project: &Project) -> Result<Self> {
        let path = super::path(project);
        let Some((journal, _)) = path.open()? else {
            return Ok(Self::default());
        };
        let head = match Head::read(project) {
            Err(error) if error.is_later_format() => return Err(error),
            head => head.ok().flatten(),
        };
        let stored = head
            .as_ref()
            .and_then(|head| Self::stored(project, &journal, head));
        let head_hash = head.map(|head| head.hash).unwrap_or_default();
        let mut previous = if stored.is_some() {
            head_hash.clone()
        } else {
            String::new()
        };
        let (mut index, covered) = stored.unwrap_or_default();
        let mut later = None;
        let mut has_head = previous == head_hash;
        path.scan_from(covered, |line| {
            let Some(checked) = Checked::read(line, None) else {
                later = later.or(FormatVersion::later_in(line.bytes()));
                return false;
            };
            if !checked.is_intact || checked.entry.prev != previous {
                index.add(Topic::Damage, line.offset);
            }
            if let Some(topic) = Topic::of(&checked.entry.act) {
                index.add(topic, line.offset);
            }
            has_head |= checked.hash == head_hash;
            previous = checked.hash;
            true
        })?;
        index.lacks_head = !has_head;
        match later {
            Some(version) => Err(path.error(None, Fault::LaterFormat(version))),
            None => Ok(index),
        }
    }

    /// It is not synced: a loss shows against the mark, and costs only time.
    pub fn save(&self, project: &Project, journal_bytes: u64) -> Result<Mark> {
        let path = path(project);
        if self.stored < self.text.len() {
            path.modify("write", |_| {
                let mut file = path.open_to_append()?;
                file.set_len(self.stored as u64)?;
                file.write_all(&self.text[self.stored..])
            })?;
        }
        Ok(Mark {
            journal_bytes,
            index_bytes: self.text.len(),
            sha256: Digest::of(&self.text),
        })
    }

    /// The offsets of each topic's entries, by its tag.
    pub fn offsets(&self) -> HashMap<String, Vec<u64>> {
        let mut offsets: HashMap<_, Vec<_>> = HashMap::new();
        for line in self.text.chunks_exact(LINE) {
            if let Some((tag, offset)) = String::from_utf8_lossy(line).trim_end().split_once(' ') {
                offsets
                    .entry(tag.to_owned())
                    .or_default()
                    .extend(u64::from_str_radix(offset, 16));
            }
        }
        offsets
    }

    fn add(&mut self, topic: Topic, offset: u64) {
        let _ = writeln!(self.text, "{} {offset:012x}", topic.tag());
    }

    fn stored(project: &Project, journal: &File, head: &Head) -> Option<(Self, u64)> {
        let mark = head.index.as_ref()?;
        // The head's hash is near the end of its line.
        let mut ending = vec![0; mark.journal_bytes.min(200) as usize];
        let start = mark.journal_bytes - ending.len() as u64;
        platform::read_at(journal, &mut ending, start).ok()?;
        memchr::memmem::find(ending.strip_suffix(b"}\n")?, head.hash.as_bytes())?;
        let mut text = Vec::new();
        if let Some((file, _)) = path(project).open().ok()? {
            file.take(mark.index_bytes as u64)
                .read_to_end(&mut text)
                .ok()?;
        }
        (Digest::of(&text) == mark.sha256).then_some((
            Self {
                stored: text.len(),
                text,
                lacks_head: false,
            },
            mark.journal_bytes,
        ))
    }
}

impl<'a> Topic<'a> {
    pub(super) fn tag(self) -> String {
        let name = match self {
            Self::Run(id) => id,
            Self::Queue => "/queue",
            Self::Project => "/project",
            Self::Damage => "/damage",
        };
        Fingerprint::of(name).to_string()[..16].to_owned()
    }

    fn of(act: &'a Act) -> Option<Self> {
        if !act.carries_authority() || act.call.is_some() {
            return None;
        }
        let sealed = act
            .seal
            .as_ref()
            .and_then(|seal| seal.run.as_ref())
            .map(|run| run.id.as_str());
        match (act.run_id.as_deref().or(sealed), act.action) {
            (Some(run), _) => Some(Self::Run(run)),
            (None, Action::Approve | Action::Reject) => Some(Self::Queue),
            (None, Action::Seal) if act.gates.is_none() => None,
            (None, _) => Some(Self::Project),
        }
    }
}

fn path(project: &Project) -> ProjectPath {
    project.ctl("journal-index.v2")
}
