//! Tells whether a string has other uses than the calls that format it.

use base::source::Location;
use db::Snapshot;

use super::Project;
use super::sources::{Search, Sources, Store};
use crate::code::{Expr, Kind};

const METHODS: &[&str] = &["format", "format_map", "substitute"];

/// Whether all that the program does with the string around `place` is to format it.
///
/// That is sure if the string stands in such a call, or if its name is mentioned nowhere but in those.
pub fn is_only_formatted(snapshot: &Snapshot, project: &Project, place: &Location) -> bool {
    let store = Store::default();
    let mut sources = Sources::new(snapshot, project, &store);
    let Some(code) = sources.code(place.path()) else { return false };
    let (mut formatted, mut function, mut target) = (Vec::new(), None, None);
    code.body.walk(&mut |expr| match (&expr.kind, expr.as_method_call()) {
        (_, Some((owner, name, _))) if METHODS.contains(&name) => formatted.push(owner),
        (Kind::Function(it), _) if it.span.covers(place.span) => function = Some(it.span),
        (Kind::Assign(it), _) if it.value.span.covers(place.span) => target = Some(&it.target),
        _ => {}
    });
    if formatted.iter().any(|it| it.span.covers(place.span)) {
        return true;
    }
    let key = code.key_of(place.span);
    let name = key.rsplit('.').next().unwrap_or_default();
    let local = function.filter(|_| matches!(target, Some(Expr { kind: Kind::Name(_), .. })));
    let scope = local.unwrap_or(code.body.span);
    let is_call =
        |it: &&&Expr| scope.covers(it.span) && it.last_name().is_some_and(|it| it == name);
    let calls = formatted.iter().filter(is_call).count();
    // Its text is searched, since a name may also stand in a string, as in `__all__`.
    let words =
        code.source.text()[scope.range()].split(|it: char| !it.is_alphanumeric() && it != '_');
    let mentions = match local {
        Some(_) => code.index.mentions.of(name).iter().filter(|it| scope.contains(**it)).count(),
        None => words.filter(|it| *it == name).count(),
    };
    let is_private = || {
        let users = sources.search(code.language, &Search::of([name]));
        users.iter().all(|it| it.path == place.path())
    };
    calls > 0 && mentions == calls + 1 && (local.is_some() || is_private())
}
