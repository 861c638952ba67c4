"""Reads and writes an adapter in mlx-lm's format, with the logits that MLX must reproduce from it."""

import json
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file, save_file

from applier.model.hub import BASE_MODEL, model_folder
from training.batches import Sample, Shape, batches
from training.network import MODULES, RANK, SCALE, Network


def restore(network: Network, folder: Path) -> None:
    tensors = load_file(folder / "adapters.safetensors")
    for name, stacked in network.adapter.items():
        stacked.data.copy_(torch.stack([tensors[f"model.layers.{layer}.{name}"] for layer in range(network.layers)]))


def save(network: Network, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    tensors = {
        f"model.layers.{layer}.{name}": matrix.half()
        for name, stacked in network.adapter.items()
        for layer, matrix in enumerate(stacked.detach().cpu())
    }
    save_file(tensors, folder / "adapters.safetensors")
    parameters = {"rank": RANK, "scale": SCALE, "dropout": 0.0, "keys": MODULES}
    config = {"fine_tune_type": "lora", "num_layers": network.layers, "lora_parameters": parameters}
    (folder / "adapter_config.json").write_text(json.dumps(config, indent=2) + "\n")


def write_probe(sample: Sample, folder: Path) -> None:
    """From the saved adapter, in float32."""
    network, length = Network(model_folder(BASE_MODEL), "cpu", torch.float32), len(sample.tokens)
    restore(network, folder)
    [batch] = batches([sample], Shape(length, length))
    with torch.no_grad():
        best = network.logits(batch._replace(places=np.arange(length, dtype=np.int32))).max(dim=-1)
    logits = [round(value, 4) for value in best.values.tolist()]
    probe = {"tokens": sample.tokens.tolist(), "best": best.indices.tolist(), "logits": logits}
    (folder / "probe.json").write_text(json.dumps(probe) + "\n")
