//! What is kept of each source file, so that no search has to read it again.

use std::hash::Hasher;
use std::path::Path;
use std::sync::Arc;

use base::limits::{MAX_FILE_BYTES, MAX_SOURCE_LINE_BYTES};
use db::Snapshot;
use memchr::memmem;
use rustc_hash::FxHasher;

use super::declarations::declared_names;
use super::libraries::{self, Library};
use super::signs::has_unfilled_placeholder;
use crate::code::Language;
use crate::readers::language_of;

#[derive(Default)]
pub(super) struct Digest {
    /// Every word of the file, in its comments and strings too.
    words: Words,
    /// The names that it may declare as a function, a method or, in Go, anything else.
    declared: Words,
    /// The template libraries that it may use.
    pub(super) libraries: Vec<&'static Library>,
    /// A string in it may be a prompt that nothing fills.
    pub(super) has_suspect: bool,
    /// Only its start could be read, so it may do anything.
    pub(super) is_cut_off: bool,
}

/// A set of words by their hashes. A rare collision only costs the parse of a file.
#[derive(Default)]
struct Words(Box<[u32]>);

/// What a search looks for. It may be several words, as the name of the module `my-prompts` is.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Phrase(Box<[u32]>);

pub(super) fn digest_of(snapshot: &Snapshot, path: &Path) -> Arc<Digest> {
    snapshot.remember(path.as_os_str(), |snapshot, path| {
        let path = Path::new(path);
        let Some(language) = language_of(path) else { return Digest::default() };
        if let Ok(source) = snapshot.source(path) {
            return Digest::new(source.text(), language);
        }
        // Such a file cannot be parsed either, but that must be said if it matters.
        let bytes = snapshot.bytes(path).unwrap_or_default();
        Digest::new(&String::from_utf8_lossy(&bytes), language)
    })
}

impl Digest {
    fn new(text: &str, language: Language) -> Digest {
        if is_generated(text, language) {
            return Digest::default();
        }
        let words = Words::new(text.len(), hashes(text.trim_start_matches('\u{feff}')));
        let has_marker = |marker: &&str| {
            hashes(marker).all(|it| words.has(it))
                && memmem::find(text.as_bytes(), marker.as_bytes()).is_some()
        };
        let libraries = libraries::of(language).filter(|library| {
            library.markers.iter().any(has_marker) && library.sign.is_none_or(|sign| sign(text))
        });
        Digest {
            libraries: libraries.collect(),
            declared: Words::new(0, declared_names(text, language).into_iter().flat_map(hashes)),
            has_suspect: has_unfilled_placeholder(text, language),
            is_cut_off: text.len() > MAX_FILE_BYTES,
            words,
        }
    }

    pub(super) fn mentions(&self, phrase: &Phrase) -> bool {
        self.words.has_all(phrase)
    }

    pub(super) fn declares(&self, phrase: &Phrase) -> bool {
        self.declared.has_all(phrase)
    }
}

impl Words {
    fn new(text_length: usize, all: impl Iterator<Item = u32>) -> Words {
        // Most words repeat one of the last few hundred, and sorting is the slow part.
        let mut recent = [0; 1024];
        let mut distinct = Vec::with_capacity(text_length / 16);
        for hash in all {
            if std::mem::replace(&mut recent[hash as usize % 1024], hash) != hash {
                distinct.push(hash);
            }
        }
        distinct.sort_unstable();
        distinct.dedup();
        Words(distinct.as_slice().into())
    }

    fn has(&self, hash: u32) -> bool {
        self.0.binary_search(&hash).is_ok()
    }

    fn has_all(&self, Phrase(hashes): &Phrase) -> bool {
        !hashes.is_empty() && hashes.iter().all(|it| self.has(*it))
    }
}

impl Phrase {
    pub(super) fn new(text: &str) -> Phrase {
        Phrase(hashes(text).collect())
    }
}

/// The hash of each word in `text`. None is zero.
fn hashes(text: &str) -> impl Iterator<Item = u32> {
    let is_letter = |it: &u8| it.is_ascii_alphanumeric() || *it == b'_' || !it.is_ascii();
    let words = text.as_bytes().split(move |it| !is_letter(it)).filter(|it| !it.is_empty());
    words.map(|word| {
        let mut hasher = FxHasher::default();
        hasher.write(word);
        (hasher.finish() as u32).max(1)
    })
}

/// Whether a tool has written it: it says so, as the conventions of Go and others ask, or it is a bundle.
fn is_generated(text: &str, language: Language) -> bool {
    let says_so = |line: &str| line.contains("DO NOT EDIT") || line.contains("@generated");
    text.lines().take(3).any(says_so)
        || language == Language::TypeScript && is_minified(text.as_bytes())
}

/// Its lines are long, and that is for code and not for some long string.
fn is_minified(text: &[u8]) -> bool {
    text.len() > 20 * MAX_SOURCE_LINE_BYTES
        && text.len() / (memchr::memchr_iter(b'\n', text).count() + 1) > MAX_SOURCE_LINE_BYTES
        && memchr::memchr2_iter(b'(', b';', text).count() > text.len() / 50
}
