import math

import pytest

from applier import DecodeOptions, Decoder, Hypothesis, Reason, Refused, Stats, merge
from applier.model.cache import Cache
from applier.model.runtime import Runtime
from applier.model.task import Task
from tests.model.tiny import SMOLLM, save_model

ORIGINAL = "def area(w, h):\n    size = w + h\n    return size\n"
SNIPPET = "def area(w, h):\n    size = w * h  # m²\n    return size\n"


def chain_decoder(tmp_path, chain, **options):
    """The answer follows a newline, and has no tags."""
    (tmp_path / "bare.toml").write_text('user = "{code}{edit}"\nmargin = 1\n')
    model = str(save_model(tmp_path / "model", chain=chain))
    return Decoder(DecodeOptions(model=model, profile=str(tmp_path / "bare.toml"), **options))


def decode(decoder, task, outcome=lambda text: text):
    stats = Stats()
    [answer] = decoder.answers([task], [outcome], stats, math.inf)
    return answer and answer.text, stats


# The model likes how the first reading starts, and then nothing of it.
MISLEADING = {
    "\n": {"a": 0.9, "x": 0.1},
    "a": {"?": 1},
    "b": {"?": 1},
    "c": {"?": 1},
    "x": {"y": 1},
    "y": {"z": 1},
    "z": {"": 1},
}
READINGS = Task("abc", "xyz", "text", readings=(("abc", 0.0), ("xyz", 0.5)))


def test_low_acceptance_falls_back_to_the_beam_whose_choice_is_used(tmp_path):
    assert decode(chain_decoder(tmp_path, MISLEADING, strategy="speculative"), READINGS)[0] == "abc"
    text, stats = decode(chain_decoder(tmp_path, MISLEADING), READINGS)
    assert (text, stats.strategy, stats.fallbacks) == ("xyz", "beam", ["speculative -> beam: low acceptance (33%)"])


def test_unguided_low_acceptance_falls_back_to_the_batch_whose_choice_is_used(tmp_path):
    chain, task = {"\n": {"a": 0.6, "x": 0.4}, "a": {"a": 1}, "x": {"": 1}}, Task("b" * 60, "", "text")
    assert decode(chain_decoder(tmp_path, chain, strategy="speculative"), task)[0] is None  # it never ends
    text, stats = decode(chain_decoder(tmp_path, chain, batch_size=16), task)
    assert (text, stats.strategy, stats.fallbacks) == ("x", "batch", ["speculative -> batch: low acceptance (0%)"])


def test_a_result_that_fails_verification_falls_back(tmp_path):
    decoder = chain_decoder(tmp_path, {"\n": {"a": 0.6, "x": 0.4}, "a": {"": 1}, "x": {"": 1}}, batch_size=16)
    text, stats = decode(decoder, Task("a", "x", "text"), lambda text: text if text == "x" else None)
    assert (text, stats.fallbacks) == ("x", ["speculative -> batch: the result failed verification"])


@pytest.mark.parametrize(
    "options",
    [{}, {"beam_width": 1}, {"strategy": "speculative"}, {"strategy": "batch"}, {"strategy": "batch", "batch_size": 1}],
    ids=str,
)
def test_no_strategy_settles_a_near_tie(tmp_path, options):
    decoder = chain_decoder(tmp_path, {"\n": {"a": 0.55, "x": 0.45}, "a": {"": 1}, "x": {"": 1}}, **options)
    assert decode(decoder, Task("a", "x", "text", readings=(("a", 0.0), ("x", 0.0))))[0] is None


def test_readings_that_tokenize_alike_are_not_chosen_between():
    task = Task("a\n", "a\n", "text", readings=(("a\x04\n", 0.0), ("a\x06\n", 0.1)))
    assert decode(Decoder(DecodeOptions(model=SMOLLM)), task)[0] is None


def test_a_strategy_of_ones_own(tiny_folder):
    class LastReading:
        name = "last"

        def search(self, request):
            return [Hypothesis(list(request.guide.readings[-1][:-1]), 0.0, finished=True)]

    text, stats = decode(Decoder(DecodeOptions(model=str(tiny_folder), strategy=LastReading())), READINGS)
    assert (text, stats.strategy, stats.fallbacks) == ("xyz", "last", [])


def merged(folder, original=ORIGINAL, snippet=SNIPPET, on_text=None, **options):
    decoder = Decoder(DecodeOptions(model=str(folder), **options), on_text=on_text)
    return merge(original, snippet, path="a.py", engine="model", decoder=decoder)


@pytest.mark.parametrize("strategy", ["speculative", "batch", "beam"])
def test_each_strategy_merges_and_streams(tiny_folder, strategy):
    pieces = []
    result = merged(tiny_folder, on_text=pieces.append, strategy=strategy)
    assert (result.text, result.engine, result.stats.strategy) == (SNIPPET, "model", strategy)
    assert "".join(pieces) == SNIPPET


def test_regions_share_a_pass_where_passes_are_what_costs(tiny_folder, monkeypatch):
    original = "".join(f"def f{n}(w):\n    w += {n}\n    return w\n\n\n" for n in range(30))
    hunks = [f"def f{n}(w):\n    w += {n}0\n    return w\n" for n in (3, 14, 25)]
    snippet = "# ... existing code ...\n".join(hunks)
    apart = merged(tiny_folder, original, snippet)
    monkeypatch.setattr(Runtime, "per_pass", True)
    monkeypatch.setattr(Cache, "_run", lambda *_: pytest.fail("a pass of its own"))
    together = merged(tiny_folder, original, snippet)
    assert together.text == apart.text != original
    assert (together.stats.accepted, together.stats.forward_passes) == (apart.stats.accepted, 3)


@pytest.mark.parametrize("strategy", ["speculative", "beam"])
def test_smollm_merges_with_a_quantized_cache(strategy):
    assert merged("apply-edit-135m", kv_bits=8, strategy=strategy).text == SNIPPET


def test_a_base_model_merges(tmp_path):
    assert merged(save_model(tmp_path, chat=None)).text == SNIPPET


@pytest.mark.parametrize("strategy", ["auto", "speculative", "batch", "beam"])
@pytest.mark.parametrize("guide", [True, False])
def test_max_tokens_is_a_refusal(tmp_path, guide, strategy):
    with pytest.raises(Refused, match="longer than 5 tokens") as refusal:
        endless = save_model(
            tmp_path, chain={"\n": {"d": 1}, "d": dict.fromkeys("defgh", 0.2)} | {c: {"d": 1} for c in "efgh"}
        )
        merged(endless, guide=guide, strategy=strategy, max_tokens=5)
    assert refusal.value.reason is Reason.LIMIT


def test_a_region_beyond_the_context_is_refused(tmp_path):
    with pytest.raises(Refused, match="context is 64"):
        merged(save_model(tmp_path, config={"max_position_embeddings": 64}))


def test_free_text_that_is_no_merge_is_refused(tiny_folder):
    with pytest.raises(Refused) as refusal:
        merged(tiny_folder, guide=False)
    assert refusal.value.reason is Reason.UNVERIFIED


def test_a_second_merge_reuses_the_prompt(tiny_folder):
    decoder = Decoder(DecodeOptions(model=str(tiny_folder)))
    first, second = (merge(ORIGINAL, SNIPPET, path="a.py", engine="model", decoder=decoder) for _ in range(2))
    assert (second.text, second.stats.prompt_tokens) == (SNIPPET, 1)
    assert first.stats.prompt_tokens > len(ORIGINAL)


def test_the_cost_follows_the_edit_and_not_the_file():
    function = "def step_{0}(items):\n    total = {0}\n    for item in items:\n        total += item.size * {0}\n"
    function += "    if total > LIMIT_{0}:\n        raise ValueError(total)\n    return total\n\n\n"
    original = "".join(map(function.format, range(112)))
    head, guard = "def step_60(items):\n", "    if not items:\n        return 0\n"
    snippet = f"# ... existing code ...\n{head}{guard}    total = 60\n    # ... existing code ...\n"
    result = merged(SMOLLM, original, snippet)
    assert original.count("\n") >= 1000
    assert result.text == original.replace(head, head + guard)
    assert 0 < result.stats.prompt_tokens < 600
    assert 1 <= result.stats.forward_passes <= 3


@pytest.mark.parametrize("strategy", ["auto", "speculative", "beam", "batch"])
@pytest.mark.parametrize(("chance", "cost", "text"), [(0.3, 2.0, "ab"), (0.05, 2.0, None), (0.05, 4.0, "ab")])
def test_an_unlikely_token_past_the_fork_vetoes_a_close_choice(tmp_path, strategy, chance, cost, text):
    chain = {"\n": {"a": 0.99, "x": 0.01}, "a": {"b": chance, "?": 1 - chance}, "b": {"": 1}, "x": {"": 1}}
    (tmp_path / "wary.toml").write_text('user = "{code}{edit}"\nmargin = 1\nsurprise = 2\n')
    model = str(save_model(tmp_path / "model", chain=chain))
    decoder = Decoder(DecodeOptions(model=model, profile=str(tmp_path / "wary.toml"), strategy=strategy))
    task = Task("ab", "x", "text", readings=(("ab", 0.0), ("x", cost)))
    assert decode(decoder, task)[0] == text
