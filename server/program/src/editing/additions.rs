//! Makes a call pass one more value.

use base::source::{Edit, Span};
use db::Snapshot;

use super::{ValueList, innermost, items_of, neighbours, variable_for};
use crate::code::{Code, Expr, Kind, Language};
use crate::readers::code_of;
use crate::trace::{NamedValue, RenderCall};

/// The edits of the call's file that pass a variable as `name`, if the call spells its values.
pub fn addition(snapshot: &Snapshot, call: &RenderCall, name: &str) -> Option<Vec<Edit>> {
    if let Some(list) = ValueList::of(snapshot, call) {
        return Some(vec![list.addition(name)?]);
    }
    let code = code_of(snapshot, call.site().path())?;
    let mut steps = neighbours(call).filter(|_| !call.setup.replacements.is_empty());
    steps.find_map(|step| further_step(&code, step, name))
}

/// Repeats the call of `replace` that fills `known`, for another name.
fn further_step(code: &Code, known: &NamedValue, name: &str) -> Option<Vec<Edit>> {
    let position = |call: &Expr| {
        let items = items_of(call);
        let index = items.iter().position(|it| it.value().span.covers(known.at.span))?;
        (index + 1 < items.len()).then_some(index)
    };
    let replaces =
        |callee: &Expr| callee.last_name().is_some_and(|it| it.to_lowercase().contains("replace"));
    let step = innermost(code, |it| {
        matches!(&it.kind, Kind::Call(callee, _) if replaces(callee)) && position(it).is_some()
    })?;
    let Kind::Call(callee, items) = &step.kind else { return None };
    let (index, method) = (position(step)?, callee.last_name()?);
    let written = |span: Span| &code.source.text()[span.range()];
    let (sought, value) = (items[index].value().span, items[index + 1].value().span);
    let sought = written(sought).replacen(&*known.name, name, 1);
    let pair = format!("{sought}, {}", variable_for(code.language, name));
    // What follows the value, such as a count, holds for the new step too.
    let rest = written(Span::new(value.end, step.span.end));
    let insert = |offset, text| Edit { span: Span::empty(offset), text };
    Some(match (code.language, index) {
        (Language::Go, _) if method == "NewReplacer" => {
            vec![insert(value.end, format!(", {pair}"))]
        }
        (Language::Go, 1) => vec![
            insert(step.span.start, format!("{}(", written(callee.span))),
            insert(step.span.end, format!(", {pair}{rest}")),
        ],
        (_, 0) if matches!(callee.kind, Kind::Member(..)) => {
            vec![insert(step.span.end, format!(".{method}({pair}{rest}"))]
        }
        _ => return None,
    })
}
