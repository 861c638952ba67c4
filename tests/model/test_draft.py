import pytest

from applier.model.draft import CopyDrafter

TARGET = list(range(1000))
NEW = [2001, 2002, 2003, 2004, 2005]


def passes(result, target, edits):
    """For a model that writes `result`."""
    drafter, output, count = CopyDrafter(target, edits), [], 0
    while len(output) < len(result):
        draft, rest = drafter.draft(output, 2000), result[len(output) :]
        agreed = next((at for at, pair in enumerate(zip(draft, rest)) if pair[0] != pair[1]), len(draft))
        output, count = result[: len(output) + agreed + 1], count + 1
    return count


def test_starts_at_the_top_of_the_target():
    assert CopyDrafter(TARGET, []).draft([], 5) == [0, 1, 2, 3, 4]


@pytest.mark.parametrize(("tail", "expected"), [([*NEW, 100], [101, 102]), ([900], [901, 902])])
def test_finds_its_place_one_token_after_an_insertion_or_a_long_deletion(tail, expected):
    assert CopyDrafter(TARGET, []).draft([*TARGET[:100], *tail], 2) == expected


def test_drafts_through_a_hunk_and_back_into_the_target():
    assert passes([*TARGET[:100], *NEW, *TARGET[100:]], TARGET, [[*TARGET[85:100], *NEW, *TARGET[100:105]]]) == 1


def test_drafts_across_a_deletion_that_the_edit_shows():
    assert passes([*TARGET[:100], *TARGET[900:]], TARGET, [[*TARGET[85:100], *TARGET[900:905]]]) == 1


def test_keeps_its_place_among_repeats():
    target = [token for name in range(100, 130) for token in (name, *range(20))]
    assert passes(target, target, []) == 1
    assert passes([*target[:220], *NEW, *target[220:]], target, []) <= len(NEW) + 2


def test_has_no_draft_for_what_neither_text_holds():
    assert CopyDrafter(TARGET, [NEW]).draft([5000], 8) == []
    assert CopyDrafter([], []).draft([], 8) == []
