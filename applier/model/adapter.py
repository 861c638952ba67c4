"""Fuses a LoRA adapter in mlx-lm's format into a model's weights, so that it costs nothing to run."""

import json
from pathlib import Path
from typing import Any

import mlx.core as mx

from applier.errors import ModelError


def fuse_adapter(model: Any, folder: Path) -> None:
    """Unlike mlx-lm's loader, this fails when a tensor is missing or left over."""
    config = json.loads((folder / "adapter_config.json").read_bytes())
    tensors: Any = mx.load(str(folder / "adapters.safetensors"))
    modules, layers, lora = dict(model.named_modules()), len(model.layers), config["lora_parameters"]
    names = [
        f"model.layers.{layer}.{key}" for layer in range(layers - config["num_layers"], layers) for key in lora["keys"]
    ]
    if set(tensors) != {f"{name}.lora_{side}" for name in names for side in "ab"} or not set(names) <= set(modules):
        raise ModelError("the adapter's tensors do not fit the base model")
    for name in names:
        down, up = (tensors[f"{name}.lora_{side}"].astype(mx.float32) for side in "ab")
        modules[name].weight = mx.addmm(modules[name].weight, up.T, down.T, alpha=lora["scale"])
