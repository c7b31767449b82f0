//! The changes that only write to the journal: sealing, accepting damage, and putting a new key on
//! the record.

use std::collections::HashSet;

use super::chain::Chain;
use super::finding::{Finding, FindingCode};
use super::verify;
use crate::core::base::digest::SigningKey;
use crate::core::base::error::{AccessError, GateError, InputError, Result};
use crate::core::base::js;
use crate::core::base::store::{Environment, Project, ProjectPath, RunId, json};
use crate::core::rstack::gates;
use crate::core::rstack::run::Snapshot;
use crate::core::rstack::sealing::Log;
use crate::core::trust::access::{Actor, Caller, Need};
use crate::core::trust::change::{Change, Commit, Finished, Plan, Subject, Write};
use crate::core::trust::journal::{self, Act, Action, Issuance, Outcome};
use crate::core::trust::signatures::Claim;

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
    is_already_so: bool,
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

    fn prepare(&self, project: &Project, finished: &[Finished]) -> Result<AttestPlan> {
        let snapshot = &Snapshot::new(project);
        let chain = Chain::read(project);
        let (findings, is_already_so) = match &self.0 {
            Attestation::Seal => (
                Vec::new(),
                finished
                    .iter()
                    .any(|act| act.is_complete && act.subject.action == Action::Seal),
            ),
            Attestation::Accept { reason } if js::trim(reason).is_empty() => {
                return Err(InputError::EmptyReason.into());
            }
            Attestation::Accept { .. } => {
                let mut findings = verify(project, None, None, None).findings;
                // Accepting opens no gate, so a finding about an answer stays until that is given again.
                findings.retain(|finding| finding.remedy.is_none());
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
            Attestation::Rekey { .. } if snapshot.own.journal()?.is_rekeyed => (Vec::new(), true),
            Attestation::Rekey { previous } => {
                (explained_by_key(project, &chain, previous.clone())?, false)
            }
        };
        Ok(AttestPlan {
            findings,
            runs: project.run_ids()?.len(),
            head: chain.head,
            is_already_so,
        })
    }

    fn subject(&self, _: Option<&AttestPlan>) -> Subject {
        Subject::whole_project(match self.0 {
            Attestation::Seal => Action::Seal,
            Attestation::Accept { .. } => Action::Accept,
            Attestation::Rekey { .. } => Action::Rekey,
        })
    }

    fn claims(&self, plan: &AttestPlan) -> Vec<Claim> {
        let comment = if let Attestation::Accept { reason } = &self.0 {
            Some(reason.clone())
        } else {
            None
        };
        let ids: Vec<_> = plan
            .findings
            .iter()
            .filter_map(|finding| finding.id.as_deref())
            .collect();
        vec![Claim {
            comment,
            occasion: (!ids.is_empty()).then(|| format!("the findings {}", ids.join(", "))),
            ..self.subject(None).claim()
        }]
    }

    fn need(&self, plan: &AttestPlan) -> Need {
        match self.0 {
            _ if plan.is_already_so => Need::Nothing,
            Attestation::Seal => Need::Operator,
            Attestation::Accept { .. } | Attestation::Rekey { .. } => Need::Manager,
        }
    }

    fn permit(
        &self,
        project: &Project,
        plan: &AttestPlan,
        _: &Caller,
        actor: &Actor,
    ) -> Result<()> {
        let barred = barred_issuances(&Snapshot::new(project), actor.name())?;
        match barred.first() {
            Some(Issuance { issuer, name, .. })
                if !plan.findings.is_empty()
                    && plan
                        .findings
                        .iter()
                        .all(|finding| is_barred(&barred, finding)) =>
            {
                Err(AccessError::OwnIssuance {
                    issuer: issuer.clone(),
                    name: name.clone(),
                }
                .into())
            }
            _ => Ok(()),
        }
    }

    fn files(&self, project: &Project, _: &AttestPlan) -> Vec<ProjectPath> {
        Log::ALL.map(|log| log.index_path(project)).into()
    }

    fn preview(&self, plan: AttestPlan) -> Attested {
        Attested {
            head: plan.head,
            findings: plan.findings,
            already: plan.is_already_so,
        }
    }

    fn apply(
        &self,
        project: &Project,
        mut plan: AttestPlan,
        commit: &mut Commit,
    ) -> Result<Attested> {
        let barred = barred_issuances(&Snapshot::new(project), commit.actor.name())?;
        plan.findings.retain(|finding| !is_barred(&barred, finding));
        let listed: Vec<_> = plan
            .findings
            .iter()
            .take(20)
            .map(|finding| format!("{} at {}", json::word(&finding.code), finding.location))
            .collect();
        let detail = match &self.0 {
            Attestation::Seal => format!("runs in the project: {}", plan.runs),
            Attestation::Accept { reason } => format!(
                "{reason} (findings: {}; {})",
                plan.findings.len(),
                listed.join("; ")
            ),
            Attestation::Rekey {
                previous: Some(key),
            } => format!("the key {} was replaced", key.id()),
            Attestation::Rekey { previous: None } => "signing was turned on".to_owned(),
        };
        commit.begin(self.subject(None))?;
        let accepts = plan
            .findings
            .iter()
            .filter_map(|finding| finding.id.clone())
            .collect();
        let entry = Write::entry(Act {
            accepts,
            ..commit.act(Outcome::Done, Some(detail))
        });
        commit.end(
            Some("sealing has begun"),
            vec![
                entry,
                Write::SealRuns {
                    by: Box::new(commit.sealing()),
                },
            ],
        )?;
        Ok(Attested {
            head: Some(commit.journal()?.head().to_owned()),
            findings: plan.findings,
            already: false,
        })
    }
}

/// The credentials whose issue this manager may not accept.
fn barred_issuances(snapshot: &Snapshot, name: &str) -> Result<Vec<Issuance>> {
    let journal = snapshot.own.journal()?;
    let managers = gates::approvers(snapshot);
    let mut barred = journal.issuances.clone();
    barred.retain(|issuance| !journal.may_accept(name, issuance, &managers));
    Ok(barred)
}

fn is_barred(issuances: &[Issuance], finding: &Finding) -> bool {
    issuances
        .iter()
        .any(|issuance| finding.id.as_ref() == Some(&issuance.id))
}

/// Fail if the journal may have been signed before, and had its signatures taken out. Its entries
/// then have other hashes, which the records and the user's own state still name.
fn require_never_signed(
    project: &Project,
    chain: &Chain,
    keyless_findings: &[Finding],
) -> Result<()> {
    let journal = journal::path(project).to_string();
    if let Some(damage) = keyless_findings
        .iter()
        .find(|finding| finding.location.path == journal)
    {
        return Err(AccessError::NotFirstKey(damage.detail.clone()).into());
    }
    let snapshot = Snapshot::new(project);
    let has_signed_answer = |id: &RunId| {
        snapshot.run(id).records().is_ok_and(|records| {
            records
                .all
                .iter()
                .any(|record| record.is_signed() && record.stamp().is_some())
        })
    };
    if chain.first_signed_line.is_none() && project.run_ids()?.iter().any(has_signed_answer) {
        let why = "an answer given here is signed, and no entry of the journal is";
        return Err(AccessError::NotFirstKey(why.to_owned()).into());
    }
    Ok(())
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
    let is_first_key = previous.is_none();
    let earlier = Project::at(
        project.root.as_path(),
        Environment {
            signing_key: previous,
            ..project.env.clone()
        },
    );
    let before = verify(&earlier, None, None, None).findings;
    if is_first_key {
        require_never_signed(project, chain, &before)?;
    }
    let before: HashSet<_> = before.into_iter().map(|finding| finding.id).collect();
    let mut findings = verify(project, None, None, None).findings;
    findings.retain(|finding| match finding.code {
        _ if before.contains(&finding.id) => false,
        // An unsigned entry that follows a signed one is no older than signing.
        FindingCode::JournalUnsigned if is_first_key => chain
            .first_signed_line
            .is_none_or(|first| finding.location.line < Some(first)),
        FindingCode::JournalUnsigned | FindingCode::RecordInvalid => true,
        _ => false,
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

    fn is_already_so(&self) -> bool {
        self.is_already_so
    }
}
