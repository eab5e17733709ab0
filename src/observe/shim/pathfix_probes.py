"""The part of `pathfix --observe` that runs inside the observed program.

It wraps the expressions that the plan names in calls of `Watch.see`, as their files are compiled,
and logs what kinds of value pass. No source file or bytecode cache of the program is written.

It never calls the program's code: a value is asked nothing unless its type is exactly a builtin,
and a class is read without its metaclass. It imports only what site.py has already loaded or what
is written in C, so that it hides no module of the program. src/observe/plan.rs writes the plan,
and src/observe/log.rs reads the log and the board.
"""

# ruff: noqa: ANN401

from __future__ import annotations

import _ast
import _weakref
import errno
import gc
import marshal
import os
import sys
from mmap import mmap

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from types import CodeType, FrameType, ModuleType
    from typing import Any, Optional

    Answer = Optional[bool]  # None: this value neither shows the fact nor contradicts it.
    Place = tuple[int, int, int, int]  # Lines and columns, as `ast` counts them.

# Taken now, because tests patch them.
os_open, os_read, os_write, os_close = os.open, os.read, os.write, os.close
os_stat, os_replace, os_remove = os.stat, os.replace, os.remove
getpid, getframe = os.getpid, sys._getframe
splitdrive, isabs = os.path.splitdrive, os.path.isabs
SEPARATOR, OTHER_SEPARATOR = os.sep, os.altsep or os.sep
environment, HOME_VARIABLE = os.environ, "USERPROFILE" if os.name == "nt" else "HOME"
BINARY = getattr(os, "O_BINARY", 0)
REAL_MODULES = {"os": (os, vars(os).copy()), "os.path": (os.path, vars(os.path).copy())}
CONCRETE_PATH = "WindowsPath" if os.name == "nt" else "PosixPath"
OS_FUNCTIONS = [open, *vars(os).values(), *vars(os.path).values()]


# What a type says about its values.

mro_of = vars(type)["__mro__"].__get__
members_of = vars(type)["__dict__"].__get__
flags_of = vars(type)["__flags__"].__get__
HEAP_TYPE = 1 << 9


def is_one_of(kind: type, *kinds: type) -> bool:
    """Not `in`, which could call a metaclass's `__eq__`."""
    return any(kind is other for other in kinds)


def name_of(kind: type) -> str:
    name: str = vars(type)["__qualname__"].__get__(kind)
    try:
        module = vars(type)["__module__"].__get__(kind)
    except AttributeError:
        module = None
    has_module = type(module) is str and module != "builtins"
    return ".".join([module, name] if has_module else [name])


def owner_of(kind: type, method: str) -> str | None:
    """The name of the class from which `kind` gets a method."""
    for base in mro_of(kind):
        if method in members_of(base):
            return name_of(base)
    return None


def is_no_tuple(kind: type) -> bool:
    """Whether `%` takes the value as its one argument."""
    takes_over = issubclass(kind, str) and owner_of(kind, "__rmod__") != "str"
    return not issubclass(kind, tuple) and not takes_over


def formats_as_str(kind: type) -> bool:
    """Whether `format(value)` is `str(value)`, on every version of Python."""
    if any(name_of(base) == "enum.Enum" for base in mro_of(kind)):
        is_mixed = members_of(kind).get("_member_type_", object) is not object
        return not is_mixed and owner_of(kind, "__format__") == "enum.Enum"
    defer_to_str = ("object", "str", "int", "float", "complex", "datetime.date", "datetime.time")
    return owner_of(kind, "__format__") in defer_to_str


def is_int_like(kind: type) -> bool:
    """`%d` takes the number as it is, while `int` would call a subclass's own `__int__`."""
    return issubclass(kind, int) and owner_of(kind, "__int__") == "int"


def truncates(kind: type) -> bool:
    """Whether `"%d" % value` is `str(int(value))`."""
    if issubclass(kind, int):
        return is_int_like(kind)
    return bool(owner_of(kind, "__int__") or owner_of(kind, "__index__"))


def is_number(kind: type) -> bool:
    """Whether `"%f" % value` is `format(value, "f")`."""
    builtin = ("int", "float")
    return owner_of(kind, "__format__") in builtin and owner_of(kind, "__float__") in builtin


def is_path_object(kind: type) -> Answer:
    # Python 3.13 defines them in pathlib._local.
    if name_of(kind).replace("._local", "") in ("pathlib.PosixPath", "pathlib.WindowsPath"):
        return True
    return None if owner_of(kind, "__fspath__") else False


def is_str(kind: type) -> Answer:
    if kind is str:
        return True
    return None if issubclass(kind, str) else False


TYPE_PROBES: dict[str, Callable[[type], Answer]] = {
    "not-tuple": is_no_tuple,
    "formats-as-str": formats_as_str,
    "int": lambda kind: kind is int,
    "int-like": is_int_like,
    "truncates": truncates,
    "number": is_number,
    "str": is_str,
    "path": is_path_object,
    "list": lambda kind: kind is list,
}


# What the value itself says.

MOST_ITEMS = 100


def is_immutable(value: Any) -> Answer:
    """Whether nothing can change the value's text. That something could does not mean it did."""
    pending = [value]
    for item in pending:
        kind = type(item)
        if is_one_of(kind, tuple, frozenset) and len(pending) + len(item) <= MOST_ITEMS:
            pending.extend(item)
        elif not is_one_of(kind, str, int, float, bool, bytes, complex, type(None)):
            return None
    return True


def is_not_negative(value: Any) -> Answer:
    return value >= 0 if type(value) is int else None


def is_unpatched(value: object) -> Answer:
    return any(value is function for function in OS_FUNCTIONS)


def is_plain_dict(value: object) -> bool:
    """Whether `update` stores each entry just as an assignment does."""
    return name_of(type(value)) in ("dict", "collections.OrderedDict", "collections.defaultdict")


def has_dict_views(value: object) -> Answer:
    """Whether `keys`, `values` and `items` agree with iteration, `in` and lookups."""
    kind = type(value)
    if kind is type(vars(type)):
        (wrapped,) = gc.get_referents(value)
        return has_dict_views(wrapped)
    views = {owner_of(kind, view) for view in ("keys", "values", "items")}
    if views == {"collections.abc.Mapping"}:
        return True  # Those are built on the others.
    others = {owner_of(kind, method) for method in ("__iter__", "__contains__", "__getitem__")}
    return views | others <= {"dict", "collections.OrderedDict"}


def is_of_logging(function: Any) -> bool:
    return (
        type(function) is type(is_of_logging) and function.__globals__.get("__name__") == "logging"
    )


def logs_as_standard(callee: Any) -> bool:
    """Whether a call ends in the library's own `Logger._log`, by way of no other code."""
    if type(callee) is not type(Log.add.__get__(object)):
        return is_of_logging(callee) and is_standard_logger(callee.__globals__.get("root"))
    return is_of_logging(callee.__func__) and is_standard_logger(callee.__self__)


def is_standard_logger(logger: object) -> bool:
    if owner_of(type(logger), "isEnabledFor") is None:
        return False
    own = object.__getattribute__(logger, "__dict__")
    # One method may call another, as `exception` calls `error`.
    levels = ("debug", "info", "warning", "error", "critical")
    for name in (*levels, "log", "_log", "makeRecord", "process"):
        holders = [own, *map(members_of, mro_of(type(logger)))]
        method = next((holder[name] for holder in holders if name in holder), None)
        if method is not None and not is_of_logging(method):
            return False
    is_adapter = owner_of(type(logger), "process") is not None
    return not is_adapter or is_standard_logger(own.get("logger"))


def is_real(dotted: str) -> bool:
    """Whether a name such as `os.name` or `pathlib.Path.mkdir` has the library's own value."""
    owner, _, name = dotted.rpartition(".")
    if owner in REAL_MODULES:
        module, at_start = REAL_MODULES[owner]
        return vars(module).get(name) is at_start.get(name)
    pathlib = sys.modules.get("pathlib")
    if pathlib is None:
        return True
    path: Any = vars(pathlib).get("Path")
    if not issubclass(type(path), type) or not name_of(path).startswith("pathlib."):
        return False
    bases = mro_of(vars(pathlib)[CONCRETE_PATH])
    members = [members_of(base)[name] for base in bases if name in members_of(base)]
    return all(map(is_method_of_pathlib, members))


def is_method_of_pathlib(member: Any) -> bool:
    function = member.__func__ if type(member) is classmethod else member
    if type(function) is not type(is_real):
        return False
    return str(function.__globals__.get("__name__")).partition(".")[0] == "pathlib"


def of_path(probe: Callable[[str], Answer]) -> Callable[[Any], Answer]:
    """Asks `probe` about the text of a path, without calling a `__fspath__` of the program's."""

    def ask(value: object) -> Answer:
        answers = is_str(type(value)), is_path_object(type(value))
        if True in answers:
            return probe(str(value))
        return None if None in answers else False

    return ask


def parts_of(path: str) -> list[str]:
    """What lies between the separators, after any drive and root."""
    rest = splitdrive(path)[1].replace(OTHER_SEPARATOR, SEPARATOR)
    parts = rest.split(SEPARATOR)
    if rest == SEPARATOR:
        return []
    return parts[1:] if rest.startswith(SEPARATOR) else parts


def is_tidy(path: str) -> bool:
    """Whether `Path` keeps the spelling, alone and with more joined to it."""
    if OTHER_SEPARATOR != SEPARATOR and OTHER_SEPARATOR in path:
        return False
    return not any(part in ("", ".") for part in parts_of(path))


def ends_in_name(path: str) -> bool:
    """Whether `Path` names the same file, and finds the same last part."""
    return parts_of(path)[-1:] not in ([""], ["."])


def has_known_home(path: str) -> Answer:
    """Only the user's own home can be checked without importing `pwd`."""
    if "~" not in path:
        return True
    is_own = parts_of(path)[:1] == ["~"] and not isabs(path)
    return True if is_own and HOME_VARIABLE in environment else None


def has_plain_suffix(path: str) -> bool:
    """Whether `splitext` agrees with `.suffix` and `.stem`. They differ on `a.` and `..a`."""
    name = "".join(parts_of(path)[-1:])
    return ends_in_name(path) and not name.endswith(".") and not name.startswith("..")


def is_reachable(path: str) -> bool:
    """Whether it is there or plainly missing. pathlib raises other errors that `os.path` hides."""
    try:
        os_stat(path)
    except OSError as error:
        return error.errno in (errno.ENOENT, errno.ENOTDIR)
    except ValueError:
        return False
    return True


def is_deep(path: str, levels: int) -> bool:
    """Whether `dirname` and `.parents` can climb this far and agree on where they are."""
    return is_tidy(path) and len(parts_of(path)) >= levels + (not isabs(path))


VALUE_PROBES: dict[str, Callable[[Any], Answer]] = {
    "immutable": is_immutable,
    "dict": is_plain_dict,
    "set": lambda value: type(value) is set,
    "not-hashed": lambda value: not issubclass(type(value), (set, frozenset, dict)),
    "dict-views": has_dict_views,
    "logs": logs_as_standard,
    "filled-mapping": lambda value: bool(value) if is_plain_dict(value) else None,
    "not-negative": is_not_negative,
    "unpatched": is_unpatched,
    "str-or-path": of_path(lambda path: True),
    "not-root": of_path(lambda path: any(parts_of(path))),
    "no-trailing-slash": of_path(lambda path: parts_of(path)[-1:] != [""] or not path),
    "not-empty": of_path(lambda path: path != ""),
    "absolute": of_path(isabs),
    "tidy": of_path(is_tidy),
    "ends-in-name": of_path(ends_in_name),
    "known-home": of_path(has_known_home),
    "no-pardir": of_path(lambda path: ".." not in parts_of(path)),
    "plain-suffix": of_path(has_plain_suffix),
    "reachable": of_path(is_reachable),
}


def value_probe(name: str) -> Callable[[Any], Answer]:
    if name.startswith("deep-"):
        levels = int(name[len("deep-") :])
        return of_path(lambda path: is_deep(path, levels))
    if name.startswith("real-"):
        return lambda _: is_real(name[len("real-") :])
    return VALUE_PROBES[name]


# Watching and logging.


def read(path: str) -> bytes:
    descriptor = os_open(path, os.O_RDONLY | BINARY)
    try:
        return b"".join(iter(lambda: os_read(descriptor, 1 << 20), b""))
    finally:
        os_close(descriptor)


def create(stem: str, content: bytes) -> tuple[str, int]:
    """The path and the descriptor of a new file."""
    attempt = 0
    while True:
        path = f"{stem}.{getpid()}.{attempt}"
        try:
            descriptor = os_open(path, os.O_RDWR | os.O_CREAT | os.O_EXCL | BINARY, 0o600)
            break
        except FileExistsError:
            attempt += 1
    try:
        while content:
            content = content[os_write(descriptor, content) :]
    except OSError:
        os_close(descriptor)
        os_remove(path)
        raise
    return path, descriptor


def map_file(descriptor: int) -> mmap:
    try:
        return mmap(descriptor, 0)
    finally:
        os_close(descriptor)


def show_running(descriptor: int) -> None:
    """Takes a lock that lasts until this process and its forks have ended, or unmapped the file."""
    if sys.platform != "win32":
        import fcntl

        try:
            fcntl.flock(descriptor, fcntl.LOCK_SH)
        except OSError:
            pass  # Some file systems have no locks.


# The layout of the board, which src/observe/log.rs describes.
HASH_SLOTS, HASH_MODULUS = 1 << 15, 0xD1B54A32D192ED03
STARTED = 8 * HASH_SLOTS
LOADED, FIRST_FILE = STARTED + 1, STARTED + 2
# Why a value may have passed unseen, if that is no error of the system's.
PICKLED, OWN_LOADER, PROBE_FAILED = 253, 254, 255

SMALLEST_PAGE, LARGEST_PAGE = 1 << 12, 1 << 17


def cause_of(error: Exception) -> int:
    number = error.errno if isinstance(error, OSError) else None
    return number if type(number) is int and 0 < number < PICKLED else PROBE_FAILED


class Log:
    """Writes to mapped memory, of which `os._exit` and a kill lose nothing.

    A system call would also let another thread run, where the program itself would not have.
    """

    def __init__(self, folder: str) -> None:
        self.folder = folder
        # All processes share it. Writing to it takes no disk space, descriptor or permission.
        descriptor = os_open(f"{folder}/board", os.O_RDWR | BINARY)
        show_running(descriptor)
        self.board = map_file(descriptor)
        # The files that the log is mapped from, the newest last, each with its process.
        self.pages: list[tuple[int, mmap]] = []

    def add(self, observation: list[str], caller: str) -> None:
        """Does nothing if any process has logged the same, so that most forks need no page."""
        key = b"\t".join(map(encode, observation))
        number = int.from_bytes(key, "big") % HASH_MODULUS
        start, mark = 8 * (number % HASH_SLOTS), (number + 1).to_bytes(8, "big")
        if self.board[start : start + 8] != mark:
            self.write(key + b"\t" + encode(caller) + b"\n")
            self.board[start : start + 8] = mark

    def note_loaded(self) -> None:
        """Makes a page ahead of the first value. Most of what is new comes to the first process."""
        size = SMALLEST_PAGE if self.board[LOADED] else LARGEST_PAGE
        self.board[LOADED] = 1
        if self.own_page() is None:
            try:
                self.add_page(size)
            except OSError:
                pass  # That only matters once there is something to log.

    def own_page(self) -> mmap | None:
        return self.pages[-1][1] if self.pages and self.pages[-1][0] == getpid() else None

    def add_page(self, size: int) -> mmap:
        _, descriptor = create(f"{self.folder}/log/page", bytes(size))
        page = map_file(descriptor)
        self.pages.append((getpid(), page))
        return page

    def write(self, line: bytes) -> None:
        page, size = self.own_page(), SMALLEST_PAGE
        while True:
            if page is not None:
                try:
                    page.write(line)
                    return
                except ValueError:  # It is full.
                    size = min(8 * len(page), LARGEST_PAGE)
            page = self.add_page(max(size, len(line)))


def encode(field: str) -> bytes:
    return field.replace("\t", " ").replace("\n", " ").encode("utf-8", "replace")


def spell(name: str, answer: Answer) -> str:
    return "" if answer is None else f" {'+' if answer else '-'}{name}"


# By id, since hashing a class could call its metaclass, and weakly, so that classes can still die.
described: dict[int, tuple[Callable[[], type | None], tuple[str, str]]] = {}


def describe(kind: type) -> tuple[str, str]:
    """The type's name, and its answers to all the probes that need no value."""
    known = described.get(id(kind))
    if known is None or known[0]() is not kind:
        answers = "".join(spell(name, probe(kind)) for name, probe in TYPE_PROBES.items())
        known = described[id(kind)] = _weakref.ref(kind), (name_of(kind), answers)
    return known[1]


def caller() -> str:
    """Where the function that holds the watched expression was called from."""
    frame: FrameType | None = getframe()
    while frame is not None and frame.f_code.co_filename == caller.__code__.co_filename:
        frame = frame.f_back
    frame = frame and frame.f_back
    while frame is not None and frame.f_code.co_filename.startswith("<"):
        frame = frame.f_back
    return "" if frame is None else f"{frame.f_code.co_filename}:{frame.f_lineno}"


class Watch:
    """Stands in compiled code as a constant, so it works whatever happens to names."""

    def __init__(self, log: Log, number: str, probes: list[str]) -> None:
        self.log = log
        self.place_on_board = FIRST_FILE + int(number)
        self.number = number
        self.probes = [(name, value_probe(name)) for name in probes if name not in TYPE_PROBES]
        self.logged: set[tuple[str, str]] = set()
        self.settled: type | None = None  # A builtin type whose values can tell nothing new.

    def see(self, value: object) -> object:
        if type(value) is not self.settled:
            try:
                self.examine(value)
            except OSError as error:
                self.log.board[self.place_on_board] = cause_of(error)
            except (RecursionError, MemoryError):
                # There is no room for a call.
                self.log.board[self.place_on_board] = PROBE_FAILED
        return value

    def examine(self, value: object) -> None:
        kind = type(value)
        name, answers = describe(kind)
        for probe_name, probe in self.probes:
            answers += spell(probe_name, probe(value))
        self.note(name, answers)
        if not self.probes and not flags_of(kind) & HEAP_TYPE:
            self.settled = kind

    def note(self, name: str, answers: str) -> None:
        if (name, answers) not in self.logged:
            self.log.add([self.number, name, answers], caller())
            self.logged.add((name, answers))

    def __reduce__(self) -> tuple[Any, ...]:
        """A function that is pickled with its code, as by cloudpickle, travels unwatched."""
        self.log.board[self.place_on_board] = PICKLED
        return eval, ("type('Watch', (), {'see': lambda value: value})", {})


class ZipWatch(Watch):
    """Watches a call of `zip`. There is something to log only once its result is exhausted."""

    def __init__(self, log: Log, number: str) -> None:
        super().__init__(log, number, [])
        self.watch_zip = zip_probe["watch_zip"]
        self.is_refuted = False

    def see(self, value: object) -> object:
        if type(value) is not zip:
            self.report(None, name_of(type(value)))
            return value
        return value if self.is_refuted else self.watch_zip(value, self.report)

    def report(self, is_even: Answer, lengths: str) -> None:
        self.is_refuted |= is_even is False
        try:
            self.note(lengths, spell(SAME_LENGTH, is_even))
        except (OSError, RecursionError, MemoryError) as error:
            self.log.board[self.place_on_board] = cause_of(error)


SAME_LENGTH = "same-length"
zip_probe: dict[str, Any] = {"__name__": "pathfix_zips", "__builtins__": globals()["__builtins__"]}


def load_zip_probe(folder: str) -> None:
    """Its file is there only if the plan watches a `zip`."""
    path = f"{folder}/pathfix_zips.py"
    if os.path.exists(path):
        exec(compile(read(path), caller.__code__.co_filename, "exec"), zip_probe)


# Compiling a file with its watches.

MARKER = "\0pathfix watch "
# Before 3.12, the positions of the expressions in an f-string are not to be trusted.
OPAQUE = () if sys.hexversion >= 0x030C0000 else (_ast.JoinedStr,)


class File:
    """A file of the plan."""

    def __init__(self, log: Log, line: str) -> None:
        self.log = log
        self.folder = log.folder
        self.number, size, self.module_path, self.path = line.split("\t")
        self.size = int(size)
        self.places: dict[Place, str] = {}
        self.watches: dict[str, Watch] = {}

    def runs_unwatched(self, cause: int) -> None:
        self.log.board[FIRST_FILE + int(self.number)] = cause

    def source(self) -> bytes:
        return read(f"{self.folder}/plan/{self.number}.source")

    def read_watches(self) -> None:
        if self.watches:
            return
        places = {}
        watches: dict[str, Watch] = {}
        for row in read(f"{self.folder}/plan/{self.number}.watches").decode().splitlines():
            number, place, probes = row.split("\t")
            line, column, end_line, end_column = map(int, place.split())
            places[line, column, end_line, end_column] = MARKER + number
            if SAME_LENGTH in probes.split():
                watches[MARKER + number] = ZipWatch(self.log, number)
            else:
                watches[MARKER + number] = Watch(self.log, number, probes.split())
        self.places, self.watches = places, watches

    def compile(self, source: Any, path: str) -> CodeType:
        """Code with a marker where each watch belongs."""
        self.read_watches()
        tree: Any = compile(source, path, "exec", _ast.PyCF_ONLY_AST, dont_inherit=True)
        lines = {place[0] for place in self.places}
        found = [slot for slot in expressions(tree, lines) if place_of(slot[2]) in self.places]
        try:
            for holder, key, node in found:
                holder[key] = watching(node, self.places[place_of(node)])
            code: CodeType = compile(tree, path, "exec", dont_inherit=True)
        finally:
            # The tree may be pytest's own.
            for holder, key, node in found:
                holder[key] = node
        return code

    def compile_once(self, path: str) -> CodeType:
        """Like `compile`, but shares the work between the processes of the command."""
        flavour = f"{sys.hexversion}-{sys.flags.optimize}"
        cache = f"{self.folder}/plan/{self.number}.{flavour}"
        try:
            cached: CodeType = marshal.loads(read(cache))
            if cached.co_filename == path:
                return cached
        except (OSError, EOFError, ValueError):
            pass
        code = self.compile(self.source(), path)
        try:
            draft, descriptor = create(cache, marshal.dumps(code))
            os_close(descriptor)
            os_replace(draft, cache)
        except OSError:
            pass  # The next process compiles it again.
        return code

    def arm(self, code: CodeType) -> CodeType:
        """Puts the watches in the place of their markers."""
        self.read_watches()
        self.log.note_loaded()

        def armed(constant: Any) -> Any:
            if type(constant) is type(code):
                return constant.replace(co_consts=tuple(map(armed, constant.co_consts)))
            return self.watches.get(constant, constant) if type(constant) is str else constant

        result: CodeType = armed(code)
        return result


def place_of(node: _ast.expr | _ast.stmt) -> Place:
    """The nodes that pytest adds may have no end."""
    end_line, end_column = getattr(node, "end_lineno", 0), getattr(node, "end_col_offset", 0)
    return node.lineno, node.col_offset, end_line or node.lineno, end_column or 0


def touches(statement: _ast.stmt, lines: set[int]) -> bool:
    decorators = getattr(statement, "decorator_list", [])
    first = min(node.lineno for node in [statement, *decorators])
    return not lines.isdisjoint(range(first, place_of(statement)[2] + 1))


def expressions(tree: _ast.AST, lines: set[int]) -> Iterator[tuple[Any, Any, _ast.expr]]:
    """Each expression near `lines` that could be wrapped, after its holder and its key there."""
    pending: list[Any] = [vars(tree)]
    for holder in pending:
        children = enumerate(holder) if isinstance(holder, list) else holder.items()
        for key, child in children:
            if not isinstance(child, (list, _ast.AST)):
                continue
            if key in ("annotation", "returns", "pattern"):
                continue
            if isinstance(child, _ast.stmt) and not touches(child, lines):
                continue
            if isinstance(child, _ast.expr) and is_value(child):
                yield holder, key, child
            if not isinstance(child, OPAQUE):
                pending.append(child if isinstance(child, list) else vars(child))


def is_value(node: _ast.expr) -> bool:
    if isinstance(node, (_ast.Starred, _ast.Slice, _ast.FormattedValue)):
        return False
    return not isinstance(getattr(node, "ctx", None), (_ast.Store, _ast.Del))


def watching(node: _ast.expr, marker: str) -> _ast.expr:
    """`marker.see(node)`, on the lines of `node`."""
    line, column, end_line, end_column = place_of(node)
    start: dict[str, Any] = {"lineno": line, "col_offset": column}
    point = {**start, "end_lineno": line, "end_col_offset": column}
    method = _ast.Attribute(_ast.Constant(marker, None, **point), "see", _ast.Load(), **point)
    return _ast.Call(method, [node], [], **start, end_lineno=end_line, end_col_offset=end_column)


def folded(path: str) -> str:
    """A disk may ignore case, and Windows a final dot, so `python Main.py.` may run main.py."""
    return path.replace(SEPARATOR, "/").lower().rstrip(".")


class Plan:
    def __init__(self, log: Log) -> None:
        self.by_name: dict[str, list[File]] = {}
        for line in os.fsdecode(read(f"{log.folder}/plan/files")).split("\n")[:-1]:
            file = File(log, line)
            self.by_name.setdefault(folded(file.path).rpartition("/")[2], []).append(file)

    def find(self, path: object) -> File | None:
        """The planned file that `path` is, or is an installed copy of."""
        if type(path) is not str:
            return None
        named = self.by_name.get(folded(path).rpartition("/")[2])
        if not named:
            return None
        try:
            status = os_stat(path)
            alike = [file for file in named if file.size == status.st_size]
            content = read(path) if alike else None
            copies = [file for file in alike if file.source() == content]
            for file in copies:
                other = os_stat(file.path)
                if (other.st_dev, other.st_ino) == (status.st_dev, status.st_ino):
                    return file
        except (FileNotFoundError, NotADirectoryError):
            return None
        except OSError as error:
            for file in named:
                file.runs_unwatched(cause_of(error))
            return None
        whole = "/" + folded(path)
        copies = [file for file in copies if whole.endswith("/" + folded(file.module_path))]
        return copies[0] if len(copies) == 1 else None


# The ways in which a file comes to be run.


class Override:
    """Replaces a method for some objects only, so that no other call gains a stack frame."""

    def __init__(self, kind: type, name: str, choose: Callable[[Any, Any], Any]) -> None:
        self.original = getattr(kind, name)
        self.choose = choose
        setattr(kind, name, self)

    def __get__(self, instance: object, kind: type | None = None) -> object:
        method = self.original.__get__(instance, kind)
        return method if instance is None else self.choose(instance, method)


def watch_imports(plan: Plan) -> None:
    loader_class = sys.modules["_frozen_importlib_external"].SourceFileLoader
    plain_compiler = loader_class.source_to_code

    def choose(loader: Any, get_code: Callable[[str], CodeType]) -> Callable[[str], CodeType]:
        file = plan.find(getattr(loader, "path", None))
        if file is None:
            return get_code
        # A loader that compiles in its own way, as typeguard's does, is left to it.
        if getattr(loader.source_to_code, "__func__", None) is not plain_compiler:
            file.runs_unwatched(OWN_LOADER)
            return get_code

        def get_watched_code(name: str) -> CodeType:
            try:
                return file.arm(file.compile_once(loader.path))
            except Exception as error:
                # If the fault is the file's, Python reports it in its own way.
                file.runs_unwatched(cause_of(error))
            return get_code(name)

        return get_watched_code

    Override(loader_class, "get_code", choose)


def watch_compile(plan: Plan, runner: ModuleType) -> None:
    """For a module that compiles files itself. `builtins.compile` stays as it is."""

    def watched_compile(source: Any, path: str, *more: Any, **named: Any) -> Any:
        file = plan.find(path)
        if file is not None:
            try:
                return file.arm(file.compile(source, path))
            except Exception as error:
                file.runs_unwatched(cause_of(error))
        return compile(source, path, *more, **{**named, "dont_inherit": True})

    vars(runner)["compile"] = watched_compile


def watch_pytest(plan: Plan, rewrite: ModuleType) -> None:
    """pytest keeps a bytecode cache of its own, which watched files must bypass."""
    members = vars(rewrite)
    read_cache, write_cache = members.get("_read_pyc"), members.get("_write_pyc")
    if read_cache is None or write_cache is None:
        return

    def read_unwatched(path: object, *more: object) -> object:
        return None if plan.find(str(path)) else read_cache(path, *more)

    def write_unwatched(state: object, code: CodeType, *more: object) -> object:
        return False if plan.find(code.co_filename) else write_cache(state, code, *more)

    members.update(_read_pyc=read_unwatched, _write_pyc=write_unwatched)
    watch_compile(plan, rewrite)


RUNNERS = {
    "runpy": watch_compile,  # `runpy.run_path`, and the main script of a spawned process.
    "coverage.execfile": watch_compile,
    "_pytest.assertion.rewrite": watch_pytest,
}


def watch_runners(plan: Plan) -> None:
    """Adapts each of RUNNERS as soon as it has been imported."""

    def adapting(execute: Callable[[ModuleType], None]) -> Callable[[ModuleType], None]:
        def execute_and_adapt(module: ModuleType) -> None:
            execute(module)
            if module.__name__ in RUNNERS:
                RUNNERS[module.__name__](plan, module)

        return execute_and_adapt

    def choose(loader: object, execute: Callable[[ModuleType], None]) -> object:
        return adapting(execute) if getattr(loader, "name", None) in RUNNERS else execute

    Override(sys.modules["_frozen_importlib_external"].SourceFileLoader, "exec_module", choose)
    # From 3.11, runpy is frozen.
    frozen = sys.modules["_frozen_importlib"].FrozenImporter
    frozen.exec_module = staticmethod(adapting(frozen.exec_module))
    for name, adapt in RUNNERS.items():
        if name in sys.modules:
            adapt(plan, sys.modules[name])


class Script:
    """Runs the file of `python FILE`, which CPython would compile out of our reach.

    CPython first asks `sys.path_hooks` whether FILE is an archive. If one says so, it leaves the
    rest to `runpy._run_module_as_main`. So we say so, and stand in for runpy for that one call.
    """

    def __init__(self, file: File) -> None:
        self.file = file
        self.argument = sys.argv[0]
        sys.path_hooks.insert(0, self.claim)

    def claim(self, path: str) -> Any:
        if os.path.abspath(path) != os.path.abspath(self.argument):
            raise ImportError
        sys.path_hooks.remove(self.claim)
        try:
            self.code = self.file.arm(self.file.compile_once(path))
        except Exception as error:
            self.file.runs_unwatched(cause_of(error))
            # Removing this hook has made CPython pass over the next, which is zipimport's.
            raise ImportError from None
        self.path = path
        self.runpy = sys.modules.get("runpy")
        sys.modules["runpy"] = self  # type: ignore[assignment]
        return self

    def _run_module_as_main(self, *_: object) -> None:
        namespace = self.set_the_scene()
        try:
            exec(self.code, namespace)
        except BaseException:
            hide_first_frame_once()
            raise

    def set_the_scene(self) -> dict[str, Any]:
        """Leaves everything as CPython would have for a script."""
        del sys.modules["runpy"]
        if self.runpy is not None:
            sys.modules["runpy"] = self.runpy
        sys.path_importer_cache[self.path] = None
        del sys.path[0]
        if not getattr(sys.flags, "safe_path", False):
            sys.path.insert(0, os.path.dirname(os.path.realpath(self.path)))
        loader = sys.modules["_frozen_importlib_external"].SourceFileLoader("__main__", self.path)
        namespace = vars(sys.modules["__main__"])
        namespace.update(__file__=self.path, __cached__=None, __loader__=loader)
        return namespace


def hide_first_frame_once() -> None:
    """Keeps `Script` out of the traceback that CPython is about to print."""
    report = sys.excepthook

    def report_without_it(kind: type[BaseException], error: BaseException, trace: Any) -> None:
        sys.excepthook = report
        report(kind, error.with_traceback(trace.tb_next), trace.tb_next)

    sys.excepthook = report_without_it


def leave_coverage(folder: str) -> None:
    """coverage.py can start before us in a child process, and has then noted our sitecustomize.

    `coverage report` would fail on that file, which is gone by then.
    """
    try:
        measured = sys.modules["coverage"].Coverage.current()._collector.data
    except (KeyError, AttributeError):
        return
    measured.pop(os.path.realpath(f"{folder}/sitecustomize.py"), None)


def start(folder: str) -> None:
    leave_coverage(folder)
    log = Log(folder)
    log.board[STARTED] = 1
    plan = Plan(log)
    load_zip_probe(folder)
    watch_imports(plan)
    watch_runners(plan)
    script = plan.find(sys.argv[0]) if sys.argv else None
    if script is not None:
        Script(script)
