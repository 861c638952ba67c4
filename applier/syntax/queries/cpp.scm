(namespace_definition name: (_) @name) @extension

(class_specifier name: (_) @name body: (_)) @class
; The grammar reads `class EXPORT Name {` as a function.
(function_definition type: [(class_specifier) (struct_specifier)] declarator: (identifier) @name) @class
(alias_declaration name: (_) @name) @class
(struct_specifier name: (_) @name body: (_)) @class
(union_specifier name: (_) @name body: (_)) @class
(enum_specifier name: (_) @name body: (_)) @class
(type_definition
  declarator: [
    (type_identifier) @name
    (pointer_declarator declarator: (type_identifier) @name)
    (function_declarator declarator: (parenthesized_declarator (pointer_declarator declarator: (_) @name)))
  ]) @class

(function_definition declarator: (function_declarator declarator: (_) @name)) @function
(function_definition declarator: (_ (function_declarator declarator: (_) @name))) @function
(function_definition declarator: (pointer_declarator (_ (function_declarator declarator: (_) @name)))) @function
(function_definition declarator: (operator_cast "operator" @name type: (_) @name)) @function
(field_declaration declarator: (function_declarator declarator: (_) @name) default_value: (_)) @function
(preproc_function_def name: (_) @name) @function

(preproc_def name: (_) @name) @variable
(translation_unit
  (declaration
    declarator: [
      (identifier) @name
      (pointer_declarator declarator: (identifier) @name)
      (array_declarator declarator: (identifier) @name)
      (init_declarator
        declarator: [
          (identifier) @name
          (_ declarator: (identifier) @name)
          (_ declarator: (_ declarator: (identifier) @name))
        ])
    ]) @variable)
(declaration_list
  (declaration
    declarator: [
      (identifier) @name
      (pointer_declarator declarator: (identifier) @name)
      (array_declarator declarator: (identifier) @name)
      (init_declarator
        declarator: [
          (identifier) @name
          (_ declarator: (identifier) @name)
          (_ declarator: (_ declarator: (identifier) @name))
        ])
    ]) @variable)
(field_declaration
  declarator: [
    (field_identifier) @name
    (pointer_declarator declarator: (field_identifier) @name)
    (array_declarator declarator: (field_identifier) @name)
    (reference_declarator (field_identifier) @name)
  ]) @variable

(preproc_include) @import
(using_declaration) @import

(comment) @comment
[(string_literal) (raw_string_literal)] @string
