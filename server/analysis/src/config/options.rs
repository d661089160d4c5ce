//! The `options` of an entry. Each engine declares its own.

use std::collections::BTreeMap;

use toml::Value;

use super::{Config, Spanned, Text};

#[derive(Clone, Copy)]
pub(crate) struct EngineOption {
    pub(crate) name: &'static str,
    /// The words that it takes, the default first. With none it is a switch, off by default.
    pub(crate) choices: &'static [&'static str],
}

/// Values that were found to fit their declarations.
#[derive(Default)]
pub(crate) struct Options(BTreeMap<&'static str, Value>);

impl EngineOption {
    pub(crate) const STRICT: EngineOption = EngineOption::switch("strict");
    pub(crate) const ESCAPE: EngineOption = EngineOption::switch("escape");
    /// Every engine takes this one.
    pub(crate) const PARTIAL_EXTENSION: EngineOption = EngineOption::switch("partial-extension");

    pub(crate) const fn switch(name: &'static str) -> EngineOption {
        EngineOption { name, choices: &[] }
    }

    fn accepts(&self, value: &Value) -> bool {
        match value {
            Value::Boolean(_) => self.choices.is_empty(),
            Value::String(word) => self.choices.contains(&word.as_str()),
            _ => false,
        }
    }

    fn expected(&self) -> String {
        if self.choices.is_empty() {
            return "`true` or `false`".to_owned();
        }
        let quoted: Vec<String> = self.choices.iter().map(|word| format!("`\"{word}\"`")).collect();
        format!("one of {}", quoted.join(", "))
    }
}

impl Options {
    pub(super) fn read(
        config: &mut Config,
        written: &BTreeMap<Text, Spanned<Value>>,
        declared: &'static [EngineOption],
    ) -> Options {
        let declared = declared.iter().chain([&EngineOption::PARTIAL_EXTENSION]);
        let mut options = Options::default();
        for (name, value) in written {
            match declared.clone().find(|option| option.name == name.get_ref()) {
                Some(option) if option.accepts(value.get_ref()) => {
                    options.0.insert(option.name, value.get_ref().clone());
                }
                Some(option) => {
                    let message = format!("`{}` takes {}", option.name, option.expected());
                    config.problems.push(config.problem(value, message));
                }
                None => config.report_unknown("option", name, declared.clone().map(|it| it.name)),
            }
        }
        options
    }

    pub(crate) fn choice(&self, option: EngineOption) -> &'static str {
        let chosen = self.0.get(option.name).and_then(Value::as_str);
        option.choices.iter().find(|word| chosen.is_none_or(|it| it == **word)).unwrap_or(&"")
    }

    pub(crate) fn is_on(&self, option: EngineOption) -> bool {
        self.0.get(option.name).and_then(Value::as_bool).unwrap_or(false)
    }
}
