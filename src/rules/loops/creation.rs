//! The statement that makes a loop's collection, empty: finding it, and taking it away.

use std::ops::Range;

use super::{Collection, FillingLoop, is_type_comment};
use crate::fix::{Reason, Skip, exposes_docstring, remove_line};
use crate::rules::Context;
use crate::syntax::{Flags, Kind, Node, Source, StatementId, is_word_char};
use crate::text::{Edit, Span};

/// How far above its loop the empty collection may be made.
const MOST_STATEMENTS_BETWEEN: usize = 100;
/// An attribute or an item must be made just above; one a little higher is reported as skipped.
const MOST_STATEMENTS_ABOVE_ITEM: usize = 3;

/// `out = []`
#[derive(Clone, Copy)]
pub(super) struct Creation<'a> {
    pub statement: Node<'a>,
    pub value: Node<'a>,
}

/// The statements in which a loop's accumulator may be made.
fn above(source: &Source, header: StatementId) -> Range<StatementId> {
    let block_start = source.inside(source[header].parent()).start;
    block_start.max(header.saturating_sub(MOST_STATEMENTS_BETWEEN))..header
}

/// Judged without parsing: an assignment beside the loop ends in empty brackets, and its first
/// word is in the loop's last statement.
pub(super) fn may_precede(source: &Source, header: StatementId) -> bool {
    let last = source[header].end() - 1;
    let action = &source.text()[source[last].span()];
    above(source, header).any(|id| {
        let statement = &source[id];
        let is_assignment = statement.targets_end() > statement.span().start;
        if statement.parent() != source[header].parent() || !is_assignment {
            return false;
        }
        let text = &source.text()[statement.span()];
        let unclosed = text.trim_end_matches(|c: char| c.is_whitespace() || ")]}".contains(c));
        let may_be_empty = unclosed.ends_with(['(', '[', '{']) || text.contains('#');
        let first_word = text.split(|c| !is_word_char(c)).next().unwrap_or_default();
        may_be_empty && action.contains(first_word)
    })
}

impl<'a> FillingLoop<'a> {
    /// The statement beside the loop that makes the accumulator, if nothing between them names it.
    pub(super) fn creation(&self, context: &Context<'a>) -> Option<Creation<'a>> {
        let source = context.source;
        let statement = self.last_mention_above(context)?;
        let id = statement.statement();
        let (target, value) = statement.as_assignment()?;
        if target.text() != self.accumulator.text() || !self.is_empty(context, value.bare()) {
            return None;
        }
        if source[id].parent() != source[self.header].parent()
            || (id..self.header).any(|between| source.starts_cell(between))
        {
            return None;
        }
        Some(Creation { statement, value })
    }

    fn last_mention_above(&self, context: &Context<'a>) -> Option<Node<'a>> {
        let analysis = context.analysis;
        let above = above(context.source, self.header);
        if self.accumulator.is(Kind::Name) {
            let variable = analysis.scopes.variable(self.accumulator);
            return Some(analysis.scopes.occurrences_in(&variable, above).last()?.root());
        }
        let nearest = above.rev().take(MOST_STATEMENTS_ABOVE_ITEM);
        let mut statements = nearest.filter_map(|id| context.source.parse(id));
        statements.find(|root| root.subtree().any(|node| self.names_accumulator(analysis, node)))
    }

    /// Whether `value` is an empty collection of the kind that the loop fills.
    pub(super) fn is_empty(&self, context: &Context<'a>, value: Node<'a>) -> bool {
        if let Some((function, arguments)) = value.as_call() {
            let made =
                context.analysis.names.resolve(function).and_then(|made| made.name.as_builtin());
            return arguments.is_empty() && made == Some(self.collection.builtin());
        }
        let is_display = match self.collection {
            Collection::List => value.is(Kind::List),
            Collection::Dict => value.is(Kind::Dict),
            Collection::Set => false,
        };
        is_display && value.children().next().is_none()
    }
}

impl<'a> Creation<'a> {
    pub fn id(self) -> StatementId {
        self.statement.statement()
    }

    fn source(self) -> &'a Source {
        self.statement.source()
    }

    /// `out = `, with any annotation.
    pub fn head(self) -> &'a str {
        &self.source().text()[self.statement.span().start..self.value.span().start]
    }

    /// The comment that goes with it: the one after it, if it has its line to itself.
    pub fn comment(self) -> Option<&'a str> {
        if self.with_semicolon().is_some() {
            return None;
        }
        Some(self.source().trailing_comment(self.id())?.text)
    }

    /// If another statement shares its line: itself, and the `;` that parts it from that one.
    fn with_semicolon(self) -> Option<Span> {
        let (source, id) = (self.source(), self.id());
        let own = source[id].span();
        if !source[id].flags.contains(Flags::SHARES_LINE) {
            return None;
        }
        // A loop follows, so there is a next statement.
        let next = source[id + 1].span();
        if are_on_one_line(source, own, next) {
            return Some(Span::new(own.start, next.start));
        }
        let previous = source[id.checked_sub(1)?].span();
        are_on_one_line(source, previous, own).then(|| Span::new(previous.end, own.end))
    }

    /// The edits that take it away from above the loop at `header`.
    pub fn removal(self, header: StatementId) -> Result<Vec<Edit>, Reason> {
        let source = self.source();
        // count = 0; out = []  # type: List[int]
        let comment = source.trailing_comment(self.id());
        let leaves_type_behind = self.with_semicolon().is_some()
            && comment.is_some_and(|comment| is_type_comment(comment.text));
        if leaves_type_behind || self.statement.text().contains('#') {
            return Err(Skip::CommentOnCreation.into());
        }
        if exposes_docstring(source, self.id()) {
            return Err(Skip::ExposesDocstring.into());
        }
        match self.with_semicolon() {
            Some(span) => Ok(vec![Edit::delete(span)]),
            None => Ok(self.line_removal(header)),
        }
    }

    fn line_removal(self, header: StatementId) -> Vec<Edit> {
        let source = self.source();
        let own = source.whole_lines(self.statement.span());
        let loop_start = source.whole_line(source[header].span().start).start;
        if source.text()[own.end..loop_start].trim().is_empty() {
            return vec![Edit::delete(Span::new(own.start, loop_start))];
        }

        // A comment that was about it alone moves down to the result.
        let next_line = source.whole_line(own.end);
        let next_text = source.text()[next_line].trim_start();
        let has_code_between = self.id() + 1 < header;
        let stands_apart = has_code_between && (next_text.is_empty() || next_text.starts_with('#'));
        let comments = self.comment_lines_above();
        if !stands_apart || comments.len() == 0 {
            return vec![remove_line(source, self.id())];
        }
        let end = if next_text.is_empty() { next_line.end } else { own.end };
        vec![
            Edit::delete(Span::new(comments.start, end)),
            Edit::insert(loop_start, &source.text()[comments]),
        ]
    }

    /// Empty if there are none, or if they open the file.
    fn comment_lines_above(self) -> Span {
        let source = self.source();
        let mut lines = Span::empty(source.whole_line(self.statement.span().start).start);
        let Some(previous) = self.id().checked_sub(1) else {
            return lines;
        };
        while lines.start > 0 {
            let line = source.whole_line(lines.start - 1);
            let is_comment = source.text()[line].trim_start().starts_with('#');
            if !is_comment || line.start <= source[previous].span().end {
                break;
            }
            lines.start = line.start;
        }
        lines
    }
}

/// Whether two statements in a row are parted only by a `;`.
fn are_on_one_line(source: &Source, first: Span, second: Span) -> bool {
    let between = &source.text()[first.end..second.start];
    between.replace("\\\r\n", "").replace("\\\n", "").trim_matches([' ', '\t', '\x0c']) == ";"
}
