"""A whole chat reply: its blocks, and the file that each is for."""
