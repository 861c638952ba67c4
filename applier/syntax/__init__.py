"""Languages, the outline of a text, parsing and scoping."""
