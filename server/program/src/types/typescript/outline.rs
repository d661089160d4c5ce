//! What one file or one block declares, imports and exports.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use indexmap::IndexMap;

use super::{code_in, has_token, is_javascript, unquoted};
use crate::tree::Node;
use crate::types::file::File;

/// The name under which a whole module is imported.
pub(super) const NAMESPACE: &str = "*";

#[derive(Default)]
pub(super) struct Outline {
    pub(super) types: IndexMap<String, Vec<Range<usize>>>,
    /// The declarator of each constant and the declaration of each enum. Other values have no range.
    pub(super) values: HashMap<String, Vec<Range<usize>>>,
    pub(super) imports: HashMap<String, Binding>,
    pub(super) exports: HashMap<String, Binding>,
    /// The modules of `export * from`.
    pub(super) stars: Vec<String>,
    pub(super) has_stray_code: bool,
}

#[derive(Clone)]
pub(super) struct Binding {
    /// The module that exports the name, or else it is in the file's own scope.
    pub(super) from: Option<String>,
    pub(super) name: String,
}

/// A class of JavaScript does not count, since it says too little.
pub(super) fn declared(file: &File) -> Vec<String> {
    let types = Outline::new(file, file.root()).types.into_keys();
    types.filter(|_| !is_javascript(file.path())).collect()
}

/// Every name in a pattern or in a list of parameters, and so at least those that it binds.
pub(super) fn bound_names<'f>(file: &'f File, pattern: Node<'_>) -> Vec<&'f str> {
    let (mut found, mut pending) = (Vec::new(), vec![pattern]);
    while let Some(node) = pending.pop() {
        match node.kind() {
            "identifier" | "shorthand_property_identifier_pattern" => found.push(file.text(node)),
            "type_annotation" => {}
            _ => pending.extend(node.named_children()),
        }
    }
    found
}

impl Outline {
    pub(super) fn of(file: &File) -> Arc<Outline> {
        file.index(|file| Outline::new(file, file.root()))
    }

    pub(super) fn new(file: &File, block: Node<'_>) -> Outline {
        let mut outline = Outline { has_stray_code: block.is_error(), ..Outline::default() };
        for statement in code_in(block) {
            match statement.kind() {
                "import_statement" => outline.add_import(file, statement),
                "export_statement" => outline.add_export(file, statement),
                "ERROR" => outline.has_stray_code = true,
                _ => _ = outline.add_declaration(file, statement),
            }
        }
        outline
    }

    /// Gives the names that `node` declares.
    fn add_declaration<'f>(&mut self, file: &'f File, node: Node<'_>) -> Vec<&'f str> {
        let inner = node.named_child(0).filter(|_| node.kind() == "ambient_declaration");
        let node = inner.unwrap_or(node);
        let name = file.text_of(node, "name");
        match node.kind() {
            "lexical_declaration" | "variable_declaration" => {
                return self.add_variables(file, node);
            }
            "enum_declaration" => {
                self.values.entry(name.into()).or_default().push(node.byte_range())
            }
            "interface_declaration"
            | "type_alias_declaration"
            | "class_declaration"
            | "abstract_class_declaration" => {}
            _ => return Vec::new(),
        }
        self.types.entry(name.into()).or_default().push(node.byte_range());
        vec![name]
    }

    fn add_variables<'f>(&mut self, file: &'f File, declaration: Node<'_>) -> Vec<&'f str> {
        let mut names = Vec::new();
        for declarator in code_in(declaration) {
            let Some(pattern) = declarator.child_by_field_name("name") else { continue };
            let is_constant = has_token(declaration, "const") && pattern.kind() == "identifier";
            for name in bound_names(file, pattern) {
                let range = is_constant.then(|| declarator.byte_range());
                self.values.insert(name.to_owned(), Vec::from_iter(range));
                names.push(name);
            }
        }
        names
    }

    fn add_import(&mut self, file: &File, statement: Node<'_>) {
        let from = module_of(file, statement);
        let clauses = code_in(statement).into_iter().filter(|it| it.kind() == "import_clause");
        for part in clauses.flat_map(code_in) {
            let names = match part.kind() {
                "identifier" => vec![(file.text(part), "default")],
                _ => names_in(file, part),
            };
            self.imports.extend(names.into_iter().map(|it| binding(it, from)));
        }
    }

    fn add_export(&mut self, file: &File, statement: Node<'_>) {
        let (from, is_default) = (module_of(file, statement), has_token(statement, "default"));
        if has_token(statement, "*") {
            self.stars.extend(from.map(str::to_owned));
        }
        for part in code_in(statement) {
            let declared = self.add_declaration(file, part);
            let names = match declared[..] {
                [] if is_default && part.kind() == "identifier" => {
                    vec![("default", file.text(part))]
                }
                [] => names_in(file, part),
                [name] if is_default => vec![("default", name)],
                _ => declared.iter().map(|&name| (name, name)).collect(),
            };
            self.exports.extend(names.into_iter().map(|it| binding(it, from)));
        }
    }
}

/// The new and the original name of each entry in `{ a as b }` or `* as b`.
fn names_in<'f>(file: &'f File, clause: Node<'_>) -> Vec<(&'f str, &'f str)> {
    let entry = |node: Node<'_>| {
        let name = file.text_of(node, "name");
        (node.child_by_field_name("alias").map_or(name, |alias| file.text(alias)), name)
    };
    let parts = code_in(clause).into_iter();
    match clause.kind() {
        "named_imports" | "export_clause" => parts.map(entry).collect(),
        "namespace_import" | "namespace_export" => {
            parts.map(|it| (file.text(it), NAMESPACE)).collect()
        }
        _ => Vec::new(),
    }
}

fn binding((new, original): (&str, &str), from: Option<&str>) -> (String, Binding) {
    (new.to_owned(), Binding { from: from.map(str::to_owned), name: original.to_owned() })
}

fn module_of<'f>(file: &'f File, statement: Node<'_>) -> Option<&'f str> {
    unquoted(file.text_of(statement, "source"))
}
