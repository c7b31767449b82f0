//! Reading one simple command, and whatever it runs in its turn.

use super::location::{ExitFolders, Location};
use super::tree::Reader;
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
        let input = scope.input.text.len() + size_of_val(scope.input.programs.as_slice());
        if words.is_empty() || !self.can_read(Word::weight(&words) + input + scope.folders.weight())
        {
            return scope.stays();
        }
        let first = words.remove(0);
        let program = program_name(&first);
        let arguments = Arguments::parse(wrappers::family(&program), words);
        let mut exits = self.exits_of(&program, &arguments, scope);
        let Some(mut inner) = wrappers::inner(&program, &arguments, &scope.input) else {
            self.script.unread = Some(Unread::PastLimit);
            return exits;
        };
        let mut code_from = code_sources(&first, &inner, &scope.input);
        let file_name = |path: &str| path.rsplit('/').next().unwrap_or(path).to_owned();
        let files = inner.iter().filter_map(|inner| {
            if let Runs::File(file) = &inner.runs {
                Some(file)
            } else {
                None
            }
        });
        if files
            .chain(first.text.contains('/').then_some(&first))
            .any(|file| self.downloads.contains(&file_name(&file.text)))
        {
            code_from.push("curl".to_owned());
        }
        let wraps = !inner.is_empty() && inner.iter().all(InnerCommand::is_literal);
        match inner.as_slice() {
            [] => inner.extend(guesses::in_arguments(
                &program,
                &arguments,
                self.around.has_rule,
            )),
            [
                InnerCommand {
                    runs: Runs::Foreign(_),
                    ..
                },
            ] => inner.extend(guesses::in_code(&arguments, &scope.input)),
            [
                InnerCommand {
                    runs: Runs::File(_),
                    ..
                },
            ] if program == "bun" => inner.extend(guesses::in_arguments(
                &program,
                &arguments,
                self.around.has_rule,
            )),
            _ => {}
        }
        let mut scope = scope.clone();
        let mut exported = self.variables.exported.clone();
        if !scope.prefix.is_empty() {
            self.work += 100 * exported.len();
            Rc::make_mut(&mut exported).extend(scope.prefix.clone());
        }
        if program == "env" || program == "sudo" {
            for setting in arguments
                .operands()
                .map_while(|word| Some((word, word.text.split_once('=')?.1)))
            {
                scope.set_for_command(
                    &setting.0.text,
                    Word {
                        text: setting.1.to_owned(),
                        ..setting.0.clone()
                    },
                );
            }
        }
        // These may set any variable, and a child shell sees few of ours.
        if ["source", ".", "eval"].contains(&program.as_str())
            || wrappers::family(&program) == "sh"
            || ["ssh", "su", "watch", "trap"].contains(&program.as_str())
        {
            self.variables.doubt_since(0);
        }
        let index = self.script.commands.len();
        let is_deferred = program == "trap";
        let saves_output =
            ["curl", "wget"].contains(&program.as_str()) && scope.output == Output::Hidden;
        let redirected = self
            .script
            .writes
            .last()
            .filter(|written| saves_output && written.at == index)
            .map(|written| written.path.clone());
        // What `find` runs is given what it finds.
        let input = if program == "find" {
            Input {
                programs: vec![program.clone()],
                ..Input::default()
            }
        } else {
            scope.input.clone()
        };
        self.script.add(Command {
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
            sees: index + 1,
            repeats: false,
        });
        self.downloads.extend(
            writes::download(&self.script.commands[index])
                .or(redirected)
                .map(|path| file_name(&path)),
        );
        let certain = self.variables.mark();
        self.depth += 1;
        for InnerCommand { runs, place } in inner {
            let folders = match &place {
                RunsIn::Shell | RunsIn::Child => scope.folders.clone(),
                RunsIn::Folder(folder) => scope.folders.entering(folder),
                RunsIn::Far => Folders::unknown(),
            };
            let after = match runs {
                Runs::Command(words) => self.run(
                    words,
                    &Location {
                        folders,
                        input: input.clone(),
                        ..scope.clone()
                    },
                ),
                // A script that came on standard input has used that up.
                Runs::Shell(code) => self.text(&Location {
                    source: &code.text,
                    part: None,
                    folders,
                    input: if *code.text == *input.text {
                        Input::default()
                    } else {
                        input.clone()
                    },
                    ..scope.clone()
                }),
                Runs::MayBeShell(code) => {
                    let before = (self.script.unread, self.script.unparsed.clone());
                    self.text(&Location {
                        source: &code,
                        part: None,
                        folders,
                        input: Input::default(),
                        ..scope.clone()
                    });
                    if self.can_read(0) {
                        (self.script.unread, self.script.unparsed) = before;
                    }
                    continue;
                }
                Runs::Foreign(_) | Runs::File(_) => continue,
            };
            if let RunsIn::Shell = place {
                exits = after;
            }
        }
        self.variables.doubt_since(certain);
        if is_deferred {
            self.mark_as_concurrent(index, usize::MAX);
            for command in &mut self.script.commands[index..] {
                command.folders = command.folders.clone().or(Folders::unknown());
            }
        }
        self.depth -= 1;
        exits
    }

    pub(super) fn exits_of(
        &mut self,
        program: &str,
        arguments: &Arguments,
        scope: &Location,
    ) -> ExitFolders {
        match program {
            "cd" | "pushd" | "popd" => {
                let mut success = match arguments.operands().next() {
                    Some(target) if target.text != "-" => scope.folders.entering(target),
                    _ => self.left.clone(),
                };
                // With these it may stay where it is, or follow links.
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
            _ => scope.stays(),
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
