//! Random strings of each language and data format, and random edits of their text.
#![allow(dead_code, reason = "each test target uses its own part of this module")]

use std::sync::Arc;

use base::data::{self, Format};
use base::source::{Edit, Source, Span, TemplateId};
use fastrand::Rng;

use crate::memory;

/// A file in which one string has the key `K`.
pub(crate) struct Holder {
    pub(crate) name: &'static str,
    /// The text of the file before and after the string.
    pub(crate) around: [&'static str; 2],
    /// What opens and closes each kind of string.
    kinds: &'static [[&'static str; 2]],
    /// How many of the first `kinds` have an escape for everything.
    escaping: usize,
    /// What a string is made of, with a space between two.
    escapes: &'static str,
    line_ends: &'static [&'static str],
}

const LINE_ENDS: &[&str] = &["\n", "\r\n", "\\\n", "\\\r\n", "\\\n  "];
const TEXT: &[&str] = &[
    "a", "n", "1", "8", "f", " ", "  ", "\t", "é", "😀", "{{", "}}", "$", "#", ":a", ",", "'", "\"",
];
const TYPED: &[&str] = &[
    "a", "n", "1", " ", "é", "{", "}", "$", "${", "\\", "\"", "'", "`", "#", ": ", ",", "\n", "\r",
    "\t", "\0",
];

pub(crate) const PYTHON: Holder = Holder {
    name: "a.py",
    around: ["K = ", "\n"],
    kinds: &[
        ["'", "'"],
        ["u\"", "\""],
        ["\"\"\"", "\"\"\""],
        ["f\"", "\""],
        ["F'''", "'''"],
        ["b'", "'"],
        ["('a' \"", "\" '''b''')"],
        ["r\"", "\""],
        ["R'''", "'''"],
        ["rf\"\"\"", "\"\"\""],
        ["bR'", "'"],
    ],
    escaping: 7,
    escapes: r#"\\ \' \" \a \b \f \n \r \t \v \0 \1 \101 \8 \d \x41 \xc3\xa9 \u00e9 \U0001F600 \N{BULLET} \N{bullet}"#,
    line_ends: LINE_ENDS,
};

pub(crate) const JAVASCRIPT: Holder = Holder {
    name: "a.js",
    around: ["const K = ", ";\n"],
    kinds: &[["'", "'"], ["\"", "\""], ["`", "`"], ["String.raw`", "`"]],
    escaping: 3,
    escapes: r#"\\ \' \" \` \$ \${ \a \b \f \n \r \t \v \0 \47 \377 \8 \U \N \xe9 \u00e9 \u{1F600} \u{0041} \ud83d\ude00"#,
    line_ends: LINE_ENDS,
};

pub(crate) const GO: Holder = Holder {
    name: "a.go",
    around: ["package a\n\nconst K = ", "\n"],
    kinds: &[["\"", "\""], ["`", "`"]],
    escaping: 1,
    escapes: r#"\\ \" \a \b \f \n \r \t \v \000 \101 \303\251 \x41 \xc3\xa9 \xff \u00e9 \U0001F600"#,
    line_ends: &["\n", "\r\n", "\r"],
};

pub(crate) const RUST: Holder = Holder {
    name: "a.rs",
    around: ["const K: &str = ", ";\n"],
    kinds: &[["\"", "\""], ["b\"", "\""], ["r\"", "\""], ["r#\"", "\"#"], ["br##\"", "\"##"]],
    escaping: 2,
    escapes: r#"\\ \' \" \n \r \t \0 \x41 \x7b \xc3\xa9 \u{e9} \u{1F600}"#,
    line_ends: LINE_ENDS,
};

pub(crate) const JSON: Holder = Holder {
    name: "a.json",
    around: ["{\"K\": ", "}\n"],
    kinds: &[["\"", "\""]],
    escaping: 1,
    escapes: r#"\\ \" \/ \b \f \n \r \t \u0000 \u00e9 \ud83d\ude00"#,
    line_ends: &["\\n"],
};

pub(crate) const TOML: Holder = Holder {
    name: "a.toml",
    around: ["K = ", "\n"],
    kinds: &[
        ["\"", "\""],
        ["\"\"\"", "\"\"\""],
        ["\"\"\"\n", "\"\"\""],
        ["'", "'"],
        ["'''", "'''"],
        ["'''\r\n", "'''"],
    ],
    escaping: 3,
    escapes: r#"\\ \" \b \f \n \r \t \u00e9 \U0001F600"#,
    line_ends: &["\n", "\r\n", "\\\n", "\\ \r\n\n  "],
};

pub(crate) const YAML: Holder = Holder {
    name: "a.yaml",
    around: ["K: ", "\nnext: 1\n"],
    kinds: &[
        ["\"", "\""],
        ["'", "'"],
        ["a", ""],
        ["&anchor a", ""],
        ["|\n  a", ""],
        ["|+ # note\n\n  a", ""],
        ["|2-\n   a", ""],
        [">\n  a", ""],
        [">+\r\n  a", ""],
        [">-\n  a", ""],
    ],
    escaping: 1,
    escapes: r#"'' \\ \" \/ \0 \a \e \n \t \N \_ \x41 \u00e9 \U0001F600"#,
    // The npm package departs from the standard on an empty line after an escaped line end.
    line_ends: &["\n  ", "\r\n  ", "\n\n  ", "\n    a", "\\\n  a"],
};

pub(crate) const HOLDERS: [&Holder; 7] = [&PYTHON, &JAVASCRIPT, &GO, &RUST, &JSON, &TOML, &YAML];

impl Holder {
    /// A file whose string may well be invalid, and whether that kind of string can say anything.
    pub(crate) fn generate(&self, rng: &mut Rng) -> (String, bool) {
        let kind = rng.usize(..self.kinds.len());
        let ([open, close], [before, after]) = (self.kinds[kind], self.around);
        let escapes = Vec::from_iter(self.escapes.split(' '));
        let content = String::from_iter((0..rng.usize(..6)).map(|_| {
            let pieces = match rng.u8(..10) {
                0 => self.line_ends,
                1..=4 => &escapes,
                _ => TEXT,
            };
            pieces[rng.usize(..pieces.len())]
        }));
        (format!("{before}{open}{content}{close}{after}"), kind < self.escaping)
    }

    pub(crate) fn read(&self, file: &str) -> Option<Arc<Source>> {
        let path = memory::path(self.name);
        let decoded = if Format::of(&path).is_some() {
            let file = Source::new(&path, file);
            data::parse(&file).ok()?.get("K")?.decode(&file)?
        } else {
            let snapshot = memory::workspace([(self.name, file)]).snapshot();
            program::constants(&snapshot, &path).remove("K")?
        };
        Some(Source::decoded(TemplateId::inside(&path, "K"), decoded))
    }
}

/// One to three edits that do not overlap.
pub(crate) fn edits(rng: &mut Rng, text: &str) -> Vec<Edit> {
    let count = 2 * rng.usize(1..=3);
    let mut places =
        Vec::from_iter((0..count).map(|_| text.floor_char_boundary(rng.usize(..=text.len()))));
    places.sort_unstable();
    let edit = |&[start, end]: &[usize; 2]| Edit {
        span: Span::new(start, if rng.bool() { start } else { end }),
        text: (0..rng.usize(..3)).map(|_| TYPED[rng.usize(..TYPED.len())]).collect(),
    };
    let mut edits = Vec::from_iter(places.as_chunks().0.iter().map(edit));
    edits.dedup_by_key(|it| it.span.start);
    edits
}

/// The text of `file` after the `edits` of its `template`, if they can be spelled.
pub(crate) fn spelled(file: &str, template: &Source, edits: &[Edit]) -> Option<String> {
    let spelled = template.map()?.spell(template.text(), edits)?;
    let edits = Vec::from_iter(spelled.into_iter().map(|(_, edit)| edit));
    Some(Source::new(template.path(), file).edited(&edits))
}
