//! Shortens the prose that the crate's parser sees, since it reads the text again for each tag.

use base::source::Span;
use handlebars::Template as Compiled;
use handlebars::template::TemplateElement as Element;

/// Stands on both sides of the number of a cut. It is for private use, so no text needs it.
const MARK: char = '\u{10fffd}';
const SHORTEST_CUT: usize = 24;

pub(super) struct Abridged<'a> {
    whole: &'a str,
    pub(super) text: String,
    /// What was cut from `whole`, and where its number ends in `text`.
    cuts: Vec<(Span, usize)>,
}

impl<'a> Abridged<'a> {
    pub(super) fn new(whole: &'a str, prose: &[Span]) -> Abridged<'a> {
        // These can mean something next to a tag.
        let stays = |c: char| c.is_whitespace() || matches!(c, '{' | '}' | '\\');
        let prose = if whole.contains(MARK) { &[] } else { prose };
        let (mut text, mut cuts, mut done) = (String::new(), Vec::new(), 0);
        for span in prose {
            let rest = whole[span.range()].trim_start_matches(stays);
            let (start, inner) = (span.end - rest.len(), rest.trim_end_matches(stays));
            if inner.len() >= SHORTEST_CUT && !inner.contains("{{") {
                text.extend([&whole[done..start], &format!("{MARK}{}{MARK}", cuts.len())]);
                done = start + inner.len();
                cuts.push((Span::new(start, done), text.len()));
            }
        }
        Abridged { whole, text: text + &whole[done..], cuts }
    }

    /// The offset in the whole text of one outside the cuts.
    pub(super) fn offset_in_whole(&self, offset: usize) -> usize {
        let before = &self.cuts[..self.cuts.partition_point(|&(_, end)| end <= offset)];
        before.last().map_or(offset, |(cut, end)| cut.end + offset - end)
    }

    /// Puts the prose back. False if the crate took some of it for part of a tag.
    pub(super) fn restore(&self, compiled: &mut Compiled) -> bool {
        self.cuts.is_empty() || self.restore_in(compiled) == self.cuts.len()
    }

    fn restore_in(&self, body: &mut Compiled) -> usize {
        let mut count = 0;
        let mut pending = vec![body];
        while let Some(body) = pending.pop() {
            for element in &mut body.elements {
                match element {
                    Element::RawString(text) if text.contains(MARK) => {
                        let pieces = text.split(MARK).enumerate().map(|(nth, piece)| {
                            let index = piece.parse().ok().filter(|_| nth % 2 == 1);
                            let cut = index.and_then(|index: usize| self.cuts.get(index));
                            count += usize::from(cut.is_some());
                            cut.map_or(piece, |(cut, _)| &self.whole[cut.range()])
                        });
                        *text = pieces.collect();
                    }
                    Element::HelperBlock(it) => {
                        pending.extend(it.template.iter_mut().chain(&mut it.inverse));
                    }
                    Element::DecoratorBlock(it) | Element::PartialBlock(it) => {
                        pending.extend(&mut it.template);
                    }
                    _ => {}
                }
            }
        }
        count
    }
}
