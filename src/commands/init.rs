//! `init`

use indexmap::IndexSet;
use schemars::JsonSchema;
use secrecy::ExposeSecret;
use serde::Serialize;

use super::consent::Consent;
use super::context::Context;
use super::perform::{Performed, Proposal, perform};
use super::{environment, examples};
use crate::core::base::error::Code;
use crate::core::base::remedy::Remedy;
use crate::core::base::store::{Place, Project};
use crate::core::desk::enrolment::{Enrolment, EnrolmentDone, EnrolmentStep};
use crate::core::desk::inbox::NextStep;
use crate::core::desk::init::{Init, InitPlan};
use crate::core::desk::setup::SetupFile;
use crate::core::rstack::settings::Policy;
use crate::core::trust::operators::Operators;
use crate::ui::{Page, Reply, Result, Stream, Tone, View};

/// Make this folder a project, with or without RStack
///
/// This gives the project its id and keeps local and secret state out of git. At a terminal it
/// offers to enrol the first operator, and to switch the cockpit on. Once there is one, it sets
/// approvals.require_authenticated_principal in policy.json, so that an agent can no longer approve
/// through RStack's sdlc_approve. Repeating it changes nothing. While there are no operators, --yes
/// needs no token and enrols nobody.
#[derive(clap::Args)]
#[command(after_help = examples(&["init", "-C ~/shop init --yes"]))]
pub struct Args {
    #[command(flatten)]
    consent: Consent,
}

#[derive(Serialize, JsonSchema)]
pub struct Initialised {
    project: String,
    /// The files that were made or added to.
    created: Vec<String>,
    #[serde(skip)]
    has_runs: bool,
}

pub fn run(context: &Context, Args { consent }: Args) -> Result<Reply> {
    let project = context.scope.folder()?;
    let mut performed = perform(context, &project, &Init::default(), consent)?;
    if !consent.dry_run
        && !project.is_home()
        && let Some(user) = &project.env.user
        && let Err(error) = user.list_project(project.root.as_path())
    {
        context.ui.warn(format!(
            "--all-projects will not know this project: {error}"
        ));
    }
    let can_offer =
        context.ui.is_interactive && !(consent.yes || consent.dry_run || context.ui.json);
    if can_offer && Operators::read(&project)?.is_empty() && enrol_first(context, &project)? {
        // Where RStack has never run, its switch is not worth a question.
        match perform(
            context,
            &project,
            &Init::default(),
            Consent {
                yes: !project.state("runs").exists(),
                ..consent
            },
        ) {
            Ok(again) => {
                performed = Performed {
                    view: [performed.view, again.view].concat(),
                    ..again
                }
            }
            Err(error) if error.code == Code::Declined => {}
            Err(error) => return Err(error),
        }
    }
    if can_offer && project.has_rstack() && !Policy::read(&project)?.enables_cockpit() {
        match perform(
            context,
            &project,
            &Init {
                enables_cockpit: true,
            },
            consent,
        ) {
            Ok(enabled) => performed.view.extend(enabled.view),
            Err(error) if error.code == Code::Declined => {}
            Err(error) => context
                .ui
                .warn(format!("the cockpit stays off: {}", error.message)),
        }
    }
    Ok(performed.reply(|created| Initialised {
        project: project.root.as_path().display().to_string(),
        created: IndexSet::<String>::from_iter(created).into_iter().collect(),
        has_runs: project.has_rstack(),
    }))
}

/// Whether the person took the offer.
fn enrol_first(context: &Context, project: &Project) -> Result<bool> {
    context.show(Stream::Err, |page| {
        page.line("Nobody is enrolled, so anyone at a terminal can answer a gate.")
    })?;
    if !context.ui.confirm("Enrol the first operator now?")? {
        return Ok(false);
    }
    let own = environment::user_name(project.root.as_path());
    let typed = context
        .ui
        .input(&format!("Their name, or Enter for {own}"))?;
    let deliver = |EnrolmentDone { token, .. }| {
        let shown = context.show(Stream::Out, |page| {
            page.line(token.as_ref().map_or("", |token| token.expose_secret()))
        });
        context.typed_token.replace(token);
        super::context::has_arrived(shown)
    };
    let enrolment = Enrolment {
        step: EnrolmentStep::Add,
        name: if typed.trim().is_empty() { own } else { typed },
        key: None,
        deliver: &deliver,
    };
    match perform(context, project, &enrolment, Consent::default()) {
        Err(error) if error.code == Code::Declined => return Ok(false),
        enrolled => enrolled?,
    };
    context.show(Stream::Err, |page| {
        page.hint(&super::operators::enrol::how_to_keep(&enrolment.name));
        page.gap();
    })
}

impl Proposal<InitPlan> for Init {
    fn describe(&self, plan: &InitPlan, page: &mut Page) {
        for (piece, path) in &plan.missing {
            page.line(&match piece {
                SetupFile::GitIgnore => {
                    format!("{path} will keep local and secret state out of git.")
                }
                SetupFile::CtlIgnore | SetupFile::CallsIgnore => {
                    format!("{path} will keep its folder out of git, even after a stash.")
                }
                SetupFile::Cockpit => format!("The cockpit is off. With it on, in {path}, operators can send work back, give back a claim, restore a stage and archive a run, here and in the Hub."),
SetupFile::Id => format!("{path} will give the project its id."),
                SetupFile::Principal => format!(
                    "{path} will get approvals.require_authenticated_principal. RStack's \
                     sdlc_approve then refuses everyone, so gates are answered here or with the \
                     Hub's token."
                ),
            });
        }
    }

    fn question(&self, plan: &InitPlan) -> Option<String> {
        let question = match plan.missing[..] {
            [(SetupFile::Principal, _)] => "Shut out sdlc_approve",
            [(SetupFile::Cockpit, _)] => "Switch the cockpit on",
            _ => "Set this up",
        };
        Some(question.to_owned())
    }

    fn next_steps(&self, place: &Place, _: &InitPlan) -> Vec<NextStep> {
        let operators = place
            .project()
            .and_then(|project| Operators::read(project).ok());
        vec![if operators.is_some_and(|operators| operators.is_empty()) {
            NextStep::operator(
                "enrol before agents run, then run init again",
                Some(Remedy::AddOperator),
            )
        } else {
            NextStep::operator("see whether the gates hold here", Some(Remedy::Doctor))
        }]
    }
}

impl View for Initialised {
    fn render(&self, page: &mut Page) {
        if self.created.is_empty() {
            page.line(&format!("{} is set up already.", self.project));
        } else {
            page.say(Tone::Good, &format!("Set up {}", self.project));
        }
        for file in &self.created {
            page.indented(2, Tone::Plain, file);
        }
        if self.has_runs {
            page.line("So that an answer moves the run, put this in your agent's instructions:");
            page.unwrapped(2, Tone::Strong, "When RStack waits for a person, run `rstackctl runs wait RUN_ID` and do as it says.");
        }
    }
}
