//! Tells the checker each name. There is one scope.

use base::advice::Advice;
use base::finding::Finding;
use base::rule::Rule;
use template::checker::{Absence, Checker};
use template::notation::Notation;
use template::operand::Operand;
use template::parse::Template;
use template::rules::values;

use super::{Form, Piece, Placeholder, Plain};

pub(super) fn resolve(engine: &Plain, template: &Template, checker: &mut Checker<'_>) {
    for piece in template.tree::<Vec<Piece>>() {
        let Piece::Placeholder(placeholder) = piece else { continue };
        if !checker.step(placeholder.span) {
            return;
        }
        match placeholder.form {
            Form::Exact => {
                let value = value(engine, placeholder, checker);
                let at = checker.at(placeholder.span);
                let finding =
                    values::object_printed(at, &value, "whatever your program makes of one");
                checker.report(finding.map(|it| it.advised(values::print_a_part(&value))));
            }
            Form::Formatted => _ = value(engine, placeholder, checker),
            Form::Spaced | Form::Unclosed => near_miss(engine, placeholder, checker),
        }
    }
}

fn value(engine: &Plain, placeholder: &Placeholder, checker: &mut Checker<'_>) -> Operand {
    let root = checker.root();
    let flat = [placeholder.flat_name()];
    let is_flat = root.ty.as_record().is_some_and(|it| it.fields.contains_key(&flat[0].text));
    let absence = if engine.strict { Absence::Fails } else { Absence::Passes };
    let path = if is_flat { &flat[..] } else { &placeholder.path };
    let value = path.iter().fold(root, |owner, name| {
        if owner.ty.list_item().is_some() && name.text.parse::<usize>().is_ok() {
            return checker.iterate(&owner);
        }
        checker
            .field(&owner, name)
            .unwrap_or_else(|| checker.missing(&owner, name, absence, |_| None))
    });
    checker.use_whole(&value);
    value
}

/// Reports what the author meant as a placeholder, if the context says so.
fn near_miss(engine: &Plain, placeholder: &Placeholder, checker: &mut Checker<'_>) {
    let context = checker.root().ty;
    let name = placeholder.flat_name();
    let fields = context.as_record().map(|record| &record.fields);
    let has = |name| fields.is_some_and(|fields| fields.contains_key(name));
    let is_known = has(&name.text) || has(&placeholder.path[0].text);
    // Single braces around a name are common in code, and double ones are not.
    let written = checker.text(placeholder.span).to_owned();
    let is_meant = match placeholder.form {
        Form::Spaced => {
            !engine.is_python() && (is_known || context.is_unknown() && engine.open == "{{")
        }
        _ => !engine.is_python() && is_known,
    };
    if is_meant || checker.is_probed(placeholder.span) {
        checker.quietly(true, |checker| value(engine, placeholder, checker));
    }
    if is_meant {
        let reason = match placeholder.form {
            Form::Spaced => "the option `spaces` is off",
            _ => "it is not closed",
        };
        let advice = Advice::respell(reason, placeholder.span, &engine.placeholder(&[&name.text]));
        let message = format!("`{written}` is sent as it stands");
        let finding = Finding::new(Rule::ForeignPlaceholder, checker.at(placeholder.span), message);
        checker.report(finding.advised(advice));
    }
}
