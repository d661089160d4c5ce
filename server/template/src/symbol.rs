//! What a name can stand for. Completion lists symbols, and a reference points at one.

use std::sync::Arc;

use base::markdown;
use base::source::{Location, Span};
use base::types::{Field, Function, Kind};
use ecow::EcoString;

use crate::operand::{Operand, Step};
use crate::parse::Name;

#[derive(Clone)]
pub struct Symbol {
    /// As it is written at the place of the reference or completion.
    pub name: EcoString,
    pub meaning: Meaning,
    /// Plain text.
    pub doc: Option<EcoString>,
    pub declared_at: Option<Location>,
    /// Why the host leaves it empty here.
    pub unfilled: Option<EcoString>,
}

#[derive(Clone)]
pub enum Meaning {
    /// A name of the template or of the engine, such as a block parameter or `@index`.
    Local(Operand),
    Field(Operand),
    Function(Arc<Function>),
    Partial,
    Keyword,
}

/// One row of the table that every editor feature reads.
#[derive(Clone)]
pub struct Reference {
    pub location: Location,
    pub symbol: Symbol,
    /// If the name is called, the arguments that are written, in the order of its parameters.
    pub arguments: Option<Vec<Span>>,
}

impl Symbol {
    pub fn new(name: impl Into<EcoString>, meaning: Meaning) -> Symbol {
        Symbol { name: name.into(), meaning, doc: None, declared_at: None, unfilled: None }
    }

    /// A name that the template itself brings in.
    pub fn local(name: &Name, declared_at: Location, value: Operand) -> Symbol {
        let symbol = Symbol::new(name.text.clone(), Meaning::Local(value));
        Symbol { declared_at: Some(declared_at), ..symbol }
    }

    pub fn field(owner: &Operand, field: &Field) -> Symbol {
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

    pub fn fields(owner: &Operand) -> Vec<Symbol> {
        let fields = owner.ty.as_record().into_iter().flat_map(|record| record.fields.values());
        fields.map(|field| Symbol::field(owner, field)).collect()
    }

    pub fn function(function: &Function) -> Symbol {
        Symbol::new(function.name.clone(), Meaning::Function(Arc::new(function.clone())))
            .doc(function.doc.clone())
    }

    pub fn doc(self, doc: impl Into<EcoString>) -> Symbol {
        Symbol { doc: Some(doc.into()), ..self }
    }

    /// Markdown.
    pub fn documentation(&self) -> Option<String> {
        let parts = self.doc.iter().chain(&self.unfilled).map(|text| markdown::prose(text));
        parts.reduce(|first, second| format!("{first}\n\n{second}"))
    }

    /// The value that it stands for, if it stands for one.
    pub fn value(&self) -> Option<&Operand> {
        match &self.meaning {
            Meaning::Local(value) | Meaning::Field(value) => Some(value),
            _ => None,
        }
    }
}
