use std::fmt::Write;

use base::limits::MAX_NESTING;
use base::rule::Rule;
use base::source::{Source, Span};
use expect_test::{Expect, expect};
use template::parse::Template;

use crate::go::Go;
use crate::go::ast::{Constant, Node, NumberKind, Operand, Pipeline, Term, Tree};

#[test]
fn valid_text_gives_its_tree() {
    check_trees(
        &[
            "a {{- .A.é $ $.B (f 1).C nil -}} \u{a0}b {{- /* }} */ -}} c{{-3}}",
            "{{$x := .A | f true |}}{{$x = ($y := .)}}{{$y}}",
            "{{if.A}}1{{else if .B}}2{{else}}3{{end}}{{with .A}}{{else with .B}}{{end}}",
            "{{range $i, $x := .}}{{if $i}}{{break}}{{end}}{{continue}}{{else}}{{$x}}{{end}}",
            r#"{{define "a"}} {{end}}{{block "a" .}}1{{end}}{{define "a"}}{{end}}{{template `a`}}"#,
            "{{f\n \"{{\\xff\\u00e9\\101\"\n `}}\\\r\n`\n}}",
            r"{{f '\n' 0x1e 017 1_0 18446744073709551615 1e3 0x1.8p1 2i 1e+1-2i}}",
        ],
        expect![[r#"
            a {{- .A.é $ $.B (f 1).C nil -}} \u{a0}b {{- /* }} */ -}} c{{-3}}
                «a» (dot.A.é $ $.B (f 1).C Nil) «\u{a0}b» «c» (-3)
            {{$x := .A | f true |}}{{$x = ($y := .)}}{{$y}}
                ($x:= dot.A | f Bool(true)) ($x= ($y:= dot)) ($y)
            {{if.A}}1{{else if .B}}2{{else}}3{{end}}{{with .A}}{{else with .B}}{{end}}
                #(dot.A)[«1»][#(dot.B)[«2»][«3»]] #(dot.A)[][#(dot.B)[]]
            {{range $i, $x := .}}{{if $i}}{{break}}{{end}}{{continue}}{{else}}{{$x}}{{end}}
                #($i:= $x:= dot)[#($i)[break] continue][($x)]
            {{define "a"}} {{end}}{{block "a" .}}1{{end}}{{define "a"}}{{end}}{{template `a`}}
                >a(dot) >a
                a = «1»
            {{f\n "{{\xff\u00e9\101"\n `}}\\r\n`\n}}
                (f «{{\xff\xc3\xa9A» «}}\\\n»)
            {{f '\n' 0x1e 017 1_0 18446744073709551615 1e3 0x1.8p1 2i 1e+1-2i}}
                (f 10 30 15 10 18446744073709551615u 1000.0 3.0 (0.0, 2.0) (10.0, -2.0))
        "#]],
    );
}

#[test]
fn half_typed_names_stay_in_their_scope() {
    check_trees(
        &[
            "{{x",
            "{{ range .A }}{{ .x\nIt's {{ .B }}{{ end }}",
            "{{ $x",
            "{{ $.x",
            "{{ range .x",
            "{{ .A | x",
            "{{ if (eq .x",
            "{{ if .A == .x }}{{ end }}",
            "{{ template \"x",
            "{{ template \"x}} a",
        ],
        expect![[r#"
            {{x
                (x)?
                1 ✗
            {{ range .A }}{{ .x\nIt's {{ .B }}{{ end }}
                #(dot.A)[(dot.x)? «\nIt's » (dot.B)]
                1 ✗
            {{ $x
                ($x)?
                1 ✗
            {{ $.x
                ($.x)?
                1 ✗
            {{ range .x
                #(dot.x)?[]
                1 ✗
            {{ .A | x
                (dot.A | x)?
                1 ✗
            {{ if (eq .x
                #((eq dot.x)?)?[]
                1 ✗
            {{ if .A == .x }}{{ end }}
                #(dot.A dot.x)?[]
                1 ✗
            {{ template "x
                >x()?
                1 ✗
            {{ template "x}} a
                >x()? « a»
                1 ✗
        "#]],
    );
}

#[test]
fn a_mistake_in_a_tag_gives_one_finding() {
    check_errors(
        &[
            "{{ }}",
            "{{ if .A\n{{ .B }}",
            "{{ .A } b",
            "{{ .A. }}",
            "{{ if }}{{ end }}",
            "{{ f (g }}",
            "{{ if eq .A \"b }}\"c\"{{ end }}",
            r#"{{ "\d" }}{{ 'ab' }}{{ 08 }}"#,
            "{{ .A | 1 }}",
            "{{ $x=1 }}{{ $x }}",
            "{{ $a, $b := . }}",
            "{{-.A }}{{ .A-}}",
            "{{ template name }}",
            "{{ if .A }}{{/* a }}{{ end }}",
        ],
        expect![[r#"
            {{ }}
                «{{ }}» this tag is empty; if the braces are meant as text, write `{{"{{"}}`
            {{ if .A\n{{ .B }}
                «{{ if .A» this tag has no closing `}}`
                → {{ if .A }}\n{{ .B }}
            {{ .A } b
                «{{ .A }» this tag ends with one `}`, and needs `}}`
                → {{ .A }} b
            {{ .A. }}
                «.» the name of a field must follow this dot
            {{ if }}{{ end }}
                «if» `if` needs a value after it
            {{ f (g }}
                «(» this `(` has no `)`
            {{ if eq .A "b }}"c"{{ end }}
                «"» this string has no closing quote in its tag
            {{ "\d" }}{{ 'ab' }}{{ 08 }}
                «"\d"» this string has an escape that Go does not know; a backslash is written `\\`
                «'ab'» single quotes hold one character; a string needs double quotes
                → {{ "\d" }}{{ "ab" }}{{ 08 }}
                «08» `08` is not a number that Go can read
            {{ .A | 1 }}
                «1» `1` is not a function, so it cannot follow `|`
            {{ $x=1 }}{{ $x }}
                «=» `$x` and `=` need a space between them
                → {{ $x =1 }}{{ $x }}
            {{ $a, $b := . }}
                «,» only `range` can set two variables, and nothing can set more
            {{-.A }}{{ .A-}}
                «-» `{{-` needs a space after it
                → {{- .A }}{{ .A-}}
                «-}}» `-}}` needs a space before it
                → {{-.A }}{{ .A -}}
            {{ template name }}
                «name» `template` needs a name in double quotes, as in `template "name"`
            {{ if .A }}{{/* a }}{{ end }}
                «{{/*» this comment never ends: `{{/*` needs `*/}}`
        "#]],
    );
}

#[test]
fn a_mistake_of_nesting_or_scope_gives_one_finding() {
    check_errors(
        &[
            "{{ if .A }}a",
            "{{ range .A }}\n  {{ if .B }}\n{{ end }}",
            "{{ end }}",
            "{{ else }}{{ end }}",
            "{{ if .A }}{{ if .B }}{{ else }}{{ else }}{{ end }}",
            "{{ with .A }}{{ else if .B }}{{ end }}",
            "{{ range .A }}{{ else }}{{ break }}{{ end }}",
            r#"{{ define "a" }}{{ define "b" }}{{ end }}"#,
            r#"{{ define "a" }}1{{ end }}{{ define "a" }}2{{ end }}"#,
            "{{ $title := 1 }}{{ $titel }}{{ $Item }}",
            "{{ if .A }}{{ $x := 1 }}{{ end }}{{ $x }}",
            r#"{{ $x := 1 }}{{ block "a" $x }}{{ $x }}{{ end }}"#,
        ],
        expect![[r#"
            {{ if .A }}a
                «{{ if .A }}» this block is never closed with `{{ end }}`
                → {{ if .A }}a{{ end }}
            {{ range .A }}\n  {{ if .B }}\n{{ end }}
                «{{ if .B }}» this block is never closed with `{{ end }}`; by its indent, the one on line 3 is an outer block's
                → {{ range .A }}\n  {{ if .B }}\n{{ end }}{{ end }}
            {{ end }}
                «{{ end }}» this `end` has no open block
            {{ else }}{{ end }}
                «{{ else }}» this `else` is not inside an `if`, `with` or `range`
            {{ if .A }}{{ if .B }}{{ else }}{{ else }}{{ end }}
                «{{ else }}» the `if` on line 1 already has its `else`, which must come last
            {{ with .A }}{{ else if .B }}{{ end }}
                «{{ else if .B }}» `else if` cannot follow `with`; write `{{ else }}{{ if … }}`, with an `{{ end }}` of its own
            {{ range .A }}{{ else }}{{ break }}{{ end }}
                «{{ break }}» `break` can only stand in the body of a `range`
            {{ define "a" }}{{ define "b" }}{{ end }}
                «{{ define "b" }}» `define` must be at the top level, but the block on line 1 is still open
            {{ define "a" }}1{{ end }}{{ define "a" }}2{{ end }}
                «a» the template `a` is already defined on line 1
            {{ $title := 1 }}{{ $titel }}{{ $Item }}
                «$titel» the variable `$titel` is not declared here; did you mean `$title`?
                → {{ $title := 1 }}{{ $title }}{{ $Item }}
                «$Item» the variable `$Item` is not declared here; declare it with `:=`, or write `$.Item` for a field
            {{ if .A }}{{ $x := 1 }}{{ end }}{{ $x }}
                «$x» the variable `$x` is not declared here; the one on line 1 ends with its block, so declare it before the block and set it with `=`
            {{ $x := 1 }}{{ block "a" $x }}{{ $x }}{{ end }}
                «$x» the variable `$x` is not declared here; a `define` or `block` cannot see the one on line 1, so pass it as the argument
        "#]],
    );
}

#[test]
fn a_habit_gets_the_spelling_of_go() {
    check_errors(
        &[
            "{{#if x}}a{{else}}b{{/if}}",
            "{{#each a.b as |x|}}{{/each}}",
            "{{ for x in xs }}{{ endfor }}",
            "{{ if .A }}{{ elif .B }}{{ endif }}",
            "{{ if .A }}{{/if}}",
            "{{ if .A }}{{ end if }}",
            "{{> a/b}}",
            "{{! it's }}{{ /* c */ }}",
            "{{{ x }}}",
            "{{ .a == 3 }}{{ !.a }}",
            "{{ .xs[0] }}{{ .xs.0 }}{{ .a-b }}",
            r#"{{ f(x, 1) }}{{ .x | f("a") }}"#,
            r#"{{"a": 1}}"#,
            "${{ github.sha }}",
        ],
        expect![[r#"
            {{#if x}}a{{else}}b{{/if}}
                «{{#if x}}» `{{#if x}}` is not Go's spelling; write `{{ if .x }}` … `{{ end }}`
            {{#each a.b as |x|}}{{/each}}
                «{{#each a.b as |x|}}» `{{#each a.b as |x|}}` is not Go's spelling; write `{{ range .a.b }}` … `{{ end }}`
            {{ for x in xs }}{{ endfor }}
                «{{ for x in xs }}» `{{ for x in xs }}` is not Go's spelling; write `{{ range $x := .xs }}` … `{{ end }}`
            {{ if .A }}{{ elif .B }}{{ endif }}
                «elif» `elif` is not Go's spelling; write `else if`
                → {{ if .A }}{{ else if .B }}{{ endif }}
                «endif» `endif` is not Go's spelling; write `end`
                → {{ if .A }}{{ elif .B }}{{ end }}
            {{ if .A }}{{/if}}
                «/if» `/if` is not Go's spelling; write `end`
                → {{ if .A }}{{end}}
            {{ if .A }}{{ end if }}
                «if» nothing can follow `end` in its tag
                → {{ if .A }}{{ end }}
            {{> a/b}}
                «{{> a/b}}» `{{> a/b}}` is not Go's spelling; write `{{ template "a/b" . }}`
            {{! it's }}{{ /* c */ }}
                «{{!» a comment is written `{{/* like this */}}` in Go
                → {{/* it's */}}{{ /* c */ }}
                «{{ /* c */ }}» a comment must be spaced exactly as in `{{/* … */}}`
                → {{! it's }}{{/* c */}}
            {{{ x }}}
                «{{{ x }}» a tag opens with two braces in Go, not three; to print a `{` before it, write `{ {{- … }}`
            {{ .a == 3 }}{{ !.a }}
                «==» Go has no operators; write `eq .a 3`
                «!» Go has no operators; write `not .a`
            {{ .xs[0] }}{{ .xs.0 }}{{ .a-b }}
                «[» Go has no brackets; write `index .xs 0`
                «.0» a field's name cannot start with a digit; write `index .xs 0`
                «-» a field's name cannot hold `-`; write `index . "a-b"`
            {{ f(x, 1) }}{{ .x | f("a") }}
                «(» a call has no parentheses around its arguments; write `f x 1`
                «(» a call has no parentheses around its arguments; write `f "a"`
            {{"a": 1}}
                «:» this looks like JSON, not a tag; if the braces are meant as text, write `{{"{{"}}`
            ${{ github.sha }}
                «{{ github.sha }}» Go reads this workflow expression as a tag; if the braces are meant as text, write `{{"{{"}}`
                → ${{"{{"}} github.sha }}
        "#]],
    );
}

#[test]
fn deep_nesting_gives_one_finding() {
    let chain = |count| ["{{if 1}}", &"{{else if 1}}".repeat(count), "{{end}}"].concat();
    assert!(parse(&chain(MAX_NESTING - 1)).errors.is_empty());
    let parentheses = ["{{", &"(".repeat(100_000), "}}"].concat();
    for text in [chain(MAX_NESTING), "{{if 1}}".repeat(100_000), parentheses] {
        let rules: Vec<Rule> = parse(&text).errors.iter().map(|error| error.rule).collect();
        assert_eq!(rules, [Rule::LimitExceeded]);
    }
}

#[test]
fn the_outline_lists_every_part() {
    let outline = parse("a {{- if 1}}{{/**/}}{{else if 2}}b{{end}}").outline;
    expect!["Outline { prose: [0..2, 33..34], comments: [12..20], tags: [2..12, 20..33, 34..41], blocks: [Block { name: 6..8, open: 2..12, middles: [20..33], close: Some(34..41) }] }"].assert_eq(&format!("{outline:?}"));
}

fn parse(text: &str) -> Template {
    Template::parse(&Go::default(), Source::new("template", text), None)
}

fn check(texts: &[&str], expected: &Expect, describe: impl Fn(&str, &Template) -> Vec<String>) {
    let mut actual = String::new();
    for text in texts {
        writeln!(actual, "{text}", text = one_line(text)).unwrap();
        for line in describe(text, &parse(text)) {
            writeln!(actual, "    {}", one_line(&line)).unwrap();
        }
    }
    expected.assert_eq(&actual);
}

fn one_line(text: &str) -> String {
    text.replace('\n', r"\n").replace('\r', r"\r").replace('\u{a0}', r"\u{a0}")
}

/// Each finding, and the text after each of its fixes.
fn check_errors(texts: &[&str], expected: Expect) {
    check(texts, &expected, |text, template| {
        let mut lines = Vec::new();
        for error in &template.errors {
            lines.push(format!("«{}» {}", error.location.text(), error.message));
            for edit in error.fixes.iter().flat_map(|fix| &fix.edits) {
                let Span { start, end } = edit.span;
                lines.push(format!("→ {}{}{}", &text[..start], edit.text, &text[end..]));
            }
        }
        lines
    });
}

/// A `?` marks a damaged pipeline.
fn check_trees(texts: &[&str], expected: Expect) {
    check(texts, &expected, |text, template| {
        let tree = template.tree::<Tree>();
        let mut lines = vec![nodes(text, &tree.body)];
        lines.extend(
            tree.in_force
                .iter()
                .map(|(name, &at)| format!("{name} = {}", nodes(text, &tree.definitions[at].body))),
        );
        lines.extend((!template.errors.is_empty()).then(|| format!("{} ✗", template.errors.len())));
        lines
    });
}

fn nodes(text: &str, list: &[Node]) -> String {
    let node = |node: &Node| match node {
        Node::Text(span) => format!("«{}»", &text[span.range()]),
        Node::Action(action) => pipeline(text, &action.pipeline),
        Node::If(control) | Node::With(control) | Node::Range(control) => {
            let branches = [Some(&control.body), control.otherwise.as_ref()].into_iter().flatten();
            let branches: Vec<String> = branches.map(|branch| nodes(text, branch)).collect();
            format!("#{}[{}]", pipeline(text, &control.pipeline), branches.join("]["))
        }
        Node::Break(_) => "break".to_owned(),
        Node::Continue(_) => "continue".to_owned(),
        Node::Template(call) => {
            let argument = call.argument.as_ref().map(|argument| pipeline(text, argument));
            format!(">{}{}", &text[call.name.span.range()], argument.unwrap_or_default())
        }
    };
    list.iter().map(node).collect::<Vec<_>>().join(" ")
}

fn pipeline(text: &str, pipeline: &Pipeline) -> String {
    let sign = if pipeline.is_assignment { "=" } else { ":=" };
    let mut words: Vec<String> =
        pipeline.variables.iter().map(|name| format!("{}{sign}", name.text)).collect();
    for (stage, command) in pipeline.commands.iter().enumerate() {
        words.extend((stage > 0).then(|| "|".to_owned()));
        words.extend(
            [&command.head].into_iter().chain(&command.arguments).map(|it| operand(text, it)),
        );
    }
    format!("({}){}", words.join(" "), if pipeline.is_damaged { "?" } else { "" })
}

fn operand(text: &str, operand: &Operand) -> String {
    let term = match &operand.term {
        Term::Dot => "dot".to_owned(),
        Term::Variable(name) | Term::Function(name) => name.text.to_string(),
        Term::Pipeline(inner) => pipeline(text, inner),
        Term::Constant(Constant::String(bytes)) => format!("«{}»", bytes.escape_ascii()),
        Term::Constant(Constant::Number(number)) => match number.kind {
            NumberKind::Int => number.int.unwrap().to_string(),
            NumberKind::Uint => format!("{}u", number.uint.unwrap()),
            NumberKind::Float => format!("{:?}", number.float.unwrap()),
            NumberKind::Complex => format!("{:?}", number.complex.unwrap()),
        },
        Term::Constant(other) => format!("{other:?}"),
    };
    operand.fields.iter().fold(term, |path, field| path + "." + &text[field.span.range()])
}
