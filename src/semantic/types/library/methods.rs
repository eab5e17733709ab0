//! The methods and attributes of builtin types, and of a few classes of the library.

use super::results::PATH_TEXT;
use crate::semantic::types::{Class, Type, Value};
use crate::syntax::{Kind, Node};

/// What `owner.name(...)` returns, if every kind that `owner` may be says so. `None` would raise.
pub fn method<'a>(owner: &Value<'a>, name: &str, argument_count: usize) -> Option<Value<'a>> {
    if let Some(class) = owner.library_class() {
        return class_method(class, name, argument_count);
    }
    let kinds = owner.kinds - Type::NONE;
    let inherited = kinds & Type::SUBCLASS;
    if kinds.is(Type::STR | Type::BYTES) {
        return text_method(kinds, name);
    }
    if kinds.is(Type::ANY_PATH) {
        return path_method(kinds, name);
    }
    match name {
        "bit_length" if kinds.is(Type::INTEGER) => Some(Type::INT.into()),
        "count" | "index" if kinds.is(Type::LIST | Type::TUPLE) => Some(Type::INT.into()),
        "copy" if inherited.is_empty() && kinds.is(Type::LIST | Type::SET | Type::DICT) => {
            Some(owner.clone().without(Type::NONE))
        }
        _ => None,
    }
}

#[rustfmt::skip]
fn text_method<'a>(owner: Type, name: &str) -> Option<Value<'a>> {
    let alike = Value::of(owner);
    Some(match name {
        "upper" | "lower" | "title" | "capitalize" | "casefold" | "swapcase" | "strip" | "lstrip"
        | "rstrip" | "replace" | "join" | "format" | "format_map" | "center" | "ljust" | "rjust"
        | "zfill" | "expandtabs" | "removeprefix" | "removesuffix" | "translate" => alike,
        "count" | "find" | "rfind" | "index" | "rindex" => Type::INT.into(),
        "startswith" | "endswith" | "isdigit" | "isalpha" | "isalnum" | "isupper" | "islower"
        | "isspace" | "isidentifier" | "isdecimal" | "isnumeric" | "isascii" => Type::BOOL.into(),
        "split" | "rsplit" | "splitlines" => Value::sequence(Type::LIST, alike),
        // The separator comes back as the very object that was passed.
        "partition" | "rpartition" => Value::tuple(vec![alike.clone(), (owner | Type::SUBCLASS).into(), alike]),
        "encode" => (Type::BYTES | (owner & Type::SUBCLASS)).into(),
        "decode" | "hex" => (Type::STR | (owner & Type::SUBCLASS)).into(),
        _ => return None,
    })
}

/// Methods that in the library only text has, and that leave it as it is. Code that has not been
/// annotated is taken to mean that by them, unless a class of the project has such a method.
#[rustfmt::skip]
pub fn is_text_method(name: &str, arguments: &[Node]) -> bool {
    // A tensor splits by a number, and a date is replaced by keywords.
    let takes_text = arguments.first().is_none_or(|first| matches!(first.kind(), Kind::String | Kind::None));
    if matches!(name, "split" | "partition" | "replace") {
        return takes_text;
    }
    matches!(
        name,
        "upper" | "lower" | "title" | "capitalize" | "casefold" | "swapcase" | "strip" | "lstrip"
            | "rstrip" | "center" | "ljust" | "rjust" | "zfill" | "expandtabs" | "removeprefix"
            | "removesuffix" | "startswith" | "endswith" | "rsplit" | "splitlines" | "rpartition"
            | "hexdigest" | "strftime" | "isoformat"
    )
}

fn path_method<'a>(owner: Type, name: &str) -> Option<Value<'a>> {
    Some(match name {
        "resolve" | "absolute" | "expanduser" | "joinpath" | "with_name" | "with_suffix"
        | "relative_to" => owner.into(),
        "as_posix" | "as_uri" | "read_text" => (Type::STR | (owner & Type::SUBCLASS)).into(),
        "exists" | "is_file" | "is_dir" | "is_absolute" | "is_symlink" => Type::BOOL.into(),
        "glob" | "rglob" | "iterdir" => Value::iterable(Type::OBJECT, owner.into()).trusted(),
        _ => return None,
    })
}

fn class_method<'a>(class: Class, name: &str, argument_count: usize) -> Option<Value<'a>> {
    let group = Value::of(PATH_TEXT | Type::NONE);
    Some(match (class, name) {
        (Class::Pattern, "match" | "search" | "fullmatch") => {
            Value::of_library_class(Class::Match).or(Type::NONE)
        }
        (Class::Pattern, "finditer") => {
            Value::iterable(Type::OBJECT, Value::of_library_class(Class::Match)).trusted()
        }
        (Class::Pattern, "sub") => PATH_TEXT.into(),
        (Class::Pattern, "split") => Value::sequence(Type::LIST, group),
        (Class::Match, "group") if argument_count <= 1 => group,
        (Class::Match, "groups") if argument_count == 0 => Value::sequence(Type::TUPLE, group),
        (Class::Match, "groupdict") if argument_count == 0 => {
            Value::mapping(Type::DICT, Type::STR.into(), group)
        }
        (Class::Match, "start" | "end") => Type::INT.into(),
        (Class::Hash, "hexdigest") | (Class::Date, "isoformat" | "strftime" | "ctime") => {
            Type::STR.into()
        }
        (Class::Logger, "getChild") => Value::of_library_class(Class::Logger),
        (Class::Logger, "isEnabledFor") => Type::BOOL.into(),
        (Class::Hash, "digest") => Type::BYTES.into(),
        (Class::Date, "timestamp") | (Class::Duration, "total_seconds") => Type::REAL.into(),
        (Class::Date, "date" | "replace" | "astimezone") => Value::of_library_class(Class::Date),
        _ => return None,
    })
}

/// What `owner.name` is.
pub fn attribute<'a>(owner: &Value<'a>, name: &str) -> Option<Value<'a>> {
    let kinds = owner.kinds - Type::NONE;
    if kinds.is(Type::ANY_PATH) {
        let text = Value::of(Type::STR | (kinds & Type::SUBCLASS));
        return match name {
            "parent" => Some(kinds.into()),
            "parents" => Some(Value::sequence(Type::OBJECT, kinds.into()).trusted()),
            "name" | "stem" | "suffix" => Some(text),
            "parts" => Some(Value::sequence(Type::TUPLE, text)),
            _ => None,
        };
    }
    match (owner.library_class()?, name) {
        (Class::Uuid, "hex") => Some(Type::STR.into()),
        (Class::Pattern, "pattern") => Some(PATH_TEXT.into()),
        (Class::Date, "year" | "month" | "day" | "hour" | "minute" | "second" | "microsecond")
        | (Class::Duration, "days" | "seconds" | "microseconds")
        | (Class::Uuid, "int") => Some(Type::INT.into()),
        _ => None,
    }
}

/// Whether a plain tuple, or any named tuple, may have this attribute.
pub fn is_tuple_attribute(name: &str) -> bool {
    matches!(
        name,
        "count" | "index" | "_fields" | "_field_defaults" | "_asdict" | "_replace" | "_make"
    ) || (name.starts_with("__") && !matches!(name, "__name__" | "__qualname__"))
}
