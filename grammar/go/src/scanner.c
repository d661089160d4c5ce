// The tokens of Go templates that need to look ahead.
//
// The scanner has no state. To stay linear, a token either takes all that it has read, or reads
// ahead in a way that only a bounded number of other tokens can repeat.

#include "tree_sitter/parser.h"

enum Token { TEXT, COMMENT, OPEN, STRING, STRAY, UNCLOSED, CONTINUED };

// How many `{{` inside strings the search for an action's end passes before it gives up.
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

static inline bool is_space(int32_t c) { return c == ' ' || c == '\t' || c == '\r' || c == '\n'; }

static inline bool is_quote(int32_t c) { return c == '"' || c == '\'' || c == '`'; }

// After `/*`. It takes closing braces that are spaced wrongly too.
static bool scan_comment(TSLexer *lexer) {
  while (!at_end(lexer)) {
    if (!eat(lexer, '*')) {
      advance(lexer);
    } else if (eat(lexer, '/')) {
      break;
    }
  }
  lexer->mark_end(lexer);
  while (is_space(lexer->lookahead) || lexer->lookahead == '-') advance(lexer);
  return eat(lexer, '}') && eat(lexer, '}') ? emit_here(lexer, COMMENT) : emit(lexer, COMMENT);
}

// After `{{!`. A comment of Handlebars is one mistake, whatever it holds.
static bool scan_foreign_comment(TSLexer *lexer) {
  unsigned needed = eat(lexer, '-') && eat(lexer, '-') ? 2 : 0, dashes = 0;
  while (!at_end(lexer)) {
    int32_t c = lexer->lookahead;
    advance(lexer);
    if (c == '}' && dashes >= needed && eat(lexer, '}')) break;
    dashes = c == '-' ? dashes + 1 : 0;
  }
  return emit_here(lexer, COMMENT);
}

// After `{{`. A dash is a trim marker only before a space.
static bool scan_opener(TSLexer *lexer) {
  lexer->mark_end(lexer);
  if (eat(lexer, '!')) {
    bool is_negation = lexer->lookahead == '.' || lexer->lookahead == '$';
    return is_negation ? emit(lexer, OPEN) : scan_foreign_comment(lexer);
  }
  if (eat(lexer, '-') && is_space(lexer->lookahead)) lexer->mark_end(lexer);
  while (is_space(lexer->lookahead)) advance(lexer);
  return eat(lexer, '/') && eat(lexer, '*') ? scan_comment(lexer) : emit(lexer, OPEN);
}

static bool scan_text_or_opener(TSLexer *lexer) {
  bool is_empty = true;
  for (; !at_end(lexer); is_empty = false) {
    bool is_brace = lexer->lookahead == '{';
    if (is_brace) lexer->mark_end(lexer);
    advance(lexer);
    if (is_brace && eat(lexer, '{')) return is_empty ? scan_opener(lexer) : emit(lexer, TEXT);
  }
  return !is_empty && emit_here(lexer, TEXT);
}

// A string with no closing quote stops at its first `}}` or line break.
static bool scan_string(TSLexer *lexer) {
  int32_t quote = lexer->lookahead;
  bool is_raw = quote == '`', is_cut = false, is_escaped = false;
  advance(lexer);
  while (!at_end(lexer) && (is_raw || lexer->lookahead != '\n')) {
    int32_t c = lexer->lookahead;
    bool is_line_end = c == '\r' || c == '\n';
    if (!is_cut && (c == '}' || is_line_end)) lexer->mark_end(lexer);
    advance(lexer);
    if (c == quote && !is_escaped) return emit_here(lexer, STRING);
    is_cut |= is_line_end || (c == '}' && lexer->lookahead == '}');
    is_escaped = c == '\\' && !is_escaped && !is_raw;
  }
  return is_cut ? emit(lexer, STRING) : emit_here(lexer, STRING);
}

// Whether `}}` may come before the next `{{`, outside of strings. It never says no for a valid action.
static bool may_close_later(TSLexer *lexer) {
  int32_t quote = 0;
  unsigned quoted_openers = 0;
  bool is_escaped = false;
  while (!at_end(lexer)) {
    int32_t c = lexer->lookahead;
    advance(lexer);
    bool is_doubled = lexer->lookahead == c;
    if (!quote) {
      if (is_doubled && (c == '{' || c == '}')) return c == '}';
      if (is_quote(c)) quote = c;
    } else if (c == '\n' && quote != '`') {
      return false;
    } else if (c == quote && !is_escaped) {
      quote = 0;
    } else if (c == '{' && is_doubled && ++quoted_openers > MAX_QUOTED_OPENERS) {
      return true;
    }
    is_escaped = c == '\\' && !is_escaped && quote && quote != '`';
  }
  return false;
}

// An unfinished action is cut at the next `{{`, at the end of the file, or at the end of its line.
static bool scan_in_action(TSLexer *lexer, const bool *valid) {
  lexer->mark_end(lexer);
  while (is_space(lexer->lookahead)) {
    if (lexer->lookahead == '\n' && valid[CONTINUED]) {
      return emit(lexer, may_close_later(lexer) ? CONTINUED : UNCLOSED);
    }
    lexer->advance(lexer, true);
  }
  if (at_end(lexer)) return emit(lexer, UNCLOSED);
  if (is_quote(lexer->lookahead)) return scan_string(lexer);
  // The generated lexer cannot match a NUL.
  if (eat(lexer, 0)) return emit_here(lexer, STRAY);
  return eat(lexer, '{') && lexer->lookahead == '{' && emit(lexer, UNCLOSED);
}

bool tree_sitter_prompt_go_external_scanner_scan(void *payload, TSLexer *lexer, const bool *valid) {
  return valid[UNCLOSED] ? scan_in_action(lexer, valid) : scan_text_or_opener(lexer);
}

void *tree_sitter_prompt_go_external_scanner_create(void) { return NULL; }

void tree_sitter_prompt_go_external_scanner_destroy(void *payload) {}

unsigned tree_sitter_prompt_go_external_scanner_serialize(void *payload, char *buffer) { return 0; }

void tree_sitter_prompt_go_external_scanner_deserialize(void *payload, const char *buffer,
                                                        unsigned length) {}
