//! The samples that are generated from schemas.

use base::source::Source;
use serde_json::{Value, json};
use template::sample::generate::sample;

use super::load;

#[track_caller]
fn check(schema: &str, expected: Value) {
    let ty = load(&Source::new("/schema.yaml", schema), &|_| unreachable!()).unwrap();
    assert_eq!(sample(&ty), expected);
}

#[test]
fn text_is_made_from_the_name() {
    check(
        "properties: {firstName: {type: [string, 'null']}, work_email: {type: string}, task: {}}",
        json!({"firstName": "sample first name", "work_email": "user1@example.com", "task": "sample task"}),
    );
    check("true", json!({}));
}

#[test]
fn examples_come_first_unless_blank() {
    check(
        "properties: {a: {enum: [x, y], examples: [y]}, b: {enum: [x, y]}, c: {default: ''}}",
        json!({"a": "y", "b": "x", "c": "sample c"}),
    );
}

#[test]
fn the_two_items_of_a_list_differ() {
    check(
        "items: {properties: {a: {examples: [one]}, b: {enum: [x, y]}, c: {type: integer}}}",
        json!([{"a": "one", "b": "x", "c": 1}, {"a": "sample a 2", "b": "y", "c": 2}]),
    );
}

#[test]
fn recursion_stops_at_its_second_turn() {
    check(
        "properties: {kids: {items: {$ref: '#'}}}",
        json!({"kids": [{"kids": []}, {"kids": []}]}),
    );
    check("properties: {next: {$ref: '#'}}", json!({"next": {}}));
}
