"""Edit formats with a grammar, which are applied exactly."""
