//! Finds the schema that a `$ref` names: by pointer, by anchor, by `$id` or in another file.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use base::data::{self, Node};
use base::finding::Finding;
use base::paths::normalize;
use base::rule::Rule;
use base::source::{Location, Source, Span};
use base::suggest::did_you_mean;
use indexmap::IndexMap;
use percent_encoding::percent_decode_str;
use rustc_hash::FxHashMap;

/// A schema, and the resource that its references start from.
#[derive(Clone)]
pub(super) struct Schema {
    pub(super) resource: usize,
    pub(super) node: Node,
    /// It is read as the base of one of its variants, and so without them.
    pub(super) is_base: bool,
}

impl Schema {
    fn new(resource: usize, node: &Node) -> Schema {
        Schema { resource, node: node.clone(), is_base: false }
    }

    pub(super) fn place(&self) -> (usize, Span) {
        (self.resource, self.node.span)
    }
}

/// A schema that a document gives a name.
pub(super) struct Definition<'a> {
    section: &'static str,
    pub(super) name: &'a str,
    pub(super) node: &'a Node,
}

impl Definition<'_> {
    pub(super) fn pointer(&self) -> String {
        format!("/{}/{}", self.section, self.name.replace('~', "~0").replace('/', "~1"))
    }
}

pub(super) fn definitions(document: &Node) -> impl Iterator<Item = Definition<'_>> {
    ["components/schemas", "$defs", "definitions"].into_iter().flat_map(move |section| {
        let named = section.split('/').try_fold(document, Node::get).and_then(Node::entries);
        let named = named.into_iter().flatten();
        named.map(move |(name, entry)| Definition { section, name, node: &entry.value })
    })
}

/// A file, or a schema with its own `$id`.
struct Resource {
    source: Arc<Source>,
    root: Node,
    /// A path or a URL. Only its segments matter, so a URL is kept as a path too.
    address: PathBuf,
    anchors: IndexMap<String, Node>,
    /// The resources directly inside this one, by their place.
    inner: FxHashMap<Span, usize>,
}

type Read<'a> = &'a dyn Fn(&Path) -> Result<Arc<Source>, Finding>;

pub(super) struct Resources<'a> {
    read: Read<'a>,
    all: Vec<Resource>,
    by_address: FxHashMap<PathBuf, Result<Schema, Finding>>,
}

impl<'a> Resources<'a> {
    pub(super) fn new(read: Read<'a>) -> Resources<'a> {
        Resources { read, all: Vec::new(), by_address: FxHashMap::default() }
    }

    pub(super) fn add_file(&mut self, source: &Arc<Source>) -> Result<Schema, Finding> {
        let root = data::parse(source).map(|node| self.add_root(source, &node));
        self.by_address.insert(normalize(source.path()), root.clone());
        root
    }

    pub(super) fn add_root(&mut self, source: &Arc<Source>, node: &Node) -> Schema {
        let resource = self.add(Arc::clone(source), node, normalize(source.path()));
        self.index(resource, node);
        self.child(&Schema::new(resource, node), node)
    }

    pub(super) fn child(&self, parent: &Schema, node: &Node) -> Schema {
        let inner = self.all[parent.resource].inner.get(&node.span);
        Schema::new(inner.copied().unwrap_or(parent.resource), node)
    }

    /// What `#` means inside `schema`.
    pub(super) fn root(&self, schema: &Schema) -> Schema {
        Schema::new(schema.resource, &self.all[schema.resource].root)
    }

    pub(super) fn locate(&self, schema: &Schema, span: Span) -> Location {
        self.all[schema.resource].source.at(span)
    }

    /// The target of a reference, or none if it is on the network.
    pub(super) fn resolve(
        &mut self,
        from: &Schema,
        reference: &Node,
    ) -> Result<Option<Schema>, Finding> {
        let location = self.locate(from, reference.span);
        let mistake = |message| Finding::new(Rule::InvalidConfig, location.clone(), message);
        let text = reference.as_str().ok_or_else(|| {
            mistake(format!("`$ref` takes a string, not {}", reference.describe()))
        })?;
        let (address, fragment) = text.split_once('#').unwrap_or((text, ""));
        let Some(root) = self.root_at(from.resource, address, &location)? else { return Ok(None) };
        self.follow(root, fragment)
            .map(Some)
            .map_err(|cause| mistake(format!("`{text}` leads nowhere: {cause}")))
    }

    fn root_at(
        &mut self,
        from: usize,
        address: &str,
        reference: &Location,
    ) -> Result<Option<Schema>, Finding> {
        let base = &self.all[from];
        if address.is_empty() {
            return Ok(Some(Schema::new(from, &base.root)));
        }
        let target = join(&base.address, address);
        let file = join(base.source.path(), address);
        if let Some(known) = self.by_address.get(&target).or_else(|| self.by_address.get(&file)) {
            return known.clone().map(Some);
        }
        if is_url(&file) {
            return Ok(None);
        }
        // Schemas that are published under a URL still lie side by side in their repository.
        match (self.read)(&file) {
            Ok(source) => self.add_file(&source).map(Some),
            Err(_) if is_url(&target) => Ok(None),
            Err(finding) => {
                let message = format!("cannot follow `{address}`: {}", finding.message);
                Err(Finding::new(Rule::InvalidConfig, reference.clone(), message))
            }
        }
    }

    /// The schema that the part of a reference after its `#` names.
    pub(super) fn follow(&self, root: Schema, fragment: &str) -> Result<Schema, String> {
        let fragment = &*percent_decode_str(fragment).decode_utf8_lossy();
        if fragment.is_empty() {
            return Ok(root);
        }
        let Some(pointer) = fragment.strip_prefix('/') else {
            let anchors = &self.all[root.resource].anchors;
            return anchors.get(fragment).map(|node| self.child(&root, node)).ok_or_else(|| {
                let hint = did_you_mean(fragment, anchors.keys().map(String::as_str));
                format!("there is no anchor `{fragment}`{hint}")
            });
        };
        pointer.split('/').try_fold(root, |parent, segment| {
            let key = segment.replace("~1", "/").replace("~0", "~");
            let item = || parent.node.items()?.get(key.parse::<usize>().ok()?);
            let node = parent.node.get(&key).or_else(item).ok_or_else(|| {
                let keys = parent.node.entries().into_iter().flatten().map(|(key, _)| &**key);
                format!("there is no `{key}`{}", did_you_mean(&key, keys))
            })?;
            Ok(self.child(&parent, node))
        })
    }

    fn add(&mut self, source: Arc<Source>, root: &Node, address: PathBuf) -> usize {
        let resource = self.all.len();
        self.by_address.entry(address.clone()).or_insert(Ok(Schema::new(resource, root)));
        let (anchors, inner) = Default::default();
        self.all.push(Resource { source, root: root.clone(), address, anchors, inner });
        resource
    }

    /// Notes every `$id` and anchor in a schema.
    fn index(&mut self, mut resource: usize, node: &Node) {
        for item in node.items().unwrap_or_default() {
            self.index(resource, item);
        }
        let Some(entries) = node.entries() else { return };
        let text = |keyword| node.get(keyword).and_then(Node::as_str);
        // Draft 4 has `id` for `$id`. Up to draft 7, an anchor is the fragment of either.
        let id = text("$id").or_else(|| text("id")).unwrap_or_default();
        let (address, fragment) = id.split_once('#').unwrap_or((id, ""));
        if !address.is_empty() {
            let outer = &self.all[resource];
            let inner = self.add(Arc::clone(&outer.source), node, join(&outer.address, address));
            self.all[resource].inner.insert(node.span, inner);
            resource = inner;
        }
        for anchor in [text("$anchor"), text("$dynamicAnchor"), Some(fragment)] {
            if let Some(anchor) = anchor.filter(|anchor| !anchor.is_empty()) {
                self.all[resource].anchors.insert(anchor.to_owned(), node.clone());
            }
        }
        for (keyword, entry) in entries {
            match &**keyword {
                "const" | "default" | "enum" | "example" | "examples" => {}
                "$defs" | "definitions" | "properties" | "patternProperties" => {
                    for (_, named) in entry.value.entries().into_iter().flatten() {
                        self.index(resource, &named.value);
                    }
                }
                _ => self.index(resource, &entry.value),
            }
        }
    }
}

/// Resolves an address as a link in the document at `base`.
fn join(base: &Path, address: &str) -> PathBuf {
    let address = percent_decode_str(address).decode_utf8_lossy();
    let address = Path::new(&*address);
    normalize(&match address.strip_prefix("/") {
        _ if is_url(address) => address.to_owned(),
        // The first two segments of a URL are its scheme and host.
        Ok(path) if is_url(base) => base.iter().take(2).chain(path).collect(),
        _ => base.parent().unwrap_or(base).join(address),
    })
}

fn is_url(address: &Path) -> bool {
    // One letter before a colon is a drive.
    address.to_string_lossy().split_once(':').is_some_and(|(scheme, _)| {
        scheme.len() > 1 && scheme.chars().all(|c| c.is_ascii_alphanumeric() || "+-.".contains(c))
    })
}
