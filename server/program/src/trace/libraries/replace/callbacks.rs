//! Finds the values of a substitution whose callback looks each name up.

use crate::code::{Expr, Item, Kind, Language};
use crate::trace::heap::{Keys, Slot};
use crate::trace::tracer::{Circumstances, Frame, Tracer};
use crate::trace::value::{Closure, Value};

/// The names that a callback can fill, and whether it fails on another.
///
/// They are the keys of each map that it uses from outside, and the names that it spells itself.
pub(super) fn values_of<'a>(
    tracer: &mut Tracer<'_, 'a>,
    callback: &Closure<'a>,
) -> (Keys<'a>, bool) {
    let (function, place) = (callback.definition.function, callback.definition.place());
    let is_own = |name: &str| {
        place.assigns_variable(name)
            || function.parameters.iter().any(|it| place.code.at(it.target.span).mentions(name))
    };
    let (mut owners, mut spelled, mut is_careful, mut has_index) =
        (Vec::new(), Vec::new(), false, false);
    function.body.walk(&mut |expr| match &expr.kind {
        Kind::Index(parts) => {
            has_index |= root_of(&parts[0]).is_some_and(|it| !is_own(it));
            owners.push(&parts[0]);
        }
        Kind::Call(callee, items) => {
            if let Kind::Member(owner, name) = &callee.kind {
                owners.extend((name == "get").then_some(&**owner));
            }
            owners.extend(
                items
                    .iter()
                    .filter_map(|it| if let Item::Plain(it) = it { Some(it) } else { None }),
            );
        }
        Kind::Text(literal) => spelled.push(literal.text(place.code.source.text())),
        Kind::If(_) | Kind::Try(..) => is_careful = true,
        _ => {}
    });
    let (mut keys, mut has_map) = (Keys::default(), false);
    let frame = || Frame::new(place, callback.scope);
    for owner in owners.into_iter().filter(|it| root_of(it).is_some_and(|it| !is_own(it))) {
        let muted = Circumstances { is_muted: true, ..tracer.now.clone() };
        let value = tracer.under(muted, |it| it.in_frame(frame(), |it| it.evaluate(owner)));
        let value = value.unwrap_or(Value::UNKNOWN);
        // A callback's own parameters, and those of a callback inside it, are no names of the file.
        if tracer.force(&value).alternatives().iter().any(|it| {
            !it.is_scalar() && !matches!(it, Value::External(name) if !name.contains('.'))
        }) {
            let more = tracer.keys_of(&value);
            more.gaps.iter().for_each(|origin| keys.add_gap(*origin));
            keys.known.extend(more.known);
            has_map = true;
        }
    }
    if !has_map {
        keys.add_gap(None);
    }
    for name in spelled
        .iter()
        .filter(|it| !it.is_empty() && it.chars().all(|it| it.is_alphanumeric() || it == '_'))
    {
        keys.known.entry(name.as_str().into()).or_insert(Slot::new(Value::UNKNOWN));
    }
    (keys, has_index && !is_careful && place.code.language == Language::Python)
}

/// The variable at the start of a chain of members.
fn root_of(expr: &Expr) -> Option<&str> {
    match &expr.kind {
        Kind::Name(name) => Some(name),
        Kind::Member(owner, _) => root_of(owner),
        _ => None,
    }
}
