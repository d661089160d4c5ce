//! Tells the checker each name, and decides which of those that are left were meant to be filled.

use base::advice::Advice;
use base::finding::Finding;
use base::limits::MAX_FOREIGN_TAG_BYTES;
use base::rule::Rule;
use base::source::Span;
use base::{markdown, suggest};
use template::checker::{Absence, Checker};
use template::notation::Notation;
use template::operand::Operand;
use template::options::{Insertion, Replacement};
use template::parse::{Name, Template};
use template::rules::{examples, values};

use super::{Fate, Placeholder, Replace};

struct Walk<'a> {
    engine: &'a Replace,
    text: &'a str,
    placeholders: &'a [Placeholder],
    code: Vec<Span>,
    /// The names of the steps that find nothing to replace.
    idle: Vec<&'a str>,
}

pub(super) fn resolve(engine: &Replace, template: &Template, checker: &mut Checker<'_>) {
    let (text, placeholders) = (template.source.text(), template.tree::<Vec<Placeholder>>());
    let mut is_busy = vec![false; engine.steps.len()];
    placeholders.iter().for_each(|it| is_busy[it.step] |= it.fate == Fate::Filled);
    let idle = engine.steps.iter().zip(is_busy).filter(|(_, is_busy)| !is_busy);
    let idle = idle.filter_map(|(step, _)| step.name.as_deref()).collect();
    let walk = Walk { engine, text, placeholders, code: markdown::code_spans(text), idle };
    for placeholder in placeholders {
        if !checker.spend(1 + engine.steps.len() / 16, placeholder.span) {
            return;
        }
        walk.visit(placeholder, checker);
    }
}

impl Walk<'_> {
    fn visit(&self, placeholder: &Placeholder, checker: &mut Checker<'_>) {
        let (steps, name) = (&self.engine.steps, &*placeholder.name.text);
        let step = &steps[placeholder.step];
        let is_alike = |it: &&Replacement| it.open.trim() == step.open.trim();
        let namesake = steps.iter().filter(is_alike).find(|it| it.name.as_deref() == Some(name));
        let is_passed =
            checker.root().ty.as_record().is_some_and(|it| it.fields.contains_key(name));
        match placeholder.fate {
            Fate::Filled => {
                let value = read(placeholder, step, checker);
                if step.insertion != Insertion::Text {
                    let at = checker.at(placeholder.span);
                    let finding = values::object_printed(at, &value, "`[object Object]`");
                    let advice = Advice::new("pass it through `JSON.stringify`");
                    checker.report(finding.map(|it| it.advised(advice)));
                }
            }
            Fate::Left if self.is_inside_longer_delimiters(placeholder) => {}
            Fate::Left if namesake.is_some() || is_passed && step.name.is_none() => {
                read(placeholder, step, checker);
                checker.report(self.passed_over(placeholder, namesake.unwrap_or(step), checker));
            }
            Fate::Left if self.is_meant(placeholder, checker) => {
                _ = read(placeholder, step, checker)
            }
            _ if checker.is_probed(placeholder.span) => {
                checker.quietly(true, |checker| read(placeholder, step, checker));
            }
            _ => {}
        }
    }

    /// `{name}` in `{{name}}` or `${name}` is another engine's.
    fn is_inside_longer_delimiters(&self, placeholder: &Placeholder) -> bool {
        let (before, own) = self.text.split_at(placeholder.span.start);
        before.ends_with(|it| it == '$' || it == '\\' || own.starts_with(it))
    }

    /// Reports a placeholder for which `step` has the value, but which it does not replace.
    fn passed_over(
        &self,
        placeholder: &Placeholder,
        step: &Replacement,
        checker: &Checker<'_>,
    ) -> Finding {
        let (span, written) = (placeholder.span, &self.text[placeholder.span.range()]);
        let advice = match super::scan::matches(step, written).next() {
            Some(_) => {
                Advice::new("the program replaces only the first, so make it replace them all")
            }
            None => {
                let sought = self.engine.placeholder(&[&placeholder.name.text]);
                Advice::respell("the program looks for another spelling", span, &sought)
            }
        };
        let message = format!("`{written}` is sent as it stands");
        Finding::new(Rule::UnfilledPlaceholder, checker.at(span), message).advised(advice)
    }

    /// Prompts are full of tags, code and examples, so the more common its delimiters are in such
    /// text, the more must speak for a placeholder.
    fn is_meant(&self, placeholder: &Placeholder, checker: &mut Checker<'_>) -> bool {
        let (steps, name) = (&self.engine.steps, &*placeholder.name.text);
        let names = steps.iter().filter_map(|it| it.name.as_deref());
        if !checker.may_compare(steps.len()) {
            return false;
        }
        if suggest::misspelled(name, self.idle.iter().copied()).is_some() {
            return true;
        }
        let has_capitals_only = |name: &str| !name.contains(char::is_lowercase);
        let is_spaced = self.text[..placeholder.name.span.start].ends_with(' ');
        let is_in_style = |step: &Replacement| {
            (step.allows_spaces || step.open.ends_with(' ') == is_spaced)
                && step
                    .name
                    .as_deref()
                    .is_none_or(|it| has_capitals_only(it) == has_capitals_only(name))
        };
        if name.contains(['.', '-'])
            || !steps.iter().any(is_in_style)
            || ends_in_latex_command(&self.text[..placeholder.span.start])
        {
            return false;
        }
        let is_slip = suggest::nearest(name, names).is_some_and(|it| it.is_certain);
        let is_example = examples::is_example(self.text, &self.code, placeholder.span);
        let is_renamed = !self.idle.is_empty() && self.is_the_only_one_left(placeholder);
        match steps[placeholder.step].open.trim() {
            _ if is_slip => true,
            "<" => is_renamed && !self.text.contains(&format!("</{name}>")),
            "[" | "$" | "#" | "@" | "%" | "_" => is_renamed && !is_example,
            _ => is_renamed || !is_example,
        }
    }

    fn is_the_only_one_left(&self, own: &Placeholder) -> bool {
        self.placeholders.iter().all(|it| it.fate != Fate::Left || it.name.text == own.name.text)
    }
}

/// Whether what follows is an argument of a command, as both groups are in `\frac{a}{b}`.
fn ends_in_latex_command(text: &str) -> bool {
    let near = &text[text.ceil_char_boundary(text.len().saturating_sub(MAX_FOREIGN_TAG_BYTES))..];
    let mut depth = 0;
    let before_arguments = near.trim_end_matches(|it| {
        let is_in_argument = depth > 0 || matches!(it, '}' | ']');
        depth += i32::from(matches!(it, '}' | ']')) - i32::from(matches!(it, '{' | '['));
        is_in_argument
    });
    let before_name = before_arguments.trim_end_matches(|it: char| it.is_ascii_alphabetic());
    // A single letter is more likely an escape, as in `\n{name}`.
    before_arguments.len() > before_name.len() + 1 && before_name.ends_with('\\')
}

fn read(placeholder: &Placeholder, step: &Replacement, checker: &mut Checker<'_>) -> Operand {
    let (root, whole) = (checker.root(), &placeholder.name);
    let absence = if step.is_strict { Absence::Fails } else { Absence::Passes };
    let is_flat = step.name.is_some()
        || root.ty.as_record().is_some_and(|it| it.fields.contains_key(&whole.text));
    let (mut value, mut start) = (root, whole.span.start);
    for part in whole.text.splitn(if is_flat { 1 } else { usize::MAX }, '.') {
        let name = Name { text: part.into(), span: Span::new(start, start + part.len()) };
        start = name.span.end + 1;
        value = match checker.field(&value, &name) {
            Some(field) => field,
            // What follows the dot may be an index, or a property that the language gives.
            None if !value.is_root() && value.ty.as_record().is_none() => {
                return Operand::from(base::types::Type::UNKNOWN);
            }
            None => checker.missing(&value, &name, absence, |_| None),
        };
    }
    checker.use_whole(&value);
    value
}
