//! What the code on the way to a read shows about the variable: a test that it passed, or a use that
//! a tuple would not have survived.

use std::rc::Rc;

use super::definitions::Definition;
use super::uses::Need;
use super::{Type, Types, Value, library};
use crate::semantic::graph::{Cause, Edge, Phase};
use crate::semantic::scopes::{Home, Variable};
use crate::syntax::{Access, Kind, Node, StatementKind};

/// The kinds that a value can still have. All of them, if nothing has been learnt.
type Allowed = Type;

const ANYTHING: Allowed = Type::all();
const NO_TUPLE: Allowed = Type::all().difference(Type::TUPLE);
/// A test or a use deeper in an expression is not looked for.
const DEEPEST_TEST: usize = 20;

/// Each write that reaches a read, and what some path from it allows.
pub(super) type Paths<'a> = Rc<[(Node<'a>, Allowed)]>;

impl<'a> Types<'a> {
    /// `value` is all that the reaching writes of `name` give.
    pub(super) fn narrowed(&self, name: Node<'a>, value: Value<'a>) -> Value<'a> {
        let kinds = value.kinds - Type::SUBCLASS - Type::SIGNS;
        if kinds.bits().count_ones() <= 1 {
            return value;
        }
        let variable = self.scopes.variable(name);
        // Asking about uses may search the project, so it is done only where a tuple could be the result.
        let is_taken_apart =
            name.user().is_some_and(|user| user.object().is_some_and(|object| object.holds(name)));
        let wants_uses = kinds.contains(Type::TUPLE) && !is_taken_apart;
        let narrower = Narrower { types: self, variable: &variable, wants_uses };
        if !narrower.can_hold_still(name) {
            return value;
        }
        let paths = self.narrowings.get((name, narrower.wants_uses), || narrower.paths_to(name));
        let value = match paths {
            Some(paths) => Value::any_of(paths.iter().map(|&(write, allowed)| {
                restrict(self.definition(Definition::Write(write)), allowed)
            })),
            None => value,
        };
        restrict(value, narrower.in_own_expression(name))
    }
}

fn restrict(value: Value, allowed: Allowed) -> Value {
    let mut kinds = value.kinds & (allowed | (Type::SIGNS - Type::FRACTION));
    // An object that we know nothing more of may be of a subclass of whatever it was tested for.
    let is_tested_for = !allowed.contains(Type::OBJECT);
    if is_tested_for && value.kinds.contains(Type::OBJECT) {
        kinds |= allowed - Type::FRACTION;
    }
    Value { kinds, ..value }
}

struct Narrower<'n, 'a> {
    types: &'n Types<'a>,
    variable: &'n Rc<Variable<'a>>,
    wants_uses: bool,
}

impl<'a> Narrower<'_, 'a> {
    /// Whether only the writes in the flow can change the variable between a test and `read`.
    fn can_hold_still(&self, read: Node<'a>) -> bool {
        let writes = self.types.scopes.writes(self.variable);
        let is_walrus_here = |write: &Node| {
            write.access() == Access::MaybeWrite && write.statement() == read.statement()
        };
        if writes.len() > 64 || writes.iter().any(is_walrus_here) {
            return false;
        }
        match self.variable.home {
            Home::Scope(scope) => {
                let is_timed = !self.types.flow.placed_writes(self.variable, scope).has_untimed();
                is_timed && !self.variable.is_in_class_body()
            }
            Home::Expression(_) => true,
        }
    }

    fn paths_to(&self, read: Node<'a>) -> Option<Paths<'a>> {
        let learn = |known: Allowed, edge: &Edge| known & self.shown_by_edge(edge);
        self.types.flow.trace(read, ANYTHING, learn).map(Paths::from)
    }

    fn shown_by_edge(&self, edge: &Edge) -> Allowed {
        let (id, phase) = edge.from;
        if phase != Phase::Enter || edge.cause == Cause::Exception {
            return ANYTHING;
        }
        // Without uses, only the outcome of a test shows anything.
        let is_a_test = matches!(edge.cause, Cause::Tested(_));
        if !is_a_test && !self.wants_uses {
            return ANYTHING;
        }
        if !self.variable.may_appear_in(id) {
            return ANYTHING;
        }
        let Some(root) = self.variable.source.parse(id) else { return ANYTHING };
        // Every later read of the variable walks back over this edge.
        let key = (self.variable.key(), *edge, self.wants_uses);
        self.types.shown_by_edges.get(key, || self.shown_by_statement(root, edge.cause))
    }

    fn shown_by_statement(&self, root: Node<'a>, cause: Cause) -> Allowed {
        let evaluated = match root.source()[root.statement()].kind {
            StatementKind::If
            | StatementKind::Elif
            | StatementKind::While
            | StatementKind::Assert => root.expression(),
            StatementKind::Simple if root.is(Kind::Statement) => root.expression(),
            StatementKind::Simple => root.assigned_value(),
            StatementKind::For => root.as_iteration().map(|header| header.iterable),
            StatementKind::With => root.children().next().and_then(Node::manager),
            _ => None,
        };
        let outcome = match cause {
            Cause::Tested(outcome) => Some(outcome),
            _ => None,
        };
        evaluated.map_or(ANYTHING, |expression| self.shown_by(expression, outcome, 0))
    }

    /// What the tests around a read allow: `x if isinstance(x, str) else y`.
    fn in_own_expression(&self, read: Node<'a>) -> Allowed {
        let mut allowed = ANYTHING;
        for outer in read.ancestors() {
            if let Some(choice) = outer.as_conditional().filter(|choice| !choice.test.holds(read)) {
                allowed &= self.shown_by(choice.test, Some(choice.body.holds(read)), 0);
            } else if let Some((left, _)) =
                outer.as_boolean().filter(|(_, right)| right.holds(read))
            {
                allowed &= self.shown_by(left, Some(outer.is(Kind::And)), 0);
            } else if outer.element().is_some_and(|element| element.holds(read)) {
                // Only a filter after the last `for` is sure to test the value that the element sees.
                let clauses: Vec<_> = outer.children().skip(1).collect();
                for filter in clauses.iter().rev().map_while(|clause| clause.expression()) {
                    allowed &= self.shown_by(filter, Some(true), 0);
                }
            }
            // The body of a lambda or a generator may run after the variable has changed.
            if matches!(outer.kind(), Kind::Lambda | Kind::Generator) {
                break;
            }
        }
        allowed
    }

    /// What it shows that `node` was evaluated without an error, and perhaps how it tested.
    fn shown_by(&self, node: Node<'a>, outcome: Option<bool>, depth: usize) -> Allowed {
        let node = node.bare();
        if depth > DEEPEST_TEST {
            return ANYTHING;
        }
        let inner = |part, outcome| self.shown_by(part, outcome, depth + 1);
        if let Some((left, right)) = node.as_boolean() {
            // `a and b` goes on to `b` if `a` is true, and `a or b` if it is false.
            let goes_on = node.is(Kind::And);
            let through_both = inner(left, Some(goes_on)) & inner(right, outcome);
            return if outcome == Some(goes_on) {
                through_both
            } else {
                through_both | inner(left, Some(!goes_on))
            };
        }
        match node.kind() {
            Kind::Not => {
                node.operand().map_or(ANYTHING, |operand| inner(operand, outcome.map(|it| !it)))
            }
            Kind::Conditional => {
                node.as_conditional().map_or(ANYTHING, |choice| inner(choice.test, None))
            }
            Kind::Lambda => ANYTHING,
            _ if node.is_comprehension() => {
                node.first_iterable().map_or(ANYTHING, |first| inner(first, None))
            }
            Kind::Name if self.is_it(node) => {
                let by_truth = if outcome == Some(true) { ANYTHING - Type::NONE } else { ANYTHING };
                by_truth & self.shown_by_use(node)
            }
            _ => {
                // A chain such as `a < b < c` may stop after its second operand.
                let certain = if node.is(Kind::Comparison) { 2 } else { usize::MAX };
                let by_parts = node
                    .children()
                    .take(certain)
                    .fold(ANYTHING, |all, part| all & inner(part, None));
                by_parts & outcome.map_or(ANYTHING, |outcome| self.shown_by_test(node, outcome))
            }
        }
    }

    fn is_it(&self, node: Node<'a>) -> bool {
        let node = node.bare();
        node.is(Kind::Name)
            && self.variable.name.ends_with(node.text())
            && self.types.scopes.variable(node) == *self.variable
    }

    fn shown_by_test(&self, test: Node<'a>, outcome: bool) -> Allowed {
        if let Some((function, arguments)) = test.as_call() {
            return match arguments[..] {
                [subject, classes]
                    if self.is_it(subject)
                        && self.types.names.builtin(function) == Some("isinstance") =>
                {
                    self.shown_by_isinstance(classes, outcome)
                }
                _ => ANYTHING,
            };
        }
        let Some((left, operator, right)) = test.as_comparison() else { return ANYTHING };
        if !self.is_it(left) {
            return ANYTHING;
        }
        let right = right.bare();
        let is_scalar = |node: Node| matches!(node.kind(), Kind::String | Kind::Int);
        let is_list_of_scalars = matches!(right.kind(), Kind::Tuple | Kind::List | Kind::Set)
            && right.children().all(is_scalar);
        match (operator.as_str(), outcome) {
            ("is", true) | ("is not", false) if right.is(Kind::None) => Type::NONE,
            ("is", false) | ("is not", true) if right.is(Kind::None) => ANYTHING - Type::NONE,
            ("==", true) | ("!=", false) if is_scalar(right) => {
                self.unless_tuples_have(Need::Method("__eq__"))
            }
            ("in", true) | ("not in", false) if is_list_of_scalars => {
                self.unless_tuples_have(Need::Method("__eq__"))
            }
            _ => ANYTHING,
        }
    }

    fn shown_by_isinstance(&self, classes: Node<'a>, outcome: bool) -> Allowed {
        let classes = classes.bare();
        let is_several =
            classes.is(Kind::Tuple) || matches!(classes.as_binary(), Some((_, "|", _)));
        if is_several {
            let each = classes.children().map(|class| self.shown_by_isinstance(class, outcome));
            return if outcome {
                each.fold(Type::empty(), Type::union)
            } else {
                each.fold(ANYTHING, Type::intersection)
            };
        }
        let Some(name) = self.types.names.library(classes) else {
            let class = self
                .types
                .names
                .definition(classes)
                .filter(|header| outcome && header.is(Kind::Class));
            return class
                .map_or(ANYTHING, |class| self.types.instance_of(class).kinds | Type::FRACTION);
        };
        match (name.parts(), outcome) {
            // An annotation of `float` admits an `int`, and this test does not.
            (["builtins", "float"], true) => Type::REAL | Type::SUBCLASS | Type::DECLARED,
            (_, true) => library::annotated(&name) | Type::FRACTION,
            (["builtins", "tuple"] | ["collections", "abc", "Sequence" | "Iterable"], false) => {
                NO_TUPLE
            }
            (["builtins", "float"], false) => ANYTHING - Type::REAL,
            (["builtins", "str" | "bytes" | "int" | "bool" | "list" | "set" | "dict"], false) => {
                ANYTHING - (library::annotated(&name) - Type::SUBCLASS)
            }
            (_, false) => ANYTHING,
        }
    }

    /// What it shows that this use of the variable did not raise.
    fn shown_by_use(&self, name: Node<'a>) -> Allowed {
        if !self.wants_uses {
            return ANYTHING;
        }
        self.types.needed_by_use(name).map_or(ANYTHING, |need| self.unless_tuples_have(need))
    }

    fn unless_tuples_have(&self, need: Need) -> Allowed {
        let hierarchy = &self.types.classes.hierarchy;
        let may_get_through = match need {
            _ if !self.wants_uses => true,
            Need::NothingHelps => false,
            Need::Method(name) => {
                self.types.must_fear(|| hierarchy.may_be_tuple_attribute(name, true))
            }
            Need::Attribute(name) => {
                self.types.must_fear(|| hierarchy.may_be_tuple_attribute(name, false))
            }
        };
        if may_get_through { ANYTHING } else { NO_TUPLE }
    }
}
