#!/usr/bin/env python3
"""Measures the figures of observe.md and safety.md, with Django's tests as the command."""

import argparse
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path

from common import (
    CACHE,
    Command,
    build,
    copy_of,
    django_source_distribution,
    output,
    peer,
    print_table,
)

RELEASE = "Django-4.2.16"
NEEDS = ["asgiref", "sqlparse"]
# The ORM and the template engine, which are dense with `%` sites.
FIXED_PART = ["queries", "expressions", "template_tests"]
VERDICT = re.compile(r"(?:^|\.\.\. )(ok|FAIL|ERROR|skipped|expected failure|unexpected success)\b")
HEADING = re.compile(r"^\w+ \(([\w.]+)\)")


def interpreter() -> Path:
    environment = CACHE / "django-environment"
    if not (environment / "bin/python").exists():
        subprocess.run([sys.executable, "-m", "venv", environment], check=True)
        subprocess.run([environment / "bin/pip", "install", "-q", *NEEDS], check=True)
    return environment / "bin/python"


def runtests(*arguments: str) -> list[str]:
    return [str(interpreter()), "tests/runtests.py", "--parallel=1", *arguments]


def run(command: Command, folder: Path) -> subprocess.CompletedProcess[str]:
    # Django's tests leave this folder behind, and its runner would take it for the `cache` tests.
    shutil.rmtree(folder / "cache", ignore_errors=True)
    environment = {**os.environ, "PYTHONPATH": str(folder), "PYTHONHASHSEED": "0"}
    return subprocess.run(
        command,
        cwd=folder,
        env=environment,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        errors="replace",
    )


def results(log: str) -> Counter[tuple[str, str]]:
    """Each test and its verdicts, from unittest's verbose output."""
    found: Counter[tuple[str, str]] = Counter()
    test = ""
    for line in log.partition("\n" + "=" * 70)[0].splitlines():
        if heading := HEADING.match(line.strip()):
            test = heading[1]
        if verdict := VERDICT.search(line):
            found[test, verdict[1]] += 1
    assert found, f"no test ran:\n{log[-2000:]}"
    return found


def compare(title: str, before: str, after: str) -> None:
    old, new = results(before), results(after)
    differing = sorted((old - new) + (new - old))
    totals = re.findall(r"^(Ran \d+ tests|OK.*|FAILED.*)", after, re.MULTILINE)[-2:]
    print(f"{title}: {', '.join(totals)}; {len(differing)} results differ", flush=True)
    for test, verdict in differing:
        print(f"  {test}: {verdict} {old[test, verdict]} -> {new[test, verdict]} times")


def percent_sites(folder: Path) -> int:
    flags = ["check", "--isolated", "--no-cache", "--select=UP031", "--output-format=json"]
    return len(json.loads(output([peer("ruff"), *flags, "django"], folder).stdout))


def coverage(pathfix: Path, labels: list[str]) -> None:
    """Runs the tests plainly, with probes, and after the fix."""
    folder = copy_of(django_source_distribution(), "observed")
    tests = runtests("--verbosity=2", *labels)
    plain = run([*tests], folder).stderr
    proof: Command = [pathfix, "--isolated", "--target-version=py38", "django"]
    evidence: Command = [*proof, "--evidence=evidence.json"]
    observed = run([*evidence, "--output-format=json", "--observe", shlex.join(tests)], folder)
    compare("With probes", plain, observed.stderr)
    for finding in json.loads(observed.stdout):
        if finding["evidence"] == "refuted":
            print(f"Refuted: {finding['path']}:{finding['line']}: {finding['reason']}")

    total = percent_sites(folder)

    def row(title: str, command: Command, where: Path) -> list[str]:
        print(run([*command, "--fix"], where).stderr.splitlines()[-1])
        gone = total - percent_sites(where)
        return [title, f"{gone} of {total} ({gone / total:.1%})"]

    rows = [row("`--fix`", proof, folder), row("`--fix --observe`", evidence, folder)]
    compare("After the fix", plain, run([*tests], folder).stderr)
    fresh = copy_of(django_source_distribution(), "observed")
    rows.append(row("`--fix --unsafe-fixes`", [*proof, "--unsafe-fixes"], fresh))
    print_table([RELEASE, "UP031 sites gone"], rows)


def cpu_seconds(log: str) -> float:
    """The user and system time of the shell's children, as its `times` printed them."""
    assert "\nRan " in log, log[-2000:]
    times = re.findall(r"(\d+)m([\d.]+)s", log)[-2:]
    return sum(60 * int(minutes) + float(seconds) for minutes, seconds in times)


def overhead(pathfix: Path, labels: list[str]) -> None:
    """Takes turns, after one run that fills the bytecode caches. Only the tests are timed."""
    folder = copy_of(django_source_distribution(), "overhead")
    tests = shlex.join(runtests(*(labels or FIXED_PART))) + "; times >&2"
    commands: list[Command] = [
        ["sh", "-c", tests],
        [pathfix, "--isolated", "--quiet", "django", "--observe", tests],
    ]
    run(commands[0], folder)
    rows = []
    for _ in range(3):
        plain, probed = (cpu_seconds(run(command, folder).stderr) for command in commands)
        rows.append([f"{plain:.1f} s", f"{probed:.1f} s", f"{probed / plain - 1:+.1%}"])
    print_table(["CPU time, plain", "With probes", "Change"], rows)


def main() -> None:
    parts = {"coverage": coverage, "overhead": overhead}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=parts)
    parser.add_argument("labels", nargs="*", help="run only these of Django's test modules")
    arguments = parser.parse_args()
    parts[arguments.part](build(), arguments.labels)


if __name__ == "__main__":
    main()
