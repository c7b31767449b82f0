//! A small sample project with one gate of each kind.
//!
//! Only what the harness and its agents would write is laid down by hand. Every approval, claim and
//! verdict goes through the real code, so the project is one that could have come about.

mod harness;

use std::cell::RefCell;
use std::io::Write;
use std::num::NonZeroU8;
use std::path::{Path, PathBuf};
use std::time::Duration;

use secrecy::{ExposeSecret, SecretString};

use self::harness::{Built, Harness};
use crate::core::base::error::{Code, InputError, Result};
use crate::core::base::store::{Place, Project, RunId, Stage};
use crate::core::base::time::DAY;
use crate::core::calls::{self, AskersWord, Call, CallOptions, CallRule, PendingCall};
use crate::core::desk::AllWings;
use crate::core::desk::enrolment::{Enrolment, EnrolmentDone, EnrolmentStep};
use crate::core::desk::requests::Answering;
use crate::core::gate::{Scene, Verdict};
use crate::core::mask::Masker;
use crate::core::rstack::cockpit::{CockpitAction, EngineChoice, Restore, Resume};
use crate::core::rstack::decisions::AddDecision;
use crate::core::rstack::pipeline::BridgeSearch;
use crate::core::rstack::records::artifacts::{ARCHITECTURE, PLAN, RELEASE, REQUIREMENTS};
use crate::core::rstack::records::decisions::Impact;
use crate::core::rstack::settings::Quorums;
use crate::core::trust::access::Caller;
use crate::core::trust::change::{self, Change};
use crate::core::trust::identity;
use crate::platform;

const OPERATORS: [&str; 2] = ["ada", "ben"];
const PROFILE: &str = "business-flex";
const POLICY: &str = r#"{
  "managers": ["ada", "ben"],
  "cockpit_controls": { "enabled": true }
}
"#;

const QUORUM: &str = "[[gate]]\nartifact = \"release-readiness.json\"\napprovals = 2\n";

pub struct Demo {
    /// A token file for each operator. The first operator may answer everything that waits.
    pub token_files: Vec<PathBuf>,
    pub waits_for_plan: RunId,
    pub has_checkpoint: RunId,
}

/// An operator at work in the sample project.
struct DemoOperator<'p> {
    project: &'p Project,
    caller: Caller,
}

pub fn write(project: &Project) -> Result<Demo> {
    let tokens = project.root.join("tokens");
    if let Some(taken) = [project.state(""), tokens.clone()]
        .into_iter()
        .find(|path| path.as_path().symlink_metadata().is_ok())
    {
        return Err(InputError::DemoExists(taken.as_path().to_owned()).into());
    }
    project.state("policy.json").replace(POLICY)?;
    tokens.create_dir()?;
    // Each operator enrols the next, and the last one does the work.
    let mut ben = DemoOperator::new(project, None);
    let mut token_files = Vec::new();
    for name in OPERATORS {
        let file = tokens.join(format!("{name}.token"));
        ben = ben.enrols(name, file.as_path())?;
        token_files.push(file.as_path().to_owned());
    }
    Quorums::path(project).replace(QUORUM)?;
    let harness = Harness(project);
    let waits_for_plan = waiting_for_its_plan(&harness, &ben)?;
    out_of_attempts(&harness, &ben)?;
    undecided(&harness, &ben)?;
    let has_checkpoint = spoilt_after_a_checkpoint(&harness, &ben)?;
    stopped_by_the_guard(&harness, &ben)?;
    unreleased(&harness, &ben)?;
    harness.ask_to_write_env("PAYMENTS_API_KEY", OPERATORS[1])?;
    Ok(Demo {
        token_files,
        waits_for_plan,
        has_checkpoint,
    })
}

fn waiting_for_its_plan(harness: &Harness, ben: &DemoOperator) -> Result<RunId> {
    let goal = "Sell gift cards at the checkout";
    let run = harness.start("09-00", "gift-cards", goal, PROFILE, 0..15)?;
    ben.resumes(&run)?;
    Ok(run)
}

fn out_of_attempts(harness: &Harness, ben: &DemoOperator) -> Result<()> {
    let goal = "Import the supplier's price list";
    let run = harness.start("09-10", "csv-import", goal, PROFILE, 0..15)?;
    ben.approves(&run, &[PLAN])?;
    ben.resumes(&run)?;
    for _ in 0..2 {
        let failure = Built::Failed("the supplier's test server refuses our key");
        harness.work(&run, Stage::ENVIRONMENT, failure)?;
        ben.resumes(&run)?;
    }
    Ok(())
}

fn undecided(harness: &Harness, ben: &DemoOperator) -> Result<()> {
    let goal = "Let staff sign in with their work account";
    let run = harness.start("09-20", "staff-login", goal, "enterprise-webapp", 0..15)?;
    ben.approves(&run, &[PLAN])?;
    ben.does(AddDecision {
        run: run.to_string(),
        question: "How do staff sign in?".to_owned(),
        impact: Impact::Security,
        before: Stage::ENVIRONMENT.to_string(),
        options: vec!["OpenID Connect".to_owned(), "SAML".to_owned()],
        recommendation: Some("OpenID Connect".to_owned()),
        owner: None,
    })?;
    Ok(())
}

fn spoilt_after_a_checkpoint(harness: &Harness, ben: &DemoOperator) -> Result<RunId> {
    let goal = "Filter the catalogue by price";
    let run = harness.start("09-30", "search", goal, PROFILE, 0..15)?;
    ben.approves(&run, &[PLAN])?;
    ben.passes(&run, Stage::ENVIRONMENT)?;
    harness.spoil(&run, Stage::ENVIRONMENT)?;
    let stage = Stage::ENVIRONMENT.to_string();
    ben.does(CockpitAction::new(Restore { stage }, run.to_string(), None))?;
    Ok(run)
}

fn stopped_by_the_guard(harness: &Harness, ben: &DemoOperator) -> Result<()> {
    let goal = "Clear out logs older than a year";
    let run = harness.start("09-40", "old-logs", goal, PROFILE, 0..15)?;
    ben.approves(&run, &[PLAN])?;
    ben.resumes(&run)?;
    harness.block_action(&run, Stage::ENVIRONMENT)?;
    harness.change_plan_and_approve_as(&run, OPERATORS[0])
}

fn unreleased(harness: &Harness, ben: &DemoOperator) -> Result<()> {
    let goal = "Check that the shop builds on the new Node";
    let run = harness.start("09-50", "node-upgrade", goal, PROFILE, 9..10)?;
    ben.approves(&run, &[PLAN, REQUIREMENTS, ARCHITECTURE])?;
    ask_to_push(ben.project)?;
    ben.passes(&run, Stage::DEPLOYMENT)?;
    ben.approves(&run, &[RELEASE])
}

/// An agent's call that its hook held, and stopped waiting for.
fn ask_to_push(project: &Project) -> Result<()> {
    let command = "git push --force origin main";
    let call = Call {
        place: identity::place(project)?,
        folder: project.root.as_path().display().to_string(),
        rule: CallRule::new("git-force", NonZeroU8::MIN, &[]),
        work: calls::Work::Tool {
            agent: "claude".to_owned(),
            tool: "Bash".to_owned(),
            input: (&serde_json::json!({ "command": command })).into(),
        },
    };
    let reason = "It rewrites or deletes what others have. The agent says: Push the tidied history"
        .to_owned();
    let asking = CallOptions {
        masker: Masker::default(),
        user: None,
        call,
        by: "claude for ben".to_owned(),
        reason: Some(reason),
        program: "git".to_owned(),
        does: "overwrite or delete a shared branch".to_owned(),
        matched: vec![command.to_owned()],
        renews: false,
        scene: Scene {
            branch: Some("main".to_owned()),
            ..Scene::default()
        },
        title: None,
        said: AskersWord::default(),
        is_dirty: false,
        lifetime: 7 * DAY,
        until: Some(project.now()),
        again: false,
        signers: Vec::new(),
    };
    let place = project.clone().into();
    PendingCall::new(&place, asking)
        .advance(&|_| Ok(()))
        .map(drop)
}

impl<'p> DemoOperator<'p> {
    fn new(project: &'p Project, token: Option<SecretString>) -> Self {
        Self {
            project,
            caller: Caller {
                name: "demo".to_owned(),
                token,
                key: None,
                signed: Vec::new(),
                attended: true,
                signing_changed: false,
            },
        }
    }

    fn does<At: From<Project> + Into<Place> + Clone, C: Change<At>>(
        &self,
        change: C,
    ) -> Result<C::Done> {
        let at = At::from(self.project.clone());
        let plan = change.prepare(&at, &[])?;
        Ok(change::commit(&at, &AllWings, &change, &plan, &self.caller, &[])?.value)
    }

    /// The new operator, whose token is saved in `file`.
    fn enrols(&self, name: &str, file: &Path) -> Result<Self> {
        let issued = RefCell::new(None);
        let deliver = |done: EnrolmentDone| {
            let token = done.token.unwrap_or_default();
            let written = platform::create_private(file)
                .and_then(|mut file| writeln!(file, "{}", token.expose_secret()));
            issued.replace(Some(token));
            written.map_err(|error| error.to_string())
        };
        self.does(Enrolment {
            step: EnrolmentStep::Add,
            name: name.to_owned(),
            key: None,
            deliver: &deliver,
        })?;
        Ok(Self::new(self.project, issued.take()))
    }

    fn approves(&self, run: &RunId, artifacts: &[&str]) -> Result<()> {
        let ids = artifacts.iter().map(|name| (*name).to_owned()).collect();
        self.does(Answering {
            run: Some(run.to_string()),
            ..Answering::new(ids, Verdict::Approve)
        })
        .map(drop)
    }

    fn resumes(&self, run: &RunId) -> Result<()> {
        self.takes_steps(run, 2)
    }

    fn passes(&self, run: &RunId, stage: Stage) -> Result<()> {
        self.takes_steps(run, 1)?;
        Harness(self.project).work(run, stage, Built::Done)?;
        self.takes_steps(run, 1)
    }

    fn takes_steps(&self, run: &RunId, max_steps: usize) -> Result<()> {
        let resume = Resume {
            max_steps,
            engine: EngineChoice::Builtin,
            search: BridgeSearch::default(),
            time_limit: Duration::ZERO,
        };
        // Meeting a gate is what several of these runs are for.
        let acted = self.does(CockpitAction::new(resume, run.to_string(), None))?;
        acted
            .error
            .filter(|error| error.code() != Code::NotEligible)
            .map_or(Ok(()), Err)
    }
}
