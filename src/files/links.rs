//! The symlinks and hard links of a project. Through them, one file is several modules.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;

use crate::system::{Inode, real};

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
        if self.symlinks.is_empty() && self.inodes.is_empty() {
            return Vec::new();
        }
        let mut real_names = vec![real(file)];
        if let Some(inode) = self.inodes.get(&real_names[0]) {
            real_names.extend_from_slice(&self.hard_links[inode]);
        }
        let linked = real_names.iter().flat_map(|name| self.through_symlinks(name));
        let mut names: BTreeSet<_> = linked.collect();
        names.extend(real_names);
        names.remove(file);
        names.into_iter().collect()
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
