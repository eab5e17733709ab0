//! Uses of a value that a tuple would not survive.

use super::{Types, library};
use crate::semantic::library::refuses_tuple;
use crate::syntax::{Flags, Kind, Node, ParameterKind, Source, StatementId, StatementKind};

/// What a subclass of `tuple` would need to get through a use.
#[derive(Clone, Copy)]
pub(super) enum Need<'a> {
    NothingHelps,
    Method(&'a str),
    Attribute(&'a str),
}

impl<'a> Types<'a> {
    /// `None` if a plain tuple might get through the use that is made of `name`.
    pub(super) fn needed_by_use(&self, name: Node<'a>) -> Option<Need<'a>> {
        self.needed_directly(name).or_else(|| self.needed_by_project_function(name))
    }

    fn needed_directly(&self, name: Node<'a>) -> Option<Need<'a>> {
        let user = name.user()?;
        if let Some((_, attribute)) = user.as_attribute() {
            let need = if user.called_by().is_some() {
                Need::Method(attribute)
            } else {
                Need::Attribute(attribute)
            };
            return (!library::is_tuple_attribute(attribute)).then_some(need);
        }
        if let Some((function, position)) = positional_use(name) {
            let method = refuses_tuple(&self.names.library(function)?, position)?;
            return Some(if method.is_empty() { Need::NothingHelps } else { Need::Method(method) });
        }
        let (first, second) = user.pair()?;
        let is_first = first.holds(name);
        let other = if is_first { second.bare() } else { first.bare() };
        let is_text = other.is(Kind::String);
        let is_number = matches!(other.kind(), Kind::Int | Kind::Float);
        match (user.kind(), user.as_binary().map(|(_, operator, _)| operator)) {
            (Kind::Call, _) if is_first => Some(Need::Method("__call__")),
            (Kind::Subscript, _) if is_first && is_text => Some(Need::Method("__getitem__")),
            (Kind::Binary, Some("+")) if is_text || is_number => {
                Some(Need::Method(if is_first { "__add__" } else { "__radd__" }))
            }
            (Kind::Binary, Some("-")) if is_number => {
                Some(Need::Method(if is_first { "__sub__" } else { "__rsub__" }))
            }
            (Kind::Binary, Some("%"))
                if is_first && matches!(other.kind(), Kind::Int | Kind::Tuple | Kind::Dict) =>
            {
                Some(Need::Method("__mod__"))
            }
            // Only the first comparison of a chain is sure to be made.
            (Kind::Comparison, _) if is_first || second.holds(name) => {
                match user.comparison_operators().first()?.0.as_str() {
                    "in" | "not in" if is_first && is_text => Some(Need::NothingHelps),
                    "<" | "<=" | ">" | ">=" if is_number => Some(Need::Method("__lt__")),
                    _ => None,
                }
            }
            _ => None,
        }
    }

    /// A function may begin with such a use of its parameter:
    ///
    /// ```python
    /// def load(path):
    ///     module, name = path.rsplit(".", 1)
    /// ```
    fn needed_by_project_function(&self, name: Node<'a>) -> Option<Need<'a>> {
        let (callee, position) = positional_use(name)?;
        let function = self.names.definition(callee).filter(|header| header.is(Kind::Def))?;
        let (source, id) = (function.source(), function.statement());
        let runs_at_once = source.decorators(id).next().is_none()
            && !source[id].flags.contains(Flags::ASYNC)
            && source.mentions("yield", source.inside(Some(id))).is_empty();
        if !runs_at_once {
            return None;
        }
        let mut named = function
            .parameters()
            .take_while(|parameter| parameter.parameter_kind() == ParameterKind::Named);
        let parameter = self.scopes.variable(named.nth(position)?.bound_name()?);
        let first = first_statement_to_run(source, id)?;
        let is_sure_to_run =
            |read: &&Node<'a>| read.access().reads() && read.ancestors().all(evaluates_all_parts);
        let reads = self.scopes.occurrences_in(&parameter, first..first + 1);
        let needed =
            reads.iter().filter(is_sure_to_run).find_map(|&read| self.needed_directly(read))?;
        (!self.may_be_replaced(callee)).then_some(needed)
    }
}

/// The function that `name` is passed to, and at which position.
fn positional_use(name: Node) -> Option<(Node, usize)> {
    let (call, position) = name.passed_to()?;
    let (function, arguments) = call.as_call()?;
    arguments[..=position]
        .iter()
        .all(|argument| argument.is_plain_argument())
        .then_some((function, position))
}

fn evaluates_all_parts(node: Node) -> bool {
    use Kind::*;
    matches!(
        node.kind(),
        Attribute | Subscript | Call | Binary | Tuple | Parenthesized | Assign | Statement | Not
    )
}

/// The first statement of a function, if the function cannot return once that has raised.
fn first_statement_to_run(source: &Source, function: StatementId) -> Option<StatementId> {
    let is_docstring = |&id: &StatementId| source.parse(id).is_some_and(Node::is_string_statement);
    let mut first = source.block(Some(function)).find(|id| !is_docstring(id))?;
    if source[first].kind == StatementKind::Try {
        let mut clauses = source.clauses_from(first).skip(1);
        let only_raises = |clause: StatementId| {
            source[clause].kind == StatementKind::Except
                && matches!(source.body(clause)[..], [first, ..] if source[first].kind == StatementKind::Raise)
        };
        if !clauses.all(only_raises) {
            return None;
        }
        first = *source.body(first).first()?;
    }
    matches!(source[first].kind, StatementKind::Simple | StatementKind::If | StatementKind::Return)
        .then_some(first)
}
