(class_declaration name: (_) @name) @class
(object_declaration name: (_) @name) @class
(companion_object "companion" @name) @class
(type_alias type: (_) @name) @class

(function_declaration (user_type) @_owner name: (_) @name) @function
(function_declaration name: (_) @name) @function
(secondary_constructor "constructor" @name) @function
(property_declaration (variable_declaration (identifier) @name) (getter)) @function

(source_file (property_declaration (variable_declaration (identifier) @name)) @variable)
(class_body (property_declaration (variable_declaration (identifier) @name)) @variable)
(enum_class_body (property_declaration (variable_declaration (identifier) @name)) @variable)

(import) @import

[(line_comment) (block_comment)] @comment
(multiline_string_literal) @string
