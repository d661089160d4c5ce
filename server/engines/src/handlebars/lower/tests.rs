use base::limits::MAX_NESTING;
use base::rule::Rule;
use base::source::{Source, Span};
use expect_test::{Expect, expect};
use template::parse::Template;
use template::syntax::Syntax;

use super::super::ast::{Call, Expression, Literal, Program, Statement};
use super::super::{Handlebars, HandlebarsRust};

#[test]
fn valid_text_gives_the_tree_of_the_engine() {
    check_trees(
        &Handlebars::default(),
        &[
            r#"{{a.[b c]/d ../x @root.y this "s\"" -1.5 null k=(f true)}}"#,
            "{{{a}}}{{&b}}{{! c }}{{!-- }} --}}{{!--}}",
            "{{#each xs as |x i|}}1{{else if b}}2{{else}}3{{/each}}",
            "{{^a}}1{{^}}2{{/a}}",
            "{{> (f) c k=1}}{{#> a/b}}x{{/a/b}}{{#*inline 'p'}}y{{/inline}}",
            "{{{{raw}}}}{{a}}{{{{b}}}}{{{{/b}}}}{{{{/raw}}}}",
            r"a\{{b}} \\{{c}}",
            "{{a.}}{{a .b}}{{elsewhere}}{{#a}}{{else}}}{{/'a'}}",
            "{{f\n  '{{'\n  \"}}\"\n}}",
        ],
        expect![[r#"
            {{a.[b c]/d ../x @root.y this "s\"" -1.5 null k=(f true)}}
                (a.b c.d ./../x @root.y ./ «s"» Number(-1.5) Null k=(f Boolean(true)))
            {{{a}}}{{&b}}{{! c }}{{!-- }} --}}{{!--}}
                &(a) &(b) ! ! !
            {{#each xs as |x i|}}1{{else if b}}2{{else}}3{{/each}}
                #(each xs)[|x| |i| «1»]^[#(if b)[«2»]^[«3»]]
            {{^a}}1{{^}}2{{/a}}
                #(a)[«2»]^[«1»]
            {{> (f) c k=1}}{{#> a/b}}x{{/a/b}}{{#*inline 'p'}}y{{/inline}}
                >((f) c k=Number(1.0)) >(a.b)[«x»] *(inline «p»)[«y»]
            {{{{raw}}}}{{a}}{{{{b}}}}{{{{/b}}}}{{{{/raw}}}}
                #(raw)[«{{a}}{{{{b}}}}{{{{/b}}}}»]^
            a\{{b}} \\{{c}}
                «a» «{{b}} \» «» (c)
            {{a.}}{{a .b}}{{elsewhere}}{{#a}}{{else}}}{{/'a'}}
                (a ./) (a.b) (elsewhere) #(a)[]^[«}»]
            {{f\n  '{{'\n  "}}"\n}}
                (f «{{» «}}»)
        "#]],
    );
}

#[test]
fn white_space_is_trimmed_as_by_the_engine() {
    check_trees(
        &Handlebars::default(),
        &[
            "a \u{a0}{{~b~}}\n\u{85}",
            " {{#a}} \r\n x\r\n {{else}}\r\n y\r\n {{/a}} ",
            "a\n {{! c }}\nb {{! d }}\n",
            "\u{feff}{{! c }}\nb",
            "a\n  {{> p}}\nb\n  {{~> p}}\n",
            "{{#a}}\n1\n{{else b}}\n2\n  {{/a}}\n",
            "{{^a~}} 1 {{else}} 2 {{/a}}",
        ],
        expect![[r#"
            a \u{a0}{{~b~}}\n\u{85}
                «a» (b) «\u{85}»
             {{#a}} \r\n x\r\n {{else}}\r\n y\r\n {{/a}} 
                «» #(a)[« x\r\n»]^[« y\r\n»] «»
            a\n {{! c }}\nb {{! d }}\n
                «a\n» ! «b » ! «\n»
            \u{feff}{{! c }}\nb
                «\u{feff}» ! «b»
            a\n  {{> p}}\nb\n  {{~> p}}\n
                «a\n» >  (p) «b» >(p) «»
            {{#a}}\n1\n{{else b}}\n2\n  {{/a}}\n
                #(a)[«1\n»]^[#(b)[«2\n  »]^] «»
            {{^a~}} 1 {{else}} 2 {{/a}}
                #(a)[«2 »]^[« 1 »]
        "#]],
    );
}

#[test]
fn half_typed_tags_stay_in_their_scope() {
    check_trees(
        &Handlebars::default(),
        &[
            "{{#each xs}}{{x\nit's \"{{b}}\"{{/each}}",
            "{{issue.x and more, words",
            "{{#each x\n{{a}}",
            "{{#if a}}{{#x {{b}}{{/if}}{{c}}",
            "{{> x{{json (x{{../x{{@x",
            "{{#if a}}{{#each b}}{{/x\n{{c}}",
            "{{#if a}}{{/each}}{{b}}",
        ],
        expect![[r#"
            {{#each xs}}{{x\nit's "{{b}}"{{/each}}
                #(each xs)[(x?) «\nit's "» (b) «"»]^ (refused)
            {{issue.x and more, words
                (issue.x and more?) (refused)
            {{#each x\n{{a}}
                #(each x?)[«\n» (a)]^ (refused)
            {{#if a}}{{#x {{b}}{{/if}}{{c}}
                #(if a)[#(x?)[« » (b)]^]^ (c) (refused)
            {{> x{{json (x{{../x{{@x
                >(x?) (json (x?)?) (./../x?) (@x?) (refused)
            {{#if a}}{{#each b}}{{/x\n{{c}}
                #(if a)[#(each b)[]^ «\n» (c)]^ (refused)
            {{#if a}}{{/each}}{{b}}
                #(if a)[]^ (b) (refused)
        "#]],
    );
}

#[test]
fn the_crate_has_a_syntax_of_its_own() {
    check_trees(
        &HandlebarsRust::default(),
        &[
            r#"{{f [1, [2]] {"a": {"b": 1}} xs.0 k=1 b}}"#,
            "{{ #if a}}1{{elseif b}}2{{^if c}}3{{ /if }}",
            r#"{"n": {{n}}}"#,
            "{{{~a~}}}{{(f a)}}{{> a/b.1 c d}}{{!-- a }}{{b}}",
        ],
        expect![[r#"
            {{f [1, [2]] {"a": {"b": 1}} xs.0 k=1 b}}
                (f Json Json xs.0 b k=Number(1.0))
            {{ #if a}}1{{elseif b}}2{{^if c}}3{{ /if }}
                #(if a)[«1»]^[#(if b)[«2»]^[#(if c)[«3»]^]]
            {"n": {{n}}}
                «{"n": » (n) «}»
            {{{~a~}}}{{(f a)}}{{> a/b.1 c d}}{{!-- a }}{{b}}
                &(a) ((f a)) >(a.b.1 c d) ! (b)
        "#]],
    );
}

#[test]
fn mistakes_in_a_tag() {
    check_errors(
        &[
            "Hello {{name\n{{a}}",
            "Hello {{name} there",
            "{{}}",
            "{{{name}}",
            r#"{"n": {{name}}}"#,
            "{{ #if a}}x{{/if}}",
            "{{#if 'a}}x{{/if}}",
            "{{#if a 'b}}x{{/if}}{{f 'c'}}",
            "{{f (g a}}",
            "{{f k=}}",
            "{{f k=1 a}}",
            "{{> p a b}}",
            "{{a.this.b}}",
            "{{#each xs as ||}}{{/each}}",
            "{{#if a}}{{/if a}}",
            "{{#if a}}{{/}}",
            "{{!-- note }}",
            "a\0",
        ],
        expect![[r#"
            Hello {{name\n{{a}}
                «{{name» this tag has no closing `}}`
                fix: Hello {{name}}\n{{a}}
            Hello {{name} there
                «{{name}» this tag ends with one `}`, and needs `}}`
                fix: Hello {{name}} there
            {{}}
                «{{}}» this tag is empty; if the braces are meant as text, write `\{{`
            {{{name}}
                «}}» a tag that opens with `{{{` must close with `}}}`
                fix: {{{name}}}
            {"n": {{name}}}
                «}}}» `}}}` cannot close a tag that opens with two braces; to put `}` right after the tag, end it with `~}}`
                fix: {"n": {{name~}}}
                fix: {"n": {{name}}
            {{ #if a}}x{{/if}}
                «{{ #» `{{#` must be written with no space in it
                fix: {{#if a}}x{{/if}}
            {{#if 'a}}x{{/if}}
                «'» this string has no closing `'` in its tag
            {{#if a 'b}}x{{/if}}{{f 'c'}}
                «'» this string has no closing `'` in its tag
            {{f (g a}}
                «(» this `(` has no `)`
            {{f k=}}
                «=» a value must follow `=`
            {{f k=1 a}}
                «a» `a` must come before the `name=value` arguments
            {{> p a b}}
                «b» a partial takes one context; pass other values as `name=value`
            {{a.this.b}}
                «this» `this` can only start a path; a field of that name is `[this]`
            {{#each xs as ||}}{{/each}}
                «as ||» block parameters are written `as |item|` or `as |item index|`
            {{#if a}}{{/if a}}
                «a» a closing tag holds only the name of its block
            {{#if a}}{{/}}
                «{{/}}» a closing tag needs the name of its block
            {{!-- note }}
                «{{!» this comment never ends: `{{!--` needs `--}}`
                fix: {{!-- note --}}
            a\u{0}
                «\u{0}» Handlebars.js refuses text that holds a NUL character
        "#]],
    );
}

#[test]
fn habits_from_other_languages() {
    check_errors(
        &[
            "{{ name | upper }}",
            "{{ .Name }}",
            "{{/* note */}}",
            "{{#if a}}x{{end}}",
            "{{if a}}x{{else}}y{{/if}}",
            "{{#if a == 1}}{{/if}}",
            "{{xs[0]}}",
            "{{xs.0}}",
            "{{../../@index}}",
            "{{upper(name)}}",
            r#"{{"a": 1, "b": 2}}"#,
        ],
        expect![[r#"
            {{ name | upper }}
                «|» Handlebars has no filters or pipes; a helper comes before its argument, as in `{{upper name}}`
            {{ .Name }}
                «.Name» a path does not start with a dot: write `Name`
                fix: {{ Name }}
            {{/* note */}}
                «{{/* note */}}» a comment is written `{{! like this }}` in Handlebars
            {{#if a}}x{{end}}
                «{{#if a}}» this block is never closed with `{{/if}}`; `{{end}}` on line 1 is only a variable in Handlebars
                fix: {{#if a}}x{{/if}}
            {{if a}}x{{else}}y{{/if}}
                «{{else}}» this `else` is not inside a block; the tag on line 1 needs `{{#if`
                fix: {{#if a}}x{{else}}y{{/if}}
            {{#if a == 1}}{{/if}}
                «=» Handlebars has no operators; use a helper, or `{{#unless}}` for "not"
            {{xs[0]}}
                «[0]» a dot must come before the brackets: write `.[0]`
                fix: {{xs.[0]}}
            {{xs.0}}
                «0» this part of a path needs brackets: write `[0]`
                fix: {{xs.[0]}}
            {{../../@index}}
                «../../@index» `@` comes first in a path: write `@../../index`
                fix: {{@../../index}}
            {{upper(name)}}
                «(» a helper is called as `{{name a b}}`, or as `(name a b)` in an argument
            {{"a": 1, "b": 2}}
                «{{» this looks like JSON, not a tag; if the braces are meant as text, write `\{{`
        "#]],
    );
}

#[test]
fn mistakes_in_blocks() {
    check_errors(
        &[
            "{{#if a}}x",
            "x{{/if}}",
            "{{else}}",
            "{{#if a}}x{{/each}}",
            "{{#if a}}{{#each b}}x{{/if}}",
            "{{#if a}}{{#each b}}x{{/if}}{{/each}}",
            "{{#if a}}{{else}}{{else}}{{/if}}",
            "{{#> p}}{{else}}{{/p}}",
            "{{#if a}}{{{{raw}}}}{{/if}}",
        ],
        expect![[r#"
            {{#if a}}x
                «{{#if a}}» this block is never closed with `{{/if}}`
                fix: {{#if a}}x{{/if}}
            x{{/if}}
                «{{/if}}» this closing tag has no open block
            {{else}}
                «{{else}}» this `else` is not inside a block
            {{#if a}}x{{/each}}
                «{{/each}}» `{{/each}}` does not close the block that opens on line 1, which needs `{{/if}}`
                fix: {{#if a}}x{{/if}}
            {{#if a}}{{#each b}}x{{/if}}
                «{{#each b}}» this block is never closed with `{{/each}}`
                fix: {{#if a}}{{#each b}}x{{/each}}{{/if}}
            {{#if a}}{{#each b}}x{{/if}}{{/each}}
                «{{#each b}}» this block is never closed with `{{/each}}`
                fix: {{#if a}}{{#each b}}x{{/each}}{{/if}}{{/each}}
            {{#if a}}{{else}}{{else}}{{/if}}
                «{{else}}» this block already has its `{{else}}`, which must come last
            {{#> p}}{{else}}{{/p}}
                «{{else}}» a partial block cannot have an `else`
            {{#if a}}{{{{raw}}}}{{/if}}
                «{{{{raw}}}}» this block is never closed with `{{{{/raw}}}}`
                fix: {{#if a}}{{{{raw}}}}{{/if}}{{{{/raw}}}}
        "#]],
    );
}

#[test]
fn the_outline_has_every_part() {
    let text = r"a \{{b}} c{{! d }}{{#if e}}{{else}}{{{{f}}}}g{{{{/f}}}}{{/x";
    let outline = parse(&Handlebars::default(), text).outline;
    let texts = |spans: &[Span]| spans.iter().map(|span| &text[span.range()]).collect::<Vec<_>>();
    assert_eq!(texts(&outline.prose), ["a ", " c"]);
    assert_eq!(texts(&outline.comments), ["{{! d }}"]);
    assert_eq!(texts(&outline.tags), ["{{#if e}}", "{{else}}", "{{{{f}}}}", "{{{{/f}}}}", "{{/x"]);
    let block = &outline.blocks[0];
    let parts = [block.name, block.open, block.middles[0], block.close.unwrap()];
    assert_eq!(texts(&parts), ["if", "{{#if e}}", "{{else}}", "{{/x"]);
}

#[test]
fn nesting_has_a_limit() {
    let shapes: [fn(usize) -> String; 3] = [
        |levels| "{{#a}}".repeat(levels) + &"{{/a}}".repeat(levels),
        |levels| "{{#a}}".to_owned() + &"{{else a}}".repeat(levels - 1) + "{{/a}}",
        |levels| "{{f ".to_owned() + &"(f ".repeat(levels) + &")".repeat(levels) + "}}",
    ];
    let rules = |text: String| -> Vec<Rule> {
        parse(&Handlebars::default(), &text).errors.iter().map(|error| error.rule).collect()
    };
    for shape in shapes {
        assert_eq!(rules(shape(MAX_NESTING)), []);
        assert_eq!(rules(shape(MAX_NESTING + 1)), [Rule::LimitExceeded]);
        assert_eq!(rules(shape(20_000)), [Rule::LimitExceeded]);
    }
}

fn parse(syntax: &dyn Syntax, text: &str) -> Template {
    Template::parse(syntax, Source::new("a.hbs", text), None)
}

fn check_trees(syntax: &dyn Syntax, texts: &[&str], expected: Expect) {
    let show = |text: &&str| {
        let template = parse(syntax, text);
        let verdict = if template.errors.is_empty() { "" } else { " (refused)" };
        format!("{}\n    {}{verdict}\n", visible(text), visible(&program(text, template.tree())))
    };
    expected.assert_eq(&texts.iter().map(show).collect::<String>());
}

/// Shows each finding with the text that it marks, and the template after each of its fixes.
fn check_errors(texts: &[&str], expected: Expect) {
    let mut shown = String::new();
    for text in texts {
        shown += &format!("{}\n", visible(text));
        for error in parse(&Handlebars::default(), text).errors {
            shown += &format!("    «{}» {}\n", visible(error.location.text()), error.message);
            for edit in error.fixes.iter().flat_map(|fix| &fix.edits) {
                let mut fixed = text.to_string();
                fixed.replace_range(edit.span.range(), &edit.text);
                shown += &format!("    fix: {}\n", visible(&fixed));
            }
        }
    }
    expected.assert_eq(&shown);
}

fn visible(text: &str) -> String {
    let is_plain = |c: char| c.is_ascii_graphic() || " «»".contains(c);
    text.chars()
        .map(|c| if is_plain(c) { c.into() } else { c.escape_default().to_string() })
        .collect()
}

fn program(text: &str, tree: &Program) -> String {
    let branch = |body: &Option<Program>| {
        body.as_ref().map_or(String::new(), |body| format!("[{}]", program(text, body)))
    };
    let params = tree.block_params.iter().map(|name| format!("|{}|", name.text));
    let statements = tree.statements.iter().map(|statement| match statement {
        Statement::Text(span) => format!("«{}»", &text[span.range()]),
        Statement::Comment(_) => "!".to_owned(),
        Statement::Mustache(it) => {
            format!("{}{}", if it.escaped { "" } else { "&" }, call(&it.call))
        }
        Statement::Block(it) => {
            format!("#{}{}^{}", call(&it.call), branch(&it.body), branch(&it.inverse))
        }
        Statement::Partial(it) => {
            let indent = it.standalone.map_or("", |indent| &text[indent.range()]);
            format!(">{indent}{}{}", call(&it.call), branch(&it.body))
        }
        Statement::Decorator(it) => format!("*{}{}", call(&it.call), branch(&it.body)),
    });
    params.chain(statements).collect::<Vec<_>>().join(" ")
}

fn call(call: &Call) -> String {
    let positional = [&call.head].into_iter().chain(&call.arguments).map(expression);
    let named = call.hash.iter().map(|(key, value)| format!("{}={}", key.text, expression(value)));
    let parts = positional.chain(named).collect::<Vec<_>>().join(" ");
    format!("({parts}{})", if call.is_damaged { "?" } else { "" })
}

fn expression(expression: &Expression) -> String {
    match expression {
        Expression::Path(path) => {
            let segments: Vec<_> = path.segments.iter().map(|name| &*name.text).collect();
            let data = if path.is_data { "@" } else { "" };
            let scope = if path.is_scoped { "./" } else { "" };
            format!("{data}{scope}{}{}", "../".repeat(path.depth), segments.join("."))
        }
        Expression::Literal(Literal::String(text), _) => format!("«{text}»"),
        Expression::Literal(literal, _) => format!("{literal:?}"),
        Expression::Call(inner) => call(inner),
    }
}
