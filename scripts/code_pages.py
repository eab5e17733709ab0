#!/usr/bin/env python3
"""Prints src/text/code_pages.txt: how CPython decodes each single-byte encoding."""

import encodings
import importlib
import pkgutil
from encodings.aliases import aliases

HEADER = """\
# Written by scripts/code_pages.py. Each line has an encoding's names, a colon, and the code points
# of its last bytes up to 0xff, with - for an invalid byte. An earlier byte is its own code point.\
"""


def is_single_byte(name: str) -> bool:
    if name in ("ascii", "latin_1"):
        return True
    try:
        module = importlib.import_module(f"encodings.{name}")
    except ImportError:
        return False  # It exists only on Windows.
    # A coding line cannot be written in EBCDIC.
    return hasattr(module, "decoding_table") and b"# coding".decode(name) == "# coding"


def code_point(byte: int, name: str) -> str:
    try:
        return f"{ord(bytes([byte]).decode(name)):x}"
    except UnicodeDecodeError:
        return "-"


def line(name: str) -> str:
    names = [name, *sorted(alias for alias, target in aliases.items() if target == name)]
    points = [code_point(byte, name) for byte in range(256)]
    first = next((byte for byte in range(256) if points[byte] != f"{byte:x}"), 256)
    return " ".join([*names, ":", *points[first:]])


def main() -> None:
    print(HEADER)
    for name in sorted(module.name for module in pkgutil.iter_modules(encodings.__path__)):
        if is_single_byte(name):
            print(line(name))


if __name__ == "__main__":
    main()
