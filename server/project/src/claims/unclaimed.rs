//! Says why neither a config nor a call claims a file.

use std::iter;
use std::path::Path;
use std::sync::Arc;

use base::finding::Note;
use base::paths::{is_dotenv, is_litter};
use db::Snapshot;

use super::config_problems;
use super::traced::{discovering, traced_around};
use crate::config::patterns::Pattern;
use crate::config::{CONFIG_NAME, Config, config_for};

/// The reason, and what to do about it. `None` if no entry and no call has to do with the file.
pub fn why_unclaimed(snapshot: &Snapshot, path: &Path) -> Option<Note> {
    if is_dotenv(path) {
        return Some(Note::new("it is a dotenv file, which may hold secrets"));
    }
    if is_litter(path) {
        return Some(Note::new("its name is that of a file that an editor or a tool leaves"));
    }
    let by_config = config_for(snapshot, path).and_then(|it| it.why_unclaimed(snapshot, path));
    by_config.or_else(|| why_calls_do_not_claim(snapshot, path))
}

/// `None` if no call renders the file.
fn why_calls_do_not_claim(snapshot: &Snapshot, path: &Path) -> Option<Note> {
    let (traced, template) = (traced_around(snapshot, path)?, path.into());
    let Some(calls) = traced.calls.get(&template) else {
        return traced.whole.lost.iter().find_map(|lost| {
            let (_, reason) = lost.unsupported.as_ref().filter(|(it, _)| *it == template)?;
            Some(Note::at(lost.site().clone(), format!("a call renders it, but {reason}")))
        });
    };
    let text = match discovering(snapshot, path) {
        Some(_) => {
            "a call renders it, but it does not look like a prompt; give it an entry if it is one"
        }
        None => "a call renders it, but the config has `discover = false`; give it an entry",
    };
    Some(Note::at(calls[0].site().clone(), text))
}

impl Config {
    fn why_unclaimed(&self, snapshot: &Snapshot, path: &Path) -> Option<Note> {
        let excluding = |glob: &Pattern| {
            let text = format!("`exclude` has `{}`; narrow that to check the file", glob.written);
            Some(Note::at(self.locate(&glob.written), text))
        };
        if let Some(glob) = self.exclusion(path) {
            return excluding(glob);
        }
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
            return excluding(glob);
        }
        if let Some(problem) =
            config_problems(snapshot, self).iter().find(|problem| problem.is_error())
        {
            let text = "its config has a mistake; mend that first";
            return Some(Note::at(problem.location.clone(), text));
        }
        let outer = self.outer_configs(snapshot);
        let (index, outer) = outer.iter().find_map(|it| Some((it.entry_for(path)?.0, it)))?;
        let text = format!(
            "this entry matches, but only the nearest `{CONFIG_NAME}` applies; copy the entry there"
        );
        Some(Note::at(outer.entries[index].location.clone(), text))
    }

    /// The configs above this one, the nearest first.
    pub(super) fn outer_configs(&self, snapshot: &Snapshot) -> Vec<Arc<Config>> {
        iter::successors(config_for(snapshot, &self.root), |it| config_for(snapshot, &it.root))
            .collect()
    }
}
