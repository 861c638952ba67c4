"""Finds and mends files that a lazy snippet was written over."""
