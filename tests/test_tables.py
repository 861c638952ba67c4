import pytest

from applier import InputError
from applier.tables import Schema, read_table

SCHEMA = Schema({"name": str, "size": int, "share": float, "on": bool, "stop": tuple}, "unknown key")


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ('name = ""\nsize = 0\nshare = 1\non = false\nstop = []', ["", 0, 1.0, False, ()]),
        ('name = "1"\nsize = "2"\nshare = "0.5"\non = "Yes"\nstop = ["a", 1]', ["1", 2, 0.5, True, ("a", "1")]),
        ("\ufeffon = 0\r\nshare = inf\r\n", [False, float("inf")]),
    ],
)
def test_values_get_their_kind(text, values):
    found = SCHEMA.checked(read_table(text.encode(), "file"), "file").values()
    assert [(type(own), own) for own in found] == [(type(own), own) for own in values]


@pytest.mark.parametrize("text", ["name = 1", "size = 1.5", "size = true", "share = [1]", "on = 2", 'stop = "a"'])
def test_a_mistyped_value_is_named_with_its_source(text):
    with pytest.raises(InputError, match=f"^own.toml has a mistyped key: {text.split()[0]} cannot be"):
        SCHEMA.checked(read_table(text.encode(), "own.toml"), "own.toml")


def test_bytes_that_are_not_utf8():
    with pytest.raises(InputError, match="not valid TOML"):
        read_table(b'name = "caf\xe9"', "file")
