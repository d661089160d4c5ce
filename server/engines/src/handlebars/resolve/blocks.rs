//! Gives each branch of a block the scope that it runs in.

use base::finding::Severity;
use base::types::{Kind, Type};
use template::checker::Checker;
use template::operand::{Guards, Operand};
use template::options::HelperKind;
use template::rules::values;
use template::symbol::{Meaning, Symbol};

use super::super::ast::{Block, Program};
use super::Resolver;
use super::builtins::{Known, Role};
use super::calls::{Head, Position};
use super::fence::Fence;
use super::scope::{Chain, Context, Frame, Scope};

/// How a block runs its body.
#[derive(Default)]
struct BodyScope {
    /// The context inside the body. `None` keeps the one around the block.
    context: Option<Context>,
    frame: Option<Frame>,
    parameters: Vec<Operand>,
    /// The values that are there whenever the body runs, or whenever the `else` branch does.
    guards: Guards,
    /// A helper that we cannot see runs it, and may set any `@` name.
    is_opaque: bool,
    /// `if` and `unless` give their block parameters no value.
    is_condition: bool,
}

impl Resolver<'_> {
    pub(super) fn block(&mut self, checker: &mut Checker<'_>, block: &Block, scope: Scope<'_>) {
        let mut entry =
            checker.quietly(block.call.is_damaged, |checker| self.entry(checker, block, scope));

        let before = self.fence.clone();
        if let Some(body) = &block.body {
            let present = std::mem::take(&mut entry.guards.if_true);
            checker.conditionally(&present, |checker| {
                self.body(checker, block, body, &mut entry, scope)
            });
        }
        let after_body = std::mem::replace(&mut self.fence, before);
        if let Some(inverse) = &block.inverse {
            checker.conditionally(&entry.guards.if_false, |checker| {
                self.program(checker, inverse, scope)
            });
        }
        self.fence = Fence::either(after_body, self.fence.clone());
    }

    fn entry(&self, checker: &mut Checker<'_>, block: &Block, scope: Scope<'_>) -> BodyScope {
        let head = self.head(checker, &block.call, scope, Position::Block);
        let mut values =
            self.arguments(checker, &head, &block.call, scope, block.inverse.is_some());
        let subject = values.first().cloned().unwrap_or_default();
        let opaque = || BodyScope {
            context: Some(Context::uncertain(scope.this().value.untyped())),
            is_opaque: true,
            ..BodyScope::default()
        };
        match head {
            Head::Helper(Known { role, .. }) => match role {
                Role::If => BodyScope {
                    guards: Guards::only(true, values),
                    is_condition: true,
                    ..BodyScope::default()
                },
                Role::Unless => BodyScope {
                    guards: Guards::only(false, values),
                    is_condition: true,
                    ..BodyScope::default()
                },
                Role::With => BodyScope::with(subject),
                Role::Each if subject.ty.is_scalar() => {
                    let finding = values::not_iterable(
                        checker.at(block.call.arguments[0].span()),
                        &subject,
                        "the loop never runs",
                    );
                    let fails = self.is_crate() && self.engine.strict && block.inverse.is_none();
                    checker.report(if fails {
                        finding.with_severity(Severity::Error)
                    } else {
                        finding
                    });
                    self.each(checker, &Operand::default())
                }
                Role::Each => BodyScope {
                    guards: Guards::only(true, std::mem::take(&mut values)),
                    ..self.each(checker, &subject)
                },
                Role::Declared(kind) => self.declared(checker, kind, values).unwrap_or_else(opaque),
                Role::Host => BodyScope { is_condition: true, ..BodyScope::default() },
                _ => BodyScope::default(),
            },
            // A section acts as `if`, `each` or `with`, as its value has it.
            Head::Value(value) => match &value.ty.kind {
                Kind::Boolean => {
                    BodyScope { guards: Guards::only(true, vec![value]), ..BodyScope::default() }
                }
                Kind::List(_) => self.each(checker, &value),
                Kind::Unknown | Kind::Union(_) | Kind::Null => {
                    checker.use_whole(&value);
                    BodyScope { guards: Guards::only(true, vec![value]), ..opaque() }
                }
                _ => BodyScope::with(value),
            },
            Head::Unknown | Head::Misused => opaque(),
        }
    }

    /// How a helper of the program runs its block, if that is known.
    fn declared(
        &self,
        checker: &mut Checker<'_>,
        kind: HelperKind,
        values: Vec<Operand>,
    ) -> Option<BodyScope> {
        let (scope, if_false) = match (kind, values.first()) {
            // Either branch may be the one for values that are there.
            (HelperKind::If, _) => (BodyScope::default(), values.clone()),
            (HelperKind::Each, Some(items)) => (self.each(checker, items), Vec::new()),
            (HelperKind::With, Some(value)) => (BodyScope::with(value.clone()), Vec::new()),
            _ => return None,
        };
        Some(BodyScope { guards: Guards { if_true: values, if_false }, is_opaque: true, ..scope })
    }

    fn each(&self, checker: &mut Checker<'_>, items: &Operand) -> BodyScope {
        let item = checker.iterate(items);
        let (key, has_key) = match items.ty.kind {
            Kind::List(_) => (Type::INTEGER, !self.is_crate()),
            Kind::Record(_) => (Type::STRING, true),
            _ => (Type::UNKNOWN, true),
        };
        BodyScope {
            context: Some(Context::new(item.clone())),
            frame: Some(Frame { key: has_key.then(|| key.clone().into()) }),
            parameters: vec![item, key.into()],
            ..BodyScope::default()
        }
    }

    fn body(
        &mut self,
        checker: &mut Checker<'_>,
        block: &Block,
        body: &Program,
        entry: &mut BodyScope,
        mut scope: Scope<'_>,
    ) {
        let is_new = |context: &Context| {
            let (old, new) = (&scope.this().value.path, &context.value.path);
            self.is_crate() || !context.is_certain || new.is_none() || old != new
        };
        let contexts = entry.context.take().filter(is_new).map(|context| {
            let is_unclosed = is_unclosed(block, scope);
            Chain::new(Context { is_unclosed, ..context }, Some(scope.contexts))
        });
        let frames = match entry.frame.take() {
            Some(frame) => Some(Chain::new(frame, scope.frames)),
            None if self.is_crate() && contexts.is_some() => scope.repeated_frame(),
            None => None,
        };
        let mut parameters = Vec::new();
        for (index, name) in body.block_params.iter().enumerate() {
            let value = entry.parameters.get(index).cloned().unwrap_or_default();
            let mut symbol = Symbol::local(name, checker.at(name.span), value);
            if entry.is_condition {
                symbol.meaning = Meaning::Keyword;
            }
            checker.refer(name.span, || symbol.clone());
            parameters.push(symbol);
        }
        let locals = Chain::new(parameters, scope.locals);

        scope.has_unknown_data |= entry.is_opaque;
        let scope = Scope {
            contexts: contexts.as_ref().unwrap_or(scope.contexts),
            frames: frames.as_ref().or(scope.frames),
            locals: Some(&locals),
            ..scope
        };
        self.program(checker, body, scope);
    }
}

impl BodyScope {
    fn with(value: Operand) -> BodyScope {
        let there = Operand { ty: Type { nullable: false, ..value.ty.clone() }, ..value.clone() };
        BodyScope {
            context: Some(Context::new(there.clone())),
            parameters: vec![there],
            guards: Guards::only(true, vec![value]),
            ..BodyScope::default()
        }
    }
}

fn is_unclosed(block: &Block, scope: Scope<'_>) -> bool {
    let blocks = &scope.template.outline.blocks;
    let index = blocks.binary_search_by_key(&block.open.start, |it| it.open.start);
    index.is_ok_and(|index| blocks[index].close.is_none())
}
