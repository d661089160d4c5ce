//! Checks each `[[renderers]]` entry against the program, so that a typo in it cannot pass for a clean check.

use base::advice::Advice;
use base::finding::Finding;
use db::Snapshot;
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
    problems
}
