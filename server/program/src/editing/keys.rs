//! Decides whether the name of a passed value can be changed where the program spells it.

use std::path::Path;

use base::source::{Location, Span};
use db::Snapshot;

use super::sharing::{is_searched_for, is_shared};
use super::{entry_at, innermost, is_identifier, items_of};
use crate::code::{Annotation, Code, Expr, Item, Kind, Language, Operator, Takes};
use crate::readers::code_of;
use crate::trace::RenderCall;
use crate::types::written_at;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Key {
    /// In a string, which can hold any name.
    Quoted,
    /// The name of an argument or a property.
    Bare { is_python: bool },
    /// As in `{ task }`, where it also names the variable.
    Shorthand,
}

impl Key {
    pub fn accepts(self, name: &str) -> bool {
        match self {
            Key::Quoted => true,
            Key::Bare { is_python: true } => is_identifier(Language::Python, name),
            Key::Bare { .. } | Key::Shorthand => is_identifier(Language::TypeScript, name),
        }
    }
}

/// How the key `name` of `call` is written `at` this place. An error says what that line does that
/// forbids a change.
pub fn key_to_rename(
    snapshot: &Snapshot,
    root: &Path,
    call: &RenderCall,
    name: &str,
    at: &Location,
) -> Result<Key, &'static str> {
    const IN_A_TYPE: &str = "declares it in your program, where other code may use it";
    let passed = call.keys.iter().find(|it| it.value.at == *at);
    let mut places = call.chain.iter().chain([at]);
    if passed.is_some_and(|it| it.has_other_readers)
        || places.any(|place| asks_for_key(snapshot, place, name))
    {
        return Err("passes it, but other code reads that key too");
    }
    // Of a nested key, only one in the call itself is known to have no other reader.
    let is_in_call = call.chain.iter().any(|it| it.id() == at.id() && it.span.covers(at.span));
    let code = code_of(snapshot, at.path()).filter(|_| passed.is_some() || is_in_call);
    let code = code.ok_or(IN_A_TYPE)?;
    let Some((holder, key, value)) = entry_at(&code, at.span) else {
        return passed.map_or(Err(IN_A_TYPE), |_| outside_a_map(&code, name, at));
    };
    if is_returned(&code, holder, call.site()) {
        return Err("puts it in a map that is also returned to other code");
    }
    if is_typed(snapshot, call, &code, holder, name) {
        return Err("passes it as a field of a type that your program declares");
    }
    if is_shared(snapshot, root, call, &code, holder) {
        return Err("puts it in a map that other code can get too");
    }
    Ok(match key.kind {
        _ if key.span == value.span => Key::Shorthand,
        Kind::Constant(_) => Key::Bare { is_python: code.language == Language::Python },
        _ => Key::Quoted,
    })
}

/// Whether a wrapper on the way has a parameter of this name, which would take such a keyword for itself.
pub fn is_parameter_on_the_way(snapshot: &Snapshot, call: &RenderCall, name: &str) -> bool {
    call.chain[1..].iter().any(|link| {
        code_of(snapshot, link.path()).is_some_and(|code| {
            let parameters = scope_around(&code, link.span)
                .as_function()
                .into_iter()
                .flat_map(|it| &it.parameters);
            let mut named = parameters.filter(|it| it.takes != Takes::RestByName);
            code.language == Language::Python
                && named.any(|it| it.target.last_name().is_some_and(|it| it == name))
        })
    })
}

/// A search string, an argument as in `insert("task", …)`, or the target of an assignment.
fn outside_a_map(code: &Code, name: &str, at: &Location) -> Result<Key, &'static str> {
    let holds_it = |it: &Expr| matches!(it.kind, Kind::Text(_)) && it.span.covers(at.span);
    let is_written = |expr: &Expr| match &expr.kind {
        Kind::Assign(it) => it.target.span.covers(at.span),
        Kind::Call(..) => items_of(expr).iter().map(Item::value).any(holds_it),
        _ => false,
    };
    // A bare name in a list or a constant may serve to look the value up as well.
    let has_delimiters = at.text().trim_matches(['"', '\'', '`']) != name;
    if has_delimiters && is_searched_for(code, at.text().trim_matches(['"', '\'', '`'])) {
        return Err("replaces it, but other code in the file looks for the same text");
    }
    match has_delimiters || innermost(code, is_written).is_some() {
        true => Ok(Key::Quoted),
        false => Err("spells it in a string that may have other uses"),
    }
}

/// The function around `span`, or else the whole file.
pub(super) fn scope_around(code: &Code, span: Span) -> &Expr {
    innermost(code, |it| it.as_function().is_some() && it.span.covers(span)).unwrap_or(&code.body)
}

/// Whether the code around `place` tests for the key, as in `"task" in values`.
fn asks_for_key(snapshot: &Snapshot, place: &Location, name: &str) -> bool {
    let Some(code) = code_of(snapshot, place.path()) else { return false };
    let scope = scope_around(&code, place.span).span;
    let is_name =
        |it: &Expr| matches!(&it.kind, Kind::Text(it) if it.text(code.source.text()) == name);
    let asks =
        |it: &Expr| matches!(&it.kind, Kind::Binary(Operator::In, sides) if is_name(&sides[0]));
    innermost(&code, |it| scope.covers(it.span) && asks(it)).is_some()
}

/// Whether the function that makes the call also returns the variable that holds the map.
fn is_returned(code: &Code, map: &Expr, call: &Location) -> bool {
    fn holds(result: &Expr, variable: &str) -> bool {
        match &result.kind {
            Kind::Name(name) => name == variable,
            Kind::List(items) | Kind::Map(items) => {
                items.iter().any(|it| holds(it.value(), variable))
            }
            _ => false,
        }
    }

    let scope = scope_around(code, map.span).span;
    let assignment =
        innermost(code, |it| matches!(&it.kind, Kind::Assign(it) if it.value.span == map.span));
    let Some(Kind::Assign(assignment)) = assignment.map(|it| &it.kind) else { return false };
    let Some(variable) = assignment.target.last_name() else { return false };
    let returns_it = |it: &Expr| {
        scope.covers(it.span) && matches!(&it.kind, Kind::Return(result) if holds(result, variable))
    };
    call.id() == code.source.id()
        && scope.covers(call.span)
        && innermost(code, returns_it).is_some()
}

/// Whether the map has an annotation with this field, or is given to a parameter that has one.
fn is_typed(snapshot: &Snapshot, call: &RenderCall, code: &Code, map: &Expr, name: &str) -> bool {
    let declares = |code: &Code, annotation: &Annotation| {
        let ty = written_at(snapshot, code.source.path(), annotation.span);
        ty.as_record().is_some_and(|it| it.fields.contains_key(name))
    };
    let is_annotated = |it: &Expr| match &it.kind {
        Kind::Declared(value, ty) => value.span == map.span && declares(code, ty),
        _ => false,
    };
    let takes_it = |link: &Location| {
        let Some(other) = code_of(snapshot, link.path()) else { return false };
        let holds_map = |span: Span| link.id() == code.source.id() && span.covers(map.span);
        let functions = |it: &Expr| {
            let function = it.as_function().filter(|it| it.span.covers(link.span));
            let parameters = function.filter(|it| !holds_map(it.span)).map(|it| &it.parameters);
            parameters
                .into_iter()
                .flatten()
                .flat_map(|it| &it.annotation)
                .any(|it| declares(&other, it))
        };
        innermost(&other, functions).is_some()
    };
    // TypeScript can also give the type after the map, or to the function that compiles the template.
    let (text, set_up) = (code.source.text(), &call.setup.at);
    let has_type_after_it =
        ["as ", "satisfies "].iter().any(|it| text[map.span.end..].trim_start().starts_with(it));
    let has_type_argument = set_up
        .text()
        .split('(')
        .next()
        .is_some_and(|it| it.ends_with('>') && !it.ends_with("<any>"));
    let is_typed_in_place = code.language == Language::TypeScript
        && (has_type_after_it && !text[map.span.end..].trim_start().starts_with("as const")
            || has_type_argument);
    is_typed_in_place
        || innermost(code, is_annotated).is_some()
        || call.chain[1..].iter().any(takes_it)
}
