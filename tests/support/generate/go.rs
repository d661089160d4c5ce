//! Random Go templates that use the whole language.

use fastrand::Rng;
use serde_json::{Value, json};

use super::{number, pick, string};

// Lists of choices are written with a space between them.
const NUMBERS: &str = "0 1 2 3 -1 +2 -0 0x1F 0o17 017 0b101 1_0 'a' '\\n' 'é' 1.0 1.50 .5 -2.5 1e3 1e6 \
    1e21 2.5e-7 0x1p-2 -0.0 0.000099999 999999.5 2i 1+2i 0i";
const STRINGS: &str = r#""" "a" "s" "word" "é日本😀" "a\tb\n" "\x41\101\xff" "\u00a0\u2028\U000e0001" "<'&=\">" "}}" "\x00\x7f" "e\u0301+~" `a\n"b"` `` "\ufeff" "`""#;
const PATHS: &str =
    ". .a .b .n .s .xs .o .f .t .o.a .o.s .o.xs .none .none.deeper $ $.a $.n $.s $.xs $.o $.f";
const TEXTS: &[&str] =
    &["", "a", " ", " b ", "\n", "\r\n\t", "{ }", "}}", "é\u{a0}", "- ", "\u{c}"];

/// An object to render with. Its ints are small, so that any `range` ends.
pub(crate) fn data(rng: &mut Rng) -> Value {
    let mut root = object(rng);
    root["o"] = object(rng);
    root
}

fn object(rng: &mut Rng) -> Value {
    let scale = 10f64.powi(rng.i32(-7..9));
    let float = if rng.bool() {
        json!(number(rng).as_f64())
    } else {
        json!(f64::from(rng.i16(..)) / 8.0 * scale)
    };
    let items: Vec<Value> = (0..rng.u8(..5)).map(|_| any(rng)).collect();
    json!({"s": string(rng), "n": rng.i8(-1..4), "f": float, "t": rng.bool(), "xs": items, "b": any(rng), "a": any(rng)})
}

fn any(rng: &mut Rng) -> Value {
    let others =
        json!([null, true, 0, 1, 2, 0.5, 1.0, [], [1, null], {}, {"s": "x", "a": null, "B": [2]}]);
    if rng.u8(..4) == 0 { string(rng) } else { pick(rng, others.as_array().unwrap()) }
}

/// A template with valid syntax, which may call `functions` with one argument.
pub(crate) fn template(rng: &mut Rng, functions: &[&str]) -> String {
    let mut generator =
        Generator { rng, functions, variables: Vec::new(), defined: 0, in_range: false };
    let mut text = String::new();
    while generator.rng.u8(..4) == 0 {
        let body = generator.nodes(1);
        generator.variables.clear();
        text += &format!("{{{{define \"t{}\"}}}}{body}{{{{end}}}}", generator.defined);
        generator.defined += 1;
    }
    text + &generator.nodes(2)
}

/// `template` after a random slip. It may still be valid.
pub(crate) fn damage(rng: &mut Rng, template: &str) -> String {
    let pieces = "{{ }} { } - ( ) | . $ , := = : \" ' ` \\ /* */ 0 e _ x nil else end if \n \t \u{a0} \0 é % \
        {{else}} {{end}} {{break}} {{if\t1}} {{else\tif\t1}} {{else\twith\t1}} {{define\t\"t0\"}} {{/**/}}";
    super::damage(rng, template, &pieces.split(' ').chain([" "]).collect::<Vec<_>>())
}

/// One of the choices that spaces separate.
pub(super) fn word(rng: &mut Rng, choices: &str) -> String {
    pick(rng, &choices.split(' ').collect::<Vec<_>>()).to_owned()
}

struct Generator<'g> {
    rng: &'g mut Rng,
    functions: &'g [&'g str],
    variables: Vec<String>,
    defined: usize,
    in_range: bool,
}

impl Generator<'_> {
    fn nodes(&mut self, depth: usize) -> String {
        (0..self.rng.u8(1..4))
            .map(|_| pick(self.rng, TEXTS).to_owned() + &self.node(depth))
            .collect()
    }

    fn node(&mut self, depth: usize) -> String {
        let inside = match self.rng.u8(..16) {
            0..4 if depth > 0 => return self.control(depth - 1),
            4 => return word(self.rng, "{{/*a*/}} {{-\t/*}}\n*/\t-}}"),
            5 => {
                let value = self.pipeline(1);
                self.declaration(1) + &value
            }
            6 if self.in_range => word(self.rng, "break continue"),
            7 | 8 if self.defined > 0 => {
                let argument =
                    if self.rng.u8(..5) == 0 { String::new() } else { word(self.rng, "$ $ . $.o") };
                format!("template \"t{}\" {argument}", self.rng.usize(..self.defined))
            }
            9 if self.rng.u8(..4) == 0 => {
                return format!(
                    "{{{{block \"b{}\" $}}}}{}{{{{end}}}}",
                    self.rng.u8(..8),
                    word(self.rng, "{{.s}} \n")
                );
            }
            10..13 => self.printf(),
            _ => self.pipeline(2),
        };
        self.tag(&inside)
    }

    fn tag(&mut self, inside: &str) -> String {
        let open = pick(self.rng, &["{{", "{{", "{{ ", "{{- ", "{{-\n"]);
        [open, inside, pick(self.rng, &["}}", "}}", " }}", " -}}", "\r\n}}"])].concat()
    }

    fn declaration(&mut self, count: usize) -> String {
        let names: Vec<String> = (0..count).map(|_| word(self.rng, "$x $y $é $1")).collect();
        let assigns = names.iter().all(|name| self.variables.contains(name)) && self.rng.bool();
        self.variables.extend(names.clone());
        names.join(", ") + if assigns { " = " } else { " := " }
    }

    fn control(&mut self, depth: usize) -> String {
        let (outer, was_in_range) = (self.variables.len(), self.in_range);
        let keyword = word(self.rng, "if with range");
        let is_range = keyword == "range";
        let value = match is_range && self.rng.u8(..10) > 0 {
            true => word(self.rng, "$.xs $.xs $.xs $.o $.o.xs $.n 2 $.none (slice\t$.xs)"),
            false => self.pipeline(1),
        };
        let count = self.rng.usize(..if is_range { 3 } else { 2 });
        let declaration = if count > 0 { self.declaration(count) } else { String::new() };
        let mut text = self.tag(&format!("{keyword} {declaration}{value}"));
        self.in_range |= is_range;
        text += &self.nodes(depth);
        self.in_range = was_in_range;
        if !is_range && self.rng.u8(..4) == 0 {
            let condition = self.pipeline(1);
            text += &(self.tag(&format!("else {keyword} {condition}")) + &self.nodes(0));
        }
        if self.rng.u8(..3) == 0 {
            text += &(self.tag("else") + &self.nodes(0));
        }
        self.variables.truncate(outer);
        text + &self.tag("end")
    }

    fn pipeline(&mut self, depth: usize) -> String {
        let mut text = self.command(depth);
        while self.rng.u8(..6) == 0 {
            let stages = [
                "print",
                "html",
                "js",
                "urlquery",
                "not",
                "and 1",
                "or 0",
                "printf \"%q\"",
                "print | len",
            ];
            text += pick(self.rng, &[" | ", "|"]);
            text += pick(self.rng, &[&stages, self.functions].concat());
        }
        text
    }

    fn command(&mut self, depth: usize) -> String {
        let (name, count) = match self.rng.u8(..40) {
            0..16 => return self.operand(depth),
            16..24 => (word(self.rng, "and or print println html js urlquery"), self.rng.u8(1..4)),
            24..26 => ("not".to_owned(), 1),
            26..30 => {
                let kind = pick(
                    self.rng,
                    &[
                        "$.n 0 1 'a' (len\t$.xs) (index\t\"a\"\t0)",
                        "$.s $.o.s \"a\" ``",
                        "$.f 0.5 1e3",
                    ],
                );
                return [
                    word(self.rng, "eq ne lt le gt ge"),
                    word(self.rng, kind),
                    word(self.rng, kind),
                ]
                .join(" ");
            }
            30..33 => {
                let mut text = word(self.rng, "index slice")
                    + " "
                    + &word(self.rng, "$.xs $.s \"é日本\" (slice\t$.xs\t0\t1)");
                for _ in 0..pick(self.rng, &[0, 1, 1, 1, 2, 2, 3]) {
                    text += &format!(" {}", word(self.rng, "0 0 0 1 1 2 $.n ($.n)"));
                }
                return text;
            }
            33..36 => {
                return format!(
                    "index $ {}",
                    word(self.rng, r#""s" "none" "o"`a` "o" $.s"#).replace("\"`", "\" `")
                );
            }
            36 | 37 => return format!("len {}", word(self.rng, "$.xs $.s $.o $")),
            38 => (word(self.rng, "eq ne"), 2),
            _ => (
                word(self.rng, "eq lt ge len index slice call printf not and .a $ 1 nil"),
                self.rng.u8(..4),
            ),
        };
        (0..count).fold(name, |text, _| text + " " + &self.argument(depth))
    }

    fn printf(&mut self) -> String {
        let (mut format, mut arguments) = (String::new(), String::new());
        for _ in 0..self.rng.u8(1..4) {
            format += "%";
            while self.rng.u8(..3) == 0 {
                format.push(pick(self.rng, &['#', '0', '+', '-', ' ']));
            }
            for choices in ["1 7 12 * [1] [2]* [9] [x] [", ". .0 .1 .2 .3 .9 .20 .* .[1]*"] {
                if self.rng.u8(..3) == 0 {
                    let size = word(self.rng, choices);
                    if size.ends_with('*') {
                        arguments += &format!(" {}", word(self.rng, "3 -6 0 $.n $.s"));
                    }
                    format += &size;
                }
            }
            let (verbs, value) = match self.rng.u8(..5) {
                0 => (
                    "d b o O x X c q U v",
                    word(
                        self.rng,
                        "$.n 0 -255 233 128512 55296 9223372036854775807 (index\t\"a\"\t0)",
                    ),
                ),
                1 => (
                    "e E f F g G x X b v",
                    word(self.rng, "$.f $.f $.o.f 0.0 2.5 1e6 5e-324 1.5-2i"),
                ),
                2 => ("s q x X v", word(self.rng, STRINGS)),
                _ => ("v v v T s d q t f x w z % é [1]v ", self.argument(1)),
            };
            format += &(word(self.rng, verbs) + pick(self.rng, &["", "|"]));
            for _ in 0..pick(self.rng, &[0, 1, 1, 1, 1, 1, 1, 1, 1, 2]) {
                arguments += &format!(" {value}");
            }
        }
        format!("printf \"{format}\"{arguments}")
    }

    fn argument(&mut self, depth: usize) -> String {
        if self.rng.u8(..20) == 0 { "nil".to_owned() } else { self.operand(depth) }
    }

    fn operand(&mut self, depth: usize) -> String {
        match self.rng.u8(..24) {
            0..4 if depth > 0 => format!("({})", self.pipeline(depth - 1)),
            4..8 if !self.variables.is_empty() => pick(self.rng, &self.variables),
            8..11 => word(self.rng, NUMBERS),
            11..14 => word(self.rng, STRINGS),
            14 => word(self.rng, "true false ($.o).s ($.a).s $.a.s (index\t$\t\"o\").xs print"),
            _ => word(self.rng, PATHS),
        }
    }
}
