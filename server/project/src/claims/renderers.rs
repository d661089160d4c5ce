//! Checks each `[[renderers]]` entry against the program, so that a typo in it cannot pass for a clean check.

use std::path::Path;

use base::advice::Advice;
use base::finding::{Finding, Severity};
use db::{Ignored, Snapshot};
use engines::LANGUAGES;

use crate::config::file::inside_quotes;
use crate::config::{Config, Renderer};

pub(super) fn problems(
    snapshot: &Snapshot,
    config: &Config,
    Renderer { written, declared }: &Renderer,
) -> Vec<Finding> {
    let mut problems = Vec::new();
    if LANGUAGES.iter().all(|it| it.name != declared.syntax) {
        problems.push(config.unknown(
            "syntax",
            &written.syntax,
            LANGUAGES.iter().map(|it| it.name),
        ));
    }
    let Some(parameters) = program::trace::parameters_of(snapshot, declared) else {
        let message = format!(
            "`{}` names no function: check the file, and the name in it",
            written.function.get_ref()
        );
        problems.push(config.problem(&written.function, message));
        return problems;
    };
    let in_template = written
        .template
        .get_ref()
        .split(['{', '}'])
        .skip(1)
        .step_by(2)
        .map(|name| (name, &written.template));
    for (name, at) in in_template.chain(written.values.iter().map(|it| (&**it.get_ref(), it))) {
        if parameters.iter().all(|it| it != name) {
            let advice = Advice::one_of(
                name,
                inside_quotes(&config.source, at.span()),
                parameters.iter().map(String::as_str),
            );
            problems.push(
                config
                    .problem(at, format!("`{}` has no parameter `{name}`", declared.name))
                    .advised(advice),
            );
        }
    }
    if problems.is_empty() && !has_template(snapshot, &declared.template) {
        let message =
            format!("no file matches `{}`, so this renderer has no template", written.template);
        problems.push(config.problem(&written.template, message).with_severity(Severity::Warning));
    }
    problems
}

/// Whether some arguments would make `template` the path of a file.
fn has_template(snapshot: &Snapshot, template: &str) -> bool {
    let Some((start, _)) = template.split_once('{') else {
        return snapshot.has_file(template.as_ref());
    };
    let folder = Path::new(start.rsplit_once(std::path::is_separator).map_or(start, |it| it.0));
    let end = template.rsplit('}').next().unwrap_or_default();
    [Ignored::Skip, Ignored::Keep].into_iter().any(|ignored| {
        let files = snapshot.files_below(folder, ignored);
        let mut paths = files.iter().map(|it| it.to_string_lossy());
        paths.any(|path| path.starts_with(start) && path.ends_with(end))
    })
}
