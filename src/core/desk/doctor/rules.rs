//! Whether the rules do what they say, and copies can be kept.

use super::hooks::files_named;
use super::{Check, Next, first_few};
use crate::core::base::error::Result;
use crate::core::base::store::Project;
use crate::core::guard::site::Site;

use crate::core::guard::rules::{self, Rules};
use crate::core::trust::operators::Operators;
use crate::core::trust::signatures::Signers;

pub(super) fn examples(project: &Project) -> Result<Check> {
    let mut all = vec![Rules::read(Some(project), None)?];
    let mut file = rules::path(project).to_string();
    if let Some(user) = project.env.user.as_ref().filter(|user| user.rules.exists()) {
        all.push(Rules::read_for_user(user, None, None)?);
        file = if project.is_home() {
            user.rules.display().to_string()
        } else {
            format!("{file} or {}", user.rules.display())
        };
    }
    for named in files_named(project, "--rules") {
        all.push(Rules::read(Some(project), Some(&named))?);
    }
    let correct = || Next::by_hand(format!("correct {file}"));
    let site = Site::bare(project.root.as_path());
    let wrong: Vec<_> = all
        .iter()
        .flat_map(|rules| rules.wrong_examples(&site))
        .collect();
    if !wrong.is_empty() {
        return Ok(Check::fail(first_few(&wrong), correct()));
    }

    // Other checks report a list of people that cannot be read.
    let operators = Operators::read(project).unwrap_or_default();
    let signers = Signers::read(&files_named(project, "--signers"), project.now())
        .ok()
        .and_then(|signers| signers.value)
        .unwrap_or_default();
    let mut strangers = Vec::new();
    for (rule, name) in all.iter().flat_map(Rules::excluded) {
        if operators.position(name).is_none() && !signers.knows(name) {
            strangers.push(format!(
                "{rule} excludes `{name}`, and nobody who can answer has that name"
            ));
        }
    }
    Ok(if strangers.is_empty() {
        Check::ok("each rule bears out its examples")
    } else {
        Check::warn(first_few(&strangers), correct())
    })
}

pub(super) fn copies(project: &Project) -> Check {
    match &project.env.user {
        Some(user) if user.can_be_written() => {
            Check::ok("the hook can keep its log, and copies for `rstackctl undo`")
        }
        _ => Check::warn(
            "your state folder cannot be written, so the hook keeps no log, and `rm` passes with no copy",
            Next::by_hand("set XDG_STATE_HOME to a folder that you can write"),
        ),
    }
}
