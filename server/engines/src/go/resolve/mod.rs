//! Walks a Go template by its scope rules, and tells the checker what it meets.

mod arguments;
mod builtins;
mod calls;
mod controls;
mod escaping;
mod fields;
mod formats;
mod keywords;
mod needs;
mod pipelines;
mod templates;
mod value;
mod variables;

use std::sync::Arc;

use base::source::Span;
use base::types::{Kind, Type};
use template::checker::Checker;
use template::parse::Template;
use template::rules::values;

use self::escaping::Changes;
use self::templates::{Omission, Templates};
use self::value::Value;
use self::variables::Variables;
use super::ast::{Action, Node, Tree};
use super::{Go, MissingKey, text_method};

pub(super) fn resolve(engine: &Go, template: &Template, checker: &mut Checker<'_>) {
    let dot = Value::from(checker.root());
    let templates = &Templates::new(template);
    let changes = &match engine.escapes {
        true => escaping::read_as_html(checker, template, templates),
        false => Changes::new(),
    };
    Resolver { engine, templates, changes, template, variables: Variables::new(&dot) }
        .file(checker, &dot);
}

/// Walks one run of a file or of a named template.
struct Resolver<'r> {
    engine: &'r Go,
    templates: &'r Templates<'r>,
    changes: &'r Changes,
    /// The file that holds the nodes.
    template: &'r Template,
    variables: Variables,
}

/// What an expression can see, and what becomes of its value.
#[derive(Clone, Copy)]
struct Scope<'s> {
    dot: &'s Value,
    usage: Usage,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Usage {
    /// `if` asks whether it is true.
    Tested,
    /// `with` tests it, and makes it dot.
    Opened,
    Ranged,
    /// `or` has another value to take its place.
    Defaulted,
    Used,
}

impl Resolver<'_> {
    fn file(&mut self, checker: &mut Checker<'_>, dot: &Value) {
        keywords::refer_to_blocks(checker, self.template);
        self.nodes(checker, &self.template.tree::<Tree>().body, dot);
        self.definitions(checker);
    }

    /// Returns whether the nodes always end in `break` or `continue`.
    fn nodes(&mut self, checker: &mut Checker<'_>, nodes: &[Node], dot: &Value) -> bool {
        let mut jumps = false;
        for node in nodes {
            if !checker.step(node.span()) {
                break;
            }
            match node {
                Node::Text(span) => self.note_changed_text(checker, *span),
                Node::Action(action) => self.action(checker, action, dot),
                Node::If(control) => jumps |= self.branch(checker, control, dot, Usage::Tested),
                Node::With(control) => jumps |= self.branch(checker, control, dot, Usage::Opened),
                Node::Range(control) => self.range(checker, control, dot),
                Node::Break(_) | Node::Continue(_) => jumps = true,
                Node::Template(call) => self.template_call(checker, call, dot),
            }
        }
        jumps
    }

    fn is_strict(&self) -> bool {
        matches!(self.engine.missing_key, MissingKey::Error)
    }

    fn action(&mut self, checker: &mut Checker<'_>, action: &Action, dot: &Value) {
        let pipeline = &action.pipeline;
        keywords::offer(checker, self.template, action);
        let value = self.pipeline(checker, pipeline, Scope { dot, usage: Usage::Used });
        if pipeline.variables.is_empty() && !pipeline.is_damaged {
            self.note_omission(&value, Omission::Read);
            self.note_escaped_value(checker, action, &value);
            print(checker, &value, pipeline.span);
        }
    }
}

/// Notes that Go's default form of `value` reaches the prompt.
fn print(checker: &mut Checker<'_>, value: &Value, span: Span) {
    let operand = &value.operand;
    checker.use_whole(operand);
    if let Some(dump) = dump_of(&operand.ty, 3) {
        let finding = values::object_printed(checker.at(span), operand, dump);
        checker.report(finding.map(|it| it.advised(values::print_a_part(operand))));
    }
}

/// What the objects in a value look like in print. A map of plain values reads well enough.
fn dump_of(ty: &Type, depth: usize) -> Option<&'static str> {
    if text_method(ty).is_some() {
        return None;
    }
    if let Kind::List(item) = &ty.kind {
        return dump_of(item.get(), depth.checked_sub(1)?);
    }
    let record = ty.as_record()?;
    match &record.rest {
        // What is not known of a struct may include such a method.
        Some(_) if record.is_struct => None,
        _ if record.is_struct => Some("its bare values in `{…}`"),
        Some(rest) if record.fields.is_empty() => dump_of(rest.get(), depth.checked_sub(1)?),
        _ => Some("`map[…]`"),
    }
}

impl Usage {
    fn is_test(self) -> bool {
        matches!(self, Usage::Tested | Usage::Opened)
    }
}

/// The address of a source is its identity during a walk.
fn identity(template: &Template) -> usize {
    Arc::as_ptr(&template.source).addr()
}
