//! Reads the tokens of one action. It notes the first fault and reads on, to keep every name.

use base::limits::MAX_NESTING;
use base::source::Span;
use template::parse::Name;

use super::scope::Scope;
use super::tokens::{Kind, Token, Written, is_keyword};
use super::{Input, number, quoted};
use crate::go::ast::{Command, Constant, Operand, Pipeline, Term};

/// An index is that of a token.
#[derive(Clone, Copy)]
pub(super) enum Fault {
    Unexpected(usize),
    /// It needs a space before it.
    Glued(usize),
    /// It follows a tag that is complete.
    Surplus(usize),
    /// Nothing follows this.
    NoValue(Span),
    NoName(Span),
    OpenParenthesis(Span),
    OpenString(Span),
    Escape(Span),
    Character(Span),
    Number(Span),
    PipedIntoValue(Span),
    TooManyVariables(Span),
    TooDeep(Span),
}

pub(super) struct PipelineParser<'r, 'a> {
    input: Input<'a>,
    tag: &'r Written<'r>,
    scope: &'r mut Scope<'a>,
    at: usize,
    depth: usize,
    pub(super) fault: Option<Fault>,
    pub(super) undeclared: Vec<Span>,
}

impl<'r, 'a> PipelineParser<'r, 'a> {
    /// Starts after the tag's `keywords`, which are that many tokens.
    pub(super) fn new(
        input: Input<'a>,
        tag: &'r Written<'r>,
        scope: &'r mut Scope<'a>,
        keywords: usize,
    ) -> Self {
        let mut parser = PipelineParser {
            input,
            tag,
            scope,
            at: keywords,
            depth: 0,
            fault: None,
            undeclared: vec![],
        };
        if let Some(next) = parser.peek()
            && tag.is_glued(keywords)
            && !input.slice(next.span).starts_with(['.', '('])
        {
            parser.note(Fault::Glued(keywords));
        }
        parser
    }

    pub(super) fn is_done(&self) -> bool {
        self.peek().is_none()
    }

    pub(super) fn expect_end(&mut self) {
        if !self.is_done() {
            self.note(Fault::Surplus(self.at));
        }
    }

    pub(super) fn template_name(&mut self) -> Option<Name> {
        let Some(Token { span, .. }) = self.eat(Kind::String) else {
            self.note(Fault::NoName(self.peek().map_or(self.previous(), |next| next.span)));
            return None;
        };
        let literal = self.input.slice(span);
        if literal.starts_with('\'') {
            self.note(Fault::NoName(span));
        }
        let text = String::from_utf8_lossy(&self.string(span)).into();
        let start = span.start + 1;
        Some(Name { text, span: Span::new(start, start + quoted::content(literal).0.len()) })
    }

    /// Reads to the end of the tag, or to the `)` of the current parentheses.
    pub(super) fn pipeline(&mut self, is_range: bool) -> Pipeline {
        let first = self.at;
        let (variables, is_assignment) = self.variables(is_range);
        let mut commands = Vec::with_capacity(1);
        while !self.at_pipeline_end() {
            commands.extend(self.command(!commands.is_empty()));
        }
        if commands.is_empty() {
            self.note(Fault::NoValue(self.previous()));
        }
        let span = match &self.tag.tokens[first..self.at] {
            [] => Span::empty(self.previous().end),
            [token, ..] => token.span.to(self.previous()),
        };
        Pipeline { span, variables, is_assignment, commands, is_damaged: self.fault.is_some() }
    }

    /// Go declares them at once, so that the pipeline itself may name them.
    fn variables(&mut self, is_range: bool) -> (Vec<Name>, bool) {
        let mut variables = Vec::new();
        while let [variable, sign, ..] = self.tag.tokens[self.at..]
            && variable.kind == Kind::Variable
            && matches!(sign.kind, Kind::Declare | Kind::Assign | Kind::Comma)
        {
            self.scope.declare(self.input, variable.span);
            variables.push(self.input.name(variable.span));
            self.at += 2;
            if sign.kind == Kind::Assign && self.tag.is_glued(self.at - 1) {
                self.note(Fault::Glued(self.at - 1));
            }
            if sign.kind != Kind::Comma {
                return (variables, sign.kind == Kind::Assign);
            }
            if !is_range || variables.len() > 1 {
                self.note(Fault::TooManyVariables(sign.span));
            } else if self.peek().is_some_and(|next| next.kind != Kind::Variable) {
                self.note(Fault::Unexpected(self.at - 1));
            }
        }
        (variables, false)
    }

    /// Takes the `|` after it too. Go allows one after the last command.
    fn command(&mut self, is_piped: bool) -> Option<Command> {
        let mut head: Option<Operand> = None;
        let mut arguments = Vec::new();
        while !self.at_pipeline_end() {
            let at = self.at;
            if head.is_some() && self.eat(Kind::Pipe).is_some() {
                break;
            }
            if head.is_some() && self.tag.is_glued(at) {
                self.note(Fault::Glued(at));
            }
            match self.operand() {
                Some(operand) if head.is_none() => head = Some(operand),
                Some(operand) => arguments.push(operand),
                None => self.note(Fault::Unexpected(at)),
            }
        }
        let head = head?;
        if is_piped && head.fields.is_empty() && matches!(head.term, Term::Dot | Term::Constant(_))
        {
            self.note(Fault::PipedIntoValue(head.span));
        }
        Some(Command {
            span: head.span.to(arguments.last().unwrap_or(&head).span),
            head,
            arguments,
        })
    }

    /// Takes at least one token.
    fn operand(&mut self) -> Option<Operand> {
        let Token { kind, span } = self.peek()?;
        self.at += 1;
        let term = match kind {
            Kind::Fields => {
                return Some(Operand { span, term: Term::Dot, fields: self.fields(span) });
            }
            Kind::Dot => Term::Dot,
            Kind::Variable => {
                if !self.scope.has(self.input.slice(span)) {
                    self.undeclared.push(span);
                }
                Term::Variable(self.input.name(span))
            }
            Kind::Identifier => match self.input.slice(span) {
                "nil" => Term::Constant(Constant::Nil),
                word @ ("true" | "false") => Term::Constant(Constant::Bool(word == "true")),
                word if is_keyword(word) => return None,
                _ => Term::Function(self.input.name(span)),
            },
            Kind::Number | Kind::String => Term::Constant(self.constant(kind, span)?),
            Kind::OpenParenthesis => Term::Pipeline(Box::new(self.parenthesized(span)?)),
            _ => return None,
        };
        let has_fields = !matches!(term, Term::Dot | Term::Constant(_));
        let chain = (has_fields && self.tag.is_glued(self.at)).then(|| self.eat(Kind::Fields));
        let fields = chain.flatten().map(|chain| self.fields(chain.span)).unwrap_or_default();
        Some(Operand { span: span.to(self.previous()), term, fields })
    }

    fn fields(&self, chain: Span) -> Vec<Name> {
        let mut end = chain.start;
        let names = self.input.slice(chain).split('.').skip(1).map(|name| {
            end += 1 + name.len();
            self.input.name(Span::new(end - name.len(), end))
        });
        names.collect()
    }

    fn parenthesized(&mut self, open: Span) -> Option<Pipeline> {
        if self.depth == MAX_NESTING {
            self.note(Fault::TooDeep(open));
            self.at = self.tag.tokens.len();
            return None;
        }
        self.depth += 1;
        let pipeline = self.pipeline(false);
        self.depth -= 1;
        if self.eat(Kind::CloseParenthesis).is_none() {
            self.note(Fault::OpenParenthesis(open));
        }
        let (span, is_damaged) = (open.to(self.previous()), self.fault.is_some());
        Some(Pipeline { span, is_damaged, ..pipeline })
    }

    fn constant(&mut self, kind: Kind, span: Span) -> Option<Constant> {
        let text = self.input.slice(span);
        let (number, fault) = if kind == Kind::Number {
            (number::parse(text), Fault::Number(span))
        } else if text.starts_with('\'') && quoted::content(text).1 {
            (quoted::character(text).map(number::from_character), Fault::Character(span))
        } else {
            return Some(Constant::String(self.string(span).into()));
        };
        if number.is_none() {
            self.note(fault);
        }
        number.map(Constant::Number)
    }

    fn string(&mut self, span: Span) -> Vec<u8> {
        let literal = self.input.slice(span);
        if !quoted::content(literal).1 {
            self.note(Fault::OpenString(span));
        }
        quoted::string(literal).unwrap_or_else(|| {
            self.note(Fault::Escape(span));
            Vec::new()
        })
    }

    fn at_pipeline_end(&self) -> bool {
        self.peek().is_none_or(|next| next.kind == Kind::CloseParenthesis && self.depth > 0)
    }

    fn peek(&self) -> Option<Token> {
        self.tag.tokens.get(self.at).copied()
    }

    fn eat(&mut self, kind: Kind) -> Option<Token> {
        self.peek().filter(|next| next.kind == kind).inspect(|_| self.at += 1)
    }

    /// The last token that was read, or else the whole tag.
    fn previous(&self) -> Span {
        self.tag.tokens[..self.at].last().map_or(self.tag.span, |token| token.span)
    }

    fn note(&mut self, fault: Fault) {
        self.fault.get_or_insert(fault);
    }
}
