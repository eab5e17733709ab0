//! Code that compiles only in a certain kind of function, block or scope.

use super::CompileError;
use crate::syntax::{Flags, Kind, Node, Source, StatementId, StatementKind};

const NOT_ASYNC: CompileError = "`await` or `async` outside an async function";

pub(super) fn error_in(node: Node) -> Option<CompileError> {
    match node.kind() {
        _ if node.parent().is_none() => misplaced_statement(node),
        Kind::Await => (!may_await(node)).then_some(NOT_ASYNC),
        Kind::ForClause => {
            let is_async = node.as_iteration()?.is_async;
            (is_async && !may_await(node)).then_some(NOT_ASYNC)
        }
        Kind::Yield => misplaced_yield(node),
        Kind::Walrus => {
            let source = node.source();
            let is_in_class = source.is_class(source[node.statement()].scope());
            let scopes: Vec<_> = node.inner_scopes().collect();
            let binds_outside = scopes.iter().all(|scope| scope.is_comprehension());
            (is_in_class && !scopes.is_empty() && binds_outside)
                .then_some("`:=` in a comprehension of a class")
        }
        _ => None,
    }
}

fn misplaced_statement(statement: Node) -> Option<CompileError> {
    use StatementKind::*;
    let (source, id) = (statement.source(), statement.statement());
    let is_async = source[id].flags.contains(Flags::ASYNC);
    match source[id].kind {
        Return if function_around(statement).is_none() => Some("`return` outside a function"),
        Return if statement.expression().is_some() && is_in_async_generator(statement) => {
            Some("`return` with a value in an async generator")
        }
        Nonlocal if source[id].scope().is_none() => Some("`nonlocal` outside a function"),
        Break | Continue if source.outermost_loop(id).is_none() => {
            Some("`break` or `continue` outside a loop")
        }
        For | With if is_async && !may_await(statement) => Some(NOT_ASYNC),
        Try if source.next_clause(id).is_none() => Some("`try` without `except` or `finally`"),
        Import | From => misplaced_import(statement),
        _ => None,
    }
}

fn is_in_async_generator(statement: Node) -> bool {
    if !may_await(statement) {
        return false;
    }
    let source = statement.source();
    let function = function_around(statement);
    let mentions = source.mentions("yield", source.inside(function));
    let statements = mentions.iter().map(|mention| mention.statement);
    let own = statements.filter(|&id| source[id].scope() == function);
    let mut nodes = own.filter_map(|id| source.parse(id)).flat_map(Node::subtree);
    nodes.any(|node| node.is(Kind::Yield) && node.inner_scopes().next().is_none())
}

fn misplaced_import(statement: Node) -> Option<CompileError> {
    let (source, id) = (statement.source(), statement.statement());
    let is_star = statement.aliases().any(|alias| alias.bound_name().is_none());
    if is_star && source[id].scope().is_some() {
        return Some("`import *` in a function or a class");
    }
    let mut above = (0..id).rev().take_while(|&earlier| !source.starts_cell(earlier));
    if statement.is_future_import() && !above.all(|earlier| source.is_preamble(earlier)) {
        return Some("a `__future__` import below other code");
    }
    let may_be_lazy = !is_star && !statement.is_future_import() && allows_lazy_import(source, id);
    (statement.is_lazy_import() && !may_be_lazy).then_some("an import that cannot be `lazy`")
}

fn allows_lazy_import(source: &Source, id: StatementId) -> bool {
    use StatementKind::*;
    source.enclosing(id).all(|header| !matches!(source[header].kind, Def | Class | Try | Except))
}

fn misplaced_yield(node: Node) -> Option<CompileError> {
    match node.inner_scopes().next() {
        Some(scope) if scope.is(Kind::Lambda) => None,
        Some(_) => Some("`yield` in a comprehension"),
        None if function_around(node).is_none() => Some("`yield` outside a function"),
        None => {
            (node.is_yield_from() && may_await(node)).then_some("`yield from` in an async function")
        }
    }
}

/// A generator expression may await anywhere. Other comprehensions await where they stand.
fn may_await(node: Node) -> bool {
    match node.inner_scopes().find(|scope| matches!(scope.kind(), Kind::Lambda | Kind::Generator)) {
        Some(scope) => scope.is(Kind::Generator),
        None => function_around(node)
            .is_some_and(|header| node.source()[header].flags.contains(Flags::ASYNC)),
    }
}

fn function_around(node: Node) -> Option<StatementId> {
    let source = node.source();
    source[node.statement()].scope().filter(|&header| source[header].kind == StatementKind::Def)
}
