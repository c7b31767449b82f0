//! Programs that run other programs, or code.

use super::is_among;
use super::{Arguments, Certainty, Input, Word};

/// Each wrapper's own words, with `_` for an operand. The command that it runs comes next.
const WRAPPERS: &[&str] = &[
    "sudo",
    "doas",
    "env",
    "timeout _",
    "nice",
    "ionice",
    "nohup",
    "setsid",
    "stdbuf",
    "time",
    "command",
    "builtin",
    "exec",
    "busybox",
    "flock _",
    "xargs",
    "npx",
    "bunx",
    "uvx",
    "npm exec",
    "npm x",
    "bun x",
    "corepack",
    "pnpm exec",
    "pnpm dlx",
    "yarn exec",
    "yarn dlx",
    "uv run",
    "poetry run",
    "pipx run",
    "bundle exec",
    "rstackctl exec",
    "rtk proxy",
    "rtk",
    "caffeinate",
    "chronic",
    "unbuffer",
    "strace",
    "pipenv run",
    "pdm run",
    // The parser takes these keywords for programs after `time` and `coproc`.
    "coproc",
    "{",
    "!",
    "do",
    "then",
    "else",
    "if",
    "while",
];
/// The wrappers that run their command on another machine, or in a container.
const FAR_WRAPPERS: &[&str] = &[
    "ssh _",
    "podman exec _",
    "podman run _",
    "oc exec _",
    "docker exec _",
    "docker run _",
    "docker container exec _",
    "docker container run _",
    "docker compose exec _",
    "docker-compose exec _",
    "docker compose run _",
    "kubectl exec _",
];
/// The wrappers whose command follows `--`.
const DASHED_WRAPPERS: &str = "mise rtx fnm doppler op infisical aws-vault dotenv dotenvx devbox";

/// How many words the `{}`s of one `find` may stand for.
const MAX_FOUND_WORDS: usize = 100_000;

const SHELLS: [&str; 7] = ["sh", "bash", "zsh", "dash", "ksh", "ash", "fish"];
/// Each interpreter, and the options that give it its code.
const INTERPRETERS: [(&str, &[&str]); 9] = [
    ("python", &["-c", "-m"]),
    ("node", &["-e", "--eval", "-p", "--print"]),
    ("perl", &["-e", "-E"]),
    ("ruby", &["-e"]),
    ("php", &["-r"]),
    ("lua", &["-e"]),
    ("pwsh", &["-c"]),
    ("deno", &["eval"]),
    ("bun", &["-e", "--eval"]),
];

pub(super) struct InnerCommand {
    pub runs: Runs,
    pub place: RunsIn,
}

pub(super) enum Runs {
    Command(Vec<Word>),
    Shell(Word),
    /// Text that may be no script at all, so that it need not parse.
    MayBeShell(String),
    /// Code that we cannot read, with the programs that it comes from.
    Foreign(Vec<String>),
    /// A script file that the command runs.
    File(Word),
}

pub(super) enum RunsIn {
    /// The command runs in the script's own shell, so a `cd` lasts.
    Shell,
    Child,
    Folder(Word),
    Far,
}

impl InnerCommand {
    /// Whether it runs on this machine, and is a list of words or shell code that is given in full.
    pub fn is_literal(&self) -> bool {
        let is_all_there = match &self.runs {
            Runs::Command(_) => true,
            Runs::Shell(code) => {
                code.certainty == Certainty::Literal
                    && code.sources.is_empty()
                    && !code.text.is_empty()
            }
            _ => false,
        };
        is_all_there && !matches!(self.place, RunsIn::Far)
    }
}

/// The name under which a program's options are known.
pub(super) fn family(program: &str) -> &str {
    if SHELLS.contains(&program) {
        "sh"
    } else if program.starts_with("python") {
        "python"
    } else {
        program
    }
}

/// What this command runs in its turn, or `None` if that is too much to read.
pub(super) fn inner(
    program: &str,
    arguments: &Arguments,
    input: &Input,
) -> Option<Vec<InnerCommand>> {
    if program == "find" {
        inner_of_find(arguments)
    } else {
        Some(inner_of_wrapper(program, arguments, input))
    }
}

fn inner_of_wrapper(program: &str, arguments: &Arguments, input: &Input) -> Vec<InnerCommand> {
    let first = arguments.operands().next().cloned();
    let runs = match family(program) {
        "docker" | "docker-compose" => {
            let readings = [inner_of_entrypoint(arguments), wrapped(program, arguments)];
            return readings.into_iter().flatten().collect();
        }
        "eval" => {
            return vec![InnerCommand {
                runs: Runs::Shell(joined(&arguments.words)),
                place: RunsIn::Shell,
            }];
        }
        "sh" | "source" | "." => inner_of_shell(arguments, input),
        "trap" => first.map(Runs::Shell),
        "pwsh" | "powershell" | "powershell.exe" | "cmd" | "cmd.exe"
            if !arguments.words.is_empty() =>
        {
            let code = arguments.words.iter().skip_while(|word| {
                word.text.starts_with('-') || word.text.eq_ignore_ascii_case("/c")
            });
            Some(Runs::MayBeShell(
                joined(&Vec::from_iter(code.cloned())).text,
            ))
        }
        "watch" => arguments
            .operands
            .first()
            .map(|start| Runs::Shell(joined(&arguments.words[start.at..]))),
        "su" => Some(
            arguments
                .option(&["-c", "--command"])
                .and_then(|option| option.value.clone())
                .map_or_else(|| from_input(input), Runs::Shell),
        ),
        "sudo" if first.is_none() && arguments.option(&["-i", "-s"]).is_some() => {
            Some(from_input(input))
        }
        _ => match wrapped(program, arguments) {
            Some(inner) => return vec![inner],
            None => inner_of_interpreter(program, arguments, input),
        },
    };
    runs.map(|runs| InnerCommand {
        runs,
        place: RunsIn::Child,
    })
    .into_iter()
    .collect()
}

fn wrapped(program: &str, arguments: &Arguments) -> Option<InnerCommand> {
    let start_of_command = |wrapper: &&str| start_of_command(wrapper, program, arguments);
    let far = FAR_WRAPPERS.iter().find_map(start_of_command);
    let after_dashes = || {
        let start = arguments.words.iter().position(|word| word.text == "--")? + 1;
        (is_among(DASHED_WRAPPERS, program) && start < arguments.words.len()).then_some(start)
    };
    let start = far
        .or_else(|| WRAPPERS.iter().find_map(start_of_command))
        .or_else(after_dashes)?;
    let own_option = |names: &[&str]| arguments.option(names).filter(|option| option.at < start);
    if own_option(&["--help", "--dry-run"]).is_some()
        || (program == "command" && own_option(&["-v", "-V"]).is_some())
    {
        return None;
    }

    let mut words = arguments.words[start..].to_vec();
    if program == "rtk" && words[0].text == "read" {
        words[0] = Word::literal("cat");
    }
    if program == "xargs" {
        let is_shell = SHELLS.contains(&words[0].text.as_str());
        let mark = own_option(&["-I"])
            .and_then(|option| option.value.as_ref())
            .map_or("{}", |mark| &mark.text);
        for word in words.iter_mut().filter(|word| word.text.contains(mark)) {
            word.certainty = Certainty::Unknown;
            if is_shell {
                *word = with_variable_for_braces(word);
            }
        }
        if own_option(&["-I", "-i"]).is_none() {
            words.push(Word::unknown(""));
        }
    }
    let folder = match program {
        "env" => own_option(&["-C", "--chdir"]),
        "sudo" => own_option(&["-D", "--chdir"]),
        _ => None,
    };
    let place = match folder.and_then(|option| option.value.clone()) {
        Some(folder) => RunsIn::Folder(folder),
        None if far.is_some() => RunsIn::Far,
        None if ["command", "builtin", "time"].contains(&program) => RunsIn::Shell,
        None => RunsIn::Child,
    };
    let is_text = match program {
        "env" => own_option(&["-S", "--split-string"]).is_some(),
        "npx" | "npm" | "flock" => own_option(&["-c", "--call"]).is_some(),
        _ => program == "ssh",
    };
    Some(InnerCommand {
        runs: if is_text {
            Runs::Shell(joined(&words))
        } else {
            Runs::Command(words)
        },
        place,
    })
}

/// A container's `--entrypoint` is given the words after the image.
fn inner_of_entrypoint(arguments: &Arguments) -> Option<InnerCommand> {
    let option = arguments.option(&["--entrypoint"])?;
    let image = arguments.operands.iter().find(|word| word.at > option.at)?;
    let mut words = vec![option.value.clone()?];
    words.extend_from_slice(&arguments.words[image.at + 1..]);
    Some(InnerCommand {
        runs: Runs::Command(words),
        place: RunsIn::Far,
    })
}

/// Which word begins the wrapped command, if this is that wrapper.
fn start_of_command(wrapper: &str, program: &str, arguments: &Arguments) -> Option<usize> {
    let mut own_words = wrapper.split(' ');
    if own_words.next() != Some(program) {
        return None;
    }
    let text = |at: usize| arguments.words[at].text.as_str();
    let mut operands = arguments.operands.iter().map(|operand| operand.at);
    for own in own_words {
        let word = text(operands.next()?);
        if own != "_" && own != word {
            return None;
        }
    }
    let is_setting = |word: &str| {
        word == "-"
            || word
                .split_once('=')
                .is_some_and(|(name, _)| !name.is_empty() && !name.contains([' ', '/']))
    };
    operands.find(|at| !is_setting(text(*at)))
}

fn inner_of_shell(arguments: &Arguments, input: &Input) -> Option<Runs> {
    let script = arguments.operands.first();
    let has = |name| {
        arguments
            .option(&[name])
            .is_some_and(|option| script.is_none_or(|script| option.at < script.at))
    };
    match arguments.operands().next() {
        _ if has("-n") => None,
        Some(code) if has("-c") => Some(Runs::Shell(code.clone())),
        Some(file) if !has("-s") && !is_stdin(file) => Some(Runs::File(file.clone())),
        _ => Some(from_input(input)),
    }
}

fn from_input(input: &Input) -> Runs {
    Runs::Shell(Word {
        sources: input.programs.clone(),
        ..Word::literal(&*input.text)
    })
}

fn inner_of_interpreter(program: &str, arguments: &Arguments, input: &Input) -> Option<Runs> {
    let language = program.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
    let (_, options) = INTERPRETERS.iter().find(|(name, _)| *name == language)?;
    let first = arguments.operands.first();
    let option = arguments
        .option(options)
        .filter(|option| first.is_none_or(|first| option.at < first.at));
    Some(
        match (option, first.map(|first| &arguments.words[first.at..])) {
            (Some(option), _) if let Some(value) = &option.value => {
                let rest = arguments.words[option.at + 1..].iter().skip(usize::from(
                    arguments.words[option.at].text.ends_with(&option.name[1..]),
                ));
                if option.name == "-m" {
                    Runs::Command([value].into_iter().chain(rest).cloned().collect())
                } else {
                    Runs::Foreign(value.sources.clone())
                }
            }
            (Some(_), words) => Runs::Foreign(
                words
                    .map(|words| words[0].sources.clone())
                    .unwrap_or_default(),
            ),
            (None, Some([file, ..])) if !is_stdin(file) && !arguments.has_rest => {
                Runs::File(file.clone())
            }
            (None, _) => Runs::Foreign(input.programs.clone()),
        },
    )
}

/// Each `-exec`, with `{}` standing for something below each folder that is searched.
fn inner_of_find(arguments: &Arguments) -> Option<Vec<InnerCommand>> {
    let mut found = Vec::new();
    let folders = arguments.found();
    let mut room = MAX_FOUND_WORDS;
    for clause in arguments
        .words
        .split(|word| word.text == ";" || word.text == "+")
    {
        let Some(start) = clause
            .iter()
            .position(|word| ["-exec", "-execdir", "-ok", "-okdir"].contains(&word.text.as_str()))
        else {
            continue;
        };
        let mut words = Vec::new();
        for word in &clause[start + 1..] {
            if word.text == "{}" {
                room = room.checked_sub(folders.len())?;
                words.extend(folders.iter().cloned());
            } else if SHELLS.contains(&clause[start + 1].text.as_str()) {
                words.push(with_variable_for_braces(word));
            } else {
                words.push(word.clone());
            }
        }
        found.push(InnerCommand {
            runs: Runs::Command(words),
            place: RunsIn::Child,
        });
    }
    Some(found)
}

/// A script in which `{}` stands for a file's name. The parser would take it for a block, so it becomes a variable.
fn with_variable_for_braces(script: &Word) -> Word {
    Word {
        text: script.text.replace("{}", "$_"),
        ..script.clone()
    }
}

fn is_stdin(file: &Word) -> bool {
    file.text == "-" || file.text == "/dev/stdin"
}

fn joined(words: &[Word]) -> Word {
    let mut all = Word::default();
    for word in words.iter().skip_while(|word| word.text == "--") {
        all.push(word.clone());
        all.text.push(' ');
    }
    all
}

pub(super) fn is_wrapper(program: &str) -> bool {
    runs_code(program)
        || WRAPPERS
            .iter()
            .chain(FAR_WRAPPERS)
            .any(|wrapper| wrapper.split(' ').next() == Some(program))
}

pub(super) fn runs_code(program: &str) -> bool {
    SHELLS.contains(&program)
        || INTERPRETERS
            .iter()
            .any(|(name, _)| program.starts_with(name))
}
