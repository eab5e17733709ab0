//! What the disk says about the open files at one moment: their settings, baselines and projects.
//! It is replaced whole when the disk changes, so no part of it can go stale alone.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use lsp_types::Uri;
use rustc_hash::FxHashMap;

use super::buffer::Buffer;
use super::obstacle::Obstacle;
use super::plan::{Invocation, Plan, Planner};
use crate::check::{Checked, Checker, Contents, thread_count};
use crate::config::Error;
use crate::engine::{self, Refusal};
use crate::files::{self, Baseline, Discovery, DiskSnapshot, Target};
use crate::semantic::Replacement;
use crate::syntax::Parsing;
use crate::system::{Locator, absolute, real};

pub type Buffers = FxHashMap<Uri, Buffer>;

pub struct Snapshot {
    /// Nothing was read before this.
    pub taken_at: SystemTime,
    parsing: Parsing,
    files: FxHashMap<Uri, OpenFile>,
    /// By their roots. Two repositories know nothing of each other.
    projects: BTreeMap<PathBuf, DiskSnapshot>,
    /// The settings files and baselines that it has tried to read. They may have any name and lie anywhere.
    pub named_files: BTreeSet<PathBuf>,
}

/// A buffer, as `pathfix --force-exclude FILE` would see it.
struct OpenFile {
    /// Where that command would run.
    cwd: PathBuf,
    /// As the analysis knows it, with the real path of its folder.
    path: PathBuf,
    /// It differs from `path` if the file itself is a symlink.
    real_path: PathBuf,
    root: PathBuf,
    /// `None` if it is excluded.
    plan: Result<Option<Plan>, Error>,
}

/// What a buffer is examined for.
#[derive(Clone, Copy, PartialEq)]
pub enum Purpose<'a> {
    Diagnostics,
    /// The diagnostics of this text, in place of the buffer's own.
    StandIn(&'a str),
    /// For these, any buffer that is half typed counts as unreadable.
    Actions,
}

/// An open file that has been examined.
pub struct File<'a> {
    pub checker: &'a Checker<'a>,
    pub checked: Checked<'a>,
    pub baseline: Option<&'a Baseline>,
}

impl Snapshot {
    /// `folders` are the real paths of the workspace's folders. No Python file is read yet.
    pub fn take(invocation: &Invocation, folders: &[PathBuf], buffers: &Buffers) -> Self {
        let taken_at = SystemTime::now();
        files::forget_repositories();
        let mut planner = Planner::new(invocation);
        let mut open_files = FxHashMap::default();
        for (uri, buffer) in buffers {
            let (cwd, path) = place_of(buffer, folders, invocation.cwd);
            let identity = Locator::default().identity(&path);
            let file = OpenFile {
                real_path: real(&identity),
                root: files::search_root(&path, cwd),
                plan: planner.plan(cwd, &path),
                cwd: cwd.to_owned(),
                path: identity,
            };
            open_files.insert(uri.clone(), file);
        }
        let projects = projects_of(&open_files, invocation.parsing);
        Self {
            taken_at,
            parsing: invocation.parsing,
            files: open_files,
            projects,
            named_files: planner.named_files,
        }
    }

    /// Takes over the parsed files of an earlier snapshot. That only saves time.
    pub fn inherit_from(&mut self, earlier: Self) {
        for (root, old) in earlier.projects {
            if let Some(new) = self.projects.get_mut(&root) {
                new.project.store.inherit_from(old.project.store);
            }
        }
    }

    /// Examines one buffer, with all of them laid over the disk.
    pub fn examine<T>(
        &mut self,
        buffers: &Buffers,
        uri: &Uri,
        purpose: Purpose,
        then: impl FnOnce(File) -> Result<T, Refusal>,
    ) -> Result<T, Obstacle> {
        let file = &self.files[uri];
        let plan = file.plan.as_ref().map_err(|error| Obstacle::of_settings(error, &file.cwd))?;
        let (Some(plan), Some(disk)) = (plan, self.projects.get_mut(&file.root)) else {
            return Err(Obstacle::Excluded);
        };
        let code = match purpose {
            Purpose::StandIn(code) => code,
            Purpose::Diagnostics | Purpose::Actions => buffers[uri].code(),
        };
        let mut texts = overlay(&self.files, buffers, purpose);
        texts.insert(&file.real_path, Replacement { code, is_half_typed: false });
        for open in self.files.values() {
            disk.project.replace(&open.path, texts[open.real_path.as_path()]);
            disk.project.replace(&open.real_path, texts[open.real_path.as_path()]);
        }
        let project = &disk.project;
        let checker = &Checker { cwd: &file.cwd, project, parsing: self.parsing, evidence: None };
        let baseline = plan.baseline.as_deref();
        let hand_over = |checked: Checked| then(File { checker, checked, baseline });
        let work = || checker.examine(&plan.target, Contents::Text(code), hand_over);
        let result = engine::contain(work).unwrap_or_else(|panic| Err(panic.into()));
        let name = checker.shown(&plan.target.path);
        result.map_err(|refusal| Obstacle::Refused(name.to_owned(), refusal))
    }

    /// The folders in which a change may alter a finding, apart from some that an earlier call gave.
    pub fn take_folders_read(&self) -> Vec<PathBuf> {
        let mut folders: Vec<_> =
            self.projects.values().flat_map(DiskSnapshot::take_folders_read).collect();
        // Any folder above a file may gain settings.
        for file in self.files.values() {
            let above = file.path.ancestors().skip(1);
            let within = |folder: &&Path| folder.starts_with(&file.root);
            folders.extend(above.take_while(within).map(Path::to_owned));
        }
        for file in &self.named_files {
            folders.extend(file.parent().map(Path::to_owned));
        }
        folders
    }
}

/// The folder to work from, which is the innermost of the workspace's that holds the buffer, and the
/// buffer's path. One without a name counts as standard input does.
fn place_of<'f>(buffer: &Buffer, folders: &'f [PathBuf], cwd: &'f Path) -> (&'f Path, PathBuf) {
    let Some(path) = &buffer.path else {
        let folder = folders.first().map_or(cwd, PathBuf::as_path);
        return (folder, folder.join("-"));
    };
    let holders = folders.iter().filter(|folder| absolute(folder, path).starts_with(folder));
    let innermost = holders.max_by_key(|folder| folder.as_os_str().len());
    let folder = innermost.map_or(cwd, PathBuf::as_path);
    (folder, absolute(folder, path))
}

fn projects_of(
    files: &FxHashMap<Uri, OpenFile>,
    parsing: Parsing,
) -> BTreeMap<PathBuf, DiskSnapshot> {
    let mut by_root = BTreeMap::<&Path, (&Path, Vec<Target>)>::new();
    for file in files.values() {
        if let Ok(Some(Plan { target, .. })) = &file.plan {
            let (_, texts) = by_root.entry(&file.root).or_insert((&file.cwd, Vec::new()));
            texts.push(target.clone());
        }
    }
    let mut projects = BTreeMap::new();
    for (root, (cwd, texts)) in by_root {
        let mut discovery = Discovery::of_texts(texts);
        // A new file that is excluded, or lies in a submodule, can call and patch too.
        let inside = files.values().map(|file| &file.path).filter(|path| path.starts_with(root));
        discovery.unsaved = inside.filter(|path| !path.is_file()).cloned().collect();
        let threads = thread_count(discovery.targets[0].settings.get(|layer| layer.threads));
        projects.insert(root.to_owned(), DiskSnapshot::new(cwd, &discovery, threads, parsing));
    }
    projects
}

/// The text of each open file, by its real path. Of two buffers for one file, the last edited counts.
fn overlay<'a>(
    files: &'a FxHashMap<Uri, OpenFile>,
    buffers: &'a Buffers,
    purpose: Purpose,
) -> BTreeMap<&'a Path, Replacement<'a>> {
    let mut in_order = Vec::from_iter(buffers);
    in_order.sort_by_key(|(_, buffer)| buffer.edited_at);
    let mut texts = BTreeMap::new();
    for (uri, buffer) in in_order {
        // A buffer without a name is no part of the project for the others.
        let is_named = buffer.path.is_some();
        let code = if is_named { buffer.code() } else { "" };
        let is_half_typed = is_named && purpose == Purpose::Actions && buffer.is_half_typed();
        texts.insert(files[uri].real_path.as_path(), Replacement { code, is_half_typed });
    }
    texts
}
