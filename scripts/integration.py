#!/usr/bin/env python3
"""Tries the committed checkout as users would: installs, pre-commit, lintrunner, SARIF and Neovim.

Everything happens in a temporary folder. It needs Linux, micromamba and the package registries, and
compiles pathfix several times. Its settings are the snippets in docs/.
"""

import json
import os
import platform
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parents[1]
URL = REPOSITORY.as_uri()
SITE, FIXED = 'def f(y):\n    return "%r" % (y,)\n', 'def f(y):\n    return f"{y!r}"\n'


def run(*command: str | Path, cwd: Path, status: int = 0) -> str:
    result = subprocess.run(command, cwd=cwd, capture_output=True, text=True)
    assert result.returncode == status, (
        f"{command}: {result.returncode}\n{result.stdout}{result.stderr}"
    )
    return result.stdout + (result.stderr if command[0] == "git" else "")


def snippet(first_line: str, name: str = "integration.md") -> str:
    page = (REPOSITORY / "docs" / name).read_text()
    blocks: list[str] = re.findall(r"```\w*\n(.*?)```", page, re.DOTALL)
    return next(block for block in blocks if block.startswith(first_line))


def environment(folder: Path, *packages: str | Path) -> Path:
    run(sys.executable, "-m", "venv", folder, cwd=folder.parent)
    run(folder / "bin/pip", "install", "-q", *packages, cwd=folder)
    return folder / "bin"


def sample(folder: Path) -> Path:
    """A repository with one commit, and one safe site that is not committed yet."""
    folder.mkdir()
    run("git", "init", "-q", cwd=folder)
    run("git", "config", "user.name", "pathfix", cwd=folder)
    run("git", "config", "user.email", "pathfix@example.invalid", cwd=folder)
    run("git", "commit", "-q", "--allow-empty", "-m", "Start", cwd=folder)
    (folder / "app.py").write_text(SITE)
    return folder


def check_install(name: str, pathfix: Path, scratch: Path) -> None:
    project = sample(scratch / f"sample-{name.replace(' ', '-')}")
    run(pathfix, cwd=project, status=1)
    run(pathfix, "--fix", cwd=project)
    assert (project / "app.py").read_text() == FIXED
    print(f"ok: {name}", flush=True)


def check_release(scratch: Path) -> Path:
    """Builds and tries the files that a tag would make for this machine. Returns the wheel."""
    run("git", "clone", "-q", URL, "clone", cwd=scratch)
    release = [sys.executable, str(scratch / "clone/scripts/release.py")]
    run(*release, "build", f"{platform.machine()}-unknown-linux-gnu", cwd=scratch)
    run(*release, "sdist", cwd=scratch)
    tried = re.findall("ok: (.*)", run(*release, "try", cwd=scratch))
    assert len(tried) == 3, tried
    print(f"ok: {', '.join(tried)}", flush=True)
    return next(scratch.glob("clone/dist/*manylinux2014*.whl"))


def check_pre_commit(hooks: list[str], tools: Path, scratch: Path) -> None:
    project = sample(scratch / f"hooked-{hooks[0]}")
    revision = run("git", "rev-parse", "HEAD", cwd=REPOSITORY).strip()
    config = snippet("# .pre-commit-config.yaml")
    config = config.replace("<git URL>", URL).replace("<commit>", revision)
    config = config.replace("id: pathfix-installed", f"id: {hooks[0]}")
    config += "".join(f"      - id: {hook}\n" for hook in hooks[1:])
    (project / ".pre-commit-config.yaml").write_text(config)
    (project / "pyproject.toml").write_text('[tool.pathfix]\nexclude = ["generated"]\n')
    (project / "generated").mkdir()
    (project / "generated/old.py").write_text(SITE)
    (project / "api.pyi").write_text("def f(__x: int) -> None: ...\n")
    cell = {"cell_type": "code", "source": [SITE], "metadata": {}, "outputs": []}
    (project / "study.ipynb").write_text(json.dumps({"cells": [cell], "nbformat": 4}))
    run(tools / "pre-commit", "install", cwd=project)
    run("git", "add", "-A", cwd=project)
    assert "files were modified by this hook" in run(
        "git", "commit", "-m", "Add", cwd=project, status=1
    )
    assert run("git", "diff", "--name-only", cwd=project).split() == [
        "api.pyi",
        "app.py",
        "study.ipynb",
    ]
    run("git", "commit", "-am", "Add", cwd=project)
    assert run("git", "show", "HEAD:app.py", cwd=project) == FIXED
    print(f"ok: pre-commit stopped and repaired a commit with {' and '.join(hooks)}", flush=True)


def check_lintrunner(tools: Path, scratch: Path) -> None:
    project = sample(scratch / "linted")
    (project / ".lintrunner.toml").write_text(snippet("# .lintrunner.toml"))
    run("git", "add", "-A", cwd=project)
    assert "PATHFIX" in run(tools / "lintrunner", "--all-files", cwd=project, status=1)
    run(tools / "lintrunner", "-a", "--all-files", cwd=project)
    assert (project / "app.py").read_text() == FIXED
    print("ok: lintrunner -a", flush=True)


def check_sarif(tools: Path, scratch: Path) -> None:
    # The serde-sarif crate ships the OASIS schema.
    run("cargo", "info", "serde-sarif@0.8.0", cwd=scratch)
    cargo_home = Path(os.environ.get("CARGO_HOME", Path.home() / ".cargo"))
    schema = next(cargo_home.glob("registry/src/*/serde-sarif-0.8.0/src/schema.json"))
    project = Path(shutil.copytree(REPOSITORY / "testdata/sample", scratch / "scanned"))
    (project / "odd name é.py").write_text(SITE + "'%s %s' % pair\n")
    report = run("pathfix", "--output-format=sarif", "--show-skipped", cwd=project, status=1)
    assert len(json.loads(report)["runs"][0]["results"]) == 7
    (project / "report.sarif").write_text(report)
    # One of the schema's own patterns is not valid in the default, stricter dialect.
    validate: list[str | Path] = ["--regex-variant=python", "--schemafile", schema]
    run(tools / "check-jsonschema", *validate, "report.sarif", cwd=project)
    print("ok: SARIF matches the 2.1.0 schema", flush=True)


def check_neovim(scratch: Path) -> None:
    neovim = scratch / "neovim"
    run("micromamba", "create", "-qy", "-p", neovim, "-c", "conda-forge", "nvim>=0.11", cwd=scratch)
    settings = [snippet(start, "editors.md") for start in ["-- init.lua", "-- Fix on save."]]
    (scratch / "init.lua").write_text("".join(settings))
    project = sample(scratch / "edited")
    (project / "limits.py").write_text("RETRIES = 3\n")
    top = 'from limits import RETRIES\nprint("é😀", "%s tries" % RETRIES)\n'
    (project / "app.py").write_text(top + SITE, newline="\r\n")
    homes = [f"XDG_{kind}_HOME={scratch}" for kind in ["CONFIG", "DATA", "STATE", "CACHE"]]
    start: list[str | Path] = [neovim / "bin/nvim", "--headless", "-u", scratch / "init.lua"]
    run("env", *homes, *start, "app.py", "-S", REPOSITORY / "scripts/neovim.lua", cwd=project)

    top = top.replace('"%s tries" % RETRIES', 'f"{RETRIES} tries"')
    for name, text in [("one-fix.txt", top + SITE), ("app.py", top + FIXED)]:
        assert (project / name).read_bytes() == text.replace("\n", "\r\n").encode(), name
    print("ok: Neovim showed a finding, made its fix, and fixed the rest on saving", flush=True)


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        # One target folder lets the builds share their dependencies.
        os.environ.setdefault("CARGO_TARGET_DIR", str(scratch / "target"))
        os.environ["PRE_COMMIT_HOME"] = str(scratch / "hooks")
        tools = environment(scratch / "tools", "uv", "pre-commit", "lintrunner", "check-jsonschema")
        wheel = check_release(scratch)
        installed = environment(scratch / "from-wheel", wheel)
        run(tools / "uv", "venv", "-q", "--python", sys.executable, "from-uv", cwd=scratch)
        run(tools / "uv", "pip", "install", "-q", "--python", "from-uv", wheel, cwd=scratch)
        check_install("wheel with uv", scratch / "from-uv/bin/pathfix", scratch)
        check_install(
            "pip from git", environment(scratch / "from-git", f"git+{URL}") / "pathfix", scratch
        )
        run(
            "cargo",
            "install",
            "--locked",
            "--git",
            URL,
            "--root",
            "from-cargo",
            "pathfix",
            cwd=scratch,
        )
        check_install("cargo from git", scratch / "from-cargo/bin/pathfix", scratch)
        check_pre_commit(["pathfix", "pathfix-check"], tools, scratch)
        os.environ["PATH"] = f"{installed}{os.pathsep}{os.environ['PATH']}"
        check_lintrunner(tools, scratch)
        check_sarif(tools, scratch)
        check_neovim(scratch)
        # From here on there is no Rust.
        for name in ["git", "bash", "dirname"]:
            (installed / name).symlink_to(shutil.which(name) or name)
        os.environ["PATH"] = str(installed)
        check_pre_commit(["pathfix-installed"], tools, scratch)


if __name__ == "__main__":
    main()
