//! Reads the sample files of a config entry.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use base::advice::Advice;
use base::data::{self, Content, Node};
use base::finding::{Finding, Note, Severity};
use base::rule::Rule;
use base::source::{Source, Span};
use base::{paths, suggest};
use db::{Ignored, Snapshot};

use crate::binding::{BrokenSample, Sample};
use crate::claims::entry::Declared;
use crate::config::{Config, Entry};
use crate::context::{infer, names_nothing};

pub(super) fn from_file(source: &Source, node: &Node) -> Sample {
    Sample::new(&name_of(source.path()), node.to_json())
}

fn name_of(path: &Path) -> Arc<str> {
    path.file_stem().unwrap_or_default().to_string_lossy().into()
}

/// The context that the entry's `samples` show.
pub(super) fn context(config: &Config, entry: &Entry, samples: &[(Arc<Source>, Node)]) -> Declared {
    let context = infer::from_samples(samples);
    let globs = entry.samples.iter().map(|pattern| &pattern.written);
    let note = |glob| Note::at(config.locate(glob), format!("the samples `{glob}`"));
    let problem = |(source, node): &(Arc<Source>, Node)| {
        let message = "this sample is empty, so it gives no context and no name is checked";
        let advice = Advice::new("write the values that the program passes, each under its name");
        Finding::new(Rule::InvalidConfig, source.at(node.span), message).advised(advice)
    };
    let problems = samples.iter().filter(|_| names_nothing(&context)).map(problem).collect();
    Declared { context, notes: globs.map(note).collect(), problems, has_gaps: false }
}

/// All the entry's sample files, or the mistake that keeps one from being read.
pub fn sample_files(
    snapshot: &Snapshot,
    config: &Config,
    entry: &Entry,
) -> Result<Vec<(Arc<Source>, Node)>, Finding> {
    let mut problems = Vec::new();
    let (files, _) = read(snapshot, config, entry, false, &mut problems);
    problems.into_iter().find(Finding::is_error).map_or(Ok(files), Err)
}

/// The entry's sample files, in the order of its globs, and then those that cannot be used.
pub(super) fn read(
    snapshot: &Snapshot,
    config: &Config,
    entry: &Entry,
    give_context: bool,
    problems: &mut Vec<Finding>,
) -> (Vec<(Arc<Source>, Node)>, Vec<BrokenSample>) {
    // Where samples only serve previews, generated data can stand in for them.
    let severity = if give_context { Severity::Error } else { Severity::Warning };
    let mut samples: Vec<(Arc<Source>, Node)> = Vec::new();
    let mut broken = Vec::new();
    let empty = entry.written.samples.as_ref().filter(|it| give_context && it.get_ref().is_empty());
    problems.extend(empty.map(|written| {
        let message = "`samples` is empty, so it gives no context and no name is checked; \
                       list a file, or remove the key";
        config.problem(written, message).with_severity(Severity::Warning)
    }));
    for pattern in entry.samples.iter() {
        let written = &pattern.written;
        let is_folder = snapshot.kind(&pattern.base) == db::FileKind::Folder;
        let paths: Vec<PathBuf> = if pattern.has_wildcard() || is_folder {
            let files = snapshot.files_below(&pattern.base, Ignored::Keep);
            let is_sample = |path: &&PathBuf| pattern.matches(path) && !paths::is_clutter(path);
            files.iter().filter(is_sample).cloned().collect()
        } else {
            vec![pattern.base.clone()]
        };
        if paths.is_empty() {
            let problem = config.problem(written, format!("no file matches `{written}`"));
            let advice = advice_on_path(snapshot, config, written.get_ref(), &pattern.base)
                .unwrap_or_else(|| Advice::new("add a sample there, or remove the pattern"));
            problems.push(problem.with_severity(severity).advised(advice));
        }
        for choice in pattern.choices(config).iter().filter(|it| !it.is_extension) {
            if !paths.is_empty() && !paths.iter().any(|path| choice.pattern.matches(path)) {
                let message = format!("no file matches `{}` in `{written}`", choice.text);
                problems.push(config.problem(written, message).with_severity(Severity::Warning));
            }
        }
        for path in paths {
            if samples.iter().any(|(source, _)| source.path() == path) {
                continue;
            }
            let source = snapshot.source(&path).map_err(|cause| {
                let shown = path.strip_prefix(&config.root).unwrap_or(&path).display();
                let advice = advice_on_path(snapshot, config, written.get_ref(), &path);
                config
                    .problem(written, format!("`{shown}`: {}", cause.message))
                    .advised(advice.filter(|_| !snapshot.has_file(&path)))
            });
            let problem = match source
                .and_then(|source| Ok((Arc::clone(&source), data::parse(&source)?)))
            {
                Ok((source, Node { content: Content::Null, .. })) => {
                    let message = "this sample is empty; write the values that the program passes, each under its name";
                    Finding::new(Rule::InvalidConfig, source.at(Span::empty(0)), message)
                        .with_severity(severity)
                }
                Ok(sample) => {
                    samples.push(sample);
                    continue;
                }
                Err(problem) => problem.with_severity(Severity::Error),
            };
            if problem.is_error() {
                let (name, position) = (name_of(&path), samples.len() + broken.len());
                broken.push(BrokenSample { name, position, problem: problem.clone() });
            }
            problems.push(problem);
        }
    }
    (samples, broken)
}

/// What the pattern `written` may have meant, which finds nothing at or below `base`.
fn advice_on_path(
    snapshot: &Snapshot,
    config: &Config,
    written: &str,
    base: &Path,
) -> Option<Advice> {
    let folder = base.ancestors().find(|it| snapshot.kind(it) == db::FileKind::Folder)?;
    if !folder.starts_with(&config.root) {
        return None;
    }
    let files = snapshot.files_below(folder, Ignored::Skip);
    let Some(missing) = first_name_below(folder, base) else {
        let is_data = |path: &&PathBuf| {
            path.extension().is_some_and(|it| it == "json" || it == "yaml" || it == "yml")
        };
        let other = files.iter().find(is_data)?.strip_prefix(&config.root).ok()?;
        return Some(Advice::new(format!("there is `{}`", other.display())));
    };
    let near =
        suggest::nearest(missing, files.iter().filter_map(|it| first_name_below(folder, it)))?;
    let parts = written.split('/').map(|part| if part == missing { near.name } else { part });
    Some(Advice::new(format!("did you mean `{}`?", Vec::from_iter(parts).join("/"))))
}

fn first_name_below<'p>(folder: &Path, path: &'p Path) -> Option<&'p str> {
    path.strip_prefix(folder).ok()?.iter().next()?.to_str()
}
