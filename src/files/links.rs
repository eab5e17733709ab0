//! The symlinks and hard links of a project. Through them, one file is several modules.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;

use crate::system::{Inode, real};

/// A link to a folder above itself would give names without end.
const MOST_SYMLINKS_IN_A_NAME: usize = 3;

#[derive(Default)]
pub struct Links {
    /// By the real path of the file or folder that they lead to.
    symlinks: FxHashMap<PathBuf, Vec<PathBuf>>,
    inodes: FxHashMap<PathBuf, Inode>,
    hard_links: FxHashMap<Inode, Vec<PathBuf>>,
}

impl Links {
    pub fn add_symlink(&mut self, link: PathBuf) {
        self.symlinks.entry(real(&link)).or_default().push(link);
    }

    pub fn add_hard_link(&mut self, path: &Path, inode: Inode) {
        self.inodes.insert(path.to_owned(), inode);
        self.hard_links.entry(inode).or_default().push(path.to_owned());
    }

    /// The other paths that lead to `file`, in order.
    pub fn other_names(&self, file: &Path) -> Vec<PathBuf> {
        let mut names = BTreeSet::from_iter(as_imported(file));
        if !self.symlinks.is_empty() || !self.inodes.is_empty() {
            names.extend(self.linked_names(&real(file)));
        }
        names.remove(file);
        names.into_iter().collect()
    }

    fn linked_names(&self, file: &Path) -> Vec<PathBuf> {
        let mut names = match self.inodes.get(file) {
            Some(inode) => self.hard_links[inode].clone(),
            None => vec![file.to_owned()],
        };
        let mut latest = names.clone();
        for _ in 0..MOST_SYMLINKS_IN_A_NAME {
            latest = latest.iter().flat_map(|name| self.through_symlinks(name)).collect();
            names.extend_from_slice(&latest);
        }
        names
    }

    fn through_symlinks(&self, file: &Path) -> Vec<PathBuf> {
        let mut names = Vec::new();
        for target in file.ancestors() {
            for link in self.symlinks.get(target).into_iter().flatten() {
                let inside = file.iter().skip(target.iter().count());
                names.push(link.iter().chain(inside).collect());
            }
        }
        names
    }
}

/// Python minds the case of a module's name, but takes whatever opens as `__init__.py` for a package.
fn as_imported(file: &Path) -> Option<PathBuf> {
    const INIT: &str = "__init__.py";
    let name = file.file_name()?;
    let package = file.with_file_name(INIT);
    (name != INIT && name.eq_ignore_ascii_case(INIT) && package.exists()).then_some(package)
}
