//! A word as the shell would hand it to a program, as far as that can be told.

const MAX_EXPANDED_BYTES: usize = 4 << 20;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Word {
    /// The word without its quotes. A variable or a substitution stays as it was written.
    pub text: String,
    pub certainty: Certainty,
    /// The programs whose output is substituted into it.
    pub sources: Vec<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Certainty {
    #[default]
    Literal,
    Glob,
    Unknown,
}

impl Word {
    pub(super) fn literal(text: impl Into<String>) -> Self {
        Self {
            text: text.into(),
            ..Self::default()
        }
    }

    pub(super) fn unknown(text: impl Into<String>) -> Self {
        Self {
            certainty: Certainty::Unknown,
            ..Self::literal(text)
        }
    }

    /// Text outside any quotes.
    pub(super) fn bare(text: &str) -> Self {
        let certainty = if text.contains(['*', '?', '[', '{']) {
            Certainty::Glob
        } else {
            Certainty::Literal
        };
        Self {
            certainty,
            ..Self::literal(unescape(text, |_| true))
        }
    }

    /// Text between double quotes.
    pub(super) fn quoted(text: &str) -> Self {
        Self::literal(unescape(text, |c| "$`\"\\\n".contains(c)))
    }

    /// Text in `$'…'`.
    pub(super) fn with_escapes(text: &str) -> Self {
        let mut plain = String::new();
        let mut rest = text;
        while let Some((before, after)) = rest.split_once('\\') {
            let (skipped, radix, most) = match after.chars().next() {
                Some('x') => (1, 16, 2),
                Some('u') => (1, 16, 4),
                _ => (0, 8, 3),
            };
            let digits: String = after[skipped..]
                .chars()
                .take(most)
                .take_while(|c| c.is_digit(radix))
                .collect();
            let (c, length) = match (
                u32::from_str_radix(&digits, radix)
                    .ok()
                    .and_then(char::from_u32),
                after.chars().next(),
            ) {
                (Some(coded), _) => (coded, skipped + digits.len()),
                (None, Some('n')) => ('\n', 1),
                (None, Some('t')) => ('\t', 1),
                (None, Some(other)) => (other, other.len_utf8()),
                (None, None) => ('\\', 0),
            };
            plain += before;
            plain.push(c);
            rest = &after[length..];
        }
        Self::literal(plain + rest)
    }

    pub(super) fn push(&mut self, more: Self) {
        self.text += &more.text;
        self.certainty = self.certainty.max(more.certainty);
        self.sources.extend(more.sources);
    }

    /// The words of `a{b,c}`, or `None` if there would be too many.
    pub(super) fn expand_braces(self) -> Option<Vec<Self>> {
        if self.certainty != Certainty::Glob || first_choices(&self.text).is_none() {
            return Some(vec![self]);
        }
        let mut done = Vec::new();
        let mut to_do = vec![self.text];
        let mut bytes = 0;
        while let Some(text) = to_do.pop() {
            let Some((before, choices, after)) = first_choices(&text) else {
                done.push(Self::bare(&text));
                continue;
            };
            for choice in choices.split(',').rev() {
                let word = format!("{before}{choice}{after}");
                bytes += size_of::<Self>() + word.len();
                if bytes > MAX_EXPANDED_BYTES {
                    return None;
                }
                to_do.push(word);
            }
        }
        Some(done)
    }

    /// The memory that these words take, in bytes.
    pub(super) fn weight(words: &[Self]) -> usize {
        words
            .iter()
            .map(|word| size_of::<Self>() * (1 + word.sources.len()) + word.text.len())
            .sum()
    }
}

fn unescape(text: &str, can_be_escaped: fn(char) -> bool) -> String {
    let mut plain = String::with_capacity(text.len());
    let mut chars = text.chars().peekable();
    while let Some(c) = chars.next() {
        match chars.next_if(|next| c == '\\' && can_be_escaped(*next)) {
            Some('\n') => {}
            escaped => plain.push(escaped.unwrap_or(c)),
        }
    }
    plain
}

/// The text before, in and after the first braces that hold a comma and no other braces.
fn first_choices(text: &str) -> Option<(&str, &str, &str)> {
    let mut open = None;
    for (at, brace) in text.match_indices(['{', '}']) {
        match open.take() {
            _ if brace == "{" => open = Some(at),
            Some(start) if text[start..at].contains(',') => {
                return Some((&text[..start], &text[start + 1..at], &text[at + 1..]));
            }
            _ => {}
        }
    }
    None
}
