"""Marks for what only some systems can do."""

import sys

import pytest

needs_any_bytes_in_names = pytest.mark.skipif(sys.platform == "darwin", reason="macOS allows only UTF-8 file names")
