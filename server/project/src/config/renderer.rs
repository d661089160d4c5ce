//! One `[[renderers]]` entry: a function of the program that tracing cannot follow.

use schemars::JsonSchema;
use serde::Deserialize;

use super::{Config, Text};

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a `[[renderers]]` table")]
pub struct WrittenRenderer {
    /// The function, as `path#name` or `path#Class.method`.
    pub function: Text,
    /// The path of the template, in which `{name}` stands for the argument of that parameter.
    pub template: Text,
    /// The parameter that carries the values.
    pub values: Option<Text>,
    /// The template language.
    pub syntax: Text,
}

pub struct Renderer {
    pub written: WrittenRenderer,
    pub declared: program::trace::Renderer,
}

impl Renderer {
    /// Adds each mistake that shows in the config itself to its problems.
    pub(super) fn read(config: &mut Config, written: WrittenRenderer) -> Option<Renderer> {
        let Some((file, name)) = written.function.get_ref().rsplit_once('#') else {
            let message =
                "`function` takes a file and a name, such as `app/prompts.py#load_prompt`";
            config.problems.push(config.problem(&written.function, message));
            return None;
        };
        let declared = program::trace::Renderer {
            file: config.resolve(file),
            name: name.to_owned(),
            template: config.resolve(written.template.get_ref()).to_string_lossy().into_owned(),
            values: written.values.as_ref().map(|it| it.get_ref().clone()),
            syntax: written.syntax.get_ref().clone(),
        };
        Some(Renderer { written, declared })
    }
}
