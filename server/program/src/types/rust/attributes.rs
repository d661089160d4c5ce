//! The attributes and doc comments before an item, a field or a variant.

use base::limits::MAX_ATTRIBUTE_DEPTH;
use ecow::EcoString;

use super::super::file::{File, children};
use super::conditions::{Build, open_options};
use crate::tree::Node;

pub(super) struct Attributes {
    /// A doc comment counts as `doc = "…"`.
    written: Vec<Meta>,
    /// The same with each `cfg_attr` that may apply replaced by its content.
    all: Vec<Meta>,
    /// Whether the compiler keeps the item, if that is certain.
    pub(super) is_compiled: Option<bool>,
}

/// `name`, `name = "value"` or `name(list)`. Of a path, the name is the last part.
#[derive(Clone, Default)]
pub(super) struct Meta {
    pub(super) name: String,
    pub(super) value: Option<String>,
    pub(super) list: Vec<Meta>,
}

/// The children of `node`, each with what is written before it.
pub(super) fn attributed<'t>(file: &File, node: Node<'t>) -> Vec<(Node<'t>, Attributes)> {
    let (mut found, mut pending) = (Vec::new(), Vec::new());
    for child in children(node) {
        match child.kind() {
            "attribute_item" => {
                let metas = child.named_child(0).map(|it| parse(file, it, 0));
                pending.extend(metas.into_iter().flatten());
            }
            "line_comment" | "block_comment" => {
                if child.child_by_field_name("outer").is_some() {
                    let lines = file.text_of(child, "doc").trim().split('\n');
                    let lines = lines.map(|line| match child.kind() {
                        "block_comment" => line.trim().trim_start_matches('*').trim(),
                        _ => line,
                    });
                    let doc = |line: &str| Meta {
                        name: "doc".into(),
                        value: Some(line.into()),
                        list: Vec::new(),
                    };
                    pending.extend(lines.map(doc));
                }
            }
            "visibility_modifier" => {}
            _ => found
                .push((child, Attributes::new(std::mem::take(&mut pending), &Build::default()))),
        }
    }
    found
}

fn parse(file: &File, node: Node<'_>, depth: usize) -> Vec<Meta> {
    let mut metas = vec![Meta::default()];
    for token in node.children() {
        let last = metas.len() - 1;
        match token.kind() {
            "," => metas.push(Meta::default()),
            "identifier" | "boolean_literal" => metas[last].name = file.text(token).to_owned(),
            "string_literal" | "raw_string_literal" => {
                let quoted = file.text(token).trim_start_matches('r').trim_matches('#');
                let plain = || quoted.trim_matches('"').to_owned();
                metas[last].value = Some(serde_json::from_str(quoted).unwrap_or_else(|_| plain()));
            }
            "token_tree" if depth < MAX_ATTRIBUTE_DEPTH => {
                metas[last].list = parse(file, token, depth + 1)
            }
            _ => {}
        }
    }
    metas.retain(|meta| !meta.name.is_empty());
    metas
}

/// The attributes that may apply in `build`.
fn expand(metas: &[Meta], build: &Build) -> Vec<Meta> {
    let expand_one = |meta: &Meta| match (&*meta.name, meta.list.split_first()) {
        ("cfg_attr", Some((predicate, _))) if build.decides(predicate) == Some(false) => Vec::new(),
        ("cfg_attr", Some((_, inner))) => expand(inner, build),
        _ => vec![meta.clone()],
    };
    metas.iter().flat_map(expand_one).collect()
}

/// The options that decide which of serde's attributes apply.
fn serde_options(metas: &[Meta]) -> Vec<String> {
    let conditional = metas.iter().filter(|meta| meta.name == "cfg_attr");
    let of_serde = conditional.filter_map(|meta| meta.list.split_first()).filter(|(_, inner)| {
        expand(inner, &Build::default()).iter().any(|meta| meta.name.starts_with("serde"))
    });
    of_serde.flat_map(|(it, inner)| [open_options(it), serde_options(inner)].concat()).collect()
}

impl Attributes {
    fn new(written: Vec<Meta>, build: &Build) -> Attributes {
        let all = expand(&written, build);
        let conditions = written.iter().filter(|meta| meta.name == "cfg");
        let list = conditions.flat_map(|meta| meta.list.clone()).collect();
        let is_compiled = build.decides(&Meta { name: "all".into(), value: None, list });
        Attributes { written, all, is_compiled }
    }

    pub(super) fn in_build(&self, build: &Build) -> Attributes {
        Attributes::new(self.written.clone(), build)
    }

    pub(super) fn serde_options(&self) -> Vec<String> {
        serde_options(&self.written)
    }

    fn inside(&self, name: &str) -> impl Iterator<Item = &Meta> {
        self.all.iter().filter(move |meta| meta.name == name).flat_map(|meta| &meta.list)
    }

    pub(super) fn derives_serialize(&self) -> bool {
        self.inside("derive").any(|meta| meta.name == "Serialize")
    }

    pub(super) fn has(&self, key: &str) -> bool {
        self.inside("serde").any(|meta| meta.name == key)
    }

    /// The value of one of serde's keys, for serialising.
    pub(super) fn value(&self, key: &str) -> Option<&str> {
        self.inside("serde").filter(|meta| meta.name == key).find_map(|meta| {
            let one_way = meta.list.iter().find(|it| it.name == "serialize");
            one_way.unwrap_or(meta).value.as_deref()
        })
    }

    pub(super) fn is_skipped(&self) -> bool {
        self.has("skip") || self.has("skip_serializing")
    }

    /// Code decides what the value looks like.
    pub(super) fn is_custom(&self) -> bool {
        ["serialize_with", "with", "into", "remote"].iter().any(|key| self.has(key))
            || self.inside("serde_as").next().is_some()
    }

    /// The file that `#[path]` gives a module.
    pub(super) fn path(&self) -> Option<&str> {
        self.all.iter().find(|meta| meta.name == "path")?.value.as_deref()
    }

    pub(super) fn doc(&self) -> Option<EcoString> {
        let docs = self.all.iter().filter(|meta| meta.name == "doc");
        let lines = Vec::from_iter(docs.filter_map(|meta| Some(meta.value.as_deref()?.trim())));
        (!lines.is_empty()).then(|| lines.join("\n").into())
    }
}
