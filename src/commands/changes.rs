//! Sleeping until a project's files change, or until time alone would change its inbox.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant, SystemTime};

use notify::{EventKind, RecommendedWatcher, RecursiveMode, Watcher};

use crate::core::base::store::Place;
use crate::core::base::time::Time;
use crate::platform;
use crate::ui::CommandError;

/// How long to wait after a file changes, since one command makes several writes.
const SETTLE: Duration = Duration::from_millis(150);
/// How often to look when the system will not tell us of changes.
const POLL: Duration = Duration::from_secs(2);
/// How often everything is read again anyway, since some file systems report no changes at all.
const REREAD: Duration = Duration::from_secs(15);

const REREAD_REMOTE: Duration = Duration::from_secs(5);

pub struct Changes {
    watcher: Option<RecommendedWatcher>,
    /// With when each was made, since a folder that is replaced has to be watched anew.
    watched: HashSet<(PathBuf, Option<SystemTime>)>,
    signals: Receiver<()>,
    reread: Duration,
    /// Why the latest look left the remote out. A watch outlasts that.
    pub outage: Option<CommandError>,
}

impl Changes {
    pub fn new() -> Self {
        let (signal, signals) = mpsc::sync_channel(1);
        let resized = signal.clone();
        platform::on_resize(move || {
            let _ = resized.try_send(());
        });
        Self {
            watcher: watcher(move || {
                let _ = signal.try_send(());
            }),
            watched: HashSet::new(),
            reread: REREAD,
            signals,
            outage: None,
        }
    }

    /// Watch the few folders of each run that the inbox reads. A whole run has dozens.
    pub fn cover(&mut self, places: &[Place]) {
        if places.iter().any(|place| matches!(place, Place::Remote(_))) {
            self.reread = REREAD_REMOTE;
        }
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
        for project in places.iter().filter_map(Place::project) {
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
                ["", "runs", "ctl", "validators", "calls", "calls/live"]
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

    /// Whether the system would not watch the folders.
    pub fn is_polling(&self) -> bool {
        self.watcher.is_none()
    }

    /// Sleep until a file changes, or until `until` at the latest. Returns false once nobody reads
    /// stdout.
    pub fn wait(&self, until: Option<Time>) -> bool {
        let remaining = until.map_or(REREAD, |time| {
            Duration::from_millis(time.since(Time::now()).max(0) as u64)
        });
        let deadline = Instant::now() + remaining.min(self.reread);
        while !platform::is_stdout_closed() {
            let remaining = deadline.saturating_duration_since(Instant::now());
            if remaining.is_zero() || self.has_changed_within(remaining.min(POLL)) {
                return true;
            }
        }
        false
    }

    fn has_changed_within(&self, limit: Duration) -> bool {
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

/// A watcher that calls `react` on each change, if the system gives us one.
pub fn watcher(react: impl Fn() + Send + 'static) -> Option<RecommendedWatcher> {
    // Our own reading fires access events, which would wake us for ever.
    let handle = move |event: notify::Result<notify::Event>| {
        if !event.is_ok_and(|event| matches!(event.kind, EventKind::Access(_))) {
            react();
        }
    };
    notify::recommended_watcher(handle).ok()
}
