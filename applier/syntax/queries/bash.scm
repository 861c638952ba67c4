(function_definition name: (_) @name) @function

(program (variable_assignment name: (variable_name) @name) @variable)
(program (declaration_command (variable_assignment name: (variable_name) @name)) @variable)

((command name: (command_name) @_callee) @import (#any-of? @_callee "source" "."))

(comment) @comment
[(string) (raw_string) (ansi_c_string) (heredoc_redirect)] @string
