#!/usr/bin/env python3
"""Times pathfix against ruff, and checks that parsing less never changes an answer."""

import argparse
import functools
import math
import os
import statistics
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from common import (
    CACHE,
    DJANGO,
    SYMPY,
    TORCH,
    Command,
    build,
    copy_of,
    corpus,
    libraries,
    measure,
    output,
    peak_megabytes,
    peer,
    print_table,
)

ORDINARY_FILE = "django/core/management/base.py"
# Its signature can be fixed only after a search of all of torch for callers.
SEARCHING_FILE = "torch/distributed/checkpoint/utils.py"
CONCISE = "--output-format=concise"
FIX: Command = ["--fix", "--unsafe-fixes"]
Timed = tuple[Command, Callable[[], Path]]


def medians(runs: float, *contenders: Timed) -> list[float]:
    """Runs the commands in turn, after one round to warm the caches."""
    rounds = [
        [measure(command, folder()) for command, folder in contenders]
        for _ in range(math.ceil(runs) + 1)
    ]
    assert all(cost.status in (0, 1) for costs in rounds for cost in costs), "a command failed"
    return [
        statistics.median(cost.seconds for cost in costs) for costs in zip(*rounds[1:], strict=True)
    ]


def fresh(source: Path) -> Path:
    folder = copy_of(source, "edited")
    os.sync()
    return folder


def fixed_torch(pathfix: Path) -> Path:
    folder = copy_of(corpus(TORCH), "clean")
    output([pathfix, *FIX], folder)
    os.sync()
    return folder


@dataclass
class Race:
    """One row of the comparison with ruff."""

    title: str
    folder: Callable[[], Path]
    ours: Command = field(default_factory=list)
    theirs: Command = field(default_factory=list)
    # How many runs it gets, for each one that `--runs` asks for.
    share: float = 1
    is_cached: bool = False


def races(pathfix: Path) -> dict[str, Race]:
    torch, django = functools.partial(corpus, TORCH), functools.partial(corpus, DJANGO)
    clean = functools.cache(lambda: fixed_torch(pathfix))
    dense = functools.cache(lambda: growing("file", 1_000))
    their_fix: Command = [*FIX, "--preview"]
    return {
        "cached": Race("torch after fixing, ruff with a warm cache", clean, is_cached=True),
        "clean": Race("torch after fixing", clean),
        "torch": Race("torch 2.5.1", torch),
        "all": Race(
            "torch 2.5.1, `--select ALL`",
            torch,
            ["--select=ALL"],
            ["--extend-select=UP032,PTH,G,SIM118,PERF102,PLC0206,B905"],
        ),
        "django": Race("Django 4.2.16", django),
        "dense": Race("A file of 2,000 sites", dense),
        "file": Race("One ordinary file", django, [ORDINARY_FILE], [ORDINARY_FILE], share=10),
        "search": Race(
            "One file that needs a search of torch",
            torch,
            [SEARCHING_FILE],
            [SEARCHING_FILE],
            share=3,
        ),
        "fix-torch": Race(
            "`--fix --unsafe-fixes`, torch", lambda: fresh(torch()), FIX, their_fix, share=0.5
        ),
        "fix-django": Race(
            "`--fix --unsafe-fixes`, Django", lambda: fresh(django()), FIX, their_fix, share=0.5
        ),
        "parse-all": Race("`--parse-all`, torch", torch, ["--parse-all"], share=0.5),
    }


def against_ruff(pathfix: Path, chosen: list[Race], runs: int) -> None:
    ruff: Command = [peer("ruff"), "check", "--isolated", CONCISE]
    ruff.append("--select=UP031,PERF401,PERF403,PYI063")
    rows = []
    for race in chosen:
        cache = f"--cache-dir={CACHE / 'scratch/ruff-cache'}" if race.is_cached else "--no-cache"
        ours, theirs = medians(
            race.share * runs,
            ([pathfix, CONCISE, *race.ours], race.folder),
            ([*ruff, cache, *race.theirs], race.folder),
        )
        times = [f"{seconds * 1000:.1f} ms" for seconds in (ours, theirs)]
        rows.append([race.title, *times, f"{ours / theirs:.2f}"])
    print_table(["Work", "pathfix", "ruff", "Ratio"], rows)


def growing(kind: str, count: int) -> Path:
    """A folder with one file of `count` pairs of sites: in as many functions, or all in one."""
    site = (
        "    out{0} = []\n    for item in items:\n        out{0}.append(item + n)\n"
        "    n += 1\n    print('%d: %s' % (n, out{0}))\n"
    )
    header = "def f{0}(items, n: int):\n"
    parts = [(header * (kind == "file" or i == 0) + site).format(i) for i in range(count)]
    folder = CACHE / "scratch" / f"{kind}-{count}"
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "a.py").write_text("".join(parts))
    return folder


def scaling(pathfix: Path, runs: int) -> None:
    ours: Command = [pathfix, CONCISE]
    torch = corpus(TORCH)
    tenfold = [copy_of(torch, f"tenfold/{index}") for index in range(10)][0].parent
    os.sync()  # Otherwise writing the copies out takes a core from the runs below.
    one, ten = medians(runs / 2, (ours, lambda: torch), (ours, lambda: tenfold))
    memory = [peak_megabytes(ours, folder) for folder in (torch, tenfold)]
    single, double = medians(
        runs, ([*ours, "--threads=1"], lambda: torch), ([*ours, "--threads=2"], lambda: torch)
    )
    rows = [
        ["Peak memory, torch", f"{memory[0]:.0f} MB"],
        ["Ten copies of torch, time", f"{ten / one:.1f} times"],
        ["Ten copies of torch, memory", f"{memory[1] / memory[0]:.2f} times"],
        ["Two threads against one, torch", f"{single / double:.2f} times"],
    ]
    for kind, name in [
        ("file", "A file with ten times the sites"),
        ("function", "A function ten times as long"),
    ]:
        folders = [growing(kind, count) for count in (1_000, 10_000)]
        small, large = medians(3, *(([*ours, "--diff"], folder.resolve) for folder in folders))
        rows.append([f"{name}, `--diff`", f"{large / small:.1f} times"])
    print_table(["Measure", "Result"], rows)


def other_fixers() -> None:
    django = corpus(DJANGO)
    files: Command = [path.relative_to(django) for path in django.rglob("*.py")]
    tools: list[tuple[str, Command]] = [
        ("flynt", ["-q", "."]),
        ("pyupgrade", ["--py311-plus", *files]),
    ]
    rows = [
        [name, f"{measure([peer(name), *flags], fresh(django)).seconds:.1f} s"]
        for name, flags in tools
    ]
    print_table(["Fixing Django, one run", "Time"], rows)


def same_answers(pathfix: Path) -> bool:
    rows = []
    for folder in [*map(corpus, (TORCH, "torch-2.7.0", DJANGO, SYMPY)), *libraries()]:
        base: Command = [pathfix, "--isolated", "--select=ALL"]
        errors = output([*base, "--parse-all", "-q"], folder).stderr.splitlines()
        # A broken file shows only when the broken part is parsed, so those are left out.
        base += [f"--extend-exclude={line.split(':')[1].strip()}" for line in errors]
        modes: list[Command] = [
            ["--show-skipped", "--output-format=json"],
            ["--diff"],
            ["--diff", "--unsafe-fixes"],
        ]
        pairs = [
            [output([*base, *mode, *how], folder).stdout for how in ([], ["--parse-all"])]
            for mode in modes
        ]
        is_same = all(lazy == whole and lazy for lazy, whole in pairs)
        rows.append([folder.name, "same" if is_same else "DIFFERENT", str(len(errors))])
    print_table(["Corpus", "With `--parse-all`", "Files refused"], rows)
    return all(row[1] == "same" for row in rows)


def main() -> int:
    rows = list(races(Path()))
    parts = ["ruff", "scaling", "fixers", "agreement"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "parts",
        nargs="*",
        metavar="PART",
        help=f"any of {', '.join(parts)} (default: all), or single rows of ruff: {', '.join(rows)}",
    )
    parser.add_argument("--runs", type=int, default=15, help="runs of each command (default: 15)")
    arguments = parser.parse_args()
    wanted = set(arguments.parts or parts)
    if unknown := wanted - {*parts, *rows}:
        parser.error(f"there is no part {min(unknown)}; --help lists them")

    pathfix = build()
    chosen = [race for name, race in races(pathfix).items() if wanted & {name, "ruff"}]
    if chosen:
        against_ruff(pathfix, chosen, arguments.runs)
    if "scaling" in wanted:
        scaling(pathfix, arguments.runs)
    if "fixers" in wanted:
        other_fixers()
    if "agreement" in wanted and not same_answers(pathfix):
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
