import pytest

from applier.model.profiles import PROFILES
from applier.model.prompt import Prompter
from applier.model.stream import TextStream
from applier.model.task import Task


@pytest.fixture
def prompter(smollm):
    return Prompter(smollm.tokenizer, PROFILES["generic"], smollm.stop_tokens)


def streamed(prompter, code, tokens):
    pieces = []
    stream = TextStream(prompter, Task(code, "", "python"), pieces.append)
    for end in range(len(tokens) + 1):
        stream.update(tokens[:end])
    return stream, pieces


@pytest.mark.parametrize(
    "text", ["  x = '🦜 naïve 漢字'  \n\n\t y . z , w 's\n", " a < b </merge\n", "'</merged>' + x\n"]
)
def test_keeps_whole_characters_and_every_space(prompter, text):
    _, pieces = streamed(prompter, text, prompter.answer(text))
    assert "".join(pieces) == text
    assert len(pieces) > 2


def test_shows_nothing_after_the_closing_tag(prompter):
    stream, pieces = streamed(prompter, "", prompter.encode("x = 1\n</merged>\nHope this helps"))
    stream.finish("x = 1\n")
    assert "".join(pieces) == "x = 1\n"


@pytest.mark.parametrize(("final", "shown"), [("x = 1\n", "x = 1\n"), ("y\n", "x =\ny\n"), (None, "x =\n")])
def test_finish_completes_restarts_or_ends_the_line(prompter, final, shown):
    stream, pieces = streamed(prompter, "", prompter.encode("x ="))
    stream.finish(final)
    assert "".join(pieces) == shown
