//! The files that `instruction_files` names. CueLoop does nothing unless it can read each one.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use base::data::Node;
use base::finding::{Finding, Severity};
use base::paths::{is_dotenv, normalize};
use base::rule::Rule;
use base::source::{Location, Source};
use db::{FileKind, Snapshot};

use super::Layers;

const LARGEST_KIB: usize = 128;

/// A file that the host puts in front of its prompts.
pub(in crate::hosts::cueloop) struct InstructionFile {
    /// As the host prints it: absolute, but with any `..` left in.
    pub(in crate::hosts::cueloop) path: PathBuf,
    pub(in crate::hosts::cueloop) entry: Location,
    /// It is named from the home folder or from the top, so it differs between machines.
    is_local: bool,
}

/// The instruction files of the agent at `keys`, which is `agent` or a profile.
pub(super) fn of_agent(
    snapshot: &Snapshot,
    root: &Path,
    layers: &Layers,
    keys: &[&str],
) -> Vec<InstructionFile> {
    let keys = [keys, &["instruction_files"]].concat();
    let Some((list, origin)) = layers.find_keys(&keys) else { return Vec::new() };
    let home = snapshot.env("HOME").map(PathBuf::from);
    let file = |item: &Node| {
        let written = Path::new(item.as_str().filter(|it| !it.trim().is_empty())?);
        let path = match (written.strip_prefix("~"), &home) {
            (Ok(rest), Some(home)) => root.join(home).join(rest),
            _ => root.join(written),
        };
        let is_local = written.has_root() || written.starts_with("~");
        Some(InstructionFile { path, entry: origin.location()?.source.at(item.span), is_local })
    };
    list.items().unwrap_or_default().iter().filter_map(file).collect()
}

/// Reports each file that CueLoop would refuse. That of a profile matters only when it is chosen.
pub(super) fn mistakes(snapshot: &Snapshot, root: &Path, layers: &Layers) -> Vec<Finding> {
    let mut findings = Vec::new();
    for keys in layers.agents() {
        for file in of_agent(snapshot, root, layers, &keys) {
            let Some(mut finding) = file.mistake(snapshot, root) else { continue };
            if let ["profiles", name] = keys[..] {
                finding.message = format!("with the profile `{name}`, {}", finding.message);
                finding.severity = finding.severity.min(Severity::Warning);
            }
            findings.push(finding);
        }
    }
    findings
}

impl InstructionFile {
    /// Its text, unless that is private: a dotenv file always is, and so is a file outside `root`
    /// unless `may_leave_root`.
    pub(in crate::hosts::cueloop) fn read(
        &self,
        snapshot: &Snapshot,
        root: &Path,
        may_leave_root: bool,
    ) -> Result<Option<Arc<Source>>, Finding> {
        let path = normalize(&self.path);
        let real = snapshot.real_path(&path);
        let is_inside = real.starts_with(snapshot.real_path(root));
        if is_dotenv(&path) || is_dotenv(&real) || !is_inside && !may_leave_root {
            return Ok(None);
        }
        let source = snapshot.source(&path).map_err(|finding| self.refusal(&finding.message))?;
        if source.text().len() > LARGEST_KIB << 10 {
            return Err(self.refusal(&format!("it is over the host's limit of {LARGEST_KIB} KiB")));
        }
        if source.text().trim().is_empty() {
            return Err(self.refusal("it is blank"));
        }
        Ok(Some(source))
    }

    fn mistake(&self, snapshot: &Snapshot, root: &Path) -> Option<Finding> {
        let path = normalize(&self.path);
        if snapshot.has_file(&path) {
            return self.read(snapshot, root, false).err();
        }
        Some(match snapshot.kind(&path) {
            FileKind::Folder => self.refusal("it is a folder"),
            _ if self.is_local => {
                self.refusal("it does not exist on this machine").with_severity(Severity::Hint)
            }
            _ => self
                .refusal("it does not exist; a path starts from the folder that holds `.cueloop/`"),
        })
    }

    fn refusal(&self, cause: &str) -> Finding {
        let message =
            format!("CueLoop refuses the instruction file {}: {cause}", self.entry.text());
        Finding::new(Rule::HostConfig, self.entry.clone(), message)
    }
}
