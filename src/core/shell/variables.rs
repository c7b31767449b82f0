//! Following the shell's variables: the programs whose output each may hold, and the few values
//! that are certain.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::rc::Rc;

use super::{Certainty, Word};

/// What a script has set, as a command sees it. `None` is a value that cannot be told.
pub type Exported = Rc<BTreeMap<String, Option<String>>>;

pub(super) struct Variables<'a> {
    /// The whole script.
    source: &'a str,
    /// Looks up the value that a variable has when the script starts.
    outer: &'a dyn Fn(&str) -> Option<String>,
    /// How often each name stands where it could be set.
    mentions: OnceCell<HashMap<&'a str, usize>>,
    /// The programs that each one may have its value from.
    sources: HashMap<String, BTreeSet<String>>,
    /// The sources of every expansion so far, in order.
    pub expanded: Vec<String>,
    /// The assignments that are certain to have happened, oldest first.
    certain: Vec<(String, String)>,
    pub exported: Exported,
}

impl<'a> Variables<'a> {
    pub fn new(source: &'a str, outer: &'a dyn Fn(&str) -> Option<String>) -> Self {
        Self {
            source,
            outer,
            mentions: OnceCell::new(),
            sources: HashMap::new(),
            expanded: Vec::new(),
            certain: Vec::new(),
            exported: Rc::default(),
        }
    }

    /// Earlier sources stay, since this assignment may be in a branch that is not taken.
    pub fn may_come_from(&mut self, name: &str, programs: Vec<String>) {
        self.sources
            .entry(name.to_owned())
            .or_default()
            .extend(programs);
    }

    /// Returns the bytes that it took to note this.
    pub fn assign(&mut self, name: &str, value: &Word, is_exported: bool) -> usize {
        // Unquoted, such a value would be split or taken for a pattern.
        let is_one_word = !value.text.contains([' ', '\t', '\n', '*', '?', '[', '{'])
            && self.mentions_of("IFS") == 0;
        // If the script mentions the variable only in this assignment, no loop or function can
        // change it.
        let is_certain =
            value.certainty == Certainty::Literal && is_one_word && self.mentions_of(name) == 1;
        if is_certain {
            self.certain.push((name.to_owned(), value.text.clone()));
        }
        self.certain.len()
            + self.export(
                name,
                (is_certain && is_exported).then(|| value.text.clone()),
            )
    }

    /// Note what later commands get under this name. Returns the bytes that it took.
    pub fn export(&mut self, name: &str, value: Option<String>) -> usize {
        if name.contains(|c: char| c.is_ascii_lowercase()) {
            return 0;
        }
        Rc::make_mut(&mut self.exported).insert(name.to_owned(), value);
        100 * self.exported.len()
    }

    pub fn value(&self, name: &str) -> Option<String> {
        match self.certain.iter().find(|(own, _)| own == name) {
            Some((_, value)) => Some(value.clone()),
            None if let Some(value) = (self.outer)(name) => {
                (self.mentions_of(name) == 0).then_some(value)
            }
            None => None,
        }
    }

    pub fn mark(&self) -> usize {
        self.certain.len()
    }

    /// What was assigned since the mark may not have been, from here on.
    pub fn mark_uncertain_since(&mut self, mark: usize) {
        for (name, _) in self.certain.drain(mark.min(self.certain.len())..) {
            if self.exported.contains_key(&name) {
                Rc::make_mut(&mut self.exported).insert(name, None);
            }
        }
    }

    pub fn forget(&mut self, name: &str) {
        self.sources.remove(name);
    }

    /// Returns the bytes that it took to note this.
    pub fn expand(&mut self, name: &str) -> usize {
        let mut bytes = self.certain.len();
        for program in self.sources.get(name).into_iter().flatten() {
            bytes += size_of::<String>() + program.len();
            self.expanded.push(program.clone());
        }
        bytes
    }

    fn mentions_of(&self, name: &str) -> usize {
        let count = || {
            let mut mentions = HashMap::new();
            for word in self
                .source
                .split(|c: char| !c.is_ascii_alphanumeric() && c != '_')
                .filter(|word| !word.is_empty())
            {
                let before = &self.source[..word.as_ptr().addr() - self.source.as_ptr().addr()];
                if !before.ends_with(['$', '-', '/', '.']) && !before.ends_with("${") {
                    *mentions.entry(word).or_default() += 1;
                }
            }
            mentions
        };
        self.mentions
            .get_or_init(count)
            .get(name)
            .copied()
            .unwrap_or_default()
    }
}
