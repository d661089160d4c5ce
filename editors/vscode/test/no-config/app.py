from jinja2 import Environment, FileSystemLoader

env = Environment(loader=FileSystemLoader("prompts"))

SUMMARY = "You are a careful editor. Shorten {text}."

REVIEW = "You are a strict reviewer. Judge {draft}."


def ask(values):
    answer = env.get_template("answer.j2").render(question="Why?")
    return answer, SUMMARY.format(text="this"), REVIEW.format(**values)
