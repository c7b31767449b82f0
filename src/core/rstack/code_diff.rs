//! The diff of a release: how the code differs from the last commit before its run began.

use std::path::Path;

use schemars::JsonSchema;
use serde::Serialize;

use super::content::{self, SHOWN_BYTES};
use crate::core::base::error::Result;
use crate::core::base::git::Checkout;
use crate::core::base::pattern::fits;
use crate::core::base::time::Time;
use crate::core::mask::is_secret_file;

/// How much of the changed files is read for a diff, in all.
const ROOM: u64 = 8 * SHOWN_BYTES;
const MAX_FILES: usize = 2000;
const GENERATED: &str = "*.lock package-lock.json pnpm-lock.yaml go.sum *.min.js *.min.css *.map";

#[derive(Clone, Debug, Default, PartialEq, Serialize, JsonSchema)]
pub struct CodeDiff {
    /// The commit that the diff starts from; null if there was none before the run.
    pub base: Option<String>,
    /// The base is the last commit that is dated before the run's start. RStack records none.
    pub base_is_inferred: bool,
    /// A unified diff from the base to the work tree; null without a base.
    pub diff: Option<String>,
    /// The changed files that the diff leaves out.
    pub not_shown: Vec<HiddenFile>,
}

#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct HiddenFile {
    pub path: String,
    pub why: String,
}

impl CodeDiff {
    pub fn read(git: &Checkout, run_began: Time) -> Result<Self> {
        let before = format!("--before={run_began}");
        let Some(base) = git
            .text(&["rev-list", "-1", "--first-parent", &before, "HEAD"])?
            .filter(|id| !id.is_empty())
        else {
            return Ok(Self::default());
        };
        let names = |arguments: &[&str]| -> Result<Vec<String>> {
            let names = git
                .list(arguments)?
                .into_iter()
                .map(|name| String::from_utf8_lossy(&name).into_owned());
            Ok(names
                .filter(|name| !Path::new(name).iter().any(|part| part == ".rstack"))
                .collect())
        };
        let tracked = names(&[
            "diff",
            "--name-only",
            "-z",
            "--no-renames",
            "--ignore-submodules=dirty",
            &base,
            "--",
        ])?;
        let untracked = names(&["ls-files", "-z", "--others", "--exclude-standard"])?;

        let (mut shown, mut added, mut not_shown) = (Vec::new(), String::new(), Vec::new());
        let mut room = ROOM;
        for (index, path) in tracked.iter().chain(&untracked).enumerate() {
            let text = if index < MAX_FILES {
                text_to_show(&git.top.join(path), &mut room)
            } else {
                Err("too much has been shown already")
            };
            match text {
                Err(why) => not_shown.push(HiddenFile {
                    path: path.clone(),
                    why: why.to_owned(),
                }),
                Ok(_) if index < tracked.len() => shown.push(path.as_str()),
                Ok(text) => {
                    let diff = content::compare("", &text, ["/dev/null", &format!("b/{path}")]).0;
                    added += &diff.unwrap_or_else(|| format!("--- /dev/null\n+++ b/{path}\n"));
                }
            }
        }
        // `--text` keeps an attribute from hiding a file, and no program of the checkout's makes the diff.
        let options = [
            "--literal-pathspecs",
            "diff",
            "--text",
            "--no-ext-diff",
            "--no-textconv",
            "--no-color",
            "--no-renames",
            "--irreversible-delete",
            "--submodule=short",
            "--ignore-submodules=dirty",
            &base,
            "--",
        ];
        let changed = if shown.is_empty() {
            None
        } else {
            git.text(&[&options[..], &shown].concat())?
        };
        let diff = changed.map(|diff| diff + "\n").unwrap_or_default() + &added;
        Ok(Self {
            base: Some(base),
            base_is_inferred: true,
            diff: Some(diff),
            not_shown,
        })
    }
}

/// A changed file's text, or why the diff leaves it out. What is no file, such as a link or a submodule, has none.
fn text_to_show(path: &Path, room: &mut u64) -> std::result::Result<String, &'static str> {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    if is_secret_file(path) {
        return Err("it may hold secrets");
    }
    if GENERATED.split(' ').any(|pattern| fits(pattern, &name)) {
        return Err("it is generated");
    }
    let Some(found) = path.symlink_metadata().ok().filter(|found| found.is_file()) else {
        return Ok(String::new());
    };
    if found.len() > SHOWN_BYTES {
        return Err("it is over 1 MiB");
    }
    *room = room
        .checked_sub(found.len())
        .ok_or("too much has been shown already")?;
    let bytes = std::fs::read(path).map_err(|_| "it cannot be read")?;
    String::from_utf8(bytes)
        .ok()
        .filter(|text| !text.contains('\0'))
        .ok_or("it is binary")
}
