//! Review independence, under a policy that only warns.

use serde::Serialize;
use serde_json::Value;

use super::checks::{AgentFile, Status};
use crate::core::error::Result;
use crate::core::js;
use crate::core::settings::ReviewPolicy;
use crate::core::store::ProjectPath;

/// The `independence` section of `validation.json`.
#[derive(Debug, Serialize)]
pub(super) struct Independence {
    pub enforced: bool,
    pub status: Status,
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
    pub fn of(
        policy: &ReviewPolicy,
        output: &ProjectPath,
        contract: &Value,
        own: Validator,
    ) -> Result<Self> {
        let text = |value: &Value| js::non_blank(value).map(String::from);
        let mut validators = Vec::new();
        for name in output
            .list(|_| true)?
            .iter()
            .filter(|name| name.starts_with("validator-") && name.ends_with(".json"))
        {
            if let Some(report) = AgentFile::read(&output.join(name))?
                .value()
                .filter(|report| report.is_object())
            {
                validators.push(Validator {
                    validator: text(&report["validator"]).unwrap_or_else(|| name.clone()),
                    validator_type: text(&report["validator_type"])
                        .unwrap_or_else(|| "generic".to_owned()),
                    harness: text(&report["harness"]),
                    model: text(&report["model"]),
                    status: text(&report["status"]),
                });
            }
        }
        validators.push(own);
        let agent = text(&contract["agent"]).unwrap_or_else(|| "builder".to_owned());
        let builder = Builder {
            agent,
            harness: text(&contract["harness"]),
            model: text(&contract["model"]),
        };

        let mut findings = Vec::new();
        let mut unverified = Vec::new();
        if builder.harness.is_none() && (policy.forbid_same_harness || policy.require_cross_harness)
        {
            unverified.push("the builder names no harness".to_owned());
        }
        for Validator {
            validator, harness, ..
        } in validators.iter().filter(|_| policy.forbid_same_harness)
        {
            match harness {
                None => unverified.push(format!("{validator} names no harness")),
                Some(_) if *harness == builder.harness => {
                    findings.push(format!("{validator} ran in the builder's harness"))
                }
                Some(_) => {}
            }
        }
        let is_independent = |validator: &Validator| {
            validator.harness.is_some() && validator.harness != builder.harness
        };
        if policy.require_cross_harness
            && builder.harness.is_some()
            && !validators.iter().any(is_independent)
        {
            findings.push("no validator ran in another harness".to_owned());
        }
        let is_missing = |kind: &&String| {
            !validators
                .iter()
                .any(|validator| validator.validator_type == **kind)
        };
        let missing: Vec<_> = policy
            .required_validators
            .iter()
            .filter(is_missing)
            .cloned()
            .collect();

        let violations: Vec<_> = findings
            .iter()
            .cloned()
            .chain(
                missing
                    .iter()
                    .map(|kind| format!("no {kind} validator reported")),
            )
            .collect();
        let is_waiver = |waiver: &&Value| {
            ["reason", "approved_by"]
                .iter()
                .all(|key| js::non_blank(&waiver[key]).is_some())
        };
        let waiver = AgentFile::read(&output.join("independence-waiver.json"))?
            .value()
            .filter(is_waiver)
            .filter(|_| !violations.is_empty())
            .cloned();
        let (status, explanation) = match (
            &waiver,
            [violations, unverified.clone()].concat().join("; "),
        ) {
            (Some(_), concerns) => (Status::Pass, format!("waived: {concerns}")),
            (None, concerns) if concerns.is_empty() => (
                Status::Pass,
                "the review is independent of the builder".to_owned(),
            ),
            (None, concerns) => (Status::Warn, concerns),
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
