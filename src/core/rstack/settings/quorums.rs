//! `.rstack/ctl/gates.toml`: which of RStack's gates take more than one person.

use serde::Deserialize;
use toml::Spanned;

use crate::core::base::error::Result;
use crate::core::base::store::{Project, ProjectPath};
use crate::core::base::time::Time;
use crate::core::gate::{self, QuorumRule};
use crate::core::trust::OwnFiles;
use crate::core::trust::journal::GatesSeal;

pub struct Quorums {
    pub path: ProjectPath,
    /// The file as it is on the disk.
    pub now: GatesSeal,
    /// Each form of the file that the journal has recorded, oldest first.
    journalled: Vec<GatesSeal>,
}

const EXAMPLES: &[&str] = &[
    "[[gate]]",
    r#"artifact = "plan.md""#,
    "approvals = 2",
    r#"by = ["ada", "ben"]"#,
];

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct File {
    gate: Vec<Spanned<QuorumRule>>,
}

impl Quorums {
    pub fn read(own: &OwnFiles) -> Result<Self> {
        let path = Self::path(own.project);
        let mut now = GatesSeal {
            sha256: None,
            written_at: None,
            rules: Vec::new(),
        };
        // Any error counts as no file, since reading the journal reports a folder that cannot be read.
        if let Ok(found) = path.as_path().symlink_metadata() {
            let text = path
                .text()?
                .ok_or_else(|| path.damaged(None, "is a link to nothing"))?;
            now.rules = parse(&path, &text)?;
            now.sha256 = path.sha256()?;
            now.written_at = found.modified().ok().map(Time::from);
        }
        let journalled = own
            .journal()
            .map(|journal| journal.gates.clone())
            .unwrap_or_default();
        Ok(Self {
            path,
            now,
            journalled,
        })
    }

    pub fn path(project: &Project) -> ProjectPath {
        project.ctl("gates.toml")
    }

    pub fn rules_for(&self, artifact: &str) -> Vec<QuorumRule> {
        self.now
            .rules
            .iter()
            .filter(|rule| rule.covers(artifact))
            .cloned()
            .collect()
    }

    /// When a rule for this artifact was first written.
    pub fn since(&self, artifact: &str) -> Option<Time> {
        let mut forms = self.journalled.iter().chain([&self.now]);
        forms
            .find(|form| form.rules.iter().any(|rule| rule.covers(artifact)))?
            .written_at
    }

    pub fn is_journalled(&self) -> bool {
        self.journalled.last().and_then(|last| last.sha256) == self.now.sha256
    }

    /// How the file asks for less than it did when it was last journalled.
    pub fn weakening(&self) -> Option<String> {
        let is_upheld = |earlier| self.now.rules.iter().any(|rule| rule.upholds(earlier));
        let lost = self
            .journalled
            .last()?
            .rules
            .iter()
            .find(|earlier| !is_upheld(*earlier))?;
        let how = if self.now.sha256.is_some() {
            "is weaker than it was"
        } else {
            "is missing"
        };
        let by = lost
            .by
            .as_ref()
            .map(|by| format!(" of {}", by.join(", ")))
            .unwrap_or_default();
        Some(format!(
            "{how}: `{}` took {}{by}",
            lost.artifact, lost.approvals
        ))
    }

    /// Fail if `gates.toml` is weaker than the journal last recorded it.
    pub fn require_upheld(&self) -> Result<()> {
        match self.weakening() {
            Some(how) => Err(self.path.damaged(
                None,
                format!("{how}. Put it back, or have a manager run `rstackctl audit accept`"),
            )),
            None => Ok(()),
        }
    }
}

fn parse(path: &ProjectPath, text: &str) -> Result<Vec<QuorumRule>> {
    let mut rules = Vec::new();
    for rule in path.parse_toml::<File>(text, EXAMPLES)?.gate {
        if let Some(fault) = fault(rule.get_ref()) {
            return Err(path.damaged_at(text, rule.span().start, format!("this gate {fault}")));
        }
        rules.push(rule.into_inner());
    }
    Ok(rules)
}

fn fault(rule: &QuorumRule) -> Option<String> {
    if rule.artifact.trim() != rule.artifact
        || rule.artifact.is_empty()
        || rule.artifact.contains('/')
    {
        return Some(
            "would match nothing: `artifact` is a name such as plan.md, with no folder".to_owned(),
        );
    }
    if let Err(error) = glob::Pattern::new(&rule.artifact) {
        return Some(format!(
            "has the pattern `{}`: {}",
            rule.artifact, error.msg
        ));
    }
    let people = gate::one_each(rule.by.as_ref()?, |name| name).len();
    (people < usize::from(rule.approvals.get())).then(|| {
        format!(
            "takes {} approvals, and `by` names {people}",
            rule.approvals
        )
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rule_that_could_not_work_is_named_with_its_line() {
        let path = ProjectPath::anywhere("/gates.toml".as_ref());
        for (rule, cause) in [
            (
                "artifact = 'specs/plan.md'\napprovals = 2",
                "would match nothing",
            ),
            ("artifact = 'plan[.md'\napprovals = 2", "has the pattern"),
            (
                "artifact = '*'\napprovals = 2\nby = ['ada', ' Ada']",
                "`by` names 1",
            ),
        ] {
            let error = parse(&path, &format!("# Ours\n[[gate]]\n{rule}"))
                .unwrap_err()
                .to_string();
            assert!(error.contains("line 2") && error.contains(cause), "{error}");
        }
        assert_eq!(
            parse(&path, "[[gate]]\nartifact = '*.md'\napprovals = 2")
                .unwrap()
                .len(),
            1
        );
    }
}
