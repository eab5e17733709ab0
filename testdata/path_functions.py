"""Checks the table in src/semantic/paths/functions.rs against this CPython.

The one argument is the table as JSON. Each function is called in a small tree of files, once with
text and once with a `Path`, on all the sample texts that meet what its row says it needs. The two
calls must give the same result and leave the same tree. The steps that build a path are checked
for Windows too, with `ntpath` and `PureWindowsPath`.
"""

from __future__ import annotations

import contextlib
import importlib
import io
import itertools
import json
import ntpath
import os
import posixpath
import random
import shutil
import stat
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Callable, Iterator
from pathlib import Path, PurePath, PurePosixPath, PureWindowsPath
from typing import Any, Dict

TIDY = ["dir", "dir/file", "empty", "link", "dangling", "new", "new/deep", "dir/..", "dir/file/x"]
ENDS_IN_NAME = [*TIDY, "./dir/file", "dir//file", "dir/./new"]
SAMPLES = {
    "Spelling": TIDY,
    "Name": ENDS_IN_NAME,
    "Target": ENDS_IN_NAME,
    "Nothing": [*ENDS_IN_NAME, "", ".", "dir/", "dir/file/."],
}
# What the other path is while one runs through the samples.
PARTNERS = [["dir/file", "dir"], ["new", "empty"]]
REQUIRED: dict[str, list[object]] = {"os.chmod": [0o700], "os.access": [os.R_OK]}
REQUIRED["subprocess.check_output"] = [["ls"]]
REQUIRED.update(
    {
        f"subprocess.{name}": [["test", "-e", "file"]]
        for name in ("run", "call", "check_call", "Popen")
    }
)

# One row of the table, as `describe` in functions.rs writes it.
Row = Dict[str, Any]


def plant(root: Path) -> None:
    os.chdir(root.parent)
    shutil.rmtree(root, ignore_errors=True)
    (root / "dir").mkdir(parents=True)
    (root / "empty").mkdir()
    zipfile.ZipFile(root / "dir/file", "w").close()
    (root / "link").symlink_to("dir/file")
    (root / "dangling").symlink_to("nowhere")
    os.chdir(root)


def tree(folder: str) -> list[object]:
    found: list[object] = []
    for entry in sorted(os.scandir(folder), key=lambda entry: entry.name):
        mode = entry.stat(follow_symlinks=False).st_mode
        if stat.S_ISLNK(mode):
            found.append((entry.name, os.readlink(entry)))
        else:
            found.append((entry.name, mode, tree(entry.path) if entry.is_dir() else None))
    return found


def plain(result: Any) -> object:
    """What a program could see of a result, less what differs from one call to the next."""
    if isinstance(result, float):
        return "a time"
    if isinstance(result, os.stat_result):
        return result.st_mode, result.st_size
    if isinstance(result, os.DirEntry):
        return result.path
    if isinstance(result, Iterator) and not isinstance(result, io.IOBase):
        return sorted(repr(plain(item)) for item in result)
    if isinstance(result, (io.IOBase, zipfile.ZipFile)):
        result.close()
        return type(getattr(result, "name", None)), getattr(result, "filename", None)
    if isinstance(result, subprocess.Popen):
        return result.wait()
    if isinstance(result, subprocess.CompletedProcess):
        return result.returncode
    if isinstance(result, tuple) and isinstance(result[0], int):
        os.close(result[0])
        return result[1]
    return sorted(result) if isinstance(result, list) else result


class Bench:
    """Runs calls in the tree, and plants it again when one has changed it."""

    def __init__(self, root: Path) -> None:
        self.root = root
        plant(root)
        self.fresh = tree(str(root))

    def run(self, call: Callable[[], object]) -> tuple[object, ...]:
        # The same random names for `mkdtemp` each time.
        names = tempfile._get_candidate_names()  # type: ignore[attr-defined]
        names._rng, names._rng_pid = random.Random(0), os.getpid()
        with contextlib.redirect_stdout(io.StringIO()) as printed:
            try:
                result = plain(call())
            except Exception as error:
                result = type(error)
        after = tree(str(self.root))
        place = os.getcwd()
        os.chdir(self.root)
        if after != self.fresh:
            plant(self.root)
        return result, printed.getvalue(), after, place


def call_function(row: Row, paths: list[Any]) -> object:
    module, _, name = row["name"].rpartition(".")
    function = getattr(importlib.import_module(module), name)
    pairs = [(keyword, path) for (keyword, _), path in zip(row["paths"], paths)]
    positional = [path for keyword, path in pairs if keyword is None]
    keywords = {keyword: path for keyword, path in pairs if keyword is not None}
    result = function(*positional, *REQUIRED.get(row["name"], []), **keywords)
    return None if row["outcome"] == "Destination" else result


def call_method(row: Row, paths: list[Any]) -> object:
    others = [*map(repr, [*paths[1:], *REQUIRED.get(row["name"], [])]), row["added"]]
    code = "path." + row["template"].format(", ".join(filter(None, others)))
    result = eval(code, {"path": Path(paths[0])})
    if row["difference"] == "ReturnsPath":
        assert isinstance(result, Path), row
        return None
    return result


def arguments_for(row: Row) -> Iterator[tuple[int, list[Any]]]:
    """Each position in turn, with every sample that meets its need there."""
    for index, (_, need) in enumerate(row["paths"]):
        choices = PARTNERS[: len(row["paths"])]
        choices[index] = SAMPLES[need]
        for texts in itertools.product(*choices):
            # `copytree` into its own source never ends.
            if row["name"] != "shutil.copytree" or not {"dir/..", "dir/./new"} & set(texts):
                yield index, list(texts)


def check_row(bench: Bench, row: Row) -> None:
    for index, texts in arguments_for(row):
        mixed = [*texts[:index], Path(texts[index]), *texts[index + 1 :]]
        expected = bench.run(lambda: call_function(row, texts))
        received = bench.run(lambda: call_function(row, mixed))
        assert received == expected, (row["name"], mixed, expected, received)
        if row["template"]:
            replaced = bench.run(lambda: call_method(row, texts))
            assert replaced == expected, (row["template"], texts, expected, replaced)
    if row["template"]:
        too_long = ["x" * 5000, "new"][: len(row["paths"])]
        old = bench.run(lambda: call_function(row, too_long))
        new = bench.run(lambda: call_method(row, too_long))
        differs = row["difference"] == "RaisesMore" and sys.version_info < (3, 14)
        assert (old != new) == differs, (row["name"], old[0], new[0])


def check_steps(flavour: Any, pure: type[PurePath]) -> None:
    """The claims on which `join`, `dirname`, `basename` and `splitext` are replaced."""
    parts = ["", ".", "..", "a", "b.txt", ".rc", "c.", "..d", "/", flavour.sep]
    roots = ["", "C:", "C:\\", "\\\\host\\share\\"] if flavour is ntpath else [""]
    pieces = itertools.product(roots, parts, parts, parts)
    texts = sorted({"".join(piece) for piece in pieces})

    def is_tidy(text: str) -> bool:
        # Versions of `ntpath` disagree on a share whose name is incomplete.
        is_half_a_share = flavour is ntpath and text.startswith("\\\\") and text.count("\\") < 4
        return str(pure(text)) == text and text != "." and not is_half_a_share

    tidy = [text for text in texts if is_tidy(text)]
    assert len(tidy) > 100
    for text in tidy:
        path = pure(text)
        assert path.name == flavour.basename(text), text
        folder = flavour.dirname(text)
        assert str(path.parent) == (folder or "."), text
        assert folder or not path.is_absolute(), text
        if not path.name.endswith(".") and not path.name.startswith(".."):
            assert (path.stem, path.suffix) == flavour.splitext(path.name), text
        for other in ["a", "..", ".rc", flavour.join("a", "b"), flavour.sep + "a"]:
            assert str(path / other) == flavour.join(text, other), (text, other)
            assert pure(text, other) == path / other, (text, other)
    # Whatever a name is joined to, it is the last part.
    for text in texts:
        if flavour is posixpath or not text.replace("/", "\\").startswith("\\\\"):
            assert pure(text, "a") == pure(flavour.join(text, "a")), text
            assert pure(text, "a").name == flavour.basename(flavour.join(text, "a")), text


def check_absolute_steps() -> None:
    assert str(Path.cwd()) == os.getcwd()
    assert str(Path.home()) == os.path.expanduser("~")
    assert str(Path("~/a").expanduser()) == os.path.expanduser("~/a")
    for text in SAMPLES["Nothing"]:
        # Before 3.10, `.resolve()` raises where a file is taken for a folder.
        if not text.startswith("dir/file/") or sys.version_info >= (3, 10):
            assert str(Path(text).resolve()) == os.path.realpath(text), text
        assert (str(Path(text).absolute()) == os.path.abspath(text)) == (".." not in text), text


def main() -> None:
    check_steps(posixpath, PurePosixPath)
    check_steps(ntpath, PureWindowsPath)
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(Path(scratch, "root").resolve())
        check_absolute_steps()
        for row in json.loads(sys.argv[1]):
            if sys.version_info >= (3, row["since"]):
                check_row(bench, row)


if __name__ == "__main__":
    main()
