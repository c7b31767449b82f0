//! `exec`

mod program;

use std::num::NonZeroU8;
use std::path::{Path, PathBuf};
use std::time::Duration;

use schemars::JsonSchema;
use serde::Serialize;

use self::program::{Program, Unusable};
use super::approvals::call;
use super::approvals::printed::PrintedRequest;
use super::context::Context;
use super::options::{RemoteOption, SignersOption};
use super::waiter::{self, WaitHooks, Waiter};
use super::{duration, environment, examples};
use crate::commands::approvals::call_text::CallText;
use crate::core::base::error::{self, Code};
use crate::core::base::git::Checkout;
use crate::core::base::remedy::Remedy;
use crate::core::base::store::remote::Address;
use crate::core::base::store::{CallId, Place, Problems};
use crate::core::calls::{
    Call, CallOptions, CallRequest, CallRule, Calls, Ending, Invocation, Judged, Ticket, Work,
};
use crate::core::desk::requests;
use crate::core::gate::Scene;
use crate::platform;
use crate::ui::{CommandError, Page, Reply, Result, Stream, Tone, View, text};

pub const REFUSED: u8 = 125;

/// Run a command once a person has approved exactly that
///
/// This asks, waits, and on approval runs the command once, with its own streams, terminal, signals
/// and exit status. The request is bound to the arguments, the folder, the git commit and each
/// --file. Running the same command again joins its open request. Otherwise this exits 124 when the
/// wait runs out, 125 for any other refusal or error, and 126 or 127 as a shell does. All our own
/// output goes to stderr.
#[derive(clap::Args)]
#[command(after_help = examples(&[
    "exec --file plan.out -- terraform apply plan.out",
    "exec --reason 'Release 1.4' --timeout 0 -- ./deploy.sh",
]))]
pub struct Args {
    /// Say why; the approver sees it
    #[arg(long, short = 'm', value_name = "TEXT", allow_hyphen_values = true)]
    reason: Option<String>,
    /// Run only if this file is still as it was when the request was made
    #[arg(long = "file", value_name = "PATH", value_hint = clap::ValueHint::FilePath)]
    files: Vec<PathBuf>,
    /// Stop waiting after this long, and leave the request open; 0 asks without waiting
    #[arg(long, value_name = "D", value_parser = duration)]
    timeout: Option<Duration>,
    /// How long the request and its answers last
    #[arg(long, value_name = "D", value_parser = duration, default_value = "12h")]
    expires: Duration,
    /// Ask anew although the same call was rejected
    #[arg(long)]
    again: bool,
    /// How many people must approve
    #[arg(long, value_name = "N", default_value = "1")]
    approvals: NonZeroU8,
    /// Do not count this person's answer
    #[arg(long, value_name = "NAME", value_parser = name)]
    not_by: Vec<String>,
    #[command(flatten)]
    signers: SignersOption,
    #[command(flatten)]
    remote: RemoteOption,
    /// Keep RSTACK_APPROVAL_SIGNING_KEY from the command, which otherwise inherits it
    #[arg(long)]
    withhold_signing_key: bool,
    /// Show the call; ask nobody and run nothing
    #[arg(long)]
    dry_run: bool,
    /// The command and its arguments
    #[arg(
        value_name = "CMD",
        required = true,
        trailing_var_arg = true,
        value_hint = clap::ValueHint::CommandWithArguments
    )]
    command: Vec<String>,
}

#[derive(Default, Serialize, JsonSchema)]
pub struct Executed {
    call: Option<Call>,
    /// Its request, as it was last seen; null in a dry run.
    approval: Option<PrintedRequest>,
    /// The command's exit status, with 128 added to a signal's number; null if it did not run.
    exit_code: Option<u8>,
    dry_run: bool,
}

struct Exec<'a> {
    context: &'a Context,
    place: &'a Place,
    invocation: Invocation,
    work: Work,
    /// The request that has been announced, and how it stood then.
    announced: Option<(CallId, usize)>,
}

/// What there is to report, however far the call got.
#[derive(Default)]
struct SoFar {
    view: Executed,
    exit: Option<Exit>,
}

/// How our own process ends, where an error's kind does not say.
enum Exit {
    Code(u8),
    Signal(i32),
}

pub fn run(context: &Context, args: Args) -> u8 {
    let mut outcome = SoFar::default();
    let error = outcome.attempt(context, args).err();
    let SoFar { view, exit } = outcome;
    let refusal = error.as_ref().map(|error| {
        if error.code == Code::Timeout {
            124
        } else {
            REFUSED
        }
    });
    context.finish(Ok(Reply::of(view).failing(error)));
    context.close();
    match exit {
        Some(Exit::Code(code)) => code,
        Some(Exit::Signal(signal)) => platform::die_of(signal),
        None => refusal.unwrap_or(0),
    }
}

impl SoFar {
    fn attempt(&mut self, context: &Context, args: Args) -> Result<()> {
        args.check_expiry()?;
        let folder = environment::absolute(Path::new("."))?;
        let place = match args.remote.typed() {
            Some(typed) => context.work_on(waiter::remote(
                Address::find(&typed, &folder)?.with_login_of(&folder),
                args.timeout,
            )?),
            None => context.project_or_new_home(args.dry_run)?.into(),
        };
        let program =
            Program::find(&args.command[0]).map_err(|unusable| self.cannot_run(unusable))?;
        let mut exec = Exec::new(context, &place, &args, &program, &folder)?;
        let call = Call {
            place: if args.dry_run {
                Calls::at(&place).address()?
            } else {
                Calls::at(&place).address_to_ask_at()?
            },
            folder: exec.invocation.spell(&folder),
            rule: CallRule::new("exec", args.approvals, &args.not_by),
            work: exec.work.clone(),
        };
        self.view.call = Some(call.clone());
        self.view.dry_run = args.dry_run;
        if args.dry_run {
            return Ok(());
        }

        let asking = CallOptions {
            call,
            by: environment::user_name(&folder),
            reason: args.reason,
            program: program.name(),
            matched: Vec::new(),
            renews: false,
            scene: Scene::default(),
            is_dirty: exec
                .invocation
                .checkout
                .as_ref()
                .is_some_and(Checkout::is_dirty),
            lifetime: args.expires.as_millis().max(1) as i64,
            until: args.timeout.map(waiter::deadline),
            again: args.again,
            signers: args.signers.files(),
        };
        let mut waiter = Waiter::new(&place, args.timeout)?;
        let mut ticket = Ticket::new(&place, asking);
        let waited = waiter.wait(&mut ticket, &mut exec);
        context.warn(&place, &ticket.problems);
        if let Some(call) = &ticket.latest {
            exec.warn_of_rule(call);
        }
        self.view.approval = ticket
            .latest
            .clone()
            .map(|call| PrintedRequest(call.into()));
        self.exit = waiter.interrupt.map(Exit::Signal);
        waited?;

        if let Some(call) = &ticket.latest {
            exec.say_approved(call);
        }
        self.end(
            context,
            &ticket,
            program.run(&args.command, args.withhold_signing_key, &waiter),
        )
    }

    fn end(
        &mut self,
        context: &Context,
        ticket: &Ticket,
        ran: std::result::Result<Ending, Unusable>,
    ) -> Result<()> {
        if let Err(error) = ticket.end(*ran.as_ref().unwrap_or(&Ending::NotStarted)) {
            context.ui.warn(format!(
                "how the command ended could not be put on record: {error}"
            ));
        }
        (self.view.exit_code, self.exit) =
            match ran.map_err(|unusable| self.cannot_run(unusable))? {
                Ending::Exit(code) => (Some(code as u8), Some(Exit::Code(code as u8))),
                Ending::Signal(signal) => (Some(128 + signal as u8), Some(Exit::Signal(signal))),
                Ending::NotStarted => {
                    return Err(error::Error::from(error::CallError::Interrupted).into());
                }
            };
        Ok(())
    }

    fn cannot_run(&mut self, Unusable { name, cause }: Unusable) -> CommandError {
        let (code, status) = if cause.kind() == std::io::ErrorKind::NotFound {
            (Code::NotFound, 127)
        } else {
            (Code::Io, 126)
        };
        self.exit = Some(Exit::Code(status));
        CommandError::new(code, format!("cannot run {name}: {cause}"))
            .hint("give a program on PATH, or the path of an executable file")
    }
}

impl Args {
    fn check_expiry(&self) -> Result<()> {
        if self.expires.is_zero() || self.expires > waiter::LONGEST_WAIT {
            let message = "--expires must be more than nothing, and at most 366 days";
            return Err(CommandError::new(Code::Usage, message)
                .hint("give a length of time such as 30m or 2d"));
        }
        Ok(())
    }
}

impl<'a> Exec<'a> {
    fn new(
        context: &'a Context,
        place: &'a Place,
        args: &Args,
        program: &Program,
        folder: &Path,
    ) -> Result<Self> {
        let checkout = Checkout::around(folder)?;
        let mut files = args
            .files
            .iter()
            .map(|file| environment::absolute(file))
            .collect::<Result<Vec<_>>>()?;
        // A fresh clone, wherever it is, must make the same call.
        let (base, root) = match (place, &checkout) {
            (Place::Project(project), _) => (None, project.root.as_path()),
            (Place::Remote(_), Some(checkout)) => (Some(checkout.top.clone()), &*checkout.top),
            (Place::Remote(_), None) => (None, folder),
        };
        files.extend(program.lies_in(root).then(|| program.path.clone()));
        let invocation = Invocation {
            args: args.command.clone(),
            files,
            folder: folder.to_owned(),
            checkout,
            base,
        };
        Ok(Self {
            context,
            place,
            work: invocation.work()?,
            invocation,
            announced: None,
        })
    }

    fn say(&self, draw: impl FnOnce(&mut Page)) {
        if !self.context.ui.json {
            let _ = self.context.show(Stream::Err, draw);
        }
    }

    fn warn_of_rule(&self, call: &Judged) {
        for warning in requests::warnings(self.place, call) {
            self.context.ui.warn(warning);
        }
    }

    fn say_approved(&self, call: &Judged) {
        let names = call.approvers();
        self.say(|page| page.say(Tone::Good, &format!("Approved by {}.", names.join(" and "))));
    }
}

impl WaitHooks for Exec<'_> {
    fn check(&self, _: &CallRequest) -> error::Result<()> {
        self.invocation.check(&self.work)
    }

    fn waits(&mut self, call: &Judged, problems: &Problems) {
        for problem in problems.iter() {
            self.context.ui.warn(problem.to_string());
        }
        self.warn_of_rule(call);
        let id = &call.thread.id;
        let request = &call.thread.request;
        match self.announced.replace((id.clone(), call.answers.len())) {
            Some((announced, heard)) if announced == *id => {
                for answer in call.answers.iter().skip(heard) {
                    let effect = answer.fault.as_ref().map_or(
                        format!("{} more must approve", call.still_needed()),
                        |fault| format!("that does not count: {fault}"),
                    );
                    self.say(|page| page.line(&format!("{} has answered; {effect}.", answer.by)));
                }
            }
            _ => self.say(|page| {
                page.line(&format!(
                    "Waiting for {} of {} (\"{}\"), which expires at {} UTC. Ctrl-C withdraws it.",
                    text::count(call.still_needed(), "approval"),
                    id.artifact(),
                    request.summary(),
                    text::minute(Some(request.expires_at))
                ));
                page.line("To read it and answer, run `rstackctl review` in another terminal, or:");
                page.command(
                    2,
                    &self.context.command(&Remedy::Approve {
                        reference: id.to_string(),
                    }),
                );
            }),
        }
    }
}

impl View for Executed {
    fn render(&self, page: &mut Page) {
        if self.dry_run
            && let Some(asked) = &self.call
        {
            page.line("This would ask for:");
            CallText::of(&asked.work, &[]).draw_whole(page);
            call::place(page, asked, usize::MAX);
        }
    }
}

fn name(text: &str) -> std::result::Result<String, &'static str> {
    if text.trim().is_empty() {
        Err("an empty name would exclude nobody")
    } else {
        Ok(text.to_owned())
    }
}
