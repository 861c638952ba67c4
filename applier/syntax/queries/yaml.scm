(comment) @comment
[(block_scalar) (double_quote_scalar) (single_quote_scalar)] @string
