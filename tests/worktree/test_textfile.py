import pytest

from applier import Reason, Refused
from applier.worktree.textfile import TextFile, decode_snippet


@pytest.fixture
def path(tmp_path):
    return tmp_path / "file"


@pytest.mark.parametrize("data", [b"caf\xc3\xa9\r\n", b"\xef\xbb\xbfa\n", b"caf\xe9\x81\n", b""])
def test_bytes_come_back_as_they_were(path, data):
    path.write_bytes(data)
    file = TextFile.read(path)
    file.replace(file.text + "x")
    assert path.read_bytes() == data + b"x"
    assert list(path.parent.iterdir()) == [path]


def test_an_open_reader_keeps_the_whole_old_file(path):
    path.write_bytes(b"old")
    with path.open("rb") as reader:
        TextFile.read(path).replace("new")
        assert (reader.read(), path.read_bytes()) == (b"old", b"new")


@pytest.mark.parametrize(
    ("meanwhile", "text", "reason"), [(b"theirs", "ours", Reason.CHANGED), (b"caf\xe9", "漢", Reason.ENCODING)]
)
def test_a_refused_write_leaves_nothing(path, meanwhile, text, reason):
    path.write_bytes(b"caf\xe9")
    file = TextFile.read(path)
    path.write_bytes(meanwhile)
    with pytest.raises(Refused) as refusal:
        file.replace(text)
    assert (refusal.value.reason, path.read_bytes(), list(path.parent.iterdir())) == (reason, meanwhile, [path])


def test_a_binary_file_is_refused(path):
    path.write_bytes(b"a\0b")
    with pytest.raises(Refused, match="binary"):
        TextFile.read(path)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "latin-1"])
def test_snippet_encodings(encoding):
    assert decode_snippet("café\n".encode(encoding)) == "café\n"
