"""Decoding with MLX. Only this package imports it, and only once a model is needed."""
