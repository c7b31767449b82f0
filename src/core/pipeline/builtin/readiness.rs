//! The readiness reports that a claim leaves for RStack's drift scan and attestations. No gate
//! reads them back.

use std::collections::BTreeMap;

use serde_json::json;

use crate::core::error::Result;
use crate::core::records::decisions::{Decision, DecisionStatus, Impact, Readiness};
use crate::core::run::Run;
use crate::core::store::json;
use crate::core::time::DAY;

pub(super) fn write_readiness(run: &Run, readiness: &Readiness) -> Result<()> {
    let decisions = &run.decisions()?.all;
    let now = run.project.now();
    let Readiness {
        run_id,
        status,
        score,
        mode,
        target_stage,
        pending_required,
        ..
    } = readiness;
    let count = |status| {
        decisions
            .iter()
            .filter(|decision| decision.status == status)
            .count()
    };
    let by_impact = Impact::ALL.map(|(name, impact)| {
        (
            name,
            decisions
                .iter()
                .filter(|decision| decision.impact == impact)
                .count(),
        )
    });
    let stale: Vec<_> = decisions
        .iter()
        .filter(|decision| decision.is_stale(now))
        .collect();
    let with_age = |decision: &&Decision| {
        let mut aged = json!(decision);
        aged["age_days"] = decision
            .created_at
            .map(|created| now.since(created) / DAY)
            .into();
        aged
    };
    let by_impact: BTreeMap<_, _> = by_impact
        .into_iter()
        .filter(|(_, count)| *count > 0)
        .collect();
    let stale_required: Vec<_> = stale
        .iter()
        .map(|decision| &decision.decision_id)
        .filter(|id| pending_required.contains(id))
        .collect();
    let report = json!({
        "run_id": run_id, "profile": run.profile_name()?, "mode": mode, "target_stage": target_stage,
        "status": status, "score": score, "generated_at": now, "pending_required": pending_required,
        "stale_decisions": stale_required,
        "summary": {
            "total": decisions.len(),
            "pending": count(DecisionStatus::Pending),
            "resolved": count(DecisionStatus::Resolved),
            "waived": count(DecisionStatus::Waived),
            "byImpact": by_impact,
            "stale": stale.iter().map(with_age).collect::<Vec<_>>(),
        },
        "message": format!("Decisions still open before {target_stage}: {}", pending_required.len()),
    });
    run.dir
        .join("dor-report.json")
        .replace(&json::pretty(&report))?;
    let summary = json!({ "run_id": run_id, "updated_at": now, "status": status, "score": score,
        "mode": mode, "pending_required": pending_required });
    run.dir
        .join("readiness.json")
        .replace(&json::pretty(&summary))
}
