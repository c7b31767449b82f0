//! Generated commands are really run in generated repositories, and what they lost is compared with
//! what was said to be at stake.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use proptest::prelude::*;
use tempfile::TempDir;
use walkdir::WalkDir;

use crate::core::base::store::UserState;
use crate::core::base::time::Time;
use crate::core::guard::agents::ToolCall;
use crate::core::guard::copies::Copy;
use crate::core::guard::effects::Site;
use crate::core::guard::judge::{Evaluation, EvaluationOptions};
use crate::core::guard::rules::{RuleVerdict, Rules};
use crate::platform::Sharing;
use crate::seeded::seeded;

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

const MESS: &[&str] = &[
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

const COMMANDS: &[&str] = &[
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
struct Repository {
    around: TempDir,
    top: PathBuf,
}

/// Each file's mode, and its bytes or where it leads.
type Files = BTreeMap<PathBuf, (u32, Vec<u8>)>;

impl Repository {
    fn after(script: &str) -> Self {
        static START_STATE: LazyLock<Vec<u8>> =
            LazyLock::new(|| Repository::empty().run(&format!("set -e; {START}\ntar cf - .")));
        let repository = Self::empty();
        fs::write(repository.around.path().join("start.tar"), &*START_STATE).unwrap();
        repository.run(&format!("tar xf ../start.tar\n{script}"));
        repository
    }

    fn empty() -> Self {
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

    fn run(&self, script: &str) -> Vec<u8> {
        let mut shell = std::process::Command::new("bash");
        shell
            .args(["-c", script])
            .current_dir(&self.top)
            .env_clear()
            .env("PATH", std::env::var_os("PATH").unwrap())
            .env("HOME", self.around.path());
        shell.output().unwrap().stdout
    }

    fn words(&self, script: &str) -> BTreeSet<String> {
        String::from_utf8_lossy(&self.run(script))
            .split_whitespace()
            .map(String::from)
            .collect()
    }

    fn judge(&self, command: &str) -> Evaluation {
        static RULES: LazyLock<Rules> = LazyLock::new(|| Rules::read(None, None).unwrap());
        let circumstances = EvaluationOptions {
            may_free: true,
            is_alone: &|| true,
            can_copy: &|| true,
        };
        Evaluation::evaluate(
            &RULES,
            &ToolCall::from_command(command, self.top.clone()),
            &Site::bare(&self.top),
            circumstances,
        )
    }

    fn files(&self) -> Files {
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
    fn objects(&self, option: &str) -> BTreeSet<String> {
        self.words(&format!(
            "git rev-list {option} --all $(git stash list --format=%H); git --git-dir \
             .git/modules/src/lib --work-tree . rev-list {option} --all"
        ))
    }

    fn staged(&self) -> BTreeSet<String> {
        self.words("git ls-files --format='%(objectname)'")
    }
}

fn blob_id(bytes: &[u8]) -> String {
    use sha1::Digest;
    hex::encode(sha1::Sha1::digest(
        [format!("blob {}\0", bytes.len()).as_bytes(), bytes].concat(),
    ))
}

fn run_and_compare(mess: &[&str], call: &str) {
    let repository = Repository::after(&mess.join("\n"));
    let evaluation = repository.judge(call);
    let (before, commits, staged) = (
        repository.files(),
        repository.objects(""),
        repository.staged(),
    );
    let conflicted = repository.words("git diff --name-only --diff-filter=U");
    let state = repository.around.path().join("state");
    let user = UserState {
        rules: state.join("rules.toml"),
        folder: state,
    };
    Copy::new(
        None,
        Time::now(),
        repository.top.display().to_string(),
        call.to_owned(),
    )
    .keep(&user, &evaluation.loss, evaluation.copy_limits)
    .unwrap();

    repository.run(call);
    let after = repository.files();
    let mut in_git = repository.objects("--objects");
    in_git.extend(repository.staged());
    // Merging again writes the markers of a conflict again.
    let is_bare_conflict = |bytes: &[u8]| {
        !conflicted.is_empty()
            && bytes.starts_with(b"<<<<<<<")
            && bytes.ends_with(b">>>>>>> side\n")
    };
    let is_lost = |path: &PathBuf, bytes: &Vec<u8>| {
        after.get(path).is_none_or(|(_, now)| now != bytes)
            && !in_git.contains(&blob_id(bytes))
            && !is_bare_conflict(bytes)
    };
    let lost: Vec<_> = before
        .iter()
        .filter(|(path, (_, bytes))| is_lost(path, bytes))
        .map(|(path, _)| path)
        .collect();
    let lost_commits: Vec<_> = commits.iter().filter(|id| !in_git.contains(*id)).collect();
    let stakes = evaluation.scene.stakes.clone().unwrap_or_default();

    // A plain `rm` passes even where it cannot be measured, but is then not called harmless.
    let is_unmeasured_rm = !stakes.known
        && evaluation
            .matches
            .iter()
            .any(|found| found.verdict == RuleVerdict::Keep);
    if evaluation.verdict() == RuleVerdict::Pass && !is_unmeasured_rm {
        assert!(
            lost.is_empty() && lost_commits.is_empty(),
            "it passed, and lost {lost:?} and {lost_commits:?}"
        );
        assert!(
            staged.iter().all(|id| in_git.contains(id)),
            "it passed, and lost a staged version"
        );
    }
    if stakes.known {
        // A file that is as it was committed is listed by way of its commit.
        let listed = Vec::from_iter(stakes.commits.iter().map(|commit| commit.id.as_str()));
        let in_listed = repository.words(&format!("git rev-list --objects {}", listed.join(" ")));
        assert!(
            lost.iter()
                .all(|path| evaluation.loss.files.contains_key(*path)
                    || in_listed.contains(&blob_id(&before[*path].1))),
            "it lost {lost:?}, and listed {stakes:?}"
        );
        // A stash keeps its index in a commit of its own, which is shown as part of it.
        let is_listed = |id: &str| {
            listed.contains(&id)
                || stakes.commits.iter().any(|stash| {
                    stash.subject.starts_with("WIP on")
                        && repository
                            .words(&format!("git rev-parse {}^2", stash.id))
                            .contains(id)
                })
        };
        assert!(
            lost_commits.iter().all(|id| is_listed(id)),
            "it lost {lost_commits:?}, and listed {stakes:?}"
        );
    }

    let copy = Copy::all(&user).unwrap().remove(0);
    let elsewhere = repository.around.path().join("rescued");
    let in_place = copy.clone().plan(&user, None);
    // In place it refuses to overwrite what is in neither HEAD nor the index.
    let may_leave_such =
        call.contains("--source") || mess.iter().any(|step| step.contains("merge"));
    assert!(
        in_place.is_ok() || !stakes.known || may_leave_such,
        "{:?}",
        in_place.err()
    );
    match in_place {
        Ok(plan) => {
            plan.apply().unwrap();
            let restored = repository.files();
            for path in evaluation
                .loss
                .files
                .keys()
                .filter(|path| before.contains_key(*path))
            {
                assert_eq!(restored.get(path), before.get(path), "{path:?}");
            }
        }
        Err(_) => copy
            .plan(&user, Some(Path::new(&elsewhere)))
            .unwrap()
            .apply()
            .unwrap(),
    }
}

proptest! {
    #![proptest_config(ProptestConfig { max_shrink_iters: 40, ..seeded(30) })]

    #[test]
    fn what_one_command_loses_was_listed_and_comes_back(
        mess in prop::collection::vec(prop::sample::select(MESS), 1..5),
        command in prop::sample::select(COMMANDS),
    ) {
        run_and_compare(&mess, command);
    }

    #[test]
    fn what_several_commands_lose_was_listed_and_comes_back(
        commands in prop::collection::vec(prop::sample::select(COMMANDS), 2..4),
        mess in prop::collection::vec(prop::sample::select(MESS), 0..5),
    ) {
        run_and_compare(&mess, &commands.join("; "));
    }
}

#[test]
fn a_file_is_copied_from_each_folder_that_rm_may_run_in() {
    let repository = Repository::after("echo edit >> src/a");
    let evaluation = repository.judge("cd src && make && cd ..; rm src/a");
    assert_eq!(evaluation.verdict(), RuleVerdict::Keep);
    assert_eq!(
        Vec::from_iter(evaluation.loss.files.keys()),
        [&repository.top.join("src/a")]
    );
}

#[test]
fn a_call_that_loses_nothing_passes_and_one_that_does_says_what() {
    for (mess, call, expected) in [
        (
            "",
            "git reset --hard && rm -rf docs; git branch -D merged",
            "",
        ),
        ("git merge side", "git checkout --ours src/a", ""),
        ("echo a > src/s.log", "git clean -fd; cp top local/.env", ""),
        (
            "echo edit >> src/a",
            "git reset --hard",
            "Discards your edits to src/a",
        ),
        (
            "echo edit >> docs/c; echo 12 > docs/new",
            "rm -r docs",
            "Deletes 1 file that git does not have (3 bytes), and your edits to docs/c",
        ),
        (
            "",
            "git branch -D side",
            "Drops 1 commit that no branch would hold",
        ),
    ] {
        let evaluation = Repository::after(mess).judge(call);
        assert_eq!(
            evaluation.scene.stakes.as_ref().unwrap().summary.join(". "),
            expected,
            "{call}"
        );
        assert_eq!(
            evaluation.verdict() == RuleVerdict::Pass,
            expected.is_empty(),
            "{call}: {:?}",
            evaluation.scene
        );
    }
}

#[test]
fn losses_that_are_easy_to_overlook_are_held() {
    for (mess, call) in [
        (
            "git worktree add -q .cache/deep/tree merged; echo edit >> .cache/deep/tree/top",
            "rm -rf .cache",
        ),
        ("git init -q build/clone", "rm -rf build"),
        ("echo new > docs/new", "find docs -type f -exec rm {} +"),
        (
            "git update-ref refs/remotes/origin/side side",
            "git branch -D side; git fetch --prune",
        ),
    ] {
        assert_eq!(
            Repository::after(mess).judge(call).verdict(),
            RuleVerdict::Ask,
            "{call}"
        );
    }
}

#[test]
fn what_cannot_be_told_is_held_and_says_why() {
    let repository = Repository::after("");
    for call in [
        "./build.sh && rm -r docs",
        "rm -r $(cat list)",
        "rm -r absent",
        "ssh host rm -r docs",
        "git fetch && git push --force-with-lease",
        "echo a > docs/new; rm -r docs",
        "pushd -n src; rm -r a",
        "cd src docs; rm -r a",
        "git branch -D merged; git tag -d v",
        "kubectl --context a delete pod b $FLAGS",
        "psql -h a 'host=b' -c 'drop table c'",
    ] {
        let evaluation = repository.judge(call);
        assert_eq!(evaluation.verdict(), RuleVerdict::Ask, "{call}");
        assert!(
            !evaluation.scene.stakes.unwrap().doubts.is_empty(),
            "{call}"
        );
    }
}
