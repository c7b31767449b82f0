//! The person's side of a change: show it, find out who is asking, confirm, and only then commit.

use super::consent::Consent;
use schemars::JsonSchema;
use serde::Serialize;

use super::context::Context;
use super::identify::{self, Credentials};
use crate::core::base::error::{self, AccessError, Code};
use crate::core::base::store::{Place, Project};
use crate::core::base::words;
use crate::core::desk::AllWings;
use crate::core::desk::inbox::{NextStep, Party};
use crate::core::rstack::run::Snapshot;
use crate::core::trust::access::{Actor, Caller, Need};
use crate::core::trust::change::{self, Change, Finished, Intent, Plan};
use crate::ui::{CommandError, CommandLine, Page, Reply, Result, Stream, Tone, View};

/// The gap, the menu and the question that follow a description.
const PROMPT_ROWS: usize = 7;
const NOTHING_WAITS: &str = "nothing waits on this";

/// How a change is put to a person.
pub trait Proposal<P> {
    /// What has to happen next, where that is not simply what its runs wait for.
    fn next_steps(&self, _: &Place, _: &P) -> Vec<NextStep> {
        Vec::new()
    }

    /// Long material that follows the description, which may go through the pager.
    fn draw_details(&self, _: &P, _: &mut Page) {}

    fn describe(&self, plan: &P, page: &mut Page);

    /// What is said again after a description that is taller than the screen.
    fn remind(&self, _: &P, _: &mut Page) {}

    /// What must be said right beside the question.
    fn caveat(&self, _: &P) -> Option<String> {
        None
    }

    /// What must be heard even by someone who passes `--yes`, and so is shown nothing.
    fn warnings(&self, _: &P) -> Vec<String> {
        Vec::new()
    }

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
    /// Who must do what now. It is empty in a dry run.
    pub next_steps: Vec<PrintedStep>,
    #[serde(skip)]
    pub was_described: bool,
}

/// One thing that has to happen next.
#[derive(Serialize, JsonSchema)]
#[schemars(rename = "NextStep")]
pub struct PrintedStep {
    who: Party,
    what: String,
    command: Option<CommandLine>,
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
pub fn perform_as<At: Clone + Into<Place>, C: Change<At>>(
    context: &Context,
    at: &At,
    change: &C,
    proposal: &impl Proposal<C::Plan>,
    consent: Consent,
) -> Result<Performed<C::Done>> {
    if consent.dry_run {
        return dry_run(context, at, change, proposal);
    }
    let place = &at.clone().into();
    let mut identity = Credentials::find(context, place, consent);
    let caller = identity.caller.clone();
    let recovered = context.ui.working("Finishing an interrupted change", || {
        change::recover(at, &AllWings, change, &caller)
    })?;
    context.warn(place, &recovered.problems);
    let finished = recovered.value;

    let refuse = |plan: Option<&C::Plan>, caller: &Caller, error: &error::Error| {
        // Someone who is no operator has no part in the journal.
        let is_outsider = plan.is_some_and(|plan| {
            change.takes_only_signatures(plan)
                && (caller.key.is_none() || caller.outside_key(place).is_some())
        });
        if let Place::Project(project) = place
            && !is_outsider
            && let Err(error) = change::refuse(project, &AllWings, change, plan, caller, error)
        {
            context
                .ui
                .warn(format!("this refusal could not be logged: {error}"));
        }
    };
    let plan = prepare(context, at, change, &finished)
        .inspect_err(|error| refuse(None, &caller, error))?;
    if caller.attended
        && let Some(error) = plan.certain_refusal()
    {
        refuse(Some(&plan), &caller, error);
        return Ok(Performed::new(change.preview(plan)));
    }

    let takes_only_signatures = change.takes_only_signatures(&plan);
    if takes_only_signatures {
        identity.use_key()?;
    }
    let question = if plan.is_already_so() || consent.yes {
        None
    } else {
        proposal.question(&plan)
    };
    for warning in proposal.warnings(&plan).into_iter().filter(|_| consent.yes) {
        context.ui.warn(warning);
    }
    let lacks_key = takes_only_signatures && identity.caller.key.is_none();
    if question.is_some() && caller.attended && !lacks_key {
        present(context, Stream::Err, proposal, &plan)?;
    }
    let need = change.need(&plan);
    if need != Need::Nothing && caller.attended && !takes_only_signatures {
        identity.ask_for_token(context, consent.retries_token)?;
    }
    let mut caller = identity.caller.clone();
    let authorised = if question.is_some() && !caller.attended {
        Err(AccessError::NoTerminal.into())
    } else {
        authorise(place, change, &plan, &identity)
    };
    let actor = authorised.inspect_err(|error| refuse(Some(&plan), &caller, error))?;
    if let Some(mut question) = question {
        // Before anyone is enrolled, the caller's name would read as the new operator's role.
        if need != Need::FirstOperator {
            question += &format!(" as {}", actor.name());
        }
        confirm(context, proposal, &plan, &question)?;
    }
    if plan.is_already_so() {
        let next_steps = next_steps(context, place, change, proposal, &plan);
        return Ok(Performed {
            next_steps,
            ..Performed::new(change.preview(plan))
        });
    }

    if actor.key().is_some()
        && let Some(signer) = identity.signer
    {
        let statements = change::statements(place, change, &plan, &actor)?;
        caller.signed = identify::sign(context, &signer, &statements)?;
    }
    let committed = context.ui.working("Working", || {
        change::commit(at, &AllWings, change, &plan, &caller, &finished).map_err(
            |error| match error {
                error::Error::Changed(_) => change.overtaken(at, &plan).unwrap_or(error),
                _ => error,
            },
        )
    });
    let committed = committed.inspect_err(|error| refuse(Some(&plan), &caller, error))?;
    context.warn(place, &committed.problems);
    Ok(Performed {
        next_steps: next_steps(context, place, change, proposal, &plan),
        ..Performed::new(committed.value)
    })
}

/// Where nobody could be asked for a token, the cause is what was wrong with the environment's.
fn authorise<At, C: Change<At>>(
    place: &Place,
    change: &C,
    plan: &C::Plan,
    identity: &Credentials,
) -> error::Result<Actor> {
    if let Some(fault) = &identity.fault
        && change.need(plan) != Need::Nothing
        && identity.has_operators()
        && !identity.caller.attended
    {
        return Err(fault.clone());
    }
    change::authorise(place, &AllWings, change, plan, &identity.caller)
}

fn confirm<P>(
    context: &Context,
    proposal: &impl Proposal<P>,
    plan: &P,
    question: &str,
) -> Result<()> {
    let caveat = proposal
        .caveat(plan)
        .map(|caveat| caveat + " ")
        .unwrap_or_default();
    require_yes(context, &format!("{caveat}{question}?"))
}

pub fn require_yes(context: &Context, question: &str) -> Result<()> {
    if context.ui.confirm(question)? {
        Ok(())
    } else {
        Err(CommandError::new(
            Code::Declined,
            "not confirmed, so nothing was changed",
        ))
    }
}

fn next_steps<At, C: Change<At>>(
    context: &Context,
    place: &Place,
    change: &C,
    proposal: &impl Proposal<C::Plan>,
    plan: &C::Plan,
) -> Vec<PrintedStep> {
    let mut steps = proposal.next_steps(place, plan);
    if steps.is_empty()
        && let Place::Project(project) = place
    {
        let snapshot = Snapshot::new(project);
        steps.extend(
            change
                .runs(plan)
                .iter()
                .filter_map(|run| snapshot.existing_run(Some(run)))
                .map(|run| NextStep::for_run(&run)),
        );
    }
    if steps.is_empty() {
        steps.push(NextStep::nobody(NOTHING_WAITS));
    }
    steps
        .into_iter()
        .map(|step| PrintedStep {
            who: step.who,
            what: step.what,
            command: step.remedy.map(|remedy| context.command(&remedy)),
        })
        .collect()
}

/// A dry run.
fn dry_run<At: Clone + Into<Place>, C: Change<At>>(
    context: &Context,
    at: &At,
    change: &C,
    proposal: &impl Proposal<C::Plan>,
) -> Result<Performed<C::Done>> {
    let place = at.clone().into();
    let unfinished = place.project().map(Intent::all).unwrap_or_default().value;
    for act in unfinished.iter().filter(|act| !act.is_running) {
        context.ui.warn(format!(
            "an earlier {} was interrupted, and would be finished first",
            act.intent.subject
        ));
    }
    let plan = prepare(context, at, change, &[])?;
    if let Place::Project(project) = &place {
        context.check_key(project, change.subject(Some(&plan)).run_id().as_ref());
    }
    let was_described =
        !context.ui.json && !plan.is_already_so() && plan.certain_refusal().is_none();
    if was_described {
        present(context, Stream::Out, proposal, &plan)?;
    }
    Ok(Performed {
        view: change.preview(plan),
        dry_run: true,
        was_described,
        next_steps: Vec::new(),
    })
}

fn prepare<At: Clone + Into<Place>, C: Change<At>>(
    context: &Context,
    at: &At,
    change: &C,
    finished: &[Finished],
) -> error::Result<C::Plan> {
    let plan = context
        .ui
        .working("Reading the project", || change.prepare(at, finished))?;
    if let Some(run) = change.subject(Some(&plan)).run_id()
        && let Place::Project(project) = &at.clone().into()
    {
        context.check_files(project, Some(&run));
    }
    if let Some(warning) = change.warning(&plan) {
        context.ui.warn(warning);
    }
    Ok(plan)
}

/// The description leads. If what follows pushes it off the screen, it is given again for the
/// question.
fn present<P>(
    context: &Context,
    stream: Stream,
    proposal: &impl Proposal<P>,
    plan: &P,
) -> Result<()> {
    let overflows = |page: &Page| {
        stream
            .height()
            .is_some_and(|height| page.height() + PROMPT_ROWS > height)
    };
    let mut is_pushed_off = false;
    let mut is_too_tall = false;
    context.show(stream, |page| {
        page.allow_pager();
        proposal.describe(plan, page);
        let described = page.height();
        is_too_tall = overflows(page);
        proposal.draw_details(plan, page);
        is_pushed_off = page.height() > described && overflows(page);
        page.gap();
    })?;
    context.show(stream, |page| {
        if is_pushed_off {
            proposal.describe(plan, page);
            page.gap();
        }
        if is_too_tall {
            proposal.remind(plan, page);
            page.gap();
        }
    })?;
    Ok(())
}

impl<D> Performed<D> {
    pub fn new(view: D) -> Self {
        Self {
            view,
            dry_run: false,
            was_described: false,
            next_steps: Vec::new(),
        }
    }
    pub fn reply<V: View>(self, view: impl FnOnce(D) -> V) -> Reply {
        self.reply_failing(|done| (view(done), None))
    }

    /// As [`Self::reply`], for a change that has a result to report even when it fails.
    pub fn reply_failing<V: View>(
        self,
        split: impl FnOnce(D) -> (V, Option<error::Error>),
    ) -> Reply {
        let (view, error) = split(self.view); // An error has its own way out.
        let next_steps = if error.is_none() {
            self.next_steps
        } else {
            Vec::new()
        };
        Reply::new(Performed {
            view,
            dry_run: self.dry_run,
            next_steps,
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
        for PrintedStep { who, what, command } in &self.next_steps {
            match who {
                Party::Operator => page.labelled(Tone::Command, "next", what),
                Party::Agent => {
                    page.labelled(Tone::Command, "next", &format!("the agent's turn: {what}"))
                }
                Party::Nobody if what == NOTHING_WAITS => {}
                Party::Nobody => page.say(Tone::Faint, &words::sentence(what)),
            }
            if let Some(command) = command {
                page.command(6, &command.with_show_for_approve());
            }
        }
    }
}
