//! The filters that cut text and lay it out in lines.

use crate::python::arguments::{Arguments, flag, given};
use crate::python::strings::{is_space, is_word, lines};
use crate::python::value::{self, Py, Shape, int, py, string, text_like};
use crate::python::{
    Outcome, State, Value, compare, descend, fail, fits, operators, print, reserve, spend,
};

const PPRINT_WIDTH: usize = 80;

/// A number of spaces, or the text itself.
pub(crate) fn indentation(vm: &State, width: &Value) -> Outcome<String> {
    width
        .as_str()
        .map_or_else(|| operators::repeated(vm, " ", value::count(width)?), |it| Ok(it.to_owned()))
}

pub(super) fn indent(vm: &State, input: &Value, arguments: Arguments) -> Outcome {
    let [width, first, blank] = arguments.optional(["width", "first", "blank"])?;
    let (first, blank) = (flag(first, false)?, flag(blank, false)?);
    let indentation = indentation(vm, &width.unwrap_or(4.into()))?;
    let (text, mut out) = (format!("{}\n", string(input)?), String::new());
    for (at, line) in lines(vm, &text, false)?.into_iter().enumerate() {
        let is_indented = if at == 0 { first } else { blank || !line.is_empty() };
        out.extend([
            if at > 0 { "\n" } else { "" },
            if is_indented { &indentation } else { "" },
            line,
        ]);
        fits(out.len())?;
    }
    reserve(vm, out.len()).map(|()| text_like(input, out))
}

pub(super) fn truncate(vm: &State, input: &Value, arguments: Arguments) -> Outcome {
    let [length, cuts_words, end, leeway] =
        arguments.optional(["length", "killwords", "end", "leeway"])?;
    let (length, leeway) =
        (length.as_ref().map_or(Ok(255), int)?, given(leeway).as_ref().map_or(Ok(5), int)?);
    let end = end.unwrap_or("...".into());
    let room = usize::try_from(length.saturating_sub(value::length(&end)? as i64));
    let (Ok(room), 0..) = (room, leeway) else {
        return fail("`truncate` needs room for its ending, and a leeway that is not negative");
    };
    reserve(vm, input.as_str().map_or(0, str::len))?;
    if value::length(input)? as i64 <= length.saturating_add(leeway) {
        return Ok(input.clone());
    }
    let kept: String = string(input)?.chars().take(room).collect();
    let words = kept.rsplit_once(' ').map_or(&*kept, |(words, _)| words);
    operators::binary(
        vm,
        &text_like(input, if flag(cuts_words, false)? { &kept } else { words }),
        "+",
        &end,
    )
}

pub(super) fn wordwrap(vm: &State, input: &Value, arguments: Arguments) -> Outcome {
    let [width, cuts_words, separator, at_hyphens] =
        arguments.optional(["width", "break_long_words", "wrapstring", "break_on_hyphens"])?;
    let (cuts_words, at_hyphens) = (flag(cuts_words, true)?, flag(at_hyphens, true)?);
    let mut wrapped = Vec::new();
    for line in lines(vm, string(input)?, false)? {
        spend(vm, line.len() / 2)?;
        let width = width.as_ref().map_or(Ok(79), value::count)?;
        if width == 0 {
            return fail("`wordwrap` needs a width above zero");
        }
        let lines = wrap(&line.chars().collect::<Vec<_>>(), width, cuts_words, at_hyphens);
        wrapped.extend(lines.is_empty().then(|| Value::from("")));
        wrapped.extend(lines.into_iter().map(Value::from));
    }
    let separator = given(separator).unwrap_or("\n".into());
    string(&separator).and_then(|_| print::join(vm, &wrapped, &separator, true))
}

/// Fills lines as Python's `textwrap` does.
fn wrap(text: &[char], width: usize, cuts_words: bool, at_hyphens: bool) -> Vec<String> {
    let is_blank = |chunk: &[char]| chunk.iter().all(|&it| is_space(it));
    let mut chunks = chunks(text, at_hyphens);
    chunks.reverse();
    let mut lines = Vec::new();
    while !chunks.is_empty() {
        chunks.pop_if(|it| !lines.is_empty() && is_blank(it));
        let (mut line, mut room) = (Vec::new(), width);
        while let Some(chunk) = chunks.pop_if(|it| it.len() <= room) {
            room -= chunk.len();
            line.push(chunk);
        }
        if let Some(long) = chunks.pop_if(|it| it.len() > width && (cuts_words || line.is_empty()))
        {
            let hyphen = long[..room].iter().rposition(|&it| it == '-');
            let hyphen = hyphen.filter(|&at| at_hyphens && long[..at].iter().any(|&it| it != '-'));
            let (head, tail) = long.split_at(if cuts_words {
                hyphen.map_or(room, |at| at + 1)
            } else {
                long.len()
            });
            line.push(head);
            chunks.extend((!tail.is_empty()).then_some(tail));
        }
        line.pop_if(|it| is_blank(it));
        lines.extend((!line.is_empty()).then(|| String::from_iter(line.concat())));
    }
    lines
}

/// Words and runs of spaces. A word also ends after a hyphen between letters, and around a dash.
fn chunks(text: &[char], at_hyphens: bool) -> Vec<&[char]> {
    let is = |at: usize, test: fn(char) -> bool| text.get(at).is_some_and(|&it| test(it));
    let letter = |at| is(at, |it| is_word(it) && !it.is_numeric());
    let hyphen = |at| is(at, |it| it == '-');
    let dash_end = |at: usize| {
        let follows_word = is(at.wrapping_sub(1), |it| is_word(it) || "!\"'&.,?".contains(it));
        let length =
            if follows_word { text[at..].iter().take_while(|&&it| it == '-').count() } else { 0 };
        (length > 1 && is(at + length, is_word)).then_some(at + length)
    };
    let is_after_hyphen = |at: usize| {
        let back = |count| at.wrapping_sub(count);
        hyphen(back(1))
            && letter(back(2))
            && (letter(back(3)) || (hyphen(back(3)) && letter(back(4))))
            && letter(at)
            && (letter(at + 1) || (hyphen(at + 1) && letter(at + 2)))
    };
    let space = |at| is(at, |it| it == ' ' || it == '\t');
    let (mut chunks, mut start) = (Vec::new(), 0);
    while start < text.len() {
        let is_end = |&at: &usize| {
            space(at) != space(start)
                || (at_hyphens && (is_after_hyphen(at) || dash_end(at).is_some()))
        };
        let end =
            dash_end(start).filter(|_| at_hyphens).or_else(|| (start + 1..text.len()).find(is_end));
        let end = end.unwrap_or(text.len());
        chunks.push(&text[start..end]);
        start = end;
    }
    chunks
}

pub(super) fn pprint(vm: &State, value: &Value) -> Outcome<String> {
    pretty(vm, value, 0, 0, 0)
}

/// `value` from the column `indent` on, where `after` characters follow on its last line.
fn pretty(vm: &State, value: &Value, indent: usize, after: usize, depth: usize) -> Outcome<String> {
    let flat = print::sorted_repr(vm, value)?;
    if indent + flat.chars().count() + after <= PPRINT_WIDTH || value.as_instance().is_some() {
        return Ok(flat);
    }
    let unlabelled =
        || value::items(vm, value).map(|it| it.into_iter().map(|it| (String::new(), it)).collect());
    let (open, entries, close): (_, Vec<_>, _) = match py(value) {
        Py::Sequence(Shape::List, _) => ("[", unlabelled()?, "]"),
        Py::Sequence(Shape::Tuple, _) => {
            ("(", unlabelled()?, if value::length(value)? == 1 { ",)" } else { ")" })
        }
        Py::Dict(dict) => {
            let pairs = compare::sorted(vm, dict.pairs(vm)?, false)?.into_iter();
            (
                "{",
                pairs
                    .map(|(key, it)| Ok((print::repr(vm, &key)? + ": ", it)))
                    .collect::<Outcome<_>>()?,
                "}",
            )
        }
        Py::Str(text) if !value.is_safe() && !text.is_empty() => {
            return pretty_text(vm, text, indent, after, depth == 0);
        }
        _ => return Ok(flat),
    };
    let (depth, mut out) = (descend(vm, depth)?, open.to_owned());
    for (at, (label, item)) in entries.iter().enumerate() {
        let is_last = at + 1 == entries.len();
        out.push_str(label);
        out.push_str(&pretty(
            vm,
            item,
            indent + 1 + label.chars().count(),
            if is_last { after + close.len() } else { 1 },
            depth,
        )?);
        if !is_last {
            out.extend([",\n", &operators::repeated(vm, " ", indent + 1)?]);
        }
        fits(out.len())?;
    }
    Ok(out + close)
}

/// Long text becomes literals side by side, cut after line breaks and spaces.
fn pretty_text(
    vm: &State,
    text: &str,
    indent: usize,
    after: usize,
    is_whole: bool,
) -> Outcome<String> {
    let (indent, after) = (indent + usize::from(is_whole), after + usize::from(is_whole));
    let repr = |text: &str| print::repr(vm, &text.into());
    let (mut pieces, mut done) = (Vec::new(), 0);
    for line in lines(vm, text, true)? {
        done += line.len();
        let word_starts = line.char_indices().map(|(at, _)| at);
        let ends = word_starts
            .filter(|&at| line[..at].ends_with(is_space) && !line[at..].starts_with(is_space));
        let (mut start, mut last) = (0, 0);
        for end in ends.chain([line.len()]) {
            let follows = if done == text.len() && end == line.len() { after } else { 0 };
            if last > start
                && indent + repr(&line[start..end])?.chars().count() + follows > PPRINT_WIDTH
            {
                pieces.push(repr(&line[start..last])?.into());
                start = last;
            }
            last = end;
        }
        pieces.push(repr(&line[start..])?.into());
    }
    let joined = print::join(
        vm,
        &pieces,
        &format!("\n{}", operators::repeated(vm, " ", indent)?).into(),
        false,
    )?;
    let joined = string(&joined)?;
    Ok(if is_whole && pieces.len() > 1 { format!("({joined})") } else { joined.to_owned() })
}
