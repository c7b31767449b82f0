//! Walking the parser's tree, and following the shell's folder along the way.

use super::location::{ExitFolders, Location};
use std::collections::HashSet;
use std::rc::Rc;

use tree_sitter::Node;

use super::heredoc::Heredoc;
use super::parser::{self, BoundedParser};
use super::variables::Variables;
use super::{
    Certainty, Folders, Input, Output, SHORT_PART, Script, ShellEnvironment, Unread, Word, raw,
    reads,
};

/// Nesting costs stack. A list of commands is no nesting, however long.
const MAX_DEPTH: usize = 150;
/// In bytes of all that is copied or followed: words, inputs, folders and inner scripts.
const MAX_WORK: usize = 64 << 20;

pub(super) struct Reader<'a> {
    parser: BoundedParser,
    pub(super) around: ShellEnvironment<'a>,
    pub(super) script: Script,
    heredocs: Vec<Heredoc>,
    pub(super) variables: Variables<'a>,
    /// Every folder that a `cd` has left, for `cd -` and `popd`.
    pub(super) left: Folders,
    /// The name of each file that a download was saved in.
    pub(super) downloads: HashSet<String>,
    pub(super) depth: usize,
    pub(super) work: usize,
    /// The tree of the text that is being read does not say what the shell would do with it.
    is_misparsed: bool,
}

/// How much had been read when a part of the script began.
#[derive(Clone, Copy)]
pub(super) struct Position {
    pub(super) commands: usize,
    expansions: usize,
}

impl<'a> Reader<'a> {
    pub fn new(source: &'a str, around: ShellEnvironment<'a>) -> Self {
        Self {
            parser: BoundedParser::new(),
            around,
            script: Script::default(),
            left: Folders::unknown(),
            downloads: HashSet::new(),
            heredocs: Vec::new(),
            variables: Variables::new(source, around.variable),
            depth: 0,
            work: 0,
            is_misparsed: false,
        }
    }

    pub fn read(mut self, source: &str, folders: Folders) -> Script {
        self.text(&Location {
            source,
            folders,
            input: Input::default(),
            part: None,
            output: Output::Shown,
            prefix: Vec::new(),
        });
        self.script
    }

    pub(super) fn text(&mut self, scope: &Location) -> ExitFolders {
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
            let inside = Location {
                source: &source,
                part: None,
                ..scope.clone()
            };
            let exits = self.statement(tree.root_node(), &inside, &[]);
            if std::mem::replace(&mut self.is_misparsed, outer) {
                self.script
                    .unparsed
                    .get_or_insert_with(|| line_of_error(tree.root_node(), &source));
                self.read_as_bare_words(&source, &scope.folders);
            }
            return exits;
        }
        scope.unchanged()
    }

    fn read_as_bare_words(&mut self, source: &str, folders: &Folders) {
        self.script.unread = self.script.unread.max(Some(Unread::Syntax));
        raw::add(&mut self.script, source, folders, |work| {
            self.work += work;
            self.work <= MAX_WORK
        });
        self.can_read(0);
    }

    /// Count this much more work, and say whether reading may go on.
    pub(super) fn can_read(&mut self, work: usize) -> bool {
        self.work += work;
        if self.depth > MAX_DEPTH || self.work > MAX_WORK {
            self.script.unread = Some(Unread::PastLimit);
        }
        self.script.unread != Some(Unread::PastLimit)
    }

    pub(super) fn mark(&self) -> Position {
        Position {
            commands: self.script.commands.len(),
            expansions: self.variables.expanded.len(),
        }
    }

    pub(super) fn output_since(&self, start: Position) -> Input {
        Input::after(
            &self.script.commands[start.commands..],
            &self.variables.expanded[start.expansions..],
        )
    }

    /// The parser hangs a redirection on a whole list or pipeline, so it is handed down to their
    /// last command.
    pub(super) fn statement(
        &mut self,
        node: Node,
        scope: &Location,
        redirects: &[Node],
    ) -> ExitFolders {
        if !self.can_read(0) {
            return scope.unchanged();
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
                ExitFolders::either(self.statement(*inner, scope, redirects).any())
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
                scope.unchanged()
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
                scope.unchanged()
            }
            _ => self.compound(node, &parts, scope, redirects),
        };
        self.depth -= 1;
        exits
    }

    /// The parser nests `a && b && c` to the left, as deep as the list is long.
    fn list(&mut self, mut node: Node, scope: &Location, redirects: &[Node]) -> ExitFolders {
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
                ExitFolders {
                    success: right.success,
                    failure: exits.failure.or(right.failure),
                }
            } else {
                self.variables.mark_uncertain_since(mark);
                let right = self.statement(right, &scope.at(exits.failure), &redirects);
                self.variables.mark_uncertain_since(mark);
                ExitFolders {
                    success: exits.success.or(right.success),
                    failure: right.failure,
                }
            };
        }
        self.variables.mark_uncertain_since(mark);
        exits
    }

    fn compound(
        &mut self,
        node: Node,
        parts: &[Node],
        scope: &Location,
        redirects: &[Node],
    ) -> ExitFolders {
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
                self.variables.mark_uncertain_since(before);
            }
            if is_in_background || node.kind() == "function_definition" {
                self.mark_as_concurrent(first, usize::MAX);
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
            self.mark_as_concurrent(start.commands, self.script.commands.len());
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
            self.variables.mark_uncertain_since(certain);
            scope.unchanged()
        } else {
            ExitFolders::either(inside.folders)
        }
    }

    fn pipeline(
        &mut self,
        text: &str,
        stages: &[Node],
        scope: &Location,
        redirects: &[Node],
    ) -> ExitFolders {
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
            self.variables.mark_uncertain_since(certain);
            folders = folders.or(after.any());
        }
        // Go from the last stage to the first, since the next stage decides whether a stage's
        // output is shown.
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
            fate = stage.iter().map(reads::output_of_piped_input).max();
            end = *start;
        }
        self.mark_as_concurrent(end, self.script.commands.len());
        ExitFolders::either(folders)
    }

    /// Note that the commands from `first` on may run after, or beside, this many.
    pub(super) fn mark_as_concurrent(&mut self, first: usize, count: usize) {
        for command in &mut self.script.commands[first..] {
            command.may_follow = command.may_follow.max(count);
        }
    }

    fn command(&mut self, parts: &[Node], scope: &Location, redirects: &[Node]) -> ExitFolders {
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
            .map(reads::output_of_arguments)
            .max()
            .unwrap_or(Output::Hidden);
        for command in inside {
            command.output = command.output.max(fate);
        }
        exits
    }

    /// The parser puts the words that follow a redirection inside it.
    fn redirect(&mut self, node: Node, scope: &mut Location, words: &mut Vec<Word>) {
        // Finished heredocs were cut out before parsing, so a heredoc that is still here has no
        // end.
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
                self.text(&Location {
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

pub(super) fn children(node: Node) -> Vec<Node> {
    node.named_children(&mut node.walk()).collect()
}

fn is_redirect(node: Node) -> bool {
    node.kind().ends_with("_redirect")
}
