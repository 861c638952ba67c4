(Comment) @comment
[(CDSect) (AttValue)] @string
