use expect_test::expect;

use crate::fixture::Fixture;

/// The context is `Data` in app/data.go. `source` may go on with more files.
fn go(source: &str, template: &str) -> Fixture {
    Fixture::new(&format!(
        "//- prompt-lsp.toml\n[[templates]]\nfiles = ['*.tmpl']\nsyntax = 'go'\ncontext = 'app/data.go#Data'\n\
         //- go.mod\nmodule example.com/m // ours\n\
         //- app/data.go\npackage app\n{source}\n\n//- a.tmpl\n{template}"
    ))
}

/// The findings are at exactly these words.
#[track_caller]
fn check(source: &str, template: &str, expected: &str) {
    let findings = go(source, template).all_findings();
    let words: Vec<&str> = findings.iter().map(|it| it.location.text()).collect();
    assert_eq!(words.join(" "), expected, "{}", crate::fixture::show(&findings));
}

#[test]
fn only_exported_fields_exist() {
    let source = "type Data struct { Z, A string; secret int; Next *Data; Inline struct{ N int } }";
    check(source, "{{.Z}}{{.A}}{{.secret}}{{.Next.Next.Inline.N}}{{.Inline.M}}", "secret M");
    go(source, "{{.$0}}").completions(expect!["Z A Next Inline"]);
}

#[test]
fn collections_and_named_types_are_followed() {
    check(
        "import t \"time\"
        type ( Key string; Alias = Item; Items []*Alias; Item struct{ Name string } )
        type Data struct {
            List Items; Pair [2]Item; ByKey map[Key]Item; ByID map[int]Item
            At t.Time; Took t.Duration; Raw []byte; Make func(int) string
        }",
        r#"{{range .List}}{{.Name}}{{.A}}{{end}}{{(index .Pair 0).B}}{{range .ByKey}}{{.C}}{{end}}
        {{(index .ByID 1).Name}}{{.At.Year}}{{.At.D}}{{.Took.Seconds}}{{printf "%s" .Raw}}{{call .Make 1}}"#,
        "A B C D",
    );
}

#[test]
fn the_shallowest_embedded_member_wins() {
    check(
        "import \"sync\"
        type Data struct { First; *second; sync.Mutex; *Data }
        type First struct { Deep }
        type Deep struct { X string; Y int }
        type second struct { X struct{ In int } }
        func (*second) Hello() string { return `` }",
        "{{.X.In}}{{.Y}}{{.First.Deep.X}}{{.Hello}}{{.second}}{{.Nope}}",
        "second Nope",
    );
}

#[test]
fn methods_come_from_the_whole_package() {
    check(
        "type Data struct{ Item Item }\ntype Item struct{ Name string }
//- app/more.go\npackage app
func (d *Data) Find(a, b string, rest ...int) (*Item, error) { return nil, nil }
func (Data) Pair() (a, b int) { return }
func (i Item) String() string { return i.Name }
//- app/more_test.go\npackage app\nfunc (Data) InTest() int { return 1 }
//- app/tool.go\npackage main\nfunc (Data) InTool() int { return 1 }",
        r#"{{(.Find "a" "b" 1 2).Name}}{{(.Find "a" "b").Nope}}{{.Find "a"}}{{.Item}}{{.Pair}}{{.InTest}}{{.InTool}}"#,
        "Nope Find Pair InTest InTool",
    );
}

#[test]
fn imports_lead_through_the_module() {
    check(
        "import (\n\"example.com/m/go-model\"\nu \"example.com/m/user\"\n. \"example.com/m/dot\"\n\"other.org/lib\"\n)
        type Data struct { M model.M; U u.U; D D; L lib.L }
//- go-model/m.go\npackage model\ntype M struct{ X int }
//- user/u.go\n// Package user is short.\npackage user\ntype U struct{ X int }
//- dot/d.go\npackage dot\ntype D struct{ X int }",
        "{{.M.X}}{{.M.A}}{{.U.X}}{{.U.B}}{{.D.X}}{{.D.C}}{{.L.Anything}}",
        "A B C",
    );
}

#[test]
fn generics_take_their_arguments() {
    check(
        "type Data struct { One Page[Item]; Many Page[[]Item] }
        type Item struct{ Name string }
        type Page[T any] struct { Value T; Next *Page[T] }
        func (p Page[V]) Get() V { return p.Value }",
        "{{.One.Next.Value.Name}}{{.One.Get.A}}{{range .Many.Next.Value}}{{.Name}}{{.B}}{{end}}",
        "A B",
    );
}

#[test]
fn what_may_hold_more_raises_nothing() {
    let source = "import \"other.org/lib\"
        type Data struct { Level Level; Tags Tags; Tool Tool; Row Row; Err error }
        type Level int\nfunc (Level) String() string { return `` }
        type Tags []string\nfunc (Tags) Join(by string) string { return `` }
        type Tool interface { Info() Info }\ntype Info struct{ Name string }
        type Row struct { lib.Model; Own int }";
    check(
        source,
        r#"{{.Level}}{{.Level.String}}{{eq .Level 1}}{{.Tags.Join ","}}{{range .Tags}}{{.}}{{end}}
        {{.Tool}}{{len .Tool}}{{.Tool.Other}}{{.Tool.Info.Nope}}{{.Row}}{{.Row.ID}}{{.Err.Error}}"#,
        "Nope",
    );
    go(source, "{{.Row.Own}} {{.Row.ID}}").preview(expect!["1 sample id"]);
}

#[test]
fn a_half_typed_source_raises_nothing() {
    let source = "type Data struct {\n\tA string\n\tB []Item\n}\n\ntype Item struct {\n\tC int\n}\n\n\
                  func helper() {\n\tprintln(1)\n}\n\nfunc (d Data) M() int {\n\treturn 1\n}\n";
    for (at, _) in source.match_indices(['{', '}', '(', ')', ']']) {
        let broken = format!("{}{}", &source[..at], &source[at + 1..]);
        let findings = go(&broken, "{{.A}}{{range .B}}{{.C}}{{end}}{{.M}}").all_findings();
        assert_eq!(crate::fixture::show(&findings), "", "{broken}");
    }
}

#[test]
fn cycles_and_depth_end() {
    let source =
        "type Data struct { A A; G G[int] }\ntype A B\ntype B A\ntype G[T any] struct{ N *G[[]T] }";
    check(source, "{{.A.X}}{{if .G.N.N}}{{end}}", "");
}

#[test]
fn a_field_leads_to_its_source() {
    let source = "type Data struct {\n\tA int // Beside.\n\t// Above,\n\t// twice.\n\t//nolint:all\n\tB int64\n}";
    go(source, "{{.$0A}}").hover(expect![[r#"
        ```
        A: integer
        ```

        Beside.

        In sample `generated`:
        ```json
        1
        ```"#]]);
    let fixture = go(source, "{{.$0B}}");
    fixture.hover(expect![[r#"
        ```
        B: int64
        ```

        Above,
        twice.

        In sample `generated`:
        ```json
        1
        ```"#]]);
    let found = &fixture.snapshot.definitions(&fixture.path, fixture.offset).unwrap()[0];
    assert!(found.path().ends_with("app/data.go"));
    assert_eq!((found.line(), found.text()), (7, "B"));
}

#[test]
fn the_example_renders() {
    let fixture = Fixture::new(concat!(
        "//- prompt-lsp.toml\n",
        include_str!("../../docs/examples/go-types/prompt-lsp.toml"),
        "//- review.go\n",
        include_str!("../../docs/examples/go-types/review.go"),
        "//- prompts/review.tmpl\n",
        include_str!("../../docs/examples/go-types/prompts/review.tmpl"),
    ));
    fixture.is_clean();
    fixture.preview(expect![[r#"
        Review "sample title", opened on 1 January 2026.

        - sample path 1 (skim it)
        - sample path 2 (skim it)
    "#]]);
}
