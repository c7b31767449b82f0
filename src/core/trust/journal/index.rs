//! `.rstack/ctl/index/`: where in the journal the entries about each run and each call are.
//!
//! It holds positions and nothing else, so that a command need not read the whole journal. It is split
//! into shards, so that a command need not read the whole index either. `head.json` has the digest of
//! each shard. If one does not fit, the index is worked out again from the journal.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{Read, Write};
use std::sync::OnceLock;

use serde::{Deserialize, Serialize};

use super::{Act, Action, Checked, Head};
use crate::core::base::digest::Fingerprint;
use crate::core::base::error::{Fault, Result};
use crate::core::base::store::{CallId, FormatVersion, Project, ProjectPath, json};
use crate::platform;

/// A line of a shard has a topic's tag, a space, an offset in hex, and a line feed.
const TAG_BYTES: usize = 16;
const LINE_BYTES: usize = TAG_BYTES + 14;
/// A shard is named by the start of its tags.
const NAME_BYTES: usize = 2;

/// What a group of entries is about.
#[derive(Clone, Copy)]
pub enum Topic<'a> {
    Run(&'a str),
    Call(&'a CallId),
    /// The answers to the Hub's own writes, which belong to no run.
    Queue,
    /// Operators, keys and accepted damage.
    Project,
    /// Each place where the chain breaks.
    Damage,
}

/// What `head.json` says of the stored index.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Checksums {
    /// The length of the journal, up to the head, that the index covers.
    journal_bytes: u64,
    /// The length and the fingerprint of each shard that has any lines, by its name.
    shards: BTreeMap<String, (usize, Fingerprint)>,
    /// A MAC under the signing key, so that nobody without the key can forge an index that omits an
    /// entry.
    mac: Option<String>,
}

pub(super) struct Index {
    project: Project,
    stored: Checksums,
    /// Each stored shard is read when it is first needed. One that does not fit is `None`.
    read: BTreeMap<String, OnceLock<Option<Vec<u8>>>>,
    /// For each shard, the lines of the entries that the stored index does not cover.
    added: BTreeMap<String, Vec<u8>>,
    /// Takes over once a stored shard turns out not to fit.
    rebuilt: OnceLock<Result<Box<Self>>>,
    /// Where the last entry that it covers starts.
    pub last_offset: u64,
    /// The journal does not have the entry that `head.json` names as its latest.
    pub lacks_head: bool,
}

impl Index {
    /// The stored index if it fits the journal, with whatever the journal has gained since.
    pub fn load(project: &Project) -> Result<Self> {
        let Some((journal, _)) = super::path(project).open()? else {
            return Self::build(project, Checksums::default(), "");
        };
        let head = match Head::read(project) {
            Err(error) if error.is_later_format() => return Err(error),
            head => head.ok().flatten().unwrap_or_default(),
        };
        let stored = head
            .checksums
            .filter(|stored| stored.fit(project, &journal, &head.hash));
        Self::build(project, stored.unwrap_or_default(), &head.hash)
    }

    /// Where each entry about a topic starts, in order.
    pub fn offsets(&self, topic: Topic) -> Result<Vec<u64>> {
        let tag = topic.tag();
        let name = &tag[..NAME_BYTES];
        let Some(stored) = self.stored_shard(name) else {
            return self.rebuild()?.offsets(topic);
        };
        let added = self.added.get(name).map_or(&[][..], Vec::as_slice);
        let mut offsets = Vec::new();
        for line in stored
            .chunks_exact(LINE_BYTES)
            .chain(added.chunks_exact(LINE_BYTES))
        {
            if let Some(offset) = line.strip_prefix(tag.as_bytes()) {
                offsets.extend(u64::from_str_radix(
                    String::from_utf8_lossy(offset).trim(),
                    16,
                ));
            }
        }
        Ok(offsets)
    }

    /// Nothing is synced: a loss shows against the checksums, and costs only time.
    pub fn save(&self, journal_bytes: u64) -> Result<Checksums> {
        let is_short = |(name, (length, _)): (&String, &(usize, Fingerprint))| {
            !self
                .shard_path(name)
                .as_path()
                .metadata()
                .is_ok_and(|found| found.len() >= *length as u64)
        };
        if self.stored.shards.iter().any(is_short)
            || self
                .added
                .keys()
                .any(|name| self.stored_shard(name).is_none())
        {
            return self.rebuild()?.save(journal_bytes);
        }
        let mut checksums = Checksums {
            journal_bytes,
            shards: self.stored.shards.clone(),
            mac: None,
        };
        for (name, added) in &self.added {
            let stored = self.stored_shard(name).unwrap_or_default();
            let path = self.shard_path(name);
            path.parent().create_dir()?;
            path.modify("write", |_| {
                let mut file = path.open_to_append()?;
                file.set_len(stored.len() as u64)?;
                file.write_all(added)
            })?;
            let whole = [stored, added].concat();
            checksums
                .shards
                .insert(name.clone(), (whole.len(), Fingerprint::of(whole)));
        }
        checksums.mac = self
            .project
            .key()
            .map(|key| key.sign(&checksums.mac_payload()));
        Ok(checksums)
    }

    /// Read the part of the journal that `stored` does not cover.
    fn build(project: &Project, stored: Checksums, head_hash: &str) -> Result<Self> {
        let path = super::path(project);
        let covered = stored.journal_bytes;
        let mut previous = if covered > 0 {
            head_hash.to_owned()
        } else {
            String::new()
        };
        let mut index = Self {
            project: project.clone(),
            read: stored
                .shards
                .keys()
                .map(|name| (name.clone(), OnceLock::new()))
                .collect(),
            stored,
            added: BTreeMap::new(),
            rebuilt: OnceLock::new(),
            last_offset: covered.saturating_sub(1),
            lacks_head: previous != head_hash,
        };
        let mut later_format = None;
        path.scan_from(covered, |line| {
            let Some(checked) = Checked::read(line, None) else {
                later_format = later_format.or(FormatVersion::later_in(line.bytes()));
                return false;
            };
            if !checked.is_intact || checked.entry.prev != previous {
                index.add(Topic::Damage, line.offset);
            }
            if let Some(topic) = Topic::for_act(&checked.entry.act) {
                index.add(topic, line.offset);
            }
            index.lacks_head &= checked.hash != head_hash;
            index.last_offset = line.offset;
            previous = checked.hash;
            true
        })?;
        match later_format {
            Some(version) => Err(path.error(None, Fault::LaterFormat(version))),
            None => Ok(index),
        }
    }

    fn rebuild(&self) -> Result<&Self> {
        let build = || Self::build(&self.project, Checksums::default(), "").map(Box::new);
        self.rebuilt
            .get_or_init(build)
            .as_deref()
            .map_err(Clone::clone)
    }

    fn add(&mut self, topic: Topic, offset: u64) {
        let tag = topic.tag();
        let shard = self.added.entry(tag[..NAME_BYTES].to_owned()).or_default();
        shard.extend(format!("{tag} {offset:012x}\n").bytes());
    }

    /// `None` if the shard is not as `head.json` says.
    fn stored_shard(&self, name: &str) -> Option<&[u8]> {
        let Some((length, fingerprint)) = self.stored.shards.get(name) else {
            return Some(&[]);
        };
        let read = || {
            let (file, _) = self.shard_path(name).open().ok()??;
            let mut lines = Vec::new();
            file.take(*length as u64).read_to_end(&mut lines).ok()?;
            (Fingerprint::of(&lines) == *fingerprint).then_some(lines)
        };
        self.read[name].get_or_init(read).as_deref()
    }

    fn shard_path(&self, name: &str) -> ProjectPath {
        self.project.ctl("index").join(name)
    }
}

impl Checksums {
    /// Whether the checksums were made for this journal, when it ended with this head.
    fn fit(&self, project: &Project, journal: &File, head_hash: &str) -> bool {
        // An entry's hash is near the end of its line.
        let mut ending = vec![0; self.journal_bytes.min(200) as usize];
        let start = self.journal_bytes - ending.len() as u64;
        let is_genuine = project.key().is_none_or(|key| {
            self.mac
                .as_ref()
                .is_some_and(|mac| key.verifies(&self.mac_payload(), mac))
        });
        is_genuine
            && platform::read_at(journal, &mut ending, start).is_ok()
            && ending.ends_with(b"}\n")
            && memchr::memmem::find(&ending, head_hash.as_bytes()).is_some()
    }

    fn mac_payload(&self) -> String {
        format!(
            "rstackctl-index-v4:{}",
            json::compact(&(self.journal_bytes, &self.shards))
        )
    }
}

impl<'a> Topic<'a> {
    fn tag(self) -> String {
        // A run's id has no slash.
        let name = match self {
            Self::Run(id) => id.to_owned(),
            Self::Call(id) => format!("/call/{id}"),
            Self::Queue => "/queue".to_owned(),
            Self::Project => "/project".to_owned(),
            Self::Damage => "/damage".to_owned(),
        };
        Fingerprint::of(name).to_string()[..TAG_BYTES].to_owned()
    }

    fn for_act(act: &'a Act) -> Option<Self> {
        if !act.carries_authority() {
            return None;
        }
        if let Some(call) = &act.call {
            return Some(Self::Call(&call.id));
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
