"""The recipe for the adapter that ships in the package. See docs/model.md."""
