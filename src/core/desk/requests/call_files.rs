//! What there is to see of a call's files. It is worked out from what the call is bound to, so an
//! asker cannot show one thing and do another.

use std::cell::LazyCell;
use std::collections::BTreeMap;
use std::path::Path;

use schemars::JsonSchema;
use serde::Serialize;

use crate::core::base::git::Checkout;
use crate::core::base::store::{Environment, Place, Project};
use crate::core::calls::{CallRequest, Calls, PinnedFile, Work};
use crate::core::gate::FileState;
use crate::core::guard::agents::{self, Edit};
use crate::core::mask::{self, Masker, Syntax};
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

/// How much text is shown of all of a call's files together.
const ALL_SHOWN_BYTES: u64 = 4 * SHOWN_BYTES;
const LOST_FILES_SHOWN: usize = 20;

pub(super) fn list(place: &Place, request: &CallRequest) -> Vec<CallFile> {
    let call = &request.call;
    let readable = readable_from(place, request);
    let project = readable.as_ref();
    match &call.work {
        Work::Exec { files, .. } if let Place::Remote(remote) = place => {
            let own = remote
                .checkout
                .as_ref()
                .map(|top| Project::at(top, Environment::default()));
            let mut room = ALL_SHOWN_BYTES;
            files
                .iter()
                .map(|file| in_own_checkout(own.as_ref(), file, &mut room))
                .collect()
        }
        Work::Exec { files, .. } => {
            let mut room = ALL_SHOWN_BYTES;
            files
                .iter()
                .map(|file| pinned(project, file, &mut room))
                .collect()
        }
        Work::Tool { tool, input, .. } => {
            let input = input.value().unwrap_or_default();
            Vec::from_iter(edited(project, &call.folder, &agents::edits(tool, &input)))
        }
    }
}

/// The folder whose files may be shown. Only the user can write the home, so there it is the call's own checkout.
fn readable_from(place: &Place, request: &CallRequest) -> Option<Project> {
    let project = place.project()?;
    if !project.is_home() {
        return Some(project.clone());
    }
    let checkout = request
        .scene
        .as_ref()
        .and_then(|scene| scene.checkout.as_ref());
    Some(Project::at(
        Path::new(checkout.unwrap_or(&request.call.folder)),
        project.env.clone(),
    ))
}

/// The edits that a call would lose: how each changed file differs from the index and, if that goes too, from the last commit. A file of secrets has no
/// digest in the stakes, and so is never read.
pub(super) fn lost_edits(place: &Place, request: &CallRequest) -> Option<Vec<CallFile>> {
    let scene = request.scene.as_ref()?;
    let project = readable_from(place, request)?;
    let top = Path::new(scene.checkout.as_ref()?);
    let changed = scene
        .stakes
        .as_ref()?
        .files
        .iter()
        .filter(|file| file.state == FileState::Modified);
    let git = LazyCell::new(|| Checkout::open(top).ok());
    let mut edits = Vec::new();
    for file in changed.take(LOST_FILES_SHOWN) {
        let path = top.join(&file.path);
        let Some(Some(Content {
            text: Some(now),
            sha256,
            note: None,
            ..
        })) = read(Some(&project), &path, SHOWN_BYTES)
        else {
            continue;
        };
        if file.sha256 != Some(sha256) {
            continue;
        }
        let git = git.as_ref()?;
        let stored = |version: &str| {
            let text = git
                .text(&["cat-file", "blob", &format!("{version}:{}", file.path)])
                .ok()?
                .unwrap_or_default();
            Some(Masker::around(&project.env, top).mask(&text, Syntax::for_file(&path)))
        };
        let staged = stored(":0")?;
        let mut add = |lost: &str, left: &str, note: Option<&str>| {
            // Git's text comes without its last line ending.
            let [lost, left] = [lost, left].map(|text| format!("{}\n", text.trim_end()));
            let (diff, _) = content::compare(&lost, &left, ["now", "afterwards"]);
            edits.extend(diff.map(|diff| CallFile {
                path: file.path.clone(),
                text: None,
                diff: Some(diff),
                note: note.map(String::from),
            }));
        };
        add(&now, &staged, None);
        if file.loses_staged {
            add(&staged, &stored("HEAD")?, Some("as staged"));
        }
    }
    Some(edits)
}

pub(super) fn attachment_diffs(place: &Place, request: &CallRequest) -> BTreeMap<String, String> {
    let attachments = request.call.work.attachments();
    let after = request
        .ticket
        .as_ref()
        .filter(|_| !attachments.is_empty())
        .and_then(|ticket| ticket.after.as_ref());
    let last = after.and_then(|id| Calls::at(place).store().read(id).ok()?);
    let mut diffs = BTreeMap::new();
    for earlier in last
        .iter()
        .flat_map(|last| last.request.call.work.attachments())
    {
        if let Some(now) = attachments.iter().find(|now| now.path == earlier.path) {
            let diff = content::compare(&earlier.text, &now.text, ["last run", "now"]).0;
            diffs.extend(
                diff.or((earlier.text == now.text).then(String::new))
                    .map(|diff| (now.path.clone(), diff)),
            );
        }
    }
    diffs
}

/// A remote has only a pinned file's digest, but the approver may have the same file.
fn in_own_checkout(checkout: Option<&Project>, file: &PinnedFile, room: &mut u64) -> CallFile {
    let path = checkout.map(|checkout| checkout.root.as_path().join(&file.path));
    match path.and_then(|path| read(checkout, &path, SHOWN_BYTES.min(*room))?) {
        Some(content) if content.sha256 == file.sha256 => {
            *room = room.saturating_sub(content.bytes);
            CallFile {
                path: file.path.clone(),
                text: content.text,
                diff: None,
                note: content.note,
            }
        }
        _ => pinned(None, file, room),
    }
}

fn pinned(project: Option<&Project>, file: &PinnedFile, room: &mut u64) -> CallFile {
    let shown = SHOWN_BYTES.min(*room);
    let (text, note) = match read(project, Path::new(&file.path), shown) {
        Some(Some(content)) if content.sha256 == file.sha256 && shown == 0 => (
            None,
            Some("too much has been shown already, so only its digest is".to_owned()),
        ),
        Some(Some(content)) if content.sha256 == file.sha256 => {
            *room -= shown.min(content.bytes);
            (content.text, content.note)
        }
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

/// The diff that these edits would make. All of them are to one file.
fn edited(project: Option<&Project>, folder: &str, edits: &[Edit]) -> Option<CallFile> {
    let path = edits.first()?.path;
    let mut notes = Vec::new();
    let now = match read(project, &Path::new(folder).join(path), SHOWN_BYTES) {
        Some(None) if edits[0].old.is_none() => {
            notes.push("it is a new file");
            Some(String::new())
        }
        Some(Some(Content {
            text, note: None, ..
        })) => text,
        _ => None,
    };
    let mut diff = String::new();
    let mut compare = |old: &str, new: &str| {
        let (own, note) = content::compare(old, new, ["now", "proposed"]);
        notes.extend(note);
        own.unwrap_or_default()
    };
    if let Some(now) = &now
        && let Some(proposed) = apply(now, edits)
    {
        diff = compare(now, &proposed);
    } else {
        for Edit { old, new, .. } in edits {
            let own = match old {
                Some(old) => compare(&format!("{old}\n"), &format!("{new}\n")),
                None => compare("", new),
            };
            // The numbers would be of lines in the edit, and not in the file.
            for line in own
                .split_inclusive('\n')
                .skip(if diff.is_empty() { 0 } else { 2 })
            {
                diff += if line.starts_with("@@") {
                    "@@ somewhere in the file @@\n"
                } else {
                    line
                };
            }
        }
        notes.push(if edits[0].old.is_none() {
            "it replaces whatever the file holds, which cannot be shown here"
        } else {
            "the text that it replaces cannot be found here, so only the edit is shown"
        });
    }
    if edits.iter().any(|edit| edit.new.contains(mask::START)) {
        notes.push("its secrets are masked, so a new value of the same length does not show");
    }
    notes.dedup();
    Some(CallFile {
        path: path.to_owned(),
        text: None,
        diff: (!diff.is_empty()).then_some(diff),
        note: (!notes.is_empty()).then(|| notes.join("; ")),
    })
}

/// `None` if an edit does not fit. One that fits in several places is made in each, which is the
/// most that any agent would do.
fn apply(now: &str, edits: &[Edit]) -> Option<String> {
    let mut text = now.to_owned();
    for Edit { old, new, .. } in edits {
        let Some(old) = old else {
            text = (*new).to_owned();
            continue;
        };
        let places = text.matches(old).count();
        if old.is_empty()
            || places == 0
            || (text.len() + places * new.len()) as u64 > ALL_SHOWN_BYTES
        {
            return None;
        }
        text = text.replace(old, new);
    }
    Some(text)
}

/// The asker chose the path, so only a file of the project is read, and it is masked. The inner `None` is a missing
/// one.
fn read(project: Option<&Project>, path: &Path, shown: u64) -> Option<Option<Content>> {
    let project = project?;
    let root = project.root.as_path();
    let inside = path
        .strip_prefix(root)
        .ok()
        .or_else(|| path.strip_prefix(root.canonicalize().ok()?).ok())?;
    let mut content = Content::read(&project.root.join_stored(inside.to_str()?)?, shown).ok()?;
    if let Some(text) = content.as_mut().and_then(|content| content.text.as_mut()) {
        *text = Masker::around(&project.env, root).mask(text, Syntax::for_file(path));
    }
    Some(content)
}
