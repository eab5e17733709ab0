//! Finds IPython's magics and shell escapes in a notebook cell, and words a stand-in for each.

use super::lexer::{is_word_char, line_end};
use super::{Parsing, Source, is_keyword, strings};
use crate::text::{Edit, MAGIC_MARKER, Span, apply};

/// Magics that bind no variable. The empty name stands for `!` and `?`.
#[rustfmt::skip]
const NEVER_BINDING: &[&str] = &[
    "", "cat", "cd", "conda", "config", "cp", "env", "html", "javascript", "js", "latex", "load_ext",
    "ls", "markdown", "matplotlib", "mkdir", "mv", "pip", "pwd", "rm", "svg", "writefile",
];
/// Magics that run another program, and bind only what an option names: `%%bash --out listing`.
const RUNNING_PROGRAMS: &[&str] = &["bash", "perl", "python", "ruby", "script", "sx", "system"];
/// In Databricks, one of these on the first line gives the language of the whole cell.
const LANGUAGES: &[&str] = &["fs", "md", "r", "scala", "sh", "sql"];
/// Magics that run their own text as Python.
const RUNNING_THEIR_TEXT: &[&str] = &["prun", "time", "timeit"];
/// Python code with one of these may bind names that it does not spell.
const REFLECTIVE: &[&str] = &["import *", "exec", "globals", "locals", "vars", "get_ipython"];
/// Magics that IPython also takes without their `%`.
#[rustfmt::skip]
const AUTOMAGICS: &[&str] = &[
    "autoreload", "cat", "cd", "conda", "cp", "load", "load_ext", "ls", "matplotlib", "mkdir", "mv",
    "pip", "pylab", "reset", "rm", "run", "store", "time", "timeit",
];

/// The variables that hidden text may bind.
#[derive(Clone, Copy, PartialEq)]
enum Binds {
    Nothing,
    NamesInIt,
    /// As `%run`, `%store -r`, `%pylab` and any magic that we do not know may.
    Anything,
}

/// The spans of a cell that are not Python, each with a statement to take its place.
pub fn find_magics(cell: &str) -> Vec<(Span, String)> {
    let whole_cell = |binds| vec![(Span::new(0, cell.len()), stand_in(cell, binds, false))];
    let is_code = |line: &&str| !line.trim().is_empty() && !line.trim_start().starts_with('#');
    let first_line = cell.lines().find(is_code).unwrap_or_default();
    if first_line.trim_start().starts_with("%%") {
        return whole_cell(magic_binds(&cell[cell.find(first_line).unwrap_or(0)..]));
    }
    // IPython dedents a cell that starts indented; we leave such a cell alone.
    if first_line.starts_with([' ', '\t']) {
        return whole_cell(code_binds(cell));
    }
    let mut found = Vec::new();
    // The start of the text that is not yet known to consist of whole statements.
    let (mut unsettled, mut at) = (0, 0);
    while at < cell.len() {
        let mut end = line_end(cell.as_bytes(), at);
        let line = cell[at..end].trim_start();
        let has_prompt = without_prompt(line) != line;
        if (has_prompt || looks_like_magic(line)) && is_complete(&cell[unsettled..at]) {
            // Likewise a pasted session, whose prompts IPython strips.
            if has_prompt {
                return whole_cell(code_binds(cell));
            }
            let start = end - line.len();
            end = end_of_continuation(cell, end);
            let magic = &cell[start..end];
            found.push((Span::new(start, end), stand_in(magic, magic_binds(magic), start > at)));
            unsettled = end;
        }
        at = end + 1;
    }
    if let Some(rest_of_line) = after_language(first_line) {
        // In Jupyter, `%sql SELECT 1` may have Python on the lines below it.
        if !is_python_apart_from(cell, &found) {
            return whole_cell(Binds::Nothing);
        }
        if rest_of_line.trim().is_empty() {
            return whole_cell(Binds::NamesInIt);
        }
    }
    if found.is_empty() && is_automagic(first_line, cell) {
        return whole_cell(magic_binds(&format!("%{}", cell.trim_start())));
    }
    found
}

/// What follows `%sql` or `%md-sandbox`.
fn after_language(line: &str) -> Option<&str> {
    let magic = line.strip_prefix('%')?;
    let (name, rest) = split_first_word(magic);
    LANGUAGES.contains(&name).then(|| rest.strip_prefix("-sandbox").unwrap_or(rest))
}

fn split_first_word(text: &str) -> (&str, &str) {
    text.split_at(text.find(|c| !is_word_char(c)).unwrap_or(text.len()))
}

fn is_python_apart_from(cell: &str, magics: &[(Span, String)]) -> bool {
    let edits: Vec<_> = magics.iter().map(|(span, text)| Edit::replace(*span, text)).collect();
    let code = apply(cell, Span::new(0, cell.len()), &edits);
    Source::new(code, Parsing::Everything).error().is_none()
}

/// The end of the last line that backslashes join to the line that ends at `end`.
fn end_of_continuation(cell: &str, mut end: usize) -> usize {
    while cell[..end].ends_with('\\') && end < cell.len() {
        let next_line = cell[end..].find('\n').map_or(cell.len(), |next| end + next + 1);
        end = line_end(cell.as_bytes(), next_line);
    }
    end
}

/// `pip install x` or `ls -la`, alone in a cell.
fn is_automagic(first_line: &str, cell: &str) -> bool {
    first_line.split_once(' ').is_some_and(|(word, _)| AUTOMAGICS.contains(&word))
        && !is_python_apart_from(cell, &[])
}

/// What follows `>>>` or `In [1]:`.
fn without_prompt(line: &str) -> &str {
    let after_number = || {
        let (number, rest) = line.strip_prefix("In [")?.split_once("]: ")?;
        number.parse::<u32>().is_ok().then_some(rest)
    };
    line.strip_prefix(">>>").or_else(after_number).unwrap_or(line)
}

fn looks_like_magic(line: &str) -> bool {
    let asks_for_help = line.trim_end().ends_with('?') && !line.contains(['#', '"', '\'']);
    line.starts_with(['%', '!', '?']) || asks_for_help || assigned_magic(line).is_some()
}

/// Where the magic starts in `times[n] = %timeit -o f(n)` or `files = !ls`. As in IPython, it follows
/// the first `=` outside brackets.
fn assigned_magic(line: &str) -> Option<usize> {
    let (bytes, mut at, mut depth) = (line.as_bytes(), 0, 0);
    loop {
        match *bytes.get(at)? {
            b'"' | b'\'' => at = strings::scan(bytes, at).ok()? - 1,
            b'(' | b'[' | b'{' => depth += 1,
            b')' | b']' | b'}' => depth -= 1,
            b'#' => return None,
            b'=' if depth == 0 => break,
            _ => {}
        }
        at += 1;
    }
    let value = line[at + 1..].trim_start();
    value.starts_with(['%', '!']).then_some(line.len() - value.len())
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

fn magic_binds(magic: &str) -> Binds {
    let start = if magic.starts_with(['%', '!']) { None } else { assigned_magic(magic) };
    let start = start.or_else(|| magic.find(['%', '!']));
    let (targets, call) = magic.split_at(start.unwrap_or(magic.len()));
    let call = call.trim_start_matches('%');
    let (command, text) = split_first_word(call);
    if NEVER_BINDING.contains(&command) {
        return if targets.contains('=') { Binds::NamesInIt } else { Binds::Nothing };
    }
    if RUNNING_PROGRAMS.contains(&command) || LANGUAGES.contains(&command) {
        return Binds::NamesInIt;
    }
    if !RUNNING_THEIR_TEXT.contains(&command) {
        return Binds::Anything;
    }
    // `%timeit` runs its text in a function, and binds only what `-v` names.
    let is_contained = command == "timeit" && !targets.contains('=') && !text.contains("-v");
    match code_binds(text) {
        Binds::NamesInIt if is_contained => Binds::Nothing,
        binds => binds,
    }
}

/// For Python code that is hidden from the analysis.
fn code_binds(code: &str) -> Binds {
    let has_magic = code.lines().any(|line| {
        let line = without_prompt(line.trim_start()).trim_start_matches([' ', '.', ':']);
        line.contains('%') && looks_like_magic(line)
    });
    if has_magic || REFLECTIVE.iter().any(|word| code.contains(word)) {
        Binds::Anything
    } else {
        Binds::NamesInIt
    }
}

/// A call that reads every name in `magic` and rebinds those that it might, on as many lines.
fn stand_in(magic: &str, binds: Binds, is_indented: bool) -> String {
    let (mut positional, mut keywords, mut written) = (Vec::new(), Vec::new(), Vec::new());
    let mut previous = "";
    for piece in magic.split_inclusive(|c| !is_word_char(c)) {
        let word = piece.trim_end_matches(|c| !is_word_char(c));
        if word.is_empty() {
            continue;
        }
        let is_defined = matches!(previous, "def" | "class" | "import");
        previous = word;
        if !word.starts_with(|c: char| c.is_alphabetic() || c == '_') || is_keyword(word) {
            continue;
        }
        if piece.ends_with('=') {
            keywords.push(format!("{word}={word}"));
        } else {
            positional.push(word.to_owned());
        }
        let is_only_used = piece.ends_with(['.', '(']) && !is_defined;
        if binds != Binds::Nothing && !is_only_used {
            written.push(word);
        }
    }
    // In a function, a magic sees the local variables by name.
    if is_indented {
        positional.push("locals()".to_owned());
    }
    if binds == Binds::Anything {
        positional.push(format!("exec({MAGIC_MARKER})"));
        // The word in a magic's text must not hide the builtin.
        written.retain(|&word| word != "exec");
    }
    let targets =
        if written.is_empty() { String::new() } else { format!("{}, = ", written.join(", ")) };
    let arguments = [positional, keywords].concat().join(", ");
    let line_ends = "\n".repeat(magic.matches('\n').count());
    format!("{targets}{MAGIC_MARKER}({arguments}{line_ends})")
}
