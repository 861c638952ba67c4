"""Writes the base model with an adapter fused into it as one GGUF file, for llama.cpp and Ollama.

usage: python -m training.to_gguf OUT.gguf [--model ADAPTER_FOLDER]
"""

import argparse
import json
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from numpy.typing import NDArray

from applier.errors import ApplyEditError, InputError
from applier.model.hub import DEFAULT_MODEL, adapter_folder, model_folder

Tensors = dict[str, NDArray[np.float32]]

# The model was trained on the bare prompt, and some servers apply a template to every request.
_PASS_THROUGH = "{% for message in messages %}{{ message['content'] }}{% endfor %}"


def read_tensors(file: Path) -> Tensors:
    """By hand, since safetensors cannot give bfloat16 to numpy."""
    data = np.memmap(file, mode="r")
    start = 8 + int.from_bytes(data[:8].tobytes(), "little")
    header, tensors = json.loads(data[8:start].tobytes()), {}
    header.pop("__metadata__", None)
    for name, entry in header.items():
        raw = data[start:][slice(*entry["data_offsets"])].view({"BF16": "<u2", "F16": "<f2"}.get(entry["dtype"], "<f4"))
        wide = (raw.astype(np.uint32) << 16).view(np.float32) if entry["dtype"] == "BF16" else raw.astype(np.float32)
        tensors[name] = np.asarray(wide).reshape(entry["shape"])
    return tensors


def _fuse(weights: Tensors, adapter: Path, layers: int) -> None:
    config = json.loads((adapter / "adapter_config.json").read_bytes())
    tensors, lora = read_tensors(adapter / "adapters.safetensors"), config["lora_parameters"]
    names = [f"model.layers.{n}.{key}" for n in range(layers - config["num_layers"], layers) for key in lora["keys"]]
    known = all(f"{name}.weight" in weights for name in names)
    if not known or set(tensors) != {f"{name}.lora_{side}" for name in names for side in "ab"}:
        raise InputError("the adapter's tensors do not fit the base model")
    for name in names:
        weights[f"{name}.weight"] += lora["scale"] * (tensors[f"{name}.lora_a"] @ tensors[f"{name}.lora_b"]).T


def _add_shape(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    writer.add_file_type(gguf.LlamaFileType.MOSTLY_F16)
    writer.add_vocab_size(config["vocab_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_rope_dimension_count(config["hidden_size"] // config["num_attention_heads"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])


def _add_tokenizer(writer: gguf.GGUFWriter, config: dict[str, Any], tokenizer: dict[str, Any]) -> None:
    tokens = {index: token for token, index in tokenizer["model"]["vocab"].items()}
    # Renamed: a server would take `<filename>` or `<|im_end|>` in the code for the token, and never write it back.
    special = {token["id"]: f"<|apply-edit-{token['id']}|>" for token in tokenizer["added_tokens"]}
    tokens |= special
    indices = range(config["vocab_size"])
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list([tokens[index] for index in indices])
    writer.add_token_types([gguf.TokenType.CONTROL if index in special else gguf.TokenType.NORMAL for index in indices])
    writer.add_token_merges(tokenizer["model"]["merges"])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)
    writer.add_chat_template(_PASS_THROUGH)


def export(out: Path, model: str = DEFAULT_MODEL) -> None:
    adapter = adapter_folder(model)
    if adapter is None:
        raise InputError(f"{model} is not an adapter's folder")
    base = model_folder(model)
    config, weights = json.loads((base / "config.json").read_bytes()), read_tensors(base / "model.safetensors")
    _fuse(weights, adapter, config["num_hidden_layers"])

    writer = gguf.GGUFWriter(out, "llama")
    writer.add_name(DEFAULT_MODEL)
    _add_shape(writer, config)
    _add_tokenizer(writer, config, json.loads((base / "tokenizer.json").read_bytes()))
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    rotated = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    for name in list(weights):
        tensor = weights.pop(name)
        if heads := rotated.get(name.split(".")[-2]):  # llama.cpp rotates neighbouring rows, not a head's two halves
            tensor = tensor.reshape(heads, 2, -1, tensor.shape[1]).swapaxes(1, 2).reshape(tensor.shape)
        own = f"{names.get_name(name.removesuffix('.weight'))}.weight"
        writer.add_tensor(own, tensor.astype(np.float16) if tensor.ndim == 2 else tensor)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("out", type=Path)
    parser.add_argument("--model", default=DEFAULT_MODEL, help="an adapter's folder; by default the one that ships")
    arguments = parser.parse_args()
    try:
        export(arguments.out, arguments.model)
    except (ApplyEditError, OSError) as error:
        parser.error(str(error))


if __name__ == "__main__":
    main()
