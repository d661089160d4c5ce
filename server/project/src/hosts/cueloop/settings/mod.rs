//! CueLoop's settings: its defaults, then the user's global file, then the project's file.

mod constraints;
mod instruction_files;
mod layer;
mod paths;
mod schema;
mod values;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use base::data::Node;
use base::finding::Finding;
use base::paths::normalize;
use base::source::Location;
use db::Snapshot;
use indexmap::IndexSet;

use self::instruction_files::InstructionFile;
use self::layer::Layer;
pub(super) use self::paths::successor_of;
pub(super) use self::schema::is_setting;

/// Where a project keeps its settings, from its root.
pub(super) const PROJECT_FILE: &str = ".cueloop/config.jsonc";

pub(super) struct Settings {
    /// All that `{{config.PATH}}` can print.
    pub(super) exposed: Vec<Setting>,
    /// `agent.repoprompt_tool_injection`
    pub(super) repoprompt_tools: bool,
    /// `agent.repoprompt_plan_required`, which counts in phase 1 only.
    pub(super) repoprompt_plan: bool,
    pub(super) phases: u64,
    pub(super) instruction_files: Vec<InstructionFile>,
    /// The mistakes in the config files that make the host build no prompt at all.
    pub(super) problems: Vec<Finding>,
    /// The mistakes in the files that the config names. A render finds these for itself.
    file_problems: Vec<Finding>,
}

pub(super) struct Setting {
    /// What follows `config.` in a template.
    pub(super) path: &'static str,
    pub(super) doc: &'static str,
    /// As the host prints it. The host fails on a path that has none.
    pub(super) value: Option<String>,
    pub(super) origin: Origin,
}

/// Who decided a value. A location is that of the key.
#[derive(Clone, Debug)]
pub(super) enum Origin {
    Default,
    Global(Location),
    Project(Location),
}

/// The config files that exist, the strongest first.
struct Layers(Vec<Layer>);

impl Settings {
    pub(super) fn read(snapshot: &Snapshot, root: &Path) -> Arc<Settings> {
        snapshot.remember(root, |snapshot, root| {
            let mut problems = Vec::new();
            let project =
                Layer::read(snapshot, &root.join(PROJECT_FILE), Origin::Project, &mut problems);
            let global = global_file(snapshot, root)
                .and_then(|path| Layer::read(snapshot, &path, Origin::Global, &mut problems));
            let layers = Layers(project.into_iter().chain(global).collect());
            for (index, layer) in layers.0.iter().enumerate() {
                problems.extend(values::mistakes(layer, &layers.0[..index]));
            }
            // A misspelled key would also look like a missing one.
            if problems.is_empty() {
                problems = constraints::mistakes(&layers);
            }
            let phases = layers.value("agent.phases").and_then(|node| node.to_json().as_u64());
            Settings {
                exposed: paths::exposed(&layers),
                repoprompt_tools: layers.is_on("agent.repoprompt_tool_injection"),
                repoprompt_plan: layers.is_on("agent.repoprompt_plan_required"),
                phases: phases.unwrap_or(3),
                instruction_files: instruction_files::of_agent(snapshot, root, &layers, &["agent"]),
                problems,
                file_problems: instruction_files::mistakes(snapshot, root, &layers),
            }
        })
    }

    pub(super) fn findings(&self) -> impl Iterator<Item = Finding> {
        self.problems.iter().chain(&self.file_problems).cloned()
    }

    /// The setting that `{{config.PATH}}` names.
    pub(super) fn get(&self, path: &str) -> Option<&Setting> {
        self.exposed.iter().find(|setting| setting.path == path)
    }

    pub(super) fn value(&self, path: &str) -> Option<&str> {
        self.get(path)?.value.as_deref()
    }
}

impl Origin {
    pub(super) fn location(&self) -> Option<&Location> {
        match self {
            Origin::Default => None,
            Origin::Global(key) | Origin::Project(key) => Some(key),
        }
    }
}

impl Layers {
    fn find(&self, key: &str) -> Option<(&Node, Origin)> {
        self.0.iter().find_map(|layer| layer.find(key))
    }

    fn find_keys(&self, keys: &[&str]) -> Option<(&Node, Origin)> {
        self.0.iter().find_map(|layer| layer.find_keys(keys))
    }

    /// The keys that lead to `agent`, and to each profile, which has the same settings.
    fn agents(&self) -> Vec<Vec<&str>> {
        let profiles = self.0.iter().filter_map(|layer| layer.root.get("profiles")?.entries());
        let names: IndexSet<&str> = profiles.flatten().map(|(name, _)| &**name).collect();
        let profiles = names.into_iter().map(|name| vec!["profiles", name]);
        [vec!["agent"]].into_iter().chain(profiles).collect()
    }

    fn value(&self, key: &str) -> Option<&Node> {
        Some(self.find(key)?.0)
    }

    fn is_on(&self, key: &str) -> bool {
        self.value(key).and_then(Node::as_bool).unwrap_or(false)
    }
}

fn global_file(snapshot: &Snapshot, root: &Path) -> Option<PathBuf> {
    let env = |name| snapshot.env(name).map(PathBuf::from);
    let folder = env("XDG_CONFIG_HOME").or_else(|| Some(env("HOME")?.join(".config")))?;
    Some(normalize(&root.join(folder).join("cueloop/config.jsonc")))
}
