#!/usr/bin/env python3
"""Measures `pathfix --server` on torch, as an editor would drive it. It needs Linux.

It fails if an edit takes over 50 ms at the median or 150 ms at the 99th percentile, if the idle
server wakes up, or if its memory grows.
"""

import json
import os
import random
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from common import TORCH, copy_of, corpus, output, print_table, run_parts

MOST_MEDIAN_MS, MOST_P99_MS = 50, 150
MOST_GROWTH = 1.03
ORDINARY = "torch/nn/modules/linear.py"
# A signature here can be fixed only if nothing in torch calls it by keyword.
SEARCHING = "torch/distributed/checkpoint/utils.py"
# A proof here needs all the subclasses of `tuple`. No file is slower under the default rules.
SLOWEST = "torch/multiprocessing/spawn.py"
LARGEST = "torch/testing/_internal/common_methods_invocations.py"


class Editor:
    def __init__(self, pathfix: Path, root: Path, *flags: str) -> None:
        self.root, self.version = root, 0
        pipe = subprocess.PIPE
        self.server = subprocess.Popen(
            [pathfix, "--server", *flags], cwd=root, stdin=pipe, stdout=pipe
        )
        self.request("initialize", {"rootUri": root.as_uri(), "capabilities": {}})
        self.send({"method": "initialized", "params": {}})

    def __enter__(self) -> "Editor":
        return self

    def __exit__(self, *_: object) -> None:
        self.server.kill()
        self.server.communicate()

    def send(self, message: dict[str, Any]) -> None:
        assert self.server.stdin
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self.server.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.server.stdin.flush()

    def messages(self) -> Iterator[dict[str, Any]]:
        assert self.server.stdout
        while header := self.server.stdout.readline():
            self.server.stdout.readline()
            message = json.loads(self.server.stdout.read(int(header.split()[1])))
            assert message.get("method") != "window/showMessage", message
            yield message

    def request(self, method: str, params: dict[str, Any]) -> dict[str, Any]:
        self.send({"id": 0, "method": method, "params": params})
        return next(message for message in self.messages() if "id" in message)

    def document(self, name: str) -> dict[str, Any]:
        return {"uri": (self.root / name).as_uri(), "version": self.version}

    def milliseconds_to_diagnostics(self, method: str, params: dict[str, Any]) -> float:
        started = time.perf_counter()
        self.send({"method": method, "params": params})
        for message in self.messages():
            if message["params"].get("version") == self.version:
                return (time.perf_counter() - started) * 1000
        sys.exit("the server has stopped")

    def open(self, name: str) -> float:
        self.version += 1
        text = (self.root / name).read_text()
        document = {**self.document(name), "languageId": "python", "text": text}
        return self.milliseconds_to_diagnostics("textDocument/didOpen", {"textDocument": document})

    def close(self, name: str) -> None:
        params = {"textDocument": self.document(name)}
        self.send({"method": "textDocument/didClose", "params": params})

    def edit(self, name: str, text: str) -> float:
        self.version += 1
        params = {"textDocument": self.document(name), "contentChanges": [{"text": text}]}
        return self.milliseconds_to_diagnostics("textDocument/didChange", params)

    def fix_on_save(self, name: str) -> float:
        start = {"line": 0, "character": 0}
        params = {
            "textDocument": self.document(name),
            "range": {"start": start, "end": start},
            "context": {"diagnostics": [], "only": ["source.fixAll"]},
        }
        self.request("bench/wait", {})
        started = time.perf_counter()
        assert "result" in self.request("textDocument/codeAction", params)
        return (time.perf_counter() - started) * 1000

    def status(self, key: str) -> int:
        """A number that Linux keeps for each thread, added up."""
        threads = Path(f"/proc/{self.server.pid}/task").glob("*/status")
        lines = [line for thread in threads for line in thread.read_text().splitlines()]
        return sum(int(line.split()[1]) for line in lines if key in line)

    def megabytes(self) -> float:
        pages = int(Path(f"/proc/{self.server.pid}/statm").read_text().split()[1])
        return pages * os.sysconf("SC_PAGE_SIZE") / (1 << 20)


def keystrokes(text: str) -> Iterator[str]:
    """The texts while a statement is typed above one `def` after another. Most are half typed."""
    lines = text.splitlines(keepends=True)
    generator = random.Random(0)
    places = [
        number
        for number, line in enumerate(lines)
        if line.lstrip().startswith("def ") and not lines[number - 1].strip()
    ] or [len(lines)]
    while True:
        place = generator.choice(places)
        before, after = "".join(lines[:place]), "".join(lines[place:])
        indentation = after[: len(after) - len(after.lstrip(" "))]
        name = f"count_{generator.randrange(10**6)}"
        statement = f'{name}: "list[{name}]" = print("%s of %d" % ({name}, len(__name__)))'
        for end in range(1, len(statement) + 1):
            yield f"{before}{indentation}{statement[:end]}\n{after}"


def typing(editor: Editor, name: str, saves_every: int = 0) -> Iterator[float]:
    """The time that each keystroke takes. The one after a save comes at once, and has to wait."""
    path = editor.root / name
    for count, text in enumerate(keystrokes(path.read_text()), start=1):
        yield editor.edit(name, text)
        if saves_every and count % saves_every == 0:
            path.write_text(text)
            params = {"textDocument": editor.document(name)}
            editor.send({"method": "textDocument/didSave", "params": params})


def type_in(editor: Editor, name: str, count: int, saves_every: int = 0) -> list[float]:
    return list(islice(typing(editor, name, saves_every), count))


def files_with_findings(pathfix: Path, root: Path, *flags: str) -> list[str]:
    findings = json.loads(output([pathfix, "--output-format=json", *flags], root).stdout)
    return sorted({finding["path"] for finding in findings})


def torch() -> Path:
    root = copy_of(corpus(TORCH), "edited")
    subprocess.run(["git", "init", "-q"], cwd=root, check=True)
    return root


def latency(pathfix: Path) -> None:
    root = torch()
    times: dict[str, list[float]] = {}
    once = []
    for label, name in [
        ("An ordinary file", ORDINARY),
        ("A file that needs a search of torch", SEARCHING),
        ("The file with the longest search", SLOWEST),
        ("The largest file", LARGEST),
    ]:
        with Editor(pathfix, root) as editor:
            opening = editor.open(name)
            times[label] = type_in(editor, name, 1000)
            editor.edit(name, (root / name).read_text())
            saving = statistics.median(editor.fix_on_save(name) for _ in range(15))
            once.append([label, f"{opening:.0f} ms", f"{saving:.0f} ms"])

    with Editor(pathfix, root) as editor:
        others = [name for name in files_with_findings(pathfix, root) if name != SEARCHING]
        for name in [*others[:20], SEARCHING]:
            editor.open(name)
        times["The searching file, with 20 others open"] = type_in(editor, SEARCHING, 1000)

    for label, flags in [("default", []), ("all", ["--select=ALL"])]:
        names = files_with_findings(pathfix, root, *flags)
        row = times[f"Each of {len(names)} files with findings, {label} rules"] = []
        with Editor(pathfix, root, *flags) as editor:
            for name in names:
                editor.open(name)
                text = (root / name).read_text()
                row += [editor.edit(name, f"{text}\n{'x' * length}\n") for length in (1, 2, 3)]
                editor.close(name)

    with Editor(pathfix, root) as editor:
        editor.open(SLOWEST)
        times["The longest search, saved after each 20 edits"] = type_in(editor, SLOWEST, 1000, 20)

    rows, is_met = [], True
    for label, values in times.items():
        median, p99 = statistics.median(values), statistics.quantiles(values, n=100)[98]
        is_met &= median < MOST_MEDIAN_MS and p99 < MOST_P99_MS
        rows.append([label, *(f"{value:.1f} ms" for value in (median, p99, max(values)))])
    print_table(["From an edit to its diagnostics", "Median", "99th percentile", "Slowest"], rows)
    print_table(["File", "Opening it first", "Fixing on save"], once)
    if not is_met:
        sys.exit("an edit is too slow")


def idle(pathfix: Path) -> None:
    with Editor(pathfix, torch()) as editor:
        editor.open(SEARCHING)
        type_in(editor, SEARCHING, 100)
        time.sleep(1)
        before = editor.status("ctxt_switches")
        time.sleep(20)
        wakings = editor.status("ctxt_switches") - before
    print(f"\nIn 20 idle seconds, the server's threads ran {wakings} times.")
    if wakings:
        sys.exit("the idle server uses the processor")


def memory(pathfix: Path) -> None:
    rows, is_met = [], True
    for label, saves_every in [("Never saved", 0), ("Saved after each 50 edits", 50)]:
        with Editor(pathfix, torch()) as editor:
            editor.open(SEARCHING)
            edits = islice(typing(editor, SEARCHING, saves_every), 20_000)
            sizes = [editor.megabytes() for _ in edits]
        # The size wanders by a few megabytes, so a short stretch would hide a leak or feign one.
        stretches = sizes[:1000], sizes[:10_000], sizes[10_000:]
        start, early, late = map(statistics.median, stretches)
        is_met &= late <= early * MOST_GROWTH
        rows.append([label, *(f"{size:.1f} MB" for size in (start, early, late))])
    print_table(["Resident memory", "First 1,000 edits", "First 10,000", "Next 10,000"], rows)
    if not is_met:
        sys.exit("the memory grows")


if __name__ == "__main__":
    run_parts(__doc__, [latency, idle, memory])
