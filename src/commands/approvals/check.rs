//! `approvals check` and `approvals wait`

use std::num::NonZeroU8;
use std::time::{Duration, Instant};

use schemars::JsonSchema;
use serde::Serialize;

use super::RequestArg;
use super::printed::PrintedRequest;
use super::summary::status_tone;
use crate::commands::PathBuf;
use crate::commands::context::Context;
use crate::commands::environment;
use crate::commands::options::SignersOption;
use crate::commands::poll_interval::PollInterval;
use crate::commands::{attribution, duration, examples};
use crate::core::base::error::Code;
use crate::core::base::error::Error;
use crate::core::base::error::SignatureError;
use crate::core::base::store::Place;
use crate::core::base::store::real;
use crate::core::base::words;
use crate::core::desk::requests::{self, Request, Watch};
use crate::core::rstack::gates::CheckOptions;
use crate::core::rstack::release_record::ProvenRelease;
use crate::core::rstack::release_record::ReleaseRecord;
use crate::ui::Tone;
use crate::ui::{CommandError, CommandLine, Page, Reply, Result, Stream, View};

/// How often `wait` reads the request. Polling one run is cheap, and works on any file system.
const POLL: Duration = Duration::from_millis(250);

/// Exit 0 if a person has approved a request as it is now, and 3 if not
///
/// An approval does not count if nobody is known to have given it, if its file, evidence or code has
/// changed since, or if it has been used. Nothing is written. With --record it needs no project, and asks whether enough
/// signers approved the code of this checkout.
#[derive(clap::Args)]
#[command(after_help = examples(&[
    "approvals check go-live --run gift-cards && ./deploy",
    "approvals check --record ../release.json --signers ~/signers --approvals 2",
]))]
pub struct OnceArgs {
    #[command(flatten)]
    check: CheckArgs,

    /// Check a record from `approvals export`, instead of a request
    #[arg(long, value_name = "FILE", value_hint = clap::ValueHint::FilePath, conflicts_with_all = ["id", "run", "no_strict", "signing_changed"])]
    record: Option<PathBuf>,

    /// How many signers must have approved that record; the default is 1
    #[arg(long, value_name = "N", requires = "record")]
    approvals: Option<NonZeroU8>,
}

// What `check` and `wait` share.
#[derive(clap::Args)]
struct CheckArgs {
    #[command(flatten)]
    target: RequestArg,

    /// Refuse an approval that lacks proof, or whose evidence has changed; this is the default
    #[arg(long, overrides_with = "no_strict")]
    strict: bool,

    /// Answer as RStack's own gate would, and only warn of such an approval
    #[arg(long, overrides_with = "strict")]
    no_strict: bool,

    #[command(flatten)]
    signers: SignersOption,
    /// Accept an unsigned approval although the project has signed ones
    #[arg(long)]
    signing_changed: bool,
}

/// Wait until a person has approved a request
///
/// This exits 0 once `check` would, and 124 if the time runs out. It exits 3 at once if the request is
/// rejected, or is approved and used up before it is seen, and 5 if it is gone. Nothing is written.
#[derive(clap::Args)]
#[command(after_help = examples(&[
    "approvals wait go-live --run gift-cards --timeout 2h && ./deploy",
]))]
pub struct WaitArgs {
    #[command(flatten)]
    check: CheckArgs,

    /// Give up after this long, such as 90s, 10m or 2h
    #[arg(long, value_name = "D", value_parser = duration)]
    timeout: Option<Duration>,
}

#[derive(Serialize, JsonSchema)]
pub struct CheckResult {
    approval: PrintedRequest,
    next: Option<CommandLine>,
}

#[derive(Serialize, JsonSchema)]
pub struct CheckedRecord {
    release: ProvenRelease,
}

/// What `check` prints, without `--record` and with it.
#[derive(Serialize, JsonSchema)]
#[serde(untagged)]
pub enum Checked {
    Request(CheckResult),
    Record(CheckedRecord),
}

pub fn check(
    context: &Context,
    OnceArgs {
        check: args,
        record,
        approvals,
    }: OnceArgs,
) -> Result<Reply> {
    if let Some(record) = record {
        let signers = args
            .signers
            .read(context)?
            .ok_or(Error::from(SignatureError::NoSigners))?;
        let files = args
            .signers
            .files()
            .iter()
            .map(|file| environment::absolute(file))
            .collect::<Result<Vec<_>>>()?;
        let folder = real(&context.scope.options.start()?);
        let release = ReleaseRecord::check(
            &environment::absolute(&record)?,
            &folder,
            &signers,
            approvals.unwrap_or(NonZeroU8::MIN),
            &files,
        )?;
        context.ui.warn(
            "a record cannot show that an approval was withdrawn after it was exported".to_owned(),
        );
        return Ok(Reply::new(Checked::Record(CheckedRecord { release })));
    }
    let place = args.target.place(context)?;
    let request = args
        .target
        .clone()
        .find(context, &place, requests::find_exactly)?;
    let (request, error) = args.judge(context, &place, request)?;
    if error.is_none() {
        args.warn_of_objection(context, &place, &request);
    }
    Ok(Reply::new(Checked::Request(CheckResult::new(context, request))).failing(error))
}

pub fn wait(context: &Context, args: WaitArgs) -> Result<Reply> {
    let place = args.check.target.place(context)?;
    let started = Instant::now();
    let target = args.check.target.clone();
    let found = target.find(context, &place, requests::find_exactly)?;
    let waiting = Watch::start(&place, &found);
    let label = format!("Waiting for approval {}", found.reference());
    // A terminal gets a spinner instead.
    if found.state().needs_answer()
        && !context.ui.json
        && !Stream::Err.is_terminal()
        && args.timeout != Some(Duration::ZERO)
    {
        context.show(Stream::Err, |page| page.line(&label))?;
    }
    args.check.signers.read(context)?;
    let (request, error) = context
        .ui
        .working(&label, || args.poll(context, &place, &waiting, started))?;
    if error.is_none() {
        args.check.warn_of_objection(context, &place, &request);
    }
    Ok(Reply::new(CheckResult::new(context, request)).failing(error))
}

impl WaitArgs {
    /// Poll until the gate opens or the wait fails. Gives the last reading of the request, and any
    /// failure.
    fn poll(
        &self,
        context: &Context,
        place: &Place,
        waiting: &Watch,
        started: Instant,
    ) -> Result<(Request, Option<CommandError>)> {
        let mut pace = PollInterval::new(place, POLL);
        loop {
            let remaining = self.timeout.map_or(Duration::MAX, |timeout| {
                timeout.saturating_sub(started.elapsed())
            });
            if let Some(request) = pace.ride_out(waiting.look(), !remaining.is_zero())? {
                let (request, mut error) = self.check.judge(context, place, request)?;
                let Some(not_yet) = error
                    .as_mut()
                    .filter(|error| error.code == Code::NotApproved)
                else {
                    return Ok((request, error));
                };
                if waiting.has_missed(&request) {
                    let artifact = &request.artifact();
                    not_yet.message =
                        format!("{artifact} was approved, and that approval has been used up");
                    return Ok((request, error));
                }
                if remaining.is_zero() {
                    not_yet.code = Code::Timeout;
                    not_yet.message = format!("the time ran out, and {}", not_yet.message);
                    return Ok((request, error));
                }
            }
            std::thread::sleep(remaining.min(pace.next()));
        }
    }
}

impl CheckArgs {
    /// Say what `--no-strict` has let through.
    fn warn_of_objection(&self, context: &Context, place: &Place, request: &Request) {
        if self.no_strict
            && let Some(why) = requests::strict_objection(place, request)
        {
            context.ui.warn(format!("{why}; --strict would refuse it"));
        }
    }

    /// Evaluate the request under these options. The error says why its gate would not open.
    fn judge(
        &self,
        context: &Context,
        place: &Place,
        request: Request,
    ) -> Result<(Request, Option<CommandError>)> {
        let signers = self.signers.read(context)?;

        let demands = CheckOptions {
            strict: self.strict || !self.no_strict,
            signing_changed: self.signing_changed,
            signers: signers.as_ref(),
        };
        let (request, refusal) = requests::judge(place, request, demands)?;
        Ok((request, refusal.map(CommandError::from)))
    }
}

impl CheckResult {
    pub fn new(context: &Context, approval: Request) -> Self {
        Self {
            next: approval.remedy().map(|remedy| context.command(&remedy)),
            approval: PrintedRequest(approval),
        }
    }
}

impl View for Checked {
    fn render(&self, page: &mut Page) {
        match self {
            Self::Request(result) => result.render(page),
            Self::Record(CheckedRecord { release }) => page.say(
                Tone::Good,
                &format!(
                    "{} approved this code, as the release of {}",
                    words::and_list(&release.approvers),
                    release.run_id
                ),
            ),
        }
    }
}

impl View for CheckResult {
    fn render(&self, page: &mut Page) {
        let request = &self.approval;
        let by = match &request.answered_by() {
            Some(name) if !request.is_open() => {
                format!(" by {}", attribution::name(name, request.proof()))
            }
            _ => String::new(),
        };
        let place = request
            .run_id()
            .map(|run| format!(" in {run}"))
            .unwrap_or_default();
        page.say(
            status_tone(request.status()),
            &format!(
                "{} {}{place}: {}{by}",
                request.reference(),
                request.name(),
                request.state().describe()
            ),
        );
    }
}
