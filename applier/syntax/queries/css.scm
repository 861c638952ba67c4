(media_statement "@media" @name . (_) @name ("," . (_) @name)*) @extension
(supports_statement "@supports" @name . (_) @name) @extension

(keyframes_statement . _ @name (keyframes_name) @name) @section
(rule_set (selectors) @name) @section

; SCSS and Less share this grammar, which reads their at-rules but not their variables.
((at_rule . (at_keyword) @_keyword . (keyword_query) @name (block)) @function (#any-of? @_keyword "@mixin" "@function"))

(import_statement) @import
((at_keyword) @import (#any-of? @import "@use" "@forward"))

[(comment) (js_comment)] @comment
(string_value) @string
