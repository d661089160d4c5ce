//! Gives each branch of `if`, `with` and `range` its dot, its variables and its guards.

use base::finding::{Finding, Severity};
use base::rule::Rule;
use base::types::{Kind, Type};
use template::checker::Checker;
use template::operand::Operand;
use template::rules::values;

use super::super::ast::{Control, Node, Pipeline, Term};
use super::value::{Classes, Value};
use super::{Resolver, Scope, Usage};

impl Resolver<'_> {
    /// Walks `if` or `with`. Returns whether both branches end in `break` or `continue`.
    pub(super) fn branch(
        &mut self,
        checker: &mut Checker<'_>,
        control: &Control,
        dot: &Value,
        usage: Usage,
    ) -> bool {
        let mark = self.variables.mark();
        let value = self.pipeline(checker, &control.pipeline, Scope { dot, usage });
        let opened = (usage == Usage::Opened).then(|| value.truthy());
        let inner = opened.as_ref().unwrap_or(dot);
        let body_jumps = self.guarded(checker, &control.body, inner, &value.guards.if_true);
        let otherwise = control.otherwise.as_deref().unwrap_or_default();
        let otherwise_jumps = self.guarded(checker, otherwise, dot, &value.guards.if_false);
        self.variables.release(mark);

        if body_jumps {
            checker.assume(&value.guards.if_false);
        }
        if otherwise_jumps {
            checker.assume(&value.guards.if_true);
        }
        body_jumps && otherwise_jumps
    }

    pub(super) fn range(&mut self, checker: &mut Checker<'_>, control: &Control, dot: &Value) {
        let (pipeline, mark) = (&control.pipeline, self.variables.mark());
        let items = self.commands(checker, pipeline, Scope { dot, usage: Usage::Ranged });
        let (key, item) =
            checker.quietly(pipeline.is_damaged, |checker| key_and_item(checker, pipeline, &items));
        for (name, value) in pipeline.variables.iter().rev().zip([&item, &key]).rev() {
            checker.quietly(pipeline.is_damaged, |checker| {
                self.bind(checker, pipeline, name, value.clone())
            });
        }

        let mut assigned = Vec::new();
        collect_assigned(&control.body, &mut assigned);
        self.variables.enter_loop(&assigned);
        self.guarded(checker, &control.body, &item, &items.guards.if_true);
        self.variables.leave_loop(&assigned);
        if !pipeline.is_assignment {
            // With no item to take, the variables keep the value of the pipeline.
            pipeline.variables.iter().for_each(|name| self.variables.set(&name.text, &items));
        }
        self.guarded(checker, control.otherwise.as_deref().unwrap_or_default(), dot, &[]);
        self.variables.release(mark);
    }

    fn guarded(
        &mut self,
        checker: &mut Checker<'_>,
        nodes: &[Node],
        dot: &Value,
        present: &[Operand],
    ) -> bool {
        let mark = self.variables.mark();
        let jumps = checker.conditionally(present, |checker| self.nodes(checker, nodes, dot));
        self.variables.release(mark);
        jumps
    }
}

fn key_and_item(checker: &mut Checker<'_>, pipeline: &Pipeline, items: &Value) -> (Value, Value) {
    let Some(last) = pipeline.commands.last() else { return Default::default() };
    if !items.can_be(Classes::LIST | Classes::MAP | Classes::INT | Classes::NIL) {
        let finding = values::not_iterable(checker.at(last.span), &items.operand, "`range` fails");
        checker.report(finding.with_severity(Severity::Error));
        return Default::default();
    }
    let key = match items.operand.ty.kind {
        Kind::List(_) => Type::INTEGER,
        Kind::Record(_) => Type::STRING,
        Kind::Integer | Kind::Number => {
            if let [first, second] = &*pipeline.variables {
                let message = "`range` over an integer sets only one variable";
                let at = checker.at(first.span.to(second.span));
                checker.report(Finding::new(Rule::WrongArguments, at, message));
            }
            let Type { name, methods, .. } = items.operand.ty.clone();
            let ty = Type { name, methods, ..Type::INTEGER };
            return (Value::default(), Value::exact(ty));
        }
        _ => Type::UNKNOWN,
    };
    (Value::exact(key), items.part(checker.iterate(&items.operand)))
}

/// The variables that `=` sets anywhere in `nodes`.
fn collect_assigned<'t>(nodes: &'t [Node], names: &mut Vec<&'t str>) {
    fn in_pipeline<'t>(pipeline: &'t Pipeline, names: &mut Vec<&'t str>) {
        if pipeline.is_assignment {
            names.extend(pipeline.variables.iter().map(|name| &*name.text));
        }
        for command in &pipeline.commands {
            for operand in command.arguments.iter().chain([&command.head]) {
                if let Term::Pipeline(inner) = &operand.term {
                    in_pipeline(inner, names);
                }
            }
        }
    }
    for node in nodes {
        match node {
            Node::Action(action) => in_pipeline(&action.pipeline, names),
            Node::Template(call) => call.argument.iter().for_each(|it| in_pipeline(it, names)),
            Node::If(control) | Node::With(control) | Node::Range(control) => {
                in_pipeline(&control.pipeline, names);
                collect_assigned(&control.body, names);
                collect_assigned(control.otherwise.as_deref().unwrap_or_default(), names);
            }
            Node::Text(_) | Node::Break(_) | Node::Continue(_) => {}
        }
    }
}
