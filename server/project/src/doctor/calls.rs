//! What tracing has found about a template, or where it has lost its way.

use std::path::{Path, PathBuf};

use base::source::Location;
use db::Snapshot;
use program::trace::RenderCall;

use crate::binding::Binding;
use crate::claims::traced::{root_around, traced_around};
use crate::config::config_for;

/// One call that renders a template.
pub struct CallProfile {
    /// The outermost call first, and the engine's own last.
    pub chain: Vec<Location>,
    /// Where its engine is set up.
    pub setup: Location,
    /// Otherwise it renders some template, which may be this one.
    pub is_certain: bool,
    pub are_names_known: bool,
}

/// What tracing could not follow in a project.
#[derive(Default)]
pub struct Losses {
    /// The chain of each call whose template is not known.
    pub calls: Vec<Vec<Location>>,
    /// The source files that could not be read.
    pub skipped: Vec<PathBuf>,
    /// The folder that the paths in a config start from, or would.
    pub config_folder: PathBuf,
}

pub(super) fn calls_of(binding: &Binding) -> Vec<CallProfile> {
    let profile = |call: &RenderCall| CallProfile {
        chain: call.chain.clone(),
        setup: call.setup.at.clone(),
        is_certain: call.is_certain,
        are_names_known: call.context.is_closed(),
    };
    binding.calls.iter().flat_map(|it| &it.all).map(|call| profile(call)).collect()
}

/// The losses in the project of `file`, those that lie nearest to it first.
pub fn losses_around(snapshot: &Snapshot, file: &Path) -> Losses {
    let root = || root_around(snapshot, file).or(file.parent().map(Path::to_owned));
    let config_folder = config_for(snapshot, file).map(|it| it.root.to_path_buf()).or_else(root);
    let mut losses =
        Losses { config_folder: config_folder.unwrap_or_default(), ..Losses::default() };
    if let Some(traced) = traced_around(snapshot, file) {
        let lost = traced.whole.lost.iter().filter(|it| it.unsupported.is_none());
        losses.calls = lost.map(|it| it.chain.clone()).collect();
        losses.calls.dedup();
        let nearness = |path: &Path| path.iter().zip(file).take_while(|(a, b)| a == b).count();
        losses.calls.sort_by_key(|chain| std::cmp::Reverse(nearness(chain[0].path())));
        losses.skipped.clone_from(&traced.whole.skipped);
    }
    losses
}
