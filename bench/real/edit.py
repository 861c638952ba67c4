"""What every reader finds, and the part of it that may be looked at."""

import re
import zlib
from dataclasses import dataclass


@dataclass(frozen=True)
class Edit:
    id: str
    path: str
    original: str
    snippet: str
    expected: str
    instruction: str | None = None
    has_stray_quotes: bool = False
    # The snippet without its model's quirks, which are part of the case but no reason to doubt the answer.
    tidy_snippet: str | None = None
    is_doubtful: bool = False  # for a reason that only its reader can see

    @property
    def source(self) -> str:
        return self.id.partition("/")[0]


def file_name(path: str) -> str:
    """Of a path from any system: many of the chats were held on Windows."""
    return re.split(r"[\\/]", path)[-1]


def is_studied(name: str) -> bool:
    """One file name in five is held back, with all its edits, to judge work that has never seen them."""
    return zlib.crc32(name.encode()) % 5 != 0
