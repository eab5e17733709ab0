//! Finds IPython's magics and shell escapes in a notebook cell, and words a stand-in for each.

use super::lexer::{is_word_char, line_end};
use super::{Parsing, Source, is_keyword};
use crate::text::{MAGIC_MARKER, Span};

/// Magics that bind no variable. The empty name stands for `!` and `?`.
#[rustfmt::skip]
const NEVER_BINDING: [&str; 15] = [
    "", "cd", "conda", "config", "env", "html", "javascript", "latex", "load_ext", "ls", "markdown",
    "matplotlib", "pip", "timeit", "writefile",
];

/// The spans of a cell that are not Python, each with a statement to take its place.
pub fn find_magics(cell: &str) -> Vec<(Span, String)> {
    let code = cell
        .lines()
        .find(|line| !line.trim().is_empty() && !line.trim_start().starts_with('#'))
        .unwrap_or_default();
    // IPython dedents a cell that starts indented; we leave such a cell alone.
    if code.starts_with("%%") || code.starts_with([' ', '\t']) {
        return vec![(Span::new(0, cell.len()), stand_in(cell, false))];
    }
    let mut found = Vec::new();
    // The start of the text that is not yet known to consist of whole statements.
    let (mut unsettled, mut at) = (0, 0);
    while at < cell.len() {
        let mut end = line_end(cell.as_bytes(), at);
        let line = cell[at..end].trim_start();
        if looks_like_magic(line) && is_complete(&cell[unsettled..at]) {
            let start = end - line.len();
            while cell[..end].ends_with('\\') && end < cell.len() {
                end = line_end(
                    cell.as_bytes(),
                    cell[end..].find('\n').map_or(cell.len(), |next| end + next + 1),
                );
            }
            found.push((Span::new(start, end), stand_in(&cell[start..end], start > at)));
            unsettled = end;
        }
        at = end + 1;
    }
    // `pip install x` or `ls -la` alone in a cell is an "automagic".
    let is_command = |word: &str| {
        ["cat", "cd", "conda", "cp", "ls", "mkdir", "mv", "pip", "rm", "run", "time", "timeit"]
            .contains(&word)
    };
    if found.is_empty()
        && code.split_once(' ').is_some_and(|(word, _)| is_command(word))
        && Source::new(cell.to_owned(), Parsing::Everything).error().is_some()
    {
        found.push((Span::new(0, cell.len()), stand_in(cell, false)));
    }
    found
}

fn looks_like_magic(line: &str) -> bool {
    let is_assigned = line.split_once('=').is_some_and(|(targets, value)| {
        targets.chars().all(|c| is_word_char(c) || " ,.".contains(c))
            && value.trim_start().starts_with(['%', '!'])
    });
    let asks_for_help = line.trim_end().ends_with('?') && !line.contains(['#', '"', '\'']);
    line.starts_with(['%', '!', '?']) || is_assigned || asks_for_help
}

/// Whether `code` leaves no string, bracket or backslash open.
fn is_complete(code: &str) -> bool {
    use super::TokenKind::{Close, Open};
    let Ok(tokens) = super::tokens(code, Span::new(0, code.len())) else {
        return false;
    };
    let count = |kind| tokens.iter().filter(|token| token.kind == kind).count();
    count(Open) <= count(Close) && !code.trim_end_matches(['\r', '\n']).ends_with('\\')
}

/// A call that reads every name in `magic` and rebinds those that it might, on as many lines.
fn stand_in(magic: &str, is_indented: bool) -> String {
    let (mut read, mut written) = (Vec::new(), Vec::new());
    let command = magic
        .trim_start()
        .trim_start_matches('%')
        .split(|c| !is_word_char(c))
        .next()
        .unwrap_or_default();
    let only_reads =
        !magic.trim_start().starts_with(is_word_char) && NEVER_BINDING.contains(&command);
    for piece in magic.split_inclusive(|c| !is_word_char(c)) {
        let word = piece.trim_end_matches(|c| !is_word_char(c));
        if word.starts_with(|c: char| c.is_alphabetic() || c == '_') && !is_keyword(word) {
            // It may be a keyword argument.
            read.push(if piece.ends_with('=') {
                format!("{word}={word}")
            } else {
                word.to_owned()
            });
            written.extend((!only_reads && !piece.ends_with(['.', '('])).then_some(word));
        }
    }
    // In a function, a magic sees the local variables by name.
    read.extend(is_indented.then(|| "locals()".to_owned()));
    let targets =
        if written.is_empty() { String::new() } else { format!("{}, = ", written.join(", ")) };
    format!(
        "{targets}{MAGIC_MARKER}({}{})",
        read.join(", "),
        "\n".repeat(magic.matches('\n').count())
    )
}
