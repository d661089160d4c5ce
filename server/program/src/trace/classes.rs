//! Finds the bases and the members of a class.

use std::rc::Rc;

use base::limits::{MAX_ALTERNATIVES, MAX_STEPS_PER_FUNCTION, MAX_STEPS_PER_VALUE};
use rustc_hash::{FxHashMap, FxHashSet};

use super::calls::Call;
use super::constructions::Construction;
use super::heap::{Keys, MapId, Slot};
use super::leads::{CALL, Lead, address};
use super::thunks::Recipe;
use super::tracer::{Frame, Tracer};
use super::value::{ClassRef, Closure, Definition, Instance, Value};
use crate::code::{Code, Expr, Language, Member, Name, Role};

#[derive(Default)]
pub(super) struct Classes<'a> {
    pub(super) states: FxHashMap<usize, ClassState<'a>>,
    /// Every class that has been defined.
    pub(super) defined: Vec<ClassRef<'a>>,
    /// The instances of which a field has been read since the current method began to run for one.
    pub(super) read: FxHashSet<MapId>,
    /// The instances that calls have made of the classes that are leads.
    pub(super) constructed: Vec<Construction<'a>>,
    /// The fields for which the methods that may change them have run.
    pub(super) settled: FxHashSet<(MapId, Name)>,
}

#[derive(Clone)]
pub(super) struct ClassState<'a> {
    /// The class and all its bases, the nearest first.
    lineage: Rc<[ClassRef<'a>]>,
    is_enum: bool,
    pub(super) fields: MapId,
    pub(super) generic: Option<Instance<'a>>,
}

impl<'a> Tracer<'_, 'a> {
    pub(super) fn state_of(&mut self, class: ClassRef<'a>) -> ClassState<'a> {
        if let Some(state) = self.classes.states.get(&address(class.class)) {
            return state.clone();
        }
        let fields = self.new_map(Keys::default());
        let mut state =
            ClassState { lineage: [class].into(), is_enum: false, fields, generic: None };
        // A class may be among its own bases.
        self.classes.states.insert(address(class.class), state.clone());
        let mut lineages = Vec::new();
        for base in &class.class.bases {
            let base = self.apart(MAX_STEPS_PER_VALUE, |this| {
                let base = this.in_class(class, base);
                this.force(&base)
            });
            match base {
                Value::Class(base) => {
                    let inherited = self.deeper(|this| this.state_of(base));
                    state.is_enum |= inherited.as_ref().is_some_and(|it| it.is_enum);
                    lineages.extend(inherited.map(|it| it.lineage));
                }
                Value::External(name) => state.is_enum |= name.starts_with("enum."),
                _ => {}
            }
        }
        state.lineage = [class].into_iter().chain(linearized(&lineages)).collect();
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
        self.in_frame(frame, evaluate).unwrap_or(Value::UNKNOWN)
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
            self.possible_declarers(folder, name, class.code.language)
                .into_iter()
                .find_map(detached)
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
            // It is worked out once for all, so it must not depend on the steps that the first reader has left.
            let mut value = member.value.as_ref().map_or(Value::UNKNOWN, |it| {
                self.as_module_body(|this| {
                    this.apart(MAX_STEPS_PER_FUNCTION, |this| this.in_class(class, it))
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
        // The receiver's class may have a sibling of `class` between that and its base.
        let actual = if let Value::Instance(it) = self.peek(receiver) { it.class } else { class };
        let lineages = [actual, class].map(|it| self.lineage(it));
        let after = lineages
            .iter()
            .find_map(|all| Some(&all[all.iter().position(|it| *it == class)? + 1..]));
        self.inherited(after.unwrap_or_default(), name, receiver).unwrap_or_else(
            || match receiver {
                // A base that we cannot see, such as Pydantic's, takes its keywords as fields.
                Value::Instance(instance) if name == "__init__" => {
                    Value::Method(Rc::new((Value::Map(instance.fields), "update".into())))
                }
                _ => Value::UNKNOWN,
            },
        )
    }
}

/// Merges the lineages of a class's bases as Python does, so that each class comes before its own bases.
fn linearized<'a>(lineages: &[Rc<[ClassRef<'a>]>]) -> Vec<ClassRef<'a>> {
    let bases = Vec::from_iter(lineages.iter().map(|it| it[0]));
    let all = lineages.iter().map(|it| &it[..it.len().min(MAX_ALTERNATIVES)]);
    let (mut left, mut merged) = (Vec::from_iter(all.chain([&*bases])), Vec::new());
    while merged.len() < MAX_ALTERNATIVES {
        let mut heads = left.iter().filter_map(|it| it.first().copied());
        let is_due =
            |class: &ClassRef<'a>| left.iter().all(|it| !it.iter().skip(1).any(|it| it == class));
        // Python refuses an order that has no such class.
        let Some(next) = heads.clone().find(is_due).or(heads.next()) else { break };
        left.iter_mut().for_each(|it| *it = it.strip_prefix(&[next]).unwrap_or(it));
        merged.push(next);
    }
    merged
}
