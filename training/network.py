"""The base model, a Llama, with a LoRA adapter: in plain PyTorch, over packed batches."""

import json
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file
from torch import Tensor
from torch.nn import functional

from training.batches import LONGEST, NO_TARGET, Batch, Integers

RANK = 24  # the most that fits 15 MB in float16
SCALE = 2.0
_FUSED = (
    ("self_attn.q_proj", "self_attn.k_proj", "self_attn.v_proj"),
    ("self_attn.o_proj",),
    ("mlp.gate_proj", "mlp.up_proj"),
    ("mlp.down_proj",),
)
MODULES = [module for group in _FUSED for module in group]
_NORMS = ("input_layernorm", "post_attention_layernorm")
Attention = Callable[[Tensor, Tensor, Tensor, Any], Tensor]  # queries, keys and values are (token, head, feature)


def _attend_each(queries: Tensor, keys: Tensor, values: Tensor, lengths: list[int]) -> Tensor:
    pieces = zip(*(own.transpose(0, 1)[None].split(lengths, 2) for own in (queries, keys, values)))
    attended = [functional.scaled_dot_product_attention(*piece, is_causal=True) for piece in pieces]
    return torch.cat(attended, 2)[0].transpose(0, 1)


def _attend_packed(queries: Tensor, keys: Tensor, values: Tensor, bounds: Tensor) -> Tensor:
    from torch.nn.attention.varlen import varlen_attn

    return varlen_attn(queries, keys, values, bounds, bounds, LONGEST, LONGEST, window_size=(-1, 0))  # causal


def _norm(hidden: Tensor, weight: Tensor, epsilon: float) -> Tensor:
    exact = hidden.float()
    return (exact * torch.rsqrt(exact.square().mean(-1, keepdim=True) + epsilon) * weight).to(hidden.dtype)


def _rotated(heads: Tensor, cos: Tensor, sin: Tensor) -> Tensor:
    halves = heads.float().unflatten(-1, (2, -1))
    return (halves * cos + halves.flip(-2) * sin).flatten(-2).to(heads.dtype)


def _block(
    attend: Attention, epsilon: float, hidden: Tensor, weights: tuple[Tensor, ...], cos: Tensor, sin: Tensor, spans: Any
) -> Tensor:
    qkv, out, gate_up, down, first_norm, second_norm = weights
    width = 2 * cos.shape[-1]
    heads = functional.linear(_norm(hidden, first_norm, epsilon), qkv).unflatten(1, (-1, width))
    count = hidden.shape[1] // width
    shared = (heads.shape[1] - count) // 2
    queries, keys, values = heads.split([count, shared, shared], 1)
    # Not every attention kernel lets heads share keys.
    keys, values = (own.repeat_interleave(count // shared, 1) for own in (_rotated(keys, cos, sin), values))
    hidden = hidden + functional.linear(attend(_rotated(queries, cos, sin), keys, values, spans).flatten(1), out)
    gate, up = functional.linear(_norm(hidden, second_norm, epsilon), gate_up).chunk(2, 1)
    return hidden + functional.linear(functional.silu(gate) * up, down)


def _scores(hidden: Tensor, embedding: Tensor, targets: Tensor) -> tuple[Tensor, Tensor]:
    logits = functional.linear(hidden, embedding).float()
    losses = functional.cross_entropy(logits, targets, ignore_index=NO_TARGET, reduction="none")
    return losses, logits.argmax(1) == targets


class Network:
    """Each kind of matrix is one tensor for all the layers, so that merging and optimizing take few kernels."""

    def __init__(self, folder: Path, device: str, dtype: Any) -> None:
        config = json.loads((folder / "config.json").read_bytes())
        tensors = load_file(folder / "model.safetensors", device=device)
        self.layers, self._epsilon, self._device = config["num_hidden_layers"], config["rms_norm_eps"], device
        self._base = {
            name: torch.stack([tensors[f"model.layers.{layer}.{name}.weight"] for layer in range(self.layers)]).float()
            for name in (*MODULES, *_NORMS)
        }
        self._embedding = tensors["model.embed_tokens.weight"].to(dtype)  # the output's matrix too
        self._last_norm = tensors["model.norm.weight"].float()
        self.adapter: dict[str, Tensor] = {}  # shaped as mlx-lm's, after the layer
        for module in MODULES:
            _, outputs, inputs = self._base[module].shape
            down = torch.empty(self.layers, inputs, RANK, device=device).uniform_(-(inputs**-0.5), inputs**-0.5)
            self.adapter[f"{module}.lora_a"] = down.requires_grad_()
            self.adapter[f"{module}.lora_b"] = torch.zeros(self.layers, RANK, outputs, device=device).requires_grad_()
        width = config["hidden_size"] // config["num_attention_heads"]
        rates = config["rope_theta"] ** -(torch.arange(0, width, 2, device=device) / width)
        angles = torch.arange(LONGEST, device=device)[:, None, None] * rates
        self._cos, self._sin = angles.cos()[:, None], torch.stack([-angles.sin(), angles.sin()], 2)
        self.set_compiled(False)

    def set_compiled(self, compiled: bool) -> None:
        """Compiled, it needs flash attention, and batches of one shape."""
        prepared: Any = partial(torch.compile, dynamic=False, fullgraph=True) if compiled else lambda plain: plain
        self._block = partial(prepared(_block), _attend_packed if compiled else _attend_each, self._epsilon)
        self._scores, self._compiled = prepared(_scores), compiled

    def _sent(self, array: Integers) -> Tensor:
        tensor = torch.from_numpy(array)
        return tensor.pin_memory().to(self._device, non_blocking=True) if self._device == "cuda" else tensor

    def _merged(self, module: str) -> Tensor:
        down, up = (self.adapter[f"{module}.lora_{side}"] for side in "ab")
        return torch.baddbmm(self._base[module], SCALE * up.mT, down.mT).to(self._embedding.dtype)

    def _hidden(self, batch: Batch) -> Tensor:
        """The last layer's output at the batch's places."""
        if self._compiled:
            spans = self._sent(batch.bounds)
            torch._dynamo.mark_dynamic(spans, 0)  # the one size that varies
        else:
            spans = (batch.bounds[1:] - batch.bounds[:-1]).tolist()
        positions = self._sent(batch.positions)
        cos, sin = self._cos.index_select(0, positions), self._sin.index_select(0, positions)
        # Without a gradient, the first layer would be compiled apart from the others.
        hidden = self._embedding.index_select(0, self._sent(batch.tokens)).requires_grad_()
        matrices = [torch.cat([self._merged(module) for module in group], 1) for group in _FUSED]
        for weights in zip(*(own.unbind() for own in (*matrices, *(self._base[name] for name in _NORMS)))):
            hidden = self._block(hidden, weights, cos, sin, spans)
        return _norm(hidden.index_select(0, self._sent(batch.places)), self._last_norm, self._epsilon)

    def logits(self, batch: Batch) -> Tensor:
        return functional.linear(self._hidden(batch), self._embedding)

    def scores(self, batch: Batch) -> tuple[Tensor, Tensor]:
        """For each of the batch's targets: its loss, and whether it is the first choice."""
        losses, is_first = self._scores(self._hidden(batch), self._embedding, self._sent(batch.targets).long())
        return losses, is_first
