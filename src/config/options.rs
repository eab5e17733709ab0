//! One layer of settings, from a file or from the command line. `None` means "not said".

use std::path::PathBuf;
use std::sync::Arc;

use super::globs::Globs;
use super::unknown;
use crate::fix::Fact;
use crate::rules::ProjectRule;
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
    pub select: Option<Vec<String>>,
    pub extend_select: Vec<String>,
    pub ignore: Vec<String>,
    pub per_file_ignores: Vec<(Globs, Vec<String>)>,
    pub exclude: Option<Globs>,
    pub extend_exclude: Option<Globs>,
    pub force_exclude: Option<bool>,
    pub target_version: Option<Version>,
    pub line_length: Option<usize>,
    pub unsafe_fixes: Option<bool>,
    pub assume: Vec<Fact>,
    pub safe_only: Option<bool>,
    pub show_skipped: Option<bool>,
    pub skip_decorators: Option<Vec<String>>,
    pub plain_fields: Option<bool>,
    pub extend_format_packages: Vec<String>,
    pub min_parent_chain: Option<usize>,
    pub baseline: Option<PathBuf>,
    pub output_format: Option<Format>,
    pub statistics: Option<bool>,
    pub exit_zero: Option<bool>,
    pub quiet: Option<bool>,
    pub threads: Option<usize>,
    pub rules: Arc<Vec<ProjectRule>>,
}

pub(super) const OLDEST_TARGET: Version = Version(8);
pub(super) const NEWEST_TARGET: Version = Version(15);

/// Reads the name of a doubt, such as `not-a-tuple`.
pub fn parse_fact(name: &str) -> Result<Fact, String> {
    let names = Fact::ALL.iter().map(|fact| fact.name());
    Fact::named(name.trim()).ok_or_else(|| unknown("doubt", name, names))
}

/// Reads `py39` or `3.9`.
pub fn parse_target(text: &str) -> Result<Version, String> {
    let version =
        minor_version(text).filter(|version| (OLDEST_TARGET..=NEWEST_TARGET).contains(version));
    version.ok_or_else(|| {
        let nearest = minor_version(text).map(|version| {
            format!("; did you mean `py3{}`?", version.clamp(OLDEST_TARGET, NEWEST_TARGET).0)
        });
        format!(
            "unknown target version `{text}` (targets run from py38 to py315){}",
            nearest.unwrap_or_default()
        )
    })
}

pub(super) fn minor_version(text: &str) -> Option<Version> {
    let digits =
        text.strip_prefix("py3.").or(text.strip_prefix("py3")).or(text.strip_prefix("3."))?;
    digits.parse().ok().map(Version)
}
