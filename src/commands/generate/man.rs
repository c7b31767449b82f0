//! `man`

use std::io;
use std::path::PathBuf;

use clap::Command;
use clap_mangen::Man;
use clap_mangen::roff::{Roff, bold, roman};

use crate::commands::environment::VARIABLES;
use crate::commands::{cli, examples};
use crate::ui::{EXIT_CODES, Reply, Result};

/// Write a man page for each command
///
/// Pages of the same names in the folder are replaced.
#[derive(clap::Args)]
#[command(after_help = examples(&["man ~/.local/share/man/man1"]))]
pub struct Args {
    /// Where to write them
    #[arg(value_name = "DIR", value_hint = clap::ValueHint::DirPath)]
    folder: PathBuf,
}

pub fn run(args: Args) -> Result<Reply> {
    let mut root = cli().disable_help_subcommand(true);
    root.build();
    let mut pending = vec![&root];
    let mut pages = Vec::new();
    while let Some(command) = pending.pop() {
        let man = Man::new(command.clone())
            .source(concat!("rstackctl ", env!("CARGO_PKG_VERSION")))
            .manual("rstackctl manual");
        pages.push((
            man.get_filename(),
            render(&man, command).expect("writing to memory cannot fail"),
        ));
        pending.extend(command.get_subcommands());
    }
    pages.sort();
    super::write(&args.folder, pages)
}

fn render(man: &Man, command: &Command) -> io::Result<String> {
    let mut page = Vec::new();
    man.render_title(&mut page)?;
    man.render_name_section(&mut page)?;
    // The generated synopsis leaves out the names of values; the usage line of --help has them.
    let usage = command.clone().render_usage().to_string();
    Roff::new()
        .control("SH", ["SYNOPSIS"])
        .text([roman(usage.trim_start_matches("Usage: "))])
        .to_writer(&mut page)?;
    man.render_description_section(&mut page)?;
    man.render_options_section(&mut page)?;
    if command.has_subcommands() {
        man.render_subcommands_section(&mut page)?;
    }

    let mut roff = Roff::new();
    roff.control("SH", ["EXAMPLES"]).control("nf", []);
    for example in command
        .get_after_help()
        .map(ToString::to_string)
        .unwrap_or_default()
        .lines()
        .skip(1)
    {
        roff.text([roman(example.trim())]);
    }
    roff.control("fi", []).control("SH", ["ENVIRONMENT"]);
    for (name, meaning) in VARIABLES {
        roff.control("TP", [])
            .text([bold(name)])
            .text([roman(meaning)]);
    }
    roff.control("SH", ["EXIT STATUS"]);
    for (code, meaning) in EXIT_CODES {
        roff.control("TP", [])
            .text([bold(code.to_string())])
            .text([roman(meaning)]);
    }
    roff.to_writer(&mut page)?;

    // Each section brings the same two lines of preamble, which are needed once.
    let page = String::from_utf8_lossy(&page);
    let preamble: String = page.split_inclusive('\n').take(2).collect();
    Ok(preamble.clone() + &page.replace(&preamble, ""))
}
