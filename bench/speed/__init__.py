"""The speed benchmark. Each target is a ratio between things that one run measures."""
