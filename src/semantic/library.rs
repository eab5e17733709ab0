//! What is known about builtins and the standard library.

use super::Type;

/// `os.path` hands back `bytes` for `bytes`, and may hand back its own argument.
const PATH_TEXT: Type = Type::STR.union(Type::BYTES);

/// The type that calling `path` returns.
#[rustfmt::skip]
pub(super) fn result(path: &str) -> Type {
    let (module, name) = path.rsplit_once('.').unwrap_or_default();
    match (module, name) {
        ("builtins", "str" | "repr" | "ascii" | "format" | "chr" | "hex" | "oct" | "bin" | "input") => Type::STR,
        ("builtins", "len" | "ord" | "id" | "hash" | "int") => Type::INT,
        ("builtins", "float") => Type::FLOAT,
        ("builtins", "bool" | "isinstance" | "issubclass" | "callable" | "hasattr" | "any" | "all") => Type::BOOL,
        ("builtins", "list" | "sorted" | "dir") => Type::LIST,
        ("builtins", "set") => Type::SET,
        ("builtins", "dict") => Type::DICT,
        ("builtins", "tuple") => Type::TUPLE,
        ("builtins", "bytes") => Type::BYTES,
        ("builtins", "type" | "frozenset" | "range" | "object" | "complex" | "bytearray" | "enumerate"
            | "zip" | "map" | "filter" | "slice" | "open") => Type::OBJECT,
        ("builtins", _) if is_exception(path) => Type::OBJECT,
        ("os.path", "join" | "dirname" | "basename" | "abspath" | "realpath" | "normpath" | "relpath"
            | "expanduser" | "expandvars" | "normcase" | "commonpath")
        | ("os", "fspath" | "readlink") | ("re", "escape") | ("tempfile", "mkdtemp")
        | ("shlex", "quote") | ("re", "sub") => PATH_TEXT | Type::SUBCLASS,
        ("os.path", "exists" | "isdir" | "isfile" | "isabs" | "islink" | "ismount" | "lexists") => Type::BOOL,
        ("os.path", "getsize") | ("os", "getpid" | "getppid" | "getuid" | "getgid")
        | ("threading", "get_ident") | ("time", "time_ns" | "monotonic_ns" | "perf_counter_ns")
        | ("sys", "getsizeof" | "getrecursionlimit") | ("random", "randint" | "randrange" | "getrandbits") => Type::INT,
        ("os.path", "getmtime") | ("random", "random")
        | ("time", "time" | "monotonic" | "perf_counter" | "process_time")
        | ("math", "sqrt" | "log" | "log2" | "log10" | "exp" | "sin" | "cos" | "tan" | "hypot" | "fabs" | "pow") => Type::FLOAT,
        ("os", "getcwd" | "strerror") | ("json", "dumps") | ("pprint", "pformat")
        | ("textwrap", "dedent" | "fill" | "indent" | "shorten") | ("time", "strftime" | "ctime" | "asctime")
        | ("traceback", "format_exc") | ("tempfile", "gettempdir") | ("socket", "gethostname")
        | ("shlex", "join") | ("html", "escape") | ("urllib.parse", "urlencode")
        | ("platform", "system" | "machine" | "python_version") => Type::STR,
        ("urllib.parse", "quote" | "quote_plus" | "unquote") => Type::STR | Type::SUBCLASS,
        ("uuid", "uuid1" | "uuid4") | ("re", "compile") => Type::OBJECT,
        ("pathlib.Path", "cwd" | "home") => Type::PATH,
        _ if is_path_class(path) => Type::PATH,
        _ => Type::UNKNOWN,
    }
}

/// The type of a module's attribute.
pub(super) fn constant(path: &str) -> Type {
    match path {
        "os.sep" | "os.pathsep" | "os.linesep" | "os.curdir" | "os.pardir" | "os.name"
        | "os.devnull" | "os.path.sep" | "sys.platform" | "sys.version" | "sys.prefix"
        | "sys.byteorder" => Type::STR,
        "sys.executable" => Type::STR | Type::NONE,
        "sys.maxsize" => Type::INT,
        "math.pi" | "math.e" | "math.inf" | "math.tau" => Type::FLOAT,
        _ => Type::UNKNOWN,
    }
}

pub(super) fn is_path_class(path: &str) -> bool {
    path.strip_prefix("pathlib.").is_some_and(|name| {
        matches!(
            name,
            "Path" | "PurePath" | "PosixPath" | "WindowsPath" | "PurePosixPath" | "PureWindowsPath"
        )
    })
}

/// No class can derive from both an exception and `tuple`.
pub(super) fn is_exception(path: &str) -> bool {
    path.starts_with("builtins.")
        && ["Error", "Exception", "Warning"].iter().any(|suffix| path.ends_with(suffix))
}

/// The values that an annotation admits.
pub(super) fn annotated(path: &str) -> Type {
    let kinds = match path {
        "builtins.bool" => return Type::BOOL,
        "builtins.str" | "typing.Text" | "typing.LiteralString" => Type::STR,
        "builtins.bytes" => Type::BYTES,
        "builtins.int" => Type::INTEGER,
        "builtins.float" => Type::NUMBER,
        "builtins.list" | "typing.List" => Type::LIST,
        "builtins.set" | "typing.Set" => Type::SET,
        "builtins.dict" | "typing.Dict" => Type::DICT,
        "builtins.tuple" | "typing.Tuple" => Type::TUPLE,
        "builtins.type" | "typing.Type" | "builtins.frozenset" | "typing.FrozenSet"
        | "builtins.range" => Type::OBJECT,
        _ if is_exception(path) => Type::OBJECT,
        _ if is_path_class(path) => Type::PATH,
        _ => return Type::UNKNOWN,
    };
    kinds | Type::SUBCLASS
}

pub(super) fn path_attribute(name: &str) -> Type {
    match name {
        "parent" => Type::PATH,
        "name" | "stem" | "suffix" => Type::STR,
        _ => Type::UNKNOWN,
    }
}

#[rustfmt::skip]
fn str_method(name: &str) -> Option<Type> {
    Some(match name {
        "upper" | "lower" | "title" | "capitalize" | "casefold" | "swapcase" | "strip" | "lstrip"
        | "rstrip" | "replace" | "join" | "format" | "format_map" | "center" | "ljust" | "rjust"
        | "zfill" | "expandtabs" | "removeprefix" | "removesuffix" | "translate" => Type::STR,
        "count" | "find" | "rfind" | "index" | "rindex" => Type::INT,
        "startswith" | "endswith" | "isdigit" | "isalpha" | "isalnum" | "isupper" | "islower"
        | "isspace" | "isidentifier" => Type::BOOL,
        "split" | "rsplit" | "splitlines" => Type::LIST,
        "partition" | "rpartition" => Type::TUPLE,
        "encode" => Type::BYTES,
        _ => return None,
    })
}

fn path_method(name: &str) -> Option<Type> {
    match name {
        "resolve" | "absolute" | "expanduser" | "joinpath" | "with_name" | "with_suffix"
        | "relative_to" => Some(Type::PATH),
        "as_posix" | "as_uri" | "read_text" => Some(Type::STR),
        "exists" | "is_file" | "is_dir" | "is_absolute" | "is_symlink" => Some(Type::BOOL),
        _ => None,
    }
}

pub(super) fn is_method(name: &str) -> bool {
    str_method(name).or(path_method(name)).is_some()
        || matches!(name, "decode" | "hex" | "bit_length" | "copy")
}

pub(super) fn method_result(owner: Type, name: &str) -> Option<Type> {
    let result = match name {
        _ if owner.is_empty() => return Some(owner),
        _ if owner.is(Type::STR) => str_method(name)?,
        _ if owner.is(Type::PATH) => path_method(name)?,
        "decode" | "hex" if owner.is(Type::BYTES) => Type::STR,
        "bit_length" if owner.is(Type::INTEGER) => Type::INT,
        "count" | "index" if owner.is(Type::LIST | Type::TUPLE) => Type::INT,
        "copy" if owner.is_exactly(Type::LIST | Type::SET | Type::DICT) => owner,
        _ if owner.is(PATH_TEXT) && str_method(name) == Some(Type::STR) => PATH_TEXT,
        _ => return None,
    };
    Some(if result.is(PATH_TEXT | Type::PATH) { result | (owner & Type::SUBCLASS) } else { result })
}

/// What a library function does to its arguments.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Use {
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
pub(super) fn use_of_arguments(path: &str) -> Option<Use> {
    let (module, name) = path.rsplit_once('.')?;
    Some(match (module, name) {
        ("builtins", "str" | "repr" | "ascii" | "format" | "type" | "id" | "isinstance" | "issubclass"
            | "callable" | "getattr" | "hasattr") | ("os", "getpid" | "getcwd") => Use::Reads,
        ("builtins", "len") => Use::Calls("__len__"),
        ("builtins", "bool") => Use::Calls("__bool__"),
        ("os.path", _) => Use::Calls("__fspath__"),
        ("builtins", "int" | "float" | "abs" | "round" | "ord" | "chr" | "hex" | "oct" | "bin"
            | "range" | "divmod" | "pow" | "hash") | ("math", _) => Use::Computes,
        ("builtins", "list" | "tuple" | "set" | "frozenset" | "dict" | "sorted" | "sum" | "min"
            | "max" | "any" | "all") => Use::Iterates,
        _ => return None,
    })
}

/// Decorators that neither read a function's signature nor pass it keywords of their own.
#[rustfmt::skip]
pub(super) fn is_harmless_decorator(path: &str) -> bool {
    let (module, name) = path.rsplit_once('.').unwrap_or_default();
    matches!(
        (module, name),
        ("builtins", "staticmethod" | "classmethod" | "property")
            | ("abc", "abstractmethod")
            | ("typing", "overload" | "final" | "override" | "no_type_check" | "type_check_only" | "deprecated")
            | ("warnings", "deprecated")
            | ("functools", "cache" | "lru_cache" | "cached_property")
            | ("contextlib", "contextmanager" | "asynccontextmanager")
    )
}
