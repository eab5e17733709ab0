//! The project's classes: their members, and the receivers of their methods.

use std::rc::Rc;

use super::hierarchy::{Hierarchy, MOST_ANCESTORS, bases};
use super::memo::Memo;
use super::names::Names;
use super::summary::Summary;
use super::{QualifiedName, library};
use crate::syntax::{Access, Kind, Node, ParameterKind, Source, StatementId, StatementKind};

/// What a class declares about one attribute. A subclass must keep to its annotations.
#[derive(Clone, Copy)]
pub(super) enum Member<'a> {
    /// `declaration` is an annotated assignment, in a class body or to `self.name`. `value` is what the
    /// nearest class body gives it.
    Field {
        declaration: Node<'a>,
        value: Option<Node<'a>>,
    },
    /// The value that the class body gives it, without an annotation.
    Assigned(Node<'a>),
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

    /// The name of the method whose `self` or `cls` this is.
    pub fn method_with_receiver(&self, name: Node<'a>) -> Option<&'a str> {
        if !name.is(Kind::Name) {
            return None;
        }
        let variable = self.names.scopes.variable(name);
        let parameter = self.names.scopes.writes(&variable).first()?.parent()?;
        self.class_of_receiver(parameter)?;
        Some(parameter.root().bound_name()?.text())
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

    /// Whether `name` is a `self` that its method's decorator may set to the class, as a hybrid property does.
    pub(super) fn may_receive_class(&self, name: Node<'a>) -> bool {
        let source = name.source();
        let Some(method) = source[name.statement()].scope() else { return false };
        let is_standard = |decorator| {
            self.names.decorator(decorator).is_some_and(|it| library::is_standard_name(&it))
        };
        let class = source[method].scope().and_then(|id| source.parse(id));
        !source.decorators(method).all(is_standard)
            && class.is_some_and(|class| self.is_receiver_of(name.bare(), class))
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
        let lineage = std::iter::successors(Some(class), |&class| self.only_base(class));
        let own =
            |class| self.members.get((class, name.to_owned()), || self.own_member(class, name));
        let mut members = lineage.take(MOST_ANCESTORS).filter_map(own);
        let nearest = members.next()?;
        let Member::Assigned(value) = nearest else { return Some(nearest) };
        // A base may have the annotation.
        match members.find(|member| !matches!(member, Member::Assigned(_))) {
            Some(Member::Field { declaration, .. }) => {
                Some(Member::Field { declaration, value: Some(value) })
            }
            _ => Some(nearest),
        }
    }

    /// With several bases, the order of the search is not ours to guess.
    fn only_base(&self, class: Node<'a>) -> Option<Node<'a>> {
        let mut bases = bases(class).filter(|&base| !self.adds_no_members(base));
        let (Some(base), None) = (bases.next(), bases.next()) else { return None };
        self.names.definition(base).filter(|header| header.is(Kind::Class))
    }

    fn adds_no_members(&self, base: Node<'a>) -> bool {
        let name = self.names.library(base);
        name.is_some_and(|name| {
            matches!(name.parts(), ["typing", "Generic" | "Protocol"] | ["abc", "ABC"])
        })
    }

    fn own_member(&self, class: Node<'a>, name: &str) -> Option<Member<'a>> {
        let source = class.source();
        let is_accessor = |id: StatementId| {
            source.decorators(id).any(|decorator| {
                matches!(decorator.as_attribute(), Some((_, "setter" | "deleter")))
            })
        };
        let mut bindings = self.hierarchy.bindings(class, name);
        bindings.retain(|write| !is_accessor(write.statement()));
        let binder = match bindings[..] {
            [] => None,
            [only] => only.parent(),
            // A name that the class body binds twice, as for two platforms, has no one meaning.
            _ => return Some(Member::Opaque),
        };
        if let Some(function) = binder.filter(|binder| binder.is(Kind::Def)) {
            return Some(self.member_for_function(function));
        }
        let value = binder.and_then(Node::assigned_value);
        let declarations = self.declarations(class, name);
        let Some(&declaration) = declarations.first() else {
            return value.map(Member::Assigned).or(binder.map(|_| Member::Opaque));
        };
        // Each branch of `__init__` may declare another type.
        let type_of = |declaration: Node<'a>| declaration.annotation().map(|it| it.bare().text());
        let agree = declarations.iter().all(|&other| type_of(other) == type_of(declaration));
        Some(if agree { Member::Field { declaration, value } } else { Member::Opaque })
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
    fn declarations(&self, class: Node<'a>, name: &str) -> Vec<Node<'a>> {
        let (source, id) = (class.source(), class.statement());
        let prefix =
            format!("_{}", source.defined_name(id).unwrap_or_default().trim_start_matches('_'));
        let spelling =
            name.strip_prefix(&prefix).filter(|rest| rest.starts_with("__")).unwrap_or(name);
        // Inside this class, `__size` is not the `__size` of another.
        if source.mangle(spelling, Some(id)) != name {
            return Vec::new();
        }
        let summary = Summary::inside(source, Some(id), spelling);
        let is_own_field = |target: &Node<'a>| {
            if !target.root().is(Kind::AnnotatedAssign) || target.root().target() != Some(*target) {
                return false;
            }
            match target.object() {
                Some(object) => self.is_receiver_of(object, class),
                None => source[target.statement()].scope() == Some(id),
            }
        };
        summary.maybe_targets().filter(is_own_field).map(Node::root).collect()
    }

    /// What the `__init__` of a class, or of an ancestor, assigns to an attribute called `name`.
    pub(super) fn values_of_attribute(&self, class: Node<'a>, name: &str) -> Vec<Node<'a>> {
        let mut values = Vec::new();
        for &class in &self.hierarchy.ancestry(class).classes {
            let source = class.source();
            for initialiser in self.hierarchy.bindings(class, "__init__") {
                let summary = Summary::inside(source, Some(initialiser.statement()), name);
                let targets = summary.maybe_targets().filter(|it| it.is(Kind::Attribute));
                values.extend(targets.filter_map(|it| it.user()?.assigned_value()));
            }
        }
        values
    }

    /// All that the class and its relatives assign to an attribute called `name`. `None` if they may
    /// also set it in another way.
    pub(super) fn all_values_of_attribute(
        &self,
        class: Node<'a>,
        name: &str,
    ) -> Option<Vec<Node<'a>>> {
        let mut values = Vec::new();
        for &relative in self.hierarchy.relatives(class)?.iter() {
            let (source, id) = (relative.source(), relative.statement());
            if ["setattr", "__setattr__", "__dict__", "vars"]
                .iter()
                .any(|it| source.has_word_in(id, it))
            {
                return None;
            }
            let summary = Summary::inside(source, Some(id), name);
            let is_member =
                |it: &Node| it.is(Kind::Attribute) || source[it.statement()].scope() == Some(id);
            for target in summary.stores().filter(is_member) {
                let assignment = target.user().filter(|it| !it.is(Kind::AugmentedAssign))?;
                match assignment.assigned_value() {
                    Some(value) => values.push(value),
                    None => values.extend(self.results_of_property(assignment)?),
                }
            }
        }
        Some(values)
    }

    /// `None` if the header is no property's, or it may return nothing.
    fn results_of_property(&self, header: Node<'a>) -> Option<Vec<Node<'a>>> {
        let (source, id) = (header.source(), header.statement());
        let is_return = |&inner: &StatementId| source[inner].kind == StatementKind::Return;
        let ends_in_return = source.body(id).last().is_some_and(is_return);
        if !ends_in_return || !matches!(self.member_for_function(header), Member::Property(_)) {
            return None;
        }
        source
            .inside(Some(id))
            .filter(is_return)
            .map(|inner| source.parse(inner)?.expression())
            .collect()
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

    /// Whether `class` itself holds what its body gives a field, and no descriptor that was made for it.
    pub(super) fn keeps_values(&self, class: Node<'a>) -> bool {
        let ancestry = self.hierarchy.ancestry(class);
        let decorators =
            ancestry.classes.iter().flat_map(|it| it.source().decorators(it.statement()));
        let mut keywords = decorators.flat_map(Node::children).filter_map(Node::as_keyword);
        !keywords.any(|(label, _)| label == "slots")
            && !ancestry.has_base(|base| matches!(base, ["typing", "NamedTuple"] | ["enum", _]))
    }

    /// Whether `name = value` in the body of `class` makes a member of an enum that is no tuple.
    pub(super) fn is_enum_member(&self, class: Node<'a>, name: &str, value: Node<'a>) -> bool {
        let ancestry = self.hierarchy.ancestry(class);
        let is_enum_or_scalar = |base: &QualifiedName| {
            matches!(base.parts(), ["enum", _] | ["builtins", "str" | "int" | "float" | "bytes"])
        };
        // `nonmember((1, 2))` and `property(f)` make none.
        let is_member_value = match value.bare().as_call() {
            Some((function, _)) => {
                self.names.library(function).is_some_and(|it| it.parts() == ["enum", "auto"])
            }
            None => true,
        };
        ancestry.has_base(|base| matches!(base, ["enum", _]))
            && !ancestry.is_open()
            && ancestry.library_bases.iter().all(is_enum_or_scalar)
            && !name.starts_with('_')
            && is_member_value
            && !["__new__", "_ignore_"].iter().any(|hook| self.hierarchy.has_member(class, hook))
    }

    /// Whether a file binds the name of a special method anywhere.
    pub(super) fn defines_method(&self, source: &'a Source, name: &'static str) -> bool {
        self.special_methods.get((source, name), || {
            Summary::of(source, name).stores().any(|node| node.access() == Access::Write)
        })
    }

    /// Whether a file gives a special attribute such as `__name__` a value of its own making.
    pub(super) fn assigns_attribute(&self, source: &'a Source, name: &'a str) -> bool {
        self.special_attributes.get((source, name), || {
            let summary = Summary::of(source, name);
            // globals()["__file__"] = path
            let is_key = |string: Node| string.user().is_some_and(|user| user.access().writes());
            summary.stores().next().is_some()
                || summary.keyword_calls().next().is_some()
                || summary.strings().any(|word| is_key(word.string))
        })
    }
}
