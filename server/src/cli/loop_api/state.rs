//! What a folder and Loop last agreed on. It tells whose side a difference comes from.

use std::collections::BTreeMap;

use anyhow::{Context, ensure};
use base::source::{BOM, without_bom};
use project::hosts::loop_records::LOOP_STATE_NAME;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use sha2::{Digest as _, Sha256};

use super::folder::{File, Folder};
use super::line_ends::{are_alike, with_crlf, with_lf};
use super::routes::{Id, Template, Version};

const FORMAT: u64 = 1;

pub(super) struct State {
    file: File,
    /// By slug.
    pub(super) bases: BTreeMap<String, Base>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Base {
    /// The active version.
    version: Id,
    /// Its text, with LF for each CRLF.
    content: Digest,
    pub(super) record: Digest,
    /// The draft that was pushed last. Its promotion, by anyone, is no surprise.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) draft: Option<Id>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Digest(String);

impl State {
    pub(super) fn read(folder: &Folder) -> anyhow::Result<State> {
        let file = folder.file(folder.path.join(LOOP_STATE_NAME))?;
        let bases = file.bytes.as_deref().map(parse).transpose().with_context(|| {
            format!("cannot use `{}`; restore it, or delete it and pull", file.name)
        })?;
        Ok(State { file, bases: bases.unwrap_or_default() })
    }

    pub(super) fn save(&mut self) -> anyhow::Result<()> {
        let text = format!("{:#}\n", json!({ "format": FORMAT, "templates": self.bases }));
        if self.file.text().is_some_and(|old| are_alike(old, &text)) {
            return Ok(());
        }
        self.file.write(&text)
    }
}

fn parse(bytes: &[u8]) -> anyhow::Result<BTreeMap<String, Base>> {
    let state: Value = serde_json::from_str(without_bom(str::from_utf8(bytes)?))?;
    ensure!(state["format"] == FORMAT, "this version of prompt-lsp knows only format {FORMAT}");
    Ok(BTreeMap::deserialize(&state["templates"])?)
}

impl Base {
    /// The base that follows `old`, once the folder has seen `active`.
    pub(super) fn after(old: Option<&Base>, active: &Version, record: Digest) -> Base {
        let draft = old.and_then(|old| old.draft.clone()).filter(|draft| *draft != active.id);
        let content = Digest::of(with_lf(&active.content).as_bytes());
        Base { version: active.id.clone(), content, record, draft }
    }

    /// Whether `text` is the agreed text, whatever its line ends and byte order mark.
    pub(super) fn has_content(&self, text: &str) -> bool {
        // A stored digest may also be of the exact bytes that Loop had.
        let text = without_bom(text);
        let forms = [&with_lf(text), text, &with_crlf(text)];
        let is_agreed = |text: &str| Digest::of(text.as_bytes()) == self.content;
        forms.iter().any(|form| is_agreed(form) || is_agreed(&format!("{BOM}{form}")))
    }

    /// Whether Loop's `row` still has the agreed version and record.
    pub(super) fn describes(&self, row: &Template) -> bool {
        row.active_version_id.as_ref() == Some(&self.version) && row.record.digest() == self.record
    }

    /// Whether to push `text` would undo the change that made `active` the active version.
    pub(super) fn is_behind(&self, active: &Version, text: &str) -> bool {
        !self.expects(active) || self.version != active.id && self.has_content(text)
    }

    pub(super) fn expects(&self, active: &Version) -> bool {
        self.version == active.id || self.draft.as_ref() == Some(&active.id)
    }
}

impl Digest {
    pub(super) fn of(bytes: &[u8]) -> Digest {
        Digest(format!("sha256:{:x}", Sha256::digest(bytes)))
    }
}
