"""What becomes of a model's answer. A server on loopback plays the model, so that each answer is known."""

import re
from functools import cache
from pathlib import Path

import pytest

from applier import DecodeOptions, Decoder, Reason, Refused, merge
from applier.align.decide import THRESHOLDS
from bench.casefiles import read_cases
from tests.commands import command
from tests.remote.servers import running
from training.fit.opinion import chooser_of

CASES = {case["id"]: case for case in read_cases(Path(__file__).parents[1] / "cases")}
DOUBT = CASES["client_go:not-found"]
SURE = {"path": "a.py", "original": "a = 1\nb = 2\nc = 3\n", "snippet": "a = 1\nb = 5\nc = 3\n", "instruction": None}


def merged(case, url=None, engine="auto", least=0, **options):
    decoder = Decoder(DecodeOptions(model_url=url, **options))
    told = {"path": case["path"], "instruction": case["instruction"], "engine": engine, "decoder": decoder}
    return merge(case["original"], case["snippet"], min_confidence=least, **told)


@cache
def unsure():
    """A case that structure merges with little confidence, and that has one doubt."""
    for case in sorted(CASES.values(), key=lambda case: len(case["original"])):
        try:
            is_unsure = merged(case, engine="structure").confidence < 0.8
        except Refused:
            continue
        if is_unsure and [len(view.task.readings) > 1 for view in chooser_of(case).views()] == [True]:
            return case


def readings(case):
    [view] = chooser_of(case).views()
    return [text for text, _ in view.task.readings]


def writing(text, log_probability=-0.001):
    def scores(tokens):
        return {"tokens": tokens, "token_logprobs": [log_probability / len(tokens)] * len(tokens)}

    return running(lambda request: request.complete(f"{text}</merged>", shape=scores))


def test_a_sure_answer_settles_what_structure_refuses():
    with pytest.raises(Refused):
        merged(DOUBT, engine="structure")
    with writing(readings(DOUBT)[0]) as server:
        result = merged(DOUBT, server.url)
    assert (result.text, result.engine, result.stats.strategy) == (DOUBT["expected"], "model", "server")
    assert result.confidence >= THRESHOLDS["sure"]


@pytest.mark.parametrize(
    ("change", "log_probability"),
    [
        (lambda text: text, -4),
        (lambda text: text.replace("\n\t", "\n\tos.Exit(1)\n\t", 1), -0.001),
        (lambda text: re.sub(r"\n\t.*", "", text), -0.001),
        (lambda text: "", -0.001),
    ],
    ids=["unsure", "invented", "lossy", "empty"],
)
@pytest.mark.parametrize("guide", [True, False])
def test_any_other_answer_leaves_the_refusal(change, log_probability, guide):
    with writing(change(readings(DOUBT)[0]), log_probability) as server, pytest.raises(Refused) as refusal:
        merged(DOUBT, server.url, guide=guide)
    assert (refusal.value.reason, len(server.requests)) == (Reason.AMBIGUOUS, 1)


def test_a_second_opinion_moves_the_confidence_both_ways():
    case = unsure()
    alone = merged(case, engine="structure")
    with writing(readings(case)[0]) as server:
        agreed = merged(case, server.url)
    assert agreed.text == alone.text
    assert agreed.confidence > alone.confidence
    with writing(readings(case)[1], -0.3) as server, pytest.raises(Refused, match="confidence"):
        merged(case, server.url, least=alone.confidence)


def test_a_sure_merge_sends_nothing():
    with writing("") as server:
        assert merged(SURE, server.url).engine == "structure"
    assert server.requests == []


def test_past_the_budget_structure_decides_and_says_so():
    with writing("") as server:
        with pytest.raises(Refused, match=r"longer than 20 tokens \(--token-budget\)"):
            merged(DOUBT, server.url, token_budget=20)
        result = merged(unsure(), server.url, token_budget=20)
    assert result.text == merged(unsure(), engine="structure").text
    assert [note.kind for note in result.notes if "20 tokens" in note.message] == ["unreviewed"]
    assert server.requests == []


def test_a_second_opinion_is_no_reason_to_need_the_model():
    result = merged(unsure(), model="nobody/nothing", download=False)
    assert result.text == merged(unsure(), engine="structure").text
    assert "not on this machine" in result.notes[-1].message
    assert "longer than 5 tokens" in merged(unsure(), max_tokens=5).notes[-1].message


@pytest.fixture
def doubt(project):
    (project / "client.go").write_bytes(DOUBT["original"].encode())
    (project / "edit").write_bytes(DOUBT["snippet"].encode())
    return "client.go", "edit", "--json", *(["--instruction", DOUBT["instruction"]] if DOUBT["instruction"] else [])


def test_the_command_uses_the_server_that_the_flag_or_the_environment_names(doubt, project, monkeypatch):
    with writing(readings(DOUBT)[0]) as server:
        assert command(*doubt, "--dry-run", "--model-url", server.url).code == 0
        monkeypatch.setenv("APPLY_EDIT_MODEL_URL", server.url)
        assert command(*doubt).code == 0
    assert (len(server.requests), (project / "client.go").read_bytes().decode()) == (2, DOUBT["expected"])


def test_a_project_cannot_name_a_server(doubt, project):
    with writing("") as server:
        (project / "pyproject.toml").write_text(f'[tool.apply-edit]\nmodel-url = "{server.url}"\n')
        outcome = command(*doubt, "--dry-run")
    assert server.requests == []
    assert "ignoring `model-url`" in outcome.err


def test_a_dead_server_is_an_error_with_nothing_written(doubt, project):
    with writing("") as server:
        pass
    outcome = command(*doubt, "--model-url", server.url)
    assert (outcome.code, outcome.json["status"]) == (2, "error")
    assert (project / "client.go").read_bytes().decode() == DOUBT["original"]


PAY = {
    "path": "a.go",
    "instruction": None,
    "original": "package a\n\nfunc Pay(u User) error {\n\tif !u.OK {\n\t\treturn errDenied\n\t}\n\tlock()\n"
    "\tcharge(u)\n\tunlock()\n\treturn nil\n}\n\nfunc B() {\n\tb()\n}\n",
    "snippet": "// ...\n\tcharge(u)\n\tlog(u)\n\tunlock()\n\treturn nil\n}\n}\n\nfunc B() {\n// ...\n",
}


@pytest.mark.parametrize("options", [{}, {"engine": "model", "guide": False}], ids=str)
def test_a_stray_bracket_is_not_paid_for_with_one_of_the_files(options):
    with writing(readings(PAY)[0].replace("\t}\n", "", 1)) as server, pytest.raises(Refused):
        merged(PAY, server.url, **options)
    assert len(server.requests) == 1


def test_doubts_that_the_model_has_not_read_stay_open():
    names = ["alpha", "bravo", "carol", "delta", "echo", "fox", "golf", "hotel"]
    filler = "".join(f"def {{0}}_{at}(x):\n    return x + {at}\n\n\n" for at in range(5))
    function = "def run_{0}(job):\n    start_{0}(job)\n    fetch_{0}(job)\n    finish_{0}(job)\n\n\n" + filler
    hunk = "def run_{0}(job):\n    assert job.ready_{0}\n# ... existing code ...\n\n"
    case = SURE | {
        "original": "".join(map(function.format, names)),
        "snippet": "# ...\n" + "".join(map(hunk.format, names)),
    }

    def agrees(request):
        code = request.prompt.partition("<code>\n")[2].partition("</code>")[0]
        name = re.search(r"ready_(\w+)", request.prompt)[1]
        request.complete(
            code.replace(f"    start_{name}", f"    assert job.ready_{name}\n    start_{name}") + "</merged>"
        )

    with running(agrees) as server:
        assert merged(case, server.url, token_budget=9000).text.count("assert") == len(server.requests) == 8
        with pytest.raises(Refused):
            merged(case, server.url, token_budget=500)
    assert len(server.requests) > 8
