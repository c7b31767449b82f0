//! Giving an answer: as an operator or, to a call that waits for signatures, with a key alone.

use crate::commands::context::Context;
use crate::commands::perform::{self, Consent, Performed, Proposal};
use crate::commands::{environment, identify};
use crate::core::base::error::{self, AccessError, SignatureError};
use crate::core::base::store::{CallId, Project};
use crate::core::rstack::gates::{self, AnswerPlan, Answered, Answering};
use crate::core::rstack::run::Snapshot;
use crate::core::trust::change::{Change, Plan};
use crate::core::trust::signatures::Signer;
use crate::ui::{Result, Stream};

pub fn give(
    context: &Context,
    project: &Project,
    change: &Answering,
    proposal: &impl Proposal<AnswerPlan>,
    consent: Consent,
) -> Result<Performed<Vec<Answered>>> {
    let snapshot = Snapshot::of(project);
    let wants_signature = |id: &String| {
        CallId::parse(id).is_some()
            && gates::call_named(&snapshot, id).is_ok_and(|found| {
                found
                    .and_then(|request| request.call)
                    .is_some_and(|call| call.signers.is_some())
            })
    };
    if consent.dry_run || !(project.remote.is_some() || change.ids.iter().any(wants_signature)) {
        return perform::perform_as(context, project, change, proposal, consent);
    }
    match environment::signer()? {
        Some(signer)
            if snapshot
                .own
                .operators()?
                .holder_of_key(&signer.key)
                .is_none() =>
        {
            with_key_alone(context, project, change, proposal, consent, &signer)
        }
        Some(_) => perform::perform_as(
            context,
            project,
            change,
            proposal,
            Consent {
                prefers_key: true,
                ..consent
            },
        ),
        None => Err(error::Error::from(SignatureError::NoKey).into()),
    }
}

fn with_key_alone(
    context: &Context,
    project: &Project,
    change: &Answering,
    proposal: &impl Proposal<AnswerPlan>,
    consent: Consent,
    signer: &Signer,
) -> Result<Performed<Vec<Answered>>> {
    let plan = change.prepare(project, &[])?;
    let statements = change.statements(project, &plan, &signer.key)?;
    if let Some(first) = statements.first()
        && !consent.yes
        && let Some(question) = proposal.question(&plan)
    {
        if !context.ui.is_interactive {
            return Err(error::Error::from(AccessError::NoTerminal).into());
        }
        perform::present(context, Stream::Err, proposal, &plan)?;
        perform::confirm(
            context,
            proposal,
            &plan,
            &format!("{question} as {}", first.name),
        )?;
    }
    if plan.is_already_so() {
        return Ok(Performed::new(change.preview(plan)));
    }
    let answered = change.post(
        project,
        &plan,
        &identify::sign(context, signer, &statements)?,
    )?;
    let mut performed = Performed::new(answered);
    performed.next_steps = perform::next_steps(context, project, change, proposal, &plan);
    Ok(performed)
}
