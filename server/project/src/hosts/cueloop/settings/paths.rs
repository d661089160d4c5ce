//! The config paths that a template can name, and how the host prints each.

use base::data::{Content, Node};

use super::{Layers, Origin, Setting};

struct Exposed {
    path: &'static str,
    default: Option<&'static str>,
    print: Print,
    doc: &'static str,
}

enum Print {
    AsWritten,
    Trimmed,
    /// As the name of a Rust variant: `accept_edits` is `AcceptEdits`.
    Variant,
    Runner,
    GateSwitch,
    GateCommand,
}

const GATE_SWITCH: &str = "agent.ci_gate.enabled";
const RUNNERS: &[&str] = &["Codex", "Opencode", "Gemini", "Cursor", "Claude", "Kimi", "Pi"];

#[rustfmt::skip]
const EXPOSED: &[Exposed] = &[
    Exposed { path: "agent.runner", default: Some("Pi"), print: Print::Runner,
        doc: "The coding agent that runs the tasks. A plugin prints as `Plugin(\"id\")`." },
    Exposed { path: "agent.model", default: Some("openai-codex/gpt-5.4"), print: Print::Trimmed,
        doc: "The model that the runner is asked to use." },
    Exposed { path: "agent.reasoning_effort", default: Some("Medium"), print: Print::Variant,
        doc: "How hard the model thinks: `Low`, `Medium`, `High` or `XHigh`." },
    Exposed { path: "agent.followup_reasoning_effort", default: None, print: Print::Variant,
        doc: "How hard the model thinks after the first iteration. It has no default, so a prompt that names it fails until a config file sets it." },
    Exposed { path: "agent.iterations", default: Some("1"), print: Print::AsWritten,
        doc: "How many times the agent goes over each task." },
    Exposed { path: "agent.claude_permission_mode", default: Some("AcceptEdits"), print: Print::Variant,
        doc: "What the Claude runner may do unasked: `AcceptEdits` or `BypassPermissions`." },
    Exposed { path: "agent.ci_gate_enabled", default: Some("false"), print: Print::GateSwitch,
        doc: "Whether the CI command must pass before a task is done. It prints the setting `agent.ci_gate.enabled`." },
    Exposed { path: GATE_SWITCH, default: Some("false"), print: Print::GateSwitch,
        doc: "Whether the CI command must pass before a task is done." },
    Exposed { path: "agent.ci_gate_display", default: Some("disabled"), print: Print::GateCommand,
        doc: "The CI command, made from `agent.ci_gate.argv`. It is `disabled` while the gate is off." },
    Exposed { path: "agent.ci_gate.display", default: Some("disabled"), print: Print::GateCommand,
        doc: "Another name for `agent.ci_gate_display`: the CI command, or `disabled`." },
    Exposed { path: "agent.git_publish_mode", default: Some("off"), print: Print::AsWritten,
        doc: "What happens to finished work in Git: `off`, `commit` or `commit_and_push`." },
    Exposed { path: "queue.id_prefix", default: Some("RQ"), print: Print::AsWritten,
        doc: "The letters that task ids start with, in the case that the config uses." },
    Exposed { path: "queue.id_width", default: Some("4"), print: Print::AsWritten,
        doc: "The number of digits in a task id." },
    Exposed { path: "queue.file", default: Some(".cueloop/queue.jsonc"), print: Print::AsWritten,
        doc: "The file of open tasks, as the config spells it." },
    Exposed { path: "queue.done_file", default: Some(".cueloop/done.jsonc"), print: Print::AsWritten,
        doc: "The file of finished tasks, as the config spells it." },
    Exposed { path: "project_type", default: Some("Code"), print: Print::Variant,
        doc: "`Code` or `Docs`. It also chooses the text of `{{PROJECT_TYPE_GUIDANCE}}`." },
    Exposed { path: "version", default: Some("2"), print: Print::AsWritten,
        doc: "The version of the config format." },
];

const RETIRED: &[(&str, &str)] = &[
    ("agent.ci_gate_command", "agent.ci_gate_display"),
    ("agent.git_commit_push_enabled", "agent.git_publish_mode"),
];

/// The path that took the place of a retired one.
pub(in crate::hosts::cueloop) fn successor_of(path: &str) -> Option<&'static str> {
    RETIRED.iter().find(|(old, _)| *old == path).map(|(_, new)| *new)
}

pub(super) fn exposed(layers: &Layers) -> Vec<Setting> {
    let setting = |it: &Exposed| {
        let (value, origin) = match it.configured(layers) {
            Some((value, origin)) => (Some(value), origin),
            None => (it.default.map(str::to_owned), Origin::Default),
        };
        Setting { path: it.path, doc: it.doc, value, origin }
    };
    EXPOSED.iter().map(setting).collect()
}

impl Exposed {
    fn configured(&self, layers: &Layers) -> Option<(String, Origin)> {
        let (key, print): (_, fn(&str) -> String) = match self.print {
            Print::AsWritten => (self.path, str::to_owned),
            Print::Trimmed => (self.path, |text| text.trim().to_owned()),
            Print::Variant => (self.path, variant),
            Print::Runner => (self.path, runner),
            Print::GateSwitch => (GATE_SWITCH, str::to_owned),
            Print::GateCommand => return gate_command(layers),
        };
        let (node, origin) = layers.find(key)?;
        let value = match &node.content {
            Content::String(text) => print(text),
            _ => node.to_json().to_string(),
        };
        Some((value, origin))
    }
}

fn variant(written: &str) -> String {
    if written == "xhigh" {
        return "XHigh".to_owned();
    }
    let capitalize = |word: &str| {
        let mut letters = word.chars();
        letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect::<String>()
    };
    written.split('_').map(capitalize).collect()
}

fn runner(written: &str) -> String {
    let id = written.trim();
    let known = RUNNERS.iter().find(|name| name.eq_ignore_ascii_case(id));
    known.map_or_else(|| format!("Plugin({id:?})"), |name| (*name).to_owned())
}

fn gate_command(layers: &Layers) -> Option<(String, Origin)> {
    let (switch, origin) = layers.find(GATE_SWITCH)?;
    if switch.as_bool() != Some(true) {
        return Some(("disabled".to_owned(), origin));
    }
    let Some((argv, origin)) = layers.find("agent.ci_gate.argv") else {
        return Some(("make ci".to_owned(), origin));
    };
    let quote = |word: &str| {
        let is_special = |it: char| it.is_whitespace() || "\"'\\".contains(it);
        if word.is_empty() || word.contains(is_special) {
            format!("{word:?}")
        } else {
            word.to_owned()
        }
    };
    let words: Vec<String> = argv.items()?.iter().filter_map(Node::as_str).map(quote).collect();
    Some((words.join(" "), origin))
}
