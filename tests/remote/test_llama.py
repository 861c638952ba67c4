"""Against a real llama-server, with the exported model."""

from dataclasses import replace
from itertools import islice
from pathlib import Path

import pytest

from applier import DecodeOptions, Decoder
from applier.errors import ModelError
from applier.model.hub import DEFAULT_MODEL, model_folder
from applier.model.remote import request
from applier.model.remote.deadline import TIMEOUT, Deadline
from applier.model.remote.request import request_for
from applier.model.remote.server import Server
from applier.model.remote.transport import Transport
from applier.model.stats import Stats
from applier.model.task import Task
from bench.casefiles import read_cases
from bench.doubts import trial
from tests.remote.servers import RAW, TASK, write
from training.fit.opinion import tasks_of

CASES = list(read_cases(Path(__file__).parents[1] / "cases"))
MARKER = "# ... existing code ...\n"
AREA = "def area(width, height):\n    result = width * height\n    return result\n"
AS_CHAT = replace(RAW, chat=True, user=f"{RAW.user}\n{RAW.open_tag}", open_tag="")
AWKWARD = ["\"\\n\" '\\\\' #[x]|(y)* <[2]> <filename> \\", "é\t日🙂\x7f\ra1"]
EASY = {
    Task(
        f"import os\nimport sys\n\n{AREA}", f"import os\nimport re\nimport sys\n{MARKER}", "python"
    ): f"import os\nimport re\nimport sys\n\n{AREA}",
    Task(AREA, f"{MARKER}    result = width * height\n    print(result)\n    return result\n", "python"): AREA.replace(
        "    return", "    print(result)\n    return"
    ),
}


@pytest.fixture(autouse=True)
def _patience(monkeypatch, _no_user_settings):
    monkeypatch.setenv(TIMEOUT, "600")


@pytest.fixture(scope="module")
def ask(llama_url):
    """A route of llama-server's own, beside /v1."""
    transport = Transport(llama_url)
    transport.url = llama_url.removesuffix("/v1")
    return lambda route, **body: transport.call(route, body, Deadline(600))


def test_tokens_are_those_of_the_bases_tokenizer(ask):
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(str(model_folder(DEFAULT_MODEL) / "tokenizer.json"))
    tokenizer.encode_special_tokens = True
    awkward = "x =    12345\n\t\t7 é 日本 🙂 ⋮\r\n<|im_end|> <filename> <reponame> it's\n\n\n"
    for text in (awkward, Path(__file__).read_text(encoding="utf-8")):
        assert ask("tokenize", content=text, add_special=True)["tokens"] == tokenizer.encode(text).ids


def test_the_chat_template_passes_the_prompt_through(ask):
    prompt = request_for(TASK, RAW, guide=False)["prompt"]
    assert ask("apply-template", messages=[{"role": "user", "content": prompt}])["prompt"] == prompt


@pytest.fixture(scope="module")
def local(llama_url):
    """The same model under MLX: its prompter, and its log probability of a text."""
    from applier.model.decoder import load
    from applier.model.prompt import Prompter
    from tests.model.tiny import log_probability

    runtime = load(DEFAULT_MODEL)
    prompter = Prompter(runtime.tokenizer, RAW, runtime.stop_tokens)

    def score(task, text):
        with runtime.running():
            return log_probability(runtime.model, prompter.prompt(task), prompter.answer(text))

    return prompter, score


def test_the_server_reads_the_tokens_that_mlx_does(ask, local):
    for task in [task for case in CASES[::3] for task in tasks_of(case)] + list(EASY):
        assert ask("tokenize", content=request_for(task, RAW, guide=False)["prompt"])["tokens"] == local[0].prompt(task)


def test_doubts_end_as_they_do_under_mlx(llama_url):
    here, there = Decoder(), Decoder(DecodeOptions(model_url=llama_url))
    small = (case for case in CASES if 0 < sum(len(task.code + task.edit) for task in tasks_of(case)) < 800)
    pairs = [(trial(case, "auto", here), trial(case, "auto", there)) for case in islice(small, 8)]
    assert [other.stats.strategy for _, other in pairs] == ["server"] * 8
    assert [(other.text, other.confidence) for _, other in pairs] == [
        (own.text, pytest.approx(own.confidence, abs=0.02)) for own, _ in pairs
    ]


def test_easy_regions_are_right_and_scored_as_by_mlx(llama_url, local):
    (prompter, score), server, stats = local, Server(llama_url, None, RAW, guide=False), Stats()
    answers = server.write(list(EASY), stats)
    assert answers == [(text, pytest.approx(score(task, text), abs=0.05)) for task, text in EASY.items()]
    assert stats.generated_tokens == sum(len(prompter.answer(text)) for text in EASY.values())
    assert server.check() == "model.gguf"


def test_a_forced_text_gets_the_models_own_score(llama_url, local, monkeypatch):
    """The model is sure of an easy merge, so only a wrong text shows that the scores are real."""
    (prompter, score), text = local, "a = 1\nc = 7\n"
    tokens = " ".join(f"<[{token}]>" for token in prompter.answer(text)[:-1])
    monkeypatch.setattr(request, "grammar", lambda *_: f"root ::= {tokens}")
    assert score(TASK, text) < -3
    answer = write(llama_url, TASK._replace(lines=frozenset({"c = 7"})), guide=True)
    assert answer == (text, pytest.approx(score(TASK, text), rel=0.02))


@pytest.mark.parametrize("profile", [RAW, AS_CHAT], ids=["raw", "chat"])
def test_the_grammar_allows_the_right_text(llama_url, profile):
    task, text = list(EASY.items())[1]
    lines = frozenset({*map(str.strip, text.splitlines()), *AWKWARD})
    assert write(llama_url, task._replace(lines=lines), profile=profile, guide=True).text == text


def test_the_grammar_forbids_other_lines(ask):
    """Asked directly, since a model that may not write what it wants can go round until it is cut."""
    lines = frozenset({"a = 1", *AWKWARD})
    body = request_for(TASK._replace(lines=lines), RAW, guide=True)
    *whole, last = ask("v1/completions", **body, max_tokens=16)["choices"][0]["text"].split("\n")
    assert "a = 1" in whole and {line.lstrip(" \t") for line in whole} <= {*lines, ""}
    assert any(line.startswith(last.lstrip(" \t").rstrip("\ufffd")) for line in (*lines, RAW.close_tag))


@pytest.mark.parametrize("line", AWKWARD, ids=["signs", "beyond ASCII"])
def test_a_line_in_the_grammar_means_itself(ask, line):
    body = request_for(TASK._replace(lines=frozenset({line})), RAW, guide=True)
    body["grammar"] = body["grammar"].replace("line*", "line").replace("[ \\t]*", "").replace(")?", ")")  # just once
    assert ask("v1/completions", **body, max_tokens=99)["choices"][0]["text"] == f"{line}\n</merged>"


def test_an_overflow_says_what_to_do(llama_url):
    with pytest.raises(ModelError, match="give the server a longer context"):
        write(llama_url, TASK._replace(code="1234567\n" * 300))


def test_an_answer_that_runs_out_of_tokens_is_an_error(llama_url):
    with pytest.raises(ModelError, match="raise --max-tokens"):
        write(llama_url, max_tokens=3)
