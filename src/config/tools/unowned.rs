//! Code that the project probably does not want changed: vendored, or excluded from its other tools.

use std::path::Path;

use super::{Tools, with_slashes};

#[rustfmt::skip]
const VENDORED_NAMES: [&str; 9] = [
    "vendor", "vendored", "vendors", "third_party", "third-party", "thirdparty", "3rdparty",
    "extern", "externals",
];

pub struct Unowned {
    /// Completes "code that ...".
    pub reason: &'static str,
    /// What `extend-exclude` needs to leave it out.
    pub pattern: String,
}

impl Tools {
    /// `home` is the folder that our patterns start from.
    pub fn unowned(&self, file: &Path, home: &Path) -> Option<Unowned> {
        let found = |reason, pattern| Some(Unowned { reason, pattern });
        if let Some((pattern, base)) = self.ruff.as_ref().and_then(|ruff| ruff.exclusion_of(file)) {
            let pattern = moved(pattern, base, home).or_else(|| pattern_for(file, home))?;
            return found("ruff excludes", pattern);
        }
        if let Some(part) = self.black.as_ref().and_then(|black| black.excluded_part(file)) {
            return found("black excludes", pattern_for(part, home)?);
        }
        let folders = file.ancestors().skip(1).take_while(|folder| !home.starts_with(folder));
        let vendored = folders.filter(|folder| looks_vendored(folder)).last()?;
        found("looks vendored", pattern_for(vendored, home)?)
    }
}

fn looks_vendored(folder: &Path) -> bool {
    let name = folder.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    VENDORED_NAMES.contains(&name.trim_start_matches('_'))
}

/// A pattern that started from `base`, respelt to start from `home`.
fn moved(pattern: &str, base: &Path, home: &Path) -> Option<String> {
    if base == home {
        return Some(pattern.to_owned());
    }
    Some(format!("{}/{}", pattern_for(base, home)?, anywhere_if_bare(pattern)))
}

/// A bare name matches at any depth, and must go on doing so once it follows a folder.
fn anywhere_if_bare(pattern: &str) -> String {
    if pattern.contains('/') {
        pattern.trim_start_matches("./").to_owned()
    } else {
        format!("**/{pattern}")
    }
}

fn pattern_for(path: &Path, home: &Path) -> Option<String> {
    let relative = with_slashes(path.strip_prefix(home).ok()?);
    (!relative.is_empty()).then(|| globset::escape(&relative))
}
