//! `operators add`, `operators rotate` and `operators remove`

use schemars::JsonSchema;
use secrecy::ExposeSecret;
use serde::Serialize;

use crate::commands::context::Context;
use crate::commands::perform::{Consent, Performed, Proposal, perform};
use crate::core::enrolment::{Enrolled, Enrolment, EnrolmentDone, EnrolmentPlan, EnrolmentStep};
use crate::ui::{Page, Reply, Result, View};

#[derive(clap::Args)]
pub struct EnrolArgs {
    /// The operator's name, as the policy's list of managers spells it
    name: String,

    #[command(flatten)]
    consent: Consent,
}

#[derive(Serialize, JsonSchema)]
pub struct Enrolments {
    name: String,
    /// The new token, shown only this once. It is null after `remove` and in a dry run.
    token: Option<String>,
    operators: Vec<Enrolled>,
}

pub fn run(context: &Context, step: EnrolmentStep, args: EnrolArgs) -> Result<Reply> {
    let view = |EnrolmentDone { token, operators }| Enrolments {
        name: args.name.clone(),
        token: token.map(|token| token.expose_secret().to_owned()),
        operators,
    };
    let deliver = |done| context.reply_early(&Performed::new(done).reply(view));
    let enrolment = Enrolment {
        step,
        name: args.name.clone(),
        deliver: &deliver,
    };
    Ok(perform(context, &context.project()?, &enrolment, args.consent)?.reply(view))
}

impl Proposal<EnrolmentPlan> for Enrolment<'_> {
    fn describe(&self, EnrolmentPlan { name, is_first, .. }: &EnrolmentPlan, page: &mut Page) {
        page.line(&match self.step {
            EnrolmentStep::Add if *is_first => format!(
                "{name} will be the first operator. From then on, every change needs an \
                 operator's token."
            ),
            EnrolmentStep::Add => {
                format!("{name} will get a token that can make changes in this project.")
            }
            EnrolmentStep::Rotate => {
                format!("{name} will get a new token, and the old one will stop working.")
            }
            EnrolmentStep::Remove => {
                format!("The token of {name} will stop working. What they approved stands.")
            }
        });
    }

    fn question(&self, EnrolmentPlan { name, .. }: &EnrolmentPlan) -> Option<String> {
        Some(match self.step {
            EnrolmentStep::Add => format!("Enrol {name}"),
            EnrolmentStep::Rotate => format!("Replace the token of {name}"),
            EnrolmentStep::Remove => format!("Remove {name}"),
        })
    }
}

impl View for Enrolments {
    /// The token stands alone, so that it can be sent to a file.
    fn render(&self, page: &mut Page) {
        page.line(
            &self
                .token
                .clone()
                .unwrap_or_else(|| format!("Removed {}", self.name)),
        );
    }

    fn advise(&self, page: &mut Page) {
        if self.token.is_some() {
            page.hint(&how_to_keep(&self.name));
        }
    }
}

pub fn how_to_keep(name: &str) -> String {
    format!(
        "this is the token of {name}, shown only now; keep it where no agent can read it, and \
         name that file in RSTACK_APPROVAL_TOKEN_FILE"
    )
}
