(function_call
  name: (identifier) @_callee
  arguments: (arguments . (string) @name . (function_definition))
  (#eq? @_callee "describe")) @class

(function_declaration name: (_) @name) @function
(assignment_statement (variable_list . (_) @name) (expression_list . (function_definition))) @function
(function_call
  name: (identifier) @_callee
  arguments: (arguments . (string) @name . (function_definition))
  (#any-of? @_callee "it" "test")) @function

; A name bound to require() is an import.
(chunk
  (variable_declaration (assignment_statement (variable_list . (_) @name))) @variable
  (#not-match? @variable "^[^=]*=\\s*require\\b"))
(chunk (assignment_statement (variable_list . (_) @name)) @variable (#not-match? @variable "^[^=]*=\\s*require\\b"))

(field name: (identifier) @name value: (function_definition)) @function

(chunk [(variable_declaration) (assignment_statement)] @import (#match? @import "^[^=]*=\\s*require\\b"))
(chunk (function_call name: (identifier) @_callee) @import (#eq? @_callee "require"))

(comment) @comment
(string) @string
