//! Finds the file behind a module's name, as Python's import system would.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::{Entry, FileStore, ProjectFile};
use crate::semantic::library::{is_preloaded, is_standard};

const INIT: &str = "__init__.py";

/// Where a top-level module is.
pub(in crate::semantic) enum Found<'p> {
    InProject(&'p ProjectFile),
    Outside,
    /// That depends on how the program is started.
    Ambiguous,
}

/// Where a top-level module is, as far as `sys.path` is concerned.
#[derive(Clone, Copy, PartialEq)]
pub enum Whereabouts {
    /// In a folder above the importing file, or in `src`.
    InProject,
    /// In another folder of the project, where only a change to `sys.path` leads.
    OffThePath,
    Outside,
}

/// What can be imported from one folder.
pub(super) struct Folder {
    path: PathBuf,
    /// Its `.py` files, without the extension.
    scripts: FxHashSet<String>,
    folders: FxHashSet<String>,
}

impl Folder {
    fn is_package(&self) -> bool {
        self.scripts.contains("__init__")
    }
}

/// The last part of the name of the module at `path`, and whether that is a package.
pub(super) fn short_name_of(path: &Path) -> (String, bool) {
    let is_package = path.file_stem().is_some_and(|stem| stem == "__init__");
    let named = if is_package { path.parent() } else { Some(path) };
    let name = named.and_then(Path::file_stem).and_then(OsStr::to_str).unwrap_or_default();
    (name.to_owned(), is_package)
}

impl ProjectFile {
    pub(in crate::semantic) fn is_package(&self) -> bool {
        self.is_package
    }

    /// The path without its extension, or a package's folder.
    fn module_path(&self) -> PathBuf {
        match self.path.parent() {
            Some(folder) if self.is_package() => folder.to_owned(),
            _ => self.path.with_extension(""),
        }
    }

    /// The last part of the module's name.
    pub(in crate::semantic) fn short_name(&self) -> &str {
        &self.short_name
    }

    /// Each name that some `sys.path` would give this module: `c`, `b.c`, `a.b.c` and so on.
    pub(in crate::semantic) fn dotted_names(&self) -> Vec<String> {
        let mut names = vec![self.short_name.clone()];
        for folder in self.module_path().iter().rev().skip(1).map_while(OsStr::to_str) {
            names.push(format!("{folder}.{}", names[names.len() - 1]));
        }
        names
    }
}

impl FileStore {
    fn folder(&self, path: &Path) -> &Arc<Folder> {
        if let Some(folder) = self.folders.get(path.as_os_str()) {
            return folder;
        }
        let (mut scripts, mut folders) = (FxHashSet::default(), FxHashSet::default());
        for (name, entry) in self.files.list(path) {
            let Some(name) = name.to_str() else { continue };
            match entry {
                Entry::Folder => folders.extend([name.to_owned()]),
                Entry::File => scripts.extend(name.strip_suffix(".py").map(str::to_owned)),
            }
        }
        let folder = Folder { path: path.to_owned(), scripts, folders };
        self.folders.insert(path.into(), Box::new(Arc::new(folder)))
    }

    fn folder_of<'p>(&self, file: &'p ProjectFile) -> Option<&'p Folder> {
        file.folder.get_or_init(|| Some(self.folder(file.path.parent()?).clone())).as_deref()
    }

    /// Whether this stands for a folder that has no `__init__.py`.
    pub(in crate::semantic) fn is_namespace(&self, module: &ProjectFile) -> bool {
        module.is_package
            && module.path.as_os_str().as_encoded_bytes().ends_with(INIT.as_bytes())
            && self.folder_of(module).is_some_and(|folder| !folder.is_package())
    }

    /// A package wins over a file of the same name, and a file over a bare folder.
    fn module_in(&self, folder: &Folder, name: &str) -> Option<&ProjectFile> {
        let file_in_folder = |parts: &[&str]| {
            let length = folder.path.as_os_str().len() + name.len() + INIT.len() + 2;
            let mut path = PathBuf::with_capacity(length);
            path.push(&folder.path);
            path.extend(parts);
            self.file(&path)
        };
        let has_file = folder.scripts.contains(name);
        if folder.folders.contains(name) {
            let package = file_in_folder(&[name, INIT]);
            if !has_file || !self.is_namespace(package) {
                return Some(package);
            }
        }
        has_file.then(|| file_in_folder(&[&[name, ".py"].concat()]))
    }

    pub(in crate::semantic) fn submodule(
        &self,
        package: &ProjectFile,
        name: &str,
    ) -> Option<&ProjectFile> {
        if !package.is_package() {
            return None;
        }
        self.module_in(self.folder_of(package)?, name)
    }

    /// What a dotted name means in a file of a package, if that file is run as a script.
    pub(in crate::semantic) fn sibling(
        &self,
        file: &ProjectFile,
        parts: &[&str],
    ) -> Option<&ProjectFile> {
        let (top, rest) = parts.split_first()?;
        let top = self.module_in(self.folder_of(file)?, top)?;
        rest.iter().try_fold(top, |package, part| self.submodule(package, part))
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
        let packages = folders.take_while(|folder| self.folder(folder).is_package());
        let mut parts: Vec<_> =
            packages.filter_map(|folder| folder.file_name()?.to_str()).collect();
        parts.reverse();
        if !file.is_package() {
            parts.push(file.short_name());
        }
        parts
    }

    fn import_roots<'p>(&self, file: &'p ProjectFile) -> &'p [Arc<Folder>] {
        file.import_roots.get_or_init(|| self.find_import_roots(file))
    }

    /// Any folder above a file that is no package may be on `sys.path`, and so may `src`.
    fn find_import_roots(&self, file: &ProjectFile) -> Vec<Arc<Folder>> {
        let (mut roots, top) = (Vec::new(), self.files.root_of(&file.path));
        for folder in file.path.ancestors().skip(1).map(|path| self.folder(path)) {
            if folder.is_package() {
                continue;
            }
            roots.push(folder.clone());
            if top.starts_with(&folder.path) {
                break;
            }
        }
        if self.folder(top).folders.contains("src") {
            let sources = self.folder(&top.join("src"));
            if !roots.iter().any(|root| Arc::ptr_eq(root, sources)) {
                roots.push(sources.clone());
            }
        }
        roots
    }

    pub(super) fn is_package_folder(&self, path: &Path) -> bool {
        self.folder(path).is_package()
    }

    /// Whether the folder that holds a script, or a module's outermost package, has `name` too.
    pub(in crate::semantic) fn is_beside(&self, file: &ProjectFile, name: &str) -> bool {
        let nearest = self.import_roots(file).first();
        let module = nearest.and_then(|folder| self.module_in(folder, name));
        module.is_some_and(|module| !self.is_namespace(module))
    }

    pub(in crate::semantic) fn whereabouts(&self, file: &ProjectFile, name: &str) -> Whereabouts {
        match self.top_module(file, name) {
            Found::InProject(_) | Found::Ambiguous => Whereabouts::InProject,
            Found::Outside if !is_standard(name) && self.has_module_called(name) => {
                Whereabouts::OffThePath
            }
            Found::Outside => Whereabouts::Outside,
        }
    }

    /// The module that `import name` gives in `file`.
    pub(in crate::semantic) fn top_module(&self, file: &ProjectFile, name: &str) -> Found<'_> {
        if is_preloaded(name) {
            return Found::Outside;
        }
        let is_standard = is_standard(name);
        let roots = self.import_roots(file).iter();
        // CPython's own library may be the project.
        let roots = roots.filter(|root| !(is_standard && root.scripts.contains("genericpath")));
        let found = roots.filter_map(|root| self.module_in(root, name));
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
