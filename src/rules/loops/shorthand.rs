//! The loops that one call can replace, where ruff would send a comprehension back.

use super::{Clause, Collection, FillingLoop};
use crate::fix::{Change, Doubts, Fact, Layout};
use crate::rules::Context;
use crate::semantic::{Answer, Type};
use crate::syntax::{Iteration, Kind, Node, Precedence, Source, Token};
use crate::text::Edit;

impl<'a> FillingLoop<'a> {
    /// `list(rows)`, `sorted(rows)`, `dict(table.items())` or `dict.fromkeys(names, 0)`
    pub(super) fn shorthand(&self, context: &Context<'a>) -> Option<(String, Doubts)> {
        let builtin = self.collection.builtin();
        if !context.analysis.names.has_builtin(builtin, self.first_iterable()) {
            return None;
        }
        let iterable = self.iterable_as_argument();
        if self.is_copy() {
            let is_enough = self.collection == Collection::List && self.iterates_new_list(context);
            let call = || if is_enough { iterable.clone() } else { self.passed_to(builtin) };
            let code = self.as_display().unwrap_or_else(call);
            return self.can_copy_at_once(context).then(|| (code, Doubts::default()));
        }
        let doubts = self.check_shared_value(context)?;
        if self.element.bare().is(Kind::None) {
            return Some((self.passed_to("dict.fromkeys"), doubts));
        }
        let value = self.element.text_for(Precedence::Lambda);
        Some((format!("dict.fromkeys({iterable}, {value})"), doubts))
    }

    /// `{a, b}` for a copy of `[a, b]`, where ruff would send `set([a, b])` back.
    fn as_display(&self) -> Option<String> {
        let display = self.first_iterable().with_parentheses();
        let items: Vec<Node> = display.bare().children().collect();
        let is_written_out = matches!(display.bare().kind(), Kind::List | Kind::Tuple);
        if !is_written_out || items.is_empty() || !items.iter().all(|it| it.is_plain_argument()) {
            return None;
        }
        if !display.source().comments(display.span()).is_empty() {
            return None;
        }
        let inside = items.iter().map(|item| item.text()).collect::<Vec<_>>().join(", ");
        // Python builds `{8, 0, 16}` in another way, so it may iterate in another order. The order of
        // strings changes from run to run in any case.
        let may_be_reordered = items.len() > 2
            && !items.iter().all(|item| item.bare().is(Kind::String))
            && !items.iter().any(|item| item.subtree().any(|part| part.is(Kind::Name)));
        match self.collection {
            Collection::List if display.bare().is(Kind::Tuple) => Some(format!("[{inside}]")),
            Collection::Set if !may_be_reordered => Some(format!("{{{inside}}}")),
            _ => None,
        }
    }

    /// A call with the iterable as its one argument.
    pub(super) fn passed_to(&self, function: &str) -> String {
        let iterable = self.first_iterable();
        if iterable.is(Kind::Generator) {
            return format!("{function}{}", iterable.text());
        }
        format!("{function}({})", self.iterable_as_argument())
    }

    fn iterable_as_argument(&self) -> String {
        self.first_iterable().text_for(Precedence::Lambda).into_owned()
    }

    /// `code` with the comment that stood beside the loop, or else the `earlier` one, and the change
    /// that puts the other comments above it. `None` if some comment would have no place.
    pub(super) fn with_comments(
        &self,
        context: &Context<'a>,
        code: String,
        earlier: Option<&str>,
    ) -> Option<(String, Option<Change>)> {
        let (source, comments) = (context.source, self.comments(context));
        if comments.iter().any(|comment| self.element.span().covers(comment.span())) {
            return None;
        }
        let (above, beside): (Vec<Token>, Vec<Token>) =
            comments.into_iter().partition(|comment| source.starts_line(comment.start));
        let beside: Vec<&str> = beside.iter().map(|comment| comment.text).chain(earlier).collect();
        let code = match beside[..] {
            [] => code,
            [only] => format!("{code}  {only}"),
            _ => return None,
        };
        Some((code, self.lift(source, &above)))
    }

    fn lift(&self, source: &Source, comments: &[Token]) -> Option<Change> {
        let start = self.span.start;
        let (indentation, newline) = (source.indentation(start), source.newline(start));
        let lines = comments.iter().flat_map(|comment| [indentation, comment.text, newline]);
        let edit = Edit::insert(source.line(start).start, lines.collect::<String>());
        (!comments.is_empty()).then_some(Change { edit, layout: Layout::Verbatim })
    }

    /// The target of a loop that has one plain `for` and no filter.
    fn only_target(&self) -> Option<Node<'a>> {
        match self.clauses[..] {
            [Clause::For(Iteration { target, is_async: false, .. })] => Some(target.bare()),
            _ => None,
        }
    }

    fn only_key(&self) -> Option<Node<'a>> {
        match self.key_parts[..] {
            [key] if !key.is_followed_by_comma() => Some(key),
            _ => None,
        }
    }

    /// Whether it only copies the items of its iterable, or for a dict the pairs.
    pub(super) fn is_copy(&self) -> bool {
        let Some(target) = self.only_target() else { return false };
        if self.collection != Collection::Dict {
            return is_same_name(target, self.element);
        }
        let parts: Vec<Node> = target.children().collect();
        let ([first, second], Some(key)) = (&parts[..], self.only_key()) else { return false };
        is_same_name(*first, key)
            && is_same_name(*second, self.element)
            && !is_same_name(key, self.element)
    }

    pub(super) fn can_copy_at_once(&self, context: &Context<'a>) -> bool {
        let (analysis, iterable) = (context.analysis, self.first_iterable());
        match self.collection {
            Collection::List => analysis.effects.of_measuring(iterable) == Answer::No,
            // `set(other)` may iterate in another order than a set that was filled item by item.
            Collection::Set => {
                analysis.types.of(iterable).is_exactly(Type::LIST | Type::TUPLE | Type::STR)
            }
            Collection::Dict => analysis.effects.of_copying_pairs(iterable) == Answer::No,
        }
    }

    /// Whether the iterable is a list that nothing else holds, and so needs no copy.
    pub(super) fn iterates_new_list(&self, context: &Context<'a>) -> bool {
        let iterable = self.first_iterable().bare();
        match iterable.as_call() {
            Some((function, _)) => {
                matches!(context.analysis.names.builtin(function), Some("sorted" | "list"))
            }
            None => matches!(iterable.kind(), Kind::List | Kind::ListComprehension),
        }
    }

    /// The `value` of `found[item] = value`, if it does not depend on the item.
    pub(super) fn value_for_every_key(&self) -> Option<Node<'a>> {
        let (target, value) = (self.only_target()?, self.element.bare());
        let uses_target = value.subtree().any(|part| is_same_name(part, target));
        (is_same_name(target, self.only_key()?) && !uses_target).then_some(value)
    }

    /// If the loop gives each item, as a key, one and the same value: the doubts about evaluating
    /// that value once, and even for no items.
    fn check_shared_value(&self, context: &Context<'a>) -> Option<Doubts> {
        let analysis = context.analysis;
        let value = self.value_for_every_key()?;
        let mut doubts = Doubts::default();
        let is_shared = match value.kind() {
            Kind::Name => {
                let variable = analysis.scopes.variable(value);
                analysis.flow.is_bound(value) == Answer::Yes
                    && analysis.flow.may_be_rebound(&variable, self.header) == Answer::No
            }
            Kind::Attribute => {
                // `math.inf` is always there.
                let library = analysis.names.library(value);
                if !library.is_some_and(|name| matches!(name.parts(), ["math", _])) {
                    doubts.note(Fact::AnyOrder, value);
                }
                value.dotted_words().is_some()
            }
            _ => value.subtree().all(is_constant),
        };
        is_shared.then_some(doubts)
    }
}

fn is_same_name(one: Node, other: Node) -> bool {
    let (one, other) = (one.bare(), other.bare());
    one.is(Kind::Name) && other.is(Kind::Name) && one.text() == other.text()
}

/// Whether a node can be part of a value that is written out and cannot be changed.
fn is_constant(node: Node) -> bool {
    use Kind::*;
    matches!(node.kind(), Int | Float | Bool | None | String | Unary | Tuple | Parenthesized)
}
