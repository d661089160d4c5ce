- id: prompt-lsp
  name: prompt-lsp
  description: Check LLM prompt templates.
  language: rust
  entry: prompt-lsp --check
  # A change to a schema, a partial or the program's types can break a template that did not change.
  pass_filenames: false
  always_run: true
