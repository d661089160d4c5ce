//! What a folder and Loop last agreed on. It tells whose side a difference comes from.

use std::collections::BTreeMap;

use anyhow::{Context, ensure};
use prompt_lsp_analysis::LOOP_STATE_NAME;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use sha2::{Digest as _, Sha256};

use super::folder::{File, Folder};
use super::routes::{Id, Version};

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
    pub(super) content: Digest,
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
        self.file.write(&format!("{:#}\n", json!({ "format": FORMAT, "templates": self.bases })))
    }
}

fn parse(bytes: &[u8]) -> anyhow::Result<BTreeMap<String, Base>> {
    let state: Value = serde_json::from_str(str::from_utf8(bytes)?.trim_start_matches('\u{feff}'))?;
    ensure!(state["format"] == FORMAT, "this version of prompt-lsp knows only format {FORMAT}");
    Ok(BTreeMap::deserialize(&state["templates"])?)
}

impl Base {
    /// The base that follows `old`, once the folder has seen `active`.
    pub(super) fn after(old: Option<&Base>, active: &Version, record: Digest) -> Base {
        let draft = old.and_then(|old| old.draft.clone()).filter(|draft| *draft != active.id);
        let content = Digest::of(active.content.as_bytes());
        Base { version: active.id.clone(), content, record, draft }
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
