; `_` stands for `call`, which is much slower to compile when named.
(_
  target: (identifier) @_callee
  (arguments . (_) @name)
  (do_block)
  (#any-of? @_callee "defmodule" "defprotocol" "describe")) @class
(_
  target: (identifier) @_callee
  (arguments . (alias) @name (keywords (pair value: (_) @name))?)
  (#eq? @_callee "defimpl")) @extension

(_
  target: (identifier) @_callee
  (arguments
    .
    [
      (identifier) @name
      (_ target: (identifier) @name)
      (binary_operator left: [(identifier) @name (_ target: (identifier) @name)] operator: "when")
    ])
  (#any-of? @_callee "def" "defp" "defmacro" "defmacrop" "defguard" "defguardp" "defdelegate")) @function
(_ target: (identifier) @_callee (arguments . (string) @name) (#eq? @_callee "test")) @function

((_ target: (identifier) @_callee) @import (#any-of? @_callee "alias" "import" "use" "require"))

(comment) @comment
(unary_operator
  operator: "@"
  operand: (_ target: (identifier) @_attribute)
  (#any-of? @_attribute "doc" "moduledoc" "typedoc")) @docstring
[(string) (charlist) (sigil)] @string
