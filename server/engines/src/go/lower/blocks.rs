//! Nests texts and tags in their blocks.

use std::mem;

use base::finding::{Finding, Fix};
use base::limits::MAX_NESTING;
use base::source::Span;
use template::lowering::BlockStack;
use template::parse::Outline;

use super::Input;
use super::scope::{Mark, Scope};
use super::tag::{self, BlockKind, Role, Tag};
use super::tokens::{Kind, Written};
use crate::go::ast::{Action, Control, Definition, Node, Pipeline, TemplateCall, Tree};

pub(super) struct Builder<'a> {
    input: Input<'a>,
    scope: Scope<'a>,
    /// While a block is open, the body of this tree collects the nodes of its current branch.
    tree: Tree,
    /// For each definition, whether it is only white space, which another may replace.
    are_blank: Vec<bool>,
    open: BlockStack<Frame>,
    errors: Vec<Finding>,
    /// Mistakes of nesting, which are only reported if every tag could be read.
    misplaced: Vec<Finding>,
    /// A broken tag, string or comment may have swallowed a tag, or be half of one.
    pub(super) may_miss_tags: bool,
    /// How many findings so far a missing `end` would explain.
    explained: usize,
    /// The opening and closing tags of a block that, by their indents, do not belong together.
    uneven: Option<(Span, Span)>,
    too_deep: Option<Span>,
}

/// An open block, or an `else if` in one.
struct Frame {
    kind: BlockKind,
    tag: Tag,
    mark: Mark,
    /// What comes before it in the branch around it.
    siblings: Vec<Node>,
    /// The first branch, once an `else` has ended it.
    body: Option<Vec<Node>>,
}

impl<'a> Builder<'a> {
    pub(super) fn new(input: Input<'a>) -> Builder<'a> {
        Builder {
            input,
            scope: Scope::default(),
            tree: Tree::default(),
            are_blank: Vec::new(),
            open: BlockStack::default(),
            errors: Vec::new(),
            misplaced: Vec::new(),
            may_miss_tags: false,
            explained: 0,
            uneven: None,
            too_deep: None,
        }
    }

    pub(super) fn is_past_limit(&self) -> bool {
        self.too_deep.is_some()
    }

    pub(super) fn text(&mut self, span: Span) {
        if !span.is_empty() {
            self.tree.body.push(Node::Text(span));
        }
    }

    pub(super) fn action(&mut self, written: &Written<'_>) {
        let mark = self.scope.mark();
        let mut tag = tag::read(self.input, written, &mut self.scope, &mut self.errors);
        let mut strings = written.tokens.iter().filter(|token| token.kind == Kind::String);
        self.may_miss_tags |= written.closer.is_none()
            || tag.error.is_some() && strings.any(|it| self.input.slice(it.span).contains("}}"));

        let ends_habit = tag.is_foreign
            && tag.role == Role::End
            && self.block_frame().is_some_and(|frame| frame.tag.is_foreign);
        let error = tag.error.take();
        self.tree.may_lack_definitions |= match tag.role {
            Role::Open(kind) => kind.is_definition() && error.is_some(),
            Role::End => self.open.is_empty(),
            _ => false,
        };
        let span = tag.span;
        let misplacement = self.place(tag, mark);
        match error {
            Some(_) if ends_habit => {}
            Some(error) => self.errors.push(error),
            None => self.misplaced.extend(misplacement.map(|why| self.input.error(span, why))),
        }
    }

    pub(super) fn finish(mut self, outline: &mut Outline, errors: &mut Vec<Finding>) -> Tree {
        let end = self.too_deep.map_or(self.input.text.len(), |tag| tag.start);
        while let Some(frame) = self.block_frame() {
            let (open, is_foreign) = (frame.tag.span, frame.tag.is_foreign);
            if !is_foreign && self.explained == 0 {
                self.report_unclosed(open);
            }
            self.explained = self.explained.saturating_sub(usize::from(!is_foreign));
            self.close(end);
        }
        errors.append(&mut self.errors);
        errors.extend(self.too_deep.map(|tag| self.input.too_deep(tag)));
        if errors.is_empty() || !self.may_miss_tags && self.too_deep.is_none() {
            errors.append(&mut self.misplaced);
        }
        outline.blocks = self.open.into_outline();
        self.tree.may_lack_definitions |=
            !errors.is_empty() && (self.may_miss_tags || self.too_deep.is_some());
        self.tree
    }

    /// Returns why the tag cannot stand here, if so.
    fn place(&mut self, tag: Tag, mark: Mark) -> Option<String> {
        let span = tag.span;
        match tag.role {
            Role::Open(_) | Role::Chain(_) if self.open.len() == MAX_NESTING => {
                self.too_deep = Some(span);
            }
            Role::Output => {
                self.tree.body.push(Node::Action(Action { span, pipeline: pipeline_of(tag) }))
            }
            Role::Template => {
                let call = TemplateCall { span, name: tag.name?, argument: tag.pipeline };
                self.tree.body.push(Node::Template(call));
            }
            Role::Open(kind) => {
                let around = self.block_frame().filter(|_| kind == BlockKind::Define);
                let line = around.map(|frame| self.input.line(frame.tag.span));
                self.begin(kind, tag, mark);
                self.explained += usize::from(line.is_some());
                return Some(format!(
                    "`define` must be at the top level, but the block on line {} is still open",
                    line?
                ));
            }
            Role::Else | Role::Chain(_) => return self.branch(tag, mark),
            Role::End => return self.end(span),
            Role::Break | Role::Continue if !self.is_in_loop() => {
                let word = self.input.slice(tag.word);
                return Some(format!("`{word}` can only stand in the body of a `range`"));
            }
            Role::Break => self.tree.body.push(Node::Break(span)),
            Role::Continue => self.tree.body.push(Node::Continue(span)),
        }
        None
    }

    fn begin(&mut self, kind: BlockKind, tag: Tag, mark: Mark) {
        let mark = if kind.is_definition() { self.scope.isolate() } else { mark };
        let siblings = mem::take(&mut self.tree.body);
        self.open.open(tag.word, tag.span, Frame { kind, tag, mark, siblings, body: None });
    }

    fn branch(&mut self, tag: Tag, mark: Mark) -> Option<String> {
        let Some(frame) = self.open.last_mut() else {
            // It opens a block of its own, so that its `end` is no second mistake.
            let tag = Tag { role: Role::Open(BlockKind::If), is_foreign: true, ..tag };
            self.begin(BlockKind::If, tag, mark);
            return Some("this `else` is not inside an `if`, `with` or `range`".to_owned());
        };
        let (around, line) = (frame.kind, self.input.line(frame.tag.span));
        let keyword = around.keyword();
        if around.is_definition() {
            return Some(format!("the `{keyword}` on line {line} cannot have an `else`"));
        }
        if frame.body.is_some() {
            self.explained += 1;
            return Some(format!(
                "the `{keyword}` on line {line} already has its `else`, which must come last"
            ));
        }
        frame.body = Some(mem::take(&mut self.tree.body));
        self.open.note_middle(tag.span);
        let Role::Chain(kind) = tag.role else { return None };
        self.open.chain(Frame { kind, tag, mark, siblings: Vec::new(), body: None });
        let chained = kind.keyword();
        (kind != around).then(|| {
            format!(
                "`else {chained}` cannot follow `{keyword}`; \
                 write `{{{{ else }}}}{{{{ {chained} … }}}}`, with an `{{{{ end }}}}` of its own"
            )
        })
    }

    fn end(&mut self, span: Span) -> Option<String> {
        let Some(open) = self.open.note_close(span) else {
            return Some("this `end` has no open block".to_owned());
        };
        self.close(span.end);
        if self.open.is_empty() {
            self.uneven = None;
        } else if let (Some(inner), Some(outer)) = (self.indent(open), self.indent(span))
            && inner > outer
        {
            self.uneven.get_or_insert((open, span));
        }
        None
    }

    /// Closes the innermost block, with its chain of `else if`.
    fn close(&mut self, end: usize) {
        while let Some(Frame { kind, mut tag, mark, siblings, body, .. }) = self.open.pop() {
            self.scope.restore(mark);
            let last = mem::replace(&mut self.tree.body, siblings);
            let (open, role) = (tag.span, tag.role);
            let span = Span::new(open.start, end);
            if kind.is_definition() {
                let name = tag.name.take().unwrap_or_else(|| self.input.name(Span::empty(end)));
                if kind == BlockKind::Block {
                    let argument = Some(pipeline_of(tag));
                    let call = TemplateCall { span: open, name: name.clone(), argument };
                    self.tree.body.push(Node::Template(call));
                }
                return self.define(Definition { span, name, body: last });
            }
            let (body, otherwise) = match body {
                Some(body) => (body, Some(last)),
                None => (last, None),
            };
            let control = Control { span, open, pipeline: pipeline_of(tag), body, otherwise };
            self.tree.body.push(match kind {
                BlockKind::Range => Node::Range(control),
                BlockKind::With => Node::With(control),
                _ => Node::If(control),
            });
            if !matches!(role, Role::Chain(_)) {
                return;
            }
        }
    }

    fn define(&mut self, definition: Definition) {
        let is_space = |span: &Span| self.input.slice(*span).trim_start().is_empty();
        let is_blank =
            definition.body.iter().all(|node| matches!(node, Node::Text(span) if is_space(span)));
        let name = &definition.name;
        match self.tree.in_force.get(&name.text).filter(|&&earlier| !self.are_blank[earlier]) {
            Some(_) if is_blank => {}
            Some(&earlier) => {
                let line = self.input.line(self.tree.definitions[earlier].span);
                let shown = self.input.excerpt(name.span);
                let message = format!("the template `{shown}` is already defined on line {line}");
                self.misplaced.push(self.input.error(name.span, message));
            }
            None => drop(self.tree.in_force.insert(name.text.clone(), self.are_blank.len())),
        }
        self.are_blank.push(is_blank);
        self.tree.definitions.push(definition);
    }

    fn report_unclosed(&mut self, open: Span) {
        const END: &str = "{{ end }}";
        let mut message = format!("this block is never closed with `{END}`");
        let (open, end) = match self.uneven.take() {
            Some((inner, close)) => {
                let line = self.input.line(close);
                message += &format!("; by its indent, the one on line {line} is an outer block's");
                (inner, close.start)
            }
            None => (open, self.input.text.len()),
        };
        let fix = Fix::new(format!("Add `{END}`"), Span::empty(end), END);
        self.misplaced.push(self.input.error(open, message).with_fixes([fix]));
    }

    /// The frame that opened the innermost block.
    fn block_frame(&self) -> Option<&Frame> {
        self.open.iter().rfind(|frame| !matches!(frame.tag.role, Role::Chain(_)))
    }

    fn is_in_loop(&self) -> bool {
        let mut frames = self.open.iter().rev().take_while(|frame| !frame.kind.is_definition());
        frames.any(|frame| frame.kind == BlockKind::Range && frame.body.is_none())
    }

    /// The width of the white space before a tag, if the tag starts its line.
    fn indent(&self, tag: Span) -> Option<usize> {
        let before = self.input.text[..tag.start].trim_end_matches([' ', '\t']);
        before.ends_with('\n').then_some(tag.start - before.len())
    }
}

/// The tag's pipeline, or a damaged one if it has none.
fn pipeline_of(tag: Tag) -> Pipeline {
    tag.pipeline.unwrap_or(Pipeline::damaged(tag.span))
}
