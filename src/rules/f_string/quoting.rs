//! Makes the strings inside a field get along with the quotes around it, which are the author's.

use crate::fix::{Reason, Skip};
use crate::syntax::{Literal, TokenKind, Version, tokens};
use crate::text::{Edit, Span, apply};

/// `expression` as `target` accepts it inside `outer` quotes.
pub(super) fn fit(expression: &str, outer: &str, target: Version) -> Result<String, Reason> {
    let requoted = requote(expression, outer);
    if target >= Version(12) {
        return Ok(requoted.unwrap_or_else(|| expression.to_owned()));
    }
    if expression.contains('\\') {
        return Err(Skip::BackslashInField.into());
    }
    requoted.ok_or_else(|| Skip::QuotesInField.into())
}

/// `expression` without `outer` quotes, if its strings can do with the other kind.
pub fn requote(expression: &str, outer: &str) -> Option<String> {
    if !expression.contains(outer) {
        return Some(expression.to_owned());
    }
    let whole = Span::new(0, expression.len());
    let inner = if outer.starts_with('"') { "'" } else { "\"" };
    let mut edits = Vec::new();
    for token in tokens(expression, whole).ok()? {
        if token.kind != TokenKind::String || !token.text.contains(outer) {
            continue;
        }
        let Literal { prefix, body, .. } = Literal::new(token.text);
        if body.contains(['"', '\'']) {
            return None;
        }
        edits.push(Edit::replace(token.span(), format!("{prefix}{inner}{body}{inner}")));
    }
    let requoted = apply(expression, whole, &edits);
    // An empty literal that touches another would read as a triple quote.
    (!requoted.contains(&inner.repeat(3))).then_some(requoted)
}
