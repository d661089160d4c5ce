//! Reads a `loop.yaml`: which templates it names, and what is wrong with how it names them.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use base::advice::Advice;
use base::data::{self, Node};
use base::finding::{Finding, Severity};
use base::paths;
use base::rule::Rule;
use base::source::{Decoded, Source, Span, TemplateId, without_bom};
use db::{FileKind, Snapshot};

use super::kinds::{KEYS, Kind};
use super::project::{Named, Project};
use super::{constraints, guide, recognition, scalar, shapes};

/// Gives `None` if the file is another program's.
pub(super) fn read(snapshot: &Snapshot, source: &Arc<Source>) -> Option<Project> {
    let mut reader = ProjectReader { snapshot, source, project: Project::default() };
    match data::parse(source) {
        Ok(root) if recognition::is_project(&root) => reader.read(&root),
        Err(mistake) if recognition::has_project_lines(source.text()) => reader.not_yaml(mistake),
        _ => return None,
    }
    Some(reader.project)
}

struct ProjectReader<'a> {
    snapshot: &'a Snapshot,
    source: &'a Arc<Source>,
    project: Project,
}

const QUOTE_IT: &str =
    "YAML reads `{{` at the start of a value as a map, so put the template in quotes";

impl ProjectReader<'_> {
    fn read(&mut self, root: &Node) {
        self.repeated_key();
        self.project.findings.extend(shapes::mistakes(self.source, root));
        self.project.findings.extend(constraints::mistakes(self.source, root));
        let self_review = root.get("workflow").and_then(|it| it.get("self_review"));
        self.project.settings.has_self_review = self_review.and_then(scalar::flag) == Some(true);
        let sources = root.get("sources").and_then(Node::items).unwrap_or_default();
        self.project.settings.lacks_comments =
            !sources.is_empty() && !sources.iter().any(loads_comments);

        for (kind, section, key) in KEYS {
            let Some(value) = root.get(section).and_then(|section| section.get(key)) else {
                continue;
            };
            match section {
                "pr" => self.pull_request_text(kind, key, value),
                "prompts" => self.prompt_file(kind, value),
                _ => {
                    let steps = value.items().unwrap_or_default().iter();
                    steps
                        .filter_map(|step| step.get("agent"))
                        .for_each(|it| self.prompt_file(kind, it));
                }
            }
        }
        self.unnamed_session_file(root);
    }

    /// loop's YAML reader refuses a repeated key, as the reader of front matter does.
    fn repeated_key(&mut self) {
        let text = self.source.text();
        let body = Span::new(text.len() - without_bom(text).len(), text.len());
        if let Err(mistake) = data::parse_front_matter(self.source, body) {
            self.not_yaml(mistake);
        }
    }

    fn unnamed_session_file(&mut self, root: &Node) {
        const USUAL: &str = "prompts/session.md";
        let path = self.resolve(USUAL);
        let is_named = self.project.templates.iter().any(|it| it.template.as_file() == Some(&path));
        let has_key = root.get("prompts").and_then(|it| it.get("session")).is_some_and(is_set);
        if !is_named && !has_key && self.snapshot.has_file(&path) {
            let message = format!(
                "loop never reads `{USUAL}`, since `prompts.session` does not name it; {}",
                guide::COPYING_IS_NOT_ENOUGH
            );
            let finding = self.finding(Span::empty(root.span.start), message);
            self.project.findings.push(finding.with_severity(Severity::Hint));
        }
    }

    fn not_yaml(&mut self, mistake: Finding) {
        let line = self.source.text().lines().nth(mistake.location.line() - 1).unwrap_or_default();
        let is_unquoted =
            line.split_once(':').is_some_and(|(_, value)| value.trim_start().starts_with("{{"));
        let message = if is_unquoted { QUOTE_IT.to_owned() } else { mistake.message };
        self.project.findings.push(Finding { rule: Rule::HostConfig, message, ..mistake });
    }

    fn prompt_file(&mut self, kind: Kind, value: &Node) {
        let Some(written) = scalar::text(value).filter(|it| !it.is_empty()) else { return };
        let path = self.resolve(&written);
        if !self.add_file(kind, value, &path) {
            let cause = match self.snapshot.kind(&path) {
                FileKind::Folder => "is a folder",
                _ => "does not exist",
            };
            let finding = self.finding(
                value.span,
                format!("`{written}` {cause}, so loop fails when it needs it"),
            );
            self.project.findings.push(finding.advised(self.nearest_file(value, &path)));
        }
    }

    fn pull_request_text(&mut self, kind: Kind, key: &str, value: &Node) {
        let Some(text) = value.as_str().filter(|_| is_set(value)) else { return };
        let is_one_word = !text.contains(char::is_whitespace) && !text.contains("{{");
        if kind == Kind::PrBody && !text.contains('\n') {
            let path = self.resolve(text);
            if self.add_file(kind, value, &path) {
                return;
            }
            if is_one_word
                && !text.contains("://")
                && (text.contains('/') || path.extension().is_some_and(|it| !it.is_empty()))
            {
                let message = format!(
                    "`{text}` does not exist, so this path itself becomes the pull request's body"
                );
                let finding = self.finding(value.span, message).with_severity(Severity::Warning);
                return self
                    .project
                    .findings
                    .push(finding.advised(self.nearest_file(value, &path)));
            }
        }

        let rest = self.source.text()[value.span.end..].lines().next().unwrap_or_default();
        let is_plain = self.source.at(value.span).text() == text;
        if is_plain && rest.trim_start().starts_with('#') && rest.contains("{{") {
            let span = Span::new(
                value.span.end + rest.len() - rest.trim_start().len(),
                value.span.end + rest.len(),
            );
            let message =
                "YAML takes this for a comment and cuts it off; put the whole template in quotes";
            self.project
                .findings
                .push(self.finding(span, message).with_severity(Severity::Warning));
        }
        let at = self.source.at(value.span);
        let template = TemplateId::inside(self.source.path(), &format!("pr.{key}"));
        let text = value.decode(self.source).map(|text| Source::decoded(template.clone(), text));
        self.project.templates.push(Named { kind, at, template, text });
    }

    /// Returns whether there is such a file.
    fn add_file(&mut self, kind: Kind, value: &Node, path: &Path) -> bool {
        if !self.snapshot.has_file(path) {
            return false;
        }
        let at = self.source.at(value.span);
        let named = if path.starts_with(self.folder()) {
            Named { kind, at, template: path.into(), text: None }
        } else {
            // No search from that file finds this project, so it goes by its key here.
            let (_, section, key) =
                KEYS.iter().find(|(own, ..)| *own == kind).expect("each kind has a key");
            let earlier = self.project.templates.iter().filter(|named| named.kind == kind).count();
            let suffix = if *section == "steps" { format!(".{earlier}") } else { String::new() };
            let template =
                TemplateId::inside(self.source.path(), &format!("{section}.{key}{suffix}"));
            match self.snapshot.source(path) {
                Ok(file) => {
                    let text = Source::decoded(template.clone(), Decoded::whole(&file));
                    Named { kind, at, template, text: Some(text) }
                }
                Err(unreadable) => {
                    self.project.findings.push(unreadable);
                    return true;
                }
            }
        };
        self.project.templates.push(named);
        true
    }

    fn nearest_file(&self, value: &Node, missing: &Path) -> Option<Advice> {
        let folder = missing.parent().filter(|folder| folder.starts_with(self.folder()))?;
        let files = self.snapshot.files_below(folder, db::Ignored::Skip);
        let names = files.iter().filter_map(|file| file.strip_prefix(folder).ok()?.to_str());
        let name = missing.file_name()?.to_str()?;
        let start = value.span.start + self.source.at(value.span).text().rfind(name)?;
        Advice::nearest(name, Span::new(start, start + name.len()), names)
    }

    fn resolve(&self, written: &str) -> PathBuf {
        let home = || self.snapshot.env("HOME").map(PathBuf::from);
        let in_home = written.strip_prefix("~/").and_then(|rest| Some(home()?.join(rest)));
        paths::normalize(&in_home.unwrap_or_else(|| self.folder().join(written)))
    }

    fn folder(&self) -> &Path {
        self.source.path().parent().unwrap_or(self.source.path())
    }

    fn finding(&self, span: Span, message: impl std::fmt::Display) -> Finding {
        Finding::new(Rule::HostConfig, self.source.at(span), message)
    }
}

fn is_set(value: &Node) -> bool {
    scalar::text(value).is_some_and(|text| !text.is_empty())
}

/// A Markdown ticket has no comments, whatever the setting.
fn loads_comments(source: &Node) -> bool {
    let text = |key| source.get(key).and_then(Node::as_str);
    text("comments") != Some("none") && text("type") != Some("markdown")
}
