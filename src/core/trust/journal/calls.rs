//! `.rstack/ctl/calls/`: where in the journal the entries about each call are.
//!
//! They stay out of the index, which every change reads whole. They are kept in the operators'
//! folder so that an asker cannot hide a rejection.

use std::io::Write;

use serde::{Deserialize, Serialize};

use super::{Checked, Envelope};
use crate::core::base::digest::Digest;
use crate::core::base::error::Result;
use crate::core::base::store::{CallId, Line, Project, ProjectPath};

/// What an entry commits to of one call.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CallSeal {
    pub id: CallId,
    /// The rule and the program.
    pub summary: String,
    /// Of its request, of which the id is only the start.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub request: Option<Digest>,
    /// How long its thread was, and the digest of that much.
    pub bytes: usize,
    pub sha256: Digest,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub closed: Option<Closing>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Closing {
    Used,
    Withdrawn,
    Replaced,
}

/// Each entry about this call, oldest first. `None` stands for one that is no longer there.
pub fn entries(project: &Project, id: &CallId) -> Result<Vec<Option<Checked>>> {
    let journal = super::path(project);
    let mut entries = Vec::new();
    let Some(offsets) = path(project, id).text()? else {
        return Ok(entries);
    };
    let file = journal.open()?;
    for offset in offsets.split_whitespace() {
        let checked = match file.as_ref().zip(offset.parse().ok()) {
            Some(((file, length), offset)) if offset < *length => {
                journal.line_at(file, offset, |line| Checked::read(line, project.key()))?
            }
            _ => None,
        };
        entries.push(checked.filter(|checked| {
            checked.is_intact
                && checked
                    .entry
                    .act
                    .call
                    .as_ref()
                    .is_some_and(|call| call.id == *id)
        }));
    }
    Ok(entries)
}

/// Note where one act's entry is. Doing it twice changes nothing.
pub fn point_to_act(project: &Project, id: &CallId, act_id: &str) -> Result<()> {
    let is_it = |line: Line| (Envelope::read(line)?.1.act.act_id? == act_id).then_some(line.offset);
    let path = path(project, id);
    match super::path(project).find_last(is_it)? {
        Some(offset) => path.add(&[offset.to_string()], true),
        None => Ok(()),
    }
}

/// Note where each seal from `start` on is. A note that a crash loses only has the call sealed
/// again.
pub fn point_to_seals(project: &Project, start: u64) -> Result<()> {
    let mut seals = Vec::new();
    super::path(project).scan_from(start, |line| {
        seals.extend(
            Envelope::read(line).and_then(|(_, entry)| Some((entry.act.call?.id, line.offset))),
        );
        true
    })?;
    for (id, offset) in seals {
        let path = path(project, &id);
        path.parent().create_dir()?;
        path.modify("append to", |_| {
            path.open_to_append()?
                .write_all(format!("{offset}\n").as_bytes())
        })?;
    }
    Ok(())
}

fn path(project: &Project, id: &CallId) -> ProjectPath {
    project.ctl(&format!("calls/{}", id.sharded()))
}
