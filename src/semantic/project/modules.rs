//! Finds the file behind a module's name, as Python's import system would.

use std::ffi::{OsStr, OsString};
use std::path::Path;

use rustc_hash::FxHashMap;

use super::{Entry, Project, ProjectFile};
use crate::semantic::library::{is_preloaded, is_standard};

const INIT: &str = "__init__.py";

/// Where a top-level module is.
pub(in crate::semantic) enum Found<'p> {
    InProject(&'p ProjectFile),
    Outside,
    /// That depends on how the program is started.
    Ambiguous,
}

impl ProjectFile {
    pub(in crate::semantic) fn is_package(&self) -> bool {
        self.path.file_stem().is_some_and(|stem| stem == "__init__")
    }

    /// The path without its extension, or a package's folder.
    fn module_path(&self) -> std::path::PathBuf {
        match self.path.parent() {
            Some(folder) if self.is_package() => folder.to_owned(),
            _ => self.path.with_extension(""),
        }
    }

    /// The last part of the module's name.
    pub(in crate::semantic) fn short_name(&self) -> &str {
        let named = if self.is_package() { self.path.parent() } else { Some(self.path.as_path()) };
        named.and_then(Path::file_stem).and_then(OsStr::to_str).unwrap_or_default()
    }

    /// Whether some `sys.path` would give this file that name.
    pub(in crate::semantic) fn may_be_named(&self, parts: &[&str]) -> bool {
        parts.last() == Some(&self.short_name()) && self.module_path().ends_with(parts.join("/"))
    }
}

impl Project {
    fn listing(&self, folder: &Path) -> &FxHashMap<OsString, Entry> {
        if let Some(listing) = self.listings.get(folder.as_os_str()) {
            return listing;
        }
        let listing = self.files.list(folder).into_iter().collect();
        self.listings.insert(folder.into(), Box::new(listing))
    }

    fn has(&self, folder: &Path, name: &str, entry: Entry) -> bool {
        self.listing(folder).get(OsStr::new(name)) == Some(&entry)
    }

    fn is_package_folder(&self, folder: &Path) -> bool {
        self.has(folder, INIT, Entry::File)
    }

    /// Whether this stands for a folder that has no `__init__.py`.
    pub(in crate::semantic) fn is_namespace(&self, module: &ProjectFile) -> bool {
        module.path.ends_with(INIT)
            && module.path.parent().is_some_and(|folder| !self.is_package_folder(folder))
    }

    /// A package wins over a file of the same name, and a file over a bare folder.
    fn module_in(&self, folder: &Path, name: &str) -> Option<&ProjectFile> {
        let listing = self.listing(folder);
        let file_name = [name, ".py"].concat();
        let has_file = listing.get(OsStr::new(&file_name)) == Some(&Entry::File);
        if listing.get(OsStr::new(name)) == Some(&Entry::Folder) {
            let inner = folder.join(name);
            if !has_file || self.is_package_folder(&inner) {
                return Some(self.file(&inner.join(INIT)));
            }
        }
        has_file.then(|| self.file(&folder.join(file_name)))
    }

    pub(in crate::semantic) fn submodule(
        &self,
        package: &ProjectFile,
        name: &str,
    ) -> Option<&ProjectFile> {
        if !package.is_package() {
            return None;
        }
        self.module_in(package.path.parent()?, name)
    }

    /// The package that `from .. import x` starts from, for so many `dots`.
    pub(in crate::semantic) fn package_above(
        &self,
        file: &ProjectFile,
        dots: usize,
    ) -> Option<&ProjectFile> {
        Some(self.file(&file.path.ancestors().nth(dots)?.join(INIT)))
    }

    /// The parts of a module's own name, from its outermost package.
    pub(in crate::semantic) fn name_of<'p>(&self, file: &'p ProjectFile) -> Vec<&'p str> {
        let folders = file.path.ancestors().skip(1);
        let packages = folders.take_while(|folder| self.is_package_folder(folder));
        let mut parts: Vec<_> =
            packages.filter_map(|folder| folder.file_name()?.to_str()).collect();
        parts.reverse();
        if !file.is_package() {
            parts.push(file.short_name());
        }
        parts
    }

    /// The module that `import name` gives in `file`.
    ///
    /// Any folder above the file that is no package may be on `sys.path`, and so may `src`.
    pub(in crate::semantic) fn top_module(&self, file: &ProjectFile, name: &str) -> Found<'_> {
        if is_preloaded(name) {
            return Found::Outside;
        }
        let mut folders = Vec::new();
        for folder in file.path.ancestors().skip(1) {
            if self.is_package_folder(folder) {
                continue;
            }
            folders.push(folder.to_owned());
            if self.root.starts_with(folder) {
                break;
            }
        }
        let sources = self.root.join("src");
        if self.has(&self.root, "src", Entry::Folder) && !folders.contains(&sources) {
            folders.push(sources);
        }
        let is_standard = is_standard(name);
        // CPython's own library may be the project.
        folders.retain(|folder| !(is_standard && self.has(folder, "genericpath.py", Entry::File)));
        let found = folders.iter().filter_map(|folder| self.module_in(folder, name));
        let (namespaces, modules): (Vec<_>, Vec<_>) =
            found.partition(|module| self.is_namespace(module));
        match (&modules[..], &namespaces[..]) {
            ([], _) if is_standard => Found::Outside,
            (_, _) if is_standard => Found::Ambiguous,
            ([], []) => Found::Outside,
            ([only], _) | ([], [only]) => Found::InProject(only),
            _ => Found::Ambiguous,
        }
    }
}
