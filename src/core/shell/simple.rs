//! Reading one simple command, and whatever it runs in its turn.

use super::location::{ExitFolders, Location};
use super::tree::Reader;
use super::variables::Exported;
use super::wrappers::{self, InnerCommand, Runs, RunsIn};
use super::{
    Arguments, Command, Folders, Input, MADE_BY_MKTEMP, Output, Unread, Word, guesses,
    program_name, writes,
};
use std::path::Path;
use std::rc::Rc;

impl Reader<'_> {
    /// Note one simple command, and whatever it runs in its turn.
    pub(super) fn run(&mut self, mut words: Vec<Word>, scope: &Location) -> ExitFolders {
        let input_size = scope.input.text.len() + size_of_val(scope.input.programs.as_slice());
        if words.is_empty()
            || !self.can_read(Word::weight(&words) + input_size + scope.folders.weight())
        {
            return scope.unchanged();
        }
        let first = words.remove(0);
        let program = program_name(&first);
        let arguments = Arguments::parse(wrappers::family(&program), words);
        let exits = self.exits_of(&program, &arguments, scope);
        let Some(mut inner) = wrappers::inner(&program, &arguments, &scope.input) else {
            self.script.unread = Some(Unread::PastLimit);
            return exits;
        };
        let mut code_from = code_sources(&first, &inner, &scope.input);
        if self.runs_download(&first, &inner) {
            code_from.push("curl".to_owned());
        }
        let wraps = !inner.is_empty() && inner.iter().all(InnerCommand::is_literal);
        inner.extend(self.guess_inner(&program, &arguments, &inner, &scope.input));

        let exported = self.exported_at(scope);
        let inner_scope = scope.inside(&program, &arguments);
        // These programs may set any variable, or start a shell that sees few of the script's
        // variables.
        if matches!(
            program.as_str(),
            "source" | "." | "eval" | "ssh" | "su" | "watch" | "trap"
        ) || wrappers::family(&program) == "sh"
        {
            self.variables.mark_uncertain_since(0);
        }
        let index = self.script.commands.len();
        let is_deferred = program == "trap";
        self.add(Command {
            program,
            typed: first.text,
            part: scope.part.clone().unwrap_or_default(),
            arguments,
            folders: scope.folders.clone(),
            input: scope.input.clone(),
            code_from,
            output: scope.output,
            exported,
            wraps,
            may_follow: index + 1,
            is_far: false,
            repeats: false,
        });
        let exits_of_inner = self.run_inner(inner, &inner_scope);
        if is_deferred {
            self.mark_as_concurrent(index, usize::MAX);
            for command in &mut self.script.commands[index..] {
                command.folders = command.folders.clone().or(Folders::unknown());
            }
        }
        exits_of_inner.unwrap_or(exits)
    }

    /// Whether the command runs a file that an earlier one downloaded.
    fn runs_download(&self, program: &Word, inner: &[InnerCommand]) -> bool {
        let is_download = |file: &Word| self.downloads.contains(file_name(&file.text));
        (program.text.contains('/') && is_download(program))
            || inner
                .iter()
                .any(|inner| matches!(&inner.runs, Runs::File(file) if is_download(file)))
    }

    /// The commands that a program may run, where it is no wrapper that we know.
    fn guess_inner(
        &self,
        program: &str,
        arguments: &Arguments,
        known: &[InnerCommand],
        input: &Input,
    ) -> Vec<InnerCommand> {
        match known {
            [] => guesses::in_arguments(program, arguments, self.around.has_rule)
                .into_iter()
                .collect(),
            [only] if matches!(only.runs, Runs::File(_)) && program == "bun" => {
                self.guess_inner(program, arguments, &[], input)
            }
            [only] if matches!(only.runs, Runs::Foreign(_)) => {
                guesses::in_code(arguments, input).into_iter().collect()
            }
            _ => Vec::new(),
        }
    }

    /// The variables that the script exports to a command here.
    fn exported_at(&mut self, scope: &Location) -> Exported {
        let mut exported = self.variables.exported.clone();
        if !scope.prefix.is_empty() {
            self.work += 100 * exported.len();
            Rc::make_mut(&mut exported).extend(scope.prefix.clone());
        }
        exported
    }

    /// Add a command to the script, and remember the file that it downloads to.
    fn add(&mut self, command: Command) {
        let saves_output =
            matches!(command.program.as_str(), "curl" | "wget") && command.output == Output::Hidden;
        let redirection = self
            .script
            .writes
            .last()
            .filter(|written| saves_output && written.at == self.script.commands.len());
        if let Some(path) =
            writes::download(&command).or(redirection.map(|written| written.path.clone()))
        {
            self.downloads.insert(file_name(&path).to_owned());
        }
        self.script.add(command);
    }

    /// Read what a command runs in its turn. This gives exit folders only if that runs in the script's own shell.
    fn run_inner(&mut self, inner: Vec<InnerCommand>, scope: &Location) -> Option<ExitFolders> {
        let mut exits = None;
        let certain = self.variables.mark();
        self.depth += 1;
        for InnerCommand { runs, place } in inner {
            let folders = match &place {
                RunsIn::Shell | RunsIn::Child => scope.folders.clone(),
                RunsIn::Folder(folder) => scope.folders.entering(folder),
                RunsIn::Far => Folders::unknown(),
            };
            let scope = Location {
                folders,
                ..scope.clone()
            };
            let first = self.script.commands.len();
            let after = match runs {
                Runs::Command(words) => Some(self.run(words, &scope)),
                // A script that came on standard input has used that up.
                Runs::Shell(code) if *code.text == *scope.input.text => {
                    Some(self.text(&Location {
                        source: &code.text,
                        part: None,
                        input: Input::default(),
                        ..scope
                    }))
                }
                Runs::Shell(code) => Some(self.text(&Location {
                    source: &code.text,
                    part: None,
                    ..scope
                })),
                Runs::MayBeShell(code) => {
                    self.text_or_other(&code, scope);
                    None
                }
                Runs::Foreign(_) | Runs::File(_) => None,
            };
            match place {
                RunsIn::Shell => exits = after.or(exits),
                RunsIn::Far => {
                    for command in &mut self.script.commands[first..] {
                        command.is_far = true;
                    }
                }
                RunsIn::Child | RunsIn::Folder(_) => {}
            }
        }
        self.variables.mark_uncertain_since(certain);
        self.depth -= 1;
        exits
    }

    /// Read text that may be no shell script, so that a syntax error in it is no fault.
    fn text_or_other(&mut self, source: &str, scope: Location) {
        let before = (self.script.unread, self.script.unparsed.clone());
        self.text(&Location {
            source,
            part: None,
            input: Input::default(),
            ..scope
        });
        if self.can_read(0) {
            (self.script.unread, self.script.unparsed) = before;
        }
    }

    fn exits_of(&mut self, program: &str, arguments: &Arguments, scope: &Location) -> ExitFolders {
        match program {
            "cd" | "pushd" | "popd" => {
                let mut success = match arguments.operands().next() {
                    Some(target) if target.text != "-" => scope.folders.entering(target),
                    _ => self.left.clone(),
                };
                // With extra operands or options, `cd` may stay where it is, or follow links.
                if arguments.operands().count() > 1
                    || arguments
                        .options
                        .iter()
                        .any(|option| !["-L", "--"].contains(&option.name.as_str()))
                {
                    success = success.or(scope.folders.clone());
                }
                self.left = self.left.clone().or(scope.folders.clone());
                self.work += self.left.weight();
                let is_sure =
                    success.all_exist() || success.certain() == Some(Path::new(MADE_BY_MKTEMP));
                ExitFolders {
                    failure: if is_sure {
                        success.clone()
                    } else {
                        scope.folders.clone()
                    },
                    success,
                }
            }
            "exit" => ExitFolders::either(Folders::default()),
            _ => scope.unchanged(),
        }
    }
}

/// The programs whose output a command runs as code: as its own name, or as what it gives a shell
/// or an interpreter.
pub(super) fn code_sources(name: &Word, inner: &[InnerCommand], input: &Input) -> Vec<String> {
    let is_substituted = |word: &Word| word.text.starts_with(['$', '`']);
    let mut sources = if is_substituted(name) && !name.text.contains(")/") {
        name.sources.clone()
    } else {
        Vec::new()
    };
    for InnerCommand { runs, .. } in inner {
        match runs {
            Runs::Shell(code) if is_substituted(code) || *code.text == *input.text => {
                sources.extend(code.sources.clone())
            }
            Runs::Foreign(own) => sources.extend(own.clone()),
            // `<(curl …)` is the download itself, where `$(curl …)` would only be a file's name.
            Runs::File(file) if file.text.starts_with("<(") => sources.extend(file.sources.clone()),
            _ => {}
        }
    }
    sources
}

fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

impl Location<'_> {
    /// Where the commands run that this program runs. `env` and `sudo` set their variables, and `find` feeds them.
    fn inside(&self, program: &str, arguments: &Arguments) -> Self {
        let mut inside = self.clone();
        if matches!(program, "env" | "sudo") {
            for word in arguments.operands() {
                let Some((_, value)) = word.text.split_once('=') else {
                    break;
                };
                inside.set_for_command(
                    &word.text,
                    Word {
                        text: value.to_owned(),
                        ..word.clone()
                    },
                );
            }
        }
        if program == "find" {
            inside.input = Input {
                programs: vec![program.to_owned()],
                ..Input::default()
            };
        }
        inside
    }
}
