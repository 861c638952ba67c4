"""Merges in Python: text in, text out."""

from pathlib import Path

import applier

code, snippet = (Path(__file__).with_name(name).read_text() for name in ("inventory.py", "inventory.snippet"))
try:
    print(applier.merge(code, snippet, path="inventory.py").diff)
except applier.Refused as refusal:
    print(refusal.reason, refusal.message)
