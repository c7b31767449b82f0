//! What one destination has been told of one project's inbox. It is the user's own record, kept
//! outside the project so that an agent cannot mark its requests as delivered.

use std::collections::BTreeMap;
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::core::base::digest::Fingerprint;
use crate::core::base::error::Result;
use crate::core::base::store::{FormatVersion, Lock, LockTiming, ProjectPath, json};
use crate::core::base::time::Time;
use crate::core::desk::inbox::Item;

/// Holding it keeps a second notifier from delivering the same items.
pub struct Outbox {
    lock: Lock,
    stored: OutboxFile,
}

#[derive(Default, Serialize, Deserialize)]
struct OutboxFile {
    version: FormatVersion,
    /// When each open item was last delivered, by the fingerprint of its occurrence.
    delivered: BTreeMap<String, Time>,
    /// The destination asked to be left alone until then.
    not_before: Option<Time>,
}

impl Outbox {
    /// Neither name is stored, since a destination can be a secret.
    pub fn open(
        folder: &Path,
        project: &str,
        destination: &str,
        timing: LockTiming,
    ) -> Result<Self> {
        let name = Fingerprint::of(json::compact(&[project, destination]));

        let path = ProjectPath::root(folder.to_owned(), timing).join(format!("{name}.json"));
        let lock = path.lock()?;
        Ok(Self {
            stored: path.read_versioned()?.unwrap_or_default(),
            lock,
        })
    }

    pub fn delivered_at(&self, item: &Item) -> Option<Time> {
        self.stored.delivered.get(&key(item)).copied()
    }

    pub fn paused_until(&self, now: Time) -> Option<Time> {
        self.stored.not_before.filter(|time| *time > now)
    }

    pub fn pause_until(&mut self, time: Time) -> Result<()> {
        self.stored.not_before = Some(time);
        self.save()
    }

    pub fn mark_delivered(&mut self, item: &Item, now: Time) -> Result<()> {
        self.stored.delivered.insert(key(item), now);
        self.save()
    }

    /// Forget the items that have closed, so that one which opens again is new.
    pub fn keep_only<'a>(&mut self, open: impl Iterator<Item = &'a Item>) -> Result<()> {
        let (open, before): (std::collections::HashSet<_>, _) =
            (open.map(key).collect(), self.stored.delivered.len());
        self.stored.delivered.retain(|key, _| open.contains(key));
        if self.stored.delivered.len() == before {
            Ok(())
        } else {
            self.save()
        }
    }

    fn save(&self) -> Result<()> {
        self.lock.replace(&json::pretty(&self.stored))
    }
}

fn key(item: &Item) -> String {
    Fingerprint::of(item.occurrence()).to_string()
}
