//! Whether the gates really hold in a project. Nothing here writes.

mod folders;
mod hooks;
mod keys;
mod rules;

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::Serialize;

use crate::core::base::error::{Error, Result};
use crate::core::base::remedy::Remedy;
use crate::core::base::words;
use crate::core::desk::audit::{FindingCode, UnprovenCode};
use crate::core::desk::setup::SetupFile;
use crate::core::desk::{audit, enrolment};
use crate::core::rstack::pipeline::Bridge;
use crate::core::rstack::run::Snapshot;
use crate::core::rstack::{decisions, gates, guardrails, settings, signing_key};
use crate::core::trust::access;
use crate::core::trust::signatures::Signer;

/// The checks that are left out where there is no RStack.
const RSTACKS: [&str; 8] = [
    "authenticated_principal",
    "signing_key",
    "ownership",
    "settings",
    "bridge",
    "destructive_grants",
    "unproven_approvals",
    "quorums",
];
/// The checks that do not apply to the home, which is private and lies in no checkout.
const NOT_THE_HOMES: [&str; 2] = ["ctl_protection", "setup"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Health {
    Ok,
    Warn,
    Fail,
}

pub struct Check {
    pub health: Health,
    pub detail: String,
    pub next: Option<Next>,
}

pub enum Next {
    Run(Remedy),
    /// A step that is none of our commands.
    Do(String),
}

/// What the caller's environment says that the checks need.
pub struct DoctorEnvironment {
    /// Where an agent would be started.
    pub folder: PathBuf,
    /// The paths that this program goes by.
    pub program: Vec<PathBuf>,
    pub bridge: Result<Option<Bridge>>,
    pub signers: Option<PathBuf>,
    pub signer: Result<Option<Signer>>,
    /// The socket of `ssh-agent`.
    pub agent_socket: Option<PathBuf>,
}

/// Run every check. A check that cannot be made counts as failed.
pub fn checks(snapshot: &Snapshot, around: DoctorEnvironment) -> Vec<(&'static str, Check)> {
    let all = [
        ("operators", operators(snapshot)),
        ("authenticated_principal", principal(snapshot)),
        ("ctl_protection", folders::protection(snapshot.project)),
        ("signing_key", Ok(signing_key(snapshot))),
        ("ownership", folders::ownership(snapshot.project)),
        ("setup", setup(snapshot)),
        ("settings", Ok(settings(snapshot))),
        ("hooks", Ok(hooks::installed(snapshot.project, &around))),
        ("rules", rules::examples(snapshot.project)),
        ("copies", Ok(rules::copies(snapshot.project))),
        ("signers", keys::signers(snapshot.project, around.signers)),
        (
            "ssh_key",
            around
                .signer
                .and_then(|signer| keys::own_key(snapshot.project, signer, around.agent_socket)),
        ),
        ("bridge", around.bridge.map(engine)),
        ("destructive_grants", grants(snapshot)),
        ("unproven_approvals", unproven(snapshot)),
        ("quorums", quorums(snapshot)),
        ("audit", Ok(audit(snapshot))),
    ];
    let applies = |name: &str| {
        (snapshot.project.has_rstack() || !RSTACKS.contains(&name))
            && !(snapshot.project.is_home() && NOT_THE_HOMES.contains(&name))
    };
    all.into_iter()
        .filter(|(name, _)| applies(name))
        .map(|(name, check)| (name, check.unwrap_or_else(Check::could_not_tell)))
        .collect()
}

fn operators(snapshot: &Snapshot) -> Result<Check> {
    let roster = enrolment::operator_list(snapshot)?;
    let enrol = Next::Run(Remedy::AddOperator);
    let marker = access::first_operator_marker(snapshot.project);
    let managers: Vec<_> = roster
        .iter()
        .filter(|operator| operator.manager)
        .map(|operator| operator.name.as_str())
        .collect();
    Ok(match managers[..] {
        _ if roster.is_empty() && snapshot.project.is_home() => {
            Check::ok("nobody is enrolled, so you answer at a terminal, with no token")
        }
        _ if roster.is_empty() => Check::fail(
            "nobody is enrolled, so anything with a terminal can approve under any name",
            enrol,
        ),
        [] => Check::fail(
            "no operator is on the list of managers, so nobody can approve",
            Next::by_hand("add an operator's name to `managers` in .rstack/policy.json"),
        ),
        _ if marker.exists() => Check::warn(
            format!("{marker} is still there"),
            Next::by_hand("delete it"),
        ),
        _ => Check::ok(format!(
            "{} can approve, with a token or a key",
            managers.join(", ")
        )),
    })
}

fn principal(snapshot: &Snapshot) -> Result<Check> {
    let policy = snapshot.policy()?;
    Ok(if policy.requires_authenticated_principal() {
        Check::ok("RStack's sdlc_approve is shut out")
    } else {
        Check::fail(
            "approvals.require_authenticated_principal is off, so an agent can approve under any \
             name with sdlc_approve",
            Next::Run(Remedy::Init),
        )
    })
}

fn signing_key(snapshot: &Snapshot) -> Check {
    let project = snapshot.project;
    let use_harness_key =
        Next::by_hand("set RSTACK_APPROVAL_SIGNING_KEY to the key that the harness uses");
    match (signing_key::mismatch(project, None), project.key()) {
        (Some(mismatch), _) => Check::fail(mismatch, use_harness_key),
        (None, Some(_)) if signing_key::would_be_first(project) => Check::fail(
            "a key is set here, but the project is at work without one",
            Next::by_hand("give the harness the same key, or pass --no-signing-key"),
        ),
        (None, Some(_)) => Check::ok("a key is set, and no signed approval disagrees with it"),
        (None, None) if !project.state("runs").exists() => {
            Check::ok("there is none, and only RStack's runs would need one")
        }
        (None, None) => Check::warn(
            "there is none, so RStack accepts an approval from whatever can write approvals.json",
            Next::by_hand(
                "set one RSTACK_APPROVAL_SIGNING_KEY for the harness and the operators, out of \
                 the agent's reach",
            ),
        ),
    }
}

fn setup(snapshot: &Snapshot) -> Result<Check> {
    let project = snapshot.project;
    let missing: Vec<_> = SetupFile::missing_files(project)?
        .into_iter()
        .map(|piece| piece.path(project).to_string())
        .collect();
    Ok(if missing.is_empty() {
        Check::ok("the project has its id, and git ignores its local state")
    } else {
        Check::warn(
            format!("missing or incomplete: {}", missing.join(", ")),
            Next::Run(Remedy::Init),
        )
    })
}

fn settings(snapshot: &Snapshot) -> Check {
    let found = settings::issues(snapshot.project);
    let correct = Next::by_hand("correct the file");
    let unreadable: Vec<_> = found.problems.iter().map(ToString::to_string).collect();
    let issues: Vec<_> = found
        .value
        .iter()
        .map(|issue| format!("{}: {}", issue.path, issue.problem))
        .collect();
    if !unreadable.is_empty() {
        Check::fail(first_few(&unreadable), correct)
    } else if !issues.is_empty() {
        Check::warn(first_few(&issues), correct)
    } else {
        Check::ok("nothing is wrong in the settings files")
    }
}

fn quorums(snapshot: &Snapshot) -> Result<Check> {
    let quorums = snapshot.quorums()?;
    if let Some(how) = quorums.weakening() {
        let mend = Next::by_hand("put it back, or run `rstackctl audit accept`");
        return Ok(Check::fail(format!("{} {how}", quorums.path), mend));
    }
    let people = gates::approvers(snapshot);
    let mut rules = Vec::new();
    for rule in &quorums.now.rules {
        let able = people.iter().filter(|name| rule.counts(name)).count();
        let takes = format!(
            "`{}` takes {}",
            rule.artifact,
            words::count(rule.approvals.get().into(), "approval")
        );
        if able < rule.approvals.get().into() {
            let why =
                format!("{takes}, which cannot be met: {able} of those who count can approve");
            return Ok(Check::fail(why, Next::Run(Remedy::AddOperator)));
        }
        rules.push(takes);
    }
    Ok(if !quorums.is_journalled() {
        let why = format!(
            "{} is not in the journal yet, so its loss would not show",
            quorums.path
        );
        Check::warn(why, Next::by_hand("run `rstackctl audit seal`"))
    } else if rules.is_empty() {
        Check::ok("one approval opens each of RStack's gates")
    } else {
        Check::ok(first_few(&rules))
    })
}

fn engine(bridge: Option<Bridge>) -> Check {
    let Some(bridge) = bridge else {
        return Check::ok(
            "none is installed; only `cockpit resume` would use one, and it has its own engine",
        );
    };
    let program = bridge.program.display();
    if bridge.lacks_interpreter() {
        Check::warn(
            format!("{program} needs tsx, which is not installed beside it"),
            Next::by_hand("install tsx there"),
        )
    } else if bridge.is_in_project {
        Check::warn(
            format!(
                "{program} is in the project, where an agent can change it, so it runs only with \
                 --engine bridge"
            ),
            Next::by_hand("install RStack outside the project too"),
        )
    } else {
        Check::ok(program.to_string())
    }
}

fn grants(snapshot: &Snapshot) -> Result<Check> {
    let mut grants = Vec::new();
    for id in snapshot.run_ids(None)? {
        let run = snapshot.run(&id);
        run.records()?;
        grants.extend(guardrails::standing_grants(&run));
    }
    let titles: Vec<_> = grants.iter().map(|grant| grant.title.clone()).collect();
    Ok(match grants.into_iter().find_map(|grant| grant.remedy) {
        Some(withdraw) => Check::warn(first_few(&titles), Next::Run(withdraw)),
        None => Check::ok("none is standing"),
    })
}

fn unproven(snapshot: &Snapshot) -> Result<Check> {
    if snapshot.own.operators()?.is_empty() {
        return Ok(Check::warn(
            "with no operators, there is no telling who gave an answer",
            Next::Run(Remedy::AddOperator),
        ));
    }
    // A listing passes over what it cannot read.
    for id in snapshot.run_ids(None)? {
        let run = snapshot.run(&id);
        run.records()?;
        run.decisions()?;
    }
    let mut names = Vec::new();
    let requests = gates::list(snapshot, None)?.value;
    for request in requests
        .iter()
        .filter(|request| request.unproven().is_some())
    {
        names.push(format!(
            "{} ({})",
            request.kind.short_name(),
            request.reference()
        ));
    }
    for decided in decisions::list(snapshot, None)?
        .value
        .iter()
        .filter(|decided| decided.is_unproven())
    {
        names.push(format!("{} in {}", decided.decision_id, decided.run_id));
    }
    Ok(if names.is_empty() {
        Check::ok("a person is known to stand behind each answer since the first enrolment")
    } else {
        Check::fail(
            format!("nobody is known to have answered {}", first_few(&names)),
            Next::Run(Remedy::Review),
        )
    })
}

fn audit(snapshot: &Snapshot) -> Check {
    let verified = audit::verify(snapshot.project, None, None, None);
    let findings: Vec<_> = verified
        .findings
        .iter()
        // Unproven approvals have a check of their own.
        .filter(|finding| finding.code != FindingCode::NoProof)
        .map(|finding| format!("{}: {}", finding.location, finding.detail))
        .collect();
    let unapproved: Vec<_> = verified
        .unproven
        .into_iter()
        .filter(|doubt| doubt.code == UnprovenCode::NoQuorum)
        .map(|doubt| doubt.detail)
        .collect();
    if !findings.is_empty() {
        Check::fail(first_few(&findings), Next::Run(Remedy::Verify))
    } else if !unapproved.is_empty() {
        Check::warn(first_few(&unapproved), Next::Run(Remedy::Verify))
    } else {
        Check::ok("the records verify")
    }
}

fn first_few(all: &[String]) -> String {
    words::first_few(all, 3, "; ")
}

impl Check {
    fn ok(detail: impl Into<String>) -> Self {
        Self {
            health: Health::Ok,
            detail: detail.into(),
            next: None,
        }
    }

    fn warn(detail: impl Into<String>, next: Next) -> Self {
        Self {
            health: Health::Warn,
            detail: detail.into(),
            next: Some(next),
        }
    }

    fn could_not_tell(error: Error) -> Self {
        Self::fail(
            format!("could not tell: {error}"),
            Next::by_hand("put that right, and run this again"),
        )
    }

    fn fail(detail: impl Into<String>, next: Next) -> Self {
        Self {
            health: Health::Fail,
            ..Self::warn(detail, next)
        }
    }
}

impl Next {
    fn by_hand(step: impl Into<String>) -> Self {
        Self::Do(step.into())
    }
}
