#!/usr/bin/env python3
"""Measures what docs/safety.md reports: how much is fixed, and what test suites notice."""

import filecmp
import json
import re
import subprocess
import xml.etree.ElementTree as ElementTree
from collections import Counter
from collections.abc import Callable
from pathlib import Path

from common import (
    CACHE,
    DJANGO,
    SYMPY,
    TORCH,
    Command,
    copy_of,
    corpus,
    libraries,
    output,
    peer,
    print_table,
    run_parts,
)

EVERYTHING: Command = ["--isolated", "--fix", "--select=ALL"]
# These talk to the network or a display, or take many minutes.
UNRUN = re.compile(
    "socket|ssl|http|urllib|ftp|imap|smtp|pop|nntp|telnet|xmlrpc|asyncio|logging|wsgi|tk|ttk|idle|turtle"
    "|multiprocessing|concurrent|subprocess|signal|regrtest|lib2to3|gdb|curses|pydoc|venv|tools|embed"
)


def changed_files(before: Path, after: Path) -> list[Path]:
    names = [
        path.relative_to(after) for path in after.rglob("*.py*") if path.suffix in (".py", ".pyi")
    ]
    return sorted(
        name for name in names if not filecmp.cmp(before / name, after / name, shallow=False)
    )


def lines_of(path: Path) -> Counter[str]:
    return Counter(path.read_text("utf-8", "replace").splitlines())


def django(pathfix: Path) -> None:
    original = corpus(DJANGO)
    ruff: Command = [peer("ruff"), "--isolated"]

    def formatted(folder: Path, names: list[Path]) -> set[Path]:
        flags = ["format", "--no-cache", "--check", "--output-format=json"]
        failing = json.loads(output([*ruff, *flags, *names], folder).stdout)
        return set(names) - {
            Path(item["filename"]).relative_to(folder.resolve()) for item in failing
        }

    rows = []
    for flags in (["--fix"], ["--fix", "--unsafe-fixes"]):
        folder = copy_of(original, "django")
        # Django's flake8 enforces this length, and its wheel does not carry that setting.
        output([pathfix, "--isolated", "--line-length=88", *flags], folder)
        names = changed_files(original, folder)
        added = [lines_of(folder / name) - lines_of(original / name) for name in names]
        long = sum(count for lines in added for line, count in lines.items() if len(line) > 88)
        were = formatted(original, names)
        still = formatted(folder, sorted(were))
        rows.append([f"`{' '.join(flags)}`", str(long), f"{len(still)} of {len(were)}"])
    print_table(["Django 4.2.16", "New lines over 88", "Still pass `ruff format`"], rows)


def torch(pathfix: Path) -> None:
    original, rows = corpus(TORCH), []
    for flags in ([], ["--unsafe-fixes"]):
        edited, patched = copy_of(original, "edited"), copy_of(original, "patched")
        summary = output([pathfix, *EVERYTHING, *flags], edited).stderr.splitlines()[-1]
        diff: Command = [pathfix, "--isolated", "--diff", "--select=ALL", *flags]
        patch = subprocess.run(diff, cwd=patched, capture_output=True).stdout
        subprocess.run(["git", "apply"], cwd=patched, input=patch, check=True)
        names = changed_files(original, edited)
        for name in names:
            compile((edited / name).read_bytes(), name, "exec")
        assert not changed_files(edited, patched), "the patch gives another tree"
        assert not output(diff, edited).stdout, "a second run changes something"
        rows.append([f"`{' '.join(['--fix', *flags])}`", summary.split()[0], str(len(names))])
    print_table(["torch 2.5.1, all rules", "Fixes", "Files, all of which compile"], rows)


def compare(title: str, before: dict[str, str], after: dict[str, str]) -> None:
    assert before, "no test ran"
    differing = sorted(
        name for name in before.keys() | after.keys() if before.get(name) != after.get(name)
    )
    print(f"\n{title}: {dict(Counter(before.values()))} before; {len(differing)} differ after")
    for name in differing:
        print(f"  {name}: {before.get(name)} -> {after.get(name)}")


def junit_results(report: Path) -> dict[str, str]:
    results = {}
    for index, case in enumerate(ElementTree.parse(report).iter("testcase")):
        verdicts = [child.tag for child in case if child.tag in ("failure", "error", "skipped")]
        name = f"{case.get('classname', '')} {case.get('name', index)}"
        results[name] = verdicts[0] if verdicts else "passed"
    return results


def before_and_after(
    folder: Path, fix: Command, run: Callable[[], dict[str, str]], title: str
) -> None:
    before = run()
    print(output(fix, folder).stderr.splitlines()[-1])
    compare(title, before, run())


def cpython(pathfix: Path) -> None:
    library = next(path for path in libraries() if path.name == "python3.12")
    home = copy_of(library.parents[1], "cpython")
    folder = home / "lib/python3.12"
    patch = output(
        [pathfix, "--isolated", "--diff", "--select=ALL", "--target-version=py312"], folder
    ).stdout
    changes: Counter[str] = Counter()
    for chunk in patch.split("--- a/")[1:]:
        parts = chunk.split("\n")[0].removesuffix(".py").split("/")
        changes[parts[1] if parts[0] == "test" else f"test_{parts[0].lstrip('_')}"] += chunk.count(
            "\n@@"
        )
    exists = [
        name
        for name, _ in changes.most_common()
        if name.startswith("test_") and not UNRUN.search(name)
    ]
    modules = [
        name
        for name in exists
        if any((folder / "test").glob(f"{name}.py")) or (folder / "test" / name).is_dir()
    ][:40]
    print(*modules)

    def run() -> dict[str, str]:
        report = CACHE / "scratch/cpython.xml"
        report.unlink(missing_ok=True)
        regrtest = ["-m", "test", "-u", "none", "--randseed=1", f"--junit-xml={report}", "-j1"]
        output(["env", f"PYTHONHOME={home}", home / "bin/python3.12", *regrtest, *modules], home)
        return junit_results(report)

    before_and_after(
        folder,
        [pathfix, *EVERYTHING, "--target-version=py312"],
        run,
        f"CPython 3.12, {len(modules)} modules",
    )


def sympy(pathfix: Path) -> None:
    folder, python = copy_of(corpus(SYMPY), "sympy"), peer("python")
    subprocess.run([python, "-m", "pip", "install", "-q", "pytest<8", "mpmath==1.3.0"], check=True)

    def run() -> dict[str, str]:
        report = CACHE / "scratch/sympy.xml"
        report.unlink(missing_ok=True)
        suites = [f"sympy/{name}/tests" for name in ("core", "printing", "utilities")] + [
            "sympy/printing/pretty/tests"
        ]
        pytest = [
            "-B",
            "-m",
            "pytest",
            "-q",
            "-m",
            "not slow",
            "-p",
            "no:cacheprovider",
            f"--junitxml={report}",
        ]
        output(
            [
                "env",
                "PYTHONHASHSEED=0",
                python,
                *pytest,
                "--continue-on-collection-errors",
                *suites,
            ],
            folder,
        )
        return junit_results(report)

    before_and_after(folder, [pathfix, *EVERYTHING], run, "SymPy 1.12")


if __name__ == "__main__":
    run_parts(__doc__, [django, torch, cpython, sympy])
