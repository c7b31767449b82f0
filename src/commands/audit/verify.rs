//! `audit verify`

use std::sync::Arc;

use clap::builder::NonEmptyStringValueParser;
use schemars::JsonSchema;
use serde::Serialize;

use crate::commands::context::Context;
use crate::commands::examples;
use crate::commands::listing::{Coverage, Located, Origin};
use crate::commands::options::{RemoteOption, SignersOption};
use crate::commands::scope::Scope;
use crate::core::base::error::{Code, Error, SignatureError};
use crate::core::base::store::remote::Remote;
use crate::core::base::store::{Place, WithProblems, json};
use crate::core::desk::audit::{self, Finding, FindingCode, RunAudit, Unproven, UnprovenCode};
use crate::core::trust::signatures::Signers;
use crate::ui::{CommandError, Globals, Page, Reply, Result, Tone, View, text};

/// Check every approval, the journal and all that it sealed; exit 3 on any finding
///
/// Each record goes through RStack's checks, and then those for replay, ordering, changed files and
/// revived overrides. A file that cannot be read is a finding, and so is a gate that is open on an
/// answer which lacks proof or whose evidence has changed. What could be neither proved nor faulted is
/// listed as unproven. Nothing is written, and no lock is taken. With --remote, it checks instead that
/// each call which ran there had its quorum among the --signers, and exits 5 if there are no calls.
#[derive(clap::Args, Default, PartialEq)]
#[command(after_help = examples(&["audit verify", "audit verify --head \"$(cat ~/shop.head)\""]))]
pub struct VerifyArgs {
    /// Also require this earlier head to be in the journal, which shows that it was not rolled
    /// back or rebuilt
    #[arg(
        long,
        value_name = "H",
        conflicts_with = "all_projects",
        value_parser = NonEmptyStringValueParser::new()
    )]
    head: Option<String>,

    #[command(flatten)]
    coverage: Coverage,
    #[command(flatten)]
    signers: SignersOption,
    /// Check the calls on this git remote, given by its name or URL
    // Under a name of its own, or `audit log --remote` would fill it in too.
    #[arg(long = "remote", value_name = "REMOTE", conflicts_with_all = ["head", "run", "all_projects"])]
    audited_remote: Option<String>,
}

#[derive(Default, Serialize, JsonSchema)]
#[schemars(rename = "Verified")]
pub struct VerifyView {
    findings: Vec<Located<Finding>>,
    runs: Vec<Located<RunAudit>>,
    /// What could be neither proved nor faulted.
    unproven: Vec<Located<Unproven>>,
    /// The hash of the journal's last entry; null with no journal, or with `--all-projects`.
    head: Option<String>,
    /// How many findings a manager has examined and accepted.
    accepted: usize,
    /// With --remote: how many calls are noted as run.
    #[serde(skip_serializing_if = "Option::is_none")]
    calls_run: Option<usize>,
    #[serde(skip)]
    is_of_many: bool,
}

impl VerifyArgs {
    /// A remote that only the environment names is audited when there is no project to audit.
    pub fn remote(&self, scope: &Scope) -> Option<String> {
        let remote = RemoteOption::new(self.audited_remote.clone());
        let is_only_place =
            !self.coverage.all_projects && matches!(scope.project_if_any(), Ok(None));
        if remote.is_given() || is_only_place {
            remote.typed()
        } else {
            None
        }
    }
}

pub fn run(context: &Context, args: VerifyArgs) -> Result<Reply> {
    let signers = args.signers.read(context)?;
    if let Some(remote) = &context.scope.remote {
        return verify_remote(
            remote,
            &signers.ok_or(Error::from(SignatureError::NoSigners))?,
        );
    }
    let parts = args.coverage.survey(context, |place| {
        let found = audit::verify(
            place.snapshot.project,
            place.run_filter,
            args.head.as_deref().map(str::trim),
            signers.as_ref(),
        );
        let findings = place.locate(found.findings);
        let runs = place.locate(found.runs);
        let unproven = place.locate(found.unproven);
        Ok(WithProblems::clean(VerifyView {
            findings,
            runs,
            unproven,
            head: found.head,
            accepted: found.accepted,
            is_of_many: false,
            calls_run: None,
        }))
    })?;
    let mut all = VerifyView {
        is_of_many: args.coverage.all_projects,
        ..VerifyView::default()
    };
    for part in parts {
        all.findings.extend(part.findings);
        all.runs.extend(part.runs);
        all.unproven.extend(part.unproven);
        all.accepted += part.accepted;
        if !all.is_of_many {
            all.head = part.head;
        }
    }
    let is_about_signature =
        |finding: &Located<Finding>| finding.row.code == FindingCode::BadSignature;
    let remedy = all
        .findings
        .iter()
        .find_map(|finding| finding.row.remedy.clone());
    let hint = if signers.is_some() && all.findings.iter().any(is_about_signature) {
        "what only --signers finds cannot be accepted; if the project has moved, approve its open \
         gates again"
    } else if all
        .findings
        .iter()
        .all(|finding| finding.row.id.is_some() || finding.row.remedy.is_some())
    {
        "mend each cause or, once a manager has examined them, run `rstackctl audit accept`"
    } else {
        "mend what cannot be read; for a head that does not match, put back the journal that had it"
    };
    let mut error = failure(all.findings.len(), hint);
    if let Some(remedy) = remedy
        && !all.is_of_many
    {
        error = error.map(|error| {
            error.remedy(
                "an operator can read each answer, and then give it again or withdraw it",
                remedy,
            )
        });
    }
    Ok(Reply::new(all).failing(error))
}

fn failure(findings: usize, hint: &str) -> Option<CommandError> {
    let message = format!("the audit has {}", text::count(findings, "finding"));
    (findings > 0).then(|| CommandError::new(Code::AuditFailed, message).hint(hint))
}

fn verify_remote(remote: &Arc<Remote>, signers: &Signers) -> Result<Reply> {
    let (found, ran) = audit::verify_remote(remote, signers)?;
    let origin = Origin::new(Place::Remote(remote.clone()), Globals::on(remote), false);
    let error = failure(
        found.findings.len(),
        "`rstackctl audit log --remote` shows each call; the signers must list everyone \
         who could approve at the time",
    );
    let view = VerifyView {
        findings: found
            .findings
            .into_iter()
            .map(|finding| origin.locate(finding))
            .collect(),
        unproven: found
            .unproven
            .into_iter()
            .map(|doubt| origin.locate(doubt))
            .collect(),
        calls_run: Some(ran),
        ..VerifyView::default()
    };
    Ok(Reply::new(view).failing(error))
}

/// `place` goes before the path, when findings come from several projects.
pub fn draw_finding(page: &mut Page, finding: &Finding, place: &str) {
    page.say(Tone::Bad, &json::word(&finding.code));
    page.indented(2, Tone::Plain, &format!("{place}{}", finding.location));
    page.indented(2, Tone::Plain, &finding.detail);
}

impl View for VerifyView {
    fn render(&self, page: &mut Page) {
        let place = |project: &str, separator| {
            if self.is_of_many {
                format!("{project}{separator}")
            } else {
                String::new()
            }
        };
        for finding in &self.findings {
            draw_finding(page, &finding.row, &place(&finding.project, "/"));
        }
        page.gap();
        let trusted = self.runs.iter().map(|run| run.row.trusted.len()).sum();
        let (tone, verdict) = if self.findings.is_empty() {
            (Tone::Good, "No findings".to_owned())
        } else {
            (Tone::Bad, text::count(self.findings.len(), "finding"))
        };
        let extent = match self.calls_run {
            Some(ran) => format!(" in {} that ran", text::count(ran, "call")),
            None if self.runs.is_empty() => String::new(),
            None => format!(
                " in {}, with {} in force",
                text::count(self.runs.len(), "run"),
                text::count(trusted, "approval")
            ),
        };
        page.say(tone, &format!("{verdict}{extent}."));
        if self.accepted > 0 {
            page.field(
                "Accepted",
                &format!(
                    "{}, on the record in `rstackctl audit log`",
                    text::count(self.accepted, "earlier finding")
                ),
            );
        }
        for doubt in &self.unproven {
            page.toned_field(
                "Unproven",
                Tone::Warning,
                &(place(&doubt.project, ": ") + &doubt.row.detail),
            );
        }
        if let Some(head) = &self.head {
            page.field("Head", head);
        }
    }

    fn advise(&self, page: &mut Page) {
        let has = |code| self.unproven.iter().any(|doubt| doubt.row.code == code);

        if has(UnprovenCode::NotSealed) {
            page.hint("`rstackctl audit seal` seals what is not yet sealed");
        }
    }
}
