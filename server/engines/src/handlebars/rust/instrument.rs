//! Wraps every tag and every body of a compiled template in a [probe](super::probe).
//!
//! The crate has settled white space by then, so the probes change no byte of the output.

use std::collections::HashMap;
use std::mem;

use base::source::{Location, Span};
use handlebars::Template as Compiled;
use handlebars::template::{Parameter, TemplateElement as Element};
use template::output::{RegionKind, stand_in};
use template::parse::Template;

use super::compile::Places;
use super::probe::{self, Site};
use crate::handlebars::ast::{Call, Expression, Program, Statement};

pub(super) struct Instrumenter<'a> {
    template: &'a Template,
    declared: &'a [String],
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
        declared: &'a [String],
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
                    elements.extend(self.marker(parts.name, call).map(Element::RawString));
                    if kind == RegionKind::Value && !elements.is_empty() {
                        region = Some(RegionKind::StandIn);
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
                for branch in block.template.iter_mut().chain(&mut block.inverse) {
                    self.body(branch, Site::Branch, Some(chained));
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
        if let Some(marker) = self.marker(parts.name, call) {
            parts.hash.insert(probe::MARKER_KEY.to_owned(), Parameter::Literal(marker.into()));
        }
        if self.is_watched(call) {
            parts.hash.insert(probe::WATCH_KEY.to_owned(), Parameter::Literal(true.into()));
        }
    }

    /// The stand-in for a call, if its helper is one of the program's own.
    fn marker(&self, name: &Parameter, call: Option<&Call>) -> Option<String> {
        let name = name.as_name().filter(|name| self.declared.iter().any(|it| it == name))?;
        let text = call.map_or(name, |call| &self.template.source.text()[call.span.range()]);
        Some(stand_in(text))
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
