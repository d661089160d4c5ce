//! Evaluates an expression, as far as that must be done at once.

use std::rc::Rc;

use super::calls::{Argument, Arguments};
use super::effects::Effect;
use super::heap::{Keys, Slot};
use super::libraries;
use super::text::Text;
use super::thunks::Recipe;
use super::tracer::{Exit, Flow, Tracer};
use super::value::{Closure, Definition, Value};
use crate::code::{Annotation, Expr, Item, Kind, Language, Operator, Place};

impl<'a> Tracer<'_, 'a> {
    pub(super) fn evaluate(&mut self, expr: &'a Expr) -> Flow<'a> {
        self.spend(1)?;
        let at = self.code().at(expr.span);
        Ok(match &expr.kind {
            Kind::Opaque(operands) => {
                for operand in operands {
                    let value = self.evaluate(operand)?;
                    self.expose_if_variable(operand, &value);
                }
                Value::UNKNOWN
            }
            Kind::Damaged => self.damage(at),
            Kind::Null => Value::Null,
            Kind::Boolean(it) => Value::Boolean(*it),
            Kind::Integer(it) => Value::Integer(*it),
            Kind::Text(literal) => {
                let text =
                    Value::Text(self.sources.text(literal, || Text::written(at.code, literal)));
                self.note_values_at_hand(&text, false);
                text
            }
            Kind::Constant(text) => Value::Text(self.sources.text(text, || Text::new(text))),
            Kind::Joined(parts) => {
                let parts: Vec<_> =
                    parts.iter().map(|it| self.evaluate(it)).collect::<Result<_, _>>()?;
                let is_needed = parts.iter().any(|it| self.is_suspect(it));
                self.compute(at, Recipe::Joined(parts.into()), is_needed)
            }
            Kind::Name(name) => self.variable(name, at),
            Kind::Builtin(name) => libraries::builtin(self, at.code, name),
            Kind::Member(owner, name) => {
                let owner = self.evaluate(owner)?;
                self.read_member(owner, name, at)
            }
            Kind::Index(parts) => {
                let (owner, key) = (self.evaluate(&parts[0])?, self.evaluate(&parts[1])?);
                self.note_read(&owner, &key);
                let is_needed = self.is_live(&owner);
                self.compute(at, Recipe::Index(owner, key), is_needed)
            }
            Kind::Call(callee, items) => self.call_expression(callee, items, at)?,
            Kind::List(items) => self.list(items, at)?,
            Kind::Map(items) => self.map(items, at)?,
            Kind::Struct(annotation, items) => self.struct_expression(annotation, items, at)?,
            Kind::Function(function) => {
                let definition = Definition { code: at.code, function, class: None };
                let closure =
                    Rc::new(Closure { definition, scope: self.frame().scope, receiver: None });
                self.note_defined(Value::Function(closure))
            }
            Kind::Class(class) => {
                let class =
                    super::value::ClassRef { code: at.code, class, scope: self.frame().scope };
                self.note_defined(Value::Class(class))
            }
            Kind::Binary(operator @ (Operator::Or | Operator::And), parts) => {
                self.short_circuit(*operator, parts, at)?
            }
            Kind::Binary(operator, parts) => {
                let (left, right) = (self.evaluate(&parts[0])?, self.evaluate(&parts[1])?);
                match operator {
                    Operator::Equal | Operator::In => self.compare(*operator, &left, &right),
                    _ => {
                        if *operator == Operator::Remainder {
                            libraries::record_percent(self, &left, &right, at);
                        }
                        let is_needed = self.is_live(&left) || self.is_live(&right);
                        self.compute(at, Recipe::Binary(*operator, left, right), is_needed)
                    }
                }
            }
            Kind::Not(operand) => {
                let operand = self.evaluate(operand)?;
                Value::truth(self.truth(&operand).map(|it| !it))
            }
            Kind::Declared(value, annotation) => {
                let value = self.evaluate(value)?;
                self.declared(value, Some(annotation))
            }
            Kind::Import(specifier) => {
                let is_needed = libraries::is_imported_by(at.code.language, specifier);
                self.compute(at, Recipe::Import(specifier), is_needed)
            }
            Kind::ImportAll(module) => {
                let module = self.evaluate(module)?;
                self.import_all(module)
            }
            Kind::Lazy(inner) => {
                self.compute(at, Recipe::Expression(inner), libraries::is_named_by(inner))
            }
            Kind::Assign(assignment) => self.assignment(assignment)?,
            Kind::Block(parts) => self.block(parts)?,
            Kind::Later(body) => self.evaluate(body.expr())?,
            Kind::If(parts) => self.conditional(parts)?,
            Kind::Try(body, handlers) => self.attempt(body, handlers)?,
            Kind::For(parts) => self.repeat(parts, at)?,
            Kind::Return(value) => {
                let value = self.evaluate(value)?;
                self.frame().returned.push(value);
                return Err(Exit::Return);
            }
            Kind::Raise => return Err(Exit::Raise),
            Kind::Skip => return Err(Exit::Skip),
        })
    }

    pub(super) fn declared(
        &mut self,
        value: Value<'a>,
        annotation: Option<&'a Annotation>,
    ) -> Value<'a> {
        let (Some(annotation), code) = (annotation, self.code()) else { return value };
        self.compute(code.at(annotation.span), Recipe::Declared(value, code, annotation), false)
    }

    pub(super) fn read_member(
        &mut self,
        owner: Value<'a>,
        name: &'a str,
        at: Place<'a>,
    ) -> Value<'a> {
        self.note_key_read(&owner, name);
        let is_live = self.is_live(&owner);
        let is_import = self.specifier_of(&owner).is_some_and(|it| libraries::may_export(it, name));
        let is_lead = self.leads.names.contains(name);
        let is_needed = is_import || is_lead || is_live || self.is_module_a_lead(at.code, &owner);
        let value = self.compute(at, Recipe::Member(owner, name), is_needed);
        if is_lead {
            self.note_read_of_lead(&value);
        }
        value
    }

    /// A value that the program reads from a map is used, whatever the template does.
    pub(super) fn note_read(&mut self, owner: &Value<'a>, key: &Value<'a>) {
        if let (Value::Map(_), Value::Text(key)) = (self.peeked(owner), self.peeked(key)) {
            self.note_key_read(owner, &key.spelled());
        }
    }

    fn note_key_read(&mut self, owner: &Value<'a>, key: &str) {
        if let Value::Map(map) = *self.peeked(owner) {
            let at = self.heap[map].keys.known.get(key).and_then(|slot| slot.at);
            self.heap.read_keys.extend(at.map(Place::identity));
        }
    }

    pub(super) fn note_all_read(&mut self, keys: &Keys<'a>) {
        self.heap.read_keys.extend(keys.known.values().filter_map(|it| it.at).map(Place::identity));
    }

    /// A text that is too short to be taken for a prompt still uses the values that it names.
    pub(super) fn note_read_by_short_text(&mut self, text: &Value<'a>, values: &Keys<'a>) {
        for alternative in self.force(text).alternatives() {
            let Value::Text(text) = alternative else { continue };
            let spelled = text.spelled();
            let named = values.known.iter().filter(|(name, _)| spelled.contains(name.as_str()));
            self.heap.read_keys.extend(named.filter_map(|(_, slot)| slot.at).map(Place::identity));
        }
    }

    pub(super) fn arguments(&mut self, items: &'a [Item]) -> Result<Arguments<'a>, Exit> {
        let (code, mut arguments) = (self.code(), Arguments::with_capacity(items.len()));
        for item in items {
            arguments.push(match item {
                Item::Plain(value) => Argument::Plain(self.evaluate(value)?),
                Item::Keyed(key, value) => Argument::Keyed(
                    self.evaluate(key)?,
                    self.evaluate(value)?,
                    key.last_name(),
                    code.at(key.span),
                ),
                Item::Spread(list) => Argument::Spread(self.evaluate(list)?),
                Item::SpreadKeys(map) => Argument::SpreadKeys(self.evaluate(map)?),
            });
        }
        Ok(arguments)
    }

    /// The parts of a literal, through which other code may reach the maps among them.
    fn parts(&mut self, items: &'a [Item]) -> Result<Arguments<'a>, Exit> {
        let parts = self.arguments(items)?;
        for (item, part) in items.iter().zip(&parts) {
            if let Item::Plain(written) | Item::Keyed(_, written) = item {
                self.expose_if_variable(written, part.value());
            }
        }
        Ok(parts)
    }

    fn list(&mut self, items: &'a [Item], at: Place<'a>) -> Flow<'a> {
        let items = self.parts(items)?;
        self.note_container(&items, at);
        Ok(match items.iter().all(|it| matches!(it, Argument::Plain(_))) {
            true => self.new_list(items.iter().map(|it| it.value().clone()).collect(), false),
            false => self.compute(at, Recipe::List(items), false),
        })
    }

    fn map(&mut self, items: &'a [Item], at: Place<'a>) -> Flow<'a> {
        let entries = self.parts(items)?;
        self.note_container(&entries, at);
        Ok(self.map_from(&entries, at))
    }

    pub(super) fn map_from(&mut self, entries: &[Argument<'a>], at: Place<'a>) -> Value<'a> {
        let map = self.new_map(Keys::default());
        self.heap[map].made_at = Some(at);
        for entry in entries.iter().cloned() {
            // After an entry that has to wait, all must, since the last one with a key wins.
            let may_store = self.heap[map].effects.is_empty();
            self.heap[map].is_live |= self.is_live(entry.value());
            let thunk = match entry {
                Argument::Keyed(Value::Text(key), value, _, at)
                    if may_store && key.exact().is_some() =>
                {
                    self.put(map, &key.spelled(), Slot { at: Some(at), ..Slot::new(value) });
                    continue;
                }
                Argument::Keyed(key, value, _, at) => {
                    self.defer(at, Recipe::Store([Value::Map(map), key, value].into()))
                }
                other => self.defer(at, Recipe::Merge { into: map, from: other.value().clone() }),
            };
            self.heap[map].effects.push(Effect { thunk, member: None });
        }
        Value::Map(map)
    }

    fn struct_expression(
        &mut self,
        annotation: &'a Annotation,
        items: &'a [Item],
        at: Place<'a>,
    ) -> Flow<'a> {
        let class = annotation.class.as_ref().map_or(Ok(Value::UNKNOWN), |it| self.evaluate(it))?;
        let fields = self.parts(items)?;
        let is_needed = fields.iter().any(|it| self.is_live(it.value()))
            || matches!(self.peek(&class), Value::Class(it) if self.leads.has_subject(it.class));
        Ok(self.compute(at, Recipe::Struct(class, annotation, fields), is_needed))
    }

    /// Code that could not be read may have done anything to the variables that it mentions.
    fn damage(&mut self, at: Place<'a>) -> Value<'a> {
        for (name, value) in self.variables_mentioned(at) {
            if let Value::Map(map) = self.peek(&value) {
                self.note_all_read(&self.heap[map].keys.clone());
            }
            self.escape(&value);
            if !self.is_live(&value)
                && (at.code.language == Language::Python || self.peek(&value).is_scalar())
            {
                self.set_variable(name, value.or(Value::UNKNOWN), false);
            }
        }
        Value::UNKNOWN
    }
}
