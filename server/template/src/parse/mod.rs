//! A parsed template, in the form that all syntaxes share.

mod tags;
mod tree;

use std::any::Any;
use std::sync::Arc;

use base::data::Node;
use base::finding::Finding;
use base::limits::{Limit, MAX_FINDINGS, MAX_PARSE_STEPS};
use base::rule::Rule;
use base::source::{Location, Source, Span};
use ecow::EcoString;

pub use self::tags::{Depth, Kinds, Tags, Token};
pub use self::tree::parse_within_limit;
use crate::output::RenderError;

/// How one language is parsed.
pub trait Grammar {
    /// The grammar that splits a text into tags. A syntax that needs no grammar has none.
    fn grammar(&self) -> Option<tree_sitter::Language>;

    /// The tags that the grammar would find in `body`, where there is a quicker way to them.
    fn skim(&self, _text: &str, _body: Span) -> Option<Tags> {
        None
    }

    fn depth(&self) -> Depth {
        Depth::Tokens
    }

    /// Builds the typed tree of any text, however broken. `tags` is the result of the grammar.
    fn lower(&self, source: &Arc<Source>, tags: Option<&Tags>) -> Parsed;
}

pub struct Template {
    pub source: Arc<Source>,
    pub outline: Outline,
    /// Why the engine would refuse the text. Empty exactly when it would accept it.
    pub errors: Vec<Finding>,
    /// `Err` holds the mistake in it.
    pub front_matter: Option<Result<Node, Finding>>,
    /// It is past the parser's limit. Its tree is then empty, and its one error says so.
    pub is_refused: bool,
    typed_tree: Box<dyn Any + Send + Sync>,
    tags: Option<Tags>,
}

/// The parts of a file whose format has front matter.
pub struct Split {
    pub front_matter: Option<Result<Node, Finding>>,
    /// The text that the engine gets. The grammar sees no more.
    pub body: Span,
}

/// What a syntax makes of a text.
pub struct Parsed {
    pub typed_tree: Box<dyn Any + Send + Sync>,
    pub outline: Outline,
    pub errors: Vec<Finding>,
}

/// The layout of a template, for features that need no meaning. Each list is in source order.
#[derive(Debug, Default, PartialEq)]
pub struct Outline {
    /// Text that is sent as it stands, less what the author escaped on purpose.
    pub prose: Vec<Span>,
    /// Whole comment tags.
    pub comments: Vec<Span>,
    /// Every other tag, with its delimiters.
    pub tags: Vec<Span>,
    pub blocks: Vec<Block>,
}

#[derive(Debug, PartialEq)]
pub struct Block {
    /// The word that opens it, such as `each`.
    pub name: Span,
    pub open: Span,
    /// Tags such as `else`.
    pub middles: Vec<Span>,
    pub close: Option<Span>,
}

/// A name as the engine reads it, and where it is written.
#[derive(Clone, Debug, PartialEq)]
pub struct Name {
    /// Most names are short enough for it to hold them without an allocation.
    pub text: EcoString,
    pub span: Span,
}

impl Outline {
    /// The tag that holds the byte at `offset`.
    pub fn tag_at(&self, offset: usize) -> Option<Span> {
        let tag = self.tags.get(self.tags.partition_point(|tag| tag.end <= offset))?;
        tag.contains(offset).then_some(*tag)
    }

    /// The block that `tag` opens, divides or closes.
    pub fn block_of(&self, tag: Span) -> Option<&Block> {
        self.blocks.iter().find(|block| block.tags().any(|own| own == tag))
    }

    /// How much of the text is in tags, which is what a parse spends its time on.
    pub fn tag_bytes(&self) -> usize {
        self.tags.iter().map(|tag| tag.len()).sum()
    }
}

impl Block {
    /// Its own tags, in source order.
    pub fn tags(&self) -> impl Iterator<Item = Span> {
        [self.open].into_iter().chain(self.middles.iter().copied()).chain(self.close)
    }
}

impl Template {
    /// Parses all of `source`, and reuses what it has in common with an `earlier` version.
    pub fn parse(
        syntax: &dyn Grammar,
        source: Arc<Source>,
        earlier: Option<&Template>,
    ) -> Template {
        Template::parse_body(syntax, source, None, earlier)
    }

    /// Like [`Template::parse`], but where there is a `split`, only the body that it gives.
    pub fn parse_body(
        syntax: &dyn Grammar,
        source: Arc<Source>,
        split: Option<Split>,
        earlier: Option<&Template>,
    ) -> Template {
        let earlier = earlier.and_then(|it| Some((it.source.text(), it.tags.as_ref()?)));
        Template::parse_with(syntax, source, split, |text, body| {
            by_grammar(syntax, text, body, earlier)
        })
    }

    /// Parses a text that is not being edited, so that no tree need be there to reuse.
    pub fn parse_once(syntax: &dyn Grammar, source: Arc<Source>, split: Option<Split>) -> Template {
        Template::parse_with(syntax, source, split, |text, body| {
            let skimmed = syntax.skim(text, body.unwrap_or(Span::new(0, text.len())));
            skimmed.or_else(|| by_grammar(syntax, text, body, None))
        })
    }

    fn parse_with(
        syntax: &dyn Grammar,
        source: Arc<Source>,
        split: Option<Split>,
        find_tags: impl FnOnce(&str, Option<Span>) -> Option<Tags>,
    ) -> Template {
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

    fn refused(syntax: &dyn Grammar, source: Arc<Source>) -> Template {
        // Too short to be refused in turn.
        const START_BYTES: usize = MAX_PARSE_STEPS / 32;
        let text = source.text();
        let parse = |text: &str| Template::parse(syntax, source.with_text(text), None);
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
    pub fn body(&self) -> Span {
        self.tags.as_ref().map_or(Span::new(0, self.source.text().len()), |tags| tags.body)
    }

    /// Whether tree-sitter found an error, which our grammars never should.
    pub fn has_grammar_error(&self) -> bool {
        let tree = self.tags.as_ref().and_then(|tags| tags.tree.as_ref());
        tree.is_some_and(|tree| tree.root_node().has_error())
    }

    /// The place that stands for the whole file.
    pub fn start(&self) -> Location {
        self.source.at(Span::default())
    }

    /// Where to report what concerns the whole template.
    pub fn first_line(&self) -> Location {
        let text = self.source.text();
        self.source.at(Span::new(0, text.find(['\r', '\n']).unwrap_or(text.len())))
    }

    /// The typed tree, for the syntax that made it.
    pub fn tree<T: Any>(&self) -> &T {
        self.typed_tree
            .downcast_ref()
            .expect("a template is only given to the syntax that parsed it")
    }

    /// Fails as the engine does when it compiles the template.
    pub fn compiled(&self) -> Result<(), RenderError> {
        self.errors
            .first()
            .map_or(Ok(()), |error| Err(RenderError::new(error.location.clone(), &error.message)))
    }
}

/// Gives nothing for a text that is past the limit on steps.
pub fn by_grammar(
    syntax: &dyn Grammar,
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
