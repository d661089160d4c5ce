//! Decides which files are ours: by the nearest config first, and then by asking each host.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{Setup, entry};
use crate::config::{CONFIG_NAME, Config, Options};
use crate::disk::Ignored;
use crate::host::{Companion, HOSTS, Host};
use crate::source::Source;
use crate::syntax::Settings;
use crate::workspace::{Snapshot, in_parallel};

impl Snapshot {
    /// Whether the file is a template, or a host's file about its templates.
    pub fn is_claimed(&self, path: &Path) -> bool {
        self.is_template(path) || self.companion(path).is_some()
    }

    /// The paths that a check of `folder` has something to say about, sorted.
    pub fn discover(&self, folder: &Path) -> Vec<PathBuf> {
        let files = self.files_below(folder, Ignored::Skip);
        let is_wanted = |path: &Path| path.ends_with(CONFIG_NAME) || self.is_claimed(path);
        let wanted = in_parallel(&files, |path| is_wanted(path).then(|| path.clone()));
        let mut found: Vec<PathBuf> = wanted.into_iter().flatten().collect();
        let mut configs: Vec<Arc<Config>> = (found.iter())
            .filter(|path| path.ends_with(CONFIG_NAME))
            .filter_map(|path| self.config_for(path))
            .collect();
        // A mistake in the config above may hide the templates here, and must not pass for a clean folder.
        if let Some(config) = self.config_for(&folder.join(CONFIG_NAME)) {
            if !config.problems.is_empty() || !config.gaps(self).is_empty() {
                found.push(config.source.path().to_owned());
            }
            configs.push(config);
        }
        let named = configs.iter().flat_map(|config| config.named_files(self));
        found.extend(named.filter(|path| path.starts_with(folder) && self.is_claimed(path)));
        let unlistable = &self.listing(folder, Ignored::Skip).unlistable;
        found.extend(unlistable.iter().map(|(folder, _)| folder.clone()));
        found.sort();
        found.dedup();
        found
    }

    pub(crate) fn is_template(&self, path: &Path) -> bool {
        self.config_for(path).is_some_and(|config| config.entry_for(path).is_some())
            || self.claiming_host(path).is_some()
    }

    pub(crate) fn companion(&self, path: &Path) -> Option<Companion> {
        hosts_for(path).iter().find_map(|host| host.companion(self, path))
    }

    /// The host that reads `path` as a companion.
    pub(crate) fn companion_host(&self, path: &Path) -> Option<&'static dyn Host> {
        hosts_for(path).iter().copied().find(|host| host.companion(self, path).is_some())
    }

    /// The companion that is about `template` alone.
    pub(crate) fn companion_of(&self, template: &Path) -> Option<PathBuf> {
        HOSTS.iter().find_map(|host| host.companion_of(self, template))
    }

    /// The templates that are strings inside the file at `path`.
    pub(crate) fn embedded_in(&self, path: &Path) -> impl Iterator<Item = Arc<Source>> {
        let templates = self.companion(path).unwrap_or_default().templates.into_iter();
        templates.filter_map(|path| self.setup(&path)?.text).filter(|it| it.embedding().is_some())
    }

    /// The template at a place in a file, and that place in the template.
    pub(crate) fn template_at(&self, path: &Path, offset: usize) -> (PathBuf, usize) {
        let inner = |it: Arc<Source>| Some((it.path().to_owned(), it.inner_offset(offset)?));
        self.embedded_in(path).find_map(inner).unwrap_or_else(|| (path.to_owned(), offset))
    }

    pub(crate) fn setup(&self, path: &Path) -> Option<Setup> {
        let mut setup = Setup::clone(&*self.setup_by_path(path)?);
        if setup.syntax.splitter().is_some()
            && let Ok(template) = self.template(&setup, path)
        {
            setup.add_front_matter(&template);
        }
        Some(setup)
    }

    /// The setup without what the file's own front matter adds, so the file need not be parsed.
    pub(crate) fn setup_by_path(&self, path: &Path) -> Option<Arc<Setup>> {
        let find = || self.find_setup(path).map(Arc::new);
        Option::clone(&self.remember(path.as_os_str().to_owned(), find))
    }

    fn find_setup(&self, path: &Path) -> Option<Setup> {
        let config = self.config_for(path);
        let entry = config.as_ref().and_then(|config| Some((config, config.entry_for(path)?)));
        let mut setup = match entry {
            Some((config, (index, role))) => {
                let mut setup = Setup::clone(&self.entry_setup(config, index));
                let is_callable = setup.partials.fall_back_beside(path) || config.is_partial(path);
                Setup { role, root: is_callable.then(|| Arc::clone(&config.root)), ..setup }
            }
            None => {
                let levels = config.map(|config| config.levels.clone()).unwrap_or_default();
                Setup { levels, ..Setup::clone(&self.host_setup(self.claiming_host(path)?)) }
            }
        };
        if let Some(host) = setup.host {
            host.adapt(self, path, &mut setup);
        }
        Some(setup)
    }

    /// What all the files of one entry share.
    pub(crate) fn entry_setup(&self, config: &Config, index: usize) -> Arc<Setup> {
        let path = config.source.path();
        self.remember((path.to_owned(), index), || {
            // Reading the config again ties the result to its buffer.
            self.config_for(path);
            entry::setup(self, config, index)
        })
    }

    fn claiming_host(&self, path: &Path) -> Option<&'static dyn Host> {
        hosts_for(path).iter().copied().find(|host| host.claims(self, path))
    }

    fn host_setup(&self, host: &'static dyn Host) -> Arc<Setup> {
        let settings = Settings { options: &Options::default(), helpers: &[] };
        self.remember(host.name(), || Setup {
            engine: host.name(),
            host: Some(host),
            ..host.setup(&settings)
        })
    }
}

/// The hosts that may be asked whether `path` is theirs.
fn hosts_for(path: &Path) -> &'static [&'static dyn Host] {
    if crate::paths::is_claimable(path) { HOSTS } else { &[] }
}
