; The texts are one Markdown document, so a list or a code fence may hold tags.
([(text) (raw_text)] @injection.content
  (#set! injection.language "markdown")
  (#set! injection.combined))
