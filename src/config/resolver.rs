//! Finds the settings for each folder. The nearest file wins whole; nothing is inherited from one further up.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use rustc_hash::FxHashMap;

use super::file::File;
use super::neighbours::Neighbours;
use super::{Error, Options, Settings};

/// Which settings files to read.
pub enum Sources {
    Nearest,
    Only(PathBuf),
    None,
}

#[derive(Clone)]
struct Folder {
    file: Arc<Options>,
    neighbours: Neighbours,
    settings: Arc<Settings>,
}

pub struct Resolver {
    cwd: PathBuf,
    flags: Arc<Options>,
    sources: Sources,
    is_review: bool,
    /// What applies where no file does, or everywhere if the file was named.
    fallback: Folder,
    folders: Mutex<FxHashMap<PathBuf, Result<Folder, Error>>>,
}

impl Resolver {
    pub fn new(
        cwd: &Path,
        flags: Options,
        sources: Sources,
        is_review: bool,
    ) -> Result<Self, Error> {
        let (flags, file) = (Arc::new(flags), Arc::<Options>::default());
        let settings = Arc::new(Settings::new(
            flags.clone(),
            file.clone(),
            None,
            Neighbours::default(),
            is_review,
        ));
        let fallback = Folder { file, neighbours: Neighbours::default(), settings };
        let mut resolver = Self {
            cwd: cwd.to_owned(),
            flags,
            sources,
            is_review,
            fallback,
            folders: Mutex::default(),
        };
        if let Sources::Only(path) = &resolver.sources {
            let missing =
                || Error(format!("{}: no such settings file", resolver.shown(path).display()));
            let (options, neighbours) = resolver.read(path, true)?.ok_or_else(missing)?;
            resolver.fallback = resolver.folder(
                Arc::new(options.unwrap_or_default()),
                Some(path.clone()),
                neighbours,
            );
        }
        Ok(resolver)
    }

    /// `folder` is absolute.
    pub fn settings_in(&self, folder: &Path) -> Result<Arc<Settings>, Error> {
        self.resolve(folder).map(|folder| folder.settings)
    }

    /// The settings for a file, or for the files in a folder.
    pub fn settings_for(&self, path: &Path) -> Result<Arc<Settings>, Error> {
        self.settings_in(path.parent().filter(|_| !path.is_dir()).unwrap_or(path))
    }

    fn folder(
        &self,
        file: Arc<Options>,
        origin: Option<PathBuf>,
        neighbours: Neighbours,
    ) -> Folder {
        let settings = Arc::new(Settings::new(
            self.flags.clone(),
            file.clone(),
            origin,
            neighbours,
            self.is_review,
        ));
        Folder { file, neighbours, settings }
    }

    fn resolve(&self, folder: &Path) -> Result<Folder, Error> {
        let known = || self.folders.lock().unwrap_or_else(PoisonError::into_inner);
        if matches!(self.sources, Sources::None) {
            return Ok(self.fallback.clone());
        } else if let Some(found) = known().get(folder) {
            return found.clone();
        }
        let found = self.discover(folder);
        known().entry(folder.to_owned()).or_insert(found).clone()
    }

    fn discover(&self, folder: &Path) -> Result<Folder, Error> {
        let (mut own, mut neighbours) = (None, Neighbours::default());
        for name in ["pathfix.toml", ".ruff.toml", "ruff.toml", "pyproject.toml"] {
            let path = folder.join(name);
            let wants_options = own.is_none()
                && matches!(self.sources, Sources::Nearest)
                && !name.ends_with("ruff.toml");
            if let Some((options, more)) = self.read(&path, wants_options)? {
                own = own.or(options.map(|options| (Arc::new(options), path)));
                neighbours = neighbours.or(more);
            }
        }
        let outer = folder
            .parent()
            .map_or_else(|| Ok(self.fallback.clone()), |parent| self.resolve(parent));
        match own {
            // A mistake in a file that this one overrides does not concern this folder.
            Some((file, path)) => Ok(self.folder(
                file,
                Some(path),
                neighbours.or(outer.map(|outer| outer.neighbours).unwrap_or_default()),
            )),
            None if neighbours == Neighbours::default() => outer,
            None => outer.map(|outer| {
                self.folder(
                    outer.file,
                    outer.settings.origin.clone(),
                    neighbours.or(outer.neighbours),
                )
            }),
        }
    }

    fn shown<'p>(&self, path: &'p Path) -> &'p Path {
        path.strip_prefix(&self.cwd).unwrap_or(path)
    }

    /// `None` if there is no such file. Faults in a file that says nothing to us are not ours to report.
    fn read(
        &self,
        path: &Path,
        wants_options: bool,
    ) -> Result<Option<(Option<Options>, Neighbours)>, Error> {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let is_our_own = wants_options && name != "pyproject.toml";
        let bytes = match path.metadata().and_then(|metadata| {
            metadata.is_file().then(|| std::fs::read(path)).ok_or(ErrorKind::NotFound)?
        }) {
            Ok(bytes) => bytes,
            Err(error)
                if !wants_options || !path.exists() || error.kind() == ErrorKind::NotFound =>
            {
                return Ok(None);
            }
            Err(error) => return Err(Error(format!("{}: {error}", self.shown(path).display()))),
        };
        let text = String::from_utf8_lossy(&bytes);
        // As in ruff, paths in a file named by `--config` start from the working directory.
        let base = path
            .parent()
            .filter(|_| !matches!(self.sources, Sources::Only(_)))
            .unwrap_or(&self.cwd);
        let file =
            File { base, shown: self.shown(path), text: text.trim_start_matches('\u{feff}') };
        let document = match file.parse() {
            Ok(document) => document,
            Err(error)
                if is_our_own
                    || (wants_options
                        && (text.contains("pathfix")
                            || self.cwd.starts_with(path.parent().unwrap_or(path)))) =>
            {
                return Err(error);
            }
            Err(_) => return Ok(None),
        };
        let neighbours = if name.ends_with("ruff.toml") {
            Neighbours::of_ruff(&document)
        } else {
            Neighbours::of_pyproject(&document)
        };
        Ok(Some((
            if wants_options { file.options(&document, is_our_own)? } else { None },
            neighbours,
        )))
    }
}
