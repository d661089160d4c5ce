//! Finds ordinary tags without tree-sitter, which takes a call for each character of prose.
//!
//! It gives the nodes that the grammar would give, or else nothing. Escapes, brackets, tags with
//! several lines, rare kinds of tag and all mistakes are left to the grammar.

use std::sync::LazyLock;

use base::source::Span;
use memchr::memmem::Finder;
use template::parse::{Tags, Token};

/// The grammar's numbers for its nodes.
struct Ids {
    comment: u16,
    output: u16,
    else_tag: u16,
    by_sigil: [(u8, u16); 4],
    open: u16,
    close: u16,
    path: u16,
    string: u16,
    r#else: u16,
    punctuation: [(u8, u16); 4],
}

static IDS: LazyLock<Ids> = LazyLock::new(|| {
    let grammar = tree_sitter::Language::from(prompt_lsp_grammar::HANDLEBARS);
    let id = |name| grammar.id_for_node_kind(name, true);
    let sigils =
        [(b'#', "block_open"), (b'/', "block_close"), (b'>', "partial"), (b'{', "triple_output")];
    Ids {
        comment: id("comment"),
        output: id("output"),
        else_tag: id("else_tag"),
        by_sigil: sigils.map(|(sigil, name)| (sigil, id(name))),
        open: id("open"),
        close: id("close"),
        path: id("path"),
        string: id("string"),
        r#else: id("else"),
        punctuation: ["(", ")", "=", "|"]
            .map(|name| (name.as_bytes()[0], grammar.id_for_node_kind(name, false))),
    }
});

pub(super) fn skim(text: &str, body: Span) -> Option<Tags> {
    let (text, opener) = (&text.as_bytes()[..body.end], Finder::new("{{"));
    let (mut tags, mut tokens) = (Tags::without_tree(body), Vec::new());
    let mut at = body.start;
    while let Some(distance) = opener.find(&text[at..]) {
        let start = at + distance;
        if text[..start].ends_with(b"\\") {
            return None;
        }
        tokens.clear();
        let tag = tag(text, start, &mut tokens)?;
        tags.push(tag, &tokens)?;
        at = tag.span.end;
    }
    Some(tags)
}

fn tag(text: &[u8], start: usize, tokens: &mut Vec<Token<u16>>) -> Option<Token<u16>> {
    let ids = &*IDS;
    let mut at = start + if text[start..].starts_with(b"{{~") { 3 } else { 2 };
    let sigil = *text.get(at)?;
    if sigil == b'!' {
        let end = at + 1 + comment_len(&text[at + 1..])?;
        return Some(Token { kind: ids.comment, span: Span::new(start, end) });
    }
    let by_sigil = id_of(sigil, &ids.by_sigil);
    at += usize::from(by_sigil.is_some());
    tokens.push(Token { kind: ids.open, span: Span::new(start, at) });
    loop {
        at += text[at..].iter().take_while(|&&byte| byte == b' ').count();
        let (rest, is_first) = (&text[at..], tokens.len() == 1);
        let (kind, len) = match rest {
            // After spaces, these still belong to the opener.
            [b'~' | b'/', ..] if is_first => return None,
            [b'e', b'l', b's', b'e', after, ..] if is_first && by_sigil.is_none() => {
                if is_word(*after) { token(rest, ids)? } else { (ids.r#else, "else".len()) }
            }
            _ => token(rest, ids)?,
        };
        tokens.push(Token { kind, span: Span::new(at, at + len) });
        at += len;
        if kind == ids.close {
            let unmarked = if tokens[1].kind == ids.r#else { ids.else_tag } else { ids.output };
            return Some(Token { kind: by_sigil.unwrap_or(unmarked), span: Span::new(start, at) });
        }
    }
}

/// The kind and length of the token that starts `rest`.
fn token(rest: &[u8], ids: &Ids) -> Option<(u16, usize)> {
    let is_path = |&&byte: &&u8| is_word(byte) || b"./@$-:?".contains(&byte);
    match rest {
        [b'}', b'}', b'}', b'}', ..] | [b'}', b'~', b'}', b'}', ..] => Some((ids.close, 4)),
        [b'}' | b'~', b'}', b'}', ..] => Some((ids.close, 3)),
        [b'}', b'}', ..] => Some((ids.close, 2)),
        [quote @ (b'"' | b'\''), inside @ ..] => {
            let len = memchr::memchr2(*quote, b'\\', inside)?;
            (inside[len] == *quote).then_some((ids.string, len + 2))
        }
        _ => match rest.iter().take_while(is_path).count() {
            0 => Some((id_of(*rest.first()?, &ids.punctuation)?, 1)),
            // A path takes in the apostrophe of `it's`.
            len => (rest.get(len) != Some(&b'\'')).then_some((ids.path, len)),
        },
    }
}

/// `rest` follows the `!`.
fn comment_len(rest: &[u8]) -> Option<usize> {
    let inside = &rest[..memchr::memmem::find(rest, b"}}")?];
    (!inside.starts_with(b"--") || inside.ends_with(b"--")).then_some(inside.len() + "}}".len())
}

fn id_of(byte: u8, table: &[(u8, u16)]) -> Option<u16> {
    table.iter().find_map(|&(known, id)| (known == byte).then_some(id))
}

fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

#[cfg(test)]
mod tests {
    use template::parse::{Kinds, by_grammar};

    use super::*;
    use crate::handlebars::Handlebars;

    const OPENERS: &str = "¦¦¦~¦#¦~#¦/¦>¦{¦~{¦!¦~!¦!--¦ ¦else¦^¦&¦*";
    const CLOSERS: &str = "}}¦}}¦}}¦~}}¦}}}¦}~}}¦}}}}¦--}}¦--~}}¦}";
    const ORDINARY: &str = "a¦a.b¦../@c¦1¦else¦ ¦ ¦ ¦\"x }} y\"¦'z'¦(¦)¦=¦ as |¦|¦-¦$¦?:";
    const RARE: &str = "{¦}¦~¦#¦/¦>¦*¦!¦\\¦\"¦'¦[¦]¦\t¦\n¦\r¦é¦\u{a0}¦\u{feff}¦\0";

    #[test]
    fn what_it_finds_is_what_the_grammar_finds() {
        let grammar = prompt_lsp_grammar::HANDLEBARS.into();
        let kinds = Kinds::new(&grammar, |name| (name != "text").then(|| &*name.to_owned().leak()));
        let nodes = |tags: &Tags| {
            let mut nodes = Vec::new();
            tags.walk(&kinds, &kinds, |tag, tokens| nodes.push(format!("{tag:?} {tokens:?}")));
            nodes
        };
        let mut random = fastrand::Rng::with_seed(1);
        let mut skimmed = 0;
        for _ in 0..20_000 {
            let text: String = (0..random.usize(1..3)).map(|_| text_and_tag(&mut random)).collect();
            let Some(tags) = skim(&text, Span::new(0, text.len())) else { continue };
            let parsed = by_grammar(&Handlebars::default(), &text, None, None).unwrap();
            assert_eq!(nodes(&tags), nodes(&parsed), "{text:?}");
            skimmed += 1;
        }
        assert!(skimmed > 5000, "only {skimmed} texts were skimmed");
    }

    fn text_and_tag(random: &mut fastrand::Rng) -> String {
        let inside = random.usize(..4);
        let parts = [ORDINARY, "{{", OPENERS].into_iter().chain(vec![ORDINARY; inside]);
        let piece = |usual: &'static str| {
            let choices = if random.u8(..12) == 0 { RARE } else { usual };
            random.choice(Vec::from_iter(choices.split('¦'))).unwrap()
        };
        parts.chain([CLOSERS]).map(piece).collect()
    }
}
