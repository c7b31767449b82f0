//! Finding out who makes a change: by a token, which may be asked for, or by an SSH key.

use secrecy::ExposeSecret;

use super::consent::Consent;
use super::context::Context;
use super::environment;
use crate::core::base::error;
use crate::core::base::store::Place;
use crate::core::desk::requests::RequestDetails;
use crate::core::trust::access::Caller;
use crate::core::trust::operators::Operators;
use crate::core::trust::signatures::{Signer, Statement, Verified};
use crate::platform;
use crate::ui::{Result, Stream, Tone};

pub struct Credentials {
    pub caller: Caller,
    pub signer: Option<Signer>,
    /// Why the token or the key in the environment cannot be used.
    pub fault: Option<error::Error>,
    operators: Operators,
}

impl Credentials {
    /// Find the caller's token and key in the environment, without prompting.
    pub fn find(context: &Context, place: &Place, consent: Consent) -> Self {
        let operators = place
            .project()
            .and_then(|project| Operators::read(project).ok())
            .unwrap_or_default();
        let token = context
            .typed_token
            .borrow()
            .clone()
            .map_or_else(environment::token, |typed| Ok(Some(typed)));
        let mut fault = token.clone().err();
        let mut token = token.ok().flatten();
        let mut holder = token.as_ref().and_then(|token| operators.holder_of(token));

        // A key that is named for us comes before a token, and git's key after one.
        let mut signer = None;
        if operators.has_keys()
            && (holder.is_none() || environment::path("RSTACKCTL_SSH_KEY").is_some())
        {
            match environment::signer() {
                Ok(found) => signer = found,
                Err(error) if holder.is_none() => fault = fault.or(Some(error)),
                Err(error) => context.ui.warn(error.to_string()),
            }
        }
        if let Some(own) = signer
            .as_ref()
            .and_then(|signer| operators.holder_of_key(&signer.key))
        {
            holder = Some(own);
            token = None;
            fault = None;
        }
        let caller = Caller {
            name: holder.map_or_else(
                || {
                    environment::user_name(
                        place
                            .project()
                            .map_or(".".as_ref(), |project| project.root.as_path()),
                    )
                },
                |operator| operator.name.clone(),
            ),
            token,
            key: signer.as_ref().map(|signer| signer.key.clone()),
            signed: Vec::new(),
            attended: context.ui.is_interactive && !consent.yes,
            signing_changed: consent.signing_changed,
        };
        Self {
            caller,
            signer,
            fault,
            operators,
        }
    }

    /// Go by the key and by no token, for a change in which only a signature counts.
    pub fn use_key(&mut self) -> Result<()> {
        self.signer = environment::signer()?;
        self.caller.key = self.signer.as_ref().map(|signer| signer.key.clone());
        if self.signer.is_some() {
            self.caller.token = None;
            self.fault = None;
        }
        Ok(())
    }

    /// The operator whose token or key the caller has.
    pub fn proven_name(&self) -> Option<String> {
        let has_key = self
            .caller
            .key
            .as_ref()
            .is_some_and(|key| self.operators.holder_of_key(key).is_some());
        (has_key || self.has_valid_token()).then(|| self.caller.name.clone())
    }

    /// Who the caller will probably turn out to be, if they can make a change at all.
    pub fn likely_name(&self) -> Option<String> {
        self.proven_name()
            .or(self.caller.attended.then(|| self.caller.name.clone()))
    }

    pub fn has_operators(&self) -> bool {
        !self.operators.is_empty()
    }

    /// Where the environment has no credential that works, ask a person for a token.
    pub fn ask_for_token(&mut self, context: &Context, retries: bool) -> Result<()> {
        if self.operators.is_empty() || self.proven_name().is_some() {
            return Ok(());
        }
        if let Some(fault) = &self.fault {
            context.ui.warn(fault.to_string());
        } else if self.caller.token.is_some() {
            context
                .ui
                .warn("the token in the environment belongs to no enrolled operator".to_owned());
        }
        if self
            .operators
            .operators
            .iter()
            .all(|operator| operator.ssh_key.is_some())
        {
            return Ok(());
        }
        self.caller.token = Some(context.ui.secret("Operator token")?);
        while retries
            && !self.has_valid_token()
            && self
                .caller
                .token
                .as_ref()
                .is_some_and(|token| !token.expose_secret().is_empty())
        {
            self.caller.token = Some(
                context
                    .ui
                    .secret("That is no operator's token. Try again, or just press Enter")?,
            );
        }
        if self.has_valid_token() {
            context.typed_token.replace(self.caller.token.clone());
        }
        Ok(())
    }

    fn has_valid_token(&self) -> bool {
        self.caller
            .token
            .as_ref()
            .is_some_and(|token| self.operators.holder_of(token).is_some())
    }
}

/// A key may ask for a passphrase or a touch, so this comes after the confirmation and before any
/// lock.
pub fn sign(context: &Context, signer: &Signer, statements: &[Statement]) -> Result<Vec<Verified>> {
    let sign_all = || {
        statements
            .iter()
            .map(|statement| signer.sign(statement))
            .collect::<error::Result<_>>()
    };
    if !context.ui.is_interactive || statements.is_empty() {
        return Ok(sign_all()?);
    }
    context.show(Stream::Err, |page| {
        page.say(
            Tone::Faint,
            &format!("Signing with {}", signer.key.fingerprint()),
        )
    })?;
    Ok(platform::lend_terminal(sign_all)?)
}

/// Why this person could not answer a call that takes only signatures. They should know before they read it.
pub fn lack_of_key(details: &RequestDetails) -> Option<error::Error> {
    match details {
        RequestDetails::Call(details)
            if details.call.signers.is_some() && details.call.state.needs_answer() =>
        {
            match environment::signer() {
                Ok(Some(_)) => None,
                Ok(None) => Some(error::SignatureError::NoKey.into()),
                Err(error) => Some(error),
            }
        }
        _ => None,
    }
}
