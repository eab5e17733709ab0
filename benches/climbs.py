#!/usr/bin/env python3
"""Counts the climbs from `__file__` that `--path-style resolve` removes, and fails if too few.

A *climb* is a path expression with a `..`, a `pardir` or nested `dirname` calls, that starts from
`__file__` or from a variable that was computed from it. A *mixture* is such an expression that uses
both `Path` and `os.path`. Both are read with Python's `ast`, and not by pathfix.
"""

import ast
import re
import sys
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from common import PADDLEOCR, build, corpus, django_source_distribution, fixed_copy, print_table

LEAST_REMOVED = 0.85
OS_PATH = {"join", "dirname", "abspath", "realpath", "normpath"}
CLIMB = re.compile(r"['/]\.\.['/]|pardir|dirname\(.*dirname\(")


@dataclass
class Survey:
    climbs: list[str]
    mixtures: list[str]


def called_name(node: ast.AST) -> str | None:
    match node:
        case ast.Call(ast.Name(name) | ast.Attribute(attr=name)):
            return name
    return None


def path_expressions(node: ast.AST) -> Iterator[ast.AST]:
    """The outermost expressions that compute a path."""
    is_text = isinstance(node, ast.BinOp | ast.JoinedStr)
    if is_text or called_name(node) in {*OS_PATH, "Path"}:
        yield node
    else:
        for child in ast.iter_child_nodes(node):
            yield from path_expressions(child)


def names_in(node: ast.AST) -> set[str]:
    return {name.id for name in ast.walk(node) if isinstance(name, ast.Name)}


def names_from_file(tree: ast.AST) -> set[str]:
    names = {"__file__"}
    for node in ast.walk(tree):
        if isinstance(node, ast.Assign) and names & names_in(node.value):
            names |= {target.id for target in node.targets if isinstance(target, ast.Name)}
    return names


def survey(folder: Path) -> Survey:
    found = Survey([], [])
    for file in sorted(folder.rglob("*.py")):
        if b"__file__" not in (code := file.read_bytes()):
            continue
        tree = ast.parse(code)
        starts = names_from_file(tree)
        for path in path_expressions(tree):
            if starts.isdisjoint(names_in(path)):
                continue
            line = f"{file.relative_to(folder)}: {ast.unparse(path)}"
            calls = {called_name(node) for node in ast.walk(path)}
            if CLIMB.search(ast.unparse(path)):
                found.climbs.append(line)
            if "Path" in calls and calls & OS_PATH:
                found.mixtures.append(line)
    return found


def main() -> None:
    warnings.simplefilter("ignore")  # Of bad escapes in the corpora.
    pathfix, rows = build(), []
    all_climbs = all_removed = all_mixtures = 0
    for original in (corpus(PADDLEOCR), django_source_distribution()):
        fixed = fixed_copy(original, [pathfix, "--isolated", "--fix", "--path-style=resolve"])
        before, after = survey(original), survey(fixed)
        mixtures = [line for line in after.mixtures if line not in before.mixtures]
        for line in after.climbs:
            print(f"left: {line}")
        for line in mixtures:
            print(f"mixture: {line}")
        removed = len(before.climbs) - len(after.climbs)
        rows.append([original.name, *map(str, [len(before.climbs), removed, len(mixtures)])])
        all_climbs += len(before.climbs)
        all_removed += removed
        all_mixtures += len(mixtures)
    print_table(["Corpus", "Climbs", "Removed", "New mixtures"], rows)
    if all_mixtures or all_removed < LEAST_REMOVED * all_climbs:
        sys.exit(f"{all_removed} of {all_climbs} climbs removed, {all_mixtures} mixtures written")


if __name__ == "__main__":
    main()
