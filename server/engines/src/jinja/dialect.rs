//! The engines that read Jinja's tags, and the options of each.

use std::sync::Arc;

use template::options::{Declared, EngineOption, Settings};
use template::syntax::{Language, Syntax};

use super::Jinja;

const TRIM_BLOCKS: EngineOption = EngineOption::switch("trim-blocks");
const LSTRIP_BLOCKS: EngineOption = EngineOption::switch("lstrip-blocks");
const KEEP_TRAILING_NEWLINE: EngineOption = EngineOption::switch("keep-trailing-newline");
const DO: EngineOption = EngineOption::switch("do");
const LOOP_CONTROLS: EngineOption = EngineOption::switch("loop-controls");
const SEMI_STRICT: EngineOption = EngineOption::switch("semi-strict");
const CHAINABLE: EngineOption = EngineOption::switch("chainable");
const PYTHON_METHODS: EngineOption = EngineOption::switch("python-methods");
const STRICT: EngineOption = EngineOption::STRICT;
const ESCAPE: EngineOption = EngineOption::ESCAPE;

pub(crate) const JINJA2: Language = Language {
    name: "jinja",
    options: &[
        TRIM_BLOCKS,
        LSTRIP_BLOCKS,
        KEEP_TRAILING_NEWLINE,
        STRICT,
        ESCAPE,
        DO,
        LOOP_CONTROLS,
    ],
    engine: |settings| engine(Dialect::Jinja2, Options::read(settings), settings),
};

pub(crate) const MINIJINJA: Language = Language {
    name: "minijinja",
    options: &[
        TRIM_BLOCKS,
        LSTRIP_BLOCKS,
        KEEP_TRAILING_NEWLINE,
        STRICT,
        SEMI_STRICT,
        CHAINABLE,
        ESCAPE,
        PYTHON_METHODS,
    ],
    engine: |settings| {
        let options = Options { do_tag: true, loop_controls: true, ..Options::read(settings) };
        engine(Dialect::MiniJinja, options, settings)
    },
};

pub(crate) const NUNJUCKS: Language = Language {
    name: "nunjucks",
    options: &[TRIM_BLOCKS, LSTRIP_BLOCKS, STRICT, ESCAPE],
    engine: |settings| {
        let escape = !settings.options.is_off(ESCAPE);
        let options = Options { escape, keep_trailing_newline: true, ..Options::read(settings) };
        engine(Dialect::Nunjucks, options, settings)
    },
};

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Dialect {
    #[default]
    Jinja2,
    /// Jinja2, as Hugging Face's transformers sets it up for the chat templates of models.
    Transformers,
    MiniJinja,
    Nunjucks,
}

/// How the program sets up its `Environment`.
#[derive(Clone, Copy, Default)]
pub(super) struct Options {
    pub(super) trim_blocks: bool,
    pub(super) lstrip_blocks: bool,
    pub(super) keep_trailing_newline: bool,
    /// `StrictUndefined`, or `throwOnUndefined` in Nunjucks.
    pub(super) strict: bool,
    /// As `strict`, but a condition may test an undefined value.
    pub(super) semi_strict: bool,
    /// A field of an undefined value is undefined too.
    pub(super) chainable: bool,
    /// `autoescape`
    pub(super) escape: bool,
    /// The extension `jinja2.ext.do`.
    pub(super) do_tag: bool,
    /// The extension `jinja2.ext.loopcontrols`.
    pub(super) loop_controls: bool,
    /// minijinja is given the methods of Python's texts, lists and dicts.
    pub(super) python_methods: bool,
}

impl Options {
    fn read(settings: &Settings) -> Options {
        let is_on = |option| settings.options.is_on(option);
        Options {
            trim_blocks: is_on(TRIM_BLOCKS),
            lstrip_blocks: is_on(LSTRIP_BLOCKS),
            keep_trailing_newline: is_on(KEEP_TRAILING_NEWLINE),
            strict: is_on(STRICT),
            semi_strict: is_on(SEMI_STRICT),
            chainable: is_on(CHAINABLE),
            escape: is_on(ESCAPE),
            do_tag: is_on(DO),
            loop_controls: is_on(LOOP_CONTROLS),
            python_methods: is_on(PYTHON_METHODS),
        }
    }
}

fn engine(dialect: Dialect, options: Options, settings: &Settings) -> Arc<dyn Syntax> {
    Arc::new(Jinja { dialect, options, declared: settings.declared() })
}

impl Jinja {
    pub fn of_transformers(declared: Declared) -> Jinja {
        let options = Options {
            trim_blocks: true,
            lstrip_blocks: true,
            loop_controls: true,
            ..Options::default()
        };
        Jinja { dialect: Dialect::Transformers, options, declared }
    }

    pub fn nunjucks_without_escaping(declared: Declared) -> Jinja {
        let options = Options { keep_trailing_newline: true, ..Options::default() };
        Jinja { dialect: Dialect::Nunjucks, options, declared }
    }

    pub(super) fn is_python(&self) -> bool {
        matches!(self.dialect, Dialect::Jinja2 | Dialect::Transformers)
    }

    pub(super) fn is_nunjucks(&self) -> bool {
        self.dialect == Dialect::Nunjucks
    }

    /// Whether it has a tag of this name whose meaning we do not follow.
    pub(super) fn has_opaque_tag(&self, word: &str) -> bool {
        let is_of_nunjucks = matches!(
            word,
            "asyncAll" | "asyncEach" | "case" | "default" | "endall" | "endeach" | "switch"
        );
        self.declared.has(word) || self.is_nunjucks() && is_of_nunjucks
    }

    /// Whether it lacks this tag of Jinja2.
    pub(super) fn lacks_tag(&self, word: &str) -> bool {
        let opener = word.strip_prefix("end").unwrap_or(word);
        self.is_nunjucks()
            && matches!(opener, "autoescape" | "break" | "continue" | "do" | "print" | "with")
    }
}

impl Dialect {
    pub(super) fn name(self) -> &'static str {
        match self {
            Dialect::Jinja2 | Dialect::Transformers => "Jinja",
            Dialect::MiniJinja => "minijinja",
            Dialect::Nunjucks => "Nunjucks",
        }
    }
}

/// Whether this method of a list or a dict is one that an immutable sandbox refuses.
pub(super) fn changes_its_owner(method: &str) -> bool {
    [
        "append",
        "clear",
        "extend",
        "insert",
        "pop",
        "popitem",
        "remove",
        "reverse",
        "setdefault",
        "sort",
        "update",
    ]
    .contains(&method)
}
