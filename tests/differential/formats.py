"""Answers the cases of harness.rs with Python's own format strings."""

import json
import re
import string
import sys


class Object(dict):
    """Data cannot tell an object from a dict, so a dot finds a key too."""

    def __getattr__(self, name):
        return self[name]


def fill(case):
    text, data = case["template"], case["data"]
    if "python-format" in case["engine"]:
        return text.format(data["0"], data["1"], **data)
    if "python-percent" in case["engine"]:
        return text % data
    template = string.Template(text)
    return template.substitute(data) if case["options"]["strict"] else template.safe_substitute(data)


def answer(case):
    try:
        text = fill(case)
    except ValueError as error:
        return "refused", repr(error)
    except Exception as error:
        return "failed", repr(error)
    # We print a stand-in for a memory address, and our texts hold no half of a surrogate pair.
    if re.search(" at 0x|[\ud800-\udfff]", text):
        return "crashed", ""
    return "printed", text


assert sys.version_info >= (3, 11), sys.version
for line in sys.stdin.buffer:
    verdict, text = answer(json.loads(line, object_hook=Object))
    print(json.dumps({"verdict": verdict, "text": text}))
