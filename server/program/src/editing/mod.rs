//! How a render call spells its values, for the edits that an editor offers.

mod additions;
mod keys;
mod lists;
mod sharing;

use base::source::{Location, Span};
use db::Snapshot;

pub use self::additions::addition;
pub use self::keys::{Key, is_parameter_on_the_way, key_to_rename};
pub use self::lists::ValueList;
use crate::code::{Code, Expr, Item, Kind, Language};
use crate::readers::code_of;
use crate::trace::{NamedValue, RenderCall};

/// Python takes none of these as the name of an argument.
const PYTHON_KEYWORDS: &[&str] = &[
    "False", "None", "True", "and", "as", "assert", "async", "await", "break", "class", "continue",
    "def", "del", "elif", "else", "except", "finally", "for", "from", "global", "if", "import",
    "in", "is", "lambda", "nonlocal", "not", "or", "pass", "raise", "return", "try", "while",
    "with", "yield",
];

/// The parts of a call that an editor treats apart.
pub struct CallParts {
    /// The name of the function or method, or the whole call if it has none.
    pub name: Span,
    /// The expressions that it passes, but for plain strings.
    pub values: Vec<Span>,
}

pub fn parts_of(snapshot: &Snapshot, call: &Location) -> CallParts {
    let mut parts = CallParts { name: call.span, values: Vec::new() };
    let code = code_of(snapshot, call.path());
    match code.as_ref().and_then(|code| call_at(code, call.span)).map(|it| &it.kind) {
        Some(Kind::Call(callee, items)) => {
            let written = &call.source.text()[callee.span.range()];
            let name = callee.last_name().filter(|name| written.ends_with(&***name));
            parts.name.start = name.map_or(callee.span.start, |it| callee.span.end - it.len());
            parts.name.end = callee.span.end;
            let values =
                items.iter().map(Item::value).filter(|it| !matches!(it.kind, Kind::Text(_)));
            parts.values.extend(values.map(|it| it.span));
        }
        Some(Kind::Binary(_, operands)) => parts.values.push(operands[1].span),
        _ => {}
    }
    parts
}

/// The call, or the use of Python's `%`, that is written at `span`.
fn call_at(code: &Code, span: Span) -> Option<&Expr> {
    innermost(code, |it| it.span == span && matches!(it.kind, Kind::Call(..) | Kind::Binary(..)))
}

fn innermost(code: &Code, is_wanted: impl Fn(&Expr) -> bool) -> Option<&Expr> {
    let mut found = None;
    code.walk_within(code.body.span, &mut |it| {
        if is_wanted(it) {
            found = Some(it);
        }
    });
    found
}

/// The arguments of a call, or the entries of a map.
fn items_of(expr: &Expr) -> &[Item] {
    match &expr.kind {
        Kind::Call(_, items) | Kind::Map(items) | Kind::Struct(_, items) => items,
        _ => &[],
    }
}

/// The call or map that has a key at `span`, with that key and its value.
fn entry_at(code: &Code, span: Span) -> Option<(&Expr, &Expr, &Expr)> {
    fn own(holder: &Expr, span: Span) -> Option<(&Expr, &Expr, &Expr)> {
        items_of(holder).iter().find_map(|item| match item {
            Item::Keyed(key, value) if key.span.covers(span) => Some((holder, key, value)),
            _ => None,
        })
    }
    own(innermost(code, |it| own(it, span).is_some())?, span)
}

/// The keys beside which a new one would reach this call alone: first those in the call itself.
fn neighbours(call: &RenderCall) -> impl Iterator<Item = &NamedValue> {
    let site = call.site();
    let inside = call.keys.iter().map(|it| &it.value).rev();
    let inside = inside.filter(|it| it.at.id() == site.id() && site.span.covers(it.at.span));
    inside.chain(&call.own_values)
}

fn is_identifier(language: Language, name: &str) -> bool {
    name.starts_with(|it: char| it.is_alphabetic() || it == '_')
        && name.chars().all(|it| it.is_alphanumeric() || it == '_')
        && !(language == Language::Python && PYTHON_KEYWORDS.contains(&name))
}

/// A property may have a reserved word for its name, but a variable may not.
fn is_variable(language: Language, name: &str) -> bool {
    let reserved = match language {
        Language::Python => "",
        Language::Go => {
            "break case chan const continue default defer else fallthrough for func go goto if import \
            interface map package range return select struct switch type var"
        }
        Language::Rust => {
            "as async await break const continue crate dyn else enum extern false final fn for gen if \
            impl in let loop macro match mod move mut override pub ref return self static struct super trait true \
            try type unsafe use where while yield"
        }
        Language::TypeScript => {
            "await break case catch class const continue debugger default delete do else enum \
            export extends false finally for function if implements import in instanceof interface let new null \
            package private protected public return static super switch this throw true try typeof var void while \
            with yield"
        }
    };
    is_identifier(language, name) && !reserved.split_whitespace().any(|it| it == name)
}

/// The variable that is likeliest to hold the value of this name.
fn variable_for(language: Language, name: &str) -> String {
    let mut variable = name.replace(|it: char| !it.is_alphanumeric(), "_");
    if !name.contains(char::is_lowercase) {
        variable = variable.to_lowercase();
    } else if let (Language::Go, Some(first)) = (language, variable.get_mut(..1)) {
        first.make_ascii_lowercase();
    }
    if is_variable(language, &variable) { variable } else { format!("_{variable}") }
}
