//! What a call is bound to, and the request that asks for it.

use std::collections::BTreeMap;
use std::num::NonZeroU8;
use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize, de};

use super::binding::Binding;
use crate::core::base::digest::Digest;
use crate::core::base::js;
use crate::core::base::store::FormatVersion;
use crate::core::base::time::Time;
use crate::core::base::words;
use crate::core::calls::ToolInput;
use crate::core::calls::ticket::Ticket;
use crate::core::gate::{self, Scene, Stakes};

pub const MAX_TITLE: usize = 200;

/// Two calls are the same if all of this is.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Call {
    /// The project's id and path, or the remote's URL.
    pub place: String,
    /// The folder that the call runs in. On a remote, this and the files are relative to the top of
    /// the checkout.
    pub folder: String,
    pub rule: CallRule,
    #[serde(flatten)]
    pub work: Work,
}

#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "lowercase")]
#[schemars(rename = "CallWork")]
pub enum Work {
    Exec {
        args: Vec<String>,
        commit: Option<String>,
        files: Vec<PinnedFile>,
        /// The tracked files that differ from the commit.
        #[serde(skip_serializing_if = "Vec::is_empty")]
        changes: Vec<PinnedFile>,
        #[serde(skip_serializing_if = "Vec::is_empty")]
        attachments: Vec<Attachment>,
        /// The variables that the call is bound to; null for an unset variable.
        #[serde(skip_serializing_if = "BTreeMap::is_empty")]
        env: BTreeMap<String, Option<String>>,
    },
    Tool {
        agent: String,
        tool: String,
        #[schemars(with = "serde_json::Value")]
        input: ToolInput,
    },
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
pub struct PinnedFile {
    pub path: String,
    pub sha256: Digest,
}

/// A pinned file that the request carries.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Attachment {
    pub path: String,
    pub sha256: Digest,
    pub text: String,
}

/// What the asker says of a call. It cannot change once it is asked, but nothing checks it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct AskersWord {
    pub branch: Option<String>,
    /// The commit's subject.
    pub subject: Option<String>,
    /// The link to the CI job that asks.
    pub job: Option<String>,
    /// The commit at which this title last ran, if the asker has it.
    pub last_ran: Option<String>,
    /// The latest commits since that, as `git log --oneline` has them. One that would be taken back starts with `<`.
    pub commits: Vec<String>,
    pub commit_count: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct CallRule {
    pub name: String,
    /// How many people must approve.
    pub approvals: NonZeroU8,
    /// Whose answers do not count.
    pub not_by: Vec<String>,
    /// How many teams must each give those approvals, if more than one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub teams: Option<u8>,
}

/// The first line of a call log. A request never changes, and each answer names the digest of its
/// exact bytes.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CallRequest {
    pub(super) version: FormatVersion,
    pub call: Call,
    pub(super) nonce: String,
    pub by: String,
    pub reason: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    #[serde(default, skip_serializing_if = "AskersWord::is_empty")]
    pub said: AskersWord,
    /// A request with a title has a place in that title's line.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub ticket: Option<Ticket>,
    /// The program or tool that it is held for.
    pub program: String,
    /// What a tool's call would do, in its rule's words.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub does: String,
    /// The parts of a tool's command that the rules matched.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub matched: Vec<String>,
    /// The work tree had changes that are in no commit.
    pub is_dirty: bool,
    /// Release 0.2.0 noted none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub scene: Option<Scene>,
    /// Whether secrets were masked before the request was stored. Formats 2 and 3 did not mask.
    #[serde(default)]
    pub(super) is_masked: bool,
    /// Binds the request to its secrets, if any were masked.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) binding: Option<Binding>,
    pub asked_at: Time,
    pub expires_at: Time,
}

/// Written by hand, because a derived implementation would parse a tool's whole input to find
/// `kind`.
impl<'de> Deserialize<'de> for Call {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        #[derive(Deserialize)]
        struct Fields {
            place: String,
            folder: String,
            rule: CallRule,
            kind: String,
            #[serde(default)]
            args: Vec<String>,
            commit: Option<String>,
            #[serde(default)]
            files: Vec<PinnedFile>,
            #[serde(default)]
            changes: Vec<PinnedFile>,
            #[serde(default)]
            attachments: Vec<Attachment>,
            #[serde(default)]
            env: BTreeMap<String, Option<String>>,
            agent: Option<String>,
            tool: Option<String>,
            input: Option<ToolInput>,
        }
        let Fields {
            place,
            folder,
            rule,
            kind,
            args,
            commit,
            files,
            changes,
            attachments,
            env,
            agent,
            tool,
            input,
        } = Fields::deserialize(deserializer)?;
        let work = match (kind.as_str(), agent, tool, input) {
            ("exec", ..) => Work::Exec {
                args,
                commit,
                files,
                changes,
                attachments,
                env,
            },
            ("tool", Some(agent), Some(tool), Some(input)) => Work::Tool { agent, tool, input },
            _ => {
                return Err(de::Error::custom(
                    "its call is neither a command nor a tool's",
                ));
            }
        };
        Ok(Self {
            place,
            folder,
            rule,
            work,
        })
    }
}

impl CallRule {
    pub fn new(name: &str, approvals: NonZeroU8, not_by: &[String]) -> Self {
        let mut not_by: Vec<_> = not_by
            .iter()
            .map(|name| js::trim(name).to_owned())
            .collect();
        not_by.sort();
        not_by.dedup();
        Self {
            name: name.to_owned(),
            approvals,
            not_by,
            teams: None,
        }
    }

    /// Require the approvals from each team, if there are several signers files.
    pub fn among(self, signers: &[PathBuf]) -> Self {
        Self {
            teams: u8::try_from(signers.len()).ok().filter(|teams| *teams > 1),
            ..self
        }
    }

    pub fn excludes(&self, name: &str) -> bool {
        self.not_by
            .iter()
            .any(|excluded| gate::is_excluded_by(name, excluded))
    }
}

impl CallRequest {
    pub fn stakes(&self) -> Option<&Stakes> {
        self.scene.as_ref()?.stakes.as_ref()
    }
    /// The checkout, branch and session of a tool's call.
    pub fn whereabouts(&self) -> Option<String> {
        let scene = self.scene.as_ref().filter(|scene| scene.stakes.is_some())?;
        let mut parts = vec![format!(
            "in {}",
            scene.checkout.as_ref().unwrap_or(&self.call.folder)
        )];
        parts.extend(scene.branch.as_ref().map(|branch| format!("on {branch}")));
        parts.extend(
            scene
                .session_id()
                .map(|id| format!("session {}", js::cut(id, 8))),
        );
        Some(parts.join(", "))
    }

    pub fn repository(&self) -> Option<&String> {
        self.scene.as_ref()?.repository.as_ref()
    }

    /// The call's title, or else its rule and program. Logs and notifications get only this, in
    /// case an argument is an unrecognised secret.
    pub fn summary(&self) -> String {
        let brief = |name: &str| {
            js::cut(
                name.split_whitespace()
                    .collect::<Vec<_>>()
                    .join(" ")
                    .as_str(),
                40,
            )
            .to_owned()
        };
        if let Some(title) = &self.title {
            return js::cut(title, MAX_TITLE).to_owned();
        }
        match &self.call.work {
            Work::Exec { args, .. } => format!(
                "Run {}",
                brief(
                    args.first()
                        .and_then(|program| program.rsplit('/').next())
                        .unwrap_or_default()
                )
            ),
            Work::Tool { agent, .. } if self.does.is_empty() => {
                format!("Let {} use {}", brief(agent), brief(&self.program))
            }
            Work::Tool { agent, .. } => {
                format!("Let {} {}", brief(agent), js::cut(&self.does, MAX_TITLE))
            }
        }
    }

    /// The command or, of a tool's call, the parts that it is held for. Unlike the summary, it is for no log or webhook.
    pub fn gist(&self) -> Option<String> {
        let whole = match &self.call.work {
            Work::Exec { args, .. } => {
                Vec::from_iter(args.iter().take(50).map(|word| words::quoted(word))).join(" ")
            }
            Work::Tool { .. } if self.matched.is_empty() => return None,
            Work::Tool { .. } => self.matched.join("; "),
        };
        Some(js::cut(&whole, 150).to_owned())
    }
}

impl AskersWord {
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }
}

impl Work {
    pub fn commit(&self) -> Option<&String> {
        match self {
            Self::Exec { commit, .. } => commit.as_ref(),
            Self::Tool { .. } => None,
        }
    }
    pub fn changes(&self) -> &[PinnedFile] {
        match self {
            Self::Exec { changes, .. } => changes,
            Self::Tool { .. } => &[],
        }
    }

    pub fn attachments(&self) -> &[Attachment] {
        match self {
            Self::Exec { attachments, .. } => attachments,
            Self::Tool { .. } => &[],
        }
    }
}
