"""Writes a peft adapter in mlx-lm's format, with the logits that MLX must reproduce from it."""

import json
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file, save_file

RANK = 24  # the most that fits 15 MB in float16
SCALE = 2.0
MODULES = [*(f"self_attn.{name}_proj" for name in "qkvo"), *(f"mlp.{name}_proj" for name in ("gate", "up", "down"))]


def _lora_parameters(model: Any) -> dict[str, Any]:
    """By mlx-lm's names. Its matrices are the transposes of peft's."""
    split = (
        (name.removeprefix("base_model.model.").partition(".lora_"), own) for name, own in model.named_parameters()
    )
    return {f"{module}.lora_{rest[0].lower()}": parameter for (module, is_lora, rest), parameter in split if is_lora}


def restore(model: Any, folder: Path) -> None:
    tensors = load_file(folder / "adapters.safetensors")
    for name, parameter in _lora_parameters(model).items():
        parameter.data.copy_(tensors[name].T)


def export(model: Any, probe: list[int], folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    model, tensors = model.float().cpu().eval(), {}
    for name, parameter in _lora_parameters(model).items():
        parameter.data = parameter.data.half().float()  # so that the probe sees what is saved
        tensors[name] = parameter.data.T.contiguous().half()
    save_file(tensors, folder / "adapters.safetensors")
    parameters = {"rank": RANK, "scale": SCALE, "dropout": 0.0, "keys": MODULES}
    config = {"fine_tune_type": "lora", "num_layers": model.config.num_hidden_layers, "lora_parameters": parameters}
    (folder / "adapter_config.json").write_text(json.dumps(config, indent=2) + "\n")

    with torch.no_grad():
        best = model(input_ids=torch.tensor([probe])).logits[0].max(dim=-1)
    logits = [round(value, 4) for value in best.values.tolist()]
    (folder / "probe.json").write_text(
        json.dumps({"tokens": probe, "best": best.indices.tolist(), "logits": logits}) + "\n"
    )
