//! Placeholders in the spelling of another template language, which reach the model as text.
//!
//! Prompts are full of code and format examples, so only strong evidence counts: a name that the
//! context has, or a Jinja tag with its end tag, and neither of them quoted as code.

use base::advice::Advice;
use base::finding::Finding;
use base::limits::{MAX_FINDINGS, MAX_FOREIGN_TAG_BYTES, MAX_SEARCHED_BRACES};
use base::markdown;
use base::rule::Rule;
use base::source::Span;
use base::types::Type;

use crate::notation::Notation;
use crate::parse::Template;

pub fn check(syntax: &dyn Notation, template: &Template, context: &Type) -> Vec<Finding> {
    let text = template.source.text();
    let mut code = None;
    let mut jinja = JinjaBlocks::new(text);
    let mut findings = Vec::new();
    let mut braces = 0;
    for &prose in &template.outline.prose {
        for brace in memchr::memchr_iter(b'{', text[prose.range()].as_bytes()) {
            braces += 1;
            if braces > MAX_SEARCHED_BRACES || findings.len() > MAX_FINDINGS {
                return findings;
            }
            let brace = prose.start + brace;
            let end = text.floor_char_boundary(prose.end.min(brace + MAX_FOREIGN_TAG_BYTES));
            let rest = &text[brace..end];
            let found = match jinja.opening_tag(rest) {
                Some(_) if syntax.may_leave_for_later(template, None) => None,
                Some((keyword, length)) => {
                    let message = "this Jinja tag is sent as text: this template is not Jinja";
                    let spelling = syntax.spelling_of_jinja_block(keyword);
                    let advice = spelling.map(|it| Advice::new(format!("write {it}")));
                    Some((Span::new(brace, brace + length), message.to_owned(), advice))
                }
                None => placeholder(&text[..brace], rest, context)
                    .filter(|(_, names)| {
                        !syntax.may_leave_for_later(template, names.first().copied())
                    })
                    .map(|(span, names)| {
                        let message = format!("`{}` is sent as it stands", &text[span.range()]);
                        let reason = "this engine spells it another way";
                        (
                            span,
                            message,
                            Some(Advice::respell(reason, span, &syntax.placeholder(&names))),
                        )
                    }),
            };
            let Some((span, message, advice)) = found else { continue };
            let code: &Vec<Span> = code.get_or_insert_with(|| markdown::code_spans(text));
            let next_code = code.get(code.partition_point(|code| code.end <= brace));
            if next_code.is_none_or(|code| !code.contains(brace)) {
                let at = template.source.at(span);
                findings.push(Finding::new(Rule::ForeignPlaceholder, at, message).advised(advice));
            }
        }
    }
    findings
}

/// Reads `{name}`, `${name}` or `{{name}}` at the start of `rest`, where the context has that name.
fn placeholder<'t>(before: &str, rest: &'t str, context: &Type) -> Option<(Span, Vec<&'t str>)> {
    let braces = if rest.starts_with("{{") { 2 } else { 1 };
    let (inside, after) = rest[braces..].split_once(&"}}"[..braces])?;
    let path = if braces == 2 { inside.trim() } else { inside };
    let names: Vec<&str> = path.split('.').collect();
    names.iter().try_fold(context, |ty, name| match ty.as_record() {
        Some(record) => Some(record.fields.get(*name)?.ty.get()),
        None => (ty.is_unknown() && !std::ptr::eq(ty, context)).then_some(ty),
    })?;

    let start = before.strip_suffix('$').unwrap_or(before);
    // These make it part of a route, of LaTeX, of an escape or of a longer run of braces.
    let is_glued = |c: char| c.is_ascii_alphanumeric() || "/\\{}$^_".contains(c);
    let has_dollar = start.len() < before.len();
    let is_part = match has_dollar {
        true => start.ends_with(['\\', '$']),
        false => start.ends_with(is_glued) || after.starts_with('}'),
    };
    (!is_part && !is_in_example(start))
        .then(|| (Span::new(start.len(), before.len() + rest.len() - after.len()), names))
}

/// Whether the text ends well inside a quoted sentence, as in `Say "The cluster {name} is down."`
fn is_in_example(before: &str) -> bool {
    let near =
        &before[before.ceil_char_boundary(before.len().saturating_sub(MAX_FOREIGN_TAG_BYTES))..];
    let line = near.rsplit('\n').next().unwrap_or_default();
    let quoted = line.rsplit('"').next().unwrap_or_default();
    line.matches('"').count() % 2 == 1 && quoted.split_whitespace().count() >= 3
}

struct JinjaBlocks<'t> {
    text: &'t str,
    has_end_tag: [Option<bool>; 2],
}

impl<'t> JinjaBlocks<'t> {
    const KEYWORDS: [&'static str; 2] = ["for", "if"];

    fn new(text: &'t str) -> JinjaBlocks<'t> {
        JinjaBlocks { text, has_end_tag: [None; 2] }
    }

    /// The keyword and length of the tag that starts `rest`, if it opens a block that the text ends.
    fn opening_tag(&mut self, rest: &str) -> Option<(&'static str, usize)> {
        let (inside, _) = rest.strip_prefix("{%")?.split_once("%}")?;
        let index = Self::KEYWORDS.iter().position(|word| Some(*word) == first_word(inside))?;
        let is_ended = *self.has_end_tag[index].get_or_insert_with(|| {
            let end = format!("end{}", Self::KEYWORDS[index]);
            self.text.split("{%").skip(1).any(|tag| first_word(tag) == Some(&end))
        });
        is_ended.then_some((Self::KEYWORDS[index], inside.len() + 4))
    }
}

fn first_word(tag: &str) -> Option<&str> {
    tag.trim_start_matches(['-', '+', ' ']).split(|c: char| !c.is_ascii_alphabetic()).next()
}
