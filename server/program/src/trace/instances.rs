//! Constructs instances, and finds what their fields hold.

use super::calls::{Argument, Call};
use super::heap::{Keys, Slot};
use super::leads::Lead;
use super::libraries;
use super::text::Text;
use super::tracer::{Circumstances, Tracer};
use super::value::{ClassRef, Closure, Definition, Instance, Value};
use crate::code::{Annotation, Member, Name, Place, Role};

impl<'a> Tracer<'_, 'a> {
    pub(super) fn instance_member(&mut self, instance: Instance<'a>, name: &str) -> Value<'a> {
        let (lineage, receiver) = (self.lineage(instance.class), Value::Instance(instance));
        if let Some(value) = libraries::member_of_a_crew(self, instance, name) {
            return value;
        }
        let own_class = self.entries.current.and_then(|it| it.class);
        self.entries.reads_own_class |= instance.is_generic
            && self.now.is_muted
            && own_class.is_some_and(|it| lineage.contains(&it));
        self.settle_field(instance, &lineage, name);
        let slot = self.slot(instance.fields, name);
        self.classes.read.extend(slot.is_some().then_some(instance.fields));
        if let Some(Slot { value, is_sure: true, .. }) = slot {
            return value;
        }
        let inherited = self.inherited(&lineage, name, &receiver);
        // Whoever made it may have given any field.
        let mut members = lineage.iter().flat_map(|it| &it.class.members);
        let is_field =
            inherited.is_none() || members.any(|it| it.name == name && it.annotation.is_some());
        let is_method = matches!(inherited, Some(Value::Function(_)));
        self.classes.read.extend((!is_method).then_some(instance.fields));
        let gaps = self.heap[instance.fields]
            .keys
            .gaps
            .iter()
            .filter(|_| is_field)
            .map(|it| Value::Unknown(*it));
        let values =
            Vec::from_iter(slot.map(|it| it.value).into_iter().chain(inherited).chain(gaps));
        // A default of a class that is not seen to be constructed may never be the value.
        if instance.is_generic
            && values.iter().any(|it| matches!(self.peek(it), Value::Text(_) | Value::Map(_)))
        {
            self.consult(Lead::class(instance.class.code, instance.class.class));
        }
        if values.is_empty() { Value::UNKNOWN } else { Value::any_of(values) }
    }

    pub(super) fn has_been_read(&self, instance: Instance<'a>) -> bool {
        self.classes.read.contains(&instance.fields) || self.heap[instance.fields].is_copied
    }

    /// Runs each method that may assign the field, or change the map or list in it.
    fn settle_field(&mut self, instance: Instance<'a>, lineage: &[ClassRef<'a>], name: &str) {
        if !self.classes.settled.insert((instance.fields, name.into())) {
            return;
        }
        let value = self.heap[instance.fields].keys.known.get(name).map(|slot| slot.value.clone());
        let value = value.map(|it| self.force(&it));
        let is_mutable = value.is_some_and(|it| {
            it.alternatives().iter().any(|it| matches!(it, Value::Map(_) | Value::List(_)))
        });
        for &class in lineage {
            let detached = class
                .code
                .detached
                .iter()
                .filter(|(owner, _)| *owner == class.class.name)
                .map(|(_, it)| it);
            for function in class.class.members.iter().chain(detached).filter_map(Member::function)
            {
                let definition = Definition { code: class.code, function, class: Some(class) };
                let may_change = definition.place().assigns_member(name)
                    || is_mutable && definition.place().mentions(name);
                if may_change && function.role == Role::Method {
                    let closure = Closure {
                        definition,
                        scope: class.scope,
                        receiver: Some(Value::Instance(instance)),
                    };
                    let call = self.call_from_anywhere(definition);
                    self.under(
                        Circumstances { is_muted: true, ..Circumstances::default() },
                        |this| this.perhaps(|this| this.invoke(&closure, &call)),
                    );
                }
            }
        }
        if self.steps == 0 {
            self.make_value_unsure(instance.fields, name);
        }
    }

    pub(super) fn construct(&mut self, class: ClassRef<'a>, call: &Call<'a>) -> Value<'a> {
        if self.is_enum(class) {
            let fields = self.map_of([("value", call.get(0))]);
            return Value::Instance(Instance { class, fields, is_generic: false });
        }
        let instance = Instance { class, fields: self.new_map(Keys::default()), is_generic: false };
        self.initialize(instance, Some(call));
        self.note_constructed(instance, call.at)
    }

    /// With no call, the arguments are unknown.
    pub(super) fn initialize(&mut self, instance: Instance<'a>, call: Option<&Call<'a>>) {
        let (lineage, receiver) = (self.lineage(instance.class), Value::Instance(instance));
        let methods =
            |class: &ClassRef<'a>| class.class.members.iter().filter_map(Member::function);
        let constructor = lineage.iter().flat_map(methods).find(|it| it.role == Role::Constructor);
        if let Some(Value::Function(closure)) =
            constructor.and_then(|it| self.inherited(&lineage, &it.name, &receiver))
        {
            let unknown = self.call_from_anywhere(closure.definition);
            self.invoke(&closure, call.unwrap_or(&unknown));
            return;
        }
        // A class with no constructor takes its fields, as a data class does.
        let mut fields = call.map_or(Keys::open(None), |it| it.named.clone());
        let declared = lineage
            .iter()
            .rev()
            .flat_map(|it| &it.class.members)
            .filter(|it| it.annotation.is_some());
        if let Some(data) = call.and_then(|it| it.data.as_ref()) {
            for Member { name, .. } in declared.clone() {
                let datum = Slot { is_sure: false, ..Slot::new(data.child(Text::new(name))) };
                fields.set(name.clone(), datum);
            }
        }
        for (member, value) in declared.zip(call.iter().flat_map(|it| &it.positional)) {
            fields.set(member.name.clone(), Slot::new(value.clone()));
        }
        self.set_fields(instance, fields);
        for name in ["__post_init__", "model_post_init"] {
            if let Some(Value::Function(hook)) = self.inherited(&lineage, name, &receiver) {
                self.invoke(&hook, &Call::unknown(hook.definition.place(), None));
            }
        }
    }

    fn set_fields(&mut self, instance: Instance<'a>, fields: Keys<'a>) {
        for (name, _) in
            fields.known.iter().filter(|(_, slot)| self.is_live(&slot.value)).collect::<Vec<_>>()
        {
            self.note_live_field(instance.class, name);
        }
        self.heap[instance.fields].keys = fields;
    }

    /// A literal of a named type.
    pub(super) fn structure(
        &mut self,
        class: &Value<'a>,
        annotation: &'a Annotation,
        written: &[Argument<'a>],
        at: Place<'a>,
    ) -> Value<'a> {
        let has_text_keys =
            |it: &Argument<'a>| matches!(it, Argument::Keyed(Value::Text(_), _, None, _));
        let class = match self.force(class) {
            Value::Class(class) => class,
            // Go has named types for maps, and for anything else.
            Value::External(name)
                if written.iter().any(has_text_keys)
                    || name == "conversion"
                        && !written.iter().any(|it| matches!(it, Argument::Plain(_)))
                    || name.ends_with("FuncMap") =>
            {
                return self.map_from(written, at);
            }
            _ => return Value::Declared(None, at.code, annotation),
        };
        let mut fields = Keys::default();
        for (index, field) in written.iter().enumerate() {
            match (field, class.class.members.get(index)) {
                (Argument::Keyed(_, value, Some(name), _), _) => {
                    fields.set(Name::clone(name), Slot::new(value.clone()))
                }
                (Argument::Plain(value), Some(member)) => {
                    fields.set(member.name.clone(), Slot::new(value.clone()))
                }
                _ => fields.add_gap(None),
            }
        }
        let instance = Instance { class, fields: self.new_map(Keys::default()), is_generic: false };
        self.set_fields(instance, fields);
        self.note_constructed(instance, at)
    }
}
