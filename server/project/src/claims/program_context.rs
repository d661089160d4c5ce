//! Loads `context = "path#Type"`, or says what the config could have meant.

use std::path::Path;

use base::advice::Advice;
use base::finding::{Finding, Note, Severity};
use base::limits::Limit;
use base::source::Span;
use db::{Ignored, Snapshot};
use program::types::{self, Cause, Gap, Loaded};

use super::entry::Declared;
use crate::config::{Config, Text};
use crate::context::{accepts_any_name, names_nothing};

pub(super) fn load(
    snapshot: &Snapshot,
    config: &Config,
    written: &Text,
) -> Result<Declared, Finding> {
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
    if !types::can_declare_types(&path) {
        let known: Vec<String> = types::extensions().map(|it| format!("`.{it}`")).collect();
        return Err(
            config.problem(written, format!("types are read only from {} files", known.join(", ")))
        );
    }
    if types::is_refused(snapshot, &path) {
        return Err(config.problem(written, format!("`{file}`: {}", Limit::ParseSteps)));
    }
    let Some(loaded) = types::load(snapshot, &path, name) else {
        let message = match name {
            "" => format!("name the type too, as in `{file}#Name`"),
            _ => format!("`{file}` has no type `{name}`"),
        };
        let declared = types::declared_types(&source);
        let elsewhere = files_declaring(snapshot, config, &path, name).into_iter().next();
        let advice = match elsewhere {
            Some(other) => Some(Advice::respell("it is in another file", file_span, &other)),
            None => Advice::one_of(name, name_span, declared.iter().map(String::as_str))
                .or_else(|| first_few(&declared)),
        };
        return Err(config.problem(written, message).advised(advice));
    };
    let origin = Note::at(config.locate(written), format!("the type `{name}` in `{file}`"));
    let problems = Vec::from_iter(check_yield(config, written, name, &loaded));
    let has_gaps = loaded.gap.is_some() || loaded.is_damaged;
    let notes = [origin].into_iter().chain(loaded.unresolved).collect();
    Ok(Declared { context: loaded.ty, notes, problems, has_gaps })
}

/// Says why a misspelled name would pass, if the root type is not known in full.
fn check_yield(config: &Config, written: &Text, name: &str, loaded: &Loaded) -> Option<Finding> {
    let is_cut_short = loaded.gap.is_some() || loaded.is_damaged;
    let effect = match &loaded.ty {
        ty if names_nothing(ty) => "gives no names, so none is checked",
        ty if accepts_any_name(ty) && is_cut_short => "accepts any name, also a misspelled one",
        _ => return None,
    };
    let instead = "name a type that spells out its fields, or give `schema` or `samples` instead";
    let (cause, severity) = match &loaded.gap {
        _ if loaded.is_damaged => ("its file cannot be parsed in full".to_owned(), Severity::Hint),
        Some(Gap { cause: Cause::Mistake(mistake), .. }) if loaded.ty.is_unknown() => {
            (format!("{mistake}; mend the program, or generate its code first"), Severity::Error)
        }
        Some(Gap { at, cause: Cause::NoDerive }) => {
            let advice = "derive it, or give `schema` or `samples` instead";
            (format!("`{}` does not derive `Serialize`; {advice}", at.text()), Severity::Hint)
        }
        Some(Gap { at, .. }) => {
            let written = at.text().lines().next().unwrap_or_default();
            let file = config.relative(at.path());
            (
                format!("`{written}` ({file}:{}) is not resolved; {instead}", at.line()),
                Severity::Hint,
            )
        }
        None => (instead.to_owned(), Severity::Hint),
    };
    Some(config.problem(written, format!("`{name}` {effect}: {cause}")).with_severity(severity))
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
    let near = files
        .iter()
        .map(|path| &**path)
        .filter(is_near)
        .filter(|path| types::can_declare_types(path));
    near.map(|path| config.relative(path)).collect()
}

fn files_declaring(snapshot: &Snapshot, config: &Config, like: &Path, name: &str) -> Vec<String> {
    let files = snapshot.files_below(&config.root, Ignored::Skip);
    let same_kind =
        files.iter().filter(|path| path.extension() == like.extension() && !name.is_empty());
    let sources = same_kind.filter_map(|path| snapshot.source(path).ok());
    let declaring = sources.filter(|it| {
        it.text().contains(name) && types::declared_types(it).iter().any(|it| it == name)
    });
    declaring.map(|source| config.relative(source.path())).collect()
}
