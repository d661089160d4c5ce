//! The attributes and doc comments before an item, a field or a variant.

use ecow::EcoString;
use tree_sitter::Node;

use super::super::reader::{File, children};

/// No attribute of serde's nests deeper, even inside `cfg_attr`.
const DEEPEST: usize = 8;

#[derive(Default)]
pub(super) struct Attributes {
    all: Vec<Meta>,
    doc: Vec<String>,
}

/// `name`, `name = "value"` or `name(list)`. Of a path, the name is the last part.
#[derive(Default)]
struct Meta {
    name: String,
    value: Option<String>,
    list: Vec<Meta>,
}

/// The children of `node`, each with what is written before it.
pub(super) fn attributed<'t>(file: &File, node: Node<'t>) -> Vec<(Node<'t>, Attributes)> {
    let (mut found, mut pending) = (Vec::new(), Attributes::default());
    for child in children(node) {
        match child.kind() {
            "attribute_item" => {
                let metas = child.named_child(0).map(|it| parse(file, it, 0));
                metas.into_iter().flatten().for_each(|meta| pending.add(meta));
            }
            "line_comment" | "block_comment" => {
                if child.child_by_field_name("outer").is_some() {
                    let lines = file.text_of(child, "doc").trim().split('\n');
                    let lines = lines.map(|line| match child.kind() {
                        "block_comment" => line.trim().trim_start_matches('*').trim(),
                        _ => line,
                    });
                    pending.doc.extend(lines.map(str::to_owned));
                }
            }
            "visibility_modifier" => {}
            _ => found.push((child, std::mem::take(&mut pending))),
        }
    }
    found
}

fn parse(file: &File, node: Node<'_>, depth: usize) -> Vec<Meta> {
    let mut metas = vec![Meta::default()];
    for token in node.children(&mut node.walk()) {
        let last = metas.len() - 1;
        match token.kind() {
            "," => metas.push(Meta::default()),
            "identifier" => metas[last].name = file.text(token).to_owned(),
            "string_literal" | "raw_string_literal" => {
                let quoted = file.text(token).trim_start_matches('r').trim_matches('#');
                let plain = || quoted.trim_matches('"').to_owned();
                metas[last].value = Some(serde_json::from_str(quoted).unwrap_or_else(|_| plain()));
            }
            "token_tree" if depth < DEEPEST => metas[last].list = parse(file, token, depth + 1),
            _ => {}
        }
    }
    metas
}

impl Attributes {
    fn add(&mut self, meta: Meta) {
        match &*meta.name {
            "cfg_attr" if meta.list.first().is_some_and(|condition| condition.name == "test") => {}
            "cfg_attr" => meta.list.into_iter().skip(1).for_each(|inner| self.add(inner)),
            "doc" => self.doc.extend(meta.value.map(|line| line.trim().to_owned())),
            _ => self.all.push(meta),
        }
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
        (!self.doc.is_empty()).then(|| self.doc.join("\n").into())
    }
}
