//! The changes that only write to the journal: sealing, accepting damage, and putting a new key on
//! the record.

use super::chain::Chain;
use super::finding::{Finding, FindingCode};
use super::verify;
use crate::core::access::Need;
use crate::core::change::{Change, Commit, Plan, Subject};
use crate::core::digest::SigningKey;
use crate::core::error::{AccessError, GateError, InputError, Result};
use crate::core::journal::seal::{self, RunSeal, Seal};
use crate::core::journal::{Act, Action, Outcome};
use crate::core::run::Snapshot;
use crate::core::store::{Environment, Project, ProjectPath, json};
use crate::core::{journal, js};

pub struct Attest(pub Attestation);

pub enum Attestation {
    Seal,
    Accept {
        reason: String,
    },
    /// `previous` is absent when signing is being turned on.
    Rekey {
        previous: Option<SigningKey>,
    },
}

pub struct AttestPlan {
    /// The findings that will no longer be reported.
    pub findings: Vec<Finding>,
    pub runs: usize,
    head: Option<String>,
    is_settled: bool,
}

pub struct Attested {
    pub head: Option<String>,
    pub findings: Vec<Finding>,
    /// There was nothing to do.
    pub already: bool,
}

impl Change for Attest {
    type Plan = AttestPlan;
    type Done = Attested;

    fn prepare(&self, snapshot: &Snapshot) -> Result<AttestPlan> {
        let project = snapshot.project;
        let chain = Chain::read(project);
        let (findings, is_settled) = match &self.0 {
            Attestation::Seal => (Vec::new(), false),
            Attestation::Accept { reason } if js::trim(reason).is_empty() => {
                return Err(InputError::EmptyReason.into());
            }
            Attestation::Accept { .. } => {
                let findings = verify(project, None, None).findings;
                // Sealing afresh would forget what a file that cannot be read used to hold.
                if let Some(Finding {
                    location, detail, ..
                }) = findings.iter().find(|finding| finding.id.is_none())
                {
                    return Err(GateError::CannotAccept {
                        location: location.clone(),
                        detail: detail.clone(),
                    }
                    .into());
                }
                let is_clean = findings.is_empty();
                (findings, is_clean)
            }
            Attestation::Rekey { .. } if journal::is_rekeyed(project) => (Vec::new(), true),
            Attestation::Rekey { previous } => {
                (explained_by_key(project, &chain, previous.clone())?, false)
            }
        };
        Ok(AttestPlan {
            findings,
            runs: project.run_ids()?.len(),
            head: chain.head,
            is_settled,
        })
    }

    fn subject(&self, _: Option<&AttestPlan>) -> Subject {
        Subject::of_project(match self.0 {
            Attestation::Seal => Action::Seal,
            Attestation::Accept { .. } => Action::Accept,
            Attestation::Rekey { .. } => Action::Rekey,
        })
    }

    fn need(&self, plan: &AttestPlan) -> Need {
        match self.0 {
            _ if plan.is_settled => Need::Nothing,
            Attestation::Seal => Need::Operator,
            Attestation::Accept { .. } | Attestation::Rekey { .. } => Need::Manager,
        }
    }

    fn files(&self, project: &Project, _: &AttestPlan) -> Vec<ProjectPath> {
        vec![seal::ledger_index_path(project)]
    }

    fn preview(&self, plan: AttestPlan) -> Attested {
        Attested {
            head: plan.head,
            findings: plan.findings,
            already: plan.is_settled,
        }
    }

    fn apply(
        &self,
        snapshot: &Snapshot,
        plan: AttestPlan,
        commit: &mut Commit,
    ) -> Result<Attested> {
        let (project, afresh) = (
            snapshot.project,
            matches!(self.0, Attestation::Accept { .. }),
        );
        let (sealed, present) = (Chain::read(project), project.run_ids()?);
        let mut runs = commit
            .problems
            .take(snapshot.map_runs(&present, RunSeal::of));
        let absent = sealed
            .sealed_runs()
            .filter(|id| present.binary_search(id).is_err())
            .map(|id| snapshot.archived(&id));
        runs.extend(
            absent
                .filter(|run| run.dir.exists())
                .map(|run| RunSeal::of(&run)),
        );
        runs.retain(|seal| {
            afresh
                || sealed
                    .runs
                    .get(&seal.id)
                    .is_none_or(|run| run.latest.as_ref() != Some(seal))
        });
        let listed = plan
            .findings
            .iter()
            .take(20)
            .map(|finding| format!("{} at {}", json::word(&finding.code), finding.location));
        let detail = match &self.0 {
            Attestation::Seal => format!("runs with something new to seal: {}", runs.len()),
            Attestation::Accept { reason } => format!(
                "{reason} (findings: {}; {})",
                plan.findings.len(),
                listed.collect::<Vec<_>>().join("; ")
            ),
            Attestation::Rekey {
                previous: Some(key),
            } => format!("the key {} was replaced", key.id()),
            Attestation::Rekey { previous: None } => "signing was turned on".to_owned(),
        };
        let subject = self.subject(None);
        let main = Act {
            act_id: Some(commit.stamp()?.act_id),
            detail: Some(detail),
            seal: Some(commit.problems.take(Seal::of_project(project, afresh))),
            accepts: plan
                .findings
                .iter()
                .filter_map(|finding| finding.id.clone())
                .collect(),
            ..commit.act(&subject, Outcome::Done)
        };
        let of_run = |run| Act {
            seal: Some(Seal {
                run: Some(run),
                ..Seal::default()
            }),
            ..commit.act(&Subject::of_project(Action::Seal), Outcome::Noted)
        };
        let acts = [main]
            .into_iter()
            .chain(runs.into_iter().map(of_run))
            .collect();
        let journal = commit.journal()?;
        if afresh {
            journal.follow_tail();
        }
        journal.append(acts)?;
        Ok(Attested {
            head: Some(journal.head().to_owned()),
            findings: plan.findings,
            already: false,
        })
    }
}

/// The signature findings that there are under the new key, and were not under the previous one.
fn explained_by_key(
    project: &Project,
    chain: &Chain,
    previous: Option<SigningKey>,
) -> Result<Vec<Finding>> {
    let Some(key) = project.key() else {
        return Err(AccessError::NoNewKey.into());
    };
    let was_signed = chain.key_ids.iter().any(|id| *id != key.id());
    if was_signed
        && !previous
            .as_ref()
            .is_some_and(|previous| chain.key_ids.contains(&previous.id()))
    {
        return Err(AccessError::NoPreviousKey.into());
    }
    let earlier = Project::at(
        project.root.as_path(),
        Environment {
            signing_key: previous,
            ..project.env.clone()
        },
    );
    let before: std::collections::HashSet<_> = verify(&earlier, None, None)
        .findings
        .into_iter()
        .map(|finding| finding.id)
        .collect();
    let mut findings = verify(project, None, None).findings;
    findings.retain(|finding| {
        matches!(
            finding.code,
            FindingCode::JournalUnsigned | FindingCode::RecordInvalid
        ) && !before.contains(&finding.id)
    });
    Ok(findings)
}

impl Plan for AttestPlan {
    fn matches(&self, confirmed: &Self) -> bool {
        self.findings
            .iter()
            .map(|finding| &finding.id)
            .eq(confirmed.findings.iter().map(|finding| &finding.id))
    }

    fn is_settled(&self) -> bool {
        self.is_settled
    }
}
