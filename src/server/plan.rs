//! The settings and the baseline of each open file.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use crate::config::{Error, Request, Resolver, Sources, check_rule_names};
use crate::files::{self, Baseline, Target};
use crate::syntax::Parsing;
use crate::system::{path_text, relative};

/// How the server was started.
pub struct Invocation<'a> {
    pub cwd: &'a Path,
    /// What its flags say about settings.
    pub flags: &'a dyn Fn() -> Result<Request, Error>,
    pub parsing: Parsing,
}

/// How a file is checked.
pub struct Plan {
    pub target: Target,
    pub baseline: Option<Rc<Baseline>>,
}

/// Reads each settings file and baseline once, however many buffers it concerns.
pub struct Planner<'a> {
    invocation: &'a Invocation<'a>,
    /// By the folder to work from.
    resolvers: BTreeMap<PathBuf, Resolver>,
    baselines: BTreeMap<PathBuf, Rc<Baseline>>,
    /// The settings files and baselines that it has tried to read.
    pub named_files: BTreeSet<PathBuf>,
}

impl<'a> Planner<'a> {
    pub fn new(invocation: &'a Invocation<'a>) -> Self {
        let (resolvers, baselines, named_files) = Default::default();
        Self { invocation, resolvers, baselines, named_files }
    }

    /// `None` if the file is excluded.
    pub fn plan(&mut self, cwd: &Path, path: &Path) -> Result<Option<Plan>, Error> {
        let resolver = self.resolver(cwd)?;
        if files::is_force_excluded(path, cwd, resolver) {
            return Ok(None);
        }
        let settings = resolver.settings_in(path.parent().unwrap_or(cwd))?;
        self.named_files.extend(settings.origin.clone());
        check_rule_names(&[&settings])?;
        let baseline = settings.baseline().map(|path| self.baseline(cwd, path)).transpose()?;
        Ok(Some(Plan { target: Target::of_text(path.to_owned(), settings), baseline }))
    }

    fn resolver(&mut self, cwd: &Path) -> Result<&Resolver, Error> {
        if !self.resolvers.contains_key(cwd) {
            let mut request = (self.invocation.flags)()?;
            if let Sources::Only(file) = &request.sources {
                self.named_files.insert(file.clone());
            }
            // Opening a file is not asking to have it checked.
            request.flags.force_exclude.get_or_insert(true);
            self.resolvers.insert(cwd.to_owned(), Resolver::new(cwd, request)?);
        }
        Ok(&self.resolvers[cwd])
    }

    fn baseline(&mut self, cwd: &Path, path: &Path) -> Result<Rc<Baseline>, Error> {
        if !self.baselines.contains_key(path) {
            self.named_files.insert(path.to_owned());
            let complain = |cause| Error(format!("{}: {cause}", path_text(relative(path, cwd))));
            self.baselines.insert(path.to_owned(), Baseline::load(path).map_err(complain)?.into());
        }
        Ok(self.baselines[path].clone())
    }
}
