#!/usr/bin/env python3
"""Times pathological files under a cap of five seconds and 2 GB of address space."""

import argparse
import shutil
import sys
from pathlib import Path

from common import CACHE, Command, build, measure, peak_megabytes, print_table

SITE = 'x = "%r" % (y,)\n'
LOOP = "    out = []\n    for v{0} in xs:\n        out.append(v{0} + 1)\n    use(out)\n"
INPUTS = {
    "20,000 comment lines in a function": "def f():\n    y = 1\n"
    + "    # note\n" * 20_000
    + f"    {SITE}",
    "100,000 nested brackets": f'x = "%r" % {"(" * 100_000}1{")" * 100_000}\n',
    "A sum of 100,000 terms beside a site": f"y = {'a + ' * 100_000}1\n{SITE}",
    "A sum of 100,000 terms in a site": f'x = "%r" % ({"a + " * 100_000}1,)\n',
    "A sum of 9,000 sites": "x = " + '"%r" % (y,) + ' * 9_000 + "''\n",
    "A 10 MB string in a site": f'x = "{"word " * (2 << 20)}%r" % (y,)\n',
    "A 10 MB list beside a site": f"y = [{'1, ' * (10 * 2**20 // 3)}]\n{SITE}",
    "A 10 MB list that holds a site": f'y = ["%r" % (y,), {"1, " * (10 * 2**20 // 3)}]\n',
    "50,000 sites": SITE * 50_000,
    "50,000 sites on one line": "x = [" + '"%r" % (y,), ' * 50_000 + "]\n",
    "50,000 sites in one dict": "x = {\n"
    + "".join(f'    {i}: "%s" % (y{i},),\n' for i in range(50_000))
    + "}\n",
    "50,000 path sites": "import os\n"
    + "x = os.path.dirname(os.path.dirname(__file__))\n" * 50_000,
    "50,000 signatures": "".join(f"def f{i}(__x):\n    return __x\n" for i in range(50_000)),
    "50,000 loops in one function": "def f(xs):\n"
    + "".join(LOOP.format(i % 7) for i in range(50_000)),
    "60 MB of tiny statements": "a\n" * (30 << 20) + SITE,
    "60 MB of tiny statements on one line": "a;" * (30 << 20) + SITE,
    "60 MB of blank lines": "\n" * (60 << 20) + SITE,
    "60 MB of sites": SITE * ((60 << 20) // len(SITE)),
    "999,999 tiny statements and a site": "y = 1\n" * 999_999 + SITE,
}

# Projects in which one question leads to many files, or to one huge line.
PROJECTS = {
    "A chain of 300 star imports": {
        f"m{i}.py": f'from m{i + 1} import *\nx{i} = "%s" % LAST\n' if i < 300 else 'LAST = "a"\n'
        for i in range(301)
    },
    "600 packages that each patch their own `views`": {
        f"p{i}/{name}.py": text
        for i in range(600)
        for name, text in {
            "__init__": "",
            "views": 'TITLE = "a"\nx = "%s" % TITLE\n',
            "tests": f'from unittest.mock import patch\npatch("p{i}.views.TITLE", 1)\n',
        }.items()
    },
    "One line that spells a module's name 50,000 times": {
        "a.py": 'TITLE = "a"\nx = "%s" % TITLE\n',
        "data.py": "rows = [" + '{"a": "TITLE"}, ' * 50_000 + "]\n",
    },
}


def write(folder: Path, files: dict[str, str]) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    (folder / ".git").mkdir(parents=True)
    for name, text in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("text", nargs="?", default="", help="only the inputs whose names have this")
    wanted = parser.parse_args().text
    pathfix = build()
    folder = CACHE / "scratch/limits"
    rows, is_fine = [], True
    projects = {name: {"a.py": text} for name, text in INPUTS.items()} | PROJECTS
    for name, files in projects.items():
        if wanted not in name:
            continue
        row = [name]
        for mode in ("--check", "--fix"):
            capped: Command = [
                "/bin/sh",
                "-c",
                f'ulimit -v 2097152; exec timeout 5 "$0" {mode}',
                pathfix,
            ]
            write(folder, files)
            megabytes = peak_megabytes(capped, folder)
            write(folder, files)
            cost = measure(capped, folder)
            is_fine &= cost.status in (0, 1, 2)
            row.append(f"{cost.seconds:.2f} s, {megabytes:.0f} MB, exit {cost.status}")
        rows.append(row)
    print_table(["Input", "`--check`", "`--fix`"], rows)
    return 0 if is_fine else 1


if __name__ == "__main__":
    sys.exit(main())
