//! What a config and the program's calls give each other.

use expect_test::expect;

use crate::fixture::Fixture;

const ENTRY: &str = "[[templates]]\nfiles = ['prompts/*.j2']\n";

/// A program that renders `prompts/a.j2` with these `arguments`.
fn program(config: &str, arguments: &str, prompt: &str) -> Fixture {
    Fixture::new(&format!(
        "//- prompt-lsp.toml\n{config}\n//- app.py\n\
         from jinja2 import Environment, FileSystemLoader\nimport outside\n\
         env = Environment(loader=FileSystemLoader('prompts'))\n\
         def ask():\n    return env.get_template('a.j2').render({arguments})\n\
         //- prompts/a.j2\n{prompt}"
    ))
}

#[test]
fn entries_start_from_the_defaults() {
    Fixture::new(
        "//- prompt-lsp.toml\n[defaults]\nsyntax = 'handlebars'\nvariables = ['today']\nrequired = ['today']\n\
         helpers = ['upper']\noptions = { strict = true, trim-blocks = true }\nrules = { missing-required = 'hint' }\n\
         [[templates]]\nfiles = ['a.hbs']\nvariables = ['task']\nhelpers = ['lower']\n\
         [[templates]]\nfiles = ['b.hbs']\nrequired = []\noptions = { strict = false }\n\
         [[templates]]\nfiles = ['c.tmpl']\nsyntax = 'go'\n\
         //- a.hbs\n{{upper task}}{{lower today}}{{goal}}\n//- b.hbs\n{{task}}\n//- c.tmpl\nHello",
    )
    .findings(expect![[r#"
        a.hbs:1 error unknown-variable at "goal": the context has no `goal`; there are `task` and `today`
        b.hbs:1 warning unknown-variable at "task": the context has no `task`; there is only `today`
        c.tmpl:1 hint missing-required at "Hello": `today` is required, but the prompt never uses it; add `{{ .today }}`
    "#]]);
}

#[test]
fn defaults_reach_templates_that_only_calls_claim() {
    let prompt = "{{ task | shout }} and some more words";
    program("", "task=1", prompt).findings(expect![[r#"
        prompts/a.j2:1 error unknown-helper at "shout": there is no filter `shout`; if your program registers it, add it to `helpers` in prompt-lsp.toml
    "#]]);
    program("[defaults]\nhelpers = ['shout']", "task=1", prompt).is_clean();
    program("[defaults]\nrules = { unknown-helper = 'off' }", "task=1", prompt).is_clean();
    let demands = "[defaults]\nhelpers = ['shout']\nrequired = ['user']\nmax-tokens = 2";
    program(demands, "task=1", prompt).findings(expect![[r#"
        prompts/a.j2:1 error missing-required at "{{ task | shout }} and some more words": `user` is required, but the prompt never uses it; add `{{ user }}`
        prompts/a.j2:1 warning max-tokens at "{{ task | shout }} and some more words": with sample `generated` the prompt has ≈ 16 tokens, and `max-tokens` is 2; the largest part is `{{ task | shout }}` on line 1, with ≈ 12 tokens
    "#]]);
    let options = "[defaults]\noptions = { trim-blocks = true, spaces = true }";
    program(options, "task=1", "{% if task %}\nYes{% endif %}").preview(expect!["Yes"]);
}

#[test]
fn mistakes_in_the_defaults_are_found_with_no_entry() {
    let defaults = "[defaults]\nsyntax = 'jinga'\noptions = { strickt = true, escape = 1 }\n\
                    rules = { unknown-varable = 'off' }";
    program(defaults, "", "").findings(expect![[r#"
        prompt-lsp.toml:2 error invalid-config at "'jinga'": unknown syntax `jinga`; did you mean `jinja`?
        prompt-lsp.toml:3 error invalid-config at "strickt": unknown option `strickt`; did you mean `strict`?
        prompt-lsp.toml:3 error invalid-config at "1": `escape` takes `true` or `false`
        prompt-lsp.toml:4 error invalid-config at "unknown-varable": unknown rule `unknown-varable`; did you mean `unknown-variable`?
    "#]]);
    program("[defaults]\nhelper = []", "", "").findings(expect![[r#"
        prompt-lsp.toml:2 error invalid-config at "helper": unknown key `helper`; did you mean `helpers`?
    "#]]);
}

#[test]
fn variables_add_to_a_schema_or_a_type() {
    for declaration in ["schema = 's.json'", "context = 'c.py#Context'"] {
        let fixture = Fixture::new(&format!(
            "//- prompt-lsp.toml\n{ENTRY}syntax = 'jinja'\n{declaration}\nvariables = ['today', 'user']\n\
             //- s.json\n{{\"properties\": {{\"user\": {{\"properties\": {{\"name\": {{}}}}}}}}}}\n\
             //- c.py\nclass User:\n    name: str\nclass Context:\n    user: User\n\
             //- prompts/a.j2\n{{{{ today.year }}}}{{{{ user.name }}}}{{{{ user.age }}}}{{{{ goal }}}}"
        ));
        let findings = fixture.all_findings();
        assert_eq!(Vec::from_iter(findings.iter().map(|it| it.location.text())), ["age", "goal"]);
    }
}

#[test]
fn variables_add_to_what_calls_pass() {
    let config = format!("{ENTRY}syntax = 'jinja'\nvariables = ['today']");
    program(&config, "task=1", "{{ task }}{{ today }}").is_clean();
    program(&config, "task=1", "{{ task }}{{ today }}{{ goal }}").findings(expect![[r#"
        prompts/a.j2:1 warning unknown-variable at "goal": the call at app.py:5 passes no `goal`; there are `task` and `today`
    "#]]);
}

#[test]
fn variables_close_a_context_that_calls_leave_open() {
    let (arguments, prompt) = ("task=1, **outside.values()", "{{ task }}{{ today }}{{ goal }}");
    program("", arguments, prompt).is_clean();
    program(&format!("{ENTRY}variables = ['today']"), arguments, prompt).findings(expect![[r#"
        prompts/a.j2:1 warning unknown-variable at "goal": the context has no `goal`; there are `task` and `today`
    "#]]);
}

#[test]
fn calls_tell_the_syntax_of_an_entry_and_of_its_partials() {
    let prompt = "{% include 'b.j2' %}\n//- prompts/b.j2\n{{ task }}{{ goal }}";
    for top in ["", "discover = false\n"] {
        let config = format!("{top}{ENTRY}required = ['task']");
        let findings = program(&config, "task=1", prompt).all_findings();
        assert_eq!(Vec::from_iter(findings.iter().map(|it| it.location.text())), ["goal"]);
    }
    program(&format!("{ENTRY}options = {{ spaces = true }}"), "", "").findings(expect![[r#"
        prompt-lsp.toml:3 error invalid-config at "spaces": unknown option `spaces`; there are `trim-blocks`, `lstrip-blocks`, `keep-trailing-newline`, `strict`, `escape`, `do`, `loop-controls` and `partial-extension`
    "#]]);
}

#[test]
fn a_file_that_no_call_renders_needs_a_syntax() {
    program(ENTRY, "", "\n//- prompts/b.j2\n\n//- prompts/c.j2\n").findings(expect![[r#"
        prompt-lsp.toml:1 error invalid-config at "[[templates]]": this entry needs `syntax` or `host`, since no call was found that renders `prompts/b.j2` and 1 more; add one, or narrow `files`
    "#]]);
}

#[test]
fn without_discovery_calls_only_complete_entries() {
    program("discover = false", "task=1", "{{ goal }}").is_clean();
    let config = format!("discover = false\n{ENTRY}syntax = 'jinja'");
    program(&config, "task=1", "{{ goal }}").findings(expect![[r#"
        prompts/a.j2:1 warning unknown-variable at "goal": the call at app.py:5 passes no `goal`; there is only `task`
    "#]]);
    program("discover = 'no'", "", "").findings(expect![[r#"
        prompt-lsp.toml:1 error invalid-config at "'no'": invalid type: string "no", expected a boolean
    "#]]);
    program(&format!("{ENTRY}discover = false"), "", "").findings(expect![[r#"
        prompt-lsp.toml:3 error invalid-config at "discover": `discover` is no key of a table; move it to the top of the file
    "#]]);
}

#[test]
fn what_is_excluded_is_neither_traced_nor_checked() {
    for glob in ["prompts", "app.py", "**/*.j2"] {
        program(&format!("exclude = ['{glob}']"), "task=1", "{{ goal }}").is_clean();
    }
    let config = format!("exclude = ['prompts']\n{ENTRY}syntax = 'jinja'");
    program(&config, "", "{% if").is_clean();
    program("exclude = ['prompts']", "", "\n//- prompts/prompt-lsp.toml\n[[broken").is_clean();
    let nested = "\n//- prompts/prompt-lsp.toml\nexclude = ['a.j2']";
    program(&format!("{ENTRY}syntax = 'jinja'"), "", nested).is_clean();
}

#[test]
fn an_exclusion_that_does_nothing_is_reported() {
    program(r"exclude = ['promts', '/prompts', 'prompts\a.j2', '!prompts', '../x']", "", "")
        .findings(expect![[r#"
            prompt-lsp.toml:1 hint invalid-config at "'promts'": `promts` excludes nothing; did you mean `prompts`?
            prompt-lsp.toml:1 error invalid-config at "'/prompts'": `/prompts` excludes nothing; a leading `/` is the root of the disk, and paths start at this file: write `prompts`
            prompt-lsp.toml:1 error invalid-config at "'prompts\\a.j2'": `prompts\a.j2` excludes nothing; a backslash escapes the next character, and `/` separates folders: write `prompts/a.j2`
            prompt-lsp.toml:1 error invalid-config at "'!prompts'": `!prompts` excludes nothing; `!` brings no file back; narrow the other globs
            prompt-lsp.toml:1 error invalid-config at "'../x'": `../x` excludes nothing; `..` cannot be used to leave this folder, since a config applies only below itself: move the entry to a config further up
        "#]]);
    program("exclude = ['[a']", "", "").findings(expect![[r#"
        prompt-lsp.toml:1 error invalid-config at "'[a'": `[a` is no valid glob: unclosed character class; missing ']'
    "#]]);
}

/// A program whose engine is in a package that we cannot read.
fn with_renderer(function: &str, template: &str, rest: &str) -> Fixture {
    Fixture::new(&format!(
        "//- prompt-lsp.toml\n[[renderers]]\nfunction = '{function}'\ntemplate = '{template}'\n{rest}\n\
         //- app.py\nimport outside\ndef load(name, **values):\n    return outside.render(name, values)\n\
         def ask():\n    return load('a', task=1)\n\
         //- prompts/a.j2\n{{{{ tsak }}}}"
    ))
}

#[test]
fn a_declared_renderer_gives_templates_their_values() {
    with_renderer("app.py#load", "prompts/{name}.j2", "values = 'values'\nsyntax = 'jinja'")
        .findings(expect![[r#"
            prompts/a.j2:1 warning unknown-variable at "tsak": the call at app.py:5 passes no `tsak`; did you mean `task`?
        "#]]);
}

#[test]
fn mistakes_in_a_renderer_are_found() {
    let (template, rest) = ("prompts/{name}.j2", "values = 'values'\nsyntax = 'jinja'");
    with_renderer("load", template, rest).findings(expect![[r#"
        prompt-lsp.toml:2 error invalid-config at "'load'": `function` takes a file and a name, such as `app/prompts.py#load_prompt`
    "#]]);
    with_renderer("app.py#laod", template, rest).findings(expect![[r#"
        prompt-lsp.toml:2 error invalid-config at "'app.py#laod'": `app.py#laod` names no function: check the file, and the name in it
    "#]]);
    with_renderer("app.py#load", template, "").findings(expect![[r#"
        prompt-lsp.toml:1 error invalid-config at "[[renderers]]": this entry needs `syntax`
    "#]]);
    with_renderer("app.py#load", "prompts/{nmae}.j2", "values = 'kwargs'\nsyntax = 'jinga'")
        .findings(expect![[r#"
            prompt-lsp.toml:3 error invalid-config at "'prompts/{nmae}.j2'": `load` has no parameter `nmae`; did you mean `name`?
            prompt-lsp.toml:4 error invalid-config at "'kwargs'": `load` has no parameter `kwargs`; there are `name` and `values`
            prompt-lsp.toml:5 error invalid-config at "'jinga'": unknown syntax `jinga`; did you mean `jinja`?
        "#]]);
    with_renderer("app.py#load", "texts/{name}.j2", rest).findings(expect![[r#"
        prompt-lsp.toml:3 warning invalid-config at "'texts/{name}.j2'": no file matches `texts/{name}.j2`, so this renderer has no template
    "#]]);
}
