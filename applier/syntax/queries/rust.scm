(impl_item trait: (_) @name type: (_) @name) @extension
(impl_item !trait type: (_) @name) @extension
(mod_item name: (_) @name body: (_)) @extension

(struct_item name: (_) @name) @class
(enum_item name: (_) @name) @class
(union_item name: (_) @name) @class
(trait_item name: (_) @name) @class
(type_item name: (_) @name) @class

(function_item name: (_) @name) @function
(function_signature_item name: (_) @name) @function
(macro_definition name: (_) @name) @function

(source_file [(const_item name: (_) @name) (static_item name: (_) @name)] @variable)
(declaration_list [(const_item name: (_) @name) (static_item name: (_) @name)] @variable)
(struct_item body: (field_declaration_list (field_declaration name: (_) @name) @variable))

[(use_declaration) (extern_crate_declaration)] @import

[(line_comment) (block_comment)] @comment
[(string_literal) (raw_string_literal)] @string
