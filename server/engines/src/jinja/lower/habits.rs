//! Gives the Jinja spelling of what was typed as in Handlebars, Go or another language.

use base::advice::Advice;
use base::finding::{Finding, Fix};
use base::source::{Edit, Span};

use super::Input;
use super::lexer::{Kind, Token};
use super::parser::{TagParser, Wanted};
use super::statement::{OPENERS, OTHERS};
use super::tags::{Tag, TagKind};

/// The blocks that were opened between `{{` and `}}`. Each is one mistake, with all its tags.
#[derive(Default)]
pub(super) struct Habits {
    /// The word that Jinja has for each, and the index of its finding.
    open: Vec<(&'static str, usize)>,
}

impl Habits {
    /// Whether the output tag is really another kind of tag. If so, `errors` now covers it.
    pub(super) fn take(
        &mut self,
        input: Input<'_>,
        tag: &Tag,
        is_damaged: bool,
        errors: &mut Vec<Finding>,
    ) -> bool {
        if !tag.has_closer || !is_damaged && self.open.is_empty() {
            return false;
        }
        let content =
            input.slice(tag.content).trim_matches(|c: char| c == '~' || c.is_whitespace());
        if let Some(&(word, finding)) = self.open.last()
            && let Some(statement) = continuation(content, word)
        {
            if statement.starts_with("end") {
                self.open.pop();
            }
            for fix in &mut errors[finding].fixes {
                fix.edits.push(Edit { span: tag.span, text: spell(tag, '%', &statement) });
            }
            return true;
        }
        if !is_damaged {
            return false;
        }
        let (what, text) = if let Some(comment) = comment(content) {
            ("a comment stands between `{#` and `#}`", spell(tag, '#', comment))
        } else if let Some(statement) = statement(content) {
            let opened = OPENERS.into_iter().find(|it| statement.split(' ').next() == Some(it));
            let opened = opened.filter(|word| *word != "set" || !statement.contains('='));
            self.open.extend(opened.map(|word| (word, errors.len())));
            ("a statement stands between `{%` and `%}`", spell(tag, '%', &statement))
        } else {
            return false;
        };
        let error = input.error(tag.span, format!("in Jinja, {what}"));
        errors.push(match text.contains('\n') {
            true => error.with_fixes([Fix::new("Write it as Jinja does", tag.span, text)]),
            false => error.advised(write(tag.span, &text)),
        });
        true
    }
}

fn write(span: Span, text: &str) -> Advice {
    Advice::new(format!("write `{text}`")).with_fix(Fix::replace(span, text))
}

fn spell(tag: &Tag, mark: char, content: &str) -> String {
    let sign = |sign: Option<char>| sign.map(String::from).unwrap_or_default();
    format!("{{{mark}{} {content} {}{mark}}}", sign(tag.first_sign), sign(tag.last_sign))
}

fn comment(content: &str) -> Option<&str> {
    let go = content.strip_prefix("/*").and_then(|rest| rest.strip_suffix("*/"));
    let handlebars = content.strip_prefix('!').filter(|rest| rest.starts_with([' ', '-', '\n']));
    Some(go.or(handlebars)?.trim_matches('-').trim())
}

fn statement(content: &str) -> Option<String> {
    if let Some(partial) = content.strip_prefix('>') {
        let name = partial.split_whitespace().next()?.trim_matches(['"', '\'']);
        return Some(format!("include \"{name}\""));
    }
    if let Some(word) = content.strip_prefix('/') {
        return match word.trim() {
            "each" => Some("endfor".to_owned()),
            "unless" | "if" => Some("endif".to_owned()),
            _ => None,
        };
    }
    let (word, rest) = content.trim_start_matches('#').trim_start().split_once(' ')?;
    let value = rest.trim().trim_start_matches('.');
    Some(match word {
        "each" => match value.split_once(" as ") {
            Some((items, item)) => format!("for {} in {items}", item.trim_matches(['|', ' '])),
            None => format!("for item in {value}"),
        },
        "range" => match value.split_once(":=") {
            Some((names, items)) => {
                let item = names.rsplit('$').next()?.trim();
                format!("for {item} in {}", items.trim().trim_start_matches('.'))
            }
            None => format!("for item in {value}"),
        },
        "unless" => format!("if not {value}"),
        "template" if value.starts_with('"') => format!("include {}", value.split(' ').next()?),
        "with" if !value.contains('=') => format!("with item = {value}"),
        "else" => format!("elif {}", value.strip_prefix("if ")?.trim_start_matches('.')),
        // A variable may have such a name, but no name or string can follow it.
        _ if OPENERS.contains(&word) || OTHERS.contains(&word) => {
            let is_operand = |c: char| c.is_alphanumeric() || "_\"'(".contains(c);
            value.starts_with(is_operand).then(|| format!("{word} {value}"))?
        }
        _ => return None,
    })
}

/// The statement for a tag that divides or ends the open block.
fn continuation(content: &str, word: &str) -> Option<String> {
    let is_end = content.strip_prefix("end").is_some_and(|rest| rest.is_empty() || rest == word);
    if is_end || content.starts_with('/') && !content.starts_with("/*") {
        return Some(format!("end{word}"));
    }
    match content {
        "else" | "^" => Some("else".to_owned()),
        _ => statement(content).filter(|statement| statement.starts_with("elif ")),
    }
}

/// Explains the token at `at`, if another language has it there.
pub(super) fn in_expression(parser: &TagParser<'_>, at: usize, wanted: Wanted) -> Option<Finding> {
    let (input, token) = (parser.input, parser.tokens[at]);
    let (before, after) = (&parser.tokens[..at], *parser.tokens.get(at + 1)?);
    if let Some(error) = braces_in_tag(parser, at) {
        return Some(error);
    }
    let is_value = wanted == Wanted::Value;
    let ends_value = matches!(wanted, Wanted::End | Wanted::Closing(..));
    let is_filter = |before: &[Token<'_>]| matches!(before, [.., pipe, _] if pipe.text == "|");
    let (message, respelled) = match token.text {
        "&&" if ends_value => ("Jinja has no `&&`", Some((token.span, "and"))),
        "||" if ends_value => ("Jinja has no `||`", Some((token.span, "or"))),
        "!" if is_value => ("Jinja has no `!`; write `not`", None),
        "?" => ("Jinja has no `?`; a choice is written `a if condition else b`", None),
        "=" if wanted == Wanted::End && matches!(before.first()?.text, "if" | "elif") => {
            let is_third = matches!(before.last()?.text, "==" | "!=");
            ("`=` does not compare", (!is_third).then_some((token.span, "==")))
        }
        "." | "$" | "@"
            if is_value && after.kind == Kind::Name && token.span.end == after.span.start =>
        {
            match (token.text, after.text) {
                ("@", "index") => {
                    ("Jinja has no `@index`", Some((token.span.to(after.span), "loop.index0")))
                }
                ("@", "first") => {
                    ("Jinja has no `@first`", Some((token.span.to(after.span), "loop.first")))
                }
                ("@", "last") => {
                    ("Jinja has no `@last`", Some((token.span.to(after.span), "loop.last")))
                }
                _ => (
                    "a name in Jinja starts with a letter",
                    Some((token.span.to(after.span), after.text)),
                ),
            }
        }
        "“" | "”" | "‘" | "’" | "`" => {
            ("a string needs straight quotes, `\"` or `'`", None)
        }
        _ if wanted == Wanted::End
            && is_filter(before)
            && (token.kind != Kind::Mark || token.text == ":") =>
        {
            ("the arguments of a filter stand in parentheses, as in `join(\", \")`", None)
        }
        _ => return None,
    };
    let span = respelled.map_or(token.span, |(span, _)| span);
    Some(input.error(span, message).advised(respelled.map(|(span, text)| write(span, text))))
}

/// `{{ name }}` inside another tag, or the `{{{ name }}}` of Handlebars.
fn braces_in_tag(parser: &TagParser<'_>, at: usize) -> Option<Finding> {
    let (input, tag, tokens) = (parser.input, parser.tag, parser.tokens);
    let is_pair = |pair: &[Token<'_>], brace: &str| pair.iter().all(|token| token.text == brace);
    let (span, content) = match tokens.windows(2).take(at + 1).position(|it| is_pair(it, "{")) {
        Some(open) => {
            let close = open + tokens[open..].windows(2).position(|it| is_pair(it, "}"))?;
            (tokens[open].span.to(tokens[close + 1].span), &tokens[open + 2..close])
        }
        None => match tokens {
            [open, content @ .., close, _]
                if tag.kind == TagKind::Output && input.slice(tag.span).starts_with("{{{") =>
            {
                let is_plain = content.iter().all(|token| token.text != ":" && token.text != "}");
                (close.text == "}" && is_plain).then_some((open.span.to(close.span), content))?
            }
            _ => return None,
        },
    };
    let content = input.slice(content.first()?.span.to(content.last()?.span));
    let error = input.error(span, "inside a tag, a value needs no braces");
    Some(error.with_fixes([Fix::new("Remove the braces", span, content)]))
}
