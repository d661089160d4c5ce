//! Expands the rules of a small grammar at random.
//!
//! A rule has a choice on each line or between ` ; `. In a choice, `§` and a letter stand for a rule.

use fastrand::Rng;

use super::pick;

/// Each rule's letter and its choices. Its first choice must lead to no recursion.
pub(super) type Rules<'a> = &'a [(char, &'a str)];

pub(super) fn expand(rng: &mut Rng, rules: Rules<'_>, text: &str, depth: usize) -> String {
    let mut pieces = text.split('§');
    let mut out = pieces.next().unwrap().to_owned();
    for piece in pieces {
        let (_, rule) = rules.iter().find(|(letter, _)| piece.starts_with(*letter)).unwrap();
        let choices = Vec::from_iter(rule.trim().lines().flat_map(|it| it.trim().split(" ; ")));
        let choice = if depth == 0 { choices[0] } else { pick(rng, &choices) };
        out += &expand(rng, rules, choice, depth.saturating_sub(1));
        out += &piece[1..];
    }
    out
}

/// Text whose white space is spelled so that a rule can hold it.
pub(super) fn with_spaces(text: &str) -> String {
    text.replace('¶', "\n")
        .replace('¬', "\r\n")
        .replace('·', " ")
        .replace('→', "\t")
        .replace('∅', "")
}
