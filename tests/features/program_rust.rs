//! Contexts that are read from Rust source.

use expect_test::expect;

use crate::fixture::Fixture;

/// `S` stands for the derive. `source` starts `app/src/lib.rs`, and may go on to other files.
fn fixture(context: &str, source: &str, template: &str) -> Fixture {
    let source = source.replace("#[S]", "#[derive(Serialize)]");
    Fixture::new(&format!(
        "//- prompt-lsp.toml\n[[templates]]\nfiles = ['*.hbs']\nsyntax = 'handlebars-rust'\n\
         context = '{context}'\n//- app/src/lib.rs\n{source}\n//- a.hbs\n{template}"
    ))
}

/// Each of the `known` paths can be read, and each of the `unknown` ones is one finding.
#[track_caller]
fn check(source: &str, known: &str, unknown: &str) {
    let findings = |path: &str| {
        let template = format!("{{{{#if {path}}}}}x{{{{/if}}}}");
        fixture("app/src/lib.rs#C", source, &template).all_findings()
    };
    for path in known.split_whitespace() {
        assert_eq!(crate::fixture::show(&findings(path)), "", "{path}");
    }
    for path in unknown.split_whitespace() {
        let rules: Vec<_> = findings(path).iter().map(|it| it.rule.name()).collect();
        assert!(matches!(rules[..], [rule] if rule.starts_with("unknown-")), "{path}: {rules:?}");
    }
}

#[test]
fn fields_have_the_names_that_serde_gives() {
    check(
        r#"#[S] #[cfg_attr(not(test), serde(rename_all = "camelCase"))]
        struct C { a_b: u8, r#type: u8, #[serde(rename = "x")] c: u8, #[serde(skip)] d: u8,
            #[serde(rename(serialize = "y", deserialize = "z"))] e: u8,
            #[serde(skip_serializing)] f: u8, #[serde(flatten)] g: Option<G> }
        #[S] #[serde(rename_all = "SCREAMING-KEBAB-CASE")] struct G { in_g: u8 }"#,
        "aB type x y IN-G",
        "a_b c d z e f g in_g",
    );
}

#[test]
fn predicates_are_decided_for_a_build_without_tests() {
    check(
        r#"#[S] struct C {
            #[cfg_attr(all(test, feature = "x"), serde(skip))] a: u8,
            #[cfg_attr(any(test, doc,), serde(rename = "renamed"))] b: u8,
            #[cfg_attr(not(test), serde(skip))] c: u8,
            #[cfg_attr(all(), cfg_attr(true, serde(skip)))] d: u8,
            #[cfg(test)] e: u8, #[cfg(any(test, unix))] f: u8, #[cfg(not(test))] g: G,
            #[cfg(unix)] h: G, #[cfg(not(unix))] h: H }
        #[cfg(not(test))] #[S] struct G { real: u8 }
        #[cfg(test)] #[S] struct G { mock: u8 }
        #[S] struct H { other: u8 }"#,
        "a b f g.real h.real h.other",
        "renamed c d e g.mock",
    );
}

#[test]
fn a_type_has_what_any_choice_of_features_gives_it() {
    check(
        r#"#[S] #[cfg_attr(feature = "x", serde(rename_all = "camelCase"))]
        struct C { a_b: u8, #[cfg_attr(feature = "y", serde(skip))] c: u8, g: G }
        #[cfg_attr(feature = "serde", derive(Serialize), serde(rename_all = "camelCase"))]
        struct G { a_b: u8, #[cfg_attr(feature = "serde", serde(skip))] c: u8 }"#,
        "aB a_b c g.aB",
        "d g.a_b g.c",
    );
}

#[test]
fn each_item_of_a_tuple_has_its_own_type() {
    let source = "#[S] struct C { a: (u8, P), b: Pair } #[S] struct P { p: u8 }
        #[S] struct Pair(P, #[serde(skip)] u8, Option<Box<Pair>>);";
    fixture("app/src/lib.rs#C", source, "{{$0a}}").hover(expect![[r#"
        ```
        a: tuple<integer, P>
        ```

        In sample `generated`:
        ```json
        [
          1,
          {
            "p": 2
          }
        ]
        ```"#]]);
    check(source, "a.1.p b.0.p b.1.0.p", "a.1.q");
}

#[test]
fn enums_have_four_representations() {
    check(
        r#"#[S] struct C { e: E, i: I, a: A, u: U }
        #[S] struct P { p: u8 }
        #[S] #[serde(rename_all = "snake_case", rename_all_fields = "UPPERCASE")]
        enum E { Unit, NewType(P), Named { n: u8 }, #[serde(skip)] Gone(P) }
        #[S] #[serde(tag = "t")] enum I { A(P), B { b: u8 }, C }
        #[S] #[serde(tag = "t", content = "c")] enum A { A(P), B }
        #[S] #[serde(untagged)] enum U { A(P), B { b: u8 } }"#,
        "e.new_type.p e.named.N i.t i.p i.b a.t a.c.p u.p u.b",
        "e.NewType e.named.n e.gone i.A a.p u.A",
    );
}

#[test]
fn wrappers_aliases_and_generics_are_seen_through() {
    check(
        "use std::{collections::HashMap, sync::Arc};
        #[S] struct C<'a> { a: &'a [Arc<P>], m: HashMap<String, P>, n: N, t: T, x: Alias, y: Tree<Q> }
        #[S] struct P { p: u8 } #[S] struct Q { q: u8 } #[S] struct N(pub Box<P>);
        #[S] #[serde(transparent)] struct T { inner: P }
        type Alias = Tree<P>;
        #[S] struct Tree<V> { v: V, next: Option<Box<Tree<V>>>, same: Box<Self> }",
        "a.[0].p m.any.p n.p t.p x.next.next.v.p y.same.v.q",
        "a.[0].q m.any.q n.q t.inner x.next.v.q y.v.p",
    );
}

#[test]
fn names_are_followed_through_modules_and_crates() {
    check(
        "mod a; mod b; pub use a::*; use b::{deep::{self, D as Renamed}};
        mod inline { use super::*; #[S] pub struct I { a: A } }
        #[S] struct C { a: A, d: Renamed, e: deep::D, i: self::inline::I, s: my_core::S }
//- app/src/a.rs\n#[S] pub struct A { in_a: u8 }
//- app/src/b/mod.rs\npub mod deep;
//- app/src/b/deep.rs\n#[S] pub struct D { a: crate::A, b: super::super::a::A }
//- app/Cargo.toml\n[dependencies]\nmy-core.workspace = true
//- Cargo.toml\n[workspace.dependencies]\nmy-core = { path = 'core' }
//- core/Cargo.toml\n
//- core/src/lib.rs\n#[S] pub struct S { s: u8 }",
        "a.in_a d.a.in_a e.b.in_a i.a.in_a s.s",
        "a.x d.a.x e.b.x i.a.x s.x",
    );
    check(
        "pub use {user::*, namesake::*, owner::*}; #[S] struct C { p: P }
        mod user { use crate::P; } mod namesake { #[S] struct P { q: u8 } }
        mod owner { #[S] pub struct P { p: u8 } }",
        "p.p",
        "p.q",
    );
    check("fn render() { #[S] struct C { a: u8 } }", "a", "b");
}

#[test]
fn what_cannot_be_known_is_open() {
    check(
        r#"use other::Vec; use x::Loop; mod x { pub use super::Loop; } type Me = Me;
        #[S] struct C { h: ByHand, #[serde(with = "f")] w: P, i: Into, v: Vec<P>, l: Loop, m: Me }
        #[S] struct P { p: u8 } struct ByHand { p: u8 }
        #[S] #[serde(into = "P")] struct Into { q: u8 }"#,
        "h.x w.x i.x v.x l.x m.x",
        "x",
    );
    for half_typed in ["#[S] struct C { a: u8, pub b\n c: u8 }", "#[S] struct C { a: u8,"] {
        let findings = fixture("app/src/lib.rs#C", half_typed, "{{a}}{{b}}{{c}}").all_findings();
        let files =
            Vec::from_iter(findings.iter().map(|it| it.location.path().file_name().unwrap()));
        assert_eq!(files, ["prompt-lsp.toml"], "{half_typed}");
    }
    let deep = format!("#[S] struct C {{ a: {}u8{} }}", "Box<".repeat(3000), ">".repeat(3000));
    check(&deep, "a.x", "b");
}

#[test]
fn doc_comments_are_the_hover_text() {
    fixture("app/src/lib.rs#C", "#[S] struct C {\n/// One.\n/// Two.\na: Vec<u8> }", "{{$0a}}")
        .hover(expect![[r#"
            ```
            a: list<integer>
            ```

            One.
            Two.

            In sample `generated`:
            ```json
            [
              1,
              2
            ]
            ```"#]]);
}

#[test]
fn a_wrong_path_or_name_names_the_candidates() {
    let source = "#[S] struct Context { a: u8 }";
    fixture("app/src/lib.rs#Contxt", source, "{{a}}").findings(expect![[r#"
        prompt-lsp.toml:4 error invalid-config at "'app/src/lib.rs#Contxt'": `app/src/lib.rs` has no type `Contxt`; did you mean `Context`?
    "#]]);
    fixture("app/src/lb.rs#Context", source, "{{a}}").findings(expect![[r#"
        prompt-lsp.toml:4 error invalid-config at "'app/src/lb.rs#Context'": `app/src/lb.rs`: the file cannot be read: it does not exist; did you mean `app/src/lib.rs`?
    "#]]);
    fixture("app/src/lib.rs", source, "{{a}}").findings(expect![[r#"
        prompt-lsp.toml:4 error invalid-config at "'app/src/lib.rs'": name the type too, as in `app/src/lib.rs#Name`; there is only `Context`
    "#]]);
}
