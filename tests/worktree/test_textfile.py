import pytest

from applier import Reason, Refused
from applier.worktree.textfile import TextFile, decode_snippet


@pytest.mark.parametrize("data", [b"caf\xc3\xa9\r\n", b"\xef\xbb\xbfa\n", b"caf\xe9\x81\n", b""])
def test_bytes_come_back_as_they_were(data):
    file = TextFile.decode(data, "file")
    assert file.encode(file.text + "x") == data + b"x"


def test_text_that_the_encoding_cannot_hold_is_refused():
    with pytest.raises(Refused, match="漢") as refusal:
        TextFile.decode(b"caf\xe9", "file").encode("漢")
    assert refusal.value.reason is Reason.ENCODING


def test_a_binary_file_is_refused():
    with pytest.raises(Refused, match="binary"):
        TextFile.decode(b"a\0b", "file")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "latin-1"])
def test_snippet_encodings(encoding):
    assert decode_snippet("café\n".encode(encoding)) == "café\n"
