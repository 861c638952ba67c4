(script_element (raw_text) @embedded.typescript)
(style_element
  (start_tag) @_tag
  (raw_text) @embedded.scss
  (#match? @_tag "\\slang=[\"']?scss"))
(style_element (raw_text) @embedded.css)

(comment) @comment
