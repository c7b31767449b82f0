//! The inbox items that one destination has been sent. The record is kept outside the project, so
//! that an agent cannot mark its own requests as delivered.

use std::collections::BTreeMap;
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::core::base::digest::Fingerprint;
use crate::core::base::error::{Error, Result};
use crate::core::base::store::{FormatVersion, Lock, LockTiming, ProjectPath, json};
use crate::core::base::time::Time;
use crate::core::desk::inbox::Item;

/// A destination's record of deliveries. It holds a lock, so that two notifiers never send the same
/// item.
pub struct Outbox {
    /// A full disk has no room even for this.
    lock: Result<Lock>,
    stored: OutboxFile,
    /// Why the file is behind.
    lack_of_space: Option<Error>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct OutboxFile {
    version: FormatVersion,
    /// When each open item was last delivered, by the fingerprint of its occurrence.
    delivered: BTreeMap<String, Time>,
    /// The destination asked to be left alone until then.
    not_before: Option<Time>,
}

impl Outbox {
    /// Neither name is stored, since a destination can be a secret. `unsaved` is what an earlier
    /// outbox could not write.
    pub fn open(
        folder: &Path,
        project: &str,
        destination: &str,
        timing: LockTiming,
        unsaved: Option<OutboxFile>,
    ) -> Result<Self> {
        let name = Fingerprint::of(json::compact(&[project, destination]));

        let path = ProjectPath::root(folder.to_owned(), timing).join(format!("{name}.json"));
        let lock = match path.lock() {
            Err(error) if !error.is_lack_of_space() => return Err(error),
            lock => lock,
        };
        let Some(stored) = unsaved else {
            return Ok(Self {
                stored: path.read_versioned()?.unwrap_or_default(),
                lock,
                lack_of_space: None,
            });
        };
        let mut outbox = Self {
            stored,
            lock,
            lack_of_space: None,
        };
        outbox.save()?;
        Ok(outbox)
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

    /// Forget the items that have closed, so that an item which reopens is delivered again.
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

    /// The deliveries that could not be saved, with the cause.
    pub fn unsaved(self) -> Option<(OutboxFile, Error)> {
        Some((self.stored, self.lack_of_space?))
    }

    /// A full disk must not end the deliveries, so that is only noted.
    fn save(&mut self) -> Result<()> {
        let lock = self.lock.as_ref().map_err(Clone::clone);
        self.lack_of_space = match lock.and_then(|lock| lock.replace(&json::pretty(&self.stored))) {
            Err(error) if !error.is_lack_of_space() => return Err(error),
            saved => saved.err(),
        };
        Ok(())
    }
}

fn key(item: &Item) -> String {
    Fingerprint::of(item.occurrence()).to_string()
}
