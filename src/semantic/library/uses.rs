//! What the library's functions do with their arguments.

use crate::semantic::QualifiedName;

#[derive(Clone, Copy, PartialEq)]
pub enum Use {
    /// Looks at them, or converts them to text.
    Reads,
    /// Calls one special method on them.
    Calls(&'static str),
    /// Runs no other code when they are numbers, strings or paths.
    Computes,
    /// Runs through them before it returns.
    Iterates,
}

#[rustfmt::skip]
pub fn use_of_arguments(name: &QualifiedName) -> Option<Use> {
    Some(match name.parts() {
        ["builtins", "str" | "repr" | "ascii" | "format" | "type" | "id" | "isinstance" | "issubclass"
            | "callable" | "getattr" | "hasattr"]
        | ["os", "getpid" | "getcwd"] | ["threading" | "_thread", "get_ident"] => Use::Reads,
        ["builtins", "len"] => Use::Calls("__len__"),
        ["builtins", "bool"] => Use::Calls("__bool__"),
        ["os", "path", "commonpath" | "commonprefix"] | ["math", "fsum" | "prod" | "dist" | "sumprod"] => Use::Iterates,
        ["os", "path", _] => Use::Calls("__fspath__"),
        ["builtins", "int" | "float" | "abs" | "round" | "ord" | "chr" | "hex" | "oct" | "bin"
            | "range" | "divmod" | "pow" | "hash"] | ["math", _] => Use::Computes,
        ["builtins", "list" | "tuple" | "set" | "frozenset" | "dict" | "sorted" | "sum" | "min"
            | "max" | "any" | "all"] => Use::Iterates,
        _ => return None,
    })
}

/// If a function raises on a tuple at that position: the special method that a subclass of `tuple`
/// would need to get through, or `""` if none can.
#[rustfmt::skip]
pub fn refuses_tuple(name: &QualifiedName, position: usize) -> Option<&'static str> {
    Some(match (name.parts(), position) {
        (["builtins", "getattr" | "hasattr" | "setattr" | "delattr"], 1)
        | (["builtins", "ord" | "__import__"], 0)
        | (["re", "match" | "search" | "fullmatch" | "findall" | "finditer" | "split"], 1)
        | (["re", "sub"], 2) => "",
        (["importlib", "import_module"] | ["importlib", "util", "find_spec"], 0) => "startswith",
        (["builtins", "int"], 0) => "__int__",
        (["builtins", "float"], 0) => "__float__",
        (["builtins", "range" | "chr"], _) => "__index__",
        (["builtins", "open"] | ["pathlib", "Path"], 0)
        | (["os", "stat" | "listdir" | "remove" | "unlink" | "mkdir" | "makedirs" | "rmdir" | "chdir" | "fspath"], 0)
        | (["os", "path", "join"], _)
        | (["os", "path", "exists" | "lexists" | "isdir" | "isfile" | "islink" | "isabs" | "abspath"
            | "realpath" | "normpath" | "dirname" | "basename" | "split" | "splitext" | "expanduser"
            | "getsize" | "getmtime"], 0) => "__fspath__",
        _ => return None,
    })
}
