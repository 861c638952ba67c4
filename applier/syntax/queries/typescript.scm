(internal_module name: (_) @name) @extension
(module name: (_) @name) @extension

(class_declaration name: (_) @name) @class
(abstract_class_declaration name: (_) @name) @class
(interface_declaration name: (_) @name) @class
(enum_declaration name: (_) @name) @class
(type_alias_declaration name: (_) @name) @class
(call_expression
  function: (_) @_callee
  arguments: (arguments . [(string) (template_string)] @name [(arrow_function) (function_expression)])
  (#any-of? @_callee "describe" "describe.only" "describe.skip" "test.describe" "context" "suite")) @class

(function_declaration name: (_) @name) @function
(generator_function_declaration name: (_) @name) @function
(function_signature name: (_) @name) @function
(variable_declarator
  name: (identifier) @name
  value: [(arrow_function) (function_expression) (generator_function)]) @function
(assignment_expression left: (_) @name right: [(arrow_function) (function_expression)]) @function
(call_expression
  function: (_) @_callee
  arguments: (arguments . [(string) (template_string)] @name [(arrow_function) (function_expression)])
  (#any-of? @_callee "it" "it.only" "it.skip" "test" "test.only" "test.skip")) @function
; A route is named by its verb and its path.
(call_expression
  function: (member_expression property: (_) @name @_verb)
  arguments: (arguments . (string) @name [(arrow_function) (function_expression)])
  (#any-of? @_verb "get" "post" "put" "patch" "delete")) @function

; A name bound to require() is an import.
(program
  (_ (variable_declarator name: (identifier) @name) @variable)
  (#not-match? @variable "^[\\w$]+\\s*=\\s*require\\("))
(export_statement declaration: (_ (variable_declarator name: (identifier) @name) @variable))

(method_definition name: (_) @name) @function
(method_signature name: (_) @name) @function
(abstract_method_signature name: (_) @name) @function
(public_field_definition name: (_) @name value: [(arrow_function) (function_expression)]) @function
(public_field_definition name: (_) @name) @variable
(interface_body (property_signature name: (_) @name) @variable)
(pair key: (_) @name value: [(arrow_function) (function_expression)]) @function

(import_statement) @import
(export_statement source: (string)) @import
(program
  [(lexical_declaration) (variable_declaration) (expression_statement)] @import
  (#match? @import "^((const|let|var)\\s[^=]*=\\s*)?require\\("))

(comment) @comment
[(string) (template_string) (template_literal_type)] @string
