//! `undo`

mod view;

use std::path::{Path, PathBuf};

use self::view::Task;
pub use self::view::{ListedCall, Undone};
use super::context::Context;
use super::{environment, examples, perform};
use crate::core::base::error::{self, CallError};
use crate::core::base::store::real;
use crate::core::base::time::Time;
use crate::core::base::{git, words};
use crate::core::guard::effects::entry_of;
use crate::core::guard::rules::Rules;
use crate::core::guard::saves::{
    FileAction, SaveLimits, SaveStore, SavedCall, Selection, UndoOptions, UndoPlan,
};
use crate::ui::{Reply, Result, Stream};

/// How many calls `--list` shows without `--all`.
const LISTED: usize = 50;

/// Bring back what an agent's call changed or deleted
///
/// The hook saves your files before and after each call that may write. This reverses the latest such call in this
/// checkout, and run again, the one before. A file that has changed since is merged; on a conflict nothing is written,
/// and the exit code is 3. Only --turn and --redo remove files. No branch is moved: the git command for that is printed.
/// It needs no token.
#[derive(clap::Args)]
#[command(after_help = examples(&["undo", "undo notes.md", "undo --turn", "undo --list", "undo --diff 3fa85f", "undo 3fa85f --to /tmp/rescued"]))]
#[command(group(clap::ArgGroup::new("other").args(["list", "diff", "forget", "forget_all"]).conflicts_with_all(["turn", "redo", "to", "force"])))]
pub struct Args {
    /// A call's ref or the start of one, and then any files; with files alone, their latest change
    #[arg(value_name = "REF|PATH", value_hint = clap::ValueHint::AnyPath, conflicts_with_all = ["redo", "forget", "forget_all"])]
    words: Vec<PathBuf>,
    /// Go back to before the prompt that the call followed, and remove the files that the agent has made since
    #[arg(long, conflicts_with = "redo")]
    turn: bool,
    /// Reverse the last undo
    #[arg(long)]
    redo: bool,
    /// Replace a file that conflicts; --redo brings it back
    #[arg(long)]
    force: bool,
    /// Put the files in this folder instead
    #[arg(long, value_name = "DIR", value_hint = clap::ValueHint::DirPath)]
    to: Option<PathBuf>,
    /// Show what the call changed; a file of secrets is shown only if you name it
    #[arg(long)]
    diff: bool,
    /// Show the latest calls that changed something here, newest first
    #[arg(long)]
    list: bool,
    /// With --list: every call and every undo, in every checkout
    #[arg(long, requires = "list")]
    all: bool,
    /// Delete what is saved of this call
    #[arg(long, value_name = "REF")]
    forget: Option<String>,
    /// Delete all that is saved, in every checkout
    #[arg(long)]
    forget_all: bool,
    /// Say what would happen; change no file
    #[arg(long)]
    dry_run: bool,
    /// Do not ask
    #[arg(long, short)]
    yes: bool,
}

/// One run of the command.
struct Undo<'a> {
    context: &'a Context,
    args: &'a Args,
    /// The folder that paths start from.
    start: PathBuf,
}

pub fn run(context: &Context, args: Args) -> Result<Reply> {
    let undo = Undo {
        context,
        args: &args,
        start: real(&context.scope.options.start()?),
    };
    let undone = if args.list {
        undo.list()
    } else if args.diff {
        undo.diff()
    } else if args.forget.is_some() || args.forget_all {
        undo.forget()
    } else {
        undo.restore()
    };
    Ok(Reply::new(undone?))
}

/// The latest calls that changed something in this checkout or folder.
pub fn latest(context: &Context, most: usize) -> Result<Vec<ListedCall>> {
    let user = environment::user_state()?;
    if !user.path("saves").exists() {
        return Ok(Vec::new());
    }
    let store = SaveStore::open(&user, SaveLimits::without_pruning(), Time::now())?;
    let start = real(&context.scope.options.start()?);
    let listed = store.list(
        Some(git::find_worktree_root(&start).unwrap_or(&start)),
        &[],
        Some(most),
    )?;
    Ok(listed
        .iter()
        .map(|(call, is_undone)| ListedCall::new(&store, call, *is_undone))
        .collect())
}

impl Undo<'_> {
    /// Lock the store, and let the present disk stand in for the end of any call that has had no second save point.
    fn open(&self) -> Result<SaveStore> {
        let user = environment::user_state()?;
        self.context.ui.working("Looking at your files", || {
            let mut store = SaveStore::open(&user, SaveLimits::without_pruning(), Time::now())?;
            // A full disk must not hide the earlier calls, or keep anyone from deleting them.
            let _ = store.catch_up_all(&Rules::defaults().build_folders);
            Ok(store)
        })
    }

    fn here(&self) -> &Path {
        git::find_worktree_root(&self.start).unwrap_or(&self.start)
    }

    fn paths(&self, words: &[PathBuf]) -> Vec<PathBuf> {
        words
            .iter()
            .map(|word| entry_of(&self.start.join(word), &word.to_string_lossy()))
            .collect()
    }

    /// The calls that the arguments mean, newest first, and the paths among the arguments.
    fn select(&self, store: &SaveStore) -> Result<(Vec<SavedCall>, Vec<PathBuf>)> {
        let words = &self.args.words;
        let reference = match words.first().and_then(|word| word.to_str()) {
            Some(word) if word.starts_with("call:") || store.find(word)?.is_some() => Some(word),
            _ => None,
        };
        let paths = self.paths(&words[usize::from(reference.is_some())..]);
        if self.args.turn
            && let Some(path) = words.get(usize::from(reference.is_some()))
        {
            return Err(error::Error::from(CallError::NoCopy(format!(
                "under the ref {}, and --turn takes no path",
                path.display()
            )))
            .into());
        }
        let selection = Selection {
            here: self.here(),
            reference,
            paths: &paths,
        };
        let calls = if self.args.redo {
            store.select_undo(self.here())
        } else if self.args.turn {
            store.select_turn(&selection)
        } else {
            store.select(&selection)
        };
        Ok((calls?, paths))
    }

    fn list(&self) -> Result<Undone> {
        let store = self.open()?;
        let here = git::find_worktree_root(&self.start).filter(|_| !self.args.all);
        let mut listed = store.list(
            here,
            &self.paths(&self.args.words),
            (!self.args.all).then_some(LISTED + 1),
        )?;
        let has_more = !self.args.all && listed.len() > LISTED;
        listed.truncate(listed.len() - usize::from(has_more));
        let copies = listed
            .iter()
            .map(|(call, is_undone)| ListedCall::new(&store, call, *is_undone))
            .collect();
        Ok(Undone {
            copies,
            task: Task::List {
                has_more,
                shows_folders: here.is_none(),
            },
            ..Undone::default()
        })
    }

    fn diff(&self) -> Result<Undone> {
        let mut store = self.open()?;
        let (calls, named) = self.select(&store)?;
        let mut copies = Vec::new();
        for mut call in calls {
            store.fetch_from_git(&mut call)?;
            copies.push(ListedCall::with_diffs(&store, &call, &named));
        }
        Ok(Undone {
            copies,
            task: Task::Diff,
            ..Undone::default()
        })
    }

    fn forget(&self) -> Result<Undone> {
        let store = self.open()?;
        let mut undone = Undone {
            dry_run: self.args.dry_run,
            task: Task::Forget,
            ..Undone::default()
        };
        let mut reference = None;
        if let Some(typed) = &self.args.forget {
            let call = store
                .select(&Selection {
                    here: self.here(),
                    reference: Some(typed),
                    paths: &[],
                })?
                .remove(0);
            undone.copies.push(ListedCall::new(&store, &call, false));
            reference = Some(call.reference);
        }
        drop(store);
        if self.args.dry_run {
            return Ok(undone);
        }
        self.confirm(
            &undone,
            if reference.is_some() {
                "Delete what is saved of this call, for good?"
            } else {
                "Delete all that is saved, in every checkout, for good?"
            },
        )?;
        match reference {
            Some(reference) => self.open()?.forget(&reference)?,
            None => self.open()?.forget_all()?,
        }
        Ok(undone)
    }

    fn restore(&self) -> Result<Undone> {
        let to = self
            .args
            .to
            .as_deref()
            .map(environment::absolute)
            .transpose()?
            .map(|to| real(&to));
        let options = UndoOptions {
            removes: self.args.turn || self.args.redo,
            forces: self.args.force,
            to: to.as_deref(),
        };
        let mut store = self.open()?;
        let (calls, _) = self.select(&store)?;
        let plan = self.plan(&mut store, &calls, options)?;
        let mut undone = Undone::from_plan(&store, &calls, &plan, to.clone());
        undone.dry_run = self.args.dry_run;
        if self.args.dry_run {
            return Ok(undone);
        }
        if !self.args.yes && !plan.writes_nothing() {
            // No hook may wait for the store while a person thinks, and the files may change meanwhile.
            drop(store);
            self.confirm(&undone, "Go ahead?")?;
            store = self.open()?;
            if self.plan(&mut store, &calls, options)? != plan {
                return Err(error::Error::from(CallError::Changed("a file".to_owned())).into());
            }
        }
        let verb = if self.args.redo { "redo" } else { "undo" };
        let references = Vec::from_iter(calls.iter().map(|call| call.reference.as_str()));
        let text = format!("({verb} of {})", words::first_few(&references, 3, ", "));
        self.context.ui.working("Putting the files back", || {
            store.apply(&plan, &calls, text, to.is_some())
        })?;
        Ok(undone)
    }

    /// Fails on a conflict, and if nothing that the calls took was saved.
    fn plan(
        &self,
        store: &mut SaveStore,
        calls: &[SavedCall],
        options: UndoOptions,
    ) -> error::Result<UndoPlan> {
        let plan = self.context.ui.working("Reading the saved files", || {
            store.plan(calls, self.here(), options)
        })?;
        let named = |wanted| {
            let files = plan.files().filter(|(_, action)| *action == wanted);
            words::first_few(
                &Vec::from_iter(files.map(|(path, _)| calls[0].name(path))),
                5,
                ", ",
            )
        };
        let (conflicts, unsaved) = (named(FileAction::Conflict), named(FileAction::Unsaved));
        if !conflicts.is_empty() {
            return Err(CallError::WouldOverwrite(conflicts).into());
        }
        if !unsaved.is_empty() && plan.writes_nothing() {
            return Err(CallError::NoCopy(format!(
                "of {unsaved}: it was left out, evicted or damaged"
            ))
            .into());
        }
        Ok(plan)
    }

    fn confirm(&self, undone: &Undone, question: &str) -> Result<()> {
        if self.args.yes {
            return Ok(());
        }
        if !self.context.ui.is_interactive {
            return Err(error::Error::from(error::AccessError::NoTerminal).into());
        }
        self.context
            .show(Stream::Err, |page| undone.preview(page))?;
        perform::require_yes(self.context, question)
    }
}
