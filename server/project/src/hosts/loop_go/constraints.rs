//! What loop demands of a `loop.yaml` beyond the shape of each value.

use std::collections::HashSet;
use std::sync::{Arc, LazyLock};

use base::data::Node;
use base::finding::{Finding, Severity};
use base::rule::Rule;
use base::source::{Source, Span};
use regex::Regex;

use super::kinds::KEYS;
use super::scalar;
use super::shapes::wrong_choice;

pub(super) fn mistakes(source: &Arc<Source>, root: &Node) -> Vec<Finding> {
    let mut check = Constraints { source, findings: Vec::new() };
    let root = Setting { node: Some(root), span: Span::empty(root.span.start) };
    check.repository(root.get("repo"));
    check.sources(root);
    check.agent(root.get("agent"));
    check.sandbox(root.get("agent").get("sandbox"), root.get("repo").get("workdir"));
    for (_, _, list) in KEYS.iter().filter(|(_, section, _)| *section == "steps") {
        root.get("steps").get(list).sections().for_each(|step| check.step(step));
    }
    check.findings
}

/// A value that may be unset, and the key of it or of the nearest section around it.
#[derive(Clone, Copy)]
struct Setting<'a> {
    node: Option<&'a Node>,
    span: Span,
}

impl<'a> Setting<'a> {
    fn get(self, key: &str) -> Setting<'a> {
        match self.node.and_then(|node| node.entries()?.get(key)) {
            Some(entry) => Setting { node: Some(&entry.value), span: entry.key_span },
            None => Setting { node: None, span: self.span },
        }
    }

    fn text(self) -> String {
        self.node.and_then(scalar::text).unwrap_or_default().into_owned()
    }

    fn is_set(self) -> bool {
        self.node.is_some_and(|node| scalar::text(node).is_none_or(|text| !text.is_empty()))
    }

    fn is_empty_list(self) -> bool {
        !self.is_set() || self.node.and_then(Node::items).is_some_and(<[Node]>::is_empty)
    }

    fn items(self) -> impl Iterator<Item = Setting<'a>> {
        let items = self.node.and_then(Node::items).into_iter().flatten();
        let present = items.filter(|item| !scalar::is_null(item));
        present.map(|item| Setting { node: Some(item), span: item.span })
    }

    /// The items that have keys. Any other is already reported for its shape.
    fn sections(self) -> impl Iterator<Item = Setting<'a>> {
        self.items().filter(|item| item.node.and_then(Node::entries).is_some())
    }
}

struct Constraints<'a> {
    source: &'a Arc<Source>,
    findings: Vec<Finding>,
}

impl Constraints<'_> {
    fn repository(&mut self, repo: Setting<'_>) {
        if repo.is_set() && repo.node.and_then(Node::entries).is_none() {
            return;
        }
        let [url, github, gitlab, fork] =
            ["url", "github", "gitlab", "fork"].map(|it| repo.get(it));
        self.require(url.is_set(), url, "without `repo.url`");
        let has_both = github.is_set() && gitlab.is_set();
        self.require(!has_both, gitlab, "with both `repo.github` and `repo.gitlab`");
        if url.is_set() && code_host(repo).is_none() {
            // An example or a template of a project has a made-up address, and its prompts are sound.
            let message = "loop cannot tell the code host from this address, \
                           so set `repo.github` or `repo.gitlab` before you run it";
            let finding = Finding::new(Rule::HostConfig, self.source.at(url.span), message);
            self.findings.push(finding.with_severity(Severity::Hint));
        }
        if !fork.text().is_empty() {
            self.require(fork.text().contains('/'), fork, "unless `repo.fork` is `OWNER/NAME`");
            let can_push = repo.get("push_url").is_set() || CLONE_URL.is_match(&url.text());
            self.require(can_push, fork, "with this `repo.url` and a fork, but no `repo.push_url`");
        }
    }

    fn sources(&mut self, root: Setting<'_>) {
        let (sources, code_host) = (root.get("sources"), code_host(root.get("repo")));
        self.require(!sources.is_empty_list(), sources, "without an entry in `sources`");
        let mut names = HashSet::new();
        for source in sources.sections() {
            let [kind, name, comments] = ["type", "name", "comments"].map(|key| source.get(key));
            self.require(kind.is_set(), kind, "with a source that has no `type`");
            let name = if name.is_set() { name } else { kind };
            let is_new = name.text().is_empty() || names.insert(name.text());
            let twice =
                format!("with two sources named `{}`; give each its own `name`", name.text());
            self.require(is_new, name, &twice);

            let kind = kind.text();
            let needed: &[&str] = match (&*kind, code_host) {
                ("jira", _) => &["url", "jql"],
                ("github", Some("gitlab")) => &["repo"],
                ("gitlab", Some("github")) if root.get("repo").get("gitlab_url").is_set() => {
                    &["repo"]
                }
                ("gitlab", Some("github")) => &["repo", "url"],
                _ => &[],
            };
            let missing = needed.iter().copied().filter(|key| !source.get(key).is_set());
            let missing = missing.collect::<Vec<_>>().join("` and `");
            let lack = format!("unless this `{kind}` source has `{missing}`");
            self.require(missing.is_empty(), source.get("type"), &lack);

            let has_writers = !matches!(&*kind, "jira" | "markdown");
            let misfit =
                format!("with `comments: writers` on a `{kind}` source; use `all` or `none`");
            self.require(has_writers || comments.text().trim() != "writers", comments, &misfit);
        }
    }

    fn agent(&mut self, agent: Setting<'_>) {
        let [runner, arguments, via, session] =
            ["runner", "args", "prompt_via", "session_id"].map(|key| agent.get(key));
        let name = if runner.is_set() { runner.text() } else { "claude".to_owned() };
        let is_defined = agent.get("command").is_set() && !arguments.is_empty_list();
        let lack = "with a `custom` runner that lacks `agent.command` or `agent.args`";
        self.require(name != "custom" || is_defined, runner, lack);

        if let Some(mode) = agent.get("permission_mode").node.filter(|_| name == "claude") {
            let modes = ["default", "acceptEdits", "bypassPermissions", "plan"];
            self.findings.extend(wrong_choice(self.source, "agent.permission_mode", mode, &modes));
        }

        let is_mode = match session.text().split_once(':') {
            Some((mode, argument)) => matches!(mode, "run" | "json") && !argument.is_empty(),
            None => matches!(&*session.text(), "" | "uuid" | "none"),
        };
        let modes = "unless `agent.session_id` is `uuid`, `none`, `run:ARGUMENTS` or `json:KEY`";
        self.require(is_mode, session, modes);

        let has_prompt_in_arguments =
            ["cursor", "codex", "gemini", "aider", "opencode", "copilot"].contains(&&*name);
        let needs_prompt = match &*via.text() {
            "" => has_prompt_in_arguments,
            via => matches!(via, "args" | "both"),
        };
        let is_prompt =
            |it: Setting<'_>| ["{prompt}", "{prompt_file}"].iter().any(|p| it.text().contains(p));
        let (has_prompt, place) = match arguments.is_empty_list() {
            true => (!matches!(&*name, "claude" | "amp"), via),
            false => {
                (arguments.items().any(is_prompt) || arguments.items().count() == 0, arguments)
            }
        };
        let lack =
            "unless `agent.args` has `{prompt}` or `{prompt_file}`, or `prompt_via` is `stdin`";
        self.require(!needs_prompt || has_prompt, place, lack);
    }

    fn sandbox(&mut self, sandbox: Setting<'_>, workdir: Setting<'_>) {
        let (runtime, image) = (sandbox.get("runtime").text(), sandbox.get("image"));
        if runtime != "podman" && !(runtime.is_empty() && image.is_set()) {
            return;
        }
        self.require(image.is_set(), image, "with a sandbox that has no `image`");
        let in_worktree = matches!(&*workdir.text(), "" | "worktree");
        self.require(!in_worktree, sandbox, "with a sandbox, unless `repo.workdir` is `clone`");
        for mount in sandbox.get("mounts").items().filter(|it| !it.text().is_empty()) {
            let text = mount.text();
            let has_both =
                text.split_once(':').is_some_and(|it| !it.0.is_empty() && !it.1.is_empty());
            self.require(has_both, mount, "unless a mount is `OUTSIDE:INSIDE`");
        }
    }

    fn step(&mut self, step: Setting<'_>) {
        let actions = ["run", "script", "agent"].map(|key| step.get(key));
        let set: Vec<_> = actions.into_iter().filter(|it| it.is_set()).collect();
        let place = set.last().copied().unwrap_or(step);
        let demand = "unless a step has exactly one of `run`, `script` and `agent`";
        self.require(set.len() == 1, place, demand);
    }

    fn require(&mut self, holds: bool, place: Setting<'_>, circumstance: &str) {
        if !holds {
            let message = format!("loop does not start {circumstance}");
            self.findings.push(Finding::new(Rule::HostConfig, self.source.at(place.span), message));
        }
    }
}

/// An address that Git can clone. The first or the second group is its server.
static CLONE_URL: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^(?:(?:https?|ssh)://(?:[^/]*@)?([^/]+)/|[^@/]+@([^:/]+):).")
        .expect("a valid pattern")
});

/// Where loop opens pull requests: `github` or `gitlab`.
fn code_host(repo: Setting<'_>) -> Option<&'static str> {
    let url = repo.get("url").text();
    let is_on_github = url.contains("github.com/") || url.contains("github.com:");
    let server = CLONE_URL.captures(&url).and_then(|it| it.get(1).or(it.get(2)));
    let is_on_gitlab = server.is_some_and(|it| it.as_str().contains("gitlab"));
    let declared = ["github", "gitlab"].into_iter().find(|key| repo.get(key).is_set());
    declared.or(is_on_github.then_some("github")).or(is_on_gitlab.then_some("gitlab"))
}
