//! The functions that loop gives its templates, and the methods of its types.

use base::types::{Function, Type};
use engines::go::eval::{Fault, HostFunction, HostMethod, Value, check_size};

pub(super) fn functions() -> Vec<HostFunction> {
    let define =
        |signature: Function, run| HostFunction { signature: signature.returns(Type::STRING), run };
    vec![
        define(Function::new("quote", "Makes a Markdown quotation: trims the text, and starts each line with \"> \".").takes("text", Type::STRING),
            |a| prefix_lines(trim(a[0].bytes()), b"> "),
        ),
        define(Function::new("indent", "Starts each line with so many spaces, empty lines too.").takes_count("spaces").takes("text", Type::STRING),
            |a| {
                let spaces = count(&a[0])?;
                check_size(spaces)?;
                prefix_lines(a[1].bytes(), &vec![b' '; spaces])
            },
        ),
        define(Function::new("trunc", "Cuts a longer text to so many bytes and adds \"…\". The cut can fall inside a character.").takes_count("bytes").takes("text", Type::STRING),
            |a| match a[1].bytes().split_at_checked(count(&a[0])?) {
                Some((kept, [_, ..])) => Ok(Value::string([kept, "…".as_bytes()].concat())),
                _ => Ok(a[1].clone()),
            },
        ),
        define(Function::new("join", "Joins strings with a separator. The list comes first, so it cannot be piped in.").takes("list", Type::list(Type::STRING)).takes("separator", Type::STRING),
            |a| {
                let items: Vec<&[u8]> = a[0].items().iter().map(Value::bytes).collect();
                check_size(items.len().saturating_sub(1) * a[1].bytes().len())?;
                Ok(Value::string(items.join(a[1].bytes())))
            },
        ),
        define(Function::new("trim", "Removes white space from both ends of the text.").takes("text", Type::STRING), |a| {
            Ok(Value::string(trim(a[0].bytes())))
        }),
        define(Function::new("default", "Gives the text, or the fallback if the text is empty. The fallback comes first.").takes_fallback("fallback", Type::STRING).takes("text", Type::STRING),
            |a| Ok(if a[1].bytes().is_empty() { &a[0] } else { &a[1] }.clone()),
        ),
    ]
}

pub(super) fn methods() -> Vec<HostMethod> {
    vec![
        HostMethod { owner: "Item", name: "HasLabel", run: has_label },
        HostMethod {
            owner: "Item",
            name: "Recurring",
            run: |a| Ok(Value::Bool(!a[0].field("Every").bytes().is_empty())),
        },
        HostMethod { owner: "Previous", name: "Result", run: |a| Ok(result(&a[0])) },
    ]
}

fn count(number: &Value) -> Result<usize, Fault> {
    usize::try_from(number.integer()).map_err(|_| "the count cannot be negative".into())
}

fn prefix_lines(text: &[u8], prefix: &[u8]) -> Result<Value, Fault> {
    let lines: Vec<&[u8]> = text.split(|&byte| byte == b'\n').collect();
    check_size(text.len() + lines.len() * prefix.len())?;
    Ok(Value::string([prefix, &lines.join(&[b"\n", prefix].concat()[..])].concat()))
}

/// Go's `strings.TrimSpace`. A byte that is not UTF-8 is no white space.
fn trim(text: &[u8]) -> &[u8] {
    let first = text.utf8_chunks().next().map_or("", |chunk| chunk.valid());
    let text = &text[first.len() - first.trim_start().len()..];
    let last = text.utf8_chunks().last().filter(|chunk| chunk.invalid().is_empty());
    let last = last.map_or("", |chunk| chunk.valid());
    &text[..text.len() - (last.len() - last.trim_end().len())]
}

fn has_label(arguments: &[Value]) -> Result<Value, Fault> {
    let folded = |label: &Value| {
        String::from_utf8_lossy(label.bytes()).chars().map(fold_case).collect::<String>()
    };
    let wanted = folded(&arguments[1]);
    Ok(Value::Bool(
        arguments[0].field("Labels").items().iter().any(|label| folded(label) == wanted),
    ))
}

/// Go folds one letter to one letter, so `ß` is not `ss`. It keeps the dotless `ı` apart from `i`.
fn fold_case(letter: char) -> char {
    fn only(mut letters: impl ExactSizeIterator<Item = char>) -> Option<char> {
        if letters.len() == 1 { letters.next() } else { None }
    }
    let upper = only(letter.to_uppercase()).filter(|_| letter != 'ı').unwrap_or(letter);
    only(upper.to_lowercase()).unwrap_or(upper)
}

fn result(previous: &Value) -> Value {
    let [outcome, url, phase, error] =
        ["Outcome", "PRURL", "Phase", "Error"].map(|name| previous.field(name).bytes());
    match outcome {
        b"merged" if !url.is_empty() => Value::string([b"merged (", url, b")"].concat()),
        b"no-changes" => Value::string("no changes"),
        [_, ..] => Value::string(outcome),
        [] if phase == b"done" || error.is_empty() => Value::string(phase),
        [] => Value::string([phase, b": ", error].concat()),
    }
}
