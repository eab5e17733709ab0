//! Notices changes on disk. Not every editor reports them: Helix does not, nor does Neovim on Linux.
//!
//! Only the folders that have been read are watched, so a virtual environment costs nothing.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::mpsc::Sender;
use std::time::{Duration, SystemTime};

use notify::event::{EventKind, ModifyKind};
use notify::{Config, Event, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher as _};

use super::input::Input;
use super::snapshot::Snapshot;
use crate::files::has_python_extension;
use crate::system::WATCHES_WHOLE_TREES;

/// The time on a file may lag this far behind the clock.
const CLOCK_TICK: Duration = Duration::from_millis(50);

pub struct Watcher {
    sender: Sender<Input>,
    /// `None` until there is something to watch.
    system: Option<RecommendedWatcher>,
    folders: BTreeSet<PathBuf>,
    /// Files that matter whatever their names.
    named_files: BTreeSet<PathBuf>,
    has_failed: bool,
}

impl Watcher {
    pub fn new(sender: Sender<Input>) -> Self {
        let (folders, named_files) = Default::default();
        Self { sender, system: None, folders, named_files, has_failed: false }
    }

    pub fn stop(&mut self) {
        self.system = None;
        self.folders.clear();
        self.named_files.clear();
    }

    /// Watches all that a snapshot has read. Returns whether something may have changed after it was
    /// read and before it was watched. It fails only once, and then watches no more folders.
    pub fn cover(&mut self, snapshot: &Snapshot) -> notify::Result<bool> {
        self.named_files.clone_from(&snapshot.named_files);
        let mut folders = snapshot.take_folders_read();
        // Outer folders first.
        folders.sort();
        let mut has_missed_a_change = false;
        for folder in folders {
            if self.has_failed || self.folders.contains(&folder) {
                continue;
            }
            // A folder that is missing would show up in the nearest that is there.
            let Some(folder) = folder.ancestors().find(|it| it.read_dir().is_ok()) else {
                continue;
            };
            if self.folders.contains(folder) {
                continue;
            }
            match self.watch_one(folder) {
                Ok(()) => _ = self.folders.insert(folder.to_owned()),
                Err(_) if !folder.exists() => return Ok(true),
                Err(error) => {
                    self.has_failed = true;
                    return Err(error);
                }
            }
            has_missed_a_change |= has_changed_since(folder, snapshot.taken_at - CLOCK_TICK);
        }
        Ok(has_missed_a_change)
    }

    fn watch_one(&mut self, folder: &Path) -> notify::Result<()> {
        if !WATCHES_WHOLE_TREES {
            return self.system()?.watch(folder, RecursiveMode::NonRecursive);
        }
        if folder.ancestors().any(|outer| self.folders.contains(outer)) {
            return Ok(());
        }
        self.system()?.watch(folder, RecursiveMode::Recursive)
    }

    fn system(&mut self) -> notify::Result<&mut RecommendedWatcher> {
        let sender = self.sender.clone();
        let forward = move |event: notify::Result<Event>| {
            // After an error, anything may have been missed.
            let rescan = |_| Event::default().set_flag(notify::event::Flag::Rescan);
            _ = sender.send(Input::Disk(event.unwrap_or_else(rescan)));
        };
        // Without the mask, our own reading would wake us.
        let config = Config::default().with_event_kinds(EventKindMask::CORE);
        let system = match self.system.take() {
            Some(system) => system,
            None => RecommendedWatcher::new(forward, config)?,
        };
        Ok(self.system.insert(system))
    }

    /// Returns whether the event may change a finding.
    pub fn take_in(&mut self, event: &Event) -> bool {
        let moves = matches!(
            event.kind,
            EventKind::Create(_) | EventKind::Remove(_) | EventKind::Modify(ModifyKind::Name(_))
        );
        let loses_a_folder = moves && event.paths.iter().any(|path| self.folders.contains(path));
        if event.need_rescan() || loses_a_folder {
            // A watch ends with its folder, even if a switch of branch brings that back at once.
            self.stop();
            return true;
        }
        event.paths.iter().any(|path| {
            let is_in_sight = path.parent().is_some_and(|folder| self.folders.contains(folder));
            // Windows calls a folder modified whenever a file in it is.
            is_in_sight && self.may_be_read(path) && (moves || !path.is_dir())
        })
    }

    /// Whether a file may be code, settings or a baseline. Swap files and logs are not.
    pub fn may_be_read(&self, path: &Path) -> bool {
        // Folders, scripts and `.gitignore` have no extension.
        let is_of_a_known_kind = path.extension().is_none_or(|extension| {
            has_python_extension(path) || ["toml", "cfg", "ini"].iter().any(|it| extension == *it)
        });
        let is_inside_git = path.iter().any(|part| part == ".git");
        (is_of_a_known_kind || self.named_files.contains(path) || path.is_dir()) && !is_inside_git
    }
}

/// Whether a folder or one of its entries has been modified.
fn has_changed_since(folder: &Path, time: SystemTime) -> bool {
    let entries = folder.read_dir().into_iter().flatten().flatten();
    let all = entries.map(|entry| entry.metadata()).chain([folder.metadata()]);
    let mut times = all.filter_map(|metadata| metadata.ok()?.modified().ok());
    times.any(|modified| modified >= time)
}
