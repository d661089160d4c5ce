//! Random Handlebars templates that use the whole language.

use fastrand::Rng;

use super::{KEYS, pick};

/// The partial files that templates call.
pub(crate) const PARTIALS: &[&str] = &["first", "second", "dir/third"];
const INLINE_PARTIALS: &[&str] = &["slot", "a", "first"];

/// A template with valid syntax, which may call `partials` and one-argument `helpers`.
pub(crate) fn template(rng: &mut Rng, partials: &[&str], helpers: &[&str]) -> String {
    let is_partial = partials.len() < PARTIALS.len();
    let mut generator =
        Generator { rng, partials, helpers, is_partial, params: Vec::new(), inlines: Vec::new() };
    generator.program(if is_partial { 2 } else { 3 })
}

/// `template` after a random slip. It may still be valid.
pub(crate) fn damage(rng: &mut Rng, template: &str) -> String {
    let pieces = [
        "{{",
        "}}",
        "{{{",
        "}}}",
        "{{{{",
        "}}}}",
        "{",
        "}",
        "~",
        "#",
        "/",
        "^",
        ">",
        "!",
        "--",
        "&",
        "*",
        "@",
        "(",
        ")",
        "[",
        "]",
        "=",
        "|",
        ".",
        "..",
        "\"",
        "'",
        "\\",
        " ",
        "\n",
        "0",
        "-",
        "else",
        "this",
        " as |",
        "\u{a0}",
        "\0",
        "{{else}}",
        "{{^}}",
        "{{/if}}",
        "{{#if a}}",
    ];
    super::damage(rng, template, &pieces)
}

struct Generator<'g> {
    rng: &'g mut Rng,
    partials: &'g [&'g str],
    helpers: &'g [&'g str],
    is_partial: bool,
    /// The block parameters and inline partials in scope.
    params: Vec<&'static str>,
    inlines: Vec<&'static str>,
}

impl Generator<'_> {
    fn one_in(&mut self, chances: u32) -> bool {
        self.rng.u32(..chances) == 0
    }

    fn pick<'c>(&mut self, choices: &[&'c str]) -> &'c str {
        pick(self.rng, choices)
    }

    fn program(&mut self, depth: usize) -> String {
        let inlines = self.inlines.len();
        let program = (0..self.rng.usize(1..depth + 4)).map(|_| self.statement(depth)).collect();
        self.inlines.truncate(inlines);
        program
    }

    fn statement(&mut self, depth: usize) -> String {
        match self.rng.u8(..if depth == 0 { 24 } else { 40 }) {
            0..=7 => self.text(),
            8..=18 => self.mustache(),
            19 => self.comment(),
            20..=22 => self.partial(),
            23 => self.rarity(),
            24..=35 => self.block(depth - 1),
            36 | 37 => self.partial_block(depth - 1),
            _ => self.inline_partial(depth - 1),
        }
    }

    fn text(&mut self) -> String {
        let pieces = [
            "x", "word ", "1", "é😀", " ", "  ", "\t", "\n", "\n", "\n\n", "\r\n", "\r", "\u{a0}",
            "\u{feff}", "\u{85}", "\u{2028}", "<&>", "{ ", " }", "\\ ",
        ];
        (0..self.rng.u8(1..4)).map(|_| self.pick(&pieces)).collect()
    }

    fn tag(&mut self, sigil: &str, content: &str) -> String {
        let [open, close] = [(); 2].map(|()| if self.one_in(10) { "~" } else { "" });
        let [before, after] =
            [(); 2].map(|()| if self.one_in(8) { self.pick(&[" ", "\n", "\t "]) } else { "" });
        let brace = if sigil == "{" { "}" } else { "" };
        ["{{", open, sigil, before, content, after, brace, close, "}}"].concat()
    }

    /// A tag that is often alone on its line.
    fn line(&mut self, sigil: &str, content: &str) -> String {
        let tag = self.tag(sigil, content);
        if self.rng.bool() {
            return tag;
        }
        let before = self.pick(&["", "\n", "\n", "\n  ", "\r\n\t", " "]);
        [before, &tag, self.pick(&["\n", "\n", "\r\n", " \n", " ", "\n  "])].concat()
    }

    fn comment(&mut self) -> String {
        let comment = self.pick(&["", " note ", "-- {{a}} --", "--\n--", "----", "\n"]);
        if comment.starts_with("--") {
            let [open, close] = [(); 2].map(|()| self.pick(&["", "", "~"]));
            ["{{", open, "!", comment, close, "}}", self.pick(&["", "\n"])].concat()
        } else {
            self.line("!", comment)
        }
    }

    fn rarity(&mut self) -> String {
        let rarities = [
            r"\{{a}}",
            r"\\{{a}}",
            r"\{{a}} \{{b}}",
            "{{{{o}}}} {{a}} {{{{/o}}}}",
            "{{{{if a}}}}\n{{{{b}}}}{{/if}}{{{{/b}}}}\n{{{{/if}}}}",
            "{{{{xs}}}}{{{{/xs}}}}",
            "{{n}}{{n}}",
            "{{n}}{{#a}}{{n}}{{/a}}{{n}}{{1}}{{#b}}{{/b}}",
            "{{log a level=0}}",
            "{{nothing key=a}}",
            "{{elsewhere}}",
            "{{#a}}{{#if b}}{{* nothing}}{{/if}}{{/a}}",
            "{{#if a}}{{if b}}{{/if}}",
            "{{#b}}{{#each}}{{/each}}{{/b}}",
            "{{#a}}{{nothing b}}{{/a}}",
            "{{lookup a}}",
        ];
        self.pick(&rarities).to_owned()
    }

    fn mustache(&mut self) -> String {
        let content = match self.rng.u8(..16) {
            0..=2 => self.call(),
            3 => self.literal(),
            _ => self.path(),
        };
        let sigil = self.pick(&["", "", "", "", "", "{", "&"]);
        self.tag(sigil, &content)
    }

    fn call(&mut self) -> String {
        if self.helpers.is_empty() || self.one_in(4) {
            format!("lookup {} {}", self.argument(), self.argument())
        } else {
            format!("{} {}", pick(self.rng, self.helpers), self.argument())
        }
    }

    fn argument(&mut self) -> String {
        match self.rng.u8(..12) {
            0 => format!("({})", self.call()),
            1 | 2 => self.literal(),
            _ => self.path(),
        }
    }

    fn literal(&mut self) -> String {
        let literals = [
            "0",
            "1",
            "-1",
            "1.50",
            "10",
            "true",
            "false",
            "null",
            "undefined",
            r#""a""#,
            "'xs'",
            r#""a b""#,
            r#""""#,
            r#""length""#,
            r#""q\"\n""#,
            r"'it\'s'",
            "\"}}\n\"",
        ];
        self.pick(&literals).to_owned()
    }

    fn path(&mut self) -> String {
        let mut path = match self.rng.u8(..20) {
            0 | 1 => return self.pick(&["this", "this", ".", "..", "../..", "../this"]).to_owned(),
            2 | 3 => {
                let data =
                    ["@index", "@key", "@first", "@last", "@../index", "@../key", "@nothing"];
                return self.pick(&data).to_owned();
            }
            4..=8 if !self.params.is_empty() => pick(self.rng, &self.params).to_owned(),
            9..=13 => {
                let starts = ["../", "../", "../../", "this.", "./", "this/", "@root.", "@root."];
                [self.pick(&starts), self.name()].concat()
            }
            _ => self.name().to_owned(),
        };
        while self.one_in(5) {
            path += self.pick(&[".", ".", ".", "/"]);
            path += self.name();
        }
        path
    }

    fn name(&mut self) -> &'static str {
        let odd = ["length", "length", "[0]", "[1]", "[01]", "[a b]", "[this]", "[a]", "é", "ok?"];
        if self.one_in(7) { self.pick(&odd) } else { self.pick(KEYS) }
    }

    fn hash(&mut self) -> String {
        let mut hash = String::new();
        while self.one_in(3) {
            let (key, equals) = (self.name(), self.pick(&["=", "=", " = "]));
            hash += &format!(" {key}{equals}{}", self.argument());
        }
        hash
    }

    fn block(&mut self, depth: usize) -> String {
        let sigil = if self.one_in(12) { "^" } else { "#" };
        let (name, mut block) = self.branch(sigil, "", depth);
        while sigil == "#" && self.one_in(7) {
            block += &self.branch("", "else ", depth).1;
        }
        if self.one_in(3) {
            block += &if self.one_in(5) { self.line("^", "") } else { self.line("", "else") };
            block += &self.program(depth);
        }
        block + &self.line("/", &name)
    }

    /// The name of a block, and its opening tag with the program that follows.
    fn branch(&mut self, sigil: &str, keyword: &str, depth: usize) -> (String, String) {
        let argument = self.argument();
        let (name, arguments) = match self.rng.u8(..12) {
            0..=2 => ("if".to_owned(), argument + self.pick(&["", "", "", " includeZero=true"])),
            3 => ("unless".to_owned(), argument),
            4 | 5 => ("with".to_owned(), argument),
            6 => ("each".to_owned(), argument),
            7..=9 => ("each".to_owned(), self.pick(&["xs", "@root.xs", "o", "this"]).to_owned()),
            _ => (self.path(), String::new()),
        };
        let outer_params = self.params.len();
        let mut content = format!("{keyword}{name} {arguments}");
        if matches!(&*name, "each" | "with") && self.one_in(3) || name == "if" && self.one_in(40) {
            let params = pick(self.rng, &[&["item"][..], &["item", "i"], &["a", "n"], &["log"]]);
            content += &format!(" as |{}|", params.join(" "));
            self.params.extend(params);
        }
        let branch = self.line(sigil, content.trim_end()) + &self.program(depth);
        self.params.truncate(outer_params);
        (name, branch)
    }

    fn partial(&mut self) -> String {
        if self.is_partial && self.one_in(3) {
            let call = self.partial_call("@partial-block");
            let call = self.line(">", &call);
            return match self.rng.u8(..8) {
                0..=2 => call,
                3 => "{{#> @partial-block}}none{{/@partial-block}}".to_owned(),
                _ => ["{{#if @partial-block}}", &call, "{{/if}}"].concat(),
            };
        }
        let Some(name) = self.partial_name() else { return self.text() };
        let name = match self.rng.u8(..16) {
            0 => format!("\"{name}\""),
            1 => format!("[{name}]"),
            2 if self.one_in(3) => "(lookup @root 's')".to_owned(),
            _ => name,
        };
        let call = self.partial_call(&name);
        self.line(">", &call)
    }

    fn partial_name(&mut self) -> Option<String> {
        let names = [self.partials, &self.inlines, &self.inlines].concat();
        self.rng.choice(names).map(str::to_owned)
    }

    fn partial_call(&mut self, name: &str) -> String {
        let context = if self.one_in(4) { format!(" {}", self.argument()) } else { String::new() };
        [name, &context, &self.hash()].concat()
    }

    fn partial_block(&mut self, depth: usize) -> String {
        let name = self.partial_name().filter(|_| !self.one_in(3));
        let name = name.unwrap_or_else(|| self.pick(&["slot", "nothing"]).to_owned());
        let call = self.partial_call(&name);
        self.line("#>", &call) + &self.program(depth) + &self.line("/", &name)
    }

    fn inline_partial(&mut self, depth: usize) -> String {
        let name = self.pick(INLINE_PARTIALS);
        let open = self.line("#*", &format!("inline \"{name}\""));
        let body = self.program(depth);
        self.inlines.push(name);
        open + &body + &self.line("/", "inline")
    }
}
