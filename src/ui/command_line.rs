//! Commands to paste, and short names for the runs in them.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::collections::BTreeSet;

use memchr::memmem;
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::{Serialize, Serializer};

use super::text::quote;
use crate::core::remedy::Remedy;
use crate::core::store::Project;

/// The length of the time at the start of a run id, with the dash after it.
const STAMP: usize = 25;
const LONGEST_NAME: usize = 28;

#[derive(Clone, Debug, PartialEq)]
pub struct CommandLine {
    words: Vec<String>,
    /// The one word that may be shortened.
    run: Option<String>,
}

/// The options that go before any command.
#[derive(Clone, Debug, Default)]
pub struct Globals {
    /// Given when the command would not find the project by itself.
    pub dir: Option<String>,
    pub no_signing_key: bool,
    pub remote: Option<String>,
}

impl Globals {
    pub fn on(remote: &Project) -> Self {
        Self {
            remote: Some(remote.name()),
            ..Self::default()
        }
    }
}

/// Finds a part of a run's id that no other run has. The runs are listed only if a name is asked
/// for.
#[derive(Default)]
pub struct RunNames {
    projects: Vec<Project>,
    all: OnceCell<String>,
}

impl CommandLine {
    pub fn new(remedy: &Remedy, globals: &Globals) -> Self {
        let (words, run): (Vec<&str>, _) = match remedy {
            Remedy::Approve { reference } => (vec!["approvals", "approve", reference], None),
            Remedy::Reject { reference } => (vec!["approvals", "reject", reference], None),
            Remedy::ShowApproval { reference } => (vec!["approvals", "show", reference], None),
            Remedy::Resolve { run, decision } if decision.starts_with('-') => (
                vec!["decisions", "resolve", "--run", run, "--", decision],
                Some(run),
            ),
            Remedy::Resolve { run, decision } => (
                vec!["decisions", "resolve", decision, "--run", run],
                Some(run),
            ),
            Remedy::ShowDecision { run, decision } if decision.starts_with('-') => (
                vec!["decisions", "show", "--run", run, "--", decision],
                Some(run),
            ),
            Remedy::ShowDecision { run, decision } => {
                (vec!["decisions", "show", decision, "--run", run], Some(run))
            }
            Remedy::Countersign {
                run,
                decision,
                is_waived,
                text,
            } => {
                let (verb, option) = if *is_waived {
                    ("waive", "--reason")
                } else {
                    ("resolve", "--resolution")
                };
                let mut words = vec!["decisions", verb, "--run", run, option, text];
                if decision.starts_with('-') {
                    words.extend(["--", decision]);
                } else {
                    words.insert(2, decision);
                }
                (words, Some(run))
            }
            Remedy::Resume { run } => (vec!["cockpit", "resume", run], Some(run)),
            Remedy::Restore { run, stage } => (vec!["cockpit", "restore", run, stage], Some(run)),
            Remedy::Undo { run, stage } => (vec!["cockpit", "undo", run, stage], Some(run)),
            Remedy::ShowRun { run } => (vec!["runs", "show", run], Some(run)),
            Remedy::Reopen { run, task } if task.starts_with('-') => {
                (vec!["cockpit", "reopen", run, "--", task], Some(run))
            }
            Remedy::Reopen { run, task } => (vec!["cockpit", "reopen", run, task], Some(run)),
            Remedy::Withdraw { reference } => {
                (vec!["approvals", "reject", reference, "--amend"], None)
            }
            Remedy::InstallHook { agent } => (vec!["hook", "install", agent], None),
            Remedy::Init => (vec!["init"], None),
            Remedy::Doctor => (vec!["doctor"], None),
            Remedy::Watch => (vec!["review", "--watch"], None),
            Remedy::Review => (vec!["review"], None),
            Remedy::ListApprovals => (vec!["approvals", "list"], None),
            Remedy::ListDecisions => (vec!["decisions", "list"], None),
            Remedy::ListOperators => (vec!["operators", "list"], None),
            Remedy::ListRuns => (vec!["runs", "list"], None),
            Remedy::AddOperator => (vec!["operators", "add", "NAME"], None),
            Remedy::Verify => (vec!["audit", "verify"], None),
        };
        let remote = globals
            .remote
            .iter()
            .filter(|_| ["approvals", "review"].contains(&words[0]))
            .flat_map(|url| ["--remote", url]);
        let words: Vec<_> = words.iter().copied().chain(remote).collect();
        let place = globals
            .dir
            .iter()
            .flat_map(|dir| ["-C", dir])
            .chain(globals.no_signing_key.then_some("--no-signing-key"));
        Self {
            words: ["rstackctl"]
                .into_iter()
                .chain(place)
                .chain(words)
                .map(String::from)
                .collect(),
            run: run.cloned(),
        }
    }

    /// For a person who has read nothing yet: showing a request, where this would approve it.
    pub fn to_read_first(&self) -> Self {
        let mut own = self.clone();
        if let Some(at) = self
            .words
            .windows(2)
            .position(|pair| pair == ["approvals", "approve"])
            && self.run.is_none()
        {
            own.words[at + 1] = "show".to_owned();
        }
        own
    }

    /// With `names`, the run goes by its short name.
    pub fn spell(&self, names: Option<&RunNames>) -> String {
        let position = (1..self.words.len()).find(|index| {
            Some(&self.words[*index]) == self.run.as_ref() && self.words[index - 1] != "-C"
        });
        let spell =
            |(index, word): (usize, &String)| match names.filter(|_| Some(index) == position) {
                Some(names) => quote(names.short(word)).into_owned(),
                None => quote(word).into_owned(),
            };
        self.words
            .iter()
            .enumerate()
            .map(spell)
            .collect::<Vec<_>>()
            .join(" ")
    }
}

impl Serialize for CommandLine {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.spell(None))
    }
}

impl JsonSchema for CommandLine {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        "CommandLine".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        String::json_schema(generator)
    }
}

impl RunNames {
    pub fn new(projects: Vec<Project>) -> Self {
        Self {
            projects,
            all: OnceCell::new(),
        }
    }

    /// The words after the time if they are unique and short, else the start of them, else the
    /// time.
    pub fn short<'a>(&self, id: &'a str) -> &'a str {
        let Some((stamp, slug)) = id
            .split_at_checked(STAMP)
            .filter(|(stamp, _)| stamp.ends_with("Z-"))
        else {
            return id;
        };
        let all = self.all.get_or_init(|| {
            let ids: BTreeSet<_> = self
                .projects
                .iter()
                .flat_map(|project| project.run_ids().unwrap_or_default())
                .collect();
            ids.iter().flat_map(|id| [id.as_str(), "\n"]).collect()
        });
        let start = slug.get(..LONGEST_NAME).map_or(slug, |start| {
            start.rsplit_once('-').map_or(start, |(words, _)| words)
        });
        let is_unique = |name: &&str| {
            name.starts_with(char::is_alphanumeric)
                && memmem::find_iter(all.as_bytes(), name).take(2).count() == 1
        };
        [start, stamp.trim_end_matches('-')]
            .into_iter()
            .filter(|_| all.contains(id))
            .find(is_unique)
            .unwrap_or(id)
    }
}
