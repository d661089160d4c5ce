//! The sentences that the human and Markdown formats share.

use std::path::Path;

use base::limits::MAX_LISTED_NAMES;
use base::source::TemplateId;
use project::diff::{Change, Detail, Difference, Section, Status, causes_of};
use template::tokens::{Tokens, with_commas};

use super::Report;
use crate::cli::text::{counted, short_and_harmless};

#[derive(Clone, Copy)]
pub(super) struct Wording<'a> {
    pub(super) report: &'a Report<'a>,
    /// Sets off a name or a message, all of which come from the repository.
    pub(super) quote: fn(&str) -> String,
}

impl<'a> Wording<'a> {
    pub(super) fn plain(report: &'a Report<'a>) -> Wording<'a> {
        Wording { report, quote: str::to_owned }
    }

    /// `3 prompts changed, 1 new since HEAD`
    pub(super) fn summary(self) -> String {
        let statuses = [
            (Status::Changed, "changed"),
            (Status::Moved, "moved"),
            (Status::New, "added"),
            (Status::Removed, "removed"),
        ];
        let mut parts = Vec::new();
        for (status, word) in statuses {
            match self.report.comparison.changes.iter().filter(|it| it.status() == status).count() {
                0 => {}
                count if parts.is_empty() => {
                    parts.push(format!("{} {word}", counted(count, "prompt")))
                }
                count => parts.push(format!("{count} {word}")),
            }
        }
        parts.extend(parts.is_empty().then(|| "No prompt changed".to_owned()));
        format!("{} since {}", parts.join(", "), self.quoted(self.report.base))
    }

    /// The prompts that no section has: those that are only moved, new or removed.
    pub(super) fn listed(self) -> impl Iterator<Item = (&'static str, &'a Change)> {
        let kinds = [(Status::Moved, "moved"), (Status::New, "new"), (Status::Removed, "removed")];
        kinds.into_iter().flat_map(move |(status, word)| {
            let changes = self.report.comparison.changes.iter();
            let bare = changes.filter(move |it| it.status() == status && it.differences.is_empty());
            bare.map(move |it| (word, it))
        })
    }

    /// What the comparison may have missed.
    pub(super) fn caveats(self) -> Vec<String> {
        let Report { comparison, base, .. } = self.report;
        let unsupported = (!comparison.unsupported.is_empty()).then(|| {
            let names = self.list(comparison.unsupported.iter().map(|it| self.name(it)));
            format!("not compared, since their engine is not supported: {names}")
        });
        let broken = comparison.mistakes.before.first().map(|mistake| {
            let (file, base) = (self.file(mistake.location.path()), self.quoted(base));
            format!("{file} has a mistake in {base}, so prompts may be listed as new that are not")
        });
        let none = (!comparison.has_templates).then(|| {
            "found no template to compare; `prompt-lsp list` says how they are found".to_owned()
        });
        [none, unsupported, broken].into_iter().flatten().collect()
    }

    pub(super) fn name(self, template: &TemplateId) -> String {
        self.quoted(&self.report.folder.name(template))
    }

    /// What there is to say of a prompt after its name.
    pub(super) fn facts(self, change: &Change) -> String {
        let former = change.names.before.as_ref().filter(|_| change.status() == Status::Moved);
        let status = match change.status() {
            Status::New => Some("new"),
            Status::Removed => Some("removed"),
            Status::Changed | Status::Moved => None,
        };
        let values = |verb: &str, paths: &[String]| {
            (!paths.is_empty())
                .then(|| format!("{verb} {}", self.list(paths.iter().map(|it| self.quoted(it)))))
        };
        let facts = [
            status.filter(|_| !change.differences.is_empty()).map(str::to_owned),
            former.map(|it| format!("was {}", self.name(it))),
            tokens(change),
            values("values added:", &change.own_values.after),
            values("values dropped:", &change.own_values.before),
        ];
        let facts = Vec::from_iter(facts.into_iter().flatten());
        if facts.is_empty() { "not rendered".to_owned() } else { facts.join("; ") }
    }

    /// The heading of a section with several prompts.
    pub(super) fn reach(self, section: &Section<'_>) -> String {
        let prompts = counted(section.prompts.len(), "prompt");
        match self.causes(section) {
            Some(causes) => format!("{prompts} changed by {causes}"),
            None => format!("{prompts} changed in the same way"),
        }
    }

    /// The edited files, unless each prompt's own file is the only one.
    pub(super) fn causes(self, section: &Section<'_>) -> Option<String> {
        let causes = causes_of(section.differences.iter().copied());
        let own = &*section.prompts[0].name().file;
        let is_shared = |it: &&Change| causes_of(&it.differences).contains(&causes[0]);
        let is_obvious = causes.is_empty()
            || causes == [own]
                && (section.prompts.len() == 1 || !section.prompts.iter().all(is_shared));
        (!is_obvious).then(|| self.list(causes.iter().map(|it| self.file(it))))
    }

    /// The sentence for a difference that is no hunk.
    pub(super) fn failure(self, difference: &Difference) -> Option<String> {
        let (verdict, error) = match &difference.detail {
            Detail::Output(_) | Detail::Source(_) => return None,
            Detail::Fails(error) => ("fails to render", error),
            Detail::FailedBefore(error) => ("renders now, but failed", error),
        };
        let sample =
            difference.sample.as_ref().map(|it| format!(" with the sample {}", self.quoted(it)));
        let place = self.quoted(&self.report.folder.place(&error.location.in_file()));
        Some(format!(
            "{verdict}{} at {place}: {}",
            sample.unwrap_or_default(),
            self.quoted(&error.message)
        ))
    }

    fn file(self, path: &Path) -> String {
        self.quoted(&self.report.folder.relative(path))
    }

    fn quoted(self, text: &str) -> String {
        (self.quote)(&short_and_harmless(text))
    }

    fn list(self, names: impl ExactSizeIterator<Item = String>) -> String {
        let more = names.len().checked_sub(MAX_LISTED_NAMES).filter(|&more| more > 0);
        let names = names.take(MAX_LISTED_NAMES).chain(more.map(|it| format!("and {it} more")));
        Vec::from_iter(names).join(", ")
    }
}

/// `120 → 135 tokens (+15)`
fn tokens(change: &Change) -> Option<String> {
    let one = |count| format!("{} token{}", with_commas(count), if count == 1 { "" } else { "s" });
    Some(match change.tokens.both() {
        [Some(Tokens(before)), Some(Tokens(after))] if before != after => {
            let sign = if after > before { '+' } else { '-' };
            let step = with_commas(before.abs_diff(after));
            format!("{} → {} ({sign}{step})", with_commas(before), one(after))
        }
        [Some(Tokens(count)), Some(_)] => format!("{} (±0)", one(count)),
        [Some(Tokens(count)), None] if change.status() != Status::Removed => {
            format!("{} before", one(count))
        }
        [before, after] => one(after.or(before)?.0),
    })
}
