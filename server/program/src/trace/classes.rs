//! Constructs instances, and finds their members.

use std::rc::Rc;

use base::limits::{MAX_ALTERNATIVES, MAX_STEPS_PER_VALUE};
use rustc_hash::{FxHashMap, FxHashSet};

use super::calls::{Argument, Call};
use super::heap::{Keys, MapId, Slot};
use super::leads::{CALL, Lead, address};
use super::thunks::Recipe;
use super::tracer::{Circumstances, Frame, Tracer};
use super::value::{ClassRef, Closure, Definition, Instance, Origin, Value};
use crate::code::{Annotation, Code, Expr, Kind, Language, Member, Name, Place, Role};

#[derive(Default)]
pub(super) struct Classes<'a> {
    states: FxHashMap<usize, ClassState<'a>>,
    /// Every class that has been defined.
    pub(super) defined: Vec<ClassRef<'a>>,
    /// The instances that calls have made of the classes that are leads.
    constructed: Vec<Construction<'a>>,
    /// The fields for which the methods that may change them have run.
    settled: FxHashSet<(MapId, Name)>,
}

struct Construction<'a> {
    instance: Instance<'a>,
    /// The call that makes it, and those that lead there.
    chain: Vec<Place<'a>>,
    /// The class of the object whose method makes it.
    maker: Option<ClassRef<'a>>,
}

#[derive(Clone)]
struct ClassState<'a> {
    /// The class and all its bases, the nearest first.
    lineage: Rc<[ClassRef<'a>]>,
    is_enum: bool,
    fields: MapId,
    generic: Option<Instance<'a>>,
}

impl<'a> Tracer<'_, 'a> {
    fn state_of(&mut self, class: ClassRef<'a>) -> ClassState<'a> {
        if let Some(state) = self.classes.states.get(&address(class.class)) {
            return state.clone();
        }
        let fields = self.new_map(Keys::default());
        let mut state =
            ClassState { lineage: [class].into(), is_enum: false, fields, generic: None };
        // A class may be among its own bases.
        self.classes.states.insert(address(class.class), state.clone());
        let mut lineage = vec![class];
        for base in &class.class.bases {
            let base = self.apart(MAX_STEPS_PER_VALUE, |this| {
                let base = this.in_class(class, base);
                this.force(&base)
            });
            match base {
                Value::Class(base) => {
                    let inherited = self.deeper(|this| this.state_of(base));
                    state.is_enum |= inherited.as_ref().is_some_and(|it| it.is_enum);
                    lineage.extend(
                        inherited.iter().flat_map(|it| it.lineage.iter().take(MAX_ALTERNATIVES)),
                    );
                }
                Value::External(name) => state.is_enum |= name.starts_with("enum."),
                _ => {}
            }
        }
        state.lineage = lineage.into();
        self.classes.states.insert(address(class.class), state.clone());
        state
    }

    fn in_class(&mut self, class: ClassRef<'a>, expr: &'a Expr) -> Value<'a> {
        let scope = self.new_scope(Some(class.scope));
        let frame = Frame { class: Some(class), ..Frame::new(class.code.at(expr.span), scope) };
        let evaluate = |this: &mut Self| {
            // In Python's class body, the earlier members are in scope.
            let earlier =
                class.class.members.iter().filter(|it| {
                    it.value.as_ref().is_some_and(|it| it.span.end <= expr.span.start)
                });
            for member in earlier.filter(|it| {
                class.code.language == Language::Python
                    && class.code.at(expr.span).mentions(&it.name)
            }) {
                let value = this.compute(
                    class.code.at(expr.span),
                    Recipe::Member(Value::Class(class), &member.name),
                    false,
                );
                this.heap[scope].variables.insert(&member.name, value);
            }
            this.evaluate(expr)
        };
        self.in_frame(frame, evaluate).0.unwrap_or(Value::UNKNOWN)
    }

    pub(super) fn is_enum(&mut self, class: ClassRef<'a>) -> bool {
        self.state_of(class).is_enum
    }

    pub(super) fn class_fields(&mut self, class: ClassRef<'a>) -> MapId {
        self.state_of(class).fields
    }

    pub(super) fn lineage(&mut self, class: ClassRef<'a>) -> Rc<[ClassRef<'a>]> {
        self.state_of(class).lineage
    }

    /// Whether its constructions are wanted, since it or a base is a lead.
    pub(super) fn is_sought(&mut self, class: ClassRef<'a>) -> bool {
        self.lineage(class).iter().any(|it| {
            self.leads.has_subject(it.class)
                || it.class.members.iter().filter_map(Member::function).any(|it| {
                    (it.role == Role::Constructor || it.name == CALL) && self.leads.has_subject(it)
                })
        })
    }

    pub(super) fn note_live_field(&mut self, class: ClassRef<'a>, name: &str) {
        self.add_lead(Lead::field(class.code, Some(class.class), name));
        self.add_lead(Lead::class(class.code, class.class));
    }

    /// The member of this name that the class declares itself, and the file where it does.
    fn own_member(&mut self, class: ClassRef<'a>, name: &str) -> Option<(&'a Member, &'a Code)> {
        let declared =
            class.class.members.iter().rev().find(|it| it.name == name).map(|it| (it, class.code));
        let detached = |code: &'a Code| {
            code.detached
                .iter()
                .find(|(owner, it)| *owner == class.class.name && it.name == name)
                .map(|(_, it)| (it, code))
        };
        declared.or_else(|| detached(class.code)).or_else(|| {
            let folder = class
                .code
                .source
                .path()
                .parent()
                .filter(|_| matches!(class.code.language, Language::Go | Language::Rust))?;
            self.neighbours_with(folder, name, class.code.language).into_iter().find_map(detached)
        })
    }

    /// The first member of this name in `lineage`, for an instance or for the class itself.
    pub(super) fn inherited(
        &mut self,
        lineage: &[ClassRef<'a>],
        name: &str,
        receiver: &Value<'a>,
    ) -> Option<Value<'a>> {
        for &class in lineage {
            let fields = self.class_fields(class);
            let Some((member, code)) = self.own_member(class, name) else {
                match self.slot(fields, name) {
                    Some(slot) => return Some(slot.value.or(Value::UNKNOWN)),
                    None => continue,
                }
            };
            let scope =
                if std::ptr::eq(code, class.code) { class.scope } else { self.module_scope(code) };
            let Some(function) = member.function() else {
                return Some(self.field_of_class(ClassRef { code, scope, ..class }, member));
            };
            let receiver = match (function.role, receiver) {
                (Role::Static, Value::Instance(instance)) => Some(Value::Class(instance.class)),
                (Role::Static, _) | (_, Value::Instance(_)) => Some(receiver.clone()),
                _ => None,
            };
            let is_read = function.role == Role::Getter && receiver.is_some();
            let closure = Closure {
                definition: Definition { code, function, class: Some(class) },
                scope,
                receiver,
            };
            let at = self.frame().body;
            return Some(if is_read {
                self.invoke(&closure, &Call::new(at, Vec::new()))
            } else {
                Value::Function(Rc::new(closure))
            });
        }
        None
    }

    fn field_of_class(&mut self, class: ClassRef<'a>, member: &'a Member) -> Value<'a> {
        let state = self.state_of(class);
        if self.classes.settled.insert((state.fields, member.name.clone())) {
            let mut value = member.value.as_ref().map_or(Value::UNKNOWN, |it| {
                self.as_module_body(|this| {
                    this.under(Circumstances::default(), |this| this.in_class(class, it))
                })
            });
            if state.is_enum {
                let fields = self.map_of([("name", Value::text(&member.name)), ("value", value)]);
                value = Value::Instance(Instance { class, fields, is_generic: false });
            }
            if self.is_live(&value) {
                self.note_live_field(class, &member.name);
            }
            self.heap[state.fields]
                .keys
                .set(member.name.clone(), Slot { is_sure: false, ..Slot::new(value) });
        }
        let value = self.slot(state.fields, &member.name).map_or(Value::UNKNOWN, |slot| slot.value);
        self.with_annotation(value, class.code, member)
    }

    fn with_annotation(
        &mut self,
        value: Value<'a>,
        code: &'a Code,
        member: &'a Member,
    ) -> Value<'a> {
        let Some(annotation) = &member.annotation else { return value };
        self.compute(code.at(annotation.span), Recipe::Declared(value, code, annotation), false)
    }

    pub(super) fn class_member(&mut self, class: ClassRef<'a>, name: &str) -> Value<'a> {
        let (lineage, receiver) = (self.lineage(class), Value::Class(class));
        let value = self.inherited(&lineage, name, &receiver);
        // Rust derives `default`, and Pydantic has its own ways to make an instance.
        let is_factory =
            matches!(name, "default" | "model_validate" | "model_validate_json" | "parse_obj");
        value.unwrap_or_else(|| {
            if is_factory {
                Value::Method(Rc::new((receiver, name.into())))
            } else {
                Value::UNKNOWN
            }
        })
    }

    /// The member that `super` finds inside `class`.
    pub(super) fn base_member(
        &mut self,
        class: ClassRef<'a>,
        receiver: &Value<'a>,
        name: &str,
    ) -> Value<'a> {
        let lineage = self.lineage(class);
        self.inherited(&lineage[1..], name, receiver).unwrap_or_else(|| match receiver {
            // A base that we cannot see, such as Pydantic's, takes its keywords as fields.
            Value::Instance(instance) if name == "__init__" => {
                Value::Method(Rc::new((Value::Map(instance.fields), "update".into())))
            }
            _ => Value::UNKNOWN,
        })
    }

    pub(super) fn instance_member(&mut self, instance: Instance<'a>, name: &str) -> Value<'a> {
        let (lineage, receiver) = (self.lineage(instance.class), Value::Instance(instance));
        let own_class = self.entries.current.and_then(|it| it.class);
        self.entries.reads_own_class |= instance.is_generic
            && self.now.is_muted
            && own_class.is_some_and(|it| lineage.contains(&it));
        self.settle_field(instance, &lineage, name);
        let slot = self.slot(instance.fields, name);
        if let Some(Slot { value, is_sure: true, .. }) = slot {
            return value;
        }
        let inherited = self.inherited(&lineage, name, &receiver);
        // Whoever made it may have given any field.
        let is_field = !matches!(inherited, Some(Value::Function(_)));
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
                let may_change = class.code.index.assigned_members.has(name, function.span)
                    || is_mutable && definition.place().mentions(name);
                if may_change && function.role == Role::Method {
                    let closure = Closure {
                        definition,
                        scope: class.scope,
                        receiver: Some(Value::Instance(instance)),
                    };
                    let call = Call::unknown(definition.place(), Some(definition));
                    self.under(
                        Circumstances { is_muted: true, ..Circumstances::default() },
                        |this| this.perhaps(|this| this.invoke(&closure, &call)),
                    );
                }
            }
        }
        if self.steps == 0 {
            self.heap[instance.fields].keys.set(name.into(), Slot::new(Value::UNKNOWN));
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
    fn initialize(&mut self, instance: Instance<'a>, call: Option<&Call<'a>>) {
        let (lineage, receiver) = (self.lineage(instance.class), Value::Instance(instance));
        let methods =
            |class: &ClassRef<'a>| class.class.members.iter().filter_map(Member::function);
        let constructor = lineage.iter().flat_map(methods).find(|it| it.role == Role::Constructor);
        if let Some(Value::Function(closure)) =
            constructor.and_then(|it| self.inherited(&lineage, &it.name, &receiver))
        {
            let unknown = Call::unknown(closure.definition.place(), Some(closure.definition));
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
                return self.map_from(written.to_vec(), at);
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

    fn note_constructed(&mut self, instance: Instance<'a>, at: Place<'a>) -> Value<'a> {
        if !self.is_typing && self.is_sought(instance.class) {
            let calls = self.now.callers().filter_map(|it| it.site).map(|(call, _)| call);
            let chain = Vec::from_iter([at].into_iter().chain(calls));
            let maker = self.frames.iter().rev().find_map(|it| match &it.receiver {
                Some(Value::Instance(maker)) if maker.fields != instance.fields => {
                    Some(maker.class)
                }
                _ => None,
            });
            // One that a caller has led to knows more than the same one in a function that any caller may call.
            let is_alike =
                |it: &Construction<'a>| it.instance.class == instance.class && it.maker == maker;
            let known = &mut self.classes.constructed;
            if !known.iter().any(|it| is_alike(it) && it.chain.starts_with(&chain)) {
                known.retain(|it| !is_alike(it) || !chain.starts_with(&it.chain));
                known.push(Construction { instance, chain, maker });
            }
        }
        Value::Instance(instance)
    }

    /// The instances that a value of this class can be: those that the program makes of it and of its
    /// subclasses, and a generic one of each class at the end of a line that it is not seen to make.
    pub(super) fn instances_of(&mut self, class: ClassRef<'a>) -> Vec<Instance<'a>> {
        let family = self.family_of(class);
        let mut instances = Vec::new();
        for &member in &family {
            let made = Vec::from_iter(
                self.classes
                    .constructed
                    .iter()
                    .map(|it| it.instance)
                    .filter(|it| it.class == member),
            );
            let has_heirs =
                family.iter().any(|it| *it != member && self.lineage(*it).contains(&member));
            if made.is_empty() && !has_heirs || made.len() > MAX_ALTERNATIVES {
                instances.push(self.generic_instance(member));
            } else {
                instances.extend(made);
            }
        }
        instances
    }

    /// The class, and the subclasses that are known if it is a lead.
    pub(super) fn family_of(&mut self, class: ClassRef<'a>) -> Vec<ClassRef<'a>> {
        let mut family = vec![class];
        if self.leads.has_subject(class.class) {
            let heirs = Vec::from_iter(
                self.classes.defined.iter().copied().filter(|it| !it.class.bases.is_empty()),
            );
            for heir in heirs {
                let names_a_relative = |base: &Expr| {
                    base.last_name().is_some_and(|name| self.leads.names.contains(name))
                };
                if heir.class.bases.iter().any(names_a_relative)
                    && !family.contains(&heir)
                    && self.lineage(heir).contains(&class)
                {
                    family.push(heir);
                }
            }
        }
        family
    }

    pub(super) fn generic_instance(&mut self, class: ClassRef<'a>) -> Instance<'a> {
        if let Some(instance) = self.state_of(class).generic {
            return instance;
        }
        let muted = Circumstances { is_muted: true, ..Circumstances::default() };
        self.under(muted, |this| {
            let instance =
                Instance { class, fields: this.new_map(Keys::default()), is_generic: true };
            this.classes
                .states
                .entry(address(class.class))
                .and_modify(|it| it.generic = Some(instance));
            this.initialize(instance, None);
            instance
        })
    }

    /// The class that an annotation names.
    pub(super) fn annotated_class(
        &mut self,
        code: &'a Code,
        annotation: &'a Annotation,
    ) -> Option<ClassRef<'a>> {
        let named = annotation
            .class
            .as_ref()
            .filter(|it| matches!(it.kind, Kind::Name(_) | Kind::Member(..)))?;
        let frame = Frame::new(code.at(annotation.span), self.module_scope(code));
        let value = self.in_frame(frame, |this| this.evaluate(named)).0.ok()?;
        match self.force(&value) {
            Value::Class(class) => Some(class),
            _ => None,
        }
    }

    /// What `owner` can be when one of its methods is called, with a declared class replaced by its instances.
    pub(super) fn receivers(&mut self, owner: &Value<'a>) -> Value<'a> {
        self.each(owner, |this, owner| {
            let &Value::Declared(origin, code, annotation) = owner else { return owner.clone() };
            let Some(class) = this.annotated_class(code, annotation) else { return owner.clone() };
            let instances = this.instances_of(class);
            // With several, only the callers can tell which is meant.
            let doubt = (instances.len() > 1).then_some(Value::Unknown(origin));
            Value::any_of(instances.into_iter().map(Value::Instance).chain(doubt))
        })
    }

    pub(super) fn declared_member(
        &mut self,
        origin: Origin<'a>,
        code: &'a Code,
        annotation: &'a Annotation,
        name: &str,
    ) -> Value<'a> {
        let Some(class) = self.annotated_class(code, annotation) else {
            return Value::Unknown(origin);
        };
        let values = Vec::from_iter(
            self.instances_of(class).into_iter().map(|it| self.instance_member(it, name)),
        );
        let value = Value::any_of(values);
        let is_settled = self
            .force(&value)
            .alternatives()
            .iter()
            .all(|it| matches!(it, Value::Function(_) | Value::Handle(_) | Value::Instance(_)));
        if is_settled { value } else { value.or(Value::Unknown(origin)) }
    }
}
