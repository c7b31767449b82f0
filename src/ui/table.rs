//! Tables that fit the screen without cutting anything that has to be typed.
//!
//! When a table is too wide, runs get their short names, optional columns go, and prose wraps. If
//! that is not enough, each row becomes a list of fields. Piped, a row is one line of any length.

use comfy_table::{
    Attribute, Color, ColumnConstraint, ContentArrangement, LineStyle, Width, presets,
};
use serde::Serialize;
use textwrap::core::display_width;

use super::page::wrapping;
use super::text::defuse;
use super::{CommandLine, Page, Tone};
use crate::core::js;
use crate::core::store::json;

const GAP: usize = 2;
/// Drawn between rows, so that each one's notes can take its place. No defused text holds it.
const ROW_END: char = '\u{1}';
const DIFF_LINES: usize = 6;
/// Prose narrower than this is not worth reading.
const NARROWEST_PROSE: usize = 18;
const LONGEST_WORD: usize = 44;

pub struct Table {
    columns: Vec<Column>,
    rows: Vec<Row>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Column {
    /// Never wrapped or cut.
    Whole(&'static str),
    /// Left out when there is no room.
    Optional(&'static str),
    Prose(&'static str),
    /// Run ids, which may be shortened to a part that still names the run.
    Run,
}

#[derive(Clone, Default)]
pub struct Cell {
    text: String,
    tone: Tone,
}

/// One row, and what is written beneath it.
#[derive(Default)]
pub struct Row {
    cells: Vec<Cell>,
    notes: Vec<String>,
    diff: Option<String>,
    command: Option<CommandLine>,
}

impl Table {
    pub fn new(columns: impl IntoIterator<Item = Column>) -> Self {
        Self {
            columns: columns.into_iter().collect(),
            rows: Vec::new(),
        }
    }

    pub fn add(&mut self, row: Row) {
        self.rows.push(row);
    }

    pub(super) fn draw(mut self, page: &mut Page) {
        let Some(limit) = page.width else {
            return self.draw_grid(page);
        };
        let is_optional = |column: &Column| matches!(column, Column::Optional(_));
        if total(&self.widths()) > limit {
            let runs = self
                .columns
                .iter()
                .position(|column| *column == Column::Run);
            for cell in self
                .rows
                .iter_mut()
                .filter_map(|row| row.cells.get_mut(runs?))
            {
                cell.text = page.names.short(&cell.text).to_owned();
            }
        }
        while let Some(last) = self
            .columns
            .iter()
            .rposition(is_optional)
            .filter(|_| total(&self.widths()) > limit)
        {
            self.columns.remove(last);
            for row in &mut self.rows {
                row.cells.remove(last);
            }
        }
        let narrowest: Vec<_> = self
            .widths()
            .into_iter()
            .enumerate()
            .map(|(index, width)| width.min(self.narrowest(index)))
            .collect();
        if total(&narrowest) > limit {
            self.draw_fields(page)
        } else {
            self.draw_grid(page)
        }
    }

    /// How far a column can shrink. Its words stay whole, unless one is too long to be a name.
    fn narrowest(&self, index: usize) -> usize {
        let words = self
            .rows
            .iter()
            .flat_map(|row| row.cells[index].text.split(' '));
        match self.columns[index] {
            Column::Prose(_) => words
                .map(display_width)
                .fold(NARROWEST_PROSE, usize::max)
                .min(LONGEST_WORD),
            _ => usize::MAX,
        }
    }

    fn widths(&self) -> Vec<usize> {
        let widest = |(index, column): (usize, &Column)| {
            self.rows
                .iter()
                .map(|row| display_width(&row.cells[index].text))
                .fold(column.header().len(), usize::max)
        };
        self.columns.iter().enumerate().map(widest).collect()
    }

    fn draw_grid(&self, page: &mut Page) {
        let mut grid = comfy_table::Table::new();
        let style = presets::NOTHING.row_separator(LineStyle::none().fill(ROW_END));
        grid.load_style(if page.is_terminal {
            style.header_separator(LineStyle::none().fill('─'))
        } else {
            style
        })
        .force_no_tty()
        .enforce_styling()
        .style_text_only();
        grid.set_header(
            self.columns
                .iter()
                .map(|column| Tone::Strong.apply(column.header())),
        );
        grid.add_rows(
            self.rows
                .iter()
                .map(|row| row.cells.iter().map(|cell| cell.tone.apply(&cell.text))),
        );
        if let Some(limit) = page.width {
            grid.set_content_arrangement(ContentArrangement::Dynamic)
                .set_width(limit.try_into().unwrap_or(u16::MAX));
        }
        for ((index, column), width) in grid.column_iter_mut().enumerate().zip(self.widths()) {
            let (gap, narrowest) = (
                if index + 1 == self.columns.len() {
                    0
                } else {
                    GAP
                },
                self.narrowest(index),
            );
            column.set_padding((0, gap as u16));
            column.set_constraint(if width <= narrowest {
                ColumnConstraint::ContentWidth
            } else {
                ColumnConstraint::LowerBoundary(Width::Fixed((narrowest + gap) as u16))
            });
        }

        let mut lines = grid.lines();
        for line in lines.by_ref().take(1 + usize::from(page.is_terminal)) {
            page.push(&line);
        }
        for row in &self.rows {
            let own = lines.by_ref().take_while(|line| !line.contains(ROW_END));
            if page.width.is_none() {
                let rest = row
                    .notes
                    .iter()
                    .cloned()
                    .chain(row.command.iter().map(|command| command.spell(None)));
                page.push(&own.chain(rest).collect::<Vec<_>>().join("  "));
            } else {
                for line in own {
                    page.push(&line);
                }
                row.draw_notes(page);
            }
        }
    }

    fn draw_fields(&self, page: &mut Page) {
        for row in &self.rows {
            page.gap();
            for (column, cell) in self.columns.iter().zip(&row.cells) {
                page.toned_field(column.header(), cell.tone, &cell.text);
            }
            row.draw_notes(page);
        }
    }
}

fn total(widths: &[usize]) -> usize {
    widths.iter().sum::<usize>() + GAP * widths.len().saturating_sub(1)
}

impl Row {
    pub fn new(cells: impl IntoIterator<Item = Cell>) -> Self {
        Self {
            cells: cells.into_iter().collect(),
            ..Self::default()
        }
    }

    /// The same row, with one more cell in front if there is one.
    pub fn after(self, first: Option<Cell>) -> Self {
        Self {
            cells: first.into_iter().chain(self.cells).collect(),
            ..self
        }
    }

    pub fn note(mut self, text: Option<impl ToString>) -> Self {
        self.notes.extend(
            text.map(|text| defuse(&text.to_string()).into_owned())
                .filter(|text| !text.is_empty()),
        );
        self
    }

    pub fn diff(self, diff: Option<&str>) -> Self {
        Self {
            diff: diff.map(String::from),
            ..self
        }
    }

    pub fn command(self, command: Option<&CommandLine>) -> Self {
        Self {
            command: command.map(CommandLine::to_read_first),
            ..self
        }
    }

    fn draw_notes(&self, page: &mut Page) {
        let width = page
            .width
            .unwrap_or(usize::MAX)
            .saturating_sub(GAP)
            .max(NARROWEST_PROSE);
        for line in self
            .notes
            .iter()
            .flat_map(|note| textwrap::wrap(note, wrapping(width)))
        {
            page.unwrapped(GAP, Tone::Faint, &line);
        }
        if let Some(diff) = &self.diff {
            let mut changed = diff.split_inclusive('\n').filter(|line| {
                line.starts_with(['+', '-', '(']) && !["--- answered\n", "+++ now\n"].contains(line)
            });
            let start: String = changed
                .by_ref()
                .take(DIFF_LINES)
                .map(|line| format!("{}\n", js::cut(line.trim_end_matches('\n'), 200)))
                .collect();
            page.diff(&start);
            if changed.next().is_some() {
                page.unwrapped(GAP, Tone::Faint, "and more");
            }
        }
        if let Some(command) = &self.command {
            page.command(GAP, command);
        }
    }
}

impl Column {
    fn header(self) -> &'static str {
        match self {
            Self::Whole(header) | Self::Optional(header) | Self::Prose(header) => header,
            Self::Run => "RUN",
        }
    }
}

impl Cell {
    pub fn of(text: impl ToString) -> Self {
        Self {
            text: defuse(&text.to_string()).into_owned(),
            tone: Tone::Plain,
        }
    }

    /// A dash stands for nothing, so that every row has every column.
    pub fn maybe(text: Option<impl ToString>) -> Self {
        Self::of(
            text.map(|text| text.to_string())
                .filter(|text| !text.is_empty())
                .unwrap_or_else(|| "-".to_owned()),
        )
    }

    /// An enum's variant, under the name it has in the JSON.
    pub fn word(variant: &impl Serialize) -> Self {
        Self::of(json::word(variant))
    }

    pub fn toned(self, tone: Tone) -> Self {
        Self { tone, ..self }
    }
}

impl Tone {
    fn apply(self, text: &str) -> comfy_table::Cell {
        let cell = comfy_table::Cell::new(text);
        match self {
            Self::Plain => cell,
            Self::Strong => cell.add_attribute(Attribute::Bold),
            Self::Faint => cell.add_attribute(Attribute::Dim),
            Self::Good => cell.fg(Color::DarkGreen),
            Self::Warning => cell.fg(Color::DarkYellow),
            Self::Bad => cell.fg(Color::DarkRed).add_attribute(Attribute::Bold),
            Self::Command => cell.fg(Color::DarkCyan),
        }
    }
}
