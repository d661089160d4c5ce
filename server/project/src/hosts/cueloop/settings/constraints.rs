//! What CueLoop asks of its merged settings, beyond the type and the bounds of each value.

use std::net::IpAddr;
use std::path::{Component, Path};

use base::data::Node;
use base::finding::Finding;

use super::Layers;
use super::layer::refusal;

const BUILT_IN_PROFILES: &[&str] = &["power-user", "safe"];
const SHELLS: &[&str] = &["sh", "bash", "zsh", "dash", "fish", "cmd", "pwsh", "powershell"];
/// CueLoop copies nothing from these folders to a parallel worker.
#[rustfmt::skip]
const NEVER_COPIED: &[&str] = &[
    "target/", "node_modules/", ".venv/", "__pycache__/", ".ruff_cache/", ".pytest_cache/",
    ".ty_cache/", ".git/", ".cueloop/cache/", ".cueloop/workspaces/", ".cueloop/logs/",
    ".cueloop/lock/",
];

/// The settings below one key, such as `agent` or a profile.
struct Group<'a> {
    layers: &'a Layers,
    keys: Vec<&'a str>,
}

pub(super) fn mistakes(layers: &Layers) -> Vec<Finding> {
    let top = Group { layers, keys: Vec::new() };
    let (parallel, profiles) = (top.below("parallel"), top.below("profiles"));
    let mut findings = vec![
        aging_thresholds(&top.below("queue")),
        workspace_root(&parallel),
        allowlist(&parallel),
    ];
    for agent in layers.agents().into_iter().map(|keys| Group { layers, keys }) {
        findings.extend([ci_gate(&agent.below("ci_gate")), webhook(&agent.below("webhook"))]);
    }
    let reserved = "is the name of a built-in profile; choose another";
    findings.extend(BUILT_IN_PROFILES.iter().map(|name| profiles.refuse(name, reserved)));
    findings.into_iter().flatten().collect()
}

/// The strongest file gives all three thresholds, and those that it leaves out have no default.
fn aging_thresholds(queue: &Group<'_>) -> Option<Finding> {
    let thresholds = queue.get("aging_thresholds")?;
    let days = ["warning_days", "stale_days", "rotten_days"].into_iter();
    if days.filter_map(|key| thresholds.get(key)?.to_json().as_u64()).is_sorted_by(|a, b| a < b) {
        return None;
    }
    queue.refuse("aging_thresholds", "must have `warning_days` < `stale_days` < `rotten_days`")
}

fn workspace_root(parallel: &Group<'_>) -> Option<Finding> {
    let path = Path::new(parallel.get("workspace_root")?.as_str()?);
    path.components().find(|it| *it == Component::ParentDir)?;
    parallel.refuse("workspace_root", "must have no `..` in it")
}

fn allowlist(parallel: &Group<'_>) -> Option<Finding> {
    let cause = parallel.strings("ignored_file_allowlist")?.into_iter().find_map(|entry| {
        let path = entry.trim().strip_prefix("./").unwrap_or(entry.trim()).replace('\\', "/");
        let fault = if path.starts_with('/') || path.get(1..3) == Some(":/") {
            "is not relative to the project"
        } else if path.ends_with('/') {
            "is a folder"
        } else if path.split('/').any(|part| matches!(part, "." | "..")) {
            "has `.` or `..` in it"
        } else if NEVER_COPIED.iter().any(|folder| path.contains(folder)) {
            "is in a folder of builds or caches"
        } else {
            return None;
        };
        Some(format!("cannot name `{entry}`, which {fault}"))
    })?;
    parallel.refuse("ignored_file_allowlist", &cause)
}

fn ci_gate(gate: &Group<'_>) -> Option<Finding> {
    if !gate.is_on("enabled") {
        return None;
    }
    if gate.get("argv").is_none() && gate.keys[0] == "profiles" {
        return gate.refuse("enabled", "needs `argv` beside it, since a profile has no default");
    }
    let argv = gate.strings("argv")?;
    let is_shell = |program: &str| {
        Path::new(program).file_name().is_some_and(|name| SHELLS.iter().any(|it| name == *it))
    };
    let takes_script = |it: &&str| *it == "-c" || matches!(&*it.to_lowercase(), "/c" | "-command");
    let cause = match argv.split_first() {
        None => "must name a command",
        Some(_) if argv.iter().any(|it| it.trim().is_empty()) => "must have no blank item",
        Some((program, rest)) if is_shell(program) && rest.iter().any(takes_script) => {
            "must not hand a command to a shell; run the program itself, or a script file"
        }
        Some(_) => return None,
    };
    gate.refuse("argv", cause)
}

/// The address may hold a secret, so no message quotes it.
fn webhook(webhook: &Group<'_>) -> Option<Finding> {
    if !webhook.is_on("enabled") {
        return None;
    }
    let Some(url) = webhook.get("url") else {
        return webhook.refuse("enabled", "needs `url` beside it");
    };
    let url = url.as_str()?.trim().to_lowercase();
    let (scheme, rest) = url.split_once(':').unwrap_or_default();
    let host = host_in(rest);
    let cause = if !matches!(scheme, "http" | "https") || host.is_empty() {
        "must be an `https://` address"
    } else if scheme == "http" && !webhook.is_on("allow_insecure_http") {
        "must use `https://`, unless `allow_insecure_http` is on"
    } else if is_private(host) && !webhook.is_on("allow_private_targets") {
        "must not be a local address, unless `allow_private_targets` is on"
    } else {
        return None;
    };
    webhook.refuse("url", cause)
}

/// The host's name in what follows the scheme of an address.
fn host_in(rest: &str) -> &str {
    let authority = rest.trim_start_matches('/').split(['/', '?', '#']).next().unwrap_or_default();
    let with_port = authority.rsplit('@').next().unwrap_or_default();
    let (start, end) = with_port.strip_prefix('[').map_or((with_port, ':'), |ipv6| (ipv6, ']'));
    start.split(end).next().unwrap_or_default()
}

fn is_private(host: &str) -> bool {
    match host.parse().map(|address: IpAddr| address.to_canonical()) {
        Ok(address) if address.is_loopback() || address.is_unspecified() => true,
        Ok(IpAddr::V4(address)) => address.is_link_local(),
        Ok(IpAddr::V6(address)) => address.is_unicast_link_local(),
        Err(_) => {
            host.rsplit('.').next() == Some("localhost") || host == "metadata.google.internal"
        }
    }
}

impl<'a> Group<'a> {
    fn below(&self, key: &'a str) -> Group<'a> {
        Group { layers: self.layers, keys: [&self.keys[..], &[key]].concat() }
    }

    fn get(&self, key: &'a str) -> Option<&'a Node> {
        Some(self.layers.find_keys(&self.below(key).keys)?.0)
    }

    fn is_on(&self, key: &'a str) -> bool {
        self.get(key).and_then(Node::as_bool).unwrap_or(false)
    }

    fn strings(&self, key: &'a str) -> Option<Vec<&'a str>> {
        self.get(key)?.items()?.iter().map(Node::as_str).collect()
    }

    /// Reports `key` where it is set, if it is.
    fn refuse(&self, key: &'a str, cause: &str) -> Option<Finding> {
        let keys = self.below(key).keys;
        let (_, origin) = self.layers.find_keys(&keys)?;
        Some(refusal(origin.location()?.clone(), format!("`{}` {cause}", keys.join("."))))
    }
}
