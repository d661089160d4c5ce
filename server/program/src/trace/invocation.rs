//! Runs one of the program's own functions with the arguments of a call.

use super::calls::Call;
use super::heap::Slot;
use super::journal::Part;
use super::leads::address;
use super::results::Exposure;
use super::text::Text;
use super::tracer::{Caller, Circumstances, Exit, Flow, Frame, Site, Tracer};
use super::value::{Closure, Definition, Value};
use crate::code::{Kind, Language, Parameter, Role, Takes};
use base::limits::MAX_CALL_DEPTH;
use std::rc::Rc;

impl<'a> Tracer<'_, 'a> {
    pub(super) fn is_wrapper(&self, definition: Definition<'a>) -> bool {
        self.leads.has_subject(definition.function) || self.renderer_of(definition).is_some()
    }

    pub(super) fn invoke(&mut self, closure: &Closure<'a>, call: &Call<'a>) -> Value<'a> {
        let definition @ Definition { function, class, .. } = closure.definition;
        // One level of recursion is how a folder and its subfolders are walked.
        if self.now.callers().count() >= MAX_CALL_DEPTH
            || self.now.callers().filter(|it| it.callee == definition).count() > 1
        {
            return self.give_up(call);
        }
        let mut call = call.clone();
        let takes_receiver =
            function.role != Role::Plain && definition.code.language != Language::TypeScript;
        let receiver = closure.receiver.clone().or_else(|| {
            (takes_receiver && function.receiver.is_some() && !call.positional.is_empty())
                .then(|| call.positional.remove(0))
        });
        let is_generic = call.at == definition.place();
        if !is_generic && !self.now.is_muted || function.name.is_empty() {
            self.entries.called.insert(address(function));
            self.journal.read(Part::Function(address(function)));
        }
        let is_callback = function.name.is_empty() && !self.is_wrapper(definition);
        let site = (!is_generic && !is_callback).then(|| Site {
            call: call.at,
            body: self.frames.last().map_or(call.at, |it| it.body),
        });
        let caller =
            Some(Rc::new(Caller { callee: definition, site, outer: self.now.caller.clone() }));
        let scope = self.new_scope(Some(closure.scope));
        self.heap[scope].variables.extend(
            function
                .receiver
                .as_deref()
                .map(|name| (name, receiver.clone().unwrap_or(Value::UNKNOWN))),
        );
        let frame = Frame { class, receiver, ..Frame::new(definition.place(), scope) };
        let result = self.under(Circumstances { caller, loops: 0, ..self.now.clone() }, |this| {
            this.in_frame(frame, |this| {
                this.bind(definition, call.clone())?;
                if this.render_as_declared(definition, call.at) {
                    return Ok(Value::UNKNOWN);
                }
                let value = this.evaluate(&function.body);
                let returned = std::mem::take(&mut this.frame().returned);
                match value {
                    Err(exit) if exit == Exit::Exhausted || returned.is_empty() => Err(exit),
                    value => Ok(this.declared(
                        Value::any_of(returned.into_iter().chain(value)),
                        function.returns.as_ref(),
                    )),
                }
            })
        });
        match result {
            Ok(value) => {
                // A decorator may keep the result, as a cache does.
                let is_plain = function.decorators.is_empty() || function.role == Role::Static;
                self.expose(&value, if is_plain { Exposure::Returned } else { Exposure::Shared });
                value
            }
            Err(Exit::Raise) if function.name.is_empty() => Value::never(),
            // The conditions that led a function to raise may rest on values that we know too well.
            Err(_) => Value::UNKNOWN,
        }
    }

    fn bind(&mut self, definition: Definition<'a>, mut call: Call<'a>) -> Result<(), Exit> {
        let mut positional = std::mem::take(&mut call.positional).into_iter();
        let has_keywords = definition.code.language == Language::Python;
        for parameter @ Parameter { target, takes, annotation, .. } in
            &definition.function.parameters
        {
            let value = match takes {
                Takes::Rest => self.new_list(
                    positional.by_ref().chain(call.more.clone()).collect(),
                    call.more.is_some(),
                ),
                Takes::RestByName => {
                    if !self.own_decorators(definition).is_empty() {
                        call.named.add_gap(None);
                    }
                    Value::Map(self.new_map(std::mem::take(&mut call.named)))
                }
                Takes::One | Takes::OneByName => {
                    let by_place =
                        (*takes == Takes::One).then(|| positional.next()).flatten().map(Slot::new);
                    let by_name = || {
                        target
                            .last_name()
                            .filter(|_| has_keywords)
                            .and_then(|it| call.named.known.shift_remove(it))
                    };
                    let given = by_place.or_else(by_name);
                    let value = self.argument_or_default(parameter, given, &call)?;
                    self.as_decorated(definition, parameter, value)
                }
            };
            let value = self.declared(value, annotation.as_ref());
            self.assign(target, value, true)?;
        }
        Ok(())
    }

    fn argument_or_default(
        &mut self,
        parameter: &'a Parameter,
        given: Option<Slot<'a>>,
        call: &Call<'a>,
    ) -> Flow<'a> {
        // JavaScript takes the default for `undefined` too.
        let is_undefined = |it: &Slot<'a>| {
            matches!(it.value, Value::Null) && call.at.code.language == Language::TypeScript
        };
        if let Some(Slot { value, is_sure: true, .. }) =
            given.as_ref().filter(|it| !is_undefined(it))
        {
            return Ok(value.clone());
        }
        let hidden = call
            .more
            .clone()
            .into_iter()
            .chain(call.named.gaps.iter().map(|it| Value::Unknown(*it)));
        let mut values = Vec::from_iter(given.map(|it| it.value).into_iter().chain(hidden));
        let datum = call.data.as_ref().zip(parameter.target.last_name());
        values.extend(datum.map(|(data, name)| data.child(Text::new(name))));
        match &parameter.default {
            Some(default) => values.push(self.evaluate(default)?),
            None if values.is_empty() => values.push(Value::Null),
            None => {}
        }
        Ok(Value::any_of(values))
    }

    /// A decorator may add to a map that is passed, and give a value for a parameter that it names.
    fn as_decorated(
        &mut self,
        definition: Definition<'a>,
        parameter: &Parameter,
        argument: Value<'a>,
    ) -> Value<'a> {
        if !matches!(argument, Value::Null | Value::Map(_)) {
            return argument;
        }
        let decorators = self.own_decorators(definition);
        if !decorators.is_empty() {
            self.expose(&argument, Exposure::Shared);
        }
        let name = parameter.target.last_name().filter(|_| matches!(argument, Value::Null));
        let may_give = name.is_some_and(|name| {
            decorators.iter().any(|it| it.place().text().contains(name.as_str()))
        });
        if may_give { argument.or(Value::UNKNOWN) } else { argument }
    }

    /// These may add keywords of their own. Those of libraries cache, trace or retry.
    fn own_decorators(&mut self, definition: Definition<'a>) -> Vec<Definition<'a>> {
        let own = definition.function.decorators.iter().filter_map(|decorator| {
            let name = match &decorator.kind {
                Kind::Call(callee, _) => callee,
                _ => decorator,
            };
            let value = self.evaluate(name).ok()?;
            self.definition_of(&value)
        });
        own.collect()
    }
}
