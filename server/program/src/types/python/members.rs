//! The attributes, properties and methods that the body of a class declares.

use std::sync::Arc;

use base::types::{Function, Type};
use ecow::EcoString;
use indexmap::IndexMap;
use ruff_python_ast::{Expr, Parameter, Parameters, Stmt, StmtClassDef, StmtFunctionDef};
use rustc_hash::FxHashMap;

use super::super::reader::Reader;
use super::super::shape::{Member, Method, Shape};
use super::nodes::{Assignment, arguments, keyword, path_of, statements, string};
use super::{BUILTINS, Site};
use crate::readers::Spanned;

impl Site<'_> {
    pub(super) fn members(&self, reader: &mut Reader<'_>, class: &StmtClassDef) -> Vec<Member> {
        let body = statements(&class.body);
        let mut members: IndexMap<EcoString, Member> = IndexMap::new();
        let mut assigned = Vec::new();
        for (index, statement) in body.iter().enumerate() {
            let found = match (statement, Assignment::of(statement)) {
                (_, Some(assignment)) => {
                    let doc = description(&assignment).or_else(|| self.doc_around(&body, index));
                    let shape = self.ty(reader, assignment.annotation);
                    let optional =
                        self.is_optional(reader, class.arguments.as_deref(), assignment.annotation);
                    let member = |it| Member {
                        doc: doc.clone(),
                        optional,
                        ..self.member(it, shape.clone())
                    };
                    assignment.places().into_iter().map(member).collect()
                }
                (Stmt::FunctionDef(function), _) => {
                    assigned.extend(self.assigned_to_self(reader, function));
                    Vec::from_iter(self.function(reader, function))
                }
                (Stmt::ClassDef(inner), _) => vec![self.member(&inner.name, Shape::UNKNOWN)],
                _ => continue,
            };
            members.extend(found.into_iter().map(|it| (it.name.clone(), it)));
        }
        let declared = members.len();
        for member in assigned {
            match members.get_full_mut(&member.name) {
                // Each assignment may give it another type.
                Some((index, _, earlier)) if index >= declared => earlier.shape = Shape::UNKNOWN,
                Some(_) => {}
                None => _ = members.insert(member.name.clone(), member),
            }
        }
        members.into_values().filter(|it| is_visible(&it.name)).collect()
    }

    fn function(&self, reader: &mut Reader<'_>, node: &StmtFunctionDef) -> Option<Member> {
        if !is_visible(&node.name) {
            return None;
        }
        let (mut is_property, mut is_static, mut is_wrapped) = (false, false, false);
        for decorator in node.decorator_list.iter().map(|it| &it.expression) {
            if let [_, .., "setter" | "deleter"] = path_of(decorator)[..] {
                return None;
            }
            match self.library_name(reader, Some(decorator)).as_deref() {
                Some("property" | "cached_property" | "computed_field") => is_property = true,
                Some("staticmethod") => is_static = true,
                Some("classmethod" | "abstractmethod" | "override" | "final") => {}
                _ => is_wrapped = true,
            }
        }
        let doc = node.body.first().and_then(docstring);
        let returns = self.ty(reader, node.returns.as_deref());
        let shape = if is_wrapped {
            Shape::UNKNOWN
        } else if is_property {
            returns
        } else {
            let bare = Function::new(&node.name, doc.as_deref().unwrap_or_default());
            let signature = self.signature(bare, &node.parameters, is_static);
            Shape::Method(Arc::new(Method { signature, returns }))
        };
        Some(Member { doc, ..self.member(&node.name, shape) })
    }

    fn signature(
        &self,
        mut function: Function,
        parameters: &Parameters,
        is_static: bool,
    ) -> Function {
        // To follow any other type would be to read most of the program.
        let builtin = |parameter: &Parameter| {
            let written = parameter.annotation().map(|it| self.module.text(it));
            BUILTINS
                .iter()
                .find(|(name, _)| Some(*name) == written)
                .map_or(Type::UNKNOWN, |(_, ty)| ty.clone())
        };
        let positional = parameters.posonlyargs.iter().chain(&parameters.args);
        let by_name = parameters.kwonlyargs.iter().filter(|_| parameters.vararg.is_none());
        for it in positional.skip(usize::from(!is_static)).chain(by_name) {
            function = match it.default {
                Some(_) => function.may_take(it.name(), builtin(&it.parameter)),
                None => function.takes(it.name(), builtin(&it.parameter)),
            };
        }
        match &parameters.vararg {
            Some(rest) => function.rest(&rest.name, builtin(rest)),
            None => function,
        }
    }

    fn assigned_to_self(&self, reader: &mut Reader<'_>, function: &StmtFunctionDef) -> Vec<Member> {
        let Some(this) = function.parameters.iter().next().map(|it| it.name().as_str()) else {
            return Vec::new();
        };
        let parameters = function.parameters.iter_non_variadic_params();
        let mut types: FxHashMap<_, _> =
            parameters.filter_map(|it| Some((it.name().as_str(), it.annotation()?))).collect();
        let (body, mut members) = (statements(&function.body), Vec::new());
        for (index, statement) in body.iter().enumerate() {
            let Some(assignment) = Assignment::of(statement) else { continue };
            let passed = assignment.value.and_then(|it| types.get(self.module.text(it))).copied();
            let ty = assignment
                .annotation
                .or(passed.filter(|_| matches!(assignment.targets, [Expr::Attribute(_)])));
            for target in assignment.places() {
                types.remove(self.module.text(target));
                if let Expr::Attribute(it) = target
                    && self.module.text(&*it.value) == this
                {
                    let doc = self.doc_around(&body, index);
                    members.push(Member { doc, ..self.member(&it.attr, self.ty(reader, ty)) });
                }
            }
        }
        members
    }

    /// The comment on a statement's line, or the string after it, or the comments above it.
    fn doc_around(&self, body: &[&Stmt], index: usize) -> Option<EcoString> {
        let above =
            || Some(self.module.comments_above(body[index].span())).filter(|it| !it.is_empty());
        let after = self.module.comment_after(body[index].span()).map(EcoString::from);
        after
            .or_else(|| docstring(body.get(index + 1)?))
            .or_else(|| Some(above()?.join("\n").into()))
    }

    fn member(&self, name: impl Spanned, shape: Shape) -> Member {
        Member::new(self.module.text(name), shape, self.at(name))
    }
}

/// From `Field(description=…)`, as the value or inside `Annotated`.
fn description(assignment: &Assignment<'_>) -> Option<EcoString> {
    assignment
        .notes()
        .into_iter()
        .rev()
        .find_map(|it| doc_in(keyword(arguments(it), "description")?))
}

fn docstring(statement: &Stmt) -> Option<EcoString> {
    doc_in(&statement.as_expr_stmt()?.value)
}

fn doc_in(node: &Expr) -> Option<EcoString> {
    Some(Vec::from_iter(string(node)?.trim().lines().map(str::trim)).join("\n").into())
}

/// Of the special names only `__str__` matters, since it makes an instance fit to print.
fn is_visible(name: &str) -> bool {
    !name.starts_with("__") || name == "__str__"
}
