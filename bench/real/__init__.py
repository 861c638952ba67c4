"""Merge cases made of the snippets that real agents wrote, read out of public repositories."""
