//! `exec`

mod args;
mod holding;
mod program;

pub use args::Args;

use std::path::Path;
use std::time::Duration;

use schemars::JsonSchema;
use serde::Serialize;

use self::holding::{note_end, renewing};
use self::program::{Program, Unusable};
use super::approvals::call;
use super::approvals::printed::PrintedRequest;
use super::context::Context;
use super::environment;
use super::waiter::{self, WaitHooks, Waiter};
use crate::commands::approvals::call_text::CallText;
use crate::commands::approvals::deploy;
use crate::commands::notify::Webhook;
use crate::core::base::error::{self, Code};
use crate::core::base::git::{self, Checkout};
use crate::core::base::remedy::Remedy;
use crate::core::base::store::remote::Address;
use crate::core::base::store::{CallId, Place, Problems};
use crate::core::base::words;
use crate::core::calls::{
    AskersWord, Call, CallOptions, CallRequest, CallRule, Calls, Ending, EvaluatedCall, Invocation,
    PendingCall, Work,
};
use crate::core::desk::requests;
use crate::core::gate::State;
use crate::core::mask::Masker;
use crate::platform;
use crate::ui::CommandLine;
use crate::ui::{CommandError, Page, Reply, Result, Stream, Tone, View, text};

pub const REFUSED: u8 = 125;

#[derive(Default, Serialize, JsonSchema)]
pub struct Executed {
    call: Option<Call>,
    /// The call's request, as it was last seen; null in a dry run.
    approval: Option<PrintedRequest>,
    /// The command's exit status, with 128 added to a signal's number; null if it did not run.
    exit_code: Option<u8>,
    dry_run: bool,
}

struct Exec<'a> {
    context: &'a Context,
    place: &'a Place,
    invocation: Invocation,
    /// What the invocation amounted to when it asked.
    work: Work,
    webhook: Option<Webhook>,
    /// The last thing that was said of the call's line.
    said_of_line: Option<String>,
    /// The request that has been announced, and how it stood then.
    announced: Option<(CallId, usize)>,
}

/// What there is to report, however far the call got.
#[derive(Default)]
struct PartialResult {
    view: Executed,
    exit: Option<Exit>,
}

/// How our own process ends, where an error's kind does not say.
enum Exit {
    Code(u8),
    Signal(i32),
}

pub fn run(context: &Context, args: Args) -> u8 {
    let mut outcome = PartialResult::default();
    let error = outcome.try_run(context, args).err();
    let PartialResult { view, exit } = outcome;
    let refusal = error.as_ref().map(|error| {
        if error.code == Code::Timeout {
            124
        } else {
            REFUSED
        }
    });
    context.finish(Ok(Reply::new(view).failing(error)));

    match exit {
        Some(Exit::Code(code)) => code,
        Some(Exit::Signal(signal)) => platform::die_of(signal),
        None => refusal.unwrap_or(0),
    }
}

impl PartialResult {
    fn try_run(&mut self, context: &Context, args: Args) -> Result<()> {
        args.check_expiry()?;
        let folder = environment::absolute(Path::new("."))?;
        let env = environment::settings();
        let masker = Masker::around(&env, &folder);
        args.check_variables(&masker)?;
        let place = match args.remote.typed() {
            Some(typed) => context.work_on(waiter::remote(
                Address::find(&typed, &folder)?.with_login_of(&folder),
                args.timeout,
            )?),
            None => context.scope.project_or_new_home(args.dry_run)?.into(),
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
            folder: exec.invocation.stored_path(&folder),
            rule: CallRule::new("exec", args.approvals, &args.not_by).among(&args.signers.files()),
            work: exec.work.clone(),
        };
        self.view
            .call
            .insert(call.clone())
            .mask(&mut masker.clone(), &place);
        self.view.dry_run = args.dry_run;
        if args.dry_run {
            return Ok(());
        }

        let scene = exec.invocation.scene();
        let said = exec.invocation.askers_word();
        let said = AskersWord {
            branch: said.branch.or_else(environment::job_branch),
            job: environment::job_link(),
            ..said
        };
        let asking = CallOptions {
            call,
            title: args.title,
            said,
            by: environment::user_name(&folder),
            reason: args.reason,
            program: program.name(),
            does: String::new(),
            matched: Vec::new(),
            renews: false,
            scene,
            is_dirty: !exec.work.changes().is_empty(),
            lifetime: args.expires.as_millis().max(1) as i64,
            until: args.timeout.map(waiter::deadline),
            again: args.again,
            signers: args.signers.files(),
            masker,
            user: env.user,
        };
        let mut waiter = Waiter::new(&place, args.timeout)?;
        let mut pending = PendingCall::new(&place, asking);
        pending.checkout = exec
            .invocation
            .checkout
            .as_ref()
            .map(|checkout| Checkout::open(&checkout.top))
            .transpose()?;
        let ended = self
            .wait(&mut exec, &mut waiter, &mut pending)
            .and_then(|()| {
                let ran = renewing(pending.hold.as_ref(), &place, || {
                    program.run(&args.command, args.pass_signing_key, &waiter)
                });
                self.end(context, &place, &pending, ran)
            });
        // A job that asks without waiting has not ended anything.
        let only_asked = args.timeout == Some(Duration::ZERO)
            && ended
                .as_ref()
                .is_err_and(|error| error.code == Code::Timeout);
        if let Some(call) = pending.latest.as_ref().filter(|_| !only_asked) {
            exec.report(
                call,
                ended
                    .as_ref()
                    .map(|()| self.view.exit_code.unwrap_or_default()),
            );
        }
        ended
    }

    /// Wait until the approval is spent, and keep the request for the report however the wait ends.
    fn wait(
        &mut self,
        exec: &mut Exec,
        waiter: &mut Waiter,
        pending: &mut PendingCall,
    ) -> Result<()> {
        let waited = waiter.wait(pending, exec);
        exec.context.warn(exec.place, &pending.problems);
        self.exit = waiter.interrupt.map(Exit::Signal);
        if let Some(call) = &pending.latest {
            self.view.approval = Some(PrintedRequest(call.clone().into()));
            exec.warn_of_rule(call);
            if waited.is_ok() {
                exec.print_approved(call);
            }
        }
        Ok(waited?)
    }

    fn end(
        &mut self,
        context: &Context,
        place: &Place,
        pending: &PendingCall,
        ran: std::result::Result<Ending, Unusable>,
    ) -> Result<()> {
        if let Err(error) = note_end(place, pending, *ran.as_ref().unwrap_or(&Ending::NotStarted)) {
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

impl<'a> Exec<'a> {
    fn new(
        context: &'a Context,
        place: &'a Place,
        args: &Args,
        program: &Program,
        folder: &Path,
    ) -> Result<Self> {
        let checkout = git::readable_worktree_root(folder)?
            .map(|root| Checkout::open(&root))
            .transpose()?;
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
        let mut attachments = args
            .attachments
            .iter()
            .map(|file| environment::absolute(file))
            .collect::<Result<Vec<_>>>()?;
        attachments.sort();
        attachments.dedup();
        let webhook = args
            .notify
            .then(|| {
                args.webhook.webhook()?.ok_or_else(|| {
                    CommandError::new(Code::Usage, "--notify has no webhook to post to")
                        .hint("set RSTACKCTL_WEBHOOK_URL_FILE or RSTACKCTL_WEBHOOK_URL")
                })
            })
            .transpose()?;
        let invocation = Invocation {
            args: args.command.clone(),
            files,
            attachments,
            env: args.env.iter().cloned().collect(),
            folder: folder.to_owned(),
            checkout,
            base,
        };
        Ok(Self {
            context,
            place,
            webhook,
            work: invocation.work()?,
            invocation,
            announced: None,
            said_of_line: None,
        })
    }

    fn say(&self, draw: impl FnOnce(&mut Page)) {
        if !self.context.ui.json {
            let _ = self.context.show(Stream::Err, draw);
        }
    }

    /// Tell the webhook how the call ended. A rejection's comment stays out, as every reason does.
    fn report(&self, call: &EvaluatedCall, ended: std::result::Result<u8, &CommandError>) {
        let Some(webhook) = &self.webhook else { return };
        let approvers = words::and_list(&call.approvers());
        let how = match (ended, &call.state) {
            (Ok(0), _) => format!("it ran and succeeded, approved by {approvers}"),
            (Ok(code), _) => format!("it ran and failed with exit {code}, approved by {approvers}"),
            (Err(_), State::Rejected(answer)) => {
                format!("it did not run: {} rejected it", answer.by)
            }
            (Err(error), _) => format!(
                "it did not run: {}",
                error.message.trim_start_matches("it did not run: ")
            ),
        };
        let show = self.context.command(&Remedy::ShowApproval {
            reference: call.log.id.to_string(),
        });
        if let Err(undelivered) = webhook.report(call, &how, &show) {
            self.context
                .ui
                .warn(format!("nobody was told how it ended: {}", undelivered.why));
        }
    }

    fn warn_of_rule(&self, call: &EvaluatedCall) {
        for warning in requests::warnings(self.place, call) {
            self.context.ui.warn(warning);
        }
    }

    fn print_approved(&self, call: &EvaluatedCall) {
        let names = call.approvers();
        self.say(|page| {
            page.say(
                Tone::Good,
                &format!("Approved by {}.", words::and_list(&names)),
            )
        });
    }
}

impl WaitHooks for Exec<'_> {
    fn check(&self, request: &CallRequest) -> error::Result<()> {
        self.invocation.check(&self.work, request)
    }

    fn has_asked(&mut self, call: &EvaluatedCall) {
        if let Some(webhook) = &self.webhook
            && let Err(undelivered) = webhook.announce(self.place, self.context.globals(), call)
        {
            self.context.ui.warn(format!(
                "nobody was told of this request: {}",
                undelivered.why
            ));
        }
    }

    fn rides_out(&self, error: &error::Error) {
        self.context.ui.warn(format!("{error}; trying again"));
    }

    fn waits(&mut self, call: &EvaluatedCall, problems: &Problems) {
        for problem in problems.iter() {
            self.context.ui.warn(problem.to_string());
        }
        self.warn_of_rule(call);
        let id = &call.log.id;
        let request = &call.log.request;
        let of_line = if call.state.is_approved() || call.line.has_no_end {
            call.note()
        } else {
            None
        };
        if let Some(news) = of_line.as_ref().filter(|_| of_line != self.said_of_line) {
            self.say(|page| page.line(&format!("{}: {news}.", id.artifact())));
            // The channel may have seen it approved.
            if call.line.has_no_end && !call.state.is_approved() && !call.answers.is_empty() {
                self.has_asked(call);
            }
        }
        self.said_of_line = of_line;
        if call.state.is_approved() {
            return;
        }
        match self.announced.replace((id.clone(), call.answers.len())) {
            Some((announced, heard)) if announced == *id => {
                for answer in call.answers.iter().skip(heard) {
                    let effect = answer.answer.fault.as_ref().map_or(
                        format!("{} more must approve", call.still_needed()),
                        |fault| format!("that does not count: {fault}"),
                    );
                    self.say(|page| {
                        page.line(&format!("{} has answered; {effect}.", answer.answer.by))
                    });
                }
            }
            _ => self.say(|page| {
                page.line(&format!(
                    "Waiting for {} of {} (\"{}\"), which expires at {}. Ctrl-C withdraws it, unless someone has approved.",
                    text::count(call.still_needed(), "approval"),
                    id.artifact(),
                    request.summary(),
                    text::minute(Some(request.expires_at))
                ));
                // The other terminal may be in any folder.
let mut globals = self.context.globals();
globals.dir = self.place.project().map(|project| project.root.as_path().display().to_string());
page.line("To read it and answer, run this in another terminal:");
page.command(2, &CommandLine::new(&Remedy::Approve { reference: id.to_string() }, &globals));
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
            CallText::new(&asked.work, &[]).draw_whole(page);
            page.path("Folder", &text::escape_unsafe(&asked.folder));
            call::draw_digests(page, asked);
            deploy::draw_bound(page, &asked.work);
        }
    }
}
