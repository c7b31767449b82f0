//! Taking heredocs out of a script before it is parsed for good.
//!
//! The parser finds where one starts. It ends one at any line that begins like its delimiter, and
//! cannot read much of what may follow on its first line, so the rest is done here as Bash does it.

use tree_sitter::Tree;

/// Starts the file name that stands in for a heredoc. Its number follows.
const MARK: char = '\u{e000}';

pub(super) struct Heredoc {
    pub body: String,
    /// The delimiter is quoted, so the shell expands nothing in the body.
    pub is_quoted: bool,
}

impl Heredoc {
    /// Add the script's first heredocs to `taken`, and give the script with a redirection from a
    /// numbered file in place of each. It stops after one that the parser has misread, since the
    /// rest of the tree cannot be trusted then.
    pub fn take(source: &str, tree: &Tree, taken: &mut Vec<Self>) -> Option<String> {
        let operator_at = |at: usize| {
            let node = tree.root_node().descendant_for_byte_range(at, at + 2)?;
            let parent = matches!(node.kind(), "<<" | "<<-").then(|| node.parent())??;
            (parent.kind() != "binary_expression").then_some((at, parent))
        };
        let mut without = String::new();
        let mut done = 0;
        while let Some((at, parsed)) = source[done..]
            .match_indices("<<")
            .find_map(|(at, _)| operator_at(done + at))
            && let Some((heredoc, line, rest)) = Self::split(&source[at + 2..])
        {
            without += &format!("{}<{MARK}{}{line}", &source[done..at], taken.len());
            taken.push(heredoc);
            done = source.len() - rest.len();
            if parsed.has_error() || parsed.end_byte() + 1 != done || line.contains("<<") {
                break;
            }
        }
        (done > 0).then(|| without + &source[done..])
    }

    /// From what follows a `<<`: the heredoc, the rest of its first line, and all after its end.
    fn split(text: &str) -> Option<(Self, &str, &str)> {
        let strips_tabs = text.starts_with('-');
        let rest = text[usize::from(strips_tabs)..].trim_start_matches([' ', '\t']);
        let (word, rest) = rest.split_at(find_unquoted(rest, " \t\n;&|<>()")?);
        let (line, below) = rest.split_at(find_unquoted(rest, "\n").or(rest.find('\n'))? + 1);
        let delimiter = word.replace(['\'', '"', '\\'], "");
        let mut end = 0;
        for own in below.split_inclusive('\n') {
            let mut text = own.trim_end_matches('\n');
            if strips_tabs {
                text = text.trim_start_matches('\t');
            }
            if text == delimiter {
                let heredoc = Self {
                    body: below[..end].to_owned(),
                    is_quoted: delimiter != word,
                };
                return Some((heredoc, line, &below[end + own.len()..]));
            }
            end += own.len();
        }
        None
    }

    /// A part of a script from which heredocs were taken, as a person would recognise it.
    pub fn unmark(part: &str) -> String {
        let mut pieces = part.split(MARK);
        let mut text = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            text += "<…";
            text += piece.trim_start_matches(|c: char| c.is_ascii_digit());
        }
        text
    }

    pub fn number(file: &str) -> Option<usize> {
        file.strip_prefix(MARK)?.parse().ok()
    }

    /// The scripts that are substituted into it.
    pub fn substitutions(&self) -> Vec<String> {
        if self.is_quoted {
            return Vec::new();
        }
        let text = self
            .body
            .replace("\\\\", "")
            .replace("\\`", "")
            .replace("\\$", "");
        let mut scripts: Vec<_> = text
            .split('`')
            .skip(1)
            .step_by(2)
            .map(String::from)
            .collect();
        let mut rest = text.as_str();
        while let Some((_, inside)) = rest.split_once("$(") {
            let mut depth = 1;
            let is_end = |c: char| {
                depth += i32::from(c == '(') - i32::from(c == ')');
                depth == 0
            };
            let (script, after) = inside.split_once(is_end).unwrap_or((inside, ""));
            scripts.push(script.to_owned());
            rest = after;
        }
        scripts
    }
}

fn find_unquoted(text: &str, wanted: &str) -> Option<usize> {
    let mut quote = None;
    let mut is_escaped = false;
    for (at, c) in text.char_indices() {
        match quote {
            _ if is_escaped => is_escaped = false,
            None | Some('"') if c == '\\' => is_escaped = true,
            Some(open) if c == open => quote = None,
            None if c == '\'' || c == '"' => quote = Some(c),
            None if wanted.contains(c) => return Some(at),
            None if c == '#' && text[..at].ends_with([' ', '\t']) => {
                return text[at..].find('\n').map(|end| at + end);
            }
            _ => {}
        }
    }
    None
}
