"""Starts pathfix's probes in each Python process of an observed command.

Every interpreter that inherits PYTHONPATH runs this file, so even Python 2 must parse it.
"""

import os
import sys

folder = os.path.dirname(os.path.abspath(__file__))

# The program must see its own sys.path, and its own sitecustomize if it has one.
sys.path[:] = [entry for entry in sys.path if os.path.abspath(entry) != folder]
itself = sys.modules.pop(__name__)  # Python 2 empties a module that nothing refers to.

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
        # This process goes unwatched. Taking a file away says so even on a full disk.
        witness = os.path.join(folder, "all-started")
        if os.path.exists(witness):
            os.remove(witness)

# If there is no other, site.py takes the ImportError to mean just that.
__import__("sitecustomize")
