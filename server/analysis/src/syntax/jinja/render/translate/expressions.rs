//! Each expression becomes something that a filter may follow.

use super::{Place, Translator, emit};
use crate::limits::{Limit, MAX_NESTING};
use crate::output::RenderError;
use crate::source::Span;
use crate::syntax::jinja::ast::{
    Applied, Argument, ArgumentKind, Comparison, Expr, ExprKind, Operator, Step, StepKind, Unary,
};
use crate::syntax::jinja::render::library;
use crate::syntax::jinja::render::python::access::variable;

const MOST_LINKS: usize = 2 * MAX_NESTING;

impl<'a> Translator<'a> {
    pub(super) fn expression(&mut self, expr: &'a Expr) {
        // minijinja recurses for each link of a chain. Jinja2 itself fails at about 200.
        let links = match &expr.kind {
            ExprKind::Chain(_, steps) => steps.len(),
            ExprKind::Binary(_, rest) if matches!(rest[..], [(Operator::Concat, _), ..]) => 1,
            ExprKind::Binary(_, rest) => rest.len(),
            ExprKind::Compare(_, rest) => rest.len(),
            _ => 0,
        };
        self.links += links;
        if self.links > MOST_LINKS {
            self.error.get_or_insert(RenderError::new(self.source.at(expr.span), Limit::Nesting));
        } else {
            self.by_kind(expr);
        }
        self.links -= links;
    }

    fn by_kind(&mut self, expr: &'a Expr) {
        match &expr.kind {
            ExprKind::Missing | ExprKind::None | ExprKind::Slice(_) => emit!(self, "none"),
            ExprKind::Bool(it) => emit!(self, "{it}"),
            ExprKind::Int(it) => emit!(self, "{it}"),
            ExprKind::Float(it) if it.is_infinite() => emit!(self, "1e999"),
            ExprKind::Float(it) => emit!(self, "{it:?}"),
            ExprKind::String(it) => self.string(&it.text),
            ExprKind::Name(name) => self.name(&name.text),
            ExprKind::List(items) => self.gather(items, "list", expr.span),
            ExprKind::Tuple(items) => self.gather(items, "tuple", expr.span),
            ExprKind::Dict(entries) => {
                self.gather(
                    entries.iter().flat_map(|(key, value)| [key, value]),
                    "dict",
                    expr.span,
                );
            }
            ExprKind::Chain(first, steps) => self.chain(first, steps),
            ExprKind::Unary(Unary::Not, operand) => {
                emit!(self, "(not ");
                self.condition(operand);
                emit!(self, ")");
            }
            ExprKind::Unary(sign, operand) => {
                self.expression(operand);
                self.origin(expr.span);
                emit!(self, "|sign('{}')", if *sign == Unary::Minus { '-' } else { '+' });
            }
            ExprKind::Binary(first, rest) => self.binary(first, rest, expr.span),
            ExprKind::Compare(first, rest) => {
                emit!(self, "(");
                self.expression(first);
                for (at, (comparison, operand)) in rest.iter().enumerate() {
                    self.out.push_str(if at > 0 { " and 0|last" } else { "" });
                    self.operation("compare", comparison_sign(*comparison), operand, expr.span);
                }
                emit!(self, ")");
            }
            ExprKind::Conditional(it) => {
                self.within(Place { is_conditional: true, ..self.place }, |this| {
                    emit!(this, "(");
                    this.expression(&it.then);
                    emit!(this, " if ");
                    this.condition(&it.condition);
                    emit!(this, " else ");
                    this.optional(it.otherwise.as_ref(), "0|no_else");
                    emit!(this, ")");
                })
            }
        }
    }

    pub(super) fn name(&mut self, name: &'a str) {
        self.read_count += 1;
        self.reads.insert(name, self.read_count);
        emit!(self, "0|lookup({}, '{name}', _data)", variable(name));
    }

    /// An expression whose truth is asked for.
    pub(super) fn condition(&mut self, expr: &'a Expr) {
        self.expression(expr);
        if self.engine.options.strict {
            self.origin(expr.span);
            emit!(self, "|usable");
        }
    }

    fn optional(&mut self, expr: Option<&'a Expr>, otherwise: &str) {
        match expr {
            Some(expr) => self.expression(expr),
            None => self.out.push_str(otherwise),
        }
    }

    fn gather(&mut self, items: impl IntoIterator<Item = &'a Expr>, operation: &str, span: Span) {
        self.list(items, Self::expression);
        self.origin(span);
        emit!(self, "|{operation}");
    }

    fn binary(&mut self, first: &'a Expr, rest: &'a [(Operator, Expr)], span: Span) {
        let operands = [first].into_iter().chain(rest.iter().map(|(_, it)| it));
        match rest.first() {
            Some((Operator::Concat, _)) => self.gather(operands, "concat", span),
            Some(&(operator @ (Operator::And | Operator::Or), _)) => {
                emit!(self, "(");
                for operand in operands.take(rest.len()) {
                    self.condition(operand);
                    emit!(self, " {} ", operator_sign(operator));
                }
                self.optional(rest.last().map(|(_, it)| it), "");
                emit!(self, ")");
            }
            _ => {
                self.expression(first);
                for (operator, operand) in rest {
                    self.operation(
                        "binary",
                        operator_sign(*operator),
                        operand,
                        first.span.to(operand.span),
                    );
                }
            }
        }
    }

    fn operation(&mut self, name: &str, sign: &str, operand: &'a Expr, span: Span) {
        self.origin(span);
        emit!(self, "|{name}('{sign}', ");
        self.expression(operand);
        emit!(self, ")");
    }

    fn chain(&mut self, first: &'a Expr, steps: &'a [Step]) {
        let done = self.engine_call(first, steps).unwrap_or_else(|| {
            self.expression(first);
            0
        });
        let mut callee = first.span;
        for step in &steps[done..] {
            let span = first.span.to(step.span);
            self.origin(span);
            match &step.kind {
                StepKind::Field(name) => {
                    callee = name.span;
                    emit!(self, "|field('{}')", name.text);
                }
                StepKind::Index(Expr { kind: ExprKind::Slice(bounds), .. }) => {
                    emit!(self, "|slice(");
                    for bound in bounds.iter() {
                        self.optional(bound.as_ref(), "none");
                        emit!(self, ",");
                    }
                    emit!(self, ")");
                }
                StepKind::Index(index) => {
                    emit!(self, "|item(");
                    self.expression(index);
                    emit!(self, ")");
                }
                StepKind::Call(arguments) => {
                    emit!(self, "|call(");
                    self.arguments(arguments, |_| {});
                    self.watch(std::mem::take(&mut callee));
                }
                StepKind::Filter(filter) => self.apply("apply", filter, span),
                StepKind::Test { test, is_negated } => {
                    self.apply("test", test, span);
                    if *is_negated {
                        emit!(self, "|compare('==', false)");
                    }
                }
            }
        }
    }

    /// Writes a call that only minijinja can make, and gives the number of steps that it takes.
    fn engine_call(&mut self, first: &'a Expr, steps: &'a [Step]) -> Option<usize> {
        let ExprKind::Name(name) = &first.kind else { return None };
        self.origin(first.span);
        match (&*name.text, &steps.first()?.kind, steps.get(1).map(|it| &it.kind)) {
            ("super", StepKind::Call(none), _) if none.is_empty() && self.place.is_in_block => {
                emit!(self, "0|capture|release(super())");
                Some(1)
            }
            ("self", StepKind::Field(block), Some(StepKind::Call(none))) if none.is_empty() => {
                emit!(self, "0|enter|capture|release(self.{}())|leave", variable(&block.text));
                Some(2)
            }
            ("loop", StepKind::Call(one), _)
                if one.len() == 1 && self.place.is_in_recursive_loop =>
            {
                emit!(self, "0|capture|release(loop(");
                self.expression(&one[0].value);
                emit!(self, "|items(_shape)))");
                Some(1)
            }
            _ => None,
        }
    }

    /// `span` is the filter or test with its input.
    pub(super) fn apply(&mut self, operation: &str, applied: &'a Applied, span: Span) {
        let name = &applied.name;
        let (what, exists) = match operation {
            "test" => ("test", library::is_test(&name.text)),
            _ => ("filter", library::is_filter(&name.text)),
        };
        if self.engine.declared.iter().any(|it| *it == *name.text) {
            emit!(self, "|replace_with(");
            let code = self.text_at(span);
            self.string(&code[..code.floor_char_boundary(200)]);
            emit!(self, ")");
        } else {
            if !exists && !self.place.is_conditional {
                let message = library::unknown(what, &name.text);
                self.error.get_or_insert(RenderError::new(self.source.at(name.span), message));
            }
            self.origin(applied.span);
            emit!(self, "|{operation}('{}', ", name.text);
            self.arguments(&applied.arguments, |_| {});
        }
        self.watch(name.span);
    }

    fn watch(&mut self, name: Span) {
        if self.watch.is_some_and(|it| !name.is_empty() && name.covers(it)) {
            emit!(self, "|watch");
        }
    }

    /// Ends a call with a list of values, and one of names and values that `more` may add to.
    pub(super) fn arguments(&mut self, arguments: &'a [Argument], more: impl FnOnce(&mut Self)) {
        let of_kind = |kind| arguments.iter().filter(move |it| it.kind == kind).map(|it| &it.value);
        let spread = |this: &mut Self, kind, operation| {
            for value in of_kind(kind) {
                emit!(this, "|{operation}(");
                this.expression(value);
                emit!(this, ")");
            }
        };
        self.list(of_kind(ArgumentKind::Positional), Self::expression);
        spread(self, ArgumentKind::Items, "spread");
        emit!(self, ", [");
        for argument in arguments {
            if let ArgumentKind::Keyword(name) = &argument.kind {
                emit!(self, "'{}', ", name.text);
                self.expression(&argument.value);
                emit!(self, ",");
            }
        }
        more(self);
        emit!(self, "]");
        spread(self, ArgumentKind::Pairs, "pairs");
        emit!(self, ")");
    }

    /// The call of a `call` block, whose body is the macro that `caller` writes.
    pub(super) fn call_with_caller(&mut self, call: &'a Expr, caller: impl FnOnce(&mut Self)) {
        let ExprKind::Chain(first, steps) = &call.kind else { return self.expression(call) };
        let Some((Step { kind: StepKind::Call(arguments), .. }, steps)) = steps.split_last() else {
            return self.expression(call);
        };
        self.chain(first, steps);
        self.origin(call.span);
        emit!(self, "|call(");
        self.arguments(arguments, |this| {
            emit!(this, "'caller', ");
            caller(this);
        });
    }
}

fn operator_sign(operator: Operator) -> &'static str {
    match operator {
        Operator::Or => "or",
        Operator::And => "and",
        Operator::Add => "+",
        Operator::Subtract => "-",
        Operator::Concat => "~",
        Operator::Multiply => "*",
        Operator::Divide => "/",
        Operator::FloorDivide => "//",
        Operator::Remainder => "%",
        Operator::Power => "**",
    }
}

fn comparison_sign(comparison: Comparison) -> &'static str {
    match comparison {
        Comparison::Equal => "==",
        Comparison::NotEqual => "!=",
        Comparison::Less => "<",
        Comparison::LessOrEqual => "<=",
        Comparison::Greater => ">",
        Comparison::GreaterOrEqual => ">=",
        Comparison::In => "in",
        Comparison::NotIn => "not in",
    }
}
