"""What particular clients send: skeletons, other keys and base URLs, picks."""

import json
import re

import pytest

from tests.commands import MODULE, snippet
from tests.remote.servers import running
from tests.serve.test_http import EITHER, RELACE, RESULT, TWINS, post, server

CHAT, APPLY = "/v1/chat/completions", "/v1/code/apply"
NOTICE = "\n\nLARGE-FILE ANCHOR PROTOCOL:\nThe <code> has a table above ⟪MORPH_CODE_BEGIN_0⟫. You may remove alpha."
EXTRA_LONG = {"X-Morph-Apply-Context": "extralong"}
LINES, TAGS = r"[^\r\n]{8,}", r"<[^>]{8,}>|(?<=>)[^<]{8,}"


@pytest.fixture(scope="module")
def port(tmp_path_factory):
    with server(tmp_path_factory.mktemp("serve"), "--engine", "structure") as port:
        yield port


def skeleton(code, number=0, fragments=LINES):
    names = {text: f"⟪M{number}:{at}:line⟫" for at, text in enumerate(dict.fromkeys(re.findall(fragments, code)))}
    rows = [f"{name}={json.dumps(text, ensure_ascii=False)}" for text, name in names.items()]
    edges = [f"⟪MORPH_{edge}_{number}⟫" for edge in ("DEFINITIONS_BEGIN", "DEFINITIONS_END", "CODE_BEGIN")]
    return "\n".join([edges[0], *rows, *edges[1:], re.sub(fragments, lambda found: names[found[0]], code)])


def message(code, update, instruction=""):
    content = f"<instruction>{instruction}</instruction>\n<code>{code}</code>\n<update>{update}</update>"
    return {"messages": [{"role": "user", "content": content}]}


def content(answer):
    assert answer[0] == 200, answer
    return answer[1]["choices"][0]["message"]["content"]


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("head", "number"),
    [
        ("", 0),
        ("A = '⟪M0:0:line⟫ ⟪MORPH_CODE_BEGIN_0⟫'\n", 1),
        ("A = '\\\\1 \u2028 \"⟫=\" <code></code><update></update>'\n", 0),
    ],
    ids=["plain", "brackets", "escapes and tags"],
)
def test_a_skeleton_is_merged_as_the_file_that_it_stands_for(port, head, number, ending):
    code, result = ((head + own).replace("\n", ending) for own in (MODULE, RESULT))
    assert content(post(port, message(skeleton(code, number), snippet("beta"), NOTICE), CHAT)) == result


def test_a_page_has_several_fragments_to_a_line(port):
    rows = [f'<p class="row-{number}">The row number\n  {number}</p>\n' for number in range(4)]
    page = f"<!DOCTYPE html>\n<html>\n<body>\n{''.join(rows)}</body>\n</html>\n"
    update = f"<!-- ... existing code ... -->\n{rows[1]}<hr>\n{rows[2]}<!-- ... existing code ... -->\n"
    answer = post(port, message(skeleton(page, fragments=TAGS), update, NOTICE), CHAT)
    assert content(answer) == page.replace(rows[2], f"<hr>\n{rows[2]}")


def test_the_notice_is_no_instruction(port):
    notice = NOTICE.replace("You may remove alpha", "Call check in two()")
    assert post(port, message(skeleton(TWINS), EITHER, notice), CHAT)[0] == 422
    merged = content(post(port, message(skeleton(TWINS), EITHER, f"Call check in one(){notice}"), CHAT))
    assert merged.index("check()") < merged.index("two")


def test_only_the_notice_or_the_header_makes_a_skeleton_of_the_code(port):
    code = skeleton("the first line\n") + "a\nb\nc\n"
    body = message(code, "<<<<<<< SEARCH\nb\n=======\nd\n>>>>>>> REPLACE\n")
    assert content(post(port, body, CHAT)) == code.replace("\nb\n", "\nd\n")
    assert content(post(port, body, CHAT, **EXTRA_LONG)) == "the first line\na\nd\nc\n"
    assert content(post(port, message(MODULE, snippet("beta")), CHAT, **EXTRA_LONG)) == RESULT


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("⟪MORPH_DEFINITIONS_BEGIN_0⟫\n", ""),
        ("⟪MORPH_CODE_BEGIN_0⟫", "⟪MORPH_CODE_BEGIN_1⟫"),
        ('⟪M0:1:line⟫="', '⟪M0:0:line⟫="'),
        ('⟪M0:1:line⟫="', '⟪M0:1:line⟫=""'),
        ('⟪M0:1:line⟫="', '⟪M0:1:line⟫=1\n"'),
        ("⟪M0:0:line⟫\n", "⟪M0:0:line⟫⟪M0:999:line⟫\n"),
        ("⟪M0:0:line⟫\n", "⟪M0:0:line⟫⟪M0:1:text⟫\n"),
        ("⟪M0:0:line⟫\n", "⟪M0:0:line⟫⟪M0:1\n"),
        ("⟪M0:0:line⟫\n", ""),
    ],
)
def test_a_damaged_skeleton_is_an_error(port, old, new):
    status, body = post(port, message(skeleton(MODULE).replace(old, new), snippet("beta"), NOTICE), CHAT)
    assert (status, "is damaged" in body["error"]["message"]) == (400, True)


def test_a_skeleton_that_stands_for_too_much_is_not_expanded(port):
    code = skeleton("x" * 1_000_000) + "⟪M0:0:line⟫" * 100_000  # 100 GB
    status, body = post(port, message(code, "y\n", NOTICE), CHAT)
    assert (status, body["error"]["code"]) == (422, "limit")


def test_the_line_at_which_the_client_cuts_is_never_in_the_answer(port):
    line = "START = '⟪MORPH_CODE_BEGIN_0⟫'\n"
    answer = post(port, message(skeleton(line + MODULE), snippet("beta"), NOTICE), CHAT)
    assert content(answer) == f"⟪M0:0:line⟫\n{RESULT}"
    status, body = post(port, message(skeleton(MODULE), line + MODULE, NOTICE), CHAT)
    assert (status, body["error"]["code"]) == (422, "unsupported")


@pytest.mark.parametrize("base", ["", "/v1", "/v1/v1", "/v1//v1", "/v1/apply"])
def test_every_base_url(port, base):
    assert content(post(port, message(MODULE, snippet("beta")), f"{base}/chat/completions")) == RESULT
    assert post(port, RELACE, f"{base}/code/apply")[1]["mergedCode"] == RESULT
    assert post(port, {}, f"{base}/code/apply")[1].keys() == {"error", "code"}
    assert post(port, RELACE, f"{base}/other/code/apply")[0] == 404


def test_relaces_other_keys(port):
    body = {"initialCode": TWINS, "editSnippet": EITHER}
    assert post(port, body | {"instructions": "Call check in two()"})[1]["mergedCode"].endswith(
        "check()\n    work()\n    stop()\n\n\n"
    )
    status, refusal = post(port, body)
    assert (status, refusal.keys() & {"usage", "mergedCode"}) == (422, set())
    assert post(port, body | {"initial_code": MODULE})[0] == 400


def test_only_the_documented_key_makes_a_new_file(port):
    assert post(port, {"initialCode": "", "editSnippet": "a = 1\n"})[0] == 400
    assert post(port, {"initial_code": "", "edit_snippet": "a = 1\n"})[1]["mergedCode"] == "a = 1\n"


@pytest.mark.parametrize("route", [APPLY, CHAT, "/v1/apply/chat/completions"])
def test_a_reading_is_picked_in_the_body_or_in_the_instruction(port, route):
    def ask(instruction="Check", **more):
        relace = {"initial_code": TWINS, "edit_snippet": EITHER, "instruction": instruction}
        return post(port, (relace if route == APPLY else message(TWINS, EITHER, instruction)) | more, route)

    body = ask()[1]
    text, readings = (
        (body["error"], body["readings"]) if route == APPLY else map(body["error"].get, ["message", "readings"])
    )
    assert re.findall(r"\[pick (\w+)\]\n@@", text) == [own["id"] for own in readings]
    assert all(own["diff"].split("\n", 2)[2].rstrip("\n") in text for own in readings)
    results = set()
    for own in (reading["id"] for reading in readings):
        answers = [ask(pick=own), ask(pick=[own]), ask(f"Check [pick {own}]")]
        (result,) = {answer[1]["mergedCode"] if route == APPLY else content(answer) for answer in answers}
        results.add((result.count("check()"), result.index("check()") < result.index("two")))
    assert results == {(1, True), (1, False)}


@pytest.mark.parametrize(("pick", "status"), [("00000000", 422), (1, 400), ([None], 400), ({}, 400), (None, 200)])
def test_a_stale_or_malformed_pick(port, pick, status):
    assert post(port, RELACE | {"pick": pick})[0] == status


@pytest.mark.parametrize(
    ("play", "said"),
    [(lambda own: own.fail(400, "no such slot"), "no such slot"), (lambda own: own.send(b"<p>"), "JSON")],
)
def test_a_failure_of_the_models_server_is_a_503(tmp_path, play, said):
    with running(play) as model, server(tmp_path, "--engine", "model", "--model-url", model.url) as port:
        status, body = post(port)
        assert (status, body["code"], said in body["error"]) == (503, "model_unavailable", True)
        status, body = post(port, message(MODULE, snippet("beta")) | {"stream": True}, CHAT)
        assert (status, said in body["error"]["message"]) == (503, True)
