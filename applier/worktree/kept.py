"""Copies of versions that are in neither the worktree nor git, for a message to name."""

import tempfile
import time
from pathlib import Path

from applier.worktree.journal import MOST_ENTRIES, Journal


def set_aside(path: Path, data: bytes, folder: Path) -> Path:
    """Beside the journal of `folder`, or in a temporary folder if that cannot be written."""
    journal = Journal.of(folder).folder
    kept = journal / "kept"
    try:
        kept.mkdir(mode=0o700, exist_ok=True)
        # A copy lasts as long as any older apply can be undone.
        oldest = min((entry.name for entry in journal.glob("*.json")), default=None)
        for old in sorted(kept.iterdir(), key=lambda own: own.name.lstrip("0"))[:-MOST_ENTRIES]:
            if oldest is None or old.name < oldest:
                old.unlink()
        (copy := kept / f"{time.time_ns():020}-{path.name}").write_bytes(data)
    except OSError:
        (copy := Path(tempfile.mkdtemp(prefix="apply-edit-"), path.name)).write_bytes(data)
    return copy
