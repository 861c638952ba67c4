"""Old lines that fit in several places: each is offered as a reading, and a pick applies it."""

import json

import pytest

import applier
from applier.choices import MOST_CHOICES

NAMES = ("one", "two", "three")


def module(begun=(), ended=(), names=NAMES):
    return "".join(
        f"def {name}():\n    {'begin' if name in begun else 'start'}()\n    work({name})\n"
        f"    {'end' if name in ended else 'stop'}()\n\n\n"
        for name in names
    )


def blocks(*pairs):
    return "".join(f"<<<<<<< SEARCH\n    {old}()\n=======\n    {new}()\n>>>>>>> REPLACE\n" for old, new in pairs)


def parts_of_lines(*pairs):
    return "".join(f"<<<<<<< SEARCH\n{old}\n=======\n{new}\n>>>>>>> REPLACE\n" for old, new in pairs)


def call(*pairs, **more):
    edits = [{"old_string": old, "new_string": new, **more} for old, new in pairs]
    return json.dumps({"file_path": "a.py", "edits": edits})


def hunks(*pairs):
    return "".join(f"@@\n-    {old}()\n+    {new}()\n" for old, new in pairs)


def diff(*pairs):
    return f"--- a/a.py\n+++ b/a.py\n{hunks(*pairs)}"


def envelope(*pairs):
    return f"*** Begin Patch\n*** Update File: a.py\n{hunks(*pairs)}*** End Patch\n"


BEGIN, END = ("start", "begin"), ("stop", "end")
every_form = pytest.mark.parametrize("form", [blocks, parts_of_lines, call, diff, envelope])


def merged(text, edit, *picks):
    return applier.merge(text, edit, path="a.py", engine="structure", pick=[own.id for own in picks]).text


def readings(text, edit, *picks):
    with pytest.raises(applier.Refused) as caught:
        merged(text, edit, *picks)
    assert caught.value.reason == "ambiguous"
    return caught.value.readings


@every_form
@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_each_place_is_a_reading(form, ending):
    text, edit = module().replace("\n", ending), form(BEGIN)
    offered = readings(text, edit)
    assert [merged(text, edit, own) for own in offered] == [module([name]).replace("\n", ending) for name in NAMES]
    assert all(f"+    begin(){ending}     work({name})" in own.diff for name, own in zip(NAMES, offered))


@every_form
def test_two_doubts_take_a_pick_each(form):
    text, edit = module(), form(BEGIN, END)
    first = readings(text, edit)[1]
    second = readings(text, edit, first)[-1]
    assert ("+    end()" in first.diff, "+    begin()" in second.diff) == (False, False)
    assert merged(text, edit, second, first) == module(["two"], ["three"])
    assert first in readings(text, edit, second)


@every_form
def test_the_parts_around_a_doubt_are_applied_too(form):
    text, edit = f"def a():\n    first()\n{module()}def z():\n    last()\n", form(("first", "x"), BEGIN, ("last", "y"))
    result = merged(text, edit, readings(text, edit)[1])
    assert result == f"def a():\n    x()\n{module(['two'])}def z():\n    y()\n"


@every_form
def test_a_pick_does_not_save_an_edit_whose_later_part_fits_nowhere(form):
    with pytest.raises(applier.Refused):
        merged(module(), form(BEGIN, ("absent", "x")), readings(module(), form(BEGIN))[0])


def test_a_pick_for_another_version_of_the_file_is_not_applied():
    edit = blocks(BEGIN)
    stale = readings(module(), edit)[0]
    assert stale not in readings(module(ended=["three"]), edit, stale)


def test_two_picks_for_one_doubt_are_refused():
    with pytest.raises(applier.Refused, match="no reading has the id"):
        merged(module(), blocks(BEGIN), *readings(module(), blocks(BEGIN))[:2])


def test_places_on_one_line():
    text, edit = "pair = (start, start)\n", call(BEGIN)
    assert merged(text, edit, readings(text, edit)[1]) == "pair = (start, begin)\n"


def test_only_the_first_places_are_offered():
    assert len(readings(module(names=[f"f{number}" for number in range(50)]), blocks(BEGIN))) == MOST_CHOICES


def test_a_call_that_counts_its_places_wrongly_has_no_reading():
    edit = json.dumps({"file_path": "a.py", "old_string": "start", "new_string": "begin", "expected_replacements": 2})
    assert readings(module(), edit) == ()


def test_one_pick_does_not_settle_a_later_block_that_one_place_has_already():
    text = module().replace("stop()\n", "stop()\n    log()\n", 1)
    edit = blocks(BEGIN, ("stop", "stop()\n    log"))
    assert len(readings(text, edit, readings(text, edit)[0])) == 2
