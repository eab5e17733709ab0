//! The project's classes: their members, and the receivers of their methods.

use std::rc::Rc;

use super::hierarchy::{Hierarchy, MOST_ANCESTORS, bases};
use super::library;
use super::memo::Memo;
use super::names::Names;
use crate::syntax::{Access, Kind, Node, ParameterKind, Source, StatementId, StatementKind};

/// What a class declares about one attribute. A subclass must keep to its annotations.
#[derive(Clone, Copy)]
pub(super) enum Member<'a> {
    /// An annotated assignment, in the class body or to `self.name`.
    Field(Node<'a>),
    /// The header of a property.
    Property(Node<'a>),
    Method(Node<'a>),
    /// Bound in a way that says nothing of its type.
    Opaque,
}

pub struct Classes<'a> {
    pub(super) names: Rc<Names<'a>>,
    pub(super) hierarchy: Rc<Hierarchy<'a>>,
    members: Memo<(Node<'a>, String), Option<Member<'a>>>,
    special_methods: Memo<(&'a Source, &'static str), bool>,
    special_attributes: Memo<(&'a Source, &'a str), bool>,
}

impl<'a> Classes<'a> {
    pub(super) fn new(names: Rc<Names<'a>>, hierarchy: Rc<Hierarchy<'a>>) -> Self {
        Self {
            names,
            hierarchy,
            members: Memo::default(),
            special_methods: Memo::default(),
            special_attributes: Memo::default(),
        }
    }

    /// Whether a decorator is known not to depend on the names or kinds of the parameters.
    pub fn is_harmless_decorator(&self, decorator: Node<'a>) -> bool {
        let Some((property, "setter" | "deleter")) = decorator.as_attribute() else {
            return self
                .names
                .decorator(decorator)
                .is_some_and(|name| library::is_harmless_decorator(&name));
        };
        if !property.is(Kind::Name) {
            return false;
        }
        let variable = self.names.scopes.variable(property);
        let getter = self.names.scopes.writes(&variable).first().map(|write| write.root());
        getter.is_some_and(|getter| {
            getter.is(Kind::Def) && self.has_decorator(getter, &["builtins", "property"])
        })
    }

    pub(super) fn has_decorator(&self, definition: Node<'a>, wanted: &[&str]) -> bool {
        let decorators = definition.source().decorators(definition.statement());
        decorators
            .filter_map(|decorator| self.names.resolve(decorator))
            .any(|found| found.name.parts() == wanted)
    }

    /// Whether the first parameter of a function is its `self` or `cls`.
    pub fn has_receiver(&self, function: Node<'a>) -> bool {
        let source = function.source();
        source.is_class(source[function.statement()].scope())
            && !self.has_decorator(function, &["builtins", "staticmethod"])
    }

    /// The class whose `self` or `cls` a parameter is.
    pub(super) fn class_of_receiver(&self, parameter: Node<'a>) -> Option<Node<'a>> {
        let function = parameter.parent().filter(|function| function.is(Kind::Def))?;
        let is_first = function.parameters().next() == Some(parameter)
            && parameter.parameter_kind() == ParameterKind::Named;
        if !is_first || !self.has_receiver(function) || !self.is_only_defined(function) {
            return None;
        }
        let source = function.source();
        source.parse(source[function.statement()].scope()?)
    }

    /// Whether the receiver of a method is the class itself.
    pub(super) fn receives_class(&self, function: Node<'a>) -> bool {
        let name = function.bound_name().map(Node::text);
        matches!(name, Some("__new__" | "__init_subclass__" | "__class_getitem__"))
            || self.has_decorator(function, &["builtins", "classmethod"])
    }

    /// Whether a class body does nothing with a function but define it, so that it stays a method.
    fn is_only_defined(&self, function: Node<'a>) -> bool {
        let Some(name) = function.bound_name() else { return false };
        let (source, scopes) = (function.source(), &self.names.scopes);
        let is_definition = |name: &Node| {
            matches!(source[name.statement()].kind, StatementKind::Def | StatementKind::Decorator)
        };
        scopes.occurrences(&scopes.variable(name)).iter().all(is_definition)
    }

    /// Whether calling a class is certain to make an instance of it, and no tuple.
    pub(super) fn builds_plain_instance(&self, class: Node<'a>) -> bool {
        let ancestry = self.hierarchy.ancestry(class);
        let is_plain = |&class: &Node<'a>| {
            let mut decorators = class.source().decorators(class.statement());
            let mut keywords = class.class_arguments().filter_map(Node::as_keyword);
            !self.hierarchy.binds(class, "__new__")
                && decorators.all(|decorator| {
                    self.names.decorator(decorator).is_some_and(|name| library::keeps_class(&name))
                })
                && keywords.all(|(label, value)| {
                    label != "metaclass"
                        || self
                            .names
                            .library(value)
                            .is_some_and(|name| name.parts() == ["abc", "ABCMeta"])
                })
        };
        !ancestry.is_open()
            && ancestry.library_bases.iter().all(library::is_plain_base)
            && ancestry.classes.iter().all(is_plain)
    }

    /// What the nearest class that has `name` declares about it. `name` is mangled.
    pub(super) fn member(&self, class: Node<'a>, name: &str) -> Option<Member<'a>> {
        let mut current = class;
        for _ in 0..MOST_ANCESTORS {
            let own =
                self.members.get((current, name.to_owned()), || self.own_member(current, name));
            if own.is_some() {
                return own;
            }
            // With several bases, the order of the search is not ours to guess.
            let mut bases = bases(current).filter(|&base| !self.adds_no_members(base));
            let (Some(base), None) = (bases.next(), bases.next()) else { return None };
            current = self.names.definition(base).filter(|header| header.is(Kind::Class))?;
        }
        None
    }

    fn adds_no_members(&self, base: Node<'a>) -> bool {
        let name = self.names.library(base);
        name.is_some_and(|name| {
            matches!(name.parts(), ["typing", "Generic" | "Protocol"] | ["abc", "ABC"])
        })
    }

    fn own_member(&self, class: Node<'a>, name: &str) -> Option<Member<'a>> {
        let (source, scopes) = (class.source(), &self.names.scopes);
        let variable = scopes.member(source, Some(class.statement()), name);
        let is_accessor = |id: StatementId| {
            source.decorators(id).any(|decorator| {
                matches!(decorator.as_attribute(), Some((_, "setter" | "deleter")))
            })
        };
        let bindings: Vec<_> = scopes
            .writes(&variable)
            .iter()
            .filter(|write| !is_accessor(write.statement()))
            .collect();
        // A name that the class body binds twice, as for two platforms, has no one meaning.
        if bindings.len() > 1 {
            return Some(Member::Opaque);
        }
        if let Some(function) =
            bindings.first().map(|write| write.root()).filter(|root| root.is(Kind::Def))
        {
            return Some(self.member_for_function(function));
        }
        let field = self.annotated_field(class, name).map(Member::Field);
        field.or((!bindings.is_empty()).then_some(Member::Opaque))
    }

    fn member_for_function(&self, function: Node<'a>) -> Member<'a> {
        let is_property = self.has_decorator(function, &["builtins", "property"])
            || self.has_decorator(function, &["functools", "cached_property"]);
        let decorators = function.source().decorators(function.statement()).count();
        if self.has_decorator(function, &["typing", "overload"]) || (is_property && decorators > 1)
        {
            return Member::Opaque;
        }
        if is_property { Member::Property(function) } else { Member::Method(function) }
    }

    /// `name: T` in the class body, or `self.name: T` in one of its methods.
    fn annotated_field(&self, class: Node<'a>, name: &str) -> Option<Node<'a>> {
        let (source, id) = (class.source(), class.statement());
        let prefix = format!("_{}", class.bound_name()?.text().trim_start_matches('_'));
        let spelling =
            name.strip_prefix(&prefix).filter(|rest| rest.starts_with("__")).unwrap_or(name);
        // Inside this class, `__size` is not the `__size` of another.
        if source.mangle(spelling, Some(id)) != name {
            return None;
        }
        let mentions = source.mentions(spelling, source.inside(Some(id))).into_iter();
        let targets = mentions
            .filter(|&mention| source.may_bind(mention))
            .filter_map(|mention| source.expression_at(mention));
        let is_own_field = |target: &Node<'a>| {
            if !target.root().is(Kind::AnnotatedAssign) || target.root().target() != Some(*target) {
                return false;
            }
            match target.object() {
                Some(object) => self.is_receiver_of(object, class),
                None => source[target.statement()].scope() == Some(id),
            }
        };
        targets.into_iter().find(is_own_field).map(Node::root)
    }

    fn is_receiver_of(&self, name: Node<'a>, class: Node<'a>) -> bool {
        if !name.is(Kind::Name) {
            return false;
        }
        let variable = self.names.scopes.variable(name);
        let parameter =
            self.names.scopes.writes(&variable).first().and_then(|write| write.parent());
        parameter.and_then(|parameter| self.class_of_receiver(parameter)) == Some(class)
    }

    /// Whether the class itself holds a field's value, and not a descriptor or nothing.
    pub(super) fn is_stored_on_class(&self, field: Node<'a>) -> bool {
        let source = field.source();
        let scope = source[field.statement()].scope();
        let Some(class) =
            scope.and_then(|id| source.parse(id)).filter(|class| class.is(Kind::Class))
        else {
            return false;
        };
        let decorators = source.decorators(class.statement()).filter_map(Node::as_call);
        let mut keywords =
            decorators.flat_map(|(_, arguments)| arguments).filter_map(Node::as_keyword);
        let has_slots = keywords.any(|(label, _)| label == "slots");
        let has_descriptors = self
            .hierarchy
            .ancestry(class)
            .has_base(|base| matches!(base, ["typing", "NamedTuple"] | ["enum", _]));
        field.assigned_value().is_some() && !has_slots && !has_descriptors
    }

    /// Whether a file binds the name of a special method anywhere.
    pub(super) fn defines_method(&self, source: &'a Source, name: &'static str) -> bool {
        self.special_methods.get((source, name), || {
            let mentions = source.mentions(name, source.all()).into_iter();
            let mut names = mentions
                .filter(|&mention| source.may_bind(mention))
                .filter_map(|mention| source.expression_at(mention));
            names.any(|node| node.access() == Access::Write)
        })
    }

    /// Whether a file gives a special attribute such as `__name__` a value of its own making.
    pub(super) fn assigns_attribute(&self, source: &'a Source, name: &'a str) -> bool {
        self.special_attributes.get((source, name), || {
            source.mentions(name, source.all()).into_iter().any(|mention| {
                let after = source.text()[mention.offset + name.len()..].trim_start();
                let may_be_keyword = after.starts_with('=') && !after.starts_with("==");
                let is_target = || match source.expression_at(mention) {
                    Some(node) => node.access().writes(),
                    // globals()["__file__"] = path
                    None => {
                        use StatementKind::{For, Simple, With};
                        let statement = &source[mention.statement];
                        matches!(statement.kind, Simple | For | With)
                            && mention.offset < statement.targets_end()
                    }
                };
                may_be_keyword || (source.may_bind(mention) && is_target())
            })
        })
    }
}
