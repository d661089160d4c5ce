//! Tells which instances a value can be of which only the class is known, from those that the program makes.

use super::heap::Keys;
use super::journal::Part;
use super::leads::address;
use super::tracer::{Circumstances, Frame, Tracer};
use super::value::{ClassRef, Instance, Origin, Value};
use crate::code::{Annotation, Code, Expr, Function, Kind, Member, Place};
use base::limits::MAX_ALTERNATIVES;

pub(super) struct Construction<'a> {
    instance: Instance<'a>,
    /// The call that makes it, and those that lead there.
    chain: Vec<Place<'a>>,
    /// The class of the object whose method makes it.
    maker: Option<ClassRef<'a>>,
}

impl<'a> Tracer<'_, 'a> {
    pub(super) fn note_constructed(&mut self, instance: Instance<'a>, at: Place<'a>) -> Value<'a> {
        if !self.is_typing && self.is_sought(instance.class) {
            let calls = self.now.callers().filter_map(|it| it.site).map(|it| it.call);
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
                self.note_changed(instance.class);
            }
        }
        Value::Instance(instance)
    }

    pub(super) fn note_changed(&mut self, class: ClassRef<'a>) {
        let lineage = self.outside_functions(class.code, |this| this.lineage(class));
        lineage.iter().for_each(|it| self.journal.change(Part::Family(address(it.class))));
    }

    /// The instances that a value of this class can be: those that the program makes of it and of its
    /// subclasses, and a generic one of each class that it must make where that is not seen.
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
            if made.is_empty() && self.is_made_somewhere(member, &family)
                || made.len() > MAX_ALTERNATIVES
            {
                instances.push(self.generic_instance(member));
            } else {
                instances.extend(made);
            }
        }
        instances
    }

    /// Whether a class would be of no use without instances of its own: it has no heirs, or it is a
    /// subclass with a text or an object in a field that all its heirs replace.
    fn is_made_somewhere(&mut self, class: ClassRef<'a>, family: &[ClassRef<'a>]) -> bool {
        let is_heir = |it: &&ClassRef<'a>| self.lineage(**it).get(1) == Some(&class);
        let (heirs, others): (Vec<&ClassRef<'a>>, Vec<&ClassRef<'a>>) =
            family.iter().partition(is_heir);
        if heirs.is_empty() {
            return others.iter().all(|it| **it == class || !self.lineage(**it).contains(&class));
        }
        let is_replaced = |field: &&Member| {
            heirs.iter().all(|heir| heir.class.members.iter().any(|it| it.name == field.name))
        };
        let is_substantial = |value: &Expr| match &value.kind {
            Kind::Text(_) | Kind::Joined(_) => {
                class.code.at(value.span).location().text().contains(' ')
            }
            other => matches!(other, Kind::Call(..)),
        };
        class.class.members.iter().filter(is_replaced).flat_map(|it| &it.value).any(is_substantial)
            && !is_abstract(class)
            && self.lineage(class).len() > 1
    }

    /// The class, and the subclasses that are known if it is a lead.
    pub(super) fn family_of(&mut self, class: ClassRef<'a>) -> Vec<ClassRef<'a>> {
        self.journal.read(Part::Family(address(class.class)));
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
        let value = self.in_frame(frame, |this| this.evaluate(named)).ok()?;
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

fn is_abstract(ClassRef { code, class, .. }: ClassRef<'_>) -> bool {
    let is_left_to_heirs = |function: &Function| {
        let mut decorators = function.decorators.iter().filter_map(Expr::last_name);
        decorators.any(|it| it == "abstractmethod")
            || code.at(function.span).mentions("NotImplementedError")
    };
    code.source.text()[..class.span.start].trim_end().ends_with("abstract class")
        || class.members.iter().filter_map(Member::function).any(is_left_to_heirs)
}
