#!/usr/bin/env python3
"""Counts the ruff findings that `--fix` adds to each corpus, and fails if there are too many."""

import argparse
import json
import re
import sys
from collections import Counter
from pathlib import Path

from common import (
    DJANGO,
    PADDLEOCR,
    PATSY,
    SCRAPY,
    SYMPY,
    TORCH,
    Command,
    build,
    corpus,
    fixed_copy,
    output,
    peer,
    print_table,
)

# How many findings each corpus may gain. docs/safety.md says which those are.
MOST_ADDED = {DJANGO: 0, SYMPY: 1, TORCH: 2, SCRAPY: 1, PATSY: 0, PADDLEOCR: 0}
# These uncover old code: `("%s" % x).encode("utf-8")`, and a variable that only a loop had used.
UNCOVERED = {"UP012", "F841"}
# It is not among ruff's defaults, and a file that logs f-strings already gets more of them.
LOGGING = "G004"

# A file, and the code of a finding in it.
Findings = Counter[tuple[str, str]]


def ruff_findings(folder: Path) -> Findings:
    flags = ["--isolated", "--no-cache", "--target-version=py311", "--output-format=json"]
    command: Command = [peer("ruff"), "check", *flags, f"--extend-select=C4,INT,{LOGGING}"]
    found = json.loads(output(command, folder).stdout)
    names = [str(Path(item["filename"]).relative_to(folder.resolve())) for item in found]
    return Counter(zip(names, (item["code"] for item in found), strict=True))


def count_in_sources(pattern: str, folder: Path) -> int:
    texts = (path.read_text("utf-8", "replace") for path in folder.rglob("*.py"))
    return sum(len(re.findall(pattern, text)) for text in texts)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("flags", nargs="*", help="more flags for pathfix, after `--`")
    fix: Command = [build(), "--isolated", "--fix", *parser.parse_args().flags]
    rows, failures = [], []
    for name, most in MOST_ADDED.items():
        original = corpus(name)
        fixed = fixed_copy(original, fix)
        before, after = ruff_findings(original), ruff_findings(fixed)
        added: Counter[str] = Counter()
        for (file, code), count in sorted((after - before).items()):
            kind = "uncovered" if code in UNCOVERED else code if code == LOGGING else "added"
            added[kind] += count
            print(f"{name}: {file}: {count} more of {code}")
        if added["added"] > most:
            failures.append(f"--fix adds {added['added']} findings to {name}, and may add {most}")
        conversions = count_in_sources("!s[:}]", fixed) - count_in_sources("!s[:}]", original)
        removed = (before - after).total()
        figures = [removed, added["added"], added["uncovered"], added[LOGGING], conversions]
        rows.append([name, *map(str, figures)])
    print_table(["Corpus", "Removed", "Added", "Uncovered", LOGGING, "New `!s`"], rows)
    if failures:
        sys.exit("\n".join(failures))


if __name__ == "__main__":
    main()
