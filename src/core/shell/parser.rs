//! Parsing within limits. They count work and not time, so that a slow machine gives the verdict
//! that a fast one does.

use std::cell::Cell;
use std::ops::ControlFlow;

use regex_lite::Regex;
use tree_sitter::{ParseOptions, ParseState, Parser, Tree};

/// The parser goes back over some text again and again, so what it is fed counts.
const MAX_FED_BYTES: usize = 48 << 20;
const PIECE: usize = 256;
/// The limit on the parser's progress reports, of which it makes one every hundred steps.
const MAX_REPORTS: usize = 40_000;

pub(super) struct BoundedParser {
    parser: Parser,
    fed: usize,
    reports: usize,
}

impl BoundedParser {
    pub fn new() -> Self {
        let mut parser = Parser::new();
        parser
            .set_language(&tree_sitter_bash::LANGUAGE.into())
            .expect("the grammar is built for this parser");
        Self {
            parser,
            fed: 0,
            reports: 0,
        }
    }

    /// `None` once all that it has been given passes a limit.
    pub fn parse(&mut self, source: &str) -> Option<Tree> {
        let fed = Cell::from_mut(&mut self.fed);
        let mut feed = |at: usize, _| {
            let rest = match source.as_bytes().get(at..) {
                Some(rest) if fed.get() <= MAX_FED_BYTES => rest,
                _ => &[],
            };
            let piece = &rest[..rest.len().min(PIECE)];
            fed.set(fed.get() + piece.len());
            piece
        };
        let mut report = |_: &ParseState| {
            self.reports += 1;
            if self.reports <= MAX_REPORTS {
                ControlFlow::Continue(())
            } else {
                ControlFlow::Break(())
            }
        };
        let options = ParseOptions::new().progress_callback(&mut report);
        let tree = self
            .parser
            .parse_with_options(&mut feed, None, Some(options));
        if self.fed <= MAX_FED_BYTES {
            tree
        } else {
            None
        }
    }
}

/// Stands, after a `<`, for the `<<<` of a here-string.
pub(super) const HERE_STRING: char = '\u{e001}';

/// The same script without the valid forms that the grammar stumbles over, if it has any.
pub(super) fn respell(source: &str) -> Option<String> {
    let mut text = source.to_owned();
    for (awkward, plain) in [
        (" \\( ", " '(' "),
        (" \\) ", " ')' "),
        ("<>", ">"),
        ("10#$", "$"),
    ] {
        text = text.replace(awkward, plain);
    }
    for (awkward, plain) in [
        (r"<<< *", format!("< {HERE_STRING}")),
        (r"\n\\([a-z])", "\n$1".to_owned()),
    ] {
        text = Regex::new(awkward)
            .ok()?
            .replace_all(&text, plain)
            .into_owned();
    }
    (text != source).then_some(text)
}
