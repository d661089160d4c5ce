//! The headings and blocks of a file: as a tree, and as lines to fold.

use base::limits::MAX_OUTLINE_TITLE_CHARS;
use base::markdown;
use base::source::Span;
use template::parse::Template;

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

enum Mark {
    Heading(usize),
    Open,
    /// The opening tag of a block that is never closed.
    Unclosed,
    Middle,
    Close,
}

/// `lines` gives the first and the last line of a span.
pub(crate) fn folds(template: &Template, lines: impl Fn(Span) -> (usize, usize)) -> Vec<Fold> {
    let whole = |span: Span, is_comment| {
        let (first_line, last_line) = lines(span);
        Fold { first_line, last_line, is_comment }
    };
    let (mut pending, mut folds) = (sections(template), Vec::new());
    while let Some(section) = pending.pop() {
        folds.extend(section.level.map(|_| whole(section.span, false)));
        pending.extend(section.children);
    }
    folds.extend(template.outline.comments.iter().map(|&comment| whole(comment, true)));
    for block in &template.outline.blocks {
        let starts = || block.tags().map(|tag| lines(tag).0);
        // The tag that ends a branch stays in sight.
        folds.extend(starts().zip(starts().skip(1)).map(|(first_line, next)| Fold {
            first_line,
            last_line: next.saturating_sub(1),
            is_comment: false,
        }));
    }
    folds.retain(|fold| fold.first_line < fold.last_line);
    folds
}

/// A heading reaches to the next that is as high, but never past the branch that it is in.
pub(crate) fn sections(template: &Template) -> Vec<Section> {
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
    /// The innermost is last.
    open: Vec<Section>,
    done: Vec<Section>,
}

impl Tree<'_> {
    fn begin(&mut self, head: Span, level: Option<usize>) {
        let written = &self.template.source.text()[head.start + level.unwrap_or(0)..head.end];
        let words: Vec<&str> = written.split_whitespace().collect();
        let title = words.join(" ").chars().take(MAX_OUTLINE_TITLE_CHARS).collect();
        self.open.push(Section { title, level, head, span: head, children: Vec::new() });
    }

    fn end_headings(&mut self, level: usize, next: usize) {
        while self.open.last().is_some_and(|it| it.level >= Some(level)) {
            self.end(self.template.source.text()[..next].trim_end().len());
        }
    }

    fn end(&mut self, end: usize) {
        let Some(mut section) = self.open.pop() else { return };
        let Span { start, end: head_end } = section.head;
        section.head = Span::new(start, head_end.min(end));
        section.span = Span::new(start, end);
        self.open.last_mut().map_or(&mut self.done, |parent| &mut parent.children).push(section);
    }
}
