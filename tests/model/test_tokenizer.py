import subprocess
import sys

import pytest
from tokenizers import Tokenizer

from applier.model.hub import model_folder
from applier.model.tokenizer import load_tokenizer
from tests.model.tiny import END, SMOLLM, save_model

TEXTS = ["rows = [\n    1,\n    22,\n]\n", "a  1\t\t2   345 ½\n\n\n6", " é 字 <|im_end|>  7"]


@pytest.fixture(scope="module")
def tokenizer():
    return load_tokenizer(model_folder(SMOLLM))


@pytest.mark.parametrize("split", [False, True])
@pytest.mark.parametrize("text", TEXTS)
def test_it_encodes_as_the_file_says(tokenizer, text, split):
    exact = Tokenizer.from_file(str(model_folder(SMOLLM) / "tokenizer.json"))
    exact.encode_special_tokens = split
    tokens = tokenizer.encode(text, split_special_tokens=split)
    assert (tokens, tokenizer.decode(tokens)) == (exact.encode(text).ids, text)
    assert (tokenizer.eos_token_id in tokens) == ("<|im_end|>" in text and not split)


def test_the_template_and_special_tokens_stay(tokenizer):
    chat = tokenizer.apply_chat_template([{"role": "user", "content": "a"}], tokenize=False)
    assert chat.endswith("<|im_start|>user\na<|im_end|>\n")
    assert (tokenizer.bos_token_id, tokenizer.eos_token_id) == (1, 2)


def test_a_special_token_that_only_the_config_names_keeps_its_id(tmp_path):
    tokenizer = load_tokenizer(save_model(tmp_path, tokenizer_config={"eos_token": "<end>"}))
    assert (tokenizer.eos_token_id, tokenizer.encode("<end>")) == (END + 2, [END + 2])


def test_it_needs_no_mlx(tiny_folder):
    code = (
        "import sys, pathlib; sys.modules.update(mlx=None, mlx_lm=None);"
        "from applier.model.tokenizer import load_tokenizer;"
        "print(load_tokenizer(pathlib.Path(sys.argv[1])).eos_token_id)"
    )
    assert subprocess.check_output([sys.executable, "-c", code, tiny_folder], text=True) == f"{END}\n"
