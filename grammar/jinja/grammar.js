/**
 * Jinja as a flat list of tags, each a flat list of tokens.
 *
 * Every text has a tree with no ERROR node. The scanner reads ahead from each opener. A tag that
 * it sees close is split into tokens. Any other is cut short, so it cannot disturb its neighbours.
 */

const NAME = "[\\p{XID_Start}_]\\p{XID_Continue}*";

// Most tags have few tokens. Spelling those out saves the nodes of a repetition.
const tokens = ($) => optional(seq($._token, optional(seq($._token, repeat($._token)))));

// One to `count` items. A reparse reuses such a group whole, but builds a repetition anew.
const upTo = (count, item) => (count == 1 ? item : seq(item, optional(upTo(count - 1, item))));

export default grammar({
  name: "prompt_jinja",

  externals: ($) => [
    $.text,
    $.comment,
    $._output_open,
    $._statement_open,
    $._cut_open,
    // Up to the end of the line, the next opener, or past a closer. It may be empty.
    $._cut_rest,
    // The generated lexer cannot match a NUL, which a string may hold.
    $.string,
    $.raw_open,
    $.raw_text,
    $.raw_close,
    // Zero-width. The end of a file in a raw block.
    $._raw_cut,
  ],

  extras: () => [/[ \t\r\n]/],

  inline: ($) => [$._tag, $._token],

  rules: {
    template: ($) => seq(optional($.text), repeat($._group)),
    _group: ($) => prec.right(upTo(16, $._item)),
    _item: ($) => seq($._tag, optional($.text)),

    _tag: ($) =>
      choice(
        ...[$.comment, $.output, $.statement, $.unclosed],
        seq($.raw_open, optional($.raw_text), choice($.raw_close, $._raw_cut)),
      ),

    output: ($) => seq(alias($._output_open, $.open), tokens($), alias(/-?\}\}/, $.close)),
    statement: ($) => seq(alias($._statement_open, $.open), tokens($), alias(/[-+]?%\}/, $.close)),
    unclosed: ($) => seq(alias($._cut_open, $.open), $._cut_rest),

    _token: ($) => choice($.path, $.number, $.string, $.punctuation, "|", $._braces),

    // Inside braces, `}}` does not close the tag.
    _braces: ($) => seq("{", repeat($._token), "}"),

    // A name and its fields. Keywords too.
    path: () => new RustRegex(`${NAME}(\\.${NAME})*`),
    number: () => /[0-9][0-9A-Za-z_]*(\.[0-9][0-9A-Za-z_]*)?/,
    // Operators, brackets, and any character that Jinja does not know.
    punctuation: () => token(prec(-1, /[=!<>]=|[^ \t\r\n{}"']/)),
  },
});
