//! Recognises the spellings of other languages, and gives the one of Go.

use base::advice::Advice;
use base::finding::{Finding, Fix};
use base::limits::MAX_QUOTED_TOKENS;
use base::source::Span;

use super::Input;
use super::mistakes::HOW_TO_ESCAPE;
use super::tag::{BlockKind, Role};
use super::tokens::{Kind, Token, Written};

/// A tag that belongs to another language as a whole, and the role that it was meant to have.
pub(super) fn foreign_tag(input: Input<'_>, tag: &Written<'_>) -> Option<(Role, Finding)> {
    let first = tag.tokens.first()?;
    let sign = input.slice(first.span);
    let is_foreign = match first.kind {
        Kind::Stray => true,
        Kind::Identifier => tag.closer.is_some() && !input.syntax.may_have(sign),
        _ => false,
    };
    if !is_foreign {
        return None;
    }
    let word = |at: usize| tag.tokens.get(at).map_or("", |token| input.excerpt(token.span));
    let rewrite = |role: Role, right: String| {
        let wrong = input.excerpt(tag.span);
        let message = format!("`{wrong}` is not Go's spelling; write {right}");
        Some((role, input.error(tag.span, message)))
    };
    let open = |kind: BlockKind, negation: &str, at: usize| {
        let (keyword, value) = (kind.keyword(), as_value(input, tag, at));
        let right = format!("`{{{{ {keyword} {negation}{value} }}}}` … `{{{{ end }}}}`");
        rewrite(Role::Open(kind), right)
    };
    let respell = |role: Role, span: Span, right: &str| {
        let message = format!("`{}` is not Go's spelling", input.excerpt(span));
        let advice = Advice::new(format!("write `{right}`")).with_fix(Fix::replace(span, right));
        Some((role, input.error(span, message).advised(advice)))
    };
    let all = first.span.to(tag.tokens.last()?.span);
    match sign {
        "#" => match word(1) {
            "if" => open(BlockKind::If, "", 2),
            "unless" => open(BlockKind::If, "not ", 2),
            "each" | "range" => open(BlockKind::Range, "", 2),
            "with" => open(BlockKind::With, "", 2),
            _ if word(tag.tokens.len() - 1) == "#" => {
                rewrite(Role::Output, "a comment as `{{/* … */}}`".to_owned())
            }
            _ => open(BlockKind::With, "", 1),
        },
        "^" if tag.tokens.len() == 1 => respell(Role::Else, all, "else"),
        "^" => open(BlockKind::If, "not ", 1),
        "unless" => open(BlockKind::If, "not ", 1),
        "each" | "foreach" if tag.tokens.len() > 1 => open(BlockKind::Range, "", 1),
        "for" if word(2) == "in" => {
            open(BlockKind::Range, &format!("${} := ", word(1).trim_start_matches('$')), 3)
        }
        "/" if tag.tokens.len() <= 2 => respell(Role::End, all, "end"),
        "endif" | "endfor" | "endeach" | "endrange" | "endwith" | "endunless" | "endblock"
        | "enddefine" | "End" | "END" | "fi" => respell(Role::End, all, "end"),
        "elif" | "elsif" | "elseif" => respell(Role::Chain(BlockKind::If), first.span, "else if"),
        ">" => {
            let name = tag.tokens.get(1).map_or("name", |it| input.excerpt(it.span.to(all)));
            let name = name.split(' ').next()?.trim_matches(['"', '\'']);
            rewrite(Role::Output, format!("`{{{{ template \"{name}\" . }}}}`"))
        }
        "{" if tag.closer.is_some() && input.text[tag.span.end..].starts_with('}') => {
            let message = "a tag opens with two braces in Go, not three; \
                           to print a `{` before it, write `{ {{- … }}`";
            Some((Role::Output, input.error(tag.span, message)))
        }
        "github" | "secrets" | "env" | "vars" | "inputs" | "matrix" | "steps" | "needs" | "job"
        | "runner"
            if input.text[..tag.span.start].ends_with('$') && tag.is_glued(1) =>
        {
            let message = format!("Go reads this workflow expression as a tag; {HOW_TO_ESCAPE}");
            let opener = Span::new(tag.span.start, tag.span.start + "{{".len());
            let fix = Fix::new("Keep the braces as text", opener, r#"{{"{{"}}"#);
            Some((Role::Output, input.error(tag.span, message).with_fixes([fix])))
        }
        _ => None,
    }
}

/// The keyword that the tag's first word is, but for its case or two swapped letters.
///
/// Other slips are too close to the names of functions, such as `env` and `width`.
pub(super) fn misspelled_keyword(
    input: Input<'_>,
    tag: &Written<'_>,
) -> Option<(&'static str, Finding)> {
    let span = tag.tokens.first().filter(|first| first.kind == Kind::Identifier)?.span;
    let word = input.slice(span);
    let is_slip_of = |keyword: &&str| {
        let has_its_letters =
            word.len() == keyword.len() && keyword.chars().all(|c| word.contains(c));
        has_its_letters && strsim::osa_distance(word, keyword) == 1
            || word != *keyword && word.eq_ignore_ascii_case(keyword)
    };
    let keyword =
        ["if", "else", "end", "range", "with", "define", "block"].into_iter().find(is_slip_of)?;
    (!input.syntax.may_have(word)).then(|| {
        let error = input.error(span, format!("`{word}` is no keyword; did you mean `{keyword}`?"));
        (keyword, error.with_fixes([Fix::replace(span, keyword)]))
    })
}

/// `{{! note }}`.
pub(super) fn comment(input: Input<'_>, span: Span) -> Finding {
    let body = input.slice(span)["{{!".len()..].strip_suffix("}}");
    let fix = body.filter(|body| !body.contains("*/")).map(|body| {
        Fix::new("Make it a Go comment", span, ["{{/*", body.trim_matches('-'), "*/}}"].concat())
    });
    let opener = Span::new(span.start, span.start + "{{!".len());
    input.error(opener, "a comment is written `{{/* like this */}}` in Go").with_fixes(fix)
}

/// Explains the token at `at`, which Go refuses.
pub(super) fn in_pipeline(input: Input<'_>, tag: &Written<'_>, at: usize) -> Option<Finding> {
    let Token { kind, span } = tag.tokens[at];
    let text = input.excerpt(span);
    let before = at.checked_sub(1).map(|before| tag.tokens[before]);
    let after = tag.tokens.get(at + 1).copied();
    let show = |token: Option<Token>| token.map_or("…", |token| input.excerpt(token.span));
    let operand = |token: Option<Token>| show(token.filter(is_value));
    let (left, right) = (operand(before), operand(after));
    let follows = |kind| before.is_some_and(|before| before.kind == kind);
    let message = match (kind, text) {
        (Kind::Stray, "-") if span.start == tag.span.start + "{{".len() => {
            let fix = Fix::new("Add a space", Span::empty(span.end), " ").certain_if(true);
            return Some(input.error(span, "`{{-` needs a space after it").with_fixes([fix]));
        }
        (Kind::Stray, "-") if tag.is_glued(at) && follows(Kind::Fields) && after.is_some() => {
            let (owner, name) = left.rsplit_once('.')?;
            let owner = if owner.is_empty() { "." } else { owner };
            format!("a field's name cannot hold `-`; write `index {owner} \"{name}-{right}\"`")
        }
        (Kind::Stray, "[") => format!("Go has no brackets; write `index {left} {right}`"),
        (Kind::Number, _) if text.starts_with('.') && tag.is_glued(at) => {
            format!("a field's name cannot start with a digit; write `index {left} {}`", &text[1..])
        }
        (Kind::OpenParenthesis, _) if follows(Kind::Identifier) || follows(Kind::Fields) => {
            let rest = tag.tokens[at + 1..].iter().take(MAX_QUOTED_TOKENS);
            let arguments = rest.take_while(|token| token.kind != Kind::CloseParenthesis);
            let words = arguments.filter(|token| token.kind != Kind::Comma);
            let call: Vec<&str> =
                [left].into_iter().chain(words.map(|&it| show(Some(it)))).collect();
            format!("a call has no parentheses around its arguments; write `{}`", call.join(" "))
        }
        (Kind::Comma, _) if !follows(Kind::Variable) && tag.tokens[0].kind != Kind::String => {
            "arguments are separated by spaces, not commas".to_owned()
        }
        (Kind::Stray, ":") if at == 1 && follows(Kind::String) => {
            format!("this looks like JSON, not a tag; {HOW_TO_ESCAPE}")
        }
        (Kind::Stray, ":") if follows(Kind::Identifier) && at > 1 => {
            format!("arguments follow a function with no colon; write `{left} {right}`")
        }
        (Kind::Stray, "!") => format!("Go has no operators; write `not {right}`"),
        (Kind::Stray, "+" | "-" | "*" | "/" | "%") if before.is_some_and(|it| is_value(&it)) => {
            "Go has no operators; text is joined with `print a b`, and arithmetic needs a function \
             from the program"
                .to_owned()
        }
        (Kind::Stray, "?") => "Go has no `?`; write `{{ if … }}` and `{{ else }}`".to_owned(),
        (Kind::Stray, "@") => {
            "Go has no `@` names; the root is `$`, and `range $i, $item := …` gives the index"
                .to_owned()
        }
        (Kind::Dot, _) if follows(Kind::Dot) && show(after) == "/" => {
            "Go has no `../`; start at the root with `$.`, or keep the value in a variable"
                .to_owned()
        }
        (Kind::Stray, "~") => "white space is trimmed with `{{- ` and ` -}}` in Go".to_owned(),
        (Kind::Stray, "/") if show(after) == "*" => {
            "a comment needs a tag of its own, as in `{{/* … */}}`".to_owned()
        }
        (Kind::Stray, _) => {
            format!("Go has no operators; write `{} {left} {right}`", function_for(text)?)
        }
        _ => return None,
    };
    Some(input.error(span, message))
}

fn function_for(operator: &str) -> Option<&'static str> {
    Some(match operator {
        "==" => "eq",
        "!=" => "ne",
        "<" => "lt",
        "<=" => "le",
        ">" => "gt",
        ">=" => "ge",
        "&&" => "and",
        "||" => "or",
        _ => return None,
    })
}

fn is_value(token: &Token) -> bool {
    use Kind::{Dot, Fields, Identifier, Number, String, Variable};
    matches!(token.kind, Fields | Dot | Variable | Identifier | Number | String)
}

/// The tokens from `at` on, with the dot that a bare name lacks.
fn as_value(input: Input<'_>, tag: &Written<'_>, at: usize) -> String {
    let (Some(first), Some(last)) = (tag.tokens.get(at), tag.tokens.last()) else {
        return "…".to_owned();
    };
    let text = input.excerpt(first.span.to(last.span));
    let text = text.split(" as |").next().unwrap_or(text);
    let is_bare = first.kind == Kind::Identifier && !text.contains(' ');
    format!("{}{text}", if is_bare { "." } else { "" })
}
