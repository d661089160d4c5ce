//! The bytes of an input: a layout's number, a cursor, the length of an edit, and the texts of files.

use std::fmt;

pub(crate) const HEADER: usize = 5;
/// Stands between two texts. It is in no UTF-8 text.
const SEPARATOR: u8 = 0xFF;

/// A project in which an input replaces some files.
pub struct Layout {
    /// The file to render.
    pub(crate) template: &'static str,
    /// The files that an input gives, in order. One that it leaves empty keeps this text.
    pub(crate) fuzzed: Vec<(&'static str, String)>,
    pub(crate) fixed: Vec<(&'static str, String)>,
    /// Texts for the first few `fuzzed` files.
    pub(crate) seeds: Vec<Vec<String>>,
}

pub(crate) struct Input<'a> {
    pub(crate) layout: &'a Layout,
    /// The text of each fuzzed file.
    pub(crate) files: Vec<(&'static str, String)>,
    /// Which of the `files` has the cursor.
    pub(crate) open: usize,
    pub(crate) cursor: usize,
    /// The text from the cursor to here is deleted, and typed again.
    pub(crate) edit_end: usize,
}

impl<'a> Input<'a> {
    pub(crate) fn decode(bytes: &[u8], layouts: &'a [Layout]) -> Option<Input<'a>> {
        let (&[layout, open, low, high, edit], texts) = bytes.split_first_chunk::<HEADER>()?;
        let layout = &layouts[usize::from(layout) % layouts.len()];
        let mut files = layout.fuzzed.clone();
        for ((_, text), given) in files.iter_mut().zip(texts.split(|&it| it == SEPARATOR)) {
            if !given.is_empty() {
                *text = String::from_utf8_lossy(given).into_owned();
            }
        }
        let open = usize::from(open) % files.len();
        let text = &files[open].1;
        let cursor = usize::from(u16::from_le_bytes([low, high])) % (text.len() + 1);
        let cursor = text.floor_char_boundary(cursor);
        let edit_end = text.ceil_char_boundary(cursor + 1 + usize::from(edit % 16));
        Some(Input { layout, files, open, cursor, edit_end })
    }

    pub(crate) fn encode(layout: usize, texts: &[String]) -> Vec<u8> {
        let [low, high] = ((texts[0].len() / 2) as u16).to_le_bytes();
        let texts: Vec<&[u8]> = texts.iter().map(String::as_bytes).collect();
        [&[layout as u8, 0, low, high, 1], &texts.join(&SEPARATOR)[..]].concat()
    }
}

impl fmt::Display for Input<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (name, text) in self.layout.fixed.iter().chain(&self.files) {
            writeln!(f, "{name}: {text:?}")?;
        }
        write!(f, "cursor and edit: {} {}..{}", self.files[self.open].0, self.cursor, self.edit_end)
    }
}
