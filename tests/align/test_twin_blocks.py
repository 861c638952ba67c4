"""Blocks that share their lines."""

import json

import pytest

import applier
from tests.merging import merged

KEEP = "// ... existing code ...\n"


def document(**blocks):
    return json.dumps({name: words.split() for name, words in blocks.items()}, indent=2) + "\n"


def test_a_closer_under_a_marker_does_not_delete_the_blocks_that_the_marker_may_hold():
    blocks = {"order": "ant bee cat", "mail": "dog eel", "price": "fox gnu hen", "stock": "ibis jay kiwi"}
    snippet = (
        f'{KEEP}  "order": [\n    "ant",\n    "cat"\n  ],\n  "mail": [\n{KEEP}'
        f'  ],\n  "stock": [\n    "ibis",\n    "zebra",\n    "jay",\n{KEEP}'
    )
    expected = document(**blocks | {"order": "ant cat", "stock": "ibis zebra jay kiwi"})
    assert merged("a.json", document(**blocks), snippet, "Remove a bee, and add a zebra") == expected


def test_a_block_is_not_renamed_to_its_twins_name():
    same = "send lock queue merge end"
    blocks = {"order": "check load print end", "stock": same, "user": "drop end", "mail": same, "last": "x"}
    snippet = (
        f'{KEEP}  "order": [\n    "check",\n    "load",\n    "zebra",\n    "print",\n    "end"\n{KEEP}'
        f'  ],\n  "mail": [\n    "send",\n    "queue",\n    "merge",\n    "end"\n{KEEP}'
    )
    expected = document(**blocks | {"order": "check load zebra print end", "mail": "send queue merge end"})
    assert merged("a.json", document(**blocks), snippet) == expected


@pytest.mark.parametrize("count", [2, 30])
def test_no_twin_is_edited_while_another_holds_the_edit_already(count):
    edited = "start()\ncheck()\nwork()\n"
    text = "".join(f"part({own})\n{edited if own else edited.replace('check()', 'check(0)')}" for own in range(count))
    assert merged("a.py", text, f"# ...\n{edited}# ...\n") == text


def test_that_one_twin_ends_the_file_is_no_reason_to_ask_the_model():
    text = "def a():\n    x()\n    y()\n\n\ndef b():\n    x()\n    y()\n"
    decoder = applier.Decoder(applier.DecodeOptions(model="./missing"))
    with pytest.raises(applier.Refused, match="fits at line 3 and at line 8"):
        applier.merge(text, "    x()\n    z()\n    y()\n", path="a.py", decoder=decoder)
