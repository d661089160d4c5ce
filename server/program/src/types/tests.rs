use base::source::Span;

use super::written_at;
use crate::fixture::{root, snapshot};

/// The first file has each span between `«` and `»`, and `expected` has their types in that order.
#[track_caller]
fn check(files: &[(&str, &str)], expected: &[&str]) {
    let (path, marked) = files[0];
    let (mut text, mut spans) = (String::new(), Vec::new());
    for (index, piece) in marked.split(['«', '»']).enumerate() {
        spans.extend((index % 2 == 1).then(|| Span::new(text.len(), text.len() + piece.len())));
        text += piece;
    }
    let snapshot = snapshot(&[&[(path, &*text)], &files[1..]].concat());
    let types = spans.iter().map(|&span| written_at(&snapshot, &root().join(path), span).outline());
    assert_eq!(Vec::from_iter(types), expected);
}

#[test]
fn python_annotations_see_the_names_around_them() {
    let main = r#"
from typing import Awaitable
from models import User
class T: a: int
class «Outer»:
    class Inner: b: str
    def __call__(self, x: «Inner», y: «"list[User]"») -> «Awaitable[User | None]»:
        z: «Inner»
def local[T](x: «T», y: «User», Outer):
    class User:
        c: bool
    from models import User as Other
    a: «User» = 1
    b: «Other»
    c: «Outer»
"#;
    let user = "{name: string}";
    check(
        &[("main.py", main), ("models.py", "class User: name: str")],
        &[
            "{Inner: any}",
            "{b: string}",
            "[{name: string}]",
            user,
            "any",
            "any",
            user,
            "{c: boolean}",
            user,
            "any",
        ],
    );
}

#[test]
fn python_classes_that_may_have_more_are_open() {
    let main = r#"
import abc, typing, pydantic, elsewhere
class «A»(elsewhere.Base): a: int
class «B»:
    a: int
    def __getattr__(self, name): ...
class «C»(typing.Protocol): a: int
class «D»(abc.ABC): a: int
class «E»:
    a: int
    @abc.abstractmethod
    def __call__(self): ...
class «F»(metaclass=abc.ABCMeta): a: int
"#;
    check(&[("main.py", main)], &["{a: integer, *: any}"; 6]);
    for config in ["ConfigDict(extra='allow')", "SHARED", "ConfigDict(**SHARED)"] {
        let text = format!(
            "from pydantic import *\nclass A(BaseModel):\n  model_config = {config}\n  a: int\n"
        );
        let ty = written_at(&snapshot(&[("a.py", &text)]), &root().join("a.py"), Span::new(29, 30));
        assert!(ty.as_record().is_some_and(|it| it.rest.is_some()), "{config}");
    }
}

#[test]
fn go_types_may_be_local_or_anonymous() {
    let main = "package main
type T struct { A int }
type «Data» struct { B string }
type Named interface { Name() string }
func (d Data) Size() int { return 0 }
func generic[T any](a «T», b «Named», c «*Data») {}
func (l *List[T]) method(a «[]T») {}
func local() {
    a := «T»{}
    type T struct { C bool }
    type «Data» struct { T }
    b := &«T»{}
    c := «struct { D []T }»{}
    d := «[...]int»{1}
}
";
    let data = "{B: string, Size: Size() -> integer}";
    check(
        &[("main.go", main)],
        &[
            data,
            "any",
            "{Name: Name() -> string, *: any}",
            data,
            "[any]",
            "{A: integer}",
            "{T: {C: boolean}, C: boolean}",
            "{C: boolean}",
            "{D: [{C: boolean}]}",
            "[integer]",
        ],
    );
}

#[test]
fn rust_types_are_seen_through_references_and_results() {
    let main = "
#[derive(Serialize)] struct «Data» { a: u8 }
#[derive(Serialize)] struct T { b: u8 }
struct «Manual» { a: u8 }
impl Serialize for Manual {}
type Outcome<V> = std::result::Result<V, Error>;
impl Data {
    fn new<T>(a: «&T», b: «Arc<Box<Data>>», c: «Outcome<Data>») -> «anyhow::Result<Self>» {
        if a {
            #[derive(Serialize)] struct Data<V> { c: V }
            render(«Data::<bool>» { c: true }, «crate::Data» { a: 1 });
        }
        let d: «Vec<Result<Data, Error>>» = «Self» { a: 1 };
    }
}
";
    let data = "{a: integer}";
    check(
        &[("main.rs", main)],
        &[data, "any", "any", data, data, data, "{c: boolean}", data, "[any]", data],
    );
}

#[test]
fn typescript_annotations_see_the_names_around_them() {
    let main = r#"
import type { User } from "@/models";
interface T { a: number }
class «Box»<V = T> { v: V }
abstract class «Base» { a = 1 }
async function f<T>(a: «T», b«: User», c: «{ a: 1; [key: string]: unknown }»): «Promise<User>» {
    type User = { b: boolean };
    const d: «User[]» = [];
}
"#;
    let config = r#"{"compilerOptions": {"paths": {"@/*": ["./*"]}}}"#;
    let user = "{name: string}";
    check(
        &[
            ("main.ts", main),
            ("models.ts", "export type User = { name: string }"),
            ("tsconfig.json", config),
        ],
        &["{v: any}", "{a: number, *: any}", "any", user, "{a: 1, *: any}", user, "[{b: boolean}]"],
    );
}

#[test]
fn javascript_has_open_classes_and_zod() {
    let main = r#"
import { z } from "zod";
class «A» { a = 1; constructor() { this.b = <b/>; } }
const S = z.object({ a: z.string() });
«S».parse(«unknown»);
"#;
    for path in ["a.js", "a.jsx", "a.mjs", "a.cjs"] {
        check(&[(path, main)], &["{a: number, *: any}", "{a: string}", "any"]);
    }
}

#[track_caller]
fn check_zod(schema: &str, expected: &str) {
    let main = format!(
        r#"import * as z from "zod/v4";
        import {{ User, fields, far }} from "./user";
        enum Level {{ Low = "low" }}
        const NAMES = ["a", "b"] as const;
        const S = {schema};
        let s: «z.infer<typeof S>»;"#
    );
    let user = r#"import { z } from "zod";
        export const fields = { id: z.number() };
        export const User = z.object({ name: z.string().min(1), age: z.int().optional() });
        export type User = z.infer<typeof User>;"#;
    check(&[("main.ts", &main), ("user.ts", user)], &[expected]);
}

#[test]
fn zod_builds_types() {
    check_zod("z.array(User).max(3)", "[{name: string, age?: integer}]");
    check_zod("z.enum(NAMES).or(z.nativeEnum(Level))", r#""a" | "b" | "low""#);
    check_zod("z.record(z.string(), z.coerce.date())", "{*: date}");
    check_zod("z.tuple([z.literal(1), z.boolean()])", "(1, boolean)");
    check_zod(
        "z.object({ id: z.string(), ...fields, a: User.shape.name })",
        "{a: string, id: number}",
    );
    check_zod("z.object({ ...User.shape, age: z.string() })", "{age: string, name: string}");
    check_zod(
        "z.discriminatedUnion('k', [z.object({ k: z.literal('a') }), z.object(fields)])",
        r#"{k?: "a", id?: number}"#,
    );
    check_zod("z.object({ next: z.lazy(() => S).optional() })", "{next?: {next?: {next?: …}}}");
}

#[test]
fn zod_methods_change_objects() {
    check_zod("User.extend({ age: z.string() })", "{age: string, name: string}");
    check_zod("User.pick({ name: true }).partial()", "{name?: string}");
    check_zod("User.omit({ name: true }).required({ age: true })", "{age: integer}");
    check_zod("z.object(fields).passthrough()", "{id: number, *: any}");
    check_zod("z.object(fields).merge(far)", "{id: number, *: any}");
}

#[test]
fn zod_that_is_not_understood_is_unknown() {
    check_zod("User.transform(it => it.name)", "any");
    check_zod("far.object(fields)", "any");
    check_zod("z.union([User, ...far])", "any");
    check_zod("S.optional()", "any");
    check_zod("z.object({ ...far, [far]: z.string(), a: far() })", "{a: any, *: any}");
}

#[test]
fn zod_takes_another_type_than_it_gives() {
    let main = r#"
import { z } from "zod";
const S = z.object({ a: z.string().default(""), b: z.string().transform(Number) });
let a: «z.input<typeof S>», b: «z.output<typeof S>»;
function hidden(S) { «S».parse(a); }
function local() { const S = z.number(); «S».parse(a); }
"#;
    check(&[("a.ts", main)], &["{a?: string, b: string}", "{a: string, b: any}", "any", "number"]);
}

#[test]
fn no_span_makes_a_reader_fail() {
    let files = [
        ("a.py", "class A(B[A]):\n def f(a: 'A', *b) -> A:\n  class B(A): é: B\n  x: list[B\n"),
        ("a.go", "package a\ntype A A\nfunc (a A) F[T any]() { type B struct{ *B; A }; é := B{\n"),
        ("a.rs", "type A<T> = A<A<T>>; impl Self { fn f() -> Result<Self> { struct é; A::<A> {\n"),
        (
            "a.ts",
            "import {z} from 'zod'; const o = {...o}, é = z.object(o); class A<T> extends A<é> {",
        ),
    ];
    let snapshot = snapshot(&files);
    for (path, text) in files {
        let path = root().join(path);
        let spans = (0..text.len())
            .flat_map(|start| (start..start + 12).map(move |end| Span::new(start, end)));
        let outlines = Vec::from_iter(spans.map(|it| written_at(&snapshot, &path, it).outline()));
        assert!(outlines.iter().all(|it| !it.is_empty()));
        assert!(written_at(&snapshot, &path, Span::new(500, 600)).is_unknown());
    }
}

#[test]
fn classes_may_hold_each_other_across_files() {
    let team = "from member import Member\nclass Team:\n  title: str\n  lead: Member\n";
    let member = "import team\nclass Member:\n  age: int\n  team: 'team.Team'\n";
    let snapshot = snapshot(&[("team.py", team), ("member.py", member)]);
    let start = team.find("Team").unwrap();
    let mut ty = written_at(&snapshot, &root().join("team.py"), Span::new(start, start + 4));
    for name in ["lead", "team", "lead", "team", "title"] {
        ty = ty.as_record().and_then(|it| it.type_of(name)).expect(name).clone();
    }
    assert_eq!(ty.outline(), "string");
}
