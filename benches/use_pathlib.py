#!/usr/bin/env python3
"""Measures use-pathlib: how much of Django it moves to pathlib, and what tests and mypy notice."""

import argparse
import ast
import json
import re
import shlex
import subprocess
import sys
from collections import Counter
from pathlib import Path

from common import (
    CACHE,
    Command,
    build,
    copy_of,
    corpus,
    django_source_distribution,
    output,
    peer,
    print_table,
)
from observe import compare, run, runtests

FOLDERS = ["django", "tests"]
# `open` and `Path(".")` are not this rule's business.
RUFF: Command = ["check", "--isolated", "--no-cache", "--select=PTH", "--ignore=PTH123,PTH201"]
TYPED = "mypy-1.13.0"


def rule(pathfix: Path) -> Command:
    return [pathfix, "--isolated", "--select=use-pathlib", "--target-version=py38"]


def findings(folder: Path) -> int:
    found = json.loads(
        output([peer("ruff"), *RUFF, "--output-format=json", *FOLDERS], folder).stdout
    )
    return sum(item["code"].startswith("PTH") for item in found)


def wrappers(folder: Path) -> int:
    """The calls of `Path(...)` and `str(...)`."""
    count = 0
    for path in (path for name in FOLDERS for path in (folder / name).rglob("*.py")):
        try:
            nodes = ast.walk(ast.parse(path.read_bytes()))
        except SyntaxError:  # Django's tests hold one such file on purpose.
            continue
        callees = (node.func for node in nodes if isinstance(node, ast.Call))
        names = (getattr(callee, "id", None) or getattr(callee, "attr", "") for callee in callees)
        count += sum(name in ("Path", "str") for name in names)
    return count


def counts(pathfix: Path, evidence: Path | None) -> None:
    original = django_source_distribution()
    total, before = findings(original), wrappers(original)
    commands: dict[str, Command] = {"`--fix`": [*rule(pathfix), "--fix"]}
    if evidence:
        commands["`--fix --observe`"] = [*rule(pathfix), "--fix", "--evidence", evidence]
    commands["`--fix --unsafe-fixes`"] = [*rule(pathfix), "--fix", "--unsafe-fixes"]
    commands["The same, with `--select paths`"] = [
        *commands["`--fix --unsafe-fixes`"],
        "--extend-select=paths",
    ]
    commands["ruff's unsafe fixes"] = [peer("ruff"), *RUFF, "--preview", "--fix", "--unsafe-fixes"]
    rows = []
    for title, command in commands.items():
        folder = copy_of(original, "pathlib")
        output([*command, *FOLDERS], folder)
        gone, added = total - findings(folder), wrappers(folder) - before
        share = f"{gone} of {total} ({gone / total:.1%})"
        rows.append([title, share, str(added), f"{added / max(gone, 1):.2f}"])
    print_table(["Django 4.2.16", "PTH findings gone", "Wrappers added", "For each"], rows)


def tests(pathfix: Path, labels: list[str]) -> Path:
    """Runs Django's tests with probes, and after each kind of fix. Returns the evidence."""
    command, evidence = runtests("--verbosity=2", *labels), CACHE / "pathlib-evidence.json"
    evidence.unlink(missing_ok=True)
    folder = copy_of(django_source_distribution(), "pathlib")
    observe: Command = ["--evidence", evidence, "--observe", shlex.join(command)]
    before = run([*rule(pathfix), *observe, *FOLDERS], folder).stderr
    for flags in (["--fix"], ["--fix", "--unsafe-fixes"]):
        folder = copy_of(django_source_distribution(), "pathlib")
        output([*rule(pathfix), *flags, *FOLDERS], folder)
        compare(" ".join(flags), before, run([*command], folder).stderr)
    return evidence


def types(pathfix: Path) -> None:
    environment = CACHE / "mypy-environment"
    if not (environment / "bin/mypy").exists():
        subprocess.run([sys.executable, "-m", "venv", environment], check=True)
        subprocess.run([environment / "bin/pip", "install", "-q", "mypy==2.5.0"], check=True)

    def errors(folder: Path, package: str) -> Counter[str]:
        flags = ["--strict", "--no-site-packages", "--exclude=/(typeshed|test)/", package]
        report = output([environment / "bin/mypy", *flags], folder).stdout
        assert re.search(r"\d+ source files", report), report
        return Counter(
            re.sub(r":\d+", "", line) for line in report.splitlines() if ": error" in line
        )

    folder, package = copy_of(corpus(TYPED), "typed"), TYPED.partition("-")[0]
    before = errors(folder, package)
    fixing = output([*rule(pathfix), "--fix", "--unsafe-fixes", package], folder)
    new = errors(folder, package) - before
    print(f"{TYPED}: {fixing.stderr.splitlines()[-1]} mypy has {new.total()} new errors.")
    print("".join(f"  {line}\n" for line in new), end="")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--types", action="store_true", help="run mypy on a typed project instead")
    parser.add_argument(
        "--tests", nargs="*", metavar="LABEL", help="run Django's tests too, three times over"
    )
    arguments, pathfix = parser.parse_args(), build()
    if arguments.types:
        types(pathfix)
    else:
        counts(pathfix, None if arguments.tests is None else tests(pathfix, arguments.tests))


if __name__ == "__main__":
    main()
