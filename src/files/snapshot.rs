//! The project of one run, read from the disk as the analysis asks for it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::Discovery;
use super::disk::{Disk, FoldersRead};
use super::project::Extent;
use crate::semantic::Project;
use crate::syntax::Parsing;

pub struct DiskSnapshot {
    extent: Arc<Extent>,
    threads: usize,
    parsing: Parsing,
    folders_read: Arc<FoldersRead>,
    pub project: Project,
}

impl DiskSnapshot {
    pub fn new(cwd: &Path, discovery: &Discovery, threads: usize, parsing: Parsing) -> Self {
        Self::of(Arc::new(Extent::new(cwd, discovery)), threads, parsing)
    }

    fn of(extent: Arc<Extent>, threads: usize, parsing: Parsing) -> Self {
        let folders_read = Arc::<FoldersRead>::default();
        let disk = Disk::new(extent.clone(), threads, folders_read.clone());
        let project = Project::new(Box::new(disk), parsing);
        Self { extent, threads, parsing, folders_read, project }
    }

    /// The folders that it has looked into since this was last called, in no order and with repeats.
    pub fn take_folders_read(&self) -> Vec<PathBuf> {
        self.folders_read.take()
    }

    /// A snapshot of the same project that has read nothing yet.
    pub fn afresh(&self) -> Self {
        Self::of(self.extent.clone(), self.threads, self.parsing)
    }
}
