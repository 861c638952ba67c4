import json
import shutil
from pathlib import Path

import mlx.core as mx
import pytest

import applier
from applier.model.decoder import load
from applier.model.hub import BASE_MODEL, DEFAULT_MODEL, adapter_folder, model_folder
from bench.casefiles import read_cases

PROBE = json.loads((Path(__file__).parent / "probe.json").read_text())
CASES = {case["id"]: case for case in read_cases(Path(__file__).parents[1] / "cases")}


def assert_gives_the_logits_of_training(model):
    logits = model(mx.array([PROBE["tokens"]]))[0]
    assert mx.argmax(logits, axis=-1).tolist() == PROBE["best"]
    assert mx.max(logits, axis=-1).tolist() == pytest.approx(PROBE["logits"], abs=0.05)


def test_fused_adapter_gives_the_logits_that_pytorch_gave():
    assert_gives_the_logits_of_training(load(DEFAULT_MODEL).model)


def test_mlx_lm_reads_the_adapter_too():
    from mlx_lm.utils import load_adapters, load_model

    model, _ = load_model(model_folder(BASE_MODEL))
    model.set_dtype(mx.float32)
    assert_gives_the_logits_of_training(load_adapters(model, str(adapter_folder(DEFAULT_MODEL))))


def test_adapter_fits_in_15_megabytes():
    assert sum(file.stat().st_size for file in adapter_folder(DEFAULT_MODEL).iterdir()) <= 15_000_000


def test_a_missing_tensor_is_an_error(tmp_path):
    shutil.copy(adapter_folder(DEFAULT_MODEL) / "adapter_config.json", tmp_path)
    tensors = mx.load(str(adapter_folder(DEFAULT_MODEL) / "adapters.safetensors"))
    del tensors["model.layers.3.mlp.up_proj.lora_b"]
    mx.save_safetensors(str(tmp_path / "adapters.safetensors"), tensors)
    with pytest.raises(applier.ModelError, match="do not fit"):
        load(str(tmp_path))


def merge(case, **options):
    return applier.merge(
        case["original"], case["snippet"], path=case["path"], instruction=case["instruction"], **options
    )


def test_default_model_settles_what_structure_refuses():
    case = CASES["Makefile:boot-size-check"]
    with pytest.raises(applier.Refused):
        merge(case, engine="structure")
    result = merge(case)
    assert (result.text, result.engine) == (case["expected"], "model")


def test_default_model_merges_unguided():
    case = CASES["basket_js:markers-inside-body"]
    result = merge(case, engine="model", decoder=applier.Decoder(applier.DecodeOptions(guide=False)))
    assert (result.text, result.stats.strategy) == (case["expected"], "speculative")


def test_default_model_writes_a_merge_that_is_no_reading():
    case = CASES["tally_py:except-gains-name"]
    result = merge(case, engine="model", decoder=applier.Decoder(applier.DecodeOptions(guide=False)))
    assert result.text == case["expected"]
    assert "written" in [note.kind for note in result.notes]
