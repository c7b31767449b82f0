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
use super::text::escape_unsafe;
use super::{CommandLine, Page, Tone};
use crate::core::base::js;
use crate::core::base::store::json;

const GAP: usize = 2;
/// Drawn between rows, so that each one's notes can take its place. No defused text holds it.
const ROW_END: char = '\u{1}';
const DIFF_LINES: usize = 6;
/// Prose narrower than this is not worth reading.
const NARROWEST_PROSE: usize = 18;
const LONGEST_WORD: usize = 44;

/// A grid holds all its rows several times over, so a long table is drawn as many.
const ROWS_PER_GRID: usize = 1000;

#[derive(Clone, Copy, PartialEq)]
pub enum Column {
    /// Never wrapped or cut.
    Whole(&'static str),
    /// Left out when there is no room.
    Optional(&'static str),
    Prose(&'static str),
    /// Cut short, so that its row stays on one line.
    Clipped(&'static str),
    /// Run ids, which may be shortened to a part that still names the run.
    Run,
}

#[derive(Clone, Default)]
pub struct Cell {
    text: String,
    tone: Tone,
}

/// One row, and what is written beneath it.
#[derive(Clone, Default)]
pub struct Row {
    cells: Vec<Cell>,
    notes: Vec<String>,
    diff: Option<String>,
    command: Option<CommandLine>,
}

/// A column, and the room that its cells need.
struct Measured {
    column: Column,
    /// Which of a row's cells it shows.
    index: usize,
    widest: String,
    width: usize,
    longest_word: usize,
}

pub(super) fn draw(page: &mut Page, columns: &[Column], mut rows: Vec<Row>) {
    let limit = page.width.unwrap_or(usize::MAX);
    let fits = |measured: &[Measured]| total(measured.iter().map(|own| own.width)) <= limit;
    let mut measured = measure(columns, &rows);
    if !fits(&measured)
        && let Some(index) = columns.iter().position(|column| *column == Column::Run)
    {
        for row in &mut rows {
            row.cells[index].text = page.names.short(&row.cells[index].text).to_owned();
        }
        measured = measure(columns, &rows);
    }
    let is_optional = |own: &Measured| matches!(own.column, Column::Optional(_));
    while !fits(&measured)
        && let Some(last) = measured.iter().rposition(is_optional)
    {
        measured.remove(last);
    }
    if !fits(&measured)
        && columns
            .iter()
            .any(|column| matches!(column, Column::Clipped(_)))
    {
        clip(&measured, &mut rows, limit);
        let kept = Vec::from_iter(measured.iter().map(|own| own.index));
        measured = measure(columns, &rows);
        measured.retain(|own| kept.contains(&own.index));
    }

    if total(measured.iter().map(Measured::narrowest)) > limit {
        return draw_fields(page, &measured, &rows);
    }
    if rows.is_empty() {
        draw_grid(page, &measured, &[], true);
    }
    for (index, some) in rows.chunks(ROWS_PER_GRID).enumerate() {
        // Each grid shares out a screen's width by its own prose, so it needs its own header.
        draw_grid(page, &measured, some, index == 0 || page.width.is_some());
    }
}

/// Share out among the clipped columns the room that the others leave.
fn clip(measured: &[Measured], rows: &mut [Row], limit: usize) {
    let mut clipped = Vec::from_iter(
        measured
            .iter()
            .filter(|own| matches!(own.column, Column::Clipped(_))),
    );
    clipped.sort_by_key(|own| own.width);
    let others = total(measured.iter().map(|own| own.width))
        - clipped.iter().map(|own| own.width).sum::<usize>();
    let mut room = limit.saturating_sub(others);
    for (place, own) in clipped.iter().enumerate() {
        let share = (room / (clipped.len() - place))
            .max(NARROWEST_PROSE)
            .min(own.width);
        room = room.saturating_sub(share);
        for row in rows.iter_mut() {
            let text = &mut row.cells[own.index].text;
            *text = dialoguer::console::truncate_str(text, share, "…").into_owned();
        }
    }
}

fn measure(columns: &[Column], rows: &[Row]) -> Vec<Measured> {
    let mut measured = Vec::new();
    for (index, column) in columns.iter().enumerate() {
        if *column == Column::Run
            && !rows.is_empty()
            && rows
                .iter()
                .all(|row| row.cells[index].text == Cell::maybe(None::<&str>).text)
        {
            continue;
        }
        measured.push(Measured {
            column: *column,
            index,
            widest: column.header().to_owned(),
            width: column.header().len(),
            longest_word: 0,
        });
    }
    for row in rows {
        for own in &mut measured {
            let text = &row.cells[own.index].text;
            let words = text.split(' ').map(display_width);
            own.longest_word = words.fold(own.longest_word, usize::max);
            let width = display_width(text);
            if width > own.width {
                own.width = width;
                own.widest = text.clone();
            }
        }
    }
    measured
}

impl Measured {
    /// The least width of the column. Words stay whole, unless a word is too long to be a name.
    fn narrowest(&self) -> usize {
        match self.column {
            Column::Prose(_) => self
                .longest_word
                .clamp(NARROWEST_PROSE, LONGEST_WORD)
                .min(self.width),
            _ => self.width,
        }
    }
}

fn total(widths: impl Iterator<Item = usize>) -> usize {
    widths
        .map(|width| width + GAP)
        .sum::<usize>()
        .saturating_sub(GAP)
}

fn draw_grid(page: &mut Page, columns: &[Measured], rows: &[Row], has_header: bool) {
    let mut grid = empty_grid(page, columns);
    // The widest cells go first, and are not shown. They line up the grids of a piped table.
    grid.add_row(columns.iter().map(|own| &own.widest));
    for row in rows {
        let cells = columns.iter().map(|own| &row.cells[own.index]);
        grid.add_row(cells.map(|cell| cell.tone.apply(&cell.text)));
    }

    let mut lines = grid.lines();
    for line in lines.by_ref().take(1 + usize::from(page.is_terminal)) {
        if has_header {
            page.push(&line);
        }
    }
    lines.find(|line| line.contains(ROW_END));
    for row in rows {
        let own = lines.by_ref().take_while(|line| !line.contains(ROW_END));
        if page.is_wrapped() {
            for line in own {
                page.push(&line);
            }
            row.draw_notes(page);
        } else {
            let mut parts: Vec<_> = own.chain(row.notes.iter().cloned()).collect();
            parts.extend(row.command.as_ref().map(|command| command.to_text(None)));
            page.push(&parts.join("  "));
        }
    }
}

fn empty_grid(page: &Page, columns: &[Measured]) -> comfy_table::Table {
    let mut style = presets::NOTHING.row_separator(LineStyle::none().fill(ROW_END));
    if page.is_terminal {
        style = style.header_separator(LineStyle::none().fill('─'));
    }
    let mut grid = comfy_table::Table::new();
    grid.load_style(style)
        .force_no_tty()
        .enforce_styling()
        .style_text_only();
    grid.set_header(
        columns
            .iter()
            .map(|own| Tone::Strong.apply(own.column.header())),
    );
    if let Some(limit) = page.width {
        grid.set_content_arrangement(ContentArrangement::Dynamic)
            .set_width(limit.try_into().unwrap_or(u16::MAX));
    }
    for (place, (column, own)) in grid.column_iter_mut().zip(columns).enumerate() {
        let gap = if place + 1 == columns.len() { 0 } else { GAP };
        column.set_padding((0, gap as u16));
        column.set_constraint(if own.narrowest() == own.width {
            ColumnConstraint::ContentWidth
        } else {
            ColumnConstraint::LowerBoundary(Width::Fixed((own.narrowest() + gap) as u16))
        });
    }
    grid
}

fn draw_fields(page: &mut Page, columns: &[Measured], rows: &[Row]) {
    for row in rows {
        page.gap();
        for own in columns {
            let cell = &row.cells[own.index];
            page.toned_field(own.column.header(), cell.tone, &cell.text);
        }
        row.draw_notes(page);
    }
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
            text.map(|text| escape_unsafe(&text.to_string()).into_owned())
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
            command: command.map(CommandLine::with_show_for_approve),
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
            Self::Whole(header)
            | Self::Optional(header)
            | Self::Prose(header)
            | Self::Clipped(header) => header,
            Self::Run => "RUN",
        }
    }
}

impl Cell {
    pub fn plain(text: impl ToString) -> Self {
        Self {
            text: escape_unsafe(&text.to_string()).into_owned(),
            tone: Tone::Plain,
        }
    }

    /// A dash stands for nothing, so that every row has every column.
    pub fn maybe(text: Option<impl ToString>) -> Self {
        Self::plain(
            text.map(|text| text.to_string())
                .filter(|text| !text.is_empty())
                .unwrap_or_else(|| "-".to_owned()),
        )
    }

    /// An enum's variant, under the name it has in the JSON.
    pub fn word(variant: &impl Serialize) -> Self {
        Self::plain(json::word(variant))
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

impl Page<'_> {
    pub fn table(&mut self, columns: &[Column], rows: impl IntoIterator<Item = Row>) {
        draw(self, columns, rows.into_iter().collect());
    }
}
