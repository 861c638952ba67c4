"""The HTTP and MCP servers. They need the `serve` extra."""

import contextlib
from collections.abc import Callable, Iterator

from applier.errors import InputError, MlxMissing


@contextlib.contextmanager
def needs_extra(command: str) -> Iterator[None]:
    try:
        yield
    except ImportError as error:
        raise InputError(f'`{command}` needs {error.name}: run `pip install ".[serve]"` in a clone') from None


def go_on_without_mlx(error: MlxMissing, engine: str, say: Callable[[str], None]) -> None:
    if engine == "model":
        raise error
    say(f"merging without the model: {error}")
