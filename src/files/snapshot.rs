//! The project of one run, read from the disk as the analysis asks for it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::Discovery;
use super::disk::Disk;
use super::project::Extent;
use crate::semantic::{Project, Snapshot};
use crate::syntax::Source;

pub struct DiskSnapshot {
    extent: Arc<Extent>,
    threads: usize,
    project: Project,
}

impl DiskSnapshot {
    pub fn new(cwd: &Path, discovery: &Discovery, threads: usize) -> Self {
        let checked = discovery.targets.iter().map(|target| target.path.clone()).collect();
        Self::of(Arc::new(Extent::new(cwd, &discovery.folders, checked)), threads)
    }

    fn of(extent: Arc<Extent>, threads: usize) -> Self {
        let project = Project::new(Box::new(Disk::new(extent.clone(), threads)));
        Self { extent, threads, project }
    }

    /// A snapshot of the same project that has read nothing yet.
    pub fn afresh(&self) -> Self {
        Self::of(self.extent.clone(), self.threads)
    }

    /// The source of a file that the analysis has read already, if its text is the file's bytes.
    pub fn source_at_hand(&self, file: &Path) -> Option<&Source> {
        self.project.source_at_hand(file)
    }

    /// The files and folders that some proof needed and could not read, each with the cause.
    pub fn unreadable(&self) -> Vec<(PathBuf, String)> {
        self.project.missed_files()
    }
}

impl Snapshot for DiskSnapshot {
    fn locate(&self, file: &Path) -> (&Project, PathBuf) {
        (&self.project, self.extent.real_path(file))
    }
}
