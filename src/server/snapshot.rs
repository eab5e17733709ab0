//! What the disk says about the open files at one moment: their settings, baselines and projects.
//! It is replaced whole when the disk changes, so no part of it can go stale alone.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::SystemTime;

use lsp_types::Uri;
use rustc_hash::FxHashMap;

use super::buffer::Buffer;
use crate::check::{Checked, Checker, Contents, thread_count};
use crate::config::{Error, Request, Resolver, Sources, check_rule_names};
use crate::engine::{self, Cause, Refusal};
use crate::files::{self, Baseline, Discovery, DiskSnapshot, Target};
use crate::report::describe_fault;
use crate::semantic::Replacement;
use crate::syntax::Parsing;
use crate::system::{absolute, path_text, real, relative};

/// How the server was started.
pub struct Invocation<'a> {
    pub cwd: &'a Path,
    /// What its flags say about settings.
    pub flags: &'a dyn Fn() -> Result<Request, Error>,
    pub parsing: Parsing,
}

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
    path: PathBuf,
    /// Another, if `path` leads through a symlink.
    real_path: PathBuf,
    root: PathBuf,
    /// `None` if it is excluded.
    plan: Result<Option<Plan>, Error>,
}

/// How a file is checked.
struct Plan {
    target: Target,
    baseline: Option<Rc<Baseline>>,
}

/// What a buffer is examined for.
#[derive(Clone, Copy, PartialEq)]
pub enum Purpose<'a> {
    Diagnostics,
    /// The diagnostics of this text, in place of the buffer's own.
    StandIn(&'a str),
    /// No fix may rest on a buffer that is half typed, as a diagnostic of the command line's may.
    Actions,
}

/// An open file that has been examined.
pub struct File<'a> {
    pub checker: &'a Checker<'a>,
    pub checked: Checked<'a>,
    pub baseline: Option<&'a Baseline>,
}

/// Why an open file has no findings.
pub enum Obstacle {
    Excluded,
    Settings(String),
    /// With the file's name, as messages give it.
    Refused(PathBuf, Refusal),
}

impl Obstacle {
    /// With several folders, the user must learn whose `pyproject.toml` is meant.
    fn of_settings(Error(message): &Error, cwd: &Path) -> Self {
        let starts_with_full_path = Path::new(message).is_absolute();
        if starts_with_full_path {
            return Self::Settings(message.clone());
        }
        Self::Settings(format!("{message} (in {})", path_text(cwd)))
    }

    pub fn describe(&self) -> Option<String> {
        match self {
            Self::Excluded => None,
            Self::Settings(message) => Some(message.clone()),
            Self::Refused(name, refusal) => Some(describe_fault(name, &refusal.fault)),
        }
    }

    /// A mistake in the buffer itself is usually one that is still being typed.
    pub fn needs_attention(&self) -> bool {
        match self {
            Self::Excluded => false,
            Self::Settings(_) => true,
            Self::Refused(_, refusal) => matches!(refusal.cause, Cause::Unsettled | Cause::Bug),
        }
    }
}

impl Snapshot {
    /// `folders` are the real paths of the workspace's folders. No Python file is read yet.
    pub fn take(invocation: &Invocation, folders: &[PathBuf], buffers: &Buffers) -> Self {
        let taken_at = SystemTime::now();
        files::forget_repositories();
        let (resolvers, baselines, named_files) = Default::default();
        let mut planner = Planner { invocation, resolvers, baselines, named_files };
        let mut open_files = FxHashMap::default();
        for (uri, buffer) in buffers {
            let (cwd, path) = place_of(buffer, folders, invocation.cwd);
            let file = OpenFile {
                real_path: real(&path),
                root: files::search_root(&path, cwd),
                plan: planner.plan(cwd, &path),
                cwd: cwd.to_owned(),
                path,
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
        result.map_err(|refusal| Obstacle::Refused(checker.shown(&file.path).into(), refusal))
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
        folders
            .extend(self.named_files.iter().filter_map(|file| file.parent()).map(Path::to_owned));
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

/// Reads each settings file and baseline once, however many buffers it concerns.
struct Planner<'a> {
    invocation: &'a Invocation<'a>,
    /// By the folder to work from.
    resolvers: BTreeMap<PathBuf, Resolver>,
    baselines: BTreeMap<PathBuf, Rc<Baseline>>,
    named_files: BTreeSet<PathBuf>,
}

impl Planner<'_> {
    fn plan(&mut self, cwd: &Path, path: &Path) -> Result<Option<Plan>, Error> {
        let resolver = self.resolver(cwd)?;
        if files::is_force_excluded(path, cwd, resolver) {
            return Ok(None);
        }
        let settings = resolver.settings_in(path.parent().unwrap_or(cwd))?;
        self.named_files.extend(settings.origin.clone());
        check_rule_names(&[&settings])?;
        let baseline = settings.baseline().map(|path| self.baseline(cwd, path)).transpose()?;
        Ok(Some(Plan { target: Target::of_text(path.to_owned(), settings), baseline }))
    }

    fn resolver(&mut self, cwd: &Path) -> Result<&Resolver, Error> {
        if !self.resolvers.contains_key(cwd) {
            let mut request = (self.invocation.flags)()?;
            if let Sources::Only(file) = &request.sources {
                self.named_files.insert(file.clone());
            }
            // Opening a file is not asking to have it checked.
            request.flags.force_exclude.get_or_insert(true);
            self.resolvers.insert(cwd.to_owned(), Resolver::new(cwd, request)?);
        }
        Ok(&self.resolvers[cwd])
    }

    fn baseline(&mut self, cwd: &Path, path: &Path) -> Result<Rc<Baseline>, Error> {
        if !self.baselines.contains_key(path) {
            self.named_files.insert(path.to_owned());
            let complain = |cause| Error(format!("{}: {cause}", path_text(relative(path, cwd))));
            self.baselines.insert(path.to_owned(), Baseline::load(path).map_err(complain)?.into());
        }
        Ok(self.baselines[path].clone())
    }
}
