//! Tells the checker each name, and reports braces that do not do what their author has meant.

use base::advice::Advice;
use base::finding::{Finding, Fix};
use base::rule::Rule;
use base::source::Span;
use base::{markdown, suggest};
use template::checker::{Absence, Checker};
use template::parse::Template;
use template::rules::examples::is_example;

use super::{Field, Fields, Form};

pub(super) fn resolve(engine: Fields, template: &Template, checker: &mut Checker<'_>) {
    let (text, fields) = (template.source.text(), template.tree::<Vec<Field>>());
    let (root, code) = (checker.root(), markdown::code_spans(text));
    let passed = root.ty.as_record().map(|it| &it.fields);
    for field @ Field { span, name, form } in fields {
        if !checker.spend(1 + passed.map_or(0, |it| it.len() / 16), *span) {
            return;
        }
        let is_passed = passed.is_some_and(|it| it.contains_key(&name.text));
        let is_text = match form {
            Form::Artifact => true,
            Form::Lookalike => {
                !is_passed || !is_meant(field, text) || is_example(text, &code, *span)
            }
            Form::Unclosed => true,
            Form::Required if engine == Fields::LlamaIndex && !is_passed => {
                let names = passed.into_iter().flat_map(|it| it.keys()).map(|it| &**it);
                (is_example(text, &code, *span) || text[..span.start].ends_with('{'))
                    && suggest::misspelled(&name.text, names).is_none()
            }
            Form::Required | Form::Optional => false,
        };
        if is_text && !checker.is_probed(*span) {
            continue;
        }
        let absence = match (form, engine) {
            (Form::Optional, _) => Absence::IsTested,
            (_, Fields::LlamaIndex) => Absence::Passes,
            _ => Absence::Fails,
        };
        checker.quietly(is_text, |checker| {
            let value = checker
                .field(&root, name)
                .unwrap_or_else(|| checker.missing(&root, name, absence, |_| None));
            checker.use_whole(&value);
            checker.report(wrong_braces(engine, field, text, is_passed, checker));
        });
    }
}

/// `{name.field}`, `{name[0]}` and `{name:.2f}` work in `str.format`, but `{name: value}` is code.
fn is_meant(Field { span, name, .. }: &Field, text: &str) -> bool {
    let rest = text[name.span.end..span.end].trim_end_matches('}');
    !rest.contains([' ', ',', '\n']) && rest.starts_with(['.', '[', ':', '!'])
        || rest.trim().is_empty()
}

fn wrong_braces(
    engine: Fields,
    field: &Field,
    text: &str,
    is_passed: bool,
    checker: &Checker<'_>,
) -> Option<Finding> {
    let (span, written) = (field.span, &text[field.span.range()]);
    let finding = |rule, message: String| Finding::new(rule, checker.at(span), message);
    if field.form == Form::Lookalike {
        let advice = Advice::new(
            "this framework fills only a bare name, so pass the text itself under a name of its own",
        );
        return Some(
            finding(Rule::UnfilledPlaceholder, format!("`{written}` is sent as it stands"))
                .advised(advice),
        );
    }
    let (opening, closing) = (written.matches('{').count(), written.matches('}').count());
    if closing > opening {
        let fix = Fix::new(
            "Put a space before the brace",
            Span::empty(span.end - (closing - opening)),
            " ",
        );
        let message = "ADK takes every brace after this name, so the text loses one".to_owned();
        return Some(
            finding(Rule::WrongBraces, message)
                .advised(Advice::new("put a space before it").with_fix(fix)),
        );
    }
    let is_doubled = text[..span.start].ends_with('{') && text[span.end..].starts_with('}');
    (is_doubled && is_passed && !matches!(engine, Fields::Adk { .. })).then(|| {
        let whole = Span::new(span.start - 1, span.end + 1);
        let message =
            "doubled braces are no escape here, so the model gets the value between braces"
                .to_owned();
        finding(Rule::WrongBraces, message).advised(Advice::respell(
            "for the value alone",
            whole,
            written,
        ))
    })
}
