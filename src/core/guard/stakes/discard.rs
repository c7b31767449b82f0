//! What git's own commands would throw away. An option that is not listed here is a doubt.

use super::git_call::GitCall;

use super::{Doubt, Loss, Measurer, Measuring, commits, push};
use crate::core::base::store::real;
use crate::core::guard::effects::entry_of;
use crate::core::guard::tracking::Survivor;
use crate::core::shell::{Command, Word, is_among};
use crate::platform;

type Measure = fn(&Measurer, &mut Loss, &Command) -> Measuring;

pub(super) fn measure_for(verb: &str, command: &Command) -> Option<Measure> {
    Some(match (verb, command.operand(1)) {
        ("reset", _) if command.has(&["--hard"]) => reset,
        ("checkout" | "switch", _) => checkout,
        ("restore", _)
            if !command.has(&["-S", "--staged"]) || command.has(&["-W", "--worktree"]) =>
        {
            restore
        }
        ("clean", _) if !command.has(&["-n", "--dry-run"]) => clean,
        ("rm", _) if !command.has(&["--cached", "-n", "--dry-run"]) => remove,
        ("worktree", Some("remove")) => remove_worktree,
        ("branch", _) if command.has(&["-d", "-D", "--delete"]) => commits::measure_branches,
        ("stash", Some("drop" | "clear")) => commits::measure_stashes,
        ("push", _) => push::measure_push,
        _ => return None,
    })
}

fn reset(measurer: &Measurer, loss: &mut Loss, command: &Command) -> Measuring {
    let call = GitCall::new(measurer, command, "--hard")?;
    match call.operands[..] {
        [] => call.force_tree(measurer, loss, "HEAD", true),
        [word] if word.text == "HEAD" => call.force_tree(measurer, loss, "HEAD", true),
        [word] => {
            let target = call.commit(&word.text)?;
            commits::move_ref(&call, loss, call.git.branch().as_deref(), &target)?;
            commits::move_ref(&call, loss, None, &target)?;
            call.force_tree(measurer, loss, &target, true)
        }
        _ => Err(Doubt::new("it names more than one commit")),
    }
}

pub(super) fn checkout(measurer: &Measurer, loss: &mut Loss, command: &Command) -> Measuring {
    let call = GitCall::new(
        measurer,
        command,
        "-f --force --discard-changes --ours --theirs -b -B -c -C --create --force-create --detach",
    )?;
    let words = &command.arguments.words;
    let dashes = words
        .iter()
        .position(|word| word.text == "--")
        .filter(|_| command.arguments.has_rest);
    let is_before_dashes = |word: &Word| {
        dashes.is_none_or(|dashes| words[..dashes].iter().any(|own| std::ptr::eq(own, word)))
    };
    let first = call
        .operands
        .first()
        .filter(|first| is_before_dashes(first))
        .map(|first| {
            if first.text == "-" {
                "@{-1}"
            } else {
                &first.text
            }
        });
    let source = match first {
        Some(first)
            if dashes.is_some()
                || command.operand(0) == Some("switch")
                || call.git.commit(first)?.is_some() =>
        {
            Some(first)
        }
        _ => None,
    };
    let paths = &call.operands[usize::from(source.is_some())..];
    if !paths.is_empty() {
        return call.restore_paths(measurer, loss, source, paths, source.is_none());
    }

    let target = call.commit(source.unwrap_or("HEAD"))?;
    let verb = command.arguments.operands[0].at;
    for option in command
        .arguments
        .options
        .iter()
        .filter(|option| option.at > verb && is_among("-B -C --force-create", &option.name))
    {
        commits::move_ref(
            &call,
            loss,
            option.value.as_ref().map(|name| name.text.as_str()),
            &target,
        )?;
    }
    commits::move_ref(&call, loss, None, &target)?;
    call.force_tree(
        measurer,
        loss,
        &target,
        command.has(&["-f", "--force", "--discard-changes"]),
    )
}

fn restore(measurer: &Measurer, loss: &mut Loss, command: &Command) -> Measuring {
    let call = GitCall::new(
        measurer,
        command,
        "-s --source -S --staged -W --worktree --ours --theirs",
    )?;
    let is_staged = command.has(&["-S", "--staged"]);
    let named = command
        .arguments
        .options
        .iter()
        .rfind(|option| is_among("-s --source", &option.name))
        .and_then(|option| option.value.as_ref());
    let source = named
        .map(|name| name.text.as_str())
        .or(is_staged.then_some("HEAD"));
    call.restore_paths(measurer, loss, source, &call.operands, !is_staged)
}

fn remove(measurer: &Measurer, loss: &mut Loss, command: &Command) -> Measuring {
    let call = GitCall::new(measurer, command, "-r -f --force --ignore-unmatch")?;
    let names = call.list(measurer, &[], &call.operands)?;
    call.require_tracked(measurer, loss, &names)?;
    call.overwrite(measurer, loss, &names, Survivor::Head)
}

fn clean(measurer: &Measurer, loss: &mut Loss, command: &Command) -> Measuring {
    let call = GitCall::new(measurer, command, "-f --force -d -x -X -e --exclude")?;
    let mut arguments = vec!["clean", "--dry-run"];
    for option in command
        .arguments
        .options
        .iter()
        .filter(|option| is_among("-f --force -d -x -X -e --exclude", &option.name))
    {
        arguments.push(&option.name);
        arguments.extend(
            option
                .value
                .as_ref()
                .filter(|_| is_among("-e --exclude", &option.name))
                .map(|pattern| pattern.text.as_str()),
        );
    }
    let mut paths = Vec::new();
    for line in call
        .run_on(measurer, &arguments, &call.operands)?
        .concat()
        .split(|byte| *byte == b'\n')
    {
        let Some(name) = line.strip_prefix(b"Would remove ") else {
            continue;
        };
        // git quotes an unusual name as C would, which for the usual escapes is also JSON.
        let name = if name.starts_with(b"\"") {
            serde_json::from_slice::<String>(name)
                .map_err(|_| Doubt::new("it takes a file whose name cannot be read"))?
                .into_bytes()
        } else {
            name.to_vec()
        };
        paths.push(entry_of(&call.folder.join(platform::path_of(name)), ""));
    }
    loss.side_effects.follows_ignores = true;
    measurer.take(loss, paths, Survivor::Head)
}

fn remove_worktree(measurer: &Measurer, loss: &mut Loss, command: &Command) -> Measuring {
    let call = GitCall::new(measurer, command, "-f --force")?;
    let top = real(
        &call
            .folder
            .join(call.operands.get(1).map_or("", |word| &word.text)),
    );
    loss.reaches_unsaved = true;
    if !top.join(".git").is_file() || call.operands.len() != 2 {
        return Err(Doubt::new("its worktree is not where it is named"));
    }
    let own = GitCall {
        git: measurer.trackers.git(&top)?,
        folder: top.clone(),
        ..call
    };
    if own.git.branch().is_none() {
        loss.warnings
            .push("Drops a worktree that is on no branch".to_owned());
    }
    let staged: Vec<_> = measurer
        .trackers
        .index(&top)?
        .differing
        .keys()
        .cloned()
        .collect();
    own.overwrite(measurer, loss, &staged, Survivor::Head)?;
    let inside = top
        .read_dir()
        .map_err(|error| Doubt(error.to_string()))?
        .flatten()
        .map(|entry| entry.path());
    measurer.take(
        loss,
        inside.filter(|path| !path.ends_with(".git")).collect(),
        Survivor::Head,
    )?;
    loss.side_effects.changes_repository = true;
    Ok(())
}
