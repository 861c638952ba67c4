; Special targets, such as .PHONY, are not rules of their own.
((rule (targets) @name) @function (#not-match? @name "^\\.[A-Z_]+\\s*$"))

(variable_assignment !target_or_pattern name: (_) @name) @variable
(shell_assignment name: (_) @name) @variable
(define_directive name: (_) @name) @variable

(include_directive) @import

(comment) @comment
(raw_text) @string
