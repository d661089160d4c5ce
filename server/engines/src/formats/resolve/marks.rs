//! Reports text that the engine takes for a placeholder, and placeholders that it takes for text.

use base::advice::Advice;
use base::finding::{Finding, Fix};
use base::rule::Rule;
use base::source::{Edit, Span};
use base::types::Kind;
use template::checker::Checker;
use template::notation::Notation;

use super::Resolver;
use crate::formats::Spelling;
use crate::formats::tree::{Cause, Flaw, Lookalike, Piece, Stray, dotted_name};
use crate::python::format::{Fault, Field};

const SENT: &str = "is sent as it stands";

impl Resolver<'_> {
    pub(super) fn stray(&self, checker: &mut Checker<'_>, stray: &Stray) {
        match &stray.cause {
            Cause::OddName(field) if field.path.len() == 1 && self.is_declared(field) => {
                return self.field(checker, field);
            }
            Cause::OddSpec(field) if self.has_own_formats(field) => {
                return self.field(checker, field);
            }
            _ => {}
        }
        let may_be_filled = |it: &&Field| self.is_declared(it) || !self.context.is_closed();
        let (kept, escaped): (Vec<&Field>, Vec<&Field>) =
            stray.inner.iter().partition(may_be_filled);
        let meant =
            stray.meant.iter().filter(|it| self.is_declared(it) || checker.is_probed(it.span));
        for field in Vec::from_iter(meant.chain(kept)) {
            checker.quietly(true, |checker| self.value(checker, field));
        }

        let mut marks = stray.marks.clone();
        marks.extend(escaped.iter().flat_map(|it| self.marks_of(it)));
        marks.sort_unstable();
        let after_mark = &self.text[stray.span.start + 1..];
        let is_certain = match self.engine.spelling {
            Spelling::Braces => {
                stray.marks.len() > 1
                    && after_mark.trim_start().starts_with('"')
                    && stray.inner.iter().all(|it| self.is_declared(it))
                    // `{{name}}` may be for a second stage, which needs the braces doubled twice.
                    && self.tree.lookalikes.iter().all(|it| it.flaw != Flaw::Doubled)
            }
            Spelling::Dollar => after_mark.starts_with(|c: char| c.is_ascii_digit()),
            _ => false,
        };
        let escape = self.doubling(&marks).certain_if(is_certain);
        let finding = Finding::new(
            Rule::SyntaxError,
            checker.at(stray.span),
            stray.cause.message(self.engine.dialect),
        );
        checker.report(match (&stray.cause, self.respelling(stray)) {
            (_, Some(advice)) => finding.advised(advice).with_fixes([escape]),
            (Cause::Braces(Fault::UnknownConversion), _) => finding.with_fixes([escape]),
            _ => finding.advised(self.advice_to_double(escape)),
        });
    }

    /// Whether the value is of a type that may take what looks like code as its spec.
    fn has_own_formats(&self, field: &Field) -> bool {
        let is_declared = field.nested().all(|it| self.is_declared(it));
        self.declaration(field.name()).is_some_and(|it| match &it.ty.get().kind {
            Kind::Record(record) => !record.classes.is_empty() || field.path.len() > 1,
            Kind::Boolean | Kind::Integer | Kind::Number => {
                field.nested().next().is_some() && is_declared
            }
            kind => matches!(kind, Kind::Time),
        })
    }

    /// The placeholder that the author of `{ name }` or `%(name)` has meant.
    fn respelling(&self, stray: &Stray) -> Option<Advice> {
        let meant =
            stray.meant.as_ref().filter(|it| it.path.len() == 1 || self.engine.has_paths())?;
        let spelled = self.engine.placeholder(&[&dotted_name(meant).0.text]);
        let is_whole = meant.span == stray.span && self.written(meant.span).ends_with(['}', ')']);
        let is_named = self.is_declared(meant) || self.context.is_unknown();
        (is_whole && is_named && spelled != self.written(meant.span))
            .then(|| Advice::respell("for a placeholder", meant.span, &spelled))
    }

    /// Reports a first `%` with no key, as in `100% sure`.
    pub(super) fn printed_mapping(&self, checker: &mut Checker<'_>, span: Span) {
        let written = self.written(span);
        let message =
            format!("Python takes `{written}` for a placeholder, and prints all the values there");
        let advice = self.advice_to_double(self.doubling(&[span.start]));
        checker.report(Finding::new(Rule::BadFormat, checker.at(span), message).advised(advice));
    }

    /// Reports what the author meant as a placeholder, if the context says so.
    pub(super) fn lookalike(
        &self,
        checker: &mut Checker<'_>,
        Lookalike { field, flaw }: &Lookalike,
    ) {
        let (spelling, is_declared) = (self.engine.spelling, self.is_declared(field));
        let is_unread = !self.tree.names.contains(&field.name().text);
        // Single braces around a name are common in code, and double ones are not.
        let is_meant = match flaw {
            Flaw::Doubled => is_declared && is_unread,
            Flaw::Incomplete => false,
            _ if spelling == Spelling::Braces => false,
            _ if !self.engine.is_plain => is_declared && is_unread && field.path.len() == 1,
            Flaw::Spaced => {
                is_declared || self.context.is_unknown() && spelling == Spelling::DoubleBraces
            }
            Flaw::Unclosed => is_declared,
        };
        let is_read = match flaw {
            Flaw::Doubled => false,
            Flaw::Incomplete => is_declared,
            Flaw::Spaced | Flaw::Unclosed => checker.is_probed(field.span),
        };
        if is_meant || is_read {
            checker.quietly(true, |checker| self.value(checker, field));
        }
        if !is_meant {
            return;
        }
        let written = self.written(field.span);
        let mut spelled = self.engine.placeholder(&[&dotted_name(field).0.text]);
        let (rule, outcome, reason) = match flaw {
            Flaw::Doubled => {
                spelled = format!("{{{}}}", written[2..written.len() - 2].trim());
                (Rule::WrongBraces, "is never filled", "doubled braces are text")
            }
            Flaw::Spaced if self.engine.is_plain => {
                (Rule::ForeignPlaceholder, SENT, "the option `spaces` is off")
            }
            Flaw::Spaced => (Rule::ForeignPlaceholder, SENT, "a placeholder has no spaces"),
            _ => (Rule::ForeignPlaceholder, SENT, "it is not closed"),
        };
        let finding = Finding::new(rule, checker.at(field.span), format!("`{written}` {outcome}"));
        checker.report(finding.advised(Advice::respell(reason, field.span, &spelled)));
    }

    /// A missing name that resembles no other may be text, as in `Reply with {answer}`.
    pub(super) fn offer_escapes(&self, checker: &mut Checker<'_>) {
        if self.engine.spelling != Spelling::Braces || !self.engine.is_strict {
            return;
        }
        checker.advise(|finding| {
            let (pieces, span) = (&self.tree.pieces, finding.location.span);
            let piece = pieces.get(pieces.partition_point(|it| it.span().end <= span.start))?;
            let Piece::Field(field) = piece else { return None };
            let is_unexplained = finding.rule == Rule::UnknownVariable && finding.fixes.is_empty();
            (is_unexplained && field.name().span == span).then(|| {
                let fix = self.doubling(&self.marks_of(field));
                Advice::new("if it is text, double its braces").with_fix(fix)
            })
        });
    }

    /// How to make text of a placeholder.
    pub(super) fn escape(&self, field: &Field) -> Advice {
        self.advice_to_double(self.doubling(&self.marks_of(field)))
    }

    fn marks_of(&self, field: &Field) -> Vec<usize> {
        match self.engine.spelling {
            Spelling::Braces => {
                let braces = self.written(field.span).match_indices(['{', '}']);
                braces.map(|(at, _)| field.span.start + at).collect()
            }
            _ => vec![field.span.start],
        }
    }

    fn doubling(&self, marks: &[usize]) -> Fix {
        let title = match self.engine.spelling {
            Spelling::Dollar => "Escape the `$`",
            Spelling::Percent => "Escape the `%`",
            Spelling::Braces | Spelling::DoubleBraces => "Escape the braces",
        };
        let double = |&at: &usize| {
            let span = Span::new(at, at + 1);
            Edit { span, text: self.written(span).repeat(2) }
        };
        Fix { edits: marks.iter().map(double).collect(), ..Fix::new(title, Span::default(), "") }
    }

    fn advice_to_double(&self, fix: Fix) -> Advice {
        let text = match self.engine.spelling {
            Spelling::Dollar => "write `$$` for a dollar sign",
            Spelling::Percent => "write `%%` for a percent sign",
            Spelling::Braces | Spelling::DoubleBraces => "double each brace that is meant as text",
        };
        Advice::new(text).with_fix(fix)
    }
}
