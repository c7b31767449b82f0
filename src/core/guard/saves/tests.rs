//! Generated calls are really run between two save points, and then undone and redone.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use proptest::prelude::*;
use walkdir::WalkDir;

use super::*;
use crate::core::base::time::{DAY, Time};
use crate::core::guard::agents::ToolCall;
use crate::core::guard::tests::{COMMANDS, MESS, Repository};
use crate::platform::Stat;
use crate::seeded::seeded;

/// The calls whose losses no rule foresees, or that go beyond one plain checkout.
const MORE_COMMANDS: &[&str] = &[
    "printf 'rm -rf docs src/a; echo x > top' > ../tidy.sh; sh ../tidy.sh",
    "echo over > src/a",
    "cp /dev/null top",
    "sed -i s/i/I/ src/a top",
    "git show HEAD:src/a > src/a",
    "perl -e 'unlink \"top\", \"src/untracked\"'",
    "for f in src/a docs/c; do rm \"$f\"; done",
    "mv src/a src/moved && rm src/moved",
    "mv docs elsewhere",
    "cp top src/untracked",
    "chmod 600 top src/a",
    "rm -rf docs; echo file > docs",
    "rm top; mkdir top; echo in > top/in",
    "ln -sfn top src/a",
    "mkdir -p made/empty; echo made > made/file",
    "git clean -fX '*.pyc'",
    "git clean -fd -- . ':!docs/deep'",
    "git reset",
    "git merge --abort",
    "git rebase side; git rebase --abort",
    "git switch side",
    "git merge side",
    "git sparse-checkout set docs",
    "git submodule deinit -f src/lib",
    "git branch -f side main",
    "git diff --name-only | xargs git checkout",
    "git checkout ':!src'",
    "echo src/a | git restore --pathspec-from-file=-",
    "git stash -u",
    "git stash pop",
    "git commit -qam all",
    "git worktree remove --force tree",
    "rm -rf docs/nested",
    "git -C src/lib checkout .",
];
const MORE_MESS: &[&str] = &[
    "git worktree add -q --detach ../tree; cd ../tree; echo secret > .env; echo edit >> top",
    "mkdir -p docs/empty",
    "echo new > src/n; git add src/n; rm src/n",
    "echo data >> .gitignore; mkdir data; echo rows > data/dev.db",
];
const EDITED_BY_PERSON: &[&str] = &["src/a", "top", "docs/c", "src/untracked", "made/file"];

/// Each path's mode, and its bytes or where it leads.
type Tree = BTreeMap<PathBuf, (u32, Vec<u8>)>;

struct Session<'a> {
    repository: &'a Repository,
    name: &'a str,
    limits: SaveLimits,
    now: Time,
}

impl<'a> Session<'a> {
    fn new(repository: &'a Repository, name: &'a str) -> Self {
        Self {
            repository,
            name,
            limits: SaveLimits::default(),
            now: Time::now(),
        }
    }

    fn store(&self) -> SaveStore {
        SaveStore::open(&self.repository.user(), self.limits, self.now).unwrap()
    }

    /// Take the point before a call, and give the call's ref.
    fn begin(&self, mut call: ToolCall) -> String {
        call.session = Some(self.name.to_owned());
        let evaluation = self.repository.judge_call(&call);
        let reference = crate::core::base::digest::random::<6>();
        let saved = SavedCall {
            session: call.session,
            ..SavedCall::new(
                &reference,
                self.now,
                self.repository.top.clone(),
                String::new(),
            )
        };
        let start = CallStart {
            key: reference.clone(),
            call: saved,
            turn: Some(reference.clone()),
            reach: &evaluation.reach,
            was_asked: false,
            must_save: evaluation.keeps_copy,
            build_folders: "node_modules",
        };
        self.store().begin(start).unwrap();
        reference
    }

    fn run(&self, command: &str) -> String {
        let reference = self.begin(ToolCall::from_command(command, self.repository.top.clone()));
        self.repository.run(command);
        self.store().end(&reference, "node_modules").unwrap();
        reference
    }

    fn reverse(&self, calls: &[SavedCall], removes: bool) -> UndoPlan {
        let mut store = self.store();
        let plan = store
            .plan(
                calls,
                &self.repository.top,
                UndoOptions {
                    removes,
                    ..UndoOptions::default()
                },
            )
            .unwrap();
        if plan
            .files()
            .all(|(_, action)| action != FileAction::Conflict)
        {
            store.apply(&plan, calls, String::new(), false).unwrap();
        }
        plan
    }

    /// What undoing this call does to each file, by name.
    fn undo(&self, reference: &str) -> Vec<(String, FileAction)> {
        let call = self.store().find(reference).unwrap().unwrap();
        self.reverse(std::slice::from_ref(&call), false)
            .files()
            .map(|(path, action)| (call.name(path), action))
            .collect()
    }

    fn owns(&self, name: &str) -> bool {
        Ownership::new(Some(&self.repository.user()), Some(self.name))
            .is_own(&self.repository.top.join(name))
    }
}

/// The checkout and its worktree, without the inside of any `.git` folder.
fn tree(repository: &Repository) -> Tree {
    let mut tree = Tree::new();
    for top in [
        repository.top.clone(),
        repository.top.with_file_name("tree"),
    ] {
        let entries = WalkDir::new(&top)
            .min_depth(1)
            .into_iter()
            .filter_entry(|entry| {
                entry.path() != top.join(".git")
                    && !entry.path().parent().unwrap().ends_with(".git")
            });
        for entry in entries.flatten() {
            let content = match entry.path().read_link() {
                Ok(target) => [b"-> ", target.as_os_str().as_encoded_bytes()].concat(),
                Err(_) => fs::read(entry.path()).unwrap_or(b"(folder)".to_vec()),
            };
            tree.insert(
                entry.path().to_owned(),
                (Stat::from(&entry.metadata().unwrap()).mode, content),
            );
        }
    }
    tree
}

#[track_caller]
fn assert_same(found: &Tree, wanted: &Tree, when: &str) {
    let differing = Vec::from_iter(
        found
            .keys()
            .chain(wanted.keys())
            .filter(|path| found.get(*path) != wanted.get(*path))
            .map(|path| {
                (
                    path,
                    [found, wanted].map(|tree| {
                        tree.get(path)
                            .map(|(mode, content)| format!("{mode:o} {}", content.escape_ascii()))
                    }),
                )
            }),
    );
    assert!(differing.is_empty(), "{when}: {differing:?}");
}

/// Run one call while another session writes a file of its own. Then undo the call, and redo it.
fn run_undo_and_redo(session: &Session, command: &str, has_rival: bool) {
    let repository = session.repository;
    let rival = Session::new(repository, "rival");
    let rivals_file = repository.top.with_file_name("rivals");
    let rivals_call = has_rival.then(|| {
        rival.begin(ToolCall::from_command(
            "./work > ../rivals",
            repository.top.clone(),
        ))
    });
    let in_git = "git for-each-ref --format='%(objectname)' refs/heads; git stash list --format=%H; git diff --cached --diff-filter=AM --raw --no-abbrev | cut -d' ' -f4";
    let (before, held) = (tree(repository), repository.words(in_git));
    let reference = session.run(command);
    let after = tree(repository);
    if let Some(key) = rivals_call {
        fs::write(&rivals_file, &key).unwrap();
        rival.store().end(&key, "").unwrap();
    }

    let Some(call) = session.store().find(&reference).unwrap() else {
        return assert_same(&after, &before, "the call was not logged");
    };
    let plan = session.reverse(&[call], true);
    // An undo never removes a repository that the call made, since it may have commits by now.
    let mut undone = tree(repository);
    let made = Vec::from_iter(
        undone
            .keys()
            .filter(|path| path.ends_with(".git") && !before.contains_key(*path))
            .cloned(),
    );
    undone.retain(|path, _| {
        before.contains_key(path) || !made.iter().any(|git| git.starts_with(path))
    });
    assert_same(&undone, &before, "after the undo");
    assert!(!has_rival || rivals_file.exists());
    let commands = Vec::from_iter(plan.git.iter().flat_map(|git| git.commands.clone())).join("\n");
    let mut reachable = repository.objects("--objects");
    reachable.extend(repository.staged());
    for id in held {
        assert!(
            reachable.contains(&id) || commands.contains(&id),
            "{id} did not come back"
        );
    }

    let undo = session.store().select_undo(&repository.top).unwrap();
    session.reverse(&undo, true);
    assert_same(&tree(repository), &after, "after the redo");
}

proptest! {
#![proptest_config(ProptestConfig { max_shrink_iters: 30, ..seeded(40) })]

#[test]
fn whatever_a_call_does_is_undone_and_redone_exactly(
mess in prop::collection::vec(prop::sample::select([MESS, MORE_MESS].concat()), 0..5),
calls in prop::collection::vec((prop::sample::select([COMMANDS, MORE_COMMANDS].concat()), prop::option::of(prop::sample::select(EDITED_BY_PERSON)), prop::bool::weighted(0.2)), 1..3),
) {
let repository = Repository::after(&Vec::from_iter(mess.iter().map(|step| format!("({step})"))).join("\n"));
let session = Session::new(&repository, "agent");
for (command, edited, has_rival) in calls {
if let Some(name) = edited { repository.run(&format!("test -L {name} || echo by a person >> {name}")); }
run_undo_and_redo(&session, command, has_rival);
if let Some(name) = edited && fs::read_to_string(repository.top.join(name)).is_ok_and(|text| text.contains("by a person")) { assert!(repository.top.join(name).is_symlink() || !session.owns(name)); }
} } }

#[test]
fn a_file_is_the_sessions_own_only_if_it_began_clean_and_nobody_touched_it() {
    let repository = Repository::after("echo mine >> src/a; echo mine > notes");
    let session = Session::new(&repository, "agent");
    session.run("echo x >> top; echo x >> src/a; echo x > made; echo x > touched");
    session.run("mv notes moved");
    repository.run("echo y >> touched");
    for (name, is_own) in [
        ("top", true),
        ("made", true),
        ("src/a", false),
        ("touched", false),
        ("moved", false),
        ("src/b", false),
    ] {
        assert_eq!(session.owns(name), is_own, "{name}");
    }
    assert!(!Session::new(&repository, "another").owns("made"));

    session.run("echo z >> touched; echo z >> made");
    assert!(session.owns("made") && !session.owns("touched"));
    repository.run("echo mine >> src/b; git stash -q -- src/b");
    session.run("git stash pop");
    assert!(!session.owns("src/b"));
}

#[test]
fn a_later_edit_is_merged_and_a_conflict_writes_nothing() {
    let repository = Repository::after("seq 20 > list; echo mine > notes");
    let session = Session::new(&repository, "agent");
    let reference = session.run("sed -i 2s/.*/agent/ list; rm notes");
    repository.run("sed -i 2s/.*/person/ list");
    assert_eq!(
        session.undo(&reference),
        [
            ("list".into(), FileAction::Conflict),
            ("notes".into(), FileAction::Restore)
        ]
    );
    assert!(!repository.top.join("notes").exists());

    repository.run("sed -i '2s/.*/agent/; 19s/.*/person/' list");
    assert_eq!(
        session.undo(&reference),
        [
            ("list".into(), FileAction::Merge),
            ("notes".into(), FileAction::Restore)
        ]
    );
    assert_eq!(
        repository.run("cat list notes"),
        repository.run("seq 20 | sed 19s/.*/person/; echo mine")
    );
}

#[test]
fn damaged_content_is_never_put_back() {
    let repository = Repository::after("echo mine > notes");
    let session = Session::new(&repository, "agent");
    let reference = session.run("rm notes");
    repository.run("for file in ../state/saves/content/*; do echo mien > $file; done");
    assert_eq!(
        session.undo(&reference),
        [("notes".into(), FileAction::Unsaved)]
    );
    assert!(!repository.top.join("notes").exists());
}

#[test]
fn what_is_left_out_costs_no_other_file_its_copy() {
    let repository = Repository::after(
        "echo node_modules >> .gitignore; mkdir node_modules; echo a > node_modules/a; truncate -s 3M large; echo mine > notes",
    );
    let session = Session {
        limits: SaveLimits {
            call_mib: 1,
            ..SaveLimits::default()
        },
        ..Session::new(&repository, "agent")
    };
    let reference = session.run("perl -e 'system qw(rm -r large notes node_modules)'");
    assert_eq!(
        session.undo(&reference),
        [
            ("large".into(), FileAction::Unsaved),
            ("node_modules".into(), FileAction::Unsaved),
            ("notes".into(), FileAction::Restore)
        ]
    );
}

#[test]
fn old_versions_of_ignored_files_are_evicted_before_a_file_that_is_gone() {
    let repository = Repository::after(
        "head -c 300000 /dev/urandom > notes; head -c 300000 /dev/urandom > a.log",
    );
    let mut session = Session {
        limits: SaveLimits {
            total_mib: 1,
            ..SaveLimits::default()
        },
        ..Session::new(&repository, "agent")
    };
    let deletion = session.run("rm notes");
    let rewrites =
        Vec::from_iter((0..5).map(|_| session.run("head -c 300000 /dev/urandom > a.log")));
    let store = session.store();
    let is_evicted = |reference: &str| store.is_evicted(&store.find(reference).unwrap().unwrap());
    assert!(is_evicted(&rewrites[0]) && !is_evicted(&rewrites[4]) && !is_evicted(&deletion));
    assert!(store.status.bytes <= 1 << 20);
    drop(store);

    session.now = session.now.plus(15 * DAY);
    session.run("echo a > top");
    assert!(session.store().find(&deletion).unwrap().is_none());
}

#[test]
fn shredding_a_file_deletes_its_saved_versions() {
    let repository = Repository::after("echo first-secret > key");
    let session = Session::new(&repository, "agent");
    session.run("echo second-secret > key");
    assert_eq!(repository.words("grep -rl -e -secret ../state").len(), 2);
    session.run("shred -u key");
    assert!(repository.words("grep -rl -e -secret ../state").is_empty());
}

#[test]
fn a_call_that_only_reads_needs_no_point_and_a_tool_needs_only_its_file() {
    let repository = Repository::after("");
    for command in [
        "git status && cat top | grep a 2>/dev/null",
        "sed -n 1,5p top",
        "find . -name a",
        "rg a | sort",
    ] {
        assert!(repository.judge(command).reach.is_empty(), "{command}");
    }
    for command in [
        "sed -n 'w top' src/a",
        "sort -o top top",
        "find . -fprint top",
        "./ls",
        "cat $(make)",
    ] {
        assert!(
            repository
                .judge(command)
                .reach
                .checkouts
                .contains(&repository.top),
            "{command}"
        );
    }
    let reach = |tool: &str, input| {
        repository
            .judge_call(&ToolCall::new(tool.to_owned(), input, repository.top.clone()).unwrap())
            .reach
    };
    let write = reach("Write", r#"{"file_path": "top", "content": ""}"#);
    assert!(write.checkouts.is_empty() && write.named == [repository.top.join("top")].into());
    assert!(reach("TodoWrite", "{}").is_empty() && !reach("mcp__any__tool", "{}").is_empty());
}

#[test]
fn a_database_comes_back_with_its_wal_or_not_at_all() {
    let repository = Repository::after("echo pages > dev.db; echo first > dev.db-wal");
    let session = Session::new(&repository, "agent");
    let reference = session.run("sh -c 'echo second >> dev.db-wal'");
    repository.run("echo checkpointed >> dev.db; rm dev.db-wal");
    assert!(
        session
            .undo(&reference)
            .contains(&("dev.db".into(), FileAction::Conflict))
    );
    assert!(!repository.top.join("dev.db-wal").exists());

    repository
        .run("echo pages > dev.db; printf 'first\nsecond\n' > dev.db-wal; ln dev.db ../still-open");
    assert_eq!(
        session.undo(&reference),
        [
            ("dev.db".into(), FileAction::Restore),
            ("dev.db-wal".into(), FileAction::Restore)
        ]
    );
    assert_eq!(
        repository.run("echo late >> ../still-open; cat dev.db dev.db-wal"),
        b"pages\nfirst\n"
    );
}

#[test]
fn a_file_is_saved_however_the_call_comes_by_its_name() {
    for (command, file) in [
        ("for f in *.md; do echo x > \"$f\"; done", "notes.md"),
        ("echo x > \"$(ls *.md)\"", "notes.md"),
        ("cp -r src/. ../papers", "../papers/a"),
        ("for f in ../lib/*.md; do rm \"$f\"; done", "../lib/w.md"),
    ] {
        let repository = Repository::after(
            "git init -q ../lib; mkdir ../papers; echo mine | tee notes.md ../papers/a ../lib/w.md",
        );
        let session = Session::new(&repository, "agent");
        session.undo(&session.run(command));
        assert_eq!(
            fs::read_to_string(repository.top.join(file)).unwrap(),
            "mine\n",
            "{command}"
        );
    }
}

#[test]
fn the_persons_work_stays_theirs_when_a_call_moves_it() {
    for (mess, command, file) in [
        (
            "echo mine > notes; git stash -qu; echo 'git stash pop' > ../s.sh",
            "sh ../s.sh",
            "notes",
        ),
        (
            "echo mine >> top; git stash -q",
            "git show stash@{0}:top > top",
            "top",
        ),
        (
            "echo mine > notes",
            "mv notes moved && echo x >> moved",
            "moved",
        ),
    ] {
        let repository = Repository::after(mess);
        let session = Session::new(&repository, "agent");
        session.run(command);
        assert!(
            repository.top.join(file).exists() && !session.owns(file),
            "{command}"
        );
    }
}
