//! CueLoop's text as a syntax. It has no grammar, since the host only replaces exact strings.

use std::sync::Arc;

use base::source::{Source, Span};
use base::types::Type;
use db::Snapshot;
use template::checker::Checker;
use template::notation::Notation;
use template::operand::{Operand, Step};
use template::output::{RenderError, Rendered};
use template::parse::{Grammar, Name, Outline, Parsed, Tags, Template};
use template::symbol::{Meaning, Symbol};
use template::syntax::{Job, Syntax};

use super::context::Context;
use super::files::{File, Need, Slot};
use super::scan::{self, Tag, Variable};
use crate::binding::{Binding, Sample};

pub(super) struct Text;

/// Both lists are in source order.
pub(super) struct Tree {
    pub(super) tags: Vec<Tag>,
    pub(super) variables: Vec<Variable>,
}

impl Grammar for Text {
    fn grammar(&self) -> Option<tree_sitter::Language> {
        None
    }

    /// Gives no errors: what is left over depends on the file's name, the config and the environment.
    fn lower(&self, source: &Arc<Source>, _: Option<&Tags>) -> Parsed {
        let text = source.text();
        let tree =
            Tree { tags: scan::tags(text).collect(), variables: scan::variables(text).collect() };
        Parsed { outline: tree.outline(text), typed_tree: Box::new(tree), errors: Vec::new() }
    }
}

impl Notation for Text {
    fn placeholder(&self, path: &[&str]) -> String {
        braced(&path.join("."))
    }

    fn completion_suffix(&self, symbol: &Symbol, after: &str) -> &'static str {
        let is_group = symbol.value().is_some_and(|value| value.ty.as_record().is_some());
        match after.trim_start_matches(' ').as_bytes() {
            [b'.', ..] if is_group => "",
            _ if is_group => ".",
            [b'}', b'}', ..] | [b'.', b'a'..=b'z', ..] => "",
            [b'}', ..] => "}",
            _ => "}}",
        }
    }
}

impl Syntax for Text {
    /// Its names depend on the project's settings, so the host walks it with [`resolve`].
    fn resolve(&self, _: &Template, _: &mut Checker<'_>) {}

    fn render(&self, template: &Template, _: &Job<'_>) -> Result<Rendered, RenderError> {
        Err(RenderError::new(template.start(), "only the `cueloop` host can render this text"))
    }
}

pub(super) fn resolve(
    snapshot: &Snapshot,
    binding: &Binding,
    template: &Template,
    checker: &mut Checker<'_>,
) {
    let path = template.source.path();
    let Some(file) = File::at(path) else { return };
    let context = Context::of(snapshot, path);
    let tree: &Tree = template.tree();
    for tag in tree.tags.iter().filter(|tag| tag.opening >= 2) {
        if !checker.step(tag.span) {
            return;
        }
        resolve_tag(template, file, &context, binding.samples.first(), tag, checker);
    }
    for variable in &tree.variables {
        let name = &template.source.text()[variable.name.range()];
        checker.refer(variable.name, || {
            let doc = match (snapshot.env(name), variable.default) {
                (Some(_), _) => "This environment variable is set.",
                (None, Some(_)) => "This environment variable is unset, so its default is used.",
                (None, None) => "This environment variable is unset, so it stays as written.",
            };
            Symbol::new(name, Meaning::Local(Type::STRING.into())).doc(doc)
        });
    }
}

pub(super) fn braced(name: &str) -> String {
    ["{{", name, "}}"].concat()
}

impl Tree {
    fn outline(&self, text: &str) -> Outline {
        let tags = self.tags.iter().filter(|tag| tag.opening >= 2).map(|tag| tag.span);
        // A default may hold a tag of its own, and tags must not overlap.
        let variables = self.variables.iter().map(|variable| match variable.default {
            Some(default) if text[default.range()].contains('{') => {
                Span::new(variable.span.start, default.start)
            }
            _ => variable.span,
        });
        let mut tags: Vec<Span> = tags.chain(variables).collect();
        tags.sort_unstable();
        let starts = [0].into_iter().chain(tags.iter().map(|tag| tag.end));
        let ends = tags.iter().map(|tag| tag.start).chain([text.len()]);
        let prose = starts.zip(ends).filter(|(start, end)| start < end);
        let prose = prose.map(|(start, end)| Span::new(start, end)).collect();
        Outline { prose, tags, ..Outline::default() }
    }
}

/// Follows the names of a tag as far as they exist. The host's rules judge the rest.
fn resolve_tag(
    template: &Template,
    file: &File,
    context: &Context,
    sample: Option<&Sample>,
    tag: &Tag,
    checker: &mut Checker<'_>,
) {
    let text = template.source.text();
    let mut owner = Operand::root(context.ty.clone());
    let mut start = tag.name.start;
    for segment in text[tag.name.range()].split('.') {
        let name = Name { text: segment.into(), span: Span::new(start, start + segment.len()) };
        start = name.span.end + 1;
        if owner.is_root() {
            checker.offer(name.span, |_| missing_first(file, text, Symbol::fields(&owner)));
            if let Some((slot, sample)) = file.slot(segment).zip(sample)
                && let Some(symbol) = context.rendered(slot, &sample.data)
            {
                checker.refer(name.span, || symbol);
                return checker.use_whole(&owner.step(Step::Key(name.text), Type::STRING));
            }
        }
        match checker.field(&owner, &name) {
            Some(value) => owner = value,
            None => return,
        }
    }
}

fn missing_first(file: &File, text: &str, mut symbols: Vec<Symbol>) -> Vec<Symbol> {
    let is_missing = |slot: &&Slot| !text.contains(&braced(slot.placeholder.name));
    symbols.sort_by_cached_key(|symbol| {
        match file.slot(&symbol.name).filter(is_missing).map(|slot| slot.need) {
            Some(Need::Enforced | Need::Guide) => 0,
            Some(Need::Optional) => 1,
            None => 2,
        }
    });
    symbols
}
