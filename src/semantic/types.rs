//! The types of expressions, as far as the rules need them.

use super::values::Value;
use super::{Answer, Home, Module, library};
use crate::syntax::{Kind, Literal, Node, Version};

bitflags::bitflags! {
    /// The kinds of value that an expression may have. No flag at all means "none found yet".
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Type: u16 {
        const STR = 1;
        const BYTES = 1 << 1;
        const INT = 1 << 2;
        const BOOL = 1 << 3;
        const FLOAT = 1 << 4;
        const NONE = 1 << 5;
        const LIST = 1 << 6;
        const SET = 1 << 7;
        const DICT = 1 << 8;
        const TUPLE = 1 << 9;
        const PATH = 1 << 10;
        /// Something else, but not a tuple.
        const OBJECT = 1 << 11;
        const UNKNOWN = 1 << 12;
        /// Each of the other kinds may be a subclass.
        const SUBCLASS = 1 << 13;

        const INTEGER = Self::INT.bits() | Self::BOOL.bits();
        const NUMBER = Self::INTEGER.bits() | Self::FLOAT.bits();
        const SCALAR = Self::NUMBER.bits() | Self::STR.bits() | Self::BYTES.bits() | Self::NONE.bits();
        const COLLECTION = Self::LIST.bits() | Self::SET.bits() | Self::DICT.bits() | Self::TUPLE.bits();
    }
}

impl Type {
    /// Whether every value is one of `kinds` or a subclass of one.
    pub fn is(self, kinds: Self) -> bool {
        (kinds | Self::SUBCLASS).contains(self)
    }

    /// Whether every value is one of `kinds`, and no subclass.
    pub fn is_exactly(self, kinds: Self) -> bool {
        kinds.contains(self)
    }

    /// Whether the value is one of `kinds`.
    pub fn answer(self, kinds: Self) -> Answer {
        match () {
            () if self.is(kinds) => Answer::Yes,
            () if self.intersects(kinds | Self::UNKNOWN) => Answer::Unknown,
            () => Answer::No,
        }
    }

    pub fn is_immutable(self) -> bool {
        self.is(Self::SCALAR) || self.is_exactly(Self::SCALAR | Self::PATH)
    }

    /// Whether `format(x)` gives `str(x)`. Enums mixed with `str` or `int` differ before 3.11.
    pub fn formats_as_str(self, target: Version) -> bool {
        self.is_exactly(Self::SCALAR | Self::COLLECTION | Self::PATH)
            || (target >= Version(11) && self.is(Self::SCALAR - Self::BYTES))
    }

    fn of_operation(left: Self, operator: &str, right: Self) -> Self {
        let both = |kinds| left.is(kinds) && right.is(kinds);
        let inherited = (left | right) & Self::SUBCLASS;
        match operator {
            _ if left.is_empty() || right.is_empty() => Self::empty(),
            "+" | "-" | "*" | "//" | "%" | "<<" | ">>" if both(Self::INTEGER) => Self::INT,
            "&" | "|" | "^" if both(Self::INTEGER) => left | right | Self::INT,
            "/" if both(Self::NUMBER) => Self::FLOAT | inherited,
            "+" | "-" | "*" | "//" | "%" if both(Self::NUMBER) => {
                Self::INT | Self::FLOAT | inherited
            }
            "**" if both(Self::INTEGER) => Self::INT | Self::FLOAT,
            "**" if both(Self::NUMBER) => Self::NUMBER | Self::OBJECT,
            "+" if both(Self::STR | Self::BYTES) || (both(Self::LIST) && inherited.is_empty()) => {
                left | right
            }
            "*" if left.is(Self::STR) && right.is(Self::INTEGER) => left,
            "*" if left.is(Self::INTEGER) && right.is(Self::STR) => right,
            "*" if left.is_exactly(Self::LIST) && right.is(Self::INTEGER) => left,
            "-" | "&" | "|" | "^" if (left | right) == Self::SET => left,
            "%" if left.is(Self::STR) => left,
            "/" if left.is(Self::PATH) => left,
            _ => Self::UNKNOWN,
        }
    }
}

impl<'a> Module<'a> {
    pub fn type_of(&self, node: Node<'a>) -> Type {
        self.begin_query();
        let found = self.infer(node);
        if (found - Type::SUBCLASS).is_empty() { Type::UNKNOWN } else { found }
    }

    /// Whether the right operand of `%` is a tuple, or else takes over the formatting.
    pub fn is_tuple_operand(&self, operand: Node<'a>) -> Answer {
        match self.type_of(operand).answer(Type::TUPLE) {
            Answer::No if self.may_reflect_remainder(operand) => Answer::Unknown,
            answer => answer,
        }
    }

    pub(super) fn infer(&self, node: Node<'a>) -> Type {
        if !self.spend_step() {
            return Type::UNKNOWN;
        }
        let node = node.bare();
        let of_child =
            |position| node.child(position).map_or(Type::UNKNOWN, |child| self.infer(child));
        match node.kind() {
            Kind::Int => Type::INT,
            Kind::Float => Type::FLOAT,
            Kind::Bool | Kind::Not => Type::BOOL,
            Kind::None => Type::NONE,
            Kind::Imaginary | Kind::Ellipsis | Kind::Lambda | Kind::Generator => Type::OBJECT,
            Kind::Tuple => Type::TUPLE,
            Kind::List | Kind::ListComprehension => Type::LIST,
            Kind::Set | Kind::SetComprehension => Type::SET,
            Kind::Dict | Kind::DictComprehension => Type::DICT,
            Kind::String => match Literal::new(node.text()) {
                literal if literal.is_bytes() => Type::BYTES,
                literal if literal.is_template() => Type::OBJECT,
                _ => Type::STR,
            },
            Kind::Walrus => of_child(1),
            Kind::And => of_child(0) | of_child(1),
            Kind::Or => (of_child(0) - Type::NONE) | of_child(1),
            Kind::Conditional => of_child(0) | of_child(2),
            Kind::Unary => match of_child(0) {
                operand if operand.is(Type::NUMBER) => operand,
                _ => Type::UNKNOWN,
            },
            Kind::Binary | Kind::AugmentedAssign => {
                node.as_binary().map_or(Type::UNKNOWN, |(left, operator, right)| {
                    match self.infer(left) {
                        Type::UNKNOWN => Type::UNKNOWN,
                        _ if operator == "%" && self.may_reflect_remainder(right) => Type::UNKNOWN,
                        left @ Type::STR if operator == "%" => left,
                        left if operator == "/"
                            && left.is(Type::PATH)
                            && self.defines_method("__rtruediv__") =>
                        {
                            Type::UNKNOWN
                        }
                        left if operator == "**"
                            && left.is(Type::NUMBER)
                            && right.as_index().is_some() =>
                        {
                            Type::of_operation(left, "*", Type::INT)
                        }
                        left => Type::of_operation(left, operator, self.infer(right)),
                    }
                })
            }
            Kind::Comparison => {
                let is_test =
                    |(operator, _): &(String, _)| operator.starts_with(char::is_alphabetic);
                let is_bool = node.comparison_operators().iter().all(is_test)
                    || node.children().all(|operand| self.infer(operand).is(Type::SCALAR));
                if is_bool { Type::BOOL } else { Type::UNKNOWN }
            }
            Kind::Name => self.infer_name(node),
            Kind::Attribute => self.infer_attribute(node),
            Kind::Subscript => self.infer_subscript(node),
            Kind::Call => self.infer_call(node),
            _ => self.infer_declared(node),
        }
    }

    /// Whether `text % operand` may call a `__rmod__` of this file, as it does for a subclass of `str`.
    fn may_reflect_remainder(&self, operand: Node<'a>) -> bool {
        self.defines_method("__rmod__")
            && self.infer(operand).intersects(Type::SUBCLASS | Type::OBJECT)
    }

    fn infer_declared(&self, node: Node<'a>) -> Type {
        self.declared(node).map_or(Type::UNKNOWN, |annotation| self.annotated_type(annotation))
    }

    fn infer_name(&self, name: Node<'a>) -> Type {
        let variable = self.variable(name);
        if self.writes(&variable).is_empty() && variable.home == Home::Scope(None) {
            return if matches!(name.text(), "__name__" | "__file__") {
                Type::STR
            } else {
                self.infer_constant(name)
            };
        }
        let Some(writes) = self.reaching_writes(name) else {
            return Type::UNKNOWN;
        };
        let mut found = Type::empty();
        for write in writes {
            found |= self.written_type(write);
            if found.contains(Type::UNKNOWN) {
                return Type::UNKNOWN;
            }
        }
        if self.may_be_written_unseen(&variable) { Type::UNKNOWN } else { found }
    }

    pub(super) fn infer_constant(&self, node: Node<'a>) -> Type {
        self.certain_path(node).map_or(Type::UNKNOWN, |path| library::constant(&path))
    }

    fn infer_attribute(&self, node: Node<'a>) -> Type {
        let Some((object, attribute)) = node.as_attribute() else {
            return Type::UNKNOWN;
        };
        let may_be_proxy =
            || self.defines_method("__getattr__") && !self.is_class_of_something(object);
        match attribute {
            "__module__" if !self.assigns_attribute(attribute) => return Type::STR | Type::NONE,
            "__name__" | "__qualname__"
                if !self.assigns_attribute(attribute) && !may_be_proxy() =>
            {
                return Type::STR;
            }
            "__class__" if !self.assigns_attribute(attribute) => return Type::OBJECT,
            _ => {}
        }
        let on_path = library::path_attribute(attribute);
        if on_path != Type::UNKNOWN {
            match self.infer(object) {
                owner if owner.is_empty() => return owner,
                owner if owner.is(Type::PATH) => return on_path | (owner & Type::SUBCLASS),
                _ => {}
            }
        }
        match self.infer_declared(node) {
            Type::UNKNOWN => self.infer_constant(node),
            // As for a parameter, `x: str = None` is not believed.
            declared
                if self
                    .declared(node)
                    .and_then(|annotation| annotation.root().as_assignment())
                    .is_some_and(|(_, value)| value.is(Kind::None)) =>
            {
                declared | Type::NONE
            }
            declared => declared,
        }
    }

    fn infer_subscript(&self, node: Node<'a>) -> Type {
        let Some((object, index)) = node.pair() else {
            return Type::UNKNOWN;
        };
        if let Some((path, "parents")) =
            object.as_attribute().filter(|_| self.infer(index).is(Type::INTEGER))
        {
            let owner = self.infer(path);
            return if owner.is(Type::PATH) { owner } else { Type::UNKNOWN };
        }
        match self.infer(object) {
            Type::UNKNOWN
                if !index.is(Kind::Slice)
                    && matches!(
                        self.certain_path(object).as_deref(),
                        Some("sys.argv" | "os.environ")
                    ) =>
            {
                Type::STR
            }
            owner if owner.is(Type::STR) => owner,
            owner
                if index.is(Kind::Slice)
                    && owner.is_exactly(Type::LIST | Type::TUPLE | Type::BYTES) =>
            {
                owner
            }
            _ if index.is(Kind::Slice) => Type::UNKNOWN,
            _ => self.type_of_value(&self.indexed(object, index)),
        }
    }

    fn infer_call(&self, call: Node<'a>) -> Type {
        let Some((function, arguments)) = call.as_call() else {
            return Type::UNKNOWN;
        };
        if let Some(path) = self.certain_path(function) {
            let joined = || {
                arguments.iter().fold(Type::empty(), |all, &argument| {
                    all | self.infer(
                        argument
                            .child(1)
                            .filter(|_| argument.is(Kind::Keyword))
                            .unwrap_or(argument),
                    )
                })
            };
            return match (path.as_str(), &arguments[..]) {
                ("builtins.abs", [_]) | ("builtins.min" | "builtins.max", [_, _, ..])
                    if joined().is(Type::NUMBER) =>
                {
                    joined() | Type::INT
                }
                ("builtins.min" | "builtins.max", &[items]) => {
                    self.type_of_value(&self.item_of(Value::Expression(items)))
                }
                ("os.getenv" | "os.environ.get", [_]) => Type::STR | Type::NONE,
                ("os.getenv" | "os.environ.get", &[_, default]) => Type::STR | self.infer(default),
                ("builtins.round", [_]) if joined().is(Type::NUMBER) => Type::INT,
                ("builtins.round", [_, _]) if joined().is(Type::NUMBER) => joined() | Type::INT,
                ("builtins.sum", &[items]) => Type::of_operation(
                    Type::INT,
                    "+",
                    self.type_of_value(&self.item_of(Value::Expression(items))),
                ),
                _ => library::result(&path),
            };
        }
        if let Some((receiver, method)) =
            function.as_attribute().filter(|(_, method)| library::is_method(method))
        {
            let owner = self.infer(receiver);
            if let Some(result) = library::method_result(owner, method) {
                return result;
            }
        }
        if self.builds_plain_instance(function) { Type::OBJECT } else { self.infer_declared(call) }
    }
}
