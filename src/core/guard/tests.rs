//! A scratch repository for tests that really run commands, with the states and the commands to try in it.

use crate::core::base::store::UserState;
use crate::core::guard::agents::ToolCall;
use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::PathBuf;
use std::sync::LazyLock;
use tempfile::TempDir;
use walkdir::WalkDir;

use super::judge::Saving;
use crate::core::guard::site::Site;

use crate::core::guard::judge::{Evaluation, EvaluationOptions};
use crate::core::guard::rules::Rules;
use crate::platform::Sharing;

const START: &str = r#"
git init -q -b main ../lib; (cd ../lib; echo lib > l; git add .; git commit -qm lib)
git init -q -b main; mkdir src docs
for name in src/a src/b 'src/o d' src/-x docs/c top; do echo "first $name" > "$name"; done
ln -s a src/link; printf '*.log\nlocal\n' > .gitignore; echo '*.sec filter=strip' > .gitattributes; echo public > src/f.sec
git -c protocol.file.allow=always submodule add -q ../lib src/lib
git add .; git commit -qm one
git checkout -qb side; echo side > src/a; echo side > src/s.log; git add -f src; git commit -qm side
git checkout -q main; echo second > src/a; git commit -qam two; git branch merged
"#;

pub const MESS: &[&str] = &[
    "echo edit >> src/a",
    "echo edit >> 'src/o d'; chmod 700 'src/o d'",
    "echo staged >> src/b; git add src/b",
    "echo hidden >> docs/c; git add docs/c; git show HEAD:docs/c > docs/c",
    "echo new > src/new; git add src/new",
    "echo new > src/untracked",
    "mkdir -p docs/deep/er; echo new > docs/deep/er/file",
    "echo odd > \"src/$(printf 'a\\nb*\\377')\"",
    "echo ignored > src/s.log",
    "mkdir -p local; echo ignored > local/notes",
    "git update-index --assume-unchanged docs/c; echo assumed >> docs/c",
    "git update-index --skip-worktree top; echo skipped >> top",
    "ln -sfn ../docs src/to-docs",
    "ln -sfn elsewhere src/link",
    "git init -q docs/nested; (cd docs/nested; echo n > n; git add n; git commit -qm nested)",
    "echo edit >> src/lib/l",
    "echo new > src/lib/untracked",
    "echo stashed >> src/b; git stash -q",
    "git merge side",
    "git merge side; echo resolved > src/a",
    "git config filter.strip.clean 'grep -v secret'; echo secret >> src/f.sec; git add src/f.sec",
    "echo third >> top; git commit -qm three top",
    "rm src/b; mkdir src/b; echo inside > src/b/file",
    "git checkout -q --detach; git commit -qm detached --allow-empty",
];

pub const COMMANDS: &[&str] = &[
    "rm -rf src",
    "rm -rf docs",
    "rm -r docs/*",
    "rm -rf src/lib",
    "rm -rf local top",
    "rm src/a",
    "rm -f src/*",
    "cd src && rm -rf ../docs b && cd ..",
    "rm -rf src/to-docs/",
    "rm -rf src/to-docs",
    "find src -name '*.log' -delete",
    "find docs -type f -delete",
    "find docs -type f -exec rm {} +",
    "find src -name '[a-u]*' -exec rm -f {} +",
    "find src -name 'u*' -exec rm {} +",
    "git reset --hard",
    "git reset --hard side",
    "git reset --hard HEAD~1",
    "git reset --hard --recurse-submodules",
    "git checkout -- .",
    "git checkout -- src/a",
    "git checkout side -- src",
    "git checkout -f side",
    "git checkout --ours src/a",
    "git checkout -B side",
    "git restore .",
    "git restore --staged --worktree docs",
    "git restore --source=side src",
    "git -C src restore b",
    "git clean -fd",
    "git clean -fdx",
    "git clean -ffdx docs",
    "git clean -fX",
    "git rm -rf docs",
    "git rm -f src/b",
    "git branch -D side",
    "git branch -D merged",
    "git stash drop",
    "git stash clear",
    "git status",
];

/// A repository in a folder of its own, which is also its user's home.
pub struct Repository {
    around: TempDir,
    pub top: PathBuf,
}

/// Each file's mode, and its bytes or where it leads.
pub type Files = BTreeMap<PathBuf, (u32, Vec<u8>)>;

impl Repository {
    pub fn after(script: &str) -> Self {
        static START_STATE: LazyLock<Vec<u8>> =
            LazyLock::new(|| Repository::empty().run(&format!("set -e; {START}\ntar cf - .")));
        let repository = Self::empty();
        fs::write(repository.around.path().join("start.tar"), &*START_STATE).unwrap();
        repository.run(&format!("tar xf ../start.tar\n{script}"));
        repository
    }

    pub fn empty() -> Self {
        let around = tempfile::tempdir().unwrap();
        let top = around.path().canonicalize().unwrap().join("app");
        fs::create_dir(&top).unwrap();
        fs::write(
            around.path().join(".gitconfig"),
            "[user]\nname = a\nemail = a@example.com\n",
        )
        .unwrap();
        Self { around, top }
    }

    pub fn run(&self, script: &str) -> Vec<u8> {
        let mut shell = std::process::Command::new("bash");
        shell
            .args(["-c", script])
            .current_dir(&self.top)
            .env_clear()
            .env("PATH", std::env::var_os("PATH").unwrap())
            .env("HOME", self.around.path());
        shell.output().unwrap().stdout
    }

    pub fn words(&self, script: &str) -> BTreeSet<String> {
        String::from_utf8_lossy(&self.run(script))
            .split_whitespace()
            .map(String::from)
            .collect()
    }

    pub fn user(&self) -> UserState {
        let folder = self.around.path().join("state");
        UserState {
            rules: folder.join("rules.toml"),
            folder,
        }
    }

    pub fn judge(&self, command: &str) -> Evaluation {
        self.judge_call(&ToolCall::from_command(command, self.top.clone()))
    }

    pub fn judge_call(&self, call: &ToolCall) -> Evaluation {
        static RULES: LazyLock<Rules> = LazyLock::new(|| Rules::read(None, None).unwrap());
        let circumstances = EvaluationOptions {
            may_free: true,
            is_alone: &|| true,
            saving: Saving::On,
            user: Some(&self.user()),
        };
        Evaluation::evaluate(&RULES, call, &Site::bare(&self.top), circumstances)
    }

    pub fn files(&self) -> Files {
        let entries = WalkDir::new(&self.top).into_iter().filter_entry(|entry| {
            entry.path() != self.top.join(".git") && entry.path() != self.top.join("src/lib/.git")
        });
        let mut files = Files::new();
        for entry in entries
            .map(Result::unwrap)
            .filter(|entry| !entry.file_type().is_dir())
        {
            let bytes = entry.path().read_link().map_or_else(
                |_| fs::read(entry.path()).unwrap(),
                |target| target.into_os_string().into_encoded_bytes(),
            );
            files.insert(
                entry.path().to_owned(),
                (
                    Sharing::from_metadata(&entry.metadata().unwrap()).mode,
                    bytes,
                ),
            );
        }
        files
    }

    /// What a ref or a stash holds.
    pub fn objects(&self, option: &str) -> BTreeSet<String> {
        self.words(&format!(
            "git rev-list {option} --all $(git stash list --format=%H); git --git-dir \
             .git/modules/src/lib --work-tree . rev-list {option} --all"
        ))
    }

    pub fn staged(&self) -> BTreeSet<String> {
        self.words("git ls-files --format='%(objectname)'")
    }
}
