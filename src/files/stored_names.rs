//! How baselines and evidence name a file, so that they serve any checkout on any system.

use std::path::{Path, PathBuf};

use crate::system::{Locator, path_text};

pub struct StoredNames {
    /// The real path of the folder that the names start from.
    pub base: PathBuf,
    locator: Locator,
}

impl StoredNames {
    /// `base` is absolute.
    pub fn new(base: &Path) -> Self {
        let locator = Locator::default();
        Self { base: locator.real(base), locator }
    }

    pub fn name_of(&self, file: &Path) -> String {
        let file = self.locator.identity(file);
        for (levels, folder) in self.base.ancestors().enumerate() {
            if let Ok(rest) = file.strip_prefix(folder) {
                return format!("{}{}", "../".repeat(levels), path_text(rest));
            }
        }
        // It is on another drive.
        path_text(&file)
    }

    /// Like `name_of`, but by way of a symlink that leads out of the base, since a checkout that
    /// moves takes that along.
    pub fn portable_name_of(&self, file: &Path) -> String {
        match file.strip_prefix(&self.base) {
            Ok(inside) if !self.locator.identity(file).starts_with(&self.base) => path_text(inside),
            _ => self.name_of(file),
        }
    }

    /// Today's name for a stored one, which may have another case or lead through a symlink.
    pub fn current(&self, stored: &str) -> String {
        let file = self.locator.absolute(&self.base, Path::new(stored));
        let name = self.name_of(&file);
        if name != stored && file.exists() { name } else { stored.to_owned() }
    }
}
