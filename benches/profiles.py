#!/usr/bin/env python3
"""Times a first build under each profile, and then the program that it gives."""

import functools
import shutil
import subprocess
import sys
from collections.abc import Callable

from common import CACHE, DJANGO, REPOSITORY, TORCH, Command, corpus, measure, print_table
from speed import CONCISE, medians

PROFILES = ["release", "dist"]
TARGET = CACHE / "scratch/target"
RUNS = 40


def first_build(profile: str) -> float:
    shutil.rmtree(TARGET / profile, ignore_errors=True)
    cargo: Command = ["cargo", "build", "--locked", "--profile", profile, "--target-dir", TARGET]
    cost = measure(cargo, REPOSITORY)
    if cost.status:
        sys.exit(f"the build with the profile {profile} failed")
    return cost.seconds


def row(title: str, seconds: list[float], spell: Callable[[float], str]) -> list[str]:
    release, dist = seconds
    return [title, spell(release), spell(dist), f"{release / dist:.2f}"]


def main() -> None:
    subprocess.run(["cargo", "fetch", "--locked", "-q"], cwd=REPOSITORY, check=True)
    builds = [first_build(profile) for profile in PROFILES]
    rows = [row("A first build", builds, lambda seconds: f"{seconds:.0f} s")]
    programs = [TARGET / profile / "pathfix" for profile in PROFILES]
    for name, flags in [(TORCH, []), (TORCH, ["--select=ALL"]), (DJANGO, [])]:
        folder = functools.partial(corpus, name)
        commands: list[Command] = [[program, CONCISE, *flags] for program in programs]
        checks = medians(RUNS, *((command, folder) for command in commands))
        rows.append(
            row(" ".join([name, *flags]), checks, lambda seconds: f"{seconds * 1e3:.1f} ms")
        )
    print_table(["Work", *PROFILES, "Ratio"], rows)


if __name__ == "__main__":
    main()
