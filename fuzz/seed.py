#!/usr/bin/env python3
"""Fills fuzz/corpus/ with seeds cut from the fixtures in testdata/."""

import re
from pathlib import Path

HERE = Path(__file__).resolve().parent
# What starts a case, one of its files, or its expected layout.
DIVIDER = re.compile(r"(?m)^(?:#### .*|#--- .*|----)\n")
MARKED_LINE = re.compile(r"(?m)^#[=!?]> .*\n")
CODINGS = ["utf-8", "latin-1", "cp1252", "shift_jis", "euc_kr", "gbk", "big5", "koi8-r", "ascii"]


def main() -> None:
    texts = [path.read_text("utf-8") for path in sorted((HERE.parent / "testdata").rglob("*.txt"))]
    programs = [MARKED_LINE.sub("", part) for text in texts for part in DIVIDER.split(text)[1:]]
    templates = [found for text in texts for found in re.findall(r'"([^"\n]*%[^"\n]*)"', text)]
    sample = "# -*- coding: {} -*-\nx = 'é 値 я'\n"
    seeds = {
        "outline": [program.encode() for program in programs],
        "engine": [program.encode() for program in programs],
        "format_string": [template.encode() for template in templates],
        "coding_line": [sample.format(name).encode(name, "ignore") for name in CODINGS],
    }
    for target, contents in seeds.items():
        folder = HERE / "corpus" / target
        folder.mkdir(parents=True, exist_ok=True)
        for index, content in enumerate(contents):
            (folder / f"seed-{index}").write_bytes(content)


if __name__ == "__main__":
    main()
