//! `audit seal`, `audit accept` and `audit rekey`

use schemars::JsonSchema;
use serde::Serialize;

use super::verify::draw_finding;
use crate::commands::consent::Consent;
use crate::commands::context::Context;
use crate::commands::perform::{Proposal, perform};
use crate::commands::{environment, examples};
use crate::core::desk::audit::{Attest, AttestPlan, Attestation, Attested, Finding};
use crate::ui::{Page, Reply, Result, View, text};

/// Seal the whole project as it stands, and print the journal's head
///
/// From then on, `audit verify` reports any change to what was sealed. Keep the head somewhere that
/// agents cannot write, and give it to `audit verify --head`. Sealing never hides earlier damage.
#[derive(clap::Args)]
#[command(after_help = examples(&["audit seal --yes > ~/shop.head"]))]
pub struct SealArgs {
    #[command(flatten)]
    consent: Consent,
}

/// Accept the present findings, once a manager has examined them
///
/// The findings, the reason and the manager's name go on the record, and the project is sealed
/// afresh. This opens no gate, and any new damage is still reported.
#[derive(clap::Args)]
#[command(after_help = examples(&["audit accept --reason 'Restored from the backup of 3 March'"]))]
pub struct AcceptArgs {
    /// What you found, and why it is acceptable
    #[arg(long, short = 'm', value_name = "TEXT", allow_hyphen_values = true)]
    reason: String,

    #[command(flatten)]
    consent: Consent,
}

/// Put a new signing key on the record
///
/// Run it once after turning signing on or changing the key, with RSTACK_APPROVAL_SIGNING_KEY set
/// to the new key and RSTACKCTL_PREVIOUS_SIGNING_KEY to the old one, if there was one. It vouches
/// only for what was sound before. Approvals that were not signed with the new key no longer open
/// their gates, and must be given again.
#[derive(clap::Args)]
#[command(after_help = examples(&["audit rekey"]))]
pub struct RekeyArgs {
    #[command(flatten)]
    consent: Consent,
}

#[derive(Serialize, JsonSchema)]
pub struct Sealed {
    /// The hash of the journal's last entry.
    head: Option<String>,
    /// The findings that are no longer reported.
    accepted: Vec<Finding>,
    /// There was nothing to do.
    already: bool,
    #[serde(skip)]
    is_rekey: bool,
}

pub fn seal(context: &Context, args: SealArgs) -> Result<Reply> {
    attest(context, Attestation::Seal, args.consent)
}

pub fn accept(context: &Context, args: AcceptArgs) -> Result<Reply> {
    attest(
        context,
        Attestation::Accept {
            reason: args.reason,
        },
        args.consent,
    )
}

pub fn rekey(context: &Context, args: RekeyArgs) -> Result<Reply> {
    attest(
        context,
        Attestation::Rekey {
            previous: environment::previous_signing_key(),
        },
        args.consent,
    )
}

fn attest(context: &Context, attestation: Attestation, consent: Consent) -> Result<Reply> {
    let is_rekey = matches!(attestation, Attestation::Rekey { .. });
    let done = perform(context, &context.project()?, &Attest(attestation), consent)?;
    Ok(done.reply(
        |Attested {
             head,
             findings,
             already,
         }| Sealed {
            head,
            accepted: findings,
            already,
            is_rekey,
        },
    ))
}

impl Proposal<AttestPlan> for Attest {
    fn draw_details(&self, plan: &AttestPlan, page: &mut Page) {
        if matches!(self.0, Attestation::Accept { .. }) {
            for finding in &plan.findings {
                draw_finding(page, finding, "");
            }
        }
    }

    fn describe(&self, plan: &AttestPlan, page: &mut Page) {
        let runs = text::count(plan.runs, "run");
        let count = plan.findings.len();
        match &self.0 {
            Attestation::Seal => page.line(&format!(
                "This seals the ledger, the operators, and the history of {runs}."
            )),
            Attestation::Accept { .. } => {
                page.line(&format!(
                    "This accepts the {} below for good, and seals {runs} afresh.",
                    text::count(count, "finding")
                ));
            }
            Attestation::Rekey { previous } => {
                page.line(&format!(
                    "Journal entries and approvals that the new key did not sign: {count}."
                ));
                page.line(match previous {
                    Some(_) => "This vouches for them, since each is sound under the previous key.",
                    None => "This vouches for them, since nothing shows that the journal was ever signed.",
                });
            }
        }
    }

    fn question(&self, _: &AttestPlan) -> Option<String> {
        let question = match self.0 {
            Attestation::Seal => "Seal the project",
            Attestation::Accept { .. } => "Accept these findings",
            Attestation::Rekey { .. } => "Put the new key on the record",
        };
        Some(question.to_owned())
    }
}

impl View for Sealed {
    /// The head stands alone, so that it can be sent to a file.
    fn render(&self, page: &mut Page) {
        if let Some(head) = &self.head {
            page.line(head);
        }
    }

    fn advise(&self, page: &mut Page) {
        match (self.already, self.accepted.len()) {
            (true, _) => page.line("There was nothing to do."),
            (false, _) if self.is_rekey => page
                .line("The new key is on the record. The inbox lists what must be approved again."),
            (false, 0) => {}
            (false, accepted) => {
                page.line(&format!("Accepted {}.", text::count(accepted, "finding")))
            }
        }
        if !self.already {
            page.hint("keep this head outside the project, for `rstackctl audit verify --head`");
        }
    }
}
