//! How far a suppression comment reaches.

use crate::syntax::{Source, StatementId, Token, tokens};
use crate::text::Span;

/// A header's block, or `None` for the top level.
pub(super) type Block = Option<StatementId>;

/// What a `# ruff: ignore[...]` on a line of its own covers: the next logical line, or inside
/// brackets the next line of code.
pub(super) fn next_line(source: &Source, comment: usize) -> Option<Span> {
    if source.statement_at(comment).is_none() {
        return statement_after(source, comment).map(|id| logical_line(source, id));
    }
    let mut line = source.whole_line(comment);
    while source.text()[line].trim_start().chars().next().is_none_or(|first| first == '#') {
        if line.end == source.text().len() {
            return None;
        }
        line = source.whole_line(line.end);
    }
    Some(line)
}

/// The block whose indentation a comment on a line of its own has. Ruff obeys no other.
pub(super) fn block_of(source: &Source, comment: usize) -> Option<Block> {
    let indentation = source.indentation(comment);
    let indentation_of = |id: StatementId| source.indentation(source[id].span().start);
    let next = statement_after(source, comment);
    let next_indentation = next.map_or("", indentation_of);
    let Some(previous) = source.statement_before(comment) else {
        return indentation.is_empty().then_some(None);
    };
    let is_between_statements = source.statement_at(comment).is_none();
    if is_between_statements && indentation == next_indentation {
        return Some(next.and_then(|id| source[id].parent()));
    }
    // The comment ends a block, or comes between a header and its block.
    let follows_header = source[previous].kind.is_header();
    if is_between_statements && !follows_header && indentation.len() < next_indentation.len() {
        return None;
    }
    let around = std::iter::once(previous).chain(source.enclosing(previous));
    let peer = around.filter(|&id| indentation_of(id) == indentation).last()?;
    Some(source[peer].parent())
}

pub(super) fn end_of(source: &Source, block: Block) -> usize {
    block.map_or(source.text().len(), |header| source.extent(header).end)
}

fn statement_after(source: &Source, offset: usize) -> Option<StatementId> {
    let next = source.statement_before(offset).map_or(0, |id| id + 1);
    source.all().contains(&next).then_some(next)
}

/// A statement with those that follow it after a `;` or a `:`.
fn logical_line(source: &Source, first: StatementId) -> Span {
    let shares_line = |&id: &StatementId| !source.starts_line(source[id].span().start);
    let last = (first + 1..source.all().end).take_while(shares_line).last();
    source[first].span().join(source[last.unwrap_or(first)].span())
}

/// The first line end from `offset` on that can take a comment: not in a string or after a backslash.
pub(super) fn comment_place(source: &Source, offset: usize) -> usize {
    let Some(statement) = source.statement_before(offset) else { return source.line(offset).end };
    let span = logical_line(source, statement);
    let all = tokens(source.text(), span).unwrap_or_default();
    let is_break = |pair: &&[Token]| {
        let gap = &source.text()[pair[0].end()..pair[1].start];
        pair[0].end() > offset && gap.contains('\n') && !gap.contains('\\')
    };
    source.line(all.windows(2).find(is_break).map_or(span.end, |pair| pair[0].end())).end
}
