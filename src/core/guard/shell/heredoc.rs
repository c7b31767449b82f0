//! Taking heredocs out of a script before it is parsed for good.
//!
//! The parser finds where one starts. It ends one at any line that begins like its delimiter, and
//! cannot read much of what may follow on its first line, so the rest is done here as Bash does it.

use tree_sitter::Tree;

/// Starts the file name that stands in for a heredoc. Its number follows.
const MARK: char = '\u{e000}';

pub(super) struct Heredoc {
    pub body: String,
    /// Its delimiter is quoted, so nothing in it is run.
    pub is_quoted: bool,
}

impl Heredoc {
    /// The first heredoc, and the script with a redirection from the `number`th file in its place.
    pub fn take(source: &str, tree: &Tree, number: usize) -> Option<(Self, String)> {
        let is_operator = |at: &usize| {
            tree.root_node()
                .descendant_for_byte_range(*at, at + 2)
                .is_some_and(|node| {
                    matches!(node.kind(), "<<" | "<<-")
                        && node
                            .parent()
                            .is_none_or(|parent| parent.kind() != "binary_expression")
                })
        };
        let at = source
            .match_indices("<<")
            .map(|(at, _)| at)
            .find(is_operator)?;
        let strips_tabs = source[at + 2..].starts_with('-');
        let rest = source[at + 2 + usize::from(strips_tabs)..].trim_start_matches([' ', '\t']);
        let (word, rest) = rest.split_at(find_unquoted(rest, " \t\n;&|<>()")?);
        let (line, below) = rest.split_at(find_unquoted(rest, "\n").or(rest.find('\n'))? + 1);

        let delimiter = word.replace(['\'', '"', '\\'], "");
        let mut end = 0;
        for own in below.split_inclusive('\n') {
            let text = own.trim_end_matches('\n');
            if delimiter
                == if strips_tabs {
                    text.trim_start_matches('\t')
                } else {
                    text
                }
            {
                let heredoc = Self {
                    body: below[..end].to_owned(),
                    is_quoted: delimiter != word,
                };
                return Some((
                    heredoc,
                    format!(
                        "{}<{MARK}{number}{line}{}",
                        &source[..at],
                        &below[end + own.len()..]
                    ),
                ));
            }
            end += own.len();
        }
        None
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
