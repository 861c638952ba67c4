"""git's binary patch: a whole file, or a delta, in base 85."""

import zlib
from io import BytesIO
from typing import NamedTuple

from applier import limits
from applier.errors import Reason, Refused
from applier.patch.ids import has_id
from applier.patch.parts import Chosen, Patched
from applier.snippet.lines import Line

LENGTHS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"  # a line starts with the count of its bytes, 1 to 52


class Binary(NamedTuple):
    ids: tuple[str, ...] | None
    lines: list[str] | None  # None where the diff only says that the files differ
    number: int

    @property
    def rows(self) -> list[Line]:
        return []

    def certified(self, data: bytes) -> bytes:
        """Only git's ids can vouch for bytes, so anything else is refused."""
        if self.ids and has_id(data, self.ids[1]):
            return data
        if not self.ids or not has_id(data, self.ids[0]):
            raise self._refused(Reason.NO_MATCH, "the binary patch is for another version of the file")
        if self.lines is None and self.ids[1].strip("0"):
            raise self._refused(Reason.UNSUPPORTED, "the diff does not hold the binary file's bytes")
        try:
            made = _decoded(self.lines, data) if self.lines else b""
        except (ValueError, IndexError, zlib.error):
            made = None
        if made is None or not has_id(made, self.ids[1]):
            raise self._refused(Reason.MALFORMED, "the binary patch is damaged")
        return made

    def applied(self, text: str, path: str, chosen: Chosen = ()) -> Patched:
        raise self._refused(Reason.UNSUPPORTED, "a binary patch cannot edit text")

    def _refused(self, reason: Reason, problem: str) -> Refused:
        return Refused(reason, problem, remedy="Make it anew with `git diff --binary`", snippet_line=self.number)


def _decoded(lines: list[str], base: bytes) -> bytes:
    import base64

    packed = b"".join(base64.b85decode(line[1:])[: LENGTHS.index(line[0]) + 1] for line in lines[1:])
    data = zlib.decompressobj().decompress(packed, limits.FILE_BYTES + 1)
    made = data if lines[0].startswith("literal") else _with_delta(base, BytesIO(data))
    limits.check_file_size(len(made), "the binary file")
    return made


def _with_delta(base: bytes, delta: BytesIO) -> bytes:
    """After the two sizes, each step copies a range of the base or brings bytes of its own."""
    for _ in range(2):
        while delta.read(1)[0] & 0x80:
            pass
    made = bytearray()
    while (step := delta.read(1)) and len(made) <= limits.FILE_BYTES:
        if step[0] & 0x80:
            fields = bytes(delta.read(1)[0] if step[0] >> bit & 1 else 0 for bit in range(7))
            start, size = int.from_bytes(fields[:4], "little"), int.from_bytes(fields[4:], "little")
            made += base[start : start + (size or 0x10000)]
        else:
            made += delta.read(step[0])
    return bytes(made)
