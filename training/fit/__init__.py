"""Fits the aligner's weights, and measures them on files that they have not seen."""
