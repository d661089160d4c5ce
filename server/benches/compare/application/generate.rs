//! Generates an application with no config. Its files have 8 KB each, half in Python and half in
//! TypeScript, and one in ten renders a prompt of its own through a wrapper.

use std::path::PathBuf;

use fastrand::Rng;

use crate::corpus::{Project, Syntax, prompt};

const FILE_BYTES: usize = 7600;
const FILES_PER_FOLDER: usize = 20;
const FILES_PER_PROMPT: usize = 10;
const WORDS: &str = "account batch cache draft entry folder grant history invoice job key ledger \
    message note order page quota record session ticket upload vendor window zone";

const PYTHON_WRAPPERS: &str = r#"from pathlib import Path

import yaml
from jinja2 import Environment, FileSystemLoader

ROOT = Path(__file__).parent.parent
ENVIRONMENT = Environment(loader=FileSystemLoader(ROOT / "prompts"))
CATALOGUE = yaml.safe_load((ROOT / "prompts" / "catalogue.yaml").read_text())


def render_prompt(name, values):
    return ENVIRONMENT.get_template(f"{name}.j2").render(**values)


def from_file(name, **values):
    return render_prompt(name, values).strip()


def from_string(template, **values):
    return template.format(**values)


def from_catalogue(key, **values):
    return CATALOGUE[key].format(**values)
"#;
const TYPESCRIPT_WRAPPERS: &str = r#"import { readFileSync } from "node:fs";
import Handlebars from "handlebars";

export function fromString(template: string, values: object): string {
  return Handlebars.compile(template, { noEscape: true })(values);
}

export function fromFile(name: string, values: object): string {
  return fromString(readFileSync(`prompts/${name}.hbs`, "utf8"), values);
}
"#;

/// In these, `«a»` and `«b»` stand for words, and `«n»` for a number.
const PYTHON_CODE: &str = r#"

class Store«n»:
    """Keeps each «a» under the name of its «b»."""

    def __init__(self, limit: int = 100) -> None:
        self.limit = limit
        self.by_«b»: dict[str, list[int]] = {}

    def add_«a»(self, name: str, size: int) -> bool:
        sizes = self.by_«b».setdefault(name, [])
        if sum(sizes) + size > self.limit:
            return False
        sizes.append(size)
        return True


def count_«a»_«n»(rows: list[dict], store: Store«n») -> dict[str, int]:
    # A row with no «b» is left out.
    totals = {}
    for row in rows:
        name = row.get("«b»")
        if name is not None and store.add_«a»(name, row["size"]):
            totals[name] = totals.get(name, 0) + 1
        else:
            print(f"skipped the «a» of {name}")
    return totals
"#;
const TYPESCRIPT_CODE: &str = r#"
/** Keeps each «a» under the name of its «b». */
export class Store«n» {
  private readonly «b»Sizes = new Map<string, number[]>();

  constructor(private readonly limit = 100) {}

  add(name: string, size: number): boolean {
    const sizes = this.«b»Sizes.get(name) ?? [];
    if (sizes.reduce((sum, it) => sum + it, size) > this.limit) {
      return false;
    }
    this.«b»Sizes.set(name, [...sizes, size]);
    return true;
  }
}

export function count«n»(rows: { «b»?: string; size: number }[], store: Store«n») {
  const totals: Record<string, number> = {};
  for (const row of rows) {
    if (row.«b» !== undefined && store.add(row.«b», row.size)) {
      totals[row.«b»] = (totals[row.«b»] ?? 0) + 1;
    } else {
      console.log(`skipped the «a» of ${row.«b»}`);
    }
  }
  return totals;
}
"#;

/// The text of a short prompt, where `«` and `»` stand for the delimiters.
const SHORT_PROMPT: &str =
    "You are a careful reviewer. Answer «request» for «user» from «documents».";

pub(super) fn application(files: usize) -> Project {
    let (project, mut rng) = (Project::empty(Syntax::Jinja), Rng::with_seed(1));
    let (words, mut catalogue) = (Vec::from_iter(WORDS.split(' ')), String::new());
    for index in 0..files {
        let filler = if is_python(index) { PYTHON_CODE } else { TYPESCRIPT_CODE };
        let mut code = String::new();
        while code.len() < FILE_BYTES {
            let [a, b] = [(); 2].map(|()| rng.choice(&words).unwrap());
            let number = code.len().to_string();
            code += &filler.replace("«a»", a).replace("«b»", b).replace("«n»", &number);
        }
        if index % FILES_PER_PROMPT == 0 {
            code = with_prompt(&project, index, &code, &mut catalogue, &mut rng);
        }
        project.write(source_file(&project, index), &code);
    }
    project.write("prompts/catalogue.yaml", &catalogue);
    project.write("app/prompting.py", PYTHON_WRAPPERS);
    project.write("web/prompting.ts", TYPESCRIPT_WRAPPERS);
    project.write("pyproject.toml", "[project]\nname = 'app'\n");
    project
}

/// The first one renders the first prompt.
pub(super) fn source_file(project: &Project, index: usize) -> PathBuf {
    let (top, extension) = if is_python(index) { ("app", "py") } else { ("web", "ts") };
    let folder = index / FILES_PER_FOLDER;
    project.root().join(format!("{top}/part_{folder}/file_{index}.{extension}"))
}

fn is_python(index: usize) -> bool {
    (index / FILES_PER_FOLDER).is_multiple_of(2)
}

/// Writes a prompt to a file, a string or the catalogue, and ends `code` with a call that renders it.
fn with_prompt(
    project: &Project,
    index: usize,
    code: &str,
    catalogue: &mut String,
    rng: &mut Rng,
) -> String {
    let name = format!("task-{index:05}");
    let short = |open, close| SHORT_PROMPT.replace('«', open).replace('»', close);
    let (wrapper, template) = match (is_python(index), index / FILES_PER_PROMPT % 3) {
        (true, 0) => {
            project.write(project.prompt(index), &prompt(Syntax::Jinja, 4, rng));
            ("from_file", name)
        }
        (true, 1) => ("from_string", short("{", "}")),
        (true, _) => {
            *catalogue += &format!("{name}: {}\n", short("{", "}"));
            ("from_catalogue", name)
        }
        (false, 0) => ("fromString", short("{{", "}}")),
        (false, _) => {
            project.write(format!("prompts/{name}.hbs"), &prompt(Syntax::Handlebars, 4, rng));
            ("fromFile", name)
        }
    };
    match is_python(index) {
        true => format!(
            "from app.prompting import {wrapper}\n{code}\n\ndef build_prompt(text, user, documents):\n    \
             return {wrapper}({template:?}, request=text, user=user, documents=documents)\n"
        ),
        false => format!(
            "import {{ {wrapper} }} from \"../prompting\";\n{code}\n\
             export function buildPrompt(text: string, user: unknown, documents: unknown) {{\n  \
             return {wrapper}({template:?}, {{ request: text, user, documents }});\n}}\n"
        ),
    }
}
