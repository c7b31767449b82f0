//! What a call would do, in its own words.

use serde_json::Value;

use crate::core::base::store::json;
use crate::core::calls::Work;
use crate::core::desk::requests::CallFile;
use crate::core::guard::agents;
use crate::ui::{Page, Tone, text};

/// What is longer than this has only its start on the first screen.
const FIRST_ROWS: usize = 10;
const FIRST_BYTES: usize = 600;
/// Where the parts that matched lead, they and the start share that room.
const PARTS_SHOWN: usize = 3;
const ROWS_AFTER_PARTS: usize = 4;

/// The lines that show a call's command or tool input.
pub struct CallText {
    /// A command, a patch, or a tool's name with its diff and its input.
    main: String,
    /// The other input of a tool that has a command. It is kept apart, lest it read as more of that.
    rest: Vec<String>,
    is_diff: bool,
}

impl CallText {
    pub fn new(work: &Work, files: &[CallFile]) -> Self {
        let plain = |main| Self {
            main,
            rest: Vec::new(),
            is_diff: false,
        };
        let (tool, stored) = match work {
            Work::Exec { args, .. } => {
                return plain(Vec::from_iter(args.iter().map(|word| text::quote(word))).join(" "));
            }
            Work::Tool { tool, input, .. } => (tool, input),
        };
        let mut lines = vec![format!("tool {}", text::escape_unsafe(tool))];
        let Some(input) = stored.value() else {
            return plain(format!("{}\n{}", lines[0], stored.text()));
        };
        let script = agents::script(tool, &input);
        let shown = agents::main_keys(tool, &input);
        let mut rest = Vec::new();
        match &input {
            Value::Object(fields) => {
                for (key, value) in fields {
                    if !shown.contains(&key.as_str()) {
                        rest.push(format!("{}: {}", json::compact(key), json::pretty(value)));
                    }
                }
            }
            _ if script.is_some() => {}
            other => rest.push(json::pretty(other)),
        }
        if let Some(script) = script {
            let is_diff = script.starts_with("*** Begin Patch");
            let main = if is_diff {
                script.trim_end_matches('\n')
            } else {
                script
            }
            .to_owned();
            return Self {
                main,
                rest,
                is_diff,
            };
        }
        for CallFile { path, diff, .. } in files {
            lines.push(format!("file {}", text::escape_unsafe(path)));
            let hunks = diff
                .iter()
                .flat_map(|diff| diff.split_terminator('\n').skip(2));
            lines.extend(hunks.map(String::from));
        }
        lines.append(&mut rest);
        Self {
            main: lines.join("\n"),
            rest,
            is_diff: !files.is_empty(),
        }
    }

    /// Whether the first screen has room for all of it.
    pub fn fits(&self, page: &Page) -> bool {
        let all = || self.rest.iter().chain([&self.main]);
        all().map(String::len).sum::<usize>() <= FIRST_BYTES
            && all().map(|text| page.rows_for(text)).sum::<usize>() <= FIRST_ROWS
    }

    /// Draw the whole call if it fits the first screen, and otherwise the matched parts and the
    /// call's start.
    pub fn draw_first(&self, page: &mut Page, matched: &[String]) {
        if self.fits(page) {
            return self.draw_whole(page);
        }
        let mut rows = FIRST_ROWS;
        if !matched.is_empty() {
            self.draw_matched(page, matched);
            page.say(Tone::Faint, "It starts:");
            rows = ROWS_AFTER_PARTS;
        }
        let start = &self.main[..self.main.floor_char_boundary(FIRST_BYTES)];
        page.exact(start, rows, |line| self.tone(line));
        let lines = text::count(self.main.lines().count() + self.rest.len(), "line");
        page.say(
            Tone::Warning,
            &format!("That is only its start: it has {lines}."),
        );
    }

    pub fn draw_whole(&self, page: &mut Page) {
        page.exact(&self.main, usize::MAX, |line| self.tone(line));
        if !self.rest.is_empty() {
            page.say(Tone::Faint, "With:");
            page.exact(&self.rest.join("\n"), usize::MAX, |_| Tone::Plain);
        }
    }

    pub fn draw_matched(&self, page: &mut Page, matched: &[String]) {
        for part in matched.iter().take(PARTS_SHOWN) {
            // A comment or a string may say the same, so a line is named only if no other could be meant.
            let mut places = self.main.match_indices(part.as_str()).map(|(at, _)| at);
            let only = match (places.next(), places.next()) {
                (Some(place), None) if !self.is_diff => Some(place),
                _ => None,
            };
            let label = match only {
                Some(at) => format!(
                    "Held for line {}:",
                    self.main[..at].matches('\n').count() + 1
                ),
                None => "Held for:".to_owned(),
            };
            page.say(Tone::Warning, &label);
            page.exact(&on_two_rows(page, part), 2, |_| Tone::Bad);
        }
        if matched.len() > PARTS_SHOWN {
            page.say(
                Tone::Warning,
                &format!(
                    "And for {}.",
                    text::count(matched.len() - PARTS_SHOWN, "more part")
                ),
            );
        }
    }

    fn tone(&self, line: &str) -> Tone {
        if self.is_diff {
            Tone::for_diff_line(line)
        } else {
            Tone::Strong
        }
    }
}

/// Put a matched part on one line, and leave out its middle if that would take more than two rows.
fn on_two_rows(page: &Page, part: &str) -> String {
    let mut shown = part.replace("\\\n", " ").replace('\n', " ⏎ ");
    let chars: Vec<_> = shown.chars().collect();
    let mut kept = (chars.len() / 2).min(page.quoted_width());
    while page.rows_for(&shown) > 2 && kept > 0 {
        kept -= 1;
        shown = format!(
            "{} … {}",
            String::from_iter(&chars[..kept]),
            String::from_iter(&chars[chars.len() - kept..])
        );
    }
    shown
}
