#!/usr/bin/env python3
"""Checks the code for Windows and macOS, on a Linux machine.

It runs actionlint on the workflows, clippy for both systems, and the tests for Windows under Wine.
It needs micromamba, and Debian's wine, wine64 and gcc-mingw-w64-x86-64-win32 or their like. It
installs the rest in $PATHFIX_PLATFORMS_DIR, by default a folder in the temporary directory.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parents[1]
TOOLS = Path(os.environ.get("PATHFIX_PLATFORMS_DIR", f"{tempfile.gettempdir()}/pathfix-platforms"))
WINDOWS, MACOS = "x86_64-pc-windows-gnu", "aarch64-apple-darwin"
MINGW = "x86_64-w64-mingw32-gcc"
# The first is the `python` on the path.
PYTHONS = ["3.11", "3.8", "3.9", "3.10", "3.12", "3.13", "3.14"]
CONDA_RUST = "1.96.0"

# The tests that Wine cannot run, each with the reason.
NO_SYMLINKS = "Wine 8 only pretends to make a symlink"
UNIX_ROOT = "Wine takes a path such as /srv for Linux's, and so puts it on another drive"
NOT_UNDER_WINE = {
    "paths::one-step-from-unknown-base": UNIX_ROOT,
    "paths::two-steps-from-unknown-base-near-the-root": UNIX_ROOT,
    "identity::a_patch_counts_under_the_name_of_a_symlink": NO_SYMLINKS,
    "identity::a_symlink_to_the_working_directory_is_the_working_directory": NO_SYMLINKS,
    "identity::evidence_names_a_file_outside_the_project_by_the_symlink_to_it": NO_SYMLINKS,
    "writing::a_patch_names_the_file_behind_a_symlink": NO_SYMLINKS,
    "writing::a_symlink_stays_one": NO_SYMLINKS,
    "windows::an_access_control_list_is_kept": "Wine's icacls does nothing",
}


def run(*command: str | Path) -> None:
    status = subprocess.run(command, cwd=REPOSITORY, stdin=subprocess.DEVNULL).returncode
    if status:
        sys.exit(f"failed with status {status}: {' '.join(map(str, command))}")


def add_to_path(folder: Path) -> None:
    os.environ["PATH"] = f"{folder}{os.pathsep}{os.environ['PATH']}"


def install_from_conda(prefix: Path, *arguments: str) -> None:
    installed = prefix / "conda-meta/installed"
    if installed.exists():
        return
    shutil.rmtree(prefix, ignore_errors=True)
    run("micromamba", "create", "-qy", "--prefix", prefix, "--channel", "conda-forge", *arguments)
    installed.touch()


def install_rust_targets() -> list[str]:
    """Returns the flags that cargo then needs for Windows."""
    add_targets = ["rustup", "target", "add", WINDOWS, MACOS]
    if shutil.which("rustup") and subprocess.run(add_targets, cwd=REPOSITORY).returncode == 0:
        return []
    print("rustup cannot add the targets, so Rust comes from conda-forge", flush=True)
    rust = TOOLS / "rust"
    packages = ["rust", "rust-src", "rust-std-x86_64-unknown-linux-gnu", f"rust-std-{MACOS}"]
    install_from_conda(rust, "--no-deps", *(f"{name}={CONDA_RUST}" for name in packages))
    add_to_path(rust / "bin")
    # conda-forge has no library for this target, so cargo builds it, all but two start-up files.
    os.environ.update(RUSTC_BOOTSTRAP="1", CARGO_TARGET_DIR=str(TOOLS / "target"))
    libraries = rust / "lib/rustlib"
    (libraries / WINDOWS / "lib").mkdir(parents=True, exist_ok=True)
    for name in ["rsbegin", "rsend"]:
        source = libraries / f"src/rust/library/rtstartup/{name}.rs"
        output = libraries / WINDOWS / f"lib/{name}.o"
        run("rustc", "--target", WINDOWS, "--emit=obj", "-o", output, source)
    return ["-Zbuild-std"]


def run_actionlint() -> None:
    install_from_conda(TOOLS / "actionlint", "actionlint", "shellcheck")
    add_to_path(TOOLS / "actionlint/bin")
    run("actionlint", *REPOSITORY.glob(".github/workflows/*.yml"))


def run_clippy(windows_flags: list[str]) -> None:
    # Some dependencies compile C, and zig has macOS's headers.
    run(sys.executable, "-m", "venv", TOOLS / "zig")
    run(TOOLS / "zig/bin/pip", "install", "--quiet", "ziglang", "cargo-zigbuild")
    add_to_path(TOOLS / "zig/bin")
    clippy = ["clippy", "--locked", "--all-targets", "--target"]
    run("cargo", *clippy, WINDOWS, *windows_flags, "--", "-D", "warnings")
    run("cargo-zigbuild", *clippy, MACOS, "--", "-D", "warnings")


def install_windows_python(version: str) -> Path:
    prefix = TOOLS / f"python{version}"
    os.environ["CONDA_OVERRIDE_WIN"] = "10"
    install_from_conda(prefix, "--platform", "win-64", f"python={version}")
    # On Linux, pip lands in `lib`, which would hide `Lib` from the older versions.
    shutil.rmtree(prefix / "lib", ignore_errors=True)
    return prefix


def start_wine() -> None:
    prefix, programs = TOOLS / "wine", TOOLS / "programs"
    folders = [programs, *map(install_windows_python, PYTHONS)]
    os.environ.update(
        WINEPREFIX=str(prefix),
        WINEPATH=";".join(f"Z:{folder}".replace("/", "\\") for folder in folders),
        WINEDLLOVERRIDES="mscoree=;mshtml=",
        WINEDEBUG="-all",
    )
    prefix.mkdir(exist_ok=True)
    programs.mkdir(exist_ok=True)
    # Without this, the server and its services would start afresh for each program.
    subprocess.run(["wineserver", "--kill"])
    run("wineserver", "--wait")
    run("wineserver", "--persistent")
    run("wine", "wineboot", "--init")
    run("wine", "winecfg", "-v", "win10")
    # These lead into the real home folder.
    for link in filter(Path.is_symlink, prefix.glob("drive_c/users/*/*")):
        link.unlink()
    sources = REPOSITORY / "scripts/wine"
    library = prefix / "drive_c/windows/system32/bcryptprimitives.dll"
    run(MINGW, "-shared", "-o", library, sources / "prng.c")
    run(MINGW, "-o", programs / "git.exe", sources / "git.c")


def run_tests(windows_flags: list[str], filters: list[str]) -> None:
    skips = [argument for name in NOT_UNDER_WINE for argument in ["--skip", name]]
    # With CI set, a test fails if it lacks its version of Python.
    os.environ.update(CARGO_TARGET_X86_64_PC_WINDOWS_GNU_RUNNER="wine", CI="true")
    cargo = ["cargo", "test", "--locked", "--no-fail-fast", "--target", WINDOWS, *windows_flags]
    # At a random address, the heap now and then covers a page that Wine needs to start a process.
    fixed_addresses = ["setarch", "--addr-no-randomize"]
    try:
        start_wine()
        run(*fixed_addresses, *cargo, *filters, "--", *skips)
    finally:
        subprocess.run(["wineserver", "--kill"])
    for name, reason in NOT_UNDER_WINE.items():
        print(f"not run: {name}: {reason}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, usage="%(prog)s [options] [FILTER ...]")
    parser.epilog = "Other arguments go to `cargo test`, as in `--test cli writing`."
    parser.add_argument("--only", choices=["lints", "tests"])
    options, filters = parser.parse_known_args()
    missing = [name for name in ["micromamba", "wine", MINGW] if not shutil.which(name)]
    if missing:
        parser.error(f"not installed: {', '.join(missing)}; see --help")
    TOOLS.mkdir(parents=True, exist_ok=True)
    windows_flags = install_rust_targets()
    if options.only != "tests":
        run_actionlint()
        run_clippy(windows_flags)
    if options.only != "lints":
        run_tests(windows_flags, filters)


if __name__ == "__main__":
    main()
