//! Writes our tree as a template for minijinja: all tags, with no white space left to control.
//!
//! The user's names get a prefix, and ours start with `_`.

mod expressions;
mod focus;
mod pieces;
mod statements;

use std::collections::HashMap;
use std::sync::Arc;

use super::Jinja;
use super::python::access::variable;
use crate::output::RenderError;
use crate::source::{Location, Source, Span};
use crate::syntax::jinja::ast::Tree;
use crate::syntax::{Job, Template};

/// Writes formatted text to a translator.
macro_rules! emit {
    ($translator:expr, $($format:tt)*) => {{
        let text = format!($($format)*);
        $translator.out.push_str(&text)
    }};
}
use emit;

pub(super) struct Translation {
    pub(super) source: Arc<Source>,
    pub(super) text: Arc<str>,
    /// The templates that it names in plain text.
    pub(super) named: Vec<String>,
    /// Deep bodies that it includes, by name.
    pub(super) pieces: Vec<(String, Translation)>,
    /// Offsets in `text`, and what the code from there on comes from.
    origins: Vec<(usize, Span)>,
}

struct Translator<'a> {
    engine: &'a Jinja,
    source: &'a Arc<Source>,
    watch: Option<Span>,
    out: String,
    named: Vec<String>,
    origins: Vec<(usize, Span)>,
    /// Each name that is read, and the count of all reads at the last time.
    reads: HashMap<&'a str, usize>,
    read_count: usize,
    /// The `break` and `continue` tags so far whose loop has not ended.
    jumps: usize,
    /// The filters, fields and operators that apply to the expression being written.
    links: usize,
    /// The number of blocks around the place.
    depth: usize,
    pieces: Vec<(String, Translation)>,
    /// A macro or `autoescape` has come up. An include would not see what they set up.
    stays_whole: bool,
    place: Place,
    error: Option<RenderError>,
}

#[derive(Clone, Copy, Default)]
struct Place {
    /// Here Jinja2 looks for filters and tests only when it gets to them.
    is_conditional: bool,
    /// Here Jinja2 skips all that prints.
    is_after_extends: bool,
    is_in_recursive_loop: bool,
    is_in_block: bool,
}

/// The text of any template but the outermost may be part of what is watched.
pub(super) fn translate(
    engine: &Jinja,
    template: &Template,
    job: &Job<'_>,
    is_outermost: bool,
) -> Result<Translation, RenderError> {
    template.compiled()?;
    let source = &template.source;
    let mut translator = Translator {
        engine,
        source,
        watch: job.watch.filter(|it| it.path() == source.path()).map(|it| it.span),
        out: String::new(),
        named: Vec::new(),
        origins: Vec::new(),
        reads: HashMap::new(),
        read_count: 0,
        jumps: 0,
        links: 0,
        depth: 0,
        pieces: Vec::new(),
        stays_whole: false,
        place: Place::default(),
        error: None,
    };
    let focus = translator.watch.filter(|_| is_outermost);
    let is_idle =
        |node| focus.is_some_and(|it| focus::is_beside_the_point(node, source.text(), it));
    translator.file(template.tree::<Tree>().body.iter().filter(|node| !is_idle(node)));
    let Translator { out, named, pieces, mut origins, reads, error, .. } = translator;

    // minijinja always passes the context on, so a file that should have none forgets it.
    let forget = reads.keys().map(|name| format!("{{% set {} = _unset %}}", variable(name)));
    let prelude = format!(
        "{{% if 0|is_isolated %}}{{% set _data = none %}}{}{{% endif %}}",
        String::from_iter(forget)
    );
    origins.iter_mut().for_each(|(offset, _)| *offset += prelude.len());
    error.map_or_else(
        || {
            Ok(Translation {
                source: source.clone(),
                text: (prelude + &out).into(),
                named,
                pieces,
                origins,
            })
        },
        Err,
    )
}

impl Translation {
    pub(super) fn locate(&self, offset: usize) -> Location {
        let before = &self.origins[..self.origins.partition_point(|&(start, _)| start <= offset)];
        self.source.at(before.last().map_or_else(Span::default, |&(_, span)| span))
    }
}

/// A template's name as Jinja2's file loader reads it.
pub(super) fn file_name(name: &str) -> String {
    name.split('/').filter(|it| !matches!(*it, "" | ".")).collect::<Vec<_>>().join("/")
}

impl<'a> Translator<'a> {
    fn origin(&mut self, span: Span) {
        self.origins.push((self.out.len(), span));
    }

    fn string(&mut self, text: &str) {
        self.out.push('"');
        for letter in text.chars() {
            match letter {
                '"' | '\\' | '\n' | '\r' => self.out.extend(letter.escape_default()),
                _ => self.out.push(letter),
            }
        }
        self.out.push('"');
    }

    fn list<T>(&mut self, items: impl IntoIterator<Item = T>, mut write: impl FnMut(&mut Self, T)) {
        self.out.push('[');
        for item in items {
            write(self, item);
            self.out.push(',');
        }
        self.out.push(']');
    }

    fn within(&mut self, place: Place, write: impl FnOnce(&mut Self)) {
        let outer = std::mem::replace(&mut self.place, place);
        write(self);
        self.place = outer;
    }

    fn has_read(&self, name: &str, since: usize) -> bool {
        self.reads.get(name).is_some_and(|&last| last > since)
    }

    fn text_at(&self, span: Span) -> &'a str {
        &self.source.text()[span.range()]
    }
}
