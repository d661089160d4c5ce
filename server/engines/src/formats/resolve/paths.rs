//! Follows a placeholder's names through the context.

use base::advice::Advice;
use base::finding::{Finding, Severity};
use base::rule::Rule;
use base::source::Span;
use base::types::{self, ClassKind, Kind, Record, Type};
use template::checker::{Absence, Checker, Demand, Sort};
use template::operand::{self, Operand};
use template::parse::Name;

use super::Resolver;
use super::specs::examples_of;
use crate::formats::Spelling;
use crate::formats::tree::{dotted_name, is_time_layout};
use crate::python::format::{Access, Field, Step, is_standard_spec};

const NUMBER_ATTRIBUTES: [&str; 4] = ["real", "imag", "numerator", "denominator"];

impl Resolver<'_> {
    pub(super) fn value(&self, checker: &mut Checker<'_>, field: &Field) -> Operand {
        let (name, length) = self.first_name(field);
        let root = checker.root();
        let first = checker.field(&root, &name).unwrap_or_else(|| {
            // `{}` has no name to point at.
            let name =
                Name { span: if name.span.is_empty() { field.span } else { name.span }, ..name };
            checker.quietly(self.is_meant_to_stay(field), |checker| {
                checker.missing(&root, &name, self.absence(), |_| self.advice_on_name(field))
            })
        });
        let steps = field.path[length..].iter();
        let value = steps.fold(first, |owner, step| self.step(checker, field, &owner, step));
        checker.use_whole(&value);
        value
    }

    /// The name that the field looks up in the context, and how many of its steps that takes.
    fn first_name(&self, field: &Field) -> (Name, usize) {
        let dotted = self.engine.is_plain.then(|| dotted_name(field));
        let flat = dotted.filter(|(name, _)| self.declaration(name).is_some());
        flat.unwrap_or_else(|| (field.name().clone(), 1))
    }

    pub(super) fn declaration(&self, name: &Name) -> Option<&types::Field> {
        self.context.as_record()?.fields.get(&name.text).map(|it| &**it)
    }

    pub(super) fn is_declared(&self, field: &Field) -> bool {
        self.declaration(&self.first_name(field).0).is_some()
    }

    /// Only Python's own types tell a dict from an object, and a text from a date.
    pub(super) fn is_typed_by_python(&self, field: &Field) -> bool {
        let place = self.declaration(field.name()).and_then(|it| it.declared_at.as_ref());
        let extension = place.and_then(|it| it.path().extension());
        !self.engine.is_plain && extension.is_some_and(|it| it == "py" || it == "pyi")
    }

    fn absence(&self) -> Absence {
        if self.engine.is_strict { Absence::Fails } else { Absence::Passes }
    }

    fn step(
        &self,
        checker: &mut Checker<'_>,
        field: &Field,
        owner: &Operand,
        step: &Step,
    ) -> Operand {
        let name = &step.name;
        if let Some(index) =
            step.number().filter(|_| step.access == Access::Index || self.engine.is_plain)
            && let Some(item) = item(checker, owner, index, step.access)
        {
            return item;
        }
        let is_listed = owner.ty.as_record().is_some_and(|it| it.fields.contains_key(&name.text));
        if !is_listed && let Some(finding) = quoted_key(checker, step) {
            checker.report(finding);
            checker.use_whole(owner);
            return Operand::default();
        }
        if !is_listed && !self.engine.is_plain && self.may_be_built_in(&owner.ty, step) {
            checker.offer_fields(name.span, owner);
            checker.use_whole(owner);
            return Operand::default();
        }
        let Some(value) = checker.field(owner, name) else {
            return checker.missing(owner, name, self.absence(), |_| None);
        };
        if self.is_typed_by_python(field) {
            checker.report(wrong_access(checker, owner, step));
        }
        value
    }

    /// Whether Python itself may give such a value the attribute or item.
    fn may_be_built_in(&self, owner: &Type, step: &Step) -> bool {
        let name = &*step.name.text;
        let is_attribute = step.access == Access::Attribute;
        let has_method = |ty: &Type| {
            let examples = examples_of(ty).unwrap_or_default();
            examples.iter().any(|it| matches!(step.take(&self.vm, it), Ok(Some(_))))
        };
        is_attribute && name.starts_with("__")
            || owner.alternatives().iter().any(|ty| match &ty.kind {
                Kind::Time | Kind::Function(_) => is_attribute,
                Kind::Enum(_) if matches!(name, "name" | "value") => is_attribute,
                Kind::Boolean | Kind::Integer | Kind::Number => NUMBER_ATTRIBUTES.contains(&name),
                Kind::Record(record) if !record.classes.is_empty() => match is_attribute {
                    true => record.classes.iter().any(|it| it.kind.inherited().1.contains(&name)),
                    false => !is_plain_object(record),
                },
                _ => has_method(ty),
            })
    }

    /// `safe_substitute` is often chosen so that `"$ref": …`, `$x$` and `$HOME` stay as they are.
    fn is_meant_to_stay(&self, field: &Field) -> bool {
        let (before, after) = (&self.text[..field.span.start], &self.text[field.span.end..]);
        let is_key =
            before.ends_with(['"', '\'']) && (after.starts_with("\":") || after.starts_with("':"));
        let is_in_capitals = |name: &str| !name.contains(char::is_lowercase);
        let is_of_a_shell = is_in_capitals(&field.name().text)
            && self.context.as_record().is_some_and(|it| {
                !it.fields
                    .keys()
                    .any(|key| is_in_capitals(key) || key.eq_ignore_ascii_case(&field.name().text))
            });
        !self.engine.is_strict
            && self.is_unbraced(field)
            && (is_key || is_of_a_shell || field.name().span.len() == 1)
    }

    fn is_unbraced(&self, field: &Field) -> bool {
        self.engine.spelling == Spelling::Dollar && field.name().span.end == field.span.end
    }

    fn advice_on_name(&self, field: &Field) -> Option<Advice> {
        let Name { text, span } = field.name();
        let known = self.context.as_record()?.fields.keys().map(|it| &**it);
        let starts = known.clone().filter(|it| !it.is_empty() && text.starts_with(it));
        let glued = starts.filter(|it| text[it.len()..].starts_with('_')).max_by_key(|it| it.len());
        if let Some(name) = glued.filter(|_| self.is_unbraced(field)) {
            let spelled = format!("${{{name}}}{}", &text[name.len()..]);
            return Some(Advice::respell("a name runs as far as it can", field.span, &spelled));
        }
        if self.looks_like_text(field) {
            return Some(self.escape(field));
        }
        // The checker's own advice may be a path, which not every spelling has.
        if self.engine.has_paths() { None } else { Advice::one_of(text, *span, known) }
    }

    /// As in `{}`, `\boxed{answer}`, `{score: 5}`, `{name:string}` and `"$ref"`.
    fn looks_like_text(&self, field: &Field) -> bool {
        let before = &self.text[..field.span.start];
        match self.engine.spelling {
            Spelling::Braces => {
                let has_positions =
                    self.context.as_record().is_some_and(|it| it.fields.contains_key("0"));
                let spec = field.example_spec(self.text);
                let command = before.trim_end_matches(|c: char| c.is_ascii_alphabetic());
                field.path[0].access == Access::Position && !has_positions
                    || command.len() < before.len() && command.ends_with('\\')
                    || self.written(field.span).contains(": ")
                    || !(is_standard_spec(&spec) || is_time_layout(&spec))
            }
            _ => self.is_unbraced(field) && self.text[field.span.end..].starts_with("\":"),
        }
    }
}

/// The item at `index`, if `owner` may be a sequence.
fn item(
    checker: &mut Checker<'_>,
    owner: &Operand,
    index: usize,
    access: Access,
) -> Option<Operand> {
    let ty = &owner.ty;
    if checker.is_guessing() && (ty.is_unknown() || ty.list_item().is_some()) {
        checker.need(owner, Sort::List);
        checker.need(owner, Demand::AtLeast(index.saturating_add(1)));
        return Some(owner.step(operand::Step::Position(index), owner.item().ty));
    }
    let is_text = |it: &Type| matches!(it.kind, Kind::String | Kind::Enum(_));
    if access == Access::Index && ty.alternatives().iter().any(is_text) {
        checker.use_whole(owner);
        return Some(Operand::default());
    }
    ty.list_item()?;
    let item = checker.iterate(owner);
    let part = ty.tuple_parts().and_then(|parts| parts.get(index));
    Some(Operand { ty: part.map_or(item.ty, |it| it.get().clone()), path: item.path })
}

fn quoted_key(checker: &Checker<'_>, step: &Step) -> Option<Finding> {
    let Name { text, span } = &step.name;
    let key = ['"', '\''].iter().find_map(|&it| text.strip_prefix(it)?.strip_suffix(it))?;
    let message = format!("Python looks for the key `{text}`, with its quotes");
    let advice = Advice::respell("a key has none here", *span, key);
    let finding = Finding::new(Rule::UnknownVariable, checker.at(*span), message);
    Some(finding.with_severity(Severity::Error).advised(advice))
}

/// Reports a dot on a dict, or an index on an object that has no items.
fn wrong_access(checker: &Checker<'_>, owner: &Operand, step: &Step) -> Option<Finding> {
    let Kind::Record(record) = &owner.ty.kind else { return None };
    let Name { text, span } = &step.name;
    let (problem, end, spelled) = match step.access {
        Access::Attribute if !record.is_struct && record.classes.is_empty() => {
            ("a dict, and a dot finds only attributes", span.end, format!("[{text}]"))
        }
        Access::Index if is_plain_object(record) => {
            ("an object, and brackets find only keys", span.end + 1, format!(".{text}"))
        }
        _ => return None,
    };
    let message = format!("{} is {problem}", owner.describe());
    let advice = Advice::respell("Python fails", Span::new(span.start - 1, end), &spelled);
    let finding = Finding::new(Rule::UnknownVariable, checker.at(*span), message);
    Some(finding.with_severity(Severity::Error).advised(advice))
}

/// Whether we see all of its classes, and none has items.
fn is_plain_object(record: &Record) -> bool {
    let has_no_items = record.classes.iter().all(|it| {
        matches!(it.kind, ClassKind::Plain | ClassKind::Dataclass | ClassKind::Model)
            && !it.defines("__getitem__")
    });
    record.is_struct && record.rest.is_none() && !record.classes.is_empty() && has_no_items
}
