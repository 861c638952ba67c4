"""What is sent to each kind of server, and what is made of its answer."""

import subprocess
import sys
import threading
from dataclasses import replace
from functools import partial
from pathlib import Path

import pytest

from applier.errors import ModelError
from applier.model.profiles import PROFILES
from applier.model.remote.deadline import AT_ONCE
from applier.model.remote.server import Server
from applier.model.stats import Stats
from applier.model.task import Task
from tests.remote import servers
from tests.remote.servers import CHAT, EACH, MERGED, RAW, TASK, llama, new_shape, says, write

WHOLE = EACH * (len(MERGED + "</merged>") + 1)


@pytest.mark.parametrize("kind", ["llama", "vllm", "mlx", "ollama", "strict"])
def test_each_server_merges(serve, kind):
    url, task = serve(getattr(servers, kind)).url, TASK._replace(lines=frozenset({"a = 1"}))
    assert write(url, task, guide=True) == (MERGED, None if kind == "ollama" else WHOLE)


def test_what_a_server_wants_is_remembered(serve):
    fake = serve(servers.mlx)
    server = Server(fake.url, None, RAW, guide=False)
    for _ in range(2):
        server.write([TASK], Stats())
    assert [repr(request.body["logprobs"]) for request in fake.requests] == ["1", "True", "True"]


def test_the_request_is_greedy_and_has_the_bare_prompt(serve):
    fake = serve(llama)
    write(fake.url, Task("{edit} \\1 \udcff\n", "{code}\n", "python", "do it"), model="mine")
    ((path, _, body),) = fake.requests
    assert body["prompt"] == "do it\n<code>\n{edit} \\1 \ufffd\n</code>\n<update>\n{code}\n</update>\n<merged>\n"
    assert (path, body["model"], body["temperature"], body.get("stop")) == ("/v1/completions", "mine", 0, None)
    assert [body[f"{kind}_penalty"] for kind in ("repeat", "repetition", "frequency", "presence")] == [1, 1, 0, 0]


def test_a_chat_profile_sends_messages(serve):
    fake = serve(says(f"<update_file>{MERGED}</update_file>"))
    profile = replace(PROFILES["aixapply"], stop=("<|end|>", "a = 1"))
    assert write(fake.url, profile=profile).text == MERGED
    ((path, _, body),) = fake.requests
    assert (path, body["stop"]) == ("/v1/chat/completions", ["<|end|>"])
    assert [message["role"] for message in body["messages"]] == ["system", "user"]
    assert body["messages"][1]["content"].startswith(f"<language>python</language>\n\n<source_file>{TASK.code}<")


@pytest.mark.parametrize(("guide", "lines", "sent"), [(True, {"a"}, True), (False, {"a"}, False), (True, (), False)])
def test_a_grammar_needs_the_guide_and_lines(serve, guide, lines, sent):
    fake = serve(llama)
    write(fake.url, TASK._replace(lines=frozenset(lines)), guide=guide)
    assert ("grammar" in fake.requests[0].body) == sent


@pytest.mark.parametrize(
    "text",
    [
        f"<merged>\n{MERGED}</merged>",
        f"<think>\nI write <merged> and </merged>.\n</think>\n\n<merged>\n{MERGED}</merged>\n",
        f"Here it is:\n```xml\n<merged>\n{MERGED}</merged>\n```\nDone.",
        f"<merged>\n```python\n{MERGED}```\n</merged>",
        f"<thinking>Easy.</thinking>\n```python\n{MERGED}```",
        MERGED,
    ],
)
def test_a_chat_answer_is_unwrapped(serve, text):
    assert write(serve(says(text)).url, profile=CHAT).text == MERGED


@pytest.mark.parametrize("profile", [RAW, CHAT], ids=["raw", "chat"])
@pytest.mark.parametrize("code", ["x = '<merged></merged>'\n", "```sh\nls\n```\n", "<think>a</think>\n", ""])
@pytest.mark.parametrize("repeats", [0, 1])
def test_tags_and_fences_in_the_code_are_kept(serve, profile, code, repeats):
    fake = serve(says(f"{profile.open_tag * profile.chat}{code}</merged>"))
    assert write(fake.url, Task(code, code * repeats, "text"), profile=profile).text == code


def test_only_the_regions_tokens_are_scored(serve):
    thought = says(f"<think>é</think><merged>\n{MERGED}</merged>")
    assert write(serve(thought).url, profile=CHAT) == (MERGED, WHOLE)
    rambles = says(f"{MERGED}</merged>{'and so on ' * 99}")
    assert write(serve(rambles).url) == (MERGED, WHOLE - EACH)


def test_the_start_of_a_character_may_go_unscored(serve):
    def shape(tokens):
        return {"content": new_shape(tokens)["content"][1:]}

    assert write(serve(says("é = 1\n</merged>", shape=shape)).url) == ("é = 1\n", 15 * EACH)


@pytest.mark.parametrize(
    "damage",
    [
        lambda entries: entries[3].update(logprob=0.0, top_logprobs=[]),
        lambda entries: entries[3].update(logprob=None),
        lambda entries: entries[3].update(logprob=float("nan")),
        lambda entries: [entries.pop() for _ in range(3)],
    ],
    ids=["drafted", "null", "nan", "too few"],
)
def test_false_log_probabilities_are_not_passed_on(serve, damage):
    def shape(tokens):
        logprobs = new_shape(tokens)
        damage(logprobs["content"])
        return logprobs

    assert write(serve(says("é = 1\n</merged>", shape=shape)).url) == ("é = 1\n", None)


def test_answers_keep_their_order_and_few_are_asked_at_once(serve):
    meeting, active, most = threading.Barrier(AT_ONCE), [], []

    def play(request):
        active.append(request)
        most.append(len(active))
        meeting.wait(60)
        active.remove(request)
        request.complete(request.prompt.split("\n")[2] + "</merged>", usage={"prompt_tokens": 7})

    names, stats, progress = list("abcdefghijklmnop"[: 3 * AT_ONCE]), Stats(generated_tokens=5), []
    server = Server(serve(play).url, None, RAW, guide=False)
    answers = server.write([Task(f"{name}\n", "", "text") for name in names], stats, None, progress.append)
    assert ([answer.text for answer in answers], max(most)) == (names, AT_ONCE)
    assert progress == [11 * (done + 1) for done in range(len(names))]
    assert (stats.strategy, stats.prompt_tokens, stats.generated_tokens) == ("server", 7 * len(names), 5 + progress[-1])
    assert stats.decode_seconds > 0


def test_the_default_limit_gives_way_to_a_short_context(serve):
    assert write(serve(partial(servers.vllm, context=90)).url).text == MERGED
    with pytest.raises(ModelError, match="too short a context"):
        write(serve(partial(servers.vllm, context=90)).url, max_tokens=50)
    with pytest.raises(ModelError, match="too short a context"):
        write(serve(partial(servers.vllm, context=60)).url)


@pytest.mark.parametrize(
    ("code", "context"), [("a = 1\n" * 200, 100), ("long_name\n" * 500, 4096)], ids=["far", "near"]
)
def test_a_prompt_that_was_cut_silently_is_an_error(serve, code, context):
    task = TASK._replace(code=code)
    assert write(serve(partial(servers.ollama, context=8192)).url, task).text == MERGED
    with pytest.raises(ModelError, match=f"cut the prompt to {context} tokens"):
        write(serve(partial(servers.ollama, context=context)).url, task)


def test_a_cut_answer_is_an_error(serve):
    with pytest.raises(ModelError, match=r"short \(length\); raise --max-tokens"):
        write(serve(llama).url, max_tokens=5)
    with pytest.raises(ModelError, match=r"short \(abort\)"):
        write(serve(says(MERGED, finish="abort")).url)


def test_a_name_is_not_guessed(serve):
    url = serve(servers.ollama, models=["one", "two"]).url
    assert write(url, model="two").text == MERGED
    with pytest.raises(ModelError, match=r"lists one, two\); name one with --model"):
        write(url)
    with pytest.raises(ModelError, match=r"404 \(model not found\)"):
        write(url, model="three")


@pytest.mark.parametrize(
    ("listed", "model", "name"),
    [(["only"], None, "only"), (["a", "b"], "b", "b"), (["a", "b"], None, "the server's default model")],
)
def test_check_names_the_model(serve, listed, model, name):
    assert Server(serve(llama, models=listed).url, model, RAW, guide=False).check() == name


def test_it_needs_none_of_the_models_libraries():
    code = "import sys, applier.model.remote.server; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True, cwd=Path(__file__).parents[2]).split()
    assert not {"mlx", "numpy", "tokenizers", "transformers", "huggingface_hub"} & set(loaded)
