//! Finds the settings for each folder. Our nearest file wins whole, and inherits nothing.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rustc_hash::FxHashMap;

use super::document::{Document, shown};
use super::file::Reader;
use super::presence::{Presence, SettingsFile};
use super::project_rules::CompiledRules;
use super::tools::{RuffReader, Tools};
use super::{Error, Options, Settings};

/// Which of our settings files to read.
pub enum Sources {
    Nearest,
    Only(PathBuf),
    /// Nor any other tool's.
    None,
}

/// What the command line says about settings.
pub struct Request {
    pub flags: Options,
    /// The text of each `--config KEY=VALUE`.
    pub overrides: Vec<String>,
    pub sources: Sources,
    pub is_review: bool,
}

/// One of our settings files.
#[derive(Clone)]
pub(super) struct OwnFile {
    pub path: PathBuf,
    /// What its patterns start from.
    pub base: PathBuf,
    pub options: Arc<Options>,
}

#[derive(Clone)]
struct Folder {
    tools: Arc<Tools>,
    /// A mistake in our file does not concern a folder inside that has a file of its own.
    settings: Result<Arc<Settings>, Error>,
}

pub struct Resolver {
    cwd: PathBuf,
    sources: Sources,
    is_review: bool,
    /// Each `--config KEY=VALUE`, then the flags.
    ordered: Vec<Arc<Options>>,
    compiled: CompiledRules,
    ruff: RuffReader,
    /// What lies outside the outermost folder: the defaults, or the file that `--config` names.
    outside: Folder,
    folders: Mutex<FxHashMap<PathBuf, Folder>>,
}

impl Resolver {
    pub fn new(cwd: &Path, request: Request) -> Result<Self, Error> {
        let Request { flags, overrides, sources, is_review } = request;
        let compiled = CompiledRules::default();
        let mut ordered = Vec::new();
        for text in &overrides {
            ordered.push(Arc::new(read_override(text, cwd, &compiled)?));
        }
        ordered.push(Arc::new(flags));
        let (own, tools) = match &sources {
            Sources::Only(path) => read_named_file(path, cwd, &compiled)?,
            Sources::Nearest | Sources::None => (None, Tools::default()),
        };
        let tools = Arc::new(tools);
        let settings = Settings::new(own, &ordered, tools.clone(), is_review);
        let outside = Folder { tools, settings: Ok(Arc::new(settings)) };
        let ruff = RuffReader::new(cwd);
        let (cwd, folders) = (cwd.to_owned(), Mutex::default());
        Ok(Self { cwd, sources, is_review, ordered, compiled, ruff, outside, folders })
    }

    /// `folder` is absolute.
    pub fn settings_in(&self, folder: &Path) -> Result<Arc<Settings>, Error> {
        self.resolve(folder, None).settings
    }

    /// Like [`Self::settings_in`], for a folder whose files are known.
    pub fn settings_in_listed(
        &self,
        folder: &Path,
        present: Presence,
    ) -> Result<Arc<Settings>, Error> {
        self.resolve(folder, Some(present)).settings
    }

    /// The settings for a file, or for the files in a folder.
    pub fn settings_for(&self, path: &Path) -> Result<Arc<Settings>, Error> {
        self.settings_in(if path.is_dir() { path } else { path.parent().unwrap_or(path) })
    }

    fn known(&self) -> MutexGuard<'_, FxHashMap<PathBuf, Folder>> {
        self.folders.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn resolve(&self, folder: &Path, present: Option<Presence>) -> Folder {
        if matches!(self.sources, Sources::None) {
            return self.outside.clone();
        }
        if let Some(found) = self.known().get(folder) {
            return found.clone();
        }
        let outer = match folder.parent() {
            Some(parent) => self.resolve(parent, None),
            None => self.outside.clone(),
        };
        let present = present.unwrap_or_else(|| Presence::probe(folder));
        let found = if present.is_empty() { outer } else { self.read(folder, present, outer) };
        self.known().entry(folder.to_owned()).or_insert(found).clone()
    }

    /// Reads the files of one folder, and lays them over what applies around it.
    fn read(&self, folder: &Path, present: Presence, outer: Folder) -> Folder {
        let wants_own = matches!(self.sources, Sources::Nearest);
        let mut tools = Tools::default();
        let mut own = Ok(None);
        if wants_own && present.has(SettingsFile::Pathfix) {
            own = self.read_pathfix_toml(folder);
        }
        if present.has(SettingsFile::Pyproject) {
            let is_wanted = wants_own && matches!(own, Ok(None));
            let found = self.read_pyproject(folder, is_wanted, &mut tools);
            if is_wanted {
                own = found;
            }
        }
        tools.read_folder(folder, present, &self.cwd, &self.ruff);
        let tools = Arc::new(tools.inside(&outer.tools));
        let nearest = match own {
            Ok(None) => outer.settings.map(|settings| settings.own_file().cloned()),
            found => found,
        };
        let settle = |own| Settings::new(own, &self.ordered, tools.clone(), self.is_review);
        let settings = nearest.map(settle).map(Arc::new);
        Folder { tools, settings }
    }

    fn read_pathfix_toml(&self, folder: &Path) -> Result<Option<OwnFile>, Error> {
        let Some(file) = open(&folder.join(SettingsFile::Pathfix.name()), &self.cwd)? else {
            return Ok(None);
        };
        let reader = Reader { file: &file, base: folder, compiled: &self.compiled };
        Ok(reader.read_file(&file.parse()?)?.map(|options| OwnFile::new(&reader, options)))
    }

    fn read_pyproject(
        &self,
        folder: &Path,
        wants_own: bool,
        tools: &mut Tools,
    ) -> Result<Option<OwnFile>, Error> {
        let path = folder.join(SettingsFile::Pyproject.name());
        let opened = open(&path, &self.cwd);
        let Some(file) = opened.inspect_err(|_| tools.note_unreadable(&shown(&path, &self.cwd)))?
        else {
            return Ok(None);
        };
        let document = match file.parse() {
            Ok(document) => document,
            Err(error) => {
                tools.read_broken_pyproject(&file);
                // A template or a test's fixture that says nothing to us is not ours to report.
                let concerns_us = file.mentions("pathfix") || self.cwd.starts_with(folder);
                return if concerns_us { Err(error) } else { Ok(None) };
            }
        };
        tools.read_pyproject(&file, &document, &self.ruff);
        if !wants_own {
            return Ok(None);
        }
        let reader = Reader { file: &file, base: folder, compiled: &self.compiled };
        Ok(reader.read_file(&document)?.map(|options| OwnFile::new(&reader, options)))
    }
}

impl OwnFile {
    fn new(reader: &Reader, options: Options) -> Self {
        let (path, base) = (reader.file.path.clone(), reader.base.to_owned());
        Self { path, base, options: Arc::new(options) }
    }
}

fn open(path: &Path, cwd: &Path) -> Result<Option<Document>, Error> {
    Document::read(path, cwd).map_err(|error| Error(format!("{}: {error}", shown(path, cwd))))
}

/// The file of `--config FILE`. As in ruff, its paths start from the working directory.
fn read_named_file(
    path: &Path,
    cwd: &Path,
    compiled: &CompiledRules,
) -> Result<(Option<OwnFile>, Tools), Error> {
    let Some(file) = open(path, cwd)? else {
        return Err(Error(format!("{}: no such settings file", shown(path, cwd))));
    };
    let document = file.parse()?;
    let reader = Reader { file: &file, base: cwd, compiled };
    let own = OwnFile::new(&reader, reader.read_file(&document)?.unwrap_or_default());
    let mut tools = Tools::default();
    tools.read_pyproject(&file, &document, &RuffReader::new(cwd));
    Ok((Some(own), tools.inside(&Tools::default())))
}

fn read_override(text: &str, cwd: &Path, compiled: &CompiledRules) -> Result<Options, Error> {
    let file = Document::inline(text);
    let table = file.parse().map_err(|Error(message)| {
        let example = r#"--config 'target-version = "py39"'"#;
        Error(format!("{message} (give a file, or TOML as in {example})"))
    })?;
    Reader { file: &file, base: cwd, compiled }.read_override(&table)
}
