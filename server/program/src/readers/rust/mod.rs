//! Reads Rust's items.

mod expressions;
mod macros;
mod patterns;

use std::path::Path;
use std::sync::Arc;

use base::limits::MAX_PATH_SEGMENTS;
use base::source::Source;

use super::lowering::{Lowering, Piecewise, member, parts, span, unknown};
use crate::code::{
    Annotation, Class, Code, Expr, Function, Kind, Language, Member, Name, Parameter, Role,
};
use crate::skim::skim;
use crate::tree::{Node, RUST, Tree};

/// These types stand for their first argument, as far as a template or an engine is concerned.
const WRAPPERS: &[&str] = &[
    "Arc", "Box", "Cow", "Into", "AsRef", "Lazy", "LazyLock", "Mutex", "OnceCell", "OnceLock",
    "Option", "Rc", "Result", "RwLock",
];

#[derive(Clone, Default)]
struct Rust {
    /// The type whose `impl` is being read.
    own_type: Option<Name>,
}

pub(super) fn read(source: &Arc<Source>) -> Option<Code> {
    let mut skimmed = skim(Language::Rust, &RUST, source.text(), |_| false)?;
    if let Some(text) = macros::spelled_as_calls(source.text(), &skimmed.tree) {
        skimmed = skim(Language::Rust, &RUST, &text, |_| false)?;
    }
    let mut lowering = Lowering::<Rust>::of_skimmed(source, &skimmed);
    let body = lowering.items(skimmed.tree.root());
    Some(lowering.finish(Language::Rust, body))
}

impl Piecewise for Rust {
    const HEAD: &str = "fn f() ";

    fn parse(_: &Path, text: &str) -> Option<Tree> {
        let tree = Tree::parse(&RUST, text, |_| false)?;
        macros::spelled_as_calls(text, &tree)
            .map_or(Some(tree), |it| Tree::parse(&RUST, &it, |_| false))
    }

    fn lower_body(lowering: &mut Lowering<'_, Rust>, body: Node<'_>) -> Expr {
        lowering.expression(body)
    }

    fn lower_expression(lowering: &mut Lowering<'_, Rust>, node: Node<'_>) -> Expr {
        lowering.expression(node)
    }
}

impl Lowering<'_, Rust> {
    /// The items among the children of `node`, without those that only tests have.
    fn items(&mut self, node: Node<'_>) -> Vec<Expr> {
        let (mut items, mut is_for_tests) = (Vec::new(), false);
        for item in parts(node) {
            if item.kind() == "attribute_item" {
                let attribute = self.text(item);
                is_for_tests |=
                    ["cfg(test)", "cfg(all(test", "test]"].iter().any(|it| attribute.contains(it));
            } else if !std::mem::take(&mut is_for_tests) && (is_item(item) || item.is_error()) {
                items.push(self.guarded(item, |this| this.item(item)));
            }
        }
        items
    }

    fn item(&mut self, node: Node<'_>) -> Kind {
        let value = match node.kind() {
            "use_declaration" => {
                return node
                    .child_by_field_name("argument")
                    .map_or(Kind::Null, |it| self.use_tree(it, &[]));
            }
            "impl_item" => return self.detach_members(node, "type"),
            // It declares no class, since any of its methods may be replaced in an `impl`.
            "trait_item" => return self.detach_members(node, "name"),
            "function_item" => Kind::Function(Box::new(self.function(node))),
            "struct_item" | "enum_item" => Kind::Class(Box::new(self.class(node))),
            "const_item" | "static_item" => Kind::Lazy(Box::new(self.field(node, "value"))),
            "mod_item" => match node.child_by_field_name("body") {
                // The items of an inline module count as those of its file.
                Some(body) => {
                    let (mut steps, name) = (self.items(body), self.field(node, "name"));
                    steps.push(self.declare(name, Kind::Import("self".into()).at(node)).at(node));
                    return Kind::Opaque(steps);
                }
                None => Kind::Import(format!("self::{}", self.text_of(node, "name")).into()),
            },
            _ => return Kind::Null,
        };
        let name = self.field(node, "name");
        self.declare(name, value.at(node))
    }

    /// Binds each name in a `use`, whose path starts with `prefix`.
    fn use_tree(&mut self, node: Node<'_>, prefix: &[&str]) -> Kind {
        let path_in = |node: Option<Node<'_>>| {
            let written = node.map_or("", |it| self.text(it)).split("::").map(str::trim);
            Vec::from_iter(prefix.iter().copied().chain(written.filter(|it| !it.is_empty())))
        };
        let (mut path, alias) = match node.kind() {
            "use_list" | "scoped_use_list" => {
                let (path, list) =
                    (path_in(node.child_by_field_name("path")), node.child_by_field_name("list"));
                let trees = parts(list.unwrap_or(node))
                    .map(|it| self.guarded(it, |this| this.use_tree(it, &path)));
                return Kind::Opaque(trees.collect());
            }
            "use_wildcard" => {
                let module = Kind::Lazy(Box::new(self.path(&path_in(parts(node).next()), node)));
                return Kind::ImportAll(Box::new(module.at(node)));
            }
            "use_as_clause" => {
                (path_in(node.child_by_field_name("path")), Some(self.text_of(node, "alias")))
            }
            _ => (path_in(Some(node)), None),
        };
        path.pop_if(|last| *last == "self");
        let (Some(name), true) =
            (alias.or(path.last().copied()), path.len() > 1 || alias.is_some())
        else {
            return Kind::Null;
        };
        // Where the path starts with the name that it binds, that is a crate.
        let value = match &path[..] {
            [first, rest @ ..] if *first == name => {
                self.members(Kind::Import((*first).into()).at(node), rest)
            }
            _ => Kind::Lazy(Box::new(self.path(&path, node))).at(node),
        };
        self.declare(Kind::Name(name.into()).at(node), value)
    }

    fn path(&self, names: &[&str], node: Node<'_>) -> Expr {
        let start = match names.first().copied() {
            None => return unknown(node),
            Some("self") if names.len() == 1 => Kind::Name("self".into()),
            Some(module @ ("crate" | "super" | "self")) => Kind::Import(module.into()),
            Some("Self") => {
                self.state.own_type.clone().map_or(Kind::Opaque(Vec::new()), Kind::Name)
            }
            Some(name) => Kind::Name(name.into()),
        };
        self.members(start.at(node), &names[1..])
    }

    fn members(&self, start: Expr, names: &[&str]) -> Expr {
        let at = start.span;
        names.iter().take(MAX_PATH_SEGMENTS).fold(start, |owner, name| member(owner, name).over(at))
    }

    /// A path as it is written in an expression or a type, without its type arguments.
    fn written_path(&self, node: Node<'_>) -> Expr {
        let (mut names, mut rest) = (Vec::new(), Some(node));
        while let Some(part) = rest {
            let is_scoped = part.kind().starts_with("scoped_");
            if !part.kind().starts_with("generic_") {
                names.push(if is_scoped { self.text_of(part, "name") } else { self.text(part) });
            }
            rest = match is_scoped {
                true => part.child_by_field_name("path"),
                false => parts(part).next().filter(|_| part.kind().starts_with("generic_")),
            };
        }
        names.reverse();
        self.path(&names, node)
    }

    fn class(&mut self, node: Node<'_>) -> Class {
        let owner = self.text_of(node, "name");
        let written = node.child_by_field_name("body").into_iter().flat_map(parts);
        let member = |(index, it): (usize, Node<'_>)| {
            let name = self.text_of(it, "name");
            let (name, value, annotation) = match it.kind() {
                "enum_variant" => (
                    name.into(),
                    Some(Kind::Constant(format!("{owner}::{name}").into()).at(it)),
                    None,
                ),
                "field_declaration" => (name.into(), None, self.annotation_in(it, "type")),
                _ => (index.to_string().into(), None, Some(self.annotation(it))),
            };
            Member { name, value, annotation }
        };
        let members =
            written.filter(|it| !matches!(it.kind(), "attribute_item" | "visibility_modifier"));
        let members = members.enumerate().map(member).collect();
        let at = span(node.child_by_field_name("name").unwrap_or(node));
        Class { name: owner.into(), span: at, bases: Vec::new(), members }
    }

    fn detach_members(&mut self, node: Node<'_>, owner: &str) -> Kind {
        let owner = self.annotation_in(node, owner).and_then(|it| it.class?.last_name().cloned());
        let Some((owner, body)) = owner.zip(node.child_by_field_name("body")) else {
            return Kind::Null;
        };
        let outer = self.state.own_type.replace(owner.clone());
        for item in self.items(body) {
            if let Kind::Assign(assignment) = item.kind
                && let Some(name) = assignment.target.last_name().cloned()
            {
                self.detached.push((
                    owner.clone(),
                    Member { name, value: Some(assignment.value), annotation: None },
                ));
            }
        }
        self.state.own_type = outer;
        Kind::Null
    }

    fn function(&mut self, node: Node<'_>) -> Function {
        let (mut parameters, mut has_self) = (Vec::new(), false);
        for written in node.child_by_field_name("parameters").into_iter().flat_map(parts) {
            let pattern = written.child_by_field_name("pattern").unwrap_or(written);
            match pattern.kind() {
                "self_parameter" | "self" => has_self = true,
                "attribute_item" => {}
                _ => parameters.push(Parameter::new(
                    self.pattern(pattern),
                    self.annotation_in(written, "type"),
                )),
            }
        }
        let body = self.inside_function(|this| {
            node.child_by_field_name("body").map_or(unknown(node), |it| this.body(it))
        });
        Function {
            role: if has_self { Role::Method } else { Role::Plain },
            receiver: has_self.then(|| "self".into()),
            returns: self.annotation_in(node, "return_type"),
            ..Function::new(self.text_of(node, "name"), node, parameters, body)
        }
    }

    fn annotation_in(&mut self, node: Node<'_>, field: &str) -> Option<Annotation> {
        node.child_by_field_name(field).map(|it| self.annotation(it))
    }

    fn annotation(&mut self, node: Node<'_>) -> Annotation {
        let mut named = node;
        loop {
            let head = self.text_of(named, "type").rsplit("::").next().unwrap_or_default();
            let inner = match named.kind() {
                "reference_type" | "abstract_type" => parts(named).last(),
                "generic_type" if WRAPPERS.contains(&head) => {
                    parts(named).last().and_then(|it| parts(it).find(|it| it.kind() != "lifetime"))
                }
                _ => None,
            };
            let Some(inner) = inner else { break };
            named = inner;
        }
        let is_named =
            named.kind().contains("identifier") || named.kind().starts_with("generic_type");
        Annotation { span: span(node), class: is_named.then(|| self.written_path(named)) }
    }
}

fn is_item(node: Node<'_>) -> bool {
    node.kind().ends_with("_item") || node.kind() == "use_declaration"
}
