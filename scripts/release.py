#!/usr/bin/env python3
"""Builds the files of a release, and tries them. .github/workflows/release.yml runs each step."""

import argparse
import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import tomllib
import zipfile
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parents[1]
VERSION = tomllib.loads((REPOSITORY / "Cargo.toml").read_text("utf-8"))["package"]["version"]
MATURIN, ZIG = "maturin==1.17.3", "ziglang==0.17.1"
# What a fix makes of testdata/sample. One unsafe finding remains.
IN_FIXED_SAMPLE = [
    ".resolve().parents[1]",
    "(name: str, /, rows)",
    "for row in rows if row]",
    'f"{name',
]

Command = list[str | Path]


def run(command: Command, folder: Path, status: int = 0, **variables: str) -> None:
    found = subprocess.run(command, cwd=folder, env={**os.environ, **variables}).returncode
    if found != status:
        sys.exit(f"status {found}, and not {status}, from: {' '.join(map(str, command))}")


def new_environment(folder: Path) -> Path:
    """Returns the folder of its programs."""
    run([sys.executable, "-m", "venv", folder], folder.parent)
    return Path(sysconfig.get_path("scripts", "venv", {"base": str(folder)}))


def with_first_on_path(folder: Path) -> str:
    return f"{folder}{os.pathsep}{os.environ['PATH']}"


def build(target: str, out: Path, scratch: Path) -> None:
    """A wheel and an archive, which hold the same program."""
    packages, flags, variables = [MATURIN], ["--profile", "dist", "--target", target], {}
    if "linux" in target:
        # zig links to an old C library, so that the program runs on any distribution.
        packages.append(ZIG)
        flags += [
            "--zig",
            "--compatibility",
            "musllinux_1_2" if "musl" in target else "manylinux2014",
        ]
    if "msvc" in target:
        # The program then needs no Visual C++ runtime.
        variables["RUSTFLAGS"] = "-C target-feature=+crt-static"
    tools = new_environment(scratch / "tools")
    run([tools / "pip", "install", "--quiet", *packages], scratch)
    variables["PATH"] = with_first_on_path(tools)
    run(
        [tools / "maturin", "build", *flags, "--out", scratch / "wheel"], REPOSITORY, 0, **variables
    )
    (wheel,) = (scratch / "wheel").iterdir()
    shutil.copy(wheel, out)

    name = f"pathfix-{VERSION}-{target}"
    program = scratch / name / ("pathfix.exe" if "windows" in target else "pathfix")
    program.parent.mkdir()
    with zipfile.ZipFile(wheel) as contents:
        program.write_bytes(contents.read(f"pathfix-{VERSION}.data/scripts/{program.name}"))
    program.chmod(0o755)
    shutil.copy(REPOSITORY / "README.md", program.parent)
    shutil.make_archive(str(out / name), "zip" if "windows" in target else "gztar", scratch, name)


def build_source_distribution(out: Path, scratch: Path) -> None:
    tools = new_environment(scratch / "tools")
    run([tools / "pip", "install", "--quiet", MATURIN], scratch)
    run([tools / "maturin", "sdist", "--out", out], REPOSITORY)


def fix_sample(pathfix: Command, scratch: Path) -> None:
    """With nothing on the path, so with no Rust."""
    sample = Path(tempfile.mkdtemp(dir=scratch))
    shutil.copytree(REPOSITORY / "testdata/sample", sample, dirs_exist_ok=True)
    run([*pathfix, "--fix", "--output-format", "concise"], sample, 1, PATH="")
    fixed = (sample / "report.py").read_text()
    if not all(part in fixed for part in IN_FIXED_SAMPLE):
        sys.exit(f"the sample was not fixed as it should be:\n{fixed}")


def try_file(file: Path, scratch: Path) -> None:
    """Installs a wheel or the source distribution afresh, or unpacks an archive."""
    is_wheel = file.suffix == ".whl"
    if is_wheel or file.name == f"pathfix-{VERSION}.tar.gz":
        programs = new_environment(scratch / "environment")
        path = str(programs) if is_wheel else os.environ["PATH"]
        run([programs / "pip", "install", "--quiet", "--no-cache-dir", file], scratch, PATH=path)
        fix_sample([programs / "pathfix"], scratch)
        fix_sample([programs / "python", "-m", "pathfix"], scratch)
    else:
        shutil.unpack_archive(file, scratch / "archive")
        fix_sample([*scratch.glob("archive/*/pathfix*")], scratch)
    print(f"ok: {file.name}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--dist", type=Path, default=REPOSITORY / "dist", help="the files' folder")
    steps = parser.add_subparsers(dest="step", required=True)
    steps.add_parser("check-tag", help="compare a tag with the version").add_argument("tag")
    steps.add_parser("build", help="build for one of Rust's targets").add_argument("target")
    steps.add_parser("sdist", help="build the source distribution")
    steps.add_parser("try", help="fix the sample with each file")
    options = parser.parse_args()
    if options.step == "check-tag":
        if options.tag != f"v{VERSION}":
            sys.exit(f"the tag is {options.tag}, but Cargo.toml has the version {VERSION}")
        return
    dist = options.dist.resolve()
    dist.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        if options.step == "build":
            build(options.target, dist, scratch)
        elif options.step == "sdist":
            build_source_distribution(dist, scratch)
        elif not any(dist.iterdir()):
            sys.exit(f"{dist} has nothing to try")
        else:
            for file in sorted(dist.iterdir()):
                try_file(file, Path(tempfile.mkdtemp(dir=scratch)))


if __name__ == "__main__":
    main()
