//! The values that format as they print, although an array library hands them out.

use super::Formats;
use crate::semantic::library::is_standard_name;
use crate::syntax::{Access, Kind, Node, StatementKind};

/// How far a value is followed, through variables and operators.
const DEEPEST: usize = 6;

/// On an array: integers, tuples of them, and descriptions of a type.
#[rustfmt::skip]
const ARRAY_ATTRIBUTES: &[&str] = &[
    "ndim", "shape", "size", "strides", "itemsize", "nbytes", "dtype", "dtypes", "device", "layout",
];

/// Text, or a class, whatever they are read from.
#[rustfmt::skip]
const SPECIAL_ATTRIBUTES: &[&str] = &[
    "__version__", "__name__", "__qualname__", "__module__", "__class__", "__file__", "__doc__",
];

/// They give those, or Python's own numbers and lists.
#[rustfmt::skip]
const PLAIN_METHODS: &[&str] = &[
    "dim", "ndimension", "size", "numel", "stride", "get_shape", "tolist", "keys",
];

impl<'a> Formats<'a> {
    /// Whether `node` is none of a listed package's scalars or arrays, as `array.shape[0] - 1` is not.
    pub(super) fn is_plain_in_packages(&self, node: Node<'a>) -> bool {
        self.is_plain_within(node, DEEPEST)
    }

    fn is_plain_within(&self, node: Node<'a>, depth: usize) -> bool {
        let (node, Some(depth)) = (node.bare(), depth.checked_sub(1)) else { return false };
        let is_plain = |part: Node<'a>| self.is_plain_within(part, depth);
        match node.kind() {
            Kind::Int | Kind::Float | Kind::String => true,
            Kind::Unary | Kind::Binary => node.children().all(is_plain),
            Kind::Name => self.holds_only_plain_values(node, depth),
            Kind::Attribute => node.as_attribute().is_some_and(|(object, name)| {
                SPECIAL_ATTRIBUTES.contains(&name)
                    || (ARRAY_ATTRIBUTES.contains(&name) && self.may_be_array(object))
            }),
            Kind::Subscript => node.object().is_some_and(|whole| self.has_plain_items(whole)),
            Kind::Call => self.is_plain_call(node),
            _ => false,
        }
    }

    /// The `size` of one of the project's own objects may be anything.
    fn may_be_array(&self, object: Node<'a>) -> bool {
        self.is_in_listed_package() || self.types.estimate_of(object).class().is_none()
    }

    fn is_plain_call(&self, call: Node<'a>) -> bool {
        let Some((function, arguments)) = call.as_call() else { return false };
        if let Some(name) = self.types.names.library(function)
            && is_standard_name(&name)
        {
            return matches!(name.parts(), ["builtins", "len" | "type"] | ["os" | "platform", ..]);
        }
        function.as_attribute().is_some_and(|(receiver, method)| {
            (PLAIN_METHODS.contains(&method) && self.may_be_array(receiver))
                || self.types.is_text_method(receiver, method, &arguments)
        })
    }

    /// `array.shape`, `tensor.size()` or `sys.version_info`
    fn has_plain_items(&self, whole: Node<'a>) -> bool {
        let whole = whole.bare();
        let named = whole.as_call().map_or(whole, |(function, _)| function);
        let library = self.types.names.library(named);
        let is_of_array = |(object, name)| {
            matches!(name, "shape" | "size" | "strides" | "stride") && self.may_be_array(object)
        };
        named.as_attribute().is_some_and(is_of_array)
            || library.is_some_and(|name| matches!(name.parts(), ["sys", "version_info" | "argv"]))
    }

    /// The `error` of `except ValueError as error:`
    pub(super) fn is_caught_error(&self, node: Node<'a>) -> bool {
        let (name, flow) = (node.bare(), &self.types.flow);
        if !name.is(Kind::Name) {
            return false;
        }
        let Some(&[write]) = flow.reaching_writes(name).as_deref() else { return false };
        write.source()[write.statement()].kind == StatementKind::Except
            && write.access() == Access::Write
            && flow.has_only_own_values(name)
    }

    fn holds_only_plain_values(&self, name: Node<'a>, depth: usize) -> bool {
        let flow = &self.types.flow;
        let Some(&[write]) = flow.reaching_writes(name).as_deref() else { return false };
        let is_plain = match write.parent() {
            _ if self.is_caught_error(name) => true,
            // rows, columns = array.shape
            Some(targets) if targets.is(Kind::Tuple) => {
                let assignment = targets.user().and_then(Node::as_assignment);
                assignment.is_some_and(|(_, whole)| self.has_plain_items(whole))
            }
            binder => {
                let assignment = binder.and_then(Node::as_assignment);
                assignment.is_some_and(|(_, value)| self.is_plain_within(value, depth))
            }
        };
        is_plain && flow.has_only_own_values(name)
    }
}
