//! `[tool.black]`.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use regex::{Regex, RegexBuilder};
use toml::de::DeTable;

use super::LineLength;
use crate::config::document::{Document, strings};
use crate::config::target::{Declaration, Floor};
use crate::system::path_text;

/// The part of black's default that a walk does not leave out anyway.
const DEFAULT_EXCLUDE: &str = "/build/";

pub struct Black {
    pub folder: PathBuf,
    pub line_length: Option<LineLength>,
    pub target: Option<Declaration>,
    exclusions: Vec<String>,
    /// Most runs never ask, and compiling takes longer than checking a file.
    compiled: OnceLock<Vec<Regex>>,
}

impl Black {
    pub fn new(file: &Document, table: &DeTable) -> Self {
        let get = |key: &str| table.get(key).or_else(|| table.get(&*key.replace('-', "_")));
        let tags = get("target-version").map(strings).unwrap_or_default();
        let floor = tags.into_iter().map(Floor::of_tag).min();
        let origin = file.place_of("black's target-version");
        let own = get("exclude").map_or(vec![DEFAULT_EXCLUDE], strings);
        let more =
            ["extend-exclude", "force-exclude"].into_iter().filter_map(get).flat_map(strings);
        Self {
            folder: file.folder().to_owned(),
            line_length: get("line-length").and_then(|value| LineLength::of(value, "black", file)),
            target: floor.map(|floor| Declaration { floor, origin }),
            exclusions: own.into_iter().chain(more).map(str::to_owned).collect(),
            compiled: OnceLock::new(),
        }
    }

    /// The outermost folder around `file` that black leaves out, or else the file if it does.
    pub fn excluded_part<'p>(&self, file: &'p Path) -> Option<&'p Path> {
        let compile_all = || self.exclusions.iter().filter_map(|text| compile(text)).collect();
        let regexes: &Vec<_> = self.compiled.get_or_init(compile_all);
        let is_excluded = |step: &&Path| {
            let Ok(relative) = step.strip_prefix(&self.folder) else {
                return false;
            };
            // Black searches `/pkg/module.py` for a file and `/pkg/` for a folder.
            let end = if *step == file { "" } else { "/" };
            let text = format!("/{}{end}", path_text(relative));
            regexes.iter().any(|regex| regex.find(&text).is_some_and(|found| !found.is_empty()))
        };
        file.ancestors().take_while(|step| *step != self.folder).filter(is_excluded).last()
    }
}

/// As in black, a pattern of several lines is verbose.
fn compile(pattern: &str) -> Option<Regex> {
    RegexBuilder::new(pattern).ignore_whitespace(pattern.contains('\n')).build().ok()
}
