//! The readiness reports that a claim leaves for RStack's drift scan and attestations. No gate
//! reads them back.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::core::base::error::Result;
use crate::core::base::store::json;
use crate::core::base::time::{DAY, Time};
use crate::core::rstack::records::decisions::{Decision, DecisionStatus, Impact, Readiness};
use crate::core::rstack::run::Run;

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
    let stale_required: Vec<_> = decisions
        .iter()
        .filter(|decision| decision.is_stale(now))
        .map(|decision| &decision.decision_id)
        .filter(|id| pending_required.contains(id))
        .collect();
    let open = pending_required.len();
    let report = json!({
        "run_id": run_id,
        "profile": run.profile_name()?,
        "mode": mode,
        "target_stage": target_stage,
        "status": status,
        "score": score,
        "generated_at": now,
        "pending_required": pending_required,
        "stale_decisions": stale_required,
        "summary": tally(decisions, now),
        "message": format!("Decisions still open before {target_stage}: {open}"),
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

fn tally(decisions: &[Decision], now: Time) -> Value {
    let count = |status| {
        decisions
            .iter()
            .filter(|decision| decision.status == status)
            .count()
    };
    let mut by_impact = BTreeMap::new();
    for (name, impact) in Impact::ALL {
        let count = decisions
            .iter()
            .filter(|decision| decision.impact == impact)
            .count();
        if count > 0 {
            by_impact.insert(name, count);
        }
    }
    let mut stale = Vec::new();
    for decision in decisions.iter().filter(|decision| decision.is_stale(now)) {
        let mut aged = json!(decision);
        aged["age_days"] = decision
            .created_at
            .map(|created| now.since(created) / DAY)
            .into();
        stale.push(aged);
    }
    json!({
        "total": decisions.len(),
        "pending": count(DecisionStatus::Pending),
        "resolved": count(DecisionStatus::Resolved),
        "waived": count(DecisionStatus::Waived),
        "byImpact": by_impact,
        "stale": stale,
    })
}
