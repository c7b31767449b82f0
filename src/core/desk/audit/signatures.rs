//! Each statement in the journal, and each approval that the named signers have not signed.

use memchr::memmem::Finder;

use super::finding::FindingCode;
use super::{Finding, Gathered, Unproven, UnprovenCode};
use crate::core::base::error::Result;
use crate::core::base::store::RunId;
use crate::core::rstack::gates::{self, RunGate};
use crate::core::rstack::run::Snapshot;
use crate::core::trust::identity;
use crate::core::trust::journal::{self, Envelope};
use crate::core::trust::signatures::Signers;

pub(super) fn verify(
    snapshot: &Snapshot,
    only: Option<&RunId>,
    signers: Option<&Signers>,
    gathered: &mut Gathered,
) -> Result<()> {
    let path = journal::path(snapshot.project);
    let finder = Finder::new(r#""signed":{"#);
    let place = identity::place(snapshot.project)?;
    path.scan(|line| {
        let Some((envelope, entry)) = finder.find(line.bytes()).and_then(|_| Envelope::read(line))
        else {
            return true;
        };
        let fault = match entry.act.signature() {
            Some(Err(why)) => why.to_owned(),
            Some(Ok(verified)) if signers.is_some() && verified.statement().place != place => {
                format!(
                    "it was signed for another place: {}",
                    verified.statement().place
                )
            }
            _ => return true,
        };
        gathered.findings.push(Finding::new(
            FindingCode::BadSignature,
            path.location(Some(line.number)),
            format!("entry {}: {fault}", entry.seq),
            envelope.hash,
        ));
        true
    })?;

    let Some(signers) = signers else {
        return Ok(());
    };
    let is_approved_gate = |gate: &&RunGate| gate.approval().is_some();
    for request in gates::list(snapshot, only)?
        .value
        .iter()
        .filter(is_approved_gate)
    {
        if let Some(why) = gates::signature_fault(snapshot, request, signers)? {
            let run = request
                .run_id
                .as_ref()
                .map(|run| format!(" in {run}"))
                .unwrap_or_default();
            gathered.unproven.push(Unproven::new(
                UnprovenCode::NoSignature,
                format!("the approval of {}{run}: {why}", request.artifact()),
            ));
        }
    }
    Ok(())
}
