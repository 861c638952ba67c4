"""The export, on a base of a few numbers. tests/remote runs the real one in llama-server."""

import json

import gguf
import numpy as np
import pytest
from safetensors.numpy import save_file

from applier.errors import InputError
from training import to_gguf

CONFIG = {
    "vocab_size": 3,
    "num_hidden_layers": 1,
    "max_position_embeddings": 64,
    "hidden_size": 8,
    "intermediate_size": 8,
    "num_attention_heads": 2,
    "num_key_value_heads": 1,
    "rope_theta": 100,
    "rms_norm_eps": 1e-5,
    "bos_token_id": 0,
    "eos_token_id": 0,
}
TOKENIZER = {"added_tokens": [{"id": 0}], "model": {"vocab": {"aa": 2, "<end>": 0, "a": 1}, "merges": ["a a"]}}
QUERY, NORM = "model.layers.0.self_attn.q_proj", "model.norm"
BASE = np.arange(64, dtype=np.float32).reshape(8, 8)
DOWN, UP = np.eye(8, 1, dtype=np.float16), np.arange(8, dtype=np.float16)[None]


@pytest.fixture
def adapter(tmp_path, monkeypatch):
    base, adapter = tmp_path / "base", tmp_path / "adapter"
    lora = {"num_layers": 1, "lora_parameters": {"scale": 2.0, "keys": ["self_attn.q_proj"]}}
    files = {base / "config.json": CONFIG, base / "tokenizer.json": TOKENIZER, adapter / "adapter_config.json": lora}
    for file, data in files.items():
        file.parent.mkdir(exist_ok=True)
        file.write_text(json.dumps(data))
    save_file({f"{QUERY}.weight": BASE, f"{NORM}.weight": BASE[0]}, base / "model.safetensors")
    save_file({f"{QUERY}.lora_a": DOWN, f"{QUERY}.lora_b": UP}, adapter / "adapters.safetensors")
    monkeypatch.setattr(to_gguf, "model_folder", lambda _: base)
    return adapter


def test_the_adapter_is_fused_and_rows_are_in_llamas_order(adapter, tmp_path):
    to_gguf.export(tmp_path / "out.gguf", str(adapter))
    reader, fused = gguf.GGUFReader(tmp_path / "out.gguf"), BASE.copy()
    fused[:, 0] += 2 * np.arange(8)
    assert {tensor.name: (tensor.data.dtype, tensor.data.tolist()) for tensor in reader.tensors} == {
        "blk.0.attn_q.weight": (np.float16, fused[[0, 2, 1, 3, 4, 6, 5, 7]].tolist()),
        "output_norm.weight": (np.float32, BASE[0].tolist()),
    }
    assert reader.fields["tokenizer.ggml.tokens"].contents() == ["<|apply-edit-0|>", "a", "aa"]


def test_bfloat16_is_widened(tmp_path):
    header = json.dumps({"x": {"dtype": "BF16", "shape": [2], "data_offsets": [0, 4]}}).encode()
    (tmp_path / "file").write_bytes(len(header).to_bytes(8, "little") + header + bytes.fromhex("803f20c0"))
    assert to_gguf.read_tensors(tmp_path / "file")["x"].tolist() == [1.0, -2.5]


def test_a_wrong_adapter_writes_nothing(adapter, tmp_path):
    save_file({f"{QUERY}.lora_a": DOWN}, adapter / "adapters.safetensors")
    for model, said in ((adapter, "do not fit"), (tmp_path, "not an adapter's folder")):
        with pytest.raises(InputError, match=said):
            to_gguf.export(tmp_path / "out.gguf", str(model))
    assert not (tmp_path / "out.gguf").exists()
