//! `.rstack/ctl/journal.jsonl`: the hash chain that every change, and every refused one, appends
//! to.

mod entry;
pub mod seal;

pub use entry::{Act, Action, Amendment, Entry, Envelope, Outcome};
use memchr::memmem::Finder;
use serde::{Deserialize, Serialize};

use super::error::Result;
use super::store::{FormatVersion, Line, Lock, Project, ProjectPath, json};
use super::time::Time;
use super::{digest, js};

const DETAIL_CHARS: usize = 4000;

/// The journal, locked for appending. Holding it is what makes changes happen one at a time.
pub struct Journal<'p> {
    project: &'p Project,
    lock: Lock,
    /// What the next entry follows.
    head: Head,
    /// The last entry that is really in the file. It is `head`, unless the end of the journal was
    /// cut off.
    tail: Head,
    /// The fingerprint of a last line that a crash left unfinished.
    torn: Option<String>,
}

/// `.rstack/ctl/head.json`: the latest entry, kept apart so that losing the journal's end shows.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Head {
    version: FormatVersion,
    pub seq: u64,
    pub hash: String,
}

pub fn path(project: &Project) -> ProjectPath {
    project.ctl("journal.jsonl")
}

/// Whether the act with this stamp got as far as its journal entry, which is its last write.
pub fn check_writable(project: &Project) -> Result<()> {
    path(project)
        .check_writable()
        .and_then(|()| Head::path(project).check_writable())
}

/// Whether the latest change of key on the record was to the present one.
pub fn is_rekeyed(project: &Project) -> bool {
    let signer = |line: Line| {
        let (envelope, entry) = Envelope::read(line)?;
        let is_rekey = entry.act.action == Action::Rekey && entry.act.outcome == Outcome::Done;
        is_rekey.then(|| {
            envelope.is_intact() && project.key().is_some_and(|key| envelope.is_signed_by(key))
        })
    };
    project.key().is_some()
        && path(project)
            .find_last(signer)
            .is_ok_and(|signed| signed == Some(true))
}

impl Head {
    pub fn path(project: &Project) -> ProjectPath {
        project.ctl("head.json")
    }

    pub fn read(project: &Project) -> Result<Option<Self>> {
        Self::path(project).read_versioned()
    }
}

impl<'p> Journal<'p> {
    pub fn open(project: &'p Project) -> Result<Self> {
        let lock = path(project).lock()?;
        let mut torn = None;
        let read_head = |line: Line| {
            let entry = Envelope::read(line);
            if entry.is_none() && !line.terminated {
                torn = Some(digest::fingerprint(line.bytes()));
            }
            entry.map(|(envelope, entry)| Head {
                version: FormatVersion,
                seq: entry.seq,
                hash: envelope.hash,
            })
        };
        let tail = lock.target().find_last(read_head)?.unwrap_or_default();
        // Following the recorded head leaves a cut in the chain for good, instead of papering over
        // it.
        let head = Head::read(project)?
            .filter(|head| head.seq >= tail.seq)
            .unwrap_or_else(|| tail.clone());
        let mut journal = Self {
            project,
            lock,
            head,
            tail,
            torn,
        };
        if journal.head.seq == 0 {
            journal.append(vec![Act::new(Action::Start, Outcome::Noted)])?;
        }
        Ok(journal)
    }

    pub fn head(&self) -> &str {
        &self.head.hash
    }

    /// Whether the act got as far as its entry.
    pub fn has(&self, act: &Act) -> Result<bool> {
        let finder = Finder::new(act.act_id.as_deref().unwrap_or_default());
        let is_it = |line: Line| {
            finder.find(line.bytes())?;
            let (_, entry) = Envelope::read(line)?;
            (entry.act.act_id == act.act_id).then_some(())
        };
        Ok(self.lock.target().find_last(is_it)?.is_some())
    }

    pub fn file_system_time(&self) -> Option<Time> {
        self.lock.file_system_time()
    }

    /// Go on from the entries that are really there, once a manager has accepted the loss of
    /// others.
    pub fn follow_tail(&mut self) {
        self.head = self.tail.clone();
    }

    /// Add entries in one write.
    pub fn append(&mut self, acts: Vec<Act>) -> Result<()> {
        let key = self.project.key();
        let (mut head, mut lines) = (self.head.clone(), Vec::new());
        for mut act in acts {
            act.detail = act
                .detail
                .map(|detail| js::cut(&detail, DETAIL_CHARS).to_owned());
            let seq = head.seq.saturating_add(1);
            let (ts, key_id) = (self.project.now(), key.map(|key| key.id()));
            let envelope = Envelope::new(
                &Entry {
                    seq,
                    prev: head.hash,
                    ts,
                    key_id,
                    torn: self.torn.take(),
                    act,
                },
                key,
            );
            lines.push(json::compact(&envelope));
            head = Head {
                version: FormatVersion,
                seq,
                hash: envelope.hash,
            };
        }
        self.lock.append(&lines)?;
        (self.head, self.tail) = (head.clone(), head);
        self.save_head()
    }

    pub fn save_head(&self) -> Result<()> {
        Head::path(self.project).replace(&json::pretty(&self.head))
    }
}
