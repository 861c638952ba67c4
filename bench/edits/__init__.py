"""Merge cases made of real edits: differences between releases of open-source packages, restated as lazy snippets."""

from bench.edits.generate import CONTEXTS, cases
from bench.edits.packages import SPLITS

__all__ = ["CONTEXTS", "SPLITS", "cases"]
