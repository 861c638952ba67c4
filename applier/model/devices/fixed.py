"""A layer's cache in a few fixed sizes. On CUDA, a pass of a new shape costs several times one of a known shape."""

from typing import Any

import mlx.core as mx
from mlx_lm.models.cache import KVCache

WIDTHS = (64, 512, 2048)  # tokens in a pass
LEAST_CAPACITY = 1024


def padded_width(count: int) -> int:
    return next((width for width in WIDTHS if width >= count), _power_of_two(count))


def _capacity(length: int) -> int:
    return max(LEAST_CAPACITY, _power_of_two(length))


def _power_of_two(least: int) -> int:
    return 1 << (least - 1).bit_length()


def _stored(buffer: mx.array | None, new: mx.array, start: int) -> mx.array:
    stop = start + new.shape[2]
    if buffer is None or buffer.shape[2] != _capacity(stop):
        kept = new if buffer is None or not start else mx.concatenate([buffer[:, :, :start], new], axis=2)
        return mx.pad(kept, [(0, 0), (0, 0), (0, _capacity(stop) - stop), (0, 0)])
    buffer[:, :, start:stop] = new
    return buffer


class FixedCache(KVCache):  # type: ignore[misc]
    """Attention sees the whole buffer, and the mask hides what lies past the end."""

    def __init__(self) -> None:
        super().__init__()
        self.offset: int
        self.keys: Any
        self.values: Any
        self.gave_mask = False

    def make_mask(self, count: int, return_array: bool = True, window_size: int | None = None) -> mx.array:
        self.gave_mask = True
        distances = mx.arange(self.offset, self.offset + count)[:, None] - mx.arange(_capacity(self.offset + count))
        return (distances >= 0) & (distances < window_size) if window_size else distances >= 0

    def update_and_fetch(self, keys: mx.array, values: mx.array) -> tuple[mx.array, mx.array]:
        start, self.offset = self.offset, self.offset + keys.shape[2]
        self.keys, self.values = _stored(self.keys, keys, start), _stored(self.values, values, start)
        return self.keys, self.values

    @classmethod
    def merge(cls, caches: list[Any]) -> "FixedCache":
        """Only of rows that are equally long."""
        merged = cls()
        merged.state = (*(mx.concatenate([own.state[part] for own in caches]) for part in (0, 1)), caches[0].offset)
        return merged

    def filter(self, indices: mx.array) -> None:
        self.keys, self.values = self.keys[indices], self.values[indices]


class QuantizedFixedCache(FixedCache):
    """Unpacks one layer at a time for attention: CUDA has no quantized product for most of its shapes."""

    def __init__(self, group_size: int, bits: int) -> None:
        super().__init__()
        self._packing = group_size, bits

    def update_and_fetch(self, keys: mx.array, values: mx.array) -> tuple[mx.array, mx.array]:
        start, self.offset = self.offset, self.offset + keys.shape[2]
        self.keys, self.values = (
            [_stored(old, part, start) for old, part in zip(held or [None] * 3, mx.quantize(new, *self._packing))]
            for held, new in ((self.keys, keys), (self.values, values))
        )
        return self._unpacked(*self.keys), self._unpacked(*self.values)

    def _unpacked(self, packed: mx.array, scales: mx.array, biases: mx.array) -> mx.array:
        return mx.dequantize(packed, scales, biases, *self._packing)
