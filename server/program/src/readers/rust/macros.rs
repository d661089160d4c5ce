//! Reads the common macros of Rust.
//!
//! The grammar leaves a macro's arguments as bare tokens. So the text is first respelled, byte for
//! byte, with each known macro as a call: `vec![a]` becomes `vec (a)`, and the object `{"k": v}` in
//! `json!` becomes the tuple `("k", v)`. The real text still tells which was which.

use base::source::Span;

use super::Rust;
use crate::code::{Expr, Item, Kind, Quoting};
use crate::readers::lowering::{Lowering, call_builtin, literal, parts, span, unknown};
use crate::tree::{Node, Tree};

const KNOWN: &[&str] = &[
    "concat",
    "context",
    "env",
    "eprintln",
    "format",
    "include_bytes",
    "include_dir",
    "include_str",
    "indoc",
    "json",
    "print",
    "println",
    "vec",
    "write",
    "writeln",
];

/// The macros whose names start with one of these change none of their arguments.
const OBSERVERS: &[&str] = &[
    "anyhow", "assert", "dbg", "debug", "ensure", "eprint", "error", "format", "info", "matches",
    "trace", "warn",
];

/// The same text, of the same length, in which the known macros of its `tree` are calls. With none it gives nothing.
pub(super) fn spelled_as_calls(text: &str, tree: &Tree) -> Option<String> {
    let mut bytes = text.as_bytes().to_vec();
    for tokens in tree.nodes().filter(|it| it.kind() == "token_tree" && !it.has_error()) {
        // An outer macro comes first, and one that stays a macro keeps all its tokens.
        let outer = tokens.parent().filter(|it| it.kind() == "token_tree");
        let before = text[..tokens.start_byte()].trim_end().strip_suffix('!');
        let Some(before) = before.filter(|_| outer.is_none_or(|it| is_respelled(it, text, &bytes)))
        else {
            continue;
        };
        let name =
            before.rsplit(|it: char| !it.is_alphanumeric() && it != '_').next().unwrap_or_default();
        if name == "lazy_static" {
            let start = tokens.parent().map_or(before.len(), Node::start_byte);
            bytes[start..=tokens.start_byte()].fill(b' ');
            bytes[tokens.end_byte() - 1] = b' ';
            let references = tokens.children().filter(|it| &text[it.byte_range()] == "ref");
            references.for_each(|it| bytes[it.byte_range()].fill(b' '));
        } else if KNOWN.contains(&name) && !tokens.children().any(|it| it.kind() == ";") {
            bytes[before.len()] = b' ';
            parenthesize(tokens, &mut bytes);
            if name == "json" {
                respell_json(tokens, text, &mut bytes);
            }
            let arrows = tokens.children().filter(|it| name == "context" && it.kind() == "=>");
            arrows.for_each(|it| bytes[it.end_byte() - 1] = b' ');
        }
    }
    String::from_utf8(bytes).ok().filter(|it| it != text)
}

/// Whether the outermost macro around `tokens` has lost its `!`.
fn is_respelled(tokens: Node<'_>, text: &str, bytes: &[u8]) -> bool {
    let around = std::iter::successors(Some(tokens), |it| {
        it.parent().filter(|it| it.kind() == "token_tree")
    });
    let start = around.take(base::limits::MAX_NESTING).last().map_or(0, Node::start_byte);
    let end_of_name = text[..start].trim_end().len();
    end_of_name > 0 && bytes[end_of_name - 1] == b' '
}

fn parenthesize(tokens: Node<'_>, bytes: &mut [u8]) {
    (bytes[tokens.start_byte()], bytes[tokens.end_byte() - 1]) = (b'(', b')');
}

fn respell_json(arguments: Node<'_>, text: &str, bytes: &mut [u8]) {
    let mut pending = vec![arguments];
    while let Some(tokens) = pending.pop() {
        let is_object = text[tokens.start_byte()..].starts_with('{');
        if is_object {
            parenthesize(tokens, bytes);
        }
        let mut starts_value = true;
        for token in tokens.children().skip(1).filter(|it| !it.is_extra()) {
            match token.kind() {
                ":" if is_object => bytes[token.start_byte()] = b',',
                "token_tree" if starts_value && !text[token.start_byte()..].starts_with('(') => {
                    pending.push(token)
                }
                _ => {}
            }
            starts_value = matches!(token.kind(), ":" | ",");
        }
    }
}

impl Lowering<'_, Rust> {
    pub(super) fn macro_call(&mut self, function: Node<'_>, list: Node<'_>) -> Kind {
        match self.text(function).rsplit("::").next().unwrap_or_default() {
            "vec" => Kind::List(self.arguments(list)),
            "concat" => Kind::Joined(parts(list).map(|it| self.expression(it)).collect()),
            "context" => self.context(list),
            "format" => self.format(parts(list)),
            "json" if self.text(list).starts_with('{') => self.json_object(list),
            "json" => parts(list).next().map_or(Kind::Null, |it| self.json(it).kind),
            "include_str" | "include_bytes" => {
                call_builtin("embed.file", span(function), [self.only_part(list)])
            }
            "include_dir" => call_builtin("include_dir", span(function), [self.only_part(list)]),
            "env" => call_builtin("env", span(function), [self.only_part(list)]),
            "indoc" => call_builtin("indoc", span(function), [self.only_part(list)]),
            name @ ("write" | "writeln") => {
                let Some(target) = parts(list).next() else { return Kind::Damaged };
                let end = Kind::Constant(if name == "writeln" { "\n" } else { "" }.into());
                let more = vec![self.format(parts(list).skip(1)).at(list), end.at(list)];
                self.append(target, Kind::Joined(more).at(list))
            }
            _ => Kind::Opaque(parts(list).map(|it| self.expression(it)).collect()),
        }
    }

    /// minijinja's `context! { a, b => value, ..more }`
    fn context(&mut self, list: Node<'_>) -> Kind {
        let entry = |part: Node<'_>| {
            let (Some(first), Some(last)) = (parts(part).next(), parts(part).last()) else {
                return Item::Keyed(
                    Kind::Constant(self.text(part).into()).over(span(part)),
                    self.expression(part),
                );
            };
            match part.kind() {
                "assignment_expression" => Item::Keyed(
                    Kind::Constant(self.text(first).into()).over(span(first)),
                    self.expression(last),
                ),
                _ => Item::SpreadKeys(self.expression(last)),
            }
        };
        Kind::Map(parts(list).map(entry).collect())
    }

    pub(super) fn unread_macro(&mut self, node: Node<'_>) -> Kind {
        match self.text_of(node, "macro").rsplit("::").next() {
            Some("bail" | "panic" | "todo" | "unimplemented" | "unreachable") => Kind::Raise,
            Some(name) if OBSERVERS.iter().any(|it| name.starts_with(it)) => {
                Kind::Opaque(Vec::new())
            }
            _ => Kind::Damaged,
        }
    }

    fn json(&mut self, node: Node<'_>) -> Expr {
        self.guarded(node, |this| match this.text(node).bytes().next() {
            Some(b'{') => this.json_object(node),
            Some(b'[') if node.kind() == "array_expression" => {
                Kind::List(parts(node).map(|it| Item::Plain(this.json(it))).collect())
            }
            _ if this.text(node) == "null" => Kind::Null,
            _ => this.expression(node).kind,
        })
    }

    fn json_object(&mut self, node: Node<'_>) -> Kind {
        let written: Vec<Node<'_>> = parts(node).collect();
        let (pairs, []) = written.as_chunks() else { return Kind::Opaque(Vec::new()) };
        Kind::Map(
            pairs
                .iter()
                .map(|[key, value]| Item::Keyed(self.expression(*key), self.json(*value)))
                .collect(),
        )
    }

    /// The stretches of a format string, and the values between them.
    fn format<'t>(&mut self, mut arguments: impl Iterator<Item = Node<'t>> + Clone) -> Kind {
        let Some(string) = arguments.next().filter(|it| it.kind().ends_with("string_literal"))
        else {
            return Kind::Opaque(Vec::new());
        };
        let (content, quoting) = self.string(string);
        let (quoting, file) = (Quoting { has_doubled_braces: true, ..quoting }, self.file());
        let has_named = arguments.clone().any(|it| it.kind() == "assignment_expression");
        let (mut pieces, mut start, mut at) = (Vec::new(), content.start, content.start);
        while let Some(open) = file[at..content.end].find('{').map(|offset| at + offset) {
            let Some(close) = file[open..content.end].find('}').map(|offset| open + offset) else {
                break;
            };
            if file[open..].starts_with("{{") {
                at = open + 2;
                continue;
            }
            let before = file[content.start..open].strip_suffix('u').unwrap_or_default();
            let backslashes = before.len() - before.trim_end_matches('\\').len();
            // These are the braces of `\u{…}`.
            if !quoting.is_raw && backslashes % 2 == 1 {
                at = close + 1;
                continue;
            }
            let name = &file[open + 1..close];
            let value = match name {
                "" => arguments.next().map_or(unknown(string), |it| self.expression(it)),
                _ if has_named || !name.chars().all(|it| it.is_alphanumeric() || it == '_') => {
                    if name.starts_with(':') {
                        arguments.next();
                    }
                    unknown(string)
                }
                _ => {
                    self.mention(name, open);
                    Kind::Name(name.into()).over(Span::new(open, close))
                }
            };
            pieces.extend([literal(Span::new(start, open), quoting), value]);
            (start, at) = (close + 1, close + 1);
        }
        pieces.push(literal(Span::new(start, content.end), quoting));
        Kind::Joined(pieces)
    }
}
