import os

ROOT = os.path.dirname(os.path.dirname(os.path.realpath(__file__)))


def describe(__name: str, rows):
    lines = []
    for row in rows:
        if row:
            lines.append(row.strip())
    return "%s: %d rows in %s" % (__name, len(lines), ROOT)


def complain(problem):
    return "cannot go on: %s" % problem
