//! JSON Lines files, streamed in constant memory.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom, Write};

use encoding_rs::{Encoding, UTF_8};
use memchr::memmem::Finder;
use serde::de::{DeserializeOwned, IgnoredAny};

use super::problem::Problems;
use super::{Lock, ProblemKind, ProjectPath, json};
use crate::core::base::error::{Fault, Result, SizeLimit};
use crate::platform;

const MAX_LINE_MIB: usize = 16;
const MAX_BAD_LINES: usize = 100_000;
const MAX_HELD_MIB: u64 = 128;
const BLOCK: usize = 128 * 1024;

#[derive(Clone, Copy)]
pub struct Line<'a> {
    /// Counted from 1.
    pub number: usize,
    /// Where the line starts in the file, in bytes.
    pub offset: u64,
    /// As stored, without the line feed.
    raw: &'a [u8],
    /// False for a last line that may still be growing.
    pub terminated: bool,
}

impl<'a> Line<'a> {
    pub fn bytes(self) -> &'a [u8] {
        self.raw.trim_ascii()
    }

    /// `None` unless the line is a JSON object of this shape.
    pub fn parse<T: DeserializeOwned>(self) -> Option<T> {
        let (text, _) = UTF_8.decode_without_bom_handling(self.bytes());
        text.starts_with('{').then(|| json::parse(&text).ok())?
    }
}

impl ProjectPath {
    /// Visit each line that is not blank; `visit` says whether it made sense of it.
    pub fn scan(&self, visit: impl FnMut(Line) -> bool) -> Result<Problems> {
        self.scan_from(0, visit)
    }

    /// As [`Self::scan`], from the line that starts at `offset`. Lines are counted from there.
    pub fn scan_from(&self, offset: u64, visit: impl FnMut(Line) -> bool) -> Result<Problems> {
        self.scan_within(offset, usize::MAX, visit)
    }

    fn scan_within(
        &self,
        offset: u64,
        most_lines: usize,
        mut visit: impl FnMut(Line) -> bool,
    ) -> Result<Problems> {
        let mut first_bad = None;
        let mut bad = 0;
        self.each_line(offset, |line| {
            if line.number > most_lines {
                return Err(self.error(None, Fault::TooLarge(SizeLimit::Lines(most_lines))));
            }
            if !line.bytes().is_empty() && !visit(line) {
                first_bad.get_or_insert(line.number);
                bad += 1;
            }
            if bad > MAX_BAD_LINES {
                return Err(self.error(None, Fault::TooLarge(SizeLimit::BadLines(MAX_BAD_LINES))));
            }
            Ok(())
        })?;
        let mut problems = Problems::default();
        if bad > 0 {
            let others = if bad > 1 {
                format!(", and {} more like it", bad - 1)
            } else {
                String::new()
            };
            let message = format!("skipped a line that is not a readable JSON record{others}");
            problems.add(self.problem(ProblemKind::BadLines, first_bad, message));
        }
        Ok(problems)
    }

    /// Parse each line that contains one of `needles`, or every line if there are none.
    pub fn scan_for<T: DeserializeOwned>(
        &self,
        needles: &[&str],
        mut visit: impl FnMut(T, usize),
    ) -> Result<Problems> {
        self.scan(matching(needles, |record, line| visit(record, line.number)))
    }

    /// As [`Self::scan_for`], for a log whose records are all kept track of, and which therefore
    /// has limits.
    pub fn scan_to_hold<T: DeserializeOwned>(
        &self,
        needles: &[&str],
        visit: impl FnMut(T, Line),
    ) -> Result<Problems> {
        if self
            .open()?
            .is_some_and(|(_, length)| length > MAX_HELD_MIB << 20)
        {
            return Err(self.error(None, Fault::TooLarge(SizeLimit::Log(MAX_HELD_MIB))));
        }
        self.scan_within(0, json::MAX_ELEMENTS, matching(needles, visit))
    }

    /// Fail if lines of UTF-8 could not be added to this file, because of its byte-order mark.
    pub fn check_encoding(&self) -> Result<()> {
        match self.open()? {
            Some((file, _)) => self.length_of_byte_order_mark(&file).map(drop),
            None => Ok(()),
        }
    }

    fn length_of_byte_order_mark(&self, file: &File) -> Result<u64> {
        let mut start = [0; 3];
        let count =
            platform::read_at(file, &mut start, 0).map_err(|error| self.io_error("read", error))?;
        self.refuse_byte_order_mark(&start[..count])?;
        match Encoding::for_bom(&start[..count]) {
            None => Ok(0),
            Some((encoding, length)) if encoding == UTF_8 => Ok(length as u64),
            Some(_) => Err(self.error(Some(1), Fault::Encoding("UTF-8"))),
        }
    }

    /// Whether a whole record in this file contains the text.
    pub fn mentions(&self, text: &str) -> Result<bool> {
        let mut found = false;
        self.scan_for(&[text], |_: IgnoredAny, _| found = true)?;
        Ok(found)
    }

    /// Visit lines from the last to the first, until `find` gives something. Their numbers are
    /// unknown.
    pub fn find_last<T>(&self, mut find: impl FnMut(Line) -> Option<T>) -> Result<Option<T>> {
        let Some((mut file, mut position)) = self.open()? else {
            return Ok(None);
        };
        let mut pending = Vec::new();
        let mut terminated = false;
        loop {
            while let Some(start) = memchr::memrchr(b'\n', &pending)
                .map(|at| at + 1)
                .or((position == 0).then_some(0))
            {
                let raw = pending[start..]
                    .strip_prefix("\u{feff}".as_bytes())
                    .unwrap_or(&pending[start..]);
                let line = Line {
                    number: 0,
                    offset: position + start as u64,
                    raw,
                    terminated,
                };
                let found = if line.bytes().is_empty() {
                    None
                } else {
                    find(line)
                };
                if found.is_some() || start == 0 {
                    return Ok(found);
                }
                pending.truncate(start - 1);
                terminated = true;
            }
            self.check_line_length(pending.len(), None)?;
            let mut block = vec![0; (position as usize).min(pending.len().max(16 * 1024))];
            position -= block.len() as u64;
            let read = file
                .seek(SeekFrom::Start(position))
                .and_then(|_| file.read_exact(&mut block));
            read.map_err(|error| self.io_error("read", error))?;
            block.append(&mut pending);
            pending = block;
        }
    }

    /// Give `visit` the line that starts at `offset` in this open file.
    pub fn line_at<T>(&self, file: &File, offset: u64, visit: impl FnOnce(Line) -> T) -> Result<T> {
        let mut buffer = vec![0; 2048];
        loop {
            let count = platform::read_at(file, &mut buffer, offset)
                .map_err(|error| self.io_error("read", error))?;
            let end = memchr::memchr(b'\n', &buffer[..count]);
            if end.is_some() || count < buffer.len() {
                return Ok(visit(Line {
                    number: 0,
                    offset,
                    raw: &buffer[..end.unwrap_or(count)],
                    terminated: end.is_some(),
                }));
            }
            self.check_line_length(count, None)?;
            buffer.resize(count * 4, 0);
        }
    }

    fn each_line(&self, mut offset: u64, mut visit: impl FnMut(Line) -> Result<()>) -> Result<()> {
        let Some((mut file, length)) = self.open()? else {
            return Ok(());
        };
        offset = offset.max(self.length_of_byte_order_mark(&file)?);
        if offset > 0 {
            file.seek(SeekFrom::Start(offset))
                .map_err(|error| self.io_error("read", error))?;
        }
        let mut buffer = vec![0; BLOCK.min(length as usize + 16)];
        let mut filled = 0;
        let mut number = 1;
        loop {
            if filled == buffer.len() {
                self.check_line_length(filled, Some(number))?;
                buffer.resize(filled * 2, 0);
            }
            let count = file
                .read(&mut buffer[filled..])
                .map_err(|error| self.io_error("read", error))?;
            if count == 0 {
                if filled > 0 {
                    visit(Line {
                        offset,
                        number,
                        raw: &buffer[..filled],
                        terminated: false,
                    })?;
                }
                return Ok(());
            }
            let mut begin = 0;
            for end in
                memchr::memchr_iter(b'\n', &buffer[filled..filled + count]).map(|at| filled + at)
            {
                visit(Line {
                    offset: offset + begin as u64,
                    number,
                    raw: &buffer[begin..end],
                    terminated: true,
                })?;
                begin = end + 1;
                number += 1;
            }
            buffer.copy_within(begin..filled + count, 0);
            filled = filled + count - begin;
            offset += begin as u64;
        }
    }

    pub fn check_line_length(&self, length: usize, line: Option<usize>) -> Result<()> {
        if length >= MAX_LINE_MIB << 20 {
            return Err(self.error(line, Fault::TooLarge(SizeLimit::Line(MAX_LINE_MIB))));
        }
        Ok(())
    }
}

fn matching<T: DeserializeOwned>(
    needles: &[&str],
    mut visit: impl FnMut(T, Line),
) -> impl FnMut(Line) -> bool {
    let finders: Vec<_> = needles.iter().map(Finder::new).collect();
    move |line| {
        let is_wanted =
            finders.is_empty() || finders.iter().any(|finder| finder.find(line.raw).is_some());
        !is_wanted || line.parse().map(|record| visit(record, line)).is_some()
    }
}

impl Lock {
    /// Replace the lines for which `edit` gives new text. Every other line keeps its bytes.
    pub fn rewrite_lines(
        &self,
        mut edit: impl FnMut(Line) -> Result<Option<String>>,
    ) -> Result<()> {
        self.rewrite(|line| {
            Ok(Some(
                edit(line)?.map_or(line.raw.to_vec(), String::into_bytes),
            ))
        })
    }

    pub fn remove_lines(&self, is_unwanted: impl Fn(Line) -> bool) -> Result<()> {
        self.rewrite(|line| Ok((!is_unwanted(line)).then(|| line.raw.to_vec())))
    }

    /// Write each line as `replacement` gives it, or not at all.
    fn rewrite(&self, mut replacement: impl FnMut(Line) -> Result<Option<Vec<u8>>>) -> Result<()> {
        let path = self.target();
        self.replace_with(|file| {
            let mut out = std::io::BufWriter::with_capacity(BLOCK, file);
            let mut write = |bytes: &[u8]| {
                let written = out.write_all(bytes).and_then(|()| out.write_all(b"\n"));
                written.map_err(|error| path.io_error("write", error))
            };
            path.each_line(0, |line| {
                replacement(line)?.map_or(Ok(()), |bytes| write(&bytes))
            })?;
            out.flush().map_err(|error| path.io_error("write", error))
        })
    }
}
