//! Tells whether a value may have a field that its declared class lacks.

use base::limits::MAX_GENERATIONS;
use db::Snapshot;

use super::Project;
use super::sources::{Search, Sources, Store};
use crate::code::{Code, Kind, Language, Name};

/// Whether a subclass of the type mentions `field`, or code that knows the type assigns it.
///
/// This searches the project, so ask only about a field that is about to be reported.
pub fn may_gain_field(
    snapshot: &Snapshot,
    project: &Project,
    type_name: &str,
    field: &str,
) -> bool {
    let store = Store::default();
    let mut sources = Sources::new(snapshot, project, &store);
    // Go and Rust have no subclasses, and no field can be added to a struct.
    [Language::Python, Language::TypeScript].into_iter().any(|language| {
        let mut family = vec![Name::from(type_name)];
        for _ in 0..MAX_GENERATIONS {
            let known = family.len();
            for hit in sources.search(language, &Search::of(family.iter().map(Name::as_str))) {
                let Some(code) = sources.code(&hit.path) else { continue };
                if gives_field(code, &mut family, field) {
                    return true;
                }
            }
            if family.len() == known {
                break;
            }
        }
        false
    })
}

/// Also adds to `family` the subclasses that the file declares.
fn gives_field(code: &Code, family: &mut Vec<Name>, field: &str) -> bool {
    // An interface leaves nothing in the code but its words.
    let has_wider_interface =
        family.iter().any(|name| code.source.text().contains(&format!("extends {name}")));
    let mut is_given = has_wider_interface && code.mentions(field);
    code.body.walk(&mut |expr| {
        if let Kind::Assign(assignment) = &expr.kind
            && let Kind::Member(owner, name) = &assignment.target.kind
        {
            is_given |=
                name == field && owner.last_name().is_none_or(|it| it != "self" && it != "this");
        }
        let Kind::Class(class) = &expr.kind else { return };
        if class.bases.iter().filter_map(|it| it.last_name()).any(|base| family.contains(base)) {
            is_given |= code.at(expr.span).mentions(field);
            family.extend((!family.contains(&class.name)).then(|| class.name.clone()));
        }
    });
    is_given
}
