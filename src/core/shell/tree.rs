//! Walking the parser's tree, and following the shell's folder along the way.

use std::collections::HashSet;
use std::path::Path;
use std::rc::Rc;

use tree_sitter::Node;

use super::heredoc::Heredoc;
use super::parser::{self, BoundedParser};
use super::variables::Variables;
use super::wrappers::{self, Inner, Runs, RunsIn};
use super::{
    Arguments, Around, Certainty, Command, Folders, Input, MADE_BY_MKTEMP, Output, SHORT_PART,
    Script, UNSET_TMPDIR, Unread, Word, guesses, is_among, program_name, raw, reads, writes,
};
use crate::core::base::git;

/// Nesting costs stack. A list of commands is no nesting, however long.
const MAX_DEPTH: usize = 150;
/// In bytes of all that is copied or followed: words, inputs, folders and inner scripts.
const MAX_WORK: usize = 64 << 20;

pub(super) struct Reader<'a> {
    parser: BoundedParser,
    around: Around<'a>,
    script: Script,
    heredocs: Vec<Heredoc>,
    variables: Variables<'a>,
    /// Every folder that a `cd` has left, for `cd -` and `popd`.
    left: Folders,
    /// The name of each file that a download was saved in.
    downloads: HashSet<String>,
    depth: usize,
    work: usize,
    /// The tree of the text that is being read does not say what the shell would do with it.
    is_misparsed: bool,
}

/// Where a statement runs.
#[derive(Clone)]
struct Setting<'s> {
    source: &'s str,
    folders: Folders,
    input: Input,
    /// The text that stands for a command here, if that is more than its own.
    part: Option<Rc<str>>,
    output: Output,
    /// The variables that are set for this command alone.
    prefix: Vec<(String, Option<String>)>,
}

/// How much had been read when a part of the script began.
#[derive(Clone, Copy)]
struct Position {
    commands: usize,
    expansions: usize,
}

/// Where the shell may be after a statement.
struct Exits {
    success: Folders,
    failure: Folders,
}

impl<'a> Reader<'a> {
    pub fn new(source: &'a str, around: Around<'a>) -> Self {
        Self {
            parser: BoundedParser::new(),
            around,
            script: Script::default(),
            left: Folders::unknown(),
            downloads: HashSet::new(),
            heredocs: Vec::new(),
            variables: Variables::of(source, around.variable),
            depth: 0,
            work: 0,
            is_misparsed: false,
        }
    }

    pub fn read(mut self, source: &str, folders: Folders) -> Script {
        self.text(&Setting {
            source,
            folders,
            input: Input::default(),
            part: None,
            output: Output::Shown,
            prefix: Vec::new(),
        });
        self.script
    }

    fn text(&mut self, scope: &Setting) -> Exits {
        let mut source = scope.source.to_owned();
        while !source.is_empty() && self.can_read(source.len()) {
            let Some(tree) = self.parser.parse(&source) else {
                self.script.unread = Some(Unread::PastLimit);
                break;
            };
            if let Some(rest) = Heredoc::take(&source, &tree, &mut self.heredocs) {
                source = rest;
                continue;
            }
            if (tree.root_node().has_error() || source.contains("\n\\"))
                && let Some(plainer) = parser::respell(&source)
            {
                source = plainer;
                continue;
            }
            let outer = std::mem::replace(&mut self.is_misparsed, tree.root_node().has_error());
            let inside = Setting {
                source: &source,
                part: None,
                ..scope.clone()
            };
            let exits = self.statement(tree.root_node(), &inside, &[]);
            if std::mem::replace(&mut self.is_misparsed, outer) {
                self.script
                    .unparsed
                    .get_or_insert_with(|| line_of_error(tree.root_node(), &source));
                self.bare_words(&source, &scope.folders);
            }
            return exits;
        }
        scope.stays()
    }

    fn bare_words(&mut self, source: &str, folders: &Folders) {
        self.script.unread = self.script.unread.max(Some(Unread::Syntax));
        raw::add(&mut self.script, source, folders, |work| {
            self.work += work;
            self.work <= MAX_WORK
        });
        self.can_read(0);
    }

    /// Count this much more work, and say whether reading may go on.
    fn can_read(&mut self, work: usize) -> bool {
        self.work += work;
        if self.depth > MAX_DEPTH || self.work > MAX_WORK {
            self.script.unread = Some(Unread::PastLimit);
        }
        self.script.unread != Some(Unread::PastLimit)
    }

    fn mark(&self) -> Position {
        Position {
            commands: self.script.commands.len(),
            expansions: self.variables.expanded.len(),
        }
    }

    fn output_since(&self, start: Position) -> Input {
        Input::after(
            &self.script.commands[start.commands..],
            &self.variables.expanded[start.expansions..],
        )
    }

    /// The parser hangs a redirection on a whole list or pipeline, so it is handed down to their
    /// last command.
    fn statement(&mut self, node: Node, scope: &Setting, redirects: &[Node]) -> Exits {
        if !self.can_read(0) {
            return scope.stays();
        }
        self.depth += 1;
        let parts = children(node);
        let exits = match (node.kind(), parts.as_slice()) {
            ("command", _) => self.command(&parts, scope, redirects),
            ("redirected_statement", [body, own @ ..]) if !is_redirect(*body) => {
                self.statement(*body, scope, &[own, redirects].concat())
            }
            ("redirected_statement", own) => self.command(own, scope, redirects),
            ("pipeline", _) => self.pipeline(scope.text(node), &parts, scope, redirects),
            ("list", _) => self.list(node, scope, redirects),
            ("negated_command", [inner]) => {
                Exits::either(self.statement(*inner, scope, redirects).any())
            }
            ("variable_assignment", [name, value]) if name.kind() == "variable_name" => {
                let value = self.word(*value, scope);
                let is_exported = scope.source[..name.start_byte()].ends_with("export ");
                let value = if scope.text(node).contains("+=") {
                    Word {
                        certainty: Certainty::Unknown,
                        ..value
                    }
                } else {
                    value
                };
                self.work += self
                    .variables
                    .assign(scope.text(*name), &value, is_exported);
                self.variables
                    .may_come_from(scope.text(*name), value.sources);
                scope.stays()
            }
            ("unset_command" | "declaration_command", _) => {
                for name in parts
                    .iter()
                    .filter(|part| part.kind() != "variable_assignment")
                {
                    self.work += self
                        .variables
                        .export(scope.text(*name).trim_matches(['"', '\'']), None);
                }
                self.compound(node, &parts, scope, redirects)
            }
            ("variable_name", _) => {
                self.work += self.variables.expand(scope.text(node));
                scope.stays()
            }
            _ => self.compound(node, &parts, scope, redirects),
        };
        self.depth -= 1;
        exits
    }

    /// The parser nests `a && b && c` to the left, as deep as the list is long.
    fn list(&mut self, mut node: Node, scope: &Setting, redirects: &[Node]) -> Exits {
        let mut redirects = redirects.to_vec();
        let mut rest = Vec::new();
        loop {
            node = match (node.kind(), children(node).as_slice()) {
                ("redirected_statement", [body, own @ ..]) if !is_redirect(*body) => {
                    redirects = [own, &redirects].concat();
                    *body
                }
                ("list", [left, .., right]) => {
                    let is_and = node
                        .child(1)
                        .is_some_and(|operator| operator.kind() == "&&");
                    rest.push((is_and, *right, std::mem::take(&mut redirects)));
                    *left
                }
                _ => break,
            };
        }
        let mut exits = self.statement(node, scope, &redirects);
        let mark = self.variables.mark();
        for (is_and, right, redirects) in rest.into_iter().rev() {
            if !self.can_read(exits.success.weight() + exits.failure.weight()) {
                break;
            }
            exits = if is_and {
                let right = self.statement(right, &scope.at(exits.success), &redirects);
                Exits {
                    success: right.success,
                    failure: exits.failure.or(right.failure),
                }
            } else {
                self.variables.doubt_since(mark);
                let right = self.statement(right, &scope.at(exits.failure), &redirects);
                self.variables.doubt_since(mark);
                Exits {
                    success: exits.success.or(right.success),
                    failure: right.failure,
                }
            };
        }
        self.variables.doubt_since(mark);
        exits
    }

    fn compound(
        &mut self,
        node: Node,
        parts: &[Node],
        scope: &Setting,
        redirects: &[Node],
    ) -> Exits {
        let mut inside = scope.clone();
        let is_subshell = matches!(
            node.kind(),
            "subshell" | "command_substitution" | "process_substitution"
        );
        if ["declaration_command", "variable_assignment"].contains(&node.kind()) {
            inside.output = Output::Hidden;
        }
        let is_straight =
            is_subshell || matches!(node.kind(), "program" | "compound_statement" | "do_group");

        for redirect in redirects
            .iter()
            .chain(parts)
            .filter(|part| is_redirect(**part))
        {
            self.redirect(*redirect, &mut inside, &mut Vec::new());
        }
        let certain = self.variables.mark();
        let start = self.mark();
        let loop_variable = node
            .child_by_field_name("variable")
            .map(|name| scope.text(name));
        for part in parts.iter().filter(|part| !is_redirect(**part)) {
            if let Some(name) = loop_variable
                && part.kind() == "do_group"
            {
                let list = self.output_since(start);
                self.variables.may_come_from(name, list.programs);
            }
            let (before, first) = (self.variables.mark(), self.script.commands.len());
            let after = self.statement(*part, &inside, &[]).any();
            let is_in_background = scope.source[part.end_byte()..]
                .trim_start_matches([' ', '\t'])
                .starts_with('&');
            let is_branching = !is_straight && node.kind() != "declaration_command";
            if is_in_background || is_branching {
                self.variables.doubt_since(before);
            }
            if is_in_background || node.kind() == "function_definition" {
                self.let_see(first, usize::MAX);
            }
            // What follows an `exit` is judged all the same.
            inside.folders = if is_straight && !is_in_background && !after.is_nowhere() {
                after
            } else {
                inside.folders.or(after)
            };
        }
        if let Some(name) = loop_variable {
            self.variables.forget(name);
        }
        if node.kind().ends_with("for_statement")
            || ["while_statement", "function_definition"].contains(&node.kind())
        {
            for command in &mut self.script.commands[start.commands..] {
                command.repeats = true;
            }
            self.let_see(start.commands, self.script.commands.len());
            // A second turn starts where the first one ended, and a function wherever it is called.
            if node.kind() == "function_definition"
                || inside.folders.weight() != scope.folders.weight()
                || inside.folders.certain() != scope.folders.certain()
            {
                for command in &mut self.script.commands[start.commands..] {
                    command.folders = command.folders.clone().or(Folders::unknown());
                }
            }
        }
        if is_subshell {
            self.variables.doubt_since(certain);
            scope.stays()
        } else {
            Exits::either(inside.folders)
        }
    }

    fn pipeline(
        &mut self,
        text: &str,
        stages: &[Node],
        scope: &Setting,
        redirects: &[Node],
    ) -> Exits {
        let mut stage = scope.clone();
        if text.len() <= SHORT_PART {
            stage
                .part
                .get_or_insert_with(|| Heredoc::unmark(text).into());
        }
        let mut folders = scope.folders.clone();
        let mut starts = Vec::new();
        for (index, node) in stages.iter().enumerate() {
            let start = self.mark();
            let certain = self.variables.mark();
            starts.push(start.commands);
            let after = self.statement(
                *node,
                &stage,
                if index + 1 == stages.len() {
                    redirects
                } else {
                    &[]
                },
            );
            stage.input = self.output_since(start);
            self.variables.doubt_since(certain);
            folders = folders.or(after.any());
        }
        // From the end, since each stage's output has the fate that the next one gives it.
        let mut end = self.script.commands.len();
        let mut fate = None;
        for start in starts.iter().rev() {
            let stage = &mut self.script.commands[*start..end];
            for command in stage
                .iter_mut()
                .filter(|command| command.output == scope.output)
            {
                command.output = fate.unwrap_or(command.output);
            }
            fate = stage.iter().map(reads::fate_of_input).max();
            end = *start;
        }
        self.let_see(end, self.script.commands.len());
        Exits::either(folders)
    }

    /// Note that the commands from `first` on may run after, or beside, this many.
    fn let_see(&mut self, first: usize, count: usize) {
        for command in &mut self.script.commands[first..] {
            command.sees = command.sees.max(count);
        }
    }

    fn command(&mut self, parts: &[Node], scope: &Setting, redirects: &[Node]) -> Exits {
        let mut own = scope.clone();
        if own.part.is_none()
            && let (Some(first), Some(last)) = (parts.first(), redirects.last().or(parts.last()))
        {
            let text = scope
                .source
                .get(first.start_byte()..last.end_byte())
                .unwrap_or_default();
            self.work += text.len();
            own.part = Some(Heredoc::unmark(text).into());
        }
        let mut words = Vec::<Word>::new();
        let mut end = None;
        let substituted = self.script.commands.len();
        for part in parts.iter().chain(redirects) {
            let gap = end
                .and_then(|end| scope.source.get(end..part.start_byte()))
                .unwrap_or(" ");
            end = Some(part.end_byte());
            // The parser runs a line on into the next if that starts with a backslash.
            self.is_misparsed |=
                gap.replace("\\\n", "").contains('\n') || scope.text(*part).starts_with('\n');
            if is_redirect(*part) {
                self.redirect(*part, &mut own, &mut words);
            } else if part.kind() == "variable_assignment" {
                let value = children(*part)
                    .get(1)
                    .map(|value| self.word(*value, scope))
                    .unwrap_or_default();
                own.set_for_command(scope.text(*part), value);
            } else if matches!(part.kind(), "subshell" | "comment") {
                self.statement(*part, scope, &[]);
            } else {
                let word = self.word(*part, scope);
                match words.last_mut() {
                    Some(last) if gap.is_empty() || gap == "\\\n" => last.push(word),
                    _ => words.push(word),
                }
            }
        }
        let mut expanded = Vec::new();
        for word in words {
            match word.expand_braces() {
                Some(words) if self.can_read(Word::weight(&words)) => expanded.extend(words),
                _ => {
                    self.script.unread = Some(Unread::PastLimit);
                    break;
                }
            }
        }
        let first = self.script.commands.len();
        let exits = self.run(expanded, &own);
        let (inside, own) = self.script.commands[substituted..].split_at_mut(first - substituted);
        let fate = own
            .iter()
            .map(reads::fate_of_words)
            .max()
            .unwrap_or(Output::Hidden);
        for command in inside {
            command.output = command.output.max(fate);
        }
        exits
    }

    /// The parser puts the words that follow a redirection inside it.
    fn redirect(&mut self, node: Node, scope: &mut Setting, words: &mut Vec<Word>) {
        // One that is left has no end.
        self.is_misparsed |= node.kind() == "heredoc_redirect";
        let mut parts = children(node);
        parts.retain(|part| part.kind() != "file_descriptor");
        let Some((first, rest)) = parts.split_first() else {
            return;
        };
        let operator = scope.source[node.start_byte()..first.start_byte()].trim_end();
        let target = self.word(*first, scope);
        if let Some(heredoc) =
            Heredoc::number(&target.text).and_then(|number| self.heredocs.get(number))
        {
            let text = heredoc.body.as_str().into();
            for source in &heredoc.substitutions() {
                self.text(&Setting {
                    source,
                    ..scope.clone()
                });
            }
            scope.input = Input {
                text,
                ..Input::default()
            };
        } else if !operator.contains('>') {
            let here_string = target
                .text
                .strip_prefix(parser::HERE_STRING)
                .or(operator.ends_with("<<<").then_some(&target.text));
            scope.input = Input {
                text: here_string.unwrap_or_default().into(),
                file: here_string.is_none().then(|| target.text.clone()),
                programs: target.sources,
            };
        } else if !(operator.ends_with('&') && target.text.parse::<u8>().is_ok()) {
            let is_shown = ["/dev/std", "/dev/tcp/", "/dev/udp/", "/dev/tty"]
                .iter()
                .any(|start| target.text.starts_with(start));
            if !operator.starts_with('2') && !is_shown {
                scope.output = Output::Hidden;
            }
            if target.text != "/dev/null" {
                let part = scope
                    .part
                    .clone()
                    .unwrap_or_else(|| scope.text(node).into());
                self.script
                    .add_redirection(&target.text, &scope.folders, part);
            }
        }
        for part in rest {
            words.push(self.word(*part, scope));
        }
    }

    fn word(&mut self, node: Node, scope: &Setting) -> Word {
        let text = scope.text(node);
        match node.kind() {
            "word" | "number" => match text.strip_prefix('~') {
                Some(rest)
                    if (rest.is_empty() || rest.starts_with('/'))
                        && let Some(home) = self.variables.value("HOME") =>
                {
                    Word::bare(&(home + rest))
                }
                Some(_) => Word::unknown(text),
                None => Word::bare(text),
            },
            "raw_string" => Word::literal(text.trim_matches('\'')),
            "ansi_c_string" => Word::with_escapes(text.get(2..text.len() - 1).unwrap_or_default()),
            "command_name" | "concatenation" | "translated_string" => {
                let mut whole = Word::default();
                for part in children(node) {
                    whole.push(self.word(part, scope));
                }
                whole
            }
            "string" => {
                let mut whole = Word::default();
                let mut at = node.start_byte() + 1;
                for part in children(node)
                    .into_iter()
                    .filter(|part| part.kind() != "string_content")
                {
                    whole.push(Word::quoted(
                        scope.source.get(at..part.start_byte()).unwrap_or_default(),
                    ));
                    whole.push(self.word(part, scope));
                    at = part.end_byte();
                }
                whole.push(Word::quoted(
                    scope
                        .source
                        .get(at..node.end_byte().saturating_sub(1))
                        .unwrap_or_default(),
                ));
                whole
            }
            _ => {
                let start = self.mark();
                self.statement(
                    node,
                    &Setting {
                        output: Output::Hidden,
                        prefix: Vec::new(),
                        ..scope.clone()
                    },
                    &[],
                );
                let output = self.output_since(start);
                if let Some(value) =
                    self.value_of(text, &self.script.commands[start.commands..], scope)
                {
                    return Word {
                        sources: output.programs,
                        ..Word::literal(value)
                    };
                }
                let is_spelt_out = text.starts_with("$(")
                    && !output.text.is_empty()
                    && self.script.commands[start.commands..]
                        .iter()
                        .all(only_prints);
                Word {
                    sources: output.programs,
                    ..Word::unknown(if is_spelt_out { &output.text } else { text })
                }
            }
        }
    }

    /// What an expansion, or a substitution of these commands, is certain to give.
    fn value_of(&self, text: &str, commands: &[Command], scope: &Setting) -> Option<String> {
        let spell = |path: &Path| {
            path.to_str()
                .filter(|path| !path.contains([' ', '*', '?', '[']))
                .map(String::from)
        };
        let inside = text
            .strip_prefix("$(")
            .and_then(|rest| rest.strip_suffix(')'))
            .or(text
                .strip_prefix('`')
                .and_then(|rest| rest.strip_suffix('`')));
        match (inside, commands) {
            (Some("pwd"), _) => return spell(scope.folders.certain()?),
            (Some("git rev-parse --show-toplevel"), _) => {
                return spell(git::find_worktree_root(scope.folders.certain()?)?);
            }
            (Some(_), [only]) if only.program == "mktemp" => {
                return Some(MADE_BY_MKTEMP.to_owned());
            }
            (_, []) => {}
            _ => return None,
        }
        let name = text
            .strip_prefix("${")
            .and_then(|rest| rest.strip_suffix('}'))
            .or(text.strip_prefix('$'))?;
        match name.trim_end_matches(":?").trim_end_matches(":-/tmp") {
            "PWD" => spell(scope.folders.certain()?),
            "TMPDIR" if name.ends_with("/tmp") => self
                .variables
                .value("TMPDIR")
                .filter(|folder| folder != UNSET_TMPDIR)
                .or(Some("/tmp".to_owned())),
            name => self
                .variables
                .value(name)
                .filter(|value| !value.contains(' ')),
        }
    }

    /// Note one simple command, and whatever it runs in its turn.
    fn run(&mut self, mut words: Vec<Word>, scope: &Setting) -> Exits {
        let input = scope.input.text.len() + size_of_val(scope.input.programs.as_slice());
        if words.is_empty() || !self.can_read(Word::weight(&words) + input + scope.folders.weight())
        {
            return scope.stays();
        }
        let first = words.remove(0);
        let program = program_name(&first);
        let arguments = Arguments::of(wrappers::family(&program), words);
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
        let wraps = !inner.is_empty() && inner.iter().all(Inner::is_spelt_out);
        match inner.as_slice() {
            [] => inner.extend(guesses::of_program(
                &program,
                &arguments,
                self.around.is_ruled,
            )),
            [
                Inner {
                    runs: Runs::Foreign(_),
                    ..
                },
            ] => inner.extend(guesses::in_code(&arguments, &scope.input)),
            [
                Inner {
                    runs: Runs::File(_),
                    ..
                },
            ] if program == "bun" => inner.extend(guesses::of_program(
                &program,
                &arguments,
                self.around.is_ruled,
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
        for Inner { runs, place } in inner {
            let folders = match &place {
                RunsIn::Shell | RunsIn::Child => scope.folders.clone(),
                RunsIn::Folder(folder) => scope.folders.entering(folder),
                RunsIn::Far => Folders::unknown(),
            };
            let after = match runs {
                Runs::Command(words) => self.run(
                    words,
                    &Setting {
                        folders,
                        input: input.clone(),
                        ..scope.clone()
                    },
                ),
                // A script that came on standard input has used that up.
                Runs::Shell(code) => self.text(&Setting {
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
                    self.text(&Setting {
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
            self.let_see(index, usize::MAX);
            for command in &mut self.script.commands[index..] {
                command.folders = command.folders.clone().or(Folders::unknown());
            }
        }
        self.depth -= 1;
        exits
    }

    fn exits_of(&mut self, program: &str, arguments: &Arguments, scope: &Setting) -> Exits {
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
                Exits {
                    failure: if is_sure {
                        success.clone()
                    } else {
                        scope.folders.clone()
                    },
                    success,
                }
            }
            "exit" => Exits::either(Folders::default()),
            _ => scope.stays(),
        }
    }
}

impl<'s> Setting<'s> {
    fn text(&self, node: Node) -> &'s str {
        self.source.get(node.byte_range()).unwrap_or_default()
    }

    fn at(&self, folders: Folders) -> Self {
        if folders.is_nowhere() {
            self.clone()
        } else {
            Self {
                folders,
                ..self.clone()
            }
        }
    }

    /// `assignment` is written as `NAME=value`.
    fn set_for_command(&mut self, assignment: &str, value: Word) {
        let name = assignment.split('=').next().unwrap_or_default();
        self.prefix.push((
            name.to_owned(),
            (value.certainty == Certainty::Literal).then_some(value.text),
        ));
    }

    fn stays(&self) -> Exits {
        Exits::either(self.folders.clone())
    }
}

impl Exits {
    fn either(folders: Folders) -> Self {
        Self {
            success: folders.clone(),
            failure: folders,
        }
    }

    fn any(self) -> Folders {
        self.success.or(self.failure)
    }
}

/// The programs whose output a command runs as code: as its own name, or as what it gives a shell
/// or an interpreter.
fn code_sources(name: &Word, inner: &[Inner], input: &Input) -> Vec<String> {
    let is_substituted = |word: &Word| word.text.starts_with(['$', '`']);
    let mut sources = if is_substituted(name) && !name.text.contains(")/") {
        name.sources.clone()
    } else {
        Vec::new()
    };
    for Inner { runs, .. } in inner {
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

/// Neither it nor anything that it reads from does more than pass text on.
fn only_prints(command: &Command) -> bool {
    match command.program.as_str() {
        "echo" | "printf" => true,
        "cat" => command
            .input
            .programs
            .iter()
            .all(|program| is_among("cat echo printf", program)),
        _ => false,
    }
}

fn line_of_error(mut node: Node, source: &str) -> Rc<str> {
    while let Some(child) = node.children(&mut node.walk()).find(Node::has_error) {
        node = child;
    }
    Heredoc::unmark(
        source
            .lines()
            .nth(node.start_position().row)
            .unwrap_or_default(),
    )
    .into()
}

fn children(node: Node) -> Vec<Node> {
    node.named_children(&mut node.walk()).collect()
}

fn is_redirect(node: Node) -> bool {
    node.kind().ends_with("_redirect")
}
