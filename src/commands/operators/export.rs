//! `operators export`

use schemars::JsonSchema;
use serde::Serialize;

use crate::commands::context::Context;
use crate::core::desk::enrolment;
use crate::core::rstack::run::Snapshot;
use crate::ui::{Page, Reply, Result, Tone, View};

#[derive(Serialize, JsonSchema)]
pub struct Exported {
    /// The text of the file.
    allowed_signers: String,
}

pub fn run(context: &Context) -> Result<Reply> {
    let project = context.project()?;
    let file = enrolment::export(&Snapshot::new(&project))?;
    context.warn(&project, &file.problems);
    Ok(Reply::new(Exported {
        allowed_signers: file.value,
    }))
}

impl View for Exported {
    fn render(&self, page: &mut Page) {
        for line in self.allowed_signers.lines() {
            page.unwrapped(0, Tone::Plain, line);
        }
    }
}
