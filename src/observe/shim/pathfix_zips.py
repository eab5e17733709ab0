"""The probe of `same-length`: it tells whether the iterables of a `zip` ended together.

The program gets a real `zip`, which takes the same items from the same iterators in the same order.
When the first iterator ends, `strict=True` would ask the others for one more item. The probe must
not, so it works out how many they have left. Where it cannot, it gives no answer.
"""

# ruff: noqa: ANN401

from __future__ import annotations

import _collections  # type: ignore[import-not-found]
import _weakref
import gc
import os
import sys
from itertools import chain, compress, repeat

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import CodeType
    from typing import Any, Optional

    Left = Optional[int]  # How many items an iterator still has, if that is known.
    Report = Callable[[Optional[bool], str], None]

getrefcount, gettrace, settrace = sys.getrefcount, sys.gettrace, sys.settrace
HEAP_TYPE = 1 << 9
MOST_SHOWN = 8  # Of the lengths in one report.
MOST_STEPS = 1000  # Of the lines that a generator may run for one more item.
flags_of = vars(type)["__flags__"].__get__


def watch_zip(plain: Any, report: Report) -> Any:
    """An equal `zip`, which calls `report` with its answer and the lengths when it is exhausted."""
    iterators = plain.__reduce__()[1]
    if len(iterators) < 2:
        return plain
    tally = Tally(iterators, report)
    return zip(*[Feed(tally, position) for position in range(len(iterators))])


class Feed(map):  # type: ignore[type-arg]
    """Passes on the items of one iterator, counts them, and tells the tally of its end.

    No Python code runs for an item. So tracebacks stay the same, and threads can share the `zip`.
    """

    tally: Tally
    position: int
    current: list[Any]

    def __new__(cls, tally: Tally, position: int) -> Feed:
        current: list[Any] = [None]
        feed = super().__new__(cls, next, map(current.__getitem__, repeat(0)))
        feed.tally, feed.position, feed.current = tally, position, current
        feed.start()
        return feed

    def start(self) -> None:
        counted = compress(
            self.tally.iterators[self.position], self.tally.countdowns[self.position]
        )
        # A cycle of references would keep the program's iterators alive.
        self.current[0] = chain(counted, map(Feed.end, [_weakref.ref(self)]))

    @staticmethod
    def end(reference: Any) -> None:
        feed = reference()
        feed.start()  # The program may ask again, as for a file that grows.
        feed.tally.note_end(feed.position)
        raise StopIteration

    def __reduce__(self) -> tuple[Any, ...]:
        """A `zip` that is pickled or copied travels unwatched."""
        self.tally.report(None, "zip")
        return iter, (self.tally.iterators[self.position],)


class Tally:
    """What is known of one `zip` so far."""

    def __init__(self, iterators: tuple[Any, ...], report: Report) -> None:
        self.iterators = iterators
        self.report = report
        self.countdowns: list[Any] = [repeat(True, sys.maxsize) for _ in iterators]
        self.taken_at_end: list[int] = []

    def taken(self) -> list[int]:
        return [sys.maxsize - countdown.__length_hint__() for countdown in self.countdowns]

    def note_end(self, position: int) -> None:
        if self.taken() == self.taken_at_end:
            return
        left = [self.left_in(index, position) for index in range(len(self.iterators))]
        taken = self.taken_at_end = self.taken()
        if len(set(taken)) == 1 and not any(left):
            self.report(None if None in left else True, "zip")
            return
        lengths = [
            f"at least {count}" if rest is None else str(count + rest)
            for count, rest in zip(taken, left)
        ]
        self.report(False, f"{', '.join(lengths[:-1][:MOST_SHOWN])} and {lengths[-1]}")

    def left_in(self, index: int, ended: int) -> Left:
        if self.iterators[index] is self.iterators[ended]:
            return 0
        try:
            left = items_left(self.iterators[index])
            # One reference is the tuple's, one is the feed's, and one is this argument.
            if left is None and ended == 0 and getrefcount(self.iterators[index]) == 3:
                return self.take_unseen(index)
        except Exception:
            return None
        return left

    def take_unseen(self, index: int) -> Left:
        """Advances a generator that only this `zip` holds, if it cannot affect anything else."""
        generator = self.iterators[index]
        if type(generator) is not GENERATOR or not is_self_contained(generator):
            return None
        if not has_another_item(generator):
            return 0
        next(self.countdowns[index])
        return None


def has_another_item(generator: Any) -> bool:
    """Raises if it takes long to tell, since a search for the next item may never end."""
    steps_left = iter(range(MOST_STEPS))

    def count_step(*_: object) -> Any:
        if next(steps_left, None) is None:
            raise TimeoutError
        return count_step

    if gettrace() is not None:
        raise TimeoutError  # A debugger or a coverage tool has the one trace function.
    settrace(count_step)
    try:
        return next(generator, count_step) is not count_step
    finally:
        settrace(None)


# How many items an iterator has left, told without running any of the program's code.

GENERATOR = type(item for item in range(0))
SAMPLES: list[Any] = [
    [],
    (),
    "",
    "é",
    b"",
    bytearray(),
    range(0),
    range(1 << 70),
    _collections.deque(),
]
COUNTING: list[Any] = [*(type(iter(sample)) for sample in SAMPLES), type(reversed(SAMPLES)), repeat]
HASHED: list[Any] = [{}, {}.values(), {}.items(), set()]
CHECKING = [type(iter(sample)) for sample in HASHED]


def is_among(kind: type, kinds: list[Any]) -> bool:
    """Not `in`, which could call a metaclass's `__eq__`."""
    return any(kind is other for other in kinds)


def items_left(iterator: Any) -> Left:
    kind = type(iterator)
    if is_among(kind, COUNTING + CHECKING):
        left: int = iterator.__length_hint__()
        if left == 0 and is_among(kind, CHECKING):
            # The count is wrong for a dict or a set that has changed. This raises, or has the rest.
            return len(iterator.__reduce__()[1][0])
        return left
    if kind is GENERATOR:
        return left_in_generator(iterator)
    if kind is enumerate:
        return items_left(iterator.__reduce__()[1][0])
    if kind is filter:
        return 0 if items_left(iterator.__reduce__()[1][1]) == 0 else None
    if kind is Feed:
        return items_left(iterator.tally.iterators[iterator.position])
    if kind is map:
        return left_in_all(iterator.__reduce__()[1][1:])
    if kind is zip:
        return left_in_all(iterator.__reduce__()[1])
    if kind is reversed or kind is type(iter(Indexed())):
        # These ask their sequence for its length, which only a class written in C may be.
        sequence = iterator.__reduce__()[1][0]
        return None if flags_of(type(sequence)) & HEAP_TYPE else int(iterator.__length_hint__())
    return None


class Indexed:
    def __getitem__(self, index: int) -> int:
        return index


def left_in_all(sources: Any) -> Left:
    counts = {items_left(source) for source in sources}
    return counts.pop() if len(counts) == 1 else None


def load_opcode() -> Any:
    """Imports the library's own `opcode`, and leaves no trace in `sys.modules`."""
    known, path = set(sys.modules), sys.path
    sys.path = [os.path.dirname(os.__file__), *path]
    try:
        return __import__("opcode")
    finally:
        sys.path = path
        for name in set(sys.modules) - known:
            del sys.modules[name]


OPERATION_NAMES = load_opcode().opname
BACK_JUMPS = {"JUMP_ABSOLUTE", "JUMP_BACKWARD"}
# What follows a generator's last `yield`, if it has nothing left to do.
WINDING_DOWN = BACK_JUMPS | {
    *("POP_TOP", "RESUME", "NOP", "CACHE", "EXTENDED_ARG", "END_FOR", "POP_ITER", "NOT_TAKEN"),
    *("LOAD_CONST", "RETURN_VALUE", "RETURN_CONST", "CALL_INTRINSIC_1", "RERAISE"),
    *("YIELD_FROM", "END_SEND", "JUMP_BACKWARD_NO_INTERRUPT"),
}


def operations(code: CodeType) -> list[tuple[str, int]]:
    """The name and the whole argument of each two bytes of code."""
    found, high = [], 0
    for number, low in zip(code.co_code[::2], code.co_code[1::2]):
        found.append((OPERATION_NAMES[number], high | low))
        high = (high | low) << 8 if OPERATION_NAMES[number] == "EXTENDED_ARG" else 0
    return found


def jump_target(steps: list[tuple[str, int]], position: int) -> int:
    name, argument = steps[position]
    if name == "JUMP_ABSOLUTE":
        target = argument if sys.version_info >= (3, 10) else argument // 2
    else:
        after = position + 1
        while after < len(steps) and steps[after][0] == "CACHE":
            after += 1
        target = after - argument
    while steps[target][0] == "EXTENDED_ARG":
        target += 1
    return target


def left_in_generator(generator: Any) -> Left:
    """Known if it is paused at its last `yield`, and only `for` loops could bring it back there."""
    frame = generator.gi_frame
    if frame is None:
        return 0
    steps, paused_at = operations(generator.gi_code), frame.f_lasti // 2
    names = [name for name, _ in steps]
    # The handlers of exceptions come last, and do not run.
    end = (
        names.index("CLEANUP_THROW", paused_at + 1)
        if "CLEANUP_THROW" in names[paused_at + 1 :]
        else len(names)
    )
    if generator.gi_running or not WINDING_DOWN.issuperset(names[paused_at + 1 : end]):
        return left_in_unstarted(generator, names)
    loops = [jump_target(steps, at) for at in range(paused_at + 1, end) if names[at] in BACK_JUMPS]
    if any(names[start] != "FOR_ITER" for start in loops):
        return None
    counts = [items_left(iterator) for iterator in iterators_in(generator)]
    if all(count == 0 for count in counts):
        return 0
    yields_each_turn = len(loops) == 1 and not any(
        "JUMP" in name for name in names[loops[0] : paused_at]
    )
    return counts[0] if yields_each_turn and len(counts) == 1 else None


def left_in_unstarted(generator: Any, names: list[str]) -> Left:
    """Beside an empty first iterable, a generator expression over another is never started."""
    is_unstarted = "FOR_ITER" not in names[: generator.gi_frame.f_lasti // 2 + 1]
    if generator.gi_code.co_name != "<genexpr>" or not is_unstarted:
        return None
    return 0 if all(items_left(iterator) == 0 for iterator in iterators_in(generator)) else None


def held_by(generator: Any) -> list[Any]:
    """Its variables and its stack. Before Python 3.11, those belong to its frame."""
    return gc.get_referents(generator if sys.version_info >= (3, 11) else generator.gi_frame)


def iterators_in(generator: Any) -> list[Any]:
    def is_iterator(kind: type) -> bool:
        bases = vars(type)["__mro__"].__get__(kind)
        return any("__next__" in vars(type)["__dict__"].__get__(base) for base in bases)

    return list({id(held): held for held in held_by(generator) if is_iterator(type(held))}.values())


def is_self_contained(generator: Any) -> bool:
    """Whether all that its code can reach is numbers and text, as in a counting `while` loop."""
    code, frame = generator.gi_code, generator.gi_frame
    builtin_names = {"range", "len"} - set(frame.f_globals)
    if code.co_freevars or not builtin_names.issuperset(code.co_names):
        return False
    if any(type(constant) is type(code) for constant in code.co_consts):
        return False
    scalars = [int, float, bool, str, bytes, type(None)]
    if not all(is_among(type(value), scalars) for value in frame.f_locals.values()):
        return False
    # It may have let go of the variable that gave it an iterator of the program's.
    return all(type(iterator) is type(iter(range(0))) for iterator in iterators_in(generator))
