//! The options with which a person agrees to a change, or only tries it.

use super::context::Context;
use crate::core::base::store::Project;
use crate::core::trust::operators::Operators;

#[derive(clap::Args, Clone, Copy, Default)]
pub struct Consent {
    /// Say what would happen; write nothing and need no token
    #[arg(long, display_order = 90)]
    pub dry_run: bool,

    /// Do not ask; answering then needs an operator's token or key in the environment
    #[arg(long, short, display_order = 90)]
    pub yes: bool,

    #[arg(skip)]
    pub signing_changed: bool,
    /// Ask again after a wrong token, instead of failing.
    #[arg(skip)]
    pub retries_token: bool,
}

impl Consent {
    /// Whether an answer given with this consent would have proof.
    pub fn can_prove(self, context: &Context, project: &Project) -> bool {
        (context.ui.is_interactive && !self.yes)
            || !Operators::read(project).is_ok_and(|operators| operators.is_empty())
    }
}

// For the changes that depend on the signing key.
#[derive(clap::Args, Clone, Copy, Default)]
pub struct SigningConsent {
    #[command(flatten)]
    consent: Consent,

    /// Go on although the signing key is not the one on the project's records
    #[arg(long, display_order = 90)]
    signing_changed: bool,
}

impl SigningConsent {
    pub fn consent(self) -> Consent {
        Consent {
            signing_changed: self.signing_changed,
            ..self.consent
        }
    }
}
