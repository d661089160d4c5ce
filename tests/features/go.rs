use expect_test::expect;

use crate::fixture::Fixture;

const SCHEMA: &str = r#"{"properties": {
    "user": {"properties": {"name": {"type": "string", "description": "Whom to greet."}, "full name": {"type": "string"}}},
    "docs": {"type": "array", "items": {"properties": {
        "title": {"type": "string"}, "owner": {"type": ["object", "null"], "properties": {"id": {"type": "integer"}}}}}},
    "pr": {"type": ["object", "null"], "properties": {"url": {"type": "string"}}},
    "scores": {"type": "object", "additionalProperties": {"type": "number"}},
    "n": {"type": "integer"}
}}"#;

fn with(settings: &str, template: &str) -> Fixture {
    Fixture::new(&format!(
        "//- prompt-lsp.toml\n[[templates]]\nfiles = ['*.tmpl']\nsyntax = 'go'\nschema = 's.json'\n{settings}\n\
         //- s.json\n{SCHEMA}\n//- a.tmpl\n{template}"
    ))
}

fn go(template: &str) -> Fixture {
    with("", template)
}

#[test]
fn valid_scopes_raise_nothing() {
    go(r#"{{range $i, $d := .docs}}{{$i}}{{$d.title}}{{.title}}{{$.n}}{{else}}{{.n}}{{end}}
        {{range $k, $v := .scores}}{{len $k}}{{printf "%d %.1f" $v $.n}}{{end}}{{range .n}}{{.}}{{end}}
        {{(index .docs 0).title}}{{index .user "full name"}}{{range slice .docs 1}}{{.title}}{{end}}
        {{with and .n .user}}{{.name}}{{end}}{{gt .n 0.5}}{{.scores}}{{.user.name | printf "%q" | len}}
        {{$last := ""}}{{range .docs}}{{if $last}}{{$last.title}}{{end}}{{$last = .}}{{end}}"#)
    .is_clean();
}

#[test]
fn unknown_names_say_where_to_look() {
    go(r#"{{.user.nmae}}
{{range .docs}}{{.n}}{{$.title}}{{end}}
{{.docs.length}}
{{user.name}}
{{if false}}{{upper .n}}{{end}}
{{if .n}}{{$a := 1}}{{else}}{{$a}}{{end}}
{{$b = 1}}"#)
    .findings(expect![[r#"
        a.tmpl:1 warning unknown-variable at "nmae": `user` has no field `nmae`; did you mean `name`?
        a.tmpl:2 warning unknown-variable at "n": an item of `docs` has no field `n`; it exists at the root: write `$.n`
        a.tmpl:2 warning unknown-variable at "title": the context has no `title`; `$` stays the root: write `.title`
        a.tmpl:3 error unknown-variable at "length": `docs` is a list of objects and has no field `length`; to count: write `(len .docs)`
        a.tmpl:4 error unknown-helper at "user": there is no function `user`; a field starts with a dot: write `.user`
        a.tmpl:5 error unknown-helper at "upper": there is no function `upper`; if your program registers it, add it to `helpers` in prompt-lsp.toml
        a.tmpl:6 error unknown-variable at "$a": the variable `$a` is not declared here
        a.tmpl:7 error unknown-variable at "$b": the variable `$b` is not declared here; declare it with `:=`
    "#]]);
    with("options = { strict = true }", "{{if .m}}{{end}}").findings(expect![[r#"
        a.tmpl:1 error unknown-variable at "m": the context has no `m`; there are `user`, `docs`, `pr`, `scores` and `n`
    "#]]);
}

#[test]
fn conditions_guard_nil() {
    go(r#"{{if .pr}}{{.pr.url}}{{template "url" .pr}}{{end}}{{with .pr}}{{.url}}{{$.pr.url}}{{end}}
        {{and .pr .pr.url}}{{if or (not .pr) .pr.url}}{{end}}{{if ne .pr nil}}{{.pr.url}}{{end}}
        {{if not .pr}}{{else if .n}}{{.pr.url}}{{end}}{{$has := and .n .pr}}{{if $has}}{{.pr.url}}{{end}}
        {{range .docs}}{{if not .owner}}{{continue}}{{end}}{{.owner.id}}{{end}}
        {{define "url"}}{{.url}}{{end}}"#)
    .is_clean();
    go("{{.pr.url}}
{{if or .pr .n}}{{.pr.url}}{{end}}
{{if .pr}}{{else}}{{.pr.url}}{{end}}
{{range .docs}}{{if not $.pr}}{{break}}{{end}}{{end}}{{.pr.url}}
{{$pr := .pr}}{{$pr.url}}")
    .findings(expect![[r#"
        a.tmpl:1 error possibly-nil at ".pr.url": `pr` may be nil, and then reading `url` fails; put it inside `{{ if .pr }}…{{ end }}`
        a.tmpl:2 error possibly-nil at ".pr.url": `pr` may be nil, and then reading `url` fails; put it inside `{{ if .pr }}…{{ end }}`
        a.tmpl:3 error possibly-nil at ".pr.url": `pr` may be nil, and then reading `url` fails; put it inside `{{ if .pr }}…{{ end }}`
        a.tmpl:4 error possibly-nil at ".pr.url": `pr` may be nil, and then reading `url` fails; put it inside `{{ if .pr }}…{{ end }}`
        a.tmpl:5 warning possibly-nil at "$pr.url": `pr` may be nil, and then reading `url` gives `<no value>`; put it inside `{{ if $pr }}…{{ end }}`
    "#]]);
}

#[test]
fn values_must_fit_their_use() {
    go(r#"{{eq .n "3"}}
{{len .n}}
{{gt len .docs 0}}
{{range .user.name}}{{.x}}{{end}}
{{.n 1}}
{{.n eq 1}}
{{index .docs "0"}}
{{lt .docs 1}}
{{.user}}
{{printf "%d" .user.name}}
{{printf "%s"}}
{{printf "%v" 1 2}}"#)
    .findings(expect![[r#"
        a.tmpl:1 error wrong-arguments at "\"3\"": `eq` compares values of one type, but `.n` is an integer and `"3"` is a string
        a.tmpl:2 error wrong-arguments at ".n": `len` takes a list, a map or a string, but `.n` is an integer
        a.tmpl:3 error wrong-arguments at "len": `len` takes 1 argument, but gets none; put it in parentheses with its arguments
        a.tmpl:4 error not-iterable at ".user.name": `user.name` is a string, so `range` fails
        a.tmpl:5 error wrong-arguments at ".n": `.n` is not a function or a method, so it takes no arguments
        a.tmpl:6 error wrong-arguments at ".n": `.n` is not a function or a method, so it takes no arguments; a function goes before its arguments
        a.tmpl:7 error wrong-arguments at "\"0\"": `index` takes an integer for a list of objects, but `"0"` is a string
        a.tmpl:8 error wrong-arguments at ".docs": `lt` compares numbers or strings, but `.docs` is a list of objects; `len` counts its items
        a.tmpl:9 warning object-printed at ".user": `user` is an object, so the prompt gets `map[…]`; print one of its fields
        a.tmpl:10 warning bad-format at ".user.name": `%d` does not fit: `.user.name` is a string, so the prompt gets `%!`; `%v` prints any value
        a.tmpl:11 warning bad-format at "\"%s\"": no value is left for `%s`, so the prompt gets `%!`
        a.tmpl:12 warning bad-format at "2": the format has no verb for this value, so the prompt gets `%!(EXTRA …)`
    "#]]);
}

#[test]
fn named_templates_are_checked_for_each_call() {
    go(r#"{{define "t"}}{{.title}}{{end}}{{range .docs}}{{template "t" .}}{{end}}{{template "t" .user}}
{{template "t"}}
{{template "tt" .}}
{{define "unused"}}{{.anything}}{{nope 1}}{{end}}
{{define "r"}}{{template "r" .}}{{end}}{{template "r" .}}"#)
    .findings(expect![[r#"
        a.tmpl:1 warning unknown-variable at "title": `user` has no field `title`; there are `name` and `full name`
        a.tmpl:2 warning partial-context at "t": `t` reads its dot, but this call gives it none; pass `.` after the name
        a.tmpl:3 error unknown-partial at "tt": there is no partial `tt`; there are `t`, `unused` and `r`
        a.tmpl:4 error unknown-helper at "nope": there is no function `nope`; if your program registers it, add it to `helpers` in prompt-lsp.toml
        a.tmpl:5 error partial-cycle at "{{template \"r\" .}}": `{{template "r" .}}` calls itself without end, which passes the limit on the depth of partials
    "#]]);
    go(r#"{{define "t"}}{{.n}}{{end}}{{template "t"}}"#)
        .fixed(r#"{{define "t"}}{{.n}}{{end}}{{template "t" .}}"#);
}

#[test]
fn a_partial_defines_names_for_its_callers() {
    with(
        "partials = ['parts']",
        "{{template \"row\" .user}}\n//- parts/all.tmpl\n{{define \"row\"}}{{.nam}}{{end}}",
    )
    .findings(expect![[r#"
        parts/all.tmpl:1 warning unknown-variable at "nam": `user` has no field `nam`; did you mean `name`?
    "#]]);
}

#[test]
fn required_names_count_in_any_spelling() {
    let required = "required = ['user.name', 'docs.title']";
    with(required, "{{with $u := .user}}{{$u.name}}{{end}}{{(index .docs 0).title}}").is_clean();
    with(required, "{{if .user}}{{end}}{{range .docs}}{{.title}}{{end}}").findings(expect![[r#"
        a.tmpl:1 error missing-required at "{{if .user}}{{end}}{{range .docs}}{{.title}}{{end}}": `user.name` is required, but the prompt never uses it; add `{{ .user.name }}`
    "#]]);
}

#[test]
fn jinja_blocks_get_the_go_spelling() {
    go("{% for d in docs %}\n{%- if n %}a{% endif %}{% endfor %}").findings(expect![[r#"
        a.tmpl:1 warning foreign-placeholder at "{% for d in docs %}": this Jinja tag is sent as text: this template is not Jinja; write `{{ range $item := .Items }}` … `{{ end }}`
        a.tmpl:2 warning foreign-placeholder at "{%- if n %}": this Jinja tag is sent as text: this template is not Jinja; write `{{ if .Field }}` … `{{ end }}`
    "#]]);
}

#[test]
fn completion_follows_the_scope() {
    go("{{ .user.$0 }}").completions(expect!["name"]);
    go("{{range $d := .docs}}{{ $d.$0").completions(expect!["title owner"]);
    go("{{range $d := .docs}}{{ $$0 }}{{end}}").completions(expect!["$d $"]);
    go("{{range .docs}}{{ $0 }}{{end}}").completions(expect![".title .owner and or not call eq ne lt le gt ge len index slice print println printf html js urlquery end else if range with template block break continue . $"]);
    go("{{ if eq $0 }}{{end}}").completions(expect![".user .docs .pr .scores .n . $"]);
    go(r#"{{ index .user "$0" }}"#).completions(expect!["name full name"]);
    go(r#"{{define "row"}}{{end}}{{template "$0"}}"#).completions(expect!["row"]);
    go(r#"{{define "row"}}{{.$0}}{{end}}{{template "row" .pr}}"#).completions(expect!["url"]);
    go("Hello .$0").completions(expect![""]);
}

#[test]
fn hover_tells_types_and_results() {
    go("{{ .user.$0name }}").hover(expect![[r#"
        ```
        name: string
        ```

        Whom to greet.

        In sample `generated`:
        ```json
        "sample name"
        ```"#]]);
    go(r#"{{ $0printf "%03d" 7 }}"#).hover(expect![[r#"
        ```
        printf(format: string, values…) -> string
        ```

        Fills each verb of the format, such as %s, %d or %q, with the next value.

        With sample `generated`:
        ```text
        007
        ```
        ≈ 1 token (`o200k_base`; an estimate for other models)"#]]);
    go("{{ $0range 2 }}{{ . }},{{ end }}").hover(expect![[r#"
        ```
        range
        ```

        Runs its body for each item of a list or map, with that as dot.

        With sample `generated`:
        ```text
        0,1,
        ```
        ≈ 4 tokens (`o200k_base`; an estimate for other models)"#]]);
    go(r#"{{define "t"}}<{{.}}>{{end}}{{template "$0t" 1}}"#).hover(expect![[r#"
        ```
        partial t
        ```

        With sample `generated`:
        ```text
        <1>
        ```
        ≈ 3 tokens (`o200k_base`; an estimate for other models)"#]]);
}

#[test]
fn a_host_declares_structs_methods_and_signatures() {
    let template = r#"{{ .Item.Labels | join ", " }}
{{ trunc .Item.Body 20 }}
{{ trunc -1 .Item.Body }}
{{ default .Item.Body "none" }}
{{ .Item.Created.Format "%Y-%m-%d" }}
{{ if not .Item.HasLabel "bug" }}{{ end }}
{{ .Item.ApplyBodyDirectives }}
{{ if lt .Item.Created .Item.Created }}{{ end }}
{{ gt .Attempt 1.5 }}
{{ .PR.URL }}
{{ if .Diff }}{{ end }}
{{ if .Item.Titel }}{{ end }}
{{ .Item.Created.Date }}
{{ .Item.Created.UTC.Month.String }}{{ .Item.Extra.repo }}{{ .Item.Extra }}{{ "bug" | .Item.HasLabel }}"#;
    Fixture::new(&format!(
        "//- loop.yaml\nrepo: {{url: x, github: a/b}}\nsources: [{{type: github}}]\nprompts: {{session: a.md}}\n\
         //- a.md\n{template}"
    ))
    .findings(expect![[r#"
        a.md:1 error wrong-arguments at "\", \"": `join` takes a list of strings as `list`, but `", "` is a string; a piped value goes last: write `join .Item.Labels ", "`
        a.md:2 error wrong-arguments at ".Item.Body": `trunc` takes an `int` as `bytes`, but `.Item.Body` is a string; the arguments are swapped
        a.md:3 error wrong-arguments at "-1": `trunc` fails on a negative number
        a.md:4 warning wrong-arguments at "default": `default` takes the fallback first, so this always gives the constant; the arguments are swapped
        a.md:5 warning bad-format at "\"%Y-%m-%d\"": this layout has no part of a time, so it prints itself; Go spells a layout as the time `2006-01-02 15:04:05`: write `"2006-01-02"`
        a.md:6 error wrong-arguments at "HasLabel": `HasLabel` takes 1 argument, but gets none; put it in parentheses with its arguments
        a.md:7 error wrong-arguments at "ApplyBodyDirectives": `ApplyBodyDirectives` does not return one value, so a template cannot call it
        a.md:8 error wrong-arguments at ".Item.Created": `lt` compares numbers or strings, but `.Item.Created` is a date; times have the methods `Before` and `After`
        a.md:9 error wrong-arguments at "1.5": `gt` compares values of one type, but `.Attempt` is an integer and `1.5` is a float
        a.md:10 error possibly-nil at ".PR.URL": `PR` is always nil here, so reading `URL` fails; loop never fills `.PR` in `prompts.session`; it does in every kind but `prompts.plan`, `prompts.session`, `prompts.self_review`, `pr.title`, `pr.body` and `steps.before_pr`
        a.md:11 hint never-filled at "Diff": loop never fills `.Diff` in `prompts.session`; it does only in `prompts.self_review`
        a.md:12 error unknown-variable at "Titel": `Item` has no field `Titel`; did you mean `Title`?
        a.md:13 error wrong-arguments at "Date": `Date` returns several values, so a template cannot call it; use `.Format "2006-01-02"`
    "#]]);
}
