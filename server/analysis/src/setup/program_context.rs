//! Loads `context = "path#Type"`, or says what the config could have meant.

use std::path::Path;

use super::Note;
use crate::config::{Config, Text};
use crate::context::program;
use crate::disk::Ignored;
use crate::finding::Finding;
use crate::limits::Limit;
use crate::rules::Advice;
use crate::source::Span;
use crate::types::Type;
use crate::workspace::Snapshot;

pub(super) fn load(
    snapshot: &Snapshot,
    config: &Config,
    written: &Text,
) -> Result<(Type, Vec<Note>), Finding> {
    let (file, name) = written.get_ref().rsplit_once('#').unwrap_or((written.get_ref(), ""));
    let path = config.resolve(file);
    // The config's text has the two parts between its quotes.
    let Span { start, end } = written.span();
    let (file_span, name_span) =
        (Span::new(start + 1, start + 1 + file.len()), Span::new(end - 1 - name.len(), end - 1));

    let source = snapshot.source(&path).map_err(|cause| {
        let candidates = files_like(snapshot, config, &path, name);
        let advice = Advice::one_of(file, file_span, candidates.iter().map(String::as_str));
        config.problem(written, format!("`{file}`: {}", cause.message)).advised(advice)
    })?;
    if !program::is_source(&path) {
        let known: Vec<String> = program::extensions().map(|it| format!("`.{it}`")).collect();
        return Err(
            config.problem(written, format!("types are read only from {} files", known.join(", ")))
        );
    }
    if program::is_refused(snapshot, &path) {
        return Err(config.problem(written, format!("`{file}`: {}", Limit::ParseSteps)));
    }
    let Some(loaded) = program::load(snapshot, &path, name) else {
        let message = match name {
            "" => format!("name the type too, as in `{file}#Name`"),
            _ => format!("`{file}` has no type `{name}`"),
        };
        let declared = program::declared_types(&source);
        let elsewhere = files_declaring(snapshot, config, &path, name).into_iter().next();
        let advice = match elsewhere {
            Some(other) => Some(Advice::respell("it is in another file", file_span, &other)),
            None => Advice::one_of(name, name_span, declared.iter().map(String::as_str))
                .or_else(|| first_few(&declared)),
        };
        return Err(config.problem(written, message).advised(advice));
    };
    let origin = Note::at(config.locate(written), format!("the type `{name}` in `{file}`"));
    Ok((loaded.ty, [origin].into_iter().chain(loaded.unresolved).collect()))
}

fn first_few(names: &[String]) -> Option<Advice> {
    let few = names.get(..10)?;
    Some(Advice::new(format!("it has `{}` and more", few.join("`, `"))))
}

/// The files that declare the type, or else those beside the missing one.
fn files_like(snapshot: &Snapshot, config: &Config, missing: &Path, name: &str) -> Vec<String> {
    let declaring = files_declaring(snapshot, config, missing, name);
    if !declaring.is_empty() {
        return declaring;
    }
    let files = snapshot.files_below(&config.root, Ignored::Skip);
    let is_near =
        |path: &&Path| path.parent() == missing.parent() || path.file_name() == missing.file_name();
    let near =
        files.iter().map(|path| &**path).filter(is_near).filter(|path| program::is_source(path));
    near.filter_map(|path| relative(config, path)).collect()
}

fn files_declaring(snapshot: &Snapshot, config: &Config, like: &Path, name: &str) -> Vec<String> {
    let files = snapshot.files_below(&config.root, Ignored::Skip);
    let same_kind =
        files.iter().filter(|path| path.extension() == like.extension() && !name.is_empty());
    let sources = same_kind.filter_map(|path| snapshot.source(path).ok());
    let declaring = sources.filter(|it| {
        it.text().contains(name) && program::declared_types(it).iter().any(|it| it == name)
    });
    declaring.filter_map(|source| relative(config, source.path())).collect()
}

fn relative(config: &Config, path: &Path) -> Option<String> {
    Some(path.strip_prefix(&config.root).ok()?.to_str()?.replace('\\', "/"))
}
