//! What shows that the person named on an answer really gave it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Proof {
    /// An SSH signature over this very answer verifies.
    Signature,
    /// Our journal has the act behind this very answer, with a checked token.
    Token,
    /// The same, from a person at a terminal in a project with no operators.
    Terminal,
    /// The record says that the Hub checked its shared token. The name is self-declared, and anyone
    /// could write that claim.
    Hub,
    /// Nothing shows who gave the answer.
    None,
}
