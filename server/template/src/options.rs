//! What a program can tell its engine. Each engine declares its own options.

use std::collections::BTreeMap;

/// How a program sets up its engine.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Settings {
    pub options: Options,
    /// The helpers, functions or filters that it registers.
    pub helpers: Vec<Helper>,
    /// It also registers some whose names we cannot tell.
    pub has_unknown_helpers: bool,
    /// The steps of an engine that it has made itself, in the order in which they run.
    pub replacements: Vec<Replacement>,
}

/// One call of `replace`, or one substitution by a regular expression.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Replacement {
    pub open: String,
    /// With none it takes any name, and looks that up in the data.
    pub name: Option<String>,
    pub close: String,
    /// White space may stand around the name.
    pub allows_spaces: bool,
    /// A name may have dots, and is then a path.
    pub allows_paths: bool,
    pub is_first_only: bool,
    /// It fails on a name that the data lacks.
    pub is_strict: bool,
    pub insertion: Insertion,
}

/// How a [`Replacement`] turns a value into text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Insertion {
    /// The program makes a string of the value first.
    #[default]
    Text,
    /// As JavaScript's `String` does.
    JavaScript,
    /// The same, after which `$&` and its like in the value are expanded.
    JavaScriptPatterns,
}

/// A helper, function or filter that the user's program registers.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Helper {
    pub name: String,
    pub kind: HelperKind,
}

/// What a helper does with its block. Only Handlebars has such blocks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum HelperKind {
    /// It may run the block with any context.
    #[default]
    Unknown,
    /// It gives a value, and runs no block.
    Value,
    /// It runs the block or its `else`, and keeps the context.
    If,
    /// It runs the block for each item of its first argument.
    Each,
    /// It runs the block with its first argument as the context.
    With,
}

/// The helpers of the user's program, as an engine asks about them. We cannot run any of them.
#[derive(Clone, Default)]
pub struct Declared {
    helpers: Vec<Helper>,
    /// A name that is called and that the engine lacks is taken to be one of them.
    pub is_open: bool,
}

#[derive(Clone, Copy)]
pub struct EngineOption {
    pub name: &'static str,
    /// The words that it takes, the default first. With none it is a switch.
    pub choices: &'static [&'static str],
}

/// Values that were found to fit their declarations.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Options(BTreeMap<&'static str, OptionValue>);

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum OptionValue {
    Switch(bool),
    Word(String),
}

impl Settings {
    pub fn declared(&self) -> Declared {
        Declared { helpers: self.helpers.clone(), is_open: self.has_unknown_helpers }
    }
}

impl Declared {
    /// Helpers of which only the names are known.
    pub fn named(names: &[&str]) -> Declared {
        let helper = |&name: &&str| Helper { name: name.to_owned(), kind: HelperKind::Unknown };
        Declared { helpers: names.iter().map(helper).collect(), is_open: false }
    }

    /// Of two helpers with one name, the later replaces the earlier.
    pub fn kind_of(&self, name: &str) -> Option<HelperKind> {
        self.helpers.iter().rfind(|it| it.name == name).map(|it| it.kind)
    }

    pub fn has(&self, name: &str) -> bool {
        self.kind_of(name).is_some()
    }

    pub fn may_have(&self, name: &str) -> bool {
        self.is_open || self.has(name)
    }

    pub fn iter(&self) -> impl Iterator<Item = &Helper> + Clone {
        self.helpers.iter()
    }

    pub fn names(&self) -> impl Iterator<Item = &str> + Clone {
        self.iter().map(|it| it.name.as_str())
    }
}

impl EngineOption {
    pub const STRICT: EngineOption = EngineOption::switch("strict");
    pub const ESCAPE: EngineOption = EngineOption::switch("escape");
    /// Every engine takes this one.
    pub const PARTIAL_EXTENSION: EngineOption = EngineOption::switch("partial-extension");

    pub const fn switch(name: &'static str) -> EngineOption {
        EngineOption { name, choices: &[] }
    }

    pub fn accepts(&self, value: &OptionValue) -> bool {
        match value {
            OptionValue::Switch(_) => self.choices.is_empty(),
            OptionValue::Word(word) => self.choices.contains(&word.as_str()),
        }
    }

    /// The values that it takes, for a message.
    pub fn expected(&self) -> String {
        if self.choices.is_empty() {
            return "`true` or `false`".to_owned();
        }
        let quoted: Vec<String> = self.choices.iter().map(|word| format!("`\"{word}\"`")).collect();
        format!("one of {}", quoted.join(", "))
    }
}

impl Options {
    pub fn set(&mut self, option: EngineOption, value: OptionValue) {
        self.0.insert(option.name, value);
    }

    pub fn choice(&self, option: EngineOption) -> &str {
        match self.0.get(option.name) {
            Some(OptionValue::Word(word)) => word,
            _ => option.choices.first().unwrap_or(&""),
        }
    }

    /// For a switch that an engine has on unless told.
    pub fn is_off(&self, option: EngineOption) -> bool {
        self.0.get(option.name) == Some(&OptionValue::Switch(false))
    }

    pub fn is_on(&self, option: EngineOption) -> bool {
        self.0.get(option.name) == Some(&OptionValue::Switch(true))
    }
}
