//! Edits to what a program stores away from its render calls.

use super::{edited, names, output};

/// A program that has these lines at its top, and passes `argument` to a prompt that prints it.
fn app(top: &str, parameters: &str, argument: &str) -> String {
    format!(
        "import os\nfrom jinja2 import Template\n{top}\n\
         PROMPT = Template('You are a judge. Use {{{{ k }}}} here.')\n\
         def find_key_facts({parameters}):\n    key_facts = PROMPT.render(k={argument})\n    return key_facts\n"
    )
}

/// The diff after `old` has become `new` in the first file.
fn shown(files: &[(&str, &str)], old: &str, new: &str) -> String {
    let (name, text) = files[0];
    output(&edited(files, &[(name, &text.replace(old, new))]), &[])
}

#[test]
fn a_secret_is_known_by_the_name_that_stores_it() {
    for (top, parameters, argument) in [
        ("API_KEY = 'sk-old'", "", "API_KEY"),
        ("API_KEY = 'sk-old'", "", "'Bearer ' + API_KEY"),
        ("API_KEY = 'sk-old'", "", "['a', API_KEY]"),
        ("API_KEY = 'sk-old'", "a", "API_KEY if a else 'none'"),
        ("API_KEY = os.getenv('A', 'sk-old')", "", "API_KEY"),
        ("SECRETS = {'openai': 'sk-old'}", "", "SECRETS['openai']"),
        ("SECRETS = dict(openai='sk-old')", "", "SECRETS"),
        ("SETTINGS = {'a': 'b', 'token': 'sk-old'}", "", "SETTINGS"),
        ("def token():\n    return 'sk-old'", "", "token()"),
        ("", "password='sk-old'", "password"),
    ] {
        let source = app(top, parameters, argument);
        let files = [("app.py", &*source)];
        assert_eq!(shown(&files, "sk-old", "sk-new"), "", "{source}");
        let reworded = shown(&files, "judge", "critic");
        assert!(reworded.contains("critic") && !reworded.contains("sk-"), "{source}{reworded}");
    }
}

#[test]
fn constants_of_every_shape_and_defaults_are_compared() {
    for (top, parameters, argument) in [
        ("", "", "'calm'"),
        ("RULES = ['short', 'plain', 'calm']", "", "RULES"),
        ("RULES: list[str] = ['short', 'calm']", "", "RULES"),
        ("RULES = {'a': ['short', 'calm'], 'token': 'sk-old'}", "", "RULES"),
        ("RULES = [{'a': 'short'}, {'a': 'calm'}]", "", "RULES"),
        ("", "tone='calm'", "tone"),
        ("TONE = 'calm'", "tone: str = TONE", "tone"),
        ("", "a", "'short' if a else 'calm'"),
    ] {
        let source = app(top, parameters, argument);
        let shown = shown(&[("app.py", &source)], "calm", "bold");
        assert!(shown.contains("calm") && shown.contains("bold"), "{source}{shown}");
        assert!(!shown.contains("sk-"), "{shown}");
    }
}

#[test]
fn a_partial_that_is_a_string_is_shown_in_the_prompts_that_reach_it() {
    let handlebars = "import Handlebars from 'handlebars';\n\
        Handlebars.registerPartial('tone', 'Be very calm.');\n\
        Handlebars.registerPartial('rules', 'Rules: {{> tone}}');\n\
        const askPrompt = Handlebars.compile('You are a judge. {{> rules}}');\n\
        const ownPrompt = Handlebars.compile('You are a poet. Mind the tone.');\n\
        askPrompt({}); ownPrompt({});\n";
    let jinja = "from jinja2 import Environment, DictLoader\n\
        env = Environment(loader=DictLoader({'tone': 'Be very calm.'}))\n\
        PROMPT = \"You are a judge. {% include 'tone' %}\"\nenv.from_string(PROMPT).render()\n";
    let genkit = "ai.definePartial('tone', 'Be very calm.');\n";
    for files in [
        &[("app.js", handlebars)][..],
        &[("app.py", jinja)],
        &[("app.ts", genkit), ("package.json", "{}"), ("prompts/a.prompt", "{{> tone}}")],
    ] {
        let shown = shown(files, "calm", "bold");
        assert!(shown.contains("! Be very [-calm-]{+bold+}."), "{files:?}{shown}");
        assert!(shown.contains("1 prompt changed"), "{shown}");
    }
}

#[test]
fn the_prompts_of_a_broken_source_file_are_not_removed() {
    let source = app("", "", "1");
    for (old, new) in [("here.')", "here."), ("render(k=1)", "render(k=1 2")] {
        let project = edited(&[("app.py", &source)], &[("app.py", &source.replace(old, new))]);
        let outcome = project.run(&["diff"]);
        assert!(!outcome.stdout.contains("removed"), "{outcome:#?}");
        if old.starts_with("here") {
            assert_eq!(outcome.code, Some(2));
            assert!(outcome.stderr.contains("could not be read"), "{outcome:#?}");
        }
    }
    let emptied = edited(&[("app.py", &source)], &[("app.py", "a = 1\n")]);
    assert_eq!(names(&emptied, &[]), ["app.py#PROMPT"]);
}

#[test]
fn a_message_that_comes_or_goes_is_shown_with_its_text() {
    let message = "('human', 'Name three faults.'), ";
    let source = format!(
        "from langchain_core.prompts import ChatPromptTemplate\n\
         chat = ChatPromptTemplate.from_messages([('system', 'You are a judge.'), {message}])\n\
         chat.invoke({{}})\n"
    );
    let removed = shown(&[("app.py", &source)], message, "");
    assert!(removed.contains("removed;") && removed.contains("- Name three faults."), "{removed}");
    let project = edited(&[("app.py", &source.replace(message, ""))], &[("app.py", &source)]);
    let added = output(&project, &[]);
    assert!(added.contains("new;") && added.contains("+ Name three faults."), "{added}");
}
