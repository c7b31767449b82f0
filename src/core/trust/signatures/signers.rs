//! OpenSSH's `allowed_signers`: whose keys count, and which of them are one person's. Of several
//! files, each is a team that must give its own approvals.

use std::path::PathBuf;

use jiff::civil::DateTime;
use jiff::tz::TimeZone;
use serde::{Deserialize, Serialize};

use super::{Key, NAMESPACE};
use crate::core::base::digest::Fingerprint;
use crate::core::base::error::{Fault, Result, SignatureError};
use crate::core::base::store::{ProblemKind, ProjectPath, WithProblems};
use crate::core::base::time::Time;
use crate::core::gate::{self, same_name};
use crate::platform;

const MAX_TEAMS: usize = 16;

/// The people in the signers files. A key's validity is judged at the time of reading, and not at a
/// time that a signer chose.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Signers(Vec<Person>);

/// All the names and keys that the file's lines tie together.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Person {
    names: Vec<String>,
    keys: Vec<SignerLine>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct SignerLine {
    fingerprint: String,
    /// Why this line does not let its key sign now.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    fault: Option<String>,
    /// Which of the files lists it.
    #[serde(default)]
    team: usize,
}

impl Signers {
    /// With no file, there are none. A line that only takes signers away is a warning.
    pub fn read(paths: &[PathBuf], now: Time) -> Result<WithProblems<Option<Self>>> {
        if let Some(path) = paths.get(MAX_TEAMS) {
            return Err(ProjectPath::anywhere(path).damaged(
                None,
                format!("is over the limit of {MAX_TEAMS} signers files"),
            ));
        }
        let mut signers = WithProblems::clean(Self::default());
        for (team, path) in paths.iter().enumerate() {
            let file = ProjectPath::anywhere(path);
            let text = match file.text() {
                // To OpenSSH a comment is any bytes.
                Err(error)
                    if matches!(
                        error.file().map(|file| &file.fault),
                        Some(Fault::Encoding(_))
                    ) =>
                {
                    String::from_utf8_lossy(&std::fs::read(path).map_err(|_| error)?).into_owned()
                }
                text => text?.ok_or_else(|| file.missing())?,
            };
            let skipped = signers
                .value
                .add(&text, team, now)
                .map_err(|(line, why)| file.damaged(Some(line), why))?;
            for (line, why) in skipped {
                signers.problems.add(file.problem(
                    ProblemKind::Notice,
                    Some(line),
                    format!("skipped: {why}"),
                ));
            }
            if paths.len() > 1 && signers.value.teams() <= team {
                return Err(file.damaged(None, "lists nobody, so its team could never approve"));
            }
        }
        Ok(signers.map(|signers| (!paths.is_empty()).then_some(signers)))
    }

    pub fn teams(&self) -> usize {
        self.0
            .iter()
            .flat_map(|person| &person.keys)
            .map(|key| key.team.min(MAX_TEAMS - 1) + 1)
            .max()
            .unwrap_or(0)
    }

    /// The teams that a signature by the key with this fingerprint could count for.
    pub fn teams_of(&self, fingerprint: &str) -> Vec<usize> {
        let keys = self.0.iter().flat_map(|person| &person.keys);
        keys.filter(|key| key.fingerprint == fingerprint && key.fault.is_none())
            .map(|key| key.team)
            .collect()
    }

    /// The person that this key belongs to, and why its signature does not count, if it does not.
    pub fn holder(&self, key: &Key) -> (Option<&Person>, Option<String>) {
        let fingerprint = key.fingerprint();
        let Some(person) = self
            .0
            .iter()
            .find(|person| person.keys.iter().any(|own| own.fingerprint == fingerprint))
        else {
            return (None, Some("its key is not among the signers".to_owned()));
        };
        let lines = person
            .keys
            .iter()
            .filter(|own| own.fingerprint == fingerprint);
        (
            Some(person),
            lines.map(|line| line.fault.clone()).min().flatten(),
        )
    }

    /// The name that this key's answers go by.
    pub fn name_of(&self, key: &Key) -> String {
        self.holder(key)
            .0
            .and_then(|person| person.names.first().cloned())
            .unwrap_or_else(|| key.label())
    }

    /// Whether excluding this name would exclude anyone.
    pub fn knows(&self, name: &str) -> bool {
        self.0
            .iter()
            .any(|person| person.is_excluded(&[name.to_owned()]))
    }

    /// Each person who has a key that may sign now, and none of these names, with their teams.
    pub fn able_without(&self, names: &[String]) -> Vec<(String, Vec<usize>)> {
        let mut able = Vec::new();
        for person in self.0.iter().filter(|person| !person.is_excluded(names)) {
            let teams: Vec<_> = person
                .keys
                .iter()
                .filter(|key| key.fault.is_none())
                .map(|key| key.team)
                .collect();
            if !teams.is_empty()
                && let Some(name) = person.names.first()
            {
                able.push((name.clone(), teams));
            }
        }
        able
    }

    /// Fail unless each line names its person, as a quorum and an exclusion need.
    pub fn require_names(&self) -> Result<()> {
        match self
            .0
            .iter()
            .flat_map(|person| &person.names)
            .find(|name| name.contains(['*', '?']))
        {
            Some(pattern) => Err(SignatureError::Wildcard(pattern.clone()).into()),
            None => Ok(()),
        }
    }

    /// Add the lines of one signers file. Gives the number and the reason of each line that was
    /// skipped.
    fn add(
        &mut self,
        text: &str,
        team: usize,
        now: Time,
    ) -> std::result::Result<Vec<(usize, String)>, (usize, String)> {
        let mut skipped = Vec::new();
        for (number, line) in (1..)
            .zip(text.lines().map(str::trim))
            .filter(|(_, line)| !line.is_empty() && !line.starts_with('#'))
        {
            let (own, why_skipped) =
                Person::parse_line(line, team, now).map_err(|why| (number, why))?;
            skipped.extend(why_skipped.map(|why| (number, why)));
            let (same, others): (Vec<_>, Vec<_>) = std::mem::take(&mut self.0)
                .into_iter()
                .partition(|known| known.overlaps(&own));
            let mut merged = Person::default();
            for part in same.into_iter().chain([own]) {
                merged.names.extend(part.names);
                merged.keys.extend(part.keys);
            }
            self.0 = others;
            self.0.extend((!merged.names.is_empty()).then_some(merged));
        }
        Ok(skipped)
    }

    /// The line that lets this person sign for us, unless the format cannot hold their name.
    pub fn line(name: &str, key: &Key) -> Option<String> {
        let name = match name {
            _ if name.contains([',', '*', '?', '"']) || name.starts_with(['!', '#']) => {
                return None;
            }
            _ if name.contains(char::is_whitespace) => format!("\"{name}\""),
            _ => name.to_owned(),
        };
        Some(format!("{name} namespaces=\"{NAMESPACE}\" {key}\n"))
    }
}

impl Person {
    pub fn is_excluded(&self, not_by: &[String]) -> bool {
        self.names.iter().any(|name| {
            not_by
                .iter()
                .any(|excluded| gate::is_excluded_by(name, excluded))
        })
    }

    fn is_named(&self, name: &str) -> bool {
        self.names.iter().any(|own| same_name(own, name))
    }

    fn overlaps(&self, other: &Self) -> bool {
        other.names.iter().any(|name| self.is_named(name))
            || other.keys.iter().any(|key| {
                self.keys
                    .iter()
                    .any(|own| own.fingerprint == key.fingerprint)
            })
    }

    /// Parse one line, and say why it is skipped, if it is. A skipped key still shows that its
    /// names are one person.
    fn parse_line(
        line: &str,
        team: usize,
        now: Time,
    ) -> std::result::Result<(Self, Option<String>), String> {
        let words = split_outside_quotes(line, &[' ', '\t']);
        let is_key = |word: &str| {
            ["ssh-", "ecdsa-", "sk-"]
                .iter()
                .any(|start| word.starts_with(start))
        };
        let (names, options, key) = match words.as_slice() {
            [names, kind, base64, ..] if is_key(kind) => (names, "", format!("{kind} {base64}")),
            [names, options, kind, base64, ..] if !is_key(names) => {
                (names, *options, format!("{kind} {base64}"))
            }
            _ => return Err("is not `NAMES [OPTIONS] TYPE BASE64`".to_owned()),
        };
        let patterns = names.trim_matches('"');
        let mut names: Vec<_> = patterns.split(',').map(String::from).collect();
        if names.iter().any(|name| name.trim().is_empty()) {
            return Err("has an empty name".to_owned());
        }
        names.retain(|name| !name.starts_with('!') && matches_pattern_list(patterns, name));
        if names.is_empty() {
            return Ok((
                Self::default(),
                Some("its `!` leaves it no name".to_owned()),
            ));
        }
        let mut fault = None;
        for option in split_outside_quotes(options, &[',']) {
            if option.eq_ignore_ascii_case("cert-authority") {
                return Ok((
                    Self::default(),
                    Some(
                        "certificate authorities are not supported: list each person's key"
                            .to_owned(),
                    ),
                ));
            }
            fault = fault.or(option_fault(option, now)?);
        }
        let (fingerprint, skipped) = match Key::parse(&key) {
            Ok(key) => (key.fingerprint(), None),
            Err(why)
                if key.contains("-cert-") || ssh_key::PublicKey::from_openssh(&key).is_ok() =>
            {
                (Fingerprint::of(&key).to_string(), Some(why))
            }
            Err(why) => return Err(why),
        };
        Ok((
            Self {
                names,
                keys: vec![SignerLine {
                    fingerprint,
                    fault: fault.or(skipped.clone()),
                    team,
                }],
            },
            skipped,
        ))
    }
}

/// Why one option of a signers line forbids signing now, if it does.
fn option_fault(option: &str, now: Time) -> std::result::Result<Option<String>, String> {
    let (name, value) = option.split_once('=').unwrap_or((option, ""));
    let value = || {
        value
            .strip_prefix('"')
            .and_then(|value| value.strip_suffix('"'))
            .ok_or(format!("the value of `{name}` must be in double quotes"))
    };
    let time =
        || moment(value()?).ok_or(format!("the time of `{name}` is not YYYYMMDD[HHMM[SS]][Z]"));
    let fault = match name.to_ascii_lowercase().as_str() {
        "namespaces" => (!matches_pattern_list(value()?, NAMESPACE))
            .then_some("its key may not sign for rstackctl"),
        "valid-after" => (now < time()?).then_some("its key is not valid yet"),
        "valid-before" => (now > time()?).then_some("its key is no longer valid"),
        _ => return Err(format!("has the unknown option `{name}`")),
    };
    Ok(fault.map(String::from))
}

/// As OpenSSH matches a list: one pattern must fit, and none that starts with `!`.
fn matches_pattern_list(patterns: &str, text: &str) -> bool {
    let fits = |pattern: &str| {
        let pattern = regex_lite::escape(pattern)
            .replace(r"\*", ".*")
            .replace(r"\?", ".");
        regex_lite::Regex::new(&format!("^{pattern}$")).is_ok_and(|pattern| pattern.is_match(text))
    };
    patterns.split(',').any(fits)
        && !patterns
            .split(',')
            .filter_map(|pattern| pattern.strip_prefix('!'))
            .any(fits)
}

fn moment(text: &str) -> Option<Time> {
    let in_utc = text.strip_suffix(['Z', 'z']).or(text.strip_suffix("UTC"));
    let digits =
        Some(in_utc.unwrap_or(text)).filter(|digits| [8, 12, 14].contains(&digits.len()))?;
    let zone = if in_utc.is_some() {
        TimeZone::UTC
    } else {
        platform::local_zone()
    };
    let civil = DateTime::strptime("%Y%m%d%H%M%S", format!("{digits:0<14}")).ok()?;
    Some(Time(zone.to_timestamp(civil).ok()?.as_millisecond()))
}

fn split_outside_quotes<'a>(text: &'a str, separators: &[char]) -> Vec<&'a str> {
    let mut is_quoted = false;
    let is_separator = |c: char| {
        is_quoted ^= c == '"';
        !is_quoted && separators.contains(&c)
    };
    text.split(is_separator)
        .filter(|part| !part.is_empty())
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Noon UTC on 1 June 2026.
    const NOW: Time = Time(1_780_315_200_000);

    impl Signers {
        fn parse(text: &str, now: Time) -> std::result::Result<Self, (usize, String)> {
            let mut signers = Self::default();
            signers.add(text, 0, now)?;
            Ok(signers)
        }
    }

    #[test]
    fn a_line_that_only_takes_signers_away_is_skipped() {
        let mut signers = Signers::default();
        let text = format!(
            "*@example.com cert-authority {}\nada,al ssh-ed25519-cert-v01@openssh.com AAAA\nada {}\nal {}",
            key(1),
            key(2),
            key(3)
        );
        assert_eq!(
            Vec::from_iter(
                signers
                    .add(&text, 0, NOW)
                    .unwrap()
                    .iter()
                    .map(|(line, _)| *line)
            ),
            [1, 2]
        );
        assert!(signers.require_names().is_ok() && signers.holder(&key(1)).1.is_some());
        assert_eq!(signers.able_without(&[]).len(), 1);
    }

    fn key(seed: u8) -> Key {
        Key::from_public(
            &ssh_key::public::KeyData::Ed25519(ssh_key::public::Ed25519PublicKey([seed; 32]))
                .into(),
        )
    }

    #[test]
    fn names_and_keys_that_are_tied_together_are_one_person() {
        let [a, b, c, d] = [1, 2, 3, 4].map(key);
        let signers = Signers::parse(
            &format!("# team\n\nada {a} laptop\n\"Bo Li\" {c}\nalias\t{b}\nADA,al {b}\r\n"),
            NOW,
        )
        .unwrap();
        assert_eq!(
            [&a, &b, &c].map(|key| signers.name_of(key)),
            ["ada", "ada", "Bo Li"]
        );
        assert!(
            signers.able_without(&[]).len() == 2
                && signers.holder(&a).0.unwrap().is_named("alias")
                && signers.holder(&d).1.is_some()
        );
        assert!(
            signers.require_names().is_ok()
                && Signers::parse(&format!("*@example.com {a}"), NOW)
                    .unwrap()
                    .require_names()
                    .is_err()
        );
    }

    #[test]
    fn options_are_judged_now() {
        for (options, counts) in [
            (r#"namespaces="git,rstack*""#, true),
            (r#"namespaces="git""#, false),
            (r#"NAMESPACES="*,!rstackctl""#, false),
            (
                r#"valid-after="20260601Z",valid-before="202606011201Z""#,
                true,
            ),
            (r#"valid-after="20260601120001Z""#, false),
            (r#"valid-before="20260530""#, false),
        ] {
            let signers = Signers::parse(&format!("ada {options} {}", key(1)), NOW).unwrap();
            assert_eq!(signers.holder(&key(1)).1.is_none(), counts, "{options}");
        }
    }

    #[test]
    fn a_line_that_cannot_be_honoured_is_named() {
        for line in [
            "ada no-touch-required @",
            "ada namespaces=git @",
            r#"ada valid-before="2026" @"#,
            "@",
            "@ a comment",
            "ada, @",
            "ada ssh-ed25519 AAAA",
        ] {
            assert_eq!(
                Signers::parse(
                    &format!("\n{}", line.replace('@', &key(1).to_string())),
                    NOW
                )
                .unwrap_err()
                .0,
                2,
                "{line}"
            );
        }
    }
}
