//! Wraps every tag and every body of a compiled template in a [probe](super::probe).
//!
//! The crate has settled white space by then, so the probes change no byte of the output.

use std::collections::HashMap;
use std::mem;

use base::source::{Location, Span};
use handlebars::Template as Compiled;
use handlebars::template::{HelperTemplate, Parameter, TemplateElement as Element};
use template::options::{Declared, HelperKind};
use template::output::{RegionKind, stand_in};
use template::parse::Template;

use super::compile::Places;
use super::probe::{self, Site};
use crate::handlebars::ast::{Call, Expression, Program, Statement};
use crate::handlebars::resolve::is_built_into_crate;

pub(super) struct Instrumenter<'a> {
    template: &'a Template,
    declared: &'a Declared,
    watch: Option<Span>,
    places: Places<'a>,
    /// The crate knows only where a tag starts. Our own tree, by that offset, knows the rest.
    statements: HashMap<usize, &'a Statement>,
    sites: &'a mut Vec<Site>,
    called_partials: Vec<String>,
}

/// The parts that the crate's helper calls, partial calls and decorators have in common.
struct Parts<'e> {
    name: &'e mut Parameter,
    params: &'e mut [Parameter],
    hash: &'e mut HashMap<String, Parameter>,
}

impl<'a> Instrumenter<'a> {
    pub(super) fn new(
        template: &'a Template,
        places: Places<'a>,
        declared: &'a Declared,
        watch: Option<&Location>,
        sites: &'a mut Vec<Site>,
    ) -> Instrumenter<'a> {
        let mut statements = HashMap::new();
        index(template.tree::<Program>(), &mut statements);
        Instrumenter {
            template,
            declared,
            watch: watch.filter(|it| it.id() == template.source.id()).map(|it| it.span),
            places,
            statements,
            sites,
            called_partials: Vec::new(),
        }
    }

    /// Returns the names of the partials that the template spells out.
    pub(super) fn run(mut self, compiled: &mut Compiled) -> Vec<String> {
        self.body(compiled, Site::PartialBody, None);
        self.called_partials
    }

    /// The crate gives no place for the block of an `{{else if}}`, so `chained` does.
    fn body(&mut self, body: &mut Compiled, site: Site, chained: Option<usize>) {
        let mapping = mem::take(&mut body.mapping);
        let elements =
            mem::take(&mut body.elements).into_iter().enumerate().map(|(nth, element)| {
                if matches!(element, Element::RawString(_) | Element::Comment(_)) {
                    return element;
                }
                let start = mapping.get(nth).map(|place| self.places.offset(place.0, place.1));
                self.tag(element, start.or(chained).unwrap_or_default())
            });
        let elements = elements.collect();
        body.elements = vec![self.probe(site, elements)];
    }

    fn tag(&mut self, mut element: Element, start: usize) -> Element {
        let statement = self.statements.get(&start).copied();
        let (span, call) = statement.and_then(span_and_call).unzip();
        let mut region = self.bodies(&mut element, chained_start(statement).unwrap_or(start));
        let mut elements = Vec::new();
        if let Some(mut parts) = parts_of(&mut element) {
            self.arguments(&mut parts, call);
            match region {
                Some(RegionKind::Partial) => {
                    self.called_partials.extend(parts.name.as_name().map(str::to_owned));
                    // Only the program knows which partial its helper would name.
                    if let Some(marker) = marker_of_subexpression(parts.name) {
                        (element, region) = (Element::RawString(marker), Some(RegionKind::StandIn));
                    }
                }
                Some(kind) => {
                    let is_block = kind == RegionKind::Block;
                    if let Some((helper, marker)) = self.replace_helper(&mut parts, call, is_block)
                    {
                        elements.push(Element::RawString(marker));
                        match &mut element {
                            Element::HelperBlock(block) => run_as(helper, block),
                            _ => region = Some(RegionKind::StandIn),
                        }
                    }
                }
                None => {}
            }
        }
        elements.push(element);
        let origin = self.template.source.at(span.unwrap_or(Span::empty(start)));
        self.probe(Site::Tag { origin, region, is_watched: self.is_watched(call) }, elements)
    }

    /// Instruments the bodies of `element`, and says which kind of region it prints.
    fn bodies(&mut self, element: &mut Element, chained: usize) -> Option<RegionKind> {
        match element {
            Element::Expression(_) | Element::HtmlExpression(_) => Some(RegionKind::Value),
            Element::HelperBlock(block) => {
                for (branch, is_body) in [(&mut block.template, true), (&mut block.inverse, false)]
                {
                    if let Some(branch) = branch {
                        self.body(branch, Site::Branch { is_body }, Some(chained));
                    }
                }
                Some(RegionKind::Block)
            }
            Element::PartialExpression(partial) | Element::PartialBlock(partial) => {
                if let Some(body) = &mut partial.template {
                    self.body(body, Site::PartialBlock, None);
                }
                Some(RegionKind::Partial)
            }
            Element::DecoratorBlock(inline) => {
                if let Some(body) = &mut inline.template {
                    self.body(body, Site::PartialBody, None);
                }
                None
            }
            _ => None,
        }
    }

    fn arguments(&self, parts: &mut Parts<'_>, call: Option<&Call>) {
        self.argument(parts.name, call.map(|call| &call.head));
        for (nth, param) in parts.params.iter_mut().enumerate() {
            self.argument(param, call.and_then(|call| call.arguments.get(nth)));
        }
        let written = call.iter().flat_map(|call| &call.hash);
        let written: HashMap<_, _> = written.map(|(key, value)| (&*key.text, value)).collect();
        for (key, param) in parts.hash.iter_mut() {
            self.argument(param, written.get(key.as_str()).copied());
        }
    }

    /// A subexpression has no room for a probe, so what we know of it goes into its hash.
    fn argument(&self, param: &mut Parameter, written: Option<&Expression>) {
        let Parameter::Subexpression(subexpression) = param else { return };
        let Some(mut parts) = parts_of(&mut subexpression.element) else { return };
        let call = match written {
            Some(Expression::Call(call)) => Some(&**call),
            _ => None,
        };
        self.arguments(&mut parts, call);
        if let Some((_, marker)) = self.replace_helper(&mut parts, call, true) {
            parts.hash.insert(probe::MARKER_KEY.to_owned(), Parameter::Literal(marker.into()));
        }
        if self.is_watched(call) {
            parts.hash.insert(probe::WATCH_KEY.to_owned(), Parameter::Literal(true.into()));
        }
    }

    /// If the helper is one of the program's own, calls our stand-in for it. Gives its kind and its marker.
    fn replace_helper(
        &self,
        parts: &mut Parts<'_>,
        call: Option<&Call>,
        needs_helper: bool,
    ) -> Option<(HelperKind, String)> {
        let name = parts.name.as_name()?;
        let is_called = needs_helper || !parts.params.is_empty() || !parts.hash.is_empty();
        let is_unknown = self.declared.is_open && is_called && !is_built_into_crate(name);
        let kind = self.declared.kind_of(name).or(is_unknown.then_some(HelperKind::Unknown))?;
        let marker =
            stand_in(call.map_or(name, |call| &self.template.source.text()[call.span.range()]));
        *parts.name = Parameter::Name(probe::STAND_IN.to_owned());
        Some((kind, marker))
    }

    fn is_watched(&self, call: Option<&Call>) -> bool {
        match (call.map(|call| &call.head), self.watch) {
            (Some(Expression::Path(name)), Some(watch)) => name.span.covers(watch),
            _ => false,
        }
    }

    fn probe(&mut self, site: Site, elements: Vec<Element>) -> Element {
        self.sites.push(site);
        probe::around(self.sites.len() - 1, elements)
    }
}

/// Hands the block of one of the program's helpers to the built-in helper of its kind.
fn run_as(kind: HelperKind, block: &mut HelperTemplate) {
    let built_in = match kind {
        HelperKind::Each if !block.params.is_empty() => "each",
        HelperKind::With if !block.params.is_empty() => "with",
        HelperKind::Value => return block.template = None,
        _ => return,
    };
    block.name = Parameter::Name(built_in.to_owned());
    // With an `else`, strict mode lets the value be missing.
    block.inverse.get_or_insert_with(Compiled::new);
}

fn parts_of(element: &mut Element) -> Option<Parts<'_>> {
    match element {
        Element::Expression(it) | Element::HtmlExpression(it) | Element::HelperBlock(it) => {
            Some(Parts { name: &mut it.name, params: &mut it.params, hash: &mut it.hash })
        }
        Element::PartialExpression(it)
        | Element::PartialBlock(it)
        | Element::DecoratorExpression(it)
        | Element::DecoratorBlock(it) => {
            Some(Parts { name: &mut it.name, params: &mut it.params, hash: &mut it.hash })
        }
        _ => None,
    }
}

fn marker_of_subexpression(param: &Parameter) -> Option<String> {
    let Parameter::Subexpression(call) = param else { return None };
    match call.hash()?.get(probe::MARKER_KEY)? {
        Parameter::Literal(marker) => marker.as_str().map(str::to_owned),
        _ => None,
    }
}

fn index<'a>(program: &'a Program, statements: &mut HashMap<usize, &'a Statement>) {
    for statement in &program.statements {
        let Some((span, _)) = span_and_call(statement) else { continue };
        statements.insert(span.start, statement);
        let bodies = match statement {
            Statement::Block(block) => [block.body.as_ref(), block.inverse.as_ref()],
            Statement::Partial(partial) => [partial.body.as_ref(), None],
            Statement::Decorator(decorator) => [decorator.body.as_ref(), None],
            _ => continue,
        };
        bodies.into_iter().flatten().for_each(|body| index(body, statements));
    }
}

fn span_and_call(statement: &Statement) -> Option<(Span, &Call)> {
    match statement {
        Statement::Text(_) | Statement::Comment(_) => None,
        Statement::Mustache(it) => Some((it.span, &it.call)),
        Statement::Block(it) => Some((it.span, &it.call)),
        Statement::Partial(it) => Some((it.span, &it.call)),
        Statement::Decorator(it) => Some((it.span, &it.call)),
    }
}

/// Where the `{{else if}}` of a block starts.
fn chained_start(statement: Option<&Statement>) -> Option<usize> {
    let Statement::Block(block) = statement? else { return None };
    Some(span_and_call(block.inverse.as_ref()?.statements.first()?)?.0.start)
}
