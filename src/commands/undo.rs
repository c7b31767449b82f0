//! `undo`

use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::Serialize;

use super::context::Context;
use super::{environment, examples, perform};
use crate::core::base::error::{self, CallError};
use crate::core::base::store::real;
use crate::core::base::time::Time;
use crate::core::base::{git, js, words};
use crate::core::guard::copies::Copy;
use crate::ui::Column::{Optional, Prose, Whole};
use crate::ui::{Cell, Page, Reply, Result, Row, Stream, Tone, View, text};

/// Put back the files that an agent's call deleted or discarded
///
/// Just before such a call runs, the hook copies what git could not bring back. This restores those
/// files, and prints the git commands for any commits. It overwrites only what git can restore, and
/// otherwise exits 3. It needs no token. It cannot undo a script, a database, another machine, or
/// an edit that no rule matched.
#[derive(clap::Args)]
#[command(after_help = examples(&["undo", "undo --list", "undo 3fa85f6457b2 --to /tmp/rescued"]))]
pub struct Args {
    /// Which copy; the default is the latest one made in this checkout
    #[arg(value_name = "REF", conflicts_with_all = ["list", "forget"])]
    reference: Option<String>,
    /// Put the files in this folder instead
    #[arg(long, value_name = "DIR", value_hint = clap::ValueHint::DirPath, conflicts_with_all = ["list", "forget"])]
    to: Option<PathBuf>,
    /// Show the copies that are kept
    #[arg(long, conflicts_with = "forget")]
    list: bool,
    /// Delete this copy
    #[arg(long, value_name = "REF")]
    forget: Option<String>,
    /// Say what would happen; write nothing
    #[arg(long)]
    dry_run: bool,
    /// Do not ask
    #[arg(long, short)]
    yes: bool,
}

#[derive(Default, Serialize, JsonSchema)]
pub struct Undone {
    /// The restored paths, relative to the copy's checkout or to --to.
    restored: Vec<String>,
    /// The git commands that bring back commits, branches and staged versions.
    commands: Vec<String>,
    /// The copy that was put back or deleted or, with --list, all of them, oldest first.
    copies: Vec<ListedCopy>,
    dry_run: bool,
    #[serde(skip)]
    task: Task,
    #[serde(skip)]
    to: Option<PathBuf>,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Task {
    #[default]
    List,
    Restore,
    /// The copy's files are already in place.
    Repeat,
    Forget,
}

#[derive(Serialize, JsonSchema)]
struct ListedCopy {
    #[serde(rename = "ref")]
    reference: String,
    at: Time,
    folder: String,
    /// The call that the copy was made for.
    text: String,
    bytes: u64,
}

pub fn run(context: &Context, args: Args) -> Result<Reply> {
    let user = environment::user_state()?;
    let copies = Copy::all(&user)?;
    if args.list {
        return Ok(Reply::new(Undone {
            copies: copies.iter().map(ListedCopy::of).collect(),
            ..Undone::default()
        }));
    }
    let copy = choose(
        copies,
        args.forget.as_ref().or(args.reference.as_ref()),
        &real(&context.scope.options.start()?),
    )?;
    let mut undone = Undone {
        copies: vec![ListedCopy::of(&copy)],
        dry_run: args.dry_run,
        task: Task::Forget,
        ..Undone::default()
    };
    if args.forget.is_some() {
        if args.agrees(context, &undone, "Delete this copy for good?")? {
            copy.forget(&user)?;
        }
        return Ok(Reply::new(undone));
    }

    let to = args
        .to
        .as_deref()
        .map(environment::absolute)
        .transpose()?
        .map(|to| real(&to));
    let plan = copy.clone().plan(&user, to.as_deref())?;
    undone.task = if plan.is_done() {
        Task::Repeat
    } else {
        Task::Restore
    };
    undone.to = to.clone();
    undone.commands = copy.commands.clone();
    undone.restored = plan.names();
    if args.agrees(context, &undone, "Put that back?")? {
        // The files may have changed while the person was thinking.
        copy.plan(&user, to.as_deref())?.apply()?;
    }
    Ok(Reply::new(undone))
}

fn choose(copies: Vec<Copy>, reference: Option<&String>, here: &Path) -> error::Result<Copy> {
    let folder = git::find_worktree_root(here).unwrap_or(here);
    let is_meant = |copy: &Copy| {
        reference.map_or(Path::new(&copy.folder) == folder, |typed| {
            typed.trim_start_matches("call:") == copy.reference
        })
    };
    let which = reference.map_or_else(
        || format!("for {}", folder.display()),
        |typed| format!("under the ref {typed}"),
    );
    copies
        .into_iter()
        .rfind(is_meant)
        .ok_or_else(|| CallError::NoCopy(which).into())
}

impl Args {
    fn agrees(&self, context: &Context, undone: &Undone, question: &str) -> Result<bool> {
        if self.dry_run || self.yes || undone.task == Task::Repeat {
            return Ok(!self.dry_run);
        }
        if !context.ui.is_interactive {
            return Err(error::Error::from(error::AccessError::NoTerminal).into());
        }
        context.show(Stream::Err, |page| undone.describe(page))?;
        perform::require_yes(context, question).map(|()| true)
    }
}

impl ListedCopy {
    fn of(copy: &Copy) -> Self {
        Self {
            reference: copy.reference.clone(),
            at: copy.at,
            folder: copy.folder.clone(),
            text: copy.text.clone(),
            bytes: copy.bytes,
        }
    }
}

impl Undone {
    fn describe(&self, page: &mut Page) {
        for copy in &self.copies {
            page.line(&format!(
                "Copied at {} UTC in {}, before:",
                text::minute(Some(copy.at)),
                copy.folder
            ));
            page.exact(&copy.text, 4, |_| Tone::Strong);
        }
        if !self.restored.is_empty() {
            page.field("Files", &words::first_few(&self.restored, 10, ", "));
        }
    }
}

impl View for Undone {
    fn render(&self, page: &mut Page) {
        match self.task {
            Task::List if self.copies.is_empty() => page.line("No copy is kept."),
            Task::List => {
                let row = |copy: &ListedCopy| {
                    Row::new([
                        Cell::plain(&copy.reference),
                        Cell::plain(text::age(Some(copy.at))),
                        Cell::plain(words::size(copy.bytes)),
                        Cell::plain(js::cut(&copy.text, 200)),
                        Cell::plain(&copy.folder),
                    ])
                };
                page.table(
                    &[
                        Whole("REF"),
                        Whole("AGE"),
                        Optional("SIZE"),
                        Prose("CALL"),
                        Prose("FOLDER"),
                    ],
                    self.copies.iter().map(row),
                );
            }
            _ if self.dry_run => {
                self.describe(page);
                page.line("This was a dry run: nothing was written.");
            }
            Task::Forget => page.line("The copy is deleted."),
            Task::Repeat => {
                self.describe(page);
                page.line("No file of that copy is missing or changed. `rstackctl undo --list` shows the others.");
            }
            Task::Restore => {
                let place = self
                    .to
                    .as_ref()
                    .map(|to| format!(" in {}", to.display()))
                    .unwrap_or_default();
                page.say(
                    Tone::Good,
                    &format!(
                        "Put back {}{place}, from before:",
                        words::first_few(&self.restored, 10, ", ")
                    ),
                );
                page.exact(&self.copies[0].text, 2, |_| Tone::Plain);
                page.say(
                    Tone::Faint,
                    "Files that git has were not copied; `git restore` brings those back.",
                );
            }
        }
        if !self.commands.is_empty() {
            page.line("To bring back what git had, run:");
        }
        for command in &self.commands {
            page.unwrapped(2, Tone::Command, command);
        }
    }
}
