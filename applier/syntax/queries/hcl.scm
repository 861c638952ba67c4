(block . (identifier) @name . (block_start)) @extension
(block . (identifier) @name . [(string_lit (template_literal) @name) (identifier) @name]+ . (block_start)) @section

(config_file (body (attribute (identifier) @name) @variable))

(comment) @comment
(heredoc_template) @string
