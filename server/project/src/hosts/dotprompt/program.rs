//! Gathers the helpers, partials and schemas that the source files of a project register.

use std::path::Path;
use std::sync::Arc;

use db::{Ignored, Snapshot};
use program::{layout, registrations};

use crate::binding::Registrations;

pub(super) fn search(snapshot: &Snapshot, project: &Path) -> Registrations {
    let sources = snapshot.files_where(project, Ignored::Skip, |snapshot, path| {
        registrations::may_register(path) && !in_file(snapshot, path).is_empty()
    });
    let mut found = Registrations::default();
    // Tests count, since the prompts beside them are checked too.
    for path in sources.iter() {
        if !layout::is_foreign(path.strip_prefix(project).unwrap_or(path)) {
            found.extend(&in_file(snapshot, path));
        }
    }
    found
}

fn in_file(snapshot: &Snapshot, path: &Path) -> Arc<Registrations> {
    snapshot.remember_with_cutoff(path, |snapshot, path| {
        let mut found = Registrations::default();
        for (kind, registration) in registrations::in_file(snapshot, path) {
            found.add(kind, registration);
        }
        found
    })
}
