//! `approvals`

pub mod answer;
pub mod call;
pub mod call_text;
pub mod check;
mod code;
pub mod deploy;
pub mod export;
pub mod full_text;

pub mod list;
pub mod printed;
pub mod request;
pub mod show;
pub mod stakes;
pub mod summary;

use super::consent::Consent;
use super::context::Context;
use super::options::RemoteOption;
use super::{complete, examples, or_listing};
use crate::commands::pick;
use crate::core::base::error::{self, Code};
use crate::core::base::store::Place;
use crate::core::desk::requests::{Request, RequestDetails};
use crate::ui::Tone;
use crate::ui::{CommandError, Page, Reply, Result};

/// Read, approve and reject requests for approval
///
/// A request is named by its ref or the first four or more digits of that, by its queue id, or by its artifact (with
/// --run if several runs have it). Alone, this lists them.
#[derive(clap::Args)]
#[command(after_help = examples(&["approvals", "approvals approve plan.md --run gift-cards"]))]
pub struct Args {
    #[command(subcommand)]
    command: Option<Command>,

    #[command(flatten)]
    list: list::ListArgs,
    #[command(flatten)]
    pub remote: RemoteOption,
}

#[derive(clap::Subcommand)]
enum Command {
    List(list::ListArgs),
    Show(show::ShowArgs),
    Approve(answer::ApproveArgs),
    Reject(answer::RejectArgs),
    Request(request::RequestArgs),
    Check(check::OnceArgs),
    Wait(check::WaitArgs),
    Export(export::ExportArgs),
}

// A subcommand that also stands at the top level.
#[derive(clap::Args)]
pub struct ShortForm<A: clap::Args> {
    #[command(flatten)]
    pub args: A,
    #[command(flatten)]
    pub remote: RemoteOption,
}

// One approval. A doc comment here would become the help of the commands that use it.
#[derive(clap::Args, Clone)]
struct RequestArg {
    /// The request: a ref, a queue id or an artifact name
    #[arg(add = complete::approvals())]
    id: Option<String>,

    /// The run that it belongs to
    #[arg(long, add = complete::runs())]
    run: Option<String>,
}

pub fn run(context: &Context, args: Args) -> Result<Reply> {
    if args.remote.is_given() && matches!(args.command, Some(Command::Request(_))) {
        return Err(CommandError::new(
            Code::Usage,
            "a remote holds only calls, and this request would stay in the project",
        )
        .hint("ask there with `rstackctl exec --remote`"));
    }
    match or_listing(args.command, args.list, Command::List)? {
        Command::List(args) => list::run(context, args),
        Command::Show(args) => show::run(context, args),
        Command::Approve(args) => answer::approve(context, args),
        Command::Reject(args) => answer::reject(context, args),
        Command::Request(args) => request::run(context, args),
        Command::Check(args) => check::check(context, args),
        Command::Wait(args) => check::wait(context, args),
        Command::Export(args) => export::run(context, args),
    }
}

impl RequestArg {
    fn place(&self, context: &Context) -> Result<Place> {
        context.place_of(self.id.as_deref(), self.run.is_some())
    }

    fn find(
        self,
        context: &Context,
        place: &Place,
        find: fn(&Place, &str, Option<&str>) -> error::Result<Request>,
    ) -> Result<Request> {
        let run = self.run.as_deref();
        let id = pick::request(context, place, Consent::default(), self.id, run)?;
        let request = context
            .ui
            .working("Reading the runs", || find(place, &id, run))?;
        if let Place::Project(project) = place {
            context.check_key(project, request.run_id());
            context.check_files(project, request.run_id());
        }
        Ok(request)
    }
}

/// A request's first screen, for `show`, for the confirmation, and for `review`.
pub fn draw_summary(page: &mut Page, details: &RequestDetails) {
    match details {
        RequestDetails::Run(details) => summary::draw(page, details),
        RequestDetails::Call(details) => call::draw(page, details),
    }
}

/// What follows the first screen.
pub fn draw_rest(page: &mut Page, details: &RequestDetails) {
    match details {
        RequestDetails::Run(details) => full_text::draw(page, details),
        RequestDetails::Call(details) => call::draw_rest(page, details),
    }
}

/// What is shown only on request, such as digests.
pub fn draw_particulars(page: &mut Page, details: &RequestDetails) {
    page.gap();
    match details {
        RequestDetails::Run(details) => {
            if let Some(digest) = details.digest() {
                page.field("SHA-256", &digest.to_string());
            }
            if !details.evidence.pinned.is_empty() {
                page.field("Evidence", &details.evidence.pinned.sha256().to_string());
            }
        }
        RequestDetails::Call(details) => call::draw_particulars(page, details),
    }
}

/// What must not have scrolled away by the time of the question.
pub fn draw_reminder(page: &mut Page, details: &RequestDetails) {
    match details {
        RequestDetails::Run(details) => {
            summary::draw_lead(page, details);
            if let Some(note) = details.request.note() {
                page.say(Tone::Warning, &page.brief(&note, 2));
            }
        }
        RequestDetails::Call(details) => call::draw_reminder(page, details),
    }
}
