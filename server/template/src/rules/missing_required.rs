//! Required names that a template never uses.

use base::advice::Advice;
use base::finding::{Finding, Fix};
use base::rule::Rule;
use base::source::Span;

use crate::notation::Notation;
use crate::operand::Use;
use crate::parse::Template;

pub fn check(
    syntax: &dyn Notation,
    template: &Template,
    required: &str,
    uses: &[Use],
) -> Option<Finding> {
    let names: Vec<&str> = required.split('.').map(|name| name.trim_end_matches("[]")).collect();
    if uses.iter().any(|it| it.reaches(&names)) {
        return None;
    }
    let message = format!("`{required}` is required, but the prompt never uses it");
    Some(finding(template, &syntax.placeholder(&names), message))
}

pub fn finding(template: &Template, placeholder: &str, message: String) -> Finding {
    let text = template.source.text();
    let newline = template.source.newline();
    let line = match text.is_empty() || text.ends_with('\n') {
        true => format!("{placeholder}{newline}"),
        false => format!("{newline}{placeholder}"),
    };
    let fix = Fix::new(format!("Add `{placeholder}` at the end"), Span::empty(text.len()), line);
    Finding::new(Rule::MissingRequired, template.first_line(), message)
        .advised(Advice::new(format!("add `{placeholder}`")).with_fix(fix))
}

impl Use {
    fn reaches(&self, required: &[&str]) -> bool {
        let mut keys = self.path.keys();
        for name in required {
            match keys.next() {
                Some(key) if key == *name => {}
                Some(_) => return false,
                None => return self.is_whole,
            }
        }
        true
    }
}
