import re

import mlx.core as mx
import pytest

from applier.model.batch import BatchSampling
from applier.model.beam import BeamSearch
from applier.model.lines import LineGuide
from applier.model.profiles import PROFILES
from applier.model.prompt import Prompter
from applier.model.speculative import Speculative
from applier.model.task import Task
from tests.model.tiny import PROMPT, fresh, request_for

# The text of each token of the tiny models. Some reach over a line's end, and the first ends the answer.
PIECES = ["", *"abcdefg()\n\t ", "ab", "bc", "cd", "()", "\n ", "\n\n", "  ", " a", "d\n", ")\na", "\n\t", "g\n$", "$"]
PIECES += [*"uvwxyz"]
LINES = ["abcd", "ab()", "efg", "g"]
LINE = r"[ \t]*(abcd|ab\(\)|efg|g|)\n"
ANSWER = re.compile(rf"({LINE})*\$")
START = re.compile(rf"({LINE})*[ \t]*(a|ab|abc|abcd|ab\(|ab\(\)|e|ef|efg|g|\$|)")


def spelled(tokens):
    return "".join(PIECES[token] for token in tokens)


def guided(model, **more):
    return request_for(model, stop=[0], lines=LineGuide(LINES, "$", spelled, frozenset([0])), **more)


def greedy_under_the_guide(model, prompt, count):
    """By brute force, with the guide as a pattern."""
    output = []
    while len(output) < count:
        ranked = mx.argsort(-fresh(model, [*prompt, *output])[-1]).tolist()
        token = next(own for own in ranked if (START if own else ANSWER).fullmatch(spelled([*output, own])))
        if not token:
            break
        output.append(token)
    return output


@pytest.fixture(scope="module", params=[3, 7, 21])
def guided_output(model, request):
    """A prompt, and what follows it under the guide, which is not what would follow without."""
    prompt = [*PROMPT, request.param]
    expected = greedy_under_the_guide(model, prompt, 30)
    assert expected != Speculative().search(request_for(model, prompt=prompt, stop=[0], max_tokens=30))[0].tokens
    return prompt, expected


@pytest.mark.parametrize("lookahead", [1, 4, 512])
@pytest.mark.parametrize("drafted", ["right", "spoiled", "none"])
def test_speculative_equals_greedy_under_the_guide(model, guided_output, lookahead, drafted):
    prompt, expected = guided_output
    drafts = {"right": [expected], "spoiled": [[*expected[:5], 30, 1, *expected[7:]]], "none": []}[drafted]
    [found] = Speculative(lookahead).search(guided(model, prompt=prompt, max_tokens=30, drafts=drafts))
    assert found.tokens == expected


@pytest.mark.parametrize("strategy", [BeamSearch(3), BatchSampling(4, temperature=1.0)], ids=["beam", "batch"])
def test_the_fallbacks_keep_to_the_guide(model, strategy):
    found = strategy.search(guided(model, max_tokens=20))
    assert len({tuple(own.tokens) for own in found}) > 1
    assert all((ANSWER if own.finished else START).fullmatch(spelled(own.tokens)) for own in found)


@pytest.mark.parametrize(
    ("text", "allowed"),
    [
        ("x = '日本🙂'\n\t\treturn x\n</merged>", None),
        ("        return x\n\n  x = '日本🙂'\n", None),
        ("return x\nreturn y\n", "return x\nreturn"),
        ("return\n", "return"),
        ("return xx = ", "return"),
        ("</merged>\n", "</merged>"),
    ],
)
def test_with_a_real_tokenizer(smollm, text, allowed):
    prompter = Prompter(smollm.tokenizer, PROFILES["generic"], smollm.stop_tokens)
    guide = LineGuide(["x = '日本🙂'", "return x"], "</merged>", prompter.decode, prompter.stop_tokens)
    tokens = prompter.encode(text)
    length = guide.allowed_length(tokens, 0)
    assert prompter.decode(tokens[:length]) == (allowed or text)
    assert all(guide.allows(tokens[: known + 1], known) for known in range(length))
    assert guide.allows([*tokens[:length], *smollm.stop_tokens][: length + 1], length) == (allowed or text).endswith(
        ">"
    )


def test_the_shipped_model_writes_a_merge_that_it_was_not_offered():
    from applier import Decoder, Stats

    code = "def area(w, h):\n    size = w + h\n    return size\n"
    edit = "def area(w, h):\n    size = w * h\n    # ... existing code ...\n"
    right, doubled = code.replace("+", "*"), code.replace("    size", "    size = w * h\n    size", 1)
    lines, stats = frozenset(map(str.strip, doubled.splitlines())), Stats()
    [answer] = Decoder().answers([Task(code, edit, "python", None, ((doubled, 0.0),), lines)], [str], stats, 0)
    assert (answer.text, stats.strategy) == (right, "speculative")
    assert -1 < answer.log_probability < 0
    assert stats.forward_passes <= 3


def test_a_search_gives_up_below_its_least_score(model):
    [whole] = Speculative().search(guided(model, max_tokens=30))
    [part] = Speculative().search(guided(model, max_tokens=30, least_score=whole.score / 2))
    assert part.tokens == whole.tokens[: len(part.tokens)] != whole.tokens
    assert not part.finished
