// The tokens of Handlebars that need to look ahead.
//
// The scanner has no state. To stay linear, a token either takes all that it has read, or reads
// ahead in a way that only a bounded number of other tokens can repeat.

#include "tree_sitter/parser.h"

enum Token {
  TEXT,
  COMMENT,
  RAW_TEXT,
  RAW_CLOSE,
  ELSE,
  PATH,
  STRING,
  OBJECT,
  UNCLOSED,
  CONTINUED,
};

// How many `{{` inside literals the search for a tag's end passes before it gives up.
enum { MAX_QUOTED_OPENERS = 16 };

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

static bool is_space(int32_t c) {
  if (c < 0x80) return c == ' ' || (c >= '\t' && c <= '\r');
  return c == 0xA0 || c == 0x1680 || (c >= 0x2000 && c <= 0x200A) || c == 0x2028 || c == 0x2029 ||
         c == 0x202F || c == 0x205F || c == 0x3000 || c == 0xFEFF;
}

static bool is_ascii_word(int32_t c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_';
}

static bool at_name(TSLexer *lexer) {
  int32_t c = lexer->lookahead;
  if (c > ' ' && c < 0x7F) return is_ascii_word(c) || c == '$' || c == '-' || c == ':' || c == '?';
  return !is_space(c) && !at_end(lexer);
}

// After `{{!`. A long comment with no end stops at the first `}}`, as in the Rust crate.
static bool scan_comment(TSLexer *lexer) {
  bool is_long = eat(lexer, '-') && eat(lexer, '-');
  bool has_short_end = false, has_later_comment = false;
  unsigned dashes = is_long ? 2 : 0;
  while (!at_end(lexer)) {
    if (eat(lexer, '-')) {
      dashes++;
      continue;
    }
    bool has_tilde = eat(lexer, '~');
    if (eat(lexer, '}')) {
      if (eat(lexer, '}')) {
        if (!is_long || dashes >= 2) return emit_here(lexer, COMMENT);
        if (!has_short_end) lexer->mark_end(lexer);
        has_short_end = true;
      }
    } else if (eat(lexer, '!')) {
      dashes = 0;
      while (eat(lexer, '-')) dashes++;
      has_later_comment |= dashes >= 2;
      continue;
    } else if (!has_tilde) {
      advance(lexer);
    }
    dashes = 0;
  }
  return has_short_end && !has_later_comment ? emit(lexer, COMMENT) : emit_here(lexer, COMMENT);
}

// Text runs to the first `{{` that does not follow exactly one backslash.
static bool scan_text_or_comment(TSLexer *lexer) {
  bool is_empty = true;
  for (; !at_end(lexer); is_empty = false) {
    if (lexer->lookahead == '{') {
      lexer->mark_end(lexer);
      advance(lexer);
      if (!eat(lexer, '{')) continue;
      if (!is_empty) return emit(lexer, TEXT);
      eat(lexer, '~');
      return eat(lexer, '!') && scan_comment(lexer);
    }
    if (!eat(lexer, '\\')) {
      advance(lexer);
    } else if (eat(lexer, '{')) {
      eat(lexer, '{');
    } else {
      while (eat(lexer, '\\')) {}
    }
  }
  return !is_empty && emit_here(lexer, TEXT);
}

// After `{{{{`.
static bool eat_raw_close(TSLexer *lexer) {
  if (!eat(lexer, '/') || !at_name(lexer)) return false;
  while (at_name(lexer)) advance(lexer);
  return eat(lexer, '}') && eat(lexer, '}') && eat(lexer, '}') && eat(lexer, '}');
}

static bool eat_raw_braces(TSLexer *lexer) {
  return eat(lexer, '{') && eat(lexer, '{') && eat(lexer, '{') && eat(lexer, '{');
}

// Raw blocks nest, and only the outermost one is a tag.
static bool scan_raw_text(TSLexer *lexer) {
  unsigned depth = 0;
  while (!at_end(lexer)) {
    if (lexer->lookahead != '{') {
      advance(lexer);
      continue;
    }
    lexer->mark_end(lexer);
    if (!eat_raw_braces(lexer)) continue;
    if (lexer->lookahead != '/') {
      depth++;
    } else if (eat_raw_close(lexer) && depth-- == 0) {
      return emit(lexer, RAW_TEXT);
    }
  }
  return emit_here(lexer, RAW_TEXT);
}

enum Literal { CLOSED, CLOSED_EARLIER, OPEN };

// Reads a string or a `[segment]`, and marks its end if it has one. A backslash escapes the
// closing character, unless no other follows in the whole file.
static enum Literal scan_literal(TSLexer *lexer) {
  int32_t opening = lexer->lookahead, closing = opening == '[' ? ']' : opening, previous = 0;
  bool has_escaped_end = false, has_later_opening = false;
  advance(lexer);
  while (!at_end(lexer)) {
    int32_t c = lexer->lookahead;
    advance(lexer);
    if (c == closing) {
      lexer->mark_end(lexer);
      if (previous != '\\') return CLOSED;
      has_escaped_end = true;
    }
    has_later_opening |= c == opening;
    previous = c;
  }
  if (has_escaped_end) return CLOSED_EARLIER;
  if (!has_later_opening) return OPEN;
  // Each later `[` would read the rest of the file again.
  lexer->mark_end(lexer);
  return CLOSED;
}

// A path takes numbers and keywords too, and the apostrophe of prose such as `{{name it's`.
static bool scan_path(TSLexer *lexer, bool follows_name) {
  bool is_empty = !follows_name;
  for (;; is_empty = false) {
    int32_t c = lexer->lookahead;
    bool is_name = at_name(lexer);
    if (is_name || c == '.' || c == '/' || c == '@' || (c == '\'' && follows_name)) {
      advance(lexer);
    } else if (c == '[') {
      lexer->mark_end(lexer);
      enum Literal segment = scan_literal(lexer);
      if (segment == OPEN && is_empty) return false;
      if (segment != CLOSED) return emit(lexer, PATH);
    } else {
      return !is_empty && emit_here(lexer, PATH);
    }
    follows_name = is_name;
  }
}

static bool scan_else_or_path(TSLexer *lexer) {
  bool is_else = eat(lexer, 'e') && eat(lexer, 'l') && eat(lexer, 's') && eat(lexer, 'e');
  if (is_else && !is_ascii_word(lexer->lookahead)) return emit_here(lexer, ELSE);
  return scan_path(lexer, true);
}

// After `{`. The Rust crate takes JSON objects as arguments, and these may hold `}}`.
static bool scan_object(TSLexer *lexer) {
  while (eat(lexer, ' ')) {}
  if (lexer->lookahead != '"' && lexer->lookahead != '\'' && lexer->lookahead != '}') return false;
  bool is_quoted = false;
  for (unsigned depth = 1; depth > 0 && !at_end(lexer);) {
    int32_t c = lexer->lookahead;
    lexer->mark_end(lexer);
    advance(lexer);
    if (c == '{' && lexer->lookahead == '{') return emit(lexer, OBJECT);
    if (c == '\\' && !at_end(lexer)) advance(lexer);
    if (c == '"') is_quoted = !is_quoted;
    if (c == '{' && !is_quoted) depth++;
    if (c == '}' && !is_quoted) depth--;
  }
  return emit_here(lexer, OBJECT);
}

// Whether `}}` may come before the next `{{`, outside of literals. It never says no for a valid tag.
static bool may_close_later(TSLexer *lexer) {
  int32_t closing = 0, previous = 0;
  unsigned quoted_openers = 0;
  bool follows_name = false, has_escaped_end = false;
  while (!at_end(lexer)) {
    int32_t c = lexer->lookahead;
    bool is_opener = c == '{' && previous == '{';
    if (closing) {
      if (is_opener && ++quoted_openers > MAX_QUOTED_OPENERS) return true;
      if (c == closing && previous == '\\') has_escaped_end = true;
      if (c == closing && previous != '\\') closing = 0;
    } else if (is_opener) {
      return false;
    } else if (c == '}' && previous == '}') {
      return true;
    } else if (c == '[') {
      closing = ']';
    } else if (c == '"' || (c == '\'' && !follows_name)) {
      closing = c;
    }
    follows_name = at_name(lexer);
    previous = c;
    advance(lexer);
  }
  return closing && has_escaped_end;
}

// An unfinished tag is cut at the next `{{`, at the end of the file, or at the end of its line.
static bool scan_in_tag(TSLexer *lexer, const bool *valid) {
  lexer->mark_end(lexer);
  while (is_space(lexer->lookahead)) {
    if (lexer->lookahead == '\n' && valid[CONTINUED]) {
      return emit(lexer, may_close_later(lexer) ? CONTINUED : UNCLOSED);
    }
    lexer->advance(lexer, true);
  }
  if (at_end(lexer)) return emit(lexer, UNCLOSED);
  if (eat(lexer, '{')) return lexer->lookahead == '{' ? emit(lexer, UNCLOSED) : scan_object(lexer);
  if (lexer->lookahead == '"' || lexer->lookahead == '\'') {
    return scan_literal(lexer) != OPEN && emit(lexer, STRING);
  }
  if (valid[ELSE] && lexer->lookahead == 'e') return scan_else_or_path(lexer);
  return scan_path(lexer, false);
}

bool tree_sitter_prompt_handlebars_external_scanner_scan(void *payload, TSLexer *lexer,
                                                         const bool *valid) {
  if (valid[UNCLOSED]) return scan_in_tag(lexer, valid);
  if (valid[RAW_TEXT]) return scan_raw_text(lexer);
  if (valid[RAW_CLOSE]) {
    return eat_raw_braces(lexer) && eat_raw_close(lexer) && emit_here(lexer, RAW_CLOSE);
  }
  return scan_text_or_comment(lexer);
}

void *tree_sitter_prompt_handlebars_external_scanner_create(void) { return NULL; }

void tree_sitter_prompt_handlebars_external_scanner_destroy(void *payload) {}

unsigned tree_sitter_prompt_handlebars_external_scanner_serialize(void *payload, char *buffer) {
  return 0;
}

void tree_sitter_prompt_handlebars_external_scanner_deserialize(void *payload, const char *buffer,
                                                                unsigned length) {}
