//! `out = []` and a loop that only fills it, to `out = [...]`; also sets and dicts.

use std::ops::Range;

use super::{Collection, FillingLoop};
use crate::fix::{
    Change, Doubts, Fact, Fix, Layout, Reason, Site, Verdict, exposes_docstring, remove_line,
};
use crate::rules::Context;
use crate::semantic::Answer;
use crate::syntax::{Flags, Kind, Node, Source, StatementId, StatementKind, is_word_char};
use crate::text::{CELL_MARKER, Edit, Span};

/// How far above its loop the empty collection may be made.
const MOST_STATEMENTS_BETWEEN: usize = 100;
/// An attribute or an item must be made just above; one a little higher is reported as skipped.
const MOST_STATEMENTS_ABOVE_ITEM: usize = 3;

pub fn check<'a>(context: &Context<'a>) -> Vec<Site> {
    let site = |found: FillingLoop<'a>| {
        let creation = found.creation(context)?;
        let noun = match found.collection {
            Collection::List => "list",
            Collection::Set => "set",
            Collection::Dict => "dict",
        };
        let verdict = Verdict::of(found.rewrite_as_comprehension(context, creation, noun));
        Some(Site {
            span: found.span,
            message: format!("use a {noun} comprehension instead of this loop"),
            verdict,
        })
    };
    FillingLoop::find(context, |header| may_follow_creation(context.source, header))
        .into_iter()
        .filter_map(site)
        .collect()
}

/// The statements in which a loop's accumulator may be made.
fn above(source: &Source, header: StatementId) -> Range<StatementId> {
    source.inside(source[header].parent).start.max(header.saturating_sub(MOST_STATEMENTS_BETWEEN))
        ..header
}

/// Judged without parsing: an assignment beside the loop ends in empty brackets, and its first
/// word is in the loop's last statement.
fn may_follow_creation(source: &Source, header: StatementId) -> bool {
    let action = &source.text()[source[source[header].end - 1].span];
    above(source, header)
        .map(|id| &source[id])
        .filter(|statement| statement.parent == source[header].parent)
        .any(|statement| {
            let text = &source.text()[statement.span];
            let is_empty = text
                .trim_end_matches(|c: char| c.is_whitespace() || ")]}".contains(c))
                .ends_with(['(', '[', '{']);
            statement.targets_end > statement.span.start
                && (is_empty || text.contains('#'))
                && action.contains(text.split(|c| !is_word_char(c)).next().unwrap_or_default())
        })
}

impl<'a> FillingLoop<'a> {
    /// The statement beside the loop that makes the accumulator, empty, if nothing between names it.
    pub(super) fn creation(&self, context: &Context<'a>) -> Option<Node<'a>> {
        let source = context.source;
        let creation = if self.accumulator.is(Kind::Name) {
            context
                .module
                .occurrences_in(
                    &context.module.variable(self.accumulator),
                    above(source, self.header),
                )
                .last()?
                .root()
        } else {
            let mut statements = above(source, self.header)
                .rev()
                .take(MOST_STATEMENTS_ABOVE_ITEM)
                .filter_map(|id| source.parse(id));
            statements.find(|root| {
                root.subtree().any(|node| self.names_accumulator(context.module, node))
            })?
        };
        let (target, value) = creation.as_assignment()?;
        let is_empty = match (value.bare().as_call(), self.collection) {
            (Some((function, arguments)), collection) => {
                let made = context.module.resolve(function)?.path;
                arguments.is_empty()
                    && matches!(
                        (made.as_str(), collection),
                        ("builtins.list", Collection::List)
                            | ("builtins.set", Collection::Set)
                            | ("builtins.dict", Collection::Dict)
                    )
            }
            (None, Collection::List) => {
                value.bare().is(Kind::List) && value.bare().child(0).is_none()
            }
            (None, Collection::Dict) => {
                value.bare().is(Kind::Dict) && value.bare().child(0).is_none()
            }
            (None, Collection::Set) => false,
        };
        let is_same_cell = (creation.statement()..self.header)
            .all(|id| &source.text()[source[id].span] != CELL_MARKER);
        let is_beside =
            source[creation.statement()].parent == source[self.header].parent && is_same_cell;
        (is_empty && is_beside && target.text() == self.accumulator.text()).then_some(creation)
    }

    fn rewrite_as_comprehension(
        &self,
        context: &Context<'a>,
        creation: Node<'a>,
        noun: &str,
    ) -> Result<(Fix, Doubts), Reason> {
        let (source, id) = (context.source, creation.statement());
        let scope_doubts = self.check_new_scope(context)?;
        let mut doubts = self.check_unseen(context, creation)?;
        doubts.extend(scope_doubts);
        if self.key_order_may_matter(context) {
            doubts.add(Fact::IndependentKey);
        }
        let value = creation.last_child().unwrap_or(creation);
        if let Some((constructor, _)) = value.bare().as_call()
            && context.module.builtin(constructor).is_none()
        {
            doubts.note(Fact::NotPatched, constructor);
        }
        if source[id].flags.contains(Flags::SHARES_LINE) || creation.text().contains('#') {
            return Err("the empty collection shares its line, or holds a comment".into());
        }
        if exposes_docstring(source, id) {
            return Err("the string after the empty collection would become a docstring".into());
        }
        let is_evaluated = |annotation: &Node<'a>| {
            source[id].scope.is_none() && annotation.subtree().any(|node| node.is(Kind::Call))
        };
        if let Some(annotation) = creation.annotation().filter(is_evaluated) {
            doubts.note(Fact::AnyOrder, annotation);
        }
        let newline = source.newline(self.span.start);
        let own_comment = source.trailing_comment(id).map(|comment| comment.text);
        let (open, close) =
            if self.collection == Collection::List { ("[", "]") } else { ("{", "}") };
        let copy = self
            .as_plain_copy(context, own_comment)
            .filter(|_| context.module.has_builtin(noun, creation));
        let copy = copy.map(|(iterable, after)| format!("{noun}({iterable}){after}"));
        let value_text = copy.unwrap_or_else(|| match own_comment {
            None => format!("{open}{}{close}", self.comprehension(context)),
            // A type comment is only read at the end of its statement.
            Some(comment) if comment.starts_with("# type:") && !comment.contains("ignore") => {
                format!("{open}{}{close}  {comment}", self.comprehension(context))
            }
            Some(comment) => format!(
                "{open}  {comment}{newline}{}{close}",
                self.comprehension(context).trim_start_matches(['\r', '\n'])
            ),
        });
        let assignment =
            format!("{}{value_text}", &source.text()[creation.span().start..value.span().start]);
        let mut fix = self.replaced_by(context, assignment);
        fix.changes.extend(
            self.removal(context, creation)
                .into_iter()
                .map(|edit| Change { edit, layout: Layout::Verbatim }),
        );
        Ok((fix, doubts))
    }

    /// Takes the empty collection away. A comment that was about it alone moves down to the result.
    fn removal(&self, context: &Context<'a>, creation: Node<'a>) -> Vec<Edit> {
        let source = context.source;
        let (own, loop_line) =
            (source.whole_lines(creation.span()), source.whole_line(self.span.start).start);
        if source.text()[own.end..loop_line].trim().is_empty() {
            return vec![Edit::delete(Span::new(own.start, loop_line))];
        }
        let id = creation.statement();
        let previous_end = id.checked_sub(1).map(|previous| source[previous].span.end);
        let lines_above = std::iter::successors(Some(own), |line| {
            Some(source.whole_line(line.start.checked_sub(1)?))
        });
        let is_comment = |line: &Span| {
            previous_end.is_some_and(|end| end < line.start)
                && source.text()[*line].trim_start().starts_with('#')
        };
        let next_line = source.text()[source.whole_line(own.end)].trim_start();
        let stands_apart =
            id + 1 < self.header && (next_line.is_empty() || next_line.starts_with('#'));
        match lines_above.skip(1).take_while(is_comment).last().filter(|_| stands_apart) {
            Some(top) => {
                let blank =
                    if next_line.is_empty() { source.whole_line(own.end).end } else { own.end };
                vec![
                    Edit::delete(Span::new(top.start, blank)),
                    Edit::insert(loop_line, &source.text()[top.start..own.start]),
                ]
            }
            None => vec![remove_line(source, id)],
        }
    }

    /// The name is now bound only once the collection is full, so nothing may look at it sooner.
    fn check_unseen(&self, context: &Context<'a>, creation: Node<'a>) -> Result<Doubts, Reason> {
        let (source, module) = (context.source, context.module);
        let mut between = creation.statement() + 1..self.header;
        let is_adjacent = between.is_empty();
        let mut doubts = Doubts::default();
        // Other code can reach `self.rows`, or a global, at any time.
        let is_shared = !self.accumulator.is(Kind::Name)
            || !module.is_local(&module.variable(self.accumulator), self.header);
        if is_shared {
            if !is_adjacent {
                return Err(Reason::about(
                    Fact::UnseenWhileFilling.doubt(),
                    self.accumulator.text(),
                ));
            }
            doubts.note(Fact::UnseenWhileFilling, self.accumulator);
            return Ok(doubts);
        }
        let variable = module.variable(self.accumulator);
        let scope = source[self.header].scope;
        let jumps = between
            .any(|id| matches!(source[id].kind, StatementKind::Break | StatementKind::Continue));
        if jumps && module.is_read_after_jump(&variable, self.header) {
            return Err(Reason::about(
                "`{}` is read on a path that skips the loop",
                self.accumulator.text(),
            ));
        }
        let is_guarded =
            source.enclosing(self.header).take_while(|&id| Some(id) != scope).any(|id| {
                !matches!(
                    source[id].kind,
                    StatementKind::If
                        | StatementKind::Elif
                        | StatementKind::For
                        | StatementKind::While
                )
            });
        if is_guarded && module.is_read_on_error(&variable, self.header) {
            doubts.note(Fact::UnreadAfterError, self.accumulator);
        }
        // At module level an exception ends the import, so only code that the loop runs could look.
        let is_out_of_reach =
            || scope.is_none() && !is_guarded && is_adjacent && self.runs_no_unknown_code(context);
        if module.is_captured_around(&variable, self.header) && !is_out_of_reach() {
            doubts.note(Fact::UnseenWhileFilling, self.accumulator);
        }
        Ok(doubts)
    }

    pub(super) fn runs_no_unknown_code(&self, context: &Context<'a>) -> bool {
        context.module.has_effects(self.first_iterable()) == Answer::No
            && context.module.iteration_has_effects(self.first_iterable()) == Answer::No
            && self.first_with_effects(context).is_none()
    }

    /// `d[k] = v` evaluates the value first, and a comprehension the key.
    fn key_order_may_matter(&self, context: &Context<'a>) -> bool {
        self.key.is_some()
            && context.module.order_may_matter(&self.key_parts(), self.element) != Answer::No
    }
}
