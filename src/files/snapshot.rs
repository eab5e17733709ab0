//! The projects of one run, read from the disk as the analysis asks for them.

use std::ffi::OsString;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use elsa::sync::FrozenMap;

use super::listing::walk;
use super::project::{is_too_wide, project_root};
use super::walk::runs_python;
use super::{has_python_extension, is_notebook, read};
use crate::engine::Document;
use crate::semantic::{Entry, Files, Project, Snapshot, Unreadable, Visit};
use crate::syntax::Parsing;

pub struct DiskSnapshot {
    cwd: PathBuf,
    named_folders: Vec<PathBuf>,
    threads: usize,
    /// For each folder that has been asked about: its real path, and the root of its project.
    folders: FrozenMap<PathBuf, Box<(PathBuf, PathBuf)>>,
    projects: FrozenMap<PathBuf, Box<Project>>,
}

impl DiskSnapshot {
    pub fn new(cwd: &Path, named_folders: &[PathBuf], threads: usize) -> Self {
        Self {
            cwd: real(cwd),
            named_folders: named_folders.iter().map(|folder| real(folder)).collect(),
            threads,
            folders: FrozenMap::new(),
            projects: FrozenMap::new(),
        }
    }

    /// A snapshot of the same projects that has read nothing yet.
    pub fn afresh(&self) -> Self {
        Self::new(&self.cwd, &self.named_folders, self.threads)
    }
}

impl Snapshot for DiskSnapshot {
    fn locate(&self, file: &Path) -> (&Project, PathBuf) {
        let folder = file.parent().unwrap_or(file);
        let name = file.file_name().unwrap_or_default();
        let (real_folder, root) = self.folders.get(folder).unwrap_or_else(|| {
            let real_folder = real(folder);
            let root = project_root(&real_folder.join(name), &self.cwd, &self.named_folders);
            self.folders.insert(folder.to_owned(), Box::new((real_folder, root)))
        });
        let project = self.projects.get(root).unwrap_or_else(|| {
            let project = Project::new(root.clone(), Box::new(Disk { threads: self.threads }));
            self.projects.insert(root.clone(), Box::new(project))
        });
        (project, real_folder.join(name))
    }
}

fn real(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}

struct Disk {
    threads: usize,
}

impl Files for Disk {
    fn text(&self, path: &Path) -> Result<String, Unreadable> {
        code_in(path, bytes_of(path)?)
    }

    fn list(&self, folder: &Path) -> Vec<(OsString, Entry)> {
        let describe = |entry: std::fs::DirEntry| {
            let kind = entry.file_type().ok()?;
            let is_folder = kind.is_dir() || (kind.is_symlink() && entry.path().is_dir());
            Some((entry.file_name(), if is_folder { Entry::Folder } else { Entry::File }))
        };
        folder.read_dir().into_iter().flatten().flatten().filter_map(describe).collect()
    }

    /// Excluded files can call and patch too, so the settings play no part here.
    fn scan(&self, root: &Path, visit: &Visit) {
        // A lone script in the home folder does not make all that is below it a project.
        if is_too_wide(root) && !root.join(".git").exists() {
            let files = self.list(root).into_iter().filter(|(_, entry)| *entry == Entry::File);
            let paths = files.map(|(name, _)| root.join(name));
            for path in paths.filter(|path| path.is_file() && is_python(path)) {
                visit_file(&path, visit);
            }
            return;
        }
        let search = || {
            walk(&[root.to_owned()], self.threads, is_python, |folder, listing| {
                match listing {
                    Ok(listing) => {
                        listing.files.iter().for_each(|(path, _)| visit_file(path, visit))
                    }
                    Err(_) => visit(folder, Err(Unreadable)),
                }
                Vec::<()>::new()
            });
        };
        // A worker that waits for another pool takes on more files meanwhile, and they would wait
        // for this very search. A plain thread just waits.
        std::thread::scope(|scope| {
            if std::thread::Builder::new().spawn_scoped(scope, search).is_err() {
                visit(root, Err(Unreadable));
            }
        });
    }
}

fn is_python(path: &Path) -> bool {
    has_python_extension(path) || (path.extension().is_none() && runs_python(path) == Some(true))
}

fn visit_file(path: &Path, visit: &Visit) {
    let bytes = match read(path, 0) {
        Ok(bytes) => bytes,
        Err(error) if error.kind() == ErrorKind::NotFound => return,
        Err(_) => return visit(path, Err(Unreadable)),
    };
    visit(path, code_in(path, bytes).as_deref().map_err(|_| Unreadable));
}

fn bytes_of(path: &Path) -> Result<Vec<u8>, Unreadable> {
    read(path, 0).map_err(|_| Unreadable)
}

/// A file that cannot be decoded still shows which words it holds.
fn code_in(path: &Path, bytes: Vec<u8>) -> Result<String, Unreadable> {
    if bytes.is_ascii() && !is_notebook(path) {
        return String::from_utf8(bytes).map_err(|_| Unreadable);
    }
    Ok(match Document::open(&bytes, is_notebook(path), Parsing::OnDemand) {
        Ok(document) => document.source.text().to_owned(),
        Err(_) => String::from_utf8_lossy(&bytes).into_owned(),
    })
}
