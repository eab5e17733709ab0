//! The projects of one run, read from the disk as the analysis asks for them.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use elsa::sync::FrozenMap;

use super::disk::{Allowance, Disk};
use super::project::RootFinder;
use crate::semantic::{Project, Snapshot};
use crate::syntax::Source;

pub struct DiskSnapshot {
    cwd: PathBuf,
    named_folders: Vec<PathBuf>,
    threads: usize,
    allowance: Arc<Allowance>,
    roots: RootFinder,
    /// For each folder that has been asked about: its real path, and the root of its project.
    folders: FrozenMap<OsString, Box<(PathBuf, PathBuf)>>,
    projects: FrozenMap<OsString, Box<Project>>,
}

impl DiskSnapshot {
    pub fn new(cwd: &Path, named_folders: &[PathBuf], threads: usize) -> Self {
        Self {
            cwd: real(cwd),
            named_folders: named_folders.iter().map(|folder| real(folder)).collect(),
            threads,
            allowance: Arc::default(),
            roots: RootFinder::default(),
            folders: FrozenMap::new(),
            projects: FrozenMap::new(),
        }
    }

    /// A snapshot of the same projects that has read nothing yet.
    pub fn afresh(&self) -> Self {
        Self::new(&self.cwd, &self.named_folders, self.threads)
    }

    /// The source of a file that the analysis has read already, if its text is the file's bytes.
    pub fn source_at_hand(&self, file: &Path) -> Option<&Source> {
        if self.projects.is_empty() {
            return None;
        }
        let project = file.ancestors().find_map(|root| self.projects.get(root.as_os_str()))?;
        project.source_at_hand(file)
    }
}

impl Snapshot for DiskSnapshot {
    fn locate(&self, file: &Path) -> (&Project, PathBuf) {
        let folder = file.parent().unwrap_or(file);
        let name = file.file_name().unwrap_or_default();
        let (real_folder, root) = self.folders.get(folder.as_os_str()).unwrap_or_else(|| {
            let real_folder = real(folder);
            let root = self.roots.root_of(&real_folder.join(name), &self.cwd, &self.named_folders);
            self.folders.insert(folder.into(), Box::new((real_folder, root)))
        });
        let project = self.projects.get(root.as_os_str()).unwrap_or_else(|| {
            let disk = Disk::new(self.threads, &self.named_folders, self.allowance.clone());
            let project = Project::new(root.clone(), Box::new(disk));
            self.projects.insert(root.into(), Box::new(project))
        });
        (project, real_folder.join(name))
    }
}

fn real(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}
