//! What only Nunjucks reads, and where it groups an expression otherwise than Jinja2.

use base::finding::Finding;
use base::source::Span;
use template::parse::Name;

use super::Input;
use super::parser::TagParser;
use super::tags::{Tag, TagKind};
use crate::jinja::ast::{
    Applied, Argument, ArgumentKind, Comparison, Expr, ExprKind, Operator, Step, StepKind, Unary,
};

impl TagParser<'_> {
    /// `a === b` is the test `sameas`.
    pub(super) fn identity(&mut self, left: Expr, right: fn(&mut Self) -> Expr) -> ExprKind {
        let sign = self.bump();
        let arguments =
            vec![Argument { kind: ArgumentKind::Positional, value: self.nested(right) }];
        let (span, name) = (self.since(sign.span), Name { text: "sameas".into(), span: sign.span });
        let kind = StepKind::Test {
            test: Applied { span, name, arguments },
            is_negated: sign.text == "!==",
        };
        with_step(left, Step { span, kind })
    }

    /// A test takes all that stands before it, as in `a + 1 is odd`.
    pub(super) fn loose_test(&mut self, left: Expr) -> ExprKind {
        let start = self.bump().span;
        let is_negated = self.eat("not");
        match self.filter() {
            Some(test) => with_step(
                left,
                Step { span: self.since(start), kind: StepKind::Test { test, is_negated } },
            ),
            None => left.kind,
        }
    }
}

fn with_step(value: Expr, step: Step) -> ExprKind {
    match value.kind {
        ExprKind::Chain(first, steps) => {
            ExprKind::Chain(first, steps.into_iter().chain([step]).collect())
        }
        _ => ExprKind::Chain(Box::new(value), vec![step]),
    }
}

/// Nunjucks writes `not a == b` as JavaScript's `!a == b`, where `!` takes only the first operand.
pub(super) fn with_tight_not(negation: Expr) -> Expr {
    match negation.kind {
        ExprKind::Unary(Unary::Not, operand) => negate_first(negation.span.start, *operand),
        _ => negation,
    }
}

fn negate_first(start: usize, whole: Expr) -> Expr {
    let (span, is_bare) =
        (Span::new(start, whole.span.end), |first: &Expr| first.span.start == whole.span.start);
    let negated = |first: Box<Expr>| Box::new(negate_first(start, *first));
    let kind = match whole.kind {
        ExprKind::Compare(first, rest)
            if is_bare(&first) && !matches!(rest[0].0, Comparison::In | Comparison::NotIn) =>
        {
            ExprKind::Compare(negated(first), rest)
        }
        ExprKind::Binary(first, rest)
            if is_bare(&first) && !matches!(rest[0].0, Operator::FloorDivide | Operator::Power) =>
        {
            ExprKind::Binary(negated(first), rest)
        }
        kind => ExprKind::Unary(Unary::Not, Box::new(Expr { span: whole.span, kind })),
    };
    Expr { span, kind }
}

/// The length of the regular expression, such as `r/a+/g`, that `text` starts with.
pub(super) fn pattern_length(text: &str) -> Option<usize> {
    let body = text.strip_prefix("r/")?;
    let (end, _) = body.match_indices('/').find(|(at, _)| !body[..*at].ends_with('\\'))?;
    Some(text.len() - body[end + 1..].trim_start_matches(['g', 'i', 'm', 'y']).len())
}

/// Appends the value of what stands between two quotes.
pub(super) fn unescape(content: &str, value: &mut String) {
    let mut letters = content.chars();
    while let Some(letter) = letters.next() {
        value.push(match (letter == '\\').then(|| letters.next()).flatten() {
            Some('n') => '\n',
            Some('r') => '\r',
            Some('t') => '\t',
            escaped => escaped.unwrap_or(letter),
        });
    }
}

/// `verbatim` is another word for `raw`, which the grammar does not know.
pub(super) fn with_verbatim(text: &str, tags: Vec<Tag>) -> Vec<Tag> {
    let is = |tag: &Tag, word: &str| {
        tag.kind == TagKind::Statement && text[tag.word(text).range()] == *word
    };
    let (mut kept, mut tags) = (Vec::new(), tags.into_iter());
    while let Some(tag) = tags.next() {
        if is(&tag, "verbatim") {
            kept.push(Tag { kind: TagKind::RawOpen, ..tag });
            kept.extend(
                tags.find(|it| is(it, "endverbatim"))
                    .map(|it| Tag { kind: TagKind::RawClose, ..it }),
            );
        } else {
            kept.push(tag);
        }
    }
    kept
}

pub(super) fn stray_end_of_comment(input: Input<'_>, prose: Span) -> Option<Finding> {
    let start = prose.start + input.slice(prose).find("#}")?;
    Some(input.error(Span::new(start, start + 2), "Nunjucks refuses a `#}` that ends no comment"))
}
