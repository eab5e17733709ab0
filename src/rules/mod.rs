//! The rules, in the order in which they run. A rule reads the shared analysis and returns data.

mod concatenation;
mod dict_iteration;
mod f_string;
mod format_call;
mod lazy_logging;
mod lint;
mod loops;
mod paths;
mod percent_format;
mod positional_only;
mod project;
mod zip_strict;

pub use lint::Lint;
pub use paths::PathStyle;
pub use project::{ActionSpec, ProjectRule, ProjectRuleSpec, ReplaceSpec};
use std::collections::BTreeSet;
use std::sync::Arc;

use crate::evidence::Seen;
use crate::fix::{Fact, ImportStyle, Site};
use crate::semantic::Analysis;
use crate::syntax::{Source, Version};
use crate::text::Span;

pub struct Rule {
    pub name: &'static str,
    pub family: Family,
    /// False for a rule that runs only when it is selected.
    pub is_default: bool,
    /// Ruff's codes for the same findings, which `--select` and `# noqa` may name.
    pub ruff_codes: &'static [&'static str],
    /// The oldest Python that can run its results.
    pub since: Version,
    /// The page in rules/.
    pub page: &'static str,
    pass: Pass,
}

/// The page of the rule or the doubt of this name.
pub fn built_in_page(name: &str) -> Option<&'static str> {
    let rule = RULES.iter().find(|rule| rule.name == name);
    rule.map(|rule| rule.page).or_else(|| Fact::named(name).map(Fact::page))
}

/// A group of rules that can be selected by one word. A released family gains no rule, since that
/// would fail a check that has passed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Family {
    Paths,
    Strings,
    Loops,
    Signatures,
    Collections,
    Logging,
}

impl Family {
    pub const ALL: [Self; 6] = [
        Self::Paths,
        Self::Strings,
        Self::Loops,
        Self::Signatures,
        Self::Collections,
        Self::Logging,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Paths => "paths",
            Self::Strings => "strings",
            Self::Loops => "loops",
            Self::Signatures => "signatures",
            Self::Collections => "collections",
            Self::Logging => "logging",
        }
    }
}

enum Pass {
    Sites(fn(&Context) -> Vec<Site>),
    Path(paths::PathRule),
}

macro_rules! rule {
    ($name:literal, $family:ident, $is_default:expr, $codes:expr, $since:literal, $pass:expr) => {
        Rule {
            name: $name,
            family: Family::$family,
            is_default: $is_default,
            ruff_codes: &$codes,
            since: Version($since),
            page: include_str!(concat!("../../rules/", $name, ".md")),
            pass: $pass,
        }
    };
}

const DEFAULT: bool = true;
const OPT_IN: bool = false;

#[rustfmt::skip]
pub static RULES: &[Rule] = &[
    rule!("pardir-to-dirname", Paths, DEFAULT, [], 0, Pass::Path(paths::pardir_to_dirname::RULE)),
    rule!("nested-dirname", Paths, DEFAULT, ["PTH120"], 6, Pass::Path(paths::nested_dirname::RULE)),
    rule!("abspath-to-absolute", Paths, OPT_IN, ["PTH100"], 6, Pass::Path(paths::abspath_to_absolute::RULE)),
    rule!("absolute-before-parent", Paths, DEFAULT, [], 4, Pass::Path(paths::absolute_before_parent::RULE)),
    rule!("parent-chain", Paths, DEFAULT, [], 4, Pass::Path(paths::parent_chain::RULE)),
    rule!("use-pathlib", Paths, OPT_IN, paths::use_pathlib::RUFF_CODES, 8, Pass::Path(paths::use_pathlib::RULE)),
    rule!("lazy-logging", Logging, OPT_IN, ["G001", "G002", "G003", "G004"], 0, Pass::Sites(lazy_logging::check)),
    rule!("percent-format", Strings, DEFAULT, ["UP031"], 6, Pass::Sites(percent_format::check)),
    rule!("format-call", Strings, OPT_IN, ["UP030", "UP032"], 6, Pass::Sites(format_call::check)),
    rule!("string-concatenation", Strings, OPT_IN, [], 6, Pass::Sites(concatenation::check)),
    rule!("dict-iteration", Collections, OPT_IN, ["SIM118", "PERF102", "PLC0206"], 0, Pass::Sites(dict_iteration::check)),
    rule!("loop-to-comprehension", Loops, DEFAULT, ["PERF401", "PERF402", "PERF403", "FURB142"], 0, Pass::Sites(loops::to_comprehension::check)),
    rule!("loop-to-extend", Loops, OPT_IN, ["PERF401", "PERF402"], 0, Pass::Sites(loops::to_extend::check)),
    rule!("loop-to-update", Collections, OPT_IN, ["PERF403", "FURB142"], 0, Pass::Sites(loops::to_update::check)),
    rule!("zip-strict", Collections, OPT_IN, ["B905"], 10, Pass::Sites(zip_strict::check)),
    rule!("positional-only", Signatures, DEFAULT, ["PYI063"], 8, Pass::Sites(positional_only::check)),
];

impl Rule {
    /// The first paragraph of its page.
    pub fn summary(&self) -> &'static str {
        self.page.lines().skip(1).find(|line| !line.is_empty()).unwrap_or_default()
    }
}

/// A position in [`RULES`], or past its end in the project's own rules.
pub type RuleId = usize;

/// The settings that rules read.
#[derive(Clone, Debug)]
pub struct RuleSettings {
    pub target: Version,
    pub line_length: usize,
    /// Whether a line must keep to that length. `None` if no setting says.
    pub enforces_line_length: Option<bool>,
    pub import_style: Arc<ImportStyle>,
    pub unsafe_fixes: bool,
    /// The facts that the user takes on trust.
    pub assumed: BTreeSet<Fact>,
    /// Offer a path's final form even if only its first steps are safe.
    pub finishes_chains: bool,
    /// `None` is `exact`, in a project that has not chosen yet.
    pub path_style: Option<PathStyle>,
    pub plain_fields: Option<bool>,
    /// The project's additions to the packages with types whose `format()` differs from `str()`.
    pub format_packages: Vec<String>,
    /// What the project's linters would report in this file.
    pub lints: Vec<Lint>,
    pub min_parent_chain: usize,
    pub skip_decorators: Vec<String>,
}

impl RuleSettings {
    /// The path style, unless it is `exact`.
    pub fn chosen_path_style(&self) -> Option<PathStyle> {
        self.path_style.filter(|&style| style != PathStyle::Exact)
    }
}

pub struct Context<'a> {
    pub analysis: &'a Analysis<'a>,
    pub source: &'a Source,
    pub settings: &'a RuleSettings,

    /// What a run of the program saw. It may pick a spelling, but never takes away a doubt.
    pub seen: &'a Seen,
    /// Whether a rule is selected and not suppressed on the lines of a span.
    pub applies: &'a dyn Fn(RuleId, Span) -> bool,
    /// Whether a comment silences one of these codes or names of other linters there.
    pub is_silenced: &'a dyn Fn(&[&str], Span) -> bool,
}

/// The sites of the `selected` built-in rules, in the order of the rules.
pub fn find_sites(context: &Context, selected: impl Fn(RuleId) -> bool) -> Vec<(RuleId, Site)> {
    let (mut sites, mut path_rules) = (Vec::new(), Vec::new());
    for (id, rule) in RULES.iter().enumerate().filter(|&(id, _)| selected(id)) {
        match rule.pass {
            Pass::Sites(check) => sites.extend(check(context).into_iter().map(|site| (id, site))),
            Pass::Path(rule) => path_rules.push((id, rule)),
        }
    }
    sites.extend(paths::check(context, &path_rules));
    sites.sort_by_key(|(id, site)| (*id, site.span.start));
    sites
}
