import pytest

from applier import DecodeOptions, InputError


@pytest.mark.parametrize(
    ("name", "value"),
    [("lookahead", 0), ("top_p", 1.5), ("temperature", -1), ("temperature", float("nan")), ("strategy", "fast")],
)
def test_a_bad_value_is_named(name, value):
    with pytest.raises(InputError, match=name):
        DecodeOptions(**{name: value})
