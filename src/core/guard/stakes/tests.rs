//! Generated commands are really run in generated repositories, and what they lost is compared with
//! what was said to be at stake.

use std::path::PathBuf;

use proptest::prelude::*;

use crate::core::guard::rules::RuleVerdict;
use crate::core::guard::tests::{COMMANDS, MESS, Repository};
use crate::seeded::seeded;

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
    // What follows an unknown program is left to the save point.
    if evaluation.loss.relies_on_save {
        return;
    }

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
}

proptest! {
    #![proptest_config(ProptestConfig { max_shrink_iters: 40, ..seeded(30) })]

    #[test]
    fn what_one_command_loses_was_listed(
        mess in prop::collection::vec(prop::sample::select(MESS), 1..5),
        command in prop::sample::select(COMMANDS),
    ) {
        run_and_compare(&mess, command);
    }

    #[test]
    fn what_several_commands_lose_was_listed(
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
        "mv top docs && rm -r docs",
        "git stash pop; rm -r docs",
        "rm -r $(cat list)",
        "rm -r /srv/absent/folder",
        "ssh host rm -r docs",
        "git fetch && git push --force-with-lease",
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

#[test]
fn in_a_saved_checkout_an_unknown_program_or_a_missing_target_is_no_reason_to_ask() {
    let repository = Repository::after("echo a > src/s.log");
    for (call, verdict) in [
        ("./build.sh && rm -r docs", RuleVerdict::Pass),
        ("npm test && git checkout -- top", RuleVerdict::Pass),
        ("rm -r absent docs", RuleVerdict::Pass),
        ("git clean -fX", RuleVerdict::Keep),
    ] {
        let evaluation = repository.judge(call);
        assert_eq!(evaluation.verdict(), verdict, "{call}");
        assert!(evaluation.needs_save(), "{call}");
    }
}

#[test]
fn git_clean_is_measured_by_what_git_itself_would_take() {
    for (mess, call, expected) in [
        (
            "mkdir local; echo a > local/.env; echo a > local/a.pyc",
            "git clean -fX '*.pyc'",
            "local/.env",
        ),
        (
            "mkdir -p docs/build; echo a > docs/build/release.sh",
            "git clean -fd",
            "docs/build/release.sh",
        ),
        (
            "mkdir src/out; echo a > src/out/n.js",
            "rm -rf src",
            "src/out/n.js",
        ),
        (
            "git config clean.requireForce false; echo a > 'a\"b'",
            "git clean -d",
            "a\"b",
        ),
    ] {
        let repository = Repository::after(mess);
        let evaluation = repository.judge(call);
        assert_eq!(evaluation.verdict(), RuleVerdict::Ask, "{call}");
        assert!(
            evaluation
                .loss
                .files
                .contains_key(&repository.top.join(expected)),
            "{call}: {:?}",
            evaluation.loss.files
        );
    }
}
