//! Byte-pair encoding with the table that `build.rs` takes from tiktoken.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::LazyLock;

use regex::Regex;

/// The bytes of all tokens, in sorted order.
static TEXTS: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/token-texts"));
/// For each of them a byte for its length, three for its start, and four for its rank.
static INDEX: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/token-index"));
static PIECE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(include_str!(concat!(env!("OUT_DIR"), "/token-pieces")))
        .expect("the pattern is valid")
});

pub(super) fn count(mut text: &str) -> usize {
    let mut count = 0;
    while let Some(found) = PIECE.find(text) {
        let mut piece = found.as_str();
        // The last of several spaces goes with the word after it.
        if found.end() < text.len() && !piece.ends_with(['\r', '\n']) && piece.trim().is_empty() {
            let last = piece.floor_char_boundary(piece.len() - 1);
            piece = if last > 0 { &piece[..last] } else { piece };
        }
        count += tokens_in(piece.as_bytes());
        text = &text[found.start() + piece.len()..];
    }
    count
}

/// Starts from single bytes, and joins the two neighbours that give the lowest rank until none do.
fn tokens_in(piece: &[u8]) -> usize {
    if rank_of(piece).is_some() {
        return 1;
    }
    // By the start of each part: its end, or 0 once it is joined to the one before, and that one's start.
    let mut ends = Vec::from_iter(1..=piece.len());
    let mut previous = Vec::from_iter((0..piece.len()).map(|start| start.checked_sub(1)));
    let join_at = |start: usize, ends: &[usize]| {
        let end = *ends.get(ends[start])?;
        Some(Reverse((rank_of(&piece[start..end])?, start, end)))
    };
    let mut joins = BinaryHeap::from_iter((0..piece.len()).filter_map(|it| join_at(it, &ends)));
    let mut count = piece.len();
    while let Some(Reverse((_, start, end))) = joins.pop() {
        let middle = ends[start];
        if middle == 0 || ends.get(middle) != Some(&end) {
            continue;
        }
        (ends[start], ends[middle], count) = (end, 0, count - 1);
        if let Some(before_next) = previous.get_mut(end) {
            *before_next = Some(start);
        }
        joins
            .extend(previous[start].into_iter().chain([start]).filter_map(|it| join_at(it, &ends)));
    }
    count
}

fn rank_of(bytes: &[u8]) -> Option<u32> {
    let (entries, _) = INDEX.as_chunks::<8>();
    let text_of = |&[length, a, b, c, ..]: &[u8; 8]| {
        &TEXTS[u32::from_le_bytes([a, b, c, 0]) as usize..][..usize::from(length)]
    };
    let [.., a, b, c, d] = entries[entries.binary_search_by_key(&bytes, text_of).ok()?];
    Some(u32::from_le_bytes([a, b, c, d]))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_are_those_of_tiktoken() {
        let parts = "It|'s|'LL|12345|7| |  |\t|\n|\r\n|\u{a0}|\u{3000}|tokens|camelCase|HTTP|aaaaa|-|===|\
                     /|.|`|<|>|endoftext|日本語|Привет|é|e\u{301}|مرحبا|👩‍💻|\0|\u{85}|xqzj";
        let parts = Vec::from_iter(parts.split('|'));
        let mut rng = fastrand::Rng::with_seed(1);
        let mut random =
            || String::from_iter((0..rng.usize(..24)).map(|_| parts[rng.usize(..parts.len())]));
        let long =
            [include_str!("encoding.rs").to_owned(), " ".repeat(3000), "<|endoftext|>".into()];
        for text in (0..3000).map(|_| random()).chain(long) {
            let expected = tiktoken_rs::o200k_base_singleton().count_ordinary(&text);
            assert_eq!(count(&text), expected, "{text:?}");
        }
    }
}
