/**
 * Go's text/template as a flat list of actions, each a flat list of tokens.
 *
 * Every text has a tree with no ERROR node. Whoever reads the tree pairs the blocks and judges
 * the tokens, so a half-typed action cannot disturb its neighbours.
 */

const LETTER = "[\\p{L}\\p{Nd}_]";
const NAME = `[${LETTER}--[0-9]]${LETTER}*`;

// One to `count` items. A reparse reuses such a group whole, but builds a repetition anew.
const upTo = (count, item) => (count == 1 ? item : seq(item, optional(upTo(count - 1, item))));

export default grammar({
  name: "prompt_go",

  externals: ($) => [
    $.text,
    $.comment,
    $.open,
    // In any of the three kinds of quotes. The closing one may be missing.
    $.string,
    $.stray,
    // Zero-width. The end of an action whose closing braces are missing.
    $.unclosed,
    // Zero-width. The first line break of an action whose closing braces are on a later line.
    $._continued,
  ],

  extras: () => [/[ \t\r\n]/],

  inline: ($) => [$._token],

  rules: {
    template: ($) => seq(optional($.text), repeat($._group)),
    _group: ($) => prec.right(upTo(16, $._item)),
    _item: ($) => seq(choice($.comment, $.action), optional($.text)),

    // Most actions have one or two tokens. Spelling those out saves the nodes of a repetition.
    action: ($) =>
      seq(
        $.open,
        optional(seq($._token, optional(seq($._token, repeat($._token))))),
        optional(seq($._continued, repeat($._token))),
        choice($.close, $.unclosed),
      ),

    _token: ($) =>
      choice(
        ...[$.fields, $.dot, $.variable, $.identifier, $.number, $.string, $.stray],
        ...["(", ")", "|", ",", ":=", "="],
      ),

    close: () => /-?\}\}/,
    fields: () => new RustRegex(`(\\.${NAME})+`),
    dot: () => ".",
    variable: () => new RustRegex(`\\$${LETTER}*`),
    // Keywords too.
    identifier: () => new RustRegex(NAME),
    number: () => /[+-]?\.?[0-9][0-9A-Za-z_.+-]*/,
    // An escaped quote opens no string, or each of many would read to the end of the line.
    stray: () => /[=!<>]=|&&|\|\||\\["'\\]|[^ \t\r\n]/,
  },
});
