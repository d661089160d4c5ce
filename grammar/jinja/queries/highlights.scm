; Where several patterns match a node, the last one wins.

(comment) @comment
[(open) (close)] @punctuation.special
[(raw_open) (raw_close)] @keyword
(string) @string
(number) @number
["|" (punctuation)] @operator
["{" "}"] @punctuation.bracket

((punctuation) @punctuation.bracket
  (#any-of? @punctuation.bracket "(" ")" "[" "]"))

((punctuation) @punctuation.delimiter
  (#any-of? @punctuation.delimiter "," ":" "."))

(path) @variable
(_ "|" . (path) @function.call)
(statement (open) . (path) @keyword)

((path) @keyword
  (#any-of? @keyword
    "and" "or" "not" "in" "is" "if" "else" "as" "import" "with" "without" "recursive"))

((path) @boolean
  (#any-of? @boolean "true" "false" "True" "False"))

((path) @constant.builtin
  (#any-of? @constant.builtin "none" "None"))
