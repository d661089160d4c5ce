//! Checks a macro in the context of each call, and one that nothing calls against unknown values.

use std::collections::{HashSet, VecDeque};
use std::rc::Rc;
use std::sync::Arc;

use base::finding::Finding;
use base::rule::Rule;
use base::source::{Location, Span};
use base::types::{Function, Kind, Type};
use template::checker::{Checker, Demand};
use template::symbol::Symbol;

use super::super::ast::{Argument, Block, CallBlock, ExprKind, Macro, Node, Parameter};
use super::value::{Form, Value};
use super::{Place, Resolver, Usage, arguments, call_needs};

/// Code that runs elsewhere than it stands: a macro, the body of a `call`, or a block.
pub(super) struct Routine<'r> {
    /// Where it is defined. It sees those names as they are when it runs.
    pub(super) place: Place<'r>,
    pub(super) node: &'r Node,
    pub(super) code: Code<'r>,
}

pub(super) enum Code<'r> {
    Macro {
        parameters: &'r [Parameter],
        body: &'r [Node],
        function: Arc<Function>,
    },
    /// With the number of definitions that override it.
    Block(&'r Block, usize),
}

#[derive(Default)]
pub(super) struct Routines<'r> {
    defined: VecDeque<Rc<Routine<'r>>>,
    walked: HashSet<*const Node>,
}

impl<'r> Routines<'r> {
    pub(super) fn add(&mut self, routine: Routine<'r>) -> Rc<Routine<'r>> {
        let routine = Rc::new(routine);
        self.defined.push_back(Rc::clone(&routine));
        routine
    }

    pub(super) fn count(&self) -> usize {
        self.defined.len()
    }

    /// Returns whether this is its first walk.
    pub(super) fn note_walk(&mut self, routine: &Routine<'r>) -> bool {
        self.walked.insert(routine.node)
    }
}

impl Routine<'_> {
    pub(super) fn location(&self) -> Location {
        self.place.file.source.at(self.node.span)
    }

    /// A macro takes `varargs`, `kwargs` or `caller` only if it uses that name.
    fn mentions(&self, name: &str) -> bool {
        self.place.file.source.text()[self.node.span.range()].contains(name)
    }
}

impl<'r> Resolver<'r> {
    pub(super) fn define_macro(
        &mut self,
        checker: &mut Checker<'_>,
        node: &'r Node,
        definition: &'r Macro,
    ) {
        let Macro { name, parameters, body } = definition;
        let value = self.closure(checker, node, &name.text, parameters, body);
        self.define(checker, self.place.scope, name, value);
    }

    pub(super) fn call_block(
        &mut self,
        checker: &mut Checker<'_>,
        node: &'r Node,
        block: &'r CallBlock,
    ) {
        let caller = self.closure(checker, node, "caller", &block.parameters, &block.body);
        match &block.call.kind {
            ExprKind::Chain(head, steps) => {
                self.chain(checker, head, steps, Usage::Read, Some(caller))
            }
            _ => self.expression(checker, &block.call, Usage::Read),
        };
    }

    fn closure(
        &mut self,
        checker: &Checker<'_>,
        node: &'r Node,
        name: &str,
        parameters: &'r [Parameter],
        body: &'r [Node],
    ) -> Value<'r> {
        let mut function =
            Function { is_macro: true, ..Function::new(name, "").returns(Type::STRING) };
        for Parameter { name, default } in parameters {
            function = match default {
                Some(_) => function.may_take(&name.text, Type::UNKNOWN),
                None => function.takes(&name.text, Type::UNKNOWN),
            };
        }
        if node.is_damaged || checker.text(node.span).contains("varargs") {
            function = function.rest("varargs", Type::UNKNOWN);
        }
        let function = Arc::new(function);
        let ty = Kind::Function(Arc::clone(&function)).into();
        let code = Code::Macro { parameters, body, function };
        Value::new(ty, Form::Macro(self.routines.add(Routine { place: self.place, node, code })))
    }

    pub(super) fn call_macro(
        &mut self,
        checker: &mut Checker<'_>,
        routine: &Routine<'r>,
        at: Span,
        arguments: &'r [Argument],
        caller: Option<Value<'r>>,
    ) -> Value<'r> {
        let Code::Macro { parameters, function, .. } = &routine.code else {
            return Value::default();
        };
        let takes_any_keyword = routine.node.is_damaged || routine.mentions("kwargs");
        let mistake = arguments::check(checker, at, function, takes_any_keyword, arguments)
            .or_else(|| {
                let message = format!(
                    "`{}` never calls `caller()`, so it takes no `call` block",
                    function.name
                );
                (caller.is_some() && !routine.mentions("caller"))
                    .then(|| Finding::new(Rule::WrongArguments, checker.at(at), message))
            })
            .filter(|_| !self.engine.is_nunjucks());
        let is_exact = mistake.is_none() && !arguments::are_spread(arguments);
        checker.report(mistake);

        let mut given = vec![(!is_exact).then(Value::default); parameters.len()];
        for (index, argument) in arguments.iter().enumerate() {
            let value = self.followed(checker, &argument.value, Usage::Passed);
            if call_needs::spread(checker, argument, &value) {
                // A macro refuses arguments that it does not know, but runs without any.
                checker.need(&value.operand, Demand::Empty);
            }
            let slot = match arguments::keyword(argument) {
                Some(name) => {
                    parameters.iter().position(|it| it.name.text == name.text).inspect(|&slot| {
                        let declared_at = routine.place.file.source.at(parameters[slot].name.span);
                        checker.refer(name.span, || {
                            Symbol::local(name, declared_at, value.operand.clone())
                        });
                    })
                }
                None => Some(index),
            };
            match slot.and_then(|slot| given.get_mut(slot)).filter(|_| is_exact) {
                Some(slot) => *slot = Some(value),
                None => {
                    value.use_whole(checker);
                    self.lose(checker, &value, argument.value.span);
                }
            }
        }

        // A macro that is handed another body does other work, and so does a body that is called anew.
        let block = match &caller {
            Some(Value { form: Form::Macro(body), .. }) => Some(body.location()),
            _ => None,
        };
        let call = checker.at(at);
        let enter = |this: &mut Self, checker: &mut Checker<'_>| {
            let mut is_entered = false;
            checker.enter(routine.location(), at, block, |checker| {
                is_entered = true;
                this.run_macro(checker, routine, &given, caller.clone(), Some(call));
            });
            for value in given.iter().flatten().chain(&caller).filter(|_| !is_entered) {
                value.use_whole(checker);
                this.lose(checker, value, at);
            }
        };
        match &*function.name {
            "caller" => self.conditionally(checker, enter),
            _ => enter(self, checker),
        }
        Type::STRING.into()
    }

    /// Walks the body of a macro. If there is no `call`, nothing is known of its arguments.
    fn run_macro(
        &mut self,
        checker: &mut Checker<'_>,
        routine: &Routine<'r>,
        given: &[Option<Value<'r>>],
        caller: Option<Value<'r>>,
        call: Option<Location>,
    ) {
        let Code::Macro { parameters, body, function } = &routine.code else { return };
        self.routines.note_walk(routine);
        let conditions = self.conditions;
        let absent =
            call.clone().map(|call| Value::new(Type::UNKNOWN, Form::Omitted { call, conditions }));
        let absent = absent.unwrap_or_default();
        let scope = self.scopes.inside(routine.place.scope);
        if &*function.name != "caller" {
            let caller = caller.unwrap_or_else(|| absent.clone());
            self.scopes.provide(scope, "caller", caller, "Gives the body of the `call` block.");
        }
        let (list, map) = (Type::list(Type::UNKNOWN), Type::map(Type::UNKNOWN));
        self.scopes.provide(
            scope,
            "varargs",
            list.into(),
            "The arguments that no parameter takes.",
        );
        self.scopes.provide(scope, "kwargs", map.into(), "The keywords that no parameter takes.");

        self.at(Place { scope, ..routine.place }, |this| {
            for (index, Parameter { name, default }) in parameters.iter().enumerate() {
                let given = given.get(index).cloned().flatten();
                let default = default.as_ref().map(|it| {
                    // A default is computed only if it is needed.
                    let is_unused = given.is_some() || call.is_none();
                    let read = |this: &mut Self, checker: &mut Checker<'_>| {
                        checker.quietly(routine.node.is_damaged, |checker| this.stored(checker, it))
                    };
                    if is_unused {
                        this.conditionally(checker, |this, checker| {
                            this.is_ruled_out = true;
                            if given.is_some() {
                                checker.mark_unreached();
                            }
                            read(this, checker)
                        })
                    } else {
                        read(this, checker)
                    }
                });
                let value = given.or(default.filter(|_| call.is_some()));
                this.define(checker, scope, name, value.unwrap_or_else(|| absent.clone()));
            }
            this.nodes(checker, body);
        });
    }

    /// Walks the macros and blocks that nothing has run.
    pub(super) fn uncalled(&mut self, checker: &mut Checker<'_>) {
        while let Some(routine) = self.routines.defined.pop_front() {
            if !self.routines.note_walk(&routine) {
                continue;
            }
            // What another file leaves unused here may be meant for a caller with other names.
            let may_lack_names = self.may_lack_names;
            self.may_lack_names |= routine.place.entry.is_some();
            let mut run = |checker: &mut Checker<'_>| {
                checker.uncalled(|checker| {
                    self.conditionally(checker, |this, checker| match routine.code {
                        Code::Macro { .. } => this.run_macro(checker, &routine, &[], None, None),
                        Code::Block(..) => {
                            checker.unsent(|it| this.run_block(it, &routine, routine.place.scope))
                        }
                    })
                });
            };
            match routine.place.entry {
                Some(entry) => checker.enter(routine.location(), entry, None, run),
                None => run(checker),
            }
            self.may_lack_names = may_lack_names;
        }
    }
}
