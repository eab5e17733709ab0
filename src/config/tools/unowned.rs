//! Code that the project probably does not want changed: vendored, or excluded from its other tools.

use std::path::Path;

use super::Tools;
use crate::system::path_text;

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
            // A pattern from another folder may mean something else in our settings. So does
            // `build/`, which to ruff is only the one at the top.
            let means_the_same = base == home && !pattern.ends_with('/');
            let pattern = if means_the_same {
                pattern.to_owned()
            } else {
                self.excluded_by_ruff(file, home)?
            };
            return found("ruff excludes", pattern);
        }
        if let Some(part) = self.black.as_ref().and_then(|black| black.excluded_part(file)) {
            return found("black excludes", pattern_for(part, home)?);
        }
        let folders = file.ancestors().skip(1).take_while(|folder| !home.starts_with(folder));
        let vendored = folders.filter(|folder| looks_vendored(folder)).last()?;
        found("looks vendored", pattern_for(vendored, home)?)
    }

    /// A pattern for the widest folder around `file` that ruff excludes whole, or else for the file.
    fn excluded_by_ruff(&self, file: &Path, home: &Path) -> Option<String> {
        let ruff = self.ruff.as_ref()?;
        let is_excluded = |folder: &&Path| ruff.exclusion_of(&folder.join("any name.py")).is_some();
        let folders = file.ancestors().skip(1).take_while(|folder| !home.starts_with(folder));
        pattern_for(folders.take_while(is_excluded).last().unwrap_or(file), home)
    }
}

fn looks_vendored(folder: &Path) -> bool {
    let name = folder.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    VENDORED_NAMES.contains(&name.trim_start_matches('_'))
}

/// A pattern for `path` alone. A bare name would match in every folder.
fn pattern_for(path: &Path, home: &Path) -> Option<String> {
    let relative = path_text(path.strip_prefix(home).ok()?);
    if relative.is_empty() {
        return None;
    }
    let anchor = if relative.contains('/') { "" } else { "./" };
    Some(format!("{anchor}{}", globset::escape(&relative)))
}
