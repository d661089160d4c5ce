//! After any run of changes, a workspace answers as a new one with the same files does.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use base::source::{Location, Source};
use db::{Disk, MemoryDisk, Question, Snapshot, Workspace};
use fastrand::Rng;
use project::claims::{discover, templates_in};
use project::render::{Data, RenderFailure};

use crate::fixture::show;
use crate::memory::path;

/// Files that can take each other's place, and the texts that any of them can have.
struct Family {
    names: &'static [&'static str],
    texts: &'static [&'static str],
}

const GITIGNORE: Family =
    Family { names: &[".gitignore", "p/.gitignore"], texts: &["", "parts", "b.*\nsrc"] };

const HANDLEBARS: &[Family] = &[
    Family {
        names: &["prompt-lsp.toml", "p/prompt-lsp.toml"],
        texts: &[
            "[[templates]]\nfiles = ['**/*.hbs']\nsyntax = 'handlebars'\n\
             schema = 's.json'\npartials = ['p/parts']",
            "[[templates]]\nfiles = ['*.hbs', 'p/a.hbs']\nsyntax = 'handlebars'\n\
             samples = ['*.json', 'p/*.json']\npartials = ['.', './p/parts/']",
            "[[templates]]\nfiles = ['**/*.hbs']\nsyntax = 'plain'\nvariables = ['goal']",
            "[[templates",
        ],
    },
    Family {
        names: &["s.json", "t.json", "p/s.json"],
        texts: &[
            r#"{"properties": {"task": {"type": "string"}}}"#,
            r#"{"properties": {"goal": {"type": "object"}}}"#,
            r#"{"$ref": "t.json"}"#,
            r#"{"task": "Add"}"#,
        ],
    },
    Family {
        names: &["p/a.hbs", "p/parts/x.hbs", "p/b.hbs", "p/parts/y.hbs"],
        texts: &["{{task}}{{> x}}", "{{goal}}", "{{task}}{{> y goal}}", "{{#if task}}"],
    },
    GITIGNORE,
];

const JINJA: &[Family] = &[
    Family {
        names: &["prompt-lsp.toml"],
        texts: &[
            "[[templates]]\nfiles = ['p/**/*.j2']\nsyntax = 'jinja'\ncontext = 'src/c.py#Context'",
            "[[templates]]\nfiles = ['p/a.j2']\nsyntax = 'jinja'\ncontext = 'src/c.py#Context'",
        ],
    },
    Family {
        names: &["src/c.py", "src/d.py", "src/d/__init__.py"],
        texts: &[
            "from .d import Base\nclass Context(Base):\n    task: str\n",
            "class Base:\n    goal: str\nclass Context:\n    goal: int\n",
            "class Base:\n    other: str\nclass Context(Base):\n    task: int\n",
        ],
    },
    Family {
        names: &["p/a.j2", "p/b.j2", "p/parts/c.j2"],
        texts: &[
            "{{ task }}{% set n = 1 %}{% include 'b.j2' %}",
            "{{ goal }}{{ n }}",
            "{% extends 'parts/c.j2' %}{% block b %}{{ task }}{% endblock %}",
            "{{ task }}{% block b %}{% endblock %}",
        ],
    },
    GITIGNORE,
];

const PROGRAM: &[Family] = &[
    Family {
        names: &["prompt-lsp.toml"],
        texts: &[
            "",
            "discover = false\n[[templates]]\nfiles = ['prompts/a.j2']\nvariables = ['goal']",
            "exclude = ['other.py']\n[defaults]\nrequired = ['task']",
            "[[templates]]\nfiles = ['prompts/*']",
            "[[renderers]]\nfunction = 'engine.py#load'\ntemplate = 'prompts/{name}'\n\
             values = 'values'\nsyntax = 'jinja'",
        ],
    },
    Family {
        names: &["engine.py"],
        texts: &[
            "from jinja2 import Environment, FileSystemLoader\n\
             env = Environment(loader=FileSystemLoader('prompts'))\n\
             def load(name, **values):\n    return env.get_template(name).render(**values)\n",
            "\nimport jinja2\nenv = jinja2.Environment(loader=jinja2.FileSystemLoader('prompts'))\n\
             def load(name, **values):\n    return env.get_template(name).render(goal=2, **values)\n",
            "def load(name, **values):\n    return name\n",
        ],
    },
    Family {
        names: &["app.py", "other.py"],
        texts: &[
            "from engine import load\nload('a.j2', task='Add')\n",
            "from engine import load\n\nload('a.j2', goal=1)\nload('b.j2', task=[1])\n",
            "import jinja2\nPROMPT = 'You are a helpful assistant. Do {{ goal }}.'\n\
             jinja2.Template(PROMPT).render(task=1)\n",
            "from engine import load\nload('a.j2', task=",
        ],
    },
    Family {
        names: &["prompts/a.j2", "prompts/b.j2"],
        texts: &["{{ task }}{{ goal }}{% include 'b.j2' %}", "{{ goal }}", "{{ task }}"],
    },
    Family { names: &[".gitignore"], texts: &["", "app.py", "b.*"] },
];

const DOTPROMPT: &[Family] = &[
    Family {
        names: &["p/a.prompt", "p/_x.prompt", "p/b.prompt"],
        texts: &[
            "---\nmodel: m\ninput:\n  schema:\n    task: string\n---\n{{shout task}}{{> x}}",
            "{{goal}}",
            "---\nmodel: m\ninput:\n  schema: Task\n---\n{{task}}{{> x}}",
        ],
    },
    Family {
        names: &["src/a.ts", "src/b.ts", "node_modules/c.ts"],
        texts: &[
            "ai.defineHelper('shout', f);",
            "\nai.defineHelper('shout', f); ai.definePartial('x', '');",
            "ai.defineSchema('Task', s);",
            "let a = 1;",
        ],
    },
    Family { names: &["package.json", "src/package.json"], texts: &["{}"] },
    GITIGNORE,
];

const LOOP: &[Family] = &[
    Family {
        names: &["loop.yaml", "p/loop.yaml"],
        texts: &[
            "repo:\n  url: https://example.com/a\nsources:\n  - type: github\n\
             prompts:\n  ci: p/a.md\npr:\n  title: '{{ .Item.Titel }}'\n",
            "repo:\n  url: https://example.com/a\nsources:\n  - type: github\n\n\
             pr:\n  title: '{{ .Item.Titel }}'\n  body: b.md\n",
            "other: 1",
        ],
    },
    Family {
        names: &["p/a.md", "p/b.md", "b.md", ".cueloop/prompts/worker.md"],
        texts: &["{{ .Item.Title }}", "{{ .Nothing }}", "{{TASK_ID}} {{config.agent.model}}"],
    },
    Family {
        names: &[".cueloop/config.jsonc"],
        texts: &[r#"{"version": 2, "agent": {"model": "m"}}"#, "{"],
    },
    GITIGNORE,
];

#[test]
fn handlebars_with_schemas_and_partials() {
    check(HANDLEBARS);
}

#[test]
fn jinja_with_types_from_source() {
    check(JINJA);
}

#[test]
fn jinja_with_a_program_that_renders() {
    check(PROGRAM);
}

#[test]
fn dotprompt_with_registered_names() {
    check(DOTPROMPT);
}

#[test]
fn hosts_with_files_of_their_own() {
    check(LOOP);
}

fn check(families: &[Family]) {
    let files = Vec::from_iter(families.iter().flat_map(|it| it.names).map(path));
    let mut has_findings = false;
    for seed in 0..5 {
        let (mut random, mut editor) = (Rng::with_seed(seed), Editor::new(families));
        for _ in 0..40 {
            let earlier = editor.workspace.snapshot();
            // Several changes may come between two questions.
            (0..random.usize(1..4)).for_each(|_| editor.change(families, &mut random));
            let file = random.choice(&files).unwrap();
            // A slow request on an old snapshot and a trial edit both write to the same cache.
            let trial = || [Source::new(file, "{{trial}}")];
            match random.u8(..6) {
                0 => drop(answers(&earlier, file)),
                1 => drop(answers(&editor.workspace.snapshot().with_buffers(trial()), file)),
                _ => {}
            }
            let fresh = answers(&editor.fresh(), file);
            let cached = answers(&editor.workspace.snapshot(), file);
            assert_eq!(cached, fresh, "seed {seed}, about {file:?}, after {:#?}", editor.log);
            has_findings |= fresh[1].contains("unknown-");
        }
    }
    assert!(has_findings, "no run had a template with a context");
}

/// What a check finds everywhere, and what the editor features say about `file`.
fn answers(snapshot: &Snapshot, file: &Path) -> Vec<String> {
    let found = discover(snapshot, &path(""));
    let mut answers = vec![format!("{found:?}"), show(&project::check(snapshot, &found))];
    answers.push(show(&project::check(snapshot, &[file.to_owned()])));
    for template in templates_in(snapshot, file) {
        answers.push(match project::preview(snapshot, &template, Data::DefaultSample) {
            Ok(rendered) => rendered.text().to_string(),
            Err(RenderFailure::Template(error)) => error.message,
            Err(RenderFailure::BadInput(findings)) => show(&findings),
            Err(other) => format!("{other:?}"),
        });
    }
    let name = snapshot.source(file).ok().and_then(|it| Some(it.text().find("{{")? + 4));
    if let Some(offset) = name {
        let place = |it: &Location| format!("{it:?} {}", it.source.text());
        answers.extend(ide::complete(snapshot, file, offset).into_iter().map(|it| it.text));
        answers.extend(ide::definitions(snapshot, file, offset).iter().flatten().map(place));
        answers.extend(ide::references(snapshot, file, offset, true).iter().flatten().map(place));
    }
    answers
}

/// A user's editor, and a watcher that tells the workspace of no more than has changed.
struct Editor {
    disk: Arc<MemoryDisk>,
    workspace: Workspace,
    buffers: BTreeMap<PathBuf, &'static str>,
    log: Vec<String>,
}

impl Editor {
    fn new(families: &[Family]) -> Editor {
        let first = families.iter().map(|it| (it.names[0], it.texts[0]));
        let disk = Arc::new(MemoryDisk::new(first.map(|(name, text)| (path(name), text)), []));
        let workspace = Workspace::new(disk.clone());
        Editor { disk, workspace, buffers: BTreeMap::new(), log: Vec::new() }
    }

    fn fresh(&self) -> Snapshot {
        let buffers = self.buffers.iter().map(|(path, text)| Source::new(path, *text));
        Workspace::new(self.disk.clone()).snapshot().with_buffers(buffers)
    }

    fn change(&mut self, families: &[Family], random: &mut Rng) {
        let family = random.choice(families).unwrap();
        let [file, other] = [(); 2].map(|()| path(random.choice(family.names).unwrap()));
        let text = *random.choice(family.texts).unwrap();
        let action = match random.u8(..10) {
            0..3 => {
                self.on_disk(&file, |disk| disk.write(&file, text));
                format!("write {text:?} to")
            }
            3 => {
                self.on_disk(&file, |disk| disk.remove(&file));
                "delete".to_owned()
            }
            4 => {
                if let Some(text) = self.on_disk(&other, |disk| disk.remove(&other)) {
                    self.on_disk(&file, |disk| disk.write(&file, text));
                }
                format!("move {other:?} to")
            }
            5..8 => {
                self.buffers.insert(file.clone(), text);
                self.workspace.set_buffer(Source::new(&file, text));
                format!("type {text:?} in")
            }
            _ => {
                self.buffers.remove(&file);
                self.workspace.close_buffer(&file);
                "close".to_owned()
            }
        };
        self.log.push(format!("{action} {file:?}"));
    }

    fn on_disk<T>(&mut self, file: &Path, change: impl FnOnce(&MemoryDisk) -> T) -> T {
        let questions = || file.ancestors().flat_map(|path| Question::ALL.map(|it| (it, path)));
        let ask = |(question, path)| match question {
            Question::Read => format!("{:?}", self.disk.read(path)),
            Question::Kind => format!("{:?}", self.disk.kind(path)),
            Question::List => format!("{:?}", self.disk.list(path)),
        };
        let before = Vec::from_iter(questions().map(ask));
        let result = change(&self.disk);
        let changed = questions().zip(before).filter(|(asked, old)| ask(*asked) != *old);
        self.workspace.disk_changed(changed.map(|(asked, _)| asked));
        result
    }
}
