//! What the other dialects have in place of the [tables](super::tables) of Jinja2.
//!
//! Each lists the names that it shares with Jinja2, and then rows of its own, which take precedence.

use super::builtins::Gives::*;
use super::tables::Row;

pub(super) type Variant = (&'static str, &'static [Row]);

/// Stands for all the names of Jinja2's table.
pub(super) const ALL: &str = "*";

#[rustfmt::skip]
pub(super) const TRANSFORMERS_FILTERS: Variant = (ALL, &[
    ("tojson(ensure_ascii?, indent?, separators?, sort_keys?)", Text, "The value as JSON, with its keys in their own order. It escapes no HTML."),
]);

#[rustfmt::skip]
pub(super) const TRANSFORMERS_GLOBALS: Variant = (ALL, &[
    ("raise_exception(message)", Any, "Refuses the conversation with this message."),
    ("strftime_now(format)", Text, "The present date and time, in a format such as `%d %b %Y`."),
]);

#[rustfmt::skip]
pub(super) const MINIJINJA_FILTERS: Variant = (
    "abs attr batch capitalize count d default dictsort e escape first float format groupby indent int items \
     last length list lower map max min pprint reject rejectattr replace reverse round safe select selectattr \
     slice string sum title trim upper urlencode", &[
    ("bool()", Boolean, "Whether the value is true."),
    ("chain(*others)", Any, "Its items and then those of the others. Maps are merged."),
    ("join(separator?)", Text, "The items as one text, with `separator` between them."),
    ("lines()", Texts, "The lines of the text."),
    ("sort(**)", Items, "The items in rising order. It takes `attribute`, `reverse` and `case_sensitive`."),
    ("split(separator?, most?)", Texts, "The pieces between each `separator`, or else the words."),
    ("tojson(indent?)", Text, "The value as JSON. The crate needs its feature `json` for this."),
    ("unique(**)", Items, "The items without repeats."),
    ("zip(*others)", Any, "Its items, each in a list with those of the others at the same place."),
]);

#[rustfmt::skip]
pub(super) const MINIJINJA_TESTS: Variant = (
    "!= < <= == > >= boolean defined divisibleby eq equalto escaped even false filter float ge greaterthan gt \
     in integer iterable le lessthan lower lt mapping ne none number odd sameas sequence string test true \
     undefined upper", &[
    ("endingwith(suffix)", Boolean, "Whether the text ends with `suffix`."),
    ("int()", Boolean, "Whether it is a whole number."),
    ("safe()", Boolean, "Whether it is marked as needing no escapes."),
    ("startingwith(prefix)", Boolean, "Whether the text starts with `prefix`."),
]);

#[rustfmt::skip]
pub(super) const MINIJINJA_GLOBALS: Variant = ("dict namespace range", &[
    ("debug(*values)", Text, "The values, or else the whole state of the engine, for a developer to read."),
]);

#[rustfmt::skip]
pub(super) const NUNJUCKS_FILTERS: Variant = (
    "abs batch capitalize center d default dictsort e escape first float forceescape int last length lower \
     random reject replace reverse round safe select slice string title upper urlencode urlize wordcount", &[
    ("dump(spaces?)", Text, "The value as `JSON.stringify` writes it."),
    ("groupby(attribute)", Any, "An object with the list of items for each value of the field."),
    ("indent(width?, first?)", Text, "Indents every line but the first, unless told."),
    ("join(separator?, attribute?)", Text, "The items as one text, with `separator` between them."),
    ("list()", Any, "The characters of a text, or a `key` and a `value` for each entry of an object."),
    ("nl2br()", Text, "Puts `<br />` before each line break."),
    ("rejectattr(attribute)", Items, "The items whose field is false. It takes no test."),
    ("selectattr(attribute)", Items, "The items whose field is true. It takes no test."),
    ("sort(reverse?, case_sensitive?, attribute?)", Items, "The items in rising order."),
    ("striptags(preserve_linebreaks?)", Text, "The text without HTML tags, and with single spaces."),
    ("sum(attribute?, start?)", Any, "Adds up the items, or one field of each."),
    ("trim()", Text, "The text without white space at its ends."),
    ("truncate(length?, killwords?, end?)", Text, "Cuts a long text after a word, and adds `...`."),
]);

#[rustfmt::skip]
pub(super) const NUNJUCKS_TESTS: Variant = (
    "callable defined divisibleby eq equalto escaped even ge greaterthan gt iterable le lessthan lower lt \
     mapping ne none number odd sameas string undefined upper", &[
    ("falsy()", Boolean, "Whether JavaScript takes it for false."),
    ("null()", Boolean, "Whether it is `null`."),
    ("truthy()", Boolean, "Whether JavaScript takes it for true, as it does an empty array."),
]);

pub(super) const NUNJUCKS_GLOBALS: Variant = ("cycler joiner range", &[]);
