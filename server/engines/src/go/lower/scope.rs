//! The variables that Go's parser knows at each point.

use std::collections::HashMap;

use base::advice::Advice;
use base::finding::{Finding, Fix};
use base::limits::MAX_COMPARED_VARIABLES;
use base::source::Span;
use base::suggest;

use super::Input;

#[derive(Default)]
pub(super) struct Scope<'a> {
    /// Each name, with the entry of `latest` that it replaced.
    stack: Vec<(&'a str, Option<usize>)>,
    /// The place in `stack` of each name.
    latest: HashMap<&'a str, usize>,
    /// What lies lower in `stack` is outside of the current `define` or `block`.
    floor: usize,
    /// Where each name was last declared, whether or not it has ended.
    declarations: HashMap<&'a str, Span>,
}

/// A state to return to at the end of a block.
#[derive(Clone, Copy)]
pub(super) struct Mark {
    height: usize,
    floor: usize,
}

impl<'a> Scope<'a> {
    pub(super) fn declare(&mut self, input: Input<'a>, span: Span) {
        let name = input.slice(span);
        self.stack.push((name, self.latest.insert(name, self.stack.len())));
        self.declarations.insert(name, span);
    }

    pub(super) fn has(&self, name: &str) -> bool {
        name == "$" || self.latest.get(name).is_some_and(|&place| place >= self.floor)
    }

    pub(super) fn mark(&self) -> Mark {
        Mark { height: self.stack.len(), floor: self.floor }
    }

    /// Starts the body of a named template, which sees nothing from outside.
    pub(super) fn isolate(&mut self) -> Mark {
        let mark = self.mark();
        self.floor = mark.height;
        mark
    }

    pub(super) fn restore(&mut self, mark: Mark) {
        self.floor = mark.floor;
        for (name, replaced) in self.stack.drain(mark.height..).rev() {
            match replaced {
                Some(place) => self.latest.insert(name, place),
                None => self.latest.remove(name),
            };
        }
    }

    pub(super) fn undeclared(&self, input: Input<'_>, span: Span) -> Finding {
        let (name, shown) = (input.slice(span), input.excerpt(span));
        let advice = match self.declarations.get(name).map(|&earlier| input.line(earlier)) {
            Some(line) if self.latest.contains_key(name) => Advice::new(format!(
                "a `define` or `block` cannot see the one on line {line}, so pass it as the argument"
            )),
            Some(line) => Advice::new(format!(
                "the one on line {line} ends with its block, so declare it before the block \
                 and set it with `=`"
            )),
            None => self.nearest(name, span).unwrap_or_else(|| {
                let field = &shown[1..];
                Advice::new(format!("declare it with `:=`, or write `$.{field}` for a field"))
            }),
        };
        input.error(span, format!("the variable `{shown}` is not declared here")).advised(advice)
    }

    fn nearest(&self, name: &str, span: Span) -> Option<Advice> {
        let known = self.stack[self.floor..].iter().rev().take(MAX_COMPARED_VARIABLES);
        let near = suggest::nearest(&name[1..], known.map(|(name, _)| &name[1..]))?;
        let right = format!("${}", near.name);
        let fix = Fix::replace(span, &right).certain_if(near.is_certain);
        Some(Advice::new(format!("did you mean `{right}`?")).with_fix(fix))
    }
}
