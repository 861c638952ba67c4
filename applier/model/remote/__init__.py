"""A model behind an OpenAI-compatible server. It needs only the standard library."""
