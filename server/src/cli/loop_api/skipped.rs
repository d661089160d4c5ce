//! Finds the files of a folder that look like Loop's, but that a push leaves out.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use db::{Ignored, Snapshot};
use project::hosts::loop_records::{
    LoopTemplate, is_loop_record, is_loop_template, loop_record_path,
};

use super::folder::Folder;

/// A line for each such file, with the reason.
pub(super) fn skipped_files(
    snapshot: &Snapshot,
    folder: &Folder,
    templates: &[LoopTemplate],
) -> Vec<String> {
    let found: HashSet<&Path> = templates.iter().map(|it| &*it.path).collect();
    let records = templates.iter().filter(|it| it.record.is_some());
    let records: HashSet<&Path> = records.map(|it| &*it.record_path).collect();
    let mut extensions: HashSet<_> = found.iter().filter_map(|path| path.extension()).collect();
    extensions.extend(["hbs", "handlebars", "mustache"].map(OsStr::new));
    let not_ignored: HashSet<PathBuf> =
        snapshot.files_below(&folder.path, Ignored::Skip).iter().cloned().collect();

    let reason = |path: &Path| {
        let record = loop_record_path(path);
        let has_usual_extension = path.extension().is_some_and(|it| extensions.contains(it));
        if found.contains(path) {
            (!records.contains(&*record))
                .then(|| format!("there is no {}", folder.name_of(&record)))
        } else if is_loop_record(path) {
            (!records.contains(path)).then(|| "no template is pushed with it".to_owned())
        } else if is_loop_template(snapshot, path) {
            Some("a `.gitignore` matches it".to_owned())
        } else {
            let is_stray = has_usual_extension && not_ignored.contains(path)
                || !records.contains(&*record) && record.is_file();
            is_stray.then(|| "the config does not make it a `loop-handlebars` template".to_owned())
        }
    };
    let line = |path: PathBuf| {
        let reason = reason(&path)?;
        Some(format!("{}: skipped, as {reason}", folder.name_of(&path)))
    };
    snapshot.files_below(&folder.path, Ignored::Keep).iter().cloned().filter_map(line).collect()
}
