"""Reads a file as text and writes it back in the same encoding, atomically."""

import contextlib
import os
import stat
import tempfile
from dataclasses import dataclass
from pathlib import Path

from applier.errors import InputError, Reason, Refused


def read_bytes(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None


def decode_snippet(data: bytes) -> str:
    if data.startswith((b"\xff\xfe", b"\xfe\xff")):
        return data.decode("utf-16", errors="replace")
    return data.decode(_encoding_of(data))


def _encoding_of(data: bytes) -> str:
    """Latin-1 maps every byte to itself, so any other 8-bit encoding comes through it whole."""
    try:
        data.decode()
    except UnicodeDecodeError:
        return "latin-1"
    return "utf-8"


@dataclass(frozen=True)
class TextFile:
    path: Path  # with symbolic links resolved
    data: bytes
    encoding: str

    @classmethod
    def read(cls, path: Path) -> "TextFile":
        data = read_bytes(path)
        if b"\0" in data:
            raise Refused(
                Reason.ENCODING, f"{path} is binary or UTF-16", remedy="Only UTF-8 and 8-bit text can be edited"
            )
        return cls(path.resolve(), data, _encoding_of(data))

    @property
    def text(self) -> str:
        return self.data.decode(self.encoding)

    def encode(self, text: str) -> bytes:
        try:
            return text.encode(self.encoding)
        except UnicodeEncodeError as error:
            problem = f"the file is not UTF-8, and cannot hold {text[error.start]!r}"
            raise Refused(Reason.ENCODING, problem, remedy="Escape that character, or convert the file") from None

    def replace(self, text: str) -> None:
        """A reader sees the old file or the new one, never a part."""
        data, temporary = self.encode(text), None
        try:
            status = self.path.stat()
            if not os.access(self.path, os.W_OK):
                raise InputError(f"cannot write {self.path}: it is read-only")
            descriptor, temporary = tempfile.mkstemp(dir=self.path.parent, prefix=".apply-edit-")
            with os.fdopen(descriptor, "wb") as file:
                file.write(data)
                file.flush()
                os.fsync(descriptor)
            with contextlib.suppress(PermissionError, AttributeError):
                os.chown(temporary, status.st_uid, status.st_gid)
            os.chmod(temporary, stat.S_IMODE(status.st_mode))
            if self.path.read_bytes() != self.data:
                raise Refused(Reason.CHANGED, "the file changed during the merge", remedy="Run the command again")
            os.replace(temporary, self.path)
        except OSError as error:
            raise InputError(f"cannot write {self.path}: {error.strerror}") from None
        finally:
            if temporary:
                Path(temporary).unlink(missing_ok=True)
