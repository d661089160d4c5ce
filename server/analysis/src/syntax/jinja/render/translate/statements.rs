//! Tags and blocks.

use super::{Place, Translator, emit, file_name};
use crate::output::RegionKind;
use crate::source::Span;
use crate::syntax::jinja::ast::{
    Applied, Block, Expr, ExprKind, For, FromImport, If, Node, NodeKind, Parameter, Target, With,
};
use crate::syntax::jinja::render::python::access::variable;
use crate::syntax::jinja::render::runtime::{REGION_KINDS, opener};

const BRANCHES_PER_CHAIN: usize = 16;

impl<'a> Translator<'a> {
    pub(super) fn file(&mut self, nodes: impl Iterator<Item = &'a Node>) {
        for node in nodes {
            self.node(node);
            self.place.is_after_extends |= matches!(node.kind, NodeKind::Extends(_));
        }
    }

    /// minijinja cannot jump out of a scope, so what follows a jump is skipped instead.
    fn body(&mut self, nodes: &'a [Node]) {
        let jumps = self.jumps;
        self.nested(|this| {
            for node in nodes {
                this.unless_jumped(jumps, |this| this.node(node));
            }
        });
    }

    fn unless_jumped(&mut self, since: usize, write: impl FnOnce(&mut Self)) {
        let is_guarded = self.jumps > since;
        self.out.push_str(if is_guarded { "{% if 0|stays %}" } else { "" });
        write(self);
        self.out.push_str(if is_guarded { "{% endif %}" } else { "" });
    }

    /// A body that has a scope of its own.
    fn inner(&mut self, nodes: &'a [Node]) {
        self.within(Place { is_conditional: false, ..self.place }, |this| this.body(nodes));
    }

    fn node(&mut self, node: &'a Node) {
        let region = match node.kind {
            NodeKind::Text | NodeKind::Raw(_) | NodeKind::Output(_) | NodeKind::Print(_)
                if self.place.is_after_extends =>
            {
                return;
            }
            NodeKind::Output(_) | NodeKind::Print(_) | NodeKind::Extension(_) => {
                Some(RegionKind::Value)
            }
            NodeKind::If(_)
            | NodeKind::For(_)
            | NodeKind::With(_)
            | NodeKind::Filter(_)
            | NodeKind::Autoescape(_)
            | NodeKind::Call(_) => Some(RegionKind::Block),
            NodeKind::Include(_) => Some(RegionKind::Partial),
            _ => None,
        };
        self.origin(node.open);
        match region {
            Some(kind) => self.region(kind, node.span, |this| this.statement(node)),
            None => self.statement(node),
        }
    }

    fn region(
        &mut self,
        kind: RegionKind,
        Span { start, end }: Span,
        write: impl FnOnce(&mut Self),
    ) {
        let kind = REGION_KINDS.iter().position(|&it| it == kind).unwrap_or(0);
        emit!(self, "{{{{ {kind}|{}({start}, {end}) }}}}", opener(self.source));
        write(self);
        emit!(self, "{{{{ 0|close }}}}");
    }

    fn statement(&mut self, node: &'a Node) {
        match &node.kind {
            NodeKind::Text => self.text(node.span),
            NodeKind::Raw(text) => self.text(*text),
            NodeKind::Output(value) => self.print(value.span, |this| this.expression(value)),
            NodeKind::Print(values) => {
                values.iter().for_each(|it| self.print(it.span, |this| this.expression(it)))
            }
            NodeKind::Do(value) => self.set("_done", |this| this.expression(value)),
            NodeKind::If(it) => {
                self.within(Place { is_conditional: true, ..self.place }, |this| this.branches(it))
            }
            NodeKind::For(it) => self.for_loop(it),
            NodeKind::Break | NodeKind::Continue => {
                self.jumps += 1;
                let word = if node.kind == NodeKind::Break { "break" } else { "continue" };
                emit!(self, "{{{{ '{word}'|jump }}}}");
            }
            NodeKind::Set(it) => self.assign(&it.target, |this| this.expression(&it.value)),
            NodeKind::SetBlock(it) => self.capture(&it.body, |this| {
                this.assign(&it.target, |this| this.captured(&it.filters));
            }),
            NodeKind::Filter(it) => self.capture(&it.body, |this| {
                this.print_as_is(node.open, |this| this.captured(&it.filters));
            }),
            NodeKind::With(it) => self.with(it),
            NodeKind::Autoescape(it) => {
                self.stays_whole = true;
                emit!(self, "{{% with %}}{{% autoescape ");
                self.expression(&it.is_on);
                emit!(self, "|truth %}}");
                self.inner(&it.body);
                emit!(self, "{{% endautoescape %}}{{% endwith %}}");
            }
            NodeKind::Macro(it) => {
                let value = self.define(&format!("'{}'", it.name.text), &it.parameters, &it.body);
                emit!(self, "{{% set {} = {value} %}}", variable(&it.name.text));
            }
            NodeKind::Call(it) => {
                let caller = self.define("none", &it.parameters, &it.body);
                self.print_as_is(node.open, |this| {
                    this.call_with_caller(&it.call, |this| this.out.push_str(&caller))
                });
            }
            NodeKind::Include(it) => {
                emit!(self, "{{% with %}}{{% include ");
                self.template(&it.template, it.ignores_missing, it.with_context);
                emit!(self, "|enter %}}{{% endwith %}}{{{{ none|leave }}}}");
            }
            NodeKind::Import(it) => {
                self.import(&it.template, it.with_context, &variable(&it.alias.text))
            }
            NodeKind::From(it) => self.import_names(it),
            NodeKind::Extends(template) => {
                emit!(self, "{{% extends ");
                self.template(template, false, true);
                emit!(self, "|extend %}}");
            }
            NodeKind::Block(it) => self.block(it, node.span),
            NodeKind::Extension(it) => {
                self.print(node.open, |this| emit!(this, "0|replace_with('{}')", it.name.text));
                self.body(it.body.as_deref().unwrap_or_default());
            }
            NodeKind::Unknown(_) => {}
        }
    }

    fn text(&mut self, span: Span) {
        emit!(self, "{{{{ ");
        self.string(&self.text_at(span).replace("\r\n", "\n").replace('\r', "\n"));
        emit!(self, " }}}}");
    }

    fn print(&mut self, span: Span, value: impl FnOnce(&mut Self)) {
        emit!(self, "{{{{ ");
        value(self);
        self.origin(span);
        emit!(self, "|print }}}}");
    }

    /// What a `filter` or `call` block gives must be text, and is never escaped.
    fn print_as_is(&mut self, span: Span, value: impl FnOnce(&mut Self)) {
        self.print(span, |this| {
            value(this);
            this.origin(span);
            emit!(this, "|as_is");
        });
    }

    fn set(&mut self, name: &str, value: impl FnOnce(&mut Self)) {
        emit!(self, "{{% set {name} = ");
        value(self);
        emit!(self, " %}}");
    }

    fn assign(&mut self, target: &'a Target, value: impl FnOnce(&mut Self)) {
        self.set("_value", value);
        self.store(target, "_value");
    }

    fn store(&mut self, target: &'a Target, value: &str) {
        match target {
            Target::Name(name) => emit!(self, "{{% set {} = {value} %}}", variable(&name.text)),
            Target::Field { namespace, field } => {
                self.origin(namespace.span);
                emit!(self, "{{{{ {value}|assign(");
                self.name(&namespace.text);
                emit!(self, ", '{}') }}}}", field.text);
            }
            Target::Tuple(targets) => {
                let parts = format!("_parts{}", self.out.len());
                emit!(self, "{{% set {parts} = {value}|unpack({}) %}}", shape(target));
                targets
                    .iter()
                    .enumerate()
                    .for_each(|(at, it)| self.store(it, &format!("{parts}[{at}]")));
            }
            Target::Missing => {}
        }
    }

    fn capture(&mut self, body: &'a [Node], then: impl FnOnce(&mut Self)) {
        let jumps = self.jumps;
        emit!(self, "{{{{ 0|capture }}}}{{% set _captured %}}{{% with %}}");
        self.within(Place { is_after_extends: false, ..self.place }, |this| this.inner(body));
        emit!(self, "{{% endwith %}}{{% endset %}}{{{{ 0|release(none) }}}}");
        self.within(Place { is_conditional: false, ..self.place }, |this| {
            this.unless_jumped(jumps, then)
        });
    }

    fn captured(&mut self, filters: &'a [Applied]) {
        emit!(self, "_captured");
        filters.iter().for_each(|it| self.apply("apply", it, it.span));
    }

    fn branches(&mut self, it: &'a If) {
        for (at, branch) in it.branches.iter().enumerate() {
            // minijinja nests each `elif` in the one before, so a long chain is cut into several.
            if at > 0 && at % BRANCHES_PER_CHAIN == 0 {
                emit!(self, "{{% else %}}{{% set _goes_on = true %}}{{% endif %}}");
                self.out.push_str(if at > BRANCHES_PER_CHAIN { "{% endif %}" } else { "" });
                emit!(self, "{{% if _goes_on %}}{{% set _goes_on = false %}}");
            }
            emit!(self, "{{% {} ", if at % BRANCHES_PER_CHAIN == 0 { "if" } else { "elif" });
            self.condition(&branch.condition);
            emit!(self, " %}}");
            self.body(&branch.body);
        }
        emit!(self, "{{% else %}}");
        self.body(it.otherwise.as_deref().unwrap_or_default());
        emit!(self, "{{% endif %}}");
        self.out.push_str(if it.branches.len() > BRANCHES_PER_CHAIN { "{% endif %}" } else { "" });
    }

    fn for_loop(&mut self, it: &'a For) {
        let (shape, jumps) = (shape(&it.target), self.jumps);
        emit!(self, "{{% for {} in ", pattern(&it.target));
        self.expression(&it.items);
        self.origin(it.items.span);
        emit!(self, "|items({shape})");
        if let Some(filter) = &it.filter {
            emit!(self, " if ");
            self.within(Place { is_conditional: false, ..self.place }, |this| {
                this.condition(filter)
            });
        }
        if it.is_recursive {
            emit!(self, " recursive %}}{{% set _shape = {shape}");
        }
        emit!(self, " %}}{{% set {} = loop %}}", variable("loop"));
        self.within(Place { is_in_recursive_loop: it.is_recursive, ..self.place }, |this| {
            this.inner(&it.body)
        });
        if std::mem::replace(&mut self.jumps, jumps) > jumps {
            emit!(self, "{{% if 'break'|jumps %}}{{% break %}}{{% endif %}}");
        }
        if let Some(otherwise) = &it.otherwise {
            emit!(self, "{{% else %}}{{% with %}}");
            self.inner(otherwise);
            emit!(self, "{{% endwith %}}");
        }
        emit!(self, "{{% endfor %}}");
    }

    fn with(&mut self, it: &'a With) {
        emit!(self, "{{% with _values = ");
        self.list(&it.assignments, |this, it| this.expression(&it.value));
        emit!(self, " %}}");
        for (at, assignment) in it.assignments.iter().enumerate() {
            self.store(&assignment.target, &format!("_values[{at}]"));
        }
        self.inner(&it.body);
        emit!(self, "{{% endwith %}}");
    }

    /// Defines a macro of minijinja, and gives the expression that makes one of ours from it.
    fn define(&mut self, name: &str, parameters: &'a [Parameter], body: &'a [Node]) -> String {
        self.stays_whole = true;
        let (id, since) = (self.out.len(), self.read_count);
        // The header depends on the body, so it gets its room now and its text later.
        let all_specials = ["caller", "varargs", "kwargs"];
        let names: Vec<&str> = parameters.iter().map(|it| &*it.name.text).collect();
        let header = |specials: &[&str]| {
            let all: Vec<String> = names.iter().chain(specials).map(|it| variable(it)).collect();
            format!("{{% macro _macro{id}({}) ", all.join(","))
        };
        let room = header(&all_specials).len();
        emit!(self, "{}%}}", " ".repeat(room));
        self.within(Place::default(), |this| {
            for Parameter { name, default } in parameters {
                let local = variable(&name.text);
                if let Some(default) = default {
                    emit!(this, "{{% if {local}|unset %}}");
                    this.set(&local, |this| this.expression(default));
                    emit!(this, "{{% endif %}}");
                }
                emit!(this, "{{% set {local} = {local}|or_undefined('{}') %}}", name.text);
            }
            this.body(body);
        });
        emit!(self, "{{% endmacro %}}");
        let specials: Vec<&str> = all_specials
            .into_iter()
            .filter(|it| self.has_read(it, since) && !names.contains(it))
            .collect();
        let header = header(&specials);
        self.out.replace_range(id..id + header.len(), &header);
        let quoted = |names: &[&str]| String::from_iter(names.iter().map(|it| format!("'{it}',")));
        format!("_macro{id}|macro({name}, [{}], [{}])", quoted(&names), quoted(&specials))
    }

    fn template(&mut self, names: &'a Expr, is_optional: bool, with_context: bool) {
        if let ExprKind::String(name) = &names.kind {
            self.named.push(file_name(&name.text));
        }
        self.expression(names);
        self.origin(names.span);
        emit!(self, "|template({is_optional}, {with_context})");
    }

    fn import(&mut self, template: &'a Expr, with_context: bool, alias: &str) {
        emit!(self, "{{{{ 0|capture }}}}{{% import ");
        self.template(template, false, with_context);
        emit!(self, "|enter as {alias} %}}{{{{ 0|release(none)|leave }}}}");
    }

    fn import_names(&mut self, it: &'a FromImport) {
        self.import(&it.template, it.with_context, "_module");
        for imported in &it.names {
            let alias = variable(&imported.alias.as_ref().unwrap_or(&imported.name).text);
            emit!(self, "{{% set {alias} = _module|field('{}') %}}", imported.name.text);
        }
    }

    fn block(&mut self, it: &'a Block, span: Span) {
        emit!(self, "{{% block {}", variable(&it.name.text));
        if it.is_required {
            return emit!(self, " required %}}{{% endblock %}}");
        }
        emit!(self, " %}}");
        self.within(Place { is_in_block: true, ..Place::default() }, |this| {
            this.region(RegionKind::Block, span, |this| this.body(&it.body));
        });
        emit!(self, "{{% endblock %}}");
    }
}

/// A list for each tuple in `target`.
fn shape(target: &Target) -> String {
    match target {
        Target::Tuple(targets) => {
            format!("[{}]", String::from_iter(targets.iter().map(|it| shape(it) + ",")))
        }
        _ => "none".to_owned(),
    }
}

fn pattern(target: &Target) -> String {
    match target {
        Target::Name(name) => variable(&name.text),
        Target::Tuple(targets) if !targets.is_empty() => {
            format!("({})", String::from_iter(targets.iter().map(|it| pattern(it) + ",")))
        }
        _ => "_unused".to_owned(),
    }
}
