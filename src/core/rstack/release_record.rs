//! The file that `approvals export` writes, and checking it in a clone that has no project.
//!
//! Each statement signs the digests of the evidence's list and of the code's, and the record carries both lists.

use std::collections::BTreeSet;
use std::num::NonZeroU8;
use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::checkpoints::ChangeKind;
use super::code::PinnedFile;
use super::code_tree::CodeTree;
use super::content::Difference;

use crate::core::base::digest::Digest;
use crate::core::base::error::{Error, GateError, Result};
use crate::core::base::git::{self, Checkout};
use crate::core::base::store::{FormatVersion, ProjectPath, json, real, relative_path};
use crate::core::base::time::Time;
use crate::core::base::words;
use crate::core::gate::{self, Proof, Verdict};
use crate::core::rstack::records::artifacts::RELEASE;
use crate::core::trust::signatures::ClaimedCode;
use crate::core::trust::signatures::{Signed, Signers, Statement};

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ReleaseRecord {
    pub version: FormatVersion,
    pub run_id: String,
    pub artifact: String,
    pub goal: Option<String>,
    /// `HEAD` at the last approval.
    pub commit: Option<String>,
    /// How many files differed from that commit.
    pub uncommitted: usize,
    pub approvals: Vec<RecordedApproval>,
    /// What the last approver was warned of.
    pub concerns: Vec<String>,
    pub evidence: Vec<PinnedFile>,
    pub code: Option<CodeTree>,
    /// The digest of all the rest. It shows an edit of a part that nobody signed, but anyone can work it out again.
    pub checksum: Option<Digest>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct RecordedApproval {
    pub by: String,
    pub at: Time,
    pub proof: Proof,
    pub comment: Option<String>,
    pub signed: Option<Signed>,
}

/// What a record proves.
#[derive(Serialize, JsonSchema)]
pub struct ProvenRelease {
    pub run_id: String,
    /// The commit that was checked out at the approval. The check goes by the files, and not by this.
    pub commit: Option<String>,
    /// The signers who approved, by their names in the signers file.
    pub approvers: Vec<String>,
}

impl ReleaseRecord {
    pub fn with_checksum(self) -> Self {
        let bare = Self {
            checksum: None,
            ..self
        };
        Self {
            checksum: Some(Digest::of(json::compact(&bare))),
            ..bare
        }
    }

    pub fn evidence_sha256(&self) -> Digest {
        Digest::of(json::compact(&self.evidence))
    }

    /// Succeed only if enough of these signers approved exactly the code that is checked out around `folder`.
    pub fn check(
        file: &Path,
        folder: &Path,
        signers: &Signers,
        needed: NonZeroU8,
        signers_files: &[PathBuf],
    ) -> Result<ProvenRelease> {
        let path = ProjectPath::anywhere(file);
        let record: Self = path
            .read_versioned()
            .and_then(|found| found.ok_or_else(|| path.missing()))
            .map_err(|error| refusal(format!("the record cannot be read: {error}")))?;
        if needed.get() > 1 || signers.teams() > 1 {
            signers.require_names()?;
        }
        let approvers = record.count(signers, needed)?;
        if record.clone().with_checksum().checksum != record.checksum {
            return Err(refusal(
                "the record has been edited since it was exported".to_owned(),
            ));
        }
        let top = git::find_worktree_root(folder)
            .ok_or_else(|| refusal(format!("{} is in no checkout", folder.display())))?;
        let CodeTree {
            project,
            files: mut approved,
        } = record.code.unwrap_or_default();
        let mut now = CodeTree::read(&Checkout::open(top)?, project.as_deref())?.files;
        // A record can be committed after its approval, over an earlier one, and a job can write its signers beside the code.
        let name = |file: &Path| {
            relative_path(
                &real(file.parent().unwrap_or(file)).join(file.file_name().unwrap_or_default()),
                Some(&real(top)),
            )
        };
        approved.remove(&name(file));
        now.remove(&name(file));
        for signers_file in signers_files
            .iter()
            .map(|file| name(file))
            .filter(|name| !approved.contains_key(name))
        {
            now.remove(&signers_file);
        }
        let mut changes = Vec::new();
        for path in BTreeSet::from_iter(approved.keys().chain(now.keys())) {
            let (before, now) = (approved.get(path), now.get(path));
            if before != now {
                changes.push(Difference::unseen(
                    path,
                    ChangeKind::between(before, now),
                    None,
                ));
            }
        }
        if !changes.is_empty() {
            return Err(refusal(format!(
                "this is not the code that was approved: {}",
                Difference::list(&changes)
            )));
        }
        Ok(ProvenRelease {
            run_id: record.run_id,
            commit: record.commit,
            approvers,
        })
    }

    /// The signers whose statements approve this record's release, if there are enough of them.
    fn count(&self, signers: &Signers, needed: NonZeroU8) -> Result<Vec<String>> {
        let mut counted: Vec<(String, Vec<usize>)> = Vec::new();
        let mut passed_over = Vec::new();
        for (
            number,
            RecordedApproval {
                by,
                at,
                comment,
                signed,
                ..
            },
        ) in (1..).zip(&self.approvals)
        {
            let Some(signed) = signed else {
                passed_over.push(format!(
                    "{by} approved without a signature, which proves nothing here"
                ));
                continue;
            };
            let verified = signed
                .verify()
                .map_err(|why| refusal(format!("the approval of {by} has been altered: {why}")))?;
            if let Some(why) = self.why_not_about_this(verified.statement()) {
                return Err(refusal(format!("the statement of {by} {why}")));
            }
            let Statement {
                name, time, claim, ..
            } = verified.statement();
            if (name, time, &claim.comment) != (by, at, comment) {
                return Err(refusal(format!(
                    "the record gives another name, time or comment than {name} signed"
                )));
            }
            let is_as_signed = |code: &ClaimedCode| {
                code.commit == self.commit
                    && code.concerns_sha256 == Digest::of(json::compact(&self.concerns))
            };
            if number == self.approvals.len() && !claim.code.as_ref().is_some_and(is_as_signed) {
                return Err(refusal(format!(
                    "the record gives another commit or other concerns than {name} signed"
                )));
            }
            let name = signers.name_of(verified.key());
            match signers.holder(verified.key()).1 {
                Some(fault) => {
                    passed_over.push(format!("the approval of {by} does not count: {fault}"))
                }
                None if counted.iter().any(|(known, _)| *known == name) => {
                    passed_over.push(format!("{name} counts only once"))
                }
                None => counted.push((name, signers.teams_of(&verified.key().fingerprint()))),
            }
        }
        let (names, teams): (Vec<_>, Vec<_>) = counted.into_iter().unzip();
        let lacking = gate::count_lacking(&teams, signers.teams().max(1), needed.get().into());
        if lacking > 0 {
            let so_far = if names.is_empty() {
                "no signer has approved".to_owned()
            } else {
                format!("only {} approved", words::and_list(&names))
            };
            passed_over.insert(
                0,
                format!(
                    "{so_far}, and it takes {}",
                    words::count(lacking, "more signer")
                ),
            );
            return Err(refusal(passed_over.join("; ")));
        }
        Ok(names)
    }

    fn why_not_about_this(&self, Statement { claim, .. }: &Statement) -> Option<String> {
        let why = if claim.action != json::word(&Verdict::Approve)
            || claim.target.as_deref() != Some(RELEASE)
            || self.artifact != RELEASE
        {
            return Some(format!(
                "is for something else: {} {}",
                claim.action,
                claim.target.as_deref().unwrap_or_default()
            ));
        } else if claim.run.as_ref() != Some(&self.run_id) {
            "is for another run"
        } else if claim.evidence_sha256 != Some(self.evidence_sha256()) {
            "is for other evidence than the record lists"
        } else if claim.code.is_none() {
            "names no code, since it was signed outside a checkout or before release 0.4.0"
        } else if claim.code.as_ref().map(|code| code.tree_sha256)
            != self.code.as_ref().map(CodeTree::sha256)
        {
            "is for other code than the record lists"
        } else {
            return None;
        };
        Some(why.to_owned())
    }
}

fn refusal(why: String) -> Error {
    GateError::NotReleased(why).into()
}
