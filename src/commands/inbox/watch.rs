//! `inbox --watch`: sleep until a file changes, or until time alone would change the inbox.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant, SystemTime};

use notify::{EventKind, RecommendedWatcher, RecursiveMode, Watcher};

use super::{Args, read};
use crate::commands::context::Context;
use crate::core::store::{Project, json};
use crate::core::time::Time;
use crate::platform;
use crate::ui::{Reply, Result, Stream, Tone, View};

/// One change is several writes, so they are given a moment to finish.
const SETTLE: Duration = Duration::from_millis(150);
/// How often to look when the system will not tell us of changes.
const POLL: Duration = Duration::from_secs(2);
/// How often everything is read again anyway, since some file systems report no changes at all.
const REREAD: Duration = Duration::from_secs(15);

struct Changes {
    watcher: Option<RecommendedWatcher>,
    /// With when each was made, since a folder that is replaced has to be watched anew.
    watched: HashSet<(PathBuf, Option<SystemTime>)>,
    signals: Receiver<()>,
}

pub(super) fn run(context: &Context, args: &Args) -> Result<Reply> {
    let (mut changes, mut shown) = (Changes::new(), String::new());
    let is_screen = !context.ui.json && Stream::Out.is_terminal();
    loop {
        // Watching starts before reading, so that no change falls between the two.
        let projects = args.scope.projects(context)?;
        changes.cover(&projects);
        context.ui.forget_warnings();
        let view = read(context, args)?;
        let holds_until = view.holds_until;
        let (state, is_polling) = (json::compact(&view), changes.watcher.is_none());
        if is_screen {
            context.ui.clear();
            if is_polling {
                context.ui.warn(
                    "the system cannot watch this many folders, so they are read every 2 s"
                        .to_owned(),
                );
            }
            context.show(Stream::Out, |page| {
                page.say(Tone::Faint, "Watching the inbox. Ctrl-C stops.");
                page.gap();
                view.render(page);
                Stream::Out
                    .height()
                    .into_iter()
                    .for_each(|height| page.fit(height));
            })?;
        }
        if state != shown && !is_screen && !context.reply(&Reply::of(view.clone()), true)? {
            return Ok(Reply::default());
        }
        shown = state;
        let remaining = holds_until.map_or(REREAD, |time| {
            Duration::from_millis(time.since(Time::now()).max(0) as u64)
        });
        let deadline = Instant::now() + remaining.min(REREAD);
        while Instant::now() < deadline
            && !changes.wait(deadline.saturating_duration_since(Instant::now()).min(POLL))
        {
            if platform::is_stdout_closed() {
                return Ok(Reply::default());
            }
        }
        if platform::is_stdout_closed() {
            return Ok(Reply::default());
        }
    }
}

impl Changes {
    fn new() -> Self {
        let (signal, signals) = mpsc::sync_channel(1);
        let resized = signal.clone();
        platform::on_resize(move || {
            let _ = resized.try_send(());
        });
        // Our own reading fires access events, which would wake us for ever.
        let handle = move |event: notify::Result<notify::Event>| {
            if !event.is_ok_and(|event| matches!(event.kind, EventKind::Access(_))) {
                let _ = signal.try_send(());
            }
        };
        Self {
            watcher: notify::recommended_watcher(handle).ok(),
            watched: HashSet::new(),
            signals,
        }
    }

    /// Watch the few folders of each run that the inbox reads. A whole run has dozens.
    fn cover(&mut self, projects: &[Project]) {
        let Some(watcher) = &mut self.watcher else {
            return;
        };
        let mut folders = Vec::new();
        // On macOS each watch restarts the whole stream, and a recursive one costs no more.
        let mode = if cfg!(target_os = "macos") {
            RecursiveMode::Recursive
        } else {
            RecursiveMode::NonRecursive
        };
        for project in projects {
            if mode == RecursiveMode::Recursive {
                folders.push(project.state("").as_path().to_owned());
                continue;
            }
            let runs = project
                .run_ids()
                .unwrap_or_default()
                .into_iter()
                .map(|run| project.run_dir(&run));
            let of_runs = runs.flat_map(|dir| [dir.join("specs"), dir.join("checkpoints"), dir]);
            folders.extend(
                ["", "runs", "ctl", "validators"]
                    .map(|name| project.state(name))
                    .into_iter()
                    .chain(of_runs)
                    .map(|dir| dir.as_path().to_owned()),
            );
        }
        let identify = |folder: PathBuf| {
            folder
                .metadata()
                .ok()
                .map(|found| (folder, found.created().ok()))
        };
        let folders: HashSet<_> = folders.into_iter().filter_map(identify).collect();
        let is_refused = folders
            .difference(&self.watched)
            .any(|(folder, _)| watcher.watch(folder, mode).is_err() && folder.is_dir());
        self.watched = folders;
        if is_refused {
            self.watcher = None;
        }
    }

    /// Whether something may have changed within the limit.
    fn wait(&self, limit: Duration) -> bool {
        if self.watcher.is_none() {
            std::thread::sleep(limit);
            return true;
        }
        let has_changed = self.signals.recv_timeout(limit).is_ok();
        if has_changed {
            std::thread::sleep(SETTLE);
            let _ = self.signals.try_recv();
        }
        has_changed
    }
}
