"""A model's KV cache with rollback, fork, reorder and resume, exact on every kind of layer.

mlx-lm's own trimming silently does nothing on a wrapped sliding window and on recurrent layers. So a window gets a
plain cache, and a recurrent layer goes back to a snapshot and reads again. There is no size limit, since a model that
forgets the code cannot copy it.
"""

import copy
from collections.abc import Sequence
from time import perf_counter
from typing import Any

import mlx.core as mx
from mlx_lm.models.cache import BatchKVCache, CacheList, KVCache, QuantizedKVCache, RotatingKVCache, make_prompt_cache

from applier.errors import ModelError
from applier.model.devices.fixed import FixedCache, QuantizedFixedCache, padded_width
from applier.model.devices.kernels import log_softmax
from applier.text import shared_length

Rows = Sequence[Sequence[int]]

_TRIMMING = (KVCache, BatchKVCache, QuantizedKVCache, FixedCache, QuantizedFixedCache)
_GROUP = 32  # values that share a scale in a quantized cache; it divides the size of most heads
_MOST_BATCHED = 4096  # tokens, padding included


def _unwindowed(layer: Any) -> Any:
    """A rotating cache cannot roll back once it wraps. A plain one can, and the model's mask keeps the window."""
    if isinstance(layer, CacheList):
        return CacheList(*map(_unwindowed, layer.caches))
    return KVCache() if isinstance(layer, RotatingKVCache) else layer


def _trims(layer: Any) -> bool:
    return all(map(_trims, layer.caches)) if isinstance(layer, CacheList) else type(layer) in _TRIMMING


def _takes_padding(model: Any) -> bool:
    """Whether all its layers are attention, under a mask that the cache makes. Nothing is computed."""
    if any(type(_unwindowed(layer)) is not KVCache for layer in make_prompt_cache(model)):
        return False
    layers = [FixedCache() for _ in make_prompt_cache(model)]
    try:
        model(mx.zeros((1, 2), mx.int32), cache=layers)
    except ValueError:  # a mask of its own does not fit the buffer
        return False
    return any(layer.gave_mask for layer in layers)


class Cache:
    """Rows of equal length. Recurrent layers cannot forget, so they go back to a snapshot and read again.

    `per_pass` is for a device on which a pass costs the same however long it is. Passes are then padded to a few
    shapes, and the end of a prompt is read in the pass that follows it.
    """

    def __init__(
        self, model: Any, *, prefill_step_size: int = 512, kv_bits: int | None = None, per_pass: bool = False
    ) -> None:
        self._model, self._step, self._kv_bits = model, prefill_step_size, kv_bits
        self.per_pass = per_pass
        self._pads = per_pass and _takes_padding(model)
        self.seconds = [0.0]  # in the model; forks add to it too
        self._empty()

    def _empty(self) -> None:
        self._layers = self._new_layers()
        self.rows: list[list[int]] = [[]]
        self._unread = 0  # tokens at the end of the one row that the layers do not hold yet
        self._foreseen: dict[tuple[int, ...], mx.array] = {}
        self._snapshots = {0: self._snapshot()}  # by length

    def __len__(self) -> int:
        return len(self.rows[0])

    def _new_layers(self) -> list[Any]:
        layers = [_unwindowed(layer) for layer in make_prompt_cache(self._model)]
        if self._kv_bits:
            quantized = QuantizedFixedCache if self._pads else QuantizedKVCache
            return [quantized(_GROUP, self._kv_bits) if type(layer) is KVCache else layer for layer in layers]
        return [FixedCache() for _ in layers] if self._pads else layers

    def _snapshot(self) -> dict[int, Any]:
        return {index: copy.deepcopy(layer) for index, layer in enumerate(self._layers) if not _trims(layer)}

    def _run(self, rows: Rows, scored: int) -> mx.array:
        """One pass. Returns log probabilities for the last `scored` positions; with none, no logits are computed."""
        started, count = perf_counter(), len(rows[0])
        padding = padded_width(count) - count if self._pads else 0
        try:
            logits = self._model(mx.array([[*row, *[0] * padding] for row in rows]), cache=self._layers)
            mx.eval(logits if scored else [], [layer.state for layer in self._layers])
        except BaseException as error:
            self._empty()  # some layers took the tokens, and a server goes on after an error
            if self._kv_bits and isinstance(error, ValueError | RuntimeError):
                raise ModelError(f"this model cannot run with --kv-bits {self._kv_bits} ({error})") from error
            raise
        for layer in self._layers if padding else ():
            layer.trim(padding)
        result = log_softmax(logits[:, count - scored : count]) if scored else mx.array([])
        self.seconds[0] += perf_counter() - started
        return result

    def _prefill(self, rows: Rows) -> None:
        for start in range(0, len(rows[0]), self._step):
            self._run([row[start : start + self._step] for row in rows], 0)

    def _catch_up(self, leaving: int = 0) -> None:
        if self._unread > leaving:
            self._prefill([self.rows[0][len(self) - self._unread : len(self) - leaving]])
            self._unread = leaving

    def feed(self, rows: Rows) -> mx.array:
        """One forward pass. Returns log probabilities, shaped (row, position, token)."""
        if len(rows) != len(self.rows) or len({len(row) for row in rows}) != 1 or not rows[0]:
            raise ValueError(f"expected {len(self.rows)} non-empty rows of one length")
        count, grown = len(rows[0]), [[*old, *new] for old, new in zip(self.rows, rows)]
        known = self._foreseen.pop(tuple(grown[0]), None) if self._foreseen and len(rows) == 1 else None
        if known is not None and known.shape[1] >= count:
            self.rows, self._unread = grown, self._unread + count
            return known[:, -count:]
        if self._snapshots[min(self._snapshots)]:
            oldest = sorted(self._snapshots)[:2]  # the start, and usually the prompt's end
            self._snapshots = {length: self._snapshots[length] for length in oldest} | {len(self): self._snapshot()}
        if self._unread + count > self._step:
            last_step = self._unread % self._step
            self._catch_up(last_step if last_step + count <= self._step else 0)
        result = self._run([row[-self._unread - count :] for row in grown], count)
        self.rows, self._unread = grown, 0
        return result

    def foresee(self, passes: Sequence[tuple[Sequence[int], int]]) -> None:
        """Run several of the coming passes as one batch. Each is (all its tokens, how many of them are fed)."""
        self._foreseen = {}
        width = padded_width(max((len(tokens) for tokens, _ in passes), default=1))
        height = 4 if len(passes) <= 4 else 8
        if not self._pads or len(passes) < 2 or height * width > _MOST_BATCHED:
            return
        started, passes = perf_counter(), passes[:height]
        rows = [[*tokens, *[0] * (width - len(tokens))] for tokens, _ in passes]
        logits = self._model(mx.array(rows + rows[:1] * (height - len(rows))), cache=self._new_layers())
        mx.eval(logits)
        for row, (tokens, count) in enumerate(passes):
            self._foreseen[tuple(tokens)] = log_softmax(logits[row : row + 1, len(tokens) - count : len(tokens)])
        self.seconds[0] += perf_counter() - started

    def rollback(self, count: int) -> None:
        length = len(self) - count
        if count < 0 or length < min(self._snapshots):
            raise ValueError(f"cannot roll back {count} of {len(self)} tokens")
        if count <= self._unread:
            self.rows, self._unread = [row[:length] for row in self.rows] if count else self.rows, self._unread - count
            return
        self._snapshots = {at: layers for at, layers in self._snapshots.items() if at <= length}
        saved = self._snapshots[max(self._snapshots)]
        start, held = max(self._snapshots) if saved else length, len(self) - self._unread
        for index, layer in enumerate(self._layers):
            if index in saved:
                self._layers[index] = copy.deepcopy(saved[index])
            elif layer.trim(held - start) != held - start:
                raise ModelError(f"this model's {type(layer).__name__} did not roll back")
        self.rows, self._unread = [row[:length] for row in self.rows], 0
        self._prefill([row[start:] for row in self.rows])

    def resume(self, tokens: Sequence[int]) -> int:
        """Hold exactly these tokens, keeping the prefix that is already here. Returns how many had to be read."""
        if len(self.rows) != 1:
            raise ValueError("only a cache of one row can resume")
        shared = shared_length(self.rows[0], tokens)
        self.rollback(len(self) - shared)
        self.rows, self._unread = [list(tokens)], self._unread + len(tokens) - shared
        if not self._pads:
            self._catch_up()
        return len(tokens) - shared

    def fork(self, count: int) -> "Cache":
        """An independent cache with this one's row `count` times. It can roll back as far as here."""
        if len(self.rows) != 1 or not len(self):
            raise ValueError("only a filled cache of one row can fork")
        if self._kv_bits:  # quantized layers cannot be merged, so plain ones read the row again
            plain = Cache(self._model, prefill_step_size=self._step, per_pass=self.per_pass)
            plain.seconds = self.seconds
            plain.resume(self.rows[0])
            return plain.fork(count)
        if unable := [type(layer).__name__ for layer in self._layers if not hasattr(layer, "merge")]:
            raise ModelError(f"this model's {unable[0]} cannot be forked; use --strategy speculative")
        self._catch_up()
        forked = copy.copy(self)
        forked._layers = [type(layer).merge([layer] * count) for layer in self._layers]
        forked.rows, forked._foreseen = [list(self.rows[0]) for _ in range(count)], {}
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
