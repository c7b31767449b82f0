//! Drawing a command so that no two look alike, at any width.
//!
//! Each of its lines starts a row. A row that only carries a line on says so, a space that ends a
//! row is drawn, and a character that could pass for another is spelt out between brackets.

use textwrap::core::display_width;

use super::text::is_unsafe;

const SPACE: char = '␣';
const TAB: char = '⇥';
const OPEN: char = '⟨';
const CLOSE: char = '⟩';
/// The Cyrillic, Greek and Armenian letters that pass for Latin ones.
const LIKE_LATIN: &str = "аеіјорсѕухһԁԛԝӏАВЕІЈКМНОРСЅТУХανορυΑΒΕΖΗΙΚΜΝΟΡΤΥΧհոսօ";

/// Common symbols that look like nothing in ASCII.
const PLAIN_SYMBOLS: &str = "£¥€§©®°±µ←↑→↓✓✔✗✘⚠★";

#[derive(Debug, PartialEq)]
pub(super) struct ScreenRow {
    pub text: String,
    /// The row continues the previous row, with no line break between them.
    pub is_continued: bool,
}

/// Wrap one line into rows of at most `width` columns.
pub(super) fn rows(line: &str, width: usize) -> Vec<ScreenRow> {
    let mut rows = Vec::new();
    let mut row = String::new();
    let mut columns = 0;
    for word in spell(line).split_inclusive(' ') {
        // A word that would fit a row of its own is kept whole.
        let mut wanted = Some(display_width(word)).filter(|wanted| *wanted <= width);
        for c in word.chars() {
            let own = display_width(c.encode_utf8(&mut [0; 4]));
            if columns > 0 && columns + wanted.take().unwrap_or(own) > width {
                rows.push(std::mem::take(&mut row));
                columns = 0;
            }
            wanted = None;
            row.push(c);
            columns += own;
        }
    }
    rows.push(row);

    let mut drawn = Vec::new();
    for mut text in rows {
        if text.ends_with(' ') {
            text.pop();
            text.push(SPACE);
        }
        drawn.push(ScreenRow {
            text,
            is_continued: !drawn.is_empty(),
        });
    }
    drawn
}

fn spell(line: &str) -> String {
    let mut spelt = String::new();
    for word in line.split_inclusive(|c: char| c.is_ascii() && !c.is_ascii_alphabetic()) {
        let is_foreign = !word.is_ascii() && is_in_another_alphabet(word);
        for c in word.chars() {
            match c {
                '\t' => spelt.push(TAB),
                _ if could_pass_for_another(c, is_foreign) => {
                    spelt += &format!("{OPEN}{}{CLOSE}", c.escape_default())
                }
                _ => spelt.push(c),
            }
        }
    }
    spelt
}

/// Whether a word is clearly in another alphabet. A single letter, even repeated, may look like a
/// quote or a bar.
fn is_in_another_alphabet(word: &str) -> bool {
    let letters: Vec<_> = word.chars().filter(|c| c.is_alphabetic()).collect();
    !letters.iter().any(char::is_ascii)
        && letters.iter().any(|c| !LIKE_LATIN.contains(*c))
        && letters.iter().any(|c| *c != letters[0])
}

/// There are too many look-alikes to list, so this lists what is none.
fn could_pass_for_another(c: char, is_in_foreign_word: bool) -> bool {
    let columns = || display_width(c.encode_utf8(&mut [0; 4]));
    match c {
        ' '..='~' => false,
        _ if c.is_whitespace() || is_unsafe(c) => true,
        // Latin letters with accents.
        'À'..='ž' | '\u{1e00}'..='\u{1eff}' => "×ıĲĳĸŉ".contains(c),
        // Other alphabets, with their own accents.
        '\u{386}'..='\u{1cff}' | '\u{1f00}'..='\u{1fff}' => {
            !(is_in_foreign_word && (c.is_alphabetic() || columns() == 0))
        }
        // Wide forms of ASCII, and of our own brackets.
        '\u{2329}' | '\u{232a}' | '\u{3008}' | '\u{3009}' | '\u{fe10}'..='\u{ff60}' => true,
        // What takes two columns is East Asian, or an emoji.
        _ => columns() != 2 && !PLAIN_SYMBOLS.contains(c),
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::seeded::seeded;

    /// The line that a reader takes these rows for.
    fn read_back(rows: &[ScreenRow]) -> String {
        let mut line: String = rows
            .iter()
            .map(|row| row.text.trim_end().replace(SPACE, " ").replace(TAB, "\t"))
            .collect();
        for c in ['\u{a0}', '\r', '\u{200b}', SPACE, TAB, OPEN] {
            line = line.replace(
                &format!("{OPEN}{}{CLOSE}", c.escape_default()),
                &c.to_string(),
            );
        }
        line
    }

    #[test]
    fn a_wrap_shows_whether_it_fell_on_a_space() {
        let texts = |line| Vec::from_iter(rows(line, 10).into_iter().map(|row| row.text));
        assert_eq!(texts("rm -r tmp/ home"), ["rm -r␣", "tmp/ home"]);
        assert_eq!(texts("rm tmp/home/old"), ["rm tmp/hom", "e/old"]);
        assert_eq!(
            spell("ls\u{a0}# rm \u{430}pp"),
            r"ls⟨\u{a0}⟩# rm ⟨\u{430}⟩pp"
        );
        let plain = "echo привет नमस्ते 漢字 é Việt → 🎉";
        assert_eq!(spell(plain), plain);
        for alike in [
            "\u{2b9}",
            "\u{441}\u{43e}\u{440}\u{443}",
            "\u{212a}ey",
            "l\u{585}g",
            "\u{2013}help",
            "\u{ff0f}",
            "\u{a78c}",
            "\u{5d9}\u{5d9}",
            "l\u{131}b",
            "\u{1c0}",
            "\u{29f8}",
            "\u{266f}",
            "\u{20e5}",
            "\u{3008}",
            "\u{1fbd}",
        ] {
            assert!(
                spell(alike).starts_with([OPEN, 'l']) && spell(alike).contains(OPEN),
                "{alike}"
            );
        }
    }

    proptest! {
        #![proptest_config(seeded(2000))]

        #[test]
        fn every_line_can_be_read_back_from_its_rows(
            pieces in prop::collection::vec(prop::sample::select(&[
                " ", "  ", "\t", "\r", "\u{a0}", "\u{200b}", "␣", "⇥", "⟨", "#", "rm", "漢", "\\t",
                "a/very/long/path/that/fits/no/narrow/row/at/all",
            ][..]), 0..40),
            width in 38..120_usize,
        ) {
            let line = pieces.concat();
            let rows = rows(&line, width);
            prop_assert_eq!(read_back(&rows), line);
            prop_assert!(rows.iter().all(|row| display_width(&row.text) <= width));
            prop_assert_eq!(rows.iter().filter(|row| !row.is_continued).count(), 1);
        }
    }
}
