//! The note for findings in code that the project probably does not want changed.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::Settings;
use super::document::shown;

/// What to add to one settings file.
#[derive(Default)]
struct Advice {
    reasons: BTreeSet<&'static str>,
    /// The file's own `extend-exclude`, which the pasted line replaces.
    existing: Vec<String>,
    patterns: BTreeSet<String>,
}

/// One note for each settings file that could exclude some of `files`, which have findings.
pub fn advise_exclusions<'a>(
    files: impl IntoIterator<Item = (&'a Path, &'a Settings)>,
    cwd: &'a Path,
) -> Vec<String> {
    let mut by_file: BTreeMap<PathBuf, Advice> = BTreeMap::new();
    let mut new_places = BTreeMap::new();
    for (path, settings) in files {
        let (settings_file, home) = match settings.own_file() {
            Some(file) => (file.path.clone(), file.base.as_path()),
            None => {
                let Some(root) = root_of(path, settings, cwd) else { continue };
                new_places.entry(root).or_insert_with(|| place_for_settings(root)).clone()
            }
        };
        let Some(unowned) = settings.tools.unowned(path, home) else { continue };
        // The user has excluded this file already, and named it nonetheless.
        if settings.excludes_within(path) {
            continue;
        }
        let advice = by_file.entry(settings_file).or_default();
        let existing = settings.own_file().and_then(|file| file.options.extend_exclude.as_ref());
        advice.existing = existing.map(|globs| globs.patterns.clone()).unwrap_or_default();
        advice.reasons.insert(unowned.reason);
        advice.patterns.insert(unowned.pattern);
    }
    by_file.into_iter().map(|(file, advice)| advice.words(&file, cwd)).collect()
}

/// The top of the project around `path`. The nearest pyproject.toml may be a vendored package's.
fn root_of<'a>(path: &'a Path, settings: &'a Settings, cwd: &'a Path) -> Option<&'a Path> {
    if path.starts_with(cwd) {
        return Some(cwd);
    }
    let repository = || path.ancestors().find(|folder| folder.join(".git").exists());
    settings.tools.folder().or_else(repository)
}

/// The file that our settings would go in, and the folder that its patterns start from.
fn place_for_settings(root: &Path) -> (PathBuf, &Path) {
    match root.ancestors().find(|folder| folder.join("pyproject.toml").is_file()) {
        Some(folder) => (folder.join("pyproject.toml"), folder),
        None => (root.join("pathfix.toml"), root),
    }
}

impl Advice {
    fn words(self, file: &Path, cwd: &Path) -> String {
        let reasons = Vec::from_iter(self.reasons).join(" or that ");
        let table = if file.ends_with("pyproject.toml") { "under [tool.pathfix] " } else { "" };
        let patterns: Vec<_> = self.existing.into_iter().chain(self.patterns).collect();
        format!(
            "some findings are in code that {reasons}; to leave it out, put this {table}in {}: \
             extend-exclude = {}",
            shown(file, cwd),
            toml::Value::from(patterns),
        )
    }
}
