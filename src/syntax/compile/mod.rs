//! What CPython refuses to compile, although our parser builds a tree for it.
//!
//! Reading code never asks this, since pathfix is no syntax checker. Code that a fix writes must pass.

mod context;
mod literals;
#[cfg(test)]
mod tests;

use rustc_hash::FxHashSet;

use super::{Kind, Node, Version};

/// Says what is wrong, in the same words wherever it happens.
pub type CompileError = &'static str;

/// All that keeps a statement from compiling where it stands, on `target` and later.
pub fn compile_errors(statement: Node, target: Version) -> impl Iterator<Item = CompileError> {
    let in_context = statement.subtree().filter_map(context::error_in);
    errors_in_any_context(statement, target).chain(in_context)
}

/// Those errors that do not depend on the function, class or loop around the statement.
pub(super) fn errors_in_any_context(
    statement: Node,
    target: Version,
) -> impl Iterator<Item = CompileError> {
    statement.subtree().filter_map(move |node| match node.kind() {
        Kind::Call | Kind::Class => repeated_keyword(node),
        Kind::Def | Kind::Lambda => repeated_parameter(node),
        Kind::Starred | Kind::DoubleStarred => misplaced_star(node, target),
        Kind::Walrus => misplaced_walrus(node, target),
        Kind::String => literals::error_in_string(node, target),
        Kind::Int | Kind::Float | Kind::Imaginary => literals::error_in_number(node),
        Kind::Import if node.is_lazy_import() && target < Version(15) => Some(TOO_NEW),
        _ => None,
    })
}

const TOO_NEW: CompileError = "syntax that is newer than the target version";

fn has_repeats<'a>(mut names: impl Iterator<Item = &'a str>) -> bool {
    let mut seen = FxHashSet::default();
    names.any(|name| !seen.insert(name))
}

/// `f(a=1, a=2)`
fn repeated_keyword(call: Node) -> Option<CompileError> {
    let labels = call.children().filter_map(Node::as_keyword).map(|(label, _)| label);
    has_repeats(labels).then_some("a repeated keyword argument")
}

/// `def f(a, a)`
fn repeated_parameter(function: Node) -> Option<CompileError> {
    let names = function.children().filter_map(|child| match child.kind() {
        _ if Some(child) == function.lambda_body() => None,
        Kind::Parameter | Kind::Starred | Kind::DoubleStarred => child.first_child(),
        Kind::Name if function.is(Kind::Lambda) => Some(child),
        _ => None,
    });
    has_repeats(names.map(Node::text)).then_some("a repeated parameter")
}

fn misplaced_star(star: Node, target: Version) -> Option<CompileError> {
    let parent = star.parent()?;
    match parent.kind() {
        Kind::Call | Kind::Class | Kind::Dict | Kind::Set | Kind::Lambda | Kind::Parameter => None,
        Kind::Tuple | Kind::List => {
            // `*a, *b = c`
            let is_second = parent.children().find(|item| item.is(Kind::Starred)) != Some(star);
            (is_second && is_target(parent)).then_some("two stars in one target")
        }
        Kind::Subscript | Kind::Annotation => (target < Version(11)).then_some(TOO_NEW),
        _ if parent.is_comprehension() => (target < Version(15)).then_some(TOO_NEW),
        // `x = *a`
        _ => Some("a star outside a list of items"),
    }
}

fn is_target(node: Node) -> bool {
    let is_pattern =
        matches!(node.kind(), Kind::Tuple | Kind::List | Kind::Parenthesized | Kind::Starred);
    node.access().writes() || (is_pattern && node.children().any(is_target))
}

fn misplaced_walrus(walrus: Node, target: Version) -> Option<CompileError> {
    // `a[x := 1]`
    if walrus.parent()?.is(Kind::Subscript) && target < Version(10) {
        return Some(TOO_NEW);
    }
    // `[x for x in (y := z)]`
    let mut loops = walrus.ancestors().filter(|outer| outer.is(Kind::ForClause));
    if loops.any(|clause| clause.as_iteration().is_some_and(|each| each.iterable.holds(walrus))) {
        return Some("`:=` in the iterable of a comprehension");
    }
    // `[(x := 1) for x in z]`
    let name = walrus.target()?.text();
    let comprehensions = walrus.inner_scopes().take_while(|scope| scope.is_comprehension());
    let loops = comprehensions.flat_map(Node::children).filter_map(Node::as_iteration);
    let mut variables = loops.flat_map(|each| each.target.subtree());
    variables
        .any(|variable| variable.access().writes() && variable.text() == name)
        .then_some("`:=` on the variable of a comprehension")
}
