//! Brings the many ways to replace in a text, in four languages, to one form.

use std::rc::Rc;

use super::markers;
use crate::code::{Code, Expr, Item, Kind, Language, Place};
use crate::trace::calls::{Argument, Call};
use crate::trace::libraries::speaks_of_templates;
use crate::trace::text::{GAP, Text};
use crate::trace::thunks::Recipe;
use crate::trace::tracer::Tracer;
use crate::trace::value::Value;

pub(super) const METHODS: &[&str] = &[
    "Replace",
    "ReplaceAll",
    "ReplaceAllLiteralString",
    "ReplaceAllString",
    "ReplaceAllStringFunc",
    "replace",
    "replaceAll",
    "replace_all",
    "replacen",
    "split",
    "sub",
];

/// One call that replaces.
pub(super) struct Request<'a> {
    pub(super) text: Value<'a>,
    /// Each text or regular expression that it looks for, with its value.
    pub(super) pairs: Vec<(Value<'a>, Value<'a>)>,
    /// For a regular expression of JavaScript, its flags decide this.
    pub(super) is_first_only: bool,
    /// The value is itself a template, in which `$1` or `\1` stands for a group.
    pub(super) reads_value: bool,
}

/// Whether the call must be made at once, since it may fill a placeholder.
pub(in crate::trace) fn may_replace<'a>(
    tracer: &mut Tracer<'_, 'a>,
    owner: &Value<'a>,
    name: &str,
    arguments: &[Argument<'a>],
    at: Place<'a>,
) -> bool {
    let is_step = METHODS.contains(&name) && name != "split"
        || name == "join" && split_by(tracer, owner).is_some();
    if !is_step {
        return false;
    }
    let call = tracer.gather(arguments, at);
    let Some(Request { text, pairs, .. }) = request(tracer, owner, name, &call) else {
        return false;
    };
    let is_marker = |it: &Value<'a>| match it {
        Value::Text(sought) => markers::of_text(&sought.spelled()).is_some(),
        Value::Pattern(pattern, _) => markers::of_pattern(&pattern.spelled()).is_some(),
        _ => false,
    };
    let is_sought =
        pairs.iter().any(|(sought, _)| tracer.force(sought).alternatives().iter().any(is_marker));
    let is_filled = tracer
        .peek(&text)
        .alternatives()
        .iter()
        .any(|it| matches!(tracer.peek(it), Value::Filled(_)));
    is_sought || is_filled || is_loop_of_a_wrapper(tracer, at)
}

/// Whether it may go over pairs that its callers give, with their delimiters in them.
pub(super) fn is_loop_of_a_wrapper(tracer: &Tracer<'_, '_>, call: Place<'_>) -> bool {
    tracer.now.loops > 0 && speaks_of_templates(call)
}

/// Whether the expression replaces something that is not plainly no placeholder.
pub(super) fn may_fill(code: &Code, expr: &Expr) -> bool {
    let arguments = match expr.as_method_call() {
        Some((parts, "join", _)) => {
            parts.as_method_call().filter(|it| it.1 == "split").map(|it| it.2)
        }
        other => other.filter(|it| it.1 != "split" && METHODS.contains(&it.1)).map(|it| it.2),
    };
    let is_other = |sought: &Item| match sought {
        Item::Plain(Expr { kind: Kind::Text(text), .. }) => {
            let text = text.text(code.source.text());
            markers::of_text(&text).is_none() && markers::of_pattern(&text).is_none()
        }
        Item::Plain(Expr { kind: Kind::Call(_, parts), .. }) => match parts.first() {
            Some(Item::Plain(Expr { kind: Kind::Constant(it), .. })) => {
                markers::of_pattern(it).is_none()
            }
            _ => false,
        },
        _ => false,
    };
    // Go's functions take the text first.
    let index =
        usize::from(code.language == Language::Go && arguments.is_some_and(|it| it.len() > 2));
    arguments.and_then(|it| it.get(index)).is_some_and(|it| !is_other(it))
}

pub(super) fn request<'a>(
    tracer: &mut Tracer<'_, 'a>,
    owner: &Value<'a>,
    name: &str,
    call: &Call<'a>,
) -> Option<Request<'a>> {
    let (arguments, language) = (&call.positional[..], call.at.code.language);
    let is_one = |index: usize| matches!(call.find(index, "count"), Some(Value::Integer(1)));
    let one =
        |text: &Value<'a>, sought: &Value<'a>, value: &Value<'a>, is_first_only, reads_value| {
            Some(Request {
                text: text.clone(),
                pairs: vec![(sought.clone(), value.clone())],
                is_first_only,
                reads_value,
            })
        };
    match (language, name, arguments) {
        (Language::TypeScript, "replace" | "replaceAll", [sought, value]) => {
            one(owner, sought, value, name == "replace", true)
        }
        (Language::TypeScript, "join", [value]) => {
            let (text, sought) = split_by(tracer, owner)?;
            one(&text, &sought, value, false, false)
        }
        (Language::Python, "replace", [sought, value, ..]) => {
            one(owner, sought, value, is_one(2), false)
        }
        (Language::Python, "sub", [value, text]) => one(text, owner, value, is_one(2), true),
        (Language::Python, "sub", [pattern, value, text, ..]) => {
            one(text, &compiled(tracer, pattern, python_flags(call)), value, is_one(3), true)
        }
        (Language::Go, "Replace" | "ReplaceAll", [text, sought, value, ..]) => {
            one(text, sought, value, is_one(3), false)
        }
        (Language::Go, "Replace", [text]) => {
            let Value::Partial(replacer) = tracer.force(owner) else { return None };
            let Call { positional, more, .. } = &replacer.1;
            let known = positional.chunks_exact(2).map(|it| (it[0].clone(), it[1].clone()));
            let pairs = known.chain(more.iter().map(|it| (it.clone(), Value::UNKNOWN))).collect();
            Some(Request { text: text.clone(), pairs, is_first_only: false, reads_value: false })
        }
        (Language::Go, _, [text, value]) if name.starts_with("ReplaceAll") => {
            one(text, owner, value, false, name == "ReplaceAllString")
        }
        (Language::Rust, "replace" | "replace_all", [text, value])
            if name == "replace_all" || matches!(tracer.force(owner), Value::Pattern(..)) =>
        {
            one(text, owner, value, name == "replace", true)
        }
        (Language::Rust, "replace" | "replacen", [sought, value, ..]) => {
            one(owner, sought, value, is_one(2), false)
        }
        _ => None,
    }
}

/// The text and the separator, if the value is written as `text.split(separator)`.
fn split_by<'a>(tracer: &Tracer<'_, 'a>, value: &Value<'a>) -> Option<(Value<'a>, Value<'a>)> {
    let Value::Thunk(thunk) = value else { return None };
    let Recipe::Call(callee, arguments) = &tracer.heap[*thunk].recipe else { return None };
    match (tracer.as_member(callee)?, &arguments[..]) {
        ((text, "split"), [separator]) => Some((text, separator.value().clone())),
        _ => None,
    }
}

/// The functions that make a regular expression, or Go's replacer.
pub(in crate::trace::libraries) fn function<'a>(
    tracer: &mut Tracer<'_, 'a>,
    name: &str,
    call: &Call<'a>,
) -> Option<Value<'a>> {
    let first = call.get(0);
    Some(match name {
        "RegExp" => {
            let flags = String::from_iter(tracer.texts(&call.get(1)).iter().map(Text::spelled));
            match compiled(tracer, &first, &flags) {
                // The pattern of a literal is no string, and so has no place of its own.
                Value::Pattern(text, is_global) if call.at.location().text().starts_with('/') => {
                    Value::Pattern(Text::key(&(*text.spelled()).into(), Some(call.at)), is_global)
                }
                other => other,
            }
        }
        "re.compile" => compiled(tracer, &first, python_flags(call)),
        "regexp.Compile" | "regexp.MustCompile" | "regex.Regex.new" => {
            compiled(tracer, &first, "g")
        }
        "re.escape"
        | "regexp.QuoteMeta"
        | "regex.escape"
        | "RegExp.escape"
        | "lodash.escapeRegExp" => {
            let escaped = |text: Text<'a>| match text.spelled() {
                plain if plain.chars().all(|it| it.is_alphanumeric() || it == '_' || it == GAP) => {
                    text
                }
                other if !text.has_gaps() => Text::new(&regex::escape(&other)),
                _ => Text::gap(text.origin()),
            };
            Value::any_of(tracer.texts(&first).into_iter().map(escaped).map(Value::Text))
        }
        "strings.NewReplacer" => Value::Partial(Rc::new((Value::UNKNOWN, call.clone()))),
        _ => return None,
    })
}

fn python_flags(call: &Call<'_>) -> &'static str {
    if ["I", "IGNORECASE"].iter().any(|it| call.at.mentions(it)) { "gi" } else { "g" }
}

/// The `flags` are spelled as in JavaScript.
fn compiled<'a>(tracer: &mut Tracer<'_, 'a>, pattern: &Value<'a>, flags: &str) -> Value<'a> {
    let start = Text::new(if flags.contains('i') { markers::IGNORE_CASE } else { "" });
    let compile = |text: Text<'a>| Value::Pattern(start.then(&text), flags.contains('g'));
    match tracer.force(pattern) {
        compiled @ Value::Pattern(..) => compiled,
        _ => Value::any_of(tracer.texts(pattern).into_iter().map(compile)),
    }
}
