//! The operations by which programs make names, paths and templates out of texts.

use base::limits::MAX_TEXT_PIECES;

use super::indentation::Indentation;
use super::standard::after_first;
use super::{python_format, replace};
use crate::code::Language;
use crate::trace::calls::Call;
use crate::trace::text::{GAP, Text};
use crate::trace::tracer::Tracer;
use crate::trace::value::{Content, Value};

pub(super) fn function<'a>(
    tracer: &mut Tracer<'_, 'a>,
    name: &str,
    call: &Call<'a>,
) -> Option<Value<'a>> {
    let (first, indentation) = (call.get(0), Indentation::removed_by(name));
    let name = match name {
        "str" | "String" | "string" => return Some(tracer.concatenate(&[first])),
        "fmt.Sprintf" => {
            return Some(print_format(
                tracer,
                &first,
                &call.positional[1.min(call.positional.len())..],
            ));
        }
        "strings.Join" => return Some(join(tracer, &first, &call.get(1))),
        _ if indentation.is_some() => "dedent",
        _ => name.strip_prefix("strings.").or_else(|| name.strip_prefix("bytes."))?,
    };
    let rest = after_first(call);
    Some(tracer.each(&first, |tracer, receiver| match (receiver, indentation) {
        (Value::Text(text), Some(indentation)) => Value::Text(indentation.remove(text)),
        (Value::Text(text) | Value::Path(text), _) => method(tracer, text, name, &rest),
        (Value::Content(content), _) => {
            tidied(tracer, content, name, &rest).unwrap_or(Value::Unknown(receiver.origin()))
        }
        (Value::Filled(filling), _) => replace::method(tracer, filling, name, &rest),
        (other, _) => Value::Unknown(other.origin()),
    }))
}

/// A file's text after a method that leaves its tags as they are.
pub(in crate::trace) fn tidied<'a>(
    tracer: &mut Tracer<'_, 'a>,
    content: &Content<'a>,
    name: &str,
    call: &Call<'a>,
) -> Option<Value<'a>> {
    let is_space = |it: String| it.chars().all(|it| it.is_whitespace() || it == '\u{feff}');
    let (start, end) = match name {
        "replace" | "replaceAll" | "ReplaceAll"
            if tracer.exact(&call.get(0)).is_some_and(is_space) =>
        {
            (false, false)
        }
        "decode" | "dedent" | "read" | "text" | "toString" | "to_string" => (false, false),
        _ => trimming(name)?,
    };
    let trims = [content.trims[0] || start, content.trims[1] || end];
    Some(Value::Content(Content { trims, ..content.clone() }.into()))
}

/// Whether a method trims the start, and the end.
pub(super) fn trimming(name: &str) -> Option<(bool, bool)> {
    Some(match name {
        "strip" | "trim" | "TrimSpace" | "Trim" => (true, true),
        "lstrip" | "trimStart" | "trim_start" | "TrimLeft" => (true, false),
        "rstrip" | "trimEnd" | "trim_end" | "TrimRight" => (false, true),
        _ => return None,
    })
}

pub(super) fn method<'a>(
    tracer: &mut Tracer<'_, 'a>,
    text: &Text<'a>,
    name: &str,
    call: &Call<'a>,
) -> Value<'a> {
    exact_method(tracer, text, name, call).unwrap_or_else(|| {
        call.values()
            .filter(|it| matches!(it, Value::Function(_)))
            .for_each(|it| tracer.escape(it));
        Value::Unknown(text.origin())
    })
}

fn exact_method<'a>(
    tracer: &mut Tracer<'_, 'a>,
    text: &Text<'a>,
    name: &str,
    call: &Call<'a>,
) -> Option<Value<'a>> {
    let (spelled, first) = (text.spelled(), call.get(0));
    if let Some((start, end)) = trimming(name) {
        let set = if matches!(first, Value::Null) { None } else { Some(tracer.exact(&first)?) };
        let is_cut = |it: char| set.as_ref().map_or(it.is_whitespace(), |set| set.contains(it));
        return Some(Value::Text(text.part(|it| {
            let it = if start { it.trim_start_matches(is_cut) } else { it };
            if end { it.trim_end_matches(is_cut) } else { it }
        })));
    }
    Some(Value::Text(match name {
        "encode" | "decode" | "toString" | "to_string" | "String" => text.clone(),
        "lower" | "toLowerCase" | "to_lowercase" | "ToLower"
            if spelled.to_lowercase() == spelled =>
        {
            text.clone()
        }
        "lower" | "toLowerCase" | "to_lowercase" | "ToLower" => {
            Text::new(&text.exact()?.to_lowercase())
        }
        "join" => return Some(join(tracer, &first, &Value::Text(text.clone()))),
        "concat" => {
            return Some(tracer.concatenate(&Vec::from_iter(
                [Value::Text(text.clone())].into_iter().chain(call.values().cloned()),
            )));
        }
        "format" | "format_map" => return python_format::formatted(tracer, text, name, call),
        "slice" | "substring" if call.positional.len() == 1 => {
            return Some(suffix(text, Some(tracer.force(&first))));
        }
        _ => {
            let part = tracer.exact(&first)?;
            match name {
                "startswith" | "startsWith" | "starts_with" | "HasPrefix" => {
                    return Some(Value::truth(
                        spelled.starts_with(&part).then_some(true).or(text.exact().map(|_| false)),
                    ));
                }
                "endswith" | "endsWith" | "ends_with" | "HasSuffix" => {
                    return Some(Value::truth(
                        spelled.ends_with(&part).then_some(true).or(text.exact().map(|_| false)),
                    ));
                }
                "removeprefix" | "strip_prefix" | "trim_start_matches" | "TrimPrefix" => {
                    text.part(|it| it.strip_prefix(&part).unwrap_or(it))
                }
                "removesuffix" | "strip_suffix" | "trim_end_matches" | "TrimSuffix" => {
                    text.part(|it| it.strip_suffix(&part).unwrap_or(it))
                }
                "split" | "Split" if call.positional.len() == 1 && text.exact().is_some() => {
                    return Some(tracer.new_list(
                        split(text, &part, usize::MAX)?.into_iter().map(Value::Text).collect(),
                        false,
                    ));
                }
                "replace" | "replaceAll" | "ReplaceAll" if call.positional.len() == 2 => {
                    let most = if name == "replace" && call.at.code.language == Language::TypeScript
                    {
                        1
                    } else {
                        usize::MAX
                    };
                    let (pieces, with) = (split(text, &part, most)?, tracer.texts(&call.get(1)));
                    return Some(Value::any_of(
                        with.iter().map(|with| Value::Text(interleave(pieces.clone(), with))),
                    ));
                }
                _ => return None,
            }
        }
    }))
}

/// What follows the first `start` characters.
pub(in crate::trace) fn suffix<'a>(text: &Text<'a>, start: Option<Value<'a>>) -> Value<'a> {
    let spelled = text.spelled();
    match start {
        Some(Value::Integer(start))
            if spelled
                .get(..start as usize)
                .is_some_and(|it| it.is_ascii() && !it.contains(GAP)) =>
        {
            Value::Text(text.slice(start as usize..spelled.len()))
        }
        _ => Value::Unknown(text.origin()),
    }
}

pub(super) fn split<'a>(text: &Text<'a>, separator: &str, most: usize) -> Option<Vec<Text<'a>>> {
    let (spelled, mut pieces, mut start) = (text.spelled(), Vec::new(), 0);
    for (at, _) in spelled.match_indices(separator).take(most.min(MAX_TEXT_PIECES)) {
        pieces.push(text.slice(start..at));
        start = at + separator.len();
    }
    pieces.push(text.slice(start..spelled.len()));
    (!separator.is_empty() && pieces.len() < MAX_TEXT_PIECES).then_some(pieces)
}

pub(super) fn interleave<'a>(pieces: Vec<Text<'a>>, separator: &Text<'a>) -> Text<'a> {
    Text::join(pieces.into_iter().flat_map(|it| [separator.clone(), it]).skip(1))
}

pub(super) fn join<'a>(
    tracer: &mut Tracer<'_, 'a>,
    list: &Value<'a>,
    separator: &Value<'a>,
) -> Value<'a> {
    let (items, false) = tracer.turns(list) else { return Value::Text(Text::gap(None)) };
    tracer.concatenate(&Vec::from_iter(
        items.into_iter().flat_map(|it| [separator.clone(), it]).skip(1),
    ))
}

/// `%s`, `%v` and `%d`, as in Go's `Sprintf` and Python's `%`.
pub(in crate::trace) fn print_format<'a>(
    tracer: &mut Tracer<'_, 'a>,
    format: &Value<'a>,
    values: &[Value<'a>],
) -> Value<'a> {
    let [text] = &tracer.texts(format)[..] else { return Value::UNKNOWN };
    let (spelled, mut parts, mut start, mut values) =
        (text.spelled(), Vec::new(), 0, values.iter());
    while let Some(at) = spelled[start..].find('%').map(|at| start + at) {
        match (spelled.as_bytes().get(at + 1), values.as_slice()) {
            (Some(b'%'), _) => parts.push(Value::Text(text.slice(start..at + 1))),
            (Some(b's' | b'v' | b'd'), [_, ..]) => parts.extend(
                [Value::Text(text.slice(start..at))].into_iter().chain(values.next().cloned()),
            ),
            _ => return Value::Text(Text::gap(None)),
        }
        start = at + 2;
    }
    parts.push(Value::Text(text.slice(start..spelled.len())));
    tracer.concatenate(&parts)
}
