//! The fixes that only an editor asks for. A check does not pay for them.

use std::path::Path;

use crate::finding::{Finding, Fix, Target};
use crate::rules::Rule;
use crate::setup::Setup;
use crate::source::{Location, Source, Span};
use crate::suppression;
use crate::syntax::Template;
use crate::workspace::Snapshot;

impl Snapshot {
    /// The finding's own fixes, then those in other files, and last the ways to silence it.
    pub fn quick_fixes(&self, finding: &Finding) -> Vec<Fix> {
        let mut fixes = finding.fixes.clone();
        for fix in self.further_fixes(finding).unwrap_or_default() {
            if !fixes.iter().any(|known| known.title == fix.title) {
                fixes.push(fix);
            }
        }
        fixes
    }

    fn further_fixes(&self, finding: &Finding) -> Option<Vec<Fix>> {
        let inner = |at: &Location| self.template_at(at.path(), at.span.start);
        let (path, offset) = inner(&finding.location);
        // A partial is read by the engine of its caller, and with that caller's settings.
        let (root, _) = inner(finding.callers.first().unwrap_or(&finding.location));
        let setup = self.setup(&root)?;
        let template = match path == root {
            true => self.template(&setup, &path),
            false => self.shared_template(&setup.syntax, &path),
        };
        let template = template.ok()?;
        let config = self.config_for(&root);
        let name = finding.location.text().trim_matches(['"', '\'', '[', ']']);

        let mut fixes = Vec::from_iter(escape(&setup, &template, finding, offset));
        fixes.extend(match finding.rule {
            Rule::UnknownPartial => self.create_partial(&setup, &root, name),
            Rule::UnknownHelper if setup.host.is_none() && is_word(name) => {
                config.as_ref().zip(setup.entry).and_then(|(it, at)| it.declare_helper(at, name))
            }
            _ => None,
        });
        let located = |fixes: Vec<Fix>| {
            let at = template.source.at(Span::empty(offset));
            Finding::new(finding.rule, at, "").with_fixes(fixes).in_file().fixes
        };
        let mut fixes = located(fixes);
        if finding.rule.is_suppressible() {
            let style = setup.syntax.comments();
            let mut comments = style
                .map(|style| suppression::fixes(style, &template, finding.rule, offset))
                .unwrap_or_default();
            comments.retain(|fix| adds_comment(&setup, &template, fix));
            let comments = located(comments);
            if comments.is_empty() {
                fixes.extend(config.and_then(|it| it.turn_off(setup.entry, finding.rule)));
            }
            fixes.extend(comments);
        }
        Some(fixes)
    }

    /// A new file in the first folder of partials, with the extension of those that are there.
    fn create_partial(&self, setup: &Setup, caller: &Path, name: &str) -> Option<Fix> {
        let partials = &setup.partials;
        let folder = partials.folders.first()?;
        if !name.split('/').all(is_word) {
            return None;
        }
        let sibling = partials.names(self).iter().find_map(|it| partials.path_of(self, it));
        let extension = sibling.as_deref().unwrap_or(caller).extension().unwrap_or_default();
        let is_named_so =
            |file: &String| (partials.naming)(Path::new(file)).as_deref() == Some(name);
        let extended = Path::new(name).with_added_extension(extension).to_str()?.to_owned();
        let file = [extended, name.to_owned()].into_iter().find(is_named_so)?;
        let path = folder.join(&file);
        (self.disk().entry(&path) == crate::Entry::Missing).then(|| Fix {
            title: format!("Create the partial `{file}`"),
            target: Target::New(path),
            edits: Vec::new(),
            is_certain: false,
        })
    }
}

/// Keeps as text a tag that looks like JSON or like `${{ … }}`, or that makes no sense at all.
fn escape(setup: &Setup, template: &Template, finding: &Finding, offset: usize) -> Option<Fix> {
    let tag = template.outline.tag_at(offset)?;
    let (before, rest) = template.source.text().split_at(tag.start);
    let inside = rest.strip_prefix("{{")?.trim_start();
    let looks_foreign = before.ends_with('$') || inside.starts_with(['"', '\'']);
    let is_block =
        template.outline.blocks.iter().any(|block| {
            block.open == tag || block.close == Some(tag) || block.middles.contains(&tag)
        });
    let may_be_text = match finding.rule {
        Rule::SyntaxError => looks_foreign || finding.fixes.is_empty(),
        Rule::UnknownHelper | Rule::UnknownVariable => looks_foreign,
        _ => false,
    };
    let opener = Span::new(tag.start, tag.start + "{{".len());
    let escaped = setup.syntax.escaped_braces()?;
    (may_be_text && !is_block && !before.ends_with('\\'))
        .then(|| Fix::new("Keep the braces as text", opener, escaped))
}

/// In a raw block, for one, a comment would be printed.
fn adds_comment(setup: &Setup, template: &Template, fix: &Fix) -> bool {
    // Each answer costs a parse, and a request may need dozens.
    const MOST_TAG_BYTES: usize = 30_000;
    if template.outline.tags.iter().map(|tag| tag.len()).sum::<usize>() > MOST_TAG_BYTES {
        return false;
    }
    let source = Source::new(template.source.path(), template.source.edited(&fix.edits));
    let edited = Template::parse(&*setup.syntax, source, Some(template));
    edited.outline.comments.len() > template.outline.comments.len()
        && edited.errors.len() <= template.errors.len()
}

/// Safe as one step of a path: it cannot lead out of a folder.
fn is_word(name: &str) -> bool {
    name.starts_with(|c: char| c.is_alphanumeric() || c == '_')
        && name.chars().all(|c| c.is_alphanumeric() || "_-.".contains(c))
}
