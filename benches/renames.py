#!/usr/bin/env python3
"""Run 300 renames over Django at once, and check the result. It exits with 1 if a check fails.

The names are those that Django's files import most often from each other. They move in turn to a
module beside the old one, to one module of Django's, and to a new package, and every other one
gets a new last word. The new modules hand out the old objects, so Django still runs.
"""

import ast
import json
import sys
from collections import Counter, defaultdict
from pathlib import Path

from common import DJANGO, Command, build, copy_of, corpus, output, peer, print_table

COUNT = 300
SHIM = """\
import importlib

OLD_NAMES = {!r}


def __getattr__(name):
    if name not in OLD_NAMES:
        raise AttributeError(name)
    module, _, member = OLD_NAMES[name].rpartition(".")
    return getattr(importlib.import_module(module), member)
"""
IMPORT_EVERYTHING = """\
import importlib, pathlib, sys
sys.path += sys.argv[1:]
import django.conf
apps = [f"django.contrib.{name}" for name in "admin auth contenttypes sessions sites".split()]
django.conf.settings.configure(INSTALLED_APPS=apps, USE_I18N=False)
django.setup()
for path in sorted(pathlib.Path("django").rglob("*.py")):
    name = ".".join(path.with_suffix("").parts).removesuffix(".__init__")
    if ".gis." in name:
        continue  # Without GDAL, which of these import depends on which were tried before.
    try:
        importlib.import_module(name)
        print(name)
    except Exception:
        pass
"""


def is_module(root: Path, dotted: str) -> bool:
    path = root.joinpath(*dotted.split("."))
    return path.is_dir() or path.with_suffix(".py").exists()


def most_imported(root: Path) -> list[str]:
    counts: Counter[str] = Counter()
    for path in sorted(root.rglob("*.py")):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.ImportFrom) and (node.module or "").startswith("django."):
                counts.update(f"{node.module}.{alias.name}" for alias in node.names)
    names = [name for name, _ in counts.most_common() if not name.endswith("*")]
    return [name for name in names if not is_module(root, name)][:COUNT]


def new_name(index: int, old: str, taken: set[str]) -> str:
    module, _, name = old.rpartition(".")
    home = [f"{module}_moved", "django.moved", "elsewhere"][index % 3]
    new = f"{home}.{name}" + "2" * (index % 2)
    while new in taken:
        new += "_"
    return new


def prepare(root: Path) -> None:
    """Writes the settings with the renames, and the new modules."""
    renames: dict[str, str] = {}
    for index, old in enumerate(most_imported(root)):
        renames[new_name(index, old, set(renames))] = old
    settings = ["select = " + json.dumps([f"move-{index}" for index in range(len(renames))])]
    modules: dict[str, dict[str, str]] = defaultdict(dict)
    for index, (new, old) in enumerate(renames.items()):
        settings += ["[[rules]]", f'name = "move-{index}"', "safe = true"]
        settings.append(f'rename = {{ from = "{old}", to = "{new}" }}')
        module, _, name = new.rpartition(".")
        modules[module][name] = old
    settings.insert(0, "exclude = ['*_moved.py', 'moved.py', 'elsewhere.py']")
    (root / "pathfix.toml").write_text("\n".join(settings) + "\n")
    for module, names in modules.items():
        root.joinpath(*module.split(".")).with_suffix(".py").write_text(SHIM.format(names))


def texts(root: Path) -> dict[Path, bytes]:
    return {path: path.read_bytes() for path in root.rglob("*.py")}


def changed(before: dict[Path, bytes], after: dict[Path, bytes]) -> int:
    return sum(before[path] != after[path] for path in before)


def compiles(text: bytes) -> bool:
    try:
        compile(text, "<fixed>", "exec")
    except SyntaxError:
        return False
    return True


def files_with(code: str, root: Path) -> set[str]:
    options = ["--isolated", "--no-cache", "--output-format=json", f"--select={code}"]
    findings = json.loads(output([peer("ruff"), "check", *options], root).stdout)
    return {finding["filename"] for finding in findings if finding["code"] == code}


def importable(root: Path) -> set[str]:
    dependencies = [corpus("asgiref-3.8.1"), corpus("sqlparse-0.5.1")]
    result = output([sys.executable, "-Bc", IMPORT_EVERYTHING, *dependencies], root)
    return set(result.stdout.split())


def main() -> int:
    root = copy_of(corpus(DJANGO), "renames")
    prepare(root)
    codes = ["F821", "F401", "I001"]
    reported = {code: files_with(code, root) for code in codes}
    original, modules = texts(root), importable(root)
    if not modules:
        sys.exit("Django cannot be imported")

    fix: Command = [build(), "--fix", "--output-format=concise"]
    errors = output(fix, root).stderr.count("error:")
    fixed = texts(root)
    faults = {
        "Files that pathfix refused": errors,
        "Files that do not compile": sum(not compiles(text) for text in fixed.values()),
        f"Modules that no longer import, of {len(modules)}": len(modules - importable(root)),
    }
    output(fix, root)
    faults["Files that a second run changes"] = changed(fixed, texts(root))
    new_findings = {code: len(files_with(code, root) - reported[code]) for code in codes}
    faults["Files in which ruff now finds an undefined name"] = new_findings["F821"]
    figures = {
        "Files changed": changed(original, fixed),
        **faults,
        "Files in which it now finds an unused import": new_findings["F401"],
        "Files in which it now finds unsorted imports": new_findings["I001"],
    }
    rows = [[what, str(count)] for what, count in figures.items()]
    print_table([f"{COUNT} renames over Django", "Count"], rows)
    return int(any(faults.values()))


if __name__ == "__main__":
    sys.exit(main())
