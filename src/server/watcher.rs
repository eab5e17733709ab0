//! Notices changes on disk. Not every editor reports them: Helix does not, nor does Neovim on Linux.
//!
//! Only the folders that have been read are watched, so a virtual environment costs nothing.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::mpsc::Sender;

use notify::event::{EventKind, ModifyKind};
use notify::{Config, Event, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher as _};

use super::input::Input;
use crate::files::has_python_extension;
use crate::system::WATCHES_WHOLE_TREES;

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

    pub fn add_named_files<'p>(&mut self, files: impl Iterator<Item = &'p Path>) {
        self.named_files.extend(files.map(Path::to_owned));
    }

    /// Returns whether any of the folders is new. It fails only once, and then adds no more.
    pub fn watch(&mut self, mut folders: Vec<PathBuf>) -> notify::Result<bool> {
        folders.retain(|folder| !self.has_failed && !self.folders.contains(folder));
        // Outer folders first.
        folders.sort();
        folders.dedup();
        let before = self.folders.len();
        for folder in folders {
            match self.watch_one(&folder) {
                Ok(()) => _ = self.folders.insert(folder),
                // A folder that is gone or closed to us has no files to lose sight of.
                Err(_) if folder.read_dir().is_err() => {}
                Err(error) => {
                    self.has_failed = true;
                    return Err(error);
                }
            }
        }
        Ok(self.folders.len() > before)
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
