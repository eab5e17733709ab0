//! `--force-exclude`: a named path is left out if a walk would not have reached it.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;

use super::ignore_rules::{IgnoreRules, Purpose};
use super::listing::is_foreign;
use crate::config::Resolver;

pub struct ForcedExclusions<'a> {
    cwd: &'a Path,
    resolver: &'a Resolver,
    /// By folder. A hook names thousands of files in the same few.
    ignore_rules: FxHashMap<PathBuf, IgnoreRules>,
}

impl<'a> ForcedExclusions<'a> {
    pub fn new(cwd: &'a Path, resolver: &'a Resolver) -> Self {
        Self { cwd, resolver, ignore_rules: FxHashMap::default() }
    }

    /// Takes a walk's steps down to `path`. Like a walk, it never needs the settings inside an
    /// excluded folder, which may be a template or another project's.
    pub fn excludes(&mut self, path: &Path, is_folder: bool) -> bool {
        let own_folder = if is_folder { path } else { path.parent().unwrap_or(path) };
        let is_forced_inside = self.is_forced_in(own_folder);
        let start = self.start_for(path);
        if self.is_start_excluded(start, is_forced_inside) {
            return true;
        }
        let steps: Vec<_> = path.ancestors().take_while(|step| *step != start).collect();
        steps.into_iter().rev().any(|step| {
            let Some(folder) = step.parent() else { return false };
            let is_forced = is_forced_inside || self.is_forced_in(folder);
            is_forced && self.skips(folder, step, is_folder || step != path)
        })
    }

    /// Where the walk would start: the working directory, or for a path outside it, the path's
    /// repository or else the folder that the two share.
    fn start_for<'p>(&self, path: &'p Path) -> &'p Path {
        let is_inside = path.starts_with(self.cwd);
        let is_start = |folder: &&Path| {
            self.cwd.starts_with(folder) || (!is_inside && folder.join(".git").exists())
        };
        path.ancestors().find(is_start).unwrap_or(path)
    }

    fn is_forced_in(&self, folder: &Path) -> bool {
        let settings = self.resolver.settings_in(folder);
        settings.is_ok_and(|settings| settings.is_on(|layer| layer.force_exclude))
    }

    /// The working directory may itself lie in a folder that the settings exclude.
    fn is_start_excluded(&self, start: &Path, is_forced_inside: bool) -> bool {
        let Ok(settings) = self.resolver.settings_in(start) else { return false };
        (is_forced_inside || self.is_forced_in(start)) && settings.excludes_within(start)
    }

    /// Whether a walk of `folder` passes over its entry `path`.
    fn skips(&mut self, folder: &Path, path: &Path, is_folder: bool) -> bool {
        self.resolver.settings_in(folder).is_ok_and(|settings| settings.excludes(path))
            || (is_folder && is_foreign(path))
            || !self.is_admitted(folder, path, is_folder)
    }

    fn is_admitted(&mut self, folder: &Path, path: &Path, is_folder: bool) -> bool {
        let at_start = || IgnoreRules::above(folder, Purpose::Check).enter_unlisted(folder);
        if !self.ignore_rules.contains_key(folder) {
            self.ignore_rules.insert(folder.to_owned(), at_start());
        }
        let rules = &self.ignore_rules[folder];
        if !is_folder {
            return rules.admits_file(path);
        }
        let Some(inner) = rules.for_subfolder(path) else { return false };
        if !self.ignore_rules.contains_key(path) {
            self.ignore_rules.insert(path.to_owned(), inner.enter_unlisted(path));
        }
        true
    }
}
