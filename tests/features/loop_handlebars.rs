use expect_test::expect;
use project::render::Data;

use crate::fixture::Fixture;

fn prompt(template: &str) -> Fixture {
    Fixture::new(&format!(
        "//- prompt-lsp.toml\n[[templates]]\nfiles = ['*.hbs']\nhost = 'loop-handlebars'\n//- a.hbs\n{template}"
    ))
}

const EVERY_FEATURE: &str = "# {{issue.title}} ({{priority_label issue.priority}})
{{#if labels.length}}{{#each labels}}{{this.name}}{{#unless @last}}, {{/unless}}{{/each}}{{/if}}
{{#if issue.signalPayload}}
```
{{json issue.signalPayload}}
```
{{/if}}
{{> parent_context}}
{{> sibling_context}}
{{> project_and_goal_context}}

{{> api_reference}}

{{> review_instructions}}
";

#[test]
fn a_template_with_every_feature_is_clean_and_renders_with_both_samples() {
    let fixture = prompt(EVERY_FEATURE);
    fixture.is_clean();
    let text = |name| {
        project::render(&fixture.snapshot, &fixture.path.as_path().into(), Data::Sample(name))
            .unwrap()
            .text()
            .into_owned()
    };
    assert!(text("full").contains("## Parent Issue"));
    assert!(!text("sparse").contains("## Parent Issue"));
    assert!(text("sparse").contains("## After Completion"));
}

#[test]
fn a_fence_is_glued_only_to_a_line_with_text() {
    prompt("{{> api_reference}}\n{{> review_instructions}}\n").findings(expect![[r#"
        a.hbs:1 warning glued-fence at "{{> api_reference}}": `api_reference` ends with a code fence and no line end, so the next line is joined to the fence, which then closes nothing; add a blank line after this tag; the full example in Loop's guide has this mistake too
    "#]]);
    prompt("{{> api_reference}}\n{{#if parent}}\nChild\n{{/if}}").findings(expect![[r#"
        a.hbs:1 warning glued-fence at "{{> api_reference}}": `api_reference` ends with a code fence and no line end, so the next line is joined to the fence, which then closes nothing; add a blank line after this tag; the full example in Loop's guide has this mistake too
    "#]]);
    prompt("{{> api_reference}}\r\nNext").fixed("{{> api_reference}}\r\n\r\nNext");
    prompt("{{> api_reference}}\n{{#if parent}}\n\nChild\n{{/if}}").is_clean();
    prompt("{{> api_reference~}}\nNext").is_clean();
    prompt("See {{> api_reference}}\nNext").is_clean();
}

#[test]
fn the_host_has_its_own_mistakes() {
    prompt("{{#each siblings}}{{> parent_context}}{{/each}}\n{{json}}\n{{priority_label issue.status}}\n{{issue}}\n{{{issue.id}}}\n{{eq 1 2}}")
        .findings(expect![[r#"
            a.hbs:1 warning partial-context at "{{> parent_context}}": `parent_context` reads names of the root, but here it gets an item of `siblings`, so its values are empty; pass it `@root`
            a.hbs:2 warning wrong-arguments at "json": `json` takes 1 argument, but gets none
            a.hbs:3 warning wrong-arguments at "issue.status": `priority_label` takes an integer as `priority`, but `issue.status` is a string
            a.hbs:4 warning object-printed at "issue": `issue` is an object, so the prompt gets `[object Object]`; print a part of it, or write `json issue`
            a.hbs:5 error host-refuses at "{{{": Loop refuses a template that has `{{{` anywhere, even in a comment; it escapes nothing, so two braces print the same; Loop's guide leaves this rule out
            a.hbs:6 error unknown-helper at "eq": there is no helper `eq`; the host `loop-handlebars` does not register it
        "#]]);
}

#[test]
fn hover_shows_a_helper_with_its_result() {
    prompt("{{priority_$0label issue.priority}}").hover(expect![[r#"
        ```
        priority_label(priority: integer) -> string
        ```

        Gives the word for a priority: 0 is none, 1 urgent, 2 high, 3 medium and 4 low. Any other value is unknown.

        With sample `full`:
        ```text
        high
        ```
        ≈ 1 token (`o200k_base`; an estimate for other models)"#]]);
}
