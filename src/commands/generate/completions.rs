//! `completions`

use clap_complete::Shell;
use clap_complete::env::Shells;
use schemars::JsonSchema;
use serde::Serialize;

use crate::commands::{cli, complete, examples};
use crate::ui::{Page, Reply, Result, View};

const NAME: &str = "rstackctl";

/// Print a shell's completion script
///
/// The plain script completes commands and options. With --live, it asks rstackctl each time, and
/// so completes run ids, refs, decisions and stages too; load that one from your shell's
/// start-up file.
#[derive(clap::Args)]
#[command(after_help = examples(&[
    "completions bash --live",
    "completions zsh > ~/.zfunc/_rstackctl",
]))]
pub struct Args {
    /// The shell
    shell: Shell,

    /// Complete from the project as well
    #[arg(long)]
    live: bool,
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Script")]
pub struct CompletionScript {
    script: String,
}

pub fn run(args: Args) -> Result<Reply> {
    let mut script = Vec::new();
    let shells = Shells::builtins();
    match shells.completer(&args.shell.to_string()) {
        Some(shell) if args.live => shell
            .write_registration(complete::VARIABLE, NAME, NAME, NAME, &mut script)
            .expect("writing to memory cannot fail"),
        _ => clap_complete::generate(args.shell, &mut cli(), NAME, &mut script),
    }
    Ok(Reply::new(CompletionScript {
        script: String::from_utf8_lossy(&script).into_owned(),
    }))
}

impl View for CompletionScript {
    fn render(&self, page: &mut Page) {
        page.verbatim(&self.script);
    }
}
