//! The terminal. Results go to stdout; prompts, progress, warnings and hints go to stderr.

mod command_line;
mod error;
mod exact;
mod exit;
mod output;
mod page;
mod pager;
mod progress;
mod prompt;
mod table;
pub mod text;

use std::cell::RefCell;
use std::io::{self, BufWriter, IsTerminal, Write};

use dialoguer::console::Term;
use indexmap::IndexSet;

use self::output::JsonWriter;
use crate::core::base::error::Code;

pub use command_line::{CommandLine, Globals, RunNames};
pub use error::{CommandError, Result};
pub use exit::{EXIT_CODES, exit_code};
pub use output::{Failure, Reply, View, schema_of};
pub use page::{Page, Tone};
pub use prompt::Choice;
pub use table::{Cell, Column, Row};

/// What a pipe holds.
const BUFFER: usize = 64 * 1024;

pub struct Ui {
    pub json: bool,
    /// A person can be asked something.
    pub is_interactive: bool,
    /// Where results go.
    results: Stream,
    /// Every warning so far, each once.
    warnings: RefCell<IndexSet<String>>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Stream {
    Out,
    Err,
}

impl Ui {
    pub fn new(json: bool) -> Self {
        Self {
            json,
            results: Stream::Out,
            is_interactive: io::stdin().is_terminal() && io::stderr().is_terminal(),
            warnings: RefCell::default(),
        }
    }

    /// For a command whose stdout belongs to another program.
    pub fn on_stderr(json: bool) -> Self {
        Self {
            results: Stream::Err,
            ..Self::new(json)
        }
    }

    /// An empty page that fits the stream it is for.
    pub fn page<'n>(&self, stream: Stream, names: &'n RunNames) -> Page<'n> {
        let columns = std::env::var("COLUMNS")
            .ok()
            .and_then(|columns| columns.parse().ok())
            .filter(|columns| *columns > 0);
        let measured = stream.is_terminal().then(|| {
            stream
                .term()
                .size_checked()
                .map(|(_, width)| usize::from(width))
                .or(columns)
                .unwrap_or(80)
        });
        Page::new(measured.or(columns), stream.is_terminal(), names)
    }

    /// Write a page. This says whether anyone is still reading: a closed pipe is no error.
    pub fn print(&self, stream: Stream, page: &Page) -> Result<bool> {
        if page.allows_pager() && self.is_interactive && pager::show(stream, page.as_str()) {
            return Ok(true);
        }
        stream.write(page.as_str())
    }

    /// Write a command's result, as a page or as one JSON object.
    pub fn reply(
        &self,
        reply: &Reply,
        failure: Option<&Failure>,
        names: &RunNames,
        on_one_line: bool,
    ) -> Result<bool> {
        if self.json {
            return self.results.write_with(|out| {
                reply.write_json(
                    JsonWriter { out, on_one_line },
                    &self.warnings.borrow(),
                    failure,
                )
            });
        }
        let mut page = self.page(self.results, names);
        let mut aside = self.page(Stream::Err, names);
        reply.render(&mut page, &mut aside);
        let is_read = self.print(self.results, &page)?;
        if let Some(failure) = failure {
            failure.render(&mut aside);
        }
        let _ = Stream::Err.write(aside.as_str());
        Ok(is_read)
    }

    pub fn warn(&self, message: String) {
        if self.warnings.borrow().contains(&message) {
            return;
        }
        if !self.json || self.is_interactive {
            let names = RunNames::default();
            let mut page = self.page(Stream::Err, &names);
            page.labelled(Tone::Warning, "warning", &message);
            let _ = Stream::Err.write(page.as_str());
        }
        self.warnings.borrow_mut().insert(message);
    }

    /// Start afresh for the next drawing of something that is being watched.
    pub fn forget_warnings(&self) {
        self.warnings.borrow_mut().clear();
    }

    /// Clear the screen for the next drawing of something that is being watched, and warn again.
    pub fn clear(&self) {
        let _ = Term::stdout().clear_screen();
        for warning in self.warnings.take() {
            self.warn(warning);
        }
    }
}

impl Stream {
    pub fn is_terminal(self) -> bool {
        if self == Self::Out {
            io::stdout().is_terminal()
        } else {
            io::stderr().is_terminal()
        }
    }

    pub fn height(self) -> Option<usize> {
        self.term()
            .size_checked()
            .map(|(height, _)| usize::from(height))
    }

    /// Styles are dropped here, in one place, unless the stream wants colour.
    pub fn write(self, text: &str) -> Result<bool> {
        self.write_with(|out| self.write_styled(out, text))
    }

    fn write_with(self, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<bool> {
        let stream: Box<dyn Write> = match self {
            Self::Out => Box::new(io::stdout()),
            Self::Err => Box::new(io::stderr()),
        };
        let mut out = BufWriter::with_capacity(BUFFER, stream);
        match write(&mut out).and_then(|()| out.flush()) {
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(false),
            Err(error) => Err(CommandError::new(
                Code::Io,
                format!("cannot write the output: {error}"),
            )
            .hint("check where it is being sent")),
            Ok(()) => Ok(true),
        }
    }

    /// Where the stream is a file, put what was written on the disk.
    pub fn sync(self) {
        if self == Self::Out {
            crate::platform::sync_stdout();
        }
    }

    fn write_styled(self, out: &mut dyn Write, text: &str) -> io::Result<()> {
        let choice = if self == Self::Out {
            anstream::AutoStream::choice(&io::stdout())
        } else {
            anstream::AutoStream::choice(&io::stderr())
        };
        if choice == anstream::ColorChoice::Never && text.contains('\x1b') {
            write!(out, "{}", anstream::adapter::strip_str(text))
        } else {
            out.write_all(text.as_bytes())
        }
    }

    fn term(self) -> Term {
        if self == Self::Out {
            Term::stdout()
        } else {
            Term::stderr()
        }
    }
}
