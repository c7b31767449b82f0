//! Reading whole files. A missing file is `None`; anything else that goes wrong is an error.

use std::fs::File;
use std::io::{self, ErrorKind, Read};

use encoding_rs::{Encoding, UTF_8};
use serde::de::DeserializeOwned;
use serde_json::Value;
use serde_json::value::RawValue;

use super::problem::Problems;
use super::toml_mistake;
use super::{ProblemKind, ProjectPath, edit, json};
use crate::core::base::digest::{self, Digest};
use crate::core::base::error::{Error, Fault, Result, SizeLimit};
use crate::platform;

const MAX_FILE_MIB: u64 = 64;

/// The array in a JSON file.
#[derive(Debug, Default)]
pub struct List {
    pub elements: Vec<Element>,
    /// The file holds something other than the array.
    pub misshapen: bool,
    pub problems: Problems,
}

#[derive(Debug)]
pub struct Element {
    pub line: usize,
    pub value: Value,
}

impl ProjectPath {
    /// The open file and its length.
    pub fn open(&self) -> Result<Option<(File, u64)>> {
        let file = match platform::open_to_read(self.as_path()) {
            Ok(file) => file,
            Err(error) if is_absent(&error) => return Ok(None),
            Err(error) => return Err(self.io_error("read", error)),
        };
        let metadata = file
            .metadata()
            .map_err(|error| self.io_error("read", error))?;
        if !metadata.is_file() {
            return Err(self.error(None, Fault::NotAFile));
        }
        Ok(Some((file, metadata.len())))
    }

    pub fn sha256(&self) -> Result<Option<Digest>> {
        let Some((file, length)) = self.open()? else {
            return Ok(None);
        };
        let (_, digest) = digest::copy(file.take(length), io::sink())
            .map_err(|error| self.io_error("read", error))?;
        Ok(Some(digest))
    }

    pub fn with_text<T>(&self, read: impl FnOnce(&str) -> Result<T>) -> Result<Option<T>> {
        let Some((file, length)) = self.open()? else {
            return Ok(None);
        };
        if length > MAX_FILE_MIB << 20 {
            return Err(self.error(None, Fault::TooLarge(SizeLimit::File(MAX_FILE_MIB))));
        }
        let bytes = platform::read_start(&file, length as usize)
            .map_err(|error| self.io_error("read", error))?;
        self.refuse_byte_order_mark(&bytes)?;
        let (text, encoding, malformed) = UTF_8.decode(&bytes);
        if malformed {
            let line = text.find('\u{fffd}').map(|at| line_at(&text, at));
            return Err(self.error(line, Fault::Encoding(encoding.name())));
        }
        read(&text).map(Some)
    }

    pub fn text(&self) -> Result<Option<String>> {
        self.with_text(|text| Ok(text.to_owned()))
    }

    pub fn read_json<T: DeserializeOwned>(&self) -> Result<Option<T>> {
        self.with_text(|text| self.parse(text))
    }

    /// The array that is the whole file or, given a `key`, stands under it.
    pub fn read_list(&self, key: Option<&str>) -> Result<List> {
        let Some(value) = self.with_text(|text| self.elements(text, key))? else {
            return Ok(List::default());
        };
        let mut problems = Problems::default();
        if value.is_none() {
            let what = key.map_or("the top level".to_owned(), |key| format!("`{key}`"));
            problems.add(self.problem(
                ProblemKind::Misshapen,
                Some(1),
                format!("{what} is not an array"),
            ));
        }
        Ok(List {
            misshapen: value.is_none(),
            elements: value.unwrap_or_default(),
            problems,
        })
    }

    /// `None` if the text holds no such array.
    fn elements(&self, text: &str, key: Option<&str>) -> Result<Option<Vec<Element>>> {
        let whole: Value = self.parse(text)?;
        let text = json::mend_surrogates(text);
        let (values, array) = match (whole, key) {
            (Value::Array(values), _) => (values, &*text),
            (Value::Object(mut fields), Some(key)) => {
                match (fields.swap_remove(key), edit::member(&text, key)) {
                    (Some(Value::Array(values)), Some(array)) => (values, array),
                    _ => return Ok(None),
                }
            }
            _ => return Ok(None),
        };
        if values.len() > json::MAX_ELEMENTS {
            let limit = SizeLimit::Elements(json::MAX_ELEMENTS);
            return Err(self.error(None, Fault::TooLarge(limit)));
        }
        let spans: Vec<&RawValue> =
            serde_json::from_str(array).map_err(|error| self.json_error(&text, error))?;
        let mut elements = Vec::with_capacity(values.len());
        let mut line = 1;
        let mut counted = 0;
        for (value, span) in values.into_iter().zip(spans) {
            let start = json::offset(&text, span.get());
            line += line_at(&text[counted..], start - counted) - 1;
            counted = start;
            elements.push(Element { line, value });
        }
        Ok(Some(elements))
    }

    /// Parse text that was read from this file.
    pub fn parse<T: DeserializeOwned>(&self, text: &str) -> Result<T> {
        json::parse(text).map_err(|error| self.json_error(text, error))
    }

    /// `examples` show how each setting is written, for the message about a mistake in it.
    pub fn parse_toml<T: DeserializeOwned>(&self, text: &str, examples: &[&str]) -> Result<T> {
        toml::from_str(text).map_err(|error| {
            let message = toml_mistake::describe(&error, text, examples);
            match error.span() {
                Some(span) => self.damaged_at(text, span.start, message),
                None => self.damaged(None, message),
            }
        })
    }

    /// The error for a mistake at this offset in the file's text.
    pub fn damaged_at(&self, text: &str, offset: usize, mistake: impl Into<String>) -> Error {
        self.damaged(Some(line_at(text, offset.min(text.len()))), mistake.into())
    }

    pub(super) fn json_error(&self, text: &str, error: serde_json::Error) -> Error {
        let line = Some(error.line().max(1));
        if json::depth(text) > json::MAX_DEPTH {
            return self.error(line, Fault::TooLarge(SizeLimit::Depth(json::MAX_DEPTH)));
        }
        match json::excess(text) {
            Some(limit) => self.error(None, Fault::TooLarge(limit)),
            None => self.error(line, Fault::Json(error)),
        }
    }

    /// RStack cannot parse a JSON file that starts with a byte-order mark. If we went by such a file, we could call a
    /// gate open that RStack keeps shut.
    pub(super) fn refuse_byte_order_mark(&self, start: &[u8]) -> Result<()> {
        let is_json = self
            .as_path()
            .extension()
            .is_some_and(|extension| extension == "json" || extension == "jsonl");
        if Encoding::for_bom(start).is_some() && is_json && self.is_state() && !self.is_ours() {
            return Err(self.error(Some(1), Fault::ByteOrderMark));
        }
        Ok(())
    }
}

fn is_absent(error: &io::Error) -> bool {
    use ErrorKind::{InvalidFilename, InvalidInput, NotADirectory, NotFound};
    matches!(
        error.kind(),
        NotFound | NotADirectory | InvalidFilename | InvalidInput
    )
}

fn line_at(text: &str, offset: usize) -> usize {
    1 + memchr::memchr_iter(b'\n', &text.as_bytes()[..offset]).count()
}
