//! Parses code that has metavariables in it.

use crate::syntax::{Kind, Node, Parsing, Source, StatementKind};

/// Stands for `$`, which Python does not allow in a name. It is a letter that no code uses.
pub const SIGIL: char = 'ꓕ';

/// Parses a pattern or a replacement, with `$` spelt as [`SIGIL`].
pub fn parse_snippet(snippet: &str) -> Result<Source, String> {
    let snippet = snippet.trim();
    let is_sigil = |at: usize| {
        let name = snippet[at..].trim_start_matches('$');
        name.starts_with(|c: char| c.is_ascii_uppercase() || c == '_')
            || snippet[..snippet.len() - name.len()].ends_with("$$$")
    };
    let text = snippet
        .char_indices()
        .map(|(at, c)| if c == '$' && is_sigil(at) { SIGIL } else { c })
        .collect();
    let source = Source::new(text, Parsing::Everything);
    if let Some(error) = source.error() {
        return Err(error.message.replace(SIGIL, "$"));
    }
    if source.all().len() != 1 || source[0].kind == StatementKind::Decorator {
        return Err("it must be one expression or one simple statement".to_owned());
    }
    Ok(source)
}

/// The expression that a snippet is, if it is no other kind of statement.
pub fn expression_of(snippet: &Source) -> Option<Node<'_>> {
    let root = snippet.parse(0)?;
    let is_expression = snippet[0].kind == StatementKind::Simple && root.is(Kind::Statement);
    if is_expression { root.expression() } else { None }
}

/// The words of `node`, if it is a dotted name that starts with nothing of the snippet's own.
pub fn global_name<'a>(node: Node<'a>) -> Option<Vec<&'a str>> {
    let words = node.dotted_words()?;
    let binds_first_word =
        |other: Node| other.is(Kind::Name) && other.access().writes() && other.text() == words[0];
    let is_local =
        matches!(words[0], "self" | "cls") || node.root().subtree().any(binds_first_word);
    (!is_local && !node.text().contains(SIGIL)).then_some(words)
}
