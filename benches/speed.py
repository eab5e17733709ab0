#!/usr/bin/env python3
"""Times pathfix against ruff, and checks that parsing less never changes an answer."""

import argparse
import os
import statistics
import sys
from collections.abc import Callable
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
Timed = tuple[Command, Callable[[], Path]]


def medians(runs: int, *contenders: Timed) -> list[float]:
    """Runs the commands in turn, after one round to warm the caches."""
    rounds = [
        [measure(command, folder()) for command, folder in contenders] for _ in range(runs + 1)
    ]
    assert all(cost.status in (0, 1) for costs in rounds for cost in costs), "a command failed"
    return [
        statistics.median(cost.seconds for cost in costs) for costs in zip(*rounds[1:], strict=True)
    ]


def fresh(source: Path) -> Path:
    folder = copy_of(source, "edited")
    os.sync()
    return folder


def against_ruff(ours: Command, runs: int) -> None:
    selection = ["--select", "UP031,PERF401,PERF403,PYI063", "--output-format", "concise"]
    ruff: Command = [peer("ruff"), "check", "--isolated", "--no-cache", *selection]
    torch, django = corpus(TORCH), corpus(DJANGO)
    clean = copy_of(torch, "clean")
    fix: Command = ["--fix", "--unsafe-fixes"]
    output([*ours, *fix], clean)
    their_fix: Command = [*fix, "--preview"]
    one: Command = [ORDINARY_FILE]
    dense = growing("file", 1_000)
    work: list[tuple[str, Command, Command, Callable[[], Path], int, str]] = [
        ("`--check`, torch 2.5.1", [], [], lambda: torch, runs, "0.6"),
        ("`--check`, torch after fixing", [], [], lambda: clean, runs, "0.35"),
        ("`--check`, Django 4.2.16", [], [], lambda: django, runs, "1.5"),
        ("`--check`, one file", one, one, lambda: django, 10 * runs, "1.0"),
        ("`--fix --unsafe-fixes`, torch", fix, their_fix, lambda: fresh(torch), runs // 2, "1.0"),
        ("`--fix --unsafe-fixes`, Django", fix, their_fix, lambda: fresh(django), runs // 2, ""),
        ("`--check`, a file of 2,000 sites", [], [], lambda: dense, runs, ""),
        ("`--check --parse-all`, torch", ["--parse-all"], [], lambda: torch, runs // 2, ""),
    ]
    rows = []
    for name, our_flags, their_flags, folder, count, target in work:
        a, b = medians(count, (ours + our_flags, folder), (ruff + their_flags, folder))
        rows.append([name, f"{a * 1000:.1f} ms", f"{b * 1000:.1f} ms", f"{a / b:.2f}", target])
    print_table(["Work", "pathfix", "ruff", "Ratio", "Target"], rows)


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


def scaling(ours: Command, runs: int) -> None:
    torch = corpus(TORCH)
    tenfold = [copy_of(torch, f"tenfold/{index}") for index in range(10)][0].parent
    os.sync()  # Otherwise writing the copies out takes a core from the runs below.
    one, ten = medians(runs // 2, (ours, lambda: torch), (ours, lambda: tenfold))
    memory = [peak_megabytes(ours, folder) for folder in (torch, tenfold)]
    single, double = medians(
        runs, ([*ours, "--threads=1"], lambda: torch), ([*ours, "--threads=2"], lambda: torch)
    )
    rows = [
        ["Peak memory, torch", f"{memory[0]:.0f} MB", "under 100 MB"],
        ["Ten copies of torch, time", f"{ten / one:.1f} times", "at most 11"],
        ["Ten copies of torch, memory", f"{memory[1] / memory[0]:.2f} times", "at most 2"],
        ["Two threads against one, torch", f"{single / double:.2f} times", "at least 1.7"],
    ]
    for kind, name in [
        ("file", "A file with ten times the sites"),
        ("function", "A function ten times as long"),
    ]:
        folders = [growing(kind, count) for count in (1_000, 10_000)]
        small, large = medians(3, *(([*ours, "--diff"], folder.resolve) for folder in folders))
        rows.append([f"{name}, `--diff`", f"{large / small:.1f} times", "about 10"])
    print_table(["Measure", "Result", "Target"], rows)


def references() -> None:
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
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=15, help="runs of each command (default: 15)")
    parser.add_argument("--quick", action="store_true", help="only the timings of pathfix and ruff")
    arguments = parser.parse_args()
    pathfix = build()
    ours: Command = [pathfix, "--output-format", "concise"]
    against_ruff(ours, arguments.runs)
    scaling(ours, arguments.runs)
    if arguments.quick:
        return 0
    references()
    return 0 if same_answers(pathfix) else 1


if __name__ == "__main__":
    sys.exit(main())
