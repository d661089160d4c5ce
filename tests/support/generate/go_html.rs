//! Prose with tags, attributes, comments and stray `<`, for Go's `html/template`.

use fastrand::Rng;
use serde_json::{Value, json};

use super::go::word;
use super::pick;

const PROSE: &[&str] = &[
    "Answer briefly. ",
    "\n",
    "\r\n",
    " ",
    "a < b",
    "<|im_start|>",
    "<?xml ?>",
    "<3",
    "</ ",
    "<",
    "<<",
    "> ",
    "&amp; & ",
    "don't ",
    "\"so\" ",
    "<!DOCTYPE html>",
    "<!doctype",
    "<![CDATA[",
    "é日本 ",
    "Vec<String>",
    "<your answer>",
    "<br/>",
    "<a-b:c>",
    "<é>",
    "--> ",
    "https://x.y/z ",
    "1 + 1",
    "{{/* note */}}",
];
const SLIPS: &[&str] = &[
    "if a<b then",
    "<!--",
    "<user's name>",
    "<script>",
    "<style>",
    "<title>",
    "<a href=\"",
    "<a b=",
    "\"",
    "'",
    ">",
    "=",
    "<a =>",
    "<a b=c=d>",
    "</title>",
    "</script>",
    "</style >",
    "<meta ",
    "</>",
    "\\",
    "{{.s | html | len}}",
];
const CODE: &[&str] = &[
    "a",
    " ",
    "\n",
    "1.",
    "{{$.t}}",
    "x++",
    "return ",
    "(",
    ")",
    "{",
    "}",
    "/",
    "/ 2",
    "/[/]/",
    "// note\n",
    "/* a */",
    "/*\n*/",
    "/*",
    "<!-- a\n",
    "--> a\n",
    "#!a\n",
    "'a'",
    "\"</script>\"",
    "'\\''",
    "`a${b}`",
    "`${ {a} }`",
    "url(a//b)",
    "url( 'a' )",
    "a < b",
    "it's",
    "http://a\n",
    "é",
];
const VALUE_TEXTS: &[&str] = &["a", "/p/", "?q=", "#", "&amp;", "&#39;", "é", "0;url=", ";", ","];
const ATTRIBUTES: &str = "name title lang id href src data-url xlink:href xmlns:a srcset srclang srcdoc Action security content type";
const VALUES: &[&str] = &[
    "",
    "word",
    "Title",
    "onload",
    "value",
    "a < b && c > \"d\" + 'e'",
    "https://x.y/a b?c=d&e=%41%zz",
    "javascript:go()",
    "a/b:c",
    "a.png 2x, b.png 100w",
    "x=`y`\t\n",
    "\0\u{fdd0}\u{fffd}",
    "é日本😀",
];
const PIPELINES: &[&str] = &[
    ".s",
    ".s",
    ".s",
    "$.t",
    "$.t",
    "$.n",
    "$.xs",
    "$.none",
    "$.null",
    "$.o",
    "1e6",
    "\"<\\xff\"",
    "$.t | html",
    "html $.t $.none",
    "$.none | html",
    "$.t | urlquery",
    "urlquery $.t",
    "printf \"%q\" $.t",
    "$v := 1",
];

pub(crate) fn data(rng: &mut Rng) -> Value {
    let mut text = || pick(rng, VALUES);
    let (s, t, items) = (text(), text(), [json!({ "s": text() }), json!({ "s": text() })]);
    json!({ "s": s, "t": t, "n": -1, "xs": items[..rng.usize(..3)], "null": null, "o": { "s": "<" }, "yes": rng.bool() })
}

pub(crate) fn template(rng: &mut Rng) -> String {
    let mut writer = Writer { rng, depth: 0, is_in_loop: false, can_call: false };
    let part = writer.several(Writer::prose);
    writer.can_call = true;
    let body = writer.several(Writer::prose) + &writer.several(Writer::prose);
    let failure = if writer.rng.u8(..10) == 0 { "{{.s.x}}" } else { "" };
    format!("{body}{failure}{{{{define \"part\"}}}}{part}{{{{end}}}}")
}

struct Writer<'w> {
    rng: &'w mut Rng,
    depth: usize,
    is_in_loop: bool,
    can_call: bool,
}

impl Writer<'_> {
    /// A few pieces, some of them inside blocks.
    fn several(&mut self, piece: fn(&mut Self) -> String) -> String {
        self.depth += 1;
        let count = if self.depth > 4 { 0 } else { self.rng.usize(1..4) };
        let pieces = (0..count).map(|_| match self.rng.u8(..40) {
            0..3 => ["{{if $.yes}}", &self.several(piece), "{{end}}"].concat(),
            3 => {
                ["{{with $.o}}", &self.several(piece), "{{else}}", &self.several(piece), "{{end}}"]
                    .concat()
            }
            4 | 5 => {
                let was_in_loop = std::mem::replace(&mut self.is_in_loop, true);
                let body = self.several(piece);
                self.is_in_loop = was_in_loop;
                ["{{range $.xs}}", &body, "{{end}}"].concat()
            }
            6..9 if self.is_in_loop => {
                pick(self.rng, &["{{break}}", "{{continue}}", "{{if $.yes}}{{break}}{{end}}"])
                    .to_owned()
            }
            _ => piece(self),
        });
        let text = pieces.collect();
        self.depth -= 1;
        text
    }

    fn prose(&mut self) -> String {
        match self.rng.u8(..40) {
            0..8 => self.action(),
            8..14 => {
                let name = word(self.rng, "task a example meta TITLE textarea");
                let (attributes, body) = (self.several(Self::attribute), self.several(Self::prose));
                format!("<{name}{attributes}>{body}</{name}>")
            }
            14 | 15 => format!("<!--{}-->", self.several(Self::prose)),
            16 | 17 => {
                let name = word(self.rng, "script style");
                let kind = pick(self.rng, &["", "", "", " type=\"module\"", " type='text/plain'"]);
                format!(
                    "<{name}{kind}>{}</{name}>",
                    self.several(|it| pick(it.rng, CODE).to_owned())
                )
            }
            18 => pick(self.rng, SLIPS).to_owned(),
            19 | 20 if self.can_call => "{{template \"part\" $}}".to_owned(),
            _ => pick(self.rng, PROSE).to_owned(),
        }
    }

    fn attribute(&mut self) -> String {
        let (name, quote) = (word(self.rng, ATTRIBUTES), pick(self.rng, &["\"", "\"", "'"]));
        match self.rng.u8(..10) {
            0 => format!(" {name} "),
            1 => format!(" {} ", self.action()),
            2 => format!(" {name}={} ", self.action()),
            3 => " only=\"it's\" style='a // b' ".to_owned(),
            _ => format!(" {name} = {quote}{}{quote}", self.several(Self::value)),
        }
    }

    fn value(&mut self) -> String {
        if self.rng.bool() { self.action() } else { pick(self.rng, VALUE_TEXTS).to_owned() }
    }

    fn action(&mut self) -> String {
        ["{{", pick(self.rng, PIPELINES), "}}"].concat()
    }
}
