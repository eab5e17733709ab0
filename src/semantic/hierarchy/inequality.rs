//! Whether a class has a `!=` that may be other than the opposite of its `==`.

use super::{Ancestry, Hierarchy};
use crate::semantic::library::{is_plain_base, is_standard_name};
use crate::syntax::{Kind, Node, StatementKind};

impl<'a> Hierarchy<'a> {
    pub(super) fn has_own_inequality(&self, ancestry: &Ancestry<'a>) -> bool {
        let definitions = |name| -> Vec<Node<'a>> {
            let names = ancestry.classes.iter().flat_map(|&class| self.bindings(class, name));
            names.map(Node::root).collect()
        };
        let (equalities, inequalities) = (definitions("__eq__"), definitions("__ne__"));
        if !inequalities.is_empty() {
            return !inequalities.iter().all(|&method| is_opposite(method, &equalities));
        }
        // `str` has a `__ne__`, which does not ask the `__eq__` of a subclass.
        let mut bases = ancestry.library_bases.iter().filter(|base| is_standard_name(base));
        !equalities.is_empty() && bases.any(|it| !is_plain_base(it) && it.parts()[0] != "enum")
    }
}

/// Whether a `__ne__` only says what Python 3 does by default.
fn is_opposite(method: Node, equalities: &[Node]) -> bool {
    if !method.is(Kind::Def) {
        return false;
    }
    let names = method.parameters().filter_map(Node::bound_name).map(Node::text);
    let [own, other] = names.collect::<Vec<_>>()[..] else { return false };
    let body = body_of(method);
    let declines = |equality: &Node| body_of(*equality).contains("NotImplemented");
    match body.replace(['(', ')'], "") {
        // The stub of a compiled class lists the method whatever it does.
        plain if plain == "..." => true,
        plain if plain == format!("return not {own} == {other}") => true,
        // `not NotImplemented` is false.
        _ if body == format!("return not {own}.__eq__({other})") => {
            !equalities.iter().any(declines)
        }
        _ => matches!(equalities, [only] if mirrors(method, *only)),
    }
}

/// ```python
/// def __ne__(self, other):
///     if not isinstance(other, Version):
///         return NotImplemented
///     return self.key != other.key  # and `__eq__` is the same, with `==`
/// ```
fn mirrors(method: Node, equality: Node) -> bool {
    let source = method.source();
    let exits = source.statements_of(method.statement());
    let exits = exits.filter(|&id| source[id].kind == StatementKind::Return);
    let values = exits.filter_map(|id| source.parse(id)?.expression());
    let verdicts: Vec<Node> = values.filter(|value| value.text() != "NotImplemented").collect();
    let [verdict] = verdicts[..] else { return false };
    let is_comparison = verdict.bare().as_comparison().is_some_and(|(_, sign, _)| sign == "!=");
    let body = body_of(method);
    is_comparison
        && body.matches("!=").count() == 1
        && body.replace("!=", "==") == body_of(equality)
}

/// The code of a function's statements, one on each line.
fn body_of(function: Node) -> String {
    let source = function.source();
    let statements = source.statements_of(function.statement()).skip(1);
    statements.map(|id| &source.text()[source[id].span()]).collect::<Vec<_>>().join("\n")
}
