//! Turns the names in a config entry into an engine and its options.

use std::collections::BTreeSet;
use std::sync::Arc;

use base::finding::Finding;
use db::Snapshot;
use engines::LANGUAGES;
use template::options::{EngineOption, OptionValue, Options, Settings};
use template::syntax::Language;
use toml::Value;

use super::implied;
use crate::binding::{Binding, Host};
use crate::config::file::OptionTable;
use crate::config::{Config, Defaults, EngineName, Entry, Spanned, Text, config_in};
use crate::hosts::HOSTS;

#[derive(Clone, Copy)]
pub enum Engine {
    Language(&'static Language),
    Host(&'static dyn Host),
}

/// The mistakes in a config's own text, and in what that says about the program.
pub fn config_problems(snapshot: &Snapshot, config: &Config) -> Arc<Vec<Finding>> {
    snapshot.remember(config.root.as_os_str(), |snapshot, root| {
        let Some(config) = config_in(snapshot, root.as_ref()) else { return Vec::new() };
        let mut problems = config.problems.clone();
        let Defaults { syntax, host, options, .. } = &config.defaults;
        problems
            .extend(EngineName::of(syntax, host).and_then(|it| Engine::chosen(&config, &it).err()));
        problems.extend(option_problems(&config, options, &Vec::from_iter(Engine::all())));
        for (index, entry) in config.entries.iter().enumerate() {
            let engines = match entry.engine.as_ref().map(|it| Engine::chosen(&config, it)) {
                Some(Ok(engine)) => vec![engine],
                Some(Err(problem)) => {
                    problems.push(problem);
                    continue;
                }
                None => {
                    problems.extend(implied::problem(snapshot, &config, index));
                    let implied = implied::engines(snapshot, &config, index);
                    if implied.is_empty() { Engine::all().collect() } else { implied }
                }
            };
            problems.extend(option_problems(&config, &entry.written.options, &engines));
        }
        for renderer in &config.renderers {
            problems.extend(super::renderers::problems(snapshot, &config, renderer));
        }
        problems
    })
}

impl Engine {
    /// The engine that the entry itself names.
    pub fn of(entry: &Entry) -> Option<Engine> {
        Engine::written_as(entry.engine.as_ref()?)
    }

    fn chosen(config: &Config, written: &EngineName) -> Result<Engine, Finding> {
        Engine::written_as(written).ok_or_else(|| unknown_engine(config, written))
    }

    pub fn name(self) -> &'static str {
        match self {
            Engine::Language(language) => language.name,
            Engine::Host(host) => host.name(),
        }
    }

    /// What the config says about this engine, in `[defaults]` and then in `entry`. An option that
    /// does not fit the engine is left out.
    pub(super) fn settings(self, config: &Config, entry: Option<&Entry>) -> Settings {
        let mut options = Options::default();
        for (name, written) in stated_options(config, entry) {
            if let Some((option, value)) =
                self.option(name).and_then(|it| Some((it, value_for(it, written)?)))
            {
                options.set(option, value);
            }
        }
        let helpers = entry.map_or(&config.defaults.helpers, |it| &it.written.helpers).with_kinds();
        Settings { options, helpers, ..Settings::default() }
    }

    fn option(self, name: &Text) -> Option<EngineOption> {
        self.options_in_config().find(|it| it.name == name.get_ref())
    }

    fn options_in_config(self) -> impl Iterator<Item = EngineOption> + Clone {
        self.options().iter().copied().chain([EngineOption::PARTIAL_EXTENSION])
    }

    pub fn options(self) -> &'static [EngineOption] {
        match self {
            Engine::Language(language) => language.options,
            Engine::Host(host) => host.options(),
        }
    }

    /// A binding with this engine and nothing else. Equal settings share one engine, and so its parses.
    pub(super) fn start(self, snapshot: &Snapshot, settings: Settings) -> Binding {
        Binding::clone(&snapshot.remember(&(self.name(), settings), |_, (name, settings)| {
            let binding = match Engine::named(name).expect("the name is that of an engine") {
                Engine::Language(language) => Binding::new((language.engine)(settings)),
                Engine::Host(host) => Binding { host: Some(host), ..host.start(settings) },
            };
            Binding { engine: name, settings: Arc::new(settings.clone()), ..binding }
        }))
    }

    fn all() -> impl Iterator<Item = Engine> + Clone {
        LANGUAGES.iter().map(Engine::Language).chain(HOSTS.iter().copied().map(Engine::Host))
    }

    /// A config cannot choose the engine that programs make of `replace`, since only calls tell its steps.
    pub(crate) fn named(name: &str) -> Option<Engine> {
        let home_made = Engine::Language(&engines::replace::LANGUAGE);
        Engine::all().chain([home_made]).find(|engine| engine.name() == name)
    }

    fn written_as(written: &EngineName) -> Option<Engine> {
        Engine::all().find(|it| it.name() == written.name().get_ref() && it.key() == written.key())
    }

    /// The config key that chooses it.
    fn key(self) -> &'static str {
        match self {
            Engine::Language(_) => "syntax",
            Engine::Host(_) => "host",
        }
    }
}

/// The options of `[defaults]`, and then those of `entry`.
pub(super) fn stated_options<'c>(
    config: &'c Config,
    entry: Option<&'c Entry>,
) -> impl Iterator<Item = (&'c Text, &'c Spanned<Value>)> {
    config.defaults.options.iter().chain(entry.into_iter().flat_map(|it| &it.written.options))
}

/// Reports the options that fit none of `engines`.
fn option_problems(config: &Config, options: &OptionTable, engines: &[Engine]) -> Vec<Finding> {
    let problem = |(name, written): (&Text, &Spanned<Value>)| {
        let mut declared = engines.iter().filter_map(|it| it.option(name));
        let Some(first) = declared.clone().next() else {
            let known = engines.iter().flat_map(|it| it.options_in_config()).map(|it| it.name);
            let mut seen = BTreeSet::new();
            let known = Vec::from_iter(known.filter(|name| seen.insert(*name)));
            return Some(config.unknown("option", name, known.into_iter()));
        };
        let message = format!("`{}` takes {}", first.name, first.expected());
        declared
            .all(|it| value_for(it, written).is_none())
            .then(|| config.problem(written, message))
    };
    options.iter().filter_map(problem).collect()
}

fn value_for(option: EngineOption, written: &Spanned<Value>) -> Option<OptionValue> {
    let value = match written.get_ref() {
        Value::Boolean(is_on) => OptionValue::Switch(*is_on),
        Value::String(word) => OptionValue::Word(word.clone()),
        _ => return None,
    };
    option.accepts(&value).then_some(value)
}

fn unknown_engine(config: &Config, written: &EngineName) -> Finding {
    let (key, name) = (written.key(), written.name());
    match Engine::all().find(|it| it.name() == name.get_ref()) {
        Some(other) => config
            .problem(name, format!("`{name}` is no {key}; write `{} = \"{name}\"`", other.key())),
        None => {
            config.unknown(key, name, Engine::all().filter(|it| it.key() == key).map(Engine::name))
        }
    }
}
