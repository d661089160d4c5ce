//! Follows partial calls, inline partials and partial blocks.

use std::collections::HashSet;
use std::sync::Arc;

use base::advice::Advice;
use base::finding::{Finding, Fix};
use base::rule::Rule;
use base::source::Span;
use ecow::EcoString;
use template::checker::{Absence, Checker, ComputedCall};
use template::operand::Operand;
use template::parse::{Name, Template};
use template::symbol::{Meaning, Symbol};

use super::super::ast::{Call, Decorator, Expression, Literal, Partial, Program, Statement};
use super::Resolver;
use super::scope::{Body, Chain, Context, NAMES_PER_STEP, Scope};

const PARTIAL_BLOCK: &str = "@partial-block";

impl Resolver<'_> {
    pub(super) fn partial(
        &mut self,
        checker: &mut Checker<'_>,
        partial: &Partial,
        scope: Scope<'_>,
    ) {
        // A call copies the arguments in reach, and searches the inline partials.
        let inline: usize = Chain::items(scope.inline_partials).map(Vec::len).sum();
        let searched = (inline + self.passed_inline.len()) / NAMES_PER_STEP;
        if !checker.spend(scope.this().arguments.len() + searched, partial.span) {
            return;
        }
        self.fence.before_partial();
        checker.quietly(partial.call.is_damaged, |checker| self.call(checker, partial, scope));
        self.fence.after_partial(checker, partial);
    }

    fn call(&mut self, checker: &mut Checker<'_>, partial: &Partial, scope: Scope<'_>) {
        let context = self.context_for(checker, &partial.call, scope);
        let Some(program) = &partial.body else {
            self.run(checker, partial, &context, scope);
            return;
        };
        let block = Body::new(program, partial.span, scope);
        let mut was_found = false;
        // The partial sees the inline partials that the block defines.
        self.with_inline_partials(checker, program, scope, |this, checker, scope| {
            was_found = this.run(
                checker,
                partial,
                &context,
                Scope { partial_block: Some(&block), ..scope },
            );
        });
        if self.is_crate() {
            // The crate renders the block once, up front, and the partial only gets its text.
            self.as_partial(&context, scope, |this, scope| this.program(checker, program, scope));
        } else if !block.was_called.get() {
            let context = if was_found { Context::uncertain(Operand::default()) } else { context };
            let contexts = Chain::new(Context { is_certain: false, ..context }, None);
            self.program(checker, program, Scope { contexts: &contexts, ..scope });
        }
    }

    /// Walks what the tag names. Returns whether there is such a partial.
    fn run(
        &mut self,
        checker: &mut Checker<'_>,
        partial: &Partial,
        context: &Context,
        scope: Scope<'_>,
    ) -> bool {
        let Some(name) = name_of(checker, &partial.call.head) else {
            self.expression(checker, &partial.call.head, scope, Absence::Passes);
            let mut locals = Vec::from_iter(context.arguments.iter().map(|it| it.name.clone()));
            if self.is_crate() {
                locals.extend(Chain::items(scope.locals).flatten().map(|it| it.name.clone()));
            }
            let location = checker.at(partial.call.head.span());
            checker.computed_call(ComputedCall::new(location, locals, context.value.ty.clone()));
            return true;
        };
        let site = scope.template.outline.tag_at(partial.span.start).unwrap_or(partial.span);
        // The crate defines an inline partial only when it gets there. Deferred code may run after that.
        let runs_in_order = self.is_crate() && !checker.is_in_partial() && !scope.has_unknown_data;
        let inline = || {
            scope
                .inline_partials()
                .filter(move |(_, body)| !runs_in_order || body.span.start < site.start)
        };
        let inline_names = || inline().map(|(name, _)| name.text.to_string());
        checker.offer(name.span, |checker| {
            let inline = inline_names().map(|name| Symbol::new(name, Meaning::Partial));
            inline.chain(checker.partials()).collect::<Vec<_>>()
        });

        if &*name.text == PARTIAL_BLOCK {
            if let Some(block) = scope.partial_block.filter(|_| partial.body.is_none()) {
                let scope = Scope { partial_block: block.scope.partial_block, ..scope };
                if !self.is_crate() {
                    self.deferred(checker, block, site, context, scope);
                }
            } else if partial.body.is_none() && !checker.lacks_caller() && !checker.is_conditional()
            {
                let message =
                    "there is no `@partial-block` here: it is the body of `{{#> name}}…{{/name}}`";
                checker.report(Finding::new(Rule::UnknownPartial, checker.at(name.span), message));
            }
        } else if let Some((defined, body)) = inline().find(|(it, _)| it.text == name.text) {
            checker.refer(name.span, || inline_symbol(defined, body.scope.template));
            self.deferred(checker, body, site, context, scope);
        } else if let Some(found) = checker.partial(&name) {
            if let Some(template) = found {
                self.partial_file(checker, &template, partial, site, context, scope);
            }
        } else if self.is_crate() && self.passed_inline.iter().any(|it| it.text == name.text) {
            checker.dynamic_partial();
        } else {
            if partial.body.is_none() {
                checker.unknown_partial(&name, inline_names());
            }
            return false;
        }
        true
    }

    fn partial_file(
        &mut self,
        checker: &mut Checker<'_>,
        template: &Arc<Template>,
        partial: &Partial,
        site: Span,
        context: &Context,
        caller: Scope<'_>,
    ) {
        if template.source.is_stand_in() && checker.environment.registry().is_some() {
            checker.use_whole(&context.value);
        } else if template.source.is_stand_in() {
            report_blind(checker, partial, site, context);
        }
        let block = caller.partial_block.map(Body::location);
        self.as_partial(context, caller, |this, scope| {
            let scope = Scope { template, ..scope };
            let passed = this.passed_inline.len();
            checker.enter_file(template, site, block, |checker| this.file(checker, scope));
            this.passed_inline.truncate(passed);
        });
    }

    /// Gives `walk` the scope of a partial. Only the crate lets it see its caller's scopes.
    fn as_partial(
        &mut self,
        context: &Context,
        caller: Scope<'_>,
        walk: impl FnOnce(&mut Self, Scope<'_>),
    ) {
        let context = Context { is_certain: true, ..context.clone() };
        if !self.is_crate() {
            let contexts = Chain::new(context, None);
            return walk(self, Scope { contexts: &contexts, locals: None, ..caller });
        }
        // Its `key=value` arguments are block parameters too, so they outlast a change of context.
        let locals = Chain::new(context.arguments.clone(), caller.locals);
        let contexts = Chain::new(context, Some(caller.contexts));
        let frames = caller.repeated_frame();
        let frames = frames.as_ref();
        walk(self, Scope { contexts: &contexts, locals: Some(&locals), frames, ..caller });
    }

    /// Walks an inline partial or a partial block.
    fn deferred(
        &mut self,
        checker: &mut Checker<'_>,
        body: &Body<'_>,
        site: Span,
        context: &Context,
        caller: Scope<'_>,
    ) {
        body.was_called.set(true);
        let Scope { template, locals, .. } = body.scope;
        let block = caller.partial_block.map(Body::location);
        let walk = |this: &mut Self, scope: Scope<'_>| {
            let scope = Scope { template, ..scope };
            checker.enter(body.location(), site, block, |checker| {
                this.program(checker, body.program, scope)
            });
        };
        if self.is_crate() {
            self.as_partial(context, caller, walk);
        } else {
            // Handlebars.js keeps the block parameters of where it is written.
            let contexts = Chain::new(Context { is_certain: false, ..context.clone() }, None);
            walk(self, Scope { locals, contexts: &contexts, ..caller });
        }
    }

    fn context_for(&self, checker: &mut Checker<'_>, call: &Call, scope: Scope<'_>) -> Context {
        let mut context = match call.arguments.first() {
            Some(argument) => {
                Context::new(self.expression(checker, argument, scope, Absence::Passes))
            }
            None => Context { is_unclosed: false, ..scope.this().clone() },
        };
        if call.arguments.is_empty() && scope.this().is_unclosed {
            context.value = context.value.untyped();
        }
        for (name, argument) in &call.hash {
            let value = self.expression(checker, argument, scope, Absence::Passes);
            let symbol = Symbol::new(name.text.clone(), Meaning::Field(value));
            context.arguments.push(Symbol { declared_at: Some(checker.at(name.span)), ..symbol });
        }
        if !call.hash.is_empty() {
            // Of two arguments with one name, the later wins.
            let mut seen = HashSet::new();
            context.arguments.reverse();
            context.arguments.retain(|argument| seen.insert(argument.name.clone()));
            context.arguments.reverse();
        }
        context
    }

    /// Inline partials cover the whole program that defines them.
    pub(super) fn with_inline_partials(
        &mut self,
        checker: &mut Checker<'_>,
        program: &Program,
        scope: Scope<'_>,
        walk: impl FnOnce(&mut Self, &mut Checker<'_>, Scope<'_>),
    ) {
        let definitions = program.statements.iter().filter_map(|statement| match statement {
            Statement::Decorator(decorator) if is_inline(decorator) => {
                let body = Body::new(decorator.body.as_ref()?, decorator.span, scope);
                Some((name_of(checker, decorator.call.arguments.first()?)?, body))
            }
            _ => None,
        });
        let defined = Chain::new(definitions.collect::<Vec<_>>(), scope.inline_partials);
        if defined.innermost.is_empty() {
            return walk(self, checker, scope);
        }
        let scope = Scope { inline_partials: Some(&defined), ..scope };
        walk(self, checker, scope);

        let fence = self.fence.clone();
        for (name, body) in &defined.innermost {
            checker.refer(name.span, || inline_symbol(name, scope.template));
            if !body.was_called.get() {
                let contexts = Chain::new(Context::uncertain(Operand::default()), None);
                let scope = Scope { contexts: &contexts, has_unknown_data: true, ..scope };
                checker.uncalled(|checker| self.program(checker, body.program, scope));
            }
        }
        self.fence = fence;
    }

    pub(super) fn decorator(&mut self, checker: &mut Checker<'_>, decorator: &Decorator) {
        let defined = decorator.call.arguments.first().filter(|_| is_inline(decorator));
        self.passed_inline.extend(defined.and_then(|name| name_of(checker, name)));
        let head = decorator.call.head.span();
        checker
            .offer(head, |_| [Symbol::new("inline", Meaning::Keyword).doc("Defines a partial.")]);
        let name = checker.text(head);
        let is_declared = self.engine.declared.may_have(name);
        if !is_inline(decorator) && !is_declared && !decorator.call.is_damaged {
            let message = format!("there is no decorator `{name}`; there is only `inline`");
            checker.report(Finding::new(Rule::UnknownHelper, checker.at(head), message));
        }
    }
}

/// A host's partial reads names of the root from whatever context it is called in.
fn report_blind(checker: &mut Checker<'_>, partial: &Partial, site: Span, context: &Context) {
    if context.value.is_root() || context.value.ty.is_unknown() || !context.arguments.is_empty() {
        return;
    }
    let head = partial.call.head.span();
    let (name, seen) = (checker.text(head), context.value.describe());
    let message = format!(
        "`{name}` reads names of the root, but here it gets {seen}, so its values are empty"
    );
    let argument =
        Span::new(head.end, partial.call.arguments.first().map_or(head, Expression::span).end);
    let advice =
        Advice::new("pass it `@root`").with_fix(Fix::new("Pass `@root`", argument, " @root"));
    checker.report(Finding::new(Rule::PartialContext, checker.at(site), message).advised(advice));
}

fn is_inline(decorator: &Decorator) -> bool {
    matches!(&decorator.call.head, Expression::Path(path) if &*path.original == "inline")
}

fn inline_symbol(name: &Name, template: &Template) -> Symbol {
    let declared_at = Some(template.source.at(name.span));
    Symbol { declared_at, ..Symbol::new(name.text.clone(), Meaning::Partial) }
}

/// The name of a partial, without its quotes or brackets. Parentheses leave it to the data.
fn name_of(checker: &Checker<'_>, expression: &Expression) -> Option<Name> {
    let span = expression.span();
    let text: EcoString = match expression {
        Expression::Call(_) => return None,
        Expression::Path(path) => path.original.clone(),
        Expression::Literal(Literal::String(text), _) => text.clone(),
        Expression::Literal(..) => checker.text(span).into(),
    };
    let inside = checker
        .text(span)
        .find(&*text)
        .map(|at| Span::new(span.start + at, span.start + at + text.len()));
    Some(Name { span: inside.unwrap_or(span), text })
}
