//! White space control: `~`, and tags that are alone on their line.
//!
//! Gap `n` is the text before tag `n`. Each rule only asks for one end of a gap to be trimmed, and
//! the strongest request wins.

use std::iter;

use base::source::Span;

use super::blocks::Block;
use super::tag::{BlockKind, Role, Tag};

/// What is left of one gap.
pub(super) struct Spacing {
    pub(super) kept: Span,
    /// The indent of the partial after the gap, if it is alone on its line.
    pub(super) standalone: Option<Span>,
}

pub(super) fn control(text: &str, tags: &[Tag], gaps: &[Span], blocks: &[Block]) -> Vec<Spacing> {
    let requests = vec![Requests::default(); gaps.len()];
    let mut trimmer = Trimmer { text, tags, gaps, requests };
    for (at, tag) in tags.iter().enumerate() {
        match tag.role {
            Role::Output(_) | Role::Decorator => trimmer.tildes(at, at),
            Role::Comment | Role::Partial => trimmer.silent_tag(at),
            Role::Open(_) | Role::Else | Role::Close | Role::RawClose => {}
        }
    }
    for block in blocks.iter().filter(|block| block.close().is_some()) {
        trimmer.block(block);
    }
    iter::zip(gaps, trimmer.requests).map(|(&gap, requests)| requests.apply(text, gap)).collect()
}

/// What `\s` matches in JavaScript.
pub fn is_space(c: char) -> bool {
    c.is_whitespace() && c != '\u{85}' || c == '\u{feff}'
}

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Trim {
    #[default]
    Nothing,
    /// The part that is on the line of the tag.
    Line,
    All,
}

#[derive(Clone, Copy, Default)]
struct Requests {
    start: Trim,
    end: Trim,
    standalone: Option<Span>,
}

impl Requests {
    fn apply(self, text: &str, gap: Span) -> Spacing {
        let mut kept = &text[gap.range()];
        match self.start {
            Trim::Nothing => {}
            Trim::Line => {
                kept = kept.trim_start_matches([' ', '\t']);
                kept = kept.strip_prefix('\r').unwrap_or(kept);
                kept = kept.strip_prefix('\n').unwrap_or(kept);
            }
            Trim::All => kept = kept.trim_start_matches(is_space),
        }
        let start = gap.end - kept.len();
        match self.end {
            Trim::Nothing => {}
            Trim::Line => kept = kept.trim_end_matches([' ', '\t']),
            Trim::All => kept = kept.trim_end_matches(is_space),
        }
        Spacing { kept: Span::new(start, start + kept.len()), standalone: self.standalone }
    }
}

/// The first and the last gap of one branch of a block.
#[derive(Clone, Copy)]
struct Branch {
    first: usize,
    last: usize,
}

struct Trimmer<'a> {
    text: &'a str,
    tags: &'a [Tag],
    gaps: &'a [Span],
    requests: Vec<Requests>,
}

impl Trimmer<'_> {
    /// Applies the outward tildes of a statement that runs from tag `first` to tag `last`.
    fn tildes(&mut self, first: usize, last: usize) {
        self.trim_end_if(self.tags[first].has_left_tilde, first, Trim::All);
        self.trim_start_if(self.tags[last].has_right_tilde, last + 1, Trim::All);
    }

    fn silent_tag(&mut self, at: usize) {
        self.tildes(at, at);
        if self.trim_line(at, at + 1) && self.tags[at].role == Role::Partial {
            self.requests[at].standalone = Some(self.indent(at));
        }
    }

    /// A tilde takes the indent away, except one of the block that the partial is in.
    fn indent(&self, at: usize) -> Span {
        let gap = self.gap(at);
        let is_emptied = self.tags[..at].last().is_some_and(|before| {
            before.has_right_tilde
                && !matches!(before.role, Role::Open(_) | Role::Else)
                && gap.chars().all(is_space)
        });
        let is_taken = is_emptied || self.tags[at].has_left_tilde;
        let len = if is_taken { 0 } else { gap.len() - gap.trim_end_matches([' ', '\t']).len() };
        Span::new(self.gaps[at].end - len, self.gaps[at].end)
    }

    /// The engine works on its tree and not on the text. So it looks at the wrong branch where the
    /// two differ in order: in an inverted block with an `else`, and in a chain of `else if`.
    fn block(&mut self, block: &Block) {
        let opener = |n: usize| n.checked_sub(1).map_or(block.open, |n| block.middles[n]);
        let is_swapped = block.kind == BlockKind::Inverted && !block.middles.is_empty();
        let branch = |n: usize| {
            let n = if is_swapped { 1 - n } else { n };
            Branch {
                first: opener(n) + 1,
                last: block.middles.get(n).copied().unwrap_or(block.end),
            }
        };
        let chained = block.middles.iter().filter(|&&at| self.tags[at].call.is_some()).count();

        self.tildes(block.open, block.end);
        self.trim_line(block.open, branch(0).first);
        let before_close = branch(block.middles.len().min(1)).last;
        if self.ends_blank(before_close) && self.starts_blank(block.end + 1) {
            self.trim_end_if(chained == 0, before_close, Trim::Line);
            self.trim_start_if(true, block.end + 1, Trim::Line);
        }

        for link in 0..=chained {
            let body = branch(link);
            self.trim_start_if(self.tags[opener(link)].has_right_tilde, body.first, Trim::All);
            let mut last = body.last;
            if let Some(&middle) = block.middles.get(link) {
                let inverse = branch(link + 1);
                self.trim_end_if(self.tags[middle].has_left_tilde, body.last, Trim::All);
                self.trim_start_if(self.tags[middle].has_right_tilde, inverse.first, Trim::All);
                self.trim_line(body.last, inverse.first);
                last = inverse.last;
            }
            // From the second `else if` on, each one stands in for the closing tag.
            let closer = if link < 2 { block.end } else { opener(link) };
            self.trim_end_if(self.tags[closer].has_left_tilde, last, Trim::All);
        }
    }

    /// Removes the line of a tag if the gaps `before` and `after` it leave it alone there.
    fn trim_line(&mut self, before: usize, after: usize) -> bool {
        let is_alone = self.ends_blank(before) && self.starts_blank(after);
        self.trim_end_if(is_alone, before, Trim::Line);
        self.trim_start_if(is_alone, after, Trim::Line);
        is_alone
    }

    /// Whether only white space lies between the start of a line and the end of the gap.
    fn ends_blank(&self, gap: usize) -> bool {
        let edge = self.gap(gap).chars().rev().find(|&c| c == '\n' || !is_space(c));
        edge.map_or(gap == 0, |c| c == '\n')
    }

    /// Whether only white space lies between the start of the gap and the end of a line.
    fn starts_blank(&self, gap: usize) -> bool {
        let edge = self.gap(gap).chars().find(|&c| c == '\n' || !is_space(c));
        edge.map_or(gap == self.tags.len(), |c| c == '\n')
    }

    fn gap(&self, gap: usize) -> &str {
        &self.text[self.gaps[gap].range()]
    }

    fn trim_start_if(&mut self, is_asked: bool, gap: usize, trim: Trim) {
        if is_asked {
            self.requests[gap].start = self.requests[gap].start.max(trim);
        }
    }

    fn trim_end_if(&mut self, is_asked: bool, gap: usize, trim: Trim) {
        if is_asked {
            self.requests[gap].end = self.requests[gap].end.max(trim);
        }
    }
}
