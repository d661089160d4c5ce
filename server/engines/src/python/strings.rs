//! The methods of text.

use unicode_general_category::{GeneralCategory as Category, get_general_category};

use super::arguments::{Arguments, flag, given};
use super::operators::repeated;
use super::value::{Py, Shape, count, int, items, list, none, py, sequence, string, text_like};
use super::{Outcome, State, Value, access, fail, format, print, reserve, spend};

pub(super) const METHODS: &str = "capitalize casefold center count endswith find format index isalnum \
    isalpha isascii isdecimal isdigit islower isnumeric isspace istitle isupper join ljust lower \
    lstrip partition removeprefix removesuffix replace rfind rindex rjust rpartition rsplit rstrip \
    split splitlines startswith strip swapcase title upper zfill";

pub(crate) fn method(vm: &State, owner: &Value, name: &str, arguments: Arguments) -> Outcome {
    let text = string(owner)?;
    reserve(vm, text.len())?;
    let like = |text: &str| text_like(owner, text);
    Ok(match name {
        "format" => format::braces(vm, owner, &arguments)?,
        "join" => {
            let parts = items(vm, &arguments.required(["iterable"])?[0])?;
            if !owner.is_safe() {
                parts.iter().try_for_each(|it| string(it).map(drop))?;
            }
            print::join(vm, &parts, owner, owner.is_safe())?
        }
        "strip" | "lstrip" | "rstrip" => {
            let set = given(arguments.optional(["chars"])?[0].take());
            let set = set.as_ref().map(string).transpose()?;
            spend(vm, set.map_or(0, str::len).saturating_mul(text.len()) / 1024)?;
            let is_cut = |it: char| set.map_or_else(|| is_space(it), |set| set.contains(it));
            let text = if name == "rstrip" { text } else { text.trim_start_matches(is_cut) };
            like(if name == "lstrip" { text } else { text.trim_end_matches(is_cut) })
        }
        "split" | "rsplit" => {
            let [separator, most] = arguments.optional(["sep", "maxsplit"])?;
            let separator = given(separator);
            let separator = separator.as_ref().map(string).transpose()?;
            let parts = split(vm, text, separator, limit(most)?, name == "rsplit")?;
            list(parts.into_iter().map(like).collect())
        }
        "splitlines" => {
            let keeps_ends = flag(arguments.optional(["keepends"])?[0].take(), false)?;
            list(lines(vm, text, keeps_ends)?.into_iter().map(like).collect())
        }
        "partition" | "rpartition" => {
            let [separator] = arguments.required(["sep"])?;
            let parts = match (string(&separator)?, name) {
                ("", _) => return fail("the separator is empty"),
                (it, "partition") => {
                    text.split_once(it).map_or([text, "", ""], |(a, b)| [a, it, b])
                }
                (it, _) => text.rsplit_once(it).map_or(["", "", text], |(a, b)| [a, it, b]),
            };
            sequence(Shape::Tuple, parts.map(like).into())
        }
        "replace" => {
            let ([old, new], [most]) = arguments.bind(["old", "new"], ["count"])?;
            let new =
                if owner.is_safe() { print::html(vm, &new)? } else { string(&new)?.to_owned() };
            let (old, most) = (string(&old)?, limit(most)?);
            let hits = text.matches(old).take(most).count();
            spend(vm, hits)?;
            reserve(vm, text.len() - hits * old.len() + hits * new.len())?;
            like(&text.replacen(old, &new, most))
        }
        "removeprefix" => {
            like(text.strip_prefix(string(&arguments.required(["prefix"])?[0])?).unwrap_or(text))
        }
        "removesuffix" => {
            like(text.strip_suffix(string(&arguments.required(["suffix"])?[0])?).unwrap_or(text))
        }
        "center" | "ljust" | "rjust" => {
            let ([width], [fill]) = arguments.bind(["width"], ["fillchar"])?;
            let (width, fill) = (count(&width)?, fill.as_ref().map_or(Ok(" "), string)?);
            if fill.chars().count() != 1 {
                return fail("the filling must be one character");
            }
            let gap = width.saturating_sub(text.chars().count());
            let left = match name {
                "ljust" => 0,
                "rjust" => gap,
                _ => gap / 2 + (gap & width & 1),
            };
            like(&(repeated(vm, fill, left)? + text + &repeated(vm, fill, gap - left)?))
        }
        "zfill" => {
            let gap =
                count(&arguments.required(["width"])?[0])?.saturating_sub(text.chars().count());
            let (sign, digits) = text.split_at(text.starts_with(['+', '-']).into());
            like(&[sign, &repeated(vm, "0", gap)?, digits].concat())
        }
        "count" | "find" | "rfind" | "index" | "rindex" | "startswith" | "endswith" => {
            search(vm, owner, name, arguments)?
        }
        _ => {
            arguments.finish()?;
            spend(vm, text.len() / 4)?;
            if name.starts_with("is") { is(text, name).into() } else { like(&recase(text, name)) }
        }
    })
}

/// A greatest count, where a negative one means any.
fn limit(argument: Option<Value>) -> Outcome<usize> {
    Ok(usize::try_from(argument.as_ref().map_or(Ok(-1), int)?).unwrap_or(usize::MAX))
}

pub(crate) fn is_space(letter: char) -> bool {
    letter.is_whitespace() || ('\u{1c}'..='\u{1f}').contains(&letter)
}

pub(crate) fn is_word(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

pub(crate) fn lines<'a>(vm: &State, text: &'a str, keeps_ends: bool) -> Outcome<Vec<&'a str>> {
    let is_break =
        |it| matches!(it, '\n'..='\r' | '\u{1c}'..='\u{1e}' | '\u{85}' | '\u{2028}' | '\u{2029}');
    let (mut lines, mut rest) = (Vec::new(), text);
    while !rest.is_empty() {
        spend(vm, 1)?;
        let end = rest.find(is_break).unwrap_or(rest.len());
        let next = if rest[end..].starts_with("\r\n") {
            end + 2
        } else {
            rest.ceil_char_boundary(end + 1)
        };
        lines.push(&rest[..if keeps_ends { next } else { end }]);
        rest = &rest[next..];
    }
    Ok(lines)
}

fn split<'a>(
    vm: &State,
    text: &'a str,
    separator: Option<&str>,
    most: usize,
    from_end: bool,
) -> Outcome<Vec<&'a str>> {
    let (mut parts, mut rest) = (Vec::new(), text);
    loop {
        spend(vm, 1)?;
        let cut = match (separator, from_end) {
            (Some(""), _) => return fail("the separator is empty"),
            (Some(it), false) => rest.split_once(it),
            (Some(it), true) => rest.rsplit_once(it),
            (None, false) => {
                rest = rest.trim_start_matches(is_space);
                rest.split_once(is_space)
            }
            (None, true) => {
                rest = rest.trim_end_matches(is_space);
                rest.rsplit_once(is_space)
            }
        };
        let Some((before, after)) = cut.filter(|_| parts.len() < most) else { break };
        parts.push(if from_end { after } else { before });
        rest = if from_end { before } else { after };
    }
    parts.extend((separator.is_some() || !rest.is_empty()).then_some(rest));
    if from_end {
        parts.reverse();
    }
    Ok(parts)
}

fn search(vm: &State, owner: &Value, name: &str, arguments: Arguments) -> Outcome {
    let ([part], [start, end]) = arguments.bind(["sub"], ["start", "end"])?;
    let (start, end) = (start.unwrap_or_else(none), end.unwrap_or_else(none));
    let window = access::slice(vm, owner, [&start, &end, &none()])?;
    let text = string(&window)?;
    if name.ends_with("with") {
        let is_many = matches!(py(&part), Py::Sequence(Shape::Tuple, _));
        for part in if is_many { items(vm, &part)? } else { vec![part] } {
            let part = string(&part)?;
            reserve(vm, part.len())?;
            if if name == "startswith" { text.starts_with(part) } else { text.ends_with(part) } {
                return Ok(true.into());
            }
        }
        return Ok(false.into());
    }
    let found = match name {
        "count" => return Ok(text.matches(string(&part)?).count().into()),
        "find" | "index" => text.find(string(&part)?),
        _ => text.rfind(string(&part)?),
    };
    let Some(at) = found else {
        return if name.ends_with("find") {
            Ok((-1).into())
        } else {
            fail("the text does not hold this")
        };
    };
    let skipped =
        access::slice(vm, owner, [&none(), &given(Some(start)).unwrap_or(0.into()), &none()])?;
    Ok((string(&skipped)?.chars().count() + text[..at].chars().count()).into())
}

fn is_cased(letter: char) -> bool {
    letter.is_lowercase() || letter.is_uppercase()
}

pub(crate) fn is(text: &str, name: &str) -> bool {
    let all = |test: fn(char) -> bool| !text.is_empty() && text.chars().all(test);
    match name {
        "isalnum" => all(char::is_alphanumeric),
        "isalpha" => all(char::is_alphabetic),
        "isascii" => text.is_ascii(),
        "isdecimal" | "isdigit" => all(|it| get_general_category(it) == Category::DecimalNumber),
        "isnumeric" => all(char::is_numeric),
        "isspace" => all(is_space),
        "islower" => text.contains(is_cased) && !text.contains(char::is_uppercase),
        "isupper" => text.contains(is_cased) && !text.contains(char::is_lowercase),
        _ => text.contains(is_cased) && recase(text, "title") == text,
    }
}

pub(crate) fn recase(text: &str, name: &str) -> String {
    match name {
        "upper" => text.to_uppercase(),
        "lower" => text.to_lowercase(),
        "casefold" => text.to_uppercase().chars().flat_map(char::to_lowercase).collect(),
        "capitalize" => {
            let (first, rest) = text.split_at(text.ceil_char_boundary(1));
            first.to_uppercase() + &rest.to_lowercase()
        }
        "title" => {
            text.split_inclusive(|it| !is_cased(it)).map(|it| recase(it, "capitalize")).collect()
        }
        _ => (text.split_inclusive(|_| true))
            .map(|it| {
                if it.contains(char::is_uppercase) { it.to_lowercase() } else { it.to_uppercase() }
            })
            .collect(),
    }
}
