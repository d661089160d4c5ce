//! Hover: what a name is, and what the tag under the cursor puts into the prompt.

use std::path::Path;

use crate::checker::{Meaning, Operand, Reference, Symbol};
use crate::markdown;
use crate::output::{Region, RegionKind, RenderError, Rendered};
use crate::setup::Setup;
use crate::source::{Location, Span};
use crate::syntax::Template;
use crate::tokens::Tokens;
use crate::workspace::Snapshot;

#[derive(Debug)]
pub struct Hover {
    pub span: Span,
    pub markdown: String,
}

const LONGEST_PREVIEW: usize = 6000;
const LONGEST_VALUE: usize = 600;
/// Each try is a render, and the user is waiting.
const MOST_SAMPLES: usize = 4;

/// The place under the cursor, as one outermost template reaches it.
struct Subject<'a> {
    snapshot: &'a Snapshot,
    setup: Setup,
    root: &'a Path,
}

impl Snapshot {
    pub fn hover(&self, path: &Path, offset: usize) -> Option<Hover> {
        let (path, offset) = self.template_at(path, offset);
        let path = path.as_path();
        let Some(setup) = self.setup(path) else {
            return self
                .companion_host(path)?
                .hover_in_companion(self.source(path).ok()?.text(), offset);
        };
        let template = self.template(&setup, path).ok()?;
        let tag = template.outline.tag_at(offset)?;
        let root = self.roots_of(path).into_iter().next()?;
        let subject = Subject { snapshot: self, setup: self.setup(&root)?, root: &root };

        let references = self.references_from(&root);
        let is_here =
            |it: &&Reference| it.location.span.contains(offset) && it.location.path() == path;
        let (span, parts) = match references.iter().find(is_here) {
            Some(reference) => {
                (reference.location.span, subject.describe(reference, &template, tag))
            }
            None => (tag, vec![subject.tag_preview(&template, tag)?]),
        };
        Some(Hover { span: template.source.span_in_file(span), markdown: parts.join("\n\n") })
    }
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
                (format!("{name}: {}", value.ty), section.or_else(|| self.sample_value(value)))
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
        let samples = self.snapshot.samples(&self.setup, self.root);
        let path = value.path.as_ref()?;
        let (sample, found) = samples.iter().find_map(|it| Some((it, path.find_in(&it.data)?)))?;
        let json = markdown::block("json", &shorten(&format!("{found:#}"), LONGEST_VALUE));
        Some(format!("In sample {}:\n{json}", markdown::code(&sample.name)))
    }

    fn result(&self, watched: &Location) -> Option<String> {
        self.preview(Some(watched), |rendered| rendered.watched.clone())
    }

    /// The output of the block that `tag` is part of, or else of the tag itself.
    fn tag_preview(&self, template: &Template, tag: Span) -> Option<String> {
        let mut blocks = template.outline.blocks.iter();
        let block =
            blocks.find(|it| it.open == tag || it.close == Some(tag) || it.middles.contains(&tag));
        let tag = block.map_or(tag, |block| block.open);
        if self.setup.syntax.leaves_no_region(template.source.at(tag).text()) {
            return None;
        }
        if self.setup.syntax.can_focus() {
            return self.result(&template.source.at(tag));
        }
        let is_it = |region: &&Region| {
            region.origin.span.start == tag.start && region.origin.path() == template.source.path()
        };
        self.preview(None, |rendered| {
            let mut regions: Vec<&Region> = rendered.regions.iter().filter(is_it).collect();
            // A stand-in inside its own tag's region is no second run of that tag.
            regions.dedup_by(|inner, outer| {
                inner.kind == RegionKind::StandIn && outer.kind != RegionKind::StandIn
            });
            regions.into_iter().map(|region| rendered.text_of(region).into_owned()).collect()
        })
    }

    /// Renders with each sample in turn, until one gives `outputs` some text.
    fn preview(
        &self,
        watch: Option<&Location>,
        outputs: impl Fn(&Rendered) -> Vec<String>,
    ) -> Option<String> {
        let mut fallback = None;
        let samples = self.snapshot.samples(&self.setup, self.root);
        for (index, sample) in samples.iter().enumerate().take(MOST_SAMPLES) {
            let outputs = match watch {
                Some(_) => self
                    .snapshot
                    .render_with(&self.setup, self.root, &sample.data, watch)
                    .map(|it| outputs(&it)),
                None => Option::as_ref(&self.snapshot.sample_render(self.root, index))?
                    .1
                    .as_ref()
                    .map(&outputs)
                    .map_err(Clone::clone),
            };
            let intro = format!("With sample {}", markdown::code(&sample.name));
            let remark = match outputs {
                Ok(outputs) if outputs.is_empty() => "this is not reached.".to_owned(),
                Ok(outputs) => match outputs.iter().position(|text| !text.is_empty()) {
                    Some(run) => return Some(show_run(&intro, &outputs, run)),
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

fn show_run(intro: &str, outputs: &[String], run: usize) -> String {
    let which = match outputs.len() {
        1 => String::new(),
        count => format!(", run {} of {count}", run + 1),
    };
    let text = markdown::block("text", &shorten(&outputs[run], LONGEST_PREVIEW));
    format!(
        "{intro}{which}:\n{text}\n{} (`o200k_base`; an estimate for other models)",
        Tokens::of(&outputs[run])
    )
}

fn shorten(text: &str, longest: usize) -> String {
    match text.split_at(text.floor_char_boundary(longest)) {
        (all, "") => all.to_owned(),
        (start, rest) => format!("{start}\n… and {} more characters", rest.chars().count()),
    }
}
