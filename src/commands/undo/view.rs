//! What `undo` prints.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::Serialize;

use crate::core::base::store::{json, relative_path};
use crate::core::base::time::Time;
use crate::core::base::{js, words};
use crate::core::guard::saves::{
    ChangeKind, FileAction, FileChange, SaveStore, SavedCall, UndoPlan,
};
use crate::core::mask::is_secret_file;
use crate::ui::Column::{Optional, Prose, Whole};
use crate::ui::{Cell, Page, Row, Tone, View, text};

/// A larger file has no diff.
const MAX_DIFF_BYTES: u64 = 1 << 20;

#[derive(Default, Serialize, JsonSchema)]
pub struct Undone {
    /// The paths that were put back or merged, relative to the call's checkout or to --to.
    pub(super) restored: Vec<String>,
    /// The paths that --turn or --redo removed.
    pub(super) removed: Vec<String>,
    /// What could not be put back, since it was left out, evicted, damaged, or pruned by git.
    pub(super) unsaved: Vec<String>,
    /// What came back in git: branches, tags, stashes and staged versions.
    pub(super) restored_in_git: Vec<String>,
    /// The git commands that are left to you, since they move a branch or change a remote.
    pub(super) commands: Vec<String>,
    /// The calls that were reversed, shown or forgotten, newest first.
    pub(super) copies: Vec<ListedCall>,
    pub(super) dry_run: bool,
    #[serde(skip)]
    pub(super) task: Task,
}

#[derive(Default)]
pub(super) enum Task {
    List {
        has_more: bool,
        shows_folders: bool,
    },
    #[default]
    Diff,
    Restore {
        files: Vec<(String, FileAction)>,
        to: Option<PathBuf>,
    },
    Forget,
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "ListedCopy")]
pub struct ListedCall {
    #[serde(rename = "ref")]
    reference: String,
    at: Time,
    folder: String,
    /// The call, with its secrets masked.
    text: String,
    /// The size of the earlier versions that git does not have.
    bytes: u64,
    session: Option<String>,
    /// The start of the user's prompt that the call followed.
    prompt: Option<String>,
    /// With --list, at most the first 200.
    changed: Vec<ChangedFile>,
    /// The hook saw the call end. Otherwise the changes may be anyone's.
    is_exact: bool,
    is_undone: bool,
    /// Some of what was saved has been evicted, to keep the store within its size.
    is_evicted: bool,
}

#[derive(Serialize, JsonSchema)]
struct ChangedFile {
    path: String,
    change: ChangeKind,
    /// With --diff, for a text file.
    #[serde(skip_serializing_if = "Option::is_none")]
    diff: Option<String>,
    /// With --diff: why there is no diff.
    #[serde(skip_serializing_if = "Option::is_none")]
    note: Option<&'static str>,
}

impl ListedCall {
    pub fn new(store: &SaveStore, call: &SavedCall, is_undone: bool) -> Self {
        let earlier = call
            .changes
            .iter()
            .filter_map(|change| change.before.as_ref());
        Self {
            reference: call.reference.clone(),
            at: call.at,
            folder: relative_path(&call.folder.0, None),
            text: call.text.clone(),
            bytes: earlier
                .filter(|before| !before.is_clean && before.sha256.is_some())
                .map(|before| before.bytes)
                .sum(),
            session: call.session.clone(),
            prompt: call.prompt.clone(),
            changed: call
                .listed_changes()
                .map(|change| ChangedFile {
                    path: call.name(&change.path.0),
                    change: change.kind(),
                    diff: None,
                    note: None,
                })
                .collect(),
            is_exact: call.is_exact,
            is_undone,
            is_evicted: store.is_evicted(call),
        }
    }

    /// A file of secrets gets a diff only if it is among the `named` paths, where the hook can see that an agent reads it.
    pub fn with_diffs(store: &SaveStore, call: &SavedCall, named: &[PathBuf]) -> Self {
        let mut listed = Self::new(store, call, false);
        for (file, change) in listed.changed.iter_mut().zip(call.listed_changes()) {
            if is_secret_file(&change.path.0) && !named.contains(&change.path.0) {
                file.note = Some("it may hold secrets; name it to see the change");
                continue;
            }
            file.diff = diff(store, change);
            file.note = file
                .diff
                .is_none()
                .then_some("it is no text file, is too large, or was not saved");
        }
        listed
    }

    pub fn row(&self, shows_folder: bool) -> Row {
        let name = |file: &ChangedFile| match file.change {
            ChangeKind::Added => format!("+{}", file.path),
            ChangeKind::Changed => file.path.clone(),
            ChangeKind::Deleted => format!("-{}", file.path),
        };
        let marks = [
            (self.is_undone, "undone"),
            (self.is_evicted, "evicted"),
            (!self.is_exact, "maybe yours"),
        ];
        let mut files = words::first_few(&Vec::from_iter(self.changed.iter().map(name)), 3, ", ");
        for (_, mark) in marks.iter().filter(|(is_so, _)| *is_so) {
            files += &format!(" ({mark})");
        }
        let mut cells = vec![
            Cell::plain(&self.reference),
            Cell::plain(text::age(Some(self.at))),
            Cell::maybe(Some(files)),
            Cell::plain(js::cut(&self.text, 200)),
        ];
        cells.extend(shows_folder.then(|| Cell::plain(&self.folder)));
        Row::new(cells)
    }

    fn introduce(&self, page: &mut Page) {
        page.line(&format!(
            "{}, at {} in {}:",
            self.reference,
            text::minute(Some(self.at)),
            self.folder
        ));
        page.exact(&self.text, 4, |_| Tone::Strong);
    }
}

fn diff(store: &SaveStore, change: &FileChange) -> Option<String> {
    let mut texts = Vec::new();
    for version in [&change.before, &change.after] {
        texts.push(match version {
            Some(version) if version.bytes <= MAX_DIFF_BYTES => store.text(version)?,
            Some(_) => return None,
            None => String::new(),
        });
    }
    let diff = similar::TextDiff::configure()
        .timeout(std::time::Duration::from_secs(2))
        .diff_lines(&texts[0], &texts[1]);
    Some(diff.unified_diff().to_string())
}

impl Undone {
    pub(super) fn from_plan(
        store: &SaveStore,
        calls: &[SavedCall],
        plan: &UndoPlan,
        to: Option<PathBuf>,
    ) -> Self {
        let files = Vec::from_iter(plan.files().map(|(path, action)| {
            (
                relative_path(path, Some(to.as_ref().unwrap_or(&calls[0].folder.0))),
                action,
            )
        }));
        let with = |actions: &[FileAction]| {
            files
                .iter()
                .filter(|(_, action)| actions.contains(action))
                .map(|(path, _)| path.clone())
                .collect()
        };
        let pruned = Vec::from_iter(plan.git.iter().flat_map(|git| git.pruned.clone()));
        let commands = plan
            .git
            .iter()
            .flat_map(|git| &git.commands)
            .chain(calls.iter().flat_map(|call| &call.commands));
        Self {
            restored: with(&[FileAction::Restore, FileAction::Merge, FileAction::Replace]),
            removed: with(&[FileAction::Remove]),
            unsaved: [with(&[FileAction::Unsaved]), pruned].concat(),
            restored_in_git: plan
                .git
                .iter()
                .flat_map(|git| &git.steps)
                .map(|(_, what)| what.clone())
                .collect(),
            commands: commands.cloned().collect(),
            copies: calls
                .iter()
                .map(|call| ListedCall::new(store, call, false))
                .collect(),
            dry_run: false,
            task: Task::Restore { files, to },
        }
    }

    /// The calls, and what would happen to each file.
    pub(super) fn preview(&self, page: &mut Page) {
        match &self.copies[..] {
            [only] => only.introduce(page),
            [.., first] => {
                page.line(&format!(
                    "{} since {} in {}",
                    words::count(self.copies.len(), "call"),
                    text::minute(Some(first.at)),
                    first.folder
                ));
                if let Some(prompt) = &first.prompt {
                    page.field("Prompt", &page.brief(&prompt.replace('\n', " "), 2));
                }
            }
            [] => {}
        }
        let Task::Restore { files, .. } = &self.task else {
            return;
        };
        for (path, action) in files {
            match action {
                FileAction::Unsaved => {
                    page.toned_field("not saved", Tone::Bad, &text::escape_unsafe(path))
                }
                _ => page.field(&json::word(action), &text::escape_unsafe(path)),
            }
        }
        for what in &self.restored_in_git {
            page.field("restore", &text::escape_unsafe(what));
        }
        self.warn_if_inexact(page);
    }

    fn warn_if_inexact(&self, page: &mut Page) {
        if self.copies.iter().any(|call| !call.is_exact) {
            page.say(
                Tone::Warning,
                "The hook did not see the call end, so some of these changes may be yours.",
            );
        }
    }

    fn draw_result(&self, page: &mut Page, to: Option<&PathBuf>) {
        let back = [&self.restored[..], &self.restored_in_git].concat();
        if back.is_empty() && self.removed.is_empty() {
            self.preview(page);
            if !self.unsaved.is_empty() {
                return page.say(
                    Tone::Bad,
                    &format!(
                        "No copy is kept of {}.",
                        words::first_few(&self.unsaved, 10, ", ")
                    ),
                );
            }
            return page.line(
                "No file needs putting back. `rstackctl undo --list` shows the other calls.",
            );
        }
        if !back.is_empty() {
            let place = to
                .map(|to| format!(" in {}", to.display()))
                .unwrap_or_default();
            page.say(
                Tone::Good,
                &format!("Put back {}{place}.", words::first_few(&back, 10, ", ")),
            );
        }
        if !self.removed.is_empty() {
            page.say(
                Tone::Good,
                &format!("Removed {}.", words::first_few(&self.removed, 10, ", ")),
            );
        }
        if !self.unsaved.is_empty() {
            page.say(
                Tone::Bad,
                &format!(
                    "No copy is kept of {}.",
                    words::first_few(&self.unsaved, 10, ", ")
                ),
            );
        }
        self.warn_if_inexact(page);
        if self
            .copies
            .iter()
            .any(|call| call.text.contains("worktree remove"))
        {
            page.hint("a worktree comes back as plain files: move them aside, run `git worktree add`, and copy them in");
        }
        if to.is_none() && !self.copies[0].text.starts_with("(undo") {
            page.say(Tone::Faint, "`rstackctl undo --redo` reverses this.");
        }
    }

    fn draw_diffs(&self, page: &mut Page) {
        page.allow_pager();
        for call in &self.copies {
            call.introduce(page);
            for file in &call.changed {
                page.heading(&format!(
                    "{} ({})",
                    text::escape_unsafe(&file.path),
                    json::word(&file.change)
                ));
                page.diff(file.diff.as_deref().unwrap_or_default());
                if let Some(note) = file.note {
                    page.say(Tone::Warning, &format!("({note})"));
                }
            }
        }
    }
}

impl View for Undone {
    fn render(&self, page: &mut Page) {
        match &self.task {
            Task::List { .. } if self.copies.is_empty() => page.line("No copy is kept."),
            Task::List {
                has_more,
                shows_folders,
            } => {
                let columns = [
                    Whole("REF"),
                    Whole("AGE"),
                    Prose("FILES"),
                    Prose("CALL"),
                    Optional("FOLDER"),
                ];
                page.table(
                    &columns[..4 + usize::from(*shows_folders)],
                    self.copies.iter().map(|call| call.row(*shows_folders)),
                );
                if *has_more {
                    page.hint("--all shows the earlier calls too");
                }
            }
            Task::Diff => self.draw_diffs(page),
            _ if self.dry_run => {
                self.preview(page);
                page.line("This was a dry run: nothing was written.");
            }
            Task::Forget if self.copies.is_empty() => page.line("All that was saved is deleted."),
            Task::Forget => page.line("The copy is deleted."),
            Task::Restore { to, .. } => self.draw_result(page, to.as_ref()),
        }
        if !self.commands.is_empty() {
            page.line("To bring back what git had, run:");
        }
        for command in &self.commands {
            page.unwrapped(2, Tone::Command, command);
        }
    }
}
