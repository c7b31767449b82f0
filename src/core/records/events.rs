//! A run's `events.jsonl` and `traceability.json`: the events we add, and reading chosen ones quickly.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::approvals::RecordStatus;
use super::decisions::{DecisionStatus, Impact, ReadinessStatus};
use crate::core::error::Result;
use crate::core::js::{self, Date, Number};
use crate::core::store::json::{self, Loose};
use crate::core::store::{At, Document, Line, Project, ProjectPath, RunId, Stage};
use crate::core::time::Time;

/// An event to write, under RStack's name and with RStack's fields.
#[derive(Clone, Debug, Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Event<'a> {
    ApprovalGate {
        artifact: &'a str,
        status: RecordStatus,
        act_id: &'a str,
    },
    ApprovalGateBlocked {
        task_id: &'a str,
        missing: &'a [String],
    },
    ApprovalAuditFailed {
        record_id: Option<&'a str>,
        artifact: Option<&'a str>,
        status: Option<&'a str>,
        issues: Vec<String>,
        reason: String,
        task_id: &'a str,
    },
    DecisionAdded {
        decision_id: &'a str,
        impact: Impact,
        required_before_stage: &'a str,
    },
    DecisionResolved {
        decision_id: &'a str,
        status: DecisionStatus,
        resolved_by: &'a str,
        act_id: &'a str,
    },
    DorGateBlocked {
        task_id: &'a str,
        status: ReadinessStatus,
        pending_required: &'a [String],
    },
    DorGateWarning {
        task_id: &'a str,
        pending_required: &'a [String],
    },
    GuardrailTriggered {
        task_id: &'a str,
        limit_name: &'a str,
        current_value: Number,
        limit_value: Number,
        reason: &'a str,
        limit: &'a str,
        value: Number,
    },
    GuardrailOverridden {
        task_id: &'a str,
        artifact: &'a str,
        violations: [&'a Violation; 1],
        record_id: Option<&'a str>,
    },
    ClaimReclaimed {
        task_id: &'a str,
        claimed_at: Option<i64>,
    },
    TaskStarted {
        task_id: &'a str,
        agent: Option<&'a str>,
    },
    BuilderTaskPrepared {
        task_id: &'a str,
    },
    StageCheckpointBeforeSaved {
        stage_id: Stage,
        task_id: &'a str,
        verified: bool,
    },
    StageCheckpointSaved {
        stage_id: Stage,
        task_id: &'a str,
    },
    StageCheckpointAfterSaved {
        stage_id: Stage,
        task_id: &'a str,
        verified: bool,
    },
    TaskValidated {
        task_id: &'a str,
        status: &'a str,
    },
    CostRecorded {
        task_id: &'a str,
        usd: Number,
        cost: Number,
        estimated_usd: Option<Number>,
        actual_usd: Option<Number>,
        currency: &'a str,
        tokens: Number,
        input_tokens: Number,
        output_tokens: Number,
        source: &'a str,
    },
    ContextRecorded {
        task_id: &'a str,
        profile: Option<&'a str>,
        workflow: Option<&'a str>,
        injected_sources: Number,
        tokens_used: Option<Number>,
        tokens_available: Option<Number>,
        source: &'a str,
    },
    ContextPressureWarning {
        task_id: &'a str,
        source: &'a str,
        metric: &'a str,
        size: Number,
        threshold: Number,
        blocking: bool,
        #[serde(flatten)]
        extra: Value,
    },
    QualityScoreRecorded {
        task_id: &'a str,
        score: Number,
        pass_checks: usize,
        total_checks: usize,
    },
    StageCompleted {
        stage_id: Option<Stage>,
        task_id: &'a str,
        elapsed_ms: i64,
        #[serde(skip_serializing_if = "Option::is_none")]
        stages_in_task: Option<usize>,
    },
    RetryDecision {
        #[serde(flatten)]
        retry: &'a Retry<'a>,
        action: &'a str,
        next_status: &'a str,
    },
    TaskRetryScheduled(&'a Retry<'a>),
    TaskRetryExhausted(&'a Retry<'a>),
    ValidationFailed {
        task_id: &'a str,
        attempt: usize,
        max_attempts: Number,
    },
    CockpitResumeRun {
        actor: &'a str,
        steps: usize,
        stopped_on: &'a str,
        source: &'a str,
    },
    CockpitCheckpointRestored {
        actor: &'a str,
        stage_id: Stage,
        approved_by: &'a str,
        source: &'a str,
    },
    CockpitRestoreUndone {
        actor: &'a str,
        stage_id: Stage,
        source: &'a str,
    },
}

/// A guardrail that was reached.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Violation {
    pub rule: &'static str,
    pub limit: Number,
    pub observed: Number,
    pub reason: String,
}

/// What the events of a failed validation have in common.
#[derive(Clone, Debug, Serialize)]
pub struct Retry<'a> {
    pub task_id: &'a str,
    pub stage_id: Option<Stage>,
    pub attempt: usize,
    pub max_attempts: Number,
    pub retry_recommendation: &'a str,
    pub reason: &'a str,
    pub issues: Vec<String>,
}

/// A stored event: the fields that nearly every reader wants, and the line for the rest.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Logged<'a> {
    #[serde(rename = "type")]
    kind: Loose<String>,
    ts: Loose<String>,
    pub task_id: Loose<String>,
    #[serde(skip)]
    line: Option<Line<'a>>,
}

/// What a pass over the whole file learnt besides the events asked for.
#[derive(Debug, Default)]
pub struct Scanned {
    pub last_event_at: Option<Time>,
    /// There are lines, and RStack can read none of them.
    pub is_unreadable: bool,
    pub bom: bool,
}

pub fn path(run_dir: &ProjectPath) -> ProjectPath {
    run_dir.join("events.jsonl")
}

/// The files that [`append`] and [`trace`] write or remove.
pub fn files(run_dir: &ProjectPath) -> [ProjectPath; 3] {
    [
        path(run_dir),
        run_dir.join("pipeline-state.json"),
        run_dir.join("traceability.json"),
    ]
}

/// Add events, and drop RStack's cached summary so that it builds a fresh one.
pub fn append(run_dir: &ProjectPath, lines: &[String]) -> Result<()> {
    path(run_dir).append(lines)?;
    let cache = run_dir.join("pipeline-state.json");
    if cache.exists() {
        let _lock = cache.lock()?;
        cache.remove()?;
    }
    Ok(())
}

/// Visit the events whose type is `wanted`, in file order.
pub fn scan(
    run_dir: &ProjectPath,
    wanted: impl Fn(&[u8]) -> bool,
    mut visit: impl FnMut(&Logged),
) -> Result<Scanned> {
    let (mut last_ts, mut good, mut bad) = (Vec::new(), false, false);
    let bom = path(run_dir).scan(|line| {
        let mut saw = |ts: &[u8]| {
            last_ts.clear();
            last_ts.extend_from_slice(ts);
            good = true;
        };
        if let Some((ts, _)) = peek(line.bytes()).filter(|(_, kind)| !wanted(kind)) {
            saw(ts);
            return true;
        }
        let Some(event) = line.parse::<Logged>() else {
            bad = true;
            return false;
        };
        saw(event.ts.as_deref().unwrap_or_default().as_bytes());
        if wanted(event.kind().as_bytes()) {
            visit(&Logged {
                line: Some(line),
                ..event
            });
        }
        true
    })?;
    let last_event_at = Date::parse(&String::from_utf8_lossy(&last_ts)).time();
    let is_utf16 = bom.is_some_and(|encoding| encoding != encoding_rs::UTF_8);
    Ok(Scanned {
        last_event_at,
        is_unreadable: (bad && !good) || is_utf16,
        bom: bom.is_some(),
    })
}

/// The time and type of a line in RStack's own layout, without parsing it. Most lines are tool calls.
fn peek(line: &[u8]) -> Option<(&[u8], &[u8])> {
    let (ts, rest) = line.strip_prefix(br#"{"ts":""#)?.split_at_checked(24)?;
    let rest = rest.strip_prefix(br#"","type":""#)?.strip_suffix(b"}")?;
    let end = rest.iter().position(|byte| matches!(byte, b'"' | b'\\'))?;
    (rest[end] == b'"').then(|| (ts, &rest[..end]))
}

/// Add `{ts, type, …fields}` to the run's traceability, unless this act is there already.
/// RStack skips a damaged file, and so do we: no gate reads it.
pub fn trace(
    project: &Project,
    run: &RunId,
    kind: &str,
    act_id: &str,
    fields: &impl Serialize,
) -> Result<()> {
    #[derive(Serialize)]
    struct Mapping<'a, T> {
        ts: Time,
        #[serde(rename = "type")]
        kind: &'a str,
        #[serde(flatten)]
        fields: T,
    }

    let lock = project.run_dir(run).join("traceability.json").lock()?;
    let empty = json::pretty(&serde_json::json!({ "run_id": run, "mappings": [] }));
    let extended = Document::read(lock.target(), &empty).and_then(|mut document| {
        let is_new = !document.text().contains(act_id);
        document.push(
            &[At::Key("mappings")],
            &Mapping {
                ts: project.now(),
                kind,
                fields,
            },
        )?;
        Ok(is_new.then_some(document))
    });
    project
        .tolerate(extended)
        .flatten()
        .map_or(Ok(()), |document| lock.replace(document.text()))
}

impl Event<'_> {
    /// The line for this event.
    pub fn at(&self, ts: Time) -> String {
        #[derive(Serialize)]
        struct Dated<'a> {
            ts: Time,
            #[serde(flatten)]
            event: &'a Event<'a>,
        }
        json::compact(&Dated { ts, event: self })
    }
}

impl Violation {
    pub fn event<'a>(&'a self, task_id: &'a str) -> Event<'a> {
        Event::GuardrailTriggered {
            task_id,
            limit_name: self.rule,
            current_value: self.observed,
            limit_value: self.limit,
            reason: &self.reason,
            limit: self.rule,
            value: self.observed,
        }
    }
}

impl Logged<'_> {
    pub fn kind(&self) -> &str {
        self.kind.as_deref().unwrap_or_default()
    }

    pub fn time(&self) -> Option<Time> {
        Date::parse(self.ts.as_deref()?).time()
    }

    pub fn line_number(&self) -> Option<usize> {
        self.line.map(|line| line.number)
    }

    /// All its fields.
    pub fn fields(&self) -> Fields {
        Fields(self.line.and_then(Line::parse).unwrap_or_default())
    }
}

/// The fields of a stored event, each absent unless it has the type asked for.
pub struct Fields(Value);

impl Fields {
    pub fn text(&self, key: &str) -> Option<String> {
        self.0[key].as_str().map(String::from)
    }

    pub fn number(&self, key: &str) -> Option<Number> {
        self.0
            .get(key)
            .filter(|value| !value.is_null())
            .and_then(js::number)
            .map(Number)
    }

    pub fn texts(&self, key: &str) -> Vec<String> {
        js::items(&self.0[key]).iter().map(js::string).collect()
    }
}
