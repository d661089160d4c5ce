; Where several patterns match a node, the last one wins.

(comment) @comment
[(open) (close)] @punctuation.special
["(" ")"] @punctuation.bracket
"," @punctuation.delimiter
["|" ":=" "="] @operator
(string) @string
(number) @number
(fields) @property
(variable) @variable
(dot) @variable.builtin

(identifier) @function.call

((identifier) @keyword
  (#any-of? @keyword
    "if" "else" "end" "range" "with" "break" "continue" "define" "block" "template"))

((identifier) @boolean
  (#any-of? @boolean "true" "false"))

((identifier) @constant.builtin
  (#eq? @constant.builtin "nil"))
