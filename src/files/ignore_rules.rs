//! What .gitignore and .ignore files leave out, as seen from one folder.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use ignore::gitignore::{Gitignore, GitignoreBuilder, gitconfig_excludes_path};

/// The names in a folder that [`IgnoreRules::enter`] asks about.
pub const MARKERS: [&str; 4] = [".git", ".jj", ".gitignore", ".ignore"];

/// Each list runs from the weakest file to the strongest.
#[derive(Clone, Default)]
pub struct IgnoreRules {
    git: Vec<Arc<Gitignore>>,
    /// From .ignore files, which beat all of git's.
    general: Vec<Arc<Gitignore>>,
}

impl IgnoreRules {
    /// The rules that the folders above `folder` pass down to it.
    pub fn above(folder: &Path) -> Self {
        let outer: Vec<_> = folder.ancestors().skip(1).collect();
        let mut rules = Self::default();
        rules.git.extend(user_rules(folder));
        outer.iter().rev().fold(rules, |rules, outer| rules.enter_unlisted(outer))
    }

    /// The rules for the entries of `folder`. `has` says whether it holds one of the [`MARKERS`].
    pub fn enter(mut self, folder: &Path, has: impl Fn(&str) -> bool) -> Self {
        // A .gitignore above a repository does not count in it. Outside one, all of them do.
        if has(".git") || has(".jj") {
            self.git.clear();
            self.git.extend(user_rules(folder));
            self.git.extend(load(&git_folder(folder).join("info/exclude"), folder));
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

    pub fn ignores(&self, path: &Path, is_folder: bool) -> bool {
        let strongest_first = self.git.iter().chain(&self.general).rev();
        let mut verdicts = strongest_first.map(|rules| rules.matched(path, is_folder));
        verdicts.find(|verdict| !verdict.is_none()).is_some_and(|verdict| verdict.is_ignore())
    }
}

/// The file that git's `core.excludesFile` names.
fn user_rules(root: &Path) -> Option<Arc<Gitignore>> {
    static PATH: OnceLock<Option<PathBuf>> = OnceLock::new();
    load(PATH.get_or_init(gitconfig_excludes_path).as_ref()?, root)
}

/// In a worktree or a submodule, `.git` is a file that points to the real folder.
fn git_folder(root: &Path) -> PathBuf {
    let dot_git = root.join(".git");
    let Some(pointer) = read_text(&dot_git) else {
        return dot_git;
    };
    let own = root.join(pointer.trim_start_matches("gitdir:").trim());
    match read_text(&own.join("commondir")) {
        Some(shared) => own.join(shared.trim()),
        None => own,
    }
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

fn read_text(path: &Path) -> Option<String> {
    if !path.is_file() {
        return None;
    }
    Some(String::from_utf8_lossy(&std::fs::read(path).ok()?).into_owned())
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
