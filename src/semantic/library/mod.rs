//! What is known about builtins and the standard library. Tests check these tables against CPython.

mod builtins;
mod modules;
mod overrides;
mod uses;

pub use builtins::is_builtin;
pub(super) use modules::is_preloaded;
pub use modules::is_standard;
pub(super) use overrides::{Overrides, is_in_format_package, overrides};
pub(super) use uses::{Use, refuses_tuple, use_of_arguments};

use super::QualifiedName;

/// Whether a name is a builtin's or the standard library's.
pub(super) fn is_standard_name(name: &QualifiedName) -> bool {
    name.parts().first().is_some_and(|top| is_standard(top))
}

/// No class can derive from both an exception and `tuple`.
pub(super) fn is_exception(name: &QualifiedName) -> bool {
    let Some(builtin) = name.as_builtin() else { return false };
    ["Error", "Exception", "Warning"].iter().any(|suffix| builtin.ends_with(suffix))
}

/// `dict`, or a subclass in the library.
pub(super) fn is_dict(name: &QualifiedName) -> bool {
    matches!(
        name.parts(),
        ["builtins", "dict"]
            | ["collections", "OrderedDict" | "defaultdict" | "Counter"]
            | ["typing", "Dict" | "OrderedDict" | "DefaultDict" | "Counter" | "TypedDict"]
    )
}

/// A base whose `__new__` and metaclass make an instance of the class that is called.
pub(super) fn is_plain_base(name: &QualifiedName) -> bool {
    is_exception(name)
        || matches!(name.parts(), ["builtins", "object"] | ["abc", "ABC"] | ["typing", "Generic"])
}

/// A class decorator that hands back the class, with its way of making instances.
pub(super) fn keeps_class(name: &QualifiedName) -> bool {
    matches!(
        name.parts(),
        ["dataclasses", "dataclass"] | ["functools", "total_ordering"] | ["typing", "final"]
    )
}

/// Decorators that neither read a function's signature nor pass it keywords of their own.
pub(super) fn is_harmless_decorator(name: &QualifiedName) -> bool {
    keeps_result(name)
        || matches!(
            name.parts(),
            ["builtins", "property"]
                | ["functools", "cached_property"]
                | ["contextlib", "contextmanager" | "asynccontextmanager"]
        )
}

/// Decorators under which a call still returns what the function returns.
pub(super) fn keeps_result(name: &QualifiedName) -> bool {
    matches!(
        name.parts(),
        ["builtins", "staticmethod" | "classmethod"]
            | ["abc", "abstractmethod"]
            | ["typing", "overload" | "final" | "override" | "no_type_check" | "type_check_only"]
            | ["typing" | "warnings", "deprecated"]
            | ["functools", "cache" | "lru_cache"]
    )
}
