"""Starts the program that was installed together with this package."""

import os
import sys

PACKAGE = os.path.dirname(os.path.abspath(__file__))


def find_program() -> str:
    """Installers put it near the package, as in `bin` beside `lib/python3.12/site-packages`."""
    name = "pathfix.exe" if sys.platform == "win32" else "pathfix"
    folder = PACKAGE
    for _ in range(4):
        folder = os.path.dirname(folder)
        for scripts in ("bin", "Scripts"):
            program = os.path.join(folder, scripts, name)
            if os.path.isfile(program):
                return program
    print(f"error: the program that belongs to {PACKAGE} is missing; reinstall it", file=sys.stderr)
    sys.exit(2)


def main() -> None:
    command = [find_program(), *sys.argv[1:]]
    if sys.platform != "win32":
        os.execv(command[0], command)
    else:
        # There, `exec` would not wait for the program. Ctrl-C reaches it too, and is its to handle.
        import signal
        import subprocess

        signal.signal(signal.SIGINT, signal.SIG_IGN)
        sys.exit(subprocess.call(command))


if __name__ == "__main__":
    main()
