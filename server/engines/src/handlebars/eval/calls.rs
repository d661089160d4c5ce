//! Tells helpers from variables, and calls the helpers that give a value.

use std::ops::Deref;

use base::limits::Limit;
use indexmap::IndexMap;
use template::options::HelperKind;
use template::parse::Name;

use super::blocks::Control;
use super::helper::{Helper, Invocation};
use super::paths::Purpose;
use super::scope::Scope;
use super::value::{Entries, Text, Value};
use super::{BYTES_PER_STEP, Evaluator, Failure, Outcome};
use crate::handlebars::ast::{Call, Expression, Literal, Path};
use crate::handlebars::{Handlebars, Port};

/// What the head of a call stands for.
#[derive(Clone, Copy)]
pub(super) enum Callee<'a> {
    Variable,
    Control(Control),
    Lookup,
    Log,
    Host(&'a Helper),
    Declared(HelperKind),
    Missing,
}

/// The head of a call. A literal there is a name, so `{{"a b"}}` reads the field `a b`.
pub(super) enum Head<'t> {
    Path(&'t Path),
    Literal(Path),
}

impl<'a> Evaluator<'a> {
    /// The value of what a tag holds.
    pub(super) fn call(&mut self, call: &Call, scope: &Scope<'_, 'a>) -> Outcome<Value<'a>> {
        self.call_as(call, has_arguments(call), scope)
    }

    pub(super) fn expression(
        &mut self,
        expression: &Expression,
        scope: &Scope<'_, 'a>,
    ) -> Outcome<Value<'a>> {
        self.budget.spend(1)?;
        match expression {
            Expression::Path(path) => self.path(path, Purpose::Argument, scope),
            Expression::Literal(literal, _) => Ok(literal.into()),
            Expression::Call(call) => self.call_as(call, true, scope),
        }
    }

    fn call_as(
        &mut self,
        call: &Call,
        needs_helper: bool,
        scope: &Scope<'_, 'a>,
    ) -> Outcome<Value<'a>> {
        let head = Head::of(call);
        let callee = self.callee(&head, needs_helper, scope)?;
        if matches!(callee, Callee::Host(helper) if helper.signature.is_block) {
            return Err(Failure::new(scope, head.span, needs_block(&head.original)));
        }
        let value = self.apply(callee, &head, call, scope)?;
        if self.is_watched(call, scope) {
            self.record_watched(if value.is_nullish() {
                String::new()
            } else {
                value.to_string()
            })?;
        }
        Ok(value)
    }

    /// A block parameter comes before a helper, and a helper before a field.
    pub(super) fn callee(
        &mut self,
        head: &Path,
        needs_helper: bool,
        scope: &Scope<'_, 'a>,
    ) -> Outcome<Callee<'a>> {
        self.budget.spend(head.original.len() / BYTES_PER_STEP)?;
        let is_plain = is_plain(head);
        let is_variable =
            if is_plain { self.block_param(head, scope)?.is_some() } else { !needs_helper };
        if is_variable {
            return Ok(Callee::Variable);
        }
        let first = head.segments.first().map_or("", |first| &first.text);
        // With arguments, the first name is enough for a built-in helper, and others need the whole.
        let name = if needs_helper { &*head.original } else { first };
        let is_settled = self.engine.knows_all_helpers;
        let name = if is_settled { Some(first) } else { is_plain.then_some(name) };
        if let Some(callee) = built_in(first).or_else(|| self.added(name?)) {
            return Ok(callee);
        }
        Ok(match (needs_helper, is_settled) {
            (true, _)
                if self.engine.port == Port::Raymond
                    && !self.engine.declared.is_open
                    && !self.job.partials.may_have_helper(first) =>
            {
                Callee::Variable
            }
            // It has compiled, so the program registers the name.
            (true, true) => Callee::Declared(HelperKind::Unknown),
            (true, false) if is_plain && self.engine.declared.is_open => {
                Callee::Declared(HelperKind::Unknown)
            }
            (true, false) => Callee::Missing,
            (false, true) if self.is_bare_helper(head, scope)? => {
                Callee::Declared(HelperKind::Unknown)
            }
            (false, _) => Callee::Variable,
        })
    }

    /// A helper of the host or of the config.
    pub(super) fn added(&self, name: &str) -> Option<Callee<'a>> {
        let Handlebars { helpers, declared, .. } = self.engine;
        let host = helpers.iter().find(|helper| &*helper.signature.name == name).map(Callee::Host);
        host.or_else(|| declared.kind_of(name).map(Callee::Declared))
    }

    /// The program's source is searched only for a name that the data lacks.
    fn is_bare_helper(&mut self, head: &Path, scope: &Scope<'_, 'a>) -> Result<bool, Limit> {
        let name = &head.segments[0].text;
        Ok(!head.is_data
            && scope.context.get(name, &mut self.budget)?.is_none()
            && self.job.partials.has_helper(name))
    }

    /// Whether the engine leaves it to run time to tell a helper from a field.
    pub(super) fn is_ambiguous(&mut self, call: &Call, scope: &Scope<'_, 'a>) -> Outcome<bool> {
        if has_arguments(call) || self.engine.knows_all_helpers {
            return Ok(false);
        }
        let head = Head::of(call);
        Ok(is_plain(&head)
            && built_in(&head.segments[0].text).is_none()
            && self.block_param(&head, scope)?.is_none())
    }

    /// The value of a call, with no regard to a body.
    pub(super) fn apply(
        &mut self,
        callee: Callee<'a>,
        head: &Path,
        call: &Call,
        scope: &Scope<'_, 'a>,
    ) -> Outcome<Value<'a>> {
        if let Callee::Variable = callee {
            return self.path(head, Purpose::Head, scope);
        }
        let arguments = self.arguments(call, scope)?;
        let hash = self.hash(call, scope)?;
        let name = &head.original;
        let fail = |message: String| Err(Failure::new(scope, head.span, message));
        match callee {
            Callee::Host(Helper { is_strict: true, signature, .. })
                if arguments.len() != signature.parameters.len() =>
            {
                fail(format!("`{name}` is called as `{signature}`, with no other arguments"))
            }
            Callee::Control(_) => fail(needs_block(name)),
            Callee::Log => Ok(Value::Undefined),
            Callee::Declared(_) => self.stand_in(call, scope),
            Callee::Lookup | Callee::Host(_) if arguments.iter().any(Value::is_stand_in) => {
                self.stand_in(call, scope)
            }
            Callee::Lookup => match &arguments[..] {
                [object, ..] if !object.is_truthy() => Ok(object.clone()),
                [object, key] => {
                    let key = key.to_key(&mut self.budget)?;
                    Ok(object.get(&key, &mut self.budget)?.unwrap_or(Value::Undefined))
                }
                _ => fail("`lookup` takes two arguments, an object and a key".to_owned()),
            },
            Callee::Host(_) if hash.values().any(Value::is_stand_in) => self.stand_in(call, scope),
            Callee::Host(helper) => {
                let budget = &mut self.budget;
                Ok((helper.run)(&mut Invocation { arguments: &arguments, hash: &hash, budget })?)
            }
            Callee::Variable | Callee::Missing => {
                let is_forgiven = arguments.is_empty()
                    && !scope.is_strict
                    && !self.path(head, Purpose::Callee, scope)?.is_truthy();
                if is_forgiven {
                    Ok(Value::Undefined)
                } else {
                    fail(format!("no helper is named `{name}`"))
                }
            }
        }
    }

    pub(super) fn stand_in(&mut self, call: &Call, scope: &Scope<'_, 'a>) -> Outcome<Value<'a>> {
        self.budget.spend(call.span.len() / BYTES_PER_STEP)?;
        Ok(Value::StandIn(scope.text(call.span).into()))
    }

    pub(super) fn arguments(
        &mut self,
        call: &Call,
        scope: &Scope<'_, 'a>,
    ) -> Outcome<Vec<Value<'a>>> {
        call.arguments.iter().map(|argument| self.expression(argument, scope)).collect()
    }

    /// The `key=value` arguments. The engine adds them from the last to the first, and leaves out
    /// those that are written as `undefined`.
    pub(super) fn hash(&mut self, call: &Call, scope: &Scope<'_, 'a>) -> Outcome<Entries<'a>> {
        if call.hash.is_empty() {
            return Ok(Entries::default());
        }
        let mut written = IndexMap::new();
        for (key, expression) in call.hash.iter().rev() {
            self.budget.spend(2 + key.text.len() / BYTES_PER_STEP)?;
            written.insert(&key.text, expression);
        }
        written
            .into_iter()
            .filter(|(_, value)| !matches!(value, Expression::Literal(Literal::Undefined, _)))
            .map(|(key, value)| Ok((Text::Shared(key.clone()), self.expression(value, scope)?)))
            .collect()
    }
}

fn needs_block(name: &str) -> String {
    format!("`{name}` needs a block: write `{{{{#{name} …}}}}`")
}

pub(super) fn built_in(name: &str) -> Option<Callee<'static>> {
    Some(match name {
        "if" => Callee::Control(Control::If),
        "unless" => Callee::Control(Control::Unless),
        "with" => Callee::Control(Control::With),
        "each" => Callee::Control(Control::Each),
        "lookup" => Callee::Lookup,
        "log" => Callee::Log,
        _ => return None,
    })
}

pub(super) fn has_arguments(call: &Call) -> bool {
    !call.arguments.is_empty() || !call.hash.is_empty()
}

/// Whether the path is a single name, which can be that of a helper.
pub(super) fn is_plain(path: &Path) -> bool {
    path.segments.len() == 1 && !path.is_scoped && path.depth == 0
}

impl Head<'_> {
    pub(super) fn of(call: &Call) -> Head<'_> {
        let text = match &call.head {
            Expression::Path(path) => return Head::Path(path),
            Expression::Literal(Literal::String(text), _) => text.clone(),
            Expression::Literal(literal, _) => Value::from(literal).to_string().into(),
            // Only a partial's name can be a subexpression, and it has no name of its own.
            Expression::Call(_) => "undefined".into(),
        };
        Head::Literal(Path::of_one(Name { text, span: call.head.span() }))
    }
}

impl Deref for Head<'_> {
    type Target = Path;

    fn deref(&self) -> &Path {
        match self {
            Head::Path(path) => path,
            Head::Literal(path) => path,
        }
    }
}
