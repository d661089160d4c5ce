//! Go looks up every function while it parses, so an unknown one fails even where nothing runs it.

use template::parse::Name;

use super::builtins::builtin;
use crate::go::Go;
use crate::go::ast::{Node, Pipeline, Term, Tree};

pub(super) fn first_unknown_function<'t>(engine: &Go, tree: &'t Tree) -> Option<&'t Name> {
    let bodies = tree.definitions.iter().map(|definition| &definition.body).chain([&tree.body]);
    bodies.filter_map(|body| in_nodes(engine, body)).min_by_key(|name| name.span)
}

fn in_nodes<'t>(engine: &Go, nodes: &'t [Node]) -> Option<&'t Name> {
    nodes.iter().find_map(|node| match node {
        Node::Action(action) => in_pipeline(engine, &action.pipeline),
        Node::If(control) | Node::With(control) | Node::Range(control) => {
            in_pipeline(engine, &control.pipeline)
                .or_else(|| in_nodes(engine, &control.body))
                .or_else(|| in_nodes(engine, control.otherwise.as_ref()?))
        }
        Node::Template(call) => in_pipeline(engine, call.argument.as_ref()?),
        Node::Text(_) | Node::Break(_) | Node::Continue(_) => None,
    })
}

fn in_pipeline<'t>(engine: &Go, pipeline: &'t Pipeline) -> Option<&'t Name> {
    let commands = pipeline.commands.iter();
    let mut operands =
        commands.flat_map(|command| [&command.head].into_iter().chain(&command.arguments));
    operands.find_map(|operand| match &operand.term {
        Term::Function(name) if !is_known(engine, &name.text) => Some(name),
        Term::Pipeline(inner) => in_pipeline(engine, inner),
        _ => None,
    })
}

fn is_known(engine: &Go, name: &str) -> bool {
    builtin(name).is_some()
        || engine.functions.iter().any(|function| *function.signature.name == *name)
        || engine.declared.may_have(name)
}
