(variable_declaration
  . (identifier) @name
  [(struct_declaration) (enum_declaration) (union_declaration) (opaque_declaration) (error_set_declaration)]) @class

(function_declaration name: (_) @name) @function
(test_declaration [(string) (identifier)] @name) @function

; A name bound to @import() is an import.
(source_file (variable_declaration . (identifier) @name) @variable (#not-match? @variable "^[^=]*=\\s*@import\\("))
(struct_declaration (variable_declaration . (identifier) @name) @variable)
(container_field name: (_) @name type: (_)) @variable

(source_file (variable_declaration) @import (#match? @import "^[^=]*=\\s*@import\\("))

(comment) @comment
(multiline_string) @string
