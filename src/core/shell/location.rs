//! Where a statement of a script runs, and where it may leave the shell.

use super::{Certainty, Folders, Input, Output, Word};
use std::rc::Rc;
use tree_sitter::Node;

/// Where a statement runs.
#[derive(Clone)]
pub(super) struct Location<'s> {
    pub(super) source: &'s str,
    pub(super) folders: Folders,
    pub(super) input: Input,
    /// The text that stands for a command here, if that is more than its own.
    pub(super) part: Option<Rc<str>>,
    pub(super) output: Output,
    /// The variables that are set for this command alone.
    pub(super) prefix: Vec<(String, Option<String>)>,
}

impl<'s> Location<'s> {
    pub(super) fn text(&self, node: Node) -> &'s str {
        self.source.get(node.byte_range()).unwrap_or_default()
    }

    pub(super) fn at(&self, folders: Folders) -> Self {
        if folders.is_nowhere() {
            self.clone()
        } else {
            Self {
                folders,
                ..self.clone()
            }
        }
    }

    /// `assignment` is written as `NAME=value`.
    pub(super) fn set_for_command(&mut self, assignment: &str, value: Word) {
        let name = assignment.split('=').next().unwrap_or_default();
        self.prefix.push((
            name.to_owned(),
            (value.certainty == Certainty::Literal).then_some(value.text),
        ));
    }

    pub(super) fn unchanged(&self) -> ExitFolders {
        ExitFolders::either(self.folders.clone())
    }
}

/// Where the shell may be after a statement.
pub(super) struct ExitFolders {
    pub(super) success: Folders,
    pub(super) failure: Folders,
}

impl ExitFolders {
    pub(super) fn either(folders: Folders) -> Self {
        Self {
            success: folders.clone(),
            failure: folders,
        }
    }

    pub(super) fn any(self) -> Folders {
        self.success.or(self.failure)
    }
}
