#!/usr/bin/env python3
"""Measures lazy-logging, dict-iteration, loop-to-update and zip-strict, for docs/comparison.md."""

import json
import shlex
import subprocess
from collections import Counter
from pathlib import Path

from common import (
    CACHE,
    SYMPY,
    Command,
    copy_of,
    corpus,
    fixed_copy,
    output,
    peer,
    print_table,
    run_parts,
)
from safety import compare, junit_results

RULES = ["lazy-logging", "dict-iteration", "loop-to-update", "zip-strict"]


def count_findings(folder: Path, codes: str) -> int:
    flags = ["--isolated", "--no-cache", "--output-format=json", f"--select={codes}"]
    return len(json.loads(output([peer("ruff"), "check", *flags], folder).stdout))


def removed(pathfix: Path, name: str, rule: str, codes: str) -> None:
    """How many of ruff's findings each tool's fixes remove."""
    ruff: Command = [peer("ruff"), "check", "--isolated", "--no-cache", f"--select={codes}"]
    ours: Command = [pathfix, "--isolated", f"--select={rule}"]
    before = count_findings(corpus(name), codes)
    rows = []
    for tool, command in [("pathfix", ours), ("ruff", ruff)]:
        for flags in (["--fix"], ["--fix", "--unsafe-fixes"]):
            gone = before - count_findings(fixed_copy(corpus(name), [*command, *flags]), codes)
            rows.append([" ".join([tool, *flags]), f"{gone} ({gone / before:.1%})"])
    print_table([name, f"Removed, of {before} findings"], rows)


def mlflow(pathfix: Path) -> None:
    removed(pathfix, "mlflow-2.22.0", "lazy-logging", "G001,G002,G003,G004")


def torch(pathfix: Path) -> None:
    removed(pathfix, "torch-2.9.0", "dict-iteration", "SIM118,PERF102,PLC0206")


def sympy(pathfix: Path) -> None:
    """Fixes what the core tests confirm, and compares their results at each step."""
    folder, python = copy_of(corpus(SYMPY), "sympy"), peer("python")
    subprocess.run([python, "-m", "pip", "install", "-q", "pytest<8", "mpmath==1.3.0"], check=True)
    report, evidence = CACHE / "scratch/sympy.xml", CACHE / "scratch/sympy-evidence.json"
    evidence.unlink(missing_ok=True)
    pytest = ["-m", "pytest", "-q", "-m", "not slow", "-p", "no:cacheprovider"]
    tests = ["env", "PYTHONHASHSEED=0", str(python), "-B", *pytest, f"--junitxml={report}"]
    tests.append("sympy/core/tests")

    def results_of(command: Command) -> dict[str, str]:
        report.unlink(missing_ok=True)
        output(command, folder)
        return junit_results(report)

    ours: Command = [pathfix, "--isolated", f"--select={','.join(RULES)}"]
    ours += ["--target-version=py310", "--evidence", evidence]
    before = results_of([*tests])
    compare(
        "SymPy's core, with probes", before, results_of([*ours, "--observe", shlex.join(tests)])
    )

    findings = json.loads(output([*ours, "--output-format=json"], folder).stdout)
    counts = Counter((found["rule"], found["evidence"]) for found in findings)
    grades = ["proved", "confirmed", "refuted", None]
    rows = [[rule, *(str(counts[rule, grade]) for grade in grades)] for rule in RULES]
    print_table(["Rule", "Proved", "Confirmed", "Refuted", "Still unsafe"], rows)

    print(output([*ours, "--fix"], folder).stderr.splitlines()[-1])
    compare("SymPy's core, after the fix", before, results_of([*tests]))


if __name__ == "__main__":
    run_parts(__doc__, [mlflow, torch, sympy])
