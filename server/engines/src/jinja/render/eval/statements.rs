//! Tags and blocks.

use std::mem;
use std::rc::Rc;

use base::source::Span;
use template::output::RegionKind;

use super::scopes::Scope;
use super::{Evaluator, Placed, Run};
use crate::javascript;
use crate::jinja::ast::{Applied, Autoescape, Expr, Extension, If, Node, NodeKind, SetBlock, With};
use crate::python::value::{self, Py, Value, py};
use crate::python::{fail, print, reserve};

/// How a body has ended.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Flow {
    Onward,
    Break,
    Continue,
}

impl<'a> Evaluator<'a> {
    pub(super) fn body(&mut self, scope: &Rc<Scope<'a>>, nodes: &'a [Node]) -> Run<Flow> {
        for node in nodes {
            let flow = self.node(scope, node)?;
            if flow != Flow::Onward {
                return Ok(flow);
            }
        }
        Ok(Flow::Onward)
    }

    pub(super) fn node(&mut self, scope: &Rc<Scope<'a>>, node: &'a Node) -> Run<Flow> {
        self.spend(scope, node.open, 1)?;
        let kind = match node.kind {
            NodeKind::Text | NodeKind::Raw(_) | NodeKind::Output(_) | NodeKind::Print(_)
                if self.is_left_to_parent(scope) =>
            {
                return Ok(Flow::Onward);
            }
            NodeKind::Output(_) | NodeKind::Print(_) | NodeKind::Extension(_) => RegionKind::Value,
            NodeKind::If(_)
            | NodeKind::For(_)
            | NodeKind::With(_)
            | NodeKind::Filter(_)
            | NodeKind::Autoescape(_)
            | NodeKind::Call(_) => RegionKind::Block,
            NodeKind::Include(_) => RegionKind::Partial,
            _ => return self.statement(scope, node),
        };
        self.spend(scope, node.open, 1)?;
        self.recorder.open(kind, scope.file.source.at(node.span));
        let flow = self.statement(scope, node)?;
        self.recorder.close();
        Ok(flow)
    }

    pub(super) fn is_left_to_parent(&self, scope: &Scope<'a>) -> bool {
        scope.yields_to_parent && self.contexts[scope.context].parent.is_some()
    }

    fn statement(&mut self, scope: &Rc<Scope<'a>>, node: &'a Node) -> Run<Flow> {
        let tag = node.open;
        let done = match &node.kind {
            NodeKind::If(it) => return self.branches(scope, it),
            NodeKind::For(it) => return self.for_loop(scope, node, it),
            NodeKind::Break => return Ok(Flow::Break),
            NodeKind::Continue => return Ok(Flow::Continue),
            NodeKind::SetBlock(it) => return self.set_block(scope, it, tag),
            NodeKind::With(it) => return self.with(scope, it),
            NodeKind::Autoescape(it) => return self.autoescape(scope, it),
            NodeKind::Filter(it) => {
                return self.filtered(
                    scope.inner(&it.body),
                    &it.body,
                    &it.filters,
                    |this, text| match this.engine.is_nunjucks() {
                        true => this.print_with(scope, &text, tag, scope.escapes),
                        false => this.print_as_is(scope, &text, tag),
                    },
                );
            }
            NodeKind::Extension(Extension { name, body: Some(body) })
                if !self.engine.has_opaque_tag(&name.text) =>
            {
                return self.body(&Rc::new(scope.empty_inner()), body);
            }
            NodeKind::Extension(it) => {
                self.print_as_is(scope, &value::stand_in(&*it.name.text), tag)?;
                return self.body(scope, it.body.as_deref().unwrap_or_default());
            }
            NodeKind::Text => self.text(scope, node.span),
            NodeKind::Raw(text) => self.text(scope, *text),
            NodeKind::Output(value) => self.print(scope, value),
            NodeKind::Print(values) => values.iter().try_for_each(|it| self.print(scope, it)),
            NodeKind::Do(value) => self.expression(scope, value).map(drop),
            NodeKind::Set(it) => (self.expression(scope, &it.value))
                .and_then(|value| self.set(scope, &it.target, value, tag)),
            NodeKind::Macro(it) => {
                let value = self.make_macro(scope, node, Some(&it.name.text));
                self.define(scope, &it.name.text, value);
                Ok(())
            }
            NodeKind::Call(it) => self.call_block(scope, node, &it.call),
            NodeKind::Include(it) => self.include(scope, it),
            NodeKind::Import(it) => self.import(scope, it),
            NodeKind::From(it) => self.import_names(scope, it),
            NodeKind::Extends(name) => self.extend(scope, name),
            NodeKind::Block(it) => self.block(scope, it, tag),
            NodeKind::Unknown(_) => Ok(()),
        };
        done.map(|()| Flow::Onward)
    }

    fn write(&mut self, scope: &Scope<'a>, text: &str, span: Span) -> Run<()> {
        reserve(&self.vm, text.len()).at(scope, span)?;
        self.recorder.print(text).at(scope, span)
    }

    fn text(&mut self, scope: &Scope<'a>, span: Span) -> Run<()> {
        match &scope.file.source.text()[span.range()] {
            text if text.contains('\r') && self.engine.is_python() => {
                self.write(scope, &text.replace("\r\n", "\n").replace('\r', "\n"), span)
            }
            text => self.write(scope, text, span),
        }
    }

    fn print(&mut self, scope: &Rc<Scope<'a>>, expr: &'a Expr) -> Run<()> {
        let value = self.expression(scope, expr)?;
        self.finish_loop(scope, &value, expr.span)?;
        if self.engine.is_nunjucks() && self.engine.options.strict && javascript::is_nullish(&value)
        {
            let written = &scope.file.source.text()[expr.span.range()];
            return fail(format!("`{written:.100}` is null or undefined")).at(scope, expr.span);
        }
        self.print_with(scope, &value, expr.span, scope.escapes)
    }

    /// What a `filter` or `call` block gives must be text, and is never escaped.
    pub(super) fn print_as_is(&mut self, scope: &Scope<'a>, value: &Value, span: Span) -> Run<()> {
        if !matches!(py(value), Py::StandIn(_)) {
            value::string(value).at(scope, span)?;
        }
        self.print_with(scope, value, span, false)
    }

    fn print_with(
        &mut self,
        scope: &Scope<'a>,
        value: &Value,
        span: Span,
        escapes: bool,
    ) -> Run<()> {
        if print::is_stand_in(value) {
            self.recorder.mark_as_stand_in();
        }
        let text = if escapes { self.runtime.html } else { self.runtime.text }(&self.vm, value);
        self.write(scope, &text.at(scope, span)?, span)
    }

    fn branches(&mut self, scope: &Rc<Scope<'a>>, it: &'a If) -> Run<Flow> {
        for branch in &it.branches {
            if self.choose(scope, &branch.condition)? {
                return self.body(scope, &branch.body);
            }
        }
        self.body(scope, it.otherwise.as_deref().unwrap_or_default())
    }

    fn set_block(&mut self, scope: &Rc<Scope<'a>>, it: &'a SetBlock, tag: Span) -> Run<Flow> {
        self.filtered(
            Scope { keeps_its_sets: false, ..scope.capturing(&it.body) },
            &it.body,
            &it.filters,
            |this, mut value| {
                if this.contexts[scope.context].escapes
                    && !this.engine.is_nunjucks()
                    && !print::is_stand_in(&value)
                {
                    value = Value::from_safe_string(print::text(&this.vm, &value).at(scope, tag)?);
                }
                this.set(scope, &it.target, value, tag)
            },
        )
    }

    /// Passes the filtered text of a body to `finish`. A jump out of the body loses that text.
    fn filtered(
        &mut self,
        inner: Scope<'a>,
        body: &'a [Node],
        filters: &'a [Applied],
        finish: impl FnOnce(&mut Self, Value) -> Run<()>,
    ) -> Run<Flow> {
        let inner = Rc::new(inner);
        let (text, flow) = self.capture(|this| this.body(&inner, body))?;
        if flow == Flow::Onward {
            let mut value = Value::text(text, inner.escapes && !self.engine.is_nunjucks());
            for filter in filters {
                value = self.filter(&inner, &value, filter, filter.span)?;
            }
            finish(self, value)?;
        }
        Ok(flow)
    }

    fn with(&mut self, scope: &Rc<Scope<'a>>, it: &'a With) -> Run<Flow> {
        let inner = Rc::new(scope.inner(&it.body));
        for assignment in &it.assignments {
            let value = self.expression(scope, &assignment.value)?;
            self.assign(&inner, &assignment.target, value, assignment.value.span)?;
        }
        self.body(&inner, &it.body)
    }

    fn autoescape(&mut self, scope: &Rc<Scope<'a>>, it: &'a Autoescape) -> Run<Flow> {
        let mut inner = scope.inner(&it.body);
        inner.escapes = self.condition(scope, &it.is_on)?;
        let before = mem::replace(&mut self.contexts[scope.context].escapes, inner.escapes);
        let flow = self.body(&Rc::new(inner), &it.body)?;
        self.contexts[scope.context].escapes = before;
        Ok(flow)
    }
}
