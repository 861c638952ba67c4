; `_` stands for `call`, which is much slower to compile when named.
(module name: (_) @name) @extension
(singleton_class "<<" @name value: (_) @name) @extension

(class name: (_) @name) @class
(_
  method: (identifier) @_callee
  arguments: (argument_list . (_) @name)
  block: (_)
  (#any-of? @_callee "describe" "context")) @class

(method name: (_) @name) @function
(singleton_method name: (_) @name) @function
(_
  method: (identifier) @_callee
  arguments: (argument_list . (string) @name)
  block: (_)
  (#any-of? @_callee "it" "test" "specify")) @function

; Ruby allows no constant to be assigned inside a method.
(assignment left: (constant) @name) @variable
(program (assignment left: [(identifier) (global_variable)] @name) @variable)

((_ . method: (identifier) @_callee) @import (#any-of? @_callee "require" "require_relative"))

(comment) @comment
[(string) (heredoc_body) (subshell) (regex) (string_array) (symbol_array)] @string
