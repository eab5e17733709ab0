"""Answers questions about programs. Each line of input is `[function, *arguments]` in JSON."""

import io
import json
import sys
import tokenize

from respellings import respell


def complaint(old, new):
    try:
        compile(new.encode(), "result", "exec")
    except (SyntaxError, ValueError) as error:
        return f"does not compile: {error}"
    for token in tokenize.generate_tokens(io.StringIO(old).readline):
        if token.type == tokenize.COMMENT and token.string not in new:
            return f"loses the comment {token.string!r}"
    return None


for line in sys.stdin.buffer:
    name, *arguments = json.loads(line)
    function = {"complaint": complaint, "respell": respell}[name]
    print(json.dumps(function(*arguments)), flush=True)
