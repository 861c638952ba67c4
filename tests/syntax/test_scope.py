import pytest

from applier.syntax.scope import scope
from applier.syntax.source import Source

CODE = """\
function total(items) {
  const sum = add(
    items,
    0,
  );
  if (sum) {
    log(sum);
  }
  return sum;
}

total([]);
"""


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        pytest.param(range(6, 7), range(6, 7), id="a whole statement"),
        pytest.param(range(2, 4), range(2, 4), id="whole arguments"),
        pytest.param(range(1, 3), range(1, 5), id="the start of a call"),
        pytest.param(range(5, 6), range(5, 8), id="a header takes its block"),
        pytest.param(range(3, 7), range(1, 8), id="parts of two statements"),
        pytest.param(range(8, 12), range(0, 12), id="across the end of a function"),
        pytest.param(range(10, 11), range(10, 11), id="a blank line"),
        pytest.param(range(12, 12), range(12, 12), id="the end of the file"),
    ],
)
@pytest.mark.parametrize("path", ["a.js", "a.dart"], ids=["by grammar", "by indentation"])
def test_scope_is_the_smallest_run_of_whole_nodes(path, lines, expected):
    assert scope(Source(CODE, path), lines) == expected


@pytest.mark.parametrize(("body", "expected"), [(11, range(13)), (12, range(1))])
def test_header_takes_its_body_only_if_that_is_short(body, expected):
    assert scope(Source("function run() {\n" + "  step();\n" * body + "}\n", "a.js"), range(1)) == expected


def test_columns_count_bytes():
    assert scope(Source('say("日本語日本語"); wait(\n  1,\n);\nstop();\n', "a.js"), range(1)) == range(3)
