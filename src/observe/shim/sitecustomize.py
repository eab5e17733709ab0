"""Starts pathfix's probes in each Python process of an observed command.

Every interpreter that inherits PYTHONPATH runs this file, so even Python 2 must parse it.
"""

# ruff: noqa: ANN001, ANN201, UP024

import os
import sys

folder = os.path.dirname(os.path.abspath(__file__))

# The program must see its own sys.path, and its own sitecustomize if it has one.
sys.path[:] = [entry for entry in sys.path if os.path.abspath(entry) != folder]
itself = sys.modules.pop(__name__)  # Python 2 empties a module that nothing refers to.


def confess(cause):  # type: (bytes) -> None
    """Says that this process goes unwatched. Emptying the file says so even on a full disk."""
    try:
        with open(os.path.join(folder, "all-watched"), "wb") as status:
            status.write(cause)
    except EnvironmentError:
        pass


def confess_if_any_file_ran():  # type: () -> None
    try:
        with open(os.path.join(folder, "plan", "files"), "rb") as plan:
            endings = tuple(b"/" + line.split(b"\t")[2] for line in plan)
    except EnvironmentError:
        return
    modules = [vars(module) for module in list(sys.modules.values()) if type(module) is type(sys)]
    for path in sys.argv[:1] + [names.get("__file__") for names in modules]:
        if not isinstance(path, str):
            continue
        source = "/" + path.replace(os.sep, "/").rstrip("co")  # Python 2 names the .pyc file.
        if (source if isinstance(source, bytes) else os.fsencode(source)).endswith(endings):
            confess(b"other")


if sys.hexversion >= 0x03080000 and sys.implementation.name == "cpython":
    # The probes get a copy of the builtins, which tests may patch, and no entry in sys.modules.
    # Their file name is not a real one, so that coverage tools pass over them.
    import builtins

    namespace = {"__name__": "pathfix_probes", "__builtins__": dict(vars(builtins))}
    try:
        with open(os.path.join(folder, "pathfix_probes.py"), "rb") as source:
            exec(compile(source.read(), "<pathfix probes>", "exec"), namespace)
        exec("start(folder)", namespace, {"folder": folder})
    except Exception:
        confess(b"")
else:
    import atexit

    atexit.register(id, itself)  # That keeps this module alive for the next.
    atexit.register(confess_if_any_file_ran)

# If there is no other, site.py takes the ImportError to mean just that.
__import__("sitecustomize")
