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
fn a_name_that_two_embedded_structs_have_is_not_promoted() {
    let source = "type Data struct { A; B; Far }
        type A struct { ID int; Deep }\ntype B struct { ID int; Deep; OnlyB int }
        type Deep struct{ Z int }\ntype Far struct{ Farther }\ntype Farther struct{ ID int }";
    check(source, "{{.ID}}{{.Z}}{{.Deep.Z}}{{.A.ID}}{{.B.Z}}{{.OnlyB}}{{.Far.ID}}", "ID Z Deep");
    go(source, "{{.ID}}").findings(expect![[r#"
        a.tmpl:1 error unknown-variable at "ID": the context has no `ID`; it is ambiguous, since both `A` and `B` have it: write `A.ID`
    "#]]);
}

#[test]
fn a_field_is_found_where_no_method_of_its_name_can_be_called() {
    check(
        "type Data struct { M; F; ByKey map[string]P }
        type M struct{}\nfunc (M) X() int { return 1 }\ntype F struct{ X struct{ In int } }
        type P struct{ F }\nfunc (*P) X() int { return 1 }",
        "{{.X.In}}{{.ByKey.k.X.In}}",
        "",
    );
}

#[test]
fn a_pointer_method_needs_a_value_with_an_address() {
    let source = "type Data struct {
            Item Item; List []Item; ByKey map[string]Item; Pointers map[string]*Item
            Inner map[string]Outer; Wraps map[string]struct{ Item }; Points map[string]struct{ *Item }
        }
        type Outer struct { Item Item; Pointer *Item; List []Item; Array [1]Item }
        type Item struct{ N int }
        func (*Item) Ptr() int { return 1 }\nfunc (Item) Val() int { return 1 }
        func (Data) Copy() Item { return Item{} }\nfunc (Data) Find() *Item { return nil }";
    for owner in [
        ".Item",
        "(index .List 0)",
        ".Pointers.k",
        ".Find",
        ".Points.k",
        ".Inner.k.Pointer",
        "(index .Inner.k.List 0)",
    ] {
        check(source, &format!("{{{{{owner}.Ptr}}}}"), "");
    }
    for owner in [
        ".ByKey.k",
        "(index .ByKey `k`)",
        ".Copy",
        ".Wraps.k",
        ".Inner.k.Item",
        "(index .Inner.k.Array 0)",
    ] {
        check(source, &format!("{{{{{owner}.Val}}}}{{{{{owner}.Ptr}}}}"), "Ptr");
    }
    go(source, "{{range .ByKey}}{{.Ptr}}{{end}}").findings(expect![[r#"
        a.tmpl:1 error unknown-variable at "Ptr": `Ptr` has a pointer receiver, and Go cannot take the address of a value in a map or of a method's result; give the method a value receiver, or hold a pointer there
    "#]]);
    go(source, "{{.Copy.$0}}").completions(expect!["N Val"]);
}

#[test]
fn a_new_type_has_the_fields_of_its_source_but_not_its_methods() {
    check(
        "import \"time\"
        type Data struct { D D; E E; Alias Alias; G G; At At; Span Span }
        type Base struct { F int; Inner }\nfunc (Base) Own() int { return 1 }
        type Inner struct{}\nfunc (Inner) Promoted() int { return 1 }
        type D Base\nfunc (D) OfD() int { return 1 }\ntype E D\ntype Alias = Base
        type Box[T any] struct{ V T }\nfunc (Box[T]) Get() int { return 1 }\ntype G Box[Base]
        type At time.Time\ntype Span time.Duration",
        "{{.D.F}}{{.D.Promoted}}{{.D.OfD}}{{.D.Own}}{{.E.F}}{{.E.OfD}}{{.Alias.Own}}
        {{.G.V.Own}}{{.G.Get}}{{.At.Year}}{{.Span.Seconds}}",
        "Own OfD Get Year Seconds",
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
//- app/other_platform.go\npackage app\nfunc (i Item) String() string { return `` }
//- app/generator.go\n//go:build ignore\n\npackage app\nfunc (Data) InTool() int { return 1 }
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

const NAMED: &str = "type Data struct { Level Level; Role Role; Tags Tags; Env Env; Bare Bare; ByKey map[string]Tags; Items Items; ByRole map[Role]int }
    type Level int\nfunc (Level) String() string { return `` }
    type Role string\nfunc (Role) Title() string { return `` }
    type Tags []string\nfunc (Tags) Join(by string) string { return `` }\nfunc (*Tags) Sort() Tags { return nil }
    type Env map[string]Item\nfunc (Env) Keys() Tags { return nil }
    type Items []Item\nfunc (Items) String() string { return `` }
    type Bare Tags\ntype Item struct{ Name string }";

#[test]
fn a_named_type_with_methods_keeps_its_shape() {
    check(
        NAMED,
        r#"{{.Level.String}}{{eq .Level 1}}{{printf "%s %d" .Level .Level}}{{.Role.Title}}{{eq .Role "a"}}
        {{.Tags.Sort.Join ","}}{{(slice .Tags 1).Join ","}}{{(slice .Role 1).Title}}{{len .Tags}}
        {{.Env.Keys.Join ","}}{{.Env.other.Name}}{{range .Env}}{{.Name}}{{end}}{{.Items}}
        {{range .Level}}{{.String}}{{end}}{{(or .Role "none").Title}}
        {{range $role, $count := .ByRole}}{{$role.Title}}{{end}}"#,
        "",
    );
    check(
        NAMED,
        r#"{{.Level.A}}{{.Role.B}}{{range .Tags}}{{.C}}{{end}}{{.Env.other.D}}{{range .Items}}{{.E}}{{end}}
        {{.Bare.Join ","}}{{.ByKey.a.Sort}}{{eq .Level "high"}}"#,
        r#"A B C D E Join Sort "high""#,
    );
    go(NAMED, "{{.Tags.$0}}").completions(expect!["Join Sort"]);
}

#[test]
fn a_named_type_previews_as_its_value_unless_a_method_prints_it() {
    let template = r#"{{.Role}} {{.Tags}} {{len .Tags}} {{eq .Role .Role}} {{index .Tags .Level}}
{{.Level}} {{printf "%d %s" .Level .Level}} {{(slice .Tags 1).Join ","}}"#;
    go(NAMED, template).preview(expect![[r#"
        user [sample tags 1 sample tags 2 sample tags 3] 3 true sample tags 2
        ⟦stand-in: Level.String⟧ 1 ⟦stand-in: Level.String⟧ ⟦stand-in: (slice .Tags 1).Join ","⟧"#]]);
}

#[test]
fn a_half_typed_source_raises_nothing() {
    let source = "type Data struct {\n\tA string\n\tB []Item\n}\n\ntype Item struct {\n\tC int\n}\n\n\
                  func helper() {\n\tprintln(1)\n}\n\nfunc (d Data) M() int {\n\treturn 1\n}\n";
    for (at, _) in source.match_indices(['{', '}', '(', ')', ']']) {
        let broken = format!("{}{}", &source[..at], &source[at + 1..]);
        let mut findings = go(&broken, "{{.A}}{{range .B}}{{.C}}{{end}}{{.M}}").all_findings();
        findings.retain(|it| it.location.path().ends_with("a.tmpl"));
        assert_eq!(crate::fixture::show(&findings), "", "{broken}");
    }
}

#[test]
fn cycles_and_depth_end() {
    let source =
        "type Data struct { A A; G G[int] }\ntype A B\ntype B A\ntype G[T any] struct{ N *G[[]T] }";
    check(source, "{{.A.X}}{{if .G.N.N}}{{end}}", "");
    let source = "type Data struct { N int; X struct{ *Data }; Y struct{ *Data } }";
    check(source, "{{.X.Y.X.N}}{{.Y.Nope}}", "Nope");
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
    let found = &ide::definitions(&fixture.snapshot, &fixture.path, fixture.offset).unwrap()[0];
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
