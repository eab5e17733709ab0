//! Makes the strings inside a field get along with the quotes around it.

use crate::syntax::{Literal, TokenKind, tokens};
use crate::text::{Edit, Span, apply};

pub(super) fn other_quote(quote: &str) -> &'static str {
    if quote.starts_with('"') { "'" } else { "\"" }
}

/// `expression` as every Python from 3.6 accepts it inside `outer` quotes, if there is such a form.
pub(super) fn requote(expression: &str, outer: &str) -> Option<String> {
    if expression.contains('\\') {
        return None;
    } else if !expression.contains(outer) {
        return Some(expression.to_owned());
    }
    let whole = Span::new(0, expression.len());
    let inner = other_quote(outer);
    let mut edits = Vec::new();
    for token in tokens(expression, whole)
        .ok()?
        .iter()
        .filter(|token| token.kind == TokenKind::String && token.text.contains(outer))
    {
        let literal =
            Some(Literal::new(token.text)).filter(|literal| !literal.body.contains(['"', '\'']))?;
        edits.push(Edit::replace(
            token.span(),
            format!("{}{inner}{}{inner}", literal.prefix, literal.body),
        ));
    }
    // An empty literal that touches another would read as a triple quote.
    Some(apply(expression, whole, &edits)).filter(|requoted| !requoted.contains(&inner.repeat(3)))
}
