//! The helpers that Dotprompt adds to Handlebars, and the calls of them that go wrong unseen.

use base::advice::Advice;
use base::finding::{Finding, Fix, Severity};
use base::limits::Limit;
use base::rule::Rule;
use base::source::Span;
use base::types::{Function, Type};
use engines::handlebars::{Expression, Helper, Invocation, Literal, Usage, Value};

use super::messages::{END, HISTORY, MEDIA, ROLE, SECTION};

/// Genkit's roles, and those that the package passes on to other APIs.
const ROLES: &[&str] = &["system", "user", "model", "tool", "assistant", "developer"];
/// `JSON.stringify` cuts a longer indent.
const LONGEST_INDENT: usize = 10;

pub(super) fn all() -> Vec<Helper> {
    let text = |name, doc| Function::new(name, doc).returns(Type::STRING);
    let test = |name, doc| {
        Function::new(name, doc).takes("a", Type::UNKNOWN).takes("b", Type::UNKNOWN).block()
    };
    let role_doc =
        "Starts a message with this role: `\"system\"`, `\"user\"`, `\"model\"` or `\"tool\"`.";
    let history_doc = "Puts the earlier messages here. The text after it has the role `model`.";
    let section_doc = "Marks a place that the program fills, such as `\"output\"` for its instructions on the format.";
    let media_doc = "Adds an image or other file to the message: `{{media url=photo contentType=\"image/png\"}}`.";
    let json_doc = "Prints a value as JSON, on one line unless `indent=2` is given.";
    let if_doc = "Renders its body if both values are the same and of one type, and otherwise its `else` branch.";
    let unless_doc =
        "Renders its body if the values or their types differ, and otherwise its `else` branch.";
    vec![
        Helper {
            choices: &[
                ("system", "Instructions that hold for the whole conversation."),
                ("user", "What the user says."),
                ("model", "What the model has answered."),
                ("tool", "What a tool has given back."),
            ],
            review: review_role,
            ..Helper::new(text("role", role_doc).takes("name", Type::STRING), role)
        },
        Helper::new(text("history", history_doc), |_| Ok([HISTORY, END].concat().into())),
        Helper::new(text("section", section_doc).takes("name", Type::STRING), section),
        Helper {
            keys: &[
                ("url", "The address of the file, or its content as a `data:` URL."),
                ("contentType", "The file's media type, such as `image/png`."),
            ],
            review: review_media,
            ..Helper::strict(text("media", media_doc), media)
        },
        Helper {
            keys: &[("indent", "The number of spaces for each level, up to 10.")],
            ..Helper::strict(text("json", json_doc).takes("value", Type::UNKNOWN), json)
        },
        Helper::equality(test("ifEquals", if_doc), |call| Ok(Value::Boolean(are_equal(call)?))),
        Helper::equality(test("unlessEquals", unless_doc), |call| {
            Ok(Value::Boolean(!are_equal(call)?))
        }),
    ]
}

/// Go's Handlebars has this one built in.
pub(super) fn equal() -> Helper {
    let doc = "Renders its body if both values print the same.";
    let signature =
        Function::new("equal", doc).takes("a", Type::UNKNOWN).takes("b", Type::UNKNOWN).block();
    Helper::strict(signature, |call| {
        let [a, b] = [0, 1].map(|at| call.text(&call.arguments[at]).map(|it| it.into_owned()));
        Ok(Value::Boolean(a? == b?))
    })
}

fn role<'a>(call: &mut Invocation<'_, 'a>) -> Result<Value<'a>, Limit> {
    Ok(format!("{ROLE}{}{END}", name(call)?).into())
}

fn section<'a>(call: &mut Invocation<'_, 'a>) -> Result<Value<'a>, Limit> {
    Ok(format!("{SECTION} {}{END}", name(call)?).into())
}

/// With no argument, a helper gets the engine's options in its place.
fn name(call: &mut Invocation<'_, '_>) -> Result<String, Limit> {
    match call.arguments.first() {
        Some(value) => Ok(call.text(value)?.into_owned()),
        None => Ok("[object Object]".to_owned()),
    }
}

fn media<'a>(call: &mut Invocation<'_, 'a>) -> Result<Value<'a>, Limit> {
    let (url, content_type) = (call.key("url"), call.key("contentType"));
    let mut marker = format!("{MEDIA}url {}", call.text(&url)?);
    if content_type.is_truthy() {
        marker.extend([" ", &call.text(&content_type)?]);
    }
    Ok((marker + END).into())
}

fn json<'a>(call: &mut Invocation<'_, 'a>) -> Result<Value<'a>, Limit> {
    let indent = match call.key("indent") {
        Value::Number(count) => " ".repeat((count as usize).min(LONGEST_INDENT)),
        Value::String(text) => text.chars().take(LONGEST_INDENT).collect(),
        _ => String::new(),
    };
    Ok(match call.json(&call.arguments[0], &indent)? {
        Value::Undefined => "undefined".into(),
        json => json,
    })
}

fn are_equal(call: &mut Invocation<'_, '_>) -> Result<bool, Limit> {
    call.strictly_equal(&call.arguments[0], &call.arguments[1])
}

fn review_role(usage: &Usage<'_>) -> Option<Finding> {
    let argument = usage.call.arguments.first()?;
    let span = argument.span();
    let warn = |message: String| Finding::new(Rule::BrokenMarker, usage.source.at(span), message);
    match argument {
        Expression::Path(path) => {
            let name = &*path.original;
            let is_role = ROLES.contains(&name) && !(usage.is_variable)(name);
            is_role.then(|| {
                warn(format!("`{name}` is read as a variable, so the role becomes `undefined`"))
                    .advised(Advice::respell("a role needs quotes", span, &format!("\"{name}\"")))
            })
        }
        Expression::Literal(Literal::String(name), _) if !ROLES.contains(&&**name) => {
            let inside = Span::new(span.start + 1, (span.end - 1).max(span.start + 1));
            let nearest = Advice::nearest(name, inside, ROLES.iter().copied());
            if !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_lowercase()) {
                return Some(warn(format!("models know no role `{name}`")).advised(nearest?));
            }
            let message = "a role has only lower-case letters, so this starts no message, and the text after it may be lost";
            Some(warn(message.to_owned()).advised(nearest))
        }
        _ => None,
    }
}

fn review_media(usage: &Usage<'_>) -> Option<Finding> {
    let Usage { call, source, .. } = usage;
    let url = call.hash.iter().find(|(key, _)| &*key.text == "url");
    if let ([argument], None) = (&call.arguments[..], url) {
        let fix = Fix::new("Add `url=`", Span::empty(argument.span().start), "url=");
        let message = "`media` takes its address as `url=…`, and fails on a plain argument";
        let finding = Finding::new(Rule::WrongArguments, source.at(argument.span()), message);
        return Some(finding.with_severity(Severity::Error).with_fixes([fix]));
    }
    let warn = |span, message| Finding::new(Rule::BrokenMarker, source.at(span), message);
    match url {
        _ if !call.arguments.is_empty() => None,
        None => {
            let other = call.hash.iter().find(|(key, _)| &*key.text != "contentType");
            let fix = other.map(|(key, _)| Fix::replace(key.span, "url"));
            let message = "`media` has no `url=`, so the address that is sent is `undefined`";
            Some(warn(call.head.span(), message).with_fixes(fix))
        }
        Some((_, Expression::Literal(Literal::String(url), span))) if url.contains(' ') => {
            Some(warn(*span, "the address is cut at its first space; write `%20`"))
        }
        Some(_) => None,
    }
}
