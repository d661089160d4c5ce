//! Turns the names in a config entry into an engine and its options.

use std::sync::Arc;

use base::finding::Finding;
use db::Snapshot;
use engines::LANGUAGES;
use template::options::{EngineOption, OptionValue, Options, Settings};
use template::syntax::Language;
use toml::Value;

use crate::binding::{Binding, Host};
use crate::config::{Config, EngineName, Entry, config_in};
use crate::hosts::HOSTS;

#[derive(Clone, Copy)]
pub enum Engine {
    Language(&'static Language),
    Host(&'static dyn Host),
}

/// All the mistakes in a config's own text.
pub fn config_problems(snapshot: &Snapshot, config: &Config) -> Arc<Vec<Finding>> {
    snapshot.remember(config.root.as_os_str(), |snapshot, root| {
        let Some(config) = config_in(snapshot, root.as_ref()) else { return Vec::new() };
        let mut problems = config.problems.clone();
        for entry in &config.entries {
            match Engine::of(entry) {
                Some(engine) => problems.extend(engine.read_options(&config, entry).1),
                None => problems.push(unknown_engine(&config, &entry.engine)),
            }
        }
        for renderer in &config.renderers {
            problems.extend(super::renderers::problems(snapshot, &config, renderer));
        }
        problems
    })
}

impl Engine {
    pub fn of(entry: &Entry) -> Option<Engine> {
        Engine::named(entry.engine.name().get_ref()).filter(|it| it.key() == entry.engine.key())
    }

    pub fn name(self) -> &'static str {
        match self {
            Engine::Language(language) => language.name,
            Engine::Host(host) => host.name(),
        }
    }

    /// The options of an entry that fit their declarations, and the mistakes in the others.
    pub fn read_options(self, config: &Config, entry: &Entry) -> (Options, Vec<Finding>) {
        let declared = self.options().iter().chain([&EngineOption::PARTIAL_EXTENSION]);
        let (mut options, mut problems) = (Options::default(), Vec::new());
        for (name, written) in &entry.written.options {
            let Some(option) = declared.clone().find(|it| it.name == name.get_ref()) else {
                problems.push(config.unknown("option", name, declared.clone().map(|it| it.name)));
                continue;
            };
            let value = match written.get_ref() {
                Value::Boolean(is_on) => Some(OptionValue::Switch(*is_on)),
                Value::String(word) => Some(OptionValue::Word(word.clone())),
                _ => None,
            };
            match value.filter(|value| option.accepts(value)) {
                Some(value) => options.set(*option, value),
                None => {
                    let message = format!("`{}` takes {}", option.name, option.expected());
                    problems.push(config.problem(written, message));
                }
            }
        }
        (options, problems)
    }

    /// A host sets the options of its engine itself.
    pub fn options(self) -> &'static [EngineOption] {
        match self {
            Engine::Language(language) => language.options,
            Engine::Host(_) => &[],
        }
    }

    /// A binding with this engine and nothing else. Equal settings share one engine, and so its parses.
    pub(super) fn start(self, snapshot: &Snapshot, settings: Settings) -> Binding {
        Binding::clone(&snapshot.remember(&(self.name(), settings), |_, (name, settings)| {
            let binding = match Engine::named(name).expect("the name is that of an engine") {
                Engine::Language(language) => Binding::new((language.engine)(settings)),
                Engine::Host(host) => Binding { host: Some(host), ..host.start(settings) },
            };
            Binding { engine: name, ..binding }
        }))
    }

    fn all() -> impl Iterator<Item = Engine> + Clone {
        LANGUAGES.iter().map(Engine::Language).chain(HOSTS.iter().copied().map(Engine::Host))
    }

    pub(super) fn named(name: &str) -> Option<Engine> {
        Engine::all().find(|engine| engine.name() == name)
    }

    /// The config key that chooses it.
    fn key(self) -> &'static str {
        match self {
            Engine::Language(_) => "syntax",
            Engine::Host(_) => "host",
        }
    }
}

fn unknown_engine(config: &Config, written: &EngineName) -> Finding {
    let (key, name) = (written.key(), written.name());
    match Engine::named(name.get_ref()) {
        Some(other) => config
            .problem(name, format!("`{name}` is no {key}; write `{} = \"{name}\"`", other.key())),
        None => {
            config.unknown(key, name, Engine::all().filter(|it| it.key() == key).map(Engine::name))
        }
    }
}
