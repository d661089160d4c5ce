; Where several patterns match a node, the last one wins.

(comment) @comment
(raw_text) @markup.raw
[(open) (close)] @punctuation.special
["(" ")"] @punctuation.bracket
"|" @punctuation.delimiter
"=" @operator
[(string) (object)] @string
[(else) (raw_close)] @keyword

(path) @variable

((path) @variable.builtin
  (#match? @variable.builtin "^([@]|this$)"))

((path) @number
  (#match? @number "^-?[0-9]+([.][0-9]+)?$"))

((path) @boolean
  (#any-of? @boolean "true" "false"))

((path) @constant.builtin
  (#any-of? @constant.builtin "null" "undefined"))

; A name with arguments is a helper.
(output (open) . (path) @function.call . [(path) (string) "("])
(triple_output (open) . (path) @function.call . [(path) (string) "("])
(_ "(" . (path) @function.call)

(block_open (open) . (path) @keyword)
(block_close (open) . (path) @keyword)
(inverse (open) . (path) @keyword)
(raw_open (open) . (path) @keyword)
(decorator (open) . (path) @keyword)
(decorator_open (open) . (path) @keyword)
(else_tag (else) . (path) @keyword)

(partial (open) . (path) @module)
(partial_open (open) . (path) @module)

(_ (path) @property . "=")

(_ (path) @keyword . "|"
  (#eq? @keyword "as"))
