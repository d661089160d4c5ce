"""Answers the cases of harness.rs with chevron, and with LangChain's `PromptTemplate`."""

import json
import re
import sys
import warnings

import chevron
from langchain_core.prompts import PromptTemplate


def compile_case(case):
    engine, text = case["engine"], case["template"]
    if "chevron" in engine:
        list(chevron.tokenizer.tokenize(text))
        return lambda data: chevron.render(text, data, partials_path=None, partials_dict=case["partials"])
    template_format = "mustache" if "mustache" in engine else "jinja2" if "jinja" in engine else "f-string"
    prompt = PromptTemplate.from_template(text, template_format=template_format)
    return lambda data: prompt.format(**data)


def answer(case):
    try:
        render = compile_case(case)
    except Exception as error:
        # Which filters exist is no matter of syntax.
        return "failed" if re.match("No (filter|test) named", str(error)) else "refused", repr(error)
    try:
        text = render(case["data"])
    except Exception as error:
        return "refused" if "Syntax" in repr(error) else "failed", repr(error)
    # We print a stand-in for a memory address, and our texts hold no half of a surrogate pair.
    return ("crashed", "") if re.search("(?i) at 0x|[\ud800-\udfff]", text) else ("printed", text)


warnings.simplefilter("ignore")
for line in sys.stdin.buffer:
    verdict, text = answer(json.loads(line))
    print(json.dumps({"verdict": verdict, "text": text}))
