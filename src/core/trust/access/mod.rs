//! Who may change what: operators and their tokens or keys, and managers.

use secrecy::SecretString;

use crate::core::base::digest::Digest;
use crate::core::base::error::{AccessError, Error, Result, SignatureError};
use crate::core::base::store::{Place, Project, ProjectPath};
use crate::core::gate::same_name;
use crate::core::trust::operators::{self, Operators};
use crate::core::trust::signatures::{Key, Verified};

/// Who is asking, by their own account.
#[derive(Clone, Debug)]
pub struct Caller {
    /// From `RSTACK_USER` or git. A checked token overrides it.
    pub name: String,
    pub token: Option<SecretString>,
    /// The SSH key that they say is theirs. A change is made only once `signed` bears that out.
    pub key: Option<Key>,
    pub signed: Vec<Verified>,
    /// A person is at a terminal, and is asked to confirm.
    pub attended: bool,
    /// The caller knows that the signing key is not the one on the project's records.
    pub signing_changed: bool,
}

/// A caller who passed the checks. Only this module makes one.
#[derive(Clone, Debug)]
pub struct Actor {
    name: String,
    token_verified: bool,
    /// The key that must sign each of their acts.
    key: Option<Key>,
    /// The actor is not an operator here, and is known only by an SSH key.
    is_outsider: bool,
}

/// What a change asks of its caller.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Need {
    /// The change grants nothing, so anyone may make it.
    Nothing,
    Operator,
    Manager,
    /// A manager or, while their list cannot be read, any operator. That list does not stop a call
    /// from running, so it must not stop anyone from rejecting one.
    Rejecter,
    /// A manager, who under `require_authenticated_principal` must also have a token.
    Approver,
    /// Nobody has a token yet.
    FirstOperator,
}

impl Caller {
    /// The caller's SSH key, if no operator in this place has it.
    pub fn outside_key(&self, place: &Place) -> Option<&Key> {
        let operators = place
            .project()
            .and_then(|project| Operators::read(project).ok())
            .unwrap_or_default();
        self.key
            .as_ref()
            .filter(|key| operators.holder_of_key(key).is_none())
    }
    /// A digest that tells one caller's token from another's.
    pub fn credential(&self) -> Option<String> {
        // A public key is no secret, so a signer's act is never taken for a later caller's.
        self.token.as_ref().map(operators::hash).or(self
            .signed
            .first()
            .map(|first| Digest::of(&first.signed().signature).to_string()))
    }

    pub fn may_enrol_first_operator(&self, project: &Project) -> bool {
        self.attended
            || first_operator_marker(project)
                .as_path()
                .symlink_metadata()
                .is_ok_and(|found| found.is_file())
    }
}

/// The people who may approve; nobody listed means anyone.
#[derive(Clone, Debug, Default)]
pub struct Managers {
    pub names: Vec<String>,
    /// Nobody may approve on the strength of being at a terminal.
    pub need_tokens: bool,
}

/// `managers` matters, and so does a failure to read them, only to a change that needs one.
pub fn authenticate(
    project: &Project,
    caller: &Caller,
    need: Need,
    managers: Result<Managers>,
) -> Result<Actor> {
    let unverified = Actor {
        name: caller.name.clone(),
        token_verified: false,
        key: None,
        is_outsider: false,
    };
    let operators = match Operators::read(project) {
        Err(_) if need == Need::Nothing => return Ok(unverified),
        operators => operators?,
    };
    let holder = caller
        .token
        .as_ref()
        .and_then(|token| operators.holder_of(token));
    let actor = match holder {
        Some(operator) => Actor {
            name: operator.name.clone(),
            token_verified: true,
            ..unverified
        },
        None if need == Need::Nothing => unverified,
        None if let Some(operator) = caller
            .key
            .as_ref()
            .and_then(|key| operators.holder_of_key(key)) =>
        {
            Actor {
                name: operator.name.clone(),
                token_verified: true,
                key: caller.key.clone(),
                is_outsider: false,
            }
        }
        None if !operators.is_empty() => return Err(no_token(caller)),
        None if need == Need::FirstOperator && !caller.may_enrol_first_operator(project) => {
            return Err(AccessError::FirstOperatorUnattended.into());
        }
        None if need == Need::FirstOperator => unverified,
        None if !caller.attended => {
            return Err(AccessError::UnattendedWithoutOperators.into());
        }
        None if need == Need::Approver && managers.clone()?.need_tokens => {
            return Err(AccessError::PrincipalWithoutOperators.into());
        }
        None => unverified,
    };
    if matches!(need, Need::Manager | Need::Approver)
        || (need == Need::Rejecter && managers.is_ok())
    {
        managers?.require(&actor.name)?;
    }
    Ok(actor)
}

/// The file that permits enrolling the first operator unattended.
pub fn first_operator_marker(project: &Project) -> ProjectPath {
    project.state("allow-first-operator")
}

fn no_token(caller: &Caller) -> Error {
    let attended = caller.attended;
    match caller.token {
        Some(_) => AccessError::UnknownToken { attended }.into(),
        None if let Some(key) = &caller.key => {
            SignatureError::NotEnrolled(key.fingerprint()).into()
        }
        None => AccessError::NoToken { attended }.into(),
    }
}

impl Actor {
    /// Someone who may only leave signed statements, which a caller then weighs for itself.
    pub(super) fn outsider(name: &str, key: &Key) -> Self {
        Self {
            name: name.to_owned(),
            token_verified: false,
            key: Some(key.clone()),
            is_outsider: true,
        }
    }

    pub fn is_outsider(&self) -> bool {
        self.is_outsider
    }
    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn key(&self) -> Option<&Key> {
        self.key.as_ref()
    }

    pub fn is_verified(&self) -> bool {
        self.token_verified
    }
}

impl Managers {
    pub fn allow(&self, name: &str) -> bool {
        self.names.is_empty() || self.names.iter().any(|manager| same_name(manager, name))
    }

    pub fn require(&self, name: &str) -> Result<()> {
        if self.allow(name) {
            return Ok(());
        }
        Err(AccessError::NotManager {
            name: name.to_owned(),
            managers: self.names.clone(),
        }
        .into())
    }
}
