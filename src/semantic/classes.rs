//! The classes and decorators of this file: receivers, annotated members and instances.

use super::{FileFact, Home, Module, Type, library};
use crate::syntax::{Access, Kind, Node, ParameterKind, StatementId, StatementKind};

const LONGEST_BASE_CHAIN: usize = 8;

#[derive(Clone, Copy)]
pub(super) enum Member<'a> {
    /// The annotation of a field, or the return annotation of a property.
    Field(Node<'a>),
    Method(Node<'a>),
}

impl<'a> Module<'a> {
    /// The path of a decorator, with or without arguments.
    pub fn decorator_path(&self, decorator: Node<'a>) -> Option<String> {
        self.certain_path(decorator.as_call().map_or(decorator, |(function, _)| function))
    }

    /// Whether a decorator is known not to depend on the names or kinds of the parameters.
    pub fn is_harmless_decorator(&self, decorator: Node<'a>) -> bool {
        let is_property = |write: &Node<'a>| {
            write.root().is(Kind::Def) && self.has_decorator(write.statement(), "builtins.property")
        };
        match decorator.as_attribute() {
            Some((owner, "setter" | "deleter")) if owner.is(Kind::Name) => {
                self.writes(&self.variable(owner)).first().is_some_and(is_property)
            }
            _ => self
                .decorator_path(decorator)
                .is_some_and(|path| library::is_harmless_decorator(&path)),
        }
    }

    fn has_decorator(&self, definition: StatementId, path: &str) -> bool {
        self.source
            .decorators(definition)
            .any(|decorator| self.resolve(decorator).is_some_and(|found| found.path == path))
    }

    /// Whether the first parameter of a function is its `self` or `cls`.
    pub fn has_receiver(&self, function: StatementId) -> bool {
        self.is_class(self.source[function].scope)
            && !self.has_decorator(function, "builtins.staticmethod")
    }

    /// The class of this file that a name refers to.
    fn class_named(&self, name: Node<'a>) -> Option<StatementId> {
        let spelling = if name.is(Kind::Name) { name.text().to_owned() } else { name.as_text()? };
        let variable = self.lookup(Some(&spelling).filter(|word| !word.is_empty())?, name);
        match self.writes(&variable) {
            [write] if write.parent()?.is(Kind::Class) => Some(write.statement()),
            _ => None,
        }
    }

    /// Like [`Self::class_named`] for a callee, where a name in quotes means nothing.
    fn class_called(&self, function: Node<'a>) -> Option<StatementId> {
        function.is(Kind::Name).then(|| self.class_named(function))?
    }

    pub(super) fn annotated_class(&self, annotation: Node<'a>) -> Option<StatementId> {
        self.class_named(self.unqualified(annotation))
    }

    /// The class of this file that `node` is, or is an instance of.
    fn class_of(&self, node: Node<'a>) -> Option<StatementId> {
        let node = Some(node.bare()).filter(|_| self.spend_step())?;
        if let Some((function, _)) = node.as_call().filter(|(function, _)| {
            self.builds_plain_instance(*function) || self.is_named_tuple(*function)
        }) {
            return self.class_named(function);
        }
        let by_write = || {
            let parent = self.only_write(node)?.parent()?;
            let (function, id) = (parent.root(), parent.statement());
            match parent.kind() {
                Kind::Class => Some(id),
                Kind::Parameter
                    if function.parameters().next() == Some(parent)
                        && parent.parameter_kind() == ParameterKind::Named =>
                {
                    self.source[id]
                        .scope
                        .filter(|_| self.has_receiver(id) && self.is_only_defined(function))
                }
                _ => self.class_of(parent.as_assignment()?.1),
            }
        };
        self.declared(node)
            .and_then(|annotation| self.annotated_class(self.without_none(annotation)))
            .or_else(by_write)
    }

    fn is_named_tuple(&self, name: Node<'a>) -> bool {
        self.class_called(name).is_some_and(|class| {
            self.bases(class)
                .any(|base| self.certain_path(base).as_deref() == Some("typing.NamedTuple"))
        })
    }

    /// Whether a class body does nothing with a function but define it, so that it stays a method.
    fn is_only_defined(&self, function: Node<'a>) -> bool {
        let is_definition = |name: &Node| {
            matches!(
                self.source[name.statement()].kind,
                StatementKind::Def | StatementKind::Decorator
            )
        };
        function
            .child(0)
            .is_some_and(|name| self.occurrences(&self.variable(name)).iter().all(is_definition))
    }

    /// Whether `node` is `type(x)`, `x.__class__`, `cls` or the name of a class.
    pub(super) fn is_class_of_something(&self, node: Node<'a>) -> bool {
        matches!(node.as_attribute(), Some((_, "__class__")))
            || node
                .as_call()
                .is_some_and(|(function, _)| self.builtin(function).as_deref() == Some("type"))
            || self.may_be_class_object(node)
    }

    /// Whether `node` may be a class itself, on which properties and slots read as descriptors.
    fn may_be_class_object(&self, node: Node<'a>) -> bool {
        self.only_write(node).and_then(Node::parent).is_some_and(|parent| match parent.kind() {
            Kind::Parameter => {
                self.has_decorator(parent.statement(), "builtins.classmethod")
                    || matches!(
                        self.defined_name(parent.statement()),
                        Some("__new__" | "__init_subclass__" | "__class_getitem__")
                    )
            }
            _ => {
                parent.is(Kind::Class)
                    || parent.as_assignment().is_some_and(|(_, value)| value.is(Kind::Name))
            }
        })
    }

    fn bases(&self, class: StatementId) -> impl Iterator<Item = Node<'a>> + use<'a> {
        self.source
            .parse(class)
            .into_iter()
            .flat_map(|header| header.children().skip(1))
            .filter(|base| !base.is(Kind::TypeParameters))
    }

    /// The class and, while each has a single base in this file, its ancestors.
    fn lineage(&self, class: StatementId) -> impl Iterator<Item = StatementId> {
        let only_base = |&class: &StatementId| {
            self.bases(class)
                .next()
                .filter(|_| self.bases(class).count() == 1)
                .and_then(|base| self.class_named(base))
        };
        std::iter::successors(Some(class), only_base).take(LONGEST_BASE_CHAIN)
    }

    fn member(&self, attribute: Node<'a>) -> Option<Member<'a>> {
        let (object, name) = attribute.as_attribute()?;
        self.lineage(self.class_of(object)?)
            .find_map(|class| self.members.get((class, name), || self.own_member(class, name)))
    }

    fn own_member(&self, class: StatementId, name: &str) -> Option<Member<'a>> {
        let mentions = self.source.mentions(name, self.source.inside(Some(class)));
        // A name that the class body binds twice, as for two platforms, has no one meaning.
        let in_body = mentions.iter().filter(|mention| {
            self.source[mention.statement].scope == Some(class) && self.source.may_bind(**mention)
        });
        let is_accessor = |id| {
            self.source.decorators(id).any(|decorator| {
                matches!(decorator.as_attribute(), Some((_, "setter" | "deleter")))
            })
        };
        let bindings = in_body
            .filter_map(|&mention| self.source.node_at(mention, Kind::Name))
            .filter(|&name| name.access().writes() && !is_accessor(name.statement()))
            .filter(|&name| self.variable(name).home == Home::Scope(Some(class)));
        if bindings.count() > 1 {
            return None;
        }
        mentions.into_iter().filter(|&mention| self.source.may_bind(mention)).find_map(|mention| {
            let (id, scope) = (mention.statement, self.source[mention.statement].scope);
            let root = self.source.parse(id)?;
            let target =
                root.child(0).filter(|target| target.span().end == mention.offset + name.len())?;
            match root.kind() {
                Kind::AnnotatedAssign if scope == Some(class) && target.is(Kind::Name) => {
                    root.annotation().map(Member::Field)
                }
                Kind::AnnotatedAssign if self.source[scope?].scope == Some(class) => {
                    let receiver = self.source.parse(scope?)?.parameters().next()?.child(0)?;
                    root.annotation()
                        .filter(|_| {
                            target.child(0).is_some_and(|object| object.text() == receiver.text())
                        })
                        .map(Member::Field)
                }
                Kind::Def if scope == Some(class) => {
                    let is_property = ["builtins.property", "functools.cached_property"]
                        .iter()
                        .any(|path| self.has_decorator(id, path));
                    match is_property {
                        true => root
                            .annotation()
                            .filter(|_| self.source.decorators(id).count() == 1)
                            .map(Member::Field),
                        false => (!self.has_decorator(id, "typing.overload"))
                            .then_some(Member::Method(root)),
                    }
                }
                _ => None,
            }
        })
    }

    pub(super) fn attribute_annotation(&self, attribute: Node<'a>) -> Option<Node<'a>> {
        match self.member(attribute)? {
            Member::Field(annotation) => (!self.may_be_class_object(attribute.child(0)?)
                || self.is_stored_on_class(annotation))
            .then_some(annotation),
            Member::Method(_) => None,
        }
    }

    /// Whether the class itself holds a field's value, and not a descriptor or nothing.
    fn is_stored_on_class(&self, annotation: Node<'a>) -> bool {
        let scope = self.source[annotation.statement()].scope;
        let Some(class) = scope.filter(|_| self.is_class(scope)) else { return false };
        let has_slots =
            self.source.decorators(class).any(|decorator| decorator.text().contains("slots"));
        let may_be_named_tuple = self
            .bases(class)
            .filter_map(|base| self.resolve(base))
            .any(|found| found.path == "typing.NamedTuple");
        annotation.root().as_assignment().is_some() && !has_slots && !may_be_named_tuple
    }

    /// The `def` that an attribute refers to. An override must keep to its annotations.
    pub(super) fn method(&self, attribute: Node<'a>) -> Option<Node<'a>> {
        match self.member(attribute)? {
            Member::Method(definition) => Some(definition),
            Member::Field(_) => None,
        }
    }

    /// Instances of a class, subclasses included, are no tuples if a builtin base rules it out.
    pub(super) fn instance_type(&self, class: StatementId) -> Type {
        let excludes_tuple = |base| {
            let kinds =
                self.certain_path(base).map_or(Type::UNKNOWN, |path| library::annotated(&path));
            !kinds.intersects(Type::UNKNOWN | Type::TUPLE)
        };
        if self.lineage(class).flat_map(|class| self.bases(class)).any(excludes_tuple) {
            Type::OBJECT
        } else {
            Type::UNKNOWN
        }
    }

    /// Whether calling `function` makes an instance of a class of this file that is no tuple.
    pub(super) fn builds_plain_instance(&self, function: Node<'a>) -> bool {
        let Some(class) = self.class_called(function) else {
            return false;
        };
        let is_plain = |class: StatementId| {
            self.source.mentions("__new__", self.source.inside(Some(class))).is_empty()
                && self.source.decorators(class).all(|decorator| {
                    self.decorator_path(decorator).as_deref() == Some("dataclasses.dataclass")
                })
        };
        let is_root = |base| {
            self.certain_path(base)
                .is_some_and(|path| path == "builtins.object" || library::is_exception(&path))
        };
        self.lineage(class).all(is_plain)
            && self.lineage(class).last().is_some_and(|root| self.bases(root).all(is_root))
    }

    /// Whether this file defines an enum whose members are numbers but refuse a number's format spec.
    pub fn defines_textual_number_enum(&self) -> bool {
        self.file_facts.get(FileFact::DefinesTextualNumberEnum, || {
            let source = self.source;
            let derives_from = |base: Node<'a>, is_wanted: fn(&str) -> bool| {
                let inherited = self
                    .class_named(base)
                    .into_iter()
                    .flat_map(|class| self.lineage(class))
                    .flat_map(|class| self.bases(class));
                inherited
                    .chain([base])
                    .filter_map(|base| self.resolve(base))
                    .any(|found| is_wanted(&found.path))
            };
            let is_textual = |class: StatementId| {
                let has_base =
                    |is_wanted| self.bases(class).any(|base| derives_from(base, is_wanted));
                has_base(|path| path.starts_with("enum."))
                    && (has_base(|path| matches!(path, "builtins.int" | "builtins.float"))
                        || !source.mentions("__str__", source.inside(Some(class))).is_empty())
            };
            let is_made_by_call = |id| source.text()[source[id].span].contains("Enum(");
            source.containing("enum").next().is_some()
                && (source.all().filter(|&id| self.is_class(Some(id))).any(is_textual)
                    || source.containing("type=").any(is_made_by_call))
        })
    }

    /// Whether any class of this file defines a special method.
    pub(super) fn defines_method(&self, name: &'static str) -> bool {
        self.file_facts.get(FileFact::DefinesMethod(name), || {
            let mut mentions = self.source.mentions(name, self.source.all()).into_iter();
            mentions.any(|mention| {
                self.source.may_bind(mention)
                    && self
                        .source
                        .node_at(mention, Kind::Name)
                        .is_some_and(|node| node.access() == Access::Write)
            })
        })
    }

    /// Whether this file gives a special attribute such as `__name__` a value of its own making.
    pub(super) fn assigns_attribute(&self, name: &'a str) -> bool {
        self.file_facts.get(FileFact::AssignsAttribute(name.to_owned()), || {
            let mut mentions = self.source.mentions(name, self.source.all()).into_iter();
            mentions.any(|mention| {
                let statement = &self.source[mention.statement];
                let is_keyword = self.source.text()[mention.offset + name.len()..].strip_prefix('=').is_some_and(|rest| !rest.starts_with('='));
                let is_target = matches!(statement.kind, StatementKind::Simple if mention.offset < statement.targets_end)
                    || (statement.kind == StatementKind::Def && self.defined_name(mention.statement) == Some(name));
                is_keyword || is_target
            })
        })
    }
}
