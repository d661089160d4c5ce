//! Reads JSON with comments and trailing commas, and a looser kind that some hosts accept.

use std::sync::Arc;

use jsonc_parser::ast::Value;
use jsonc_parser::common::{Range, Ranged};
use jsonc_parser::errors::ParseErrorKind;
use jsonc_parser::tokens::Token;
use jsonc_parser::{CollectOptions, ParseOptions, Scanner, ScannerOptions, parse_to_ast};

use super::{Content, Entries, MapEntry, Mistake, Node, Quotes, Style};
use crate::limits::{Limit, MAX_NESTING, MAX_VALUES};
use crate::source::Span;

const OPTIONS: ParseOptions = ParseOptions {
    allow_comments: true,
    allow_trailing_commas: true,
    allow_loose_object_property_names: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

const LOOSE: ParseOptions = ParseOptions {
    allow_loose_object_property_names: true,
    allow_missing_commas: true,
    allow_single_quoted_strings: true,
    allow_hexadecimal_numbers: true,
    allow_unary_plus_numbers: true,
    ..OPTIONS
};

/// Parses `text`, which starts at the byte `start` of its file.
pub(super) fn parse(text: &str, start: usize) -> Result<Node, Mistake> {
    parse_with(&OPTIONS, text, start)
}

pub(super) fn parse_strict(text: &str, start: usize) -> Result<Node, Mistake> {
    let options = ParseOptions { allow_comments: false, allow_trailing_commas: false, ..OPTIONS };
    let node = parse_with(&options, text, start)?;
    // That parser lets control characters in strings and unusual spaces pass.
    serde_json::from_str::<serde::de::IgnoredAny>(text).map_err(|error| {
        let lines = text.split_inclusive('\n').take(error.line().saturating_sub(1));
        let offset = lines.map(str::len).sum::<usize>() + error.column().saturating_sub(1);
        let span = Span::empty(start + text.floor_char_boundary(offset));
        Mistake::new(span, format!("this is not valid JSON: {error}"))
    })?;
    Ok(node)
}

pub(super) fn parse_loose(text: &str, start: usize) -> Result<Node, Mistake> {
    parse_with(&LOOSE, text, start)
}

fn parse_with(options: &ParseOptions, text: &str, start: usize) -> Result<Node, Mistake> {
    if let Some(range) = first_value_past_limit(text) {
        return Err(Mistake::new(span(range, start), Limit::Values));
    }
    let parsed = parse_to_ast(text, &CollectOptions::default(), options).map_err(|error| {
        let Range { start: from, end: to } = error.range();
        let range = Range::new(text.floor_char_boundary(from), text.ceil_char_boundary(to));
        let message = match error.kind() {
            ParseErrorKind::NestingDepthExceeded => Limit::Nesting.to_string(),
            kind => {
                let mut cause = kind.to_string();
                if let Some(initial) = cause.get_mut(..1) {
                    initial.make_ascii_lowercase();
                }
                format!("this is not valid JSON: {cause}")
            }
        };
        Mistake::new(span(range, start), message)
    })?;
    let value = parsed
        .value
        .ok_or_else(|| Mistake::new(Span::empty(start), "this is not valid JSON: it is empty"))?;
    convert(&value, start, 0)
}

/// The parser builds its whole tree at once, so this comes before it.
fn first_value_past_limit(text: &str) -> Option<Range> {
    if text.len() <= MAX_VALUES {
        return None;
    }
    let mut scanner = Scanner::new(text, &ScannerOptions::default());
    let mut values = 0;
    while values <= MAX_VALUES {
        match scanner.scan().ok().flatten()? {
            Token::CloseBrace | Token::CloseBracket | Token::Comma | Token::Colon => {}
            Token::CommentLine(_) | Token::CommentBlock(_) => {}
            _ => values += 1,
        }
    }
    Some(Range::new(scanner.token_start(), scanner.token_end()))
}

fn convert(value: &Value<'_>, start: usize, depth: usize) -> Result<Node, Mistake> {
    let here = span(value.range(), start);
    let content = match value {
        Value::Array(_) | Value::Object(_) if depth == MAX_NESTING => {
            return Err(Mistake::new(here, Limit::Nesting));
        }
        Value::NullKeyword(_) => Content::Null,
        Value::BooleanLit(literal) => Content::Boolean(literal.value),
        Value::StringLit(literal) => Content::String(literal.value.as_ref().into()),
        Value::NumberLit(literal) => Content::Number(
            number(literal.value)
                .ok_or_else(|| Mistake::new(here, "this number is out of range"))?,
        ),
        Value::Array(array) => {
            let items = array.elements.iter().map(|item| convert(item, start, depth + 1));
            Content::List(items.collect::<Result<_, _>>()?)
        }
        Value::Object(object) => {
            let mut entries =
                Entries::with_capacity_and_hasher(object.properties.len(), Default::default());
            for property in &object.properties {
                let key_span = span(property.name.range(), start);
                let value = convert(&property.value, start, depth + 1)?;
                entries.insert(property.name.as_str().into(), MapEntry { key_span, value });
            }
            Content::Map(Arc::new(entries))
        }
    };
    let scalar =
        matches!(content, Content::String(_)).then_some((Style::Quoted(Quotes::Json), here));
    Ok(Node { span: here, content, scalar })
}

fn number(written: &str) -> Option<serde_json::Number> {
    let written = written.trim_start_matches('+');
    match written.split_once(['x', 'X']) {
        Some((zero, digits)) => {
            i64::from_str_radix(&format!("{zero}{digits}"), 16).ok().map(Into::into)
        }
        None => written.parse().ok(),
    }
}

fn span(range: Range, start: usize) -> Span {
    Span::new(start + range.start, start + range.end)
}
