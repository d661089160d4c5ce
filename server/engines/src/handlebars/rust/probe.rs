//! The helper through which we follow a render: it keeps the limits and makes the source map.

use std::collections::{HashMap, HashSet};
use std::io;
use std::sync::{Mutex, MutexGuard, PoisonError};

use base::limits::{
    Budget, Limit, MAX_OPEN_PROBES, MAX_OUTPUT_BYTES, MAX_PARTIAL_DEPTH, with_stack,
};
use base::source::Location;
use handlebars::template::{
    ExpressionSpecBuilder, HelperTemplate, Parameter, TemplateElement as Element,
};
use handlebars::{
    Context, Handlebars, Helper, HelperDef, HelperResult, Output, RenderContext, RenderError,
    RenderErrorReason, Renderable, Template as Compiled,
};
use serde_json::Value;
use template::output::{RegionKind, Rendered};

// No template can spell these names.
pub(super) const NAME: &str = "(probe)";
pub(super) const STAND_IN: &str = "(stand-in)";
pub(super) const MARKER_KEY: &str = "(marker)";
pub(super) const WATCH_KEY: &str = "(watch)";

/// The crate needs several times as long for a tag as our own evaluator.
const STEPS_PER_PROBE: usize = 8;
const BYTES_PER_STEP: usize = 64;
/// The helpers that take the same time for an argument of any size.
const GLANCING: [&str; 9] = ["if", "unless", "each", "with", "lookup", "len", "and", "or", "not"];

/// What a probe is around.
#[derive(Clone)]
pub(super) enum Site {
    /// A decorator has no region.
    Tag { origin: Location, region: Option<RegionKind>, is_watched: bool },
    /// One branch of a block: its body, or what follows `else`.
    Branch { is_body: bool },
    /// A file, or an inline partial.
    PartialBody,
    /// The body of `{{#> name}}`, which the crate renders aside if the partial exists.
    PartialBlock,
}

/// What the probes of one render share.
#[derive(Default)]
pub(super) struct Trace {
    pub(super) sites: Vec<Site>,
    /// The partials that were looked for, whether they exist or not.
    pub(super) settled_partials: HashSet<String>,
    pub(super) budget: Budget,
    pub(super) attempt: Attempt,
}

/// One run of the crate.
#[derive(Default)]
pub(super) struct Attempt {
    pub(super) rendered: Rendered,
    /// The innermost tag that failed.
    pub(super) failed_at: Option<Location>,
    /// The run stopped because this partial must be loaded first.
    pub(super) wanted_partial: Option<String>,
    /// Each run of a block, and whether that ran its body.
    pub(super) choices: Vec<(Location, bool)>,
    /// The index in `choices` of each block that is running.
    open_blocks: Vec<usize>,
    open_probes: usize,
    open_partials: usize,
    subexpressions: usize,
}

impl Attempt {
    fn open_block(&mut self, origin: &Location) {
        self.open_blocks.push(self.choices.len());
        self.choices.push((origin.clone(), false));
    }

    fn note_branch(&mut self, is_body: bool) {
        if let Some(&innermost) = self.open_blocks.last() {
            self.choices[innermost].1 = is_body;
        }
    }
}

/// The probe of the site with this index.
pub(super) fn around(site: usize, elements: Vec<Element>) -> Element {
    let call = ExpressionSpecBuilder::default()
        .name(Parameter::Name(NAME.to_owned()))
        .params(vec![Parameter::Literal(site.into())])
        .hash(HashMap::new())
        .omit_pre_ws(false)
        .omit_pro_ws(false)
        .build()
        .expect("every field is set");
    let mut block = HelperTemplate::new(call, true, false);
    block.template.get_or_insert_with(Compiled::new).elements = elements;
    Element::HelperBlock(Box::new(block))
}

/// The helper, and also the output of the whole render.
#[derive(Clone, Copy)]
pub(super) struct Probe<'t>(pub(super) &'t Mutex<Trace>);

impl<'t> Probe<'t> {
    /// The crate wants helpers that threads can share, although a render has one thread.
    pub(super) fn trace(self) -> MutexGuard<'t, Trace> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn spend(self, steps: usize) -> HelperResult {
        self.trace().budget.spend(steps).map_err(stop)
    }
}

impl Output for Probe<'_> {
    fn write(&mut self, text: &str) -> io::Result<()> {
        self.trace().attempt.rendered.write(text).map_err(stop_writing)
    }
}

impl HelperDef for Probe<'_> {
    fn call<'reg: 'rc, 'rc>(
        &self,
        helper: &Helper<'rc>,
        registry: &'reg Handlebars<'reg>,
        data: &'rc Context,
        scopes: &mut RenderContext<'reg, 'rc>,
        out: &mut dyn Output,
    ) -> HelperResult {
        let index = helper.param(0).and_then(|index| index.value().as_u64());
        let (Some(index), Some(body)) = (index, helper.template()) else {
            return Err(RenderErrorReason::HelperNotFound(NAME.to_owned()).into());
        };
        let site = self.trace().sites[index as usize].clone();
        let mut visit = Visit { probe: *self, elements: &body.elements, registry, data, scopes };
        with_stack(|| visit.run(&site, out)).inspect_err(|_| {
            if let Site::Tag { origin, .. } = site {
                self.trace().attempt.failed_at.get_or_insert(origin);
            }
        })
    }
}

/// One call of a probe. An error ends the whole attempt, so nothing is undone after one.
struct Visit<'v, 'reg, 'rc> {
    probe: Probe<'v>,
    elements: &'rc [Element],
    registry: &'reg Handlebars<'reg>,
    data: &'rc Context,
    scopes: &'v mut RenderContext<'reg, 'rc>,
}

impl<'reg: 'rc, 'rc> Visit<'_, 'reg, 'rc> {
    fn run(&mut self, site: &Site, out: &mut dyn Output) -> HelperResult {
        let is_partial = matches!(site, Site::Tag { region: Some(RegionKind::Partial), .. });
        self.enter(is_partial).map_err(stop)?;
        match site {
            Site::Tag { origin, region, is_watched } => {
                self.tag(origin, *region, *is_watched, out)?
            }
            Site::Branch { is_body } => {
                self.probe.trace().attempt.note_branch(*is_body);
                self.render(out)?;
            }
            Site::PartialBody => {
                self.pay_for_context()?;
                self.render(out)?;
            }
            Site::PartialBlock => self.partial_block(out)?,
        }
        let attempt = &mut self.probe.trace().attempt;
        attempt.open_probes -= 1;
        attempt.open_partials -= usize::from(is_partial);
        Ok(())
    }

    fn enter(&self, is_partial: bool) -> Result<(), Limit> {
        let Trace { attempt, budget, .. } = &mut *self.probe.trace();
        attempt.open_probes += 1;
        attempt.open_partials += usize::from(is_partial);
        if attempt.open_partials > MAX_PARTIAL_DEPTH {
            return Err(Limit::PartialDepth);
        }
        if attempt.open_probes > MAX_OPEN_PROBES {
            return Err(Limit::Nesting);
        }
        budget.spend(STEPS_PER_PROBE + self.elements.len())
    }

    fn tag(
        &mut self,
        origin: &Location,
        region: Option<RegionKind>,
        is_watched: bool,
        out: &mut dyn Output,
    ) -> HelperResult {
        self.elements.iter().try_for_each(|element| self.rehearse(element))?;
        let is_block = region == Some(RegionKind::Block);
        if is_block {
            self.probe.trace().attempt.open_block(origin);
        }
        let region =
            region.map(|kind| self.probe.trace().attempt.rendered.open(kind, origin.clone()));
        if is_watched {
            let text = self.render_and_copy(out)?;
            self.probe.trace().attempt.rendered.watched.push(text);
        } else {
            self.render(out)?;
        }
        if let Some(region) = region {
            self.probe.trace().attempt.rendered.close(region);
        }
        if is_block {
            self.probe.trace().attempt.open_blocks.pop();
        }
        Ok(())
    }

    /// Text that is rendered aside counts against the limits too. It has no place in the source map.
    fn partial_block(&mut self, out: &mut dyn Output) -> HelperResult {
        self.pay_for_context()?;
        let sizes = |it: &Rendered| (it.bytes.len(), it.regions.len());
        let (bytes, regions) = sizes(&self.probe.trace().attempt.rendered);
        self.render_and_copy(out)?;
        let rendered = &mut self.probe.trace().attempt.rendered;
        if rendered.bytes.len() == bytes {
            rendered.regions.truncate(regions);
        }
        Ok(())
    }

    /// Rendering them as a template would change which partial the crate takes to be the current one.
    fn render(&mut self, out: &mut dyn Output) -> HelperResult {
        self.elements
            .iter()
            .try_for_each(|it| it.render(self.registry, self.data, self.scopes, out))
    }

    fn render_and_copy(&mut self, out: &mut dyn Output) -> Result<String, RenderError> {
        let mut tee = Tee { out, copy: String::new(), probe: self.probe };
        self.render(&mut tee)?;
        Ok(tee.copy)
    }

    /// The crate copies the whole context for each call of a partial.
    fn pay_for_context(&self) -> HelperResult {
        self.probe.spend(self.scopes.block().and_then(|it| it.base_value()).map_or(0, weight))
    }

    /// Evaluates the arguments of a call one by one, before the crate does so at once. It copies
    /// most values, and `{{> p a=this b=this}}` multiplies them until memory runs out.
    fn rehearse(&mut self, element: &'rc Element) -> HelperResult {
        let (name, params, hash, glances) = match element {
            Element::Expression(it) | Element::HtmlExpression(it) | Element::HelperBlock(it) => {
                let glances = it.name.as_name().is_some_and(|name| GLANCING.contains(&name));
                (&it.name, &it.params, &it.hash, glances)
            }
            Element::PartialExpression(it)
            | Element::PartialBlock(it)
            | Element::DecoratorExpression(it)
            | Element::DecoratorBlock(it) => (&it.name, &it.params, &it.hash, false),
            _ => return Ok(()),
        };
        self.rehearse_argument(name, true)?;
        for param in params.iter().chain(hash.values()) {
            self.rehearse_argument(param, glances)?;
        }
        match element {
            Element::PartialExpression(_) | Element::PartialBlock(_) => self.require_partial(name),
            _ => Ok(()),
        }
    }

    fn rehearse_argument(&mut self, param: &'rc Parameter, glances: bool) -> HelperResult {
        let mut is_watched = false;
        match param {
            Parameter::Name(_) => return Ok(()),
            Parameter::Subexpression(call) => {
                let before = self.probe.trace().attempt.subexpressions;
                self.rehearse(call.as_element())?;
                is_watched = call.hash().is_some_and(|hash| hash.contains_key(WATCH_KEY));
                // Evaluating this one runs those inside it again.
                let Trace { attempt, budget, .. } = &mut *self.probe.trace();
                attempt.subexpressions += 1;
                budget.spend(STEPS_PER_PROBE * (attempt.subexpressions - before)).map_err(stop)?;
            }
            _ => {}
        }
        // If this is a failure, the crate meets it itself.
        let Ok(result) = param.expand(self.registry, self.data, self.scopes) else { return Ok(()) };
        if is_watched {
            self.probe.trace().attempt.rendered.watched.push(result.render());
        }
        let is_borrowed = result.context_path().is_some();
        self.probe.spend(if glances && is_borrowed { 1 } else { weight(result.value()) })
    }

    /// The crate cannot load a partial while it renders, so a new name stops the attempt.
    fn require_partial(&mut self, name: &'rc Parameter) -> HelperResult {
        let name = name.expand_as_name(self.registry, self.data, self.scopes)?;
        let trace = &mut *self.probe.trace();
        if trace.settled_partials.contains(&*name) || self.scopes.get_partial(&name).is_some() {
            return Ok(());
        }
        trace.attempt.wanted_partial = Some(name.to_string());
        Err(RenderErrorReason::PartialNotFound(name.into_owned()).into())
    }
}

/// Passes text on, and keeps a copy.
struct Tee<'a> {
    out: &'a mut dyn Output,
    copy: String,
    probe: Probe<'a>,
}

impl Output for Tee<'_> {
    fn write(&mut self, text: &str) -> io::Result<()> {
        if self.copy.len() + text.len() > MAX_OUTPUT_BYTES {
            return Err(stop_writing(Limit::Output));
        }
        self.probe.trace().budget.spend(1 + text.len() / BYTES_PER_STEP).map_err(stop_writing)?;
        self.copy.push_str(text);
        self.out.write(text)
    }
}

/// The steps that it takes to copy `value`.
fn weight(value: &Value) -> usize {
    1 + match value {
        Value::String(text) => text.len() / BYTES_PER_STEP,
        Value::Array(items) => items.iter().map(weight).sum(),
        Value::Object(fields) => fields.values().map(|field| 2 + weight(field)).sum(),
        _ => 0,
    }
}

fn stop(limit: Limit) -> RenderError {
    RenderErrorReason::Other(limit.to_string()).into()
}

fn stop_writing(limit: Limit) -> io::Error {
    io::Error::other(limit.to_string())
}
