//! Compares a template of the folder with Loop's, to find what a push would change and undo.

use std::collections::HashSet;

use anyhow::{Context, anyhow, ensure};
use db::Snapshot;
use project::hosts::loop_records::LoopTemplate;
use serde::Deserialize;
use serde_json::Value;

use super::connection::Connection;
use super::folder::Folder;
use super::line_ends;
use super::record::{Record, unknown_key};
use super::routes::{Template, Version};
use super::state::{Base, State};

/// A template of the folder, and what Loop has of it.
pub(super) struct Outgoing {
    pub(super) record: Record,
    /// The record as its file has it.
    written: Value,
    /// The text to upload.
    pub(super) content: String,
    pub(super) base: Option<Base>,
    pub(super) remote: Option<Template>,
    /// A draft in Loop that already has this content.
    pub(super) draft: Option<Version>,
}

/// Both sides of a push.
#[derive(Default)]
pub(super) struct Comparison {
    /// The slugs of the templates that neither side has touched.
    pub(super) untouched: Vec<String>,
    pub(super) outgoing: Vec<Outgoing>,
}

/// Reads both sides, and changes neither.
pub(super) fn compare(
    server: &Connection,
    snapshot: &Snapshot,
    folder: &Folder,
    templates: &[LoopTemplate],
    state: &State,
    has_exact_line_ends: bool,
) -> anyhow::Result<Comparison> {
    let rows = server.templates()?;
    let (mut comparison, mut slugs) = (Comparison::default(), HashSet::new());
    for template in templates {
        let Some(written) = &template.record else { continue };
        let (name, record_name) =
            (folder.name_of(&template.path), folder.name_of(&template.record_path));
        // The check finds these faults too, unless the config turns its rules off.
        let read = |json: &Value| Some((Record::deserialize(json).ok()?, json.clone()));
        let (record, written) = (written.as_ref().ok().and_then(read))
            .with_context(|| format!("`{record_name}` is not a valid record"))?;
        let slug = &record.slug;
        ensure!(slugs.insert(slug.clone()), "`{record_name}` repeats the slug `{slug}`");
        let source = snapshot.source(&template.path);
        let content = source.map_err(|it| anyhow!("`{name}`: {}", it.message))?.text().to_owned();
        let (row, base) = (rows.get(slug), state.bases.get(slug));
        // A request for each of these would keep a large folder from ever passing a rate limit.
        let is_untouched = row.zip(base).is_some_and(|(row, base)| {
            base.describes(row) && base.has_content(&content) && row.record == record
        });
        if is_untouched && !has_exact_line_ends {
            comparison.untouched.push(record.slug);
            continue;
        }
        let remote = row.map(|row| server.template(row)).transpose()?;
        let mut it =
            Outgoing { record, written, content, base: base.cloned(), remote, draft: None };
        if !has_exact_line_ends {
            let model = it.active().map_or("", |active| &active.content);
            it.content = line_ends::like(model, &it.content);
        }
        if let Some(remote) = it.remote.as_ref().filter(|_| it.is_content_changed()) {
            let draft = server.draft_of(&remote.id, &it.content);
            it.draft = draft.with_context(|| format!("cannot list the versions of `{name}`"))?;
        }
        comparison.outgoing.push(it);
    }
    Ok(comparison)
}

impl Outgoing {
    pub(super) fn active(&self) -> Option<&Version> {
        self.remote.as_ref()?.active_version.as_ref()
    }

    pub(super) fn is_content_changed(&self) -> bool {
        self.active().is_some_and(|active| active.content != self.content)
    }

    /// Loop's template, if its record is to be updated. One that was edited only there is left alone.
    pub(super) fn outdated_record(&self) -> Option<&Template> {
        let is_edited = self.base.as_ref().is_none_or(|base| base.record != self.record.digest());
        self.remote.as_ref().filter(|remote| is_edited && remote.record != self.record)
    }

    /// Why a push would undo someone's work. What Loop already has is never in the way,
    /// which makes a rerun safe after a lost answer.
    pub(super) fn obstacle(&self) -> Option<String> {
        let reason = self.conflict().or_else(|| self.erasure())?;
        Some(format!("{}: {reason}", self.record.slug))
    }

    fn conflict(&self) -> Option<String> {
        let (remote, in_record) = (self.remote.as_ref()?, self.outdated_record().is_some());
        let in_content = self.is_content_changed();
        let reason = match (&self.base, self.active()) {
            (None, None) if in_record => {
                return Some(
                    "Loop has another record of this slug, with no version to pull; \
                     copy that record, or choose another slug"
                        .into(),
                );
            }
            (None, _) if in_content || in_record => {
                "it is in Loop, and was never pulled here".into()
            }
            (Some(base), Some(active)) if in_content && base.is_behind(active, &self.content) => {
                format!("the active version has moved to {} since the last pull", active.number)
            }
            (Some(base), _) if in_record && base.record != remote.record.digest() => {
                "the record has changed in Loop since the last pull".into()
            }
            _ => return None,
        };
        Some(format!("{reason}; run `prompt-lsp loop pull` first"))
    }

    /// A key that is missing by a slip must not erase Loop's value, however lenient the check is.
    fn erasure(&self) -> Option<String> {
        let changed = self.record.keys_changed_from(&self.outdated_record()?.record);
        let mut missing = changed.into_iter().filter(|key| self.written.get(key).is_none());
        if let Some(unknown) = unknown_key(&self.written) {
            return Some(format!(
                "the record lacks `{}`, which would erase Loop's, and has the unknown key \
                 `{unknown}`; mend or remove that key",
                missing.next()?
            ));
        }
        let (key, how_to_reset) = missing.find_map(|key| match key {
            "conditions" => Some((key, "to match every issue, write `\"conditions\": {}`")),
            "specificity" => Some((key, "for the default, write `\"specificity\": 10`")),
            // A record leaves out the others to say that it has none, as `pull` writes it.
            _ => None,
        })?;
        Some(format!("the record lacks `{key}`, which would erase Loop's; {how_to_reset}"))
    }
}
