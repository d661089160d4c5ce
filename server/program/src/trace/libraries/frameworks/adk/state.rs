//! Finds the names that any part of a project puts in the state of a session.
//!
//! Agents, tools and callbacks all share that state, in an order that only a run tells.

use crate::code::{Code, Expr, Item, Kind, Language};
use crate::trace::heap::{Keys, Slot};
use crate::trace::sources::{Hit, Search};
use crate::trace::tracer::Tracer;
use crate::trace::value::Value;

const KEYWORDS: &[&str] = &["initial_state", "session_state", "state", "state_delta"];

const READERS: &[&str] = &["debug", "dict", "dumps", "info", "len", "print", "str"];

pub(super) fn names<'a>(tracer: &mut Tracer<'_, 'a>) -> Keys<'a> {
    let search = Search::of(KEYWORDS.iter().copied().chain(["output_key"]));
    let snapshot = tracer.sources.snapshot;
    let mut names = Keys::default();
    for Hit { path, .. } in tracer.sources.search(Language::Python, &search) {
        let may_have_state = snapshot.remember_with_cutoff(&*path, |snapshot, path| {
            let has_sign =
                |text: &str| ["adk", "context", "session"].iter().any(|it| text.contains(it));
            snapshot.source(path).is_ok_and(|it| has_sign(it.text()))
        });
        if !*may_have_state {
            continue;
        }
        let Some(code) = tracer.sources.code(&path) else {
            names.add_gap(None);
            continue;
        };
        for key in keys_written_in(code) {
            let name = key.and_then(|key| {
                tracer.outside_functions(code, |it| {
                    it.evaluate(key).ok().and_then(|key| it.exact(&key))
                })
            });
            match name.zip(key) {
                Some((name, key)) => names.set(
                    name.into(),
                    Slot { at: Some(code.at(key.span)), ..Slot::new(Value::UNKNOWN) },
                ),
                None => names.add_gap(None),
            }
        }
    }
    names
}

/// Each key that the file writes, and nothing for each write whose keys it does not spell.
fn keys_written_in(code: &Code) -> Vec<Option<&Expr>> {
    let is_state = |it: &Expr| it.last_name().is_some_and(|it| KEYWORDS.contains(&&**it));
    let (mut keys, mut maps) = (Vec::new(), Vec::new());
    code.body.walk(&mut |expr| {
        match (&expr.kind, expr.as_method_call()) {
            (Kind::Assign(it), _) => match &it.target.kind {
                Kind::Index(parts) if is_state(&parts[0]) => keys.push(Some(&parts[1])),
                // A variable for the state of a context is no write.
                _ if is_state(&it.target)
                    && !is_state(&it.value)
                    && matches!(it.value.kind, Kind::Map(_) | Kind::Declared(..)) =>
                {
                    maps.push(&it.value)
                }
                _ => {}
            },
            (_, Some((owner, "setdefault", [Item::Plain(key), ..]))) if is_state(owner) => {
                keys.push(Some(key))
            }
            (_, Some((owner, "update", items))) if is_state(owner) => {
                for item in items {
                    match item {
                        Item::Keyed(key, _) => keys.push(Some(key)),
                        Item::Plain(map) | Item::Spread(map) | Item::SpreadKeys(map) => {
                            maps.push(map)
                        }
                    }
                }
            }
            _ => {}
        }
        // Under another name, the state may get any key.
        let is_of_a_context = |it: &Expr| is_state(it) && matches!(it.kind, Kind::Member(..));
        if let Kind::Assign(it) = &expr.kind
            && is_of_a_context(&it.value)
            && !is_state(&it.target)
        {
            keys.push(None);
        }
        let Kind::Call(callee, items) = &expr.kind else { return };
        let only_reads = callee.last_name().is_some_and(|it| READERS.contains(&&**it));
        for item in items {
            match item {
                Item::Plain(it) if is_of_a_context(it) && !only_reads => keys.push(None),
                Item::Keyed(Expr { kind: Kind::Constant(name), .. }, key)
                    if name == "output_key" =>
                {
                    keys.push(Some(key))
                }
                Item::Keyed(Expr { kind: Kind::Constant(name), .. }, map)
                    if KEYWORDS.contains(&&**name) && !matches!(map.kind, Kind::Member(..)) =>
                {
                    maps.push(map)
                }
                _ => {}
            }
        }
    });
    keys.extend(maps.into_iter().flat_map(|it| keys_of(code, it, true)));
    keys
}

fn keys_of<'a>(code: &'a Code, map: &'a Expr, follows_names: bool) -> Vec<Option<&'a Expr>> {
    match &map.kind {
        Kind::Null => Vec::new(),
        Kind::Map(items) => items
            .iter()
            .map(|it| if let Item::Keyed(key, _) = it { Some(key) } else { None })
            .collect(),
        Kind::Declared(inner, _) => keys_of(code, inner, follows_names),
        Kind::Name(name) if follows_names => {
            let (mut keys, mut is_assigned) = (Vec::new(), false);
            let is_it = |it: &Expr| it.last_name() == Some(name);
            code.body.walk(&mut |expr| match &expr.kind {
                Kind::Assign(it) if is_it(&it.target) => {
                    keys.extend(keys_of(code, &it.value, false));
                    is_assigned = true;
                }
                Kind::Assign(it) => keys.extend(match &it.target.kind {
                    Kind::Index(parts) if is_it(&parts[0]) => Some(Some(&parts[1])),
                    _ => None,
                }),
                _ => keys.extend(
                    expr.as_method_call()
                        .filter(|it| is_it(it.0) && it.1 == "update")
                        .map(|_| None),
                ),
            });
            keys.extend((!is_assigned).then_some(None));
            keys
        }
        _ => vec![None],
    }
}
