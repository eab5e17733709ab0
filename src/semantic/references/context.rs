//! What the text before and after a word looks like. This only nominates.

use crate::syntax::is_word_char;

pub fn anywhere(_: &str, _: &str) -> bool {
    true
}

/// The code that follows, past any spaces, line breaks and comments.
pub fn next_code(mut after: &str) -> &str {
    loop {
        after = after.trim_start_matches(|c: char| c.is_whitespace() || c == '\\');
        match after.strip_prefix('#') {
            Some(comment) => after = comment.split_once('\n').map_or("", |(_, rest)| rest),
            None => return after,
        }
    }
}

pub fn ends_line(after: &str) -> bool {
    let next = after.trim_start_matches([' ', '\t', '\x0c']);
    next.is_empty() || next.starts_with(['\r', '\n', '#'])
}

pub fn follows_dot(before: &str) -> bool {
    before.trim_end_matches(|c: char| c.is_whitespace() || c == '\\').ends_with('.')
}

pub fn follows_quote(before: &str) -> bool {
    before.ends_with(['"', '\''])
}

pub fn precedes_quote(after: &str) -> bool {
    after.starts_with(['"', '\''])
}

pub fn precedes_equals(after: &str) -> bool {
    let next = next_code(after);
    next.starts_with('=') && !next.starts_with("==")
}

/// Splits a text before the dotted name that it ends in: `f(a.b` gives `f(` and `a.b`.
pub fn split_off_dotted_name(text: &str) -> (&str, &str) {
    text.split_at(text.trim_end_matches(|c| is_word_char(c) || c == '.').len())
}
