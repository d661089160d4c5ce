//! The projects that each target fuzzes.

use crate::generate;
use crate::input::Layout;
use crate::seeds::{Seeds, cases, files, generated, literals, tags};
use crate::strings::{HOLDERS, Holder};

/// Has the names that generated templates read.
const DATA: &str = r#"{"a": {"a": [1, "é"], "b": null, "s": "x"}, "b": true, "t": false, "n": 2, "f": -0.5,
    "s": "é日本😀 <a b>\r\n\tß", "xs": [0, "a", null, [2.5], {"a": 1}], "o": {"n": 18446744073709551615,
    "a": -9223372036854775808, "f": 1e300, "s": "", "xs": [], "a b": {}}, "words": ["b", "A", "C d"],
    "prose": "A well-known fact--or so.\n\nWrap it.", "sizes": [3, 1.5, -2], "docs": [{"t": "b", "n": 2}, {"t": "A"}]}"#;
const HANDLEBARS: &str =
    "{{a}}{{a.p}}{{#each b}}{{p}}{{@key}}{{/each}}{{#with c}}{{d.e}}{{/with}}{{xs.[0].a}}";
const GO: &str = "{{.A}}{{.Next.Next.X}}{{range .List}}{{.Name}}{{end}}{{.Hello 1}}{{.Item.Title}}";
const JINJA: &str = "{{ a.p }}{% for x in b %}{{ x.p }}{% endfor %}{{ d.next.item }}{{ c(1) }}";

pub fn handlebars() -> Vec<Layout> {
    let partial =
        "{{#each xs as |x|}}\n  {{x}}{{../s}}\n{{/each}}{{#if b}}{{> @partial-block}}{{/if}}";
    let seeds = [
        cases("handlebars"),
        generated(|rng| generate::handlebars::template(rng, &["first"], &["own"])),
    ]
    .concat();
    let crates = literals("server/engines/src/handlebars/rust/tests.rs", "{{");
    let options = "options = { strict = true, escape = true }";
    vec![
        template("syntax = 'handlebars'", partial, seeds.clone()),
        template("syntax = 'handlebars-rust'", partial, [seeds, crates].concat()),
        template(&format!("syntax = 'handlebars'\n{options}"), partial, files(".hbs")),
        template(&format!("syntax = 'handlebars-rust'\n{options}"), partial, Vec::new()),
        hosted("host = 'loop-handlebars'", cases("loop-handlebars")),
    ]
}

pub fn go() -> Vec<Layout> {
    let partial = r#"{{define "inner"}}{{.}}{{end}}{{range $i, $x := .xs}}{{$i}}{{$x}}{{end}}"#;
    let seeds = [cases("go"), generated(|rng| generate::go::template(rng, &["own"]))].concat();
    let tests =
        [literals("tests/features/go.rs", "{{"), tags(|rng| generate::go::template(rng, &[]))]
            .concat();
    vec![
        template("syntax = 'go'", partial, seeds),
        template("syntax = 'go'\noptions = { strict = true }", partial, tests),
        hosted(
            "host = 'loop-go'",
            [cases("loop-go"), generated(generate::loop_go::template)].concat(),
        ),
    ]
}

pub fn jinja() -> Vec<Layout> {
    let partial = "{% macro m(x, y=1) %}{{ x }}{% endmacro %}{% block b %}{{ s }}{% endblock %}";
    let seeds = generated(|rng| generate::jinja::template(rng, &["first"]));
    let tests = [
        tags(|rng| generate::jinja::template(rng, &["first"])),
        literals("tests/features/jinja.rs", "{"),
        literals("server/engines/src/jinja/render/tests.rs", "{"),
    ];
    let options = "options = { strict = true, escape = true, trim-blocks = true, \
        lstrip-blocks = true, keep-trailing-newline = true, do = true, loop-controls = true }";
    vec![
        template("syntax = 'jinja'", partial, [cases("jinja"), seeds].concat()),
        template(&format!("syntax = 'jinja'\n{options}"), partial, tests.concat()),
    ]
}

pub fn dialects() -> Vec<Layout> {
    let nunjucks = generated(|rng| generate::nunjucks::template(rng, &["first"]));
    let jinja = generated(|rng| generate::jinja::template(rng, &["first"]));
    let mustache = generated(|rng| generate::mustache::template(rng, &["first"]));
    let (block, section) = ("{% block b %}{{ s }}{% endblock %}", "{{#xs}}\n  {{.}}\n{{/xs}}");
    let fields = |engine| template(engine, "", generated(generate::formats::braces));
    vec![
        template("syntax = 'nunjucks'", block, [nunjucks, jinja.clone()].concat()),
        template("syntax = 'minijinja'", block, jinja.clone()),
        template("host = 'chat-template'", block, jinja),
        template("syntax = 'mustache'", section, mustache.clone()),
        template("syntax = 'mustache'\noptions.runtime = 'chevron'", section, mustache),
        fields("syntax = 'google-adk'"),
        fields("syntax = 'llama-index'"),
        fields("syntax = 'langchain-js'"),
    ]
}

pub fn plain() -> Vec<Layout> {
    let plain = |options: &str| {
        let engine = format!("syntax = 'plain'\noptions = {{ {options} }}");
        template(&engine, "", generated(generate::plain::template))
    };
    let python = |engine, seeds| template(&format!("syntax = {engine}"), "", seeds);
    let cueloop = |template| Layout {
        template,
        fuzzed: texts(&[
            (template, "{{TASK_ID}}"),
            (".cueloop/prompts/code_review.md", "{{PROJECT_TYPE_GUIDANCE}}\n## A\n{{TASK_ID}}"),
            (".cueloop/config.jsonc", r#"{"version": 2, "agent": {"runner": "claude"}} // a"#),
        ]),
        fixed: Vec::new(),
        seeds: [first_texts(cases("cueloop")), generated(generate::cueloop::template)].concat(),
    };
    vec![
        plain(""),
        plain("spaces = true, strict = true"),
        plain("delimiters = '${ }'"),
        plain("delimiters = '{ }'"),
        plain("delimiters = '{ }', strict = true"),
        cueloop(".cueloop/prompts/worker.md"),
        cueloop(".cueloop/prompts/worker_phase3.md"),
        cueloop(".cueloop/prompts/task_builder.md"),
        plain("delimiters = '${ }', strict = true"),
        python("'python-format'", generated(generate::formats::braces)),
        python("'python-percent'", generated(generate::formats::percent)),
        python("'python-template'", generated(generate::formats::dollar)),
        python("'python-template'\noptions.strict = true", generated(generate::formats::dollar)),
    ]
}

pub fn dotprompt() -> Vec<Layout> {
    let seeds = [
        files(".prompt"),
        generated(|rng| generate::dotprompt::file(rng, &["first"])),
        literals("tests/features/dotprompt.rs", "---"),
    ];
    let layout = |fixed| Layout {
        template: "prompts/main.prompt",
        fuzzed: texts(&[
            ("prompts/main.prompt", "{{role 'user'}}{{> first}}{{own a}}"),
            ("prompts/_first.prompt", "{{role \"model\"}}{{json o indent=2}}{{history}}"),
            ("index.ts", "ai.defineHelper('own', f); new Dotprompt({ partials: { a: 'b' } })"),
        ]),
        fixed: texts(fixed),
        seeds: seeds.concat(),
    };
    let config = entry("prompts/*.prompt", "host = 'dotprompt'\nsamples = ['data.json']");
    let configured = [("prompt-lsp.toml", &*config), ("data.json", DATA)];
    vec![layout(&[("package.json", "{}")]), layout(&configured)]
}

pub fn data() -> Vec<Layout> {
    let schemas = literals("server/project/src/context/schema/tests.rs", ": ");
    let mut projects = literals("tests/features/loop_go.rs", ":\n");
    for seed in &mut projects {
        let keys = seed[0].split("//- ").next().unwrap();
        seed[0] = format!("repo: {{}}\nsources: [{{type: github}}]\n{keys}");
    }
    let samples = [
        literals("server/base/src/data/tests.rs", ":"),
        files("sample.json"),
        vec![vec![DATA.to_owned()]],
    ]
    .concat();
    let configs = [files("prompt-lsp.toml"), literals("tests/features/config.rs", " = ")].concat();
    let records = literals("tests/features/loop_records.rs", "{\"");
    let program = |language: &str, mark, ending| {
        [literals(&format!("tests/features/program_{language}.rs"), mark), files(ending)].concat()
    };
    let mut go = program("go", "type ", ".go");
    for seed in go.iter_mut().filter(|it| !it[0].contains("package ")) {
        seed[0].insert_str(0, "package app\n");
    }
    let hbs = |keys: &str, files: &[_], seeds| {
        reader(&format!("syntax = 'handlebars'\n{keys}"), files, HANDLEBARS, seeds)
    };
    let other_schema = ("other.json", r#"{"$defs": {"a": {"$ref": "schema.json"}}}"#);
    vec![
        Layout {
            template: "main.hbs",
            fuzzed: texts(&[("prompt-lsp.toml", ""), ("main.hbs", HANDLEBARS)]),
            fixed: texts(&[("context.schema.json", "{}"), ("prompts/a.hbs", "{{a}}")]),
            seeds: configs,
        },
        hbs("schema = 'schema.json'", &[("schema.json", "{}"), other_schema], files("schema.json")),
        hbs("schema = 'schema.yaml'", &[("schema.yaml", "{}")], schemas),
        hbs("samples = ['data.json']", &[("data.json", DATA)], samples.clone()),
        hbs("samples = ['data.yaml']", &[("data.yaml", "a: 1")], samples),
        Layout {
            template: "prompts/ci.md",
            fuzzed: texts(&[("loop.yaml", ""), ("prompts/ci.md", GO)]),
            fixed: Vec::new(),
            seeds: [files("loop.yaml"), projects].concat(),
        },
        Layout {
            template: "a.hbs",
            fuzzed: texts(&[
                ("a.loop.json", r#"{"slug": "a", "name": "A"}"#),
                ("b.loop.json", r#"{"slug": "b", "name": "B", "conditions": {"type": "task"}}"#),
                ("issue.json", r#"{"issue": {"type": "task"}, "labels": [{"name": "a"}]}"#),
            ]),
            fixed: texts(&[
                ("prompt-lsp.toml", &entry("*.hbs", "host = 'loop-handlebars'")),
                ("a.hbs", "{{issue.title}}"),
                ("b.hbs", "b"),
            ]),
            seeds: [records, literals("tests/cli/loop_records.rs", "\"slug\"")].concat(),
        },
        reader(
            "syntax = 'go'\ncontext = 'data.go#Data'",
            &[("data.go", ""), ("more.go", "package app\ntype More struct{ *Data }")],
            GO,
            go,
        ),
        reader(
            "syntax = 'handlebars-rust'\ncontext = 'src/lib.rs#C'",
            &[("src/lib.rs", ""), ("src/a.rs", "pub use crate::*; pub type A<T> = Vec<T>;")],
            HANDLEBARS,
            program("rust", "struct ", "lib.rs"),
        ),
        hbs(
            "context = 'data.ts#Data'",
            &[("data.ts", ""), ("a.ts", "export * from './data'; export type A<T> = T[]")],
            program("typescript", "Data", ".ts"),
        ),
        reader(
            "syntax = 'jinja'\ncontext = 'app/c.py#C'",
            &[("app/c.py", ""), ("app/a.py", "from .c import *\nclass A(C): a: 'A'")],
            JINJA,
            program("python", "class ", ".py"),
        ),
    ]
}

pub fn strings() -> Vec<Layout> {
    let layout = |holder: &Holder| {
        let keys = "syntax = 'jinja'\nvariables = ['user_name']";
        let [before, after] = holder.around;
        let mut seeds = generated(|rng| holder.generate(rng).0.replace("{{", "{{ userName }}"));
        let marker = if before.contains("const") { "//" } else { "#" };
        let comment = format!("{marker} prompt-lsp: ignore unknown-variable\n");
        seeds.push(vec![format!("{comment}{before}\"{{{{ a }}}}\"{after}{comment}")]);
        Layout {
            template: holder.name,
            fuzzed: texts(&[(holder.name, "")]),
            fixed: texts(&[("prompt-lsp.toml", &entry(&format!("{}#**", holder.name), keys))]),
            seeds,
        }
    };
    HOLDERS.map(layout).into()
}

pub fn tracing() -> Vec<Layout> {
    let layout = |[main, other]: [&'static str; 2], manifest, (template, text)| {
        let ending = &main[main.rfind('.').unwrap_or(0)..];
        Layout {
            template,
            fuzzed: texts(&[(main, ""), (other, ""), (template, text)]),
            fixed: texts(&[manifest, ("prompts.yaml", "review:\n  user: Review {a} {{ b }}")]),
            seeds: files(ending),
        }
    };
    vec![
        layout(["app.py", "prompts.py"], ("pyproject.toml", ""), ("prompts/a.j2", JINJA)),
        layout(["app.ts", "prompts.js"], ("package.json", "{}"), ("prompts/a.hbs", HANDLEBARS)),
        layout(["main.go", "prompts.go"], ("go.mod", "module app"), ("prompts/a.tmpl", GO)),
        layout(
            ["src/main.rs", "src/prompts.rs"],
            ("Cargo.toml", "[package]\nname = 'app'"),
            ("prompts/a.hbs", HANDLEBARS),
        ),
    ]
}

/// A template with its data and a partial.
fn template(engine: &str, partial: &str, seeds: Seeds) -> Layout {
    let keys =
        format!("{engine}\nsamples = ['data.json']\npartials = ['parts']\nhelpers = ['own']");
    Layout {
        template: "main",
        fuzzed: texts(&[("main", ""), ("data.json", DATA), ("parts/first", partial)]),
        fixed: texts(&[("prompt-lsp.toml", &entry("main", &keys))]),
        seeds,
    }
}

/// A template whose host gives the context and the data.
fn hosted(host: &str, seeds: Seeds) -> Layout {
    Layout {
        template: "main",
        fuzzed: texts(&[("main", "")]),
        fixed: texts(&[("prompt-lsp.toml", &entry("main", host))]),
        seeds: first_texts(seeds),
    }
}

/// Files that give a template its context, and then that template.
fn reader(keys: &str, files: &[(&'static str, &str)], template: &str, seeds: Seeds) -> Layout {
    Layout {
        template: "main",
        fuzzed: texts(&[files, &[("main", template)]].concat()),
        fixed: texts(&[("prompt-lsp.toml", &entry("main", keys))]),
        seeds,
    }
}

fn entry(glob: &str, keys: &str) -> String {
    format!("[[templates]]\nfiles = ['{glob}']\n{keys}")
}

fn first_texts(seeds: Seeds) -> Seeds {
    seeds.into_iter().map(|texts| texts[..1].to_vec()).collect()
}

fn texts(files: &[(&'static str, &str)]) -> Vec<(&'static str, String)> {
    files.iter().map(|&(name, text)| (name, text.to_owned())).collect()
}
