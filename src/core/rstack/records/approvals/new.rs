//! Building and signing a record for a run's `approvals.json`.

use super::record::signed_payload;
use serde::Serialize;
use serde_json::Value;

use super::RecordStatus;
use crate::core::base::digest::{self, Digest, SigningKey};
use crate::core::base::store::RunId;
use crate::core::base::time::Time;
use crate::core::rstack::records::{ActorEvidence, SOURCE};
use crate::core::trust::journal::Stamp;

/// Our record ids begin with this.
pub const ID_PREFIX: &str = "cli-";

/// A record to append.
#[derive(Clone, Debug, Serialize)]
pub struct NewRecord {
    pub id: String,
    pub artifact: String,
    pub status: RecordStatus,
    pub approver: String,
    pub timestamp: Time,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub comments: Option<String>,
    pub run_id: RunId,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub artifact_sha256: Option<Digest>,
    /// The file that a rejection was about, so that a new draft reopens the request.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rejected_sha256: Option<Digest>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub checkpoint_sha256: Option<Digest>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub self_approved: bool,
    pub source: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub actor: Option<ActorEvidence>,
    #[serde(flatten)]
    pub stamp: Option<Stamp>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sig: Option<String>,
}

impl NewRecord {
    pub fn new(
        run: &RunId,
        artifact: &str,
        status: RecordStatus,
        approver: &str,
        timestamp: Time,
    ) -> Self {
        Self {
            id: Self::new_id(timestamp),
            artifact: artifact.to_owned(),
            status,
            approver: approver.to_owned(),
            timestamp,
            comments: None,
            run_id: run.clone(),
            artifact_sha256: None,
            rejected_sha256: None,
            checkpoint_sha256: None,
            self_approved: false,
            source: SOURCE,
            actor: None,
            stamp: None,
            sig: None,
        }
    }

    /// RStack's ids repeat within a millisecond, and a repeated id poisons a history.
    pub fn new_id(now: Time) -> String {
        format!("{ID_PREFIX}{}-{}", now.stamp(), digest::random::<4>())
    }

    pub fn signed(self, key: Option<&SigningKey>) -> Self {
        let sig = key.map(|key| key.sign(&signed_payload(&self.to_value())));
        Self { sig, ..self }
    }

    pub fn to_value(&self) -> Value {
        serde_json::to_value(self).expect("our types serialise")
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::core::base::js::Date;

    #[test]
    fn signatures_match_rstacks_test_vector() {
        let run = RunId::parse("2026-03-01T09-00-00-000Z-demo").unwrap();
        let time = Date::parse("2026-03-01T09:30:00.000Z").time().unwrap();
        let sign = |artifact, artifact_sha256| {
            let record = NewRecord::new(
                &run,
                artifact,
                RecordStatus::Approved,
                "Zo\u{eb} \u{674e}",
                time,
            );
            let record = NewRecord {
                id: "app-2026-03-01T09-30-00-000Z".into(),
                artifact_sha256,
                ..record
            };
            record
                .signed(SigningKey::new(" k3y-demo ").as_ref())
                .sig
                .unwrap()
        };
        assert_eq!(
            sign("plan.md", Some(Digest::of("# Plan\n"))),
            "cfeaeb093066c7885bf24127634116e8ddb644ffb99773f65018d6ca5f703aeb"
        );
        assert_eq!(
            sign("guardrail-override:07-code", None),
            "c5935841be75e8b5e09e1fb5561c5d8e7ff19c69a56af79a4193b81423be1702"
        );
    }
}
