//! The last line of defence before a write: what the edits touched must compile, and keep its comments.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::Failure;
use crate::syntax::{CompileError, Source, StatementId, Version, compile_errors};
use crate::text::{Edit, OffsetMap, Span};

/// `new` is `old` after the sorted `edits`.
pub(super) fn verify(
    old: &Source,
    new: &Source,
    edits: &[Edit],
    target: Version,
) -> Result<(), Failure> {
    let map = OffsetMap::new(edits);
    let mut errors = errors_at(new, map.new_spans(), target);
    if let Some(error) = new.error() {
        return Err(Failure::Invalid(error.message.clone()));
    }
    if !errors.is_empty() {
        // A notebook may await at its top level, and a file may be newer than its target.
        let old_spans = edits.iter().map(|edit| edit.span);
        let inherited = errors_at(&old.twin(old.parsing()), old_spans, target);
        errors.retain(|error| !inherited.contains(error));
    }
    if let Some(&error) = errors.first() {
        return Err(Failure::Invalid(error.to_owned()));
    }
    match lost_comment(old, new, edits, &map) {
        Some(comment) => Err(Failure::Bug(format!("a fix would lose the comment `{comment}`"))),
        None => Ok(()),
    }
}

/// For the statements that `spans` touch. One that does not even parse is left in [`Source::error`].
fn errors_at(
    source: &Source,
    spans: impl Iterator<Item = Span>,
    target: Version,
) -> BTreeSet<CompileError> {
    let touched: BTreeSet<_> = spans.flat_map(|span| statements_touching(source, span)).collect();
    let statements = touched.into_iter().filter_map(|id| source.parse(id));
    statements.flat_map(|statement| compile_errors(statement, target)).collect()
}

/// A deletion leaves an empty span, which still touches the statement that it cut.
fn statements_touching(source: &Source, span: Span) -> impl Iterator<Item = StatementId> {
    let first = match source.statement_before(span.start) {
        Some(id) if source[id].span().end < span.start => id + 1,
        before => before.unwrap_or(0),
    };
    let end = source.statement_before(span.end).map_or(0, |last| last + 1);
    first..end
}

fn lost_comment<'a>(
    old: &'a Source,
    new: &'a Source,
    edits: &[Edit],
    map: &OffsetMap,
) -> Option<&'a str> {
    let mut losses = FxHashMap::<&str, isize>::default();
    for (edit, new_span) in edits.iter().zip(map.new_spans()) {
        for comment in old.comments(edit.span) {
            *losses.entry(comment.text).or_default() += 1;
        }
        for comment in new.comments(new_span) {
            *losses.entry(comment.text).or_default() -= 1;
        }
    }
    // Two comments that end up on one line read as a single longer one, and two imports that merge
    // share the `# noqa` that each had.
    let survives = |comment: &str| {
        let statements = map.new_spans().flat_map(|span| statements_touching(new, span));
        let imports = statements.filter(|&id| new[id].kind.is_import());
        let lines = imports.map(|id| new.whole_lines(new[id].span()));
        map.new_spans().chain(lines).any(|span| new.text()[span].contains(comment))
    };
    let lost = losses.into_iter().find(|&(comment, count)| count > 0 && !survives(comment));
    lost.map(|(comment, _)| comment)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::syntax::Parsing;
    use crate::text::apply;

    /// For the edit that turns the first `from` in `old` into `to`.
    fn verdict(old: &str, from: &str, to: &str) -> Result<(), Failure> {
        let start = old.find(from).unwrap();
        let edits = [Edit::replace(Span::new(start, start + from.len()), to)];
        let old = Source::new(old.to_owned(), Parsing::OnDemand);
        let new = Source::new(apply(old.text(), old.whole(), &edits), Parsing::OnDemand);
        verify(&old, &new, &edits, Version(11))
    }

    #[test]
    fn a_result_that_does_not_compile_is_refused() {
        assert!(verdict("x = 1\n", "1", "2").is_ok());
        for (old, from, to) in [
            ("x = 1\n", "1", "2 +"),
            ("from old import (\n    a,\n)\n", "    a,\n", ""),
            ("from old import a, b\n", " b", ""),
            ("x = a + b\n", "a +", "/"),
            ("if x:\n    import a\n", "    import a\n", ""),
            ("f(a=1, b=2)\n", "b", "a"),
            ("x = 1\n", "x =", "return"),
            ("from __future__ import annotations\n", "", "import os\n"),
            ("x = f'{a}'\n", "a", "a['k']"),
        ] {
            assert!(matches!(verdict(old, from, to), Err(Failure::Invalid(_))), "{old}");
        }
    }

    #[test]
    fn an_error_that_was_there_before_is_not_the_fault_of_the_fix() {
        assert!(verdict("await f(1)\n", "1", "2").is_ok());
    }

    #[test]
    fn a_result_that_loses_a_comment_is_refused() {
        assert!(matches!(verdict("x = 1  # one\n", "1  # one", "2"), Err(Failure::Bug(_))));
    }
}
