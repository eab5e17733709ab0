//! The class hierarchy: what a class derives from, and which classes derive from a builtin.
//!
//! Both follow aliases, imports and any depth of bases. A class is its header.

mod collections;
mod descendants;
mod inequality;
mod overrides;
mod tuples;

use std::rc::Rc;
use std::sync::OnceLock;

use rustc_hash::FxHashSet;

use super::QualifiedName;
use super::index::Index;
use super::library::{Overrides, is_standard_name};
use super::memo::{Memo, SharedMemo};
use super::resolver::Resolver;
use super::symbol::Symbol;
use crate::syntax::{Kind, Node};

/// A class with more ancestors than this has unknown ones.
pub(super) const MOST_ANCESTORS: usize = 1_000;

/// A class and all that it may derive from, as after `try: from aenum import Enum`.
#[derive(Default)]
pub(super) struct Ancestry<'a> {
    /// The class itself comes first.
    pub classes: Vec<Node<'a>>,
    pub library_bases: Vec<QualifiedName<'a>>,
    /// Those of them that it is certain to have.
    pub certain_bases: Vec<QualifiedName<'a>>,
    /// The expressions behind the bases that are not certain.
    uncertain: Vec<Node<'a>>,
}

impl Ancestry<'_> {
    pub fn has_base(&self, is_wanted: impl Fn(&[&str]) -> bool) -> bool {
        self.library_bases.iter().any(|base| is_wanted(base.parts()))
    }

    /// Whether some base is not certain.
    pub fn is_open(&self) -> bool {
        !self.uncertain.is_empty()
    }

    /// Whether it may derive from a class that is neither the project's nor the standard library's.
    pub fn has_unseen_base(&self) -> bool {
        self.is_open() || !self.library_bases.iter().all(is_standard_name)
    }
}

#[derive(Default)]
pub(super) struct Shared {
    tuple_attributes: OnceLock<tuples::TupleAttributes>,
    /// By the name of a method.
    overridden_below_path: SharedMemo<String, bool>,
    overridden_below_logger: SharedMemo<String, Option<bool>>,
    overrides: SharedMemo<overrides::Key, Overrides>,
}

pub struct Hierarchy<'a> {
    resolver: Rc<Resolver<'a>>,
    index: Rc<Index<'a>>,
    shared: &'a Shared,
    /// The project's additions to the packages whose values have their own `__format__`.
    pub(super) format_packages: &'a [String],
    ancestries: Memo<Node<'a>, Rc<Ancestry<'a>>>,
    relatives: Memo<Node<'a>, Option<Rc<[Node<'a>]>>>,
    overrides: Memo<Node<'a>, Overrides>,
}

impl<'a> Hierarchy<'a> {
    pub(super) fn new(
        index: Rc<Index<'a>>,
        shared: &'a Shared,
        format_packages: &'a [String],
    ) -> Self {
        let resolver = index.resolver.clone();
        Self {
            resolver,
            index,
            shared,
            format_packages,
            ancestries: Memo::default(),
            relatives: Memo::default(),
            overrides: Memo::default(),
        }
    }

    pub(super) fn ancestry(&self, class: Node<'a>) -> Rc<Ancestry<'a>> {
        self.ancestries.get(class, || {
            let mut found = Ancestry::default();
            let (mut pending, mut seen) = (vec![(class, true)], FxHashSet::default());
            while let Some((class, is_certain)) = pending.pop() {
                if !seen.insert(class) {
                    continue;
                }
                if seen.len() > MOST_ANCESTORS {
                    found.uncertain.push(class);
                    break;
                }
                found.classes.push(class);
                for base in bases(class) {
                    let is_certain = is_certain && self.is_one_class(base);
                    let classes = self.add_base(base, is_certain, &mut found);
                    pending.extend(classes.into_iter().map(|class| (class, is_certain)));
                }
            }
            Rc::new(found)
        })
    }

    /// Returns the classes of the project that `base` may be.
    fn add_base(
        &self,
        base: Node<'a>,
        is_certain: bool,
        found: &mut Ancestry<'a>,
    ) -> Vec<Node<'a>> {
        // `with_metaclass(Meta, str)` and `type(Path())` pass a base on.
        let look_into = |node: Node<'a>| match node.kind() {
            Kind::Call => node.children().collect(),
            _ => Vec::from_iter(node.object()),
        };
        let (classes, expressions): (Vec<_>, Vec<_>) =
            self.resolver.sources(base, look_into).into_iter().partition(|it| it.is(Kind::Class));
        for &expression in &expressions {
            found.library_bases.extend(self.resolver.meanings(expression).library_names().cloned());
        }
        if is_certain {
            found.certain_bases.extend(self.resolver.meanings(base).library_names().cloned());
        } else {
            found.uncertain.extend(expressions);
        }
        classes
    }

    fn is_one_class(&self, base: Node<'a>) -> bool {
        match self.resolver.meanings(base).only() {
            Some(Symbol::Library(_)) => true,
            Some(Symbol::Variable(variable)) => {
                matches!(self.resolver.scopes.writes(variable), [only] if only.root().is(Kind::Class))
            }
            _ => false,
        }
    }

    /// The headers of the project's decorators and metaclasses that have a hand in making a class.
    fn class_makers(&self, ancestry: &Ancestry<'a>) -> Vec<Node<'a>> {
        let makers = ancestry.classes.iter().flat_map(|class| {
            let keywords =
                class.class_arguments().filter_map(Node::as_keyword).map(|(_, value)| value);
            class.source().decorators(class.statement()).chain(keywords)
        });
        makers.flat_map(|maker| self.resolver.definitions_behind(maker)).collect()
    }

    /// Whether the body of `class` itself binds `name`.
    pub(super) fn binds(&self, class: Node<'a>, name: &str) -> bool {
        !self.bindings(class, name).is_empty()
    }

    /// The names by which the body of `class` itself binds `name`.
    pub(super) fn bindings(&self, class: Node<'a>, name: &str) -> Vec<Node<'a>> {
        let scopes = &self.resolver.scopes;
        scopes.writes(&scopes.member(class.source(), Some(class.statement()), name)).to_vec()
    }

    /// Whether `class`, or an ancestor in the project, binds `name`.
    pub(super) fn has_member(&self, class: Node<'a>, name: &str) -> bool {
        self.ancestry(class).classes.iter().any(|&class| self.binds(class, name))
    }
}

/// The bases of a class, with `Base[T]` as `Base`.
pub(super) fn bases(class: Node) -> impl Iterator<Item = Node> {
    let plain =
        class.class_arguments().filter(|argument| !argument.is(Kind::Keyword)).map(Node::bare);
    plain.map(|base| if base.is(Kind::Subscript) { base.object().unwrap_or(base) } else { base })
}
