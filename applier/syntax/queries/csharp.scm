(namespace_declaration name: (_) @name) @extension
(class_declaration (modifier "partial") name: (_) @name) @extension
(struct_declaration (modifier "partial") name: (_) @name) @extension
(interface_declaration (modifier "partial") name: (_) @name) @extension
(record_declaration (modifier "partial") name: (_) @name) @extension

(class_declaration name: (_) @name) @class
(struct_declaration name: (_) @name) @class
(interface_declaration name: (_) @name) @class
(record_declaration name: (_) @name) @class
(enum_declaration name: (_) @name) @class
(delegate_declaration name: (_) @name) @class

(method_declaration name: (_) @name) @function
(local_function_statement name: (_) @name) @function
(constructor_declaration name: (_) @name) @function
(destructor_declaration "~" @name name: (_) @name) @function
(operator_declaration "operator" @name operator: _ @name) @function
(conversion_operator_declaration "operator" @name type: (_) @name) @function
(indexer_declaration "this" @name) @function
(property_declaration name: (_) @name value: (arrow_expression_clause)) @function
(property_declaration name: (_) @name accessors: (accessor_list (accessor_declaration body: (_)))) @function

(property_declaration name: (_) @name) @variable
(field_declaration (variable_declaration (variable_declarator name: (_) @name))) @variable
(event_field_declaration (variable_declaration (variable_declarator name: (_) @name))) @variable

(using_directive) @import

(comment) @comment
[(verbatim_string_literal) (raw_string_literal) (interpolated_string_expression)] @string
