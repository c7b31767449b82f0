//! The shell command that is installed as a hook. Its paths are absolute, so that neither a `cd` nor
//! the agent's `PATH` changes what runs.

use std::path::{Path, PathBuf};

use super::options::HookOptions;
use crate::commands::environment;
use crate::core::base::error::{self, Code, SignatureError};
use crate::core::base::store::Project;
use crate::core::base::store::remote::Address;
use crate::core::desk::hook::Guard;
use crate::core::guard::agents::Agent;
use crate::core::guard::install::{HookEntry, OR_STOP};
use crate::core::trust::signatures::Signers;
use crate::platform;
use crate::ui::{CommandError, Result, text};

/// An option that is not given keeps the value that is installed.
pub fn command_line(owner: &Project, agent: Agent, options: &HookOptions) -> Result<String> {
    let earlier = HookEntry::find(owner, agent);
    let kept = |option| {
        earlier
            .as_ref()
            .map(|entry| entry.values(option))
            .unwrap_or_default()
    };
    let is_user_level = owner.is_home();
    let mut guard: Guard = options.guard(
        (!is_user_level).then(|| owner.clone()),
        owner.env.clone(),
        is_user_level,
    );
    guard.rules = guard.rules.or(kept("--rules").pop().map(PathBuf::from));
    if guard.signers.is_empty() {
        guard
            .signers
            .extend(kept("--signers").iter().map(PathBuf::from));
    }
    guard.read_rules()?;
    Signers::read(&guard.signers, owner.now())?;

    let mut words = vec![
        absolute_text(&program()?)?,
        "hook".to_owned(),
        "run".to_owned(),
        agent.name(),
    ];
    if is_user_level {
        words.push("--user".to_owned());
    } else {
        words.extend(["-C".to_owned(), absolute_text(owner.root.as_path())?]);
    }
    if let Some(seconds) = options
        .timeout
        .map(|timeout| timeout.as_secs_f64().to_string())
        .or(kept("--timeout").pop())
    {
        words.extend(["--timeout".to_owned(), seconds]);
    }
    match &guard.rules {
        Some(rules) => words.extend(["--rules".to_owned(), absolute_text(rules)?]),
        None => words.extend((!is_user_level).then(|| "--require-rules".to_owned())),
    }
    for file in &guard.signers {
        words.extend(["--signers".to_owned(), absolute_text(file)?]);
    }
    if let Some(typed) = options.remote.typed().or(kept("--remote").pop()) {
        if guard.signers.is_empty() {
            return Err(error::Error::from(SignatureError::NoSigners).into());
        }
        // An agent can change what a remote's name stands for, and must not be handed a URL's credentials.
        let folder = if is_user_level {
            environment::absolute(Path::new("."))?
        } else {
            owner.root.as_path().to_owned()
        };
        words.extend([
            "--remote".to_owned(),
            Address::find(&typed, &folder)?.public(),
        ]);
    }

    let mut line = if is_user_level {
        xdg_assignments()?
    } else {
        String::new()
    };
    for word in &words {
        line += &format!("{} ", text::quote(word));
    }
    Ok(line + OR_STOP)
}

/// The user's XDG folders, since an agent that is started from a desktop may lack the shell's variables.
fn xdg_assignments() -> Result<String> {
    let mut line = String::new();
    for name in ["XDG_STATE_HOME", "XDG_CONFIG_HOME"] {
        if let Some(folder) = environment::path(name).filter(|folder| folder.is_absolute()) {
            line += &format!("{name}={} ", text::quote(&absolute_text(&folder)?));
        }
    }
    Ok(line)
}

/// A link on `PATH` outlasts an upgrade, and the versioned file behind it may not.
fn program() -> Result<PathBuf> {
    let own = environment::own_paths();
    let file = own
        .last()
        .ok_or_else(|| CommandError::new(Code::Io, "cannot locate this program"))?;
    let on_path = environment::search_path()
        .into_iter()
        .map(|folder| folder.join("rstackctl"));
    let mut names = on_path
        .chain(own.clone())
        .filter(|name| name.is_absolute() && platform::lead_to_same(name, file));
    Ok(names
        .clone()
        .find(|name| name.is_symlink())
        .or_else(|| names.next())
        .unwrap_or(file.clone()))
}

fn absolute_text(path: &Path) -> Result<String> {
    let plain = environment::absolute(path)?
        .to_str()
        .filter(|path| !path.contains(text::is_unsafe))
        .map(String::from);
    plain.ok_or_else(|| {
        CommandError::new(
            Code::Usage,
            format!(
                "{} has characters that not every shell can be given",
                path.display()
            ),
        )
        .hint("rename it")
    })
}
