//! The filters that make text.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use super::layout;
use crate::python::arguments::{Arguments, flag, given};
use crate::python::strings::{self, is_space, is_word, recase};
use crate::python::value::{self, Py, Shape, expected, py, text_like};
use crate::python::{Outcome, State, Value, containers, fail, fits, format, print, spend};

pub(super) const NAMES: &str = "capitalize center e escape forceescape format indent lower pprint replace \
    safe string striptags title tojson trim truncate upper urlencode wordcount wordwrap xmlattr";

const IN_QUERY: &AsciiSet = &NON_ALPHANUMERIC.remove(b'_').remove(b'.').remove(b'-').remove(b'~');
const IN_PATH: &AsciiSet = &IN_QUERY.remove(b'/');

pub(super) fn filter(vm: &State, name: &str, input: &Value, mut arguments: Arguments) -> Outcome {
    let as_text = || print::text(vm, input).map(|it| text_like(input, it));
    let positional = |positional| Arguments { positional, named: Vec::new() };
    match name {
        "capitalize" | "lower" | "upper" => strings::method(vm, &as_text()?, name, arguments),
        "trim" => strings::method(vm, &as_text()?, "strip", arguments),
        "center" => {
            let [width] = arguments.optional(["width"])?;
            strings::method(vm, &as_text()?, name, positional(vec![width.unwrap_or(80.into())]))
        }
        "replace" => {
            let ([old, new], [most]) = arguments.bind(["old", "new"], ["count"])?;
            let is_safe = vm.is_escaping && [input, &old, &new].iter().any(|it| it.is_safe());
            let text = if is_safe {
                Value::from_safe_string(print::html(vm, input)?)
            } else {
                print::text(vm, input)?.into()
            };
            let (old, new) =
                (print::text(vm, &old)?.into(), text_like(&new, print::text(vm, &new)?));
            strings::method(
                vm,
                &text,
                name,
                positional(vec![old, new, given(most).unwrap_or((-1).into())]),
            )
        }
        "format" => {
            let values = match (arguments.named.is_empty(), arguments.positional.is_empty()) {
                (true, _) => value::sequence(Shape::Tuple, arguments.positional),
                (_, true) => value::dict(vm, arguments.named, false)?,
                _ => return fail("`format` takes arguments with names or without, but not both"),
            };
            format::percent(vm, &as_text()?, &values)
        }
        "tojson" => {
            let indent = given(arguments.optional(["indent"])?[0].take());
            let indent = indent
                .filter(|_| input.as_str().is_none())
                .map(|it| layout::indentation(vm, &it))
                .transpose()?;
            print::json(vm, input, indent.as_deref()).map(Value::from_safe_string)
        }
        "indent" => layout::indent(vm, input, arguments),
        "truncate" => layout::truncate(vm, input, arguments),
        "wordwrap" => layout::wordwrap(vm, input, arguments),
        "xmlattr" => {
            let has_space = flag(
                arguments.take_named("autospace").or_else(|| arguments.positional.pop()),
                true,
            )?;
            arguments.finish().and_then(|()| attributes(vm, input, has_space))
        }
        _ => arguments.finish().and_then(|()| without_arguments(vm, name, input)),
    }
}

fn without_arguments(vm: &State, name: &str, input: &Value) -> Outcome {
    let text = || print::text(vm, input).and_then(|it| spend(vm, it.len() / 16).map(|()| it));
    Ok(match name {
        "e" | "escape" => Value::from_safe_string(print::html(vm, input)?),
        "forceescape" => Value::from_safe_string(print::escape(&text()?)?),
        "safe" => Value::from_safe_string(text()?),
        "string" => text_like(input, text()?),
        "pprint" => layout::pprint(vm, input)?.into(),
        "striptags" => strip_tags(&text()?).into(),
        "wordcount" => text()?.split(|it| !is_word(it)).filter(|it| !it.is_empty()).count().into(),
        "urlencode" => url_encode(vm, input)?.into(),
        _ => {
            let text = text()?;
            let words = text.split_inclusive(|it| is_space(it) || "-({[<".contains(it));
            words.map(|it| recase(it, "capitalize")).collect::<String>().into()
        }
    })
}

fn strip_tags(text: &str) -> String {
    let text = without(&without(text, "<!--", "-->"), "<", ">");
    let words: Vec<&str> = text.split(is_space).filter(|it| !it.is_empty()).collect();
    let entities = [
        ("&lt;", "<"),
        ("&gt;", ">"),
        ("&quot;", "\""),
        ("&#34;", "\""),
        ("&#39;", "'"),
        ("&nbsp;", "\u{a0}"),
        ("&amp;", "&"),
    ];
    entities.iter().fold(words.join(" "), |text, (from, to)| text.replace(from, to))
}

fn without(mut text: &str, open: &str, close: &str) -> String {
    let mut out = String::new();
    while let Some((before, rest)) = text.split_once(open)
        && let Some((_, after)) = rest.split_once(close)
    {
        out.push_str(before);
        text = after;
    }
    out + text
}

fn url_encode(vm: &State, input: &Value) -> Outcome<String> {
    let encode = |value: &Value, set| {
        let text = print::text(vm, value)?;
        spend(vm, text.len() / 4).map(|()| utf8_percent_encode(&text, set).to_string())
    };
    let pairs = match value::usable(input)? {
        Py::Dict(dict) => dict.pairs(vm)?,
        Py::Sequence(..) => value::items(vm, input)?
            .iter()
            .map(|it| containers::two(vm, it))
            .collect::<Outcome<_>>()?,
        _ => return encode(input, IN_PATH),
    };
    let pairs = pairs
        .iter()
        .map(|(key, it)| Ok(format!("{}={}", encode(key, IN_QUERY)?, encode(it, IN_QUERY)?)));
    Ok(pairs.collect::<Outcome<Vec<_>>>()?.join("&").replace("%20", "+"))
}

fn attributes(vm: &State, input: &Value, has_space: bool) -> Outcome {
    let Py::Dict(dict) = py(input) else { return Err(expected("a dict", input)) };
    let mut out = String::new();
    for (key, value) in dict.pairs(vm)? {
        if value.is_none() || value::is_undefined(&value) {
            continue;
        }
        if value::string(&key)?.contains(|it: char| it.is_ascii_whitespace() || "/>=".contains(it))
        {
            return fail("the name of an attribute holds a space, `/`, `>` or `=`");
        }
        out.push_str(if has_space || !out.is_empty() { " " } else { "" });
        out.push_str(&format!("{}=\"{}\"", print::html(vm, &key)?, print::html(vm, &value)?));
        fits(out.len())?;
    }
    Ok(if vm.is_escaping { Value::from_safe_string(out) } else { out.into() })
}
