//! `.rstack/ctl/journal.jsonl`: the hash chain that every change, and every refused one, appends
//! to.

mod acceptance;
mod enrolments;
mod entry;
mod index;
mod issuance;
mod lookup;
mod memory;
mod run_seal;
pub mod seal;
#[cfg(test)]
mod tests;

pub use self::issuance::Issuance;
pub use acceptance::Acceptances;
pub use entry::{
    Act, Action, Amendment, ApprovedRelease, Checked, Entry, Envelope, GatesSeal, JournalledAnswer,
    Outcome, Pins, Stamp, Told, damage_id,
};
pub use index::Topic;
pub use lookup::{JournalFault, Lookup};
pub use seal::{CallSeal, Closing};

use memchr::memmem::Finder;
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};

use self::index::{Checksums, Index};
use crate::core::base::digest::{ABSENT, Digest, Fingerprint, SigningKey};
use crate::core::base::error::{Fault, Result};
use crate::core::base::js;
use crate::core::base::store::{FormatVersion, Line, Lock, Project, ProjectPath, json};
use crate::core::base::time::Time;

pub use memory::remembered_head;
pub use run_seal::{RunSeal, SealedDecision};

const PATH: &str = ".rstack/ctl/journal.jsonl";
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
    torn: Option<Fingerprint>,
}

/// `.rstack/ctl/head.json`: the latest entry, kept apart so that losing the journal's end shows.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Head {
    version: FormatVersion,
    pub seq: u64,
    pub hash: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    checksums: Option<Checksums>,
}

pub fn path(project: &Project) -> ProjectPath {
    project.root.join(PATH)
}

pub fn check_writable(project: &Project) -> Result<()> {
    path(project)
        .check_writable()
        .and_then(|()| Head::path(project).check_writable())
}

/// Whether a line is the start of an entry and no more, as a full disk or a crash leaves one.
pub fn is_torn(line: Line) -> bool {
    let start = br#"{"version":"#;
    let bytes = line.bytes();
    let is_cut_off = serde_json::from_slice::<IgnoredAny>(bytes).is_err_and(|error| error.is_eof());
    !line.terminated || (is_cut_off && (bytes.starts_with(start) || start.starts_with(bytes)))
}

/// What an entry records of the policy that it ran under. Respelling the file does not change it.
pub fn policy_digest(project: &Project) -> Result<String> {
    let path = project.state("policy.json");
    let digest = match path.read_json() {
        Ok(stored) => stored.map(|policy| Digest::of(js::canonical(&policy))),
        Err(_) => path.sha256()?,
    };
    Ok(digest.map_or(ABSENT.to_owned(), String::from))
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
        let mut is_last = true;
        let read_tail = |line: Line| {
            let was_last = std::mem::take(&mut is_last);
            if let Some((envelope, entry)) = Envelope::read(line) {
                return Some(Ok(Head {
                    seq: entry.seq,
                    hash: envelope.hash,
                    ..Head::default()
                }));
            }
            if was_last && is_torn(line) {
                torn = Some(Fingerprint::of(line.bytes()));
            }
            FormatVersion::later_in(line.bytes())
                .map(|version| Err(lock.target().error(None, Fault::LaterFormat(version))))
        };
        let tail = lock
            .target()
            .find_last(read_tail)?
            .transpose()?
            .unwrap_or_default();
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
        if acts.is_empty() {
            return Ok(());
        }
        let key = self.project.key();
        let policy = policy_digest(self.project).ok();
        let mut head = self.head.clone();
        let mut torn = self.torn;
        let done: Vec<_> = acts
            .iter()
            .filter(|act| act.outcome == Outcome::Done)
            .map(|act| act.action)
            .collect();
        let mut lines = Vec::new();
        for mut act in acts {
            act.detail = act
                .detail
                .map(|detail| js::cut(&detail, DETAIL_CHARS).to_owned());
            let seq = head.seq.saturating_add(1);
            let policy = if act.outcome == Outcome::Noted {
                None
            } else {
                policy.clone()
            };
            let entry = Entry {
                seq,
                prev: head.hash,
                ts: self.project.now(),
                key_id: key.map(SigningKey::id),
                torn: torn.take(),
                policy,
                act,
            };
            let envelope = Envelope::new(&entry, key);
            lines.push(json::compact(&envelope));
            head = Head {
                seq,
                hash: envelope.hash,
                ..Head::default()
            };
        }
        self.lock.append(&lines)?;
        if !done.is_empty() {
            memory::remember(self.project, &head.hash, done.contains(&Action::Accept));
        }
        self.head = head.clone();
        self.tail = head;
        self.torn = None;
        self.save_head()
    }

    pub fn save_head(&self) -> Result<()> {
        let length = self.lock.target().open()?.map_or(0, |(_, length)| length);
        let checksums = Index::load(self.project)
            .and_then(|index| index.save(length))
            .ok();
        Head::path(self.project).replace(&json::pretty(&Head {
            checksums,
            ..self.head.clone()
        }))
    }
}
