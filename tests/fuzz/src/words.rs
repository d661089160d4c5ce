//! A mutation that swaps whole words. Most changes of bytes are syntax errors, which reach no evaluator.

use std::collections::BTreeSet;
use std::ops::Range;

use fastrand::Rng;
use regex::bytes::Regex;

use crate::input::{HEADER, Layout};

/// Values at the edges, and the names of those in the default data.
const EDGES: &str = r#"0 -1 1 3 64 400 -400 70000 4294967296 9223372036854775807 -9223372036854775808
    18446744073709551616 170141183460469231731687303715884105727 -0.0 0.5 1e308 -1e308 5e-324 1e999
    "" "é" "😀ß" "İ" "\n" "%" "{" "-" "nan" "inf" [] {} s xs o o.n o.a o.f .s .xs .o .o.n .o.a .o.f"#;

pub(crate) struct Words {
    word: Regex,
    /// Those of the seeds.
    known: Vec<Vec<u8>>,
}

impl Words {
    pub(crate) fn of(layouts: &[Layout]) -> Words {
        let word = Regex::new(r#"(?-u)"[^"\n]{0,20}"|'[^'\n]{0,20}'|-?[0-9][0-9.]*|\w+"#).unwrap();
        let texts = layouts.iter().flat_map(|it| &it.seeds).flatten();
        let known = texts.flat_map(|text| word.find_iter(text.as_bytes()));
        let known: BTreeSet<Vec<u8>> = known.map(|it| it.as_bytes().to_vec()).collect();
        Words { word, known: known.into_iter().collect() }
    }

    /// The input with one word replaced: by an edge, by another of its own, or by one of a seed.
    pub(crate) fn swap(&self, input: &[u8], rng: &mut Rng) -> Option<Vec<u8>> {
        let (header, texts) = input.split_at_checked(HEADER)?;
        let words: Vec<Range<usize>> = self.word.find_iter(texts).map(|it| it.range()).collect();
        let old = rng.choice(&words)?;
        let new = match rng.u8(..3) {
            0 => rng.choice(Vec::from_iter(EDGES.split_whitespace()))?.as_bytes(),
            1 => &texts[rng.choice(&words)?.clone()],
            _ => rng.choice(&self.known)?,
        };
        let mut swapped = [header, &texts[..old.start], new, &texts[old.end..]].concat();
        // The cursor follows, since the editor features have most to say about a word.
        swapped[2..4].copy_from_slice(&(old.start as u16 + 1).to_le_bytes());
        Some(swapped)
    }
}
