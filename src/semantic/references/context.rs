//! What the text before and after a word looks like. This only nominates.

use crate::syntax::is_word_char;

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

/// Whether a word is sure to be prose, since its line starts with `#`. That line may be in a string,
/// but no field can open on it before the word, and the string cannot end there.
pub fn is_on_comment_line(before: &str) -> bool {
    const LONGEST_COMMENT: usize = 200;
    let nearby = &before[before.ceil_char_boundary(before.len().saturating_sub(LONGEST_COMMENT))..];
    let Some((_, line)) = nearby.rsplit_once('\n') else { return false };
    let up_to_line = &before[..before.len() - line.len() - 1];
    let continues_string = up_to_line.trim_end_matches('\r').ends_with('\\');
    line.trim_ascii_start().starts_with('#')
        && !continues_string
        && !["{", "\"\"\"", "'''"].iter().any(|mark| line.contains(mark))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_that_starts_with_a_hash_is_prose_unless_code_may_resume_on_it() {
        assert!(is_on_comment_line("rows = [\n    # see \"tools/"));
        for before in ["x = 1\ny = ", "x = f'''\n# {", "f('''\n# ''', ", "f('a\\\r\n# ', "] {
            assert!(!is_on_comment_line(before), "{before}");
        }
    }
}
