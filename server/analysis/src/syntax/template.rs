//! A parsed template, in the form that all syntaxes share.

use std::any::Any;
use std::sync::Arc;

use ecow::EcoString;

use super::tags::Tags;
use super::{Syntax, tree};
use crate::data::Node;
use crate::finding::Finding;
use crate::limits::{Limit, MAX_FINDINGS, MAX_PARSE_STEPS};
use crate::output::RenderError;
use crate::rules::Rule;
use crate::source::{Location, Source, Span};

pub(crate) struct Template {
    pub(crate) source: Arc<Source>,
    pub(crate) outline: Outline,
    /// Why the engine would refuse the text. Empty exactly when it would accept it.
    pub(crate) errors: Vec<Finding>,
    /// `Err` holds the mistake in it.
    pub(crate) front_matter: Option<Result<Node, Finding>>,
    /// It is past the parser's limit. Its tree is then empty, and its one error says so.
    pub(crate) is_refused: bool,
    typed_tree: Box<dyn Any + Send + Sync>,
    tags: Option<Tags>,
}

pub(crate) type Splitter = fn(&Arc<Source>) -> Split;

/// The parts of a file whose format has front matter.
pub(crate) struct Split {
    pub(crate) front_matter: Option<Result<Node, Finding>>,
    /// The text that the engine gets. The grammar sees no more.
    pub(crate) body: Span,
}

/// What a syntax makes of a text.
pub(crate) struct Parsed {
    pub(crate) typed_tree: Box<dyn Any + Send + Sync>,
    pub(crate) outline: Outline,
    pub(crate) errors: Vec<Finding>,
}

/// The layout of a template, for features that need no meaning. Each list is in source order.
#[derive(Debug, Default, PartialEq)]
pub(crate) struct Outline {
    /// Text that is sent as it stands, less what the author escaped on purpose.
    pub(crate) prose: Vec<Span>,
    /// Whole comment tags.
    pub(crate) comments: Vec<Span>,
    /// Every other tag, with its delimiters.
    pub(crate) tags: Vec<Span>,
    pub(crate) blocks: Vec<Block>,
}

#[derive(Debug, PartialEq)]
pub(crate) struct Block {
    /// The word that opens it, such as `each`.
    pub(crate) name: Span,
    pub(crate) open: Span,
    /// Tags such as `else`.
    pub(crate) middles: Vec<Span>,
    pub(crate) close: Option<Span>,
}

/// A name as the engine reads it, and where it is written.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Name {
    /// Most names are short enough for it to hold them without an allocation.
    pub(crate) text: EcoString,
    pub(crate) span: Span,
}

impl Outline {
    /// The tag that holds the byte at `offset`.
    pub(crate) fn tag_at(&self, offset: usize) -> Option<Span> {
        let tag = self.tags.get(self.tags.partition_point(|tag| tag.end <= offset))?;
        tag.contains(offset).then_some(*tag)
    }
}

impl Template {
    /// Parses `source`, and reuses what it has in common with an `earlier` version.
    pub(crate) fn parse(
        syntax: &dyn Syntax,
        source: Arc<Source>,
        earlier: Option<&Template>,
    ) -> Template {
        let earlier = earlier.and_then(|it| Some((it.source.text(), it.tags.as_ref()?)));
        Template::parse_with(syntax, source, |text, body| by_grammar(syntax, text, body, earlier))
    }

    /// Parses a text that is not being edited, so that no tree need be there to reuse.
    pub(crate) fn parse_once(syntax: &dyn Syntax, source: Arc<Source>) -> Template {
        Template::parse_with(syntax, source, |text, body| {
            let skimmed = syntax.skim(text, body.unwrap_or(Span::new(0, text.len())));
            skimmed.or_else(|| by_grammar(syntax, text, body, None))
        })
    }

    fn parse_with(
        syntax: &dyn Syntax,
        source: Arc<Source>,
        find_tags: impl FnOnce(&str, Option<Span>) -> Option<Tags>,
    ) -> Template {
        let split = syntax.splitter().map(|split| split(&source));
        let body = split.as_ref().map(|it| it.body);
        let front_matter = split.and_then(|it| it.front_matter);
        let tags = match syntax.grammar() {
            Some(_) => find_tags(source.text(), body).map(Some),
            None => is_sparse(source.text()).then_some(None),
        };
        let Some(tags) = tags else {
            return Template { front_matter, ..Template::refused(syntax, source) };
        };
        let Parsed { typed_tree, outline, mut errors } = syntax.lower(&source, tags.as_ref());
        errors.truncate(MAX_FINDINGS + 1);
        Template { source, outline, errors, front_matter, is_refused: false, typed_tree, tags }
    }

    fn refused(syntax: &dyn Syntax, source: Arc<Source>) -> Template {
        // Too short to be refused in turn.
        const START_BYTES: usize = MAX_PARSE_STEPS / 32;
        let text = source.text();
        let parse = |text: &str| Template::parse(syntax, Source::new(source.path(), text), None);
        // If its start nests too deeply, that is the better explanation.
        let start = parse(&text[..text.floor_char_boundary(START_BYTES)]);
        let error = match start.errors.iter().find(|it| it.message == Limit::Nesting.to_string()) {
            Some(error) => Finding { location: source.at(error.location.span), ..error.clone() },
            None => {
                Finding::new(Rule::LimitExceeded, source.at(Span::default()), Limit::ParseSteps)
            }
        };
        let empty = parse("");
        Template { source, errors: vec![error], is_refused: true, tags: None, ..empty }
    }

    /// The part of the file that the engine gets.
    pub(crate) fn body(&self) -> Span {
        self.tags.as_ref().map_or(Span::new(0, self.source.text().len()), |tags| tags.body)
    }

    /// The place that stands for the whole file.
    pub(crate) fn start(&self) -> Location {
        self.source.at(Span::default())
    }

    /// Where to report what concerns the whole template.
    pub(crate) fn first_line(&self) -> Location {
        let text = self.source.text();
        self.source.at(Span::new(0, text.find(['\r', '\n']).unwrap_or(text.len())))
    }

    /// The typed tree, for the syntax that made it.
    pub(crate) fn tree<T: Any>(&self) -> &T {
        self.typed_tree
            .downcast_ref()
            .expect("a template is only given to the syntax that parsed it")
    }

    /// Fails as the engine does when it compiles the template.
    pub(crate) fn compiled(&self) -> Result<(), RenderError> {
        self.errors
            .first()
            .map_or(Ok(()), |error| Err(RenderError::new(error.location.clone(), &error.message)))
    }
}

/// Gives nothing for a text that is past the limit on steps.
fn by_grammar(
    syntax: &dyn Syntax,
    text: &str,
    body: Option<Span>,
    earlier: Option<(&str, &Tags)>,
) -> Option<Tags> {
    let old_tree = earlier.and_then(|(text, tags)| Some((text, tags.tree.as_ref()?)));
    let tree = tree::parse(&syntax.grammar()?, text, body, old_tree)?;
    Some(Tags::new(tree, text, syntax.depth(), old_tree.and(earlier)))
}

/// The limit for a syntax without a grammar, where each brace may start a tag.
fn is_sparse(text: &str) -> bool {
    memchr::memchr_iter(b'{', text.as_bytes()).count() <= MAX_PARSE_STEPS / 4
}

#[cfg(test)]
mod tests;
