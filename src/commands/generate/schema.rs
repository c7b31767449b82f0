//! `schema`

use std::path::PathBuf;

use schemars::Schema;

use crate::commands::decisions::close::ClosedDecision;
use crate::commands::operators::enrol::Enrolments;
use crate::commands::perform::Performed;
use crate::commands::{
    approvals, audit, cockpit, decisions, demo, doctor, examples, exec, guardrails, hook, inbox,
    init, notify, operators, runs,
};
use crate::core::base::store::json;
use crate::core::rstack::archive::ArchivePlan;
use crate::core::rstack::cockpit::{ReopenReport, ResumeReport};
use crate::ui::{Reply, Result, schema_of};

/// Write a JSON Schema for each command's --json output
///
/// The schemas are generated from the types that produce the output. Later releases may add keys,
/// and never remove one. Files of the same names in the folder are replaced.
#[derive(clap::Args)]
#[command(after_help = examples(&["schema ./schemas"]))]
pub struct Args {
    /// Where to write them
    #[arg(value_name = "DIR", value_hint = clap::ValueHint::DirPath)]
    folder: PathBuf,
}

/// Commands, and the schema of what they print.
type NamedSchema = (&'static str, fn() -> Schema);

#[rustfmt::skip]
const SCHEMAS: &[NamedSchema] = &[
    ("inbox", schema_of::<inbox::InboxView>),
    ("approvals list", schema_of::<approvals::list::ApprovalList>),
    ("status", schema_of::<crate::commands::status::StatusView>),
    ("approvals show, show", schema_of::<approvals::show::Shown>),
    ("approvals approve, approvals reject, approve, reject", schema_of::<Performed<approvals::answer::Answers>>),
    ("approvals request", schema_of::<Performed<approvals::check::CheckResult>>),
    ("approvals check", schema_of::<approvals::check::Checked>),
    ("approvals wait", schema_of::<approvals::check::CheckResult>),
    ("approvals export", schema_of::<approvals::export::Exported>),
    ("decisions list", schema_of::<decisions::list::DecisionList>),
    ("decisions log", schema_of::<decisions::list::DecisionLog>),
    ("decisions show", schema_of::<decisions::show::ShownDecision>),
    ("decisions add", schema_of::<Performed<decisions::show::ShownDecision>>),
    ("decisions resolve, decisions waive", schema_of::<Performed<ClosedDecision>>),
    ("decisions readiness", schema_of::<decisions::readiness::ReadinessList>),
    ("guardrails", schema_of::<guardrails::GuardrailsView>),
    ("runs list", schema_of::<runs::list::RunList>),
    ("runs show", schema_of::<runs::show::ShownRun>),
    ("runs wait", schema_of::<runs::wait::WaitedRun>),
    ("runs archive, runs unarchive", schema_of::<Performed<ArchivePlan>>),
    ("cockpit status", schema_of::<cockpit::status::CockpitStatus>),
    ("cockpit checkpoints", schema_of::<cockpit::checkpoints::CheckpointList>),
    ("cockpit resume", schema_of::<Performed<cockpit::Receipt<ResumeReport>>>),
    ("cockpit restore, cockpit undo", schema_of::<Performed<cockpit::restore::StageChange>>),
    ("cockpit reopen", schema_of::<Performed<cockpit::Receipt<ReopenReport>>>),
    ("cockpit log", schema_of::<cockpit::log::Ledger>),
    ("audit verify", schema_of::<audit::verify::VerifyView>),
    ("audit rejections", schema_of::<audit::rejections::Rejections>),
    ("audit log", schema_of::<audit::log::Log>),
    ("audit seal, audit accept, audit rekey", schema_of::<Performed<audit::attest::Sealed>>),
    ("hook test", schema_of::<hook::test::Tested>),
    ("hook log", schema_of::<hook::log::HookLog>),
    ("undo", schema_of::<crate::commands::undo::Undone>),
    ("hook rules", schema_of::<hook::test::DefaultRules>),
    ("exec", schema_of::<exec::Executed>),
    ("hook install, hook uninstall", schema_of::<Performed<hook::install::Installed>>),
    ("notify", schema_of::<notify::Deliveries>),
    ("init", schema_of::<Performed<init::Initialised>>),
    ("doctor", schema_of::<doctor::Diagnosis>),
    ("operators list", schema_of::<operators::list::OperatorList>),
    ("operators add, operators rotate, operators remove", schema_of::<Performed<Enrolments>>),
    ("operators export", schema_of::<operators::export::Exported>),
    ("demo", schema_of::<demo::DemoView>),
    ("completions", schema_of::<super::completions::CompletionScript>),
    ("man, schema", schema_of::<super::Generated>),
];

pub fn run(args: Args) -> Result<Reply> {
    let mut files = Vec::new();
    for (commands, schema) in SCHEMAS {
        let mut schema = schema();
        for command in commands.split(", ") {
            schema.insert(
                "title".to_owned(),
                format!("rstackctl {command} --json").into(),
            );
            files.push((
                format!("{}.json", command.replace(' ', "-")),
                json::pretty(&schema) + "\n",
            ));
        }
    }
    super::write(&args.folder, files)
}
