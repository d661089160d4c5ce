//! Reads the statements of TypeScript and JavaScript.

mod definitions;
mod expressions;

use std::path::Path;
use std::sync::Arc;

use base::source::Source;

use super::lowering::{
    Lowering, Piecewise, breakable, call_builtin, has_token, is_one_of, member, parts, repeated,
    span,
};
use crate::code::{Code, Expr, Kind, Language};
use crate::skim::skim;
use crate::tree::{Grammar, Node, TSX, TYPESCRIPT, Tree};

/// The global that holds `export default`, and `module.exports` too.
const DEFAULT: &str = "default";

#[derive(Clone, Default)]
struct TypeScript {
    has_common_exports: bool,
}

pub(super) fn grammar_of(path: &Path) -> &'static Grammar {
    // Only in these may `<T>value` be a cast. All the others may hold JSX.
    let is_plain = path.extension().is_some_and(|it| it == "ts" || it == "mts" || it == "cts");
    if is_plain { &TYPESCRIPT } else { &TSX }
}

pub(super) fn read(source: &Arc<Source>) -> Option<Code> {
    let skimmed = skim(Language::TypeScript, grammar_of(source.path()), source.text(), |_| false)?;
    let mut lowering = Lowering::<TypeScript>::of_skimmed(source, &skimmed);
    let root = skimmed.tree.root();
    let mut body = lowering.statements(parts(root));
    if lowering.state.has_common_exports {
        let exports =
            lowering.declare(Kind::Name(DEFAULT.into()).at(root), Kind::Map(Vec::new()).at(root));
        body.insert(0, exports.at(root));
    }
    Some(lowering.finish(Language::TypeScript, body))
}

impl Piecewise for TypeScript {
    const HEAD: &str = "function f() ";

    fn parse(path: &Path, text: &str) -> Option<Tree> {
        Tree::parse(grammar_of(path), text, |_| false)
    }

    fn lower_body(lowering: &mut Lowering<'_, TypeScript>, body: Node<'_>) -> Expr {
        lowering.statement(body)
    }

    fn lower_expression(lowering: &mut Lowering<'_, TypeScript>, node: Node<'_>) -> Expr {
        lowering.expression(node)
    }
}

impl Lowering<'_, TypeScript> {
    /// Imports and declared functions can be used before their place, so they come first.
    fn statements<'t>(&mut self, nodes: impl Iterator<Item = Node<'t>>) -> Vec<Expr> {
        let is_hoisted = |node: &Node<'_>| {
            let declaration = node.child_by_field_name("declaration").unwrap_or(*node);
            matches!(declaration.kind(), "function_declaration" | "import_statement")
        };
        let (hoisted, others): (Vec<_>, Vec<_>) = nodes.partition(is_hoisted);
        hoisted.into_iter().chain(others).map(|node| self.statement(node)).collect()
    }

    fn statement(&mut self, node: Node<'_>) -> Expr {
        self.guarded(node, |this| match node.kind() {
            "statement_block" => Kind::Block(this.statements(parts(node))),
            "expression_statement" => {
                let expression = this.only_part(node);
                this.discard(Expr { span: span(node), ..expression }).kind
            }
            "lexical_declaration" | "variable_declaration" => this.declarators(node),
            "function_declaration"
            | "generator_function_declaration"
            | "class_declaration"
            | "abstract_class_declaration"
            | "enum_declaration" => {
                let (name, value) = (this.field(node, "name"), this.expression(node));
                this.declare(name, value)
            }
            "import_statement" => this.import(node),
            "export_statement" => this.export(node),
            "if_statement" => Kind::If(Box::new([
                this.field(node, "condition"),
                this.block(node, "consequence"),
                this.block(node, "alternative"),
            ])),
            "labeled_statement" => breakable(this.block(node, "body")),
            "else_clause" | "catch_clause" | "finally_clause" => {
                parts(node).last().map_or(Kind::Null, |it| this.statement(it).kind)
            }
            "for_in_statement" => {
                let (target, mut items) = (this.field(node, "left"), this.field(node, "right"));
                if has_token(node, "in") {
                    items = call_builtin("Object.keys", items.span, [items]).at(node);
                }
                Kind::For(Box::new([target, items, this.block(node, "body")]))
            }
            "for_statement" | "while_statement" | "do_statement" => {
                let start = match node.child_by_field_name("initializer") {
                    Some(it) if it.kind().ends_with("_declaration") => this.statement(it),
                    _ => this.field(node, "initializer"),
                };
                let mut turn = vec![this.block(node, "body"), this.field(node, "increment")];
                let is_last = node.kind() == "do_statement";
                turn.insert(usize::from(is_last), this.field(node, "condition"));
                Kind::Block(vec![start, repeated(node, turn).at(node)])
            }
            "try_statement" => {
                let body = this.block(node, "body");
                let handlers = node.child_by_field_name("handler").map(|it| this.statement(it));
                let attempt = Kind::Try(Box::new(body), Vec::from_iter(handlers)).at(node);
                Kind::Block(vec![attempt, this.block(node, "finalizer")])
            }
            "switch_statement" => this.switch_statement(node),
            "return_statement" => {
                let value =
                    parts(node).next().map_or(Kind::Null.at(node), |it| this.expression(it));
                Kind::Return(Box::new(value))
            }
            "throw_statement" => Kind::Raise,
            "break_statement" | "continue_statement" => Kind::Skip,
            _ => Kind::Null,
        })
    }

    fn block(&mut self, node: Node<'_>, field: &str) -> Expr {
        node.child_by_field_name(field).map_or(Kind::Null.at(node), |it| self.statement(it))
    }

    fn declarators(&mut self, node: Node<'_>) -> Kind {
        let declarator = |it: Node<'_>| {
            let (target, value) = (self.field(it, "name"), it.child_by_field_name("value"));
            let value = value.map_or(Kind::Null.at(it), |value| self.expression(value));
            let value = value.declared_as(self.annotation_in(it, "type"));
            self.declare(target, value).at(it)
        };
        // A block would end the scope of the variables.
        Kind::Opaque(parts(node).map(declarator).collect())
    }

    fn module_of(&self, statement: Node<'_>) -> Expr {
        let specifier = self.text_of(statement, "source").trim_matches(['"', '\'']);
        Kind::Import(specifier.into()).at(statement)
    }

    fn import(&mut self, node: Node<'_>) -> Kind {
        let mut steps = vec![self.module_of(node)];
        let clauses = parts(node).filter(|it| it.kind() == "import_clause").flat_map(parts);
        for clause in clauses.chain(parts(node).filter(|it| it.kind() == "import_require_clause")) {
            let (name, value) = match clause.kind() {
                "identifier" => {
                    (self.name(clause), member(self.module_of(node), DEFAULT).at(clause))
                }
                "namespace_import" => (self.only_part(clause), self.module_of(node)),
                "import_require_clause" => (self.only_part(clause), self.module_of(clause)),
                _ => {
                    steps.extend(parts(clause).map(|it| self.specifier(it, node)));
                    continue;
                }
            };
            steps.push(self.declare(name, value).at(clause));
        }
        Kind::Opaque(steps)
    }

    /// One name between the braces of an `import` or `export`.
    fn specifier(&mut self, node: Node<'_>, statement: Node<'_>) -> Expr {
        let name = self.text_of(node, "name");
        let alias = node.child_by_field_name("alias").map(|it| self.text(it));
        let value = match (statement.child_by_field_name("source"), alias) {
            (Some(_), _) => member(self.module_of(statement), name).at(node),
            (None, Some(_)) => Kind::Lazy(Box::new(Kind::Name(name.into()).at(node))).at(node),
            (None, None) => return Kind::Null.at(node),
        };
        self.declare(Kind::Name(alias.unwrap_or(name).into()).at(node), value).at(node)
    }

    /// Every global counts as exported, so only new names need a binding.
    fn export(&mut self, node: Node<'_>) -> Kind {
        let default = || Kind::Name(DEFAULT.into()).at(node);
        if let Some(declaration) = node.child_by_field_name("declaration") {
            let mut steps = vec![self.statement(declaration)];
            if has_token(node, DEFAULT) {
                let value = self.field(declaration, "name");
                steps.push(self.declare(default(), value).at(node));
            }
            return Kind::Opaque(steps);
        }
        match parts(node).next() {
            Some(clause) if clause.kind() == "export_clause" => {
                Kind::Opaque(parts(clause).map(|it| self.specifier(it, node)).collect())
            }
            Some(clause) if clause.kind() == "namespace_export" => {
                let (name, module) = (self.only_part(clause), self.module_of(node));
                self.declare(name, module)
            }
            _ if has_token(node, "*") => Kind::ImportAll(Box::new(self.module_of(node))),
            _ => {
                let value = self.only_part(node);
                self.declare(default(), value)
            }
        }
    }

    fn switch_statement(&mut self, node: Node<'_>) -> Kind {
        let subject = self.field(node, "value");
        let (mut arms, mut values, mut takes_all, mut is_fallen_into) =
            (Vec::new(), Vec::new(), false, false);
        for case in node.child_by_field_name("body").into_iter().flat_map(parts) {
            values.extend(case.child_by_field_name("value").map(|it| self.expression(it)));
            takes_all |= case.kind() == "switch_default";
            let body: Vec<Node<'_>> = case.children_by_field_name("body").collect();
            let Some(&last) = body.last() else { continue };
            // Cases that run on into each other are too entangled to follow.
            if is_fallen_into {
                return Kind::Damaged;
            }
            let last =
                parts(last).last().filter(|_| last.kind() == "statement_block").unwrap_or(last);
            is_fallen_into = !["break", "continue", "return", "throw"]
                .iter()
                .any(|it| last.kind().starts_with(it));
            let condition = is_one_of(std::mem::take(&mut values), span(case));
            let body = Kind::Block(self.statements(body.into_iter())).at(case);
            arms.push(((!std::mem::take(&mut takes_all)).then_some(condition), body));
        }
        breakable(self.switch(subject, arms).at(node))
    }
}
