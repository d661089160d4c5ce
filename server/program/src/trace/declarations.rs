//! Tells without a parse which names a file may declare. A name too many only costs time.

use memchr::memmem;

use crate::code::Language;
use crate::skim::tokens::Tokens;

/// The names of its functions and methods, and in Go of all else at the top of the file.
pub(super) fn declared_names(text: &str, language: Language) -> Vec<&str> {
    let after = |keyword: &'static str| {
        let starts = memmem::find_iter(text.as_bytes(), keyword);
        let starts = starts.filter(|at| !text[..*at].ends_with(is_letter));
        let rests = starts.map(move |at| &text[at + keyword.len()..]);
        rests.filter(|it| !it.starts_with(is_letter)).map(|it| first_word(it.trim_start()))
    };
    match language {
        Language::Python => after("def").collect(),
        Language::Rust => after("fn").chain(after("const")).collect(),
        Language::TypeScript => {
            let heads = text.lines().filter(|it| it.ends_with('{'));
            heads
                .filter_map(|it| it.split_once('(')?.0.rsplit(' ').next())
                .map(first_word)
                .collect()
        }
        Language::Go => declared_in_go(text),
    }
}

/// A package's names are looked up by this, so it must miss none.
fn declared_in_go(text: &str) -> Vec<&str> {
    let (mut names, mut depth, mut previous) = (Vec::new(), 0_usize, "");
    let (mut is_in_group, mut expects_name) = (false, false);
    for (token, _) in Tokens::new(text, Language::Go) {
        match token {
            "func" | "type" | "var" | "const" if depth == 0 => expects_name = true,
            "(" | "[" | "{" => {
                is_in_group |= depth == 0 && matches!(previous, "type" | "var" | "const");
                depth += 1;
            }
            ")" | "]" | "}" => {
                depth = depth.saturating_sub(1);
                is_in_group &= depth > 0;
            }
            _ if depth != usize::from(is_in_group) => {}
            "\n" | ";" => expects_name |= is_in_group,
            "," => expects_name = true,
            _ if expects_name => {
                names.push(token);
                expects_name = false;
            }
            _ => {}
        }
        previous = token;
    }
    names
}

fn first_word(text: &str) -> &str {
    &text[..text.find(|it| !is_letter(it)).unwrap_or(text.len())]
}

fn is_letter(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check_go(text: &str, expected: &[&str]) {
        assert_eq!(declared_names(text, Language::Go), expected);
    }

    #[test]
    fn go_declares_names_in_any_layout() {
        check_go(
            "const (\n a = `x\n)\n`\n /* c */ b = \"\\\")\"; c = ')' // )\n)",
            &["a", "b", "c"],
        );
        check_go("var a,\n b string\ntype /* c */ T struct{ x, y int }", &["a", "b", "T"]);
        check_go("func (r *T) m(a, b int) string { var x = 1 }\nfunc f[T any]() {}", &["m", "f"]);
    }
}
