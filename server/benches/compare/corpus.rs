//! Generates projects of prompts: mostly prose, with seven tags in each kilobyte.

use std::fs;
use std::path::{Path, PathBuf};

use fastrand::Rng;
use serde_json::json;
use tempfile::TempDir;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Syntax {
    Jinja,
    Dotprompt,
    Handlebars,
    Go,
}

/// A folder of prompts with no mistakes. It declares their context to every tool.
pub(crate) struct Project {
    folder: TempDir,
    syntax: Syntax,
}

/// The variable that each kilobyte prints first. The benchmark types into it.
pub(crate) const VARIABLE: &str = "request";

const PROSE: &str = "read the code before you change it and keep each answer short so that a busy \
    reader can tell which file holds a fault what was tried why it failed when tests pass say \
    nothing more than needed ask if two ways seem equally good prefer plain words over jargon";
const SECTION_BYTES: usize = 1024;

impl Syntax {
    pub(crate) const ALL: [Syntax; 4] =
        [Syntax::Jinja, Syntax::Dotprompt, Syntax::Handlebars, Syntax::Go];

    pub(crate) fn name(self) -> &'static str {
        match self {
            Syntax::Jinja => "jinja",
            Syntax::Dotprompt => "dotprompt",
            Syntax::Handlebars => "handlebars",
            Syntax::Go => "go",
        }
    }

    fn extension(self) -> &'static str {
        match self {
            Syntax::Jinja => "j2",
            Syntax::Dotprompt => "prompt",
            Syntax::Handlebars => "hbs",
            Syntax::Go => "tmpl",
        }
    }

    /// Each `…` is filled with prose.
    fn section(self) -> &'static str {
        match self {
            Syntax::Jinja => {
                "…\n{{ request }}\n… {{ user.name }}\n{% if user.admin %}\n…\n{% endif %}\n…\n\
                 {% for doc in documents %}\n- {{ doc.title }}: …\n{% endfor %}\n\n"
            }
            Syntax::Dotprompt | Syntax::Handlebars => {
                "…\n{{request}}\n… {{user.name}}\n{{#if user.admin}}\n…\n{{/if}}\n…\n\
                 {{#each documents}}\n- {{this.title}}: …\n{{/each}}\n\n"
            }
            Syntax::Go => {
                "…\n{{.request}}\n… {{.user.name}}\n{{if .user.admin}}\n…\n{{end}}\n…\n\
                 {{range .documents}}\n- {{.title}}: …\n{{end}}\n\n"
            }
        }
    }

    fn front_matter(self) -> &'static str {
        match self {
            Syntax::Dotprompt => {
                "---\nmodel: googleai/gemini-2.5-flash\ninput:\n  schema:\n    request: string\n    \
                 user(object):\n      name: string\n      admin: boolean\n    \
                 documents(array):\n      title: string\n---\n"
            }
            _ => "",
        }
    }
}

impl Project {
    pub(crate) fn empty(syntax: Syntax) -> Project {
        Project { folder: TempDir::new().unwrap(), syntax }
    }

    pub(crate) fn generate(syntax: Syntax, files: usize, kilobytes: usize) -> Project {
        let project = Project::empty(syntax);
        let mut rng = Rng::with_seed(1);
        for index in 0..files {
            project.write(project.prompt(index), &prompt(syntax, kilobytes, &mut rng));
        }
        if syntax != Syntax::Dotprompt {
            project.declare_context();
        }
        if syntax == Syntax::Jinja {
            project.declare_context_to_jinja_plus();
        }
        project
    }

    /// One Dotprompt file whose helper the last source file registers, so that its check rests on
    /// a search of them all.
    pub(crate) fn beside_source_files(count: usize) -> Project {
        let project = Project::generate(Syntax::Dotprompt, 1, 4);
        project.append(&project.prompt(0), "{{shout user.name}}\n");
        project.write("package.json", "{}");
        let function = |at| format!("export function step{at}(a: number) {{ return a + {at}; }}\n");
        let code: String = (0..40).map(function).collect();
        (0..count).for_each(|index| project.write(project.source_file(index), &code));
        project.append(&project.source_file(count - 1), "ai.defineHelper('shout', shout);\n");
        project
    }

    /// Jinja prompts that all include the first, which reads a name that only they give it.
    pub(crate) fn with_callers(count: usize) -> Project {
        let project = Project::generate(Syntax::Jinja, count + 1, 4);
        project.append(&project.prompt(0), "{{ topic }}\n");
        let call = "{% set topic = 'tests' %}{% include 'task-00000.j2' %}\n";
        (1..=count).for_each(|index| project.append(&project.prompt(index), call));
        project
    }

    pub(crate) fn source_file(&self, index: usize) -> PathBuf {
        self.root().join(format!("src/part-{}/file-{index}.ts", index / 20))
    }

    pub(crate) fn append(&self, path: &Path, text: &str) {
        self.write(path, &(fs::read_to_string(path).unwrap() + text));
    }

    pub(crate) fn root(&self) -> &Path {
        self.folder.path()
    }

    pub(crate) fn prompt(&self, index: usize) -> PathBuf {
        self.root().join(format!("prompts/task-{index:05}.{}", self.syntax.extension()))
    }

    pub(crate) fn write(&self, path: impl AsRef<Path>, text: &str) {
        let path = self.root().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    fn declare_context(&self) {
        let string = json!({"type": "string"});
        let schema = json!({"properties": {
            "request": string,
            "user": {"properties": {"name": string, "admin": {"type": "boolean"}}},
            "documents": {"type": "array", "items": {"properties": {"title": string}}},
        }});
        self.write("context.json", &schema.to_string());
        let (extension, name) = (self.syntax.extension(), self.syntax.name());
        let entry = format!("files = ['prompts/*.{extension}']\nsyntax = '{name}'");
        self.write(
            "prompt-lsp.toml",
            &format!("[[templates]]\n{entry}\nschema = 'context.json'\n"),
        );
    }

    fn declare_context_to_jinja_plus(&self) {
        self.write("jinja.toml", "templates = ['prompts']\nhints = ['hints']\n");
        for name in [VARIABLE, "user", "documents"] {
            let hint = format!("---\nname: {name}\ncategory: context_variable\n---\nA variable.\n");
            self.write(format!("hints/{name}.hints.md"), &hint);
        }
    }
}

pub(crate) fn prompt(syntax: Syntax, kilobytes: usize, rng: &mut Rng) -> String {
    let words: Vec<&str> = PROSE.split(' ').collect();
    let section = syntax.section();
    let gap_bytes = (SECTION_BYTES - section.len()) / section.matches('…').count();
    let mut text = syntax.front_matter().to_owned();
    for (index, piece) in section.repeat(kilobytes).split('…').enumerate() {
        let end = text.len() + gap_bytes;
        while index > 0 && text.len() < end {
            text.push_str(rng.choice(&words).unwrap());
            text.push_str(if rng.u8(..14) == 0 { ".\n" } else { " " });
        }
        text.push_str(piece);
    }
    text
}
