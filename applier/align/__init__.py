"""Aligning a snippet with a file, which yields the snippet's readings."""
