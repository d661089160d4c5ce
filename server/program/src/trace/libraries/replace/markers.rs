//! Tells whether what `replace` looks for is a placeholder, and how that is spelled.

use template::options::Replacement;

use crate::trace::text::GAP;

/// A regular expression starts with this if it ignores case, however the program says so.
pub(super) const IGNORE_CASE: &str = "(?i)";

const OPENERS: &str = "{<[$%@#_";
const OPENING: &str = "{<[($%@#_!-=~* ";
const CLOSING: &str = "}>])$%@#_-=~* ";

/// Reads a text such as `{{name}}`. Where the name is not known, the step takes any.
pub(super) fn of_text(sought: &str) -> Option<Replacement> {
    let open = &sought[..sought.len() - sought.trim_start_matches(|it| OPENING.contains(it)).len()];
    let name = sought[open.len()..].trim_end_matches(|it| CLOSING.contains(it));
    marker(open, name, &sought[open.len() + name.len()..])
}

fn marker(open: &str, name: &str, close: &str) -> Option<Replacement> {
    let is_any = name.chars().eq([GAP]);
    let is_name = name.starts_with(char::is_alphabetic)
        && name.chars().all(|it| it.is_alphanumeric() || "_.- ".contains(it));
    let is_delimited = open.starts_with(|it| OPENERS.contains(it))
        && (!close.trim().is_empty() || matches!(open, "$" | "@"));
    let is_bare = open.is_empty()
        && close.is_empty()
        && name.len() > 4
        && name.chars().all(|it| it.is_ascii_uppercase() || it == '_');
    (is_delimited && (is_any || is_name) || is_bare).then(|| Replacement {
        open: open.to_owned(),
        name: (!is_any).then(|| name.to_owned()),
        close: close.to_owned(),
        ..Replacement::default()
    })
}

/// Whether prose and markup seldom have its delimiters.
pub(super) fn is_distinctive(step: &Replacement) -> bool {
    step.open.contains('{') || step.open.trim().len() > 1 && !step.open.starts_with("<!")
}

#[derive(PartialEq)]
enum Token<'p> {
    Character(char),
    /// White space that may be there.
    Space,
    /// A group, a class or another part that matches more than one text.
    Wildcard(&'p str),
}

/// Reads a regular expression that matches one name, or any, between two delimiters.
pub(super) fn of_pattern(pattern: &str) -> Option<Replacement> {
    let tokens = tokens(pattern.trim_start_matches(IGNORE_CASE))?;
    let text = |tokens: &[Token<'_>], allowed: &dyn Fn(char) -> bool| -> String {
        let character = |it: &Token<'_>| match it {
            Token::Character(it) if allowed(*it) => Some(*it),
            _ => None,
        };
        tokens.iter().map_while(character).collect()
    };
    let open = text(&tokens, &|it| OPENING.contains(it));
    let rest = &tokens[open.len()..];
    let is_closing = |it: &&Token<'_>| matches!(it, Token::Character(it) if CLOSING.contains(*it));
    let (middle, close) =
        rest.split_at(rest.len() - rest.iter().rev().take_while(is_closing).count());
    let inner = middle.strip_prefix(&[Token::Space]).unwrap_or(middle);
    let inner = inner.strip_suffix(&[Token::Space]).unwrap_or(inner);
    let (name, close) = (text(inner, &|_| true), text(close, &|_| true));
    let mut step = match inner {
        _ if name.chars().count() == inner.len() => marker(&open, &name, &close)?,
        [Token::Wildcard(class)] | [Token::Wildcard(_), Token::Wildcard(class)]
            if !is_choice(class) =>
        {
            let is_wide = class.contains("[^") || class.contains(".*") || class.contains(".+");
            let step = marker(&open, &GAP.to_string(), &close)?;
            Replacement {
                allows_spaces: is_wide || class.contains(r"\s"),
                allows_paths: is_wide || class.contains('.'),
                ..step
            }
        }
        _ => return None,
    };
    step.allows_spaces |= inner.len() < middle.len();
    Some(step)
}

/// A group such as `(a|b)` or `(ENV_\w+)` matches only some names.
fn is_choice(group: &str) -> bool {
    let inside = group.trim_start_matches("(?P<").trim_start_matches("(?<");
    let inside = if inside.len() < group.len() {
        inside.split_once('>').map_or("", |it| it.1)
    } else {
        group.trim_start_matches('(')
    };
    group.contains('|')
        || inside.starts_with(|it: char| it.is_alphanumeric() || "#/>@".contains(it))
}

fn tokens(pattern: &str) -> Option<Vec<Token<'_>>> {
    let (mut tokens, mut rest) = (Vec::new(), pattern);
    while let Some(first) = rest.chars().next() {
        let length = match first {
            '(' | '[' => bracketed_length(rest)?,
            '\\' => 1 + rest[1..].chars().next()?.len_utf8(),
            '|' | '^' => return None,
            _ => first.len_utf8(),
        };
        let after = rest[length..].trim_start_matches(['*', '+', '?']);
        let (atom, whole) = (&rest[..length], &rest[..rest.len() - after.len()]);
        let last = atom.chars().next_back()?;
        rest = after;
        tokens.push(match atom {
            r"\b" => continue,
            r"\s" | " " | r"[ \t]" | "[ ]" if whole != atom => Token::Space,
            _ if whole != atom
                || matches!(first, '(' | '[' | '.')
                || first == '\\' && last.is_alphabetic() =>
            {
                Token::Wildcard(whole)
            }
            _ => Token::Character(last),
        });
    }
    Some(tokens)
}

/// The length of the group or class at the start of `pattern`.
fn bracketed_length(pattern: &str) -> Option<usize> {
    let (mut depth, mut is_in_class, mut characters) = (0, false, pattern.char_indices());
    while let Some((at, character)) = characters.next() {
        match character {
            '\\' => _ = characters.next(),
            '[' | ']' => is_in_class = character == '[',
            '(' if !is_in_class => depth += 1,
            ')' if !is_in_class => depth -= 1,
            _ => {}
        }
        if depth <= 0 && !is_in_class {
            return Some(at + character.len_utf8());
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    fn show(step: Option<Replacement>) -> String {
        step.map_or("none".to_owned(), |it| {
            let space = if it.allows_spaces { "~" } else { "" };
            format!("{}{space}{}{space}{}", it.open, it.name.as_deref().unwrap_or("*"), it.close)
        })
    }

    #[test]
    fn texts_are_placeholders_or_not() {
        for sought in
            ["{{ a }}", "${a.b}", "$a", "<<A>>", "__A_B__", "[USER NAME]", "%a%", "USER_NAME"]
        {
            assert_eq!(show(of_text(sought)), sought);
        }
        assert_eq!(show(of_text("{{\0}}")), "{{*}}");
        for sought in
            ["", " ", "{", "{{", "{}", "</a>", "```json", ".md", "&amp;", "_a", "# A", "é"]
        {
            assert_eq!(show(of_text(sought)), "none", "{sought}");
        }
    }

    #[test]
    fn patterns_are_placeholders_or_not() {
        for (pattern, expected) in [
            (r"\{\{\s*shell\s*\}\}", "{{~shell~}}"),
            (r"{{(\w+)}}", "{{*}}"),
            (r"\$\{([^}]+)\}", "${~*~}"),
            (r"\{(?P<name>[a-z_]\w*)\}", "{*}"),
            (r"\$(\w+)\b", "$*"),
            (r"\{\{#if (\w+)\}\}", "none"),
            (r"\{(a|b)\}", "none"),
            (r"\n{3,}", "none"),
            (r"\{(", "none"),
        ] {
            assert_eq!(show(of_pattern(pattern)), expected, "{pattern}");
        }
    }
}
