//! The `${…}` in a data file that its loader fills, so that no engine ever sees them.

use base::source::Span;
use template::checker::Facts;

use super::Review;
use crate::claims::traced::traced_at;
use crate::pattern::pattern;

impl Review<'_> {
    pub(super) fn excuse_interpolations(&self, facts: &mut Facts) {
        let (id, text) = (&self.binding.template, self.template.source.text());
        if id.key.is_none()
            || !text.contains("${")
            || !traced_at(self.snapshot, &self.root)
                .whole
                .data_files
                .interpolated
                .contains(&*id.file)
        {
            return;
        }
        let found = pattern!(r"\$\{(?:[^{}]|\{[^{}]*\})*\}").find_iter(text);
        let spans = Vec::from_iter(found.map(|it| Span::new(it.start(), it.end())));
        let is_inside = |span: Span| spans.iter().any(|it| it.covers(span));
        facts.findings.retain(|it| it.location.id() != id || !is_inside(it.location.span));
        facts.absences.retain(|it| it.location.id() != id || !is_inside(it.location.span));
    }
}
