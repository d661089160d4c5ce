// The tokens of Jinja that need to look ahead. The scanner has no state.

#include <string.h>

#include "tree_sitter/parser.h"

enum Token {
  TEXT,
  COMMENT,
  OUTPUT_OPEN,
  STATEMENT_OPEN,
  CUT_OPEN,
  CUT_REST,
  STRING,
  RAW_OPEN,
  RAW_TEXT,
  RAW_CLOSE,
  RAW_CUT,
};

// How many braces may be open where a tag holds `{{`.
enum { MAX_DEPTH_AT_OPENER = 4 };

static inline void advance(TSLexer *lexer) { lexer->advance(lexer, false); }

static inline bool at_end(TSLexer *lexer) { return lexer->lookahead == 0 && lexer->eof(lexer); }

static inline bool eat(TSLexer *lexer, int32_t c) {
  if (lexer->lookahead != c) return false;
  advance(lexer);
  return true;
}

static inline bool emit(TSLexer *lexer, enum Token token) {
  lexer->result_symbol = token;
  return true;
}

static inline bool emit_here(TSLexer *lexer, enum Token token) {
  lexer->mark_end(lexer);
  return emit(lexer, token);
}

// Python's white space.
static inline bool is_space(int32_t c) {
  if (c < 0x80) return (c >= '\t' && c <= '\r') || (c >= 0x1c && c <= ' ');
  return c == 0x85 || c == 0xa0 || c == 0x1680 || (c >= 0x2000 && c <= 0x200a) || c == 0x2028 ||
         c == 0x2029 || c == 0x202f || c == 0x205f || c == 0x3000;
}

static inline bool is_letter(int32_t c) { return (c | 0x20) >= 'a' && (c | 0x20) <= 'z'; }

// Whether `{` and then `c` open a tag.
static inline bool opens(int32_t c) { return c == '{' || c == '%' || c == '#'; }

static inline void eat_sign(TSLexer *lexer) {
  if (!eat(lexer, '-')) eat(lexer, '+');
}

// Reads a word and the white space around it.
static bool eat_word(TSLexer *lexer, const char *word) {
  while (is_space(lexer->lookahead)) advance(lexer);
  for (; *word; word++) {
    if (!eat(lexer, *word)) return false;
  }
  while (is_space(lexer->lookahead)) advance(lexer);
  return true;
}

// After the opening quote.
static bool eat_string(TSLexer *lexer, int32_t quote) {
  while (!eat(lexer, quote)) {
    eat(lexer, '\\');
    if (at_end(lexer)) return false;
    advance(lexer);
  }
  return true;
}

// Any word but a keyword that touches a quote shows an apostrophe, or the start of another string.
static bool may_follow_string(TSLexer *lexer) {
  static const char *const KEYWORDS[] = {"and", "as",  "else", "if",        "ignore", "import", "in",
                                         "is",  "not", "or",   "recursive", "with",   "without"};
  if (!is_letter(lexer->lookahead)) return true;
  char word[12] = {0};
  for (size_t i = 0; i + 1 < sizeof word && is_letter(lexer->lookahead); i++) {
    word[i] = (char)lexer->lookahead;
    advance(lexer);
  }
  for (size_t i = 0; i < sizeof KEYWORDS / sizeof *KEYWORDS; i++) {
    if (strcmp(word, KEYWORDS[i]) == 0) return true;
  }
  return false;
}

// Whether the tag ends with `closer` and `}`. It never says no for a valid tag.
//
// Only a few searches pass over any one place, so the parse stays linear. Two that differ in their
// quotes never come to agree, and two that agree differ in their depth, which is bounded.
static bool closes(TSLexer *lexer, int32_t closer) {
  unsigned depth = 0;
  for (;;) {
    int32_t c = lexer->lookahead;
    if (c == 0 || c == '\\') return false;
    advance(lexer);
    int32_t next = lexer->lookahead;
    if (c == '"' || c == '\'') {
      if (!eat_string(lexer, c) || !may_follow_string(lexer)) return false;
    } else if (c == '%' && next == '}') {
      return depth == 0 && closer == '%';
    } else if (c == '}') {
      if (depth-- == 0) return closer == '}' && next == '}';
    } else if (c == '{') {
      if (opens(next) && (next != '{' || depth >= MAX_DEPTH_AT_OPENER)) return false;
      depth++;
    }
  }
}

// After `{#`. With no end, it runs to that of the file.
static bool scan_comment(TSLexer *lexer) {
  while (!at_end(lexer)) {
    if (!eat(lexer, '#')) {
      advance(lexer);
    } else if (eat(lexer, '}')) {
      break;
    }
  }
  return emit_here(lexer, COMMENT);
}

// After the `{` of an opener.
static bool scan_opener(TSLexer *lexer) {
  int32_t kind = lexer->lookahead;
  advance(lexer);
  if (kind == '#') return scan_comment(lexer);
  eat_sign(lexer);
  lexer->mark_end(lexer);
  if (kind == '{') return emit(lexer, closes(lexer, '}') ? OUTPUT_OPEN : CUT_OPEN);
  if (eat_word(lexer, "raw")) {
    eat(lexer, '-');
    if (eat(lexer, '%') && eat(lexer, '}')) return emit_here(lexer, RAW_OPEN);
  }
  return emit(lexer, closes(lexer, '%') ? STATEMENT_OPEN : CUT_OPEN);
}

static bool scan_text_or_opener(TSLexer *lexer) {
  bool is_empty = true;
  for (; !at_end(lexer); is_empty = false) {
    bool is_brace = lexer->lookahead == '{';
    if (is_brace) lexer->mark_end(lexer);
    advance(lexer);
    if (is_brace && opens(lexer->lookahead)) {
      return is_empty ? scan_opener(lexer) : emit(lexer, TEXT);
    }
  }
  return !is_empty && emit_here(lexer, TEXT);
}

static bool scan_string(TSLexer *lexer) {
  while (is_space(lexer->lookahead)) lexer->advance(lexer, true);
  int32_t quote = lexer->lookahead;
  if (!eat(lexer, '"') && !eat(lexer, '\'')) return false;
  return eat_string(lexer, quote) && emit_here(lexer, STRING);
}

static bool scan_cut_rest(TSLexer *lexer) {
  while (!at_end(lexer) && lexer->lookahead != '\n' && lexer->lookahead != '\r') {
    int32_t c = lexer->lookahead;
    if (c == '{') lexer->mark_end(lexer);
    advance(lexer);
    if (c == '{' && opens(lexer->lookahead)) return emit(lexer, CUT_REST);
    if ((c == '}' || c == '%') && eat(lexer, '}')) break;
  }
  return emit_here(lexer, CUT_REST);
}

// After a `{`.
static bool eat_raw_close(TSLexer *lexer) {
  if (!eat(lexer, '%')) return false;
  eat_sign(lexer);
  if (!eat_word(lexer, "endraw")) return false;
  eat_sign(lexer);
  return eat(lexer, '%') && eat(lexer, '}');
}

static bool scan_in_raw(TSLexer *lexer) {
  bool is_empty = true;
  for (; !at_end(lexer); is_empty = false) {
    bool is_brace = lexer->lookahead == '{';
    if (is_brace) lexer->mark_end(lexer);
    advance(lexer);
    if (is_brace && eat_raw_close(lexer)) {
      return is_empty ? emit_here(lexer, RAW_CLOSE) : emit(lexer, RAW_TEXT);
    }
  }
  return emit_here(lexer, is_empty ? RAW_CUT : RAW_TEXT);
}

bool tree_sitter_prompt_jinja_external_scanner_scan(void *payload, TSLexer *lexer,
                                                    const bool *valid) {
  if (valid[STRING]) return scan_string(lexer);
  if (valid[CUT_REST]) return scan_cut_rest(lexer);
  return valid[RAW_CLOSE] ? scan_in_raw(lexer) : scan_text_or_opener(lexer);
}

void *tree_sitter_prompt_jinja_external_scanner_create(void) { return NULL; }

void tree_sitter_prompt_jinja_external_scanner_destroy(void *payload) {}

unsigned tree_sitter_prompt_jinja_external_scanner_serialize(void *payload, char *buffer) {
  return 0;
}

void tree_sitter_prompt_jinja_external_scanner_deserialize(void *payload, const char *buffer,
                                                           unsigned length) {}
