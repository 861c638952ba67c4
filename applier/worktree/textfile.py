"""A file's bytes as text, and text as bytes in the same encoding."""

from pathlib import Path
from typing import NamedTuple

from applier.errors import InputError, Reason, Refused


def read_bytes(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None


def read_if_there(path: Path) -> bytes | None:
    try:
        path.lstat()
    except FileNotFoundError:
        return None
    except OSError:
        pass  # reading says what is wrong
    return read_bytes(path)


def decode_snippet(data: bytes) -> str:
    if data.startswith((b"\xff\xfe", b"\xfe\xff")):
        return data.decode("utf-16", errors="replace")
    return data.decode(encoding_of(data))


def encoding_of(data: bytes) -> str:
    """Latin-1 maps every byte to itself, so any other 8-bit encoding comes through it whole."""
    try:
        data.decode()
    except UnicodeDecodeError:
        return "latin-1"
    return "utf-8"


class TextFile(NamedTuple):
    text: str
    encoding: str = "utf-8"

    @classmethod
    def decode(cls, data: bytes, name: str) -> "TextFile":
        if b"\0" in data:
            raise Refused(
                Reason.ENCODING, f"{name} is binary or UTF-16", remedy="Only UTF-8 and 8-bit text can be edited"
            )
        encoding = encoding_of(data)
        return cls(data.decode(encoding), encoding)

    def encode(self, text: str) -> bytes:
        try:
            return text.encode(self.encoding)
        except UnicodeEncodeError as error:
            kind = "UTF-8" if self.encoding == "utf-8" else "not UTF-8"
            problem = f"the file is {kind}, and cannot hold {text[error.start]!r}"
            raise Refused(Reason.ENCODING, problem, remedy="Escape that character, or convert the file") from None
