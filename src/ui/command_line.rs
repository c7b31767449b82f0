//! Commands to paste, and short names for the runs in them.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::collections::BTreeSet;

use memchr::memmem;
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::{Serialize, Serializer};

use super::text::quote;
use crate::core::base::remedy::Remedy;
use crate::core::base::store::Project;
use crate::core::base::store::remote::Remote;

/// The length of the time at the start of a run id, with the dash after it.
const STAMP: usize = 25;
const LONGEST_NAME: usize = 28;

#[derive(Clone, Debug, PartialEq)]
pub struct CommandLine {
    words: Vec<String>,
    /// The one word that may be shortened.
    run: Option<String>,
    /// Where `approve` stands among the words, in a first approval of a request.
    approve_at: Option<usize>,
}

/// The options that go before any command.
#[derive(Clone, Debug, Default)]
pub struct Globals {
    /// Given when the command would not find the project by itself.
    pub dir: Option<String>,
    pub is_user_level: bool,
    pub no_signing_key: bool,
    pub remote: Option<String>,
}

impl Globals {
    pub fn on(remote: &Remote) -> Self {
        Self {
            remote: Some(remote.url.clone()),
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
        let mut words = vec!["rstackctl"];
        // `review --watch` and `hook log` find the home from anywhere, and need no `--user`.
        if globals.is_user_level {
            words.extend(
                (!matches!(
                    remedy,
                    Remedy::Watch | Remedy::HookLog | Remedy::UndoCall { .. }
                ))
                .then_some("--user"),
            );
        } else if let Some(dir) = &globals.dir {
            words.extend(["-C", dir]);
        }
        if globals.no_signing_key {
            words.push("--no-signing-key");
        }
        let own = words_of(remedy);
        let approve_at = matches!(remedy, Remedy::Approve { .. }).then_some(words.len() + 1);
        words.extend(&own);
        if let Some(url) = &globals.remote
            && ["approvals", "review"].contains(&own[0])
        {
            words.extend(["--remote", url]);
        }
        Self {
            words: words.into_iter().map(String::from).collect(),
            run: remedy.run().map(String::from),
            approve_at,
        }
    }

    /// The same command with `show` in place of `approve`, for a person who has not read the request yet.
    pub fn with_show_for_approve(&self) -> Self {
        let mut own = self.clone();
        if let Some(at) = self.approve_at {
            own.words[at] = "show".to_owned();
        }
        own
    }

    /// With `names`, the run goes by its short name.
    pub fn to_text(&self, names: Option<&RunNames>) -> String {
        let position = (1..self.words.len()).find(|index| {
            Some(&self.words[*index]) == self.run.as_ref() && self.words[index - 1] != "-C"
        });
        let mut words: Vec<_> = self.words.iter().map(|word| quote(word)).collect();
        if let Some(names) = names
            && let Some(index) = position
        {
            words[index] = quote(names.short(&self.words[index]));
        }
        // On a screen, the short forms will do.
        if names.is_some()
            && let Some(index) = words.windows(2).position(|pair| {
                pair[0] == "approvals" && ["show", "approve", "reject"].contains(&&*pair[1])
            })
            && words[index - 1] != "-C"
        {
            words.remove(index);
        }
        words.join(" ")
    }
}

fn words_of(remedy: &Remedy) -> Vec<&str> {
    match remedy {
        Remedy::Approve { reference } | Remedy::ApproveAgain { reference } => {
            vec!["approvals", "approve", reference]
        }
        Remedy::Reject { reference } => vec!["approvals", "reject", reference],
        Remedy::Withdraw { reference } => vec!["approvals", "reject", reference, "--amend"],
        Remedy::Lift { reference } => vec!["approvals", "approve", reference, "--amend"],
        Remedy::ShowApproval { reference } => vec!["approvals", "show", reference],
        Remedy::Resolve { run, decision } => on_decision("resolve", decision, &["--run", run]),
        Remedy::ShowDecision { run, decision } => on_decision("show", decision, &["--run", run]),
        Remedy::Countersign {
            run,
            decision,
            is_waived,
            text,
        } => {
            if *is_waived {
                on_decision("waive", decision, &["--run", run, "--reason", text])
            } else {
                on_decision("resolve", decision, &["--run", run, "--resolution", text])
            }
        }
        Remedy::Resume { run } => vec!["cockpit", "resume", run],
        Remedy::Restore { run, stage } => vec!["cockpit", "restore", run, stage],
        Remedy::Undo { run, stage } => vec!["cockpit", "undo", run, stage],
        Remedy::ShowRun { run } => vec!["runs", "show", run],
        Remedy::Reopen { run, task } if task.starts_with('-') => {
            vec!["cockpit", "reopen", run, "--", task]
        }
        Remedy::Reopen { run, task } => vec!["cockpit", "reopen", run, task],
        Remedy::InstallHook { agent } => vec!["hook", "install", agent],
        Remedy::HookLog => vec!["hook", "log", "--since", "1d"],
        Remedy::UndoCall { reference } => vec!["undo", reference],
        Remedy::Init => vec!["init"],
        Remedy::Doctor => vec!["doctor"],
        Remedy::Watch => vec!["review", "--watch"],
        Remedy::Review => vec!["review"],
        Remedy::ListApprovals => vec!["approvals", "list"],
        Remedy::ListDecisions => vec!["decisions", "list"],
        Remedy::ListOperators => vec!["operators", "list"],
        Remedy::ListRuns => vec!["runs", "list", "--all"],
        Remedy::AddOperator => vec!["operators", "add", "NAME"],
        Remedy::AuditLog => vec!["audit", "log"],
        Remedy::Verify => vec!["audit", "verify"],
    }
}

/// A stored id that looks like an option goes last, behind `--`.
fn on_decision<'a>(verb: &'a str, id: &'a str, options: &[&'a str]) -> Vec<&'a str> {
    if id.starts_with('-') {
        [&["decisions", verb], options, &["--", id]].concat()
    } else {
        [&["decisions", verb, id], options].concat()
    }
}

impl Serialize for CommandLine {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.to_text(None))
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
        if !all.contains(id) {
            return id;
        }
        [start, stamp.trim_end_matches('-')]
            .into_iter()
            .find(is_unique)
            .unwrap_or(id)
    }
}
