//! Telling a program's options from their values and from its operands.

use super::{Certainty, Word};

/// The options that take the next word as their value. One that is not listed may or may not.
const TAKE_A_VALUE: &[(&str, &str)] = &[
    (
        "git",
        "-C -c --git-dir --work-tree --namespace --config-env --attr-source",
    ),
    ("git push", "-o --push-option --repo --receive-pack"),
    ("git clean", "-e --exclude"),
    ("git checkout", "-b -B --orphan --conflict"),
    ("git switch", "-c -C --create --force-create"),
    ("git restore", "-s --source"),
    ("git stash", "-m --message"),
    ("git commit", "-m --message -F --file"),
    ("git config", "-f --file --type"),
    (
        "gh api",
        "-X --method -H --header -f -F --field --raw-field -q --jq",
    ),
    (
        "curl",
        "-X --request -H --header -o --output -T --upload-file -u --user -A -w -m --max-time",
    ),
    ("wget", "-O --output-document -P --post-file --body-file"),
    ("grep", GREP_OPTIONS),
    ("rg", GREP_OPTIONS),
    ("head", "-n -c"),
    ("tail", "-n -c"),
    ("scp", "-i -P -o -F -J"),
    ("rsync", "-e --rsh --exclude --include --filter"),
    ("pkill", "-u -U -g -P -t --signal"),
    (
        "gcloud",
        "--project --configuration --account --region --zone --format --filter",
    ),
    ("az", "--subscription -g --resource-group -n --name"),
    ("gh", "-R --repo -t --title -n --notes -b --body --subject"),
    (
        "kubectl",
        "-n --namespace --context --kubeconfig -f --filename -l --selector -o --output -c \
         --container -k",
    ),
    (
        "helm",
        "-n --namespace --kube-context --kubeconfig -f --values --set --description",
    ),
    (
        "docker",
        "-H --host -c --context --config -l --log-level --file -p --project-name --profile --env-file",
    ),
    ("docker exec", CONTAINER_OPTIONS),
    ("docker run", CONTAINER_OPTIONS),
    (
        "docker compose",
        "-f -e --env -u --user -w --workdir --entrypoint",
    ),
    (
        "docker-compose",
        "-f --file -p --project-name --profile -e --env -u --user -w --workdir --entrypoint",
    ),
    (
        "aws",
        "--profile --region --endpoint-url --exclude --include",
    ),
    (
        "npm",
        "--prefix -w --workspace --tag --otp --registry --package",
    ),
    ("pnpm", "-C --dir -F --filter --tag"),
    ("npx", "-p --package"),
    (
        "uv",
        "--with --python --project --directory --group --extra --env-file --package",
    ),
    ("uvx", "--with --python --from"),
    ("cargo", "-p --package --manifest-path --registry --token"),
    (
        "ansible-playbook",
        "-i --inventory -e --extra-vars -l --limit -t --tags -u --user",
    ),
    ("psql", "-c --command -d -f -h -p -U"),
    ("mysql", "-e --execute -h -P -u -D"),
    ("mariadb", "-e --execute -h -P -u -D"),
    ("python", "-c -m"),
    ("redis-cli", "-h -p -a -n -u -s --user --pass"),
    (
        "vercel",
        "-t --token -S --scope --cwd -e --env -A --local-config -Q --global-config --target",
    ),
    (
        "rstackctl",
        "-C --run -m --comment --tell --reason --resolution --file --timeout --expires \
         --approvals --not-by --signers --remote",
    ),
    ("sudo", "-u --user -g --group -h -p -C -D --chdir -R -T -U"),
    ("doas", "-u -C"),
    ("su", "-c --command -s -g"),
    ("env", "-u --unset -C --chdir"),
    ("timeout", "-s --signal -k --kill-after"),
    ("nice", "-n --adjustment"),
    ("ionice", "-c -n"),
    ("stdbuf", "-i -o -e"),
    ("time", "-f --format -o --output"),
    ("exec", "-a"),
    ("watch", "-n --interval"),
    ("flock", "-w --timeout -E"),
    (
        "xargs",
        "-I -n -P -L -d -a -s -E --max-args --max-procs --delimiter --arg-file",
    ),
    ("ssh", "-b -c -D -E -e -F -i -J -L -l -m -o -p -R -S -W"),
    ("sh", "-o -O --rcfile"),
    ("cp", "-t --target-directory -S --suffix"),
    ("mv", "-t --target-directory -S --suffix"),
    ("ln", "-t --target-directory -S --suffix"),
    ("touch", "-r --reference -d --date -t"),
    ("truncate", "-s --size -r --reference"),
    ("mkdir", "-m --mode"),
    ("shred", "-n --iterations -s --size"),
    ("sed", "-e --expression -f --file"),
];

const GREP_OPTIONS: &str =
    "-e --regexp -f -A -B -C -m -g --glob -t --type --include --exclude --exclude-dir";

const CONTAINER_OPTIONS: &str = "\
    -a -c -e -h -l -m -p -u -v -w --add-host --cap-add --cap-drop --cidfile --cpus --cpuset-cpus \
    --device --dns --entrypoint --env --expose --gpus --group-add --hostname --ip --ipc --label \
    --link --log-driver --log-opt --memory --mount --name --net --network --network-alias --pid \
    --platform --publish --pull --restart --runtime --security-opt --shm-size --stop-signal \
    --stop-timeout --sysctl --tmpfs --ulimit --user --userns --volume --volumes-from --workdir";

/// The options that take no value in any program. Nor does an option that starts with `--no-`.
const FLAGS: [&str; 16] = [
    "--verbose",
    "--quiet",
    "--silent",
    "--debug",
    "--json",
    "--yes",
    "--force",
    "--locked",
    "--offline",
    "--frozen",
    "--all-namespaces",
    "--paginate",
    "--bare",
    "-A",
    "-q",
    "-y",
];

/// The programs whose long options have one dash, so that `-delete` is not a bundle of letters.
const NEVER_BUNDLE: [&str; 6] = [
    "find",
    "terraform",
    "tofu",
    "terragrunt",
    "sqlite3",
    "duckdb",
];

#[derive(Debug, Default)]
pub struct Arguments {
    /// Bundles are taken apart. Nothing after `--` is an option.
    pub options: Vec<Opt>,
    pub operands: Vec<Operand>,
    /// Something follows a `--`.
    pub has_rest: bool,
    /// Every word, as it was given.
    pub words: Vec<Word>,
}

#[derive(Debug)]
pub struct Opt {
    pub name: String,
    pub value: Option<Word>,
    /// The index of the option's word among the arguments.
    pub at: usize,
}

#[derive(Debug)]
pub struct Operand {
    pub at: usize,
    /// The operand follows an unknown option, and so may be that option's value.
    pub may_be_value: bool,
}

impl Arguments {
    pub(super) fn parse(program: &str, words: Vec<Word>) -> Self {
        let mut found = Self::default();
        let mut valued = options_with_values(program, None);
        let mut at = 0;
        let mut follows_option = false;
        while let Some(word) = words.get(at) {
            let may_be_value = std::mem::take(&mut follows_option);
            if word.text == "--" && !found.has_rest {
                found.has_rest = at + 1 < words.len();
            } else if program == "sh" && found.operands.is_empty() && word.text.starts_with('+') {
                at += usize::from(word.text.ends_with('o'));
            } else if found.has_rest
                || !word.text.starts_with('-')
                || word.text == "-"
                || word.text.starts_with("-- ")
            {
                // `docker container run` is the long form of `docker run`.
                let is_subcommand = match &found.operands[..] {
                    [] => true,
                    [group] => program == "docker" && words[group.at].text == "container",
                    _ => false,
                };
                if is_subcommand {
                    valued = options_with_values(program, Some(&word.text));
                }
                found.operands.push(Operand { at, may_be_value });
            } else if program == "find"
                && ["-name", "-iname", "-path", "-regex"].contains(&word.text.as_str())
            {
                found.options.push(Opt {
                    name: word.text.clone(),
                    value: words.get(at + 1).cloned(),
                    at,
                });
                at += 1;
            } else {
                let mut options = Opt::all_in(word, at, &valued, !NEVER_BUNDLE.contains(&program));
                if let Some(last) = options.last_mut().filter(|last| last.value.is_none()) {
                    if valued.contains(&last.name.as_str()) {
                        at += 1;
                        last.value = words.get(at).cloned();
                    } else {
                        follows_option = program != "git"
                            && !last.name.starts_with("--no-")
                            && !FLAGS.contains(&last.name.as_str());
                    }
                }
                found.options.extend(options);
            }
            at += 1;
        }
        Self { words, ..found }
    }

    pub fn operands(&self) -> impl Iterator<Item = &Word> {
        self.operands.iter().map(|operand| &self.words[operand.at])
    }

    pub fn option(&self, names: &[&str]) -> Option<&Opt> {
        self.options
            .iter()
            .find(|option| names.contains(&option.name.as_str()))
    }

    /// For `find`: the pattern that every name which it acts on must fit, if there is one.
    pub fn name_filter(&self) -> Option<&str> {
        let is_action = |word: &&Word| {
            word.text.starts_with("-exec") || word.text.starts_with("-ok") || word.text == "-delete"
        };
        let tests = self
            .words
            .iter()
            .take_while(|word| !is_action(word))
            .count();
        // Only a plain list of tests narrows down what the action gets.
        let has_logic = self
            .words
            .iter()
            .any(|word| ["-o", "-or", ",", "("].contains(&word.text.as_str()));
        let name = self
            .option(&["-name"])
            .filter(|name| name.at < tests && !has_logic)?;
        let is_negated =
            name.at > 0 && ["!", "-not"].contains(&self.words[name.at - 1].text.as_str());
        name.value
            .as_ref()
            .filter(|value| !is_negated && value.certainty == Certainty::Literal)
            .map(|value| value.text.as_str())
    }

    /// For `find`: what it finds in each folder. `{}` stands for any path.
    pub fn found(&self) -> Vec<Word> {
        let name = self
            .name_filter()
            .map(|name| format!("/{name}"))
            .unwrap_or_default();
        let below = |folder: Word| Word {
            text: format!("{}/{{}}{name}", folder.text),
            ..folder
        };
        self.leading().into_iter().map(below).collect()
    }

    /// The words before the first option, where `find` has the folders that it searches.
    pub fn leading(&self) -> Vec<Word> {
        let words = self
            .words
            .iter()
            .skip_while(|word| ["-H", "-L", "-P"].contains(&word.text.as_str()));
        let leading: Vec<_> = words
            .take_while(|word| !word.text.starts_with(['-', '(', '!']))
            .cloned()
            .collect();
        if leading.is_empty() {
            vec![Word::literal(".")]
        } else {
            leading
        }
    }
}

impl Opt {
    fn all_in(word: &Word, at: usize, valued: &[&str], bundles: bool) -> Vec<Self> {
        let value = |text: &str| Word {
            text: text.to_owned(),
            ..word.clone()
        };
        if word.text.starts_with("--") || !bundles {
            return vec![match word.text.split_once('=') {
                Some((name, text)) => Self {
                    name: name.to_owned(),
                    value: Some(value(text)),
                    at,
                },
                None => Self {
                    name: word.text.clone(),
                    value: None,
                    at,
                },
            }];
        }
        let mut options = Vec::new();
        for (index, letter) in word
            .text
            .char_indices()
            .skip(1)
            .take_while(|(_, c)| c.is_ascii_alphanumeric())
        {
            let name = format!("-{letter}");
            let rest = &word.text[index + 1..];
            if valued.contains(&name.as_str()) && !rest.is_empty() {
                options.push(Self {
                    name,
                    value: Some(value(rest)),
                    at,
                });
                break;
            }
            options.push(Self {
                name,
                value: None,
                at,
            });
        }
        options
    }
}

fn options_with_values(program: &str, subcommand: Option<&str>) -> Vec<&'static str> {
    let is_its_own = |name: &str| match name.strip_prefix(program) {
        Some(rest) => {
            rest.is_empty() || (subcommand.is_some() && rest.strip_prefix(' ') == subcommand)
        }
        None => false,
    };
    TAKE_A_VALUE
        .iter()
        .filter(|(name, _)| is_its_own(name))
        .flat_map(|(_, options)| options.split(' '))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_option_takes_a_value_only_under_its_own_subcommand() {
        for (line, operands) in [
            ("container run -v data:/data db", "container run db"),
            ("container rm -v db", "container rm db"),
        ] {
            let arguments = Arguments::parse("docker", line.split(' ').map(Word::bare).collect());
            let found: Vec<_> = arguments.operands().map(|word| &*word.text).collect();
            assert_eq!(found.join(" "), operands);
        }
    }
}
