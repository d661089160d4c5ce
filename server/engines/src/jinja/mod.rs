//! Jinja, as Jinja2 3.1 runs it, and its dialects minijinja and Nunjucks.

mod ast;
mod blocks;
mod comments;
mod dialect;
mod lower;
mod minijinja;
mod relative;
mod render;
mod resolve;

use std::sync::Arc;

use template::notation::{BlockForm, Notation};
use template::parse::Grammar;
use template::symbol::Symbol;

pub use self::ast::Tree;
use self::dialect::{Dialect, Options};
pub(crate) use self::dialect::{JINJA2, MINIJINJA, NUNJUCKS};
use base::source::Source;
use template::checker::Checker;
use template::comments::Comments;
use template::options::Declared;
use template::output::{RenderError, Rendered};
use template::parse::{Depth, Parsed, Tags, Template};
use template::syntax::{Job, Syntax};

#[derive(Default)]
pub struct Jinja {
    dialect: Dialect,
    options: Options,
    /// The filters, tests, globals and tags that the user's program adds.
    declared: Declared,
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
        match self.dialect {
            // Its options leave comments alone, so one would keep the indent of the next tag from being stripped.
            Dialect::Nunjucks if self.options.lstrip_blocks => None,
            Dialect::Nunjucks => Some(comments::JinjaComments::with(Options::default())),
            _ => Some(comments::JinjaComments::with(self.options)),
        }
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
        match self.dialect {
            Dialect::MiniJinja => minijinja::render(self, template, job),
            _ => render::render(self, template, job),
        }
    }
}
