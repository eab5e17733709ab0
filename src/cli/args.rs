//! The flags. Help and completions come from these definitions.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use clap::Parser;
use clap::builder::RangedU64ValueParser;

use crate::config::{Error, Format, Globs, Options, Request, Sources, parse_fact, parse_target};
use crate::files::{describe, read_named};
use crate::fix::Fact;
use crate::rules::PathStyle;
use crate::syntax::{Parsing, Version};
use crate::system::{absolute, os_string, path_text};
use crate::text::without_bom;

const EXAMPLES: &str = "\
Examples:
  pathfix                              Report findings under the current folder
  pathfix --diff src | git apply       Make the safe fixes through a patch
  pathfix --fix                        Make the safe fixes in place
  pathfix --fix --observe pytest       Also make those that your tests confirm
  pathfix --review                     Decide on the rest, one by one
  pathfix --safe-only                  A CI gate that --fix alone can satisfy
  pathfix --explain percent-format     Read about a rule

Exit status: 0 if nothing is found or left, 1 if something is, 2 on an error.";

fn from_one() -> RangedU64ValueParser<usize> {
    RangedU64ValueParser::new().range(1..=u64::from(u16::MAX))
}

/// Modernises Python paths, % formatting, logging, loops and signatures, without changing behaviour.
#[derive(Parser)]
#[command(name = "pathfix", version, after_help = EXAMPLES, args_override_self = true, max_term_width = 100)]
pub struct Args {
    /// Files or folders; `-` reads standard input, and `@FILE` reads one argument from each line [default: .]
    #[arg(value_name = "PATH")]
    pub paths: Vec<PathBuf>,

    /// Report findings and write nothing (the default)
    #[arg(long, group = "mode", help_heading = "What to do")]
    pub check: bool,
    /// Print what --fix would do as a patch for `git apply`
    #[arg(long, group = "mode", help_heading = "What to do")]
    pub diff: bool,
    /// Edit files in place and report what remains
    #[arg(long, group = "mode", help_heading = "What to do")]
    pub fix: bool,
    /// Ask about each fix, like `git add -p`
    #[arg(long, group = "mode", help_heading = "What to do")]
    pub review: bool,
    /// Show findings and offer fixes in an editor, as a language server on standard input and output
    #[arg(
        long,
        group = "mode",
        conflicts_with_all = ["paths", "stdin_filename", "observe", "evidence", "write_baseline"],
        help_heading = "What to do"
    )]
    pub server: bool,
    /// Also make the fixes that could not be proved safe
    #[arg(long, overrides_with = "no_unsafe_fixes", help_heading = "What to do")]
    unsafe_fixes: bool,
    /// Make only safe fixes, whatever the settings say
    #[arg(long, help_heading = "What to do")]
    no_unsafe_fixes: bool,
    /// Take these facts on trust, and fix the sites that have no other doubt (see --explain NAME)
    #[arg(long, value_name = "NAMES", value_delimiter = ',', value_parser = parse_fact, help_heading = "What to do")]
    assume: Vec<Fact>,
    /// Run this shell command with probes, to confirm or refute unsafe fixes
    #[arg(long, value_name = "COMMAND", help_heading = "What to do")]
    pub observe: Option<String>,
    /// Add what --observe sees to this file; without --observe, read it from there
    #[arg(long, value_name = "FILE", help_heading = "What to do")]
    pub evidence: Option<PathBuf>,

    /// Run only these rules (names, families, ruff's codes or ALL, separated by commas)
    #[arg(long, value_name = "RULES", value_delimiter = ',', help_heading = "Choosing rules")]
    select: Option<Vec<String>>,
    /// Run these rules as well
    #[arg(long, value_name = "RULES", value_delimiter = ',', help_heading = "Choosing rules")]
    extend_select: Vec<String>,
    /// Do not run these rules
    #[arg(long, value_name = "RULES", value_delimiter = ',', help_heading = "Choosing rules")]
    ignore: Vec<String>,
    /// The oldest Python that results must run on, py30 to py315 [default: the oldest that the project declares, else py311]
    #[arg(long, value_name = "VERSION", value_parser = parse_target, help_heading = "Choosing rules")]
    target_version: Option<Version>,
    /// Where results are wrapped [default: ruff's, black's or flake8's setting, else 88]
    #[arg(long, value_name = "COLUMNS", value_parser = from_one(), help_heading = "Choosing rules")]
    line_length: Option<usize>,
    /// What a climb from __file__ becomes (see --explain pardir-to-dirname) [default: exact]
    #[arg(long, value_name = "STYLE", help_heading = "Choosing rules")]
    path_style: Option<PathStyle>,
    /// Write {x}, not {x!s}, for %s of a value of unknown type, even in a file that uses numpy
    #[arg(long, overrides_with = "no_plain_fields", help_heading = "Choosing rules")]
    plain_fields: bool,
    /// Write {x!s} unless the value is known to format as str() would
    #[arg(long, help_heading = "Choosing rules")]
    no_plain_fields: bool,

    /// Leave out these files and folders, instead of those in the settings
    #[arg(long, value_name = "GLOBS", value_delimiter = ',', help_heading = "Choosing files")]
    exclude: Option<Vec<String>>,
    /// Leave out these as well
    #[arg(long, value_name = "GLOBS", value_delimiter = ',', help_heading = "Choosing files")]
    extend_exclude: Option<Vec<String>>,
    /// Apply exclusions to paths named on the command line too
    #[arg(long, overrides_with = "no_force_exclude", help_heading = "Choosing files")]
    force_exclude: bool,
    /// Process named paths, whatever the settings say
    #[arg(long, help_heading = "Choosing files")]
    no_force_exclude: bool,
    /// The path that standard input stands for; it picks the settings
    #[arg(long, value_name = "PATH", help_heading = "Choosing files")]
    pub stdin_filename: Option<PathBuf>,

    /// How to print findings [default: full]
    #[arg(long, value_name = "FORMAT", help_heading = "Output")]
    output_format: Option<Format>,
    /// Hide unsafe findings
    #[arg(long, overrides_with = "no_safe_only", help_heading = "Output")]
    safe_only: bool,
    /// Show unsafe findings, whatever the settings say
    #[arg(long, help_heading = "Output")]
    no_safe_only: bool,
    /// Also list the sites that are left alone, and why
    #[arg(long, help_heading = "Output")]
    show_skipped: bool,
    /// Print counts by rule and reason instead of findings
    #[arg(long, help_heading = "Output")]
    statistics: bool,
    /// Print findings and errors only
    #[arg(short, long, help_heading = "Output")]
    quiet: bool,
    /// Exit with 0 even if there are findings
    #[arg(long, help_heading = "Output")]
    exit_zero: bool,

    /// Hide the findings recorded in this file
    #[arg(long, value_name = "FILE", help_heading = "Adopting gradually")]
    baseline: Option<PathBuf>,
    /// Record the current findings in this file
    #[arg(long, value_name = "FILE", conflicts_with_all = ["diff", "fix", "review"], help_heading = "Adopting gradually")]
    pub write_baseline: Option<PathBuf>,

    /// Read this settings file instead of the nearest, or set one key, as in 'line-length = 100'
    #[arg(long, value_name = "FILE|KEY=VALUE", help_heading = "Settings")]
    config: Vec<PathBuf>,
    /// Read no settings file
    #[arg(long, help_heading = "Settings")]
    isolated: bool,
    /// How many threads to use [default: one for each core]
    #[arg(long, value_name = "N", value_parser = from_one(), help_heading = "Settings")]
    threads: Option<usize>,
    /// Parse every statement and search every file, with no prefilter (much slower; same findings)
    #[arg(long, help_heading = "Settings")]
    parse_all: bool,

    /// Print the page of a rule, by its name or ruff's code, or of a doubt such as not-a-tuple
    #[arg(long, value_name = "NAME", help_heading = "Information")]
    pub explain: Option<String>,
    /// List the rules
    #[arg(long, help_heading = "Information")]
    pub list_rules: bool,
    /// Print the settings in force for PATH, and where each comes from
    #[arg(long, help_heading = "Information")]
    pub show_settings: bool,
    /// Print a completion script for a shell
    #[arg(
        long,
        value_name = "SHELL",
        alias = "generate-shell-completion",
        help_heading = "Information"
    )]
    pub completions: Option<clap_complete::Shell>,
}

impl Args {
    pub fn settings_request(&self, cwd: &Path) -> Result<Request, Error> {
        let (mut file, mut overrides) = (None, Vec::new());
        for value in &self.config {
            match value.to_str() {
                Some(text) if text.contains('=') && !value.is_file() => {
                    overrides.push(text.to_owned())
                }
                _ => file = Some(absolute(cwd, value)),
            }
        }
        let sources = match file {
            Some(_) if self.isolated => {
                return Err(Error("--config FILE cannot be used with --isolated".to_owned()));
            }
            Some(path) => Sources::Only(path),
            None if self.isolated => Sources::None,
            None => Sources::Nearest,
        };
        Ok(Request { flags: self.options(cwd)?, overrides, sources, is_review: self.review })
    }

    fn options(&self, cwd: &Path) -> Result<Options, Error> {
        let globs = |patterns: &Option<Vec<String>>| {
            patterns.clone().map(|patterns| Globs::new(patterns, cwd).map_err(Error)).transpose()
        };
        let names = |names: &[String]| {
            names
                .iter()
                .map(|name| name.trim().to_owned())
                .filter(|name| !name.is_empty())
                .collect()
        };
        let switch = |on: bool, off: bool| (on || off).then_some(on);
        Ok(Options {
            origin: "the command line".to_owned(),
            select: self.select.as_deref().map(names),
            extend_select: names(&self.extend_select),
            ignore: names(&self.ignore),
            exclude: globs(&self.exclude)?,
            extend_exclude: globs(&self.extend_exclude)?,
            force_exclude: switch(self.force_exclude, self.no_force_exclude),
            target_version: self.target_version,
            line_length: self.line_length,
            unsafe_fixes: switch(self.unsafe_fixes, self.no_unsafe_fixes),
            path_style: self.path_style,
            plain_fields: switch(self.plain_fields, self.no_plain_fields),
            assume: (!self.assume.is_empty()).then(|| self.assume.clone()),
            safe_only: switch(self.safe_only, self.no_safe_only),
            show_skipped: self.show_skipped.then_some(true),
            baseline: self.baseline.as_ref().map(|path| absolute(cwd, path)),
            output_format: self.output_format,
            statistics: self.statistics.then_some(true),
            exit_zero: self.exit_zero.then_some(true),
            quiet: self.quiet.then_some(true),
            threads: self.threads,
            ..Options::default()
        })
    }

    pub fn parsing(&self) -> Parsing {
        if self.parse_all { Parsing::Everything } else { Parsing::OnDemand }
    }

    pub fn reads_stdin(&self) -> bool {
        self.paths.iter().any(|path| path == Path::new("-"))
            || (self.paths.is_empty() && self.stdin_filename.is_some())
    }
}

/// Replaces each `@FILE` by its lines, even after `--`, where lintrunner puts it.
/// Also says whether there was an empty one, which must not come to mean "the current folder".
pub fn expand_argument_files(
    arguments: impl Iterator<Item = OsString>,
) -> Result<(Vec<OsString>, bool), Error> {
    let (mut expanded, mut has_empty_list) = (Vec::new(), false);
    for argument in arguments {
        let name = match argument.as_encoded_bytes().strip_prefix(b"@") {
            Some(name) if !Path::new(&argument).exists() => name,
            _ => {
                expanded.push(argument);
                continue;
            }
        };
        let path = PathBuf::from(os_string(name));
        let content = read_named(&path)
            .map_err(|error| Error(format!("{}: {}", path_text(&path), describe(&error))))?;
        let lines = without_bom(&content).split(|&byte| byte == b'\n');
        let before = expanded.len();
        expanded.extend(
            lines
                .map(|line| line.strip_suffix(b"\r").unwrap_or(line))
                .filter(|line| !line.is_empty())
                .map(os_string),
        );
        has_empty_list |= expanded.len() == before;
    }
    Ok((expanded, has_empty_list))
}
