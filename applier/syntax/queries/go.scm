(type_spec name: (_) @name) @class
(type_alias name: (_) @name) @class

(function_declaration name: (_) @name) @function
(method_declaration name: (_) @name) @function
(type_spec type: (interface_type (method_elem name: (_) @name) @function))
(source_file (var_declaration (var_spec . (identifier) @name value: (expression_list . (func_literal))) @function))

; The blank name, as in `var _ Reader = file{}`, defines nothing.
(source_file (const_declaration (const_spec . (identifier) @name) @variable) (#not-eq? @name "_"))
(source_file (var_declaration (var_spec . (identifier) @name) @variable) (#not-eq? @name "_"))
(source_file (var_declaration (var_spec_list (var_spec . (identifier) @name) @variable)) (#not-eq? @name "_"))
(type_spec type: (struct_type (field_declaration_list (field_declaration . (field_identifier) @name) @variable)))

(import_declaration) @import

(comment) @comment
(raw_string_literal) @string
