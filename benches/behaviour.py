#!/usr/bin/env python3
"""Counts the programs whose output changes when pathfix, ruff or flynt writes their f-strings.

The programs are our own test cases, many of which were written to catch a careless fix. So this
shows which tools can break a program, and not how often they do so in real code.
"""

import argparse
import sys
import tempfile
from pathlib import Path

from common import REPOSITORY, fixed_copy, output, print_table
from replay_strings import tools

CASE_FILES = ["percent", "format"]
PROGRAM = "case.py"


def write_programs(root: Path) -> list[str]:
    """Makes a project of each case that needs no particular Python, and gives their names."""
    names = []
    for stem in CASE_FILES:
        text = (REPOSITORY / f"testdata/cases/{stem}.txt").read_text("utf-8")
        for case in f"\n{text}".split("\n#### ")[1:]:
            header, program = case.split("\n", 1)
            title, _label, *version = header.split(" | ")
            if version:
                continue
            folder = root / f"{stem}-{title}"
            (folder / ".git").mkdir(parents=True)
            (folder / PROGRAM).write_text(program, "utf-8")
            names.append(folder.name)
    return names


def behaviour(folder: Path) -> tuple[int, str]:
    result = output(["env", "PYTHONHASHSEED=0", sys.executable, "-S", PROGRAM], folder)
    return result.returncode, result.stdout


def text_in(folder: Path) -> bytes:
    return (folder / PROGRAM).read_bytes()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("-v", action="store_true", help="list the programs that each tool breaks")
    arguments = parser.parse_args()
    rows = []
    with tempfile.TemporaryDirectory() as temporary:
        original = Path(temporary)
        names = write_programs(original)
        before = {name: behaviour(original / name) for name in names}
        for tool, command in tools().items():
            fixed = fixed_copy(original, command)
            changed = [name for name in names if text_in(fixed / name) != text_in(original / name)]
            broken = [name for name in changed if behaviour(fixed / name) != before[name]]
            if arguments.v:
                print(f"{tool}:", *broken)
            rows.append([f"`{tool}`", str(len(changed)), str(len(broken))])
    print_table([f"{len(names)} programs", "Rewritten", "Broken"], rows)


if __name__ == "__main__":
    main()
