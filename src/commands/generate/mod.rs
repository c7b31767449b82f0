//! The commands that write out what is generated from the code: completions, man pages and JSON
//! Schemas.

pub mod completions;
pub mod man;
pub mod schema;

use std::fs;
use std::path::Path;

use schemars::JsonSchema;
use serde::Serialize;

use crate::core::base::error::Code;
use crate::ui::{CommandError, Page, Reply, Result, View, text};

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Written")]
pub struct Generated {
    folder: String,
    files: Vec<String>,
}

fn write(folder: &Path, files: Vec<(String, String)>) -> Result<Reply> {
    let written = fs::create_dir_all(folder).and_then(|()| {
        files
            .iter()
            .try_for_each(|(name, text)| fs::write(folder.join(name), text))
    });
    written.map_err(|error| {
        CommandError::new(
            Code::Io,
            format!("cannot write in {}: {error}", folder.display()),
        )
        .hint("name a folder that you can write in")
    })?;
    Ok(Reply::new(Generated {
        folder: folder.display().to_string(),
        files: files.into_iter().map(|(name, _)| name).collect(),
    }))
}

impl View for Generated {
    fn render(&self, page: &mut Page) {
        page.line(&format!(
            "Wrote {} in {}",
            text::count(self.files.len(), "file"),
            self.folder
        ));
    }
}
