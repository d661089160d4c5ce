//! What a program can tell its engine. Each engine declares its own options.

use std::collections::BTreeMap;

/// How a program sets up its engine.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Settings {
    pub options: Options,
    /// The helpers, functions or filters that it registers.
    pub helpers: Vec<String>,
}

#[derive(Clone, Copy)]
pub struct EngineOption {
    pub name: &'static str,
    /// The words that it takes, the default first. With none it is a switch, off by default.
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

    pub fn is_on(&self, option: EngineOption) -> bool {
        self.0.get(option.name) == Some(&OptionValue::Switch(true))
    }
}
