//! Review independence, under a policy that only warns.

use serde::Serialize;
use serde_json::Value;

use super::checks::{AgentFile, CheckStatus};
use crate::core::base::error::Result;
use crate::core::base::js;
use crate::core::base::store::ProjectPath;
use crate::core::rstack::settings::ReviewPolicy;

/// The `independence` section of `validation.json`.
#[derive(Debug, Serialize)]
pub(super) struct Independence {
    pub enforced: bool,
    pub status: CheckStatus,
    fallback_behavior: String,
    recommendation: Option<String>,
    builder: Builder,
    validators: Vec<Validator>,
    same_harness_findings: Vec<String>,
    missing_validator_types: Vec<String>,
    unverified: Vec<String>,
    waived: bool,
    waiver: Option<Value>,
    pub explanation: String,
}

#[derive(Debug, Serialize)]
struct Builder {
    agent: String,
    harness: Option<String>,
    model: Option<String>,
}

#[derive(Debug, Serialize)]
pub(super) struct Validator {
    pub validator: String,
    pub validator_type: String,
    pub harness: Option<String>,
    pub model: Option<String>,
    pub status: Option<String>,
}

impl Independence {
    /// A policy that could fail the task never gets here: the engine stops with `needs_bridge`.
    pub fn evaluate(
        policy: &ReviewPolicy,
        output: &ProjectPath,
        contract: &Value,
        own: Validator,
    ) -> Result<Self> {
        let mut validators = reports_in(output)?;
        validators.push(own);
        let builder = Builder {
            agent: text(&contract["agent"]).unwrap_or_else(|| "builder".to_owned()),
            harness: text(&contract["harness"]),
            model: text(&contract["model"]),
        };
        let findings = same_harness_findings(policy, &builder, &validators);
        let unverified = unverified(policy, &builder, &validators);
        let mut missing = policy.required_validators.clone();
        missing.retain(|kind| !validators.iter().any(|own| own.validator_type == *kind));

        let mut violations = findings.clone();
        violations.extend(
            missing
                .iter()
                .map(|kind| format!("no {kind} validator reported")),
        );
        let mut waiver = waiver_in(output)?;
        if violations.is_empty() {
            waiver = None;
        }
        let concerns = [violations, unverified.clone()].concat().join("; ");
        let (status, explanation) = if waiver.is_some() {
            (CheckStatus::Pass, format!("waived: {concerns}"))
        } else if concerns.is_empty() {
            (
                CheckStatus::Pass,
                "the review is independent of the builder".to_owned(),
            )
        } else {
            (CheckStatus::Warn, concerns)
        };
        Ok(Self {
            enforced: policy.is_enforced(),
            status,
            fallback_behavior: policy.fallback.clone(),
            recommendation: None,
            builder,
            validators,
            same_harness_findings: findings,
            missing_validator_types: missing,
            unverified,
            waived: waiver.is_some(),
            waiver,
            explanation,
        })
    }
}

fn reports_in(output: &ProjectPath) -> Result<Vec<Validator>> {
    let mut validators = Vec::new();
    for name in output.list(|_| true)? {
        if name.starts_with("validator-")
            && name.ends_with(".json")
            && let AgentFile::Parsed(report @ Value::Object(_)) =
                AgentFile::read(&output.join(&name))?
        {
            validators.push(Validator {
                validator: text(&report["validator"]).unwrap_or(name),
                validator_type: text(&report["validator_type"])
                    .unwrap_or_else(|| "generic".to_owned()),
                harness: text(&report["harness"]),
                model: text(&report["model"]),
                status: text(&report["status"]),
            });
        }
    }
    Ok(validators)
}

fn waiver_in(output: &ProjectPath) -> Result<Option<Value>> {
    let file = AgentFile::read(&output.join("independence-waiver.json"))?;
    let is_complete = |waiver: &&Value| {
        text(&waiver["reason"]).is_some() && text(&waiver["approved_by"]).is_some()
    };
    Ok(file.value().filter(is_complete).cloned())
}

fn same_harness_findings(
    policy: &ReviewPolicy,
    builder: &Builder,
    validators: &[Validator],
) -> Vec<String> {
    let mut findings = Vec::new();
    let Some(builders) = &builder.harness else {
        return findings;
    };
    let mut is_independent = false;
    for Validator {
        validator, harness, ..
    } in validators
    {
        match harness {
            Some(harness) if harness != builders => is_independent = true,
            Some(_) if policy.forbid_same_harness => {
                findings.push(format!("{validator} ran in the builder's harness"));
            }
            _ => {}
        }
    }
    if policy.require_cross_harness && !is_independent {
        findings.push("no validator ran in another harness".to_owned());
    }
    findings
}

/// What the policy asks, and the reports do not say.
fn unverified(policy: &ReviewPolicy, builder: &Builder, validators: &[Validator]) -> Vec<String> {
    let mut unverified = Vec::new();
    if builder.harness.is_none() && (policy.forbid_same_harness || policy.require_cross_harness) {
        unverified.push("the builder names no harness".to_owned());
    }
    for own in validators {
        if policy.forbid_same_harness && own.harness.is_none() {
            unverified.push(format!("{} names no harness", own.validator));
        }
    }
    unverified
}

fn text(value: &Value) -> Option<String> {
    js::non_blank(value).map(String::from)
}
