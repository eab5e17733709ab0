//! What only git knows about a repository: the files that it tracks, and its own settings.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use crate::system::ignores_case;

pub struct Repository {
    root: PathBuf,
    /// `None` if git cannot be asked.
    tracked: OnceLock<Option<Tracked>>,
    excludes_file: OnceLock<Option<PathBuf>>,
}

#[derive(Default)]
struct Tracked {
    /// Sorted, from the root. Each has a final slash, so that a file and a folder are looked up alike.
    paths: Vec<Vec<u8>>,
    /// git and the disk may then disagree on the case of a name, so the paths are in lower case.
    ignores_case: bool,
}

/// By their roots.
static KNOWN: Mutex<BTreeMap<PathBuf, Arc<Repository>>> = Mutex::new(BTreeMap::new());

/// Has git asked again, for a process that outlives a commit or a switch of branch.
pub fn forget_repositories() {
    KNOWN.lock().unwrap_or_else(PoisonError::into_inner).clear();
}

impl Repository {
    /// git is only run when a question needs it, and then once in a run.
    pub fn at(root: &Path) -> Arc<Self> {
        let new = || {
            let (tracked, excludes_file) = Default::default();
            Arc::new(Self { root: root.to_owned(), tracked, excludes_file })
        };
        let mut known = KNOWN.lock().unwrap_or_else(PoisonError::into_inner);
        known.entry(root.to_owned()).or_insert_with(new).clone()
    }

    /// Whether git tracks a file, or any file in a folder. `None` if git cannot be asked.
    pub fn tracks(&self, path: &Path) -> Option<bool> {
        let tracked = self.tracked.get_or_init(|| self.list_tracked()).as_ref()?;
        let Ok(inside) = path.strip_prefix(&self.root) else { return Some(false) };
        let mut name = Vec::new();
        for part in inside {
            name.extend(part.as_encoded_bytes());
            name.push(b'/');
        }
        if tracked.ignores_case {
            name.make_ascii_lowercase();
        }
        let next = tracked.paths.partition_point(|other| *other < name);
        Some(tracked.paths.get(next).is_some_and(|other| other.starts_with(&name)))
    }

    fn list_tracked(&self) -> Option<Tracked> {
        if !self.own_folder().join("index").is_file() {
            return Some(Tracked::default());
        }
        let mut listing = self.ask(&["ls-files", "-z"])?;
        let ignores_case = ignores_case(&self.root, ".git".as_ref());
        if ignores_case {
            listing.make_ascii_lowercase();
        }
        let paths = listing.split(|&byte| byte == 0).filter(|path| !path.is_empty());
        let mut paths: Vec<_> = paths.map(|path| [path, b"/"].concat()).collect();
        paths.sort_unstable();
        Some(Tracked { paths, ignores_case })
    }

    /// The `core.excludesFile` of the repository's own settings, if they may have one.
    pub fn excludes_file(&self) -> Option<&Path> {
        let find = || {
            let settings = read_text(&self.shared_folder().join("config"))?.to_lowercase();
            let words = ["excludesfile", "[include", "worktreeconfig"];
            if !words.iter().any(|word| settings.contains(word)) {
                return None;
            }
            let path = self.ask(&["config", "--path", "core.excludesFile"])?;
            Some(self.root.join(String::from_utf8_lossy(&path).trim_end()))
        };
        self.excludes_file.get_or_init(find).as_deref()
    }

    /// In a worktree or a submodule, `.git` is a file that points to the real folder.
    fn own_folder(&self) -> PathBuf {
        let dot_git = self.root.join(".git");
        match read_text(&dot_git) {
            Some(pointer) => self.root.join(pointer.trim_start_matches("gitdir:").trim()),
            None => dot_git,
        }
    }

    /// The folder that all its worktrees have in common.
    pub fn shared_folder(&self) -> PathBuf {
        let own = self.own_folder();
        match read_text(&own.join("commondir")) {
            Some(shared) => own.join(shared.trim()),
            None => own,
        }
    }

    /// What git prints, unless it is missing or fails.
    fn ask(&self, arguments: &[&str]) -> Option<Vec<u8>> {
        let mut git = Command::new("git");
        // The monitor is a program that the repository's settings name.
        git.args(["-c", "core.fsmonitor="]).args(arguments).current_dir(&self.root);
        // In a hook these point to the repository of the commit, which may be another.
        for variable in ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR"] {
            git.env_remove(variable);
        }
        let output = git.stdin(Stdio::null()).output().ok()?;
        output.status.success().then_some(output.stdout)
    }
}

/// `None` unless it is a regular file. Opening a FIFO would wait for ever.
pub(super) fn read_text(path: &Path) -> Option<String> {
    if !path.is_file() {
        return None;
    }
    Some(String::from_utf8_lossy(&std::fs::read(path).ok()?).into_owned())
}
