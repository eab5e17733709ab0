//! The value of an expression, from the values of its parts.

use super::value::Detail;
use super::{Class, Type, Types, Value};
use crate::syntax::{Kind, Literal, Node};

/// What lies deeper in one expression is unknown, so that a very long sum stays cheap.
const DEEPEST_EXPRESSION: usize = 100;

impl<'a> Types<'a> {
    pub(super) fn evaluate(&self, node: Node<'a>) -> Value<'a> {
        self.one_level_down(|| self.evaluate_bare(node.bare()))
    }

    pub(super) fn one_level_down(&self, evaluate: impl FnOnce() -> Value<'a>) -> Value<'a> {
        let depth = self.depth.get();
        if depth >= DEEPEST_EXPRESSION {
            return Value::UNKNOWN;
        }
        self.depth.set(depth + 1);
        let value = evaluate();
        self.depth.set(depth);
        value
    }

    pub(super) fn evaluate_part(&self, part: Option<Node<'a>>) -> Value<'a> {
        part.map_or(Value::UNKNOWN, |node| self.evaluate(node))
    }

    fn evaluate_bare(&self, node: Node<'a>) -> Value<'a> {
        match node.kind() {
            Kind::Int => Type::INT.into(),
            Kind::Float => Type::REAL.into(),
            Kind::Bool | Kind::Not => Type::BOOL.into(),
            Kind::None => Type::NONE.into(),
            Kind::Imaginary | Kind::Ellipsis | Kind::Lambda => Type::OBJECT.into(),
            Kind::String => string_kind(node).into(),
            Kind::Tuple | Kind::List | Kind::Set | Kind::Dict => self.evaluate_display(node),
            _ if node.is_comprehension() => self.evaluate_comprehension(node),
            Kind::Walrus => self.evaluate_part(node.assigned_value()).shared(),
            Kind::And | Kind::Or => self.evaluate_boolean(node),
            Kind::Conditional => match node.as_conditional() {
                Some(choice) => self.evaluate(choice.body).join(&self.evaluate(choice.otherwise)),
                None => Value::UNKNOWN,
            },
            Kind::Unary => match self.evaluate_part(node.operand()).kinds {
                number if number.is(Type::NUMBER) => number.into(),
                other => (Type::UNKNOWN | other).into(),
            },
            Kind::Binary | Kind::AugmentedAssign => self.evaluate_binary(node),
            Kind::Comparison => self.evaluate_comparison(node),
            Kind::Await => match self.evaluate_part(node.operand()) {
                Value { detail: Detail::Awaitable(result), .. } => (*result).clone(),
                pending if pending.kinds.has_no_value() => pending,
                _ => Value::UNKNOWN,
            },
            Kind::Name => self.evaluate_name(node),
            Kind::Attribute => self.evaluate_attribute(node),
            Kind::Subscript => self.evaluate_subscript(node),
            Kind::Call => self.evaluate_call(node),
            _ => Value::UNKNOWN,
        }
    }

    fn evaluate_boolean(&self, node: Node<'a>) -> Value<'a> {
        let Some((left, right)) = node.as_boolean() else { return Value::UNKNOWN };
        let left = self.evaluate(left);
        // `None or x` is never that `None`.
        let left = if node.is(Kind::Or) { left.without(Type::NONE) } else { left };
        left.join(&self.evaluate(right))
    }

    fn evaluate_binary(&self, node: Node<'a>) -> Value<'a> {
        let Some((left, operator, right)) = node.as_binary() else { return Value::UNKNOWN };
        let left = self.evaluate(left);
        let defines = |method| self.classes.defines_method(node.source(), method);
        if operator == "%" && left.kinds.is(Type::STR) && !defines("__rmod__") {
            return left;
        }
        if operator == "**" && left.kinds.is(Type::NUMBER) && right.as_index().is_some() {
            return Type::of_operation(left.kinds, "*", Type::INT).into();
        }
        let right_node = right;
        let right = self.evaluate(right);
        let is_taken_over = match operator {
            "%" => self.may_reflect_remainder(right_node, right.kinds),
            "/" => left.kinds.is(Type::ANY_PATH) && defines("__rtruediv__"),
            _ => false,
        };
        match (left.library_class(), operator, right.library_class()) {
            _ if is_taken_over => Value::UNKNOWN,
            (Some(Class::Date), "-", Some(Class::Date)) => Value::of_library_class(Class::Duration),
            (Some(class), "+" | "-", Some(Class::Duration)) => Value::of_library_class(class),
            _ => Type::of_operation(left.kinds, operator, right.kinds).into(),
        }
    }

    /// `a < b` gives whatever `a.__lt__` returns, such as an array.
    fn evaluate_comparison(&self, node: Node<'a>) -> Value<'a> {
        let operators = node.comparison_operators();
        let is_test =
            operators.iter().all(|(operator, _)| operator.starts_with(char::is_alphabetic));
        let is_bool =
            is_test || node.children().all(|operand| self.evaluate(operand).kinds.is(Type::SCALAR));
        if is_bool { Type::BOOL.into() } else { Value::UNKNOWN }
    }
}

fn string_kind(node: Node) -> Type {
    let literal = Literal::new(node.text());
    if literal.is_bytes() {
        Type::BYTES
    } else if literal.is_template() {
        Type::OBJECT
    } else {
        Type::STR
    }
}
