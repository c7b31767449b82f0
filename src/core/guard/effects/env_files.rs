//! Telling the plain settings in a `.env` file from its secrets.

use std::path::Path;

use super::Target;
use crate::core::base::pattern::fits;
use crate::core::base::store::ProjectPath;
use crate::core::mask::{Masker, Syntax, is_secret_name};
use crate::core::shell::Command;

const MAX_BYTES: u64 = 1 << 20;

pub fn is_env_file(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    [".env", ".env.*", "*.env"]
        .iter()
        .any(|pattern| fits(pattern, &name))
}

/// Whether every line is empty, a comment, or gives a value that is no secret to a name that is none.
pub fn has_only_settings(text: &str) -> bool {
    let is_setting = |line: &str| match line.trim_start_matches("export ").split_once('=') {
        Some((name, value)) => !may_name_secret(name) && is_plain_value(value),
        None => line.is_empty() || line.starts_with('#'),
    };
    text.lines().map(str::trim).all(is_setting)
        && Masker::default().mask(text, Syntax::Text) == text
}

/// Any name with `key` in it counts here, since a wrong guess would let a call pass unasked.
fn may_name_secret(name: &str) -> bool {
    is_secret_name(name) || name.to_lowercase().contains("key")
}

/// A short value, or a URL with no credentials and no query. Any other long value may be a secret under a harmless name.
fn is_plain_value(value: &str) -> bool {
    !value.contains(['@', '?']) && (value.len() < 16 || (value.contains("://") && value.len() < 40))
}

/// Whether a command is a search of a `.env` file in which every line that it would print is a plain setting.
pub(super) fn finds_no_secret(command: &Command, target: &Target) -> bool {
    let path = &target.path.real;
    if !target.is_certain || command.is_far || !is_env_file(path) {
        return false;
    }
    let Some(words) = command
        .searched_words()
        .filter(|words| !words.iter().any(|word| may_name_secret(word)))
    else {
        return false;
    };
    if path.metadata().is_ok_and(|found| found.len() > MAX_BYTES) {
        return false;
    }
    let Ok(text) = ProjectPath::anywhere(path).text() else {
        return false;
    };
    text.unwrap_or_default()
        .lines()
        .filter(|line| words.iter().any(|word| line.to_lowercase().contains(word)))
        .all(has_only_settings)
}
