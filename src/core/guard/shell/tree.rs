//! Walking the parser's tree, and following the shell's folder along the way.

use std::path::Path;
use std::rc::Rc;

use tree_sitter::Node;

use super::heredoc::Heredoc;
use super::parser::BoundedParser;
use super::variables::Variables;
use super::wrappers::{self, Inner, Runs, RunsIn};
use super::{
    Arguments, Command, Folders, Input, SHORT_PART, Script, Unread, Word, program_name, raw,
};

/// Nesting costs stack. A list of commands is no nesting, however long.
const MAX_DEPTH: usize = 150;
/// In bytes of all that is copied or followed: words, inputs, folders and inner scripts.
const MAX_WORK: usize = 64 << 20;

pub(super) struct Reader<'a> {
    parser: BoundedParser,
    home: Option<&'a Path>,
    script: Script,
    heredocs: Vec<Heredoc>,
    variables: Variables,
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
    pub fn new(home: Option<&'a Path>) -> Self {
        Self {
            parser: BoundedParser::new(),
            home,
            script: Script::default(),
            heredocs: Vec::new(),
            variables: Variables::default(),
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
            let outer = std::mem::replace(&mut self.is_misparsed, tree.root_node().has_error());
            let inside = Setting {
                source: &source,
                part: None,
                ..scope.clone()
            };
            let exits = self.statement(tree.root_node(), &inside, &[]);
            if std::mem::replace(&mut self.is_misparsed, outer) {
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
                let sources = self.word(*value, scope).sources;
                self.variables.assign(scope.text(*name), sources);
                scope.stays()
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
                let right = self.statement(right, &scope.at(exits.failure), &redirects);
                Exits {
                    success: exits.success.or(right.success),
                    failure: right.failure,
                }
            };
        }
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
        let is_straight =
            is_subshell || matches!(node.kind(), "program" | "compound_statement" | "do_group");

        for redirect in redirects
            .iter()
            .chain(parts)
            .filter(|part| is_redirect(**part))
        {
            self.redirect(*redirect, &mut inside, &mut Vec::new());
        }
        let start = self.mark();
        let loop_variable = node
            .child_by_field_name("variable")
            .map(|name| scope.text(name));
        for part in parts.iter().filter(|part| !is_redirect(**part)) {
            if let Some(name) = loop_variable
                && part.kind() == "do_group"
            {
                let list = self.output_since(start);
                self.variables.assign(name, list.programs);
            }
            let after = self.statement(*part, &inside, &[]).any();
            let is_in_background = scope.source[part.end_byte()..]
                .trim_start_matches([' ', '\t'])
                .starts_with('&');
            // What follows an `exit` is judged all the same.
            inside.folders = if is_straight && !is_in_background && !after.0.is_empty() {
                after
            } else {
                inside.folders.or(after)
            };
        }
        if let Some(name) = loop_variable {
            self.variables.forget(name);
        }
        if is_subshell {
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
        for (index, node) in stages.iter().enumerate() {
            let start = self.mark();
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
            folders = folders.or(after.any());
        }
        Exits::either(folders)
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
            } else if matches!(part.kind(), "variable_assignment" | "subshell" | "comment") {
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
        self.run(expanded, &own)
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
                programs: Vec::new(),
            };
        } else if !operator.contains('>') {
            scope.input = Input {
                text: if operator.ends_with("<<<") {
                    target.text.into()
                } else {
                    "".into()
                },
                programs: target.sources,
            };
        } else if !(operator.ends_with('&') && target.text.parse::<u8>().is_ok())
            && target.text != "/dev/null"
        {
            let part = scope
                .part
                .clone()
                .unwrap_or_else(|| scope.text(node).into());
            self.script
                .add_redirection(&target.text, &scope.folders, part);
        }
        for part in rest {
            words.push(self.word(*part, scope));
        }
    }

    fn word(&mut self, node: Node, scope: &Setting) -> Word {
        let text = scope.text(node);
        match node.kind() {
            "word" | "number" => match (text.strip_prefix('~'), self.home) {
                (Some(rest), Some(home)) if rest.is_empty() || rest.starts_with('/') => {
                    Word::bare(&format!("{}{rest}", home.display()))
                }
                (Some(_), _) => Word::unknown(text),
                (None, _) => Word::bare(text),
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
                self.statement(node, scope, &[]);
                let output = self.output_since(start);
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
        let mut exits = scope.exits_of(&program, &arguments);
        let Some(inner) = wrappers::inner(&program, &arguments, &scope.input) else {
            self.script.unread = Some(Unread::PastLimit);
            return exits;
        };
        let code_from = code_sources(&first, &inner, &scope.input);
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
        });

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
                }),
                Runs::Foreign(_) => continue,
            };
            if let RunsIn::Shell = place {
                exits = after;
            }
        }
        self.depth -= 1;
        exits
    }
}

impl<'s> Setting<'s> {
    fn text(&self, node: Node) -> &'s str {
        self.source.get(node.byte_range()).unwrap_or_default()
    }

    fn at(&self, folders: Folders) -> Self {
        if folders.0.is_empty() {
            self.clone()
        } else {
            Self {
                folders,
                ..self.clone()
            }
        }
    }

    fn exits_of(&self, program: &str, arguments: &Arguments) -> Exits {
        match program {
            "cd" | "pushd" | "popd" => {
                let success = arguments
                    .operands()
                    .next()
                    .map_or(Folders::unknown(), |target| self.folders.entering(target));
                Exits {
                    failure: if success.all_exist() {
                        success.clone()
                    } else {
                        self.folders.clone()
                    },
                    success,
                }
            }
            "exit" => Exits::either(Folders::default()),
            _ => self.stays(),
        }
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
            _ => {}
        }
    }
    sources
}

/// Neither it nor anything that feeds it does more than pass text on.
fn only_prints(command: &Command) -> bool {
    let mut programs = command.input.programs.iter().chain([&command.program]);
    programs.all(|program| ["cat", "echo", "printf"].contains(&program.as_str()))
}

fn children(node: Node) -> Vec<Node> {
    node.named_children(&mut node.walk()).collect()
}

fn is_redirect(node: Node) -> bool {
    node.kind().ends_with("_redirect")
}
