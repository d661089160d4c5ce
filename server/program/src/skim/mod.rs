//! Parses Go, Rust or TypeScript without the bodies of its functions, of which a trace needs few.
//!
//! Tokens tell where the bodies seem to be, and the parser confirms that. If it does not, the whole
//! file is parsed.

pub(crate) mod tokens;

use base::limits::MAX_NESTING;
use base::source::Span;

use self::tokens::{Tokens, is_letter};
use crate::code::Language;
use crate::tree::{Grammar, Node, Tree};

pub(crate) struct Skimmed {
    pub(crate) tree: Tree,
    /// The bodies of which the tree has only the braces, in order.
    pub(crate) bodies: Vec<Span>,
    /// The names in those, in order.
    pub(crate) names: Vec<Span>,
}

/// `is_skipped` is as for [`Tree::parse`].
pub(crate) fn skim(
    language: Language,
    grammar: &'static Grammar,
    text: &str,
    is_skipped: fn(Node<'_>) -> bool,
) -> Option<Skimmed> {
    if let Some((bodies, names)) = find_bodies(language, text).filter(|(it, _)| !it.is_empty()) {
        let insides = Vec::from_iter(bodies.iter().map(|it| Span::new(it.start + 1, it.end - 1)));
        let tree = Tree::parse_around(grammar, text, &insides, is_skipped)?;
        if !tree.root().has_error() && bodies.iter().all(|it| body_at(&tree, *it).is_some()) {
            return Some(Skimmed { tree, bodies, names });
        }
    }
    let tree = Tree::parse(grammar, text, is_skipped)?;
    Some(Skimmed { tree, bodies: Vec::new(), names: Vec::new() })
}

/// The body of a function that has just this span.
pub(crate) fn body_at(tree: &Tree, span: Span) -> Option<Node<'_>> {
    let node = tree.root().named_descendant_for_byte_range(span.start, span.end)?;
    let is_function = ["func", "method"]
        .iter()
        .any(|it| node.parent().is_some_and(|parent| parent.kind().contains(it)));
    (node.byte_range() == span.range() && node.field_name() == "body" && is_function)
        .then_some(node)
}

/// The outermost bodies and the names in them, unless the brackets of the text do not pair.
fn find_bodies(language: Language, text: &str) -> Option<(Vec<Span>, Vec<Span>)> {
    let (mut tokens, mut heads) = (Tokens::new(text, language), Heads::default());
    let (mut bodies, mut names) = (Vec::new(), Vec::new());
    while let Some((token, span)) = tokens.next() {
        if token != "{" || !heads.awaits_body(language) {
            heads.see(language, token)?;
            continue;
        }
        let known = names.len();
        let end = read_body(language, &mut tokens, &mut names)?;
        let is_name = |word: &&str| names[known..].iter().any(|it| text[it.range()] == **word);
        let may_be_several =
            language == Language::TypeScript && !is_one_block(&text[span.start..end]);
        match end == span.end + 1
            || may_be_several
            || words_of_wider_effect(language).iter().any(is_name)
        {
            true => names.truncate(known),
            false => bodies.push(Span::new(span.start, end)),
        }
        (heads.signature, heads.previous) = (None, "}");
    }
    heads.brackets.is_empty().then_some((bodies, names))
}

/// Whether its lines are indented as those of one block.
///
/// Tokens alone may take text in JSX for the start of a comment or a string, which then ends in a later function.
fn is_one_block(body: &str) -> bool {
    let indentation = |line: &str| line.len() - line.trim_start().len();
    let (_, inside) = body.split_once('\n').unwrap_or_default();
    let mut lines = inside.lines().filter(|it| !it.trim().is_empty());
    lines.next_back().is_none_or(|last| {
        last.trim_start() == "}" && lines.all(|it| indentation(it) > indentation(last))
    })
}

/// A body with one of these words may declare something for the whole file.
fn words_of_wider_effect(language: Language) -> &'static [&'static str] {
    match language {
        Language::TypeScript => &["exports"],
        Language::Rust => &["enum", "impl", "struct"],
        Language::Go | Language::Python => &[],
    }
}

/// Gives the end of the body whose first brace has just been read.
fn read_body(language: Language, tokens: &mut Tokens<'_>, names: &mut Vec<Span>) -> Option<usize> {
    let mut brackets = vec!["{"];
    for (token, span) in tokens {
        match token {
            "(" | "[" | "{" => brackets.push(token),
            ")" | "]" | "}" => {
                brackets.pop().filter(|it| closes(token, it))?;
                if brackets.is_empty() {
                    return Some(span.end);
                }
            }
            _ if token.ends_with(['"', '#']) => {
                names.extend(formatted_names(token, span).filter(|_| language == Language::Rust));
            }
            _ => names.extend(token.bytes().last().filter(|it| is_letter(*it)).map(|_| span)),
        }
    }
    None
}

/// The variables that a string may read, as in `format!("{name}")`.
fn formatted_names(string: &str, span: Span) -> impl Iterator<Item = Span> {
    string.match_indices('{').filter_map(move |(at, _)| {
        let length = string[at + 1..].bytes().position(|it| !is_letter(it))?;
        let start = span.start + at + 1;
        (length > 0 && string[at + 1 + length..].starts_with('}'))
            .then(|| Span::new(start, start + length))
    })
}

fn closes(closing: &str, opening: &str) -> bool {
    matches!((opening, closing), ("(", ")") | ("[", "]") | ("{", "}"))
}

/// Follows the code outside bodies, to tell when the head of a function has been read.
#[derive(Default)]
struct Heads<'t> {
    /// Each open bracket, with the token before it.
    brackets: Vec<(&'t str, &'t str)>,
    previous: &'t str,
    /// The token before the bracket that has closed last.
    before_brackets: &'t str,
    /// The number of open brackets at which a signature has started.
    signature: Option<usize>,
}

impl<'t> Heads<'t> {
    /// Gives nothing for a bracket that closes the wrong one.
    fn see(&mut self, language: Language, token: &'t str) -> Option<()> {
        let depth = self.brackets.len();
        let is_in_signature = self.signature == Some(depth);
        match (language, token) {
            (_, "(" | "[" | "{") => self.brackets.push((token, self.previous)),
            (_, ")" | "]" | "}") => {
                self.before_brackets = self.brackets.pop().filter(|it| closes(token, it.0))?.1;
                self.signature = self.signature.filter(|it| *it < depth);
            }
            (Language::Go, "func") if depth == 0 => self.signature = Some(depth),
            (Language::Rust, "fn") if self.signature.is_none() && !self.is_in_macro() => {
                self.signature = Some(depth)
            }
            (Language::TypeScript, ":") if self.previous == ")" && self.signature.is_none() => {
                self.signature = Some(depth)
            }
            (_, ";")
            | (Language::Go, "\n")
            | (Language::TypeScript, "=" | "=>" | "class" | "const" | "export" | "interface")
                if is_in_signature =>
            {
                self.signature = None
            }
            _ => {}
        }
        // Rust writes the type of a function as `fn(…)`.
        if language == Language::Rust && (self.previous, token) == ("fn", "(") && is_in_signature {
            self.signature = None;
        }
        if token != "\n" {
            self.previous = token;
        }
        Some(())
    }

    fn is_in_macro(&self) -> bool {
        self.brackets.iter().rev().take(MAX_NESTING).any(|(_, before)| *before == "!")
    }

    /// Whether a brace that comes now would start a body, and not a type.
    fn awaits_body(&self, language: Language) -> bool {
        let is_in_signature = self.signature == Some(self.brackets.len());
        match (language, self.previous) {
            (Language::Go, "struct" | "interface") => false,
            (Language::TypeScript, "=>") => true,
            (Language::TypeScript, ")") => !matches!(
                self.before_brackets,
                "await" | "catch" | "for" | "if" | "switch" | "while"
            ),
            (Language::TypeScript, ":" | "<" | "," | "|" | "&" | "(") => false,
            _ => is_in_signature,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tree::{GO, RUST, TSX};

    /// Each body that is expected to be left out stands between `«` and `»`.
    #[track_caller]
    fn check(language: Language, grammar: &'static Grammar, marked: &str) {
        let text = marked.replace(['«', '»'], "");
        let skimmed = skim(language, grammar, &text, |_| false).unwrap();
        let mut shown = text.clone();
        for body in skimmed.bodies.iter().rev() {
            shown.insert(body.end, '»');
            shown.insert(body.start, '«');
        }
        assert_eq!(shown, marked);
    }

    #[test]
    fn bodies_are_told_from_types_and_other_blocks() {
        check(
            Language::Go,
            &GO,
            "package p\ntype F func()\ntype S struct{ f func() }\nfunc (s S) m() interface{} «{ return func() { a() } }»\n",
        );
        check(
            Language::Rust,
            &RUST,
            "type F = fn(u8);\nimpl<T> A<T> { fn a(&self); fn b() -> [u8; 2] «{ [1, 2] }» fn c() { struct D; } }",
        );
        check(
            Language::TypeScript,
            &TSX,
            "if (a) { f(() => «{ b }») }\nclass C { m(): { a: 1 } «{ c }» n() «{ return <p>It's</p>\n}» }\ninterface I { m(): void }",
        );
    }

    #[test]
    fn a_wrong_guess_or_a_stray_bracket_leaves_nothing_out() {
        check(Language::TypeScript, &TSX, "type F = () => { a: string }\nfunction f() { b() }");
        check(Language::Go, &GO, "package p\nfunc f() { a( }\nfunc g() { b() }\n");
    }
}
