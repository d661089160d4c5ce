//! A value is renamed in its templates, calls, samples and schema, or else nowhere.

use base::source::{Edit, Location};
use expect_test::expect;

use crate::fixture::{Fixture, changed_lines};

/// The changed lines, or the reason for the refusal.
fn renamed(workspace: &str, name: &str) -> String {
    let Fixture { snapshot, path, offset } = Fixture::new(workspace);
    let rename = match ide::rename(&snapshot, &path, offset, name, &[]).expect("a name") {
        Ok(rename) => rename,
        Err(reason) => return reason + "\n",
    };
    let edit = |place: &Location| Edit { span: place.span, text: rename.text_at(place) };
    let files = rename.places.chunk_by(|a, b| a.path() == b.path());
    files.map(|it| changed_lines(&it[0].source, &Vec::from_iter(it.iter().map(edit)))).collect()
}

fn jinja(template: &str, code: &str) -> String {
    format!(
        "//- prompts/a.j2\n{template}\n//- prompts/b.j2\nB {{{{ task }}}}\n//- prompts/part.j2\nPart {{{{ task }}}}\n\
         //- requirements.txt\n//- app.py\nfrom jinja2 import Environment, FileSystemLoader\n\
         env = Environment(loader=FileSystemLoader('prompts'))\n\
         a, b = env.get_template('a.j2'), env.get_template('b.j2')\n{code}\n"
    )
}

#[test]
fn a_rename_reaches_partials_and_calls_and_leaves_namesakes() {
    let template = "{{ $0task }}{% include 'part.j2' %}";
    let code = "a.render(task=task)\na.render({'task': 1})\nb.render(task=2)";
    let from_template = renamed(&jinja(template, code), "goal");
    expect![[r#"
        app.py: a.render(goal=task)
        app.py: a.render({'goal': 1})
        a.j2: {{ goal }}{% include 'part.j2' %}
        part.j2: Part {{ goal }}
    "#]]
    .assert_eq(&from_template);
    let from_call = jinja(&template.replace("$0", ""), &code.replace("(task=task", "($0task=task"));
    assert_eq!(renamed(&from_call, "goal"), from_template);
}

#[test]
fn a_shared_key_ties_templates_together() {
    let code = "values = {'task': 1}\na.render(task=0)\na.render(values)\nb.render(values)";
    expect![[r#"
        app.py: values = {'goal': 1}
        app.py: a.render(goal=0)
        a.j2: {{ goal }}
        b.j2: B {{ goal }}
    "#]]
    .assert_eq(&renamed(&jinja("{{ $0task }}", code), "goal"));
}

#[test]
fn a_nested_key_in_the_call_is_renamed() {
    let workspace = jinja("{{ user.$0name }} {{ name }}", "a.render(user={'name': 1}, name=2)");
    expect![[r#"
        app.py: a.render(user={'nick': 1}, name=2)
        a.j2: {{ user.nick }} {{ name }}
    "#]]
    .assert_eq(&renamed(&workspace, "nick"));
}

#[test]
fn each_language_keeps_its_way_to_spell_a_key() {
    let workspaces = [
        "//- package.json\n{}\n//- app.js\nimport Handlebars from 'handlebars';\n\
         const prompt = Handlebars.compile('You are a helpful assistant. Do {{{$0task}}}.');\n\
         export const run = (task) => prompt({ task });\nexport const other = prompt({ 'task': 1 });",
        "//- package.json\n{}\n//- app.ts\nconst PROMPT = 'You are a helpful assistant. Do {{$0task}} for {{user}}.';\n\
         export const run = (task: string) => PROMPT.replace(/\\{\\{task\\}\\}/g, () => task).replace('{{user}}', 'Ada');",
        "//- requirements.txt\n//- app.py\nPROMPT = 'You are a helpful assistant. Do {{user}} and {{task}}.'\n\
         text = PROMPT.replace('{{user}}', 'Ada').replace('{{$0task}}', task)",
        "//- prompts/a.tmpl\nDo {{.$0task}}\n//- go.mod\nmodule a\n//- main.go\npackage main\nimport (\"os\"; \"text/template\")\n\
         func run(task string) {\nt := template.Must(template.ParseFiles(\"prompts/a.tmpl\"))\n\
         data := map[string]any{}\ndata[\"task\"] = task\nt.Execute(os.Stdout, data)\n}",
        "//- Cargo.toml\n[package]\nname = 'a'\n//- src/main.rs\nuse handlebars::Handlebars;\n\
         const PROMPT: &str = \"You are a helpful assistant. Do {{{$0task}}}.\";\nfn run(task: &str) {\n\
         let text = Handlebars::new().render_template(PROMPT, &json!({\"task\": task}));\n}",
    ];
    expect![[r#"
        app.js: const prompt = Handlebars.compile('You are a helpful assistant. Do {{{goal}}}.');
        app.js: export const run = (task) => prompt({ goal: task });
        app.js: export const other = prompt({ 'goal': 1 });
        app.ts: const PROMPT = 'You are a helpful assistant. Do {{goal}} for {{user}}.';
        app.ts: export const run = (task: string) => PROMPT.replace(/\{\{goal\}\}/g, () => task).replace('{{user}}', 'Ada');
        app.py: PROMPT = 'You are a helpful assistant. Do {{user}} and {{goal}}.'
        app.py: text = PROMPT.replace('{{user}}', 'Ada').replace('{{goal}}', task)
        main.go: data["goal"] = task
        a.tmpl: Do {{.goal}}
        main.rs: const PROMPT: &str = "You are a helpful assistant. Do {{{goal}}}.";
        main.rs: let text = Handlebars::new().render_template(PROMPT, &json!({"goal": task}));
    "#]]
    .assert_eq(&String::from_iter(workspaces.map(|it| renamed(it, "goal"))));
}

#[test]
fn samples_schema_and_config_follow() {
    let workspace = r##"//- prompt-lsp.toml
[[templates]]
files = ["*.hbs"]
syntax = "handlebars"
schema = "schema.json"
samples = ["samples/*"]
required = ["author.name"]
//- schema.json
{"type": "object", "properties": {"name": {"type": "string"},
  "author": {"$ref": "#/$defs/User"}, "readers": {"type": "array", "items": {"$ref": "#/$defs/User"}}},
  "$defs": {"User": {"type": "object", "required": ["name"], "properties": {"name": {"type": "string"}}}}}
//- samples/one.json
{"name": "Doc", "author": {"name": "Ada"}}
//- samples/two.yaml
readers:
  - name: Bo
//- a.hbs
{{name}} {{author.$0name}}
//- b.hbs
{{#with author}}{{name}}{{/with}}"##;
    expect![[r#"
        a.hbs: {{name}} {{author.nick}}
        b.hbs: {{#with author}}{{nick}}{{/with}}
        prompt-lsp.toml: required = ["author.nick"]
        one.json: {"name": "Doc", "author": {"nick": "Ada"}}
        two.yaml:   - nick: Bo
        schema.json:   "$defs": {"User": {"type": "object", "required": ["nick"], "properties": {"nick": {"type": "string"}}}}}
    "#]].assert_eq(&renamed(workspace, "nick"));
}

#[test]
fn a_rename_that_could_break_the_program_is_refused() {
    let read = "{{ $0task }}";
    let cases = [
        (jinja(read, "a.render(task=1, goal=2)"), "goal"),
        (jinja("{{ $0task }}{{ goal }}", "a.render(task=1)"), "goal"),
        (jinja(read, "a.render(task=1)"), "class"),
        (jinja(read, "a.render(task=1)\na.render(**fetch())"), "goal"),
        (jinja(read, "v = {'task': 1}\nprint(v['task'])\na.render(v)"), "goal"),
        (jinja(read, "v = {'task': 1}\nif 'task' in v:\n    a.render(v)"), "goal"),
        (jinja(read, "def run():\n    v = {'task': 1}\n    return a.render(v), v"), "goal"),
        (jinja(read, "def run(task):\n    return a.render(**locals())"), "goal"),
        (jinja(read, "def make():\n    return {'task': 1}\na.render(make())\nsend(make())"), "goal"),
        (jinja(read, "def run(goal, **values):\n    return a.render(**values)\nrun(1, task=2)"), "goal"),
        (jinja("{{ user.$0task }}{{ user | tojson }}", "a.render(user={'task': 1})"), "goal"),
        (jinja("{{ user.$0task }}{{ [x] | map(attribute='task') }}", "a.render(user={'task': 1}, x=x)"), "goal"),
        (jinja("{{ job.$0task }}", "class Job:\n    task: str\ndef run(job: Job):\n    return a.render(job=job)"), "goal"),
        (
            "//- package.json\n{}\n//- app.ts\nimport Handlebars from 'handlebars';\ninterface Values { task: string }\n\
             const prompt = Handlebars.compile('You are a helpful assistant. Do {{{$0task}}}.');\n\
             const values: Values = { task: 'x' };\nexport const text = prompt(values);"
                .to_owned(),
            "goal",
        ),
        ("//- prompt-lsp.toml\n[[templates]]\nfiles = ['a.j2']\nsyntax = 'jinja'\n//- a.j2\n{{ $0task }}".to_owned(), "goal"),
    ];
    expect![[r#"
        there is already a value `goal`
        `goal` already means something else here
        line 4 of `project/app.py` cannot have `class` as a key
        `task` cannot be renamed: line 5 of `project/app.py` passes values whose names cannot all be seen
        `task` cannot be renamed: line 4 of `project/app.py` passes it, but other code reads that key too
        `task` cannot be renamed: line 4 of `project/app.py` passes it, but other code reads that key too
        `task` cannot be renamed: line 5 of `project/app.py` puts it in a map that is also returned to other code
        `task` cannot be renamed: line 5 of `project/app.py` passes it without spelling it as a key
        `task` cannot be renamed: line 5 of `project/app.py` puts it in a map that other code can get too
        line 6 of `project/app.py` calls a function that has a parameter `goal`
        `task` cannot be renamed: `prompts/a.j2` uses the whole object that holds it
        `task` cannot be renamed: line 1 of `prompts/a.j2` may read it in a way that cannot be followed
        `task` cannot be renamed: line 5 of `project/app.py` declares it in your program, where other code may use it
        `task` cannot be renamed: line 4 of `project/app.ts` passes it as a field of a type that your program declares
        `task` cannot be renamed: it is not known what puts it into the context
    "#]]
        .assert_eq(&String::from_iter(cases.map(|(workspace, name)| renamed(&workspace, name))));
}
