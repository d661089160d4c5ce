//! What a render produces: the prompt, and where each part of it comes from.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use base::finding::Finding;
use base::limits::{Limit, MAX_OUTPUT_BYTES};
use base::source::{Edit, Location, Source, Span};

use crate::tokens::{Tokens, bytes_to_count};

#[derive(Clone, Debug, Default)]
pub struct Rendered {
    /// Exactly what the host sends, except that a preview has labels for what is not sent as text.
    /// An engine that cuts text by bytes can make this invalid UTF-8.
    pub bytes: Vec<u8>,
    /// The source map, in the order in which the regions start. Regions nest as their tags do.
    pub regions: Vec<Region>,
    /// The messages that a chat host cuts `bytes` into, in order. Empty for other hosts.
    pub messages: Vec<Message>,
    /// The messages with their parts, as the host's library returns them.
    pub json: Option<serde_json::Value>,
    /// Each result of the call or tag that `Job::watch` names.
    pub watched: Vec<String>,
}

#[derive(Clone, Debug)]
pub struct Message {
    pub role: String,
    /// Its text, without the marker that gives its role.
    pub output: Span,
}

/// The output of one run of a tag or block. Text outside every region is the template's own.
#[derive(Clone, Debug)]
pub struct Region {
    pub kind: RegionKind,
    /// The whole tag, or the block from its opening tag to its closing one.
    pub origin: Location,
    pub output: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RegionKind {
    Value,
    Block,
    Partial,
    /// Takes the place of text that only the host or the user's program can make.
    StandIn,
}

/// Why the host would fail.
#[derive(Clone, Debug)]
pub struct RenderError {
    pub location: Location,
    pub message: String,
}

/// All that one tag or block has printed, in all its runs.
pub struct Part {
    pub kind: RegionKind,
    pub origin: Span,
    /// The length of all its runs together.
    pub bytes: usize,
    runs: Vec<Span>,
}

/// A region that has started. Give it to [`Rendered::close`].
#[must_use]
pub struct OpenRegion(usize);

impl Rendered {
    pub fn text(&self) -> Cow<'_, str> {
        String::from_utf8_lossy(&self.bytes)
    }

    pub fn text_of(&self, region: &Region) -> Cow<'_, str> {
        String::from_utf8_lossy(&self.bytes[region.output.range()])
    }

    /// The names of the host's partials for which a paraphrase was printed `within` the output.
    pub fn paraphrased_partials(&self, within: Span) -> BTreeSet<Cow<'_, str>> {
        let inside = self.regions.iter().filter(|region| within.covers(region.output));
        let sources = inside.map(|region| &region.origin.source).filter(|it| it.is_stand_in());
        sources.map(|source| source.path().to_string_lossy()).collect()
    }

    /// The parts that come from `source`, in its order.
    pub fn parts_of(&self, source: &Source) -> Vec<Part> {
        let mut parts: BTreeMap<usize, Part> = BTreeMap::new();
        for region in self.regions.iter().filter(|it| it.origin.id() == source.id()) {
            let Region { kind, origin, output } = region;
            let new = || Part { kind: *kind, origin: origin.span, bytes: 0, runs: Vec::new() };
            let part = parts.entry(origin.span.start).or_insert_with(new);
            // A run inside another run of the same tag is part of that one.
            if part.runs.last().is_none_or(|last| output.start >= last.end) {
                part.bytes += output.len();
                part.runs.push(*output);
            }
        }
        parts.into_values().collect()
    }

    /// Counts one of several parts that have `total` bytes together.
    pub fn tokens_of(&self, part: &Part, total: usize) -> Tokens {
        let bytes = part.runs.iter().flat_map(|run| &self.bytes[run.range()]).copied();
        let start: Vec<u8> = bytes.take(bytes_to_count(part.bytes, total)).collect();
        let text = String::from_utf8_lossy(&start);
        Tokens::scaled(&text, text.len() + part.bytes - start.len())
    }

    pub fn write(&mut self, text: impl AsRef<[u8]>) -> Result<(), Limit> {
        let text = text.as_ref();
        if self.bytes.len() + text.len() > MAX_OUTPUT_BYTES {
            return Err(Limit::Output);
        }
        self.bytes.extend_from_slice(text);
        Ok(())
    }

    /// Makes it valid text, with regions that point into files that an editor can open.
    pub fn for_editor(mut self) -> Rendered {
        // A byte that is no part of a character becomes one `?`, so that no region moves.
        let mut text = String::with_capacity(self.bytes.len());
        for chunk in self.bytes.utf8_chunks() {
            text.push_str(chunk.valid());
            text.extend(chunk.invalid().iter().map(|_| '?'));
        }
        for Region { origin, output, .. } in &mut self.regions {
            *origin = origin.in_file();
            *output = Span::new(
                text.floor_char_boundary(output.start),
                text.ceil_char_boundary(output.end),
            );
        }
        Rendered { bytes: text.into_bytes(), ..self }
    }

    /// Removes the white space at both ends.
    pub fn trim(&mut self) {
        // Invalid bytes become a character that is no white space, so the ends measure the same.
        let text = self.text();
        let end = self.bytes.len() - (text.len() - text.trim_end().len());
        let start = (text.len() - text.trim_start().len()).min(end);
        self.remove(Span::new(end, self.bytes.len()));
        self.remove(Span::new(0, start));
    }

    /// Removes the template's own white space at the start, and at the end. That of a value stays.
    pub fn trim_template(&mut self, [start, end]: [bool; 2]) {
        let values = |output: &Rendered| {
            let values = output.regions.iter().filter(|it| it.kind == RegionKind::Value);
            values.map(|it| it.output).reduce(|a, b| Span::new(a.start, a.end.max(b.end)))
        };
        if end {
            let kept = self.bytes.trim_ascii_end().len().max(values(self).map_or(0, |it| it.end));
            self.remove(Span::new(kept, self.bytes.len()));
        }
        if start {
            let space = self.bytes.len() - self.bytes.trim_ascii_start().len();
            self.remove(Span::new(0, values(self).map_or(space, |it| it.start.min(space))));
        }
    }

    pub fn remove(&mut self, span: Span) {
        self.replace(&[Edit { span, text: String::new() }]);
    }

    /// Applies `edits`, which are in order and do not overlap. A region that has a part of the old
    /// text of an edit gets all of the new.
    pub fn replace(&mut self, edits: &[Edit]) {
        let (mut bytes, mut done) = (Vec::new(), 0);
        let mut new_spans = Vec::with_capacity(edits.len());
        for Edit { span, text } in edits {
            bytes.extend_from_slice(&self.bytes[done..span.start]);
            new_spans.push(Span::new(bytes.len(), bytes.len() + text.len()));
            bytes.extend_from_slice(text.as_bytes());
            done = span.end;
        }
        bytes.extend_from_slice(&self.bytes[done..]);
        self.bytes = bytes;

        let moved = |offset: usize| {
            let edits_before = edits.partition_point(|edit| edit.span.start < offset);
            let Some(last) = edits_before.checked_sub(1) else { return Span::empty(offset) };
            match offset.checked_sub(edits[last].span.end) {
                Some(distance) => Span::empty(new_spans[last].end + distance),
                None => new_spans[last],
            }
        };
        let regions = self.regions.iter_mut().map(|region| &mut region.output);
        for output in regions.chain(self.messages.iter_mut().map(|message| &mut message.output)) {
            *output = Span::new(moved(output.start).start, moved(output.end).end);
        }
    }

    pub fn open(&mut self, kind: RegionKind, origin: Location) -> OpenRegion {
        self.regions.push(Region { kind, origin, output: Span::empty(self.bytes.len()) });
        OpenRegion(self.regions.len() - 1)
    }

    pub fn close(&mut self, region: OpenRegion) {
        self.regions[region.0].output.end = self.bytes.len();
    }
}

/// The text that marks a stand-in for `what`, such as the call of a helper that we cannot run.
pub fn stand_in(what: impl fmt::Display) -> String {
    format!("{STAND_IN_START}{what}⟧")
}

/// How each [`stand_in`] starts.
pub const STAND_IN_START: &str = "⟦stand-in: ";

impl RenderError {
    pub fn new(location: Location, message: impl fmt::Display) -> RenderError {
        RenderError { location, message: message.to_string() }
    }
}

impl From<Finding> for RenderError {
    fn from(finding: Finding) -> RenderError {
        RenderError::new(finding.location, finding.message)
    }
}
