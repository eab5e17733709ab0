//! What .gitignore and .ignore files leave out, as seen from one folder. As in git, a .gitignore
//! does not apply to a file that is tracked.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use ignore::gitignore::{Gitignore, GitignoreBuilder, gitconfig_excludes_path};

use super::git::{Repository, read_text};
use super::project::is_left_out_of_dotfiles;

/// The names in a folder that [`IgnoreRules::enter`] asks about.
pub const MARKERS: [&str; 4] = [".git", ".jj", ".gitignore", ".ignore"];

/// What a walk is for.
#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    Check,
    /// For the analysis, to which a file too many does no harm and a file too few does.
    Search,
}

/// Each list runs from the weakest file to the strongest.
#[derive(Clone)]
pub struct IgnoreRules {
    purpose: Purpose,
    git: Vec<Arc<Gitignore>>,
    /// From .ignore files, which beat all of git's.
    general: Vec<Arc<Gitignore>>,
    repository: Option<Arc<Repository>>,
    /// The folder is only entered for the files that git tracks.
    takes_only_tracked: bool,
}

impl IgnoreRules {
    /// The rules that the folders above `folder` pass down to it.
    pub fn above(folder: &Path, purpose: Purpose) -> Self {
        let git = Vec::from_iter(user_rules(folder));
        let rules =
            Self { purpose, git, general: Vec::new(), repository: None, takes_only_tracked: false };
        let mut outer: Vec<_> = folder.ancestors().skip(1).collect();
        outer.retain(|outer| !is_left_out_of_dotfiles(folder, outer));
        outer.iter().rev().fold(rules, |rules, outer| rules.enter_unlisted(outer))
    }

    /// The rules for the entries of `folder`. `has` says whether it holds one of the [`MARKERS`].
    pub fn enter(mut self, folder: &Path, has: impl Fn(&str) -> bool) -> Self {
        // A .gitignore above a repository does not count in it. Outside one, all of them do.
        if has(".git") || has(".jj") {
            let repository = Repository::at(folder);
            self.git = Vec::from_iter(match repository.excludes_file() {
                Some(own) => load(own, folder),
                None => user_rules(folder),
            });
            self.git.extend(load(&repository.shared_folder().join("info/exclude"), folder));
            self.repository = Some(repository);
            self.takes_only_tracked = false;
        }
        if has(".gitignore") {
            self.git.extend(load(&folder.join(".gitignore"), folder));
        }
        if has(".ignore") {
            self.general.extend(load(&folder.join(".ignore"), folder));
        }
        self
    }

    pub fn enter_unlisted(self, folder: &Path) -> Self {
        self.enter(folder, |name| folder.join(name).exists())
    }

    pub fn admits_file(&self, path: &Path) -> bool {
        match last_word(&self.general, path, false) {
            Some(is_ignored) => !is_ignored,
            None => !self.git_ignores(path, false) || self.may_be_tracked(path),
        }
    }

    /// The rules to enter a subfolder with, or `None` if it is left out.
    pub fn for_subfolder(&self, path: &Path) -> Option<Self> {
        match last_word(&self.general, path, true) {
            Some(true) => None,
            None if self.git_ignores(path, true) => self.for_tracked_files_in(path),
            _ => Some(Self { takes_only_tracked: false, ..self.clone() }),
        }
    }

    /// Likewise for a subfolder that counts as ignored.
    pub fn for_tracked_files_in(&self, path: &Path) -> Option<Self> {
        let is_hidden = last_word(&self.general, path, true) == Some(true);
        (!is_hidden && self.may_be_tracked(path))
            .then(|| Self { takes_only_tracked: true, ..self.clone() })
    }

    fn git_ignores(&self, path: &Path, is_folder: bool) -> bool {
        self.takes_only_tracked || last_word(&self.git, path, is_folder) == Some(true)
    }

    fn may_be_tracked(&self, path: &Path) -> bool {
        let if_unknown = self.purpose == Purpose::Search;
        let Some(repository) = &self.repository else { return false };
        repository.tracks(path).unwrap_or(if_unknown)
    }
}

/// Whether the strongest of `files` that has a pattern for `path` ignores it.
fn last_word(files: &[Arc<Gitignore>], path: &Path, is_folder: bool) -> Option<bool> {
    let mut verdicts = files.iter().rev().map(|rules| rules.matched(path, is_folder));
    verdicts.find(|verdict| !verdict.is_none()).map(|verdict| verdict.is_ignore())
}

/// The file that `core.excludesFile` names in the user's own settings.
fn user_rules(root: &Path) -> Option<Arc<Gitignore>> {
    static PATH: OnceLock<Option<PathBuf>> = OnceLock::new();
    load(PATH.get_or_init(gitconfig_excludes_path).as_ref()?, root)
}

fn load(path: &Path, root: &Path) -> Option<Arc<Gitignore>> {
    let mut builder = GitignoreBuilder::new(root);
    for line in read_text(path)?.trim_start_matches('\u{feff}').lines() {
        // A bad pattern is git's to complain about.
        _ = builder.add_line(None, &with_literal_braces(line));
    }
    let rules = builder.build().ok()?;
    (!rules.is_empty()).then(|| Arc::new(rules))
}

/// To git, `{{cookiecutter.name}}` is just a name. Our matcher would read alternatives in it.
fn with_literal_braces(pattern: &str) -> String {
    let mut escaped = String::with_capacity(pattern.len());
    let (mut follows_backslash, mut is_in_class) = (false, false);
    for c in pattern.chars() {
        match c {
            _ if follows_backslash => {}
            '[' => is_in_class = true,
            ']' => is_in_class = false,
            '{' | '}' if !is_in_class => escaped.push('\\'),
            _ => {}
        }
        follows_backslash = c == '\\' && !follows_backslash;
        escaped.push(c);
    }
    escaped
}
