//! What the library's functions return, what its constants are, and what its types admit.

use crate::semantic::QualifiedName;
use crate::semantic::library::{is_dict, is_exception};
use crate::semantic::types::{Class, Type, Value};

/// `os.path` hands back `bytes` for `bytes`, and may hand back its own argument.
pub(super) const PATH_TEXT: Type = Type::STR.union(Type::BYTES).union(Type::SUBCLASS);

/// What calling `name` returns, whatever the arguments.
pub fn result<'a>(name: &QualifiedName) -> Value<'a> {
    if let Some(class) = class_made_by(name.parts()) {
        return Value::of_library_class(class);
    }
    match name.parts() {
        ["builtins", "range"] => Value::sequence(Type::OBJECT, Type::INT.into()).trusted(),
        ["builtins", "dir"] => Value::sequence(Type::LIST, (Type::STR | Type::SUBCLASS).into()),
        ["os", "listdir"] | ["glob", "glob"] => Value::sequence(Type::LIST, PATH_TEXT.into()),
        ["shlex", "split"] | ["textwrap", "wrap"] => Value::sequence(Type::LIST, Type::STR.into()),
        ["os", "path", "split" | "splitext" | "splitdrive"] => {
            Value::tuple(vec![PATH_TEXT.into(), PATH_TEXT.into()])
        }
        ["tempfile", "mkstemp"] => Value::tuple(vec![Type::INT.into(), PATH_TEXT.into()]),
        ["itertools", "count"] => Value::of(Type::OBJECT),
        ["re", "match" | "search" | "fullmatch"] => {
            Value::of_library_class(Class::Match).or(Type::NONE)
        }
        ["re", "finditer"] => {
            Value::iterable(Type::OBJECT, Value::of_library_class(Class::Match)).trusted()
        }
        ["os", "walk"] => {
            let names = Value::sequence(Type::LIST, PATH_TEXT.into());
            let step = Value::tuple(vec![PATH_TEXT.into(), names.clone(), names]);
            Value::iterable(Type::OBJECT, step).trusted()
        }
        _ if is_exception(name) => Value::of(Type::OBJECT),
        parts => Value::of(plain_result(parts)),
    }
}

fn class_made_by(parts: &[&str]) -> Option<Class> {
    Some(match parts {
        ["re", "compile"] => Class::Pattern,
        [
            "hashlib",
            "md5" | "sha1" | "sha224" | "sha256" | "sha384" | "sha512" | "blake2b" | "new",
        ]
        | ["hmac", "new"] => Class::Hash,
        ["uuid", "uuid1" | "uuid3" | "uuid4" | "uuid5" | "UUID"] => Class::Uuid,
        ["datetime", "datetime" | "date"]
        | ["datetime", "datetime", "now" | "utcnow" | "today" | "strptime" | "fromtimestamp"]
        | ["datetime", "date", "today"] => Class::Date,
        ["datetime", "timedelta"] => Class::Duration,
        ["logging", "getLogger" | "Logger"] | ["multiprocessing", "get_logger"] => Class::Logger,
        _ => return None,
    })
}

#[rustfmt::skip]
fn plain_result(parts: &[&str]) -> Type {
    match parts {
        ["builtins", "str" | "repr" | "ascii" | "format" | "chr" | "hex" | "oct" | "bin" | "input"] => Type::STR,
        ["builtins", "len" | "ord" | "id" | "hash" | "int"] => Type::INT,
        ["builtins", "float"] => Type::REAL,
        ["builtins", "bool" | "isinstance" | "issubclass" | "callable" | "hasattr" | "any" | "all"] => Type::BOOL,
        ["builtins", "list" | "sorted"] => Type::LIST,
        ["builtins", "set"] => Type::SET,
        ["builtins", "dict"] | ["builtins", "dict", "fromkeys"] => Type::DICT,
        ["collections", "OrderedDict" | "defaultdict" | "Counter"] => Type::DICT | Type::SUBCLASS,
        ["builtins", "tuple"] => Type::TUPLE,
        ["builtins", "bytes"] => Type::BYTES,
        ["builtins", "type" | "frozenset" | "object" | "complex" | "bytearray" | "enumerate" | "zip"
            | "map" | "filter" | "slice" | "open"] => Type::OBJECT,

        ["os", "path", "join" | "dirname" | "basename" | "abspath" | "realpath" | "normpath" | "relpath"
            | "expanduser" | "expandvars" | "normcase" | "commonpath"]
        | ["posixpath", "join" | "dirname" | "basename" | "normpath"]
        | ["os", "fspath" | "readlink"] | ["re", "escape" | "sub"] | ["tempfile", "mkdtemp" | "mktemp"]
        | ["shlex", "quote"] | ["urllib", "parse", "urljoin" | "urlunsplit" | "urlunparse"] => PATH_TEXT,
        ["shutil", "which"] => PATH_TEXT | Type::NONE,

        ["os", "path", "exists" | "isdir" | "isfile" | "isabs" | "islink" | "ismount" | "lexists"]
        | ["math", "isnan" | "isinf" | "isfinite" | "isclose"] | ["keyword", "iskeyword"] => Type::BOOL,

        ["os", "path", "getsize"] | ["os", "getpid" | "getppid" | "getuid" | "getgid" | "geteuid"]
        | ["threading" | "_thread", "get_ident"] | ["threading", "active_count"]
        | ["time", "time_ns" | "monotonic_ns" | "perf_counter_ns"]
        | ["sys", "getsizeof" | "getrecursionlimit" | "getrefcount"] | ["multiprocessing", "cpu_count"]
        | ["random", "randint" | "randrange" | "getrandbits"] | ["secrets", "randbelow" | "randbits"]
        | ["zlib", "crc32" | "adler32"] | ["binascii", "crc32"] | ["struct", "calcsize"]
        | ["math", "gcd" | "factorial" | "isqrt" | "comb"] | ["builtins", "int", "from_bytes"] => Type::INT,
        ["os", "cpu_count"] => Type::INT | Type::NONE,

        ["os", "path", "getmtime" | "getatime" | "getctime"] | ["random", "random"]
        | ["time", "time" | "monotonic" | "perf_counter" | "process_time" | "mktime"]
        | ["timeit", "default_timer"]
        | ["math", "sqrt" | "log" | "log2" | "log10" | "exp" | "sin" | "cos" | "tan" | "hypot" | "fabs"
            | "pow" | "degrees" | "radians" | "fsum"] => Type::REAL,
        ["random", "uniform"] | ["statistics", "mean" | "median"] => Type::UNKNOWN | Type::FRACTION,

        ["os", "getcwd" | "strerror"] | ["json", "dumps"] | ["pprint", "pformat"]
        | ["textwrap", "dedent" | "fill" | "indent" | "shorten"] | ["time", "strftime" | "ctime" | "asctime"]
        | ["traceback", "format_exc"] | ["tempfile", "gettempdir"] | ["socket", "gethostname" | "getfqdn"]
        | ["shlex", "join"] | ["urllib", "parse", "urlencode"]
        | ["secrets", "token_hex" | "token_urlsafe"] | ["getpass", "getuser"] | ["string", "capwords"]
        | ["email", "utils", "formatdate" | "make_msgid"] | ["subprocess", "list2cmdline"]
        | ["sys", "getdefaultencoding" | "getfilesystemencoding"]
        | ["platform", "system" | "machine" | "python_version" | "python_implementation" | "platform"
            | "release" | "node" | "version"] => Type::STR,
        ["urllib", "parse", "quote" | "quote_plus" | "unquote" | "unquote_plus"] | ["html", "escape" | "unescape"]
        | ["os", "fsdecode"] | ["unicodedata", "normalize"] => Type::STR | Type::SUBCLASS,
        ["base64", "b64encode" | "b64decode" | "urlsafe_b64encode" | "urlsafe_b64decode" | "b32encode"]
        | ["binascii", "hexlify"] | ["os", "urandom"] | ["struct", "pack"] | ["pickle", "dumps"] => Type::BYTES,

        ["importlib", "import_module"] | ["decimal", "Decimal"] | ["fractions", "Fraction"] => Type::OBJECT,
        ["pathlib", "Path" | "PosixPath" | "WindowsPath"] | ["pathlib", "Path", "cwd" | "home"] => Type::PATH,
        ["pathlib", "PurePath" | "PurePosixPath" | "PureWindowsPath"] => Type::PURE_PATH,
        _ => Type::UNKNOWN,
    }
}

/// The value of a module's attribute.
#[rustfmt::skip]
pub fn constant<'a>(name: &QualifiedName) -> Value<'a> {
    let text = || Value::of(Type::STR);
    match name.parts() {
        ["os", "sep" | "pathsep" | "linesep" | "curdir" | "pardir" | "name" | "devnull" | "extsep"]
        | ["os", "path", "sep" | "pathsep" | "pardir"] | ["sys", "platform" | "version" | "prefix" | "byteorder"]
        | ["string", "ascii_letters" | "ascii_lowercase" | "ascii_uppercase" | "digits" | "hexdigits"
            | "punctuation" | "printable" | "whitespace"] => text(),
        ["sys", "executable"] => Value::of(Type::STR | Type::NONE),
        ["logging", "DEBUG" | "INFO" | "WARNING" | "ERROR" | "CRITICAL"]
        | ["sys", "maxsize" | "hexversion"] | ["sys", "version_info", "major" | "minor" | "micro"] => Value::of(Type::INT),
        ["math", "pi" | "e" | "inf" | "tau" | "nan"] => Value::of(Type::REAL),
        ["logging", "root"] => Value::of_library_class(Class::Logger),
        ["sys", "argv"] => Value::sequence(Type::LIST, text()).trusted(),
        ["os", "environ"] => Value::mapping(Type::OBJECT, text(), text()).trusted(),
        _ => Value::UNKNOWN,
    }
}

/// The values that an annotation, or `isinstance`, admits.
pub fn annotated(name: &QualifiedName) -> Type {
    let kinds = match name.parts() {
        ["builtins", "bool"] => return Type::BOOL | Type::DECLARED,
        ["builtins", "str"] | ["typing", "Text" | "LiteralString"] => Type::STR,
        ["builtins", "bytes"] => Type::BYTES,
        ["builtins", "int"] => Type::INTEGER,
        ["builtins", "float"] => Type::NUMBER | Type::FRACTION,
        ["builtins", "list"] | ["typing", "List"] => Type::LIST,
        ["builtins", "set"] | ["typing", "Set"] => Type::SET,
        _ if is_dict(name) => Type::DICT,
        ["builtins", "tuple"] | ["typing", "Tuple" | "NamedTuple"] => Type::TUPLE,
        ["builtins", "type" | "frozenset" | "range" | "bytearray" | "complex"]
        | ["typing", "Type" | "FrozenSet"]
        | ["datetime", "datetime" | "date" | "time" | "timedelta"]
        | ["decimal", "Decimal"] => Type::OBJECT,
        ["pathlib", "Path" | "PosixPath" | "WindowsPath"] => Type::PATH,
        ["pathlib", "PurePath" | "PurePosixPath" | "PureWindowsPath"] => Type::ANY_PATH,
        _ if is_exception(name) => Type::OBJECT,
        _ => return Type::UNKNOWN,
    };
    kinds | Type::SUBCLASS | Type::DECLARED
}
