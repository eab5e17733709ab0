use crate::syntax::{Node, Source, StatementId};
use crate::text::{Edit, Span};

/// Removes the lines of a statement that has them to itself, without doubling a run of blank lines.
pub fn remove_line(source: &Source, statement: StatementId) -> Edit {
    remove_lines(source, source.whole_lines(source[statement].span()), statement)
}

/// Likewise for the whole `lines` of several statements, from `statement` on.
pub(super) fn remove_lines(source: &Source, lines: Span, statement: StatementId) -> Edit {
    let is_blank = |line: Span| line.len() > 0 && source.text()[line].trim().is_empty();
    let (mut around, mut above, mut below) = (lines, 0, 0);
    while around.start > 0 && is_blank(source.whole_line(around.start - 1)) {
        (around.start, above) = (source.whole_line(around.start - 1).start, above + 1);
    }
    while around.end < source.text().len() && is_blank(source.whole_line(around.end)) {
        (around.end, below) = (source.whole_line(around.end).end, below + 1);
    }
    let opens_block = source[statement]
        .parent()
        .is_some_and(|header| source.whole_line(source[header].span().end).end == around.start);
    Edit::delete(if around.start == 0 || opens_block || above >= below {
        Span::new(lines.start, around.end)
    } else {
        Span::new(around.start, lines.end)
    })
}

/// Whether removing a statement would make the string after it a docstring.
pub fn exposes_docstring(source: &Source, statement: StatementId) -> bool {
    let scope = source[statement].scope();
    let earlier = source.inside(scope).start..statement;
    let next =
        || (statement + 1..source.inside(scope).end).find(|&id| !source[id].kind.is_import());
    source[statement].parent() == scope
        && earlier.into_iter().all(|id| source[id].kind.is_import())
        && next().is_some_and(|id| source.parse(id).is_some_and(Node::is_string_statement))
}
