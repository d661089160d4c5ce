use expect_test::expect;

use crate::fixture::Fixture;

/// The context is `Data` in src/data.ts. `source` may go on with more files.
fn typescript(source: &str, template: &str) -> Fixture {
    Fixture::new(&format!(
        "//- prompt-lsp.toml\n[[templates]]\nfiles = ['*.hbs']\nsyntax = 'handlebars'\ncontext = 'src/data.ts#Data'\n\
         //- src/data.ts\n{source}\n//- a.hbs\n{template}"
    ))
}

/// The findings are at exactly these words.
#[track_caller]
fn check(source: &str, template: &str, expected: &str) {
    let findings = typescript(source, template).all_findings();
    let words: Vec<&str> = findings.iter().map(|it| it.location.text()).collect();
    assert_eq!(words.join(" "), expected, "{}", crate::fixture::show(&findings));
}

#[test]
fn interfaces_merge_and_extend() {
    let source =
        "export interface Data extends Base<string> { a?: string; 'b-c': number; run(): void }
        export interface Data { d: Date }
        declare interface Base<T, U = { x: T }> { base: U }";
    check(source, "{{a}}{{b-c}}{{run}}{{d}}{{base.x}}{{base.y}}{{e}}", "y e");
}

#[test]
fn a_class_shows_what_is_public() {
    let source = "abstract class Base { inherited = 1 }
        export default class Data extends Base implements Other {
            a = ''; private b = 1; static c = 1; #d = 1; protected e = 1;
            constructor(public f: string, readonly g: number, h: string, private i: string) { super() }
            get j(): string { return '' }
            set k(value: string) {}
        }";
    typescript(source, "{{this.$0}}").completions(expect!["a f g j inherited"]);
}

#[test]
fn unions_intersections_and_collections() {
    check(
        "type Item = { name: string };
        type Data = {
            either: | { a: 1 } | { b: 2 } | null | undefined;
            both: { in: { a: 1 } } & { in: { b: 2 } };
            id: string & { brand: 'id' };
            list: readonly Item[]; array: Array<Item>; tuple: [first: Item, ...rest: Item[]];
            map: { [key: string]: Item };
        }",
        "{{either.a}}{{either.b}}{{either.A1}}{{both.in.a}}{{both.in.b}}{{both.in.B1}}{{id}}
        {{#each list}}{{name}}{{this.C1}}{{/each}}{{#each array}}{{this.D1}}{{/each}}
        {{tuple.[0].name}}{{tuple.[1].E1}}{{map.any.name}}{{map.any.F1}}",
        "A1 B1 C1 D1 E1 F1",
    );
}

#[test]
fn utility_types_change_the_keys() {
    check(
        "interface T { a: string; b: string; c: string }
        enum Side { Left = 'left', Right = 'right' }
        type Keys = 'a' | 'b';
        interface Data {
            pick: Pick<T, Keys>; omit: Readonly<Omit<T, 'a'>>; all: Required<Partial<NonNullable<T | null>>>;
            sides: Record<Side, Data>; any: Record<string, T>;
        }",
        "{{pick.a}}{{pick.c}}{{omit.a}}{{omit.c}}{{all.a}}{{all.d}}{{sides.left.pick.b}}{{sides.up}}{{any.x.e}}",
        "c a d up e",
    );
}

#[test]
fn relative_imports_are_followed() {
    check(
        "import One, { type Two as Second } from './one.js';
        import type { Three, Four, inner } from '../lib';
        import * as all from './view';
        export interface Data { one: One; two: Second; three: Three; four: Four; five: all.Five; six: inner.Third }
//- src/one.ts\nexport default interface One { x: 1 }\ninterface Two { x: 1 }\nexport type { Two }
//- lib/index.ts\nexport * from './index';\nexport * from './four';\nexport { Third as Three } from './three';\nexport * as inner from './three';
//- lib/three.d.ts\nexport declare class Third { x: 1 }
//- lib/four.ts\nexport type Four = { x: 1 }
//- src/view.tsx\nconst view = <p>It's {1}</p>;\nexport interface Five { x: 1 }",
        "{{one.x}}{{one.a}}{{two.b}}{{three.c}}{{four.d}}{{five.e}}{{six.f}}",
        "a b c d e f",
    );
}

#[test]
fn what_is_not_resolved_raises_nothing() {
    check(
        "import { Lib, Record } from 'lib';
        interface Wider extends Lib { own: string }
        type Loop = Loop | Other; type Other = Loop & Loop; type Grow<T> = { next: Grow<T[]> };
        interface Data {
            a: Lib; b: Wider; c: { [K in Keys]: 1 }; d: Lib extends string ? { y: 1 } : 2; e: {};
            f: Lib & { y: 1 }; g: Record<'y', 1>; h: Omit<Wider, keyof Lib>; i: Loop; j: Grow<1>;
        }",
        "{{a.x}}{{b.x}}{{c.x}}{{d.x}}{{e.x}}{{f.x}}{{g.x}}{{h.x}}{{i.x}}{{#if j.next.next}}{{/if}}",
        "",
    );
}

#[test]
fn a_half_typed_source_raises_nothing() {
    let source = "export interface Data {\n  a: string;\n  b: Item[];\n  c: { d: number };\n}\n\n\
                  export type Item = {\n  e: Array<string>;\n  f: 'x' | 'y';\n};\n";
    for (at, _) in source.match_indices(['{', '}', '[', ']', '<', '>', ':', '|', '\'', '=']) {
        let broken = format!("{}{}", &source[..at], &source[at + 1..]);
        let template = "{{a}}{{c.d}}{{#each b}}{{this.e}}{{this.f}}{{/each}}";
        let mut findings = typescript(&broken, template).all_findings();
        findings.retain(|it| it.location.path().ends_with("a.hbs"));
        assert_eq!(crate::fixture::show(&findings), "", "{broken}");
    }
}

#[test]
fn a_field_leads_to_its_source() {
    let source = "interface Data {\n  /**\n   * How to sound.\n   */\n  tone?: 'warm' | 'dry';\n}";
    let fixture = typescript(source, "{{$0tone}}");
    fixture.hover(expect![[r#"
        ```
        tone: "warm" | "dry"
        ```

        How to sound.

        In sample `generated`:
        ```json
        "warm"
        ```"#]]);
    let found = &ide::definitions(&fixture.snapshot, &fixture.path, fixture.offset).unwrap()[0];
    assert!(found.path().ends_with("src/data.ts"));
    assert_eq!((found.line(), found.text()), (5, "tone"));
}

#[test]
fn the_example_renders() {
    let fixture = Fixture::new(concat!(
        "//- prompt-lsp.toml\n",
        include_str!("../../docs/examples/typescript-types/prompt-lsp.toml"),
        "//- customer.ts\n",
        include_str!("../../docs/examples/typescript-types/customer.ts"),
        "//- reply.ts\n",
        include_str!("../../docs/examples/typescript-types/reply.ts"),
        "//- prompts/reply.hbs\n",
        include_str!("../../docs/examples/typescript-types/prompts/reply.hbs"),
    ));
    fixture.is_clean();
    fixture.preview(expect![[r#"
        Answer sample name, who is on the free plan.
        Sound sample tone.
        sample author 1: sample text 1
        sample author 2: sample text 2
    "#]]);
}

#[test]
fn only_a_tuple_of_fixed_length_types_each_item() {
    let source = "interface Data { a: [n: number, next: Data['a']]; b: [number, string]; c: [number, string?]; d: [number, ...string[]] }";
    let fixture = |name| typescript(source, &format!("{{{{#each $0{name}}}}}{{{{/each}}}}"));
    for (name, ty) in [
        ("a", "tuple<number, any>"),
        ("b", "tuple<number, string>"),
        ("c", "list<number | string>"),
        ("d", "list<number | string>"),
    ] {
        let fixture = fixture(name);
        let hover = ide::hover(&fixture.snapshot, &fixture.path, fixture.offset).unwrap();
        assert!(hover.markdown.contains(&format!("{name}: {ty}\n")), "{}", hover.markdown);
    }
}

#[test]
fn a_zod_schema_of_another_package_is_a_context() {
    let fixture = |template: &str| {
        Fixture::new(&format!(
            r#"//- prompt-lsp.toml
[[templates]]
files = ['*.hbs']
syntax = 'handlebars'
context = 'app/review.mjs#Review'
//- package.json
{{"workspaces": ["core"]}}
//- core/package.json
{{"name": "core", "main": "dist/index.js"}}
//- core/src/index.ts
import {{ z }} from "zod";
export const User = z.object({{ name: z.string().describe("As they spell it.") }});
//- app/review.mjs
import {{ z }} from "zod";
import {{ User }} from "core";
export const Review = z.object({{ author: User }});
//- a.hbs
{template}"#
        ))
    };
    let findings = fixture("{{author.name}} {{author.nmae}}").all_findings();
    assert_eq!(Vec::from_iter(findings.iter().map(|it| it.location.text())), ["nmae"]);
    fixture("{{author.na$0me}}").hover(expect![[r#"
        ```
        name: string
        ```

        As they spell it.

        In sample `generated`:
        ```json
        "sample name"
        ```"#]]);
}
