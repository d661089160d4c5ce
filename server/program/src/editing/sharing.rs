//! Whether code that tracing has not run may get hold of a map, or look for a placeholder.

use std::path::Path;

use base::source::Location;
use db::{Ignored, Snapshot};

use super::keys::scope_around;
use super::{innermost, items_of};
use crate::code::{Code, Expr, Item, Kind};
use crate::trace::RenderCall;

/// Whether the function that gives `map` has another caller, or another file imports it or its variable.
pub(super) fn is_shared(
    snapshot: &Snapshot,
    root: &Path,
    call: &RenderCall,
    code: &Code,
    map: &Expr,
) -> bool {
    let (scope, file) = (scope_around(code, map.span), code.source.path());
    let holds = |outer: &Expr, link: &Location| link.path() == file && outer.span.covers(link.span);
    let is_function = scope.as_function().is_some();
    if call
        .chain
        .iter()
        .any(|it| it.path() == file && it.span.covers(map.span) || is_function && holds(scope, it))
    {
        return false;
    }
    let key = code.key_of(map.span);
    let variable = key.split('.').next().unwrap_or_default();
    let name =
        scope.as_function().map(|it| &*it.name).filter(|it| !it.is_empty()).unwrap_or(variable);
    let mentions = |text: &str| {
        let lines = text.lines().filter(|it| {
            !["import ", "from ", "use "].iter().any(|word| it.trim_start().starts_with(word))
        });
        lines
            .flat_map(|it| it.split(|it: char| !it.is_alphanumeric() && it != '_'))
            .filter(|it| *it == name)
            .count()
    };
    // Variables often have common names, so a file must name the module too.
    let modules = [file.file_stem(), file.parent().and_then(Path::file_name)]
        .map(|it| it.and_then(|it| it.to_str()).unwrap_or_default());
    let files = snapshot.files_below(root, Ignored::Skip);
    let others = files
        .iter()
        .filter(|it| it.extension() == file.extension() && *it != file)
        .filter_map(|it| snapshot.source(it).ok());
    let importers =
        others.filter(|it| is_function || modules.iter().any(|module| it.text().contains(module)));
    let elsewhere: usize = importers.map(|it| mentions(it.text())).sum();
    // Within its own file, tracing sees who reads a constant.
    let own = if is_function {
        mentions(code.source.text()).saturating_sub(1)
    } else {
        usize::from(call.site().path() == file)
    };
    own + elsewhere > 1
}

/// Whether the file has the same search string in anything but a call that replaces it.
pub(super) fn is_searched_for(code: &Code, sought: &str) -> bool {
    let is_it = |it: &Expr| match &it.kind {
        Kind::Text(text) => code.source.text()[text.content.range()] == *sought,
        _ => false,
    };
    let searches = |expr: &Expr| match &expr.kind {
        Kind::Binary(_, sides) => sides.iter().any(is_it),
        Kind::Call(callee, _) if items_of(expr).iter().map(Item::value).any(is_it) => {
            let name = callee.last_name().map(|it| it.to_lowercase()).unwrap_or_default();
            let is_joined =
                || code.source.text()[expr.span.end..].trim_start().starts_with(".join(");
            !(name.contains("replace")
                || ["insert", "sub", "set"].contains(&&*name)
                || name == "split" && is_joined())
        }
        _ => false,
    };
    // The arguments of a macro are not read.
    let in_assertion = code
        .source
        .text()
        .lines()
        .any(|it| it.trim_start().starts_with("assert") && it.contains(sought));
    in_assertion || innermost(code, searches).is_some()
}
