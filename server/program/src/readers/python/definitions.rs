//! Reads Python's functions, classes and annotations.

use base::source::Span;
use ruff_python_ast::{self as ast, Expr as Node, Stmt};

use super::Python;
use crate::code::{Annotation, Class, Expr, Function, Kind, Member, Parameter, Role, Takes};
use crate::readers::lowering::{Lowering, Spanned, unknown};

impl Lowering<'_, Python<'_>> {
    pub(super) fn function(&mut self, node: &ast::StmtFunctionDef, is_in_class: bool) -> Expr {
        let decorators = node.decorator_list.iter().map(|it| self.expression(&it.expression));
        let decorators = Vec::from_iter(decorators);
        let has = |names: &[&str]| {
            decorators.iter().filter_map(Expr::last_name).any(|it| names.contains(&&**it))
        };
        let name = self.text(&node.name);
        let role = match name {
            _ if !is_in_class => Role::Plain,
            _ if has(&["staticmethod", "classmethod"]) => Role::Static,
            _ if has(&["property", "cached_property"]) => Role::Getter,
            "__init__" => Role::Constructor,
            _ => Role::Method,
        };
        let is_bound = is_in_class && !has(&["staticmethod"]);
        let at = Span::new(node.name.span().start, node.span().end);
        let is_broken =
            self.state.syntax.errors.has_any_in(node.name.span().to(node.parameters.span()));
        self.unless_broken(at, is_broken, |this| {
            let mut parameters = this.parameters(&node.parameters);
            let outer_names = std::mem::take(&mut this.state.outer_names);
            let body = this.inside_function(|this| this.block(&node.body, at)).without_value();
            this.state.outer_names = outer_names;
            let has_receiver =
                is_bound && parameters.first().is_some_and(|it| it.takes == Takes::One);
            let receiver =
                has_receiver.then(|| parameters.remove(0).target.last_name().cloned()).flatten();
            let returns = node.returns.as_ref().map(|it| this.annotation(it));
            let plain = Function::new(name, at, parameters, body);
            Kind::Function(Box::new(Function { role, receiver, returns, decorators, ..plain }))
        })
    }

    pub(super) fn parameters(&mut self, list: &ast::Parameters) -> Vec<Parameter> {
        let mut parameters = Vec::with_capacity(list.len());
        let positional = list.posonlyargs.iter().chain(&list.args);
        parameters.extend(positional.map(|it| self.parameter(it, Takes::One)));
        // The annotation of `*args` and `**kwargs` is that of each item, and so is left out.
        let rest = |this: &Self, it: &ast::Parameter, takes| Parameter {
            takes,
            ..Parameter::new(this.name(&it.name), None)
        };
        parameters.extend(list.vararg.as_ref().map(|it| rest(self, it, Takes::Rest)));
        parameters.extend(list.kwonlyargs.iter().map(|it| self.parameter(it, Takes::OneByName)));
        parameters.extend(list.kwarg.as_ref().map(|it| rest(self, it, Takes::RestByName)));
        parameters
    }

    fn parameter(&mut self, node: &ast::ParameterWithDefault, takes: Takes) -> Parameter {
        let annotation = node.annotation().map(|it| self.annotation(it));
        let default = node.default().map(|it| self.expression(it));
        Parameter { target: self.name(node.name()), takes, default, annotation }
    }

    pub(super) fn class(&mut self, node: &ast::StmtClassDef) -> Expr {
        let at = Span::new(node.name.span().start, node.span().end);
        self.unless_broken(at, false, |this| {
            // `Base[T]` is `Base`.
            let base =
                |it: &Node| this.expression(it.as_subscript_expr().map_or(it, |it| &it.value));
            let bases = node.bases().iter().map(base).collect();
            let members = node.body.iter().filter_map(|it| this.class_member(it)).collect();
            let (name, span) = (this.text(&node.name).into(), node.name.span());
            Kind::Class(Box::new(Class { name, span, bases, members }))
        })
    }

    fn class_member(&mut self, node: &Stmt) -> Option<Member> {
        let (name, value, annotation) = match node {
            Stmt::FunctionDef(it) if it.decorator_list.iter().any(is_accessor) => return None,
            Stmt::FunctionDef(it) => (it.name.span(), Some(self.function(it, true)), None),
            Stmt::ClassDef(it) => (it.name.span(), Some(self.class(it)), None),
            Stmt::Assign(it) => {
                (it.targets.first()?.span(), Some(self.expression(&it.value)), None)
            }
            Stmt::AnnAssign(it) => {
                let value = it.value.as_ref().map(|it| self.expression(it));
                (it.target.span(), value, Some(self.annotation(&it.annotation)))
            }
            _ => return None,
        };
        Some(Member { name: self.text(name).into(), value, annotation })
    }

    pub(super) fn annotation(&mut self, node: &Node) -> Annotation {
        Annotation { span: node.span(), class: Some(self.named_class(node)) }
    }

    /// Looks through quotes, `Optional`, `Annotated` and `| None`.
    fn named_class(&mut self, mut node: &Node) -> Expr {
        let is_wrapper = |name: &str| ["Optional", "Annotated"].iter().any(|it| name.ends_with(it));
        loop {
            node = match node {
                Node::Name(_) | Node::Attribute(_) => return self.expression(node),
                Node::StringLiteral(it) => return Kind::Name(it.value.to_str().into()).at(node),
                Node::BinOp(it) if it.left.is_none_literal_expr() => &it.right,
                Node::BinOp(it) => &it.left,
                Node::Subscript(it) if is_wrapper(self.text(&*it.value)) => &it.slice,
                Node::Subscript(it) => &it.value,
                Node::Tuple(it) if !it.is_empty() => &it.elts[0],
                _ => return unknown(node),
            };
        }
    }
}

fn is_accessor(decorator: &ast::Decorator) -> bool {
    let attribute = decorator.expression.as_attribute_expr();
    attribute.is_some_and(|it| matches!(it.attr.as_str(), "setter" | "deleter"))
}
