"""Morph's SDK and Continue's adapter for Relace, as they are published."""

import re

import pytest

from tests.commands import MODULE, snippet
from tests.serve.test_http import EITHER, RESULT, TWINS

LARGE = "".join(
    f"SETTING_{number} = 'a value that is long enough to be worth a placeholder'\n" for number in range(2200)
)


@pytest.mark.parametrize("base", ["", "/", "/v1", "/v1/"])
@pytest.mark.parametrize("client", ["morph", "continue"])
def test_any_form_of_the_url(call, client, base):
    assert call(client, MODULE, snippet("beta"), base=base).get("merged") == RESULT


@pytest.mark.parametrize("head", ["", LARGE], ids=["small", "large"])
def test_an_agent_behind_morphs_sdk_picks_from_the_message(call, head):
    error = call("morph", head + TWINS, EITHER, "Check")["error"]
    (tag,) = re.findall(r"(\[pick \w+\])\n@@[^[]* def two\(\):\n     start\(\)\n\+", error)
    checked = TWINS.replace("two():\n    start()\n", "two():\n    start()\n    check()\n")
    assert call("morph", head + TWINS, EITHER, f"Check {tag}") == {"merged": head + checked, "asSkeleton": bool(head)}


@pytest.mark.parametrize(
    "line",
    [
        "A = '⟪M0:0:line⟫ ⟪M1:'",
        "A = '⟪MORPH_CODE_BEGIN_0⟫'",
        "# ⟪MORPH_DEFINITIONS_END_0⟫",
        "A = '<code>$& \\\\1 \u2028 🙂</code><update></update>'",
    ],
)
def test_a_large_file_that_holds_the_protocols_own_signs(call, line):
    head = f"{LARGE}{line}\n"
    assert call("morph", head + MODULE, snippet("beta")) == {"merged": head + RESULT, "asSkeleton": True}


@pytest.mark.parametrize(("code", "edit"), [(TWINS, EITHER), (None, "a = 1\n")], ids=["refused", "with no file"])
def test_continue_fails_rather_than_replace_the_file(call, code, edit):
    assert call("continue", code, edit).keys() == {"error"}
