//! Takes a template out of the file that holds it, and parses it.

use std::hash::{Hash, Hasher};
use std::path::Path;
use std::sync::Arc;

use base::finding::Finding;
use base::source::{Source, TemplateId};
use db::Snapshot;
use template::parse::{Split, Template};
use template::syntax::Syntax;

use super::Binding;

/// How a file holds a template.
#[derive(Clone)]
pub enum Container {
    WholeFile,
    /// It is the body under front matter, which this function splits off.
    FrontMatter(Splitter),
    /// It is the text that a value in a data file gives.
    Value(Arc<Source>),
}

impl Container {
    /// The template's text, unless that is read from its file.
    pub(crate) fn value(&self) -> Option<&Arc<Source>> {
        match self {
            Container::Value(source) => Some(source),
            Container::WholeFile | Container::FrontMatter(_) => None,
        }
    }
}

type Splitter = fn(&Arc<Source>) -> Split;

/// All that a parse depends on, but for the text. An engine is told by its address.
#[derive(Clone)]
struct Parser {
    syntax: Arc<dyn Syntax>,
    splitter: Option<Splitter>,
}

type Parse = Result<Arc<Template>, Finding>;

impl Binding {
    /// Parses the binding's own template. The parse of a closed file is not kept, so that memory does
    /// not grow with the project.
    pub fn parse(&self, snapshot: &Snapshot) -> Parse {
        self.parse_leniently(snapshot).and_then(usable)
    }

    /// Like [`Binding::parse`], but the parse of a closed file is kept too.
    pub(crate) fn parse_and_keep(&self, snapshot: &Snapshot) -> Parse {
        match self.container {
            Container::Value(_) => self.parse(snapshot),
            _ => self.parse_partial(snapshot, &self.template.file),
        }
    }

    /// Like [`Binding::parse`], but a text that is past the parser's limit gives an empty template.
    pub(crate) fn parse_leniently(&self, snapshot: &Snapshot) -> Parse {
        let (parser, path) = (self.parser(), &self.template.file);
        match &self.container {
            Container::Value(source) => Ok(parser.parse(Arc::clone(source), None)),
            _ if snapshot.is_open(path) => parser.remembered(snapshot, path),
            _ => Ok(parser.parse_once(snapshot.source(path)?)),
        }
    }

    /// Parses a file that the template calls. Many others may call it too, so the parse is kept.
    pub fn parse_partial(&self, snapshot: &Snapshot, path: &Path) -> Parse {
        self.parser().remembered(snapshot, path).and_then(usable)
    }

    /// Parses either the binding's own template or a file that it calls.
    pub fn parse_any(&self, snapshot: &Snapshot, template: &TemplateId) -> Parse {
        match *template == self.template {
            true => self.parse(snapshot),
            false => self.parse_partial(snapshot, &template.file),
        }
    }

    /// What `template` would be with another text.
    pub fn reparse(&self, template: &Template, text: String) -> Arc<Template> {
        self.parser().parse(template.source.with_text(text), Some(template))
    }

    /// A text that takes the place of a partial which only the host or the program has.
    pub(super) fn parse_stand_in(
        &self,
        snapshot: &Snapshot,
        name: &str,
        text: &str,
    ) -> Arc<Template> {
        let key = (self.parser(), name.to_owned(), text.to_owned());
        snapshot.remember(&key, |_, (parser, name, text)| {
            Template::parse(&*parser.syntax, Source::stand_in(name, text), None)
        })
    }

    fn parser(&self) -> Parser {
        let splitter = match self.container {
            Container::FrontMatter(splitter) => Some(splitter),
            Container::WholeFile | Container::Value(_) => None,
        };
        Parser { syntax: Arc::clone(&self.syntax), splitter }
    }
}

impl Parser {
    fn remembered(self, snapshot: &Snapshot, path: &Path) -> Parse {
        let key = (self, path.as_os_str().to_owned());
        let parse = snapshot.remember_update(
            &key,
            |snapshot, (parser, path), earlier: Option<&Arc<Parse>>| {
                let earlier = earlier.and_then(|it| it.as_deref().ok());
                Arc::new(snapshot.source(path.as_ref()).map(|source| {
                    match snapshot.is_open(path.as_ref()) {
                        true => parser.parse(source, earlier),
                        false => parser.parse_once(source),
                    }
                }))
            },
        );
        Parse::clone(&parse)
    }

    fn parse(&self, source: Arc<Source>, earlier: Option<&Template>) -> Arc<Template> {
        let split = self.splitter.map(|split| split(&source));
        Arc::new(Template::parse_body(&*self.syntax, source, split, earlier))
    }

    fn parse_once(&self, source: Arc<Source>) -> Arc<Template> {
        let split = self.splitter.map(|split| split(&source));
        Arc::new(Template::parse_once(&*self.syntax, source, split))
    }

    fn identity(&self) -> (usize, Option<usize>) {
        (Arc::as_ptr(&self.syntax).addr(), self.splitter.map(|split| split as usize))
    }
}

impl PartialEq for Parser {
    fn eq(&self, other: &Parser) -> bool {
        self.identity() == other.identity()
    }
}

impl Eq for Parser {}

impl Hash for Parser {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.identity().hash(state);
    }
}

fn usable(template: Arc<Template>) -> Parse {
    if template.is_refused { Err(template.errors[0].clone()) } else { Ok(template) }
}
