//! What the outline says about functions, classes and loops.

use std::borrow::Cow;
use std::ops::Range;

use super::{Node, Source, StatementId, StatementKind};
use crate::text::{CELL_MARKER, MAGIC_MARKER};

impl Source {
    /// A header and everything in its block.
    pub fn statements_of(&self, header: StatementId) -> Range<StatementId> {
        header..self[header].end()
    }

    pub fn is_class(&self, scope: Option<StatementId>) -> bool {
        scope.is_some_and(|id| self[id].kind == StatementKind::Class)
    }

    pub fn is_in_function(&self, id: StatementId) -> bool {
        self.enclosing(id).any(|header| self[header].kind == StatementKind::Def)
    }

    /// Whether a statement is the mark before a notebook's cell.
    pub fn starts_cell(&self, id: StatementId) -> bool {
        &self.text()[self[id].span()] == CELL_MARKER
    }

    /// Whether this is the code of a notebook, which starts with the mark of its first cell.
    pub fn has_cells(&self) -> bool {
        !self.all().is_empty() && self.starts_cell(0)
    }

    /// Whether a statement stands in for a magic of a notebook.
    pub fn is_magic(&self, id: StatementId) -> bool {
        self.text()[self[id].span()].contains(MAGIC_MARKER)
    }

    /// Whether a statement must stay above all others: the docstring, or a `__future__` import.
    pub fn is_preamble(&self, id: StatementId) -> bool {
        if id > 0 && self[id].kind != StatementKind::From {
            return false;
        }
        self.parse(id).is_some_and(|root| root.is_string_statement() || root.is_future_import())
    }

    /// Whether nothing but the preamble is above a statement.
    pub fn is_at_top(&self, id: StatementId) -> bool {
        (0..id).all(|earlier| self.is_preamble(earlier))
    }

    /// Whether a statement stands directly in the body of a `try`.
    pub fn is_under_try(&self, id: StatementId) -> bool {
        self[id].parent().is_some_and(|header| self[header].kind == StatementKind::Try)
    }

    /// A header, and then each `elif`, `else`, `except` or `finally` that goes on from it.
    pub fn clauses_from(&self, header: StatementId) -> impl Iterator<Item = StatementId> {
        std::iter::successors(Some(header), |&clause| self.next_clause(clause))
    }

    /// The `except` headers that may catch what a statement raises, in its own function or around it.
    pub fn handlers_around(&self, id: StatementId) -> impl Iterator<Item = Node<'_>> {
        self.enclosing(id)
            .filter(|&header| self[header].kind == StatementKind::Try)
            .flat_map(|header| self.clauses_from(header))
            .filter(|&clause| self[clause].kind == StatementKind::Except)
            .filter_map(|clause| self.parse(clause))
    }

    /// The name in a `def` or `class` header.
    pub fn defined_name(&self, header: StatementId) -> Option<&str> {
        Some(self.parse(header)?.bound_name()?.text())
    }

    /// The `def` and `class` headers from `scope` outwards.
    pub fn scopes_from(&self, scope: Option<StatementId>) -> impl Iterator<Item = StatementId> {
        std::iter::successors(scope, |&id| self[id].scope())
    }

    /// What the compiler makes of `name` in `scope`: `__x` becomes `_C__x` inside `class C`.
    pub fn mangle<'n>(&self, name: &'n str, scope: Option<StatementId>) -> Cow<'n, str> {
        if !name.starts_with("__") || name.ends_with("__") {
            return name.into();
        }
        let class = self.scopes_from(scope).find(|&id| self.is_class(Some(id)));
        let class_name = class.and_then(|id| self.defined_name(id)).unwrap_or_default();
        match class_name.trim_start_matches('_') {
            "" => name.into(),
            class_name => format!("_{class_name}{name}").into(),
        }
    }

    /// The outermost loop of the same scope around a statement.
    pub fn outermost_loop(&self, statement: StatementId) -> Option<StatementId> {
        let headers =
            self.enclosing(statement).take_while(|&id| Some(id) != self[statement].scope());
        headers
            .filter(|&id| matches!(self[id].kind, StatementKind::For | StatementKind::While))
            .last()
    }

    /// The outermost loop below `start` that may run a statement again. A `while` runs its own test
    /// again, but a `for` evaluates its iterable once.
    pub fn loop_that_repeats(
        &self,
        statement: StatementId,
        start: StatementId,
    ) -> Option<StatementId> {
        let headers = std::iter::once(statement).chain(self.enclosing(statement));
        let repeats = |&id: &StatementId| {
            self[id].kind == StatementKind::While
                || (self[id].kind == StatementKind::For && id != statement)
        };
        headers.take_while(|&id| id > start).filter(repeats).last()
    }
}
