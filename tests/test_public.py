"""What callers do with the public names, besides calling them."""

import pickle
from typing import get_type_hints

import pytest

import applier
from applier import Candidate, Choice, Reason, Refused


def test_the_annotations_can_be_read_as_when_a_function_is_made_a_tool():
    assert get_type_hints(applier.merge)["return"] is applier.MergeResult
    assert get_type_hints(applier.Decoder.__init__)["options"] == applier.DecodeOptions | None
    assert get_type_hints(Refused.__init__)["candidates"] == tuple[Candidate, ...]


@pytest.mark.parametrize(("module", "name"), [("applier.merge", "MergeResult"), ("applier.errors", "Candidate")])
def test_a_pickle_of_the_first_release_finds_its_class(module, name):
    assert pickle.loads(f"c{module}\n{name}\n.".encode()) is getattr(applier, name)
    with pytest.raises(AttributeError):
        pickle.loads(f"c{module}\nOther{name}\n.".encode())


def test_a_refusal_can_come_back_from_another_process():
    sent = Refused(Reason.AMBIGUOUS, "two places", remedy="Pick", snippet_line=2, candidates=(Candidate(1, "a"),))
    sent.readings = (Choice("1", "+a"),)
    back = pickle.loads(pickle.dumps(sent))
    assert (type(back), str(back), vars(back)) == (Refused, str(sent), vars(sent))
