//! A text as CueLoop has it after its replacements, when it looks for braces that are left.

use std::borrow::Cow;

use base::limits::MAX_DRAFT_VALUE_BYTES;
use base::source::Span;
use db::Snapshot;

use crate::hosts::cueloop::files::File;
use crate::hosts::cueloop::placeholders::INTERACTIVE_INSTRUCTIONS;
use crate::hosts::cueloop::scan;

/// It holds values of the environment, so no message may quote it.
pub(super) struct Draft<'t> {
    text: Cow<'t, str>,
    /// What each pass has replaced, in order.
    passes: Vec<Vec<Swap>>,
}

struct Swap {
    old: Span,
    new: Span,
}

/// Takes the place of a value whose braces, if it has any, do not count.
const VALUE: &str = "x";
const CONFIG: &str = "{{config.";

impl<'t> Draft<'t> {
    pub(super) fn new(
        text: &'t str,
        file: &File,
        snapshot: &Snapshot,
        has_setting: impl Fn(&str) -> bool,
    ) -> Draft<'t> {
        let mut draft = Draft { text: text.into(), passes: Vec::new() };
        for escape in ["$${", "\\${"] {
            draft.replace(|text| {
                text.match_indices(escape)
                    .map(|(at, _)| (Span::new(at, at + 1), "".into()))
                    .collect()
            });
        }
        draft.replace(|text| environment(text, snapshot));
        draft.replace(|text| {
            let is_known =
                |span: &Span| has_setting(&text[span.start + CONFIG.len()..span.end - 2]);
            scan::enclosed(text, CONFIG).filter(is_known).map(|span| (span, VALUE.into())).collect()
        });
        draft.replace(|text| placeholders(text, file));
        draft
    }

    /// The places in the original text that make CueLoop fail.
    pub(super) fn leftovers(&self) -> impl Iterator<Item = Span> {
        scan::enclosed(&self.text, "{{").filter_map(|span| {
            // An unclosed `{{` further up is another mistake than the tag that ends here.
            let inside = self.text[span.start..span.end - 2].trim_end_matches('{');
            let start = span.start + inside[..inside.rfind("{{")?].trim_end_matches('{').len();
            Some(self.origin(Span::new(start, span.end)))
        })
    }

    fn replace(&mut self, find: impl FnOnce(&str) -> Vec<(Span, Cow<'static, str>)>) {
        let found = find(&self.text);
        if found.is_empty() {
            return;
        }
        let (mut text, mut swaps, mut copied) = (String::new(), Vec::new(), 0);
        for (old, value) in found {
            text.push_str(&self.text[copied..old.start]);
            swaps.push(Swap { old, new: Span::new(text.len(), text.len() + value.len()) });
            text.push_str(&value);
            copied = old.end;
        }
        text.push_str(&self.text[copied..]);
        self.text = text.into();
        self.passes.push(swaps);
    }

    fn origin(&self, span: Span) -> Span {
        self.passes.iter().rev().fold(span, |span, swaps| {
            byte_before(swaps, span.start).to(byte_before(swaps, span.end - 1))
        })
    }
}

/// What the byte at `offset` was before these swaps.
fn byte_before(swaps: &[Swap], offset: usize) -> Span {
    let start = match swaps[..swaps.partition_point(|swap| swap.new.start <= offset)].last() {
        Some(swap) if swap.new.contains(offset) => return swap.old,
        Some(swap) => swap.old.end + (offset - swap.new.end),
        None => offset,
    };
    Span::new(start, start + 1)
}

fn environment(text: &str, snapshot: &Snapshot) -> Vec<(Span, Cow<'static, str>)> {
    let mut swaps = Vec::new();
    for scan::Variable { span, name, default } in scan::variables(text) {
        match (snapshot.env(&text[name.range()]), default) {
            (Some(value), _) if value.len() > MAX_DRAFT_VALUE_BYTES => {
                swaps.push((span, VALUE.into()))
            }
            (Some(value), _) => swaps.push((span, value.into())),
            // The default stays where it is, so that a finding can point into it.
            (None, Some(default)) => swaps.extend([
                (Span::new(span.start, default.start), "".into()),
                (Span::new(default.end, span.end), "".into()),
            ]),
            (None, None) => {}
        }
    }
    swaps
}

fn placeholders(text: &str, file: &File) -> Vec<(Span, Cow<'static, str>)> {
    let swap = |tag: scan::Tag| {
        let slot = file.slot(&text[tag.name.range()]).filter(|_| tag.is_well_formed())?;
        let value = if slot.placeholder == INTERACTIVE_INSTRUCTIONS { "" } else { VALUE };
        Some((Span::new(tag.name.start - 2, tag.name.end + 2), value.into()))
    };
    scan::tags(text).filter_map(swap).collect()
}
