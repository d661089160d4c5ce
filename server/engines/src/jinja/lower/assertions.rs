//! What Jinja2 refuses in a tag that is well formed, because of where it stands.

use base::source::Span;

use super::blocks::Builder;
use super::lexer::is_space;
use super::tags::Tag;
use crate::jinja::ast::{Node, NodeKind, Target};

impl Builder<'_> {
    /// Call it before the node is added or opened.
    pub(super) fn check_place(&mut self, tag: &Tag, node: &Node) {
        if node.is_damaged {
            return;
        }
        let options = self.input.syntax.options;
        let refusal = match &node.kind {
            NodeKind::Do(_) => self.needs_extension(tag, options.do_tag, "do", "do"),
            NodeKind::Break | NodeKind::Continue => self
                .needs_extension(tag, options.loop_controls, "loopcontrols", "loop-controls")
                .or_else(|| self.outside_loop(tag)),
            NodeKind::Block(block) if !self.block_names.insert(block.name.text.clone()) => {
                Some((block.name.span, format!("the block `{}` is defined twice", block.name.text)))
            }
            _ if !self.input.syntax.is_python() => None,
            NodeKind::Extends(_) if self.open.iter().any(|open| open.word != "if") => {
                Some((tag.span, "`extends` cannot stand in any block but `if`".to_owned()))
            }
            NodeKind::For(each) => self.assignment(&each.target, true),
            NodeKind::Set(set) => self.assignment(&set.target, false),
            NodeKind::SetBlock(set) => self.assignment(&set.target, false),
            NodeKind::Macro(it) if it.parameters.iter().any(|it| &*it.name.text == "caller") => {
                self.note_own_caller();
                None
            }
            _ => None,
        };
        self.errors.extend(refusal.map(|(span, message)| self.input.error(span, message)));
    }

    fn needs_extension(
        &self,
        tag: &Tag,
        is_on: bool,
        extension: &str,
        option: &str,
    ) -> Option<(Span, String)> {
        let span = tag.word(self.input.text);
        let word = self.input.slice(span);
        (!is_on && !self.input.syntax.has_opaque_tag(word)).then(|| {
            let advice = format!("if the program loads it, set `options.{option} = true`");
            (span, format!("`{word}` needs the extension `jinja2.ext.{extension}`; {advice}"))
        })
    }

    fn outside_loop(&self, tag: &Tag) -> Option<(Span, String)> {
        // A macro, a call, a block and a recursive loop are each a function of their own.
        let is_in_loop = self.open.iter().rev().find_map(|open| match &open.node.kind {
            NodeKind::For(_) if !open.has_else => Some(true),
            NodeKind::For(each) => each.is_recursive.then_some(false),
            NodeKind::Macro(_) | NodeKind::Call(_) | NodeKind::Block(_) => Some(false),
            _ => None,
        });
        let span = tag.word(self.input.text);
        (is_in_loop != Some(true) && !self.is_pairing_in_doubt).then(|| {
            (span, format!("`{}` must stand in the body of a `for`", self.input.slice(span)))
        })
    }

    fn assignment(&mut self, target: &Target, opens_loop: bool) -> Option<(Span, String)> {
        if find(target, "caller").is_some() {
            self.note_own_caller();
        }
        let span = find(target, "loop")?;
        let is_in_loop = opens_loop || self.open.iter().any(|open| open.word == "for");
        is_in_loop.then(|| (span, "a `for` sets `loop` itself; choose another name".to_owned()))
    }

    fn note_own_caller(&mut self) {
        self.open.iter_mut().for_each(|open| open.has_seen_caller = true);
    }

    /// A macro that reads `caller` cannot also have it as a parameter without a default.
    pub(super) fn check_caller(&mut self, read: Option<Span>) {
        if read.is_none() {
            return;
        }
        for open in self.open.iter_mut().rev().take_while(|open| open.word != "block") {
            let parameters = match &open.node.kind {
                NodeKind::Macro(it) => &it.parameters,
                NodeKind::Call(it) => &it.parameters,
                _ => continue,
            };
            if !std::mem::replace(&mut open.has_seen_caller, true)
                && let Some(it) = parameters.iter().find(|it| &*it.name.text == "caller")
                && it.default.is_none()
            {
                let message = "Jinja passes `caller` itself; remove it, or give it a default";
                self.errors.push(self.input.error(it.name.span, message));
            }
        }
    }

    pub(super) fn check_required_block(&mut self, node: &Node) {
        let NodeKind::Block(block) = &node.kind else { return };
        let is_blank = |node: &&Node| match node.kind {
            NodeKind::Text => self.input.slice(node.span).chars().all(is_space),
            NodeKind::Raw(text) => self.input.slice(text).chars().all(is_space),
            NodeKind::Print(ref values) => values.is_empty(),
            _ => node.is_damaged,
        };
        if block.is_required
            && !self.is_pairing_in_doubt
            && let Some(content) = block.body.iter().find(|node| !is_blank(node))
        {
            let message = "a required block can hold only white space and comments";
            self.errors.push(self.input.error(content.open, message));
        }
    }
}

fn find(target: &Target, wanted: &str) -> Option<Span> {
    match target {
        Target::Name(name) => (&*name.text == wanted).then_some(name.span),
        Target::Tuple(targets) => targets.iter().find_map(|target| find(target, wanted)),
        Target::Field { .. } | Target::Missing => None,
    }
}
