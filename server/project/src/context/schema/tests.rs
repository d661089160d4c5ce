//! Schemas are written in YAML here, which needs fewer quotes.

use super::*;

/// Loads the first of some files under `/work`.
fn load_files(files: &[(&str, &str)]) -> Result<Type, Vec<Finding>> {
    let sources: Vec<_> = files
        .iter()
        .map(|(name, text)| Source::new(Path::new("/work").join(name), *text))
        .collect();
    load(&sources[0], &|path| {
        let missing =
            || Finding::new(Rule::InvalidConfig, sources[0].at(Span::empty(0)), "no such file");
        sources.iter().find(|source| source.path() == path).cloned().ok_or_else(missing)
    })
}

/// Compares the outline of the type, or the findings with their places.
#[track_caller]
fn check_files(files: &[(&str, &str)], expected: &str) {
    let show = |Finding { location, message, .. }: &Finding| {
        format!("{}:{}: {message}", location.path().file_stem().unwrap().display(), location.line())
    };
    let actual = match load_files(files) {
        Ok(ty) => ty.outline(),
        Err(findings) => findings.iter().map(show).collect::<Vec<_>>().join("\n"),
    };
    assert_eq!(actual, expected);
}

#[track_caller]
fn check(schema: &str, expected: &str) {
    check_files(&[("main.yaml", schema)], expected);
}

#[test]
fn types_and_enums() {
    check("true", "any");
    check("{type: string, format: date-time}", "string");
    check("type: [integer, number, string, 'null']", "string | number | null");
    check("enum: [a, 1, null]", r#""a" | 1 | null"#);
    check("{type: string, enum: [a, null]}", r#""a""#);
    check("{const: a, nullable: true}", r#""a" | null"#);
    check("{nullable: true, allOf: [{type: string}]}", "string | null");
}

#[test]
fn listed_properties_close_an_object() {
    check("type: object", "{*: any}");
    check("{type: object, properties: {}}", "{*: any}");
    check("{type: object, additionalProperties: false}", "{}");
    check(
        "{properties: {a: true, b: true, c: false}, required: [a, d]}",
        "{a: any, b?: any, d: any}",
    );
    check("{properties: {a: true}, additionalProperties: true}", "{a?: any, *: any}");
    check("{patternProperties: {x: {type: string}}, additionalProperties: false}", "{*: string}");
}

#[test]
fn lists_and_tuples() {
    check("type: array", "[any]");
    check("items: {type: string}", "[string]");
    check("items: [{type: string}, {type: boolean}]", "(string, boolean)");
    check("{prefixItems: [{type: string}], items: false}", "(string)");
    check("{prefixItems: [{type: string}], items: {}, maxItems: 1}", "(string)");
    check("{prefixItems: [{type: string}], items: {type: boolean}}", "[string | boolean]");
    check("{items: [{type: string}], additionalItems: {type: boolean}}", "[string | boolean]");
    check("{prefixItems: [{type: string}, {type: boolean}], minItems: 1}", "[string | boolean]");
    check("anyOf: [{items: [{type: string}]}, {items: [{type: number}]}]", "(string | number)");
    check("anyOf: [{items: [{type: string}]}, {items: {type: number}}]", "[string | number]");
    check("anyOf: [{items: [{type: string}]}, {type: 'null'}]", "(string) | null");
}

#[test]
fn not_anything_is_no_value() {
    check(
        "anyOf: [{anyOf: [{not: {}}, {items: {type: string}}]}, {type: 'null'}]",
        "[string] | null",
    );
    check("properties: {a: {not: {}}, b: {not: true}, c: {not: {type: string}}}", "{c?: any}");
    check("{properties: {a: true}, additionalProperties: {not: {}}}", "{a?: any}");
}

#[test]
fn the_named_keys_of_a_record_have_its_values() {
    let record = |more| format!("{{additionalProperties: {{type: string}}, {more}}}");
    check(&record("required: [en]"), "{en: string, *: string}");
    check(&record("propertyNames: {enum: [en, es]}, required: [en]"), "{en: string, es?: string}");
    check("{propertyNames: {$ref: '#/$defs/L'}, $defs: {L: {const: en}}}", "{en?: any}");
    check(&record("propertyNames: {enum: [en, es]}"), "{*: string}");
    check(&record("propertyNames: {type: string}"), "{*: string}");
    check("{patternProperties: {^x: {type: string}}, required: [a]}", "{a: any, *: string}");
}

#[test]
fn a_base_has_all_variants_and_a_variant_only_its_base() {
    let pets = |root: &str, list: &str| {
        format!(
            "{root}
definitions:
  Pet: {{properties: {{kind: true}}, discriminator: {{propertyName: kind}}, {list}}}
  Cat: {{allOf: [{{$ref: '#/definitions/Pet'}}, {{properties: {{lives: true}}}}]}}
  Dog: {{allOf: [{{$ref: '#/definitions/Pet'}}], properties: {{bark: true}}}}"
        )
    };
    for list in ["", "oneOf: [{$ref: '#/definitions/Cat'}, {$ref: '#/definitions/Dog'}]"] {
        let all = "{kind?: any, lives?: any, bark?: any}";
        check(&pets("$ref: '#/definitions/Pet'", list), all);
        check(&pets("allOf: [{$ref: '#/definitions/Pet'}]", list), all);
        check(&pets("$ref: '#/definitions/Cat'", list), "{kind?: any, lives?: any}");
    }
}

#[test]
fn misspelled_keywords_are_found_at_any_depth() {
    for (written, key, meant) in [
        ("propertes: {a: {}}", "propertes", "properties"),
        ("property: {a: {}}", "property", "properties"),
        ("Properties: {a: {}}", "Properties", "properties"),
        ("additional_properties: false", "additional_properties", "additionalProperties"),
        ("item: {}", "item", "items"),
        ("tpye: string", "tpye", "type"),
        ("requried: [a]", "requried", "required"),
        ("anyof: [{}]", "anyof", "anyOf"),
        ("ref: '#'", "ref", "$ref"),
        ("descripton: A", "descripton", "description"),
    ] {
        check(
            &format!("properties: {{a: {{items: {{oneOf: [{{{written}}}]}}}}}}"),
            &format!(
                "main:1: `{key}` is no keyword of JSON Schema, so it is ignored; did you mean `{meant}`?"
            ),
        );
    }
}

#[test]
fn the_keywords_of_tools_and_the_names_of_properties_are_no_misspellings() {
    check(
        "{x-type: string, _required: [a], uiProperties: {a: {}}, enumNames: [A], titles: A, cost: 1,
          href: '#a', types: [Cat], requires: a, definition: A, note: A, when: {}, noneOf: [{}],
          markdownDescription: A, propertyOrdering: [item], errorMessage: {tpye: string},
          default: {propertes: {}}, properties: {item: {}, propertes: {}}}",
        "{item?: any, propertes?: any}",
    );
}

#[test]
fn all_of_adds_properties_and_narrows_values() {
    check(
        "{type: object, allOf: [{properties: {a: true}}, {properties: {b: true}}, {required: [a]}]}",
        "{a: any, b?: any}",
    );
    check("{additionalProperties: true, allOf: [{properties: {a: true}}]}", "{a?: any, *: any}");
    check("allOf: [{type: number}, {type: [integer, string]}]", "integer");
    check("allOf: [{enum: [a, b]}, {enum: [b, c]}]", r#""b""#);
    check("{type: [object, 'null'], allOf: [{properties: {a: true}}]}", "{a?: any} | null");
}

#[test]
fn alternatives_offer_all_their_properties() {
    check(
        "oneOf:
          - {properties: {kind: {const: a}, a: {type: string}}, required: [kind, a]}
          - {properties: {kind: {const: b}}, required: [kind]}
          - {type: 'null'}",
        r#"{kind: "a" | "b", a?: string} | null"#,
    );
    check("anyOf: [{type: string}, {}]", "any");
    check("anyOf: [{properties: {a: true}}, {type: object}]", "{a?: any, *: any}");
    check(
        "{properties: {a: true}, anyOf: [{properties: {b: true}}, {required: [a]}]}",
        "{a?: any, b?: any}",
    );
}

#[test]
fn conditions_add_properties_and_narrow_nothing() {
    check(
        "properties: {kind: {type: string}, size: {type: number}}
if: {properties: {kind: {const: a}}}
then: {properties: {a: {type: string}, size: {const: 1}}, required: [a]}
else: {properties: {b: true}}
dependentSchemas: {a: {properties: {c: true}, required: [c]}}",
        "{kind?: string, size?: number, a?: string, b?: any, c?: any}",
    );
    check("{type: object, if: true, then: {properties: {a: true}}}", "{a?: any, *: any}");
}

#[test]
fn references_within_a_file() {
    check("{$ref: '#/$defs/a~1b%20~0', $defs: {a/b ~: {type: string}}}", "string");
    check("{$ref: '#/x/1', x: [true, {type: string}]}", "string");
    check("{$ref: '#a', $defs: {x: {$anchor: a, type: string}}}", "string");
    check("{$ref: '#a', definitions: {x: {id: '#a', type: string}}}", "string");
    check(
        "{$ref: '#/$defs/a', properties: {b: true}, $defs: {a: {properties: {a: true}}}}",
        "{b?: any, a?: any}",
    );
    check(
        "$id: https://example.com/schemas/main
$ref: /schemas/inner
$defs:
  a: {type: boolean}
  inner: {$id: inner, $ref: '#/$defs/a', $defs: {a: {type: string}}}",
        "string",
    );
}

#[test]
fn references_to_other_files() {
    check_files(
        &[
            (
                "a/main.yaml",
                "{$id: 'https://example.com/main', items: {$ref: '../b/./user.json#/$defs/User'}}",
            ),
            ("b/user.json", r#"{"$defs": {"User": {"properties": {"id": {"$ref": "id.yaml"}}}}}"#),
            ("b/id.yaml", "type: integer"),
        ],
        "[{id?: integer}]",
    );
}

#[test]
fn a_url_is_unknown_and_may_add_any_key() {
    check("$ref: https://example.com/a.json#/b", "any");
    check("{properties: {a: true}, allOf: [{$ref: 'https://example.com/a'}]}", "{a?: any, *: any}");
}

#[test]
fn recursion() {
    check("properties: {next: {$ref: '#'}}", "{next?: {next?: {next?: …}}}");
    check("oneOf: [{allOf: [{$ref: '#'}, {properties: {a: true}}]}]", "{a?: any, *: any}");
    check(
        "$ref: '#/$defs/a'\n$defs:\n  a: {$ref: '#/$defs/b'}\n  b: {$ref: '#/$defs/a'}",
        "main:3: this `$ref` leads back to itself, not to a schema",
    );
}

#[test]
fn notes_come_through_references() {
    let schema = "properties:
  a: {$ref: '#/$defs/User'}
  b: {description: Own., $ref: '#/$defs/User'}
  c: {anyOf: [{$ref: '#/$defs/User'}, {type: 'null'}]}
  d: {title: Title}
$defs: {User: {title: User, description: Shared., properties: {id: true}}}";
    let ty = load_files(&[("main.yaml", schema)]).unwrap();
    let fields = ty.as_record().unwrap().fields.values().map(|field| {
        let line = field.declared_at.as_ref().unwrap().line();
        format!("{line} {} {}", field.ty.get(), field.doc.as_deref().unwrap())
    });
    assert_eq!(
        fields.collect::<Vec<_>>(),
        ["2 User Shared.", "3 User Own.", "4 User | null Shared.", "5 any Title"]
    );
}

#[test]
fn every_mistake_is_found_at_once() {
    check(
        "properties:
  a: {items: {type: strng}}
  b: {$ref: '#/$defs/Usr'}
  c: string
  d: {required: true}
  e: {$ref: gone.json}
$defs:
  User: {properties: [a]}",
        "main:2: JSON Schema has no type `strng`; did you mean `string`?
main:3: `#/$defs/Usr` leads nowhere: there is no `Usr`; did you mean `User`?
main:4: a schema is an object or a boolean, not a string
main:5: `required` takes a list, not a boolean
main:6: cannot follow `gone.json`: no such file
main:8: `properties` takes an object, not a list",
    );
    check_files(
        &[("main.yaml", "allOf: [{$ref: other.json}, {$ref: other.json}]"), ("other.json", "\n{")],
        "other:2: this is not valid JSON: unterminated object",
    );
}

/// Definitions `0` to `count`, where `link` makes each from a reference to the next.
fn chain(count: usize, link: fn(&str) -> String, last: &str) -> String {
    let links =
        (0..count).map(|n| format!("  {n}: {}\n", link(&format!("{{$ref: '#/$defs/{}'}}", n + 1))));
    format!("$ref: '#/$defs/0'\n$defs:\n{}  {count}: {last}", links.collect::<String>())
}

#[test]
fn shared_and_recursive_choices_do_not_multiply_the_work() {
    let last = "{properties: {next: {anyOf: [{$ref: '#'}, {type: 'null'}]}}}";
    let schema =
        chain(20, |next| format!("{{anyOf: [{next}, {{allOf: [{next}, {next}]}}]}}"), last);
    let mut ty = load_files(&[("main.yaml", &schema)]).unwrap();
    for _ in 0..10 {
        ty = ty.as_record().unwrap().type_of("next").unwrap().clone();
    }
    assert_eq!(ty.outline(), "{next?: {next?: {next?: … | null} | null} | null} | null");
}

#[test]
fn a_long_chain_of_references_is_limited() {
    check(
        &chain(300, str::to_owned, "true"),
        "main:203: this is past the nesting limit of 200 levels",
    );
}
