//! Hover: what a name is, and what the tag under the cursor puts into the prompt.

use std::sync::Arc;

use base::limits::{MAX_HOVER_PREVIEW, MAX_HOVER_SAMPLES, MAX_HOVER_TRIES, MAX_HOVER_VALUE};
use base::markdown;
use base::source::{Location, Span, TemplateId};
use db::Snapshot;
use project::binding::{Binding, Lens, Sample};
use project::check::{references_from, roots_of};
use project::claims::binding_of;
use project::render::{all_samples, render_with, sample_at, sample_render, samples_of, stage_of};
use template::assist::Hover;
use template::operand::Operand;
use template::output::{Region, RegionKind, RenderError, Rendered};
use template::parse::Template;
use template::symbol::{Meaning, Reference, Symbol};
use template::tokens::Tokens;

use super::branches;
use crate::cursor::Bound;

/// The place under the cursor, as one outermost template reaches it.
struct Subject<'a> {
    snapshot: &'a Snapshot,
    binding: Arc<Binding>,
    root: &'a TemplateId,
    /// The sample to try first.
    first_sample: usize,
}

/// What one run of a tag or a call has printed.
struct Run {
    text: String,
    has_paraphrase: bool,
}

pub(crate) fn hover(snapshot: &Snapshot, bound: &Bound, offset: usize) -> Option<Hover> {
    let (id, template) = (bound.id(), &bound.template);
    let tag = template.outline.tag_at(offset)?;
    let (roots, stage) = (roots_of(snapshot, id), stage_of(snapshot, id, None));
    // Names mean what they mean to the check, which may know the file only through its callers.
    let (root, first_sample) = match stage.root != *id || roots.contains(&stage.root) {
        true => (stage.root, stage.sample),
        false => {
            let root = roots.into_iter().next()?;
            let sample = Some(stage_of(snapshot, &root, None)).filter(|it| it.root == root);
            (root, sample.map_or(0, |it| it.sample))
        }
    };
    let subject =
        Subject { snapshot, binding: binding_of(snapshot, &root)?, root: &root, first_sample };

    let references = references_from(snapshot, &root);
    let is_here = |it: &&Reference| it.location.span.contains(offset) && it.location.id() == id;
    let (span, parts) = match references.iter().find(is_here) {
        Some(reference) => (reference.location.span, subject.describe(reference, template, tag)),
        None => (tag, vec![subject.tag_preview(template, tag)?]),
    };
    Some(Hover { span, markdown: parts.join("\n\n") })
}

impl Subject<'_> {
    fn describe(&self, reference: &Reference, template: &Template, tag: Span) -> Vec<String> {
        let Symbol { name, meaning, .. } = &reference.symbol;
        let opens_block = || {
            let mut blocks = template.outline.blocks.iter();
            blocks.any(|block| block.name == reference.location.span)
        };
        let (heading, example) = match meaning {
            Meaning::Local(value) | Meaning::Field(value) => {
                let section = opens_block().then(|| self.tag_preview(template, tag)).flatten();
                // A value that a caller computes is in no sample, and the user cannot see it here.
                let is_called = self.root != template.source.id();
                let printed = || is_called.then(|| self.tag_preview(template, tag)).flatten();
                let example = section.or_else(|| self.sample_value(value)).or_else(printed);
                (format!("{name}: {}", value.ty), example)
            }
            Meaning::Function(function) if function.is_block || opens_block() => {
                (function.to_string(), self.tag_preview(template, tag))
            }
            Meaning::Function(function) => (function.to_string(), self.result(&reference.location)),
            Meaning::Partial => (format!("partial {name}"), self.tag_preview(template, tag)),
            Meaning::Keyword => (name.to_string(), self.tag_preview(template, tag)),
        };
        let parts =
            [Some(markdown::block("", &heading)), reference.symbol.documentation(), example];
        parts.into_iter().flatten().collect()
    }

    fn sample_value(&self, value: &Operand) -> Option<String> {
        let path = value.path.as_ref()?;
        let mut in_order = self.sample_order().filter_map(|index| self.sample(index));
        let (found, name) =
            in_order.find_map(|it| Some((format!("{:#}", path.find_in(&it.data)?), it.name)))?;
        let json = markdown::block("json", &shorten(&found, MAX_HOVER_VALUE));
        let chosen = self.chosen_sample().filter(|chosen| *chosen != name);
        let lack = chosen.map(|it| format!("Sample {} lacks it. ", markdown::code(&it)));
        let lack = lack.unwrap_or_default();
        Some(format!("{lack}In sample {}:\n{json}", markdown::code(&name)))
    }

    /// The name of the first sample, if the user has chosen it. Then a hover always speaks of it.
    fn chosen_sample(&self) -> Option<Arc<str>> {
        let name = self.sample(self.first_sample)?.name;
        self.snapshot.chosen_samples().contains(&name).then_some(name)
    }

    fn sample(&self, index: usize) -> Option<Sample> {
        sample_at(self.snapshot, self.root, index)
    }

    /// The first sample, and then the other given ones.
    fn sample_order(&self) -> impl Iterator<Item = usize> {
        let (first, count) = (self.first_sample, samples_of(self.snapshot, self.root).len());
        [first].into_iter().chain(first + 1..count).chain(0..first.min(count))
    }

    fn result(&self, watched: &Location) -> Option<String> {
        self.preview(|sample| self.watched_runs(sample, watched, None))
    }

    /// The output of the branch that `tag` starts, or of its block, or else of the tag itself.
    fn tag_preview(&self, template: &Template, tag: Span) -> Option<String> {
        let block = template.outline.block_of(tag);
        let start = template.source.at(block.map_or(tag, |block| block.open));
        if self.binding.syntax.leaves_no_region(start.text()) {
            return None;
        }
        let marked = (block.filter(|block| !block.middles.is_empty() && block.close != Some(tag)))
            .map(|block| branches::marked(&self.binding, template, block, tag));
        self.preview(|sample| {
            let runs = self.runs(sample, &start, None)?;
            let Some(marked) = &marked else { return Ok(runs) };
            let pairs = runs.into_iter().zip(self.runs(sample, &start, Some(marked))?);
            let own = pairs.filter(|(_, marked)| branches::is_wanted(&marked.text));
            Ok(own.map(|(run, _)| run).collect())
        })
    }

    /// Each run of the tag or block that starts with `tag`.
    fn runs(
        &self,
        sample: usize,
        tag: &Location,
        substitute: Option<&Arc<Template>>,
    ) -> Result<Vec<Run>, RenderError> {
        if self.binding.syntax.can_focus() {
            return self.watched_runs(sample, tag, substitute);
        }
        let is_it = |region: &&Region| {
            region.origin.span.start == tag.span.start && region.origin.id() == tag.id()
        };
        let runs_in = |rendered: &Rendered| {
            let mut regions: Vec<&Region> = rendered.regions.iter().filter(is_it).collect();
            // A stand-in inside its own tag's region is no second run of that tag.
            regions.dedup_by(|inner, outer| {
                inner.kind == RegionKind::StandIn && outer.kind != RegionKind::StandIn
            });
            let has_any = !rendered.paraphrased_partials(Span::new(0, usize::MAX)).is_empty();
            let run = |region: &Region| Run {
                text: rendered.text_of(region).into_owned(),
                has_paraphrase: has_any && !rendered.paraphrased_partials(region.output).is_empty(),
            };
            regions.into_iter().map(run).collect()
        };
        if substitute.is_some() {
            return Ok(runs_in(&self.render(sample, Lens { substitute, ..Lens::default() })?));
        }
        match &*sample_render(self.snapshot, self.root, sample) {
            Some((_, rendered)) => rendered.as_ref().map(runs_in).map_err(Clone::clone),
            None => Ok(Vec::new()),
        }
    }

    fn watched_runs(
        &self,
        sample: usize,
        watched: &Location,
        substitute: Option<&Arc<Template>>,
    ) -> Result<Vec<Run>, RenderError> {
        let texts =
            self.render(sample, Lens { watch: Some(watched), substitute, trail: None })?.watched;
        Ok(texts.into_iter().map(|text| Run { text, has_paraphrase: false }).collect())
    }

    fn render(&self, sample: usize, lens: Lens<'_>) -> Result<Rendered, RenderError> {
        let data = self.sample(sample).map(|it| it.data).unwrap_or_default();
        render_with(self.snapshot, &self.binding, &data, lens)
    }

    /// Tries each sample in turn, until one of its `runs` has some text. Those for branches come
    /// last, since they cost a search.
    fn preview(&self, runs: impl Fn(usize) -> Result<Vec<Run>, RenderError>) -> Option<String> {
        let mut fallback = None;
        let given = Vec::from_iter(self.sample_order().take(MAX_HOVER_SAMPLES));
        let all = std::iter::once_with(|| 0..all_samples(self.snapshot, self.root).len());
        let others = all.flatten().filter(|it| !given.contains(it)).take(MAX_HOVER_TRIES);
        for index in given.iter().copied().chain(others) {
            let intro = format!("With sample {}", markdown::code(&self.sample(index)?.name));
            let remark = match runs(index) {
                Ok(runs) if runs.is_empty() => "this is not reached.".to_owned(),
                Ok(runs) => match runs.iter().position(|run| !run.text.is_empty()) {
                    Some(run) => {
                        let of_chosen = fallback.filter(|_| self.chosen_sample().is_some());
                        let parts = of_chosen.into_iter().chain([show_run(&intro, &runs, run)]);
                        return Some(Vec::from_iter(parts).join("\n\n"));
                    }
                    None => "this prints nothing.".to_owned(),
                },
                Err(RenderError { location, message }) => {
                    format!(
                        "the template fails on line {}: {}",
                        location.line(),
                        markdown::prose(&message)
                    )
                }
            };
            fallback.get_or_insert(format!("{intro} {remark}"));
        }
        fallback
    }
}

fn show_run(intro: &str, runs: &[Run], index: usize) -> String {
    let which = match runs.len() {
        1 => String::new(),
        count => format!(", run {} of {count}", index + 1),
    };
    let Run { text, has_paraphrase } = &runs[index];
    let caveat = if *has_paraphrase { ", and a stand-in for the host's own text" } else { "" };
    format!("{intro}{which}{caveat}:\n{}", with_token_count(text))
}

/// The start of a rendered text as a block of code, and the size of all of it.
pub(crate) fn with_token_count(text: &str) -> String {
    let shown = markdown::block("text", &shorten(text, MAX_HOVER_PREVIEW));
    format!("{shown}\n{} (`o200k_base`; an estimate for other models)", Tokens::of(text))
}

fn shorten(text: &str, longest: usize) -> String {
    match text.split_at(text.floor_char_boundary(longest)) {
        (all, "") => all.to_owned(),
        (start, rest) => format!("{start}\n… and {} more characters", rest.chars().count()),
    }
}
