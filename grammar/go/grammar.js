/**
 * Go's text/template as a flat list of actions, each a flat list of tokens.
 *
 * Every text has a tree with no ERROR node. Whoever reads the tree pairs the blocks and judges
 * the tokens, so a half-typed action cannot disturb its neighbours.
 */

const LETTER = "[\\p{L}\\p{Nd}_]";
const NAME = `[${LETTER}--[0-9]]${LETTER}*`;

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
    // One repetition for a text and its tag makes half as many hidden nodes as one for each.
    template: ($) =>
      seq(repeat(seq(optional($.text), choice($.comment, $.action))), optional($.text)),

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
