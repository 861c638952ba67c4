(create_table (object_reference) @name) @section
(create_view (object_reference) @name) @section
(create_materialized_view (object_reference) @name) @section
(create_index column: (_) @name) @section
(create_function (object_reference) @name . (function_arguments)) @section
(create_procedure (object_reference) @name) @section
(create_trigger [(keyword_trigger) (keyword_exists)] . (object_reference) @name) @section
(create_type (object_reference) @name) @section
(create_sequence [(keyword_sequence) (keyword_exists)] . (object_reference) @name) @section
(create_schema [(keyword_schema) (keyword_exists)] . (identifier) @name) @section

[(comment) (marginalia)] @comment
(literal) @string
