(namespace_definition name: (_) @name body: (_)) @extension

(class_declaration name: (_) @name) @class
(interface_declaration name: (_) @name) @class
(trait_declaration name: (_) @name) @class
(enum_declaration name: (_) @name) @class

(function_definition name: (_) @name) @function
(method_declaration name: (_) @name) @function
(assignment_expression left: (variable_name) @name right: [(anonymous_function) (arrow_function)]) @function
(function_call_expression
  function: (name) @_callee
  arguments: (arguments . (argument [(string) (encapsed_string)] @name) . (argument))
  (#any-of? @_callee "it" "test")) @function

(const_declaration (const_element . (name) @name)) @variable
(property_declaration (property_element name: (_) @name)) @variable
(program (expression_statement (assignment_expression left: (variable_name) @name)) @variable)

(namespace_use_declaration) @import
(expression_statement
  [(require_expression) (require_once_expression) (include_expression) (include_once_expression)]) @import

(comment) @comment
[(string) (encapsed_string) (heredoc) (nowdoc)] @string
