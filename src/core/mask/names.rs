//! Which names of variables, options and files stand for a secret.

use std::path::Path;

use crate::core::base::pattern::covers;
use crate::core::base::store::real;

/// A name whose last word is one of these is about a secret, and does not hold it.
#[rustfmt::skip]
const ABOUT_A_SECRET: &[&str] = &[
    "file", "files", "path", "dir", "name", "names", "id", "ids", "arn", "ref", "url", "uri", "endpoint", "type",
    "length", "count", "limit", "ttl", "expiry", "stdin", "helper", "sock", "enabled", "required", "header",
    "project", "region", "budget", "store", "manager", "bucket", "prefix", "namespace", "version", "mode", "provider",
    "backend", "size", "timeout", "host", "port", "user", "username",
];
/// After one of these, `key` is no secret. The `s` is what is left of `S3`.
const HARMLESS_KEYS: &[&str] = &[
    "public",
    "pub",
    "primary",
    "foreign",
    "sort",
    "partition",
    "cache",
    "idempotency",
    "object",
    "row",
    "host",
    "s",
    "project",
    "issue",
    "index",
    "routing",
    "kms",
];

/// As in `DB_PASSWORD`, `--api-key` and `clientSecret`.
pub fn is_secret_name(name: &str) -> bool {
    let words = words_of(name);
    let Some(last) = words.last() else {
        return false;
    };
    if ABOUT_A_SECRET.contains(&last.as_str()) {
        return false;
    }
    let is_secret_word = |(index, word): (usize, &String)| match word.as_str() {
        "key" => index > 0 && !HARMLESS_KEYS.contains(&words[index - 1].as_str()),
        "pwd" | "auth" | "pat" => index > 0 && word == last,
        "pass" | "sshpass" | "pw" | "credential" | "credentials" | "authorization" | "cookie" => {
            word == last
        }
        _ => [
            "password",
            "passwd",
            "passphrase",
            "secret",
            "token",
            "apikey",
            "secretkey",
        ]
        .iter()
        .any(|ending| word.ends_with(ending)),
    };
    words.iter().enumerate().any(is_secret_word)
}

pub(super) fn is_password_name(name: &str) -> bool {
    words_of(name)
        .iter()
        .any(|word| word.contains("pass") || word.starts_with("pw"))
}

/// Whether the default rules `secrets` or `disclosure` cover this file, or the one that it links to.
pub fn is_secret_file(path: &Path) -> bool {
    let is_covered = |path: &Path| {
        let path = path.to_string_lossy();
        let by_rule = |patterns, except| covers(patterns, &path) && !covers(except, &path);
        by_rule(env!("SECRETS_FILES"), env!("SECRETS_EXCEPT"))
            || by_rule(env!("DISCLOSURE_FILES"), env!("DISCLOSURE_EXCEPT"))
    };
    is_covered(path) || (path.is_absolute() && is_covered(&real(path)))
}

/// In lower case, split at punctuation, at digits and at the capitals of camel case.
fn words_of(name: &str) -> Vec<String> {
    let mut spaced = String::with_capacity(name.len());
    let mut follows_lower_case = false;
    for c in name.chars() {
        if follows_lower_case && c.is_ascii_uppercase() {
            spaced.push(' ');
        }
        spaced.push(if c.is_ascii_alphabetic() {
            c.to_ascii_lowercase()
        } else {
            ' '
        });
        follows_lower_case = c.is_ascii_lowercase();
    }
    spaced.split_whitespace().map(String::from).collect()
}
