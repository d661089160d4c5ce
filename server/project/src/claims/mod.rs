//! Decides which files hold templates, and binds each: by the nearest config first, and then by asking each host.

mod coverage;
mod engine;
mod entry;
#[cfg(test)]
mod json_schema;
mod program_context;
mod samples;
mod unclaimed;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use base::paths;
use base::source::TemplateId;
use db::{Ignored, Snapshot};
use template::checker::Role;
use template::options::Settings;

pub use self::engine::{Engine, config_problems};
pub use self::entry::entry_binding;
pub use self::unclaimed::why_unclaimed;
use crate::binding::{Binding, Companion, Container, Host};
use crate::config::{CONFIG_NAME, Config, config_for, config_in};
use crate::hosts::HOSTS;

/// The paths that a check of `folder` has something to say about, sorted.
pub fn discover(snapshot: &Snapshot, folder: &Path) -> Vec<PathBuf> {
    let mut found = Vec::clone(&snapshot.files_where(folder, Ignored::Skip, |snapshot, path| {
        path.ends_with(CONFIG_NAME) || is_claimed(snapshot, path)
    }));
    let configs = found.iter().filter(|path| path.ends_with(CONFIG_NAME));
    let mut configs: Vec<Arc<Config>> = configs.filter_map(|it| config_for(snapshot, it)).collect();
    // A mistake in the config above may hide the templates here, and must not pass for a clean folder.
    if let Some(config) = config_in(snapshot, folder)
        .filter(|config| *config.root != *folder || configs.iter().all(|it| it.root != config.root))
    {
        if !config_problems(snapshot, &config).is_empty() || !config.gaps(snapshot).is_empty() {
            found.push(config.source.path().to_owned());
        }
        configs.push(config);
    }
    let named = configs.iter().flat_map(|config| config.named_files(snapshot));
    found.extend(named.filter(|path| path.starts_with(folder) && is_claimed(snapshot, path)));
    found.extend(snapshot.unlistable_below(folder, Ignored::Skip).into_iter().map(|it| it.folder));
    found.sort_by(|a, b| paths::order(a, b));
    found.dedup();
    found
}

/// Whether the file is a template, or a host's file about its templates.
pub fn is_claimed(snapshot: &Snapshot, path: &Path) -> bool {
    is_template(snapshot, path) || read_companion(snapshot, path).is_some()
}

/// Whether the whole file is a template.
pub fn is_template(snapshot: &Snapshot, path: &Path) -> bool {
    claiming_entry(snapshot, path).is_some() || claiming_host(snapshot, &path.into()).is_some()
}

/// The file itself if it is a template, and else the templates that have a key in it.
pub fn templates_in(snapshot: &Snapshot, path: &Path) -> Vec<TemplateId> {
    if is_template(snapshot, path) {
        return vec![path.into()];
    }
    let named = read_companion(snapshot, path).unwrap_or_default().templates;
    named.into_iter().filter(|template| *template.file == *path).collect()
}

pub fn read_companion(snapshot: &Snapshot, path: &Path) -> Option<Companion> {
    hosts_for(path).iter().find_map(|host| host.companion(snapshot, path))
}

/// The host that reads `path` as a companion.
pub fn companion_host(snapshot: &Snapshot, path: &Path) -> Option<&'static dyn Host> {
    hosts_for(path).iter().copied().find(|host| host.companion(snapshot, path).is_some())
}

/// The companion that is about `template` alone.
pub fn companion_of(snapshot: &Snapshot, template: &TemplateId) -> Option<PathBuf> {
    HOSTS.iter().find_map(|host| host.companion_of(snapshot, template.as_file()?))
}

/// Every way in which the template is rendered. They lack what its own front matter adds, so that
/// the file need not be parsed.
pub fn bindings_of(snapshot: &Snapshot, template: &TemplateId) -> Arc<Vec<Arc<Binding>>> {
    snapshot.remember(template, |snapshot, template| {
        bind(snapshot, template).into_iter().map(Arc::new).collect()
    })
}

/// The first of [`bindings_of`], with what the front matter adds. Previews use this one.
pub fn binding_of(snapshot: &Snapshot, template: &TemplateId) -> Option<Arc<Binding>> {
    let binding = bindings_of(snapshot, template).first()?.clone();
    let has_front_matter = matches!(binding.container, Container::FrontMatter(_));
    Some(match has_front_matter.then(|| binding.parse(snapshot)) {
        Some(Ok(parsed)) => binding.with_front_matter(&parsed),
        _ => binding,
    })
}

fn bind(snapshot: &Snapshot, template: &TemplateId) -> Option<Binding> {
    let path = &*template.file;
    let mut binding = match template.as_file().and_then(|path| claiming_entry(snapshot, path)) {
        Some((config, index, role)) => {
            let mut binding = Option::clone(&entry_binding(snapshot, &config, index))?;
            let is_callable = binding.partials.fall_back_beside(path) || config.is_partial(path);
            Binding {
                role,
                callers_below: is_callable.then(|| Arc::clone(&config.root)),
                ..binding
            }
        }
        None => {
            let engine = Engine::Host(claiming_host(snapshot, template)?);
            let levels = config_for(snapshot, path).map(|it| it.levels.clone()).unwrap_or_default();
            Binding { levels, ..engine.start(snapshot, Settings::default()) }
        }
    };
    binding.template = template.clone();
    if let Some(host) = binding.host {
        host.adapt(snapshot, &mut binding);
    }
    Some(binding)
}

/// The nearest config, the index of its entry that claims `path`, and what that makes of the file.
fn claiming_entry(snapshot: &Snapshot, path: &Path) -> Option<(Arc<Config>, usize, Role)> {
    let config = config_for(snapshot, path)?;
    let (index, role) = config.entry_for(path)?;
    let is_reserved = HOSTS.iter().any(|host| host.reserves(path));
    (!is_reserved && Engine::of(&config.entries[index]).is_some()).then_some((config, index, role))
}

fn claiming_host(snapshot: &Snapshot, template: &TemplateId) -> Option<&'static dyn Host> {
    hosts_for(&template.file).iter().copied().find(|host| host.claims(snapshot, template))
}

/// The hosts that may be asked whether `path` is theirs.
fn hosts_for(path: &Path) -> &'static [&'static dyn Host] {
    if paths::is_claimable(path) { HOSTS } else { &[] }
}
