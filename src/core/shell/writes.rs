//! The paths that the usual file commands write.

use std::path::Path;

use super::Command;

/// Each path, and whether it is deleted.
pub(super) fn targets(command: &Command) -> Vec<(String, bool)> {
    let deletes = match command.program.as_str() {
        "rm" | "rmdir" | "unlink" | "shred" | "find" | "rimraf" | "trash" => true,
        "git" => command
            .arguments
            .operands()
            .next()
            .is_some_and(|verb| verb.text == "rm"),
        _ => false,
    };
    paths(command)
        .into_iter()
        .map(|path| (path, deletes))
        .collect()
}

fn paths(command: &Command) -> Vec<String> {
    let arguments = &command.arguments;
    let operands = || {
        arguments
            .operands()
            .map(|word| word.text.clone())
            .filter(|text| !text.is_empty())
    };
    match command.program.as_str() {
        _ if arguments.option(&["--help"]).is_some() => Vec::new(),
        "tee" | "rimraf" | "trash" | "rm" | "rmdir" | "unlink" | "shred" | "touch" | "truncate" => {
            operands().collect()
        }
        // The first operand is the mode or the owner, unless an option such as `-x` or `--reference` gives that.
        "chmod" | "chown" | "chattr" => {
            let is_first_a_file = arguments
                .options
                .iter()
                .any(|option| !["-R", "-f", "-v", "--recursive"].contains(&option.name.as_str()));
            operands().skip(usize::from(!is_first_a_file)).collect()
        }
        // `{}` stands for something in a folder. One that is named `secrets` is no secrets file.
        "mkdir" => operands().map(|folder| folder + "/{}").collect(),
        "dd" => operands()
            .filter_map(|word| Some(word.strip_prefix("of=")?.to_owned()))
            .collect(),
        "find" if arguments.option(&["-delete"]).is_some() => arguments
            .found()
            .into_iter()
            .map(|found| found.text)
            .collect(),
        "sed" if arguments.option(&["-i", "--in-place"]).is_some() => {
            let has_script = arguments
                .option(&["-e", "--expression", "-f", "--file"])
                .is_some();
            let is_bundled = arguments.words.iter().any(|word| word.text == "-ie");
            operands()
                .skip(usize::from(!has_script && !is_bundled))
                .collect()
        }
        "apply_patch" => operands()
            .chain([command.input.text.to_string()])
            .flat_map(|patch| patched_paths(&patch))
            .collect(),
        "curl" | "wget" => Vec::from_iter(download(command).filter(|path| path != "/dev/null")),
        "perl"
            if arguments
                .words
                .iter()
                .any(|word| word.text.starts_with("-pi") || word.text.starts_with("-i")) =>
        {
            operands().skip(1).collect()
        }
        "cp" | "mv" | "ln" | "install" | "rsync" => {
            copy_targets(command, operands().collect(), command.program == "mv")
        }
        "git" if arguments.option(&["-n", "--dry-run", "--cached"]).is_none() => {
            git_targets(command)
        }
        _ => Vec::new(),
    }
}

/// Where `curl` or `wget` saves what it fetches.
pub(super) fn download(command: &Command) -> Option<String> {
    let arguments = &command.arguments;
    let (naming, is_saved) = match command.program.as_str() {
        "curl" => (
            ["-o", "--output"],
            arguments.option(&["-O", "--remote-name"]).is_some(),
        ),
        "wget" => (["-O", "--output-document"], true),
        _ => return None,
    };
    let url = if is_saved {
        arguments.operands().find(|word| word.text.contains("://"))
    } else {
        None
    };
    let path = match arguments
        .option(&naming)
        .and_then(|option| option.value.as_ref())
    {
        Some(named) => &named.text,
        None => url?.text.split(['?', '#']).next()?.rsplit('/').next()?,
    };
    (!["", "-"].contains(&path)).then(|| path.to_owned())
}

/// The files that a patch in Codex's format names.
pub fn patched_paths(patch: &str) -> Vec<String> {
    let path = |line: &str| {
        let (verb, path) = line.trim().strip_prefix("*** ")?.split_once(':')?;
        ["Add File", "Update File", "Delete File", "Move to"]
            .contains(&verb)
            .then(|| path.trim().to_owned())
    };
    patch.lines().filter_map(path).collect()
}

fn git_targets(command: &Command) -> Vec<String> {
    let folder = command.git_folder();
    let mut operands = command.arguments.operands();
    let verb = operands.next().map(|word| word.text.as_str());
    let paths = operands.map(|word| folder.join(&word.text).display().to_string());
    match verb {
        Some("rm") => paths.collect(),
        Some("mv") => copy_targets(command, paths.collect(), true),
        _ => Vec::new(),
    }
}

/// A move also takes its sources away.
fn copy_targets(command: &Command, mut sources: Vec<String>, is_move: bool) -> Vec<String> {
    let named = command
        .arguments
        .option(&["-t", "--target-directory"])
        .and_then(|option| option.value.as_ref());
    let destination = match named {
        Some(folder) => format!("{}/", folder.text),
        None if sources.len() > 1 => sources.remove(sources.len() - 1),
        None => "./".to_owned(),
    };
    let is_folder = sources.len() > 1
        || destination.ends_with(['/', '.'])
        || command
            .folders
            .iter()
            .flatten()
            .any(|folder| folder.join(&destination).is_dir());
    let mut targets = Vec::new();
    if is_folder {
        for source in &sources {
            // `cp a/. b` and `rsync a/ b` copy what is in the folder.
            if source.ends_with("/.") || (source.ends_with('/') && command.program == "rsync") {
                targets.push(format!("{destination}/{{}}"));
            }
            targets.push(format!(
                "{destination}/{}",
                Path::new(source)
                    .file_name()
                    .map_or("{}".into(), |name| name.to_string_lossy())
            ));
        }
    } else {
        targets.push(destination);
    }
    if is_move {
        targets.extend(sources);
    }
    targets
}
