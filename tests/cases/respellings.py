"""Other ways to write a program, which mean the same.

Each way yields edits as `(start, end, text)`, with positions as `(line, column)` in characters.
"""

import ast
import io
import keyword
import re
import tokenize
from collections import Counter


class File:
    def __init__(self, text, site_lines, project):
        self.text = text
        self.lines = io.StringIO(text).readlines()
        self.tree = ast.parse(text)
        self.tokens = list(tokenize.generate_tokens(io.StringIO(text).readline))
        self.others = [other for other in project if other is not text]
        self.parents = {
            child: node for node in ast.walk(self.tree) for child in ast.iter_child_nodes(node)
        }
        suppressed = (n for n, line in enumerate(self.lines, 1) if "# noqa" in line)
        self.site_lines = {*site_lines, *suppressed}

    def position(self, line, byte):
        return line, len(self.lines[line - 1].encode()[:byte].decode())

    def start(self, node):
        return self.position(node.lineno, node.col_offset)

    def end(self, node):
        return self.position(node.end_lineno, node.end_col_offset)

    def ancestors(self, node):
        while node in self.parents:
            node = self.parents[node]
            yield node

    def is_within(self, node, kinds):
        return any(type(outer).__name__ in kinds for outer in self.ancestors(node))

    def statements_without_sites(self):
        """The tokens of each logical line. A comment in a site may rightly change its verdict."""
        tokens = []
        for token in self.tokens:
            tokens.append(token)
            if token.type != tokenize.NEWLINE:
                continue
            if self.site_lines.isdisjoint(each.start[0] for each in tokens):
                yield tokens
            tokens = []


def break_lines(file, comment):
    """Ends the line after each operator, dot, bracket and `import`."""
    for tokens in file.statements_without_sites():
        brackets = strings = 0
        for token, following in zip(tokens, tokens[1:], strict=False):
            name = tokenize.tok_name[token.type]
            strings += name.endswith("STRING_START") - name.endswith("STRING_END")
            if strings or not (token.type == tokenize.OP or token.string in ("import", "as")):
                continue
            brackets += (token.string in "([{") - (token.string in ")]}")
            if following.type in (tokenize.NEWLINE, tokenize.NL, tokenize.COMMENT):
                continue
            if brackets:
                yield token.end, token.end, f"{comment}\n  "
            elif not comment:
                yield token.end, token.end, " \\\n  "
        if comment and tokens[-2].type != tokenize.COMMENT:
            yield tokens[-1].start, tokens[-1].start, comment


def wrapped(file):
    return break_lines(file, "")


def commented(file):
    return break_lines(file, '  # type: ignore (it\'s [a.b] = "c", d:')


def annotated(file):
    """`x = 1` becomes `x: "Unknown" = 1`. In a class that would declare a field."""
    declarations = [n for n in ast.walk(file.tree) if isinstance(n, (ast.Global, ast.Nonlocal))]
    declared = {name for declaration in declarations for name in declaration.names}
    for node in ast.walk(file.tree):
        if not isinstance(node, ast.Assign) or node.lineno in file.site_lines:
            continue
        target, *more = node.targets
        if more or isinstance(file.parents[node], ast.ClassDef):
            continue
        is_local = isinstance(target, ast.Name) and target.id not in declared
        if is_local or isinstance(target, (ast.Attribute, ast.Subscript)):
            yield file.end(target), file.end(target), ': "Unknown"'


def parenthesised(file):
    """Every value gets parentheses, as does the target of a plain assignment."""
    unwrappable = (ast.Starred, ast.Slice, ast.Tuple, ast.GeneratorExp)
    for node in ast.walk(file.tree):
        if not isinstance(node, ast.expr) or isinstance(node, unwrappable):
            continue
        if file.is_within(node, ("JoinedStr", "TemplateStr", "match_case")):
            continue
        statement = next(outer for outer in file.ancestors(node) if isinstance(outer, ast.stmt))
        if {statement.lineno, node.lineno} & file.site_lines:
            continue
        # CPython refuses `(a).b: int = 1`.
        if isinstance(statement, ast.AnnAssign) and node in ast.walk(statement.target):
            continue
        is_target = not isinstance(getattr(node, "ctx", ast.Load()), ast.Load)
        if is_target and not isinstance(file.parents[node], ast.Assign):
            continue
        yield file.start(node), file.start(node), "("
        yield file.end(node), file.end(node), ")"


def renamed_imports(file):
    """`import a` becomes `import a as a_`, unless more than plain uses may depend on the name."""
    if any(re.search(r"import \*|\b(exec|eval)\b", text) for text in [file.text, *file.others]):
        return
    nodes = list(ast.walk(file.tree))
    strings = " ".join(str(node.value) for node in nodes if isinstance(node, ast.Constant))
    reads = [n for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Load)]
    words = Counter(re.findall(r"(?<![.\w])\w+", file.text))
    for statement in nodes:
        is_import = isinstance(statement, (ast.Import, ast.ImportFrom))
        if not is_import or getattr(statement, "module", "") == "__future__":
            continue
        for item in statement.names:
            name = item.name
            uses = [read for read in reads if read.id == name]
            is_plain = name.isidentifier() and not item.asname and not keyword.iskeyword(name)
            if not is_plain or words[name] != len(uses) + 1:
                continue
            if re.search(rf"\b{name}\b", strings) or is_taken_elsewhere(file, name):
                continue
            yield file.end(item), file.end(item), f" as {name}_"
            for use in uses:
                yield file.end(use), file.end(use), "_"


def is_taken_elsewhere(file, name):
    pattern = rf"[.\"']{name}\b|from .* import .*\b{name}\b"
    return any(re.search(pattern, other) for other in file.others)


WAYS = (wrapped, commented, annotated, parenthesised, renamed_imports)


def apply(file, edits):
    lines = list(file.lines)
    for (line, start), (_, end), text in sorted(edits, reverse=True):
        lines[line - 1] = lines[line - 1][:start] + text + lines[line - 1][end:]
    result = "".join(lines)
    ast.parse(result)
    return result


def respell(texts, site_lines):
    """For each way, the texts by path. A file that CPython cannot parse stays as it is."""
    results = {way.__name__: dict(texts) for way in WAYS}
    for path, text in texts.items():
        try:
            file = File(text, site_lines.get(path, ()), texts.values())
        except SyntaxError:
            continue
        for way in WAYS:
            results[way.__name__][path] = apply(file, way(file))
    return results
