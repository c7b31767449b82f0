//! Following a program's output through the shell's variables.

use std::collections::{BTreeSet, HashMap};

#[derive(Default)]
pub(super) struct Variables {
    /// The programs that each one may have its value from.
    sources: HashMap<String, BTreeSet<String>>,
    /// The sources of every expansion so far, in order.
    pub expanded: Vec<String>,
}

impl Variables {
    /// Earlier sources stay, since this assignment may be in a branch that is not taken.
    pub fn assign(&mut self, name: &str, programs: Vec<String>) {
        self.sources
            .entry(name.to_owned())
            .or_default()
            .extend(programs);
    }

    pub fn forget(&mut self, name: &str) {
        self.sources.remove(name);
    }

    /// Returns the bytes that it took to note this.
    pub fn expand(&mut self, name: &str) -> usize {
        let mut bytes = 0;
        for program in self.sources.get(name).into_iter().flatten() {
            bytes += size_of::<String>() + program.len();
            self.expanded.push(program.clone());
        }
        bytes
    }
}
