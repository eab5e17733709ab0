//! The values that names are given: by assignments, loops, parameters, imports and `return`.

use std::rc::Rc;

use super::value::Detail;
use super::{Type, Types, Value, library};
use crate::semantic::Answer;
use crate::semantic::library::Overrides;
use crate::semantic::resolver::Imported;
use crate::semantic::scopes::Variable;
use crate::semantic::store::ProjectFile;
use crate::semantic::symbol::Symbol;
use crate::syntax::{Access, Kind, Node, ParameterKind, StatementKind};

/// More writes than this to another module's global make it unknown.
const MOST_WRITES_OF_GLOBAL: usize = 64;

/// Something whose value is worked out once.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Definition<'a> {
    /// What one write puts in its variable.
    Write(Node<'a>),
    /// An expression that gives a member or a parameter its first value.
    Initial(Node<'a>),
    /// What calling a function without a return annotation gives.
    Returns(Node<'a>),
    /// A global, as other modules see it.
    Global(Rc<Variable<'a>>),
}

impl<'a> Types<'a> {
    pub(super) fn definition(&self, definition: Definition<'a>) -> Value<'a> {
        let evaluate = |definition: &Definition<'a>| {
            let outer_depth = self.depth.replace(0);
            let value = match definition {
                Definition::Write(name) => {
                    self.stored_in(&self.scopes.variable(*name), self.written(*name))
                }
                Definition::Initial(value) => self.evaluate(*value),
                Definition::Returns(function) => self.returned(*function),
                Definition::Global(variable) => self.global(variable),
            };
            self.depth.set(outer_depth);
            value
        };
        self.solver.value_of(definition, &evaluate)
    }

    /// How the classes format that a definition's value may come from. It needs no proof.
    pub(super) fn origin_of(&self, definition: Definition<'a>) -> Overrides {
        self.estimates.as_deref().unwrap_or(self).definition(definition).kinds.overrides()
    }

    pub(super) fn evaluate_name(&self, name: Node<'a>) -> Value<'a> {
        let variable = self.scopes.variable(name);
        let is_special = matches!(name.text(), "__name__" | "__file__");
        if is_special && variable.is_global() && self.scopes.writes(&variable).is_empty() {
            return Type::STR.into();
        }
        let Some(writes) = self.flow.reaching_writes(name) else { return Value::UNKNOWN };
        let resolver = &self.names.resolver;
        let mut value =
            Value::any_of(writes.iter().map(|&write| self.definition(Definition::Write(write))));
        let stars = resolver.star_providers(&variable, Some(name));
        let may_be_builtin = resolver.builtin_behind(&variable, Some(name)).is_some();
        if may_be_builtin || (writes.is_empty() && stars.is_empty()) {
            return Value::UNKNOWN;
        }
        if stars.is_empty() {
            value = self.narrowed(name, value);
        }
        for star in stars {
            let theirs = star.variable.map(Definition::Global);
            value = value.join(&theirs.map_or(Value::UNKNOWN, |global| self.definition(global)));
        }
        self.unless_rebound(&variable, value)
    }

    /// The project is searched only if there is something to lose.
    fn unless_rebound(&self, variable: &Variable<'a>, value: Value<'a>) -> Value<'a> {
        if value.is_unknown() || value.kinds.has_no_value() {
            return value;
        }
        let is_rebound = || self.names.index.is_rebound_elsewhere(variable) != Answer::No;
        // Only a global takes a search.
        let may_differ =
            if variable.is_global() { self.must_fear(is_rebound) } else { is_rebound() };
        if !may_differ {
            return value;
        }
        // Whoever rebinds an annotated variable must keep to its annotation.
        match self.scopes.writes(variable) {
            [only] if only.root().is(Kind::AnnotatedAssign) => {
                value.join(&self.annotation_of(only.root()))
            }
            _ => value.or(Type::UNKNOWN),
        }
    }

    fn global(&self, variable: &Rc<Variable<'a>>) -> Value<'a> {
        let writes = self.scopes.writes(variable);
        // In a cycle of imports, another module may read it before a later write has run.
        let stars = self.names.resolver.all_star_providers(variable);
        if writes.len() > MOST_WRITES_OF_GLOBAL || (writes.is_empty() && stars.is_empty()) {
            return Value::UNKNOWN
                .coming_from(self.classes.hierarchy.overrides_of_lazy_export(variable));
        }
        // A module's `__getattr__` answers for whatever it has not bound.
        let source = variable.source;
        let has_fallback =
            !self.scopes.writes(&self.scopes.member(source, None, "__getattr__")).is_empty();
        if has_fallback && writes.iter().all(|write| source[write.statement()].parent().is_some()) {
            return Value::UNKNOWN;
        }
        let own = writes.iter().map(|&write| Some(Definition::Write(write)));
        let theirs = stars.into_iter().map(|star| star.variable.map(Definition::Global));
        let values = own
            .chain(theirs)
            .map(|found| found.map_or(Value::UNKNOWN, |found| self.definition(found)));
        self.unless_rebound(variable, Value::any_of(values))
    }

    /// What `owner.name` is, for a module.
    pub(super) fn member_of_module(
        &self,
        owner: &Symbol<'a>,
        name: &'a str,
        place: Node<'a>,
    ) -> Value<'a> {
        match owner {
            Symbol::Module(module) => self.global_of(module, name),
            Symbol::Library(module) => {
                let qualified = module.clone().with(name);
                let value = library::constant(&qualified);
                let is_lost = !value.is_unknown()
                    && self.names.index.is_patched_in(place.source(), &qualified);
                let value = if is_lost { Value::UNKNOWN } else { value };
                value.coming_from(self.classes.hierarchy.overrides_of_library(&qualified))
            }
            Symbol::SomeModule | Symbol::Variable(_) => Value::UNKNOWN,
        }
    }

    fn global_of(&self, module: &'a ProjectFile, name: &'a str) -> Value<'a> {
        let resolver = &self.names.resolver;
        // Importing a submodule rebinds the package's name for it.
        if resolver.submodule(module, name).is_some() {
            return Value::UNKNOWN;
        }
        let Some(source) = resolver.open(module) else { return Value::UNKNOWN };
        self.definition(Definition::Global(self.scopes.member(source, None, name)))
    }

    /// What is assigned to a target, which may be part of a larger one.
    fn written(&self, target: Node<'a>) -> Value<'a> {
        let Some(parent) = target.parent() else { return Value::UNKNOWN };
        if target.access() == Access::Delete {
            return Value::NOTHING;
        }
        let source = target.source();
        let is_undecorated = || source.decorators(target.statement()).next().is_none();
        match parent.kind() {
            Kind::Assign | Kind::Walrus => self.evaluate_part(parent.assigned_value()),
            Kind::AugmentedAssign => self.evaluate(parent),
            Kind::AnnotatedAssign => self.annotated_assignment(parent),
            Kind::For | Kind::ForClause => match parent.as_iteration() {
                Some(header) if !header.is_async => self.evaluate(header.iterable).item().shared(),
                _ => Value::UNKNOWN,
            },
            Kind::Parenthesized => self.written(parent),
            Kind::Starred if target.access() == Access::Write => Type::LIST.into(),
            Kind::Tuple | Kind::List => self.unpacked(parent, target),
            Kind::Parameter if parent.parent() == Some(target.root()) => self.parameter(parent),
            Kind::Alias => match self.names.resolver.imported(parent) {
                Some(Imported::Member(module, name)) => {
                    self.member_of_module(&module, name, target)
                }
                Some(Imported::Module(Symbol::Library(module))) => {
                    Value::UNKNOWN.coming_from(self.classes.hierarchy.overrides_of_library(&module))
                }
                _ => Value::UNKNOWN,
            },
            Kind::Def if is_undecorated() => Type::OBJECT.into(),
            Kind::Class => {
                let kinds = if is_undecorated() { Type::OBJECT } else { Type::UNKNOWN };
                Value::of(kinds).coming_from(self.classes.hierarchy.overrides_of(parent))
            }
            Kind::Statement if source[target.statement()].kind == StatementKind::Except => {
                Type::OBJECT.into()
            }
            _ => Value::UNKNOWN,
        }
    }

    fn unpacked(&self, targets: Node<'a>, target: Node<'a>) -> Value<'a> {
        let count = targets.children().count();
        // `for (a) in b` has the tree of `for (a,) in b`.
        if count == 1 && !targets.text().contains(',') {
            return Value::UNKNOWN;
        }
        let whole = self.one_level_down(|| self.written(targets));
        if targets.children().any(|part| part.is(Kind::Starred)) {
            return whole.item().shared();
        }
        let position = targets.children().take_while(|&part| part != target).count();
        whole.part(position, count).shared()
    }

    /// The value itself may say more than its annotation, and the annotation more of its contents.
    fn annotated_assignment(&self, statement: Node<'a>) -> Value<'a> {
        let actual = self.evaluate_part(statement.assigned_value());
        let declared = self.annotation_of(statement);
        if actual.kinds.is_unknown() {
            return declared.or(actual.kinds & Type::SIGNS);
        }
        if declared.detail == Detail::Plain {
            actual
        } else {
            Value { kinds: actual.kinds, ..declared }
        }
    }

    fn parameter(&self, parameter: Node<'a>) -> Value<'a> {
        let declared = self.annotation_of(parameter);
        match parameter.parameter_kind() {
            ParameterKind::Star => return Value::sequence(Type::TUPLE, declared),
            ParameterKind::DoubleStar => {
                let keywords =
                    Value::mapping(Type::DICT, (Type::STR | Type::SUBCLASS).into(), declared);
                return if parameter.annotation().is_some() {
                    keywords.trusted()
                } else {
                    keywords
                };
            }
            _ => {}
        }
        if parameter.annotation().is_none()
            && let Some(class) = self.classes.class_of_receiver(parameter)
        {
            if self.classes.receives_class(parameter.root()) {
                return self.class_itself(class);
            }
            return self.instance_of(class);
        }
        self.with_default(declared, parameter.default_value())
    }

    /// `name: str = None` and `steps: int = 1e6` are common enough not to believe the annotation alone.
    pub(super) fn with_default(&self, declared: Value<'a>, default: Option<Node<'a>>) -> Value<'a> {
        let Some(default) = default.map(Node::bare) else { return declared };
        let default =
            if default.is(Kind::Unary) { default.operand().unwrap_or(default) } else { default };
        match default.kind() {
            Kind::None => declared.or(Type::NONE),
            Kind::Float => declared.or(Type::REAL),
            Kind::Tuple if !declared.kinds.contains(Type::TUPLE) => declared.or(Type::TUPLE),
            // status: str = Status.OPEN
            Kind::Name | Kind::Attribute | Kind::Call => {
                declared.coming_from(self.origin_of(Definition::Initial(default)))
            }
            _ => declared,
        }
    }

    fn returned(&self, function: Node<'a>) -> Value<'a> {
        let (source, id) = (function.source(), function.statement());
        let own = source.inside(Some(id)).filter(|&inner| source[inner].scope() == Some(id));
        let mut yields = source.mentions("yield", source.inside(Some(id))).into_iter();
        let is_generator = yields.any(|mention| {
            let holds_yield = |root: Node| root.subtree().any(|node| node.is(Kind::Yield));
            source[mention.statement].scope() == Some(id)
                && source.parse(mention.statement).is_none_or(holds_yield)
        });
        if is_generator {
            return Type::OBJECT.into();
        }
        let value_of = |statement: Node<'a>| {
            statement.expression().map_or(Type::NONE.into(), |value| self.evaluate(value))
        };
        let returns = own.filter(|&inner| source[inner].kind == StatementKind::Return);
        let value = Value::any_of(
            returns.map(|inner| source.parse(inner).map_or(Value::UNKNOWN, value_of)),
        );
        // A cache may hand the same list to several callers.
        let value = value.shared();
        if self.flow.may_fall_off(function) { value.or(Type::NONE) } else { value }
    }
}
