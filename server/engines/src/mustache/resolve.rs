//! Looks each name up through the sections around it, and tells the checker what it meets.

use base::advice::Advice;
use base::finding::{Finding, Severity};
use base::rule::Rule;
use base::source::Span;
use base::types::{Kind, Type};
use template::checker::{Absence, Checker, may_hold_any};
use template::operand::Operand;
use template::parse::{Name, Template};
use template::rules::{unknown_name, values};
use template::symbol::{Meaning, Symbol};

use super::{Mustache, Node, Runtime, Section};

pub(super) fn resolve(engine: &Mustache, template: &Template, checker: &mut Checker<'_>) {
    Resolver { engine, contexts: vec![checker.root()] }.file(checker, template);
}

struct Resolver<'e> {
    engine: &'e Mustache,
    /// The innermost is last.
    contexts: Vec<Operand>,
}

impl Resolver<'_> {
    fn file(&mut self, checker: &mut Checker<'_>, template: &Template) {
        for block in &template.outline.blocks {
            let Some(close) = block.close.filter(|it| checker.is_probed(*it)) else { continue };
            let Some((opener, rest)) = checker.text(close).split_once('/') else { continue };
            let start = close.start + opener.len() + 1;
            let name = Span::new(
                start,
                start + rest.trim_end_matches(|it: char| !it.is_alphanumeric()).len(),
            );
            checker.offer(name, |it| {
                [Symbol::new(it.text(block.name), Meaning::Keyword).doc("Closes the section.")]
            });
        }
        self.nodes(checker, template.tree::<Vec<Node>>());
    }

    fn nodes(&mut self, checker: &mut Checker<'_>, nodes: &[Node]) {
        for node in nodes {
            match node {
                Node::Text(_) | Node::LineStart { .. } => {}
                Node::Value { span, .. }
                | Node::Partial { span, .. }
                | Node::Section(Section { span, .. })
                    if !checker.spend(self.contexts.len(), *span) =>
                {
                    return;
                }
                Node::Value { span, name, is_escaped, is_damaged } => {
                    checker.quietly(*is_damaged, |checker| {
                        self.print(checker, *span, name, *is_escaped)
                    });
                }
                Node::Section(section) => self.section(checker, section),
                Node::Partial { span, name, .. } => self.partial(checker, *span, name),
            }
        }
    }

    fn print(&self, checker: &mut Checker<'_>, tag: Span, name: &Name, is_escaped: bool) {
        let value = self.path(checker, name, Absence::Passes);
        checker.use_whole(&value);
        let escaped = String::from_iter(self.engine.runtime.entities().iter().map(|(it, _)| *it));
        if is_escaped && self.engine.escapes && may_hold_any(&value.ty, &escaped) {
            checker.note_escaped(tag, &value);
        }
        if self.engine.runtime == Runtime::JavaScript {
            let finding =
                values::object_printed(checker.at(name.span), &value, "`[object Object]`");
            checker.report(finding.map(|it| it.advised(values::print_a_part(&value))));
        }
    }

    fn section(
        &mut self,
        checker: &mut Checker<'_>,
        Section { name, is_inverted, body, .. }: &Section,
    ) {
        let value =
            checker.quietly(checker.has_failed(), |it| self.path(it, name, Absence::IsTested));
        if *is_inverted {
            return checker.conditionally(&[], |checker| self.nodes(checker, body));
        }
        let context = match value.ty.kind {
            Kind::Boolean => None,
            Kind::List(_) => Some(checker.iterate(&value)),
            // Generated data makes a list of it, which serves every body.
            Kind::Unknown if checker.is_guessing() => Some(checker.iterate(&value)),
            Kind::Unknown | Kind::Union(_) | Kind::Null | Kind::Function(_) => {
                checker.use_whole(&value);
                Some(value.untyped())
            }
            _ => Some(value.clone()),
        };
        let outer = self.contexts.len();
        self.contexts.extend(context);
        checker.conditionally(&[value], |checker| self.nodes(checker, body));
        self.contexts.truncate(outer);
    }

    fn partial(&mut self, checker: &mut Checker<'_>, tag: Span, name: &Name) {
        checker.offer(name.span, |checker| checker.partials());
        match checker.partial(name) {
            Some(Some(file)) => {
                checker.enter_file(&file, tag, None, |checker| self.file(checker, &file))
            }
            Some(None) => checker.dynamic_partial(),
            None if checker.may_compare(64) => {
                let known = Vec::from_iter(checker.partials().iter().map(|it| it.name.to_string()));
                // The engine prints nothing for it.
                checker.report(
                    unknown_name::partial(checker.at(name.span), name, &known)
                        .with_severity(Severity::Warning),
                );
            }
            None => checker.unknown_partial(name, std::iter::empty()),
        }
    }

    fn path(&self, checker: &mut Checker<'_>, written: &Name, absence: Absence) -> Operand {
        if written.text == "." {
            return self.contexts.last().cloned().unwrap_or_default();
        }
        let is_known = self.contexts.iter().any(|it| has(it, &written.text));
        if let Some(advice) =
            habit(&written.text).filter(|_| !is_known && !checker.is_probed(written.span))
        {
            let message = format!(
                "Mustache takes `{:.100}` for one name, and finds no such value",
                written.text
            );
            checker.report(
                Finding::new(Rule::ForeignPlaceholder, checker.at(written.span), message)
                    .advised(Advice::new(advice)),
            );
            checker.dynamic_partial();
            return Operand::default();
        }
        // A tag that is typed into a sentence takes in the words after the cursor.
        let path = if checker.is_probed(written.span) {
            written.text.split_whitespace().next().unwrap_or_default()
        } else {
            &written.text
        };
        let mut start = written.span.start;
        let mut names = path.split('.').map(|text| {
            let span = Span::new(start, start + text.len());
            start = span.end + 1;
            Name { text: text.into(), span }
        });
        let Some(first) = names.next() else { return Operand::default() };
        let value = self.first(checker, &first, absence);
        // A path that fails halfway is tried further out.
        let has_rivals =
            self.contexts.iter().filter(|it| has(it, &first.text) || it.ty.is_unknown()).count()
                > 1;
        names.fold(value, |owner, name| {
            let missing =
                |checker: &mut Checker<'_>| checker.missing(&owner, &name, absence, |_| None);
            self.member(checker, &owner, &name)
                .unwrap_or_else(|| checker.quietly(has_rivals, missing))
        })
    }

    fn first(&self, checker: &mut Checker<'_>, name: &Name, absence: Absence) -> Operand {
        self.contexts.iter().rev().for_each(|it| checker.offer_fields(name.span, it));
        let is_open = |it: &&Operand| {
            it.ty.is_unknown() || it.ty.as_record().is_some_and(|it| it.rest.is_some())
        };
        let (open, known) = (
            self.contexts.iter().rfind(is_open),
            self.contexts.iter().rposition(|it| has(it, &name.text)),
        );
        let innermost = self.contexts.last().filter(|it| it.ty.list_item().is_some());
        match (known, open) {
            (Some(at), _) => {
                let value = checker.field(&self.contexts[at], name).unwrap_or_default();
                // A context further in may have the name too, with any type.
                if self.contexts[at + 1..].iter().any(|it| is_open(&it)) {
                    value.untyped()
                } else {
                    value
                }
            }
            (None, Some(owner)) => checker.field(owner, name).unwrap_or_default(),
            (None, None) => {
                innermost.and_then(|it| self.member(checker, it, name)).unwrap_or_else(|| {
                    let owner = self
                        .contexts
                        .iter()
                        .rfind(|it| it.ty.as_record().is_some())
                        .unwrap_or(&self.contexts[0]);
                    let names = self
                        .contexts
                        .iter()
                        .filter_map(|it| it.ty.as_record())
                        .flat_map(|it| it.fields.keys());
                    checker.missing(owner, name, absence, |_| {
                        Advice::nearest(&name.text, name.span, names.map(|it| &**it))
                    })
                })
            }
        }
    }

    fn member(&self, checker: &mut Checker<'_>, owner: &Operand, name: &Name) -> Option<Operand> {
        let is_list = owner.ty.list_item().is_some();
        let is_countable = is_list
            || owner
                .ty
                .alternatives()
                .iter()
                .any(|it| matches!(it.kind, Kind::String | Kind::Enum(_)));
        match name.text.parse::<i64>() {
            Ok(_) if is_list || owner.ty.is_unknown() => Some(checker.iterate(owner)),
            Ok(_) if is_countable => Some(Type::STRING.into()),
            _ if name.text == "length"
                && is_countable
                && self.engine.runtime == Runtime::JavaScript =>
            {
                Some(Type::INTEGER.into())
            }
            _ if matches!(owner.ty.kind, Kind::Time) => Some(Operand::default()),
            _ => checker.field(owner, name),
        }
    }
}

fn has(context: &Operand, name: &str) -> bool {
    context.ty.as_record().is_some_and(|it| it.fields.contains_key(name))
}

/// What to write for something that only Handlebars or Jinja has.
fn habit(name: &str) -> Option<&'static str> {
    Some(match name {
        "else" => "end the section, and start one with `{{^name}}`",
        "this" => "the context itself is `{{.}}`",
        "@first" | "@index" | "@key" | "@last" => {
            "a section does not count its items, so pass that with each"
        }
        _ if name.starts_with("../") => {
            "a name is looked for in the outer sections by itself, so leave out `../`"
        }
        _ if name.starts_with('~') || name.ends_with('~') => "a tag takes no `~`",
        _ if name.contains(" | ") => "there are no filters, so pass the finished text",
        _ => return None,
    })
}
