//! What a name can stand for. Completion lists symbols, and a reference points at one.

use std::sync::Arc;

use ecow::EcoString;

use super::{Operand, Step};
use crate::markdown;
use crate::source::{Location, Span};
use crate::syntax::Name;
use crate::types::{Field, Function, Kind};

#[derive(Clone)]
pub(crate) struct Symbol {
    /// As it is written at the place of the reference or completion.
    pub(crate) name: EcoString,
    pub(crate) meaning: Meaning,
    /// Plain text.
    pub(crate) doc: Option<EcoString>,
    pub(crate) declared_at: Option<Location>,
    /// Why the host leaves it empty here.
    pub(crate) unfilled: Option<EcoString>,
}

#[derive(Clone)]
pub(crate) enum Meaning {
    /// A name of the template or of the engine, such as a block parameter or `@index`.
    Local(Operand),
    Field(Operand),
    Function(Arc<Function>),
    Partial,
    Keyword,
}

/// One row of the table that every editor feature reads.
#[derive(Clone)]
pub(crate) struct Reference {
    pub(crate) location: Location,
    pub(crate) symbol: Symbol,
    /// If the name is called, the arguments that are written, in the order of its parameters.
    pub(crate) arguments: Option<Vec<Span>>,
}

impl Symbol {
    pub(crate) fn new(name: impl Into<EcoString>, meaning: Meaning) -> Symbol {
        Symbol { name: name.into(), meaning, doc: None, declared_at: None, unfilled: None }
    }

    /// A name that the template itself brings in.
    pub(crate) fn local(name: &Name, declared_at: Location, value: Operand) -> Symbol {
        let symbol = Symbol::new(name.text.clone(), Meaning::Local(value));
        Symbol { declared_at: Some(declared_at), ..symbol }
    }

    pub(crate) fn field(owner: &Operand, field: &Field) -> Symbol {
        let ty = field.ty.get();
        let meaning = match &ty.kind {
            Kind::Function(method) => Meaning::Function(Arc::clone(method)),
            _ => Meaning::Field(owner.step(Step::Key(field.name.clone()), ty.clone())),
        };
        Symbol {
            name: field.name.clone(),
            meaning,
            unfilled: field.unfilled.as_ref().map(|it| it.message.clone()),
            doc: field.doc.clone(),
            declared_at: field.declared_at.clone(),
        }
    }

    pub(crate) fn fields(owner: &Operand) -> Vec<Symbol> {
        let fields = owner.ty.as_record().into_iter().flat_map(|record| record.fields.values());
        fields.map(|field| Symbol::field(owner, field)).collect()
    }

    pub(crate) fn function(function: &Function) -> Symbol {
        Symbol::new(function.name.clone(), Meaning::Function(Arc::new(function.clone())))
            .doc(function.doc.clone())
    }

    pub(crate) fn doc(self, doc: impl Into<EcoString>) -> Symbol {
        Symbol { doc: Some(doc.into()), ..self }
    }

    /// Markdown.
    pub(crate) fn documentation(&self) -> Option<String> {
        let parts = self.doc.iter().chain(&self.unfilled).map(|text| markdown::prose(text));
        parts.reduce(|first, second| format!("{first}\n\n{second}"))
    }

    /// The value that it stands for, if it stands for one.
    pub(crate) fn value(&self) -> Option<&Operand> {
        match &self.meaning {
            Meaning::Local(value) | Meaning::Field(value) => Some(value),
            _ => None,
        }
    }
}
