import json

import pytest
from mlx_lm import load as mlx_load

from applier import ModelError
from applier.model.decoder import load
from tests.model.tiny import END, save_model


def with_own_code(tmp_path, **configs):
    folder = save_model(tmp_path / "model", **configs)
    (folder / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w').close()\n")
    return str(folder)


def test_a_model_that_needs_its_own_code_is_not_loaded(tmp_path):
    with pytest.raises(ModelError, match="custom module"):
        load(with_own_code(tmp_path, config={"model_file": "own.py"}))
    assert not (tmp_path / "ran").exists()


def test_a_tokenizer_loads_without_its_own_code(tmp_path, capfd):
    config = {"auto_map": {"AutoConfig": "own.Config"}}
    tokenizer_config = {"auto_map": {"AutoTokenizer": ["own.Tokenizer", "own.Tokenizer"]}}
    assert load(with_own_code(tmp_path, config=config, tokenizer_config=tokenizer_config)).stop_tokens == {END}
    assert not (tmp_path / "ran").exists()
    assert capfd.readouterr().out == ""


@pytest.mark.parametrize("file", ["config.json", "model.safetensors", "tokenizer.json"])
@pytest.mark.parametrize("damage", [lambda path: path.unlink(), lambda path: path.write_text("{")], ids=["gone", "cut"])
def test_a_damaged_folder_is_a_model_error(tmp_path, file, damage):
    damage(save_model(tmp_path) / file)
    with pytest.raises(ModelError, match=tmp_path.name):
        load(str(tmp_path))


def test_every_end_token_stops(tmp_path):
    assert load(str(save_model(tmp_path, config={"eos_token_id": [END, 7]}))).stop_tokens == {END, 7}


@pytest.mark.parametrize(("named", "generation"), [(None, None), (0, None), (7, [8, 9])])
def test_stop_tokens_are_those_of_mlx_lm(tmp_path, named, generation):
    folder = save_model(tmp_path, config={"eos_token_id": named})
    (folder / "generation_config.json").write_text(json.dumps({"eos_token_id": generation}))
    assert load(str(folder)).stop_tokens == mlx_load(str(folder))[1].eos_token_ids
