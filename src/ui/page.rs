//! Text for a person. Unsafe characters are escaped on the way, except by `verbatim` and `push`.

use anstyle::{AnsiColor, Style};
use textwrap::core::display_width;

use super::text::escape_unsafe;
use super::{CommandLine, RunNames, exact};

const LABEL_WIDTH: usize = 10;
const NO_BREAK: &str = "\u{a0}";

pub struct Page<'n> {
    text: String,
    /// Absent when piped: lines are then never wrapped.
    pub(super) width: Option<usize>,
    pub(super) is_terminal: bool,
    pub(super) names: &'n RunNames,
    allows_pager: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Tone {
    #[default]
    Plain,
    Strong,
    Faint,
    Good,
    Warning,
    Bad,
    Command,
}

impl<'n> Page<'n> {
    pub(super) fn new(width: Option<usize>, is_terminal: bool, names: &'n RunNames) -> Self {
        Self {
            text: String::new(),
            width,
            is_terminal,
            names,
            allows_pager: false,
        }
    }

    pub fn as_str(&self) -> &str {
        &self.text
    }

    /// A short form of the run's id that is unique among the runs.
    pub fn run_name<'a>(&self, id: &'a str) -> &'a str {
        self.names.short(id)
    }

    pub fn is_wrapped(&self) -> bool {
        self.width.is_some()
    }

    pub(super) fn allows_pager(&self) -> bool {
        self.allows_pager
    }

    /// The page's height in rows, including those that the terminal wraps.
    pub fn height(&self) -> usize {
        let width = self.width.unwrap_or(usize::MAX);
        let rows = |line| dialoguer::console::measure_text_width(line).div_ceil(width);
        self.text.lines().map(|line| rows(line).max(1)).sum()
    }

    /// Let the pager take this page if it does not fit the screen.
    pub fn allow_pager(&mut self) {
        self.allows_pager = true;
    }

    /// Keep only what fits on a screen of this height.
    pub fn fit(&mut self, height: usize) {
        let hidden = self
            .text
            .lines()
            .count()
            .saturating_sub(height.saturating_sub(2));
        if hidden > 1 {
            self.text = self
                .text
                .split_inclusive('\n')
                .take(height.saturating_sub(2))
                .collect();
            self.say(Tone::Faint, &format!("({hidden} more lines do not fit)"));
        }
    }

    /// A blank line, unless the page is empty or ends in one.
    pub fn gap(&mut self) {
        if !self.text.is_empty() && !self.text.ends_with("\n\n") {
            self.text.push('\n');
        }
    }

    pub fn heading(&mut self, text: &str) {
        self.gap();
        self.say(Tone::Strong, text);
    }

    pub fn line(&mut self, text: &str) {
        self.say(Tone::Plain, text);
    }

    pub fn say(&mut self, tone: Tone, text: &str) {
        self.indented(0, tone, text);
    }

    pub fn indented(&mut self, indent: usize, tone: Tone, text: &str) {
        for line in self.wrap(&escape_unsafe(text), indent) {
            self.push(&format!("{:indent$}{}", "", tone.paint(&line)));
        }
    }

    /// Add one row, cut short if need be.
    pub fn clipped(&mut self, indent: usize, tone: Tone, text: &str) {
        let room = self.width.unwrap_or(usize::MAX).saturating_sub(indent);
        self.unwrapped(
            indent,
            tone,
            &dialoguer::console::truncate_str(&escape_unsafe(text), room, "…"),
        );
    }

    /// Text that a program will read, such as a token or a script.
    pub fn verbatim(&mut self, text: &str) {
        self.text.push_str(text);
    }

    pub fn field(&mut self, label: &str, value: &str) {
        self.toned_field(label, Tone::Plain, value);
    }

    /// As much of someone's text as fits in this many lines of a field.
    pub fn brief(&self, stored: &str, lines: usize) -> String {
        let room = self
            .width
            .unwrap_or(120)
            .saturating_sub(LABEL_WIDTH + 1)
            .max(20);
        let mut shown =
            escape_unsafe(&stored[..stored.floor_char_boundary(room * lines * 8)]).into_owned();
        let wrapped = textwrap::wrap(
            &shown,
            wrapping(room).word_separator(textwrap::WordSeparator::AsciiSpace),
        );
        if wrapped.len() > lines || stored.len() > room * lines * 8 {
            shown = wrapped[..lines.min(wrapped.len())].join(" ") + "…";
        }
        shown
    }

    /// Whether [`Self::brief`] would leave some of it out.
    pub fn cuts(&self, stored: &str, lines: usize) -> bool {
        self.brief(stored, lines) != escape_unsafe(stored)
    }

    /// A path cannot be wrapped, so a long one gets a line of its own.
    pub fn path(&mut self, label: &str, path: &str) {
        if self
            .width
            .is_none_or(|width| LABEL_WIDTH + display_width(path) <= width)
        {
            return self.field(label, path);
        }
        self.say(Tone::Faint, &format!("{label}:"));
        self.unwrapped(2, Tone::Plain, path);
    }

    pub fn toned_field(&mut self, label: &str, tone: Tone, value: &str) {
        let indent = LABEL_WIDTH.max(display_width(label) + 1);
        self.hanging(
            &Tone::Faint.paint(&format!("{:indent$}", escape_unsafe(label))),
            indent,
            tone,
            value,
        );
    }

    /// `label: message`, with any further lines indented so that none can pass for a message of its own.
    pub fn labelled(&mut self, tone: Tone, label: &str, message: &str) {
        self.hanging(
            &format!("{} ", tone.paint(&format!("{label}:"))),
            label.len() + 2,
            Tone::Plain,
            message,
        );
    }

    pub fn hint(&mut self, text: &str) {
        self.labelled(Tone::Command, "hint", text);
    }

    /// A hint that ends in a command.
    pub fn suggest(&mut self, text: &str, command: &CommandLine) {
        let command = &command.with_show_for_approve();
        let joined = format!("{text}: {}", self.spell(command));
        if self
            .width
            .is_none_or(|width| display_width(&joined) + 6 <= width)
        {
            return self.hint(&joined);
        }
        self.hint(&format!("{text}:"));
        self.command(6, command);
    }

    /// The command that a person would run next.
    pub fn next(&mut self, command: &CommandLine) {
        self.push(&format!(
            "{} {}",
            Tone::Command.paint("next:"),
            self.spell(command)
        ));
    }

    /// Never wrapped, so that it can be pasted.
    pub fn command(&mut self, indent: usize, command: &CommandLine) {
        self.unwrapped(indent, Tone::Command, &self.spell(command));
    }

    pub fn unwrapped(&mut self, indent: usize, tone: Tone, text: &str) {
        self.push(&format!(
            "{:indent$}{}",
            "",
            tone.paint(&escape_unsafe(text))
        ));
    }

    /// Add someone else's text, set off by a bar so that it cannot pass for the program's own.
    pub fn quoted(&mut self, text: &str, tone_of: impl Fn(&str) -> Tone) {
        for line in text.lines() {
            let tone = tone_of(line);
            let line = escape_unsafe(&line.replace('\t', "    ")).into_owned();
            let pieces = self.width.map_or_else(
                || vec![line.as_str().into()],
                |width| textwrap::wrap(&line, width.saturating_sub(2).max(1)),
            );
            for piece in pieces {
                self.push(&format!(
                    "{} {}",
                    Tone::Faint.paint(if self.is_terminal { "│" } else { "|" }),
                    tone.paint(&piece)
                ));
            }
        }
    }

    /// As [`Self::quoted`], for text that will be run, in which every character counts. It says
    /// whether all of it fitted in `most_rows`.
    pub fn exact(&mut self, text: &str, most_rows: usize, tone_of: impl Fn(&str) -> Tone) -> bool {
        let (first, later) = if self.is_terminal {
            ("│", "↪")
        } else {
            ("|", ">")
        };
        let mut room = most_rows;
        for line in text.split('\n') {
            let tone = tone_of(line);
            for row in exact::rows(line, self.quoted_width()) {
                if room == 0 {
                    return false;
                }
                room -= 1;
                let bar = Tone::Faint.paint(if row.is_continued { later } else { first });
                self.push(&format!("{bar} {}", tone.paint(&row.text)));
            }
        }
        true
    }

    /// How many rows [`Self::exact`] takes for this.
    pub fn rows_for(&self, text: &str) -> usize {
        text.split('\n')
            .map(|line| exact::rows(line, self.quoted_width()).len())
            .sum()
    }

    /// The columns beside a quotation's bar.
    pub fn quoted_width(&self) -> usize {
        self.width
            .map_or(usize::MAX, |width| width.saturating_sub(2).max(2))
    }

    /// A unified diff. In a changed line, spacing that could not be seen is spelt out.
    pub fn diff(&mut self, diff: &str) {
        let spell = |line: &str| {
            if !line.starts_with(['+', '-']) {
                return format!("{line}\n");
            }
            let text = line.trim_end_matches([' ', '\r']);
            format!(
                "{}{}\n",
                text.chars()
                    .map(|c| if c != ' ' && c.is_whitespace() {
                        c.escape_default().to_string()
                    } else {
                        c.to_string()
                    })
                    .collect::<String>(),
                line[text.len()..].replace(' ', "·").replace('\r', "\\r")
            )
        };
        self.quoted(
            &diff.split_terminator('\n').map(spell).collect::<String>(),
            Tone::for_diff_line,
        );
    }

    pub(super) fn push(&mut self, line: &str) {
        self.text.push_str(line.trim_end());
        self.text.push('\n');
    }

    fn spell(&self, command: &CommandLine) -> String {
        command.to_text(self.width.map(|_| self.names))
    }

    fn hanging(&mut self, lead: &str, indent: usize, tone: Tone, text: &str) {
        let lines: Vec<_> = text
            .split('\n')
            .flat_map(|line| self.wrap(&escape_unsafe(line), indent))
            .collect();
        for (index, line) in lines.iter().enumerate() {
            let lead = if index == 0 {
                lead.to_owned()
            } else {
                " ".repeat(indent)
            };
            self.push(&format!("{lead}{}", tone.paint(line)));
        }
    }

    /// Words, and rstackctl's commands in backticks, stay whole, since they may be there to be copied.
    fn wrap(&self, text: &str, indent: usize) -> Vec<String> {
        let Some(width) = self.width else {
            return vec![text.to_owned()];
        };
        let bind = |(index, part): (usize, &str)| {
            if index % 2 == 1 && part.starts_with("rstackctl ") {
                part.replace(' ', NO_BREAK)
            } else {
                part.to_owned()
            }
        };
        let text = text
            .split('`')
            .enumerate()
            .map(bind)
            .collect::<Vec<_>>()
            .join("`");
        let options = wrapping(width.saturating_sub(indent).max(20)).break_words(false);
        textwrap::wrap(&text, options)
            .into_iter()
            .map(|line| line.replace(NO_BREAK, " "))
            .collect()
    }
}

pub(super) fn wrapping(width: usize) -> textwrap::Options<'static> {
    textwrap::Options::new(width).word_splitter(textwrap::WordSplitter::NoHyphenation)
}

impl Tone {
    pub fn for_diff_line(line: &str) -> Self {
        match line.as_bytes().first() {
            Some(b'+') => Self::Good,
            Some(b'-') => Self::Bad,
            Some(b'@') => Self::Command,
            _ => Self::Plain,
        }
    }

    pub(super) fn paint(self, text: &str) -> String {
        let style = match self {
            Self::Plain => return text.to_owned(),
            Self::Strong => Style::new().bold(),
            Self::Faint => Style::new().dimmed(),
            Self::Good => AnsiColor::Green.on_default(),
            Self::Warning => AnsiColor::Yellow.on_default(),
            Self::Bad => AnsiColor::Red.on_default().bold(),
            Self::Command => AnsiColor::Cyan.on_default(),
        };
        if text.is_empty() {
            String::new()
        } else {
            format!("{style}{text}{style:#}")
        }
    }
}
