"""A model's KV cache with rollback, fork, reorder and resume, exact on every kind of layer."""

import copy
from collections.abc import Sequence
from typing import Any

import mlx.core as mx
from mlx_lm.models.cache import BatchKVCache, CacheList, KVCache, RotatingKVCache, make_prompt_cache

from applier.errors import ModelError


def _unwindowed(layer: Any) -> Any:
    """A rotating cache cannot roll back once it wraps. A plain one can, and the model's mask keeps the window."""
    if isinstance(layer, CacheList):
        return CacheList(*map(_unwindowed, layer.caches))
    return KVCache() if isinstance(layer, RotatingKVCache) else layer


def _trims(layer: Any) -> bool:
    return all(map(_trims, layer.caches)) if isinstance(layer, CacheList) else type(layer) in (KVCache, BatchKVCache)


class Cache:
    """Rows of equal length. Recurrent layers cannot forget, so they go back to a snapshot and read again."""

    def __init__(self, model: Any, *, prefill_step_size: int = 512) -> None:
        self._model = model
        self._step = prefill_step_size
        self._layers: list[Any] = [_unwindowed(layer) for layer in make_prompt_cache(model)]
        self.rows: list[list[int]] = [[]]
        self._snapshots = {0: self._snapshot()}  # by length

    def __len__(self) -> int:
        return len(self.rows[0])

    def _snapshot(self) -> dict[int, Any]:
        return {index: copy.deepcopy(layer) for index, layer in enumerate(self._layers) if not _trims(layer)}

    def _run(self, rows: Sequence[Sequence[int]]) -> mx.array:
        if len(rows) != len(self.rows) or len({len(row) for row in rows}) != 1 or not rows[0]:
            raise ValueError(f"expected {len(self.rows)} non-empty rows of one length")
        logits: mx.array = self._model(mx.array([list(row) for row in rows]), cache=self._layers)
        self.rows = [[*old, *new] for old, new in zip(self.rows, rows)]
        return logits

    def _prefill(self, rows: Sequence[Sequence[int]]) -> None:
        for start in range(0, len(rows[0]), self._step):
            self._run([row[start : start + self._step] for row in rows])
            mx.eval([layer.state for layer in self._layers])  # the logits are never computed

    def feed(self, rows: Sequence[Sequence[int]]) -> mx.array:
        """One forward pass. Returns log probabilities, shaped (row, position, token)."""
        if self._snapshots[min(self._snapshots)]:
            oldest = sorted(self._snapshots)[:2]  # the start, and usually the prompt's end
            self._snapshots = {length: self._snapshots[length] for length in oldest} | {len(self): self._snapshot()}
        logits = self._run(rows).astype(mx.float32)
        return logits - mx.logsumexp(logits, axis=-1, keepdims=True)

    def rollback(self, count: int) -> None:
        length = len(self) - count
        if count < 0 or length < min(self._snapshots):
            raise ValueError(f"cannot roll back {count} of {len(self)} tokens")
        if count == 0:
            return
        self._snapshots = {at: layers for at, layers in self._snapshots.items() if at <= length}
        saved = self._snapshots[max(self._snapshots)]
        start = max(self._snapshots) if saved else length
        for index, layer in enumerate(self._layers):
            if index in saved:
                self._layers[index] = copy.deepcopy(saved[index])
            elif layer.trim(len(self) - start) != len(self) - start:
                raise ModelError(f"this model's {type(layer).__name__} did not roll back")
        again = [row[start:length] for row in self.rows]
        self.rows = [row[:start] for row in self.rows]
        self._prefill(again)

    def resume(self, tokens: Sequence[int]) -> int:
        """Hold exactly these tokens, keeping the prefix that is already here. Returns how many had to be read."""
        if len(self.rows) != 1:
            raise ValueError("only a cache of one row can resume")
        pairs = enumerate(zip(self.rows[0], tokens))
        shared = next((index for index, (held, wanted) in pairs if held != wanted), min(len(self), len(tokens)))
        self.rollback(len(self) - shared)
        self._prefill([tokens[shared:]])
        return len(tokens) - shared

    def fork(self, count: int) -> "Cache":
        """An independent cache with this one's row `count` times. It can roll back as far as here."""
        if len(self.rows) != 1 or not len(self):
            raise ValueError("only a filled cache of one row can fork")
        if unable := [type(layer).__name__ for layer in self._layers if not hasattr(layer, "merge")]:
            raise ModelError(f"this model's {unable[0]} cannot be forked; use --strategy speculative")
        forked = copy.copy(self)
        forked._layers = [type(layer).merge([layer] * count) for layer in self._layers]
        forked.rows = [list(self.rows[0]) for _ in range(count)]
        forked._snapshots = {len(self): forked._snapshot()}
        return forked

    def reorder(self, indices: Sequence[int]) -> None:
        """Keep these rows of a fork, in this order. A row may be named twice, or not at all."""
        if list(indices) == list(range(len(self.rows))):
            return
        if not indices or not all(0 <= index < len(self.rows) for index in indices):
            raise ValueError(f"cannot keep rows {list(indices)} of {len(self.rows)}")
        for layer in (*self._layers, *(layer for saved in self._snapshots.values() for layer in saved.values())):
            layer.filter(mx.array(list(indices)))
        self.rows = [self.rows[index] for index in indices]
