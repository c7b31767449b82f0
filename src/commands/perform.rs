//! The person's side of a change: show it, find out who is asking, confirm, and only then commit.

use schemars::JsonSchema;
use serde::Serialize;

use super::context::Context;
use super::environment;
use crate::core::access::{Caller, Need};
use crate::core::change::{self, Change, Finished, Intent, Plan};
use crate::core::error;
use crate::core::error::{AccessError, Code};
use crate::core::records::operators::Operators;
use crate::core::run::Snapshot;
use crate::core::store::Project;
use crate::ui::{CommandError, Page, Reply, Result, Stream, View};

#[derive(clap::Args, Clone, Copy, Default)]
pub struct Consent {
    /// Say what would happen; write nothing and need no token
    #[arg(long, display_order = 90)]
    pub dry_run: bool,

    /// Do not ask; this needs an operator's token in the environment
    #[arg(long, short, display_order = 90)]
    pub yes: bool,

    #[arg(skip)]
    pub signing_changed: bool,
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

/// How a change is put to a person.
pub trait Proposal<P> {
    /// Long material to read first, which may go through the pager.
    fn exhibit(&self, _: &P, _: &mut Page) {}

    fn describe(&self, plan: &P, page: &mut Page);

    /// Absent for a change that grants nothing, and so needs no confirmation.
    fn question(&self, plan: &P) -> Option<String>;
}

/// The result of a change.
#[derive(Serialize, JsonSchema)]
pub struct Performed<V> {
    #[serde(flatten)]
    pub view: V,
    /// Nothing was written.
    pub dry_run: bool,
    #[serde(skip)]
    was_described: bool,
}

pub fn perform<C: Change + Proposal<C::Plan>>(
    context: &Context,
    project: &Project,
    change: &C,
    consent: Consent,
) -> Result<Performed<C::Done>> {
    perform_as(context, project, change, change, consent)
}

/// As [`perform`], with the change put in other words.
pub fn perform_as<C: Change>(
    context: &Context,
    project: &Project,
    change: &C,
    proposal: &impl Proposal<C::Plan>,
    consent: Consent,
) -> Result<Performed<C::Done>> {
    if consent.dry_run {
        return rehearse(context, project, change, proposal);
    }
    let mut caller = Caller {
        name: String::new(),
        token: None,
        attended: context.ui.is_interactive && !consent.yes,
        signing_changed: consent.signing_changed,
    };
    let token_fault = identify(context, project, &mut caller).err();
    let recovered = context.ui.working("Finishing an interrupted change", || {
        change::recover(project, change, &caller)
    })?;
    context.warn(project, &recovered.problems);
    let finished = recovered.value;

    let refuse = |plan: Option<&C::Plan>, caller: &Caller, error: &error::Error| {
        if let Err(error) = change::refuse(project, change, plan, caller, error) {
            context
                .ui
                .warn(format!("this refusal could not be logged: {error}"));
        }
    };
    let plan = prepare(context, project, change, &finished)
        .inspect_err(|error| refuse(None, &caller, error))?;
    if caller.attended
        && let Some(error) = plan.certain_refusal()
    {
        refuse(Some(&plan), &caller, error);
        return Ok(Performed::new(change.preview(plan)));
    }

    let question = if plan.is_already_so() || consent.yes {
        None
    } else {
        proposal.question(&plan)
    };
    if question.is_some() && caller.attended {
        present(context, Stream::Err, proposal, &plan)?;
    }
    let need = change.need(&plan);
    let has_operators = Operators::read(project).is_ok_and(|operators| !operators.is_empty());
    if need != Need::Nothing && caller.attended {
        ask_for_token(context, project, &mut caller, token_fault.clone())?;
    }
    let authorised = match token_fault {
        _ if question.is_some() && !caller.attended => Err(AccessError::NoTerminal.into()),
        Some(fault) if need != Need::Nothing && has_operators && !caller.attended => Err(fault),
        _ => change::authorise(&Snapshot::of(project), change, &plan, &caller),
    };
    let actor = authorised.inspect_err(|error| refuse(Some(&plan), &caller, error))?;
    // Before anyone is enrolled, the caller's name would read as the new operator's role.
    let signer = if need == Need::FirstOperator {
        String::new()
    } else {
        format!(" as {}", actor.name())
    };
    if let Some(question) = question
        && !context.ui.confirm(&format!("{question}{signer}?"))?
    {
        return Err(CommandError::new(
            Code::Declined,
            "not confirmed, so nothing was changed",
        ));
    }
    if plan.is_already_so() {
        return Ok(Performed::new(change.preview(plan)));
    }

    let committed = context.ui.working("Working", || {
        change::commit(project, change, &plan, &caller, &finished)
    });
    let committed = committed.inspect_err(|error| refuse(Some(&plan), &caller, error))?;
    context.warn(project, &committed.problems);
    Ok(Performed::new(committed.value))
}

/// A dry run.
fn rehearse<C: Change>(
    context: &Context,
    project: &Project,
    change: &C,
    proposal: &impl Proposal<C::Plan>,
) -> Result<Performed<C::Done>> {
    for unfinished in Intent::all(project)
        .value
        .iter()
        .filter(|act| !act.is_running)
    {
        context.ui.warn(format!(
            "an earlier {} was interrupted, and would be finished first",
            unfinished.intent.subject
        ));
    }
    let plan = prepare(context, project, change, &[])?;
    context.check_key(project, change.subject(Some(&plan)).run_id().as_ref());
    let was_described =
        !context.ui.json && !plan.is_already_so() && plan.certain_refusal().is_none();
    if was_described {
        present(context, Stream::Out, proposal, &plan)?;
    }
    Ok(Performed {
        view: change.preview(plan),
        dry_run: true,
        was_described,
    })
}

fn prepare<C: Change>(
    context: &Context,
    project: &Project,
    change: &C,
    finished: &[Finished],
) -> error::Result<C::Plan> {
    let plan = context.ui.working("Reading the project", || {
        change.prepare(&Snapshot::of(project), finished)
    })?;
    if let Some(run) = change.subject(Some(&plan)).run_id() {
        context.check_files(project, Some(&run));
    }
    if let Some(warning) = change.warning(&plan) {
        context.ui.warn(warning);
    }
    Ok(plan)
}

fn present<P>(
    context: &Context,
    stream: Stream,
    proposal: &impl Proposal<P>,
    plan: &P,
) -> Result<()> {
    context.show(stream, |page| {
        page.allow_pager();
        proposal.exhibit(plan, page);
        page.gap();
    })?;
    context.show(stream, |page| {
        proposal.describe(plan, page);
        page.gap();
    })?;
    Ok(())
}

/// Fill in the caller without asking anything.
fn identify(context: &Context, project: &Project, caller: &mut Caller) -> error::Result<()> {
    let token = context
        .typed_token
        .borrow()
        .clone()
        .map_or_else(environment::token, |typed| Ok(Some(typed)));
    caller.token = token.clone().ok().flatten();
    let operators = Operators::read(project).unwrap_or_default();
    let holder = caller
        .token
        .as_ref()
        .and_then(|token| operators.holder_of(token));
    caller.name = holder.map_or_else(
        || environment::user_name(project.root.as_path()),
        |operator| operator.name.clone(),
    );
    token.map(drop)
}

/// Where a token is needed and the environment has none that works, ask a person for one.
fn ask_for_token(
    context: &Context,
    project: &Project,
    caller: &mut Caller,
    fault: Option<error::Error>,
) -> Result<()> {
    let operators = Operators::read(project).unwrap_or_default();
    let is_valid = |caller: &Caller| {
        caller
            .token
            .as_ref()
            .is_some_and(|token| operators.holder_of(token).is_some())
    };
    if operators.is_empty() || is_valid(caller) {
        return Ok(());
    }
    let unknown = caller
        .token
        .as_ref()
        .map(|_| "the token in the environment belongs to no enrolled operator".to_owned());
    fault
        .map(|fault| fault.to_string())
        .or(unknown)
        .into_iter()
        .for_each(|warning| context.ui.warn(warning));
    caller.token = Some(context.ui.secret("Operator token")?);
    if is_valid(caller) {
        context.typed_token.replace(caller.token.clone());
    }
    Ok(())
}

impl SigningConsent {
    pub fn consent(self) -> Consent {
        Consent {
            signing_changed: self.signing_changed,
            ..self.consent
        }
    }
}

impl<D> Performed<D> {
    pub fn new(view: D) -> Self {
        Self {
            view,
            dry_run: false,
            was_described: false,
        }
    }
    pub fn reply<V: View>(self, view: impl FnOnce(D) -> V) -> Reply {
        self.reply_failing(|done| (view(done), None))
    }

    /// For a change that has something to report even when it fails.
    pub fn reply_failing<V: View>(
        self,
        split: impl FnOnce(D) -> (V, Option<error::Error>),
    ) -> Reply {
        let (view, error) = split(self.view);
        Reply::of(Performed {
            view,
            dry_run: self.dry_run,
            was_described: self.was_described,
        })
        .failing(error.map(CommandError::from))
    }
}

impl<V: View> View for Performed<V> {
    fn render(&self, page: &mut Page) {
        if self.was_described {
            page.line("This was a dry run: nothing was written.")
        } else {
            self.view.render(page)
        }
    }

    fn advise(&self, page: &mut Page) {
        if !self.dry_run {
            self.view.advise(page);
        }
    }
}
