/**
 * Handlebars as a flat list of tags, each a flat list of tokens.
 *
 * Every text has a tree with no ERROR node. Whoever reads the tree pairs the blocks and judges
 * the tokens, so a half-typed tag cannot disturb its neighbours.
 */

// Only the Rust crate allows spaces inside an opener, but the tag's kind is clear either way.
const opener = (sigil) => new RegExp(`\\{\\{([ \\t]*~)?${sigil.replaceAll(" ", "[ \\t]*")}`);

const tag = ($, open) => seq(alias(open, $.open), $._rest);

// One to `count` items. A reparse reuses such a group whole, but builds a repetition anew.
const upTo = (count, item) => (count == 1 ? item : seq(item, optional(upTo(count - 1, item))));

export default grammar({
  name: "prompt_handlebars",

  externals: ($) => [
    $.text,
    $.comment,
    $.raw_text,
    $.raw_close,
    $.else,
    $.path,
    $.string,
    $.object,
    // Zero-width. The end of a tag whose closing braces are missing.
    $.unclosed,
    // Zero-width. The first line break of a tag whose closing braces are on a later line.
    $._continued,
  ],

  // What JavaScript calls white space.
  extras: () => [/[\t-\r \u00a0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000\ufeff]/],

  inline: ($) => [$._tag, $._rest, $._token, $._end],

  rules: {
    template: ($) => seq(optional($.text), repeat($._group)),
    _group: ($) => prec.right(upTo(16, $._item)),
    _item: ($) => seq($._tag, optional($.text)),

    _tag: ($) =>
      choice(
        $.comment,
        $.output,
        $.triple_output,
        $.ampersand_output,
        $.block_open,
        $.inverse,
        $.else_tag,
        $.block_close,
        $.partial,
        $.partial_open,
        $.decorator,
        $.decorator_open,
        seq($.raw_open, $.raw_text, optional($.raw_close)),
      ),

    output: ($) => tag($, $._braces),
    triple_output: ($) => tag($, /\{\{~?\{/),
    ampersand_output: ($) => tag($, opener(" &")),
    block_open: ($) => tag($, opener(" #")),
    inverse: ($) => tag($, opener(" \\^")),
    else_tag: ($) => seq(alias($._braces, $.open), optional($._continued), $.else, $._rest),
    block_close: ($) => tag($, opener(" \\/")),
    partial: ($) => tag($, opener(" >")),
    partial_open: ($) => tag($, opener(" # >")),
    decorator: ($) => tag($, opener(" \\*")),
    decorator_open: ($) => tag($, opener(" # \\*")),
    raw_open: ($) => tag($, "{{{{"),

    // Most tags have one or two tokens. Spelling those out saves the nodes of a repetition.
    _rest: ($) =>
      seq(
        optional(seq($._token, optional(seq($._token, repeat($._token))))),
        optional(seq($._continued, repeat($._token))),
        $._end,
      ),

    _token: ($) => choice($.path, $.string, $.object, "(", ")", "=", "|", $.stray),
    _end: ($) => choice($.close, $.unclosed),

    _braces: () => opener(""),
    close: () => token(choice("}}", "~}}", "}}}", "}~}}", "}}}}")),
    stray: () => /[!"#%&'*+,;<>\[\\\]^`{}~]/,
  },
});
