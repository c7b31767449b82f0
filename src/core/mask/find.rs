//! Finding where a text holds secrets: by their shapes, by the names that they are given to, and as
//! known values.

use std::cmp::Reverse;
use std::ops::Range;
use std::path::Path;

use indexmap::IndexSet;
use memchr::memmem;

use super::names::{is_password_name, is_secret_file, is_secret_name};

pub(super) const PATCH_START: &str = "*** Begin Patch";

/// How well-known tokens start, each with the least number of characters that follow.
#[rustfmt::skip]
const TOKEN_SHAPES: &[(&str, usize)] = &[
    ("ghp_", 20), ("gho_", 20), ("ghu_", 20), ("ghs_", 20), ("ghr_", 20), ("github_pat_", 20), ("glpat-", 16),
    ("gldt-", 16), ("glrt-", 16), ("xoxa-", 10), ("xoxb-", 10), ("xoxp-", 10), ("xoxs-", 10), ("xapp-", 10),
    ("AKIA", 16), ("ASIA", 16), ("AIza", 30), ("ya29.", 20), ("sk-", 20), ("sk_live_", 10), ("sk_test_", 10),
    ("rk_live_", 10), ("whsec_", 16), ("npm_", 30), ("pypi-", 40), ("hf_", 30), ("dckr_pat_", 20), ("dop_v1_", 30),
    ("hvs.", 20), ("SG.", 40), ("shpat_", 30), ("AGE-SECRET-KEY-", 40), ("eyJ", 40), ("rsk_", 32),
];
/// Whoever knows the rest of such a URL can post to it.
const WEBHOOKS: [&str; 2] = ["hooks.slack.com/services/", "discord.com/api/webhooks/"];
/// A word of a command, and the option of that command which takes a password.
#[rustfmt::skip]
const PASSWORD_OPTIONS: &[(&str, &str)] = &[
    ("mysql", "-p"), ("mysqladmin", "-p"), ("mysqldump", "-p"), ("mariadb", "-p"), ("mongosh", "-p"), ("sshpass", "-p"),
    ("login", "-p"), ("redis-cli", "-a"), ("curl", "-u"), ("curl", "--user"), ("secret", "--body"), ("secret", "-b"),
];

#[derive(Clone, Debug)]
pub(super) struct Secret {
    pub range: Range<usize>,
    pub kind: Kind,
    /// Where the name is that it is given to.
    pub name: Option<Range<usize>>,
}

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd, Eq, Ord)]
pub(super) enum Kind {
    Token,
    PrivateKey,
    Password,
    Value,
}

/// Which values are secret, besides those that have a secret's shape.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Scope {
    SecretNames,
    AllNames,
    /// Also any line that has no name, since the file may be nothing but a secret.
    WholeFile,
}

/// In order, and with none that overlap.
pub(super) fn secrets(text: &str, scope: Scope, known: &IndexSet<String>) -> Vec<Secret> {
    let mut found = Vec::new();
    add_tokens(text, &mut found);
    add_private_keys(text, &mut found);
    add_url_passwords(text, &mut found);
    add_named_values(text, scope, &mut found);
    for value in known {
        found.extend(
            memmem::find_iter(text.as_bytes(), value)
                .map(|at| Secret::new(at..at + value.len(), Kind::Value)),
        );
    }
    found.sort_by_key(|secret| (secret.range.start, Reverse(secret.range.end), secret.kind));
    let mut merged: Vec<Secret> = Vec::new();
    for secret in found {
        if text[secret.range.clone()].contains(super::START)
            || text[..secret.range.start].ends_with(super::START)
        {
            continue;
        }
        match merged.last_mut() {
            Some(last) if secret.range.start < last.range.end => {
                last.range.end = last.range.end.max(secret.range.end)
            }
            _ => merged.push(secret),
        }
    }
    merged
}

/// Whether a value is more than a switch, a reference to a variable, or a mask.
pub(super) fn could_be_secret(value: &str) -> bool {
    let is_reference = value.strip_prefix('$').is_some_and(|rest| {
        rest.starts_with(['{', '(']) || rest.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
    });
    let is_switch = ["", "true", "false", "null", "none", "yes", "no", "0", "1"]
        .iter()
        .any(|word| word.eq_ignore_ascii_case(value));
    !is_reference && !is_switch && !value.starts_with(super::START)
}

/// Whether a value reads as the name of a thing, such as `acme-prod` or `backups/db.sql`.
pub(super) fn looks_like_a_name(value: &str) -> bool {
    value.contains(['-', '_', '/', '.'])
        && value
            .chars()
            .all(|c| c.is_ascii_lowercase() || "-_/.".contains(c))
}

/// As [`could_be_secret`], where no shell expands the value. A password may start with `$`.
fn could_be_literal_secret(value: &str) -> bool {
    let has_lower_case = value.contains(|c: char| c.is_ascii_lowercase());
    could_be_secret(value)
        || (value.starts_with('$') && !value[1..].starts_with(['{', '(']) && has_lower_case)
}

impl Secret {
    fn new(range: Range<usize>, kind: Kind) -> Self {
        Self {
            range,
            kind,
            name: None,
        }
    }

    pub fn label(&self) -> String {
        let kind = match self.kind {
            Kind::Token => "token",
            Kind::PrivateKey => "private-key",
            Kind::Password => "password",
            Kind::Value => "value",
        };
        format!("{}{kind}:{}]", super::START, self.range.len())
    }

    /// As much of it as has no space and no shell syntax, if that is anything.
    pub fn first_word(&self, text: &str) -> Option<Self> {
        let start = self.range.start;
        let length = run_length(&text[self.range.clone()], is_in_word);
        (length > 0).then(|| Self {
            range: start..start + length,
            ..self.clone()
        })
    }

    /// Whether the script uses the variable that holds this value, and the value may be code or name a target.
    pub fn tells_what_runs(&self, text: &str) -> bool {
        let Some(name) = self.name.clone().map(|name| &text[name]) else {
            return false;
        };
        let value = &text[self.range.clone()];
        let runs_text = ["eval", "exec", "sh -c"]
            .iter()
            .any(|word| text.contains(word));
        let may_be_code = value.contains(char::is_whitespace)
            || (value.contains([';', '|', '&', '>']) && runs_text);
        let may_be_target = self.kind == Kind::Value && looks_like_a_name(value);
        let uses = [
            format!("${name}"),
            format!("${{{name}"),
            format!("({name})"),
        ];
        (may_be_code || may_be_target) && uses.iter().any(|usage| text.contains(usage))
    }
}

impl Kind {
    pub fn for_name(name: &str) -> Self {
        if is_password_name(name) {
            Self::Password
        } else {
            Self::Value
        }
    }
}

fn add_tokens(text: &str, found: &mut Vec<Secret>) {
    for (prefix, least) in TOKEN_SHAPES {
        let mut end = 0;
        for start in memmem::find_iter(text.as_bytes(), prefix) {
            let before = &text[..start];
            if start < end
                || (before.ends_with(|c: char| c.is_ascii_alphanumeric())
                    && !before.ends_with("\\n"))
            {
                continue;
            }
            end = start
                + text[start..start + run_length(&text[start..], is_in_name)]
                    .trim_end_matches('.')
                    .len();
            // A name such as `npm_config_registry` or `sk-12-fix-login` has short parts, all in one case.
            let rest = text.get(start + prefix.len()..end).unwrap_or_default();
            let has_both_cases =
                rest.contains(char::is_uppercase) && rest.contains(char::is_lowercase);
            let is_name = !has_both_cases
                && rest.contains(['-', '_'])
                && rest.split(['-', '_']).all(|part| part.len() < 16);
            if rest.len() >= *least && !is_name {
                found.push(Secret::new(start..end, Kind::Token));
            }
        }
    }
    for webhook in WEBHOOKS {
        for at in memmem::find_iter(text.as_bytes(), webhook) {
            let start = at + webhook.len();
            let length = run_length(&text[start..], |c| is_in_name(c) || c == '/');
            if length > 0 {
                found.push(Secret::new(start..start + length, Kind::Token));
            }
        }
    }
}

/// Only the Base64 between a key's two marker lines is masked, so that nothing else can hide there.
fn add_private_keys(text: &str, found: &mut Vec<Secret>) {
    let is_base64 = |c: char| c.is_ascii_alphanumeric() || "+/=".contains(c);
    let mut at = 0;
    while let Some(marker) = text[at..].find("-----BEGIN ") {
        at += marker + 1;
        let kind = &text[at..at
            + run_length(&text[at..], |c| {
                c.is_ascii_uppercase() || c == ' ' || c == '-'
            })];
        if !kind.contains("PRIVATE KEY") {
            continue;
        }
        let end = text[at..]
            .find("-----END")
            .map_or(text.len(), |end| at + end);
        while let Some(skipped) = text[at..end].find(is_base64) {
            // In a JSON string, a line starts after `\n`.
            let start = at + skipped + usize::from(text[..at + skipped].ends_with('\\'));
            at = start + run_length(&text[start..end], is_base64);
            if at - start >= 16 || text[start..at].ends_with('=') {
                found.push(Secret::new(start..at, Kind::PrivateKey));
            }
        }
        at = end;
    }
}

fn add_url_passwords(text: &str, found: &mut Vec<Secret>) {
    for at in memmem::find_iter(text.as_bytes(), "://") {
        let start = at + 3;
        let url = &text[start
            ..start
                + run_length(&text[start..], |c| {
                    !c.is_whitespace() && !"'\"`".contains(c)
                })];
        let authority = url.split('/').next().unwrap_or(url);
        // What follows the colon is no port, so it is a password that holds a slash.
        let has_slash = !authority.contains('@')
            && authority
                .split_once(':')
                .is_some_and(|(_, port)| port.starts_with(char::is_alphabetic));
        let Some((login, _)) = (if has_slash {
            url.split_once('@')
        } else {
            authority.rsplit_once('@')
        }) else {
            continue;
        };
        let end = start + login.len();
        match login.split_once(':') {
            Some((_, password)) if could_be_secret(password) && !password.contains("$(") => {
                found.push(Secret::new(end - password.len()..end, Kind::Password))
            }
            // Over HTTP, a token often stands in for the user's name.
            None if login.len() >= 20 && login.chars().all(is_in_name) => {
                found.push(Secret::new(start..end, Kind::Value))
            }
            _ => {}
        }
    }
}

fn add_named_values(text: &str, usual: Scope, found: &mut Vec<Secret>) {
    let is_patch = text.contains(PATCH_START);
    let mut scope = usual;
    let mut offset = 0;
    for whole in text.split_inclusive('\n') {
        let line = whole.trim_end();
        let mut own = Vec::new();
        if is_patch && let Some(header) = line.strip_prefix("*** ") {
            let is_secret = header
                .split_once(": ")
                .is_some_and(|(_, path)| is_secret_file(Path::new(path)));
            scope = if is_secret { Scope::WholeFile } else { usual };
        } else {
            own = values_in_line(line, scope);
            if own.is_empty() && scope == Scope::WholeFile {
                own.extend(nameless_value(line, is_patch));
            }
        }
        let moved = |range: Range<usize>| range.start + offset..range.end + offset;
        found.extend(own.into_iter().map(|secret| Secret {
            range: moved(secret.range),
            name: secret.name.map(moved),
            kind: secret.kind,
        }));
        offset += whole.len();
    }
}

fn values_in_line(line: &str, scope: Scope) -> Vec<Secret> {
    let mut found = Vec::new();
    let mut previous = "";
    let mut command = "";
    let mut at = 0;
    while let Some(skipped) = line[at..].find(is_in_name) {
        if line[at..at + skipped].contains([';', '|', '&']) {
            command = "";
        }
        let name = at + skipped..at + skipped + run_length(&line[at + skipped..], is_in_name);
        let word = &line[name.clone()];
        at = name.end;
        let secret = named_value(line, name.clone(), previous, scope)
            .or_else(|| password_option(line, name, command));
        if let Some(secret) = secret {
            at = secret.range.end;
            found.push(secret);
        }
        if PASSWORD_OPTIONS.iter().any(|(known, _)| *known == word) {
            command = word;
        }
        previous = word;
    }
    found
}

/// The value that a name is given, as in `NAME=value` or `"name": "value"`.
fn named_value(line: &str, name: Range<usize>, previous: &str, scope: Scope) -> Option<Secret> {
    let (before, word) = (&line[..name.start], &line[name.clone()]);
    if before.ends_with("${")
        && is_secret_name(word)
        && let Some(default) = line[name.end..].strip_prefix(":-")
    {
        let start = line.len() - default.len();
        return Some(Secret::new(
            without_substitution(line, start..start + default.find('}')?, could_be_secret)?,
            Kind::for_name(word),
        ));
    }
    if before.ends_with('$') || before.ends_with("${") {
        return None;
    }
    let quote_before = before
        .chars()
        .next_back()
        .filter(|c| matches!(c, '"' | '\''));
    if let Some(quote) = quote_before
        && let Some(secret) = header_value(line, name.clone(), quote)
    {
        return Some(secret);
    }
    let after_name = line[name.end..].trim_start_matches(['\\', '"', '\'', ']']);
    let operator = after_name.trim_start();
    let Some(rest) = after_operator(after_name, scope) else {
        return value_after_space(line, name, previous);
    };
    let is_secret = is_secret_name(word);
    // An option is no entry of a file, even in a command that writes one.
    if !is_secret
        && (scope == Scope::SecretNames || (scope == Scope::AllNames && word.starts_with('-')))
    {
        return None;
    }
    let rest = ["Bearer ", "bearer ", "Basic ", "token ", "Token "]
        .iter()
        .find_map(|scheme| rest.strip_prefix(scheme))
        .unwrap_or(rest);
    let start = line.len() - rest.len();
    let is_structure = rest.starts_with(['{', '[']) && (rest.contains('"') || rest.len() <= 3);
    let range = if scope == Scope::WholeFile && !rest.starts_with(['"', '\'']) && !is_structure {
        rest_of_line(line, start)?
    } else {
        value_at(
            line,
            start,
            if after_name.len() == line.len() - name.end {
                quote_before
            } else {
                None
            },
        )?
    };
    // As in "the token: it has expired".
    let is_prose = operator.starts_with(':')
        && rest.split_once(' ').is_some_and(|(first, second)| {
            first.chars().all(char::is_alphabetic) && second.starts_with(char::is_alphabetic)
        });
    (!is_prose || scope == Scope::WholeFile).then(|| Secret {
        range,
        kind: Kind::for_name(word),
        name: Some(name),
    })
}

/// What follows the `=`, `:`, `:=` or `=>` that comes after a name.
fn after_operator(after_name: &str, scope: Scope) -> Option<&str> {
    let operator = after_name.trim_start();
    if let Some(rest) = operator.strip_prefix("=>").or(operator.strip_prefix(":=")) {
        return Some(rest.trim_start());
    }
    if let Some(rest) = operator
        .strip_prefix('=')
        .filter(|rest| !rest.starts_with('='))
    {
        // In `NAME= command`, the value is empty.
        let allows_space = operator.len() < after_name.len() || scope == Scope::WholeFile;
        return Some(if allows_space {
            rest.trim_start()
        } else {
            rest
        });
    }
    let rest = after_name.strip_prefix(':')?;
    rest.starts_with([' ', '\t', '"', '\'', '\\'])
        .then(|| rest.trim_start())
}

/// The value in `--name value`, `set name value` or SQL's `PASSWORD 'value'`.
fn value_after_space(line: &str, name: Range<usize>, previous: &str) -> Option<Secret> {
    let word = &line[name.clone()];
    let rest = line[name.end..].strip_prefix(' ')?.trim_start();
    let is_sql = (word.eq_ignore_ascii_case("password")
        || previous.eq_ignore_ascii_case("identified"))
        && rest.starts_with('\'');
    let is_option = (word.starts_with(['-', '_']) || previous == "set")
        && !rest.starts_with('-')
        && is_secret_name(word);
    if !is_sql && !is_option {
        return None;
    }
    let kind = if is_sql {
        Kind::Password
    } else {
        Kind::for_name(word)
    };
    Some(Secret::new(
        value_at(line, line.len() - rest.len(), None)?,
        kind,
    ))
}

/// The value of an HTTP header that fills a quoted word, as in `'Authorization: Bot SECRET'`. Its scheme stays.
fn header_value(line: &str, name: Range<usize>, quote: char) -> Option<Secret> {
    let word = &line[name.clone()];
    let (value, _) = line[name.end..].strip_prefix(':')?.split_once(quote)?;
    if !is_secret_name(word)
        || !(word.contains('-')
            || word.eq_ignore_ascii_case("authorization")
            || word.eq_ignore_ascii_case("cookie"))
    {
        return None;
    }
    let end = name.end + 1 + value.trim_end_matches('\\').len();
    let value = line[name.end + 1..end].trim_start();
    let secret = match value.split_once(' ') {
        Some((scheme, rest)) if scheme.chars().all(char::is_alphabetic) => rest,
        _ => value,
    };
    Some(Secret::new(
        without_substitution(line, end - secret.len()..end, could_be_secret)?,
        Kind::Value,
    ))
}

/// The password in `mysql -pSECRET`, `sshpass -p SECRET` or `curl -u user:SECRET`.
fn password_option(line: &str, name: Range<usize>, command: &str) -> Option<Secret> {
    let word = &line[name.clone()];
    // In `curl -su`, the option ends a group of short ones.
    let ends_group =
        command == "curl" && word.len() <= 5 && word.starts_with('-') && word.ends_with('u');
    let option = if ends_group {
        &word
    } else {
        &PASSWORD_OPTIONS
            .iter()
            .find(|(known, option)| *known == command && word.starts_with(option))?
            .1
    };
    let mut rest = &line[name.start + option.len()..];
    // After MySQL's `-p`, a separate word is the database.
    if !command.starts_with("mysql") && command != "mariadb" {
        rest = rest.trim_start_matches([' ', '=']);
    }
    if option.starts_with("--") && word != *option {
        return None;
    }
    let mut range = value_at(line, line.len() - rest.len(), None)?;
    if command == "curl" {
        range.start += line[range.clone()].find(':')? + 1;
    }
    (!line[range.clone()].is_empty() && !line[range.clone()].starts_with('$'))
        .then(|| Secret::new(range, Kind::Password))
}

/// The quoted or bare value that starts here. `open_quote` is the quote that its name stands in.
fn value_at(line: &str, start: usize, open_quote: Option<char>) -> Option<Range<usize>> {
    let rest = &line[start..];
    let range = if let Some(quote) = ["'\\''", "\\\"", "\"", "'"]
        .into_iter()
        .find(|quote| rest.starts_with(quote))
    {
        let inner = &rest[quote.len()..];
        let is_closing = |at: &usize| quote != "\"" || !inner[..*at].ends_with('\\');
        let value = &inner[..inner
            .match_indices(quote)
            .map(|(at, _)| at)
            .find(is_closing)?];
        // The quote may have closed a string, and what follows it be code.
        let has_space = value.contains(char::is_whitespace);
        let is_outside = value.starts_with(char::is_whitespace)
            || (has_space && value.contains(['\'', '"']))
            || (value.starts_with([';', '|', '&', ')', ','])
                && (has_space || value.ends_with([';', '|', '&', '(', ','])));
        if is_outside {
            return None;
        }
        start + quote.len()..start + quote.len() + value.len()
    } else {
        let spaceless = &rest[..run_length(rest, |c| !c.is_whitespace())];
        let length = match open_quote.and_then(|quote| spaceless.find(quote)) {
            Some(length) => length,
            None => bare_length(spaceless),
        };
        // As in `token = read("file")` and `token = env["TOKEN"]`, which are code.
        if rest[length..].starts_with('(')
            || rest[..length].ends_with('[')
            || rest.starts_with(['{', '['])
        {
            return None;
        }
        // In `password=a,replicas=0`, the comma starts another setting.
        let next_setting = rest[..length]
            .match_indices(',')
            .map(|(at, _)| at)
            .find(|at| {
                rest[at + 1..length]
                    .trim_start_matches(is_in_name)
                    .starts_with('=')
            });
        start
            ..start
                + rest[..next_setting.unwrap_or(length)]
                    .trim_end_matches([',', '\\'])
                    .len()
    };
    without_substitution(
        line,
        range,
        if rest.starts_with('\'') {
            could_be_literal_secret
        } else {
            could_be_secret
        },
    )
}

/// The length of a shell word up to its first quote or operator that has no backslash.
fn bare_length(text: &str) -> usize {
    let mut is_escaped = false;
    run_length(text, |c| {
        let belongs = is_in_word(c) || c == '\\' || (is_escaped && !matches!(c, '"' | '\''));
        is_escaped = c == '\\' && !is_escaped;
        belongs
    })
}

/// A bare value in a secret file. The file may be run by a shell, so a command after it stays.
fn rest_of_line(line: &str, start: usize) -> Option<Range<usize>> {
    let rest = &line[start..];
    let uncommented = rest.split(" #").next().unwrap_or(rest).trim_end();
    let has_command = uncommented.contains(' ') && uncommented.contains([';', '|', '&', '<', '>']);
    without_substitution(
        line,
        start
            ..start
                + if has_command {
                    run_length(rest, is_in_word)
                } else {
                    rest.len()
                },
        could_be_literal_secret,
    )
}

fn without_substitution(
    line: &str,
    mut range: Range<usize>,
    is_secret: fn(&str) -> bool,
) -> Option<Range<usize>> {
    let value = &line[range.clone()];
    if let Some(at) = value.find("$(").into_iter().chain(value.find('`')).min() {
        range.end = range.start + at;
    }
    is_secret(&line[range.clone()]).then_some(range)
}

/// A line of a secret file that is neither a comment, a heading nor an entry with nothing to mask.
fn nameless_value(line: &str, is_patch: bool) -> Option<Secret> {
    let rest = if is_patch {
        line.strip_prefix(['+', '-', ' '])?
    } else {
        line
    }
    .trim_start();
    let is_structure = rest.starts_with(['#', ';', '['])
        || rest.starts_with("-----")
        || !rest.contains(char::is_alphanumeric);
    // Base64 may end with `=`, but has no name before it.
    let is_entry = rest.split_once(['=', ':']).is_some_and(|(name, value)| {
        let is_padding = value.chars().all(|c| c == '=')
            && !rest.ends_with(':')
            && name.contains(char::is_lowercase);
        !is_padding
            && (name.trim_end().ends_with('"')
                || !could_be_secret(value.trim_matches([' ', '"', '\'']))
                || value.contains(['`', '{', '[']))
    });
    if is_structure || is_entry {
        return None;
    }
    // A shell that reads the file would run such a line, so its program stays.
    let rest = match rest.split_once(' ') {
        Some((program, words))
            if program
                .chars()
                .all(|c| c.is_ascii_lowercase() || "./".contains(c)) =>
        {
            words
        }
        _ => rest,
    };
    Some(Secret::new(
        rest_of_line(line, line.len() - rest.len())?,
        Kind::Value,
    ))
}

fn is_in_name(c: char) -> bool {
    c.is_ascii_alphanumeric() || matches!(c, '_' | '-' | '.')
}

/// Whether a shell takes this character as it is.
fn is_in_word(c: char) -> bool {
    !c.is_whitespace() && !";|&<>()$`\\'\"".contains(c)
}

fn run_length(text: &str, mut belongs: impl FnMut(char) -> bool) -> usize {
    text.find(|c| !belongs(c)).unwrap_or(text.len())
}
