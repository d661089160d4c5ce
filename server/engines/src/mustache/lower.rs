//! Drops the lines that hold only tags, and puts the rest in its sections.

use base::advice::Advice;
use base::finding::Finding;
use base::limits::MAX_NESTING;
use base::source::Span;
use template::lowering::BlockStack;
use template::parse::{Outline, Parsed};

use super::scan::{self, Kind, Tag};
use super::{Indent, Input, Node, Runtime, Section};

enum Piece<'t> {
    Node(Node),
    Tag(&'t Tag, Option<Indent>),
}

pub(super) fn lower(input: Input<'_>) -> Parsed {
    let mut errors = Vec::new();
    let tags = scan::tags(input, &mut errors);
    let gaps = Vec::from_iter((0..=tags.len()).map(|at| {
        let start = at.checked_sub(1).map_or(0, |before| tags[before].span.end);
        Span::new(start, tags.get(at).map_or(input.text.len(), |tag| tag.span.start))
    }));
    let pieces = match input.syntax {
        Runtime::JavaScript => by_lines(input, &gaps, &tags),
        Runtime::Chevron | Runtime::LangChain => by_tags(input, &gaps, &tags),
    };
    let mut builder = Builder { input, errors, open: BlockStack::default(), nodes: Vec::new() };
    for piece in pieces {
        match piece {
            Piece::Node(node) => builder.add(node),
            Piece::Tag(tag, _) if builder.open.len() > MAX_NESTING => {
                builder.errors.insert(0, input.too_deep(tag.span));
                break;
            }
            Piece::Tag(tag, indent) => builder.tag(tag, indent),
        }
    }
    let spans = |is_comment| {
        tags.iter()
            .filter(|it| (it.kind == Kind::Comment) == is_comment)
            .map(|it| it.span)
            .collect()
    };
    let prose = gaps.into_iter().filter(|it| !it.is_empty()).collect();
    builder.finish(Outline { prose, comments: spans(true), tags: spans(false), blocks: Vec::new() })
}

/// mustache.js drops the white space of a line that has tags, if nothing else on it prints.
fn by_lines<'t>(input: Input<'_>, gaps: &[Span], tags: &'t [Tag]) -> Vec<Piece<'t>> {
    let (mut pieces, mut line, mut start) = (Vec::new(), Vec::new(), 0);
    let mut end_line = |line: &mut Vec<Piece<'t>>, span: Span| {
        let is_blank = |piece: &Piece<'_>| match piece {
            Piece::Node(Node::Text(text)) => input.slice(*text).trim().is_empty(),
            Piece::Node(_) => true,
            Piece::Tag(tag, _) => !tag.kind.prints(),
        };
        if line.iter().all(is_blank) && line.iter().any(|it| matches!(it, Piece::Tag(..))) {
            line.retain(|it| matches!(it, Piece::Tag(..)));
        } else if !matches!(input.slice(span), "" | "\n") {
            pieces.push(Piece::Node(Node::LineStart { is_first: span.start == 0 }));
        }
        pieces.append(line);
    };
    for (at, gap) in gaps.iter().enumerate() {
        let mut end = gap.start;
        for text in input.slice(*gap).split_inclusive('\n') {
            line.push(Piece::Node(Node::Text(Span::new(end, end + text.len()))));
            end += text.len();
            if text.ends_with('\n') {
                end_line(&mut line, Span::new(std::mem::replace(&mut start, end), end));
            }
        }
        let indent = (start >= gap.start)
            .then(|| Indent { before: Span::new(start, gap.end), is_on_first_line: start == 0 });
        line.extend(tags.get(at).map(|tag| Piece::Tag(tag, indent)));
    }
    end_line(&mut line, Span::new(start, input.text.len()));
    pieces
}

/// chevron drops the line of a tag that is alone on it, but for its tabs and the indent of a partial.
fn by_tags<'t>(input: Input<'_>, gaps: &[Span], tags: &'t [Tag]) -> Vec<Piece<'t>> {
    let (mut pieces, mut start, mut was_alone) = (Vec::new(), 0, true);
    for (at, tag) in tags.iter().enumerate() {
        let (before, after) = (&input.text[start..tag.span.start], input.slice(gaps[at + 1]));
        let starts_line = before.rsplit_once('\n').map(|it| it.1).or(was_alone.then_some(before));
        let line_end = after.find('\n');
        let ends_line = after[..line_end.unwrap_or(after.len())].trim().is_empty()
            && (line_end.is_some() || at + 1 == tags.len());
        was_alone =
            starts_line.is_some_and(|it| it.trim().is_empty()) && ends_line && !tag.kind.prints();
        let kept = if was_alone && tag.kind != Kind::Partial {
            before.trim_end_matches(' ')
        } else {
            before
        };
        pieces.extend([
            Piece::Node(Node::Text(Span::new(start, start + kept.len()))),
            Piece::Tag(tag, None),
        ]);
        start = tag.span.end + line_end.filter(|_| was_alone).map_or(0, |it| it + 1);
    }
    pieces.push(Piece::Node(Node::Text(Span::new(start, input.text.len()))));
    pieces
}

struct Builder<'a> {
    input: Input<'a>,
    errors: Vec<Finding>,
    open: BlockStack<Section>,
    nodes: Vec<Node>,
}

impl Builder<'_> {
    fn add(&mut self, node: Node) {
        self.open.last_mut().map_or(&mut self.nodes, |it| &mut it.body).push(node);
    }

    fn tag(&mut self, &Tag { kind, span, name }: &Tag, indent: Option<Indent>) {
        let name = self.input.name(name);
        match kind {
            Kind::Escaped | Kind::Unescaped | Kind::Unclosed => {
                self.add(Node::Value {
                    span,
                    name,
                    is_escaped: kind == Kind::Escaped,
                    is_damaged: kind == Kind::Unclosed,
                });
            }
            Kind::Open | Kind::OpenInverted => {
                self.open.open(
                    name.span,
                    span,
                    Section {
                        span,
                        name,
                        is_inverted: kind == Kind::OpenInverted,
                        body: Vec::new(),
                    },
                );
            }
            Kind::Close => {
                self.errors
                    .extend(self.mismatch(span, name.span).filter(|_| self.errors.is_empty()));
                self.open.note_close(span);
                self.end_section(span.end);
            }
            Kind::Partial => self.add(Node::Partial { span, name, indent }),
            Kind::Comment | Kind::Delimiters | Kind::Void => {}
        }
    }

    fn mismatch(&self, tag: Span, name: Span) -> Option<Finding> {
        let Some(Section { name: own, .. }) = self.open.last() else {
            return Some(self.input.error(tag, "this tag closes no section"));
        };
        let advice = match own.text.split_once(' ') {
            _ if own.text == self.input.slice(name) => return None,
            Some(("if" | "each" | "with", _)) => {
                Advice::new("Mustache has no helpers; write `{{#name}}…{{/name}}`")
            }
            Some(("unless", _)) => {
                Advice::new("Mustache has no helpers; write `{{^name}}…{{/name}}`")
            }
            _ => Advice::respell("it ends with its own name", name, &own.text),
        };
        let message = format!(
            "the open section is `{}`, from line {}",
            self.input.excerpt(own.span),
            self.input.line(own.span)
        );
        Some(self.input.error(tag, message).advised(advice))
    }

    fn end_section(&mut self, end: usize) {
        if let Some(section) = self.open.pop() {
            self.add(Node::Section(Section {
                span: Span::new(section.span.start, end),
                ..section
            }));
        }
    }

    fn finish(mut self, outline: Outline) -> Parsed {
        while let Some(Section { span, name, .. }) = self.open.last() {
            let message = format!(
                "this section is never closed; it needs `{{{{/{}}}}}`",
                self.input.excerpt(name.span)
            );
            self.errors.extend(self.errors.is_empty().then(|| self.input.error(*span, message)));
            self.end_section(self.input.text.len());
        }
        let outline = Outline { blocks: self.open.into_outline(), ..outline };
        Parsed { typed_tree: Box::new(self.nodes), outline, errors: self.errors }
    }
}
