; Underlined headings are left out: the grammar gives them no section of their own.
(section . (atx_heading heading_content: (inline) @name)) @section

((html_block) @comment (#match? @comment "^\\s*<!--"))
(fenced_code_block) @string
