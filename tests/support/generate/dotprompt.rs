//! Random Dotprompt files: front matter in many states, and a body with the host's helpers.

use fastrand::Rng;

use super::{KEYS, handlebars, pick};

const SETTINGS: &[&str] = &[
    "model: vendor/small",
    "model: other",
    "# a comment",
    "",
    "config:\n  temperature: 0.5\n  stop: [a, \"b\"]",
    "config: {topK: 1,\n  topP: 2}",
    "description: {{a}}",
    "description: \"{{#if\"",
    "description: |\n  two {{\n  lines",
    "name: first: second",
    "name: 'open",
    "name: !unknown x",
    "version: &v 1\nvariant: *v",
    "my.tool.level: 3",
    "tools: [one, two]",
    "tools: [\n  one,\n  two\n]",
    "tools: one",
    "use:\n\t- tab",
    "use:\n- a\n- b",
    "  indented: too far",
    "just words",
];

const FIELDS: &[&str] = &[
    "a: string",
    "a?: any, whatever (it is)",
    "b?: boolean",
    "b:",
    "n: integer, a count",
    "s(enum): [x, y]",
    "s?(enum, a choice): [x, null]",
    "xs(array): number",
    "xs?(array, some, words):\n      a: string",
    "o(object):\n      n?: \"null\"",
    "o:\n      (*): any",
    "(*): string",
];

const ODD_FIELDS: &[&str] = &[
    "type: string",
    "type: object",
    "properties:\n      a: {type: string}",
    "c: str",
    "c: strng, words",
    "c: 5",
    "c: [x, y]",
    "c(string): words",
    "c(array)?: string",
    "c?(enum): 1",
    "c(: string",
];

const TAGS: &[&str] = &[
    "{{role \"system\"}}",
    "{{role \"user\"}}\n",
    "\n{{role \"model\"}} ",
    "{{role \"System\"}}",
    "{{role V}}",
    "{{role}}",
    "{{history}}",
    "{{section \"output\"}}",
    "{{section V}}",
    "{{media url=V}}",
    "{{media url=V contentType=V}}",
    "{{json V}}",
    "{{json V indent=V}}",
    "{{#ifEquals V V}}same {{V}}{{else}}other{{/ifEquals}}",
    "\n{{#unlessEquals V V}}\n{{V}}\n{{/unlessEquals}}\n",
    "{{@metadata.prompt.model}}{{@auth.uid}}",
    "{{json @metadata.prompt.config}}{{json @metadata.prompt.ext}}",
    "{{json @metadata.prompt.output.schema.required}}",
    "<<<dotprompt:history",
    "<<<dotprompt:media:url>>>",
    "<<<dotprompt:section",
    ">>>",
    "words",
    " ",
    "\n",
    "\u{a0}",
];

const FAULTY_TAGS: &[&str] = &[
    "{{media V}}",
    "{{json}}",
    "{{json V V}}",
    "{{ifEquals V V}}",
    "{{#ifEquals V}}x{{/ifEquals}}",
    "{{#if false}}{{gt V 1}}{{/if}}",
    "{{#if (nothing)}}x{{/if}}",
];

pub(crate) fn file(rng: &mut Rng, partials: &[&str]) -> String {
    let text = front_matter(rng) + &body(rng, partials);
    if rng.u8(..6) == 0 { text.replace('\n', "\r\n") } else { text }
}

pub(crate) fn body(rng: &mut Rng, partials: &[&str]) -> String {
    let piece = |rng: &mut Rng| match rng.u8(..60) {
        0 => tag(rng, FAULTY_TAGS),
        1..=5 => handlebars::template(rng, partials, &[]),
        _ => tag(rng, TAGS),
    };
    (0..rng.u8(..8)).map(|_| piece(rng)).collect()
}

fn tag(rng: &mut Rng, tags: &[&str]) -> String {
    let mut tag = pick(rng, tags).to_owned();
    while tag.contains('V') {
        let literals = ["1", "2", "\"a\"", "\"\"", "null", "this", "o.a"];
        let value = if rng.bool() { pick(rng, KEYS) } else { pick(rng, &literals) };
        tag = tag.replacen('V', value, 1);
    }
    tag
}

fn front_matter(rng: &mut Rng) -> String {
    if rng.u8(..6) == 0 {
        return String::new();
    }
    let mut lines = Vec::from_iter((0..rng.u8(..3)).map(|_| pick(rng, SETTINGS).to_owned()));
    for key in ["input", "output"] {
        if rng.bool() {
            lines.push(format!("{key}:\n  schema:"));
            for _ in 0..rng.u8(..4) {
                let fields = if rng.u8(..10) == 0 { ODD_FIELDS } else { FIELDS };
                lines.push(format!("    {}", pick(rng, fields)));
            }
        }
    }
    let mut fence = |odd: &[&'static str]| if rng.u8(..5) == 0 { pick(rng, odd) } else { "---\n" };
    let open = fence(&["--- \n", "---\n\n", "\u{feff}---\n", "\n---\n", "# c\n---\n", "----\n"]);
    let close = fence(&["---  \n", "---\n\n  ", "--\n", "---", " ---\n", "---\nx\n---\n"]);
    [open, &String::from_iter(lines.iter().flat_map(|line| [line, "\n"])), close].concat()
}
