//! Turns shapes into types, one level at a time.

use std::sync::Arc;

use base::limits::{MAX_UNFOLD_STEPS, with_stack};
use base::types::{Field, Function, Kind, LazyType, LibraryClass, Record, Type};

use super::python::inherit;
use super::shape::{Declaration, Fragment, Fragments, Member, Object, Shape};

pub(super) fn unfold(start: Arc<Fragment>, linked: Fragments) -> Type {
    Unfolder { fragment: Arc::clone(&start), linked, steps: 0 }.ty(&start.shape)
}

#[derive(Clone)]
struct Unfolder {
    /// The one to which the current shape belongs.
    fragment: Arc<Fragment>,
    linked: Fragments,
    steps: usize,
}

impl Unfolder {
    fn ty(&mut self, shape: &Shape) -> Type {
        match shape {
            Shape::Known(ty) => ty.clone(),
            Shape::Declared(_) | Shape::Linked(_) if self.steps >= MAX_UNFOLD_STEPS => {
                Type::UNKNOWN
            }
            Shape::Linked(link) => {
                self.steps += 1;
                let Some(inner) = self.linked.get(link).cloned() else { return Type::UNKNOWN };
                let outer = std::mem::replace(&mut self.fragment, Arc::clone(&inner));
                let ty = with_stack(|| self.ty(&inner.shape));
                self.fragment = outer;
                ty
            }
            Shape::Declared(index) => {
                self.steps += 1;
                let fragment = Arc::clone(&self.fragment);
                let Declaration { name, shape } = &fragment.declarations[*index];
                let ty = with_stack(|| self.ty(shape));
                // The name of a number type has a meaning of its own, such as `int64`.
                if matches!(ty.kind, Kind::Record(_)) && !name.is_empty() {
                    ty.named(name)
                } else {
                    ty
                }
            }
            Shape::List(item) => Type::list(self.later(item)),
            Shape::Map(value) => Type::map(self.later(value)),
            Shape::AnyOf(shapes) => {
                let all = Vec::from_iter(shapes.iter().map(|shape| self.ty(shape)));
                // A merge would forget the class of an unknown type, and so print a secret.
                let is_kept = |it: &&Type| match LibraryClass::of(it) {
                    Some(LibraryClass::Secret) => true,
                    class => {
                        class.is_some()
                            && all.iter().filter(|it| !matches!(it.kind, Kind::Null)).count() == 1
                    }
                };
                let ty = all.iter().find(is_kept).cloned().unwrap_or_else(|| Type::any_of(all));
                Type { nullable: false, ..ty }
            }
            Shape::Object(object) => Record { classes: Vec::new(), ..self.record(object) }.into(),
            Shape::Instance(object, own) => {
                let record = self.record(object);
                let class = Arc::new(inherit(own, &record.classes, &record));
                Record { classes: vec![class], ..record }.into()
            }
            Shape::Derived(operands, make) => {
                make(&Vec::from_iter(operands.iter().map(|shape| self.ty(shape))))
            }
            Shape::Method(method) => {
                let function =
                    Function { returns: self.ty(&method.returns), ..method.signature.clone() };
                Kind::Function(Arc::new(function)).into()
            }
        }
    }

    /// The classes of the result are those of the object's bases.
    fn record(&mut self, object: &Object) -> Record {
        let fields = object.members.iter().map(|member| self.field(member));
        let rest = object.rest.as_ref().map(|rest| self.later(rest));
        let mut record = Record { is_struct: object.is_struct, ..Record::new(fields, rest) };
        for base in &object.bases {
            let base = self.ty(base);
            let Some(inherited) = base.as_record() else {
                record.rest = record.rest.or(base.is_unknown().then(|| Type::UNKNOWN.into()));
                continue;
            };
            for (name, field) in &inherited.fields {
                record.fields.entry(name.clone()).or_insert_with(|| Arc::clone(field));
            }
            record.rest = record.rest.or(inherited.rest.clone());
            record.classes.extend(inherited.classes.iter().cloned());
        }
        record
    }

    fn field(&self, member: &Member) -> Field {
        Field {
            doc: member.doc.clone(),
            declared_at: Some(member.declared_at.clone()),
            optional: member.optional,
            is_pointer: member.is_pointer,
            ..Field::new(&member.name, self.later(&member.shape))
        }
    }

    fn later(&self, shape: &Shape) -> LazyType {
        let (mut unfolder, shape) = (Unfolder { steps: 0, ..self.clone() }, shape.clone());
        LazyType::new(move || unfolder.ty(&shape))
    }
}
