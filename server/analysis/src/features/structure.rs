//! The headings and blocks of a file: as a tree, and as lines to fold.

use std::path::Path;

use super::navigation::tags_of;
use crate::markdown;
use crate::source::Span;
use crate::syntax::Template;
use crate::workspace::Snapshot;

/// A block, or a heading with the text below it.
#[derive(Debug)]
pub struct Section {
    pub title: String,
    /// The level of a heading. A block has none.
    pub level: Option<usize>,
    /// The heading's line, or the opening tag.
    pub head: Span,
    pub span: Span,
    pub children: Vec<Section>,
}

/// Lines count from 0, and both belong to the fold.
#[derive(Debug)]
pub struct Fold {
    pub first_line: usize,
    pub last_line: usize,
    pub is_comment: bool,
}

const LONGEST_TITLE: usize = 100;

enum Mark {
    Heading(usize),
    Open,
    /// The opening tag of a block that is never closed.
    Unclosed,
    Middle,
    Close,
}

impl Snapshot {
    /// The outermost sections. `None` if the file is not ours.
    pub fn sections(&self, path: &Path) -> Option<Vec<Section>> {
        let mut all: Vec<_> =
            self.templates_in(path).iter().flat_map(|(_, it)| sections(it)).collect();
        all.sort_by_key(|section| section.span);
        self.is_claimed(path).then_some(all)
    }

    /// Each branch of a block, comment and heading that has more than one line.
    pub fn folds(&self, path: &Path) -> Option<Vec<Fold>> {
        let mut pending = self.sections(path)?;
        let source = self.source(path).ok()?;
        let line = |offset: usize| source.lines().line_of(offset);
        let whole = |span: Span, is_comment| Fold {
            first_line: line(span.start),
            last_line: line(span.end),
            is_comment,
        };
        let mut folds = Vec::new();
        while let Some(section) = pending.pop() {
            folds.extend(section.level.map(|_| whole(section.span, false)));
            pending.extend(section.children);
        }
        for (_, template) in self.templates_in(path) {
            let in_file = |span| template.source.span_in_file(span);
            folds.extend(template.outline.comments.iter().map(|&it| whole(in_file(it), true)));
            for block in &template.outline.blocks {
                let lines = || tags_of(block).map(|tag| line(in_file(tag).start));
                // The tag that ends a branch stays in sight.
                folds.extend(lines().zip(lines().skip(1)).map(|(first_line, next)| Fold {
                    first_line,
                    last_line: next.saturating_sub(1),
                    is_comment: false,
                }));
            }
        }
        folds.retain(|fold| fold.first_line < fold.last_line);
        folds.sort_by_key(|fold| (fold.first_line, std::cmp::Reverse(fold.last_line)));
        Some(folds)
    }
}

/// A heading reaches to the next that is as high, but never past the branch that it is in.
fn sections(template: &Template) -> Vec<Section> {
    let mut tree = Tree { template, open: Vec::new(), done: Vec::new() };
    for (span, mark) in marks(template) {
        match mark {
            Mark::Heading(level) => {
                tree.end_headings(level, span.start);
                tree.begin(span, Some(level));
            }
            Mark::Open => tree.begin(span, None),
            Mark::Unclosed => {
                tree.begin(span, None);
                tree.end(span.end);
            }
            Mark::Middle => tree.end_headings(1, span.start),
            Mark::Close => {
                tree.end_headings(1, span.start);
                tree.end(span.end);
            }
        }
    }
    tree.end_headings(1, template.source.text().len());
    tree.done
}

fn marks(template: &Template) -> Vec<(Span, Mark)> {
    let mut marks = headings(template);
    for block in &template.outline.blocks {
        let Some(close) = block.close else {
            marks.push((block.open, Mark::Unclosed));
            continue;
        };
        marks.extend([(block.open, Mark::Open), (close, Mark::Close)]);
        marks.extend(block.middles.iter().map(|&tag| (tag, Mark::Middle)));
    }
    marks.sort_by_key(|(span, _)| span.start);
    marks
}

fn headings(template: &Template) -> Vec<(Span, Mark)> {
    let text = template.source.text();
    let code = markdown::code_spans(text);
    let holds = |spans: &[Span], offset: usize| {
        spans
            .get(spans.partition_point(|it| it.end <= offset))
            .is_some_and(|it| it.contains(offset))
    };
    let mut end = 0;
    let heading = |line: &str| {
        end += line.len();
        let rest = line.trim_start_matches(['\u{feff}', ' ']);
        let (start, title) = (end - rest.len(), rest.trim_start_matches('#'));
        let level = rest.len() - title.len();
        let is_heading = (1..=6).contains(&level)
            && !line.starts_with("    ")
            && title.starts_with([' ', '\t'])
            && !title.trim().is_empty();
        (is_heading && holds(&template.outline.prose, start) && !holds(&code, start))
            .then(|| (Span::new(start, start + rest.trim_end().len()), Mark::Heading(level)))
    };
    text.split_inclusive('\n').filter_map(heading).collect()
}

struct Tree<'a> {
    template: &'a Template,
    /// The innermost is last. Their places are still those in the template.
    open: Vec<Section>,
    done: Vec<Section>,
}

impl Tree<'_> {
    fn begin(&mut self, head: Span, level: Option<usize>) {
        let written = &self.template.source.text()[head.start + level.unwrap_or(0)..head.end];
        let words: Vec<&str> = written.split_whitespace().collect();
        let title = words.join(" ").chars().take(LONGEST_TITLE).collect();
        self.open.push(Section { title, level, head, span: head, children: Vec::new() });
    }

    fn end_headings(&mut self, level: usize, next: usize) {
        while self.open.last().is_some_and(|it| it.level >= Some(level)) {
            self.end(self.template.source.text()[..next].trim_end().len());
        }
    }

    fn end(&mut self, end: usize) {
        let Some(mut section) = self.open.pop() else { return };
        let (source, Span { start, end: head_end }) = (&self.template.source, section.head);
        section.head = source.span_in_file(Span::new(start, head_end.min(end)));
        section.span = source.span_in_file(Span::new(start, end));
        self.open.last_mut().map_or(&mut self.done, |parent| &mut parent.children).push(section);
    }
}
