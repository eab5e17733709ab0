"""What the benchmarks share: a release build, and corpora and peers kept out of the tree."""

import argparse
import os
import shutil
import subprocess
import sys
import tarfile
import tempfile
import time
import zipfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parents[1]
CACHE = Path(os.environ.get("PATHFIX_BENCH_DIR", Path(tempfile.gettempdir(), "pathfix-bench")))
PEERS = ["ruff==0.17.8", "flynt==1.0.6", "pyupgrade==3.22.0"]
TORCH, DJANGO, SYMPY = "torch-2.5.1", "django-4.2.16", "sympy-1.12"
SCRAPY, PATSY, PADDLEOCR = "scrapy-2.3.0", "patsy-1.0.1", "paddleocr-2.7.3"

Command = list[str | Path]


def build() -> Path:
    """The binary named by $PATHFIX, or else a fresh build with the profile of a release."""
    if "PATHFIX" in os.environ:
        return Path(os.environ["PATHFIX"]).resolve()
    subprocess.run(
        ["cargo", "build", "--profile=dist", "--locked", "-q"], cwd=REPOSITORY, check=True
    )
    return REPOSITORY / "target/dist/pathfix"


def peer(name: str) -> Path:
    environment = CACHE / "peers"
    if not (environment / "bin/ruff").exists():
        subprocess.run([sys.executable, "-m", "venv", environment], check=True)
        subprocess.run([environment / "bin/pip", "install", "-q", *PEERS], check=True)
    return environment / "bin" / name


def corpus(name: str) -> Path:
    """The Python files of a pinned wheel. Never edit them; see `copy_of`."""
    folder = CACHE / name
    if not folder.exists():
        # torch's macOS wheel has the same sources as the others in far fewer bytes.
        wheel = ["--only-binary=:all:", "--platform=macosx_11_0_arm64", "--python-version=3.11"]
        with tempfile.TemporaryDirectory() as download:
            pip = [sys.executable, "-m", "pip", "download", "-q", "--no-deps", "-d", download]
            subprocess.run([*pip, *wheel, "==".join(name.rsplit("-", 1))], check=True)
            with zipfile.ZipFile(next(Path(download).iterdir())) as archive:
                sources = [n for n in archive.namelist() if n.endswith((".py", ".pyi"))]
                archive.extractall(folder, sources)
    return folder


def django_source_distribution() -> Path:
    """Unlike the wheel, it has the tests."""
    folder = CACHE / "sdist" / DJANGO.capitalize()
    if not folder.exists():
        with tempfile.TemporaryDirectory() as download:
            pip = [sys.executable, "-m", "pip", "download", "-q", "--no-deps", "-d", download]
            subprocess.run([*pip, "--no-binary=django", DJANGO.replace("-", "==")], check=True)
            with tarfile.open(next(Path(download).iterdir())) as archive:
                archive.extractall(folder.parent, filter="data")
    return folder


def copy_of(source: Path, name: str) -> Path:
    folder = CACHE / "scratch" / name
    shutil.rmtree(folder, ignore_errors=True)
    unwanted = shutil.ignore_patterns("__pycache__", "site-packages")
    return Path(shutil.copytree(source, folder, symlinks=True, ignore=unwanted))


def libraries() -> list[Path]:
    """The standard library of each CPython from 3.8 that pyenv has, or else of this one."""
    found = Path.home().glob(".pyenv/versions/3.*/lib/python3.*")
    recent = [path for path in found if int(path.name.split(".")[1]) >= 8]
    return sorted(recent, key=lambda path: int(path.name.split(".")[1])) or [
        Path(os.__file__).parent
    ]


def output(command: Command, folder: Path) -> subprocess.CompletedProcess[str]:
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")


def fixed_copy(source: Path, command: Command) -> Path:
    """A copy of `source` in which `command` has run. The next call replaces it."""
    folder = copy_of(source, "fixed")
    result = output(command, folder)
    if result.returncode not in (0, 1):
        sys.exit(f"{command[0]} failed:\n{result.stderr}")
    return folder


@dataclass
class Cost:
    seconds: float
    status: int


def measure(command: Command, folder: Path) -> Cost:
    started = time.perf_counter()
    quiet = subprocess.DEVNULL
    status = subprocess.run(command, cwd=folder, stdout=quiet, stderr=quiet).returncode
    return Cost(time.perf_counter() - started, status)


def peak_megabytes(command: Command, folder: Path) -> float:
    """Measured from a small process, because a child starts with its parent's peak."""
    script = (
        "import os, sys; "
        "out = [(os.POSIX_SPAWN_OPEN, n, os.devnull, os.O_WRONLY, 0) for n in (1, 2)]; "
        "child = os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ, file_actions=out); "
        "print(os.wait4(child, 0)[2].ru_maxrss)"
    )
    peak = int(output([sys.executable, "-Sc", script, *command], folder).stdout)
    return peak / (1 << 20 if sys.platform == "darwin" else 1 << 10)


def print_table(header: list[str], rows: list[list[str]]) -> None:
    print()
    for row in [header, ["---"] * len(header), *rows]:
        print("|", " | ".join(row), "|", flush=True)


def run_parts(description: str | None, every: list[Callable[[Path], None]]) -> None:
    """Runs the parts of a benchmark that the command line names, each with the binary."""
    parts = {part.__name__: part for part in every}
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument(
        "parts", nargs="*", metavar="PART", help=f"any of {', '.join(parts)} (default: all)"
    )
    names = parser.parse_args().parts or parts
    pathfix = build()
    for name in names:
        parts[name](pathfix)
