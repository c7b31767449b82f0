//! What there is to see of a call's files. It is worked out from what the call is bound to, so an
//! asker cannot show one thing and do another.

use std::path::Path;

use schemars::JsonSchema;
use serde::Serialize;

use crate::core::base::store::Project;
use crate::core::calls::{Call, PinnedFile, Work};
use crate::core::guard::agents::{self, Edit};
use crate::core::rstack::content::{self, Content, SHOWN_BYTES};

#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
pub struct CallFile {
    pub path: String,
    /// The text of a file that `exec` pinned, where it is here to be read.
    pub text: Option<String>,
    /// What a tool would change in it.
    pub diff: Option<String>,
    pub note: Option<String>,
}

pub(super) fn of(project: Option<&Project>, call: &Call) -> Vec<CallFile> {
    match &call.work {
        Work::Exec { files, .. } => files.iter().map(|file| pinned(project, file)).collect(),
        Work::Tool { tool, input, .. } => agents::edits(tool, input)
            .into_iter()
            .map(|edit| edited(project, &call.folder, edit))
            .collect(),
    }
}

fn pinned(project: Option<&Project>, file: &PinnedFile) -> CallFile {
    let (text, note) = match read(project, Path::new(&file.path)) {
        Some(Some(content)) if content.sha256 == file.sha256 => (content.text, content.note),
        Some(_) => (
            None,
            Some("it has changed since the request, so the call will not run".to_owned()),
        ),
        None => (
            None,
            Some("it cannot be read from here, so only its digest is shown".to_owned()),
        ),
    };
    CallFile {
        path: file.path.clone(),
        text,
        diff: None,
        note,
    }
}

fn edited(project: Option<&Project>, folder: &str, edit: Edit) -> CallFile {
    let whole = || match read(project, &Path::new(folder).join(edit.path)) {
        Some(None) => (String::new(), Some("it is a new file")),
        Some(Some(Content {
            text: Some(text),
            note: None,
            ..
        })) => (text, None),
        _ => (
            String::new(),
            Some("it replaces whatever the file holds, which cannot be shown here"),
        ),
    };
    let (old, remark) = edit
        .old
        .map_or_else(whole, |old| (format!("{old}\n"), None));
    let new = if edit.old.is_some() {
        format!("{}\n", edit.new)
    } else {
        edit.new.to_owned()
    };
    let (diff, note) = content::compare(&old, &new, ["now", "proposed"]);
    let notes: Vec<_> = remark.into_iter().chain(note).collect();
    CallFile {
        path: edit.path.to_owned(),
        text: None,
        diff,
        note: (!notes.is_empty()).then(|| notes.join("; ")),
    }
}

/// The asker chose the path, so only a file of the project is read. The inner `None` is a missing
/// one.
fn read(project: Option<&Project>, path: &Path) -> Option<Option<Content>> {
    let project = project?;
    let root = project.root.as_path();
    let inside = path
        .strip_prefix(root)
        .ok()
        .or_else(|| path.strip_prefix(root.canonicalize().ok()?).ok())?;
    Content::read(&project.root.join_stored(inside.to_str()?)?, SHOWN_BYTES).ok()
}
