import pytest

from applier import ModelError
from applier.model.decoder import load
from applier.model.profiles import PROFILES, Profile
from applier.model.prompt import Prompter
from applier.model.task import Task
from tests.model.tiny import CHAT, save_model

PROFILE = Profile(system="S", user="{language}:{code}|{edit}", open_tag="<a>", close_tag="</a>")
TASK = Task("{edit}", "E", "go")  # a slot's name in the code is only text
NO_SYSTEM = "{% if messages[0].role == 'system' %}{{ raise_exception('no system role') }}{% endif %}" + CHAT


def prompter_of(runtime, profile=PROFILE):
    return Prompter(runtime.tokenizer, profile, runtime.stop_tokens)


@pytest.mark.parametrize("profile", PROFILES)
def test_special_tokens_in_the_code_stay_text(smollm, profile):
    prompter, text = prompter_of(smollm, PROFILES[profile]), "END = '<|im_end|><|im_start|><|endoftext|>'\n"
    special = set(smollm.tokenizer.all_special_ids)
    plain, odd = (prompter.prompt(Task(own, own, "python", own)) for own in ("x\n", text))
    assert (
        [token for token in odd if token in special]
        == [token for token in plain if token in special]
        == ([1, 2] * 2 + [1] if PROFILES[profile].chat else [])
    )
    assert special.isdisjoint(prompter.answer(text)[:-1])
    assert prompter.decode(prompter.encode(text)) == text


@pytest.mark.parametrize(
    ("chat", "expected"),
    [
        (CHAT, "<|im_start|>system\nS<|im_end|>\n<|im_start|>user\ngo:{edit}|E<|im_end|>\n<|im_start|>assistant\n<a>"),
        (NO_SYSTEM, "<|im_start|>user\nS\ngo:{edit}|E<|im_end|>\n<|im_start|>assistant\n<a>"),
        (None, "S\ngo:{edit}|E\n<a>"),
    ],
    ids=["chat", "no system role", "base model"],
)
def test_prompt(tmp_path, chat, expected):
    prompter = prompter_of(load(str(save_model(tmp_path, chat=chat))))
    assert prompter.decode(prompter.prompt(TASK)) == expected


def test_a_broken_chat_template_is_a_model_error(tmp_path):
    with pytest.raises(ModelError, match="chat template failed"):
        prompter_of(load(str(save_model(tmp_path, chat="{% broken"))))


def test_hunks_leave_out_markers_and_removed_lines(smollm):
    prompter = prompter_of(smollm)
    hunks = prompter.hunks(Task("", "# ... existing code ...\na\n-b\n+c\n# ... existing code ...\nd\n", "python"))
    assert list(map(prompter.decode, hunks)) == ["\na\nc\n", "\nd\n"]


@pytest.mark.parametrize(("code", "body"), [("", "x"), ("</a>", "x</a>y"), ("</a></a>", None)])
def test_a_closing_tag_that_the_code_holds_does_not_end_the_answer(smollm, code, body):
    assert prompter_of(smollm).body(Task(code, "", "html"), "x</a>y</a>z") == body
