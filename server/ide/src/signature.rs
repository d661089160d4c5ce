//! Signature help: the function whose arguments are being typed.

use base::source::Span;
use template::symbol::{Meaning, Reference};

#[derive(Debug)]
pub struct Signature {
    pub label: String,
    /// The place of each in `label`.
    pub parameters: Vec<Span>,
    /// `None` if the function takes no further argument.
    pub active: Option<usize>,
    /// Markdown.
    pub documentation: Option<String>,
}

pub(crate) fn signature(references: &[Reference], offset: usize) -> Option<Signature> {
    let around = references.iter().filter(|call| is_in_arguments(call, offset));
    let Reference { symbol, arguments, .. } = around.max_by_key(|it| it.location.span)?;
    let Meaning::Function(function) = &symbol.meaning else { return None };

    let given = arguments.iter().flatten().filter(|argument| argument.end < offset).count();
    let mut start = function.name.len() + "(".len();
    let parameters = function.parameter_labels().map(|label| {
        let span = Span::new(start, start + label.len());
        start = span.end + ", ".len();
        span
    });
    Some(Signature {
        label: function.to_string(),
        parameters: parameters.collect(),
        active: function.parameter_for(given).map(|_| given.min(function.parameters.len() - 1)),
        documentation: symbol.documentation(),
    })
}

/// Whether `offset` is past the name, and no further than where one more argument would start.
fn is_in_arguments(Reference { location, arguments, .. }: &Reference, offset: usize) -> bool {
    let Some(arguments) = arguments.as_ref().filter(|_| location.span.end < offset) else {
        return false;
    };
    let end = arguments.iter().fold(location.span.end, |end, argument| end.max(argument.end));
    let gap = location.source.text().get(end..offset).unwrap_or_default();
    gap.chars().all(|it| it.is_whitespace() || matches!(it, '(' | ','))
}
