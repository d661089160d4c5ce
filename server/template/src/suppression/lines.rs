//! Lines as a suppression counts them: a line end inside a tag or a comment is none.

use base::source::Span;

use crate::parse::Template;

/// The start of each line but the first.
pub(super) struct Lines(Vec<usize>);

impl Lines {
    pub(super) fn of(template: &Template) -> Lines {
        let is_inside = |spans: &[Span], at: usize| {
            spans.get(spans.partition_point(|it| it.end <= at)).is_some_and(|it| it.contains(at))
        };
        let outline = &template.outline;
        let ends = memchr::memchr_iter(b'\n', template.source.text().as_bytes())
            .filter(|&at| !is_inside(&outline.tags, at) && !is_inside(&outline.comments, at));
        Lines(ends.map(|at| at + 1).collect())
    }

    pub(super) fn start(&self, offset: usize) -> usize {
        self.index(offset).checked_sub(1).map_or(0, |line| self.0[line])
    }

    pub(super) fn end_of_next(&self, offset: usize) -> usize {
        self.0.get(self.index(offset) + 1).copied().unwrap_or(usize::MAX)
    }

    fn index(&self, offset: usize) -> usize {
        self.0.partition_point(|&start| start <= offset)
    }
}
