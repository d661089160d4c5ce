use expect_test::expect;

use crate::fixture::Fixture;

fn record(text: &str) -> Fixture {
    Fixture::new(&format!(
        "//- prompt-lsp.toml\n[[templates]]\nfiles = ['*.hbs']\nhost = 'loop-handlebars'\n//- a.hbs\nText\n//- a.loop.json\n{text}"
    ))
}

#[test]
fn the_first_completion_fits_into_half_typed_json() {
    for (typed, expected) in [
        (r#"{$0"#, r#"{"slug": "#),
        (r#"{"na$0, "slug": "a"}"#, r#"{"name": , "slug": "a"}"#),
        (r#"{"slug": "é", "$0"}"#, r#"{"slug": "é", "name": }"#),
        (r#"{"s$0lg": "a"}"#, r#"{"slug": "a"}"#),
        (r#"{"conditions": {ty$0}}"#, r#"{"conditions": {"type": }}"#),
        (r#"{"conditions": {"type": "$0}}"#, r#"{"conditions": {"type": "signal"}}"#),
        (r#"{"conditions": {"signalSource": $0"#, r#"{"conditions": {"signalSource": "github""#),
        (r#"{"conditions": {"labels": []}, $0"#, r#"{"conditions": {"labels": []}, "slug": "#),
    ] {
        let fixture = record(typed);
        let first = &ide::complete(&fixture.snapshot, &fixture.path, fixture.offset)[0];
        let mut text = typed.replace("$0", "");
        text.replace_range(first.span.range(), &first.text);
        assert_eq!(text, expected);
    }
}

#[test]
fn values_are_offered_only_where_they_are_known() {
    record(r#"{"conditions": {"hasFailedSessions": $0}}"#).completions(expect!["true false"]);
    record(r#"{"conditions": {"labels": ["$0"]}}"#).completions(expect![""]);
    record(r#"{"name": "$0"}"#).completions(expect![""]);
}

#[test]
fn hover_tells_the_two_project_ids_apart() {
    record(r#"{"proj$0ectId": "p""#).hover(expect![[r#"
        ```
        projectId: a string
        ```

        For this project's issues, the template ranks above all others, whatever their specificity. Other issues can still get it: `conditions.projectId` keeps them out."#]]);
    record(r#"{"conditions": {"proj$0ectId": "p"}}"#).hover(expect![[r#"
        ```
        projectId: a string
        ```

        The issue is in this project. This does not raise the rank."#]]);
}
