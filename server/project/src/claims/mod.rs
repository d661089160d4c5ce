//! Decides which files hold templates, and binds each: by the nearest config first, then by
//! asking each host, and last by the program's own calls.

mod coverage;
mod engine;
mod entry;
mod exclusions;
mod implied;
mod json_schema;
mod program_context;
mod renderers;
mod samples;
pub mod traced;
mod unclaimed;
pub(crate) mod values;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use base::data::Format;
use base::paths;
use base::source::TemplateId;
use db::{Ignored, Snapshot};
use template::checker::Role;
use template::options::Settings;

pub use self::engine::{Engine, config_problems};
use self::entry::entry_binding;
pub use self::entry::entry_problems;
pub use self::json_schema::config_schema;
pub use self::samples::sample_files;
pub use self::unclaimed::why_unclaimed;
use crate::binding::{Binding, Companion, Container, Host};
use crate::config::{CONFIG_NAME, Config, config_for, config_in};
use crate::hosts::HOSTS;

/// The paths that a check of `folder` has something to say about, sorted.
pub fn discover(snapshot: &Snapshot, folder: &Path) -> Vec<PathBuf> {
    // Otherwise every thread that asks about a file would start the same trace.
    traced::discovering(snapshot, &folder.join(CONFIG_NAME));
    let mut found = Vec::clone(&snapshot.files_where(folder, Ignored::Skip, |snapshot, path| {
        path.ends_with(CONFIG_NAME)
            || is_claimed(snapshot, path)
            || is_rendering_source(snapshot, path)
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
    found.retain(|path| {
        let config = config_for(snapshot, path);
        config.is_none_or(|it| !it.excludes(path) || it.source.path() == path)
    });
    found.sort_by(|a, b| paths::order(a, b));
    found.dedup();
    found
}

/// Whether the file is a template, a host's file about its templates, or data in which an entry
/// looks for some.
pub fn is_claimed(snapshot: &Snapshot, path: &Path) -> bool {
    is_template(snapshot, path)
        || read_companion(snapshot, path).is_some()
        || Format::of(path).is_some() && values::is_searched(snapshot, path)
}

/// Whether the whole file is a template.
pub fn is_template(snapshot: &Snapshot, path: &Path) -> bool {
    claiming_entry(snapshot, path).is_some()
        || claiming_host(snapshot, &path.into()).is_some()
        || traced::is_rendered(snapshot, &path.into())
        || !traced::callers_of(snapshot, path).is_empty()
}

/// The checked templates that the source or data file at `path` renders or holds.
pub fn templates_of_source(snapshot: &Snapshot, path: &Path) -> Vec<TemplateId> {
    let is_claimed_string = |it: &TemplateId| {
        values::entry_of(snapshot, it).is_some() || traced::is_rendered(snapshot, it)
    };
    let mut templates = traced::templates_of_source(snapshot, path);
    templates.retain(|it| {
        it.as_file().map_or_else(|| is_claimed_string(it), |it| is_template(snapshot, it))
    });
    templates.extend(values::claimed_in(snapshot, path).keys().cloned());
    templates.sort();
    templates.dedup();
    templates
}

/// Whether a check has something to say about the calls in the file at `path`.
pub fn is_rendering_source(snapshot: &Snapshot, path: &Path) -> bool {
    let has_faults = |it: Arc<traced::Traced>| {
        it.whole.missing.iter().any(|it| it.at.path() == path)
            || it.whole.faults.iter().any(|it| it.location.path() == path)
            || it.whole.skipped.iter().any(|it| it == path)
            || it.whole.data_files.unreadable.contains(path)
    };
    !templates_of_source(snapshot, path).is_empty()
        || traced::discovering(snapshot, path).is_some_and(has_faults)
}

/// The file itself if it is a template, and else the templates that have a key in it.
pub fn templates_in(snapshot: &Snapshot, path: &Path) -> Vec<TemplateId> {
    if is_template(snapshot, path) {
        return vec![path.into()];
    }
    let named = read_companion(snapshot, path).unwrap_or_default().templates;
    let named = named.into_iter().chain(templates_of_source(snapshot, path));
    named.filter(|template| *template.file == *path).collect()
}

pub fn read_companion(snapshot: &Snapshot, path: &Path) -> Option<Companion> {
    hosts_for(snapshot, path).iter().find_map(|host| host.companion(snapshot, path))
}

/// The host that reads `path` as a companion.
pub fn companion_host(snapshot: &Snapshot, path: &Path) -> Option<&'static dyn Host> {
    hosts_for(snapshot, path).iter().copied().find(|host| host.companion(snapshot, path).is_some())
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

fn bind(snapshot: &Snapshot, template: &TemplateId) -> Vec<Binding> {
    let config = config_for(snapshot, &template.file);
    if let Some(claim) = template.as_file().and_then(|path| claiming_entry(snapshot, path)) {
        bind_file(snapshot, template, claim).unwrap_or_default()
    } else if let Some((config, index)) = config.as_ref().zip(values::entry_of(snapshot, template))
    {
        bind_string(snapshot, template, config, index).unwrap_or_default()
    } else if let Some(host) = claiming_host(snapshot, template) {
        let levels = config.map(|it| it.levels.clone()).unwrap_or_default();
        let shared = Binding { levels, ..Engine::Host(host).start(snapshot, Settings::default()) };
        vec![adapted(snapshot, template, shared)]
    } else {
        traced::bind(snapshot, template)
    }
}

fn bind_file(
    snapshot: &Snapshot,
    template: &TemplateId,
    EntryClaim { config, index, role, engine }: EntryClaim,
) -> Option<Vec<Binding>> {
    let shared = Option::clone(&entry_binding(snapshot, &config, index, engine))?;
    let own = adapted(snapshot, template, Binding { role, ..shared });
    let mut bindings = traced::complete(snapshot, &config, &config.entries[index], own);
    for binding in &mut bindings {
        let is_callable = binding.partials.fall_back_beside(&template.file)
            || binding.calls.is_some()
            || config.is_partial(&template.file);
        if is_callable {
            binding.callers_below.get_or_insert_with(|| Arc::clone(&config.root));
        }
    }
    Some(bindings)
}

/// Binds a string that the entry at `index` claims inside a file.
fn bind_string(
    snapshot: &Snapshot,
    template: &TemplateId,
    config: &Config,
    index: usize,
) -> Option<Vec<Binding>> {
    let entry = &config.entries[index];
    let engine = match entry.engine {
        Some(_) => Engine::of(entry),
        None => implied::of_own_calls(snapshot, template),
    };
    let shared = Option::clone(&entry_binding(snapshot, config, index, engine?))?;
    let container = Container::Value(values::text_of(snapshot, template)?);
    let own = Binding { container, ..adapted(snapshot, template, shared) };
    let mut bindings = traced::complete(snapshot, config, entry, own);
    bindings.iter_mut().for_each(|it| _ = it.partials.fall_back_beside(&template.file));
    Some(bindings)
}

/// Makes the binding of one template from what a whole entry or host shares.
fn adapted(snapshot: &Snapshot, template: &TemplateId, shared: Binding) -> Binding {
    let mut binding = Binding { template: template.clone(), ..shared };
    if let Some(host) = binding.host {
        host.adapt(snapshot, &mut binding);
    }
    binding
}

/// The entry of the nearest config that claims a whole file.
struct EntryClaim {
    config: Arc<Config>,
    index: usize,
    role: Role,
    engine: Engine,
}

fn claiming_entry(snapshot: &Snapshot, path: &Path) -> Option<EntryClaim> {
    let config = config_for(snapshot, path)?;
    let (index, role) = config.entry_for(path)?;
    let engine = match &config.entries[index] {
        _ if HOSTS.iter().any(|host| host.reserves(path)) => None,
        entry if entry.engine.is_some() => Engine::of(entry),
        _ => implied::engine(snapshot, &config, (index, role), path),
    };
    Some(EntryClaim { config, index, role, engine: engine? })
}

fn claiming_host(snapshot: &Snapshot, template: &TemplateId) -> Option<&'static dyn Host> {
    hosts_for(snapshot, &template.file).iter().copied().find(|host| host.claims(snapshot, template))
}

/// The hosts that may be asked whether `path` is theirs.
fn hosts_for(snapshot: &Snapshot, path: &Path) -> &'static [&'static dyn Host] {
    let is_excluded = config_for(snapshot, path).is_some_and(|it| it.excludes(path));
    if paths::is_claimable(path) && !is_excluded { HOSTS } else { &[] }
}
