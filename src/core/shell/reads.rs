//! The files that a command would show to the model or send away, and where its output goes.

use super::Command;

/// Where a command's standard output ends up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Output {
    /// The output goes to a file, a variable, or a program that does not print it.
    Hidden,
    /// Through a search for something that does not sound secret.
    Searched,
    /// Before the model, or on another machine.
    Shown,
}

/// The programs that print their files or their input.
const PRINTERS: &[&str] = &[
    "cat",
    "bat",
    "batcat",
    "head",
    "tail",
    "less",
    "more",
    "nl",
    "tac",
    "rev",
    "od",
    "xxd",
    "hexdump",
    "strings",
    "base64",
    "base32",
    "sort",
    "uniq",
    "cut",
    "paste",
    "column",
    "diff",
    "tr",
    "tee",
    "fold",
    "pr",
    "expand",
    "iconv",
    "gzip",
    "zcat",
    "xargs",
    "get-content",
    "gc",
    "type",
];
/// The programs that print their files, and whose first operand is a pattern or a script.
const FILTERS: &[&str] = &[
    "grep", "egrep", "fgrep", "rg", "ag", "ack", "sed", "awk", "gawk", "jq", "yq",
];
const SENDERS: &[&str] = &[
    "curl", "wget", "http", "https", "xh", "nc", "ncat", "netcat", "socat", "telnet", "ssh",
    "mail", "sendmail",
];
/// A search for one of these is likely to find a secret. Most services put their own name in the names of their keys.
const SOUNDS_SECRET: &str = "key token secret pass credential auth api aws azure gcp google github gh_ gitlab npm_ openai anthropic stripe \
slack twilio sendgrid supabase cloudflare vault database db_ dsn jwt smtp private";
/// The programs whose output is a copy of their files, in some form.
const COPIERS: &str = "cp tar zip 7z gzip bzip2 xz zstd cat base64 openssl gpg install ln mv";

pub fn is_among(names: &str, program: &str) -> bool {
    names.split(' ').any(|name| name == program)
}

/// What becomes of the text that this command is given, by a pipe or a substitution.
pub(super) fn output_of_piped_input(command: &Command) -> Output {
    let program = command.program.as_str();
    let words = || {
        command
            .arguments
            .words
            .iter()
            .map(|word| word.text.to_lowercase())
    };
    if SENDERS.contains(&program) {
        Output::Shown
    } else if !(PRINTERS.contains(&program) || FILTERS.contains(&program)) || hides_values(command)
    {
        Output::Hidden
    } else if is_search(program)
        && !command.has(&["-v"])
        && !words().any(|word| SOUNDS_SECRET.split(' ').any(|secret| word.contains(secret)))
    {
        command.output.min(Output::Searched)
    } else {
        command.output
    }
}

/// The same for text that is substituted into its words.
pub(super) fn output_of_arguments(command: &Command) -> Output {
    let carries = |word: &super::Word| {
        !word.sources.is_empty() && !word.text.to_lowercase().starts_with("authorization:")
    };
    match command.program.as_str() {
        "echo" | "printf" => command.output,
        "curl" | "wget" | "http" | "xh" | "dig" | "nslookup"
            if command.arguments.words.iter().any(carries) =>
        {
            Output::Shown
        }
        _ if command
            .arguments
            .words
            .iter()
            .any(|word| word.text.starts_with("<(")) =>
        {
            output_of_piped_input(command)
        }
        _ => Output::Hidden,
    }
}

impl Command {
    /// The files whose content this command shows or sends away, with their paths as typed.
    pub fn reads(&self) -> Vec<String> {
        let mut paths = self.sends();
        if output_of_piped_input(self) == Output::Hidden {
            return paths;
        }
        paths.extend(self.input.file.clone());
        if is_search(&self.program) {
            let globs = self
                .arguments
                .options
                .iter()
                .filter(|option| is_among("-g --glob --include", &option.name));
            paths.extend(
                globs
                    .filter_map(|option| {
                        option
                            .value
                            .as_ref()
                            .or(self.arguments.words.get(option.at + 1))
                    })
                    .map(|glob| glob.text.clone())
                    .filter(|glob| !glob.starts_with('!')),
            );
        }
        if !SENDERS.contains(&self.program.as_str())
            && !["tee", "tr", "xargs", "type"].contains(&self.program.as_str())
        {
            let has_pattern = self
                .arguments
                .option(&["-e", "--regexp", "--expression", "-f"])
                .is_some_and(|option| option.value.is_some());
            let skipped = usize::from(FILTERS.contains(&self.program.as_str()) && !has_pattern);
            paths.extend(
                self.arguments
                    .operands()
                    .skip(skipped)
                    .map(|word| word.text.clone()),
            );
        }
        paths
    }

    /// The files that this command copies or packs, if the copy, which may be `redirected`, is among the `wanted` files.
    pub fn copies_to(&self, redirected: &[&str], wanted: &[String]) -> Vec<String> {
        if !is_among(COPIERS, &self.program) {
            return Vec::new();
        }
        let words = || self.arguments.words.iter().map(|word| word.text.as_str());
        let is_wanted = |path: &str| {
            wanted
                .iter()
                .any(|own| own.trim_start_matches("./") == path.trim_start_matches("./"))
        };
        let has_wanted_copy = match self.program.as_str() {
            "cat" | "base64" => false,
            "cp" | "mv" | "ln" | "install" => words().next_back().is_some_and(is_wanted),
            _ => words().any(is_wanted),
        };
        if !has_wanted_copy && !redirected.iter().any(|path| is_wanted(path)) {
            return Vec::new();
        }
        words()
            .filter(|word| !word.starts_with('-') && !is_wanted(word))
            .map(String::from)
            .collect()
    }

    /// The plain words that a search looks for, if it prints only the lines that have one.
    pub fn searched_words(&self) -> Option<Vec<String>> {
        let is_plain = self
            .arguments
            .options
            .iter()
            .all(|option| is_among("-i -n -E -F -w -h -H -s", &option.name));
        let pattern = self.arguments.operands().next().filter(|word| {
            is_plain && is_search(&self.program) && word.certainty == super::Certainty::Literal
        })?;
        let words = Vec::from_iter(
            pattern
                .text
                .replace("\\|", "|")
                .split('|')
                .map(|word| word.trim_matches(['^', '(', ')', '=']).to_lowercase()),
        );
        words
            .iter()
            .all(|word| {
                word.len() >= 3 && word.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
            })
            .then_some(words)
    }

    fn sends(&self) -> Vec<String> {
        let words = || self.arguments.words.iter().map(|word| word.text.as_str());
        let operands: Vec<_> = self
            .arguments
            .operands()
            .map(|word| word.text.as_str())
            .collect();
        let value_of = |names: &[&str]| {
            self.arguments
                .option(names)
                .and_then(|option| Some(option.value.as_ref()?.text.as_str()))
        };
        let sent: Vec<&str> = match (self.program.as_str(), operands.as_slice()) {
            ("curl" | "http" | "https" | "xh", _) => {
                let attached = words()
                    .filter(|word| !word.contains("://"))
                    .filter_map(|word| word.split_once('@').or(word.split_once("=<")));
                attached
                    .filter_map(|(_, file)| file.split(';').next())
                    .chain(value_of(&["-T", "--upload-file"]))
                    .collect()
            }
            ("wget", _) => Vec::from_iter(value_of(&["--post-file", "--body-file"])),
            (
                "scp" | "rsync" | "rclone" | "aws" | "gsutil" | "gcloud",
                [sources @ .., destination],
            ) if destination.contains(':') => sources.to_vec(),
            ("rstackctl", _) if self.has(&["--diff"]) => {
                let folder = std::path::Path::new(value_of(&["-C"]).unwrap_or_default());
                return operands
                    .iter()
                    .map(|path| folder.join(path).display().to_string())
                    .collect();
            }
            ("gh", ["gist", "create", files @ ..] | ["release", "upload", files @ ..]) => {
                files.to_vec()
            }
            ("tar" | "zip", _) if self.output == Output::Shown && operands.contains(&"-") => {
                operands
            }
            ("dd", _)
                if self.output != Output::Hidden
                    && !words().any(|word| word.starts_with("of=")) =>
            {
                words()
                    .filter_map(|word| word.strip_prefix("if="))
                    .collect()
            }
            ("git", ["show", objects @ ..]) if self.output != Output::Hidden => objects
                .iter()
                .filter_map(|object| Some(object.split_once(':')?.1))
                .collect(),
            _ => Vec::new(),
        };
        sent.into_iter().map(String::from).collect()
    }
}

/// Whether a command prints only names or counts, or nothing.
fn hides_values(command: &Command) -> bool {
    let says = |part: &str| {
        command
            .arguments
            .words
            .iter()
            .any(|word| word.text.contains(part))
    };
    let line = Vec::from_iter(
        command
            .arguments
            .words
            .iter()
            .map(|word| word.text.as_str()),
    )
    .concat();
    match command.program.as_str() {
        "cut" => {
            line.contains("-d=")
                && line.contains("-f1")
                && !line.contains("-f1-")
                && !line.contains("-f1,")
        }
        "sed" => says("=.*") || command.has(&["-i"]) || command.has(&["--in-place"]),
        "awk" | "gawk" => line.contains("-F=") && says("$1") && !says("$2") && !says("$0"),
        "diff" => command.has(&["-q"]),
        "jq" | "yq" => {
            says("keys") || (says(".metadata") && !says(".data") && !says("annotations"))
        }
        program if is_search(program) => {
            let is_names = command.has(&["-o"]) && says("^") && !says(".*") && !says(".+");
            is_names
                || [
                    "-q",
                    "--quiet",
                    "-l",
                    "-L",
                    "-c",
                    "--count",
                    "--files",
                    "--files-with-matches",
                ]
                .iter()
                .any(|name| command.has(&[name]))
        }
        _ => false,
    }
}

fn is_search(program: &str) -> bool {
    matches!(program, "grep" | "egrep" | "fgrep" | "rg" | "ag" | "ack")
}
