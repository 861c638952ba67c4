(media_statement "@media" @name . (_) @name ("," . (_) @name)*) @extension
(supports_statement "@supports" @name . (_) @name) @extension

(keyframes_statement . _ @name (keyframes_name) @name) @section
(rule_set (selectors) @name) @section

(import_statement) @import

[(comment) (js_comment)] @comment
(string_value) @string
