(class_declaration "extension" name: (_) @name) @extension

(class_declaration name: (type_identifier) @name) @class
(protocol_declaration name: (_) @name) @class
(typealias_declaration "typealias" . (type_identifier) @name) @class

(function_declaration "func" . _ @name) @function
(protocol_function_declaration "func" . _ @name) @function
(init_declaration "init" @name) @function
(deinit_declaration "deinit" @name) @function
(subscript_declaration "subscript" @name) @function
(macro_declaration (simple_identifier) @name) @function
; `_` stands for `property_declaration`, which is much slower to compile when named.
(_ name: (pattern) @name computed_value: (_)) @function

(source_file (_ name: (pattern) @name) @variable)
(class_body (_ name: (pattern) @name) @variable)
(enum_class_body (_ name: (pattern) @name) @variable)
(protocol_property_declaration name: (pattern bound_identifier: (_) @name)) @variable

(import_declaration) @import

[(comment) (multiline_comment)] @comment
[(multi_line_string_literal) (raw_string_literal)] @string
