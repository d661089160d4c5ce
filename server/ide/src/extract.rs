//! Moves a selection into a new partial.
//!
//! Engines differ in what they do with the white space around a call and at the end of a file. No
//! rule here knows that: a few layouts are tried, and the first that renders the same is taken.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use base::finding::{Fix, Target};
use base::limits::{MAX_CALLERS_FOR_COMPLETION, MAX_HOVER_SAMPLES, MAX_TAG_BYTES_FOR_TRIALS};
use base::source::{Edit, Source, Span};
use db::{FileKind, Snapshot};
use project::binding::{Binding, Lens, Secrets};
use project::check::roots_of;
use project::claims::binding_of;
use project::render::samples_of;
use template::checker::Purpose;
use template::operand::DataPath;
use template::output::Rendered;
use template::parse::Template;
use template::symbol::Meaning;

use crate::cursor::Bound;

pub struct Extraction {
    /// The new file, with its text.
    pub partial: Arc<Source>,
    /// The edits of the selection's file.
    pub edits: Vec<Edit>,
}

/// What an outermost template does, which an extraction must not change.
#[derive(PartialEq)]
struct Behaviour {
    /// With each sample. `None` is a failure.
    outputs: Vec<Option<Vec<u8>>>,
    /// What each name stands for, also where no sample leads.
    names: Vec<(String, Option<DataPath>)>,
    findings: usize,
}

/// The extraction, or the reason why there is none. `None` if the selection is in no template of a
/// language with partials.
pub fn extract_partial(
    snapshot: &Snapshot,
    file: &Path,
    selection: Span,
) -> Option<Result<Extraction, &'static str>> {
    (!selection.is_empty()).then_some(())?;
    let (bound, start) = Bound::at(snapshot, file, selection.start)?;
    let source = &bound.template.source;
    let selection = Span::new(start, source.offset_of(file, selection.end)?);
    bound.binding.syntax.partial_call("")?;
    let is_blank = source.text().get(selection.range())?.trim().is_empty();
    (!is_blank && bound.template.body().covers(selection))
        .then(|| extract(snapshot, &bound, file, selection))
}

fn extract(
    snapshot: &Snapshot,
    bound: &Bound,
    file: &Path,
    selection: Span,
) -> Result<Extraction, &'static str> {
    let Bound { binding, template } = bound;
    check_selection(template, selection)?;
    let (path, call) = new_partial(snapshot, binding).ok_or("no folder of partials is known")?;
    let roots = roots_of(snapshot, bound.id());
    let roots =
        roots.iter().take(MAX_CALLERS_FOR_COMPLETION).filter_map(|it| binding_of(snapshot, it));
    let trial = Trial { snapshot, roots: roots.collect() };
    let (before, _) = trial.run(template, None);

    let source = &template.source;
    let mut reason = "the prompt would change";
    for Layout { span, after_call, after_text } in layouts(source, selection) {
        let partial = Source::new(&path, [&source.text()[span.range()], after_text].concat());
        let fix = Fix::new("", span, [&call, after_call].concat());
        let edited = binding.reparse(template, source.edited(&fix.edits));
        let (after, is_reached) = trial.run(&edited, Some((&partial, span.start)));
        if after != before {
            continue;
        }
        reason = match fix.in_file(source, file).filter(|it| matches!(it.target, Target::Own)) {
            _ if !is_reached => "no sample reaches the selection, so the result cannot be verified",
            Some(Fix { edits, .. }) => return Ok(Extraction { partial, edits }),
            None => "this string cannot hold the call",
        };
    }
    Err(reason)
}

fn check_selection(template: &Template, selection: Span) -> Result<(), &'static str> {
    let outline = &template.outline;
    let cuts = |span: &Span| {
        span.start < selection.end && selection.start < span.end && !selection.covers(*span)
    };
    let cuts_block = outline.blocks.iter().any(|block| {
        let inside = Vec::from_iter(block.tags().map(|it| selection.covers(it)));
        inside.contains(&true) && inside.contains(&false)
    });
    if !template.errors.is_empty() {
        Err("the template has a syntax error")
    } else if cuts_block || outline.tags.iter().chain(&outline.comments).any(cuts) {
        Err("the selection holds only a part of a tag or a block")
    } else if outline.tag_bytes() > MAX_TAG_BYTES_FOR_TRIALS {
        Err("the template is too large to verify the result")
    } else {
        Ok(())
    }
}

/// A free path in the first folder of partials, and the tag that calls it.
fn new_partial(snapshot: &Snapshot, binding: &Binding) -> Option<(PathBuf, String)> {
    let partials = &binding.partials;
    let folder = partials.folders.first()?;

    let model =
        binding.template.as_file().map(Path::to_owned).or_else(|| partials.any_file(snapshot));
    let extension = model.as_deref().and_then(Path::extension).unwrap_or("txt".as_ref());
    // Some hosts take only a file with a leading underscore for a partial.
    let prefix = ["", "_"].into_iter().find(|prefix| {
        (partials.naming)(&Path::new(&format!("{prefix}a")).with_extension(extension)).is_some()
    })?;
    let numbers = [String::new()].into_iter().chain((2..).map(|it: usize| format!("_{it}")));
    let files =
        numbers.map(|it| Path::new(&format!("{prefix}extracted{it}")).with_extension(extension));
    let mut named = files.map_while(|file| Some((folder.join(&file), (partials.naming)(&file)?)));
    let (path, name) = named.find(|(path, name)| {
        snapshot.kind(path) == FileKind::Missing && partials.path_of(snapshot, name).is_none()
    })?;
    Some((path, binding.syntax.partial_call(&name)?))
}

/// What moves into the partial, and the line ends that are added in each file.
struct Layout {
    span: Span,
    after_call: &'static str,
    after_text: &'static str,
}

/// The tidiest first.
fn layouts(source: &Source, selection: Span) -> Vec<Layout> {
    let (text, newline) = (source.text(), source.newline());
    // An indented call would indent each line of a value too, which a sample may not show.
    let indented = text[..selection.start].trim_end_matches([' ', '\t']);
    let is_first = indented.is_empty() || indented.ends_with('\n');
    let start = if is_first { indented.len() } else { selection.start };
    let bare = Span::new(start, text[..selection.end].trim_end_matches(['\r', '\n']).len());
    let line_end = ["\r\n", "\n"].into_iter().find(|it| text[bare.end..].starts_with(it));
    let lines = line_end.map(|it| (Span::new(start, bare.end + it.len()), it, ""));
    let all = lines.into_iter().chain([(bare, "", ""), (bare, newline, ""), (bare, "", newline)]);
    all.map(|(span, after_call, after_text)| Layout { span, after_call, after_text }).collect()
}

/// The outermost templates that reach the selection. They keep their bindings, so no trial traces
/// the program again.
struct Trial<'a> {
    snapshot: &'a Snapshot,
    roots: Vec<Arc<Binding>>,
}

impl Trial<'_> {
    /// What they do with this `template`, and whether a sample runs the call of the new partial,
    /// which comes with the offset of that call.
    fn run(
        &self,
        template: &Arc<Template>,
        new: Option<(&Arc<Source>, usize)>,
    ) -> (Vec<Behaviour>, bool) {
        let id = template.source.id();
        let file = id.as_file().map(|_| &template.source);
        let copy = self.snapshot.with_buffers(new.map(|it| it.0).into_iter().chain(file).cloned());
        let runs_call = |rendered: &Rendered| {
            let mut origins = rendered.regions.iter().map(|it| &it.origin);
            origins.any(|it| it.id() == id && Some(it.span.start) == new.map(|it| it.1))
        };
        let mut is_reached = false;
        let behaviour = |binding: &Arc<Binding>| {
            let root = if binding.template == *id {
                Arc::clone(template)
            } else {
                binding.parse(&copy).ok()?
            };
            let samples = samples_of(self.snapshot, &binding.template);
            let outputs = samples.iter().take(MAX_HOVER_SAMPLES).map(|sample| {
                let rendered = binding
                    .render(&copy, &root, &sample.data, Lens::default(), Secrets::Hidden)
                    .ok()?;
                is_reached |= runs_call(&rendered);
                Some(rendered.bytes)
            });
            let outputs = outputs.collect();
            let references = binding.check(&copy, &root, Purpose::References).references;
            let names = references.iter().filter_map(|it| match &it.symbol.meaning {
                // The call itself may name the whole context, with a sign such as a dot.
                Meaning::Field(value) | Meaning::Local(value)
                    if it.symbol.name.contains(char::is_alphanumeric) =>
                {
                    Some((it.symbol.name.to_string(), value.path.clone()))
                }
                _ => None,
            });
            let facts = binding.check(&copy, &root, Purpose::Findings);
            Some(Behaviour {
                outputs,
                names: names.collect(),
                findings: facts.findings.len() + facts.doubts.len(),
            })
        };
        let behaviours = self.roots.iter().filter_map(behaviour).collect();
        (behaviours, is_reached)
    }
}
