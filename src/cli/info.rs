//! The flags that print something and touch no Python file.

use std::fmt::Write;
use std::path::Path;

use clap::CommandFactory;

use super::args::Args;
use crate::config::{self, Error, Resolver, Settings, check_rule_names};
use crate::files;
use crate::fix::Fact;
use crate::report::printable;
use crate::rules::{RULES, built_in_page};
use crate::system::absolute;

/// The text to print, if such a flag was given.
pub fn answer(args: &Args, cwd: &Path, resolver: &Resolver) -> Result<Option<String>, Error> {
    let named = args.stdin_filename.as_ref().or(args.paths.first());
    let path = named.map_or(cwd.to_owned(), |path| absolute(cwd, path));
    let settings = || resolver.settings_for(&path);
    let text = if let Some(shell) = args.completions {
        let mut script = Vec::new();
        clap_complete::generate(shell, &mut Args::command(), "pathfix", &mut script);
        String::from_utf8_lossy(&script).into_owned()
    } else if let Some(name) = &args.explain {
        match built_in_page(name) {
            Some(page) => page.to_owned(),
            None => explain_other_word(&*settings()?, name)?,
        }
    } else if args.list_rules {
        list_rules(&*settings()?)
    } else if args.show_settings {
        show_settings(&*settings()?, &path)?
    } else {
        return Ok(None);
    };
    Ok(Some(text.lines().map(|line| format!("{}\n", printable(line))).collect()))
}

fn show_settings(settings: &Settings, path: &Path) -> Result<String, Error> {
    check_rule_names(&[settings])?;
    if path.is_dir() {
        return Ok(config::show(settings, &settings.for_any_file()));
    }
    // The path may only stand for standard input.
    let contents = path.is_file().then(|| files::read(path).ok()).flatten();
    let bytes = contents.as_deref().unwrap_or_default();
    Ok(config::show(settings, &settings.for_file(path, bytes, files::is_notebook(path))))
}

/// Each rule's name and one line about it.
pub fn rule_summaries(settings: &Settings) -> impl Iterator<Item = (String, String)> {
    let built_in = RULES.iter().map(|rule| rule.summary().to_owned());
    settings
        .rule_names()
        .map(str::to_owned)
        .zip(built_in.chain(settings.project_rules().iter().map(|rule| rule.message())))
}

fn list_rules(settings: &Settings) -> String {
    let width = settings.rule_names().map(str::len).max().unwrap_or(0);
    let mut out = String::new();
    for (id, (name, summary)) in rule_summaries(settings).enumerate() {
        let (kind, groups) = match RULES.get(id) {
            Some(rule) => {
                let words = [&[rule.family.name()], rule.ruff_codes].concat().join(", ");
                (if rule.is_default { "default" } else { "opt-in" }, format!(" ({words})"))
            }
            None => ("project", String::new()),
        };
        _ = writeln!(out, "{name:width$}  {kind:7}  {summary}{groups}");
    }
    out
}

/// For the name of a project rule, or one of ruff's codes.
fn explain_other_word(settings: &Settings, word: &str) -> Result<String, Error> {
    if let Some(rule) = settings.project_rules().iter().find(|rule| rule.spec.name == word) {
        return Ok(rule.page());
    }
    let with_code = RULES.iter().filter(|rule| rule.ruff_codes.contains(&word));
    let pages: Vec<_> = with_code.map(|rule| rule.page).collect();
    if !pages.is_empty() {
        return Ok(pages.join("\n"));
    }
    let doubts = Fact::ALL.iter().map(|fact| -> &str { fact.name() });
    let unknown = config::unknown("rule", word, settings.rule_names().chain(doubts));
    Err(Error::with_hint_at_rules(unknown))
}
