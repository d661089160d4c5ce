from pathlib import Path

from jinja2 import Environment, FileSystemLoader

env = Environment(loader=FileSystemLoader(Path(__file__).parent / "prompts"))


def load_prompt(name, **values):
    return env.get_template(f"{name}.j2").render(**values)


def answer_prompt(question: str, articles: list[str]) -> str:
    return load_prompt("answer", question=question, articles=articles)
