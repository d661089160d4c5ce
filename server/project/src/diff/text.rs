//! A text to compare, and what is known about its parts.

use std::ops::Range;

use base::source::{Location, Span};
use rustc_hash::FxHashSet;
use template::label::Label;
use template::output::{RegionKind, Rendered};

use super::Sides;
use crate::binding::Binding;

#[derive(Clone, Default)]
pub(super) struct Text {
    pub(super) text: String,
    /// Where each message starts, with its role.
    messages: Vec<(usize, String)>,
    /// The values that it prints, in order, each with its tag.
    values: Vec<(Span, Location)>,
}

impl Text {
    pub(super) fn plain(text: &str) -> Text {
        Text { text: text.to_owned(), ..Text::default() }
    }

    /// A framework's message is a template of its own, and starts with its role here.
    pub(super) fn of(binding: &Binding, rendered: Rendered) -> Text {
        let rendered = rendered.for_editor();
        let role = binding.calls.as_ref().and_then(|it| it.setup.role.as_deref());
        let label = role.map(|role| format!("{}\n", Label::Role(role))).unwrap_or_default();
        let messages = rendered.messages.iter().map(|it| (it.output.start, it.role.clone()));
        let messages = role.map(|role| (0, role.to_owned())).into_iter().chain(messages).collect();
        let mut values: Vec<(Span, Location)> = Vec::new();
        for region in rendered.regions.iter().filter(|it| it.kind == RegionKind::Value) {
            let span =
                Span::new(label.len() + region.output.start, label.len() + region.output.end);
            if !span.is_empty() && values.last().is_none_or(|(last, _)| last.end <= span.start) {
                values.push((span, region.origin.clone()));
            }
        }
        Text { text: label + &rendered.text(), messages, values }
    }

    /// The role of the message that has the text just before `offset`.
    pub(super) fn role_at(&self, offset: usize) -> Option<&str> {
        self.messages.iter().rfind(|(start, _)| *start <= offset).map(|(_, role)| &**role)
    }

    /// The text in `range`, with its tag in the place of each value. So an edit reads the same
    /// whatever the sample.
    pub(super) fn masked(&self, range: Range<usize>) -> String {
        let first = self.values.partition_point(|(span, _)| span.start < range.start);
        let (mut masked, mut done) = (String::new(), range.start);
        for (span, tag) in self.values[first..].iter().take_while(|(it, _)| it.end <= range.end) {
            masked.extend([&self.text[done..span.start], tag.text()]);
            done = span.end;
        }
        masked + &self.text[done..range.end]
    }
}

impl Sides<Text> {
    /// Takes for plain text each value that its tag does not print on the other side. There the
    /// value itself is the change.
    pub(super) fn without_changed_values(&self) -> Sides<Text> {
        self.as_ref().facing().map(|(own, other)| {
            let tags = FxHashSet::from_iter(other.values.iter().map(|(_, tag)| tag.text()));
            let printed =
                other.values.iter().map(|(at, tag)| (tag.text(), &other.text[at.range()]));
            let printed = FxHashSet::from_iter(printed);
            let mut kept = own.clone();
            kept.values.retain(|(span, tag)| {
                !tags.contains(tag.text())
                    || printed.contains(&(tag.text(), &own.text[span.range()]))
            });
            kept
        })
    }
}
