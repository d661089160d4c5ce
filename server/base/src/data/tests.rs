use std::fmt::Write;

use super::*;

/// Compares the data as JSON, or the finding with its line.
#[track_caller]
fn check(name: &str, text: &str, expected: &str) {
    let actual = match parse(&Source::new(name, text)) {
        Ok(node) => node.to_json().to_string(),
        Err(finding) => format!("{}: {}", finding.location.line(), finding.message),
    };
    assert_eq!(actual, expected);
}

/// Compares the text under each key and value of the outermost object.
#[track_caller]
fn check_spans(name: &str, text: &str, expected: &[&str]) {
    let node = parse(&Source::new(name, text)).unwrap();
    let spans =
        node.entries().unwrap().values().flat_map(|entry| [entry.key_span, entry.value.span]);
    assert_eq!(spans.map(|span| &text[span.range()]).collect::<Vec<_>>(), expected);
}

#[test]
fn json_may_have_comments_and_trailing_commas() {
    check(
        "a.json",
        "\u{feff}// note\r\n{\"b\": [1, null,], \"a\": true,}",
        r#"{"b":[1,null],"a":true}"#,
    );
}

#[test]
fn numbers_keep_their_last_digit() {
    let numbers = "[18446744073709551615,-9007199254740993,0.30000000000000004,2.0]";
    check("a.json", numbers, numbers);
    check("a.yaml", numbers, numbers);
}

#[test]
fn yaml_has_the_core_scalars_aliases_and_merges() {
    check("a.yml", "[no, ~, 0x10, '1', .inf, {1: }]", r#"["no",null,16,"1",".inf",{"1":null}]"#);
    check(
        "a.yml",
        "a: &a {x: 1, y: 2}\nb: {y: 3, <<: *a}",
        r#"{"a":{"x":1,"y":2},"b":{"y":3,"x":1}}"#,
    );
    check("a.yml", "\u{feff}a: |\r\n  one\r\n  two\r\n---\r\n", r#"{"a":"one\ntwo\n"}"#);
    check("a.yml", "# nothing\n", "null");
}

#[test]
fn spans_count_bytes() {
    check_spans(
        "a.json",
        "\u{feff}{\"é\": \"日本\", \"b\": [1]}",
        &["\"é\"", "\"日本\"", "\"b\"", "[1]"],
    );
    check_spans(
        "a.yaml",
        "\u{feff}# 🙂\r\né: 日本 # ü\r\nt: |\r\n  ü\r\nb:\r\n  c: 'ö'\r\n\r\nd: [1, 2] # end\r\ne: \"é\" # end\r\n",
        &["é", "日本", "t", "|\r\n  ü\r\n", "b", "c: 'ö'", "d", "[1, 2]", "e", "\"é\""],
    );
    check_spans(
        "a.yaml",
        "a: 'b''c' # 'd'\ne:\n\nf: \"\\\"\" # \"",
        &["a", "'b''c'", "e", "", "f", r#""\"""#],
    );
}

#[test]
fn mistakes_have_a_line() {
    check("a.json", "{\n\"a\": 1\n\"b\": 2}", "2: this is not valid JSON: expected comma");
    check("a.json", "", "1: this is not valid JSON: it is empty");
    check("a.json", "\n1e999", "2: this number is out of range");
    check(
        "a.yaml",
        "a: 1\nb: c: d",
        "2: this is not valid YAML: mapping values are not allowed in this context",
    );
    check("a.yaml", "a: 1\n---\nb: 2", "3: a second YAML document starts here; keep one");
    check("a.yaml", "a: {{name}}", "1: a key cannot be an object; put the text in quotes");
    check("a.yaml", "a: &a [*a]", "1: this alias is inside the value that it names");
}

#[test]
fn nesting_and_aliases_are_limited() {
    let too_deep = "1: this is past the nesting limit of 200 levels";
    check("a.json", &("[".repeat(201) + &"]".repeat(201)), too_deep);
    check("a.json", &"[".repeat(100_000), too_deep);
    check("a.yaml", &"- ".repeat(100_000), too_deep);
    check("a.yaml", &"[".repeat(100_000), too_deep);

    let mut doubling = String::from("[&a0 x");
    for level in 0..60 {
        write!(doubling, ", &a{} [*a{level}, *a{level}]", level + 1).unwrap();
    }
    check("a.yaml", &(doubling + "]"), "1: aliases expand past the limit of 8 MiB");
}

#[test]
fn damaged_text_gives_data_or_a_finding_inside_the_text() {
    let pieces = [
        "é", "🙂", "\"", "'", "\\", "\\u", "{", "}", "[", "]", ":", ": ", ",", "- ", "\n", "\r\n",
        " ", "&a ", "*a", "|", "#", "/*", "1", "-", "!", "%", "? ", "---",
    ];
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..5000 {
        let text: String =
            (0..random.usize(..10)).map(|_| random.choice(pieces).unwrap()).collect();
        for name in ["a.json", "a.yaml"] {
            let parsed = parse(&Source::new(name, &*text));
            let span = parsed.map_or_else(|finding| finding.location.span, |node| node.span);
            assert!(text.get(span.range()).is_some(), "{name}: {text:?}");
        }
    }
}
