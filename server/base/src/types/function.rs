//! The signatures of helpers, functions and filters.

use std::fmt;

use ecow::EcoString;

use super::Type;

#[derive(Clone)]
pub struct Function {
    pub name: EcoString,
    /// Plain text.
    pub doc: EcoString,
    pub parameters: Vec<Parameter>,
    /// The last parameter takes any number of arguments.
    pub variadic: bool,
    pub returns: Type,
    /// It works on the text between its tags.
    pub is_block: bool,
    /// A template defines it.
    pub is_macro: bool,
}

#[derive(Clone)]
pub struct Parameter {
    pub name: EcoString,
    pub ty: Type,
    pub optional: bool,
    pub purpose: Option<Purpose>,
}

/// What the type of a parameter cannot say.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    /// It is the result only if the last argument is empty.
    Fallback,
    /// The call fails if it is negative.
    Count,
}

impl Function {
    pub fn new(name: &str, doc: &str) -> Function {
        Function {
            name: name.into(),
            doc: doc.into(),
            parameters: Vec::new(),
            variadic: false,
            returns: Type::UNKNOWN,
            is_block: false,
            is_macro: false,
        }
    }

    /// A function that the user's program registers. All we know is its name.
    pub fn declared(name: &str) -> Function {
        Function::new(
            name,
            "Registered by your program. A preview shows a stand-in for its result.",
        )
        .rest("arguments", Type::UNKNOWN)
    }

    pub fn takes(self, name: &str, ty: Type) -> Function {
        self.with(Parameter { name: name.into(), ty, optional: false, purpose: None })
    }

    pub fn takes_fallback(self, name: &str, ty: Type) -> Function {
        self.with(Parameter {
            name: name.into(),
            ty,
            optional: false,
            purpose: Some(Purpose::Fallback),
        })
    }

    pub fn takes_count(self, name: &str) -> Function {
        let purpose = Some(Purpose::Count);
        self.with(Parameter { name: name.into(), ty: Type::INTEGER, optional: false, purpose })
    }

    pub fn may_take(self, name: &str, ty: Type) -> Function {
        self.with(Parameter { name: name.into(), ty, optional: true, purpose: None })
    }

    /// Adds a last parameter for any number of arguments.
    pub fn rest(self, name: &str, ty: Type) -> Function {
        Function { variadic: true, ..self.may_take(name, ty) }
    }

    pub fn returns(self, returns: Type) -> Function {
        Function { returns, ..self }
    }

    pub fn block(self) -> Function {
        Function { is_block: true, ..self }
    }

    fn with(mut self, parameter: Parameter) -> Function {
        self.parameters.push(parameter);
        self
    }

    pub fn required_count(&self) -> usize {
        self.parameters.iter().filter(|parameter| !parameter.optional).count()
    }

    /// Each parameter as a signature shows it.
    pub fn parameter_labels(&self) -> impl Iterator<Item = String> {
        self.parameters.iter().enumerate().map(|(index, Parameter { name, ty, optional, .. })| {
            let is_rest = self.variadic && index + 1 == self.parameters.len();
            let mark = if is_rest {
                "…"
            } else if *optional {
                "?"
            } else {
                ""
            };
            if ty.is_unknown() { format!("{name}{mark}") } else { format!("{name}{mark}: {ty}") }
        })
    }

    /// The parameter that receives the argument at `index`.
    pub fn parameter_for(&self, index: usize) -> Option<&Parameter> {
        self.parameters.get(index).or(self.parameters.last().filter(|_| self.variadic))
    }
}

impl fmt::Display for Function {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}({})", self.name, Vec::from_iter(self.parameter_labels()).join(", "))?;
        if self.returns.is_unknown() { Ok(()) } else { write!(f, " -> {}", self.returns) }
    }
}
