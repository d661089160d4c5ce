"""Answers the cases of harness.rs with Jinja2."""

import json
import re
import sys
import warnings

import jinja2

EXTENSIONS = {"do": "jinja2.ext.do", "loop-controls": "jinja2.ext.loopcontrols"}


def values_of_keys(data):
    inner = data.values() if isinstance(data, dict) else data if isinstance(data, list) else []
    for value in inner:
        if isinstance(data, dict):
            yield value
        yield from values_of_keys(value)


class Context(jinja2.runtime.Context):
    """Data cannot hold code, so a key stands for a method that gives the key's value."""

    def call(self, callee, /, *positional, **named):
        if any(callee is result for result in self.environment.results):
            return callee
        return super().call(callee, *positional, **named)


class Environment(jinja2.Environment):
    context_class = Context

    def __init__(self, data, **options):
        super().__init__(**options)
        self.results = list(values_of_keys(data))


def environment(case):
    is_on = case["options"].get
    return Environment(
        case["data"],
        loader=jinja2.DictLoader({f"{name}.txt": text for name, text in case["partials"].items()}),
        trim_blocks=is_on("trim-blocks"),
        lstrip_blocks=is_on("lstrip-blocks"),
        keep_trailing_newline=is_on("keep-trailing-newline"),
        autoescape=is_on("escape"),
        undefined=jinja2.StrictUndefined if is_on("strict") else jinja2.Undefined,
        extensions=[path for option, path in EXTENSIONS.items() if is_on(option)],
    )


def answer(case):
    try:
        template = environment(case).from_string(case["template"])
    except (jinja2.TemplateSyntaxError, SyntaxError) as error:
        # Which filters exist is no matter of syntax.
        return "failed" if re.match("No (filter|test) named", str(error)) else "refused", str(error)
    except Exception as error:
        # Jinja2 works out constant expressions while it compiles.
        return "failed", repr(error)
    try:
        text = template.render(case["data"])
    except Exception as error:
        return "failed", repr(error)
    # We print a stand-in for a memory address.
    return "crashed" if re.search("(?i) at 0x", text) else "printed", text


assert jinja2.__version__ == "3.1.6", jinja2.__version__
warnings.simplefilter("ignore")
for line in sys.stdin.buffer:
    verdict, text = answer(json.loads(line))
    print(json.dumps({"verdict": verdict, "text": text}))
