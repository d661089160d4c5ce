"""Reads one file a line, in the language of the named file, and writes the text of its string `K`."""

import ast
import json
import sys
import tomllib
import warnings


def python(file):
    [statement] = ast.parse(file).body
    if not isinstance(statement.value, (ast.Constant, ast.JoinedStr)):
        return None
    value = eval(compile(ast.Expression(statement.value), "a.py", "eval"), {})
    return value.decode(errors="replace") if isinstance(value, bytes) else value


READERS = {
    "a.py": python,
    "a.toml": lambda file: tomllib.loads(file)["K"],
    "a.json": lambda file: json.loads(file)["K"],
}

warnings.simplefilter("ignore")
for line in sys.stdin.buffer:
    try:
        text = READERS[sys.argv[1]](json.loads(line))
    except (SyntaxError, ValueError, NameError, TypeError):
        text = None
    print(json.dumps(text))
