//! Where a value may come from, for the questions that must not overlook a possibility.

use rustc_hash::FxHashSet;

use super::Resolver;
use crate::semantic::symbol::Symbol;
use crate::syntax::{Kind, Node};

/// Past this many, the sources of one value are left out.
const MOST_SOURCES: usize = 200;

impl<'a> Resolver<'a> {
    /// `node`, and each expression, `def` and `class` of any file that its value may come from.
    /// `look_into` gives the parts to go on with for anything but a name, such as a call.
    pub(in crate::semantic) fn sources(
        &self,
        node: Node<'a>,
        look_into: impl Fn(Node<'a>) -> Vec<Node<'a>>,
    ) -> Vec<Node<'a>> {
        let (mut found, mut pending, mut seen) = (Vec::new(), vec![node], FxHashSet::default());
        while let Some(node) = pending.pop().map(Node::bare)
            && found.len() < MOST_SOURCES
        {
            if !seen.insert(node) {
                continue;
            }
            found.push(node);
            if let Some(choice) = node.as_conditional() {
                pending.extend([choice.body, choice.otherwise]);
            } else if let Some((left, right)) = node.as_boolean() {
                pending.extend([left, right]);
            } else if matches!(node.kind(), Kind::Name | Kind::Attribute) {
                pending.extend(self.writes_behind(node).into_iter().filter_map(value_written));
            } else if !node.is_definition() {
                pending.extend(look_into(node));
            }
        }
        found
    }

    /// Each `def` and `class` that may have a hand in a callable: the `wrap` of `wrap` or of `wrap(option)`.
    pub(in crate::semantic) fn definitions_behind(&self, callable: Node<'a>) -> Vec<Node<'a>> {
        let mut sources = self.sources(callable, |call| Vec::from_iter(call.child(0)));
        sources.retain(|source| source.is_definition());
        sources
    }

    /// Whether `node` is certain to be a function, a class or another variable of the project.
    pub(in crate::semantic) fn is_of_project(&self, node: Node<'a>) -> bool {
        matches!(self.meanings(node).only(), Some(Symbol::Variable(_)))
    }

    /// The writes of the variables that a name may stand for, or of a member such as `Outer.Inner`.
    fn writes_behind(&self, node: Node<'a>) -> Vec<Node<'a>> {
        let meanings = self.meanings(node);
        if !meanings.symbols.is_empty() {
            return self.writes_of(&meanings.symbols);
        }
        let Some((owner, name)) = node.as_attribute() else { return Vec::new() };
        let owners = self.writes_of(&self.meanings(owner).symbols);
        let classes = owners.into_iter().filter_map(Node::parent).filter(|it| it.is(Kind::Class));
        let member =
            |class: Node<'a>| self.scopes.member(class.source(), Some(class.statement()), name);
        classes.flat_map(|class| self.scopes.writes(&member(class)).to_vec()).collect()
    }

    pub(in crate::semantic) fn writes_of(&self, symbols: &[Symbol<'a>]) -> Vec<Node<'a>> {
        let variables = symbols.iter().filter_map(Symbol::as_variable);
        variables.flat_map(|variable| self.scopes.writes(variable)).copied().collect()
    }
}

/// The header that defines a name, or the expression that is assigned to it.
fn value_written(write: Node) -> Option<Node> {
    let binder = write.parent()?;
    if binder.is_definition() {
        return Some(binder);
    }
    if !matches!(binder.kind(), Kind::Tuple | Kind::List) {
        return binder.assigned_value();
    }
    // text, number = str, int
    let values = binder.user()?.assigned_value()?.bare();
    let position = binder.children().position(|target| target == write)?;
    if matches!(values.kind(), Kind::Tuple | Kind::List) { values.child(position) } else { None }
}
