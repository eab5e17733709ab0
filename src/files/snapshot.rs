//! The project of one run, read from the disk as the analysis asks for it.

use std::path::Path;
use std::sync::Arc;

use super::Discovery;
use super::disk::Disk;
use super::project::Extent;
use crate::semantic::Project;
use crate::syntax::Parsing;

pub struct DiskSnapshot {
    extent: Arc<Extent>,
    threads: usize,
    parsing: Parsing,
    pub project: Project,
}

impl DiskSnapshot {
    pub fn new(cwd: &Path, discovery: &Discovery, threads: usize, parsing: Parsing) -> Self {
        Self::of(Arc::new(Extent::new(cwd, discovery)), threads, parsing)
    }

    fn of(extent: Arc<Extent>, threads: usize, parsing: Parsing) -> Self {
        let project = Project::new(Box::new(Disk::new(extent.clone(), threads)), parsing);
        Self { extent, threads, parsing, project }
    }

    /// A snapshot of the same project that has read nothing yet.
    pub fn afresh(&self) -> Self {
        Self::of(self.extent.clone(), self.threads, self.parsing)
    }
}
