(package_clause name: (_) @name body: (_)) @extension

(class_definition name: (_) @name) @class
(trait_definition name: (_) @name) @class
(object_definition name: (_) @name) @class
(package_object name: (_) @name) @class
(enum_definition name: (_) @name) @class
(type_definition name: (_) @name) @class

(function_definition name: (_) @name) @function
(function_declaration name: (_) @name) @function
(call_expression
  function: (call_expression function: (identifier) @_callee arguments: (arguments . (string) @name))
  (#any-of? @_callee "it" "test")) @function

(compilation_unit (_ pattern: (identifier) @name) @variable)
(template_body (_ pattern: (identifier) @name) @variable)
(val_declaration name: (_) @name) @variable
(given_definition name: (_) @name) @variable

(import_declaration) @import

[(comment) (block_comment)] @comment
[(string) (interpolated_string)] @string
