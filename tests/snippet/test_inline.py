import pytest

from applier import merge


@pytest.mark.parametrize(
    ("path", "opener", "line"),
    [
        ("a.lua", "--", 'on("open", function(...) return plain.show(...) end)'),
        ("a.lua", "--", "local all = wrap(...) + plain.count(...) + last(...)"),
        ("a.php", "//", "$steps = [trim(...), plain(...)];"),
    ],
)
def test_dots_that_the_file_has_too_are_code_however_many(path, opener, line):
    keep, new = f"{opener} ... existing code ...\n", line.replace("plain", "rich")
    head = "<?php\n" * path.endswith(".php") + "prepare();\n"
    original = f"{head}first();\n{line}\nsecond();\nfinish();\n"
    merged = merge(original, f"{keep}first();\n{new}\nsecond();\n{keep}", path=path, engine="structure")
    assert merged.text == original.replace(line, new)
