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

#[derive(Debug, PartialEq)]
pub(super) struct ScreenRow {
    pub text: String,
    /// It goes on from the row before, with no line break between them.
    pub is_continued: bool,
}

/// One line, as rows of at most this many columns.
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
        let mut letters = word.chars().filter(|c| c.is_alphabetic());
        let looks_latin = word.contains(|c: char| c.is_ascii_alphabetic())
            || letters.all(|c| LIKE_LATIN.contains(c));
        for c in word.chars() {
            match c {
                '\t' => spelt.push(TAB),
                _ if could_pass_for_another(c, looks_latin) => {
                    spelt += &format!("{OPEN}{}{CLOSE}", c.escape_default())
                }
                _ => spelt.push(c),
            }
        }
    }
    spelt
}

fn could_pass_for_another(c: char, is_in_latin_word: bool) -> bool {
    match c {
        ' '..='~' => false,
        SPACE | TAB | OPEN | CLOSE => true,
        // Marks that look like quotes, accents that combine, and the Greek question mark.
        '\u{b4}' | '\u{2b0}'..='\u{36f}' | '\u{374}' | '\u{37e}' | '\u{384}' => true,
        // The dashes, quotes and slashes of typesetting.
        '\u{2010}'..='\u{2024}'
        | '\u{2032}'..='\u{204e}'
        | '\u{2212}'..='\u{2223}'
        | '\u{2236}' => true,
        // Symbols and numerals in the shape of letters, and ASCII in other widths and styles.
        '\u{2100}'..='\u{218f}'
        | '\u{fe50}'..='\u{fe6f}'
        | '\u{ff01}'..='\u{ff5e}'
        | '\u{1d400}'..='\u{1d7ff}' => true,
        // Other alphabets, up to the scripts of East Asia.
        '\u{180}'..='\u{1dff}' if is_in_latin_word => true,
        _ => c.is_whitespace() || is_unsafe(c),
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
        assert_eq!(spell("echo привет 漢字 é"), "echo привет 漢字 é");
        for alike in [
            "\u{2b9}",
            "\u{441}\u{43e}\u{440}\u{443}",
            "\u{212a}ey",
            "l\u{585}g",
            "\u{2013}help",
            "\u{ff0f}",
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
