(class_declaration name: (_) @name) @class
(interface_declaration name: (_) @name) @class
(enum_declaration name: (_) @name) @class
(record_declaration name: (_) @name) @class
(annotation_type_declaration name: (_) @name) @class

(field_declaration declarator: (variable_declarator name: (_) @name value: (lambda_expression))) @function
(field_declaration type: (_) . declarator: (variable_declarator name: (_) @name)) @variable
(constant_declaration type: (_) . declarator: (variable_declarator name: (_) @name)) @variable

(method_declaration name: (_) @name) @function
(constructor_declaration name: (_) @name) @function
(compact_constructor_declaration name: (_) @name) @function
(annotation_type_element_declaration name: (_) @name) @function

(import_declaration) @import

[(line_comment) (block_comment)] @comment
(string_literal) @string
