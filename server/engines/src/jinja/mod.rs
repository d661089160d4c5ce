//! Jinja, as Jinja2 3.1 runs it.

mod ast;
mod blocks;
mod comments;
mod lower;
mod render;
mod resolve;

use std::sync::Arc;

use template::notation::{BlockForm, Notation};
use template::parse::Grammar;
use template::symbol::Symbol;

pub use self::ast::Tree;
use base::source::Source;
use template::checker::Checker;
use template::comments::Comments;
use template::options::{Declared, EngineOption};
use template::output::{RenderError, Rendered};
use template::parse::{Depth, Parsed, Tags, Template};
use template::syntax::{Job, Language, Syntax};

const TRIM_BLOCKS: EngineOption = EngineOption::switch("trim-blocks");
const LSTRIP_BLOCKS: EngineOption = EngineOption::switch("lstrip-blocks");
const KEEP_TRAILING_NEWLINE: EngineOption = EngineOption::switch("keep-trailing-newline");
const DO: EngineOption = EngineOption::switch("do");
const LOOP_CONTROLS: EngineOption = EngineOption::switch("loop-controls");

pub(super) const LANGUAGE: Language = Language {
    name: "jinja",
    options: &[
        TRIM_BLOCKS,
        LSTRIP_BLOCKS,
        KEEP_TRAILING_NEWLINE,
        EngineOption::STRICT,
        EngineOption::ESCAPE,
        DO,
        LOOP_CONTROLS,
    ],
    engine: |settings| {
        let is_on = |option| settings.options.is_on(option);
        let options = Options {
            trim_blocks: is_on(TRIM_BLOCKS),
            lstrip_blocks: is_on(LSTRIP_BLOCKS),
            keep_trailing_newline: is_on(KEEP_TRAILING_NEWLINE),
            strict: is_on(EngineOption::STRICT),
            escape: is_on(EngineOption::ESCAPE),
            do_tag: is_on(DO),
            loop_controls: is_on(LOOP_CONTROLS),
        };
        Arc::new(Jinja { options, declared: settings.declared() })
    },
};

#[derive(Default)]
pub struct Jinja {
    options: Options,
    /// The filters, tests, globals and tags that the user's program adds.
    declared: Declared,
}

/// How the program sets up its `Environment`.
#[derive(Clone, Copy, Default)]
struct Options {
    trim_blocks: bool,
    lstrip_blocks: bool,
    keep_trailing_newline: bool,
    /// `StrictUndefined`
    strict: bool,
    /// `autoescape`
    escape: bool,
    /// The extension `jinja2.ext.do`.
    do_tag: bool,
    /// The extension `jinja2.ext.loopcontrols`.
    loop_controls: bool,
}

impl Grammar for Jinja {
    fn grammar(&self) -> Option<tree_sitter::Language> {
        Some(prompt_lsp_grammar::JINJA.into())
    }

    /// Jinja2 cuts a tag into tokens by rules that the grammar does not follow in full.
    fn depth(&self) -> Depth {
        Depth::Tags
    }

    fn lower(&self, source: &Arc<Source>, tags: Option<&Tags>) -> Parsed {
        lower::lower(self, source, tags)
    }
}

impl Notation for Jinja {
    fn partial_call(&self, name: &str) -> Option<String> {
        Some(format!(r#"{{% include "{name}" %}}"#))
    }

    fn block_opened_by(&self, symbol: &Symbol, opener: &str) -> Option<BlockForm> {
        blocks::opened_by(symbol, opener)
    }

    fn comments(&self) -> Option<&'static dyn Comments> {
        Some(comments::JinjaComments::with(self.options))
    }

    fn escaped_opener(&self) -> Option<(&'static str, &'static str)> {
        Some(("{{", "{{ '{{' }}"))
    }

    fn placeholder(&self, path: &[&str]) -> String {
        ["{{ ", &path.join("."), " }}"].concat()
    }
}

impl Syntax for Jinja {
    fn resolve(&self, template: &Template, checker: &mut Checker<'_>) {
        resolve::resolve(self, template, checker);
    }

    fn may_compute_calls(&self, text: &str) -> bool {
        text.split("{%").skip(1).any(resolve::may_compute_file)
    }

    fn calls_files_by_path(&self) -> bool {
        true
    }

    fn leaves_no_region(&self, tag: &str) -> bool {
        let word = tag.split(|c: char| !c.is_alphanumeric()).find(|word| !word.is_empty());
        let words = ["break", "continue", "do", "extends", "from", "import", "macro", "raw", "set"];
        tag.starts_with("{%") && word.is_some_and(|word| words.contains(&word))
    }

    fn can_focus(&self) -> bool {
        true
    }

    fn render(&self, template: &Template, job: &Job<'_>) -> Result<Rendered, RenderError> {
        render::render(self, template, job)
    }
}
