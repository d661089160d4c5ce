//! Calls, and the macros and `call` blocks that they may run.

use std::mem;
use std::rc::Rc;

use base::source::Span;

use super::scopes::Scope;
use super::{Evaluator, Placed, Run};
use crate::jinja::ast::{
    Argument, ArgumentKind, Expr, ExprKind, Node, NodeKind, Parameter, Step, StepKind,
};
use crate::jinja::render::outline::Body;
use crate::python::arguments::Arguments;
use crate::python::value::{self, Callable, Py, Shape, Value, py};
use crate::python::{Outcome, spend};

impl<'a> Evaluator<'a> {
    /// Keeps a macro or a loop for a value to run later, and gives its index.
    pub(super) fn enclose(&mut self, scope: &Rc<Scope<'a>>, node: &'a Node) -> usize {
        self.closures.push((node, Rc::clone(scope)));
        self.closures.len() - 1
    }

    pub(super) fn make_macro(
        &mut self,
        scope: &Rc<Scope<'a>>,
        node: &'a Node,
        name: Option<&str>,
    ) -> Value {
        Callable::Macro { name: name.map(Into::into), closure: self.enclose(scope, node) }.into()
    }

    pub(super) fn call_block(
        &mut self,
        scope: &Rc<Scope<'a>>,
        node: &'a Node,
        call: &'a Expr,
    ) -> Run<()> {
        // Only a damaged tag has no call, and such a template does not compile.
        let ExprKind::Chain(first, steps) = &call.kind else { return Ok(()) };
        let Some(Step { kind: StepKind::Call(arguments), .. }) = steps.last() else {
            return Ok(());
        };
        let callee = self.chain(scope, first, steps, steps.len() - 1)?;
        let mut arguments = self.arguments(scope, arguments)?;
        arguments.named.push(("caller".into(), self.make_macro(scope, node, None)));
        let text = self.call(scope, &callee, arguments, call.span)?;
        self.print_as_is(scope, &text, node.open)
    }

    pub(super) fn arguments(
        &mut self,
        scope: &Rc<Scope<'a>>,
        written: &'a [Argument],
    ) -> Run<Arguments> {
        let mut arguments = Arguments::default();
        for Argument { kind, value: expr } in written {
            let value = self.expression(scope, expr)?;
            match kind {
                ArgumentKind::Positional => arguments.positional.push(value),
                ArgumentKind::Keyword(name) => arguments.named.push(((*name.text).into(), value)),
                ArgumentKind::Items => {
                    arguments
                        .positional
                        .extend(value::items(&self.vm, &value).at(scope, expr.span)?);
                }
                ArgumentKind::Pairs => {
                    let pairs = value::defined(&value).and_then(|kind| match kind {
                        Py::Dict(dict) => dict.pairs(&self.vm),
                        Py::StandIn(_) => Ok(Vec::new()),
                        _ => Err(value::expected("a dict", &value)),
                    });
                    arguments.named.extend(pairs.at(scope, expr.span)?);
                }
            }
        }
        Ok(arguments)
    }

    pub(super) fn call(
        &mut self,
        scope: &Scope<'a>,
        callee: &Value,
        arguments: Arguments,
        span: Span,
    ) -> Run {
        match py(callee) {
            Py::Callable(&Callable::Macro { closure, .. }) => {
                self.call_macro(scope, closure, arguments, span)
            }
            Py::Callable(Callable::Block(block)) => {
                arguments.finish().at(scope, span)?;
                let run = |this: &mut Self| this.run_block(scope, block, span);
                let (text, ()) = self.deeper(scope, span, |this| this.capture(run))?;
                Ok(Value::text(text, self.contexts[block.context].escapes))
            }
            Py::Loop(state) => self.recurse(scope, state, arguments, span),
            _ => (self.runtime.call)(&self.vm, callee, arguments).at(scope, span),
        }
    }

    fn call_macro(
        &mut self,
        caller: &Scope<'a>,
        closure: usize,
        arguments: Arguments,
        span: Span,
    ) -> Run {
        let (node, around) = self.closures[closure].clone();
        let (parameters, body): (_, &Body) = match &node.kind {
            NodeKind::Macro(it) => (&it.parameters, &it.body),
            NodeKind::Call(it) => (&it.parameters, &it.body),
            _ => unreachable!("only a macro or a `call` block is made into a macro"),
        };
        let scope = Rc::new(around.capturing(body));
        let left_out = self.bind_arguments(&scope, parameters, arguments).at(caller, span)?;
        let (text, _) = self.deeper(caller, span, |this| {
            for Parameter { name, default } in left_out {
                if let Some(default) = default {
                    scope.bind(&name.text, this.expression(&scope, default)?);
                }
            }
            this.capture(|this| this.body(&scope, body))
        })?;
        Ok(Value::text(text, self.engine.is_nunjucks() || self.contexts[caller.context].escapes))
    }

    /// Gives the parameters that get no argument. They are undefined until their defaults have run.
    fn bind_arguments(
        &self,
        scope: &Scope<'a>,
        parameters: &'a [Parameter],
        mut arguments: Arguments,
    ) -> Outcome<Vec<&'a Parameter>> {
        let vm = &self.vm;
        spend(vm, 2 + parameters.len() * (1 + arguments.named.len()))?;
        let mut positional = mem::take(&mut arguments.positional).into_iter();
        let mut left_out = Vec::new();
        for parameter in parameters {
            let name = &*parameter.name.text;
            let value = positional.next().or_else(|| arguments.take_named(name));
            left_out.extend(value.is_none().then_some(parameter));
            let unset = || value::undefined(vm, format!("`{name}` is undefined"));
            scope.bind(name, value.unwrap_or_else(unset));
        }
        arguments.positional = positional.collect();
        let takes = |name| {
            scope.symbols.specials.contains(&name)
                && parameters.iter().all(|it| *it.name.text != *name)
        };
        if takes("caller") {
            let unset = || value::undefined(vm, "no `call` block gives a `caller`");
            scope.bind("caller", arguments.take_named("caller").unwrap_or_else(unset));
        }
        if takes("varargs") {
            let more = mem::take(&mut arguments.positional);
            scope.bind("varargs", value::sequence(Shape::Tuple, more));
        }
        if takes("kwargs") {
            scope.bind("kwargs", value::dict(vm, mem::take(&mut arguments.named), false)?);
        }
        if self.engine.is_nunjucks() { Ok(left_out) } else { arguments.finish().map(|()| left_out) }
    }
}
