//! The fixes that only an editor asks for. A check does not pay for them.

use std::path::Path;
use std::sync::Arc;

use base::finding::{Finding, Fix, Target};
use base::limits::MAX_TAG_BYTES_FOR_TRIALS;
use base::rule::Rule;
use base::source::{Location, Span};
use db::Snapshot;
use project::binding::Binding;
use project::check::outline_of;
use project::config::config_for;
use template::parse::Template;
use template::suppression;

use crate::calls::forgotten_values;
use crate::cursor::Bound;

/// The finding's own fixes, then those in other files, and last the ways to silence it.
pub fn quick_fixes(snapshot: &Snapshot, finding: &Finding) -> Vec<Fix> {
    let mut fixes = finding.fixes.clone();
    fixes.extend(forgotten_values(snapshot, finding));
    let Finding { rule, location, .. } = finding;
    let outline = rule.is_suppressible().then(|| outline_of(snapshot, location.path()));
    let outer = outline.as_deref().and_then(Option::as_ref);
    let comments = outer.map(|it| suppression::outer::fixes(it, *rule, location.span.start));
    let further = further_fixes(snapshot, finding, comments.is_none());
    for fix in [further, comments].into_iter().flatten().flatten() {
        if !fixes.iter().any(|known| known.title == fix.title) {
            fixes.push(fix);
        }
    }
    fixes
}

/// `may_silence` is false where a comment of the outer file does that.
fn further_fixes(snapshot: &Snapshot, finding: &Finding, may_silence: bool) -> Option<Vec<Fix>> {
    let inner = |at: &Location| Bound::at(snapshot, at.path(), at.span.start);
    // A partial is read by the engine of its caller, and with that caller's settings.
    let (Bound { binding, template }, _) =
        inner(finding.callers.first().unwrap_or(&finding.location))?;
    let (root, file, start) =
        (Arc::clone(&binding.template.file), finding.location.path(), finding.location.span.start);
    let (template, offset) = match template.source.offset_of(file, start) {
        Some(offset) => (template, offset),
        None => (binding.parse_partial(snapshot, file).ok()?, start),
    };
    let config = config_for(snapshot, &root);
    let name = finding.location.text().trim_matches(['"', '\'', '[', ']']);

    let mut fixes = Vec::from_iter(escape(&binding, &template, finding, offset));
    fixes.extend(match finding.rule {
        Rule::UnknownPartial => create_partial(snapshot, &binding, &root, name),
        Rule::UnknownHelper if binding.host.is_none() && is_word(name) => {
            config.as_ref().and_then(|it| it.declare_helper(binding.entry(), name))
        }
        _ => None,
    });
    let located = |fixes: Vec<Fix>| -> Vec<Fix> {
        fixes.into_iter().filter_map(|fix| fix.in_file(&template.source, file)).collect()
    };
    let mut fixes = located(fixes);
    if may_silence && finding.rule.is_suppressible() {
        let style = binding.syntax.comments();
        let mut comments = style
            .map(|style| suppression::fixes(style, &template, finding.rule, offset))
            .unwrap_or_default();
        comments.retain(|fix| adds_comment(&binding, &template, fix));
        let comments = located(comments);
        if comments.is_empty() {
            fixes.extend(config.and_then(|it| it.turn_off(binding.entry(), finding.rule)));
        }
        fixes.extend(comments);
    }
    Some(fixes)
}

/// A new file in the first folder of partials, with the extension of those that are there.
fn create_partial(
    snapshot: &Snapshot,
    binding: &Binding,
    caller: &Path,
    name: &str,
) -> Option<Fix> {
    let partials = &binding.partials;
    let folder = partials.folders.first()?;
    if !name.split('/').all(is_word) {
        return None;
    }
    let sibling = partials.any_file(snapshot);
    let extension = sibling.as_deref().unwrap_or(caller).extension().unwrap_or_default();
    let is_named_so = |file: &String| (partials.naming)(Path::new(file)).as_deref() == Some(name);
    let extended = Path::new(name).with_added_extension(extension).to_str()?.to_owned();
    let file = [extended, name.to_owned()].into_iter().find(is_named_so)?;
    let path = folder.join(&file);
    (snapshot.kind(&path) == db::FileKind::Missing).then(|| Fix {
        title: format!("Create the partial `{file}`"),
        target: Target::New(path),
        edits: Vec::new(),
        is_certain: false,
    })
}

/// Keeps as text a tag that looks like JSON or like `${{ … }}`, or that makes no sense at all.
fn escape(binding: &Binding, template: &Template, finding: &Finding, offset: usize) -> Option<Fix> {
    let tag = template.outline.tag_at(offset)?;
    let (before, rest) = template.source.text().split_at(tag.start);
    let (opener, escaped) = binding.syntax.escaped_opener()?;
    let inside = rest.strip_prefix(opener)?.trim_start();
    let looks_foreign = before.ends_with('$') || inside.starts_with(['"', '\'']);
    let is_block = template.outline.block_of(tag).is_some();
    let may_be_text = match finding.rule {
        Rule::SyntaxError => looks_foreign || finding.fixes.is_empty(),
        Rule::UnknownHelper | Rule::UnknownVariable => looks_foreign,
        _ => false,
    };
    let opener = Span::new(tag.start, tag.start + opener.len());
    (may_be_text && !is_block && !before.ends_with('\\'))
        .then(|| Fix::new("Keep the braces as text", opener, escaped))
}

/// Whether the fix really adds a comment. In a raw block, for example, its text would be printed.
fn adds_comment(binding: &Binding, template: &Template, fix: &Fix) -> bool {
    if template.outline.tag_bytes() > MAX_TAG_BYTES_FOR_TRIALS {
        return false;
    }
    let edited = binding.reparse(template, template.source.edited(&fix.edits));
    edited.outline.comments.len() > template.outline.comments.len()
        && edited.errors.len() <= template.errors.len()
}

/// Safe as one step of a path: it cannot lead out of a folder.
fn is_word(name: &str) -> bool {
    name.starts_with(|c: char| c.is_alphanumeric() || c == '_')
        && name.chars().all(|c| c.is_alphanumeric() || "_-.".contains(c))
}
