//! Says why a config does not claim a file.

use std::path::Path;

use super::{CONFIG_NAME, Config};
use crate::setup::Note;
use crate::workspace::Snapshot;

impl Config {
    /// The reason, and what to do about it. `None` if no entry has to do with the file.
    pub(crate) fn why_unclaimed(&self, snapshot: &Snapshot, path: &Path) -> Option<Note> {
        for entry in self.entries.iter().rev() {
            if entry.schema.as_deref() == Some(path) {
                let text = "it is a schema, and a schema is never a template";
                return Some(Note::at(self.locate(entry.written.schema.as_ref()?), text));
            }
            if let Some(glob) = entry.samples.iter().find(|glob| glob.matches(path)) {
                let text = "it is a sample; narrow `samples` if it is meant as a template";
                return Some(Note::at(self.locate(&glob.written), text));
            }
        }
        if let Some(glob) = self.entries.iter().rev().find_map(|entry| entry.exclusion(path)) {
            let text = format!("`exclude` has `{}`; narrow that to check the file", glob.written);
            return Some(Note::at(self.locate(&glob.written), text));
        }
        if let Some(problem) = self.problems.iter().find(|problem| problem.is_error()) {
            let text = "its config has a mistake; mend that first";
            return Some(Note::at(problem.location.clone(), text));
        }
        let outer = snapshot.config_for(&self.root)?;
        let (index, _) = outer.entry_for(path)?;
        let text = format!(
            "this entry matches, but only the nearest `{CONFIG_NAME}` applies; copy the entry there"
        );
        Some(Note::at(outer.entries[index].location.clone(), text))
    }
}
