import pytest

from training.examples import examples_of

FUNCTIONS = [f"def {name}():\n    {name}_one()\n    {name}_two()\n\n\n" for name in "abcdefgh"]
FILE = "".join(FUNCTIONS)
NEW = "def ping(host):\n    return host.answers\n\n\n"


def answers(snippet, expected):
    """Of many ids, since a draw decides how much of a misread edit is shown."""
    case = {"path": "a.py", "original": FILE, "snippet": snippet, "instruction": None, "expected": expected}
    return [own["answer"] for name in "0123456789" for own in examples_of(case | {"id": name, "also_ok": []})]


@pytest.mark.parametrize("body", ["c_one()\n    c_three()\n", "c_one()\n    c_three()\n    c_two()\n"])
def test_the_answer_is_the_expected_one_however_the_aligner_reads_the_edit(body):
    snippet = "# ... existing code ...\ndef c():\n    c_one()\n    c_three()\n# ... existing code ...\n"
    found = answers(snippet, FILE.replace("c_one()\n    c_two()\n", body))
    assert found
    assert all(f"def c():\n    {body}def d():" in answer for answer in found)


def test_a_block_that_belongs_outside_the_region_does_not_teach_leaving_it_out():
    snippet = f"# ... existing code ...\n{NEW}# ... existing code ...\n"
    for place in range(len(FUNCTIONS) + 1):
        found = answers(snippet, "".join([*FUNCTIONS[:place], NEW, *FUNCTIONS[place:]]))
        assert all("def ping" in answer for answer in found), place
    assert found
