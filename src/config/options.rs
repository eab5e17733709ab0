//! One layer of settings, from a file or from the command line. `None` means "not said".

use std::path::PathBuf;
use std::sync::Arc;

use super::globs::Globs;
use super::unknown;
use crate::fix::Fact;
use crate::rules::{PathStyle, ProjectRule};
use crate::syntax::Version;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// The source line, the rewrite and the reason
    #[default]
    Full,
    /// One line for each finding
    Concise,
    /// An array of findings with their edits
    Json,
    /// GitHub Actions annotations
    Github,
    /// A GitLab code quality report
    Gitlab,
    /// SARIF 2.1.0
    Sarif,
    /// Messages for PyTorch's lintrunner
    Lintrunner,
}

#[derive(Default)]
pub struct Options {
    /// How `--show-settings` names this layer.
    pub origin: String,
    pub select: Option<Vec<String>>,
    pub extend_select: Vec<String>,
    pub ignore: Vec<String>,
    pub per_file_ignores: Option<PerFileIgnores>,
    pub exclude: Option<Globs>,
    pub extend_exclude: Option<Globs>,
    pub force_exclude: Option<bool>,
    pub target_version: Option<Version>,
    pub line_length: Option<usize>,
    pub unsafe_fixes: Option<bool>,
    pub assume: Option<Vec<Fact>>,
    pub safe_only: Option<bool>,
    pub show_skipped: Option<bool>,
    pub skip_decorators: Option<Vec<String>>,
    pub path_style: Option<PathStyle>,
    pub plain_fields: Option<bool>,
    pub extend_format_packages: Vec<String>,
    pub min_parent_chain: Option<usize>,
    pub baseline: Option<PathBuf>,
    pub output_format: Option<Format>,
    pub statistics: Option<bool>,
    pub exit_zero: Option<bool>,
    pub quiet: Option<bool>,
    pub threads: Option<usize>,
    pub rules: Option<Vec<Arc<ProjectRule>>>,
}

pub struct PerFileIgnores {
    pub keys: Globs,
    /// For each key, the words for the rules that it leaves out.
    pub rules: Vec<Vec<String>>,
}

impl Options {
    /// Each word that stands for rules.
    pub(super) fn rule_words(&self) -> impl Iterator<Item = &str> {
        let per_file = self.per_file_ignores.iter().flat_map(|table| table.rules.iter().flatten());
        let general = self.select.iter().flatten().chain(&self.extend_select).chain(&self.ignore);
        general.chain(per_file).map(String::as_str)
    }
}

/// Reads the name of a doubt, such as `not-a-tuple`.
pub fn parse_fact(name: &str) -> Result<Fact, String> {
    let names = Fact::ALL.iter().map(|fact| fact.name());
    Fact::named(name.trim()).ok_or_else(|| unknown("doubt", name, names))
}
