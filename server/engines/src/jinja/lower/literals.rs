//! The values of numbers and strings, by Python's rules.

use super::lexer;
use crate::jinja::Jinja;
use crate::jinja::ast::ExprKind;

pub(super) fn named_constant(engine: &Jinja, word: &str) -> Option<ExprKind> {
    match word {
        "True" | "False" | "None" if engine.is_nunjucks() => None,
        "null" if engine.is_nunjucks() => Some(ExprKind::None),
        "true" | "True" => Some(ExprKind::Bool(true)),
        "false" | "False" => Some(ExprKind::Bool(false)),
        "none" | "None" => Some(ExprKind::None),
        _ => None,
    }
}

pub(super) fn int(text: &str) -> ExprKind {
    let text = text.replace('_', "");
    let (radix, digits) = lexer::radix(text.as_bytes()).map_or((10, &*text), |it| (it, &text[2..]));
    match i128::from_str_radix(digits, radix) {
        Ok(value) => ExprKind::Int(value),
        Err(_) if radix == 10 => float(digits),
        Err(_) => {
            let digits = digits.chars().filter_map(|digit| digit.to_digit(radix));
            ExprKind::Float(digits.fold(0.0, |sum, it| sum * f64::from(radix) + f64::from(it)))
        }
    }
}

pub(super) fn float(text: &str) -> ExprKind {
    ExprKind::Float(text.replace('_', "").parse().expect("the lexer has checked its form"))
}

/// Appends the value of what stands between two quotes. Fails with the offset of a bad escape.
pub(super) fn unescape(content: &str, value: &mut String) -> Result<(), usize> {
    let mut rest = content;
    while let Some(at) = rest.find(['\\', '\r']) {
        value.push_str(&rest[..at]);
        rest = &rest[at..];
        rest = match rest.strip_prefix('\\') {
            Some(escape) => read_escape(escape, value).ok_or(content.len() - rest.len())?,
            None => {
                value.push('\n');
                rest.strip_prefix("\r\n").unwrap_or(&rest[1..])
            }
        };
    }
    value.push_str(rest);
    Ok(())
}

/// Reads what follows a backslash, and gives the text after it.
fn read_escape<'a>(text: &'a str, value: &mut String) -> Option<&'a str> {
    let mut chars = text.chars();
    let (letter, rest) = (chars.next()?, chars.as_str());
    let coded = |text: &'a str, length: usize, radix: u32| {
        let (digits, rest) = text.split_at_checked(length)?;
        let code = u32::from_str_radix(digits, radix).ok().filter(|_| !digits.starts_with('+'))?;
        // Python has lone surrogates, and Rust has not.
        let character = char::from_u32(code).unwrap_or(char::REPLACEMENT_CHARACTER);
        (code <= u32::from(char::MAX)).then_some((character, rest))
    };
    let (character, rest) = match letter {
        '\n' => return Some(rest),
        '\r' => return Some(rest.strip_prefix('\n').unwrap_or(rest)),
        '\\' | '\'' | '"' => (letter, rest),
        'a' => ('\x07', rest),
        'b' => ('\x08', rest),
        'f' => ('\x0c', rest),
        'n' => ('\n', rest),
        'r' => ('\r', rest),
        't' => ('\t', rest),
        'v' => ('\x0b', rest),
        '0'..='7' => coded(text, text.chars().take(3).take_while(|it| it.is_digit(8)).count(), 8)?,
        'x' => coded(rest, 2, 16)?,
        'u' => coded(rest, 4, 16)?,
        'U' => coded(rest, 8, 16)?,
        // We have no table of the names of characters.
        'N' => {
            let (name, rest) = rest.strip_prefix('{')?.split_once('}')?;
            (!name.is_empty()).then_some((char::REPLACEMENT_CHARACTER, rest))?
        }
        _ if letter.is_ascii() => ('\\', text),
        // Jinja2 first spells the character as an escape, whose backslash pairs with this one.
        _ => {
            value.push_str(&match u32::from(letter) {
                code @ ..0x100 => format!("\\x{code:02x}"),
                code @ ..0x1_0000 => format!("\\u{code:04x}"),
                code => format!("\\U{code:08x}"),
            });
            return Some(rest);
        }
    };
    value.push(character);
    Some(rest)
}
