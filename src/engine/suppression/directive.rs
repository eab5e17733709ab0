//! What one suppression comment says, in our spelling or another tool's.

/// Stands for every rule.
pub(super) const ALL: &str = "ALL";

/// Stands for the rules that write an f-string, as flynt does.
pub const FLYNT: &str = "flynt";

/// Ruff's names for the codes in the rule table, which its preview mode takes in their place.
const RUFF_NAMES: &[(&str, &str)] = &[
    ("zip-without-explicit-strict", "B905"),
    ("incorrect-dict-iterator", "PERF102"),
    ("dict-index-missing-items", "PLC0206"),
    ("in-dict-keys", "SIM118"),
    ("for-loop-set-mutations", "FURB142"),
    ("logging-str-format", "G001"),
    ("logging-percent-format", "G002"),
    ("logging-string-concat", "G003"),
    ("logging-f-string", "G004"),
    ("manual-list-comprehension", "PERF401"),
    ("manual-list-copy", "PERF402"),
    ("manual-dict-comprehension", "PERF403"),
    ("os-path-abspath", "PTH100"),
    ("os-chmod", "PTH101"),
    ("os-mkdir", "PTH102"),
    ("os-makedirs", "PTH103"),
    ("os-rename", "PTH104"),
    ("os-replace", "PTH105"),
    ("os-rmdir", "PTH106"),
    ("os-remove", "PTH107"),
    ("os-unlink", "PTH108"),
    ("os-getcwd", "PTH109"),
    ("os-path-exists", "PTH110"),
    ("os-path-expanduser", "PTH111"),
    ("os-path-isdir", "PTH112"),
    ("os-path-isfile", "PTH113"),
    ("os-path-islink", "PTH114"),
    ("os-stat", "PTH116"),
    ("os-path-join", "PTH118"),
    ("os-path-basename", "PTH119"),
    ("os-path-dirname", "PTH120"),
    ("os-path-splitext", "PTH122"),
    ("os-path-getsize", "PTH202"),
    ("os-path-getatime", "PTH203"),
    ("os-path-getmtime", "PTH204"),
    ("os-path-getctime", "PTH205"),
    ("pep484-style-positional-only-parameter", "PYI063"),
    ("unnecessary-positional-str-format-indices", "UP030"),
    ("printf-string-formatting", "UP031"),
    ("str-format", "UP032"),
];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Command {
    /// `# pathfix: ignore[...]`
    Ignore,
    /// `# pathfix: skip-file`
    SkipFile,
    /// `# noqa: ...` or `# flynt: skip`
    Noqa,
    /// `# ruff: noqa: ...` or `# flake8: noqa: ...`
    FileNoqa,
    /// `# ruff: ignore[...]` or `# pylint: disable-next=...`
    RuffIgnore,
    /// `# ruff: file-ignore[...]`
    RuffFileIgnore,
    /// `# ruff: disable[...]`
    RuffDisable,
    /// `# ruff: enable[...]` or `# pylint: enable=...`
    RuffEnable,
    /// `# pylint: disable=...`
    PylintDisable,
}

pub(super) struct Directive<'a> {
    pub command: Command,
    /// Rule names, ruff's codes or [`ALL`].
    pub names: Vec<&'a str>,
}

/// A comment may hold several, as in `# type: ignore  # noqa`.
pub(super) fn directives(comment: &str) -> impl Iterator<Item = Directive<'_>> {
    comment.split('#').filter_map(|part| parse(part.trim()))
}

fn parse(text: &str) -> Option<Directive<'_>> {
    if let Some(rest) = after_tool(text, "pathfix") {
        return parse_ours(rest);
    }
    if let Some(rest) = after_tool(text, "ruff") {
        return parse_noqa(rest, Command::FileNoqa).or_else(|| parse_ruff(rest));
    }
    if let Some(rest) = after_tool(text, "pylint") {
        return parse_pylint(rest);
    }
    if let Some(rest) = after_tool(text, "flynt") {
        after_word(rest, "skip")?;
        return Some(Directive { command: Command::Noqa, names: vec![FLYNT] });
    }
    match after_tool(text, "flake8") {
        Some(rest) => parse_noqa(rest, Command::FileNoqa),
        None => parse_noqa(text, Command::Noqa),
    }
}

fn parse_ours(text: &str) -> Option<Directive<'_>> {
    if after_word(text, "skip-file").is_some() {
        return Some(Directive { command: Command::SkipFile, names: vec![ALL] });
    }
    let names = match after_word(text, "ignore")?.strip_prefix('[') {
        Some(rest) => items(rest.split(']').next().unwrap_or(rest)).collect(),
        None => vec![ALL],
    };
    Some(Directive { command: Command::Ignore, names })
}

fn parse_ruff(text: &str) -> Option<Directive<'_>> {
    let (word, rest) = text.split_once('[')?;
    let command = match word.trim_end() {
        "ignore" => Command::RuffIgnore,
        "file-ignore" => Command::RuffFileIgnore,
        "disable" => Command::RuffDisable,
        "enable" => Command::RuffEnable,
        _ => return None,
    };
    let (list, _reason) = rest.split_once(']')?;
    let as_code = |name| RUFF_NAMES.iter().find(|row| row.0 == name).map_or(name, |row| row.1);
    // These comments take no `ALL`.
    let names = items(list).filter(|&name| name != ALL).map(as_code).collect();
    Some(Directive { command, names })
}

fn parse_pylint(text: &str) -> Option<Directive<'_>> {
    let (word, list) = text.split_once('=')?;
    let command = match word.trim_end() {
        "disable" => Command::PylintDisable,
        "disable-next" => Command::RuffIgnore,
        "enable" => Command::RuffEnable,
        _ => return None,
    };
    Some(Directive { command, names: items(list).filter(|&name| name != ALL).collect() })
}

fn parse_noqa(text: &str, command: Command) -> Option<Directive<'_>> {
    let Some(list) = after_word(text, "noqa")?.strip_prefix(':') else {
        return Some(Directive { command, names: vec![ALL] });
    };
    // Prose may follow the codes.
    let is_code = |name: &&str| {
        name.ends_with(|c: char| c.is_ascii_digit()) || name.contains('-') || *name == FLYNT
    };
    let names = items(list).take_while(is_code).flat_map(split_codes).collect();
    Some(Directive { command, names })
}

/// Ruff reads `E501UP031` as two codes.
fn split_codes(mut word: &str) -> Vec<&str> {
    let mut codes = Vec::new();
    let is_seam = |pair: &[u8]| pair[0].is_ascii_digit() && pair[1].is_ascii_uppercase();
    while let Some(last_digit) = word.as_bytes().windows(2).position(is_seam) {
        let (code, rest) = word.split_at(last_digit + 1);
        codes.push(code);
        word = rest;
    }
    codes.push(word);
    codes
}

fn items(list: &str) -> impl Iterator<Item = &str> {
    list.split([',', ' ', '\t']).filter(|name| !name.is_empty())
}

/// What follows `tool:`.
fn after_tool<'a>(text: &'a str, tool: &str) -> Option<&'a str> {
    Some(text.strip_prefix(tool)?.trim_start().strip_prefix(':')?.trim_start())
}

/// What follows `word` at the start of `text`, if it is a whole word there.
fn after_word<'a>(text: &'a str, word: &str) -> Option<&'a str> {
    let (start, rest) = text.split_at_checked(word.len())?;
    let goes_on = rest.starts_with(|c: char| c.is_alphanumeric() || c == '-' || c == '_');
    (start.eq_ignore_ascii_case(word) && !goes_on).then(|| rest.trim_start())
}

#[cfg(test)]
mod tests {
    use super::RUFF_NAMES;
    use crate::rules::RULES;

    #[test]
    fn every_code_in_the_rule_table_has_a_name() {
        for code in RULES.iter().flat_map(|rule| rule.ruff_codes) {
            assert!(RUFF_NAMES.iter().any(|(_, known)| known == code), "{code}");
        }
    }
}
