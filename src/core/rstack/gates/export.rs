//! Gathering an approved release's record from the journal.

use super::quorum::approved_digests_of;
use super::{GateDetails, RunGate};
use crate::core::base::error::{GateError, Result};
use crate::core::base::store::FormatVersion;
use crate::core::gate;
use crate::core::rstack::release_record::{RecordedApproval, ReleaseRecord};
use crate::core::rstack::run::Snapshot;

impl RunGate {
    /// The release as it was approved, even if the code has moved on since.
    pub fn export(&self, snapshot: &Snapshot) -> Result<ReleaseRecord> {
        let Some(run) = snapshot
            .existing_run(self.run_id.as_ref())
            .filter(|_| self.kind.is_release())
        else {
            return Err(GateError::NoRelease(self.artifact()).into());
        };
        self.state.require_approved(
            self.artifact(),
            self.reference(),
            self.answered_by(),
            self.note().as_deref(),
            self.comment(),
        )?;
        self.require_quorum(snapshot)?;
        let known = run.journal_view()?;
        if let Some(doubt) = known.doubt {
            return Err(self.not_proven(format!("{doubt}; see `rstackctl audit verify`")));
        }
        let last = self
            .approval()
            .and_then(|approval| approval.provenance.answer_entry.as_deref());
        let Some((last, pins)) = last.zip(self.pins()) else {
            return Err(self.not_proven(
                "it was not approved with rstackctl, so nothing shows which code was approved"
                    .to_owned(),
            ));
        };
        let mut given = self.approvals_with_any_proof(snapshot);
        given.retain(|entry| approved_digests_of(entry) == approved_digests_of(last));
        let given = gate::one_each(&given, |entry| &entry.actor);
        let last = given.last().copied().unwrap_or(last);

        let kept = |digest| {
            let blobs = snapshot.project.answered_files();
            blobs.text(digest).ok_or_else(|| {
                blobs
                    .path(digest)
                    .damaged(None, "listed what was approved, and is missing or damaged")
            })
        };
        let release = last
            .answer
            .as_ref()
            .and_then(|answer| answer.release.as_ref());
        let code = release.and_then(|release| release.code.as_ref());
        let approvals = given.iter().map(|entry| RecordedApproval {
            by: entry.actor.clone(),
            at: entry
                .signature
                .as_ref()
                .map_or(entry.at, |signature| signature.statement().time),
            proof: entry.proof,
            comment: entry
                .signature
                .as_ref()
                .map_or(entry.comment.clone(), |signature| {
                    signature.statement().claim.comment.clone()
                }),
            signed: entry
                .signature
                .as_ref()
                .map(|signature| signature.signed().clone()),
        });
        let record = ReleaseRecord {
            version: FormatVersion,
            run_id: run.id.to_string(),
            artifact: self.artifact(),
            goal: run.goal(),
            commit: code.and_then(|code| code.commit.clone()),
            uncommitted: known.code_at(last).map_or(0, |seal| seal.uncommitted),
            approvals: approvals.collect(),
            // Earlier releases of rstackctl noted no concerns.
            concerns: release.map_or_else(
                || GateDetails::read(snapshot, self.clone()).concerns,
                |release| release.concerns.clone(),
            ),
            evidence: run.dir.parse(&kept(pins.sha256)?)?,
            code: code
                .map(|code| run.dir.parse(&kept(code.tree_sha256)?))
                .transpose()?,
            checksum: None,
        };
        Ok(record.with_checksum())
    }
}
